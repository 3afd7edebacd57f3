package core

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/rouse/rouse/core/expr"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
)

const (
	// never stands for an instant that is not set. It is earlier than every other.
	never = math.MinInt64
	// forever is later than every other instant.
	forever = math.MaxInt64
)

const (
	hourMs = 3_600_000
	dayMs  = 24 * hourMs
)

// Program is a compiled trigger. It is immutable, so goroutines may share it.
type Program struct {
	definition *plan.Definition
	clauses    []clause
	// keyPrefixes holds the text before each dimension's value in a partition key.
	keyPrefixes []string
	// fields are the values that a retained event keeps.
	fields []field

	root  *node
	nodes int
	// slots, queues and guardLists give the shape of a partition's state.
	slots      []slot
	queues     []*node
	guardLists int
	// greedy has an entry for each repeat and optional, in the order that ranks matches.
	greedy []bool
	// finalChecks are aggregates over a closing window at the root. Only the
	// window's last content can fire, so they are put off until it is due.
	finalChecks           []filter
	measures, projections []measure

	withinMs, latenessMs, reachMs int64
	selection                     selection
	maxRuns, maxEvents            int
	maxFirings, cooldownMs        int64
	expiresAt                     int64
	// lookBackMs is how long before a match's first event a state node may look.
	lookBackMs int64
	// cooldownByPartition is set if each of several partitions has a cooldown of its own.
	cooldownByPartition bool

	// idFrom gives the ID of a firing's target, unless it is nil.
	idFrom *matchExpression
	// spells are the holds nodes.
	spells []*node
	// choosesWindow is set by a first-chance join to a closing window, whose choice a later event can undo.
	choosesWindow bool
	// recounts is set if consuming events can change what a later run has counted.
	recounts   bool
	aggregates []*aggregate
	lookBacks  []lookBack
	sizes      sizes
	// folds and merges say what the selection allows. Consuming events from the middle
	// of runs needs a rebuild from the start, and only skipPastLast makes runs alike.
	folds, merges bool
	// runsGrowWithEvents is set if the pattern cannot multiply its runs, so that their limit is higher.
	runsGrowWithEvents bool
	// intact are the clauses whose events some node reads one by one. exclusive has, for
	// each clause, the others that must not be satisfied by an event in one of its blocks.
	intact    uint64
	exclusive []uint64
	// dependsOn has, for each clause, those whose order with it matters.
	dependsOn []uint64
	// absenceRefs are the clauses that break an absence, and watched those that have any other part in the pattern.
	absenceRefs, watched uint64
	// seenConsumed are the clauses, besides lookedUp, whose events matter even when they are consumed.
	seenConsumed uint64
	// judgesAlone is set if every match is one event, on which no other has a bearing but by breaking
	// a guard. vetoes are the clauses that can do that.
	judgesAlone bool
	vetoes      uint64
	// shortestSpanMs is the least time after which any run ends.
	shortestSpanMs int64

	// stateless programs fire on single events, and retain nothing.
	stateless bool
	semantic  bool
	// minesHistory programs need to know which clauses have lost events.
	minesHistory bool
	// lookedUp are the clauses among whose retained events some node searches.
	lookedUp uint64
	// stateRefs are the clauses whose values a state or holds node compares.
	stateRefs uint64
	// burstRoot marks a debounce of its own event at the root, where a firing
	// consumes the whole burst: only the match with the oldest start is kept.
	burstRoot bool
}

type measure struct {
	key   string
	value expression
}

