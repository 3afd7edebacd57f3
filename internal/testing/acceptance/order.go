package acceptance

import (
	"fmt"
	"sync"
	"testing"
	"time"
)

func buildEnded(build int, more string) string {
	return fmt.Sprintf(`{%s, %s "events": [{"event": "ended", "where": [{"path": "job", "op": "eq", "value": %d}]}]}`, WakeAgent, more, build)
}

func (p Platform) eventAfterCreation(t *testing.T) {
	s := p.start(t)
	agent := s.Agent("agent")
	var want []string
	for build := range p.size(50, 5) {
		// This event is turned away just before, so any cache of routes is warm and wrong.
		s.Emit(fmt.Sprintf(`{"name": "ended", "data": {"job": %d}}`, build))
		s.CreateTrigger(buildEnded(build, ""))
		s.Emit(Job("ended", build))
		want = append(want, fmt.Sprint("ended-", build))
	}
	s.Settle()
	WantWoken(t, agent, want...)
}

func (p Platform) eventBeforeCreation(t *testing.T) {
	s := p.start(t)
	agent := s.Agent("agent")
	ended := func(id string) { s.Emit(`{"name": "ended", "eventId": "` + id + `", "data": {"job": 1}}`) }
	ended("before-the-look")
	s.Advance(time.Millisecond)
	lastLook := s.Now().Format(time.RFC3339Nano)
	ended("beat-the-trigger")
	// So much lies between that the trigger is still catching up when the next events land.
	s.Emit(Batch(2, p.size(5000, 200), func(i int) string { return fmt.Sprintf(`{"name": "ended", "data": {"job": %d}}`, i) }))
	s.Advance(time.Second)
	s.PauseWork()
	s.CreateTrigger(buildEnded(1, `"since": "`+lastLook+`",`))
	ended("during")
	s.ResumeWork()
	ended("during")
	ended("perhaps-during")
	s.Settle()
	ended("after")
	s.Settle()
	WantWoken(t, agent, "beat-the-trigger", "during", "perhaps-during", "after")
}

func (p Platform) absenceBehindQueue(t *testing.T) {
	p.needs(t, heldWork)
	s := p.start(t)
	agent := s.Agent("agent")
	s.CreateTrigger(Unfinished(`"forMs": 300000`))
	s.Emit(Batch(1, 4, func(i int) string { return Job("started", i) }))
	s.Settle()
	s.PauseWork()
	s.Skip(4 * time.Minute)
	for range p.size(200, 25) {
		s.Emit(`{"name": "noise"}`)
	}
	s.Emit(Job("finished", 1))
	s.Skip(time.Minute)
	s.Emit(Job("finished", 2))
	s.Skip(time.Millisecond)
	s.Emit(Job("finished", 3))
	s.Skip(19 * time.Minute)
	s.ResumeWork()
	s.Settle()
	s.Advance(p.BacklogDelay)
	WantWoken(t, agent, "started-3")
}

func (p Platform) bothHalves(t *testing.T) {
	p.needs(t, heldWork)
	tried := 0
	for first, reached := 1, true; reached && !t.Failed(); first += p.Stride {
		reached = false
		t.Run(fmt.Sprint("the first stalls at call ", first), func(t *testing.T) {
			s := p.start(t)
			agent := s.Agent("agent")
			var want []string
			for then, again := 1, true; again; then += p.Stride {
				job := len(want)
				both := s.raceOverHalves(job, first, then)
				reached, again = both[0], both[1]
				want = append(want, fmt.Sprintf("approved-%d built-%d", job, job))
				WantWoken(t, agent, want...)
				tried++
			}
		})
	}
	t.Logf("%d interleavings", tried)
	if tried*p.Stride*p.Stride < 50 {
		t.Errorf("only %d interleavings were tried", tried)
	}
}

// raceOverHalves sends both halves of a new trigger at once, and has two workers race over them.
func (s Service) raceOverHalves(job, first, then int) (reached [2]bool) {
	where := fmt.Sprintf(`"where": [{"path": "job", "op": "eq", "value": %d}]`, job)
	s.CreateTrigger(`{` + WakeAgent + `, "events": [{"event": "approved", ` + where + `}, {"event": "built", ` + where + `}]}`)
	s.Settle()
	s.PauseWork()
	var both sync.WaitGroup
	// The stamps put the evidence in one order, whichever half arrives first.
	for name, age := range map[string]time.Duration{"approved": time.Millisecond, "built": 0} {
		// Their data lies in blobs, so the workers race over those too.
		half := fmt.Sprintf(`{"name": %q, "eventId": "%[1]s-%d", "data": {"job": %[2]d, "log": "%05000d"}}`, name, job, 0)
		both.Go(func() { s.Post("/v1/events", Stamped(half, s.Now().Add(-age))) })
	}
	both.Wait()
	return s.Race(first, then)
}
