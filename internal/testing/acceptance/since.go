package acceptance

import (
	"net/http"
	"testing"
	"time"
)

func (p Platform) sinceStopsAtTheLog(t *testing.T) {
	s := p.start(t)
	clock := func(id, since, arguments string) string {
		return `{"triggerId": "` + id + `", "conditionOnly": true, "since": "` + since + `", "events": [{"event": "rouse.clock", "arguments": ` + arguments + `}]}`
	}
	const warning = `warnings.#(code=="SINCE_BEFORE_LOG").message`
	// An agent's last look, just before a new scope's first trigger, is not behind the log.
	began := s.Now()
	look := instant(began.Add(-p.span(time.Minute, time.Second)))
	wantAnswer(t, s.Post("/v1/triggers", clock("look", look, `{"afterMs": 0}`)).Want(http.StatusCreated), warning, "")
	created := s.Now()
	s.Advance(p.span(150*time.Second, 125*time.Second))

	for id, since := range map[string]string{"years": "2020-01-01T00:00:00Z", "days": "2026-01-01T00:00:00Z"} {
		plan := clock(id, since, `{"everyMs": 60000}`)
		backtest, warned := s.Post("/v1/triggers/backtest", plan), s.Post("/v1/triggers", plan).Get(warning).Str
		logBegins, err := time.Parse("the event log begins at "+time.RFC3339+", so earlier events are not replayed", warned)
		if err != nil || !between(began, logBegins, created) {
			t.Fatalf("the warning is %q", warned)
		}
		struck := `["` + instant(logBegins.Add(time.Minute)) + `","` + instant(logBegins.Add(2*time.Minute)) + `"]`
		wantAnswer(t, backtest, "firings.#.firedAt", struck)
		s.Settle()
		wantAnswer(t, s.Get("/v1/triggers/"+id+"/firings"), "items.@reverse.#.firedAt", struck)
		wantAnswer(t, s.Post("/v1/triggers/"+id+"/backtest", nil), "firings.#.firedAt", struck)
	}
	wantAnswer(t, s.Get("/v1/triggers/look/firings"), "items.#.firedAt", `["`+look+`"]`)
}
