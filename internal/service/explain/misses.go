package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/expr"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/core/wording"
)

const (
	// mostNames bounds the names from which a misspelt one is corrected.
	mostNames = 1000
	// mostOtherMisses bounds Clause.OtherMisses.
	mostOtherMisses = 3
)

// Clause says how events have fared with one clause.
type Clause struct {
	ClauseID    string     `json:"clauseId"`
	Event       string     `json:"event"`
	Named       int64      `json:"named" doc:"How many events had the clause's name."`
	Satisfied   int64      `json:"satisfied" doc:"How many of them satisfied it."`
	Partial     bool       `json:"partial,omitzero" doc:"Only some of the events that came were read, and counted."`
	SimilarName string     `json:"similarName,omitzero" doc:"A name that events do have, if none that was read has the clause's."`
	NearMiss    *NearMiss  `json:"nearMiss,omitzero" doc:"The most telling event of that name that the trigger could not use."`
	OtherMisses []NearMiss `json:"otherMisses,omitzero" doc:"Up to 3 more, each of which shows another mistake."`
}

// NearMiss is an event that had a clause's name, and yet did not count, or lacked a value that the trigger reads.
type NearMiss struct {
	EventID    string          `json:"eventId"`
	ServerID   string          `json:"serverId,omitzero"`
	ReceivedAt time.Time       `json:"receivedAt"`
	Pointer    string          `json:"pointer" doc:"What the event failed, as a JSON Pointer into the definition."`
	Predicate  *plan.Predicate `json:"predicate,omitzero" doc:"The test that it failed, if it was one of where or a part of if that where could say. Its value is what was wanted."`
	Wanted     string          `json:"wanted" doc:"In words."`
	Found      value.Value     `json:"found,omitzero" doc:"Left out if the field is missing or over 1,000 bytes."`
	FoundType  string          `json:"foundType" enum:"missing,null,boolean,number,string,array,object"`
	Text       string          `json:"text" doc:"What was wanted and what was found, in words."`
	Hint       string          `json:"hint,omitzero" doc:"How to mend the plan, if it looks mistaken."`
	Mistake    bool            `json:"mistake,omitzero" doc:"It points to a wrong path, type or spelling, and not merely to another value."`
}

// Misses gathers what can explain a trigger that never fires: a name that no event has, a
// test that events of the right name fail, or a value that the pattern cannot use.
type Misses struct {
	program *core.Program
	clauses []tally
	// byName lists the clauses of each name that is watched or has been seen.
	byName map[string][]int
	paths  pathFinder
}

// tally is what is known of one clause.
type tally struct {
	named, satisfied int64
	// foreign is the latest event that came from another source, or for other arguments or another contract.
	foreign candidate
	// where has a check for each of the clause's tests, and reads one for each use of its events' fields.
	where, reads []*check
	sides        []*side
	// condition is the clause's if, unless where has all of it.
	condition *expressionCheck
	// expressions read one of its events, and matches read it among others. Clauses share the latter.
	expressions []*expressionCheck
	matches     []*matchCheck
}

// NewMisses returns a Misses that has seen no event.
func NewMisses(program *core.Program) *Misses {
	clauses := program.Definition().Clauses
	m := &Misses{program: program, clauses: make([]tally, len(clauses)), byName: map[string][]int{}}
	for i, clause := range clauses {
		m.byName[clause.Event] = append(m.byName[clause.Event], i)
		tests, complete := clause.Tests()
		ifPointer := fmt.Sprint("/clauses/", i, "/if")
		if !complete {
			m.clauses[i].condition = newEventCheck(ifPointer, clause.If, expr.Boolean, "")
			m.clauses[i].condition.ofClause = true
		}
		for j, test := range tests {
			pointer := ifPointer
			if j < len(clause.Where) {
				pointer = fmt.Sprint("/clauses/", i, "/where/", j)
			}
			c := newTestCheck(pointer, test, "")
			c.predicate, c.passes = &test, func(e *core.Event) bool { return program.Passes(e, i, j) }
			m.clauses[i].where = append(m.clauses[i].where, c)
		}
	}
	m.addReads()
	return m
}

// Watches reports whether a clause has this name. If none has, it remembers that an event did.
func (m *Misses) Watches(name string) bool {
	clauses, known := m.byName[name]
	if !known && len(m.byName) < mostNames {
		m.byName[strings.Clone(name)] = nil
	}
	return clauses != nil
}

// Observe counts an event, and returns the keys of the partitions that it enters.
func (m *Misses) Observe(e *core.Event) (keys []string) {
	if !m.Watches(e.Name) {
		return nil
	}
	satisfied := m.program.Satisfied(e)
	if satisfied != 0 {
		keys = m.program.PartitionKeys(e)
	}
	for _, i := range m.byName[e.Name] {
		t := &m.clauses[i]
		t.named++
		if satisfied&(1<<i) != 0 {
			m.observeFit(t, e)
			m.observeInMatches(i, e, keys)
		} else {
			m.observeMiss(i, e, satisfied != 0)
		}
	}
	return keys
}

// observeFit looks at an event that satisfies a clause.
func (m *Misses) observeFit(t *tally, e *core.Event) {
	t.satisfied++
	for _, c := range t.where {
		c.passed = true
	}
	for _, c := range t.reads {
		if c.passes(e) {
			c.passed = true
		} else {
			c.keep(candidate{event: *e, diagnosis: c.diagnose(e, &m.paths)})
		}
	}
	for _, s := range t.sides {
		s.observe(e)
	}
	if t.condition != nil {
		t.condition.passed = true
	}
	for _, c := range t.expressions {
		c.observe(e, &m.paths)
	}
}

