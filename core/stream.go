package core

import (
	"math/bits"
	"slices"
	"sort"
)

// stream is a partition's retained events, in order.
type stream struct {
	events []*entry
	// dropped is the position before that of the first event.
	dropped int
	// spare are entries for the next events. Neighbours in the stream are
	// allocated together, since they are read and forgotten together.
	spare []entry
	// indexes serve the nodes that look for an event of one clause, so that they need not scan.
	// They also hold the witnesses among the folded events.
	indexes []clauseIndex
}

type clauseIndex struct {
	ref    uint64
	events []*entry
}

// start numbers the events that the stream begins with, and indexes those of the given clauses.
func (s *stream) start(indexed uint64) {
	for ; indexed != 0; indexed &= indexed - 1 {
		s.indexes = append(s.indexes, clauseIndex{ref: 1 << bits.TrailingZeros64(indexed)})
	}
	events := s.events
	s.events = events[:0]
	for _, e := range events {
		s.push(e)
	}
}

func (s *stream) newEntry() *entry {
	if len(s.spare) == 0 {
		s.spare = make([]entry, min(8, 2+len(s.events)))
	}
	e := &s.spare[0]
	s.spare = s.spare[1:]
	return e
}

// push adds an event that comes after all the others.
func (s *stream) push(e *entry) {
	if s.events == nil {
		s.events = make([]*entry, 0, 8)
	}
	s.events = append(s.events, e)
	e.pos = s.dropped + len(s.events)
	for i := range s.indexes {
		if index := &s.indexes[i]; e.clauses&index.ref != 0 {
			index.events = append(index.events, e)
		}
	}
}

// insert adds a straggler, which moves the events after it one position on.
func (s *stream) insert(e *entry) {
	i := sort.Search(len(s.events), func(i int) bool { return s.events[i].time > e.time })
	for _, later := range s.events[i:] {
		later.pos++
	}
	s.events, e.pos = slices.Insert(s.events, i, e), s.dropped+i+1
	s.index(e)
}

// index adds an event that is out of order to the indexes.
func (s *stream) index(e *entry) {
	for i := range s.indexes {
		if index := &s.indexes[i]; e.clauses&index.ref != 0 {
			index.events = slices.Insert(index.events, countThrough(index.events, e.pos), e)
		}
	}
}

func (s *stream) dropFirst(count int) {
	s.dropped += count
	s.events = withoutFirst(s.events, count)
	for i := range s.indexes {
		index := &s.indexes[i]
		index.events = withoutFirst(index.events, countThrough(index.events, s.dropped))
	}
}

// withoutFirst drops items from the front of a list that nothing else refers
// to, in time proportional to their number. It keeps their room if that is cheap.
func withoutFirst[T any](list []T, count int) []T {
	if len(list) <= 4*count {
		return slices.Delete(list, 0, count)
	}
	clear(list[:count])
	return list[count:]
}

func (s *stream) indexOf(e *entry) int { return e.pos - s.dropped - 1 }

// after returns the events after a position.
func (s *stream) after(pos int) []*entry { return s.events[max(0, pos-s.dropped):] }

// eventsOf returns the events of a clause that the program has marked as looked up.
func (s *stream) eventsOf(ref uint64) []*entry {
	return s.indexes[slices.IndexFunc(s.indexes, func(index clauseIndex) bool { return index.ref == ref })].events
}

// before returns the events of ref that come before e.
func (s *stream) before(e *entry, ref uint64) []*entry {
	events := s.eventsOf(ref)
	return events[:countThrough(events, e.pos-1)]
}

// next returns the first event of ref after e, or nil.
func (s *stream) next(e *entry, ref uint64) *entry {
	events := s.eventsOf(ref)
	if i := countThrough(events, e.pos); i < len(events) {
		return events[i]
	}
	return nil
}

// countThrough returns how many of the events are at or before a position.
func countThrough(events []*entry, pos int) int {
	return sort.Search(len(events), func(i int) bool { return events[i].pos > pos })
}
