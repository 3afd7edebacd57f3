package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/e2e/stack"
	"github.com/rouse/rouse/e2e/standin"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/testing/acceptance"
)

const laneQueue = "ROUSE_LANE_QUEUE"

// jam has the evaluator fail on the scope "default" for as long as the returned switch is on.
func jam(s *stack.Stack) *atomic.Bool {
	var on atomic.Bool
	on.Store(true)
	s.Intercept(func(c *stack.Call) standin.Reply {
		if on.Load() && c.Function == "evaluator" && strings.Contains(string(c.Body), "default/r/"+lane.CheckpointKey().Collection) {
			return c.Refuse(http.StatusBadRequest, "ValidationException", "from the test")
		}
		return c.Forward()
	})
	return &on
}

func TestAStuckScopeHoldsUpNoOtherAndLosesNothing(t *testing.T) {
	const lookAhead = 20
	s := deploy(t, stack.Options{})
	s.Limit(stack.Limits{LookAhead: lookAhead})
	other := s.Tenant("other", "bot")
	agent, otherAgent := s.Agent("agent"), other.Agent("agent")
	s.CreateTrigger(acceptance.Unfinished(`"forMs": 300000`))
	other.CreateTrigger(acceptance.OnPing)
	s.Emit(acceptance.Batch(0, lookAhead+2, func(i int) string { return acceptance.Job("started", i) }))
	s.Advance(4 * time.Minute)

	s.PauseWork()
	jammed := jam(s)
	for job := 1; job <= lookAhead+1; job++ {
		s.Emit(acceptance.Job("finished", job))
	}
	other.Emit(acceptance.Job("ping", 1))
	s.ResumeWork()
	s.Settle()
	acceptance.WantWoken(t, otherAgent, "ping-1")
	equal(t, "the messages left in SQS, which is one prompt", s.Queued(laneQueue), 1)

	// The deadlines fall due, and their tick queues behind the finishes.
	for range 3 {
		s.Advance(3 * time.Minute)
	}
	equal(t, "the alarm has lines to count", s.Counted("LanesStuck") > 3, true)
	equal(t, "the status counts the backlog", s.Get("/v1/status").Get("backlog.queuedMessages").Int() > lookAhead, true)
	jammed.Store(false)
	s.Advance(time.Minute)
	acceptance.WantWoken(t, agent, "started-0")
	equal(t, "the messages queued in the end", s.Get("/v1/status").Get("backlog.queuedMessages").Int(), 0)
}

func TestOnlySendersThatRetryArePushedBack(t *testing.T) {
	s := deploy(t, stack.Options{})
	agent, hub := s.Agent("agent"), s.Source("hub", "github")
	s.CreateTrigger(`{` + acceptance.WakeAgent + `, "events": [{"event": "github.push"}]}`)
	s.Settle()

	s.Limit(stack.Limits{GroupSends: 2})
	s.Emit(acceptance.Job("noise", 1))
	s.Emit(acceptance.Job("noise", 2))
	large := `{"name": "noise", "data": {"log": "` + strings.Repeat("x", 300_000) + `"}}`
	refused := s.Post("/v1/events", large).Want(http.StatusTooManyRequests)
	equal(t, "Retry-After", refused.Header.Get("Retry-After"), "1")
	equal(t, "the blobs that are removed", s.Usage().Calls("DeleteObject"), 1)
	var throttles atomic.Int64
	s.Intercept(func(c *stack.Call) standin.Reply {
		reply := c.Forward()
		if c.Operation == "SendMessage" && reply.Status != http.StatusOK && throttles.Add(1) == 2 {
			s.Limit(stack.Limits{})
		}
		return reply
	})
	hub.GitHub("push", "one", []byte(`{}`)).Want(http.StatusAccepted)
	s.Settle()

	// A lane whose messages wait long even to be moved is overloaded too.
	s.PauseWork()
	jammed := jam(s)
	s.Emit(acceptance.Job("noise", 3))
	s.Skip(2 * time.Minute)
	s.ResumeWork()
	s.PauseWork()
	status := http.StatusAccepted
	for i := 0; i < 30 && status == http.StatusAccepted; i++ {
		status = s.Post("/v1/events", `{"name": "noise"}`).Status
	}
	equal(t, "the answer to a sender that retries", status, http.StatusTooManyRequests)
	hub.GitHub("push", "two", []byte(`{}`)).Want(http.StatusAccepted)
	s.Tenant("other", "bot").Emit(acceptance.Job("noise", 4))
	jammed.Store(false)
	s.ResumeWork()
	s.Pass(time.Minute)
	s.Emit(acceptance.Job("noise", 5))
	acceptance.WantWoken(t, agent, "one:github.push", "two:github.push")
}

