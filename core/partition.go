package core

import (
	"math"
	"math/bits"
	"slices"
)

// Partition is the state of one trigger for one key: the events that it
// retains, and the runs of its automaton. A Trigger changes it; the host keeps it.
type Partition struct {
	// The fields that most steps read come first. With many partitions, a step's time goes on cache misses.
	program *Program
	// latest is the latest time among the events admitted, or never if there was none.
	latest int64
	// floorBase is the time from which the floor is counted: latest, except during the wait after an outage.
	floorBase int64
	// admittedAt and clock are the instants of the last admission and the last step.
	admittedAt, clock int64
	// lostThrough is a time up to which events are below the floor, whatever latest is.
	lostThrough int64
	// blockedUntil is the latest instant to which a candidate has been put off for an earlier one.
	blockedUntil int64
	// tallies counts the firings of this instant for each completion time.
	tallies []tally
	// tail is nil unless it holds every step since StartTail.
	tail *tail

	stream
	// consumedThrough is a position up to which every event is consumed.
	consumedThrough int

	runState

	key     string
	outages Outages
	// evidenceFrom is a position in the log before which the partition has no evidence. It is never saved.
	evidenceFrom uint64
	// past is nil until events have been folded.
	past *past
	// room backs the lists of a small pattern.
	room struct {
		tallies [1]tally
		slots   [2][]run
		guards  [1][]*guard
		queues  [1]queue
	}

	// snapshot is dropped when events are folded. lateness is by how many events recent stragglers were behind.
	snapshot *snapshot
	lateness int
	// firedAt is the instant of the last firing, if the partition has a cooldown of its own; otherwise never.
	firedAt int64
	// forgotten has, for each clause, a time at or after that of every event of it that is lost.
	forgotten []int64
	// forgottenSpells has the holds nodes whose last forgotten event passed.
	forgottenSpells uint64
}

// NewPartition returns the partition for a key that has no state.
func (p *Program) NewPartition(key string) *Partition {
	return &Partition{program: p, key: key, latest: never, firedAt: never}
}

// Key returns the partition's key: JSON text, or empty for a trigger without dimensions.
func (p *Partition) Key() string { return p.key }

// IsEmpty reports whether the partition has no state, and so need not be kept.
func (p *Partition) IsEmpty() bool { return !p.isOpen() && p.firedAt == never }

// isOpen reports whether the partition has admitted an event that it has not forgotten by the clock.
func (p *Partition) isOpen() bool { return p.latest != never }

// open readies a partition for a first event that is later than lostThrough.
func (p *Partition) open(lostThrough int64) {
	p.lostThrough, p.blockedUntil, p.tallies = lostThrough, never, p.room.tallies[:0]
	p.start(p.program.lookedUp)
	if p.program.minesHistory {
		p.forgotten = slices.Repeat([]int64{lostThrough}, len(p.program.clauses))
	}
	p.resetRuns()
}

// close drops all but the cooldown.
func (p *Partition) close() {
	*p = Partition{program: p.program, key: p.key, latest: never, firedAt: p.firedAt}
}

// setClock begins a step, which must either add to the tail or end it.
func (p *Partition) setClock(now int64) {
	if now != p.clock {
		p.clock, p.tallies = now, p.tallies[:0]
	}
}

// floor returns the earliest time that an event of an open partition may have.
func (p *Partition) floor() int64 {
	return max(p.floorBase-p.program.latenessMs-p.program.reachMs, p.lostThrough+1)
}

// isBelowFloor reports whether an event that arrives at the instant now is too late for an open partition.
func (p *Partition) isBelowFloor(time, now int64) bool {
	return time < max(p.floor(), p.outages.Latest(p.latest, now)-p.program.latenessMs-p.program.reachMs)
}

