package core_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
)

var volume = flag.Int("volume", 30_000, "how many events the tests of volume send to one partition")

const (
	day         = 24 * hour
	longestWait = 400 * day
	openRepeat  = `{"kind":"repeat","min":1,"child":$A}`
	allThree    = `{"kind":"allOf","children":[$A,$B,$C]}`
)

func aggregateOver(child, test string) string {
	return `{"kind":"aggregate","ref":"a",` + test + `,"child":` + child + `}`
}

func inWindow(window, child string) string {
	return `{"kind":"window","window":{` + window + `},"child":` + child + `}`
}

func counter(kind string, atLeast int, fields string) string {
	return fmt.Sprintf(`{"kind":%q,"ref":"a","atLeast":%d,%s"child":$A}`, kind, atLeast, fields)
}

// counted writes each firing as its last event and its number of events.
func counted(firings []core.Firing) (got []string) {
	for _, f := range firings {
		got = append(got, fmt.Sprintf("%s (%d)", f.Events[len(f.Events)-1].ID, f.EventCount))
	}
	return got
}

func (s *script) wantCounted(want ...string) {
	s.t.Helper()
	s.finish()
	if !slices.Equal(counted(s.out.Firings), want) {
		s.t.Errorf("fired %q, want %q", counted(s.out.Firings), want)
	}
}

// reload saves and loads the state, which must be no larger than most.
func (s *script) reload(most int) {
	s.t.Helper()
	if size := len(slices.Concat(s.sim.Saved()...)); size > most {
		s.t.Errorf("the state has %d bytes after %d events, want at most %d", size, s.sent, most)
	}
	if err := s.sim.SaveAndLoad(); err != nil {
		s.t.Fatal(err)
	}
}

// The recent events alone may take this much.
const smallState = 300_000

func TestVolumeAloneReachesNoLimit(t *testing.T) {
	n := *volume
	as, f := many("a", n), fmt.Sprintf
	sumOfAll := n * (n + 1) / 2
	for _, c := range []struct {
		name, root, events, want string
		// bytesEach is for patterns that must remember each event's time or value.
		bytesEach int
	}{
		{"hourly count", inWindow(`"type":"tumbling","sizeMs":3600000`, aggregateOver(openRepeat, `"function":"count","op":"gte","value":100`)), as, f("a%d (%d)", n, n), 0},
		{"session sum", inWindow(`"type":"session","gapMs":5`, aggregateOver(openRepeat, f(`"function":"sum","path":"v","op":"eq","value":%d`, sumOfAll))), as, f("a%d (%d)", n, n), 0},
		{"window after an event", `{"kind":"sequence","children":[$B,` + inWindow(`"type":"tumbling","sizeMs":3600000`, aggregateOver(openRepeat, `"function":"avg","path":"v","op":"gt","value":1`)) + `]}`,
			"b" + as, f("a%d (%d)", n+1, n+1), 0},
		{"threshold", counter("threshold", n, ""), as, f("a%d (%d)", n, n), 4},
		{"threshold and another", `{"kind":"allOf","children":[` + counter("threshold", n/2, "") + `,$B]}`, as + "b", f("b%d (%d)", n+1, n/2+1), 30},
		{"rate reached late", counter("rate", n/3, f(`"perMs":%d,`, n/3-1)), many("ab", n/3) + many("a", n/3), f("a%d (%d)", n/3*3, n/3), 4},
		{"few distinct values", counter("distinct", 2, `"path":"many",`), as, "", 0},
		{"many distinct values", counter("distinct", n, `"path":"v",`), as, f("a%d (%d)", n, n), 12},
		{"running sum", aggregateOver(openRepeat, f(`"function":"sum","path":"v","op":"gte","value":%d`, sumOfAll)), as, f("a%d (%d)", n, n), 12},
		{"sliding sum", inWindow(f(`"type":"sliding","sizeMs":%d`, n/2-1), aggregateOver(openRepeat, f(`"function":"sum","path":"v","op":"gte","value":%d`, sumOfAll-n/2*(n/2+1)/2))),
			as, f("a%d (%d)", n, n/2), 12},
		{"running count of values", aggregateOver(openRepeat, f(`"function":"countDistinct","path":"v","op":"gte","value":%d`, 10_000)), many("a", 10_000), "a10000 (10000)", 12},
		{"last ten", inWindow(`"type":"count","size":10`, aggregateOver(`{"kind":"repeat","min":10,"child":$A}`, f(`"function":"min","path":"v","op":"eq","value":%d`, n-9))), as, f("a%d (10)", n), 0},
		{"frequent clause of allOf", allThree, "c" + as + "b", f("b%d (3)", n+2), 0},
		{"two frequent clauses of allOf", allThree, many("ab", n/2) + "c", f("c%d (3)", n+1), 0},
		{"frequent first step", sequence, as + "b", f("b%d (2)", n+1), 0},
		{"frequent steps", `{"kind":"sequence","children":[$A,{"kind":"repeat","min":2,"child":$B},$C]}`, many("ab", n/2) + "c", f("c%d (%d)", n+1, n/2+2), 0},
		{"repeat first", `{"kind":"sequence","children":[` + openRepeat + `,$B]}`, as + "b", f("b%d (%d)", n+1, n+1), 0},
		{"gate among errors", `{"kind":"absence","id":"q","ref":"a","afterRef":"c","forMs":9,"child":{"kind":"sequence","children":[$B,$C]}}`, "b" + as + "c", f("c%d (2)", n+2), 0},
		{"heartbeat", `{"kind":"absence","id":"q","ref":"a","afterRef":"a","forMs":9,"child":$A}`, as, f("a%d (1)", n), 0},
		{"burst", `{"kind":"debounce","id":"d","ref":"a","forMs":9,"child":$A}`, as, f("a%d (2)", n), 0},
		{"old value", `{"kind":"state","ref":"b","path":"v","op":"changed","child":$B}`, "b" + as + "b", f("b%d (1)", n+2), 0},
		{"intruder", `{"kind":"notPresent","ref":"c","child":{"kind":"sequence","children":[$B,$B]}}`, "bc" + as + "b", "", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScript(t, planOver(c.root, longestWait))
			s.sendEach(c.events[:len(c.events)-2])
			s.reload(smallState + c.bytesEach*n)
			s.sendEach(c.events[len(c.events)-2:])
			s.wantCounted(slices.DeleteFunc([]string{c.want}, func(want string) bool { return want == "" })...)
			s.wantNotices()
		})
	}
}

