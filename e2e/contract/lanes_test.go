package contract

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rouse/rouse/e2e/standin"
)

func (d *deployment) send(lane string, bodies ...string) {
	d.t.Helper()
	for _, body := range bodies {
		d.must(d.store.Send(d.ctx, lane, []byte(body)))
	}
}

var throttled = refuse(http.StatusBadRequest, "RequestThrottled")

// overflow sends to the lane "main" while SQS throttles it.
func (d *deployment) overflow(bodies ...string) {
	d.t.Helper()
	d.inject("SendMessage", 3, throttled)
	d.send("main", bodies...)
}

// wantInTime checks what w is given until an overflow must have closed.
func (d *deployment) wantInTime(w *worker, want ...string) {
	d.t.Helper()
	for range 4 {
		d.work(8*time.Second, w)
	}
	if !slices.Equal(w.tried, want) {
		d.t.Fatalf("the work is %q, want %q", w.tried, want)
	}
}

// wantNothingLeft allows for the sweep's sign of life, which an export leaves too.
func (d *deployment) wantNothingLeft() {
	d.t.Helper()
	if left, err := d.dump(nil); left > 0 || len(d.items()) > 1 || err != nil {
		d.t.Errorf("the table still holds %v: %v", d.items(), err)
	}
}

func failOn(bad string, how func(context.Context) error) *worker {
	return &worker{fail: func(ctx context.Context, name string) error {
		if name == bad {
			return how(ctx)
		}
		return nil
	}}
}

func refusing(context.Context) error  { return errRefused }
func panicking(context.Context) error { panic(errRefused) }

