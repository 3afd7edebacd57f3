package acceptance

import (
	"net/http"
	"testing"
	"time"
)

// onlyTheSourceApproves has an agent try each way of passing its own gate.
func (p Platform) onlyTheSourceApproves(t *testing.T) {
	s := p.start(t)
	began := s.Now()
	agent, reviews, ann := s.Agent("agent"), s.Source("reviews", "standard-webhooks"), s.Tenant("default", "ann")
	const gate = `"events": [{"event": "approved", "serverId": "reviews"}]`
	s.CreateTrigger(`{"triggerId": "gate", ` + WakeAgent + `, ` + gate + `, "derivedEvent": {"name": "ready", "contractVersion": "1"}}`)
	s.CreateTrigger(`{"triggerId": "next", ` + WakeAgent + `, "events": [{"event": "ready"}]}`)

	ann.Emit(`[{"name": "approved"}, {"name": "approved", "serverId": "reviews", "test": true, "data": {}}, {"name": "approved", "eventId": "real"},
		{"specversion": "1.0", "id": "c", "source": "reviews", "type": "approved"},
		{"name": "ready", "serverId": "rouse:derived", "data": {"_derived": {"contractVersion": "1"}}}]`)
	ann.Source("mine", "standard-webhooks").Standard("own", s.Now(), []byte(`{"name": "approved", "serverId": "reviews"}`)).Want(http.StatusAccepted)
	ann.CreateTrigger(`{"events": [{"event": "wish"}], "derivedEvent": {"name": "approved", "contractVersion": "1"}}`)
	ann.Emit(`{"name": "wish"}`)
	s.Advance(time.Minute)
	WantWoken(t, agent)

	reviews.Standard("real", s.Now(), []byte(`{"name": "approved"}`)).Want(http.StatusAccepted)
	s.Advance(time.Minute)
	s.Emit(`{"name": "approved", "eventId": "trial"}`)
	s.Advance(time.Minute)
	wakes := agent.Deliveries()
	if len(wakes) != 4 {
		t.Fatalf("the wakes are %s", wakes)
	}
	for i, isTest := range []string{"", "", "true", "true"} {
		wantAnswer(t, s.Get("/v1/wakes/"+wakes[i].ID), "trigger.triggerId", []string{"gate", "next"}[i%2], "evidence.0.test", isTest)
	}

	replayed := `{"triggerId": "replayed", "conditionOnly": true, "since": "` + instant(began) + `", ` + gate + `}`
	wantAnswer(t, s.Post("/v1/triggers/backtest", replayed), "firings.#.eventIds.0", `["real","trial"]`)
	s.CreateTrigger(replayed)
	s.Settle()
	wantAnswer(t, s.Get("/v1/triggers/replayed/firings"), "items.#.eventIds.0", `["trial","real"]`)
	wantAnswer(t, s.Post("/v1/triggers/simulate", `{"plan": `+replayed+`, "events": [{"name": "approved", "eventId": "bare"},
		{"name": "approved", "serverId": "mine"}]}`), "firings.#.eventIds.0", `["bare"]`)
}
