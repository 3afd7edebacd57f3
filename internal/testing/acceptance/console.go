package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

// console covers the routes behind the console's pages.
func (p Platform) console(t *testing.T) {
	t.Run("a session", p.session)
	t.Run("failing wakes are shown and recovered", p.failingWakes)
	t.Run("events are found", p.findingEvents)
	t.Run("triggers are found", p.findingTriggers)
	t.Run("an ID is used again", p.reusedID)
}

// session calls, through a browser's session, the routes that only the console needs.
func (p Platform) session(t *testing.T) {
	s := p.start(t)
	ann := s.Tenant("default", "ann") // A deployment's operator is a user of the pool, who has no tickets.
	agent := ann.Agent("agent")
	ticket := ann.Post("/v1/tickets", nil).Want(http.StatusCreated).Get("{ticket}").Raw
	browser := s.As(s.As("").Post("/v1/login", ticket).Want(http.StatusOK).Get("token").Str)
	s.As("").Post("/v1/login", ticket).Refused(http.StatusBadRequest)

	silence := func(id string, forMs int) string {
		return fmt.Sprintf(`{"triggerId": %q, %s, "events": [{"id": "beat", "event": "beat"}], "pattern": {"root":
			{"kind": "absence", "id": "quiet", "ref": "beat", "afterRef": "beat", "forMs": %d, "child": {"kind": "event", "ref": "beat"}}}}`, id, WakeAgent, forMs)
	}
	browser.CreateTrigger(whenEquals("a-ping", "ping", "n", "1"))
	browser.CreateTrigger(silence("b-late", 3_600_000))
	browser.CreateTrigger(silence("c-soon", 1_800_000))
	for range 2 { // The second is a retry, and changes nothing.
		browser.Put("/v1/triggers/c-soon?ifVersion=1", silence("c-soon", 600_000)).Want(http.StatusOK)
	}
	browser.Put("/v1/triggers/c-soon?ifVersion=1", silence("c-soon", 900_000)).Refused(http.StatusConflict, `now at "2"`)
	s.advanceToStartOf(time.Minute) // The activity is counted by the minute.
	s.Emit(`[{"name": "beat"}, {"name": "ping", "data": {"n": 1}}]`)
	s.Advance(time.Minute)

	get := func(path string, want map[string]string) {
		t.Helper()
		wantFields(t, browser.Get(path).Want(http.StatusOK).Get("@this"), want)
	}
	get("/v1/waiting", map[string]string{"items.#.triggerId": `["c-soon","b-late","a-ping"]`, "items.0.waitingFor.matches.0.unless": `["beat"]`})
	get("/v1/triggers?q=SOON", map[string]string{"items.#.triggerId": `["c-soon"]`})
	get("/v1/triggers/c-soon/versions", map[string]string{"items.#": "2", `items.#(version=="1").definition.pattern.root.forMs`: "1800000"})
	get("/v1/activity?steps=3", map[string]string{"steps.#.events": "[0,2,0]", "steps.#.wakes": "[0,1,0]"})
	wantFields(t, s.Tenant("default", "bob").Get("/v1/waiting").Get("@this"), map[string]string{"items": "[]"})

	wantFields(t, browser.Post("/v1/runtimes/agent/test", nil).Want(http.StatusOK).Get("@this"), map[string]string{"error": ""})
	s.Settle()
	deliveries := agent.Deliveries()
	if last := deliveries[len(deliveries)-1]; !strings.HasPrefix(last.ID, "test_") || last.Get("wake_id").Exists() {
		t.Errorf("the test came as %s: %s", last.ID, last.Body)
	}

	browser.Post("/v1/logout", nil).Want(http.StatusNoContent)
	browser.Get("/v1/status").Refused(http.StatusUnauthorized)
}
