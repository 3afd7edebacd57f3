package acceptance

import (
	"net/http"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/testing/testkit/binary"
)

const toAgent = `"target": {"runtime": "agent", "kind": "task", "id": "t"}`

func (p Platform) cronAcrossChanges(t *testing.T) {
	p.needs(t, aSetClock)
	const plan = `{"events": [{"event": "rouse.clock", "arguments": {"cron": "30 2 * * *", "timezone": "Europe/Berlin"}}], ` + toAgent + `}`
	for from, want := range map[string][]string{
		"2027-03-26T12:00:00Z": {"2027-03-27T01:30:00Z", "2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z"},
		"2027-10-29T12:00:00Z": {"2027-10-30T00:30:00Z", "2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z"},
	} {
		start, err := time.Parse(time.RFC3339, from)
		must(t, err)
		s := p.Start(t, start)
		agent := s.Agent("agent")
		s.CreateTrigger(plan)
		for range 6 {
			s.Advance(12 * time.Hour)
		}
		var live, simulated []time.Time
		for _, d := range agent.Deliveries() {
			live = append(live, d.Get("matched_at").Time())
		}
		wantInstants(t, "the service", live, want)

		user := binary.NewUser(t).With("TZ=Pacific/Chatham", "ZONEINFO=/nowhere")
		printed := user.OK("simulate", user.Write("t.json", plan), user.Write("e.jsonl", ""), "--json", "--start", from, "--until", s.Now().Format(time.RFC3339))
		for _, at := range gjson.Get(printed.Stdout, "..#.firedAt").Array() {
			simulated = append(simulated, at.Time())
		}
		wantInstants(t, "a simulation", simulated, want)
	}
}

// nothingComes says "if no approval comes within a day from now" in both ways.
func (p Platform) nothingComes(t *testing.T) {
	s := p.start(t)
	agent, day := s.Agent("agent"), p.span(24*time.Hour, 2*time.Minute)
	began := s.Now()
	expires := began.Add(day + p.span(time.Second, margin))
	for _, name := range []string{"given", "withheld"} {
		s.CreateTrigger(`{"triggerId": "absence-` + name + `", ` + toAgent + `,
			"events": [{"id": "now", "event": "rouse.clock", "arguments": {"afterMs": 0}}, {"id": "approval", "event": "` + name + `"}],
			"pattern": {"root": {"kind": "absence", "id": "late", "ref": "approval", "afterRef": "now", "forMs": ` + millis(day) + `, "child": {"kind": "event", "ref": "now"}}}}`)
		s.CreateTrigger(`{"triggerId": "expiry-` + name + `", "events": [{"event": "` + name + `"}], ` + toAgent + `,
			"lifecycle": {"expiresAt": "` + instant(expires) + `", "wakeOnExpiry": true}}`)
	}
	created := s.Now()
	s.Advance(day / 24)
	s.Emit(`{"name": "given"}`)
	s.advanceTo(p.justBy(began.Add(day)))
	if early := agent.Deliveries(); len(early) != 1 || early[0].Get("trigger_id").Str != "expiry-given" {
		t.Fatalf("before the day is over, the wakes are %s", early)
	}
	s.Restart()
	s.advanceTo(expires.Add(p.Precision))
	wakes := agent.Deliveries()[1:]
	if len(wakes) != 2 || wakes[0].Get("trigger_id").Str != "absence-withheld" || wakes[1].Get("trigger_id").Str != "expiry-withheld" {
		t.Fatalf("after the day, the wakes are %s", wakes)
	}
	if envelope := s.Get("/v1/wakes/" + wakes[0].ID).Want(http.StatusOK); !between(began, envelope.Get("evidence.0.occurredAt").Time(), created) {
		t.Errorf("the absence's envelope is %s", envelope.Body)
	}
	if envelope := s.Get("/v1/wakes/" + wakes[1].ID).Want(http.StatusOK); envelope.Get("match.status").Str != "expired" || envelope.Get("evidence").Raw != "[]" {
		t.Errorf("the expiry's envelope is %s", envelope.Body)
	}
}
