package acceptance

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
)

// longWait has neither a withinMs nor a continuation.
func (p Platform) longWait(t *testing.T) {
	p.needs(t, longWaits)
	s := p.start(t)
	agent := s.Agent("agent")
	s.CreateTrigger(`{"events": [{"event": "signed"}, {"event": "paid"}], ` + toAgent + `}`)
	terms := strings.Repeat("term ", 2000)
	s.Emit(`[{"name": "signed", "eventId": "s", "traceId": "deal", "data": {"terms": "` + terms + `"}}, {"name": "other"}]`)
	s.Settle()
	s.Stop()
	s.Skip(200 * 24 * time.Hour)
	s.Restart()
	s.Advance(time.Hour)
	if logged := s.Items("/v1/events"); len(logged) != 0 {
		t.Fatalf("after 200 days the log still has %d events", len(logged))
	}

	s.Emit(`{"name": "paid", "eventId": "p", "data": {"sum": 5}}`)
	s.Settle()
	WantWoken(t, agent, "s p")
	wantAnswer(t, s.Get("/v1/wakes/"+agent.Deliveries()[0].ID).Want(http.StatusOK), "evidence.0.data.terms", terms,
		"evidence.0.traceId", "deal", "evidence.0.receivedAt", "2026-01-05T10:00:00Z", "evidence.1.data.sum", "5")
	copies, err := s.Store("default").Range(t.Context(), backend.Range{Collection: "evidence", Limit: 1})
	must(t, err)
	if len(copies) != 0 {
		t.Error("the run has ended, and its evidence is still kept")
	}
}
