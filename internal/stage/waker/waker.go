// Package waker is the stage that delivers wakes to their runtimes.
//
// A job does not carry a wake: it moves one target's queue on, oldest first. No
// hand-off is lost, because a job ends only when one of these holds:
//
//   - the queue is empty, as read after the job's last commit;
//   - the runtime has no address, and the commit that gives it one brings a job;
//   - the queue is pausing, and the commit that paused it brought a job;
//   - a later wake is queued, whose own job is bound by these rules;
//   - the job has committed another in its place.
//
// An address that is not shared takes only its owner's wakes. These rules then
// count only those, and other owners' stay in the queue to be claimed.
package waker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/backoff"
	"github.com/rouse/rouse/internal/access/audit"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/platform/metrics"
	"github.com/rouse/rouse/internal/state/endpoint"
	"github.com/rouse/rouse/internal/state/wake"
)

// DefaultTimeout is how long a destination has to answer.
const DefaultTimeout = 20 * time.Second

const (
	// settleTimeout bounds the commit that records an answer, which a shutdown does not cancel.
	settleTimeout = 5 * time.Second
	// A job passes a long queue to a new job, so that it ends in bounded time and other jobs can run.
	maxSteps    = 50
	maxStepTime = 5 * time.Second
)

// JobKinds are the kinds of job that a Waker handles. It seals the audit log, to which it adds the most.
var JobKinds = []string{wake.JobDeliver, wake.JobRelease, endpoint.JobAddressed, audit.JobSeal}

// Waker delivers wakes. A job can take its Timeout and ten seconds more.
type Waker struct {
	Backend backend.Backend
	Clock   backend.Clock
	// Client comes from egress.NewClient.
	Client *http.Client
	// Grants are the destinations other than webhooks.
	Grants []Grant
	// Hosted has the runtimes that are functions of this program, by name.
	Hosted map[string]Hosted
	// Metrics is told of dead letters. It may be nil.
	Metrics metrics.Metrics
	// Logger is told of failed attempts. The default is slog.Default().
	Logger *slog.Logger
	// Timeout, unless zero, replaces DefaultTimeout.
	Timeout time.Duration
}

// HandleJob runs a job of one of the JobKinds.
func (w *Waker) HandleJob(ctx context.Context, scope string, job backend.Job) error {
	store := w.Backend.Scope(scope)
	switch job.Kind {
	case endpoint.JobAddressed:
		return callQueues(ctx, store, job)
	case audit.JobSeal:
		return audit.Log{Scope: scope, Store: store}.HandleJob(ctx, job)
	case wake.JobRelease:
		return wake.ReleaseDue(ctx, store, w.Clock, job)
	case wake.JobDeliver:
		d := delivery{Waker: w, scope: scope, job: job}
		if err := kv.Unmarshal(job.Body, &d.call); err != nil {
			return fmt.Errorf("%w: job %s: %w", kv.ErrDamaged, job.ID, err)
		}
		d.queue = wake.Queue{Store: store, Name: d.call.Queue}
		return d.run(ctx)
	default:
		return fmt.Errorf("the waker has no job of kind %q", job.Kind)
	}
}

// callQueues replaces a runtime's job with one for each of its queues. If they
// do not fit one commit, the job's successor has the last one's name as its body.
func callQueues(ctx context.Context, store backend.Store, job backend.Job) error {
	c := backend.Commit{Finish: []string{job.ID}}
	for queue, err := range wake.Queues(ctx, store, job.Group, string(job.Body)) {
		if err != nil {
			return err
		}
		c.Jobs = append(c.Jobs, wake.Call{Queue: queue.Name, SkipPause: true}.Job(time.Time{}))
		if c.Items() == backend.MaxCommitItems-1 {
			rest := backend.Job{ID: "runtime_" + kv.Digest(job.ID), Kind: job.Kind, Group: job.Group, Body: []byte(queue.Name)}
			c.Jobs = append(c.Jobs, rest)
			break
		}
	}
	if len(c.Jobs) == 0 {
		return nil
	}
	if err := store.Commit(ctx, c); err != nil {
		return fmt.Errorf("call queues: %w", err)
	}
	return nil
}

