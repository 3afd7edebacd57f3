package contract

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/e2e/standin"
)

// runsOnTime checks that a job runs in its second, though each schedule fires as late as it may.
func runsOnTime(wait time.Duration, schedules int) func(*deployment) {
	return func(d *deployment) {
		due := d.clock.Now().Add(wait)
		d.schedule(backend.Job{ID: "job", At: due})
		for due.Sub(d.clock.Now()) > 8*day {
			d.wantWork(7*day + scheduleLateness)
		}
		d.wantWork(max(due.Sub(d.clock.Now())-2*time.Minute, 0))
		d.wantWork(due.Sub(d.clock.Now()) - time.Second)
		d.wantWork(time.Second, "job")
		d.wantCalls("scheduler", schedules)
	}
}

func TestJobs(t *testing.T) {
	each(t, map[string]func(*deployment){
		"the longest SQS delay": runsOnTime(15*time.Minute, 0),
		"the shortest schedule": runsOnTime(15*time.Minute+time.Second, 1),
		"a month, week by week": runsOnTime(30*day, 5),
		"a kind has its queue": func(d *deployment) {
			d.schedule(backend.Job{ID: "job", Kind: "wake"})
			if got := len(d.receive(d.settings.WakerQueue).Records); got != 1 {
				d.t.Errorf("the waker's queue has %d messages", got)
			}
		},
		"a schedule whose answer is lost is made once, and removes itself": func(d *deployment) {
			d.inject("scheduler", 1, loseAnswer)
			d.schedule(backend.Job{ID: "job", At: d.clock.Now().Add(time.Hour)})
			calls := d.passed("scheduler")
			if len(calls) != 2 || calls[0].URI != calls[1].URI || calls[0].Get("ActionAfterCompletion").Str != "DELETE" {
				d.t.Errorf("%d calls, the first being %s %s", len(calls), calls[0].URI, calls[0].Body)
			}
		},
		"entries that fail are sent again": func(d *deployment) {
			d.inject("SendMessageBatch", 2, failEntries)
			d.schedule(backend.Job{ID: "job"})
			d.wantWork(0, "job")
		},
		"copies of a message run it once": func(d *deployment) {
			d.schedule(backend.Job{ID: "job"})
			m, w := d.receive(d.settings.DeadlineQueue).Records[0], &worker{}
			response := d.HandleJobs(d.ctx, events.SQSEvent{Records: []events.SQSMessage{m, m, m, m}}, w)
			if len(w.tried) != 1 || len(response.BatchItemFailures) > 0 {
				d.t.Errorf("it ran %d times, with the response %v", len(w.tried), response)
			}
			d.wantWork(time.Hour)
		},
		"a lease whose answer is lost is still held": func(d *deployment) {
			d.schedule(backend.Job{ID: "job"})
			d.inject("PutItem", 1, loseAnswer)
			d.inject("DeleteItem", 1, loseAnswer)
			d.wantWork(0, "job")
			d.wantWork(time.Hour)
		},
		"a panic is a failure like another": func(d *deployment) {
			d.schedule(backend.Job{ID: "job"})
			d.work(0, failOn("job", panicking))
			d.wantWork(time.Second, "job")
		},
	})
}

func (d *deployment) wantSwept(after time.Duration, want int) {
	d.t.Helper()
	d.clock.Advance(after)
	d.lastSweep = d.clock.Now() // The platform's own would get in the way.
	got, err := d.Sweep(d.ctx)
	d.must(err)
	if got != want {
		d.t.Fatalf("after %v more, the sweep sent %d jobs, want %d", after, got, want)
	}
}

// strand commits jobs whose messages are never sent, as when a function is killed.
func (d *deployment) strand(jobs ...backend.Job) {
	d.t.Helper()
	defer d.cloud.Hook(func(call *standin.Call, next forward) standin.Reply {
		if is(call, "sqs", "scheduler") {
			return denied(call, next)
		}
		return next(call)
	})()
	d.schedule(jobs...)
}

func numberedJobs(prefix string, count int) (jobs []backend.Job) {
	for i := range count {
		jobs = append(jobs, backend.Job{ID: prefix + strconv.Itoa(i)})
	}
	return jobs
}