// Each second brings more webhooks than the lane's group takes, and in all they are more than SQS looks ahead.
func TestWebhooksAboveTheLimitsOfSQSAreAllEvaluatedInOrder(t *testing.T) {
	const groupSends, lookAhead, seconds, perSecond = 3, 10, 3, 8
	s := deploy(t, stack.Options{})
	other := s.Tenant("other", "bot")
	agent, otherAgent, hub := s.Agent("agent"), other.Agent("agent"), s.Source("hub", "standard-webhooks")
	s.CreateTrigger(acceptance.Unfinished(`"forMs": 3000`))
	other.CreateTrigger(acceptance.OnPing)
	s.Emit(acceptance.Batch(0, seconds*perSecond+1, func(i int) string { return acceptance.Job("started", i) }))
	s.PauseWork()

	s.Limit(stack.Limits{GroupSends: groupSends, LookAhead: lookAhead})
	var sent []string
	for job := 1; job <= seconds*perSecond; job++ {
		sent = append(sent, fmt.Sprint("finished-", job))
		hub.Standard(sent[job-1], s.Now(), []byte(acceptance.Job("finished", job))).Want(http.StatusAccepted)
		if job%perSecond == 0 {
			s.Skip(time.Second)
		}
	}
	equal(t, "the messages in SQS, with one prompt", s.Queued(laneQueue), groupSends+1)
	equal(t, "the messages that the status counts", s.Get("/v1/status").Get("backlog.queuedMessages").Int(), seconds*perSecond+1)

	// The deadlines fall due while the group is full, so their tick overflows too.
	s.Skip(time.Second)
	for range groupSends {
		s.Emit(`{"name": "noise"}`)
	}
	other.Emit(acceptance.Job("ping", 1))
	s.ResumeWork()
	s.Settle()
	acceptance.WantWoken(t, otherAgent, "ping-1")
	s.Pass(30 * time.Second)
	acceptance.WantWoken(t, agent, "started-0")
	equal(t, "the tick overflowed", slices.ContainsFunc(s.Usage().Exchanges, func(e stack.Exchange) bool {
		return e.Function == "deadline" && e.Operation == "PutObject"
	}), true)
	equal(t, "the order of the log", finishedInLog(s), strings.Join(sent, " "))
	equal(t, "the messages queued in the end", s.Get("/v1/status").Get("backlog.queuedMessages").Int(), 0)
	equal(t, "the alarms' counts", s.Counted("HooksRefused")+s.Counted("LanesStuck"), 0)
}

func TestALaneThatIsBehindAndOverflowsSurvivesEveryFault(t *testing.T) {
	const groupSends, rounds, perRound = 25, 2, 35
	s := deploy(t, stack.Options{})
	hub := s.Source("hub", "standard-webhooks")
	s.PauseWork()
	s.Limit(stack.Limits{GroupSends: groupSends})
	var sent []string
	for job := 1; job <= rounds*perRound; job++ {
		sent = append(sent, fmt.Sprint("finished-", job))
		hub.Standard(sent[job-1], s.Now(), []byte(acceptance.Job("finished", job))).Want(http.StatusAccepted)
		if job%perRound == 0 {
			s.Skip(15 * time.Second)
		}
	}
	x := &chaos{random: rand.New(rand.NewPCG(*firstSeed, 1)), counts: map[string]int{}}
	s.Intercept(x.answer)
	s.Repeat(x.again)
	s.ResumeWork()
	s.Pass(10 * time.Minute)
	s.Intercept(nil)
	s.Repeat(nil)
	s.Pass(5 * time.Minute)
	equal(t, "the log", finishedInLog(s), strings.Join(sent, " "))
	equal(t, "the messages queued in the end", s.Get("/v1/status").Get("backlog.queuedMessages").Int(), 0)
}

func finishedInLog(s *stack.Stack) string {
	var ids []string
	for _, e := range s.Items("/v1/events?name=finished&order=oldest") {
		ids = append(ids, e.Get("eventId").Str)
	}
	return strings.Join(ids, " ")
}

