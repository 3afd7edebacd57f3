package core_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/testing/testkit/generate"
	"github.com/rouse/rouse/internal/testing/testkit/naive"
)

// For a longer search: go test ./core -run Naive -rapid.checks 100000 -rapid.seed 0
func TestAutomatonAgreesWithTheNaiveMatcher(t *testing.T) {
	var seen coverage
	generate.Check(t, 3000, func(t *rapid.T) {
		seen.compare(t, generate.Scenarios(generate.Options{}).Draw(t, "scenario"))
	})
	seen.check(t)
}

func TestAutomatonAgreesWithTheNaiveMatcherThroughOutages(t *testing.T) {
	var seen coverage
	generate.Check(t, 1000, func(t *rapid.T) {
		seen.compare(t, generate.Scenarios(generate.Options{Outages: true}).Draw(t, "scenario"))
	})
}

// Aggregates over long chains take a short cut that the scenarios are too small to reach.
func TestLongAggregatesAreExact(t *testing.T) {
	values := rapid.SampledFrom(strings.Fields(many(`{"v":0.1} {"v":0.1} {"v":0.2} {"v":0.7} {"v":-0.3} {"v":1} {} `, 4) + `{"v":null}`))
	generate.Check(t, 60, func(t *rapid.T) {
		test := rapid.SampledFrom([]string{
			`"sum","value":2`, `"sum","value":3.3`, `"avg","value":0.1`, `"avg","value":0.25`, `"min","value":0.1`, `"max","value":0.7`,
			`"stddev","value":0.4`, `"percentile","percentile":0.3,"value":0.1`, `"percentile","percentile":0.9,"value":0.7`, `"countDistinct","value":5`,
		})
		op := rapid.SampledFrom([]string{"eq", "gte", "lt"})
		text := planOver(`{"kind":"aggregate","ref":"a","path":"v","function":`+test.Draw(t, "test")+`,"op":"`+op.Draw(t, "op")+`",
			"child":{"kind":"repeat","min":16,"child":$A}}`, hour, keepEverything)
		s, err := generate.Parse([]byte(`{"trigger":` + text + `}`))
		if err != nil {
			t.Fatalf("%v", err)
		}
		s.Start, s.Until = 0, hour
		for i, v := range rapid.SliceOfN(values, 20, 40).Draw(t, "values") {
			s.Events = append(s.Events, core.Event{ID: fmt.Sprint(i), Name: "a", Time: int64(i), ReceivedAt: int64(i), Data: v})
		}
		var seen coverage
		seen.compare(t, s)
		if seen.tooLarge+seen.limited > 0 {
			t.Fatalf("it cannot be compared")
		}
	})
}

// The scenarios are too short for pending deadlines to fill several pages.
func TestManyDeadlinesFromSendersThatAreBehind(t *testing.T) {
	roots := rapid.SampledFrom([]string{
		`{"kind":"absence","ref":"b","afterRef":"a","forMs":300,"child":$A}`,
		`{"kind":"absence","ref":"b","afterRef":"a","until":"a.timestamp + duration(a.data.wait)","child":$A}`,
		`{"kind":"notFollowedBy","withinMs":300,"child":{"kind":"anyOf","children":[$A,$C]},"forbidden":$B}`,
		`{"kind":"anyOf","children":[{"kind":"absence","ref":"b","afterRef":"a","forMs":300,"child":$A},
			{"kind":"absence","ref":"c","afterRef":"a","forMs":200,"child":$A}]}`,
	})
	selections := rapid.SampledFrom([]string{`"selection":{}`, `"selection":{"afterMatch":"keepAll"}`, keepEverything})
	generate.Check(t, 30, func(t *rapid.T) {
		s, err := generate.Parse([]byte(`{"trigger":` + planOver(roots.Draw(t, "root"), hour, selections.Draw(t, "selection")) + `}`))
		if err != nil {
			t.Fatalf("%v", err)
		}
		s.Start, s.Until = 0, hour
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for i := range int64(150) {
			name, behind := "a", random.Int64N(1<<random.IntN(9))
			if random.IntN(100) == 0 {
				name = []string{"b", "c"}[random.IntN(2)]
			}
			s.Events = append(s.Events, core.Event{
				ID: fmt.Sprint(i), Name: name, Time: 1000 + 3*i - behind, ReceivedAt: 1000 + 3*i, Data: fmt.Sprintf(`{"wait":"%dms"}`, 1+random.IntN(600)),
			})
		}
		var seen coverage
		seen.compare(t, s)
		if seen.tooLarge+seen.limited > 0 {
			t.Fatalf("it cannot be compared")
		}
	})
}

