package core

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rouse/rouse/core/plan"
)

// Under skipPastLast a firing consumes every event up to its last, so all that
// matters about a run is what it can still go on to. Runs that agree on that
// form a class. Within a class, the run that began last survives whatever ends
// another, and so stands in for them all. The one that ranks first is kept as
// well, so that the evidence is the best match's for as long as that one lives.
//
// Merging happens at fixed positions of the stream and looks only at live runs,
// so it does not depend on when a host saves the partition.

// class is what the runs of one slot have in common if they have the same future.
type class struct {
	entry, links int
	// startsBefore counts the open matches of the next part that began too early for the run.
	startsBefore int
	hasDue       bool
	// clauses are those of the run's event, if other children of an allOf may want it.
	clauses uint64
}

// mergeIfDue merges the runs after the current event has passed through the pattern.
func (s *stepper) mergeIfDue() {
	p := s.partition
	if !s.merges || s.current.pos%s.sizes.mergeEvery != 0 || !s.isCrowded() {
		return
	}
	if !s.replaying {
		p.forgetBelowFloor()
	}
	s.merge()
}

func (s *stepper) isCrowded() bool {
	p, most := s.partition, s.sizes.mergeAbove
	return s.isWaitingCrowded() ||
		slices.ContainsFunc(p.slots, func(runs []run) bool { return len(runs) > most }) ||
		slices.ContainsFunc(p.queues, func(q queue) bool { return len(q.events) > most && q.owner.mergesStarts() })
}

// isWaitingCrowded is seldom true, since many candidates are mostly many deadlines, which cannot be merged.
// Nor can single events, or the matches of a repeat, whose lengths decide which of two that are ready together fires.
func (s *stepper) isWaitingCrowded() bool {
	most := s.sizes.mergeAbove
	return len(s.greedy) == 0 && !s.root.single && s.partition.waiting.size > most*most && s.current.pos%(s.sizes.mergeEvery*s.sizes.mergeEvery) == 0
}

func (s *stepper) merge() {
	p := s.partition
	p.pruneAt(s.current)
	// A run that has chosen its entry goes on only with matches that begin there. Outer nodes come last in
	// the list of slots, and are merged first, so that the entries of the runs that they drop are not held.
	entries := map[int]bool{}
	for i, slot := range slices.Backward(s.slots) {
		if len(p.slots[i]) > s.sizes.mergeAbove && slot.merges() {
			p.slots[i] = s.mergeSlot(i, entries)
		}
		for _, r := range p.slots[i] {
			entries[r.entry] = true
		}
	}
	for i := range p.queues {
		if q := &p.queues[i]; q.owner.mergesStarts() {
			s.mergeStarts(q, entries)
		}
	}
	if s.isWaitingCrowded() {
		s.mergeWaiting()
	}
}

func (pl slot) merges() bool {
	n := pl.owner
	return !n.fixedStart && n.join != adjacent && (n.count == nil || n.child.binds&n.ref == 0) && pl.holds&^n.read != 0
}

func (s *stepper) mergeSlot(slot int, entries map[int]bool) []run {
	runs, n := s.partition.slots[slot], s.slots[slot].owner
	newest := 1
	if n.overlaps {
		newest = len(n.children)
	}
	startsBefore := s.startsBefore(s.slots[slot].next)
	return thin(s, runs, newest, func(r run) *match { return r.match }, func(r run) (c class, ok bool) {
		if entries[r.first.pos] || r.proviso != nil || r.refs&n.read != 0 || !s.isSettled(r.match) {
			return c, false
		}
		c = class{entry: r.entry, links: r.links, hasDue: r.due != never || r.traits&guarded != 0}
		if n.most == 0 {
			c.links = min(r.links, n.least)
		}
		if r.entry == 0 {
			c.startsBefore, ok = startsBefore(r.last.pos)
		} else {
			ok = true
			if s.isLongEnough(s.slots[slot].next, r.entry) {
				c.entry = -1
			}
		}
		if s.bindsAnyOf(r.match, n.exclusive) {
			return c, false
		}
		if n.overlaps && s.bindsAnyOf(r.match, n.bindsExcept(slot-n.slot)) {
			c.clauses = r.first.clauses
			return c, !slices.ContainsFunc(n.children, func(child *node) bool { return !child.single })
		}
		return c, ok
	})
}

// thin keeps, of each class, the item that ranks first and the given number that began last.
func thin[T any, C comparable](s *stepper, items []T, newest int, matchOf func(T) *match, classOf func(T) (C, bool)) []T {
	classes := map[C][]int{}
	for i, item := range items {
		if c, ok := classOf(item); ok {
			classes[c] = append(classes[c], i)
		}
	}
	dropped := make([]bool, len(items))
	for _, members := range classes {
		slices.SortStableFunc(members, func(i, j int) int {
			a, b := matchOf(items[i]), matchOf(items[j])
			if a.first != b.first {
				return a.first.pos - b.first.pos
			}
			return cmp.Or(s.compareRepetitions(a, b), a.last.pos-b.last.pos)
		})
		var previous *entry
		members = slices.DeleteFunc(members, func(i int) bool {
			first := matchOf(items[i]).first
			dropped[i], previous = first == previous, first
			return dropped[i]
		})
		for _, i := range members[1:max(1, len(members)-newest)] {
			dropped[i] = true
		}
	}
	i := -1
	return slices.DeleteFunc(items, func(T) bool { i++; return dropped[i] })
}

