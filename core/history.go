package core

import (
	"math"
	"slices"
)

// Some nodes look at the events around one that they have bound: the value before
// it, or the first error after it. When events are folded, the ones that such a
// look could find stay in the stream's indexes as witnesses.

// lookBack calls keep for the events before e that a node may look at, besides
// the one just before. If e has no details, it stands for any event yet to come.
type lookBack struct {
	ref  uint64
	walk func(before []*entry, e *entry, keep func(*entry))
}

// keepWitnesses drops the folded events from the indexes, but for those around the held ones and the last.
func (p *Partition) keepWitnesses(held []*entry) {
	if len(p.indexes) == 0 {
		return
	}
	held = append(slices.Clip(held), &entry{time: p.past.through, pos: p.dropped + 1})
	for i := range p.indexes {
		index := &p.indexes[i]
		folded, kept := index.events[:countThrough(index.events, p.dropped)], map[*entry]bool{}
		keep := func(e *entry) { kept[e] = true }
		for _, e := range held {
			before, after := countThrough(folded, e.pos-1), countThrough(folded, e.pos)
			for _, witness := range folded[max(0, before-1):min(len(folded), after+1)] {
				keep(witness)
			}
			for _, look := range p.program.lookBacks {
				if look.ref == index.ref && before > 0 {
					look.walk(folded[:before], e, keep)
				}
			}
		}
		index.events = slices.Clone(slices.DeleteFunc(index.events, func(e *entry) bool { return e.pos <= p.dropped && !kept[e] }))
	}
}

// heldEvents returns the entries that the runs refer to, in order.
func (r *runState) heldEvents() []*entry {
	var held []*entry
	for i := range r.queues {
		held = append(held, r.queues[i].events...)
	}
	for _, open := range r.guards {
		for _, g := range open {
			held = append(held, g.anchor)
		}
	}
	for _, runs := range r.slots {
		for _, waiting := range runs {
			if waiting.proviso != nil {
				held = append(held, waiting.proviso.anchor)
			}
		}
	}
	r.eachPart(func(m *match) {
		if m.left == nil {
			held = append(append(held, m.first), m.series...)
		} else if m.guard != nil {
			held = append(held, m.guard.anchor)
		}
	})
	return inOrderOnce(held)
}

// withWitnesses adds to the entries that the past's runs hold the other folded ones that the partition has.
func (p *Partition) withWitnesses(held []*entry) []*entry {
	if len(p.indexes) == 0 {
		return held
	}
	for _, index := range p.indexes {
		held = append(held, index.events[:countThrough(index.events, p.dropped)]...)
	}
	return inOrderOnce(held)
}

func (p *Partition) earliestOf(held []*entry) int64 {
	earliest := p.past.through
	if len(held) > 0 {
		earliest = held[0].time
	}
	for _, index := range p.indexes {
		if len(index.events) > 0 {
			earliest = min(earliest, index.events[0].time)
		}
	}
	return earliest
}

// inOrderOnce sorts entries and drops repeats. Several can share a position, as a block does with its last event.
func inOrderOnce(entries []*entry) []*entry {
	slices.SortFunc(entries, func(a, b *entry) int { return a.pos - b.pos })
	once, from := entries[:0], 0
	for _, e := range entries {
		if len(once) > 0 && once[len(once)-1].pos != e.pos {
			from = len(once)
		}
		if !slices.Contains(once[from:], e) {
			once = append(once, e)
		}
	}
	return once
}

// Evidence returns the events that a later firing may list, in stream order.
func (p *Partition) Evidence() (events []BoundEvent) {
	if !p.isOpen() {
		return nil
	}
	p.prune()
	var held []*entry
	if p.past != nil {
		p.inPast(func() { held = p.heldEvents() })
	}
	p.evidenceFrom = math.MaxUint64
	for _, e := range append(held, p.events...) {
		if e.isNamed() && !e.consumed {
			events, p.evidenceFrom = append(events, binding{e, e.clauses}.event()), min(p.evidenceFrom, e.seq)
		}
	}
	return events
}

// MayHaveEvidenceBefore is false if Evidence is known to have no event before a position in the log. It takes constant time.
func (p *Partition) MayHaveEvidenceBefore(seq uint64) bool { return p.evidenceFrom < seq }
