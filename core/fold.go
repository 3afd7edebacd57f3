package core

import (
	"math/bits"
	"slices"
	"sort"
)

// past is what is left of a partition's folded events.
type past struct {
	// runs are as they stood after the last of those events.
	runs runState
	// consumedThrough is a position up to which firings have since consumed. The runs learn of it when next used.
	consumedThrough int
	// from and through are the times of the first and last event. earliest is that of the first that is still held.
	from, through, earliest int64
	// latest has the time of each clause's last event, and latestUnconsumed that of its last unconsumed one.
	latest, latestUnconsumed []int64
}

func (p *Partition) newPast() *past {
	none := slices.Repeat([]int64{never}, len(p.program.clauses))
	return &past{runs: p.noRuns(), from: p.events[0].time, latest: none, latestUnconsumed: slices.Clone(none)}
}

func (t *past) note(e *entry) {
	for clauses := e.clauses; clauses != 0; clauses &= clauses - 1 {
		c := bits.TrailingZeros64(clauses)
		t.latest[c] = max(t.latest[c], e.time)
		if !e.consumed {
			t.latestUnconsumed[c] = max(t.latestUnconsumed[c], e.time)
		}
	}
	t.from = min(t.from, e.time)
}

// inPast calls do with the past's runs in the place of the present ones.
func (p *Partition) inPast(do func()) {
	present, t := p.runState, p.past
	p.runState = t.runs
	if t.consumedThrough > 0 {
		p.dropThrough(t.consumedThrough)
		if t.consumedThrough == p.dropped {
			t.latestUnconsumed = slices.Repeat([]int64{never}, len(t.latest))
		}
		t.consumedThrough = 0
	}
	do()
	t.runs, p.runState = p.runState, present
}

// foldable returns how many events to fold now. It waits for many, since folding goes over every
// candidate and ends in a rebuild. Candidates hold on to their events in any case.
func (p *Partition) foldable() int {
	program, count := p.program, len(p.events)
	if count > max(program.maxEvents, 2*p.waiting.size) {
		return count - (program.maxEvents+1)/2
	}
	batch, recent := max(program.sizes.foldBatch, count/2, p.waiting.size), p.latest-program.latenessMs-hourMs
	if count <= batch || p.events[batch].time >= recent {
		return 0
	}
	return min(count-program.sizes.foldBatch/4, sort.Search(count, func(i int) bool { return p.events[i].time >= recent }))
}

// fold moves the oldest events into the past. The caller, which has just admitted an event, must rebuild the runs.
func (s *stepper) fold(count int, admitted *entry) {
	p := s.partition
	if p.past == nil {
		p.past = p.newPast()
	}
	folded := p.events[:count]
	p.snapshot = nil
	var held []*entry
	p.inPast(func() {
		s.replay(folded, admitted)
		for _, e := range folded {
			p.past.note(e)
		}
		p.past.through = folded[count-1].time
		p.dropped, p.events = p.dropped+count, slices.Clone(p.events[count:])
		held = s.compact()
	})
	s.limitPast(held)
}

// compact makes the past's runs as small as they can be, and lets go of the events that they do not need.
// It returns those that are left.
func (s *stepper) compact() []*entry {
	p := s.partition
	s.current = &entry{time: p.past.through, pos: p.dropped}
	p.pruneAt(s.current)
	if s.merges {
		s.merge()
	}
	p.waiting.removeAll(func(c candidate) bool {
		closed := len(s.finalChecks) > 0 && c.guard.limit < p.past.through
		return s.alreadySpent(c.match) || closed && s.verdict(s.finalChecks, c.match) != passes
	})
	for i := range p.queues {
		s.compactQueue(&p.queues[i])
	}
	p.eachPart(func(m *match) {
		if len(m.series) > 2*s.sizes.evidence {
			m.series, _ = s.summarised(m.series, nil, m.refs, func(int) bool { return false })
		}
	})
	held := p.heldEvents()
	p.keepWitnesses(held)
	p.past.earliest = p.earliestOf(held)
	return p.withWitnesses(held)
}

// limitPast forgets the older half of a past that has outgrown its limits.
func (s *stepper) limitPast(held []*entry) {
	p, packed := s.partition, 0
	for _, e := range held {
		if e.isPacked() {
			packed += e.size()
		}
	}
	if len(held) > maxHeldEvents || packed > maxPackedEvents {
		s.raise(NoticeBufferLimit)
		p.lostThrough = held[len(held)/2].time
		p.forgetBelowFloor()
	}
}