// delivery is one run of a job that moves a queue on.
type delivery struct {
	*Waker
	scope string
	job   backend.Job
	call  wake.Call
	queue wake.Queue
}

func (d *delivery) run(ctx context.Context) error {
	began := d.Clock.Now()
	conflicts := 0
	for range maxSteps {
		done, err := d.step(ctx)
		if errors.Is(err, backend.ErrConflict) {
			conflicts++
			done, err = false, backoff.AfterConflict(ctx, conflicts)
		}
		if done || err != nil {
			return err
		}
		if d.Clock.Now().Sub(began) > maxStepTime {
			break
		}
	}
	return d.handOn(ctx, time.Time{})
}

// step makes at most one attempt, and says whether the job may end.
func (d *delivery) step(ctx context.Context) (done bool, err error) {
	oldest, queued, err := d.queue.Oldest(ctx, wake.AnyOwner)
	if err != nil || !queued {
		return true, err
	}
	lock, err := d.queue.LoadLock(ctx)
	if err != nil {
		return false, err
	}
	if lock.Paused && d.call.SkipPause {
		return false, d.queue.Free(ctx, lock)
	}
	to, err := d.lookUp(ctx, oldest.Runtime)
	sendable := to.Exists()
	if err == nil && sendable && !to.Takes(oldest.Owner) {
		oldest, sendable, err = d.queue.Oldest(ctx, to.Takes)
	}
	switch {
	case err != nil:
		return false, err
	case !sendable && lock.Holder == d.job.ID:
		return false, d.queue.Free(ctx, lock)
	case !sendable:
		return true, nil
	case !lock.OpenTo(d.job.ID, d.Clock.Now()):
		return true, d.standBy(ctx, lock, to)
	default:
		return d.attempt(ctx, lock, oldest, to.Endpoint)
	}
}

// standBy makes sure that some job checks the queue when another holder's lock runs
// out. Its holder may be a claim, or a stray copy of a job that has already ended.
func (d *delivery) standBy(ctx context.Context, lock wake.Lock, to endpoint.Address) error {
	if lock.AwaitsJob() {
		return nil
	}
	if d.call.Order != 0 {
		if later, err := d.queue.HasAfter(ctx, d.call.Order, to.Takes); err != nil || later {
			return err
		}
	}
	return d.handOn(ctx, lock.Until)
}

func (d *delivery) handOn(ctx context.Context, at time.Time) error {
	c := backend.Commit{Jobs: []backend.Job{d.call.Job(at)}, Finish: []string{d.job.ID}}
	if err := d.queue.Store.Commit(ctx, c); err != nil {
		return fmt.Errorf("hand queue on: %w", err)
	}
	return nil
}

func (d *delivery) attempt(ctx context.Context, lock wake.Lock, oldest wake.Entry, to endpoint.Endpoint) (done bool, err error) {
	timeout := cmp.Or(d.Hosted[oldest.Runtime].Timeout, d.Timeout, DefaultTimeout)
	taken, err := d.queue.Begin(ctx, lock, oldest.Order, d.job.ID, d.Clock.Now(), timeout+2*settleTimeout)
	if err != nil {
		return false, err
	}
	d.call.SkipPause = false

	outcome, err := d.send(ctx, taken.Wake, to, timeout)
	if err != nil {
		return false, err
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
	defer cancel()
	w, err := taken.Settle(ctx, outcome, audit.Stage("waker"), d.Clock.Now())
	if err != nil {
		return false, err
	}
	wake.TraceAttempt(ctx, d.queue.Store, d.scope, w)
	if outcome.Error != "" {
		cmp.Or(d.Logger, slog.Default()).WarnContext(ctx, "wake not delivered",
			"scope", d.scope, "wake", w.ID, "runtime", oldest.Runtime, "attempt", w.AttemptCount, "status", w.Status, "error", outcome.Error)
	}
	if w.Status == wake.DeadLetter && d.Metrics != nil {
		d.Metrics.DeadLettered(ctx)
	}
	return w.Status == wake.Queued, nil
}
