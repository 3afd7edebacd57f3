package evaluator_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rouse/rouse/internal/server"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

var bus = source.Inlet{Name: "bus", Scope: "default", Queue: "arn:aws:sqs:us-east-1:123456789012:bus"}

// subscribed is a service whose scope has a subscription, with the queue in the test's hands.
type subscribed struct {
	*service.Service
	t *testing.T

	mu          sync.Mutex
	waiting     []source.Message
	deadLetters int
	failure     error
	counts      int
}

func subscribe(t *testing.T, options ...service.Option) *subscribed {
	s := &subscribed{t: t}
	s.Service = service.Start(t, append(options, service.Configure(func(c *server.Config) {
		c.Inlets = []source.Inlet{bus, {Name: "theirs", Scope: "other", Queue: "theirs"}}
		c.CountQueue = func(context.Context, string) (source.QueueLength, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.counts++
			return source.QueueLength{Queued: len(s.waiting), DeadLetters: s.deadLetters}, s.failure
		}
	}))...)
	return s
}

func (s *subscribed) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *subscribed) enqueue(body string) {
	s.locked(func() { s.waiting = append(s.waiting, source.Message{ID: body, SentAt: s.Now(), Body: body}) })
}

func (s *subscribed) drain() {
	take := server.NewInletReader(s.Backend, server.Config{Clock: s.Clock})
	s.locked(func() {
		for _, m := range s.waiting {
			must(s.t, take(s.t.Context(), bus, m))
		}
		s.waiting = nil
	})
}

// pass lets time go by in steps, so that each count of the queue is made.
func (s *subscribed) pass(d time.Duration) {
	for range d / (10 * time.Second) {
		s.Advance(10 * time.Second)
	}
}

func TestAnAbsenceWaitsForWhatIsInASubscriptionsQueue(t *testing.T) {
	s := subscribe(t)
	s.CreateTrigger(unfinished("any", ""))
	s.CreateTrigger(strings.ReplaceAll(unfinished("named", ""), `"event": `, `"serverId": "aws:bus", "event": `))
	s.enqueue(event("started", "s1", 1))
	s.enqueue(event("started", "s2", 2))
	s.drain()
	s.Advance(5*time.Minute - time.Second)
	if s.counts != 0 {
		t.Errorf("the queue was counted %d times before any deadline", s.counts)
	}
	s.enqueue(event("finished", "f1", 1))
	s.pass(4 * time.Minute)
	wantFired(t, s.Service, "any")
	s.drain()
	s.pass(10 * time.Second)
	for _, id := range []string{"any", "named"} {
		wantFired(t, s.Service, id, "s2")
		if f := firings(s.Service, id)[0]; len(f.Get("gaps").Array()) > 0 {
			t.Errorf("the firing has gaps: %s", f.Raw)
		}
		if n := s.Post("/v1/triggers/"+id+"/backtest", nil).Want(http.StatusOK).Get("firingCount").Int(); n != 1 {
			t.Errorf("a backtest of %s fires %d times", id, n)
		}
	}
	counts := s.counts
	s.Advance(24 * time.Hour)
	if s.counts != counts {
		t.Errorf("the queue was counted %d times with no deadline", s.counts-counts)
	}
}

func TestAnEmptyQueueVouchesOnlyForWhatWasSentAMinuteBefore(t *testing.T) {
	s := subscribe(t)
	s.CreateTrigger(unfinished("late", ""))
	s.Emit(event("started", "s1", 1))
	s.Advance(5*time.Minute + time.Millisecond)
	s.Advance(59 * time.Second)
	wantFired(t, s.Service, "late")
	s.Advance(2 * time.Second)
	wantFired(t, s.Service, "late", "s1")
	if status := s.Get("/v1/sources/aws:bus").Get("health.status").Str; s.counts != 1 || status != source.Healthy {
		t.Errorf("after %d counts the subscription is %q, want 1 and healthy", s.counts, status)
	}
}

func TestAQueueThatIsNotSeenEmptyBecomesAGap(t *testing.T) {
	for says, cause := range map[string]func(*subscribed){
		"never empty":       func(s *subscribed) { s.enqueue("stuck") },
		"dead-letter queue": func(s *subscribed) { s.deadLetters = 1 },
		"access is denied":  func(s *subscribed) { s.failure = errors.New("access is denied") },
	} {
		t.Run(says, func(t *testing.T) {
			s := subscribe(t)
			cause(s)
			agent := s.Agent("agent")
			s.CreateTrigger(strings.Replace(unfinished("late", ""), `"conditionOnly": true`, `"target": {"runtime": "agent", "kind": "task", "id": "t"}`, 1))
			s.Emit(event("started", "s1", 1))
			s.Advance(5*time.Minute + time.Millisecond)
			s.pass(5*time.Minute - 10*time.Second)
			wantFired(t, s.Service, "late")
			s.Advance(11 * time.Second)
			wantFired(t, s.Service, "late", "s1")
			if gaps := s.Get("/v1/wakes/" + agent.Wakes()[0].ID).Get("match.gaps.#.[serverId,reason]|@ugly").Raw; gaps != `[["aws:bus","source_behind"]]` {
				t.Errorf("the gaps are %s", gaps)
			}
			if health := s.Get("/v1/sources/aws:bus").Get("health"); health.Get("status").Str != source.Failing || !strings.Contains(health.Get("lastError").Str, says) {
				t.Errorf("the health is %s", health.Raw)
			}
		})
	}
}

func TestForgettingAPartitionNeitherLosesAQueuedEventNorHoldsUpOthers(t *testing.T) {
	s := subscribe(t)
	s.CreateTrigger(`{"triggerId": "pair", "conditionOnly": true, "withinMs": 60000, "events": [{"id": "a", "event": "started"}, {"id": "b", "event": "finished"}],
		"pattern": {"partitionBy": [{"key": "job", "fields": [{"ref": "a", "path": "job"}, {"ref": "b", "path": "job"}]}],
			"root": {"kind": "sequence", "children": [{"kind": "event", "ref": "a"}, {"kind": "event", "ref": "b"}]}}}`)
	s.Emit("[" + event("started", "s1", 1) + "," + event("started", "abandoned", 3) + "]")
	s.Advance(59 * time.Second)
	s.enqueue(event("finished", "f1", 1))
	s.Advance(3 * time.Minute)
	s.Emit(`{"name": "noise"}`)
	s.drain()
	wantFired(t, s.Service, "pair", "s1 f1")
	s.Advance(2*time.Minute + 2*time.Second)
	s.Emit("[" + event("started", "s2", 2) + "," + event("finished", "f2", 2) + "]")
	wantFired(t, s.Service, "pair", "s1 f1", "s2 f2")
}

func TestSubscriptionsAreListedAmongTheSources(t *testing.T) {
	s := subscribe(t)
	s.Source("a", "github")
	s.Source("z", "github")
	s.enqueue(event("started", "s1", 1))
	s.drain()
	var listed []string
	for _, item := range s.Items("/v1/sources?limit=1") {
		listed = append(listed, item.Get("[name,kind,queue,lastEvent.eventId]").Raw)
	}
	if got, want := strings.Join(listed, " "), `["a","github"] ["aws:bus","aws","`+bus.Queue+`","s1"] ["z","github"]`; got != want {
		t.Errorf("the sources are %s, want %s", got, want)
	}
	s.Delete("/v1/sources/aws:bus").Refused(http.StatusConflict, "stage's settings")
	s.Get("/v1/sources/aws:theirs").Want(http.StatusNotFound)
}
