package core

import (
	"slices"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
)

// maxLeadMs is how far ahead of the clock an event may be stamped.
const maxLeadMs = dayMs

// Status says whether a trigger still watches.
type Status string

// The statuses of a trigger. A host sets Paused and Deleted, and discards the partitions.
const (
	Active    Status = "active"
	Paused    Status = "paused"
	Completed Status = "completed"
	Expired   Status = "expired"
	Deleted   Status = "deleted"
)

// Ended reports whether a trigger with this status will never watch again.
func (s Status) Ended() bool { return s != Active && s != Paused }

// State is the part of a trigger's state that spans its partitions.
type State struct {
	Status      Status `json:"status"`
	Firings     int64  `json:"firings,omitzero"`
	LastFiredAt int64  `json:"lastFiredAt,omitzero"`
	// HasLost says that an idle partition has been forgotten, and LostThrough
	// is then the latest time among the events lost in that way.
	HasLost     bool  `json:"hasLost,omitzero"`
	LostThrough int64 `json:"lostThrough,omitzero"`
}

// Partitions is where a host keeps a trigger's partitions.
type Partitions interface {
	// Open returns the partition with this key, or a new one. The trigger may
	// change it. Open must copy the key if it keeps it.
	Open(key []byte) (*Partition, error)
}

// Admission says what became of an event.
type Admission uint8

// The outcomes of Trigger.Admit.
const (
	// Ignored: the event satisfies no clause, or the trigger is not active.
	Ignored Admission = iota
	// Seen: the event has had its effect, or was dropped with a notice.
	Seen
	// Held: the event is stamped ahead of the clock. Admit it again at its Release timer.
	Held
)

// Trigger steps a program: it orders the candidates of all partitions and
// applies the lifecycle. It is not safe for concurrent use.
//
// After a call the host saves State and every partition that was opened or
// passed in, and either keeps a timer for it or, if it is empty, drops it. Once
// the status has ended, it drops them all.
type Trigger struct {
	State State

	stepper *stepper
	outages Outages
	router  router
	entered []*Partition
	ready   []*Partition
	// idle has no candidates, only room for some.
	idle waitingList
	// spare is room for the events of firings, of which there have been listed.
	spare  []BoundEvent
	listed int
}

// NewTrigger returns a trigger in the given state. A new one has only the status Active.
func NewTrigger(p *Program, state State) *Trigger {
	return &Trigger{State: state, stepper: newStepper(p)}
}

// SetOutages tells the trigger of the host's outages, before a step that they may affect.
func (t *Trigger) SetOutages(outages Outages) {
	if !slices.Equal(t.outages, outages) {
		t.outages = slices.Clone(outages)
	}
}

// Admit offers an event at the instant now. The host has removed duplicates. It
// fails only if Open does, and then nothing has changed.
func (t *Trigger) Admit(e *Event, now int64, partitions Partitions, out *Output) (Admission, error) {
	t.router.reset()
	to := t.router.route(t.stepper.Program, e)
	return t.admit(e, &to, now, partitions, out)
}

// admit is Admit for an event that has been routed.
func (t *Trigger) admit(e *Event, to *routing, now int64, partitions Partitions, out *Output) (Admission, error) {
	switch program := t.stepper.Program; {
	case to.clauses == 0 && !to.tooCostly || t.State.Status != Active || now > program.expiresAt:
		return Ignored, nil
	case e.Time > max(now, e.ReceivedAt)+maxLeadMs:
		out.Notices = append(out.Notices, Notice{Code: NoticeFutureEventDropped, At: now, EventID: e.ID})
		return Seen, nil
	case e.Time > now:
		return Held, nil
	}
	t.entered = t.entered[:0]
	for _, r := range to.routes {
		p, err := partitions.Open(r.key)
		if err != nil {
			return Ignored, err
		}
		p.setOutages(t.outages)
		t.entered = append(t.entered, p)
	}
	if to.tooCostly {
		out.Notices = append(out.Notices, Notice{Code: NoticeExpressionLimit, At: now, EventID: e.ID})
	}
	if to.keyMissing {
		out.Notices = append(out.Notices, Notice{Code: NoticePartitionKeyMissing, At: now, EventID: e.ID})
	}
	t.fireOvertaken(e.Time, now, out)
	if t.State.Status != Active {
		return Seen, nil
	}
	for i, p := range t.entered {
		t.enter(p, e, to.routes[i].clauses, now, out)
	}
	for fired := true; fired; {
		fired = t.fireBest(t.entered, now, never, e.ID, out)
	}
	for _, p := range t.entered {
		t.leave(p, e, now, out)
	}
	return Seen, nil
}

