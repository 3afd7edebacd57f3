package core

import (
	"math/bits"

	"github.com/rouse/rouse/core/plan"
)

// context is what a node's ancestors can see of its matches. It decides what
// may be merged, folded or admitted out of order without changing a firing.
type context struct {
	// read are the clauses whose bound events a filter or guard looks at.
	read uint64
	// exclusive are the clauses for which it matters whether the very same event is bound here.
	exclusive uint64
	// fixedStart is set where a match that begins later cannot stand in for one that begins earlier.
	fixedStart bool
	// final is set where a match fires at once, if it passes the screen's aggregate.
	final bool
	// screen is that of an aggregate directly above, over the clause screened.
	screen   *screen
	screened uint64
	// maxPositions, unless 0, is how many positions of the stream a match may cover.
	maxPositions int
}

// survey works out the context of every node, and what follows from those for the program.
func (c *compiler) survey() {
	c.exclusive, c.dependsOn = make([]uint64, len(c.clauses)), make([]uint64, len(c.clauses))
	c.folds = c.selection.skip == skipPastLast || c.selection.overlap
	c.merges = c.selection.skip == skipPastLast
	c.surveyNode(c.root, context{final: c.merges})
	c.surveyOrder(c.root)
	c.judgesAlone = c.surveyVetoes(c.root)
	// A limit that the author has lowered is meant as it stands.
	c.runsGrowWithEvents = (c.merges || c.judgesAlone || c.definition.HasSeparateDeadlines()) && !c.combines && c.maxRuns >= plan.DefaultMaxCandidates
}

func (c *compiler) surveyNode(n *node, in context) {
	in.exclusive &= c.sameName(n.binds)
	in.fixedStart = in.fixedStart || n.chosen && c.choosesVoid
	if in.screened != n.ref || n.src.Kind != plan.KindRepeat {
		n.context = context{read: in.read, exclusive: in.exclusive, fixedStart: in.fixedStart, maxPositions: in.maxPositions}
		n.final = in.final && in.screened == 0
	} else {
		n.context = in
	}
	below := context{read: in.read | n.reads, exclusive: in.exclusive, fixedStart: in.fixedStart, maxPositions: in.maxPositions}
	switch src := n.src; src.Kind {
	case plan.KindAllOf:
		for i, child := range n.children {
			part := below
			part.exclusive |= n.bindsExcept(i)
			c.surveyNode(child, part)
			n.overlaps = n.overlaps || child.exclusive&n.bindsExcept(i) != 0
		}
		return
	case plan.KindAggregate:
		below.screen, below.screened, below.final = c.screenFor(src), n.reads, n.final
	case plan.KindCheck:
		if n.average != nil {
			below.screen, below.screened = c.screenFor(n.average), c.ref(n.average.Ref)
		}
	case plan.KindWindow:
		c.surveyWindow(n, in, &below)
	case plan.KindNotPresent:
		below.exclusive |= n.ref
	case plan.KindThreshold, plan.KindRate, plan.KindDistinct:
		if !n.overOwnEvent() || n.expression != nil {
			below.read, below.exclusive = below.read|n.ref, below.exclusive|n.ref
			n.exclusive |= n.child.binds & c.sameName(n.ref)
		}
	case plan.KindAbsence:
		below.read |= n.afterRef
	case plan.KindDebounce:
		below.read |= n.ref
	default:
	}
	if n.hasQueue {
		c.exclusive[bits.TrailingZeros64(n.ref)] |= n.exclusive
	}
	for _, child := range n.parts() {
		c.surveyNode(child, below)
	}
	if n.forbidden != nil {
		c.surveyNode(n.forbidden, context{fixedStart: n.src.Kind == plan.KindNotNext})
	}
}

func (c *compiler) surveyWindow(n *node, in context, below *context) {
	switch w := n.src.Window; {
	case n.child == nil: // It closes.
	case w.Type == "within" || w.Type == "sliding":
		*below = in
	case w.Type == "session":
		below.read, c.intact = everyClause, c.intact|n.binds
	case w.Type == "count" && (in.maxPositions == 0 || w.Size < in.maxPositions):
		below.maxPositions = w.Size
	}
}

