package acceptance

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/testing/testkit/cases"
)

func (p Platform) triggerCases(t *testing.T) {
	var valid []cases.Case
	s := p.start(t)
	for _, c := range cases.Load(t) {
		if c.Error == "" {
			valid = append(valid, c)
			continue
		}
		refusal := s.Post("/v1/triggers", []byte(c.Trigger)).Want(http.StatusBadRequest)
		if !refusal.Get(`errors.#(pointer=="` + c.Error + `")`).Exists() {
			t.Errorf("%s is not refused at %s: %s", c.Name, c.Error, refusal.Body)
		}
	}
	if p.skips(t, "those that fire", aSetClock) {
		return
	}
	for _, c := range valid {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			p.play(t, c)
		})
	}
}

func arrival(event []byte) time.Time {
	return cmp.Or(gjson.GetBytes(event, "receivedAt").Time(), gjson.GetBytes(event, "timestamp").Time())
}

// play posts each event at its time of arrival, and holds both the firings and the wakes to the case.
func (p Platform) play(t *testing.T, c cases.Case) {
	s := p.Start(t, c.Start.Add(-time.Hour))
	agent := s.Agent(cmp.Or(gjson.GetBytes(c.Trigger, "target.runtime").Str, "agent"))
	goTo := func(at time.Time) {
		if at.Before(s.Now()) {
			t.Fatalf("the case goes back from %s to %s", s.Now(), at)
		}
		s.Advance(at.Sub(s.Now()))
	}
	events := c.Events
	emitBefore := func(end time.Time) {
		for ; len(events) > 0 && arrival(events[0]).Before(end); events = events[1:] {
			goTo(arrival(events[0]))
			s.Emit([]byte(events[0]))
		}
		goTo(end)
	}
	emitBefore(c.Start)
	id := s.CreateTrigger([]byte(c.Trigger))
	emitBefore(c.Until.Add(p.Precision))

	var got []cases.Firing
	wakes := map[string]time.Time{}
	for _, item := range slices.Backward(s.Items("/v1/triggers/" + id + "/firings")) {
		var firing cases.Firing
		must(t, json.Unmarshal([]byte(item.Raw), &firing))
		if !firing.FiredAt.After(c.Until) {
			got = append(got, firing)
		}
		if wake := item.Get("wakeId").Str; wake != "" {
			wakes[wake] = firing.FiredAt
		}
	}
	if err := c.Compare(got); err != nil {
		t.Error(err)
	}
	if n := len(agent.Deliveries()); n != len(wakes) {
		t.Errorf("%d deliveries of %d wakes", n, len(wakes))
	}
	for _, d := range agent.Deliveries() {
		if !d.Get("matched_at").Time().Equal(wakes[d.ID]) {
			t.Errorf("no firing has the wake %s", d.Body)
		}
	}
}
