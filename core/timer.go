package core

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"strings"
)

// Phase orders what happens within one instant.
type Phase uint8

// The phases of an instant. Stored timers hold these numbers.
const (
	// PhaseHeld admits the events that were stamped ahead of their arrival.
	PhaseHeld Phase = iota
	// PhaseArrival admits the events that arrive now.
	PhaseArrival
	// PhaseDue fires the matches that nothing has broken in time.
	PhaseDue
	// PhaseForget drops the partitions that have been idle too long.
	PhaseForget
	// PhaseExpiry ends the trigger.
	PhaseExpiry
)

// Timer is a point in a trigger's time at which it has something to do. A host
// runs a trigger's timers in order, and all those before an event's arrival
// before it admits the event. Running one too early does nothing, so a host may
// keep an old timer that is earlier than the present one.
type Timer struct {
	At    int64 `json:"at"`
	Phase Phase `json:"phase"`
	// Rank orders the timers of one phase. It is hexadecimal.
	Rank string `json:"rank,omitzero"`
}

// Compare orders timers.
func (t Timer) Compare(other Timer) int {
	if t.At != other.At {
		return cmp.Compare(t.At, other.At)
	}
	return cmp.Or(cmp.Compare(t.Phase, other.Phase), strings.Compare(t.Rank, other.Rank))
}

// Arrival is the point at which an event that arrives at the given instant is admitted.
func Arrival(at int64) Timer { return Timer{At: at, Phase: PhaseArrival} }

// Release is the timer at which an event that Admit has held is to be offered again.
func Release(e *Event) Timer {
	return Timer{At: e.Time, Phase: PhaseHeld, Rank: hex.EncodeToString(binary.BigEndian.AppendUint64(nil, e.Seq))}
}

// Timer returns when a partition that is not empty next has something to do.
//
// The rank spells out the first two rules that order candidates. A host can
// therefore fire a trigger's partitions in the right order while it loads only
// those whose timers are equal.
func (p *Partition) Timer() Timer {
	timer := p.earliestTimer()
	if timer.Phase != PhaseDue {
		return timer
	}
	best := p.waiting.head()
	p.waiting.leaders(timer.At, func(at cursor) {
		if c := p.waiting.at(at); compareLeads(c, best) < 0 {
			best = c
		}
	})
	const signBit = 1 << 63
	rank := binary.BigEndian.AppendUint64(make([]byte, 0, 24), uint64(best.completion())^signBit)
	rank = binary.BigEndian.AppendUint64(rank, uint64(best.first.time)^signBit)
	rank = binary.BigEndian.AppendUint64(rank, best.first.seq)
	timer.Rank = hex.EncodeToString(rank)
	return timer
}

// earliestTimer is Timer without the rank, and so no later than it.
func (p *Partition) earliestTimer() Timer {
	if !p.isOpen() {
		return Timer{At: p.cooldownEnd(), Phase: PhaseForget}
	}
	forgetAt := min(p.idleAt(), p.reviewAt())
	if p.waiting.size > 0 && p.waiting.head().ready <= p.idleAt() {
		return Timer{At: max(p.waiting.head().ready, p.clock), Phase: PhaseDue}
	}
	return Timer{At: forgetAt, Phase: PhaseForget}
}

// idleAt returns when an open partition is forgotten if no event comes.
func (p *Partition) idleAt() int64 {
	return p.outages.Delay(never, p.admittedAt+p.program.latenessMs+p.program.reachMs)
}

// reviewAt returns when a partition is forgotten if it has no run then. Its events serve only stragglers
// by that time, and under a long withinMs each key would otherwise leave a record for over a year.
func (p *Partition) reviewAt() int64 {
	const stragglersMs = 30 * dayMs
	program := p.program
	if program.lookBackMs > 0 || len(program.spells) > 0 { // A new event is judged by old ones.
		return forever
	}
	return p.outages.Delay(never, p.clock+program.latenessMs+program.reachMs-program.withinMs+stragglersMs)
}

// cooldownEnd returns when the partition's own cooldown is over. One that is
// longer than a calendar can show ends with the year 9999.
func (p *Partition) cooldownEnd() int64 {
	const lastInstant = 253_402_300_799_999
	if p.firedAt == never {
		return never
	}
	return p.firedAt + min(p.program.cooldownMs, lastInstant-p.firedAt)
}
