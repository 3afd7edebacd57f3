package core

import (
	"slices"

	"github.com/rouse/rouse/core/plan"
)

func (c *compiler) debounce(n *node, src *plan.Node) {
	n.step, n.ref, n.durationMs = (*stepper).debounce, c.ref(src.Ref), src.ForMs
	c.reachMs += src.ForMs
	c.wrap(n, src.Child, n.inspecting(n.ref))
	n.alsoBinds(n.ref)
	n.empty, n.single = false, false
	c.addSlots(n, slot{awaits: n.ref, holds: n.child.binds, shared: n.child.plain})
	c.addQueue(n)
	c.addGuards(n)
}

func (s *stepper) debounce(n *node, mayStart bool) []*match {
	s.breakOnRef(n)
	q, e, ended := &s.partition.queues[n.queue], s.current, s.buffer(n)
	q.dropBefore(s.horizon(n))
	if e.clauses&n.ref != 0 {
		q.interrupted = e.consumed
		if !n.chosen || n.overOwnEvent() { // Earlier events give only broken matches.
			q.drop(len(q.events))
		}
	}
	earlier, left := s.liveRuns(n.slot), s.allowance()
	if s.bindable(n.ref) {
		q.push(e, true)
		if n.child.empty {
			ended = append(ended, s.settling(n, nil, e))
		}
		for _, r := range earlier {
			if s.spend(&left, n) {
				ended = append(ended, s.settling(n, r.match, e))
			}
		}
	}
	// The bound event may come before the match of any other child, which is so always wanted.
	parts := s.step(n.child, mayStart || !n.overOwnEvent())
	for _, part := range parts {
		ended = s.appendSettlingEarlier(ended, n, part, &left)
	}
	s.keep(n.slot, parts)
	return ended
}

// appendSettlingEarlier binds to part each event so far that may end its burst.
func (s *stepper) appendSettlingEarlier(ended []*match, n *node, part *match, left *allowance) []*match {
	q, lastBound := &s.partition.queues[n.queue], part.lastOf(n.ref)
	for i := len(q.events) - 1; i >= 0 && (lastBound == nil || q.events[i].pos >= lastBound.pos) && s.spend(left, n); i-- {
		if e := q.events[i]; e == q.newest() && !q.interrupted {
			ended = append(ended, s.settling(n, part, e))
		} else {
			ended = appendBroken(ended, n, union(part, leaf(e, n.ref)))
		}
	}
	return ended
}

// settling returns part with e bound as the last event of a burst.
func (s *stepper) settling(n *node, part *match, e *entry) *match {
	due := max(e.time+n.durationMs, s.current.time)
	m := union(part, leaf(e, n.ref)).guardedBy(s.openGuard(n, e, due), due)
	m.traits &^= queued
	if n.child.plain {
		m.traits |= queued
	}
	return m
}

// burst is debounce in a burstRoot program. Of the matches that end with an
// event, it makes only the one that begins first.
func (s *stepper) burst(n *node, _ bool) []*match {
	s.breakOnRef(n)
	if !s.bindable(n.ref) {
		return nil
	}
	q := &s.partition.queues[n.queue]
	q.dropBefore(s.horizon(n))
	q.push(s.current, true)
	return append(s.buffer(n), s.settling(n, leaf(q.events[0], n.ref), s.current))
}

// shortenBursts makes the waiting bursts that reach across a position begin after it.
func (p *Partition) shortenBursts(pos int) {
	ref := p.program.root.ref
	p.waiting.reschedule(p.waiting.pagesBeginningBy(pos), func(c candidate) (candidate, bool) {
		if c.first.pos > pos || pos >= c.last.pos {
			return c, false
		}
		first, rest := c.last, p.after(pos)
		if queued := p.queues[0].events; pos < p.dropped {
			rest = queued[countThrough(queued, pos):]
		}
		if i := slices.IndexFunc(rest, func(e *entry) bool { return e.clauses&ref != 0 && !e.consumed }); i >= 0 && rest[i].pos < first.pos {
			first = rest[i]
		}
		c.match = union(leaf(first, ref), leaf(c.last, ref)).guardedBy(c.guard, c.due)
		c.traits |= queued
		return c, true
	})
}