func hanging(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// wantKept hands out a batch of two lanes, and checks that SQS keeps nothing, and what is then tried again.
func wantKept(w *worker, want ...string) func(*deployment) {
	return func(d *deployment) {
		d.send("one", "before", "bad", "behind")
		d.send("two", "free")
		event := d.receive(d.settings.LaneQueue)
		event.Records = append(event.Records, d.receive(d.settings.LaneQueue).Records...)
		ctx, cancel := context.WithTimeout(d.ctx, 2*time.Second)
		defer cancel()
		if kept := d.invoke(ctx, d.settings.LaneQueue, event, w); kept > 0 || !slices.Contains(w.tried, "free") {
			d.t.Errorf("%q were handed out, and SQS keeps %d", w.tried, kept)
		}
		d.send("one", "later")
		d.wantWork(time.Second, append(want, "later")...)
	}
}

func TestLanes(t *testing.T) {
	cases := map[string]func(*deployment){
		"a failure keeps the rest of its lane only":    wantKept(failOn("bad", refusing), "bad", "behind"),
		"a handler that hangs is stopped and reported": wantKept(failOn("bad", hanging), "bad", "behind"),
		"a panic keeps its own lane only":              wantKept(failOn("bad", panicking), "before", "bad", "behind"),
		"the pause doubles, and outlasts a failed entry": func(d *deployment) {
			d.inject("ChangeMessageVisibilityBatch", 2, failEntries)
			d.send("main", "bad")
			d.work(0, failOn("bad", refusing))
			d.work(time.Second, failOn("bad", refusing))
			d.wantWork(time.Second)
			d.wantWork(time.Second, "bad")
		},
		"a message of a newer format is kept, and not overtaken": func(d *deployment) {
			d.send("main", "first", "second", "third")
			event, w := d.receive(d.settings.LaneQueue), &worker{}
			event.Records[1].Body = `{"format": 2}`
			d.invoke(d.ctx, d.settings.LaneQueue, event, w)
			d.work(time.Minute, w)
			if stats, err := d.Stats(d.ctx); err != nil || stats.QueuedMessages < 2 || !slices.Equal(w.tried, []string{"first"}) {
				d.t.Errorf("%q were handed out, and %d kept: %v", w.tried, stats.QueuedMessages, err)
			}
		},
		"a long backlog with large parts keeps its order, and leaves nothing": func(d *deployment) {
			want := []string{"bad"}
			for i := range 25 {
				noise := make([]byte, 20_000*(i%2))
				_, _ = rand.Read(noise)
				want = append(want, fmt.Sprintf("%d %v", i, noise))
			}
			for _, body := range want { // Each is a part of its own.
				d.send("main", body)
				d.work(0, failOn("bad", refusing))
			}
			d.wantWork(time.Second, want...)
			d.wantNothingLeft()
		},
		"the sweep replaces a lost prompt": func(d *deployment) {
			d.send("main", "bad")
			d.inject("SendMessage", 1, denied)
			d.work(0, failOn("bad", refusing))
			d.wantWork(time.Second)
			d.wantWork(time.Minute, "bad")
		},
		"a message stays in SQS until it has been moved": func(d *deployment) {
			d.send("main", "bad", "behind")
			d.inject("TransactWriteItems", 1, denied)
			d.work(0, failOn("bad", refusing))
			d.wantWork(time.Second, "bad", "behind")
			d.wantWork(time.Minute)
		},
		"a lane that hangs keeps no other of its batch waiting": func(d *deployment) {
			d.send("one", "bad")
			d.send("two", "free")
			event := d.receive(d.settings.LaneQueue)
			event.Records = append(event.Records, d.receive(d.settings.LaneQueue).Records...)
			released := make(chan struct{})
			d.inject("DeleteMessageBatch", 1, func(call *standin.Call, next forward) standin.Reply {
				defer close(released)
				return next(call)
			})
			d.HandleLanes(d.ctx, event, failOn("bad", func(context.Context) error {
				<-released
				return nil
			}))
			d.send("two", "next")
			d.wantWork(0, "next")
		},
		"an overflow keeps its place among the other messages, and leaves nothing": func(d *deployment) {
			d.send("main", "first")
			d.overflow("second", "third")
			d.clock.Advance(6 * time.Second)
			d.send("main", "fourth")
			d.overflow("fifth")
			d.wantWork(time.Second) // A write from before the first could still be under way.
			d.wantInTime(&worker{}, "first", "second", "third", "fourth", "fifth")
			d.wantNothingLeft()
			d.wantCalls("s3 DELETE", 3)
		},
		"an overflow that fails in part goes on from there, however it is listed": func(d *deployment) {
			d.inject("s3 GET", always, func(call *standin.Call, next forward) standin.Reply {
				call.URI = strings.Replace(call.URI, "max-keys=200", "max-keys=2", 1)
				return next(call)
			})
			d.inject("s3 DELETE", always, denied)
			d.overflow("1", "2", "3", "bad", "5")
			failures := 1
			d.wantInTime(failOn("bad", func(context.Context) error {
				failures--
				if failures < 0 {
					return nil
				}
				return errRefused
			}), "1", "2", "3", "bad", "bad", "5")
			d.overflow("6")
			d.wantInTime(&worker{}, "6")
		},
		"an export has the overflow": func(d *deployment) {
			d.fill(1, time.Time{})
			d.overflow("first", "second")
			d.clock.Advance(time.Second)
			if count, err := d.dump(nil); count != 3 || err != nil {
				d.t.Errorf("got %d items and %v, want 3", count, err)
			}
		},
		"a write to the overflow that takes too long fails": func(d *deployment) {
			d.inject("SendMessage", 3, throttled)
			d.inject("s3 PUT", 1, func(call *standin.Call, next forward) standin.Reply {
				d.clock.Advance(6 * time.Second)
				return next(call)
			})
			d.wantOutage(d.store.Send(d.ctx, "main", nil))
		},
		"a busy lane that lags overflows before SQS throttles it": func(d *deployment) {
			d.send("main", "bad")
			d.work(time.Minute, failOn("bad", refusing))
			before := len(d.passed("SendMessage"))
			d.send("main", slices.Repeat([]string{"more"}, 15)...)
			d.wantCalls("SendMessage", before+9)
			d.wantCalls("s3 PUT", 6)
		},
		"a lane that is behind moves most batches with one call, and loses none": func(d *deployment) {
			var want []string
			for i := range 35 {
				want = append(want, fmt.Sprint(i))
			}
			d.send("main", want...)
			d.clock.Advance(15 * time.Second)
			w := &worker{}
			d.inject("SendMessage", 1, denied) // With no prompt, only moves are counted, and the sweep has to find them.
			d.invoke(d.ctx, d.settings.LaneQueue, d.receive(d.settings.LaneQueue), w)
			before := len(d.passed("dynamodb"))
			for range 3 {
				d.invoke(d.ctx, d.settings.LaneQueue, d.receive(d.settings.LaneQueue), w)
			}
			d.wantCalls("dynamodb", before+3)
			d.work(time.Minute, w)
			d.wantInTime(w, want...)
		},
		"a send that fails says so": func(d *deployment) {
			d.inject("SendMessage", 1, denied)
			d.wantOutage(d.store.Send(d.ctx, "main", nil))
		},
	}
	for name, fault := range map[string]standin.Hook{
		"throttled": throttled, "unanswered": loseAnswer, "half answered": cutShort,
	} {
		cases["a send that is "+name+" arrives once"] = func(d *deployment) {
			d.inject("SendMessage", 2, fault)
			d.send("main", "first", "second")
			d.wantWork(0, "first", "second")
		}
	}
	each(t, cases)
}