// Each of these would go over every chain at every event, and reach the limit on work, if it were not screened.
func TestARunningAggregateWaitsCheaplyForItsMoment(t *testing.T) {
	for _, test := range []string{`"avg","value":500`, `"percentile","percentile":0.5,"value":500`, `"stddev","value":450`, `"min","value":500`} {
		s := newScript(t, planOver(aggregateOver(`{"kind":"repeat","min":100,"child":$A}`, `"path":"v","op":"gte","function":`+test), longestWait))
		for i := range 12_100 {
			v := 1
			if i%10 == 0 || i >= 12_000 {
				v = 1000
			}
			s.send("a", int64(i), fmt.Sprintf(`{"v":%d}`, v))
			if i < 12_000 && len(s.out.Firings) > 0 {
				t.Fatalf("%s fired at %d", test, i)
			}
		}
		s.wantNotices()
		if len(s.out.Firings) != 1 {
			t.Errorf("%s fired %d times", test, len(s.out.Firings))
		}
	}
}

func TestARunningRatioWaitsCheaplyForItsMoment(t *testing.T) {
	const high = "all.a.filter(r, r.data.v > 500 && r.name == 'a').size()"
	for _, test := range []string{high + " / all.a.size() > 0.5", high + " > 0.5 * size(all.a) && a.data.v > 0",
		"double(all.a.filter(r, [500].exists(x, r.data.v < x)).size()) / double(all.a.size()) < 0.5"} {
		s := newScript(t, planOver(`{"kind":"check","if":"`+test+`","child":{"kind":"repeat","min":20,"child":$A}}`, longestWait))
		// Of the 21 events up to this one, 11 are high.
		const moment = 3010
		for i := range moment + 1 {
			v := 1
			if i%20 == 10 || i > 3000 {
				v = 1000
			}
			s.send("a", int64(i), fmt.Sprintf(`{"v":%d}`, v))
			if (len(s.out.Firings) > 0) != (i == moment) {
				t.Fatalf("%s: %d firings at %d", test, len(s.out.Firings), i)
			}
		}
		s.wantNotices()
	}
}

func TestAStragglerCostsAboutAsMuchAsItIsLate(t *testing.T) {
	s := newScript(t, planOver(inWindow(`"type":"tumbling","sizeMs":60000`, openRepeat), longestWait))
	const count = 8000
	for i := range int64(count) {
		s.sim.Offer(core.Event{ID: fmt.Sprint(i), Name: "a", Time: i + 20*(i%2), ReceivedAt: i + 20}, &s.out)
	}
	s.wantCounted("7999 (8000)")
	if *s.steps > 100*count {
		t.Errorf("it took %d steps", *s.steps)
	}
}

