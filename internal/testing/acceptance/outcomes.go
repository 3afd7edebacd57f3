package acceptance

import (
	"net/http"
	"testing"
	"time"
)

// outcomes sends each plan twice, and follows it to a wake that says how the wait ended, and for whom.
func (p Platform) outcomes(t *testing.T) {
	hour, minute, since := p.span(time.Hour, 90*time.Second), p.span(time.Minute, 5*time.Second), p.span(10*time.Minute, time.Minute)
	plan := `
events: [{id: approved, event: approved}, {id: closed, event: closed}]
pattern: {root: {kind: anyOf, children: [approved, closed]}}
since: ` + seconds(since) + `
lifecycle: {timeout: ` + seconds(2*hour) + `}
target: {runtime: agent, kind: ticket, id: triage, idFrom: closed.data.ticket}
continuation: {context: {thread: 9007199254740993}}
`
	s := p.start(t)
	agent := s.Agent("agent")
	create := func() (id, expiresAt string, unchanged bool) {
		r := s.Post("/v1/triggers", plan).Want(http.StatusCreated)
		if warnings := r.Get("warnings").Raw; warnings != "[]" && !r.Get(`warnings.#(code=="TRIGGER_ID_REUSED")`).Exists() {
			t.Errorf("a correct plan is warned of %s", warnings)
		}
		return r.Get("triggerId").Str, r.Get("definition.lifecycle.expiresAt").Str, r.Get("unchanged").Bool()
	}
	wantWake := func(count int, outcome, target string) {
		t.Helper()
		wakes := agent.Wakes()
		if len(wakes) != count {
			t.Fatalf("want %d wakes, got %s", count, wakes)
		}
		packet := wakes[count-1]
		envelope := s.Get("/v1/wakes/" + packet.ID).Want(http.StatusOK)
		want := `["` + outcome + `",{"runtime":"agent","kind":"ticket","id":"` + target + `"},{"thread":9007199254740993}]`
		if packet.Get("[outcome,target,context]").Raw != want || envelope.Get("[outcome,target,continuation.context]").Raw != want {
			t.Errorf("want %s in %s and %s", want, packet.Body, envelope.Body)
		}
	}

	id, deadline, _ := create()
	s.Advance(hour)
	if again, expiresAt, unchanged := create(); again != id || expiresAt != deadline || !unchanged {
		t.Fatalf("a retry gives %s, which expires at %s", again, expiresAt)
	}
	if reworded := s.Put("/v1/triggers/"+id, plan+"description: Reworded").Want(http.StatusOK); reworded.Get("definition.lifecycle.expiresAt").Str != deadline {
		t.Fatalf("rewording moves the deadline: %s", reworded.Body)
	}
	s.Restart()
	s.Advance(hour + minute)
	wantWake(1, "timeout", "triage")

	create() // After a timeout, the same plan waits again.
	s.Emit(`{"name": "closed", "data": {"ticket": "T-7"}}`)
	s.Advance(minute)
	wantWake(2, "closed", "T-7")

	// While since reaches back to the last firing, the same plan is a retry.
	create()
	s.Advance(hour)
	wantWake(2, "closed", "T-7")
	create()
	s.Emit(`{"name": "approved"}`)
	s.Advance(minute)
	wantWake(3, "approved", "triage")
}

// wakesPerTarget shows that a target which refuses its wake holds up no other that the same trigger wakes.
func (p Platform) wakesPerTarget(t *testing.T) {
	s := p.start(t)
	s.CreateTrigger(`{"triggerId": "replies", "events": [{"id": "r", "event": "replied"}], "target": {"runtime": "pull", "kind": "ticket", "idFrom": "r.data.ticket"}}`)
	s.Emit(`[{"name": "replied", "data": {"ticket": "A"}}, {"name": "replied", "data": {"ticket": "A"}}, {"name": "replied", "data": {"ticket": 7}}, {"name": "replied"}]`)
	s.Settle()
	for _, want := range []string{"A", "7", "replies"} {
		claim := s.Post("/v1/wakes/claim", `{"runtime": "pull"}`).Want(http.StatusOK)
		if got := s.Get("/v1/wakes/" + claim.Get("wakeId").Str).Get("[target.id,outcome]").Raw; got != `["`+want+`","matched"]` {
			t.Errorf("want a wake for %s, got %s", want, got)
		}
	}
	s.Post("/v1/wakes/claim", `{"runtime": "pull"}`).Want(http.StatusNoContent)
}

// appliedOnce applies a plan again after its trigger has completed, and after ended triggers have left the history.
func (p Platform) appliedOnce(t *testing.T) {
	const path, plan = "/v1/triggers/apply?triggerId=once&group=ops", `{"events": [{"event": "a"}], "conditionOnly": true, "lifecycle": {"timeout": "1h"}}`
	s := p.start(t)
	apply := func(want string) {
		t.Helper()
		r := s.Post(path, plan).Want(http.StatusOK)
		if got := r.Get("[action,status]").Raw; got != want {
			t.Fatalf("want %s, got %s", want, r.Body)
		}
	}
	apply(`["create","active"]`)
	s.Advance(time.Minute)
	apply(`["none","active"]`)
	s.Tenant("default", "alice").Post(path+"&dryRun=true", plan).Refused(http.StatusConflict, "another owner")
	s.CreateTrigger(`{"triggerId": "plain", "events": [{"event": "a"}], "conditionOnly": true, "lifecycle": {"oneShot": true}}`)
	s.Emit(`{"name": "a"}`)
	s.Settle()
	if !p.skips(t, "after the history is trimmed", longWaits) {
		for range 3 {
			s.Advance(100 * 24 * time.Hour)
		}
		s.Get("/v1/triggers/plain").Want(http.StatusNotFound)
	}
	apply(`["none","completed"]`)
}
