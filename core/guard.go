package core

import (
	"math/bits"
	"slices"

	"github.com/rouse/rouse/core/expr"
	"github.com/rouse/rouse/core/plan"
)

// guard is a condition that a later event can break. Matches that depend on the
// same condition share one guard, and its node keeps it, in the order of the
// anchors, for as long as it can be broken.
type guard struct {
	anchor *entry
	// limit is the latest time at which an event breaks it.
	limit int64
	// due is set only by notNext, whose due time the adjacent event may bring forward.
	due int64
	// watches is the set of clauses that can break it, for explanations.
	watches uint64
	broken  bool
	// endedAt is the time of the event that ended a spell, or never.
	endedAt int64
}

// openGuards returns n's guards that the current event could break.
func (s *stepper) openGuards(n *node) []*guard {
	open := &s.partition.guards[n.guards]
	for len(*open) > 0 && (*open)[0].limit < s.current.time {
		*open = (*open)[1:]
	}
	return *open
}

// findGuard returns n's open guard with this anchor and limit, or where it belongs.
func (s *stepper) findGuard(n *node, anchor *entry, limit int64) (int, bool) {
	return slices.BinarySearchFunc(s.partition.guards[n.guards], anchor, func(g *guard, anchor *entry) int {
		if g.anchor == anchor {
			return int(max(-1, min(1, g.limit-limit)))
		}
		return g.anchor.pos - anchor.pos
	})
}

func (s *stepper) openGuard(n *node, anchor *entry, limit int64) *guard {
	open := &s.partition.guards[n.guards]
	i, found := s.findGuard(n, anchor, limit)
	if !found {
		g := &guard{anchor: anchor, limit: limit, due: never, endedAt: never, watches: n.ref}
		*open = slices.Insert(*open, i, g)
	}
	return (*open)[i]
}

// breakGuards breaks n's open guards from index from up to index to, and reports whether there were any.
func (s *stepper) breakGuards(n *node, from, to int) bool {
	open := &s.partition.guards[n.guards]
	for _, g := range (*open)[from:to] {
		g.broken = true
	}
	*open = slices.Delete(*open, from, to)
	s.guardsChanged = s.guardsChanged || from < to
	return from < to
}

// breakOnRef breaks all of n's open guards if the current event is one of its ref.
func (s *stepper) breakOnRef(n *node) bool {
	open := s.openGuards(n)
	return s.current.clauses&n.ref != 0 && s.breakGuards(n, 0, len(open))
}

// appendBroken adds a match whose guard is broken from the start, if anything depends on it.
func appendBroken(ended []*match, n *node, m *match) []*match {
	if n.chosen {
		return append(ended, m.voided())
	}
	return ended
}

func (c *compiler) absence(n *node, src *plan.Node) {
	n.step, n.afterRef, n.durationMs = (*stepper).absence, c.ref(src.AfterRef), src.ForMs
	if src.Ref != "" {
		n.ref = c.ref(src.Ref)
	}
	if src.Until != "" {
		n.expression = c.overMatch(src.Until, src.Child, expr.Instant)
		n.reads, c.reachMs = n.expression.reads, c.reachMs+plan.MaxDurationMs
	} else if src.ForMs == 0 {
		n.localTime = &localTime{c.zone(src.Timezone), c.timeOfDay(src.UntilLocalTime)}
		c.reachMs += 25 * hourMs
	}
	c.reachMs += src.ForMs
	c.wrap(n, src.Child, n.inspecting(n.afterRef|n.reads))
	n.empty = false
	n.listens |= n.ref
	c.lookedUp, c.absenceRefs = c.lookedUp|n.ref, c.absenceRefs|n.ref
	if n.ref != n.afterRef {
		c.lookBacks = append(c.lookBacks, lookBack{n.ref, func(before []*entry, anchor *entry, keep func(*entry)) {
			keep(n.tiedBefore(before, anchor))
		}})
	}
	c.addGuards(n)
}

func (s *stepper) absence(n *node, mayStart bool) []*match {
	if n.expression != nil && s.isTimeToSweep(n) {
		open := &s.partition.guards[n.guards]
		*open = slices.DeleteFunc(*open, func(g *guard) bool { return g.limit < s.current.time })
	}
	s.breakOnRef(n)
	ended := s.buffer(n)
	for _, m := range s.step(n.child, mayStart) {
		anchor := m.lastOf(n.afterRef)
		if anchor == nil {
			continue
		}
		due, ok := s.deadline(n, m, anchor)
		if !ok {
			continue
		}
		if _, open := s.findGuard(n, anchor, due); open || !s.seenSince(n, anchor, due) {
			ended = append(ended, m.guardedBy(s.openGuard(n, anchor, due), due))
		} else {
			ended = appendBroken(ended, n, m)
		}
	}
	return ended
}

// isTimeToSweep reports whether an absence whose limits are in no order should look for guards that have
// closed. Only an event that breaks the others must. The rest do so more seldom the more guards there are.
func (s *stepper) isTimeToSweep(n *node) bool {
	every := 1 << bits.Len(uint(len(s.partition.guards[n.guards])/16))
	return s.current.clauses&n.ref != 0 || s.current.pos%every == 0
}

