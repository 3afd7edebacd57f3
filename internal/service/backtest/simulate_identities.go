package backtest

import (
	"hash/maphash"
	"math/bits"
)

// identities is the set of events that a file has held so far. A map of a
// million strings costs more than parsing them, so this is an open-addressed
// table of 95-bit hashes, which the garbage collector need not scan. With
// random seeds, the chance of a collision among a billion events is about 1e-11.
type identities struct {
	seeds [2]maphash.Seed
	slots []digest
	used  int
	batch []digest
	// sum keeps the compiler from leaving out the reads that fill the cache.
	sum uint32
}

// digest ends in an odd number. A zero there marks a free slot.
type digest [3]uint32

func newIdentities() *identities {
	return &identities{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}
}

// mark adds the events, and flags those that were there already. It reads all
// their slots first, so that the processor can overlap the table's cache misses.
func (s *identities) mark(events []entry) {
	if n := s.used + len(events); slotsFor(n) > len(s.slots) {
		s.reserve(2 * n)
	}
	s.batch = s.batch[:0]
	for i := range events {
		s.batch = append(s.batch, s.digestOf(events[i].Source, events[i].ID))
	}
	var sum uint32
	for _, d := range s.batch {
		sum += s.slots[s.home(d)][2]
	}
	s.sum = sum
	for i, d := range s.batch {
		events[i].duplicate = events[i].ID != "" && !s.add(d)
	}
}

func (s *identities) digestOf(source, id string) digest {
	var halves [2]uint64
	for i, seed := range s.seeds {
		if source == "" {
			halves[i] = maphash.String(seed, id)
		} else {
			halves[i] = maphash.Comparable(seed, [2]string{source, id})
		}
	}
	return digest{uint32(halves[0] >> 32), uint32(halves[0]), uint32(halves[1]) | 1}
}

// home returns the slot at which the search for d begins.
func (s *identities) home(d digest) int {
	i, _ := bits.Mul64(uint64(d[0])<<32|uint64(d[1]), uint64(len(s.slots)))
	return int(i)
}

func (s *identities) add(d digest) (added bool) {
	for i := s.home(d); ; i++ {
		if i == len(s.slots) {
			i = 0
		}
		switch slot := &s.slots[i]; {
		case slot[2] == 0:
			*slot = d
			s.used++
			return true
		case slot[2] == d[2] && *slot == d:
			return false
		}
	}
}

// slotsFor keeps a quarter of the table free.
func slotsFor(identities int) int { return identities + identities/3 + 1 }

// reserve makes room for n identities in all.
func (s *identities) reserve(n int) {
	old := s.slots
	if slotsFor(n) <= len(old) {
		return
	}
	s.slots, s.used = make([]digest, slotsFor(n)), 0
	clear(s.slots) // Writing first costs one page fault for each page, where a read and then a write cost two.
	for _, d := range old {
		if d[2] != 0 {
			s.add(d)
		}
	}
}
