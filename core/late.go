package core

import (
	"math/bits"
	"slices"
	"sort"
)

// admitLate takes an event that belongs among the folded ones, which cannot be
// replayed. It passes through the past's runs as if it had come last, provided
// that no folded event after it depends on their order. Otherwise it is lost,
// but still breaks what it may have broken. The caller must rebuild the runs.
func (s *stepper) admitLate(e *entry) {
	p := s.partition
	p.snapshot = nil
	var held []*entry
	p.inPast(func() {
		p.insertFolded(e)
		s.current = e
		vetoOnly := e.clauses&s.watched == 0
		counts := vetoOnly || s.commutes(e)
		if !counts || !vetoOnly && s.missedEvents(e) {
			s.raise(NoticeLateEventDropped)
		}
		if counts && !vetoOnly {
			s.replaying, s.straggler = true, e
			s.advance(e)
			s.replaying, s.straggler = false, nil
		}
		s.breakLate(e, counts)
		p.past.note(e)
		held = s.compact()
	})
	s.limitPast(held)
}

// commutes reports whether e's order among the folded events after it makes no difference.
func (s *stepper) commutes(e *entry) bool {
	t := s.partition.past
	var dependsOn uint64
	for clauses := e.clauses; clauses != 0; clauses &= clauses - 1 {
		dependsOn |= s.dependsOn[bits.TrailingZeros64(clauses)]
	}
	for ; dependsOn != 0; dependsOn &= dependsOn - 1 {
		c, latest := bits.TrailingZeros64(dependsOn), t.latestUnconsumed
		if (s.lookedUp|s.seenConsumed)&(1<<c) != 0 {
			latest = t.latest
		}
		if latest[c] > e.time {
			return false
		}
	}
	for i := range s.partition.queues {
		if q := &s.partition.queues[i]; q.owner.grid.gapMs > 0 && e.clauses&q.owner.ref != 0 && t.latest[bits.TrailingZeros64(q.owner.ref)] > e.time {
			if len(q.events) == 0 || q.events[0].time > e.time { // It may join two sessions.
				return false
			}
		}
	}
	return true
}

// missedEvents reports whether a match of e may have needed events or runs that time has since ended.
func (s *stepper) missedEvents(e *entry) bool {
	t := s.partition.past
	if t.from < t.through-s.shortestSpanMs {
		return true
	}
	return slices.ContainsFunc(s.partition.queues, func(q queue) bool {
		g := q.owner.grid
		return q.owner.closes() && g.gapMs == 0 && e.clauses&q.owner.ref != 0 &&
			g.startAfter(e.time-g.sizeMs)+g.sizeMs <= t.latest[bits.TrailingZeros64(q.owner.ref)]
	})
}

// breakLate breaks the guards that e falls within, closed ones too. If e does not count,
// that is every guard that watches it, and the matches that it may have separated go as well.
func (s *stepper) breakLate(e *entry, counts bool) {
	p := s.partition
	breaks := func(g *guard) bool {
		return g.watches&e.clauses != 0 && (!counts || g.watches&^s.absenceRefs == 0) && g.anchor != e && g.anchor.time <= e.time && e.time <= g.limit
	}
	p.eachPart(func(m *match) {
		if m.guard != nil && breaks(m.guard) {
			m.guard.broken = true
		}
	})
	for i, open := range p.guards {
		p.guards[i] = slices.DeleteFunc(open, func(g *guard) bool { return g.broken || breaks(g) })
	}
	s.dropBroken()
	if !counts {
		p.dropRuns(func(m *match, _ bool) bool { return m.due != never && m.first.pos < e.pos && e.pos < m.last.pos })
	}
}

// insertFolded gives e a position among the folded events, which moves all that come after it.
func (p *Partition) insertFolded(e *entry) {
	for i := range p.queues {
		q := &p.queues[i]
		if at := q.indexFrom(e.time + 1); at < len(q.events) && q.events[at].isPacked() {
			q.unpackAt(at)
		}
	}
	held := p.withWitnesses(p.heldEvents())
	before := sort.Search(len(held), func(i int) bool { return held[i].time > e.time })
	e.pos = 1
	if before > 0 {
		e.pos = held[before-1].pos + 1
	}
	for _, later := range slices.Concat(held[before:], p.events) {
		later.pos++
	}
	for _, runs := range p.slots {
		for i := range runs {
			if runs[i].entry >= e.pos {
				runs[i].entry++
			}
		}
	}
	p.dropped++
	p.consumedThrough = min(p.consumedThrough, e.pos-1)
	p.index(e)
	p.noteBetween(e)
}
