package core

import (
	"cmp"
	"math"

	"github.com/rouse/rouse/core/value"
)

// entry is a retained event: its identity, its position, and what the pattern reads of it. It fills one cache line.
type entry struct {
	time int64
	// pos numbers the stream from 1. It changes only for a straggler, before runs are rebuilt.
	pos     int
	seq     uint64
	clauses uint64
	id      string
	*details
	consumed bool
	// taken is set only while allOf tries a combination.
	taken bool
	// anonymous is set for an event out of a packed block, whose identity is not known.
	anonymous bool
	// shortDelay is its delay, unless that is so long that it lies in the details.
	shortDelay int32
}

// details are what many entries do without. Those share noDetails, which never changes.
type details struct {
	source string
	values []value.Value
	// spent holds a digest of each set of events ending here that must not fire again.
	spent []uint64
	// covered are the clauses for which a change of state has fired across the time just before this event.
	// between are those for which this event arrived too late for that firing, and must not repeat it.
	covered, between uint64
	// block is set if the entry stands for many events.
	block     *block
	longDelay int64
}

var noDetails = &details{}

func detailsOf(source string, values []value.Value) *details {
	if source == "" && values == nil {
		return noDetails
	}
	return &details{source: source, values: values}
}

// delay returns how long after its time the event was admitted.
func (e *entry) delay() int64 { return int64(e.shortDelay) + e.longDelay }

func (e *entry) setDelay(ms int64) {
	if ms > math.MaxInt32 {
		e.ownDetails().longDelay = ms
	} else {
		e.shortDelay = int32(ms)
	}
}

func (e *entry) arrival() int64 { return e.time + e.delay() }

// ownDetails returns details that may be changed.
func (e *entry) ownDetails() *details {
	if e.details == noDetails {
		both := &struct {
			details
			room [1]uint64
		}{}
		both.spent, e.details = both.room[:0], &both.details
	}
	return e.details
}

// compareEntries orders the events of any partitions: by time, and then by arrival.
func compareEntries(a, b *entry) int {
	return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.seq, b.seq))
}

// mix scatters a log position (the finaliser of splitmix64). Stored state depends on it.
func mix(z uint64) uint64 {
	z += 0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// digest is what e adds to that of a set of events. Being a sum, that is the same however the set is folded.
func (e *entry) digest() uint64 {
	if e.block != nil {
		return e.block.digest
	}
	return mix(e.seq)
}

func digestOf(events []binding) (digest uint64) {
	for _, e := range events {
		digest += e.digest()
	}
	return digest
}

// format1DigestOf is the digest that state of format 1 holds.
func format1DigestOf(events []binding) (digest uint64) {
	for _, e := range events {
		digest = mix(digest ^ mix(e.seq))
	}
	return digest
}
