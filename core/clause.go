package core

import (
	"github.com/rouse/rouse/core/expr"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
)

type clause struct {
	name, source, arguments string
	// where has the parts of the if too that it can say. condition is the if, unless that is all of it.
	where     []predicate
	condition *expr.Program
	// clock is set if the clause is for a clock's events, and version if for one contract's.
	clock   *clock
	version string
	// keyPaths has the path of each dimension.
	keyPaths []keyPath
}

type predicate struct {
	path value.Path
	test test
}

func (c *compiler) compileClauses() {
	dimensions := c.definition.Pattern.PartitionBy
	for _, src := range c.definition.Clauses {
		compiled := clause{name: src.Event, source: src.ServerID, arguments: src.ArgumentsID(), clock: c.clockFor(src), version: src.ContractVersion}
		tests, complete := src.Tests()
		if !complete {
			compiled.condition = c.overEvent(src.If, expr.Boolean)
		}
		compiled.where = c.predicates(tests)
		for _, dimension := range dimensions {
			compiled.keyPaths = append(compiled.keyPaths, c.keyPath(dimension, src.ID))
		}
		c.clauses = append(c.clauses, compiled)
	}
	opening := "["
	for _, dimension := range dimensions {
		c.keyPrefixes = append(c.keyPrefixes, opening+`{"key":`+value.String(dimension.Key).String()+`,"type":"`)
		opening = "},"
	}
}

func (c *compiler) predicates(tests []plan.Predicate) (compiled []predicate) {
	for _, w := range tests {
		compiled = append(compiled, predicate{c.path(w.Path), c.whereTest(w)})
	}
	return compiled
}

func (c *compiler) keyPath(dimension plan.Dimension, ref string) keyPath {
	var field plan.Field
	for _, f := range dimension.Fields {
		if f.Ref == ref {
			field = f
		}
	}
	if field.Expr != "" {
		return keyPath{expression: c.overEvent(field.Expr, expr.Scalar)}
	}
	return newKeyPath(c.path(field.Path), field.Path)
}

// satisfied returns the set of clauses that e satisfies, and whether an expression passed its bound.
func (p *Program) satisfied(e *Event) (clauses uint64, tooCostly bool) {
	for i := range p.clauses {
		c := &p.clauses[i]
		if !c.mayName(e) || !c.admits(e) {
			continue
		}
		if c.condition != nil {
			v, stopped := evaluate(c.condition, e)
			stopped = stopped && !rulesOut(c.condition, e) // A host's Sieve may not have passed it.
			// An event that cannot be judged is taken to break what it might, so that the limit causes no firing.
			tooCostly = tooCostly || stopped
			if !v.IsTrue() && (!stopped || p.root.binds&(1<<i) != 0) {
				continue
			}
		}
		clauses |= 1 << i
	}
	return clauses, tooCostly
}

// mayName rules most other names out without a call.
func (c *clause) mayName(e *Event) bool {
	n := len(c.name)
	return n == len(e.Name) && (n == 0 || c.name[n-1] == e.Name[n-1])
}

var contractVersion, _ = value.ParsePath("_derived.contractVersion")

func (c *clause) admits(e *Event) bool {
	if c.name != e.Name || !c.trusts(e) || e.Arguments != "" && e.Arguments != c.arguments {
		return false
	}
	if c.clock != nil && !c.clock.made(e) ||
		c.version != "" && e.Source == plan.DerivedServer && !contractVersion.Get(e.Data).Equal(value.String(c.version)) {
		return false
	}
	return c.passesWhere(e)
}

func (c *clause) passesWhere(e *Event) bool {
	for i := range c.where {
		if w := &c.where[i]; !w.test.holds(w.path.Get(e.Data), w.test.operand) {
			return false
		}
	}
	return true
}

// trusts reports whether e comes from the source that the clause names, or is a test in its place. One that names none takes all but second copies.
func (c *clause) trusts(e *Event) bool {
	if c.source == "" {
		return !e.IsCopy()
	}
	return c.source == e.Source || e.Test && e.Source == ""
}
