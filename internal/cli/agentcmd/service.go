package agentcmd

import (
	"context"
	"os"
	"slices"

	"github.com/rouse/rouse/internal/cli/home"
	"github.com/rouse/rouse/internal/cli/kit"
)

// address says how another process reaches a service, and in which scope. It holds no secret.
type address struct {
	URL   string `json:"url,omitzero"`
	Data  string `json:"data,omitzero"`
	Scope string `json:"scope,omitzero"`
}

// addressOf returns that of this command's service. It starts a local one if none runs.
func addressOf(ctx context.Context, a *kit.App) (address, error) {
	t, err := a.Choose()
	if err != nil {
		return address{}, err
	}
	at := address{URL: t.URL, Scope: a.ActingScope()}
	switch {
	case t.URL != "":
		// A sign-in can name the scope. Any error is the caller's to meet.
		c, _, _ := a.Reach(*t)
		at.Scope = c.Scope
	case kit.IsDatabase(t.Data):
		at.Data = t.Data
	default:
		if err := a.StartBackground(ctx, t.Data); err != nil {
			return at, err
		}
		found, err := home.Find(t.Data)
		if err != nil {
			return at, err
		}
		at.Data = found.Data
	}
	return at, nil
}

func (at address) variables() []string {
	return []string{"ROUSE_URL=" + at.URL, "ROUSE_DATA=" + at.Data, "ROUSE_SCOPE=" + at.Scope}
}

// givenAddress returns the one whose variables this process was started with.
func givenAddress() address {
	return address{os.Getenv("ROUSE_URL"), os.Getenv("ROUSE_DATA"), os.Getenv("ROUSE_SCOPE")}
}

// service is one that a conversation has used. After a sign-in or a change of settings, it can sleep on several.
type service struct {
	address
	// Asleep says that the conversation may have a trigger or a wake there, and so needs a courier for it.
	Asleep bool `json:"asleep,omitzero"`
}

// service returns the conversation's entry for an address, and adds it if there is none.
func (c *conversation) service(at address) *service {
	if !c.hasUsed(at) {
		c.Services = append(c.Services, service{address: at})
	}
	return &c.Services[c.indexOf(at)]
}

func (c *conversation) indexOf(at address) int {
	return slices.IndexFunc(c.Services, func(s service) bool { return s.address == at })
}

func (c *conversation) hasUsed(at address) bool { return c.indexOf(at) >= 0 }

func (c *conversation) isAsleep() bool {
	return slices.ContainsFunc(c.Services, func(s service) bool { return s.Asleep })
}