func TestAMessageThatKillsTheEvaluatorIsParkedAlone(t *testing.T) {
	s := deploy(t, stack.Options{})
	other := s.Tenant("other", "bot")
	agent, otherAgent := s.Agent("agent"), other.Agent("agent")
	s.CreateTrigger(acceptance.OnPing)
	other.CreateTrigger(acceptance.OnPing)
	s.PauseWork()
	s.Intercept(func(c *stack.Call) standin.Reply {
		if c.Function == "evaluator" && strings.Contains(string(c.Body), kv.Digest("deadly")) {
			c.Invocation.Kill() // It is looking for the triggers on that name.
			return standin.Reply{}
		}
		return c.Forward()
	})
	s.Emit(acceptance.Job("ping", 1))
	s.Emit(`{"name": "deadly"}`)
	s.Emit(acceptance.Job("ping", 2))
	s.ResumeWork()
	s.Pass(7 * time.Minute)
	acceptance.WantWoken(t, agent, "ping-1")
	equal(t, "the alarm has lines to count", s.Counted("LanesStuck") > 0, true)

	// Another scope's message comes in the same batch as the next try.
	s.PauseWork()
	s.Skip(time.Minute)
	other.Emit(acceptance.Job("ping", 3))
	s.ResumeWork()
	s.Settle()
	acceptance.WantWoken(t, otherAgent, "ping-3")

	s.Pass(3 * time.Minute)
	acceptance.WantWoken(t, agent, "ping-1", "ping-2")
	parked := s.Items("/v1/parked")
	equal(t, "the one parked message is the deadly one", len(parked) == 1 && strings.Contains(parked[0].Raw, "deadly"), true)
}

func TestAThrottledInvocationIsNoFailedTry(t *testing.T) {
	s := deploy(t, stack.Options{})
	agent := s.Agent("agent")
	s.CreateTrigger(acceptance.Unfinished(`"forMs": 60000`))
	s.Emit(acceptance.Job("started", 1))
	s.PauseWork()
	must(t, s.Store("default").Send(t.Context(), lane.Name(), []byte("\xff is no message")))
	s.Limit(stack.Limits{Concurrency: -1})
	s.ResumeWork()
	for range 4 {
		s.Advance(longestOutage)
	}

	s.Limit(stack.Limits{Concurrency: stack.NewAccountConcurrency})
	s.Advance(longestOutage)
	equal(t, "the messages parked after one real try", len(s.Items("/v1/parked")), 0)
	s.Advance(time.Second)
	s.Advance(2 * time.Second)
	equal(t, "the messages parked after three", len(s.Items("/v1/parked")), 1)
	s.Pass(6 * time.Minute) // The parked message holds the deadline.
	acceptance.WantWoken(t, agent, "started-1")
	equal(t, "the jobs that have failed", s.Counted("JobsFailed"), 0)
}

func TestADeadlineThatKillsTheEvaluatorAlarmsAndParksNothing(t *testing.T) {
	s := deploy(t, stack.Options{})
	agent := s.Agent("agent")
	s.CreateTrigger(acceptance.Unfinished(`"forMs": 60000`))
	s.CreateTrigger(acceptance.OnPing)
	s.Emit(acceptance.Job("started", 1))
	s.PauseWork()
	s.Skip(2 * time.Minute)
	s.Emit(acceptance.Job("ping", 1)) // It comes before the tick, so the deadline fires in its turn.
	s.Intercept(func(c *stack.Call) standin.Reply {
		if c.Function == "evaluator" && strings.Contains(string(c.Body), "default/r/"+lane.RedoKey().Collection) && c.Operation != "BatchGetItem" {
			c.Invocation.Kill()
			return standin.Reply{}
		}
		return c.Forward()
	})
	s.ResumeWork()
	for range 3 { // Each is a period of the alarm.
		before := s.Counted("LanesStuck")
		s.Pass(5 * time.Minute)
		equal(t, "the alarm has lines to count", s.Counted("LanesStuck") > before, true)
	}
	acceptance.WantWoken(t, agent)

	s.Intercept(nil)
	s.Pass(2 * time.Minute)
	equal(t, "the parked messages", len(s.Items("/v1/parked")), 0)
	acceptance.WantWoken(t, agent, "started-1", "ping-1")
}