// parts returns the nodes whose matches are part of n's.
func (n *node) parts() []*node {
	if n.child != nil {
		return []*node{n.child}
	}
	return n.children
}

func (n *node) bindsExcept(child int) (binds uint64) {
	for i, other := range n.children {
		if i != child {
			binds |= other.binds
		}
	}
	return binds
}

// sameName returns the clauses that one event can satisfy together with any of the given ones.
func (c *compiler) sameName(clauses uint64) (same uint64) {
	for ; clauses != 0; clauses &= clauses - 1 {
		for i, other := range c.clauses {
			if other.name == c.clauses[bits.TrailingZeros64(clauses)].name {
				same |= 1 << i
			}
		}
	}
	return same
}

// surveyOrder works out Program.dependsOn for n and the nodes below it.
func (c *compiler) surveyOrder(n *node) {
	all := c.allClauses()
	switch src := n.src; {
	case n.join == adjacent || src.Kind == plan.KindNotNext || src.Kind == plan.KindWindow && src.Window.Type == "count":
		c.depend(all, all)
		c.watched, c.seenConsumed = all, all
	case src.Kind == plan.KindSequence:
		var later uint64
		for _, child := range n.children[1:] {
			later |= child.listens
		}
		c.depend(n.listens, later)
		c.depend(later, n.listens)
	case src.Kind == plan.KindAbsence:
		c.depend(n.child.listens, n.ref)
		c.depend(n.ref, n.afterRef)
	case n.takesLateEvents():
	case n.hasQueue || n.forbidden != nil || src.Kind == plan.KindRepeat || src.Kind == plan.KindState || src.Kind == plan.KindHolds || src.Kind == plan.KindNotPresent:
		c.depend(n.listens|n.ref, n.listens|n.ref)
	}
	switch {
	case n.src.Kind == plan.KindAbsence:
	case n.forbidden != nil || n.src.Kind == plan.KindDebounce:
		c.watched, c.seenConsumed = c.watched|n.ref, c.seenConsumed|n.ref
	default:
		c.watched |= n.ref
	}
	for _, child := range n.parts() {
		c.surveyOrder(child)
	}
	if n.forbidden != nil {
		c.surveyOrder(n.forbidden)
	}
}

// surveyVetoes works out Program.vetoes for n and the nodes below it, and reports whether they judge each event alone.
func (c *compiler) surveyVetoes(n *node) (alone bool) {
	switch n.src.Kind {
	case plan.KindEvent, plan.KindAnyOf, plan.KindCalendar, plan.KindCompare, plan.KindCheck:
		alone = true
	case plan.KindAbsence, plan.KindNotFollowedBy:
		c.vetoes |= n.ref
		alone = n.forbidden == nil || c.surveyVetoes(n.forbidden)
	default:
	}
	for _, child := range n.parts() {
		alone = c.surveyVetoes(child) && alone
	}
	return alone
}

func (p *Program) allClauses() uint64 { return 1<<len(p.clauses) - 1 }

func (c *compiler) depend(clauses, on uint64) {
	for i := range c.clauses {
		if clauses&(1<<i) != 0 {
			c.dependsOn[i] |= on & c.allClauses()
		}
	}
}

// takesLateEvents reports whether n only adds up the events of its queue, in whatever order.
func (n *node) takesLateEvents() bool {
	switch {
	case n.closes():
		return true
	case n.count != nil:
		return n.overOwnEvent() && n.interchangeable()
	default:
		return n.hasQueue && n.src.Kind == plan.KindRepeat && n.most == 0 && n.final && n.screened == 0
	}
}

// closes reports whether n is a closing window.
func (n *node) closes() bool { return n.hasQueue && n.src.Kind == plan.KindWindow }

// interchangeable reports whether one of n's series of events can stand in for another.
func (n *node) interchangeable() bool {
	return n.program.merges && !n.fixedStart && n.read&n.ref == 0 && n.exclusive == 0
}
