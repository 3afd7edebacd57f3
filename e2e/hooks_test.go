package e2e

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/e2e/stack"
	"github.com/rouse/rouse/e2e/standin"
	"github.com/rouse/rouse/internal/testing/acceptance"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

func TestADeliveryThatNeverReachesRouseAlarmsAndLeavesAGap(t *testing.T) {
	s := deploy(t, stack.Options{})
	agent, hub := s.Agent("agent"), s.Source("hub", "github")
	s.CreateTrigger(acceptance.Unfinished(`"forMs": 120000`))
	for job, refusal := range []struct {
		status int
		limits stack.Limits
		body   []byte
	}{
		{http.StatusRequestEntityTooLarge, stack.Limits{}, bytes.Repeat([]byte(" "), 7<<20)},
		{http.StatusTooManyRequests, stack.Limits{Routes: 1 << 20}, nil},
		{http.StatusInternalServerError, stack.Limits{Concurrency: -1}, nil},
	} {
		s.Emit(acceptance.Job("started", job))
		s.Advance(time.Minute)
		s.Limit(refusal.limits)
		hub.GitHub("push", "lost", refusal.body).Want(refusal.status)
		s.Limit(stack.Limits{})
		equal(t, "the alarm's count", s.Counted("HooksRefused"), job+1)

		s.Advance(2 * time.Minute)
		equal(t, "the wakes while the deadline waits", len(agent.Wakes()), job)
		s.Advance(6 * time.Minute)
		gaps := s.Get("/v1/wakes/" + agent.Wakes()[job].ID).Get(`match.gaps.#.[serverId,reason]`)
		equal(t, "the gaps", gaps.Raw, `[["hub","delivery_refused"]]`)
	}
}

func TestAHookIsAnsweredInTimeThoughCallsHang(t *testing.T) {
	s := deploy(t, stack.Options{})
	agent, hub := s.Agent("agent"), s.Source("hub", "github")
	s.CreateTrigger(`{` + acceptance.WakeAgent + `, "events": [{"event": "github.push"}]}`)
	s.Settle()
	var hangs atomic.Int64
	s.Intercept(func(c *stack.Call) standin.Reply {
		if c.Function == "receiver" && c.Operation == "SendMessage" && hangs.Add(-1) >= 0 {
			<-c.Invocation.Done()
		}
		return c.Forward()
	})
	hangs.Store(1)
	hub.GitHub("push", "slow", []byte(`{}`)).Want(http.StatusAccepted)

	// The test's own clock says nothing of real time, but each attempt that hangs takes at least 1.5 of the 10 seconds.
	const many = 100
	hangs.Store(many)
	hub.GitHub("push", "lost", []byte(`{}`)).Want(http.StatusServiceUnavailable)
	equal(t, "it gave up within five attempts", many-hangs.Load() <= 5, true)
	s.Settle()
	acceptance.WantWoken(t, agent, "slow:github.push")
	equal(t, "the alarm's count", s.Counted("HooksRefused"), 1)
}

func TestAFloodOnOneRouteOrHookThrottlesNoOther(t *testing.T) {
	const scale = 10 // The routes' bursts are then 100, and those of the hooks 125.
	s := deploy(t, stack.Options{})
	flooded, quiet := s.Source("flooded", "github"), s.Source("quiet", "github")
	forged := flooded
	forged.Secret = service.Secret + "x"
	s.Limit(stack.Limits{Routes: scale})
	deliver := func() {
		t.Helper()
		quiet.GitHub("push", "one", []byte(`{}`)).Want(http.StatusAccepted)
		flooded.GitHub("push", "one", []byte(`{}`)).Want(http.StatusAccepted)
	}

	for s.As("").Post("/v1/events", `{}`).Status != http.StatusTooManyRequests {
		continue
	}
	deliver()
	s.Get("/v1/sources").Want(http.StatusOK)

	for range 110 {
		forged.GitHub("push", "forged", []byte(`{}`)).Want(http.StatusUnauthorized)
	}
	s.Settle()
	before := s.Usage()
	for range 10 {
		forged.GitHub("push", "forged", []byte(`{}`)).Want(http.StatusUnauthorized)
	}
	equal(t, "the calls that the flood now costs", len(s.Usage().Since(before).Exchanges), 0)
	deliver()
	equal(t, "the alarm's count", s.Counted("HooksRefused"), 0)

	// The flood goes on until the gateway throttles its route, and then moves to made-up addresses.
	s.PauseWork()
	for forged.GitHub("push", "forged", []byte(`{}`)).Status != http.StatusTooManyRequests {
		continue
	}
	for range 20 {
		s.As("").Post(strings.TrimSuffix(forged.URL, path.Base(forged.URL))+rand.Text(), `{}`).Want(http.StatusTooManyRequests)
	}
	quiet.GitHub("push", "two", []byte(`{}`)).Want(http.StatusAccepted)
	quiet.URL = s.Outputs["Url"] + "/hooks/default/" + path.Base(quiet.URL) // The first release gave out this form.
	quiet.GitHub("push", "three", []byte(`{}`)).Want(http.StatusAccepted)
	before = s.Usage()
	s.ResumeWork()
	s.Settle()
	equal(t, "the jobs that note a gap", s.Usage().Since(before).Calls("SendMessageBatch"), 1)
	equal(t, "the gaps", bytes.Count(s.Log(), []byte("a delivery was refused")), 1)
}
