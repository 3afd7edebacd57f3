package core

import "slices"

// snapshot is the runs as a replay left them after the event at pos. Stragglers mostly come in numbers and
// about equally late, so the next rebuild can start here. It is never saved, and changes no result.
type snapshot struct {
	pos  int
	runs runState
	// goneThrough is a position up to which events have since been consumed or forgotten.
	goneThrough int
}

// noteGone tells the snapshot that all that begins at or before a position has ended.
func (p *Partition) noteGone(through int) {
	if p.snapshot != nil && (p.snapshot.pos <= p.dropped || !p.program.folds) {
		p.snapshot = nil
	}
	if p.snapshot != nil {
		p.snapshot.goneThrough = max(p.snapshot.goneThrough, min(through, p.snapshot.pos))
	}
}

// rebuild works the runs out afresh from the recent events. It is the slow path,
// taken for a straggler, after folding, or when consumption cuts into the middle of runs.
func (s *stepper) rebuild(straggler *entry) {
	p := s.partition
	p.tail = nil
	p.forgetBelowFloor()
	events := p.events
	if from := p.snapshot; from != nil && straggler != nil && straggler.pos > from.pos {
		p.runState, events = from.runs.fork(), p.after(from.pos)
		clear(s.lastTotals) // The queues' arrays will be overwritten.
		if from.goneThrough > 0 {
			p.dropThrough(from.goneThrough)
		}
		p.updateReadyTimes()
	} else {
		p.snapshot = nil
		p.resetRuns()
	}
	if straggler != nil && !s.choosesWindow {
		p.lateness = max(p.lateness, p.dropped+len(p.events)-straggler.pos)
		if before := countThrough(events, straggler.pos) - s.sizes.snapshot - p.lateness; before > s.sizes.snapshot {
			s.replay(events[:before], straggler)
			p.snapshot, events = &snapshot{pos: events[before-1].pos, runs: p.fork()}, events[before:]
			p.lateness -= p.lateness / 8
		}
	}
	s.replay(events, straggler)
}

// joinsInPlace reports whether a straggler can pass through the pattern as if it had come last. That holds
// where each event is judged alone, as long as neither it nor a later event can break a guard.
func (s *stepper) joinsInPlace(e *entry) bool {
	vetoes := func(e *entry) bool { return e.clauses&s.vetoes != 0 }
	return s.judgesAlone && !slices.ContainsFunc(s.partition.after(e.pos-1), vetoes)
}

// resetRuns goes back to the runs as they were before the first recent event.
func (p *Partition) resetRuns() {
	if p.past == nil {
		p.runState = p.noRunsIn(p.room.slots[:], p.room.guards[:], p.room.queues[:])
		return
	}
	p.inPast(func() {})
	p.runState = p.past.runs.clone()
	p.updateReadyTimes()
}

// replay passes events through the pattern that it has seen before, but for the straggler.
func (s *stepper) replay(events []*entry, straggler *entry) {
	if !s.minesHistory { // Consumed events matter only to the runs that began before them.
		events = events[countThrough(events, s.partition.consumedThrough):]
	}
	s.replaying, s.straggler = true, straggler
	for _, e := range events {
		s.advance(e)
		s.mergeIfDue()
		s.enforceRunLimit()
	}
	s.replaying, s.straggler = false, nil
}
