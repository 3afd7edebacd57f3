package acceptance

import (
	"strconv"
	"testing"
	"time"
)

// What a scenario may need, and a Deployment cannot give.
const (
	longWaits    = "hours or days to pass"
	aSetClock    = "a clock that can be set, and that stands still"
	heldWork     = "to stop the workers, which all scopes share"
	aLocalServer = "a server on this machine, which a deployment cannot reach"
	aLocalAgent  = "an agent on this machine that answers in its own way"
)

// margin is how long a few requests and a Settle may take on the real clock.
const margin = 30 * time.Second

// needs skips a scenario on the real clock.
func (p Platform) needs(t *testing.T, what string) {
	t.Helper()
	if p.RealClock {
		t.Skip("needs " + what)
	}
}

// skips reports whether a part of a scenario is to be left out. If so, the part is listed as a skipped test.
func (p Platform) skips(t *testing.T, part, need string) bool {
	t.Helper()
	if p.RealClock {
		t.Run(part, func(t *testing.T) { p.needs(t, need) })
	}
	return p.RealClock
}

// span chooses a length of time by the clock.
func (p Platform) span(controlled, onRealClock time.Duration) time.Duration {
	if p.RealClock {
		return onRealClock
	}
	return controlled
}

// justBy returns the last time at which a scenario can check that a deadline has not yet fired.
func (p Platform) justBy(deadline time.Time) time.Time { return deadline.Add(-p.span(0, margin)) }

// advanceTo is Advance without the drift that each request adds on the real clock.
func (s Service) advanceTo(at time.Time) { s.Advance(max(0, at.Sub(s.Now()))) }

// advanceToStartOf goes on to a multiple of period, unless the clock is at one.
func (s Service) advanceToStartOf(period time.Duration) {
	s.advanceTo(s.Now().Add(period - 1).Truncate(period))
}

// arrivalOf calls send, settles, and returns the time at which the service accepted its event.
func (s Service) arrivalOf(t *testing.T, send func()) time.Time {
	t.Helper()
	sent := s.Now()
	send()
	answered := s.Now()
	s.Settle()
	at := s.Get("/v1/events?limit=1").Get("items.0.receivedAt").Time()
	if !between(sent, at, answered) {
		t.Fatalf("an event that was sent at %s and answered at %s arrived at %s", sent, answered, at)
	}
	return at
}

// between includes its ends, so on a clock that stands still it is an exact check.
func between(from, at, to time.Time) bool { return !at.Before(from) && !at.After(to) }

// instant spells a time as the API does.
func instant(at time.Time) string { return at.UTC().Format(time.RFC3339Nano) }

func millis(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

func seconds(d time.Duration) string { return strconv.Itoa(int(d.Seconds())) + "s" }