// observeInMatches shows the expressions over matches an event that satisfies the clause at position i.
func (m *Misses) observeInMatches(i int, e *core.Event, keys []string) {
	if len(keys) != 1 { // With several, it is not known which is this clause's.
		return
	}
	for _, c := range m.clauses[i].matches {
		c.observe(keys[0], m.program.Definition().Clauses[i].ID, e, &m.paths)
	}
}

// observeMiss looks at an event that has the name of the clause at position i, and does not satisfy it.
// One that another clause has taken is a miss only if it shows a mistake.
func (m *Misses) observeMiss(i int, e *core.Event, taken bool) {
	t := &m.clauses[i]
	failed := make([]*check, 0, 8)
	if !isForeign(&m.program.Definition().Clauses[i], e) {
		for _, c := range t.where {
			if c.passes(e) {
				c.passed = true
			} else {
				failed = append(failed, c)
			}
		}
		if len(failed) == 0 && m.failsCondition(t, e, taken) {
			return
		}
	}
	if len(failed) == 0 && !taken {
		t.foreign = candidate{event: *e, failures: len(t.where) + 1}
	}
	for _, c := range failed {
		if d := c.diagnose(e, &m.paths); !taken || d.grade > misspeltValue {
			c.keep(candidate{*e, d, len(failed)})
		}
	}
}

// failsCondition looks at an event that has passed a clause's tests, and reports whether it fails the rest of its if.
func (m *Misses) failsCondition(t *tally, e *core.Event, taken bool) bool {
	if t.condition == nil {
		return false
	}
	b := binding{"": e}
	d, ok := t.condition.try(b, &m.paths)
	if !ok && (!taken || d.grade > misspeltValue) {
		t.condition.keep(candidate{*e, d, 1}, b)
	}
	return !ok
}

// Clauses reports on each clause, in order.
func (m *Misses) Clauses() []Clause {
	unwatched := slices.DeleteFunc(slices.Sorted(maps.Keys(m.byName)), func(name string) bool { return m.byName[name] != nil })
	all := make([]Clause, len(m.clauses))
	for i, clause := range m.program.Definition().Clauses {
		t := &m.clauses[i]
		all[i] = Clause{ClauseID: clause.ID, Event: clause.Event, Named: t.named, Satisfied: t.satisfied}
		for rank, found := range m.findings(i) {
			if rank == 0 {
				all[i].NearMiss = &found.NearMiss
			} else if found.Mistake && len(all[i].OtherMisses) < mostOtherMisses {
				all[i].OtherMisses = append(all[i].OtherMisses, found.NearMiss)
			}
		}
		if t.named == 0 && clause.Event != plan.ClockEvent {
			all[i].SimilarName = similar(clause.Event, unwatched)
		}
	}
	return all
}

// findings returns the near misses of the clause at position i, the most telling first.
func (m *Misses) findings(i int) []*finding {
	t := &m.clauses[i]
	all := []*finding{foreignFinding(&m.program.Definition().Clauses[i], fmt.Sprint("/clauses/", i), t.foreign)}
	for _, c := range slices.Concat(t.where, t.reads) {
		all = append(all, c.finding())
	}
	for _, s := range t.sides {
		all = append(all, s.finding())
	}
	all = append(all, t.condition.finding())
	for _, c := range t.expressions {
		all = append(all, c.finding())
	}
	for _, c := range t.matches {
		if c.bestRef == m.program.Definition().Clauses[i].ID {
			all = append(all, c.finding())
		}
	}
	all = slices.DeleteFunc(all, func(f *finding) bool { return f == nil })
	slices.SortStableFunc(all, func(a, b *finding) int {
		switch {
		case a.Mistake == b.Mistake:
			return cmp.Or(b.compare(a.candidate), b.ReceivedAt.Compare(a.ReceivedAt))
		case a.Mistake:
			return -1
		default:
			return 1
		}
	})
	return all
}

// Explain returns a sentence for each near miss, and for each clause that no event is named for.
func Explain(clauses []Clause) (lines []string) {
	for _, c := range clauses {
		for _, miss := range c.nearMisses() {
			lines = append(lines, c.describe(miss))
		}
		if line := c.describeSilence(); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Mistakes returns a sentence for each near miss that is worth telling even of a trigger that fires.
func Mistakes(clauses []Clause) (lines []string) {
	for _, c := range clauses {
		for _, miss := range c.nearMisses() {
			if miss.Mistake {
				lines = append(lines, c.describe(miss))
			}
		}
	}
	return lines
}

func (c Clause) nearMisses() []NearMiss {
	if c.NearMiss == nil {
		return nil
	}
	return append([]NearMiss{*c.NearMiss}, c.OtherMisses...)
}

func (c Clause) describe(miss NearMiss) string {
	return strings.TrimSpace(fmt.Sprintf("A near miss of clause %s is %s: %s. %s", wording.Quote(c.ClauseID), wording.Excerpt(miss.EventID), miss.Text, miss.Hint))
}

// describeSilence claims no more than was read: events from before the trigger, at least, may have the name.
func (c Clause) describeSilence() string {
	if c.Named > 0 || c.Event == plan.ClockEvent {
		return ""
	}
	line := "No event named " + wording.Quote(c.Event) + " has come while it was watching."
	if c.Partial {
		line = "None of the events that were read is named " + wording.Quote(c.Event) + "."
	}
	if c.SimilarName != "" {
		line += " Did you mean " + wording.Quote(c.SimilarName) + "?"
	}
	return line
}