// admit puts e, which is not below the floor, in its place, and brings the runs up to date.
func (s *stepper) admit(e *entry) {
	p := s.partition
	inOrder := e.time >= p.latest
	p.evidenceFrom = min(p.evidenceFrom, e.seq)
	p.latest, p.admittedAt = max(p.latest, e.time), p.clock
	p.floorBase = p.outages.Latest(p.latest, p.clock)
	if !inOrder || p.mustForget() {
		p.forgetBelowFloor()
	}
	isRecent := p.past == nil || e.time >= p.past.through
	switch {
	case inOrder:
		p.push(e)
	case !isRecent:
		s.admitLate(e)
	default:
		p.insert(e)
		if p.snapshot != nil && e.pos <= p.snapshot.pos {
			p.snapshot = nil
		}
		p.noteBetween(e)
		p.consumedThrough = min(p.consumedThrough, e.pos-1)
	}
	folded := s.makeRoom(e, inOrder)
	s.choiceOutdated = false
	switch {
	case inOrder && !folded:
		if e.time > p.lostThrough {
			s.advance(e)
			s.mergeIfDue()
		}
		if s.choiceOutdated {
			s.rebuild(e)
		}
	case isRecent && !folded && e.time > p.lostThrough && s.joinsInPlace(e):
		s.advance(e)
	default:
		s.rebuild(e)
	}
}

// makeRoom holds the recent events to their limit, now that they include e, and reports whether it has folded any.
func (s *stepper) makeRoom(e *entry, inOrder bool) bool {
	p := s.partition
	if !s.folds {
		if len(p.events) > s.maxEvents {
			p.forgetBelowFloor()
		}
		if len(p.events) > s.maxEvents {
			s.forgetOldest(e, inOrder)
		}
		return false
	}
	if p.foldable() == 0 {
		return false
	}
	p.forgetBelowFloor()
	count := p.foldable()
	if count > 0 {
		s.fold(count, e)
	}
	return count > 0
}

// forgetOldest raises the floor past the first event. That is a loss if a run has
// it, or could begin with it once other events have been consumed.
func (s *stepper) forgetOldest(e *entry, inOrder bool) {
	p := s.partition
	if inOrder { // The runs have yet to see e.
		p.pruneAt(p.events[len(p.events)-2])
	} else {
		s.rebuild(e)
		p.pruneAt(p.events[len(p.events)-1])
	}
	p.lostThrough = p.events[0].time
	lost := p.events[:p.countBelowFloor()]
	through := p.dropped + len(lost)
	mayBeginAgain := func(old *entry) bool { return !s.root.single && !old.consumed && old.clauses&s.root.opens != 0 }
	if e.time <= p.lostThrough || slices.ContainsFunc(lost, mayBeginAgain) || p.oldestStart(s.root) <= through || p.waiting.beginsBy(through) {
		s.raise(NoticeBufferLimit)
	}
	p.forgetBelowFloor()
}

// mustForget reports whether events below the floor could make a difference.
// They can join no new match, so mostly they stay until their room is needed.
func (p *Partition) mustForget() bool {
	return p.program.minesHistory || len(p.events) >= min(cap(p.events), p.program.maxEvents)
}

func (p *Partition) countBelowFloor() (count int) {
	for floor := p.floor(); count < len(p.events) && p.events[count].time < floor; {
		count++
	}
	return count
}

// forgetBelowFloor drops old events with their runs.
func (p *Partition) forgetBelowFloor() {
	if p.past != nil && p.past.earliest < p.floor() {
		p.forgetPast(p.floor())
	}
	count := p.countBelowFloor()
	if count == 0 {
		return
	}
	p.noteForgotten(p.events[:count])
	p.dropFirst(count)
	p.noteGone(p.dropped)
	p.dropThrough(p.dropped)
	p.consumedThrough = max(p.consumedThrough, p.dropped)
}

func (p *Partition) noteForgotten(events []*entry) {
	if p.forgotten == nil {
		return
	}
	for _, e := range events {
		p.noteForgottenSpells(e)
		for clauses := e.clauses; clauses != 0; clauses &= clauses - 1 {
			c := bits.TrailingZeros64(clauses)
			p.forgotten[c] = max(p.forgotten[c], e.time)
		}
	}
}

// oldestStart returns the earliest position at which a run of n or its descendants begins.
func (p *Partition) oldestStart(n *node) int {
	oldest := math.MaxInt
	for _, runs := range p.slots[n.slotsFrom:n.slotsTo] {
		for _, r := range runs {
			oldest = min(oldest, r.first.pos)
		}
	}
	for i := n.queuesFrom; i < n.queuesTo; i++ {
		if events := p.queues[i].events; len(events) > 0 {
			oldest = min(oldest, events[0].pos)
		}
	}
	return oldest
}
