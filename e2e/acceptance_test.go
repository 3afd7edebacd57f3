package e2e

import (
	"sync"
	"testing"
	"time"

	"github.com/rouse/rouse/e2e/stack"
	"github.com/rouse/rouse/e2e/standin"
	"github.com/rouse/rouse/e2e/template"
	"github.com/rouse/rouse/internal/testing/acceptance"
)

func TestScenarios(t *testing.T) {
	t.Parallel()
	acceptance.Run(t, acceptance.Platform{
		Precision: time.Second, BacklogDelay: 10 * time.Second, Shrink: onMoto(500, 100), Stride: onMoto(3, 1),
		Start: func(t *testing.T, at time.Time) acceptance.Service {
			s := stack.Deploy(t, stack.Options{Start: at, Edit: withEveryTool})
			return acceptance.Service{Client: s.Client, Control: s, Race: func(first, then int) [2]bool { return race(s, first, then) }}
		},
	})
}

// withEveryTool does what the prop mcp.tools does.
func withEveryTool(t *template.Template) {
	for _, id := range t.OfType("AWS::Lambda::Function") {
		t.Resources[id].Properties["Environment"].(map[string]any)["Variables"].(map[string]any)["ROUSE_MCP_TOOLS"] = "all"
	}
}

// racer is an evaluator that stalls at one of its calls.
type racer struct {
	stallAt          int
	invocation       *stack.Invocation
	started          chan struct{}
	stalled, release chan struct{}
}

// await reports whether the evaluator has stalled, or else ended.
func (r *racer) await() (stalled bool) {
	<-r.started
	select {
	case <-r.stalled:
		return true
	case <-r.invocation.Done():
		return false
	}
}

// race is acceptance.Service's. The first evaluator is a zombie: a process that runs on after its timeout.
func race(s *stack.Stack, first, then int) (reached [2]bool) {
	var racers [2]*racer
	for i, stallAt := range []int{first, then} {
		racers[i] = &racer{stallAt: stallAt, started: make(chan struct{}), stalled: make(chan struct{}), release: make(chan struct{})}
	}
	var mu sync.Mutex
	racerOf := func(c *stack.Call) *racer {
		mu.Lock()
		defer mu.Unlock()
		for _, r := range racers {
			if r.invocation == nil && c.Function == "evaluator" {
				r.invocation = c.Invocation
				close(r.started)
			}
			if r.invocation == c.Invocation {
				return r
			}
		}
		return nil
	}
	s.Intercept(func(c *stack.Call) standin.Reply {
		if r := racerOf(c); r != nil && c.Number == r.stallAt {
			close(r.stalled)
			<-r.release
		}
		return c.Forward()
	})
	s.ResumeWork()
	reached[0] = racers[0].await()
	if reached[0] {
		racers[0].invocation.Abandon()
		reached[1] = racers[1].await()
		for _, r := range racers {
			close(r.release)
			<-r.invocation.Done()
		}
	}
	s.Settle()
	s.Intercept(nil)
	return reached
}
