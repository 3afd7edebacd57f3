package acceptance

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rouse/rouse/internal/testing/testkit/service"
)

const unfinishedPath = "/v1/triggers/unfinished"

// wantAnswer checks fields of a response, given as pairs of a path and its text.
func wantAnswer(t *testing.T, r service.Response, fields ...string) {
	t.Helper()
	for i := 0; i < len(fields); i += 2 {
		if got := r.Get(fields[i]).String(); got != fields[i+1] {
			t.Fatalf("%s is %q, want %q: %.2000s", fields[i], got, fields[i+1], r.Body)
		}
	}
}

func (p Platform) rewordingKeepsRuns(t *testing.T) {
	s := p.start(t)
	agent, began, minute := s.Agent("agent"), s.Now(), p.span(time.Minute, 10*time.Second)
	at := func(minutes time.Duration) time.Time { return began.Add(minutes * minute) }
	leased := func(instruction string, until time.Time) string {
		plan := strings.Replace(Unfinished(`"forMs": `+millis(10*minute)), "Go on.", instruction, 1)
		return `{"lifecycle": {"leaseUntil": "` + instant(until) + `"}, ` + plan[1:]
	}
	s.CreateTrigger(leased("Look.", at(15)))
	s.Emit(Job("started", 1))
	s.advanceTo(at(8))
	s.Emit(Batch(2, 4, func(i int) string { return Job("started", i) }))
	s.Emit(Stamped(Job("started", 4), at(18)))
	s.advanceTo(at(12))
	WantWoken(t, agent, "started-1")

	s.PauseWork()
	updated := s.Put(unfinishedPath, leased("Look again.", at(36))).Want(http.StatusOK)
	wantAnswer(t, updated, "version", "2", "keepsRuns", "true", "discarded", "", "firings", "1")
	if !p.skips(t, "while the change is pending", heldWork) {
		wantAnswer(t, s.Get(unfinishedPath), "pending", "true", "waitingFor.matches.#", "2")
	}
	s.ResumeWork()
	s.Settle()
	wantAnswer(t, s.Get(unfinishedPath), "pending", "false", "waitingFor.matches.#", "2", "recent.clauses.0.satisfied", "4")

	s.Restart()
	s.Emit(Job("finished", 2))
	s.advanceTo(at(32))
	WantWoken(t, agent, "started-1", "started-3", "started-4")
	wantAnswer(t, s.Get("/v1/wakes/"+agent.Deliveries()[1].ID), "trigger.version", "2", "continuation.instruction", "Look again.")
	wantAnswer(t, s.Get(unfinishedPath), "status", "active", "firings", "3")
	s.advanceTo(at(37))
	wantAnswer(t, s.Get(unfinishedPath), "status", "expired")
}

func (p Platform) discardsAreListed(t *testing.T) {
	s := p.start(t)
	agent, wait := s.Agent("agent"), p.span(10*time.Minute, 3*time.Minute)
	s.CreateTrigger(Unfinished(`"forMs": ` + millis(wait)))
	first := s.arrivalOf(t, func() { s.Emit(Job("started", 1)) }).Add(wait)
	s.Advance(wait / 10)
	second := s.arrivalOf(t, func() { s.Emit(Job("started", 2)) }).Add(wait)
	wantAnswer(t, s.Put(unfinishedPath, Unfinished(`"forMs": `+millis(wait/2))), "keepsRuns", "", "discarded.runs", "2",
		"discarded.deadlines.#.[eventId,firesAt]", `[["started-1","`+instant(first)+`"],["started-2","`+instant(second)+`"]]`)

	s.Emit(Job("started", 3))
	s.Settle()
	wantAnswer(t, s.Post(unfinishedPath+"/pause", nil), "discarded.runs", "1", "discarded.deadlines.0.partitionKey", `[{"key":"job","type":"number","value":3}]`)
	wantAnswer(t, s.Post(unfinishedPath+"/resume", nil), "status", "active", "discarded", "")
	s.Emit(Job("started", 4))
	s.Settle()
	wantAnswer(t, s.Delete(unfinishedPath), "status", "deleted", "discarded.deadlines.#.eventId", `["started-4"]`)
	s.Advance(wait + p.Precision)
	WantWoken(t, agent)
}