// deadline returns the due time of an absence, unless its expression gives none that can be waited for.
func (s *stepper) deadline(n *node, m *match, anchor *entry) (due int64, ok bool) {
	switch {
	case n.localTime != nil:
		return n.localTime.nextAfter(anchor.time), true
	case n.expression == nil:
		return anchor.time + n.durationMs, true
	}
	due, ok = n.expression.eval(s, m).Native().(int64)
	if ok && due > anchor.time+plan.MaxDurationMs {
		if !s.replaying || m.last == s.straggler {
			s.raise(NoticeExpressionLimit)
		}
		return 0, false
	}
	return max(due, anchor.time), ok
}

// seenSince reports whether an absence was broken before its match was complete.
func (s *stepper) seenSince(n *node, anchor *entry, due int64) bool {
	if n.ref == 0 {
		return false
	}
	if next := s.partition.next(anchor, n.ref); next != nil && next.pos <= s.current.pos && next.time <= due {
		return true
	}
	return n.ref != n.afterRef && n.tiedBefore(s.partition.before(anchor, n.ref), anchor) != nil
}

// tiedBefore returns an event that breaks an absence although it comes before the anchor, or nil.
// One that ties with the anchor counts on either side, unless it could be an anchor itself.
func (n *node) tiedBefore(before []*entry, anchor *entry) *entry {
	for _, e := range slices.Backward(before) {
		if e.time < anchor.time {
			break
		}
		if e.clauses&n.afterRef == 0 {
			return e
		}
	}
	return nil
}

// notFollowed compiles notFollowedBy and notNext.
func (c *compiler) notFollowed(n *node, src *plan.Node) {
	n.step, n.durationMs = (*stepper).notFollowedBy, src.WithinMs
	if src.Kind == plan.KindNotNext {
		n.step, n.durationMs, n.listens = (*stepper).notNext, c.withinMs, everyClause
	}
	c.reachMs += n.durationMs
	c.wrap(n, src.Child, n.setting)
	n.forbidden = c.node(src.Forbidden, setting{spanMs: n.durationMs, forbids: true})
	n.ref, n.empty = n.forbidden.binds, false
	n.listens |= n.forbidden.listens
	c.addGuards(n)
}

// forbiddenMatches steps n's forbidden pattern, to which no event is consumed.
func (s *stepper) forbiddenMatches(n *node, mayStart bool) []*match {
	consumed := s.current.consumed
	s.current.consumed = false
	ended := s.step(n.forbidden, mayStart)
	s.current.consumed = consumed
	return ended
}

func (s *stepper) notFollowedBy(n *node, mayStart bool) []*match {
	for _, f := range s.forbiddenMatches(n, len(s.openGuards(n)) > 0) {
		before, _ := s.findGuard(n, f.first, f.first.time+n.durationMs)
		s.breakGuards(n, 0, before)
	}
	ended, limit := s.buffer(n), s.current.time+n.durationMs
	for _, m := range s.step(n.child, mayStart) {
		ended = append(ended, m.guardedBy(s.openGuard(n, s.current, limit), limit))
	}
	return ended
}

func (s *stepper) notNext(n *node, mayStart bool) []*match {
	e, open := s.current, s.openGuards(n)
	isAdjacent := len(open) > 0 && open[len(open)-1].anchor.pos == e.pos-1
	if isAdjacent && e.clauses&n.ref == 0 {
		open[len(open)-1].due, s.guardsChanged = e.time, true
		s.partition.guards[n.guards] = open[:len(open)-1]
	}
	for _, f := range s.forbiddenMatches(n, isAdjacent) {
		after, _ := s.findGuard(n, f.first, f.first.time+n.durationMs)
		if after > 0 && s.partition.guards[n.guards][after-1].anchor.pos == f.first.pos-1 {
			s.breakGuards(n, after-1, after)
		}
	}
	ended := s.buffer(n)
	for _, m := range s.step(n.child, mayStart) {
		g := s.openGuard(n, e, e.time+n.durationMs)
		g.due = g.limit
		ended = append(ended, m.guardedBy(g, never))
	}
	return ended
}

func (c *compiler) notPresent(n *node, src *plan.Node) {
	n.step, n.ref = (*stepper).notPresent, c.ref(src.Ref)
	c.lookedUp |= n.ref
	c.wrap(n, src.Child, n.inspecting(everyClause))
}

func (s *stepper) notPresent(n *node, mayStart bool) []*match {
	ended := s.buffer(n)
	for _, m := range s.step(n.child, mayStart) {
		if s.intruded(m, n.ref) {
			ended = appendBroken(ended, n, m)
		} else {
			ended = append(ended, m.dueAtEnd())
		}
	}
	return ended
}

// intruded reports whether an event of ref lies between two neighbouring events of m.
func (s *stepper) intruded(m *match, ref uint64) bool {
	bound := s.flatten(m)
	for i := 1; i < len(bound); i++ {
		if next := s.partition.next(bound[i-1].entry, ref); next != nil && next.pos < bound[i].pos {
			return true
		}
	}
	return false
}
