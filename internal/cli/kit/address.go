package kit

import "os"

// Address says how another process reaches a service, and in which scope. It holds no secret, and so can be saved.
type Address struct {
	URL   string `json:"url,omitzero"`
	Data  string `json:"data,omitzero"`
	Scope string `json:"scope,omitzero"`
}

// Address returns that of the target, for a caller who acts in scope.
func (t Target) Address(scope string) Address { return Address{t.URL, t.Data, scope} }

// Variables returns the environment variables that point a child process at the address.
func (at Address) Variables() []string {
	return []string{"ROUSE_URL=" + at.URL, "ROUSE_DATA=" + at.Data, "ROUSE_SCOPE=" + at.Scope}
}

// InheritedAddress returns the address whose Variables this process was started with.
func InheritedAddress() Address {
	return Address{os.Getenv("ROUSE_URL"), os.Getenv("ROUSE_DATA"), os.Getenv("ROUSE_SCOPE")}
}

// NoCredentials returns the environment variables that hide this process's credentials from a child that uses another service.
func NoCredentials() []string { return []string{"ROUSE_TOKEN=", DatabaseVariable + "="} }