// The files are scenarios on which the two once disagreed, as a failing property prints them.
func TestAutomatonAgreesOnPastDisagreements(t *testing.T) {
	paths, err := filepath.Glob("testdata/disagreements/*.json")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no scenarios: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s, err := generate.Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			var seen coverage
			if strings.HasPrefix(filepath.Base(path), "limit-") {
				requireNoFalseFiring(t, s)
				return
			}
			seen.compare(t, s)
			if seen.tooLarge+seen.limited > 0 {
				t.Error("it cannot be compared")
			}
		})
	}
}

func TestLimitsNeverCauseAFiringThatTheNaiveMatcherLacks(t *testing.T) {
	var runs, limited int
	generate.Check(t, 1000, func(t *rapid.T) {
		options := generate.Options{Independent: true, MaxCandidates: rapid.IntRange(1, 12).Draw(t, "maxCandidates")}
		got := requireNoFalseFiring(t, generate.Scenarios(options).Draw(t, "scenario"))
		runs++
		if hasNotice(got, core.NoticeCandidateLimit) {
			limited++
		}
	})
	t.Logf("%d of %d runs reached the candidate limit", limited, runs)
	if runs >= 1000 && limited < runs/10 {
		t.Error("too few runs reach the limit")
	}
}

func TestEventsInOrderAreNeverReplayed(t *testing.T) {
	generate.Check(t, 500, func(t *rapid.T) {
		s := generate.Scenarios(generate.Options{}).Draw(t, "scenario")
		selection := &s.Definition.Pattern.Selection
		if selection.AfterMatch.Kind != "skipPastLast" {
			selection.Overlap = "allow" // Nothing is then consumed from the middle of a run.
		}
		program, err := core.Compile(s.Definition)
		if err != nil {
			t.Fatalf("compile: %v", err)
		}
		if mayReplay(s.Definition.Pattern.Root, 0) {
			return
		}
		steps, sim, at := program.CountSteps(), core.NewSimulation(program, s.Start), s.Start
		for i, e := range s.Events {
			at = max(at+1, e.Time)
			e.Time, e.ReceivedAt = at, at
			*steps = 0
			sim.Offer(e, &core.Output{})
			if *steps > len(s.Definition.Clauses) {
				t.Fatalf("event %d took %d steps", i, *steps)
			}
		}
	})
}

// mayReplay finds a closing window two or more nodes down, or a count from a field, which a firing makes start again.
func mayReplay(n *plan.Node, depth int) bool {
	return n != nil && (depth > 1 && n.ClosingRepeat() != nil || n.AtLeastFrom != "" ||
		slices.ContainsFunc(append([]*plan.Node{n.Child}, n.Children...), func(child *plan.Node) bool {
			return mayReplay(child, depth+1)
		}))
}

// compare holds the automaton to the naive matcher on one scenario, unless a limit is in the way.
func (c *coverage) compare(t rapid.TB, s generate.Scenario) {
	t.Helper()
	c.runs++
	want, err := naive.RunSpan(s.Definition, s.Events, naive.Span{Start: s.Start, Until: s.Until, Outages: s.Outages})
	if errors.Is(err, naive.ErrTooManyMatches) {
		c.tooLarge++
		return
	}
	got := playBothWays(t, s)
	if hasNotice(got, core.NoticeCandidateLimit) {
		c.limited++
		return
	}
	requireSameLines(t, "the automaton", outcome(got), "the naive matcher", outcome(want))
	c.add(s.Definition, want)
}

// requireNoFalseFiring holds the automaton to what the naive matcher fires
// without limits. The scenario's firings must be independent: otherwise one
// that is lost rightly makes room for another.
func requireNoFalseFiring(t rapid.TB, s generate.Scenario) core.Output {
	t.Helper()
	unlimited := *s.Definition
	unlimited.Pattern.Selection.MaxMatchesPerEvent = math.MaxInt
	want, err := naive.Run(&unlimited, s.Events, s.Start, s.Until)
	if errors.Is(err, naive.ErrTooManyMatches) {
		return core.Output{}
	}
	got := playBothWays(t, s)
	for _, f := range got.Firings {
		// A set of events may fire later than it should, through another of its matches.
		i := slices.IndexFunc(want.Firings, func(w core.Firing) bool {
			return w.PartitionKey == f.PartitionKey && w.FiredAt <= f.FiredAt &&
				slices.EqualFunc(w.Events, f.Events, func(a, b core.BoundEvent) bool { return a.Seq == b.Seq })
		})
		if i < 0 {
			t.Fatalf("falsely %s\nthe naive matcher has besides:\n%s", describeFiring(f), strings.Join(outcome(want), "\n"))
		}
		want.Firings = slices.Delete(want.Firings, i, i+1)
	}
	return got
}