func (s *stepper) compactQueue(q *queue) {
	n := q.owner
	if n.closes() {
		q.replace(s.summarised(q.events, q.starts, n.ref, func(i int) bool {
			return n.grid.gapMs == 0 && n.grid.startAfter(q.events[i-1].time) <= q.events[i].time
		}))
		return
	}
	if n.expression != nil {
		q.dropBefore(s.current.time - 2*s.withinMs)
		s.packQueue(q)
		return
	}
	q.dropBefore(s.horizon(n))
	switch {
	case s.burstRoot:
		s.thinBurst(q)
	case n.count != nil:
		s.thinDuplicates(q)
		s.packQueue(q)
	case n.final && n.repeat != 0 && n.join != adjacent && (n.screened == 0 || n.screen != nil && n.screen.grows != nil):
		s.packQueue(q)
	case n.screen == nil && n.repeat != 0:
		q.replace(s.summarised(q.events, q.starts, n.ref, func(i int) bool { return q.starts[i] == 1 }))
	}
}

// mayHide reports whether an event of ref can go into a block.
func (p *Program) mayHide(e *entry, ref uint64) bool {
	return ref&p.intact == 0 && !e.isPacked() && (e.block != nil || e.clauses&p.exclusive[bits.TrailingZeros64(ref)] == 0)
}

// replaceStretches returns events with each stretch of those that hide replaced. The first
// stays, and so do enough of the last to be the evidence. starts, unless nil, is changed to suit.
func (p *Program) replaceStretches(events []*entry, starts []byte, hides func(i int) bool, replace func([]*entry) []*entry) ([]*entry, []byte) {
	var kept []*entry
	var keptStarts []byte
	for i, end := 0, len(events)-p.sizes.evidence; i < len(events); {
		to := i
		for i > 0 && to < end && hides(to) {
			to++
		}
		stretch := events[i:max(to, i+1)]
		replaced := stretch
		if len(stretch) > 1 {
			replaced = replace(stretch)
		}
		kept = append(kept, replaced...)
		for _, e := range replaced {
			if starts != nil && e.block != nil && !e.isPacked() {
				keptStarts = append(keptStarts, 0)
			} else if starts != nil {
				keptStarts = append(keptStarts, starts[i])
			}
		}
		i += len(stretch)
	}
	return kept, keptStarts
}

// summarised puts into summaries all but the events that stay.
func (p *Program) summarised(events []*entry, starts []byte, ref uint64, stays func(i int) bool) ([]*entry, []byte) {
	return p.replaceStretches(events, starts,
		func(i int) bool { return p.mayHide(events[i], ref) && !stays(i) },
		func(stretch []*entry) []*entry { return []*entry{p.summarise(stretch, ref)} })
}

// packQueue packs a queue in which a match may begin with any event.
func (p *Program) packQueue(q *queue) {
	n, size := q.owner, p.sizes.block
	regular := func(e *entry) bool { return n.screen == nil || n.screen.isRegular(e) }
	// The event after an irregular one stays, since the best chain may begin there.
	q.replace(p.replaceStretches(q.events, q.starts,
		func(i int) bool {
			return p.mayHide(q.events[i], n.ref) && regular(q.events[i]) && (q.events[i-1].isPacked() || regular(q.events[i-1]))
		},
		func(stretch []*entry) (packed []*entry) {
			for ; len(stretch) >= size; stretch = stretch[size:] {
				packed = append(packed, p.pack(stretch[:size], n.ref))
			}
			return append(packed, stretch...)
		}))
}

// thinBurst keeps only the ends of a burst. Should the first event sink out of reach, a later one stands in.
func (p *Program) thinBurst(q *queue) {
	if len(q.events) > p.sizes.mergeAbove {
		q.replace(p.replaceStretches(q.events, q.starts, func(int) bool { return true }, func([]*entry) []*entry { return nil }))
	}
}

// thinDuplicates keeps only the first and last event of each value in a distinct node's queue.
func (p *Program) thinDuplicates(q *queue) {
	n := q.owner
	if !n.isDistinct() || !n.interchangeable() || n.chosen || q.sizeFrom(0) <= p.sizes.mergeAbove+3*len(q.takeCensus().values) {
		return
	}
	total, left := q.census.values, q.census.clone().values
	var kept []*entry
	for e := range p.backward(q.events) {
		if v := e.values[n.field]; v.IsScalar() {
			left[v]--
			if left[v] == 0 || left[v] == total[v]-1 {
				kept = append(kept, e)
			}
		}
	}
	slices.Reverse(kept)
	q.replace(kept, slices.Repeat([]byte{1}, len(kept)))
	q.census = nil
}

// forgetPast drops what the past holds of the events below the floor.
func (p *Partition) forgetPast(floor int64) {
	t, cut := p.past, p.dropped
	if t.through >= floor {
		p.inPast(func() {
			held := p.withWitnesses(p.heldEvents())
			below := sort.Search(len(held), func(i int) bool { return held[i].time >= floor })
			cut, t.earliest = 0, t.through
			if below > 0 {
				cut = held[below-1].pos
			}
			if below < len(held) {
				t.earliest = held[below].time
			}
			p.dropThrough(cut)
		})
	} else {
		p.past = nil
	}
	for i := range p.indexes {
		index := &p.indexes[i]
		count := countThrough(index.events, cut)
		p.noteForgotten(index.events[:count])
		index.events = withoutFirst(index.events, count)
	}
	p.dropThrough(cut)
	p.noteGone(cut)
}
