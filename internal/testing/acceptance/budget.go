package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// ticket is watched by an agent that comments on it each time it is woken.
type ticket struct {
	Service
	t *testing.T
	// woken counts the agent's turns.
	woken func() int
}

// watchTicket starts the loop with a customer's comment. The trigger has the clause's and the plan's extra members.
func (p Platform) watchTicket(t *testing.T, clause, plan string) ticket {
	s := p.start(t)
	agent := s.Agent("agent")
	agent.Respond(func(http.ResponseWriter, *http.Request) {
		own := fmt.Sprintf(`{"name": "comment", "eventId": "reply-%d", "data": {"author": "agent"}}`, len(agent.Wakes()))
		if answer := s.Post("/v1/events", own); answer.Status != http.StatusAccepted {
			t.Errorf("the agent's comment gave %d", answer.Status)
		}
	})
	s.CreateTrigger(`{"triggerId": "ticket", ` + WakeAgent + plan + `, "events": [{"event": "comment"` + clause + `}]}`)
	k := ticket{s, t, func() int { return len(agent.Wakes()) }}
	k.comment()
	return k
}

func (k ticket) comment() {
	k.Emit(`{"name": "comment", "data": {"author": "customer"}}`)
	k.Settle()
}

func (k ticket) want(turns, held int) {
	k.t.Helper()
	if got := len(k.Items("/v1/wakes?status=held")); k.woken() != turns || got != held {
		k.t.Fatalf("%d turns and %d held wakes, want %d and %d", k.woken(), got, turns, held)
	}
}

func (p Platform) boundedLoop(t *testing.T) {
	cooldown := p.span(10*time.Minute, time.Minute)
	for name, c := range map[string]struct {
		clause, plan string
		// The turns after one comment, after another at once, and after a third once the cooldown is over.
		turns [3]int
	}{
		"where":      {clause: `, "where": [{"path": "author", "op": "neq", "value": "agent"}]`, turns: [3]int{1, 2, 3}},
		"cooldownMs": {plan: `, "lifecycle": {"cooldownMs": ` + millis(cooldown) + `}`, turns: [3]int{1, 1, 2}},
		"maxFirings": {plan: `, "lifecycle": {"maxFirings": 4}`, turns: [3]int{4, 4, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			k := p.watchTicket(t, c.clause, c.plan)
			k.want(c.turns[0], 0)
			k.comment()
			k.want(c.turns[1], 0)
			k.Advance(cooldown)
			k.comment()
			k.want(c.turns[2], 0)
		})
	}
}

func (p Platform) endlessLoop(t *testing.T) {
	limit, plan := p.size(600, 5), ""
	if p.Shrink > 1 {
		plan = fmt.Sprintf(`, "lifecycle": {"wakesPerHour": %d}`, limit)
	}
	k := p.watchTicket(t, "", plan)
	k.want(limit, 1)
	first := k.Items("/v1/wakes?status=held")[0]
	if why := first.Get("heldBecause").Str; !strings.Contains(why, fmt.Sprintf("budget of %d an hour", limit)) {
		t.Errorf("the wake is held because %q", why)
	}

	k.Stop()
	k.Restart()
	k.Advance(p.span(50*time.Minute, time.Minute))
	k.want(limit, 1)
	k.Post("/v1/wakes/release", nil).Want(http.StatusOK)
	k.Settle()
	k.want(limit+1, 1)
	if p.skips(t, "the next hour", longWaits) {
		return
	}

	// The loop goes on, at the budget's pace.
	k.Advance(20 * time.Minute)
	k.want(2*limit+1, 1)
	got := k.Get("/v1/triggers/ticket")
	if notices := got.Get("notices").Array(); len(notices) != 1 || notices[0].Get("code").Str != "wake_budget_exceeded" || notices[0].Get("count").Int() != 1 {
		t.Errorf("the owner is told %s", got.Get("notices").Raw)
	}
	if told, fired := k.Items("/v1/audit?action=trigger.budget_exceeded"), k.Items("/v1/triggers/ticket/firings"); len(told) != 1 || len(fired) != 2*limit+2 {
		t.Errorf("%d entries say why, and there are %d firings", len(told), len(fired))
	}
}

func (p Platform) heldInOrder(t *testing.T) {
	s := p.start(t)
	agent := s.Agent("agent")
	s.CreateTrigger(`{` + WakeAgent + `, "events": [{"event": "ping"}], "lifecycle": {"wakesPerHour": 2}}`)
	s.CreateTrigger(`{` + WakeAgent + `, "events": [{"event": "other"}]}`)
	s.Emit(Batch(0, 6, func(i int) string { return Job("ping", i) }))
	s.Emit(Job("other", 0))
	s.Settle()
	woken := []string{"ping-0", "ping-1", "other-0"}
	WantWoken(t, agent, woken...)

	newest := s.Items("/v1/wakes?status=held")[0].Get("wakeId").Str
	s.Post("/v1/wakes/discard", map[string]string{"wakeId": newest}).Want(http.StatusOK)
	if p.skips(t, "the next hours", longWaits) {
		return
	}
	for _, next := range [][]string{{"ping-2", "ping-3"}, {"ping-4"}, nil} {
		s.Advance(65 * time.Minute)
		woken = slices.Concat(woken, next)
		WantWoken(t, agent, woken...)
	}
}

func (p Platform) derivedCycle(t *testing.T) {
	s := p.start(t)
	derive := func(from, to string) string {
		return fmt.Sprintf(`{"events": [{"event": %q}], "derivedEvent": {"name": %q, "contractVersion": "1"}}`, from, to)
	}
	s.CreateTrigger(derive("asked", "answered"))
	if refusal := s.Post("/v1/triggers", derive("answered", "asked")); refusal.Status/100 != 4 || !strings.Contains(string(refusal.Body), "DERIVED_EVENT_CYCLE") {
		t.Errorf("the cycle gave %d: %s", refusal.Status, refusal.Body)
	}
}