// playBothWays runs a scenario on the automaton, and demands the same output
// from a host that saves and loads the state at every step.
func playBothWays(t rapid.TB, s generate.Scenario, adjust ...func(*core.Program)) core.Output {
	t.Helper()
	program, err := core.Compile(s.Definition)
	if err != nil {
		t.Fatalf("compile: %v", err)
	}
	for _, change := range adjust {
		change(program)
	}
	var plain core.Output
	sim := core.NewSimulation(program, s.Start)
	sim.SetOutages(s.Outages)
	events := slices.DeleteFunc(slices.Clone(s.Events), func(e core.Event) bool { return e.ReceivedAt > s.Until })
	sim.OfferAll(&core.Batch{Events: slices.Clone(events)}, &plain, func(*core.Event, bool) {})
	sim.RunThrough(s.Until, &plain)

	host := newStoringHost(t, program)
	host.outages = s.Outages
	for _, e := range events {
		host.offer(e, s.Start)
	}
	host.runThrough(s.Until)
	requireSameLines(t, "with saving and loading", outcome(host.out), "without", outcome(plain))
	return plain
}

// outcome lists the firings in order, then the notices that the language fixes exactly.
func outcome(out core.Output) []string {
	var firings, notices []string
	for _, f := range out.Firings {
		firings = append(firings, describeFiring(f))
	}
	for _, n := range out.Notices {
		line := fmt.Sprintf("%s at %d in %q", n.Code, n.At, n.PartitionKey)
		switch n.Code {
		case core.NoticeLateEventDropped, core.NoticeFutureEventDropped:
			notices = append(notices, line+" for "+n.EventID)
		case core.NoticeCooldownSuppressed:
			notices = append(notices, line)
		case core.NoticePartitionKeyMissing, core.NoticeMatchLimit, core.NoticeBufferLimit:
			if !slices.Contains(notices, line) { // How often within one instant is left open.
				notices = append(notices, line)
			}
		default:
		}
	}
	slices.Sort(notices)
	return append(firings, notices...)
}

func describeFiring(f core.Firing) string {
	var events []string
	for _, e := range f.Events {
		events = append(events, fmt.Sprintf("%s%s=clause%d", e.Source, e.ID, e.Clause))
	}
	return fmt.Sprintf("fired at %d, decided at %d, complete at %d, in %q, as %s: %v %v", f.FiredAt, f.DecidedAt, f.CompletedAt, f.PartitionKey, f.Outcome, events, f.Measures)
}

func requireSameLines(t rapid.TB, gotName string, got []string, wantName string, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s:\n%s\n%s:\n%s", gotName, strings.Join(got, "\n"), wantName, strings.Join(want, "\n"))
	}
}

func hasNotice(out core.Output, code core.NoticeCode) bool {
	return slices.ContainsFunc(out.Notices, func(n core.Notice) bool { return n.Code == code })
}

// coverage shows that agreement is not just two matchers firing nothing.
type coverage struct {
	runs, firing, tooLarge, limited int
	kinds                           map[plan.Kind]int
	notices                         map[core.NoticeCode]int
}

func (c *coverage) add(def *plan.Definition, out core.Output) {
	if c.kinds == nil {
		c.kinds, c.notices = map[plan.Kind]int{}, map[core.NoticeCode]int{}
	}
	for _, n := range out.Notices {
		c.notices[n.Code]++
	}
	if len(out.Firings) > 0 {
		c.firing++
		c.addKinds(def.Pattern.Root, true)
	}
}

// addKinds counts the nodes that any firing must have gone through. A semantic
// node never passes here, so it counts if the pattern fired around it.
func (c *coverage) addKinds(n *plan.Node, needed bool) {
	if n == nil {
		return
	}
	if needed || n.Kind == plan.KindSemantic {
		c.kinds[n.Kind]++
	}
	needed = needed && n.Kind != plan.KindAnyOf && n.Kind != plan.KindOptional && (n.Min == nil || *n.Min > 0)
	c.addKinds(n.Child, needed)
	for _, child := range n.Children {
		c.addKinds(child, needed)
	}
}

func (c *coverage) check(t *testing.T) {
	t.Helper()
	t.Logf("%d runs: %d%% fired; not compared: %d too large for the naive matcher, %d at a limit",
		c.runs, 100*c.firing/c.runs, c.tooLarge, c.limited)
	t.Logf("kinds in firings: %v", c.kinds)
	t.Logf("notices: %v", c.notices)
	if c.runs < 2000 {
		return
	}
	if len(c.kinds) != 24 || len(c.notices) != 5 {
		t.Errorf("saw %d of 24 node kinds in firings and %d of 5 notices", len(c.kinds), len(c.notices))
	}
	if c.firing < c.runs/3 || c.tooLarge+c.limited > c.runs/25 {
		t.Error("too few runs fire, or too many cannot be compared")
	}
}
