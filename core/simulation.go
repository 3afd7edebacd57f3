package core

import (
	"cmp"
	"math"
	"slices"
)

// Simulation is a host that keeps one trigger in memory. It is not safe for concurrent use.
type Simulation struct {
	program *Program
	trigger *Trigger
	start   int64
	clock   int64
	offered uint64
	// seen holds the IDs offered so far, for each source. It is nil if the caller vouches for them.
	seen map[string]map[string]struct{}

	partitions residents
	// single is the batch of an event that is offered alone.
	single    Batch
	lookahead lookahead
	// alarms has an entry for each partition at its alarmAt. Entries at other instants are stale.
	alarms agenda[*resident]
	held   agenda[*Event]
	due    []*Partition
	// strikesLeft is how many more events the clocks may make.
	strikesLeft int
}

// NewSimulation returns the simulation of a trigger that is created at start.
func NewSimulation(p *Program, start int64) *Simulation {
	s := &Simulation{
		program: p, trigger: NewTrigger(p, State{Status: Active}), start: start, clock: never, strikesLeft: math.MaxInt,
		seen:       map[string]map[string]struct{}{},
		partitions: newResidents(p),
	}
	for _, e := range p.FirstClockEvents(start, start) {
		s.held.add(e.Time, &e)
	}
	return s
}

// AssumeUnique turns de-duplication off, for events that come from a log which has done it.
func (s *Simulation) AssumeUnique() { s.seen = nil }

// SetOutages is Trigger.SetOutages. Call it before the first event.
func (s *Simulation) SetOutages(outages Outages) { s.trigger.SetOutages(outages) }

// RunOut runs the clock on for good, with no further event but about one of each clock. What fires was only waiting for that.
func (s *Simulation) RunOut(out *Output) {
	clocks := len(s.program.FirstClockEvents(s.start, max(s.start, s.clock+1)))
	s.strikesLeft = min(s.strikesLeft, clocks)
	s.RunThrough(forever/2, out)
}

// Status returns the trigger's status.
func (s *Simulation) Status() Status { return s.trigger.State.Status }

// Offer runs the clock up to e's arrival, and then offers it. An arrival before
// an earlier one counts as at the same time. Offer reports whether the trigger
// saw the event: not a duplicate, not before the start, and satisfying a clause.
func (s *Simulation) Offer(e Event, out *Output) (relevant bool) {
	s.single.Reset()
	s.single.Events = append(s.single.Events, e)
	s.OfferAll(&s.single, out, func(_ *Event, seen bool) { relevant = seen })
	return relevant
}

// OfferAll is Offer for each event in turn. After each it calls offered, with the event as the
// trigger got it. That may read and reset out, but must not keep the event or step the simulation.
func (s *Simulation) OfferAll(b *Batch, out *Output, offered func(e *Event, relevant bool)) {
	b.Route(s.program)
	for from := 0; from < len(b.Events); from += eventsAhead {
		to := min(from+eventsAhead, len(b.Events))
		for i, likely := range s.lookAhead(b.routed[from:to], b.Events[to-1].ReceivedAt) {
			e := &b.Events[from+i]
			s.offered++
			s.clock = max(s.clock, e.ReceivedAt)
			e.Seq, e.ReceivedAt = s.offered, s.clock
			if s.clock >= min(s.held.next(), s.alarms.next(), s.program.expiresAt) {
				s.runUntil(s.clock, s.clock-1, out)
			}
			s.partitions.likely = likely
			offered(e, !s.isDuplicate(e) && s.clock >= s.start && s.admit(e, &b.routed[from+i].routing, s.clock, out))
		}
	}
}

// RunThrough runs the clock up to and including the instant t.
func (s *Simulation) RunThrough(t int64, out *Output) {
	s.runUntil(t, t, out)
	s.clock = max(s.clock, t)
}

// NextDue returns the earliest instant at which a waiting match is due or a held event or a clock's arrives.
func (s *Simulation) NextDue() (at int64, ok bool) {
	at = s.held.next()
	for p := range s.partitions.all {
		if timer := p.earliestTimer(); timer.Phase == PhaseDue {
			at = min(at, timer.At)
		}
	}
	if at == forever || at > s.program.expiresAt || s.Status() != Active {
		return 0, false
	}
	return at, true
}

