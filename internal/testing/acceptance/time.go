package acceptance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/testing/testkit/binary"
)

func (p Platform) restart(t *testing.T) {
	p.needs(t, heldWork)
	s := p.start(t)
	agent := s.Agent("agent")
	// A thousand wakes of one trigger within an hour are more than the default budget.
	s.CreateTrigger(`{"lifecycle": {"wakesPerHour": 0}, ` + Unfinished(`"forMs": 7200000`)[1:])
	var want []string
	half := p.size(500, 10)
	for _, first := range []int{1000, 1500} {
		s.Emit(Batch(first, first+half, func(i int) string { return Job("started", i) }))
		for i := range half {
			want = append(want, fmt.Sprint("started-", first+i))
		}
		s.Advance(50 * time.Minute)
	}
	s.Stop()
	s.Skip(time.Hour)
	s.Restart()
	s.Advance(retryWait + p.Precision)
	WantWoken(t, agent, want[:half]...)
	overdue := s.Get("/v1/wakes?limit=1")
	if due, sent := overdue.Get("items.0.dueAt").Str, overdue.Get("items.0.attempts.0.at").Str; due != "2026-01-05T12:00:00Z" || sent < "2026-01-05T12:40" {
		t.Errorf("the wake was due at %s and sent at %s: %s", due, sent, overdue.Body)
	}

	s.Advance(10*time.Minute - retryWait - p.Precision)
	WantWoken(t, agent, want[:half]...)
	s.Advance(p.Precision)
	WantWoken(t, agent, want...)
}

const daily = `"untilLocalTime": "02:30", "timezone": "Europe/Berlin"`

func (p Platform) clocksChange(t *testing.T) {
	p.needs(t, aSetClock)
	for _, c := range []struct {
		name, deadline, start string
		want                  []string
	}{
		{"a time that is skipped is due at the jump", daily, "2027-03-26T12:00:00Z",
			[]string{"2027-03-27T01:30:00Z", "2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z"}},
		{"a time that is repeated is due the first time", daily, "2027-10-29T12:00:00Z",
			[]string{"2027-10-30T00:30:00Z", "2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z"}},
		{"ten minutes in spring", `"forMs": 600000`, "2027-03-28T00:55:00Z", []string{"2027-03-28T01:05:00Z"}},
		{"ten minutes in autumn", `"forMs": 600000`, "2027-10-31T00:55:00Z", []string{"2027-10-31T01:05:00Z"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			start, err := time.Parse(time.RFC3339, c.start)
			must(t, err)
			s := p.Start(t, start)
			agent := s.Agent("agent")
			s.CreateTrigger(Unfinished(c.deadline))
			lines := ""
			for range c.want {
				event := `{"name": "started", "timestamp": "` + s.Now().Format(time.RFC3339) + `", "data": {"job": 1}}`
				s.Emit(event)
				lines += event + "\n"
				for range 24 {
					s.Advance(time.Hour)
				}
			}
			var live []time.Time
			for _, d := range agent.Deliveries() {
				live = append(live, d.Get("matched_at").Time())
			}
			wantInstants(t, "the service", live, c.want)

			user := binary.NewUser(t).With("TZ=Pacific/Chatham", "ZONEINFO=/nowhere")
			printed := user.OK("simulate", user.Write("t.json", Unfinished(c.deadline)), user.Write("e.jsonl", lines), "--json", "--until", "2028-01-01T00:00:00Z")
			var simulated []time.Time
			for _, at := range gjson.Get(printed.Stdout, "..#.firedAt").Array() {
				simulated = append(simulated, at.Time())
			}
			wantInstants(t, "a simulation in another zone", simulated, c.want)
		})
	}
}

func wantInstants(t *testing.T, who string, got []time.Time, want []string) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(at time.Time, text string) bool { return at.Format(time.RFC3339Nano) == text }) {
		t.Errorf("%s fired at %v, want %v", who, got, want)
	}
}