func TestEveryDeadlineOfOneKeyFires(t *testing.T) {
	const deadlines = 12_000
	s := newScript(t, planOver(`{"kind":"absence","id":"q","ref":"b","afterRef":"a","forMs":600000,"child":$A}`, longestWait))
	want := make([]string, deadlines)
	for i := range want {
		s.send("a", int64(i/4000), "{}")
		want[i] = fmt.Sprint("a", i+1)
	}
	s.reload(100 * deadlines)
	s.wantFirings(want...)
	s.wantNotices()
}

func TestADeadlineIsNotConsumedByALaterOneThatArrivedSooner(t *testing.T) {
	s := newScript(t, planOver(`{"kind":"absence","id":"q","ref":"b","afterRef":"a","forMs":60000,"child":$A}`, longestWait))
	s.sim.Offer(core.Event{ID: "prompt", Name: "a", Time: 1000, ReceivedAt: 1000}, &s.out)
	s.sim.Offer(core.Event{ID: "slow", Name: "a", Time: 0, ReceivedAt: 3000}, &s.out)
	s.wantFirings("slow", "prompt")
}

func TestALongWaitKeepsLittle(t *testing.T) {
	s := newScript(t, planOver(allThree, longestWait))
	s.send("c", 0, "{}")
	for i := range 20_000 {
		s.send("a", int64(i)*20*60_000, "{}")
	}
	s.reload(30_000)
	s.send("b", 399*day, "{}")
	s.wantFirings("c1 a2 b20002")
	s.wantNotices()
}

func TestAKeyWithNoRunIsFreedAfterAMonth(t *testing.T) {
	s := newScript(t, planOver(sequence, longestWait, byV))
	s.send("a", 1, `{"v":"done"}`)
	s.send("b", 2, `{"v":"done"}`)
	s.send("a", 3, `{"v":"open"}`)
	s.sim.RunThrough(31*day, &s.out)
	if s.sim.Partitions() != 1 {
		t.Errorf("%d partitions are left, want the one that waits", s.sim.Partitions())
	}
	s.send("b", 399*day, `{"v":"open"}`)
	s.wantFirings("a1 b2", "a3 b4")
}

func TestAggregatesOverAFoldedWindow(t *testing.T) {
	n := float64(*volume)
	want := map[string]float64{
		"count": n, "sum": n * (n + 1) / 2, "avg": (n + 1) / 2, "min": 1, "max": n, "first": 1, "last": n, "nth": 8,
		"stddev": math.Sqrt((n*n - 1) / 12), "percentile": 1 + 0.9*(n-1), "countDistinct": n,
	}
	var measures []string
	for function := range want {
		fields := map[string]string{"count": "", "nth": `,"path":"v","nth":7`, "percentile": `,"path":"v","percentile":0.9`}
		extra, special := fields[function]
		if !special {
			extra = `,"path":"v"`
		}
		measures = append(measures, fmt.Sprintf(`{"key":%q,"expression":{"kind":"aggregate","ref":"a","function":%[1]q%s}}`, function, extra))
	}
	text := strings.Replace(planOver(inWindow(`"type":"tumbling","sizeMs":3600000`, openRepeat), longestWait), `"conditionOnly":true`,
		`"derivedEvent":{"name":"hourly","contractVersion":"1","measures":[`+strings.Join(measures, ",")+`]}`, 1)
	s := newScript(t, text)
	s.sendEach(many("a", *volume))
	s.reload(smallState + 200_000)
	s.wantCounted(fmt.Sprintf("a%d (%[1]d)", *volume))
	firing, allowed := s.out.Firings[0], map[string]float64{}
	for _, e := range firing.Estimates {
		allowed[e.Function] = e.RelativeError * map[string]float64{"percentile": 1, "countDistinct": 3}[e.Function]
	}
	if len(firing.Estimates) != 2 || len(firing.Events) < 50 {
		t.Errorf("it has the estimates %v, and lists %d events", firing.Estimates, len(firing.Events))
	}
	for _, m := range firing.Measures {
		if got, _ := m.Value.Number(); math.Abs(got/want[m.Key]-1) > max(1e-12, allowed[m.Key]) {
			t.Errorf("%s is %v, want %v", m.Key, got, want[m.Key])
		}
	}
}

