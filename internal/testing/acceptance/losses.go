package acceptance

import (
	"net/http"
	"testing"
	"time"
)

func (p Platform) lossesAreLoud(t *testing.T) {
	s := p.start(t)
	agent := s.Agent("agent")
	id := s.CreateTrigger(OnPing)
	s.Emit(Job("ping", 1))
	s.Settle()
	wantAnswer(t, s.Get("/v1/status"), "losses", "")

	var lost [2]time.Time
	for i := range lost {
		s.Advance(time.Minute)
		lost[i] = s.arrivalOf(t, func() { s.Emit(Stamped(Job("ping", 2+i), s.Now().Add(48*time.Hour))) })
	}
	wantAnswer(t, s.Get("/v1/status"), "losses.triggers", "1", "losses.latest.0.triggerId", id,
		"losses.latest.0.code", "future_event_dropped", "losses.latest.0.count", "2")
	wantAnswer(t, s.Tenant("default", "ann").Get("/v1/status").Want(http.StatusOK), "losses", "")

	s.Emit(Batch(4, 6, func(i int) string { return Job("ping", i) }))
	s.Settle()
	WantWoken(t, agent, "ping-1", "ping-4", "ping-5")
	for i, gaps := range []string{"", `[{"serverId":null,"from":"` + instant(lost[0]) + `","to":"` + instant(lost[1]) + `","reason":"future_event_dropped"}]`, ""} {
		wantAnswer(t, s.Get("/v1/wakes/"+agent.Deliveries()[i].ID), "match.gaps", gaps)
	}

	s.Delete("/v1/triggers/" + id).Want(http.StatusOK)
	s.Settle()
	wantAnswer(t, s.Get("/v1/status"), "losses", "")
}