func TestSweep(t *testing.T) {
	each(t, map[string]func(*deployment){
		"finds what was never sent": func(d *deployment) {
			d.strand(backend.Job{ID: "now", Kind: "wake"}, backend.Job{ID: "later", At: d.clock.Now().Add(time.Hour)})
			d.wantSwept(14*time.Second, 0)
			d.wantWork(0)
			d.wantSwept(time.Second, 1)
			d.wantWork(0, "now")
			d.wantSwept(time.Hour, 1)
			d.wantWork(0, "later")
			d.wantSwept(day, 0)
			d.wantNoScan()
		},
		"covers every shard": func(d *deployment) {
			d.strand(numberedJobs("job", 30)...)
			d.wantSwept(time.Minute, 30)
		},
		"costs 13 queries and a sign of life when nothing is overdue": func(d *deployment) {
			d.wantSwept(time.Minute, 0)
			d.wantCalls("Query", 13)
			d.wantCalls("dynamodb", 15)
			d.wantCalls("sqs", 0)
		},
		"waits longer each time": func(d *deployment) {
			d.strand(backend.Job{ID: "job"})
			d.wantSwept(time.Minute, 1)
			for _, pause := range []time.Duration{30 * time.Second, time.Minute, 2 * time.Minute} {
				d.wantSwept(pause-time.Second, 0)
				d.wantSwept(time.Second, 1)
			}
			d.wantWork(0, "job")
		},
		"postpones nothing that it could not send": func(d *deployment) {
			d.strand(backend.Job{ID: "job"})
			d.inject("SendMessageBatch", 1, denied)
			d.clock.Advance(time.Minute)
			d.wantOutage(errorOf(d.Sweep(d.ctx)))
			d.wantSwept(0, 1)
		},
		"does not lengthen a long queue at once": func(d *deployment) {
			d.strand(backend.Job{ID: "job"})
			d.inject("GetQueueAttributes", always, countAs(100))
			d.wantSwept(15*time.Minute, 0)
			d.wantSwept(15*time.Second, 1)
		},
		"does not trust the index": func(d *deployment) {
			d.strand(backend.Job{ID: "job"})
			d.inject("Query", always, func(call *standin.Call, next forward) standin.Reply {
				reply := next(call)
				if gjson.GetBytes(reply.Body, "Count").Int() > 0 {
					d.check(d.store.Commit(d.ctx, backend.Commit{Finish: []string{"job"}}))
				}
				return reply
			})
			d.wantSwept(time.Minute, 0)
			if left := d.items(); len(left) > 0 {
				d.t.Errorf("the table holds %v", left)
			}
		},
		"takes over from a function that died, once its lease is up": func(d *deployment) {
			d.schedule(backend.Job{ID: "job"})
			ctx, cancel := context.WithTimeout(d.ctx, 5*time.Minute)
			defer cancel()
			d.inject("DeleteItem", 1, denied)
			d.HandleJobs(ctx, d.receive(d.settings.DeadlineQueue), &worker{})
			d.wantSwept(4*time.Minute, 0)
			d.wantSwept(time.Minute+time.Second, 1)
			d.wantWork(0, "job")
		},
		"makes up for a Scheduler quota": func(d *deployment) {
			d.inject("scheduler", 1, refuse(http.StatusPaymentRequired, "ServiceQuotaExceededException"))
			d.schedule(backend.Job{ID: "job", At: d.clock.Now().Add(time.Hour)})
			d.wantWork(time.Hour+time.Minute, "job")
		},
	})
}

func TestStats(t *testing.T) {
	d := deploy(t, standin.Start(t), &clock{})
	d.send("main", "a", "b", "c")
	d.schedule(append(numberedJobs("due", 2), backend.Job{ID: "later", Kind: "wake", At: d.clock.Now().Add(time.Hour)})...)
	got, err := d.Stats(d.ctx)
	if want := (backend.Stats{QueuedMessages: 3, DueJobs: 2, ScheduledJobs: 1}); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	d.wantNoScan()
}

// Lambda counts a chain's hops in the trace header, which the SDK passes on from these variables.
func TestRetriesEscapeLoopDetection(t *testing.T) {
	const header, tries = "X-Amzn-Trace-Id", 20
	t.Setenv("AWS_LAMBDA_FUNCTION_NAME", "waker")
	t.Setenv("_X_AMZN_TRACE_ID", "Root=1-5759e988-bd862e3fe1be46a994272793;Lineage=1:a87bd80c:14")
	d := deploy(t, standin.Start(t), &clock{})

	d.must(errorOf(sqs.NewFromConfig(d.cloud.Config()).ListQueues(d.ctx, nil)))
	if d.passed("ListQueues")[0].Header.Get(header) == "" {
		t.Fatal("a plain client sends no trace header, so this test shows nothing")
	}
	d.send("main", "tick")
	d.schedule(backend.Job{ID: "job"}, backend.Job{ID: "poll", At: d.clock.Now().Add(day)})
	for range tries {
		d.work(5*time.Minute, failOn("job", refusing))
	}
	d.wantWork(5*time.Minute, "job")
	sends := d.passed("SendMessage", "SendMessageBatch", "scheduler")
	if len(sends) < tries {
		t.Errorf("the chain had only %d hops", len(sends))
	}
	for _, call := range sends {
		if call.Header.Get(header) != "" || bytes.Contains(call.Body, []byte("AWSTraceHeader")) {
			t.Fatalf("%s %s passes the trace on", call.Service, call.Action)
		}
	}
}