func TestTenThousandValuesAreStillExact(t *testing.T) {
	for _, test := range []string{`"countDistinct","value":10000`, `"percentile","percentile":0.5,"value":5000.5`} {
		s := newScript(t, planOver(inWindow(`"type":"session","gapMs":5`, aggregateOver(openRepeat, `"path":"v","op":"eq","function":`+test)), day, `"execution":{"maxBufferedEvents":500}`))
		s.sendEach(many("a", 10_000))
		s.wantCounted("a10000 (10000)")
		if len(s.out.Firings) == 1 && s.out.Firings[0].Estimates != nil {
			t.Errorf("it reports %v", s.out.Firings[0].Estimates)
		}
	}
}

func TestOverlappingWindowsEachCountAllTheirEvents(t *testing.T) {
	s := newScript(t, planOver(inWindow(`"type":"hopping","sizeMs":20000,"hopMs":10000`, openRepeat), day, keepEverything))
	s.sendEach(many("a", 29_999))
	s.wantCounted("a9999 (9999)", "a19999 (19999)", "a29999 (20000)", "a29999 (10000)")
	s.wantNotices()
}

func TestAnEventFromAmongTheFoldedOnes(t *testing.T) {
	as := many("a", 2000)
	for _, c := range []struct {
		name, root, before, late string
		want                     []string
		lost                     bool
	}{
		{"completes an allOf", allThree, "c" + as, "b", []string{"a2 (3)"}, false},
		{"is counted", counter("threshold", 2001, ""), as, "a", []string{"a2000 (2001)"}, false},
		{"joins its window", inWindow(`"type":"tumbling","sizeMs":60000`, openRepeat), as, "a", []string{"a2000 (2001)"}, false},
		{"breaks a guard", `{"kind":"absence","id":"q","ref":"c","afterRef":"b","forMs":60000,"child":$B}`, "b" + as, "c", nil, false},
		{"goes on with a sequence", `{"kind":"sequence","children":[$B,$C]}`, "b" + as, "c", []string{"late (2)"}, false},
		{"is lost where its order matters", `{"kind":"sequence","children":[$B,$A]}`, as, "b", nil, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScript(t, planOver(c.root, day, `"execution":{"maxBufferedEvents":100}`))
			s.sendEach(c.before)
			s.reload(smallState)
			s.sim.Offer(core.Event{ID: "late", Name: c.late, Time: 1, ReceivedAt: 3000}, &s.out)
			s.wantCounted(c.want...)
			if c.lost {
				s.wantNotices(core.NoticeLateEventDropped)
			} else {
				s.wantNotices()
			}
		})
	}
}

func TestAWaitingMatchOutlivesTheFloor(t *testing.T) {
	s := newScript(t, planOver(`{"kind":"state","ref":"a","path":"v","op":"crossesAbove","value":90,"child":$A}`, 1000))
	for i, reading := range []struct{ at, v int64 }{{0, 80}, {500, 95}, {hour, 70}} { // They come in one batch.
		s.sim.Offer(core.Event{ID: fmt.Sprint("r", i+1), Name: "a", Time: reading.at, ReceivedAt: hour, Data: fmt.Sprintf(`{"v":%d}`, reading.v)}, &s.out)
	}
	s.wantFirings("r2")
}

func BenchmarkAMillionEventsInOnePartition(b *testing.B) {
	for name, root := range map[string]string{
		"window": inWindow(`"type":"tumbling","sizeMs":3600000`, aggregateOver(openRepeat, `"function":"avg","path":"v","op":"gt","value":1`)),
		"count":  counter("threshold", plan.MaxCount, ""),
		"allOf":  allThree,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := newScript(b, planOver(root, longestWait))
				s.sendEach(many("a", plan.MaxCount))
				b.ReportMetric(float64(len(slices.Concat(s.sim.Saved()...))), "state-bytes")
			}
		})
	}
}

func TestEachOfManyAnchorsKeepsItsDeadlineUnderKeepAll(t *testing.T) {
	const anchors = 2000
	for _, selection := range []string{`"selection":{"afterMatch":"keepAll"}`, keepEverything} {
		s := newScript(t, planOver(`{"kind":"absence","ref":"b","afterRef":"a","forMs":5000,"child":$A}`, hour, selection))
		s.send("c", 0, "{}") // It is never consumed, so that the anchors go from the middle of the stream.
		var want []string
		for range anchors {
			s.sendEach("a")
			want = append(want, fmt.Sprint("a", s.sent))
		}
		s.wantFirings(want...)
		s.wantNotices()
		s.wantNoReplay()
	}
}