// isSettled reports whether m is alive, and no guard or due time of its own can make it wait any longer.
func (s *stepper) isSettled(m *match) bool {
	due, settled := m.judge()
	m.eachGuard(func(g *guard) { settled = settled && g.limit < s.current.time })
	return settled && (due == never || due+s.latenessMs <= s.current.time)
}

// bindsAnyOf reports whether one of m's events satisfies any of the clauses.
func (s *stepper) bindsAnyOf(m *match, clauses uint64) bool {
	return clauses != 0 && slices.ContainsFunc(s.flatten(m), func(b binding) bool { return b.clauses&clauses != 0 })
}

// startsBefore returns a function that counts the open matches of next which begin at or before a position, if it can.
func (s *stepper) startsBefore(next *node) func(pos int) (int, bool) {
	if next == nil || next.plain {
		return func(int) (int, bool) { return 0, true }
	}
	var firsts []int
	for _, runs := range s.partition.slots[next.slotsFrom:next.slotsTo] {
		for _, r := range runs {
			firsts = append(firsts, r.first.pos)
		}
	}
	slices.Sort(firsts)
	return func(pos int) (int, bool) {
		count, _ := slices.BinarySearch(firsts, pos+1)
		for i := next.queuesFrom; i < next.queuesTo; i++ {
			q := &s.partition.queues[i]
			through := countThrough(q.events, pos)
			if through < len(q.events) && q.events[through].isPacked() {
				return 0, false
			}
			count += bytes.Count(q.starts[:through], []byte{1})
		}
		return count, true
	}
}

// mergesStarts reports whether n is a repeat whose chains, once long enough, all have the same future.
func (n *node) mergesStarts() bool {
	return n.hasQueue && n.src.Kind == plan.KindRepeat && n.most == 0 && !n.final && n.screen == nil && n.interchangeable()
}

// isLongEnough reports whether next is such a repeat, and its chain from an entry has reached its minimum.
func (s *stepper) isLongEnough(next *node, entry int) bool {
	if !next.mergesStarts() {
		return false
	}
	q := &s.partition.queues[next.queue]
	i := countThrough(q.events, entry) - 1
	return i >= 0 && q.events[i].pos == entry && q.starts[i] == 1 && q.sizeFrom(i) >= next.least
}

func (s *stepper) mergeStarts(q *queue, entries map[int]bool) {
	var long []int
	for i := q.nextStart(q.indexFrom(s.horizon(q.owner))); i < len(q.events) && q.sizeFrom(i) >= q.owner.least; i = q.nextStart(i + 1) {
		if !entries[q.events[i].pos] {
			long = append(long, i)
		}
	}
	if len(long) > max(2, s.sizes.mergeAbove) {
		q.starts = slices.Clone(q.starts) // A snapshot may share them.
		for _, i := range long[1 : len(long)-1] {
			q.starts[i] = 0
		}
	}
}

// mergeWaiting merges the candidates that end with one event and wait on one guard.
func (s *stepper) mergeWaiting() {
	type wait struct {
		last  *entry
		due   int64
		guard *guard
	}
	p := s.partition
	p.tail = nil // The order of the candidates depends on the host's outages.
	p.waiting = waitingListOf(thin(s, slices.Collect(p.waiting.all()), 1, func(c candidate) *match { return c.match }, func(c candidate) (wait, bool) {
		w, guards := wait{last: c.last, due: c.due}, 0
		c.eachGuard(func(g *guard) { w.guard, guards = g, guards+1 })
		return w, guards <= 1
	}))
}

// representatives returns the lists of runs that an allOf need combine with a new match of one
// child: all of them, or, if there would be very many combinations, the oldest and then the newest.
func (s *stepper) representatives(n *node) [][][]run {
	slots, combinations := s.partition.slots[n.slot:n.slot+len(n.children)], 1
	most := s.sizes.mergeAbove * s.sizes.mergeAbove
	for _, runs := range slots {
		combinations = min(combinations*max(1, len(runs)), most+1)
	}
	if combinations <= most || !s.merges || n.fixedStart || n.chosen {
		return nil
	}
	oldest, newest := slices.Clone(slots), slices.Clone(slots)
	byFirst := func(a, b run) int { return cmp.Or(a.first.pos-b.first.pos, a.last.pos-b.last.pos) }
	for i, runs := range slots {
		if len(runs) > 0 && !slices.ContainsFunc(runs, func(r run) bool {
			return r.refs&n.read != 0 || r.due != never || r.traits&(guarded|void) != 0 || s.bindsAnyOf(r.match, n.children[i].exclusive)
		}) {
			oldest[i], newest[i] = []run{slices.MinFunc(runs, byFirst)}, []run{slices.MaxFunc(runs, byFirst)}
		}
	}
	return [][][]run{oldest, newest}
}
