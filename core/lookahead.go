package core

// With many partitions, a step spends most of its time waiting for memory: for the partition, then its lists,
// then their matches, then their events, each found only through the last. A processor can wait for many
// places at once if the reads do not depend on each other. So a Simulation looks a few events ahead, and
// reads what their steps will need one level at a time, across all their partitions. That changes no result.

const (
	// eventsAhead is few enough for all that their steps read to fit in the processor's cache.
	eventsAhead = 64
	// itemsAhead is how many of a list's items are read. A longer list is a busy one, and so in the cache.
	itemsAhead = 8
)

// lookahead has the buffers of Simulation.lookAhead.
type lookahead struct {
	likely, partitions []*resident
	matches            []*match
	// sum keeps the compiler from leaving the reads out.
	sum int64
}

// lookAhead returns the likely partition of each event, or nil. It brings those
// into the cache, with the ones whose alarms ring by an instant.
func (s *Simulation) lookAhead(events []routed, until int64) []*resident {
	l := &s.lookahead
	likely, partitions := l.likely[:0], s.alarms.appendDue(l.partitions[:0], 0, until, eventsAhead)
	for i := range events {
		var p *resident
		if len(events[i].routes) > 0 {
			p = s.partitions.byHash[events[i].hash]
		}
		likely = append(likely, p)
		if p != nil {
			partitions = append(partitions, p)
		}
	}
	l.likely, l.partitions = likely, partitions
	if len(events) > 1 {
		l.warm()
	}
	return likely
}

func (l *lookahead) warm() {
	var sum int64
	for _, p := range l.partitions { // A field from each cache line.
		sum += p.alarmAt + p.blockedUntil + int64(len(p.events)+p.consumedThrough+p.waiting.size+len(p.guards)+len(p.outages)+len(p.room.slots[0]))
	}
	matches := l.matches[:0]
	for _, p := range l.partitions {
		if p.key != "" {
			sum += int64(p.key[0] + p.key[len(p.key)-1])
		}
		if len(p.events) > 0 && p.events[len(p.events)-1] != nil {
			sum++
		}
		if len(p.spare) > 0 {
			sum += p.spare[0].time
		}
		for _, runs := range p.slots {
			for _, r := range runs[:min(len(runs), itemsAhead)] {
				matches = append(matches, r.match)
			}
		}
		for _, c := range p.waiting.first.candidates[:min(len(p.waiting.first.candidates), itemsAhead)] {
			matches = append(matches, c.match)
		}
	}
	for _, m := range matches {
		sum += m.due
	}
	for _, p := range l.partitions {
		for _, open := range p.guards {
			if len(open) > 0 {
				sum += open[0].limit
			}
		}
		if p.mustForget() {
			for _, e := range p.events[:min(len(p.events), itemsAhead)] {
				sum += e.time
			}
		}
	}
	for _, m := range matches {
		sum += m.first.time
	}
	l.matches, l.sum = matches, sum
}
