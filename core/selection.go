package core

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/rouse/rouse/core/plan"
)

// tally counts a partition's firings for one completion time.
type tally struct {
	completion int64
	firings    int
}

type skip uint8

const (
	skipPastLast skip = iota
	skipToNext
	skipToFirst
	skipToLast
	keepAll
)

type selection struct {
	skip       skip
	ref        uint64
	overlap    bool
	maxMatches int
}

func (c *compiler) compileSelection(src plan.Selection) {
	c.selection = selection{overlap: src.Overlap == "allow", maxMatches: cmp.Or(src.MaxMatchesPerEvent, math.MaxInt)}
	if c.definition.HasSeparateDeadlines() {
		c.selection.skip, c.selection.overlap = keepAll, true
	}
	switch src.AfterMatch.Kind {
	case "skipToNext":
		c.selection.skip = skipToNext
	case "skipToFirst":
		c.selection.skip, c.selection.ref = skipToFirst, c.ref(src.AfterMatch.Ref)
	case "skipToLast":
		c.selection.skip, c.selection.ref = skipToLast, c.ref(src.AfterMatch.Ref)
	case "keepAll":
		c.selection.skip = keepAll
	}
}

// best returns the best ranked candidate of the partitions that is ready by the given instant.
func (s *stepper) best(partitions []*Partition, readyBy int64) (best *Partition, at cursor) {
	for _, p := range partitions {
		p.waiting.leaders(readyBy, func(c cursor) {
			byKey := 0
			if best != nil && p != best {
				byKey = strings.Compare(p.key, best.key)
			}
			if best == nil || s.compareCandidates(*p.waiting.at(c), *best.waiting.at(at), byKey) < 0 {
				best, at = p, c
			}
		})
	}
	return best, at
}

// compareCandidates ranks two candidates whose partitions' keys are in the order byKey.
func (s *stepper) compareCandidates(a, b candidate, byKey int) int {
	if order := cmp.Compare(a.completion(), b.completion()); order != 0 {
		return order
	}
	inOrder := compareEntries
	if byKey == 0 {
		inOrder = func(x, y *entry) int { return x.pos - y.pos }
	}
	if order := inOrder(a.first, b.first); order != 0 {
		return order
	}
	if order := s.compareRepetitions(a.match, b.match); order != 0 {
		return order
	}
	mine := s.flatten(a.match)
	s.rivalBindings = b.appendBindings(s.rivalBindings[:0], everyClause)
	if order := slices.CompareFunc(mine, s.rivalBindings, func(x, y binding) int { return inOrder(x.entry, y.entry) }); order != 0 {
		return order
	}
	return cmp.Or(
		slices.CompareFunc(mine, s.rivalBindings, func(x, y binding) int { return x.clause() - y.clause() }),
		byKey,
		// Events bound twice can still differ, and so can what a firing consumes.
		slices.CompareFunc(mine, s.rivalBindings, func(x, y binding) int { return cmp.Compare(x.refs, y.refs) }),
		a.branch-b.branch,
		// An outage can make two ready together that have the same events and different due times.
		cmp.Compare(a.due, b.due))
}

func (b binding) clause() int { return bits.TrailingZeros64(b.refs) }

func (s *stepper) compareRepetitions(a, b *match) int {
	clear(s.repetitions)
	ofA, ofB := s.repetitions[:len(s.greedy)], s.repetitions[len(s.greedy):]
	a.addRepetitions(ofA)
	b.addRepetitions(ofB)
	for i, greedy := range s.greedy {
		if order := cmp.Compare(ofA[i], ofB[i]); order != 0 && greedy {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

// tallyOf returns the count of this instant's firings that share a limit.
func (p *Partition) tallyOf(completion int64) *int {
	i := slices.IndexFunc(p.tallies, func(t tally) bool { return t.completion == completion })
	if i < 0 {
		i, p.tallies = len(p.tallies), append(p.tallies, tally{completion: completion})
	}
	return &p.tallies[i].firings
}

// markSpent keeps m's set of events from firing again.
func (s *stepper) markSpent(m *match) {
	s.partition.noteGone(0)
	d := m.last.ownDetails()
	d.spent = append(d.spent, digestOf(s.flatten(m)))
}

// outcome is what becomes of a candidate that is ready. Stored tails hold these numbers.
type outcome uint8

const (
	putOff outcome = iota
	discarded
	suppressed
	fired
)

// settle gives an outcome its effect on the partition. limit names the tally in which a firing counts.
func (s *stepper) settle(c candidate, o outcome, limit int64) {
	p := s.partition
	p.noteOutcome(c, o)
	if o == fired {
		*p.tallyOf(limit)++
		if s.cooldownByPartition {
			p.firedAt = p.clock
		}
	}
	if o == fired || o == suppressed {
		s.consume(c.match)
	}
}

// consume applies the selection after m has fired or been suppressed.
func (s *stepper) consume(m *match) {
	p, before := s.partition, s.partition.consumedThrough
	s.coverChanges(m)
	through := s.selection.through(m)
	p.noteGone(through)
	if through > before {
		for _, e := range p.events[countThrough(p.events, before):countThrough(p.events, through)] {
			e.consumed = true
		}
		p.consumedThrough = through
		if p.past != nil {
			p.past.consumedThrough = min(through, p.dropped)
		}
	}
	inTheMiddle := !s.selection.overlap && through < m.last.pos
	if inTheMiddle {
		for _, b := range s.flatten(m) {
			b.consumed = true
		}
		for rest := p.after(p.consumedThrough); len(rest) > 0 && rest[0].consumed; rest = rest[1:] {
			p.consumedThrough++
		}
	}
	if !inTheMiddle && m.first.pos > p.consumedThrough {
		s.markSpent(m)
	}
	leavesHole := inTheMiddle && m.last.pos > p.consumedThrough
	switch {
	case leavesHole && s.judgesAlone && m.last.clauses&s.vetoes == 0: // The event has no bearing on the others' matches.
		p.waiting.remove(p.waiting.pagesBeginningBy(m.last.pos), func(c candidate) bool { return c.last == m.last })
		p.dropThrough(p.consumedThrough)
	case leavesHole || s.recounts && p.consumedThrough > before:
		s.rebuild(nil)
	case p.consumedThrough > before:
		p.dropThrough(p.consumedThrough)
	}
}

// through returns the position up to which a firing of m consumes every event.
func (s selection) through(m *match) int {
	var stop *entry
	switch s.skip {
	case skipPastLast:
		return m.last.pos
	case skipToNext:
		return m.first.pos
	case skipToFirst:
		stop = m.firstOf(s.ref)
	case skipToLast:
		stop = m.lastOf(s.ref)
	case keepAll:
	}
	if stop == nil {
		return 0
	}
	return stop.pos - 1
}
