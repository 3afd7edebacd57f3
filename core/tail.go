package core

import (
	"cmp"
	"slices"
)

// Saving a large partition costs far more than a step. So a host may keep the parts of an earlier Save, and
// add a tail: a record of the steps since, which a load takes again. A tail can hold the usual steps: an event
// that fires nothing and needs no rebuild, and the deadline of a single event. Any other step ends it.

// tail is the record of a partition's steps since StartTail.
type tail struct {
	steps writer
	// previous is what the next step's time and position in the log are written relative to.
	previous entry
}

// StartTail begins a new tail, for a host that has stored the partition as it now is.
// A program that asks a model has none, since the verdicts are not there when a tail is loaded.
func (p *Partition) StartTail() {
	if p.isOpen() && !p.program.semantic {
		p.tail = &tail{}
	}
}

// Tail returns the record of the steps since StartTail, loaded ones included, unless a step or Save has ended it.
func (p *Partition) Tail() (steps []byte, ok bool) {
	if p.tail == nil {
		return nil, false
	}
	w := slices.Clip(p.tail.steps)
	return w.sealed(), true
}

// LoadTail takes the steps that Tail returned, on a partition that has been loaded as it was before them.
func (p *Partition) LoadTail(steps []byte) error {
	r := reader{format: stateFormat}
	r.unseal(steps)
	s := newStepper(p.program)
	s.partition = p
	for previous := (&entry{}); len(r.rest) > 0 && r.require(p.isOpen()); {
		e := &entry{}
		r.entryHead(e, previous)
		if e.clauses == 0 {
			s.settleAgain(&r, e.time)
			continue
		}
		r.entryRest(p.program, e)
		if !r.damaged {
			s.admitAt(e, e.arrival())
			p.tallies, previous = p.tallies[:0], e
			s.enforceRunLimit()
		}
	}
	if r.damaged {
		return ErrDamagedState
	}
	return nil
}

// admitAt admits e at the instant now. A tail is loaded without the host's outages, so it ends where one holds the floor back.
func (s *stepper) admitAt(e *entry, now int64) {
	p := s.partition
	if t := p.tail; t != nil {
		t.steps.entry(p.program, e, &t.previous)
		t.previous.time, t.previous.seq = e.time, e.seq
	}
	p.setClock(now)
	s.admit(e)
	if p.floorBase != p.latest {
		p.tail = nil
	}
}

// deadline tells one event's candidates from others. Those that it does not tell apart come to the same.
type deadline struct {
	// ready is as it is without outages and without being put off.
	ready, due  int64
	pos, branch int
	refs        uint64
}

func (p *Program) deadlineOf(c *candidate) deadline {
	return deadline{p.readyTime(c.match, c.due), c.due, c.first.pos, c.branch, c.refs}
}

// noteOutcome adds to the tail what a timer does with a candidate. It goes as an entry with no clauses.
func (p *Partition) noteOutcome(c candidate, o outcome) {
	t := p.tail
	if t == nil {
		return
	}
	d := p.program.deadlineOf(&c)
	t.steps.entryHead(&entry{time: p.clock, seq: t.previous.seq}, &t.previous)
	t.steps.count(int(o))
	t.steps.int(d.ready - p.clock)
	t.steps.int(d.due - p.clock)
	t.steps.count(d.pos)
	t.steps.count(d.branch)
	t.steps.uint(d.refs)
}

// settleAgain reads the rest of what noteOutcome wrote, and does it.
func (s *stepper) settleAgain(r *reader, now int64) {
	p, w := s.partition, &s.partition.waiting
	o := outcome(r.below(int(fired) + 1))
	d := deadline{now + r.int(), now + r.int(), int(r.uint()), int(r.uint()), r.uint()}
	order := func(c *candidate) int {
		return cmp.Or(cmp.Compare(c.ready, d.ready), cmp.Compare(c.due, d.due), c.first.pos-d.pos)
	}
	at := w.search(func(c *candidate) bool { return order(c) >= 0 })
	for at.page < w.pages() && order(w.at(at)) == 0 && s.deadlineOf(w.at(at)) != d {
		at = w.next(at)
	}
	if !r.require(at.page < w.pages() && order(w.at(at)) == 0) {
		return
	}
	p.setClock(now)
	c := *w.at(at)
	if o != putOff {
		w.take(at)
	}
	s.settle(c, o, c.completion())
}
