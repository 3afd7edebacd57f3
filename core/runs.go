package core

import "slices"

// liveRuns ends the runs in a slot that have grown too long, and returns the rest.
func (s *stepper) liveRuns(slot int) []run {
	horizon, runs := s.horizon(s.slots[slot].owner), &s.partition.slots[slot]
	*runs = slices.DeleteFunc(*runs, func(r run) bool { return r.first.time < horizon })
	return *runs
}

func (s *stepper) keep(slot int, matches []*match) {
	runs := &s.partition.slots[slot]
	for _, m := range matches {
		*runs = append(*runs, run{match: m})
	}
}

// dropBroken ends the runs whose guards are broken, and updates the due times of the waiting ones.
func (s *stepper) dropBroken() {
	p := s.partition
	for i, runs := range p.slots {
		if !s.slots[i].owner.chosen {
			p.slots[i] = slices.DeleteFunc(runs, func(r run) bool {
				_, alive := r.judge()
				return !alive && r.traits&guarded != 0
			})
		}
	}
	p.waiting.removeAll(func(c candidate) bool {
		_, alive := c.judgeComplete()
		return !alive
	})
	p.waiting.reschedule(p.waiting.pages(), func(c candidate) (candidate, bool) {
		due, _ := c.judgeComplete()
		updated := p.candidateOf(c.match, due)
		return updated, updated != c
	})
}

// dropRuns ends the partial and waiting matches that drop picks.
func (p *Partition) dropRuns(drop func(m *match, shared bool) bool) {
	for i, runs := range p.slots {
		shared := p.program.slots[i].shared
		p.slots[i] = slices.DeleteFunc(runs, func(r run) bool { return drop(r.match, shared || r.traits&queued != 0) })
	}
	p.waiting.removeAll(func(c candidate) bool { return drop(c.match, c.traits&queued != 0) })
}

// dropThrough ends all that begins at or before a position. What begins later
// never depended on those events, so it stands.
func (p *Partition) dropThrough(pos int) {
	if p.program.burstRoot {
		p.shortenBursts(pos)
	}
	for i, runs := range p.slots {
		p.slots[i] = slices.DeleteFunc(runs, func(r run) bool { return r.first.pos <= pos })
	}
	p.waiting.remove(p.waiting.pagesBeginningBy(pos), func(c candidate) bool { return c.first.pos <= pos })
	for i := range p.queues {
		p.queues[i].dropThrough(pos)
	}
	for i, open := range p.guards {
		for len(open) > 0 && open[0].anchor.pos <= pos {
			open = open[1:]
		}
		p.guards[i] = open
	}
}

// prune ends the runs that are over, which a step does only for the nodes that hear its event.
func (p *Partition) prune() {
	p.forgetBelowFloor()
	if len(p.events) > 0 {
		p.pruneAt(p.events[len(p.events)-1])
	}
}

func (p *Partition) pruneAt(newest *entry) {
	// A node's slots come after those of its descendants, which are so pruned first.
	for i, slot := range p.program.slots {
		oldest := 0
		if slot.next != nil {
			oldest = p.oldestStart(slot.next)
		}
		p.slots[i] = slices.DeleteFunc(p.slots[i], func(r run) bool {
			return r.first.time < newest.time-slot.owner.spanMs || r.usedUp(newest.pos, oldest)
		})
	}
}

// Runs counts the partial and waiting matches, by which a host can judge the partition's memory.
func (p *Partition) Runs() int {
	count := p.waiting.size
	for _, runs := range p.slots {
		count += len(runs)
	}
	return count
}

func (p *Partition) hasRuns() bool {
	p.prune()
	return p.Runs() > 0 || slices.ContainsFunc(p.queues, func(q queue) bool { return len(q.events) > 0 })
}

// enforceRunLimit drops the runs that began first, if there are too many.
//
// Dropping by beginning is what keeps a limit from causing a false firing: a
// run that another would have sent elsewhere, or whose guard another would have
// broken, began before that other one, and goes with it.
func (s *stepper) enforceRunLimit() {
	p := s.partition
	events := p.dropped + len(p.events)
	if s.replaying {
		events = s.current.pos
	}
	limit := s.runLimit(events)
	if p.Runs() <= limit {
		return
	}
	if s.replaying {
		p.pruneAt(s.current)
	} else {
		p.prune()
	}
	ready := 0
	if s.replaying { // Matches that are ready would not have had to wait.
		ready = min(s.ceiling(events), p.readyCount())
	}
	s.dropOldest(false, limit+ready)
	s.dropOldest(true, s.ceiling(events))
}

// dropOldest holds either the shared runs or the others to a limit.
func (s *stepper) dropOldest(ofShared bool, limit int) {
	var firsts []int
	s.partition.dropRuns(func(m *match, shared bool) bool {
		if shared == ofShared {
			firsts = append(firsts, m.first.pos)
		}
		return false
	})
	excess := len(firsts) - limit
	if excess <= 0 {
		return
	}
	if limit >= maxLinearRuns { // Finding the oldest of so many is too slow to do at every event.
		excess += limit / 8
	}
	s.raise(NoticeCandidateLimit)
	s.partition.tail = nil // Which of equal candidates go depends on the host's outages.
	slices.Sort(firsts)
	cut := firsts[excess-1]
	atCut := excess - slices.Index(firsts, cut)
	s.partition.dropRuns(func(m *match, shared bool) bool {
		if m.first.pos == cut && shared == ofShared {
			atCut--
			return atCut >= 0
		}
		return m.first.pos < cut
	})
}

func (p *Partition) readyCount() (count int) {
	for c := range p.waiting.all() {
		if c.traits&queued == 0 && c.ready < p.clock {
			count++
		}
	}
	return count
}