func (s *Simulation) isDuplicate(e *Event) bool {
	if s.seen == nil {
		return false
	}
	ids := s.seen[e.Source]
	if ids == nil {
		ids = map[string]struct{}{}
		s.seen[e.Source] = ids
	}
	before := len(ids)
	ids[e.ID] = struct{}{}
	return len(ids) == before
}

func (s *Simulation) admit(e *Event, to *routing, now int64, out *Output) bool {
	admission, _ := s.trigger.admit(e, to, now, &s.partitions, out) // Its Open never fails.
	if admission == Held {
		s.held.add(e.Time, new(*e))
	}
	s.rearm()
	return admission != Ignored
}

// runUntil sets the clock to now, and runs the partitions' timers up to and including dueBy.
func (s *Simulation) runUntil(now, dueBy int64, out *Output) {
	for s.Status() == Active {
		release, alarm := s.held.next(), s.alarms.next()
		switch {
		case min(release, alarm) > s.program.expiresAt && now > s.program.expiresAt:
			s.trigger.Expire()
		case release <= min(now, alarm) && release != forever:
			s.release(release, out)
		case alarm <= dueBy && alarm != forever:
			s.ring(alarm, out)
		default:
			return
		}
	}
}

// release admits the events that were held until this instant, in the order received.
func (s *Simulation) release(at int64, out *Output) {
	var events []*Event
	for s.held.next() == at {
		events = append(events, s.held.take())
	}
	slices.SortFunc(events, func(a, b *Event) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, e := range events {
		if e.Seq&clockMark != 0 {
			if s.strikesLeft == 0 {
				continue
			}
			s.strikesLeft--
		}
		to := new(router).route(s.program, e)
		s.admit(e, &to, at, out)
		if next, ok := s.program.NextClockEvent(s.start, e.Seq); ok {
			s.held.add(next.Time, &next)
		}
	}
}

// ring runs the timers of one instant.
func (s *Simulation) ring(at int64, out *Output) {
	s.due = s.due[:0]
	for s.alarms.next() == at {
		p := s.alarms.take()
		if p.alarmAt != at {
			continue
		}
		p.alarmAt = p.earliestTimer().At
		if p.alarmAt > at { // Events have put it off.
			s.alarms.add(p.alarmAt, p)
			continue
		}
		p.alarmAt = forever
		s.due, s.partitions.touched = append(s.due, &p.Partition), append(s.partitions.touched, p)
	}
	if len(s.due) > 1 {
		s.fireByRank(at, out)
	}
	s.trigger.RunTimer(Timer{At: at, Phase: PhaseForget}, s.due, out)
	s.rearm()
}

// fireByRank fires what is due in many partitions. It passes the trigger only
// those whose timers are equal, since it compares all that it is given.
func (s *Simulation) fireByRank(at int64, out *Output) {
	type ranked struct {
		timer     Timer
		partition *Partition
	}
	lastFirst := func(a, b ranked) int { return b.timer.Compare(a.timer) }
	rank := func(p *Partition) (r ranked, isDue bool) {
		r = ranked{p.Timer(), p}
		return r, r.timer.At == at && r.timer.Phase == PhaseDue
	}
	var queue []ranked
	for _, p := range s.due {
		if r, isDue := rank(p); isDue {
			queue = append(queue, r)
		}
	}
	slices.SortFunc(queue, lastFirst)
	for len(queue) > 0 && s.Status() == Active {
		timer := queue[len(queue)-1].timer
		var equal []*Partition
		for ; len(queue) > 0 && queue[len(queue)-1].timer == timer; queue = queue[:len(queue)-1] {
			equal = append(equal, queue[len(queue)-1].partition)
		}
		s.trigger.RunTimer(timer, equal, out)
		for _, p := range equal {
			if r, isDue := rank(p); isDue {
				i, _ := slices.BinarySearchFunc(queue, r, lastFirst)
				queue = slices.Insert(queue, i, r)
			}
		}
	}
}

// rearm gives each partition that a step has touched an alarm no later than its next timer.
func (s *Simulation) rearm() {
	for _, p := range s.partitions.touched {
		if p.IsEmpty() { // It is new, or its alarm has just rung.
			s.partitions.drop(p)
		} else if at := p.earliestTimer().At; at < p.alarmAt {
			p.alarmAt = at
			s.alarms.add(at, p)
		}
	}
	s.partitions.touched = s.partitions.touched[:0]
}
