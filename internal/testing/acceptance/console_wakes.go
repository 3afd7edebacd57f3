package acceptance

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

// failingWakes has an endpoint answer 500. The clock then stands still, so only a request can bring a retry about.
func (p Platform) failingWakes(t *testing.T) {
	p.needs(t, aLocalAgent)
	s := p.start(t)
	agent := s.Agent("agent")
	agent.Respond(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	s.Settle() // Giving a runtime its address also ends pauses, so that must be over first.
	s.CreateTrigger(OnPing)
	s.Emit(Batch(1, 3, func(i int) string { return Job("ping", i) }))
	s.Settle()
	wakes := s.Items("/v1/wakes")
	first, second := wakes[len(wakes)-1].Get("wakeId").Str, wakes[len(wakes)-2].Get("wakeId").Str

	wantFields(t, s.Get("/v1/status").Get("wakes"), map[string]string{"queued": "2", "failing": "1"})
	wantFields(t, s.Tenant("default", "bob").Get("/v1/status").Get("wakes"), map[string]string{"failing": ""})
	if failing := s.Get("/v1/wakes/" + first).Get("wake"); !failing.Get("nextAttemptAt").Time().After(s.Now()) || failing.Get("waitsFor").Exists() {
		t.Errorf("the first wake is %s", failing)
	}
	wantFields(t, s.Get("/v1/wakes/"+second).Get("wake"), map[string]string{"waitsFor": `"` + first + `"`, "nextAttemptAt": ""})
	for query, want := range map[string][]string{
		"status=failing": {first}, "q=" + second: {second}, "q=" + first[5:17]: {first}, "q=agent": {second, first}, "status=failing&q=" + second: {},
	} {
		wantIDs(t, s, "/v1/wakes?"+query, "wakeId", want...)
	}

	retry := func(request string, attempts int) {
		t.Helper()
		s.Post("/v1/wakes/retry", request).Want(http.StatusOK)
		s.Settle()
		if got := len(agent.Deliveries()); got != attempts {
			t.Fatalf("after a retry of %s there have been %d attempts, want %d", request, got, attempts)
		}
	}
	only := func(id string) string { return fmt.Sprintf(`{"wakeId": %q}`, id) }
	s.Post("/v1/wakes/retry", only(second)).Refused(http.StatusConflict, "not failing")
	retry(only(first), 2)
	agent.Respond(nil)
	retry(fmt.Sprintf(`{"since": %q}`, s.Now().Add(time.Second).Format(time.RFC3339)), 2)
	retry(`{"runtime": "agent"}`, 4)
	WantWoken(t, agent, "ping-1", "ping-1", "ping-1", "ping-2")

	// A page that is out of date must not send a wake a second time.
	s.Post("/v1/wakes/retry", only(first)).Refused(http.StatusConflict, "delivered")
	wantFields(t, s.Get("/v1/status").Get("wakes"), map[string]string{"queued": "0", "failing": ""})
}
