package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rouse/rouse/internal/testing/testkit/service"
)

// digest sends a day's events for two teams, over so many hours that the oldest are folded away.
func (p Platform) digest(t *testing.T) {
	s := p.start(t)
	agent, day := s.Agent("agent"), p.span(24*time.Hour, 2*time.Minute)
	if p.RealClock {
		s.advanceToStartOf(day)
	}
	ends := s.Now().Truncate(day).Add(day)
	s.CreateTrigger(`{"events": [{"id": "issue", "event": "issue.opened", "if": "!data.spam"}], "pattern": {"partitionBy": ["team"],
		"root": {"kind": "window", "window": {"type": "tumbling", "sizeMs": ` + millis(day) + `}, "child": {"kind": "repeat", "min": 1, "child": "issue"}}}, ` + toAgent + `}`)
	want := map[string][]string{}
	for hour := range 6 {
		var events []string
		for i := range 250 {
			id, team, spam := fmt.Sprintf("%d-%d", hour, i), "large", i%7 == 3
			if i%20 == 0 {
				team = "small"
			}
			events = append(events, fmt.Sprintf(`{"name": "issue.opened", "eventId": %q, "data": {"team": %q, "spam": %t}}`, id, team, spam))
			if !spam {
				want[team] = append(want[team], id)
			}
		}
		s.Emit("[" + strings.Join(events, ",") + "]")
		s.Advance(p.span(2*time.Hour, time.Second))
	}
	s.advanceTo(ends.Add(p.span(time.Hour, margin)))
	if n := len(agent.Wakes()); n != len(want) {
		t.Fatalf("%d wakes, want one for each team", n)
	}
	for _, w := range agent.Wakes() {
		wantAllEvents(t, s.Client, w.ID, want)
	}
	s.Get("/v1/wakes/"+agent.Wakes()[0].ID+"/events?cursor=x").Refused(http.StatusBadRequest, "cursor")
}

func wantAllEvents(t *testing.T, c service.Client, wakeID string, byTeam map[string][]string) {
	t.Helper()
	items := c.Items("/v1/wakes/" + wakeID + "/events")
	var got []string
	for _, e := range items {
		got = append(got, e.Get("eventId").Str)
	}
	want := byTeam[items[0].Get("data.team").Str]
	if !slices.Equal(got, want) {
		t.Errorf("listed %d events, want %d: %v", len(got), len(want), got)
	}
	wantAnswer(t, c.Get("/v1/wakes/"+wakeID).Want(http.StatusOK), "match.eventCount", fmt.Sprint(len(want)), "evidence.#", "50")
}
