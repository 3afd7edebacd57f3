package acceptance

import (
	"net/http"
	"testing"
	"time"
)

// producerInABacklog creates a producer that replays the log, while the worker runs and while it is stopped.
func (p Platform) producerInABacklog(t *testing.T) {
	for name, stops := range map[string]bool{"running": false, "stopped": true} {
		t.Run(name, func(t *testing.T) {
			if stops {
				p.needs(t, heldWork)
			}
			s, second := p.start(t), p.span(time.Second, 4*time.Second)
			agent, began := s.Agent("agent"), s.Now()
			wait := s.Advance
			s.CreateTrigger(`{"triggerId": "consumer", ` + WakeAgent + `, "withinMs": ` + millis(30*second) + `, "events": [{"event": "release.ready"}, {"event": "approved"}]}`)
			wait(second)
			s.Emit(Job("merged", 1))
			wait(9 * second)
			if stops {
				s.PauseWork()
				wait = s.Skip
			}
			s.CreateTrigger(`{"since": "` + instant(began) + `", "events": [{"event": "merged"}],
				"derivedEvent": {"name": "release.ready", "contractVersion": "1"}}`)
			wait(10 * second)
			sent := s.Now()
			s.Emit(Job("approved", 20))
			accepted := s.Now()
			wait(25 * second)
			s.Emit(Job("approved", 45))
			s.ResumeWork()
			s.Advance(p.span(time.Minute, margin))

			wakes := agent.Deliveries()
			if len(wakes) != 1 || wakes[0].Get("source_event_refs.1.event_id").Str != "approved-20" {
				t.Fatalf("the wakes are %v", wakes)
			}
			firedAt := wakes[0].Get("matched_at")
			backtest := s.Post("/v1/triggers/consumer/backtest", nil).Want(http.StatusOK)
			if !between(sent, firedAt.Time(), accepted) || backtest.Get("firings.#.firedAt").Raw != "["+firedAt.Raw+"]" {
				t.Errorf("it fired at %s, and a backtest gives %s", firedAt, backtest.Body)
			}
		})
	}
}