// fireOvertaken fires the matches that an event of this time would make its partitions forget.
func (t *Trigger) fireOvertaken(time, now int64, out *Output) {
	for found := true; found; {
		found = false
		for _, p := range t.entered {
			found = p.markOvertaken(time, now) || found
		}
		found = found && t.fireBest(t.entered, now, overtaken, "", out)
	}
}

func (t *Trigger) enter(p *Partition, e *Event, clauses uint64, now int64, out *Output) {
	s := t.stepper
	if !p.isOpen() && (!t.State.HasLost || e.Time > t.State.LostThrough) {
		if t.State.HasLost {
			p.open(t.State.LostThrough)
		} else {
			p.open(never)
		}
	} else if !p.isOpen() || p.isBelowFloor(e.Time, now) {
		out.Notices = append(out.Notices, Notice{NoticeLateEventDropped, now, p.key, e.ID})
		return
	}
	s.partition = p
	t.idle.lend(&p.waiting)
	kept := p.newEntry()
	kept.time, kept.seq, kept.clauses, kept.id = e.Time, e.Seq, clauses, e.ID
	kept.details = detailsOf(e.Source, s.extract(e, clauses))
	kept.setDelay(now - e.Time)
	s.admitAt(kept, now)
	t.report(now, e.ID, out)
}

// leave ends an event's step. The run limit waits until now, since firings free runs.
func (t *Trigger) leave(p *Partition, e *Event, now int64, out *Output) {
	if s := t.stepper; s.stateless {
		p.close()
	} else if p.isOpen() && t.State.Status == Active {
		s.partition, p.tallies = p, p.tallies[:0]
		s.enforceRunLimit()
		p.unblock()
		p.waiting.lend(&t.idle)
		t.report(now, e.ID, out)
	}
}

// report turns what the stepper has raised into notices.
func (t *Trigger) report(now int64, eventID string, out *Output) {
	s := t.stepper
	for _, code := range s.raised {
		out.Notices = append(out.Notices, Notice{code, now, s.partition.key, eventID})
	}
	s.raised = s.raised[:0]
}

// RunTimer does what is due by timer. The host passes all the partitions for which it holds that timer.
func (t *Trigger) RunTimer(timer Timer, partitions []*Partition, out *Output) {
	for t.State.Status == Active {
		t.ready = t.ready[:0]
		for _, p := range partitions {
			if p.IsEmpty() {
				continue
			}
			p.setOutages(t.outages)
			next := p.earliestTimer()
			if next.At == timer.At && timer.Phase == PhaseDue {
				next = p.Timer()
			}
			if next.Compare(timer) > 0 {
				continue
			}
			if next.Phase == PhaseForget {
				t.forget(p, timer.At)
			} else {
				t.ready = append(t.ready, p)
			}
		}
		if !t.fireBest(t.ready, timer.At, timer.At, "", out) {
			return
		}
	}
}

// Expire ends the trigger. The host calls it at the program's Expiry.
func (t *Trigger) Expire() {
	if !t.State.Status.Ended() {
		t.State.Status = Expired
	}
}

func (t *Trigger) forget(p *Partition, now int64) {
	if p.isOpen() && now < p.idleAt() && p.hasRuns() {
		p.setClock(now) // That puts the next review off.
		p.tail = nil
		return
	}
	if p.isOpen() && (!t.State.HasLost || p.latest > t.State.LostThrough) {
		t.State.HasLost, t.State.LostThrough = true, p.latest
	}
	p.close()
	if p.cooldownEnd() <= now {
		p.firedAt = never
	}
}

func (t *Trigger) isCoolingDown(p *Partition, now int64) bool {
	if t.stepper.cooldownByPartition {
		return now < p.cooldownEnd()
	}
	return t.State.Firings > 0 && now-t.State.LastFiredAt < t.stepper.cooldownMs
}

