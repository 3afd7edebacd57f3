package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rouse/rouse/core/expr"
)

// maxExpressions bounds those of a plan. Each is compiled whenever the trigger is loaded, and may run for every event.
const maxExpressions = 128

// eventExpression reads a CEL expression over one event, which has this schema if that is known.
func (p *parser) eventExpression(e *element, schema *payload, want expr.Result) string {
	program := p.compile(e, func(text string) (*expr.Program, error) { return expr.ForEvent(text, want) })
	if program == nil {
		return ""
	}
	before := len(p.problems)
	p.checkReads(e, program, func(string) *payload { return schema })
	if tests, _ := program.Tests(); len(p.problems) == before {
		for _, test := range tests {
			p.inColumn(test.Column, func() {
				p.checkField(e, schema, test.Path, passingKinds(test.Op, Predicate{Value: test.Value}.operands()...))
			})
		}
	}
	return program.Text
}

// matchExpression reads a CEL expression over a match that can bind these refs.
func (p *parser) matchExpression(e *element, bound refSet, want expr.Result) string {
	refs := p.names(bound)
	if len(refs) == 0 { // A mistake elsewhere hides them.
		return ""
	}
	program := p.compile(e, func(text string) (*expr.Program, error) { return expr.ForMatch(text, refs, want) })
	if program == nil {
		return ""
	}
	p.checkReads(e, program, p.payloadOf)
	return program.Text
}

func (p *parser) compile(e *element, compile func(string) (*expr.Program, error)) *expr.Program {
	text, ok := e.value().Text()
	switch p.expressions++; {
	case !ok || strings.TrimSpace(text) == "":
		p.expected(e, `a CEL expression in a string, such as "data.status == 'success'"`)
	case p.expressions == maxExpressions+1:
		p.invalid(e, "the plan has more than %d expressions; split it into several triggers", maxExpressions)
	case p.expressions > maxExpressions:
	default:
		program, err := compile(text)
		if mistake, failed := errors.AsType[*expr.Error](err); failed {
			p.inColumn(mistake.Column, func() { p.invalid(e, "%s", mistake.Message) })
			return nil
		}
		for _, source := range program.Regexes {
			if err := p.addRegex(source); err != nil {
				p.invalid(e, "%v", err)
			}
		}
		return program
	}
	return nil
}

func (p *parser) checkReads(e *element, program *expr.Program, schemaOf func(ref string) *payload) {
	for _, read := range program.Reads {
		if len(read.Path) > 1 && read.Path[0] == "data" {
			p.checkUse(schemaOf(read.Ref), fieldUse{at: e, segments: read.Path[1:], wanted: anything, column: read.Column})
		}
	}
}

// inColumn gives the problems that check finds a column of the expression.
func (p *parser) inColumn(column int, check func()) {
	before := len(p.problems)
	check()
	for i := range p.problems[before:] {
		problem := &p.problems[before+i]
		problem.column, problem.message = column, fmt.Sprintf("column %d: %s", column, problem.message)
	}
}

// pathOrExpr reads the field "path" of o, which leads into the events of ref, or else its field "expr".
func (p *parser) pathOrExpr(o *object, ref string, wanted kinds) (path, expression string) {
	e := o.field("expr")
	if !e.given() {
		return p.refPath(o, ref, wanted), ""
	}
	if path := o.field("path"); path.given() {
		p.invalid(path, "path and expr are two ways to give one value; keep one")
	}
	want := expr.Scalar
	if wanted == numbers {
		want = expr.Number
	}
	return "", p.eventExpression(e, p.payloadOf(ref), want)
}

// Tests returns the clause's where, and after it the entries of a where that parts of its if imply.
// An event that satisfies the clause passes them all. complete says that the reverse holds too.
func (c Clause) Tests() (tests []Predicate, complete bool) {
	if c.If == "" {
		return c.Where, true
	}
	program, err := expr.ForEvent(c.If, expr.Boolean)
	if err != nil {
		return c.Where, false
	}
	parts, complete := program.Tests()
	tests = slices.Clone(c.Where)
	for _, part := range parts {
		tests = append(tests, Predicate{Path: part.Path, Op: part.Op, Value: part.Value})
	}
	return tests, complete
}

// Binds returns the IDs of the clauses that a match of n can bind, in the order of the clauses.
func (d *Definition) Binds(n *Node) (refs []string) {
	for _, c := range d.Clauses {
		if n.binds(c.ID) {
			refs = append(refs, c.ID)
		}
	}
	return refs
}

func (n *Node) binds(ref string) bool {
	addsRef := slices.Contains([]Kind{KindEvent, KindHolds, KindThreshold, KindRate, KindDistinct, KindDebounce}, n.Kind)
	return addsRef && n.Ref == ref || n.Child != nil && n.Child.binds(ref) ||
		slices.ContainsFunc(n.Children, func(child *Node) bool { return child.binds(ref) })
}

// HasSeparateDeadlines reports whether the pattern gives single events deadlines of their own, under the default
// selection. Those come due in any order, so a firing then consumes nothing: it would take earlier anchors with it.
func (d *Definition) HasSeparateDeadlines() bool {
	root := d.Pattern.Root
	return root.Until != "" && bindsOneEvent(root.Child) && d.Pattern.Selection.AfterMatch.Kind == defaultSelection.AfterMatch.Kind
}

// Outcome returns the name of a branch of an anyOf at the root: its id, the ref of a plain event, or else OutcomeMatched.
func (n *Node) Outcome() string {
	switch {
	case n.ID != "":
		return n.ID
	case n.Kind == KindEvent:
		return n.Ref
	default:
		return OutcomeMatched
	}
}

const (
	// OutcomeMatched is the outcome of a match that no branch names.
	OutcomeMatched = "matched"
	// OutcomeTimeout is that of a trigger which has expired without firing.
	OutcomeTimeout = "timeout"
)

// TargetFor returns whom a firing wakes, given what idFrom gave, which may be nothing. d must have a target.
func (d *Definition) TargetFor(idFrom string) Target {
	return Target{Runtime: d.Target.Runtime, Kind: d.Target.Kind, ID: cmp.Or(idFrom, d.Target.ID, d.TriggerID)}
}