// Compile prepares a definition that plan.Parse has produced.
func Compile(def *plan.Definition) (*Program, error) {
	c := compiler{Program: &Program{
		definition:     def,
		withinMs:       def.WithinMs,
		latenessMs:     def.EventTime.AllowedLatenessMs,
		reachMs:        def.WithinMs,
		shortestSpanMs: def.WithinMs,
		sizes:          defaultSizes,
		maxRuns:        def.Pattern.Execution.MaxCandidates,
		maxEvents:      def.Pattern.Execution.MaxBufferedEvents,
	}}
	c.compileClauses()
	c.compileSelection(def.Pattern.Selection)
	c.compileLifecycle(def.Lifecycle)
	c.compileRoot(def.Pattern.Root)
	if def.DerivedEvent != nil {
		for _, m := range def.DerivedEvent.Measures {
			c.measures = append(c.measures, measure{m.Key, c.expression(m.Expression)})
		}
		for _, p := range def.DerivedEvent.Projections {
			c.projections = append(c.projections, measure{p.Key, c.expression(&plan.Expression{Kind: "field", Ref: p.Ref, Path: p.Path, Expr: p.Expr})})
		}
	}
	if def.Target != nil && def.Target.IDFrom != "" {
		c.idFrom = c.overMatch(def.Target.IDFrom, def.Pattern.Root, expr.Scalar)
	}
	if c.err != nil {
		return nil, fmt.Errorf("compile trigger: %w", c.err)
	}
	return c.Program, nil
}

// Definition returns what the program was compiled from.
func (p *Program) Definition() *plan.Definition { return p.definition }

// Continues reports whether p can go on from old's partitions: both match the
// same events in the same way, and read the same fields from them.
func (p *Program) Continues(old *Program) bool {
	return bytes.Equal(p.matching(), old.matching()) && slices.EqualFunc(p.fields, old.fields, func(a, b field) bool {
		return a.text == b.text && a.kind == b.kind && a.clauses == b.clauses && a.whole == b.whole
	})
}

// matching returns the parts of the definition that decide what matches, as JSON.
func (p *Program) matching() []byte {
	d := p.definition
	text, _ := json.Marshal([]any{d.Clauses, d.Pattern, d.WithinMs, d.EventTime}) // They were read from JSON.
	return text
}

// IsStateless reports whether the program's partitions are empty after every step, so that a host need not look for them.
func (p *Program) IsStateless() bool { return p.stateless && !p.cooldownByPartition }

// Expiry returns the timer at which the host calls Trigger.Expire, if there is one.
func (p *Program) Expiry() (Timer, bool) {
	return Timer{At: p.expiresAt, Phase: PhaseExpiry}, p.expiresAt != forever
}

// compiler keeps the first error, so that its methods can be used in expressions.
type compiler struct {
	*Program
	err error
	// combines is set by a repeat of combinations, and choosesVoid by a first-chance join to a match that can break.
	combines, choosesVoid bool
}

func (c *compiler) check(err error) {
	if c.err == nil {
		c.err = err
	}
}

// ref returns the bit that stands for a clause in a set of clauses.
func (c *compiler) ref(id string) uint64 {
	i := slices.IndexFunc(c.definition.Clauses, func(clause plan.Clause) bool { return clause.ID == id })
	if i < 0 {
		c.check(fmt.Errorf("no clause has the id %q", id))
		return 1
	}
	return 1 << i
}

func (c *compiler) path(text string) value.Path {
	path, err := value.ParsePath(text)
	c.check(err)
	return path
}

func (c *compiler) compileLifecycle(l plan.Lifecycle) {
	c.cooldownMs, c.maxFirings, c.expiresAt = l.CooldownMs, l.MaxFirings, forever
	c.cooldownByPartition = l.CooldownMs > 0 && l.CooldownScope == plan.CooldownByPartition && len(c.definition.Pattern.PartitionBy) > 0
	if l.OneShot || l.CompleteOnGoal {
		c.maxFirings = 1
	}
	if !l.ExpiresAt.IsZero() {
		c.expiresAt = l.ExpiresAt.UnixMilli()
	}
	if !l.LeaseUntil.IsZero() {
		c.expiresAt = min(c.expiresAt, l.LeaseUntil.UnixMilli())
	}
}
