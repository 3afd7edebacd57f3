package core

import (
	"cmp"
	"slices"
)

// maxDelayMs bounds how long a match waits for a sender that is behind.
const maxDelayMs = 5 * 60_000

// overtaken is the ready time of a match that must fire before the next event is admitted.
const overtaken = never + 1

// candidate is a complete match of the root that has not fired.
type candidate struct {
	*match
	// due is the match's due time, with the guards' as they now stand.
	due int64
	// ready is the instant at which it fires, or never if it has no due time and so fires at once.
	ready int64
	// blocker is the earlier match for which ready has been put off, if any.
	blocker *match
}

// readyTime returns when a match with a due time may fire. A sender that was behind
// with its last event is likely to be as far behind with the one that would break it.
func (p *Program) readyTime(m *match, due int64) int64 {
	return max(due+p.latenessMs, min(due+m.last.delay(), max(due, m.last.arrival())+maxDelayMs))
}

func (p *Partition) candidateOf(m *match, due int64) candidate {
	if due == never {
		return candidate{match: m, due: never, ready: never}
	}
	c := candidate{match: m, due: due, ready: p.program.readyTime(m, due)}
	if earliest := max(c.ready, m.last.arrival()); len(p.outages) > 0 {
		if held := p.outages.Delay(m.first.time, earliest); held > earliest {
			c.ready = held
		}
	}
	return c
}

// setOutages makes the waiting matches allow for outages, which are the host's to keep.
func (p *Partition) setOutages(outages Outages) {
	if slices.Equal(p.outages, outages) {
		return
	}
	p.outages = outages
	p.updateReadyTimes()
}

func (p *Partition) updateReadyTimes() {
	p.waiting.reschedule(p.waiting.pages(), func(c candidate) (candidate, bool) {
		updated := p.candidateOf(c.match, c.due)
		return updated, updated != c
	})
}

func (c candidate) completion() int64 { return max(c.last.time, c.due) }

// compareLeads applies the first two rules of ranking to candidates of one partition.
func compareLeads(a, b *candidate) int {
	return cmp.Or(cmp.Compare(a.completion(), b.completion()), a.first.pos-b.first.pos)
}

// markOvertaken finds the candidates whose events would be forgotten once an
// event of this time is admitted. Nothing above that floor can break them, so
// they fire now instead of being lost while they wait for a sender's delay.
func (p *Partition) markOvertaken(time, now int64) (found bool) {
	program := p.program
	time = p.outages.Latest(max(time, p.latest), now)
	horizon := time - program.latenessMs - program.reachMs + program.lookBackMs
	pages := p.waiting.countPages(func(page *page) bool { return page.leastTime < horizon })
	if pages == 0 || time <= p.floorBase {
		return false
	}
	return p.waiting.reschedule(pages, func(c candidate) (candidate, bool) {
		c.ready = overtaken
		return c, c.first.time < horizon
	})
}

// waitsForEarlier puts a candidate back if its firing would consume one that lies wholly before it and is
// due no later. That one is still waiting only because its sender was further behind, and must not be lost for it.
func (s *stepper) waitsForEarlier(c candidate, now int64) bool {
	if c.due == never || c.ready == overtaken || s.selection.skip == keepAll {
		return false
	}
	p := s.partition
	for other := range p.waiting.backward(p.waiting.pagesBeginningBy(c.first.pos - 1)) {
		if other.ready <= now {
			break
		}
		// If other is put off itself, then what it waits for is earlier still.
		blocker := cmp.Or(other.blocker, other.match)
		if other.last.pos < c.first.pos && other.completion() <= c.completion() && s.mayFire(blocker) {
			c.ready, c.blocker, p.blockedUntil = other.ready, blocker, max(p.blockedUntil, other.ready)
			p.waiting.add(c)
			return true
		}
	}
	return false
}

// unblock gives a candidate its own ready time back once the match that it waits for is gone, or has moved.
func (p *Partition) unblock() {
	w := &p.waiting
	if w.disturbed && p.blockedUntil >= p.clock {
		pages := w.countPages(func(page *page) bool { return page.candidates[0].ready <= p.blockedUntil })
		readyAt := map[*match]int64{}
		for c := range w.forward(pages) {
			readyAt[c.match] = c.ready
		}
		w.reschedule(pages, func(c candidate) (candidate, bool) {
			return p.candidateOf(c.match, c.due), c.blocker != nil && readyAt[c.blocker] != c.ready
		})
	}
	w.disturbed = false
}

func (s *stepper) mayFire(m *match) bool {
	return !s.alreadySpent(m) && s.verdict(s.finalChecks, m) == passes
}
