package acceptance

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/testing/testkit"
)

// agendaJoin has two review slots end. One pull request has been closed by then, and the other has not.
func (p Platform) agendaJoin(t *testing.T) {
	s := p.start(t)
	agent, github := s.Agent("agent"), s.Source("gh", "github")
	example, err := os.ReadFile(filepath.Join(testkit.Root(), "examples", "agenda", "review-missed.json"))
	must(t, err)
	pullRequest := func(number, action string) {
		github.GitHub("pull_request", action+number, fmt.Appendf(nil, `{"action": %q, "number": %s}`, action, number)).Want(http.StatusAccepted)
	}
	slot := p.span(time.Hour, time.Minute)
	begins := s.Now().Truncate(time.Second).Add(slot)
	ends := begins.Add(slot)
	for _, number := range []string{"42", "43"} {
		s.CreateTrigger(strings.NewReplacer("42", number, "review-missed", "review-"+number).Replace(string(example)))
		pullRequest(number, "opened")
		s.Post("/v1/agenda/tasks", map[string]any{"title": "Review #" + number, "timezone": "UTC", "scheduled_start": begins, "scheduled_end": ends}).Want(http.StatusOK)
	}
	s.advanceTo(begins.Add(slot / 2))
	pullRequest("43", "closed")
	s.Settle()
	s.Stop()
	s.Skip(p.span(3*time.Hour, slot))
	s.Restart()
	s.Advance(p.Precision)
	s.Advance(p.Precision)
	s.Advance(p.span(retryWait, margin))

	// Nothing has read the agenda, so its jobs alone have done this.
	wakes := agent.Wakes()
	if len(wakes) != 1 {
		t.Fatalf("%d wakes, want 1", len(wakes))
	}
	evidence := s.Get("/v1/wakes/" + wakes[0].ID).Get("evidence")
	wantFields(t, evidence, map[string]string{"0.data.number": "42", "1.data.title": `"Review #42"`, "1.data.status": `"WINDOW_ENDED"`})
	logged := s.Get("/v1/agenda").Get(`events.#(event_type=="TASK_WINDOW_ENDED")`)
	if !logged.Get("occurred_at").Time().Equal(ends) || !logged.Get("recorded_at").Time().After(ends) {
		t.Errorf("the end of the window is logged as %s", logged.Raw)
	}
}

// largeAgenda needs blobs for its page and its events, and many commits for its archive.
func (p Platform) largeAgenda(t *testing.T) {
	s := p.start(t)
	ann := s.Tenant("acme", "ann")
	post := func(path string, body map[string]any) gjson.Result {
		t.Helper()
		return ann.Post("/v1/agenda"+path, body).Want(http.StatusOK).Get("@this")
	}
	const occurrences = "120"
	first := s.Now().UTC().Add(p.span(0, 24*time.Hour)) // It begins in the future at any time of day.
	series := map[string]any{
		"title": strings.Repeat("é", 300), "timezone": "UTC", "rrule": "FREQ=HOURLY;COUNT=" + occurrences,
		"first_date": first.Format(time.DateOnly), "start_time": "11:00", "idempotency_key": "k",
	}
	made, before := post("/recurrences", series), s.Now()
	wantFields(t, made, map[string]string{"outcome": `"applied"`, "instances.#": occurrences})
	s.Advance(time.Minute)
	wantFields(t, post("/recurrences/"+made.Get("recurrence.id").Str+"/update", map[string]any{"count": 1, "frequency": "daily", "start_time": "12:00"}),
		map[string]string{"outcome": `"applied"`})
	s.Stop()
	s.Restart()

	wantFields(t, post("/recurrences", series), map[string]string{"outcome": `"superseded"`})
	wantFields(t, post("/tasks/"+made.Get("instances.7.id").Str+"/complete", map[string]any{}), map[string]string{"outcome": `"rejected"`, "task.status": `"CANCELLED"`})
	wantFields(t, ann.Get("/v1/agenda").Get("@this"), map[string]string{"tasks_total": "1", "quarantined_events": "0", "is_scheduler_process": "true"})
	for at, statuses := range map[time.Time]map[string]string{
		before:  {"tasks.#": occurrences, `tasks.#(status=="CANCELLED")#|#`: "0"},
		s.Now(): {"tasks.#": occurrences, `tasks.#(status=="CANCELLED")#|#`: "119"},
	} {
		wantFields(t, ann.Get("/v1/agenda/state?include_finished=true&at="+at.UTC().Format(time.RFC3339Nano)).Want(http.StatusOK).Get("@this"), statuses)
	}
	wantFields(t, s.Get("/v1/agenda").Get("@this"), map[string]string{"cursor": "0"})
}