// fireBest deals with the best candidate that is ready by readyBy, and reports whether there was one.
func (t *Trigger) fireBest(partitions []*Partition, now, readyBy int64, eventID string, out *Output) bool {
	s := t.stepper
	p, at := s.best(partitions, readyBy)
	if p == nil || t.State.Status != Active {
		return false
	}
	s.partition, s.suffixes.end = p, nil
	p.setClock(now)
	c := p.waiting.take(at)
	if readyBy != now || c.due == never || !s.judgesAlone {
		p.tail = nil
	}
	// An arriving event has one limit; a timer has one for each completion time.
	limitOf := func(c candidate) int64 {
		if readyBy == never {
			return never
		}
		return c.completion()
	}
	switch limit := limitOf(c); {
	case !s.mayFire(c.match):
		s.settle(c, discarded, limit)
	case s.waitsForEarlier(c, now):
		s.settle(c, putOff, limit)
	case *p.tallyOf(limit) >= s.selection.maxMatches:
		s.raise(NoticeMatchLimit)
		s.markSpent(c.match)
		p.tail = nil
		p.waiting.removeAll(func(other candidate) bool {
			cut := other.ready <= readyBy && limitOf(other) == limit
			if cut {
				s.markSpent(other.match)
			}
			return cut
		})
	case t.isCoolingDown(p, now):
		s.raise(NoticeCooldownSuppressed)
		s.settle(c, suppressed, limit)
	default:
		t.fire(c, now, out)
		s.settle(c, fired, limit)
	}
	p.unblock()
	t.report(now, eventID, out)
	return true
}

func (t *Trigger) fire(c candidate, now int64, out *Output) {
	s := t.stepper
	f := Firing{FiredAt: now, DecidedAt: now, CompletedAt: c.completion(), PartitionKey: s.partition.key, StartedAt: c.first.time}
	bindings := s.flatten(c.match)
	f.Events, f.EventCount = t.boundEvents(bindings), sizeOf(bindings)
	if f.EventCount > exactValues {
		f.Estimates = s.estimates(c.match)
	}
	if f.EventCount > len(f.Events) {
		f.Stretches = stretchesOf(bindings)
	}
	if c.due != never && s.partition.candidateOf(c.match, c.due).ready == now && s.readyTime(c.match, c.due) < now {
		// It has waited after an outage, and keeps the time that it would have had without.
		f.FiredAt = s.readyTime(c.match, c.due)
		for _, b := range bindings {
			f.FiredAt = max(f.FiredAt, b.arrival())
		}
	}
	f.Outcome = plan.OutcomeMatched
	if c.branch > 0 {
		f.Outcome = s.root.src.Children[c.branch-1].Outcome()
	}
	if s.idFrom != nil {
		f.TargetID = s.targetID(c.match)
	}
	for _, m := range s.measures {
		v := m.value(s, c.match)
		if !v.IsScalar() {
			v = value.Null()
		}
		f.Measures = append(f.Measures, Measure{m.key, v})
	}
	for _, p := range s.projections {
		if v := p.value(s, c.match); v.IsScalar() {
			f.Projections = append(f.Projections, Measure{p.key, v})
		}
	}
	out.Firings = append(out.Firings, f)
	t.State.Firings++
	t.State.LastFiredAt = now
	if t.State.Firings == s.maxFirings {
		t.State.Status = Completed
	}
}

// boundEvents allocates for several firings at once, if there have been several.
func (t *Trigger) boundEvents(bindings []binding) []BoundEvent {
	n := len(bindings)
	if len(t.spare) < n {
		t.spare = make([]BoundEvent, max(n, min(t.listed, 128)))
	}
	room := t.spare[:0:n]
	t.spare, t.listed = t.spare[n:], t.listed+n
	return appendEvents(room, bindings)
}

func appendEvents(events []BoundEvent, bindings []binding) []BoundEvent {
	for _, b := range bindings {
		if b.isNamed() {
			events = append(events, b.event())
		}
	}
	return events
}

func (b binding) event() BoundEvent {
	return BoundEvent{ID: b.id, Source: b.source, Time: b.time, Seq: b.seq, Clause: b.clause()}
}
