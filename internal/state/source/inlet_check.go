package source

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/lane"
)

// A message leaves an inlet's queue only once its events are in the lane, so an empty queue gives a watermark.
// Nothing else does: a standard queue keeps no order, so a marker sent through it could overtake, and
// CloudWatch's age of the oldest message leaves out one that has been received three times.
const (
	// countLag is how long SQS may take to show a new message in its counts.
	countLag = time.Minute
	// recountAfter is short, since a busy queue is empty only now and then.
	recountAfter = 5 * time.Second
	countTimeout = 5 * time.Second

	jobCheckInlet = "inlet.check"
)

// InletJobKinds are those that InletChecker handles.
var InletJobKinds = []string{jobCheckInlet}

// QueueLength counts the messages of a queue, whether visible, delayed or in flight, and those of its dead-letter queue.
type QueueLength struct{ Queued, DeadLetters int }

// QueueCounter returns the length of the queue with an ARN.
type QueueCounter func(ctx context.Context, queue string) (QueueLength, error)

// InletCheck asks for an inlet's watermark. It is always answered on the lane, with no watermark if the queue was never empty.
type InletCheck struct {
	// Source is the inlet's serverId.
	Source string `json:"source"`
	// Until is the instant at which to give up.
	Until int64 `json:"until"`
}

// Job returns the job that seeks a watermark past an instant.
func (c InletCheck) Job(due int64) backend.Job {
	const clockSkew = time.Second
	return c.jobAt(kv.Instant(due).Add(countLag + clockSkew))
}

func (c InletCheck) jobAt(at time.Time) backend.Job {
	return backend.Job{ID: "inlet/" + rand.Text(), Kind: jobCheckInlet, Group: c.Source, At: at, Body: kv.Marshal(c)}
}

// InletChecker answers InletChecks.
type InletChecker struct {
	Backend backend.Backend
	Clock   backend.Clock
	Inlets  []Inlet
	Count   QueueCounter
}

// HandleJob runs a job of one of the InletJobKinds.
func (c InletChecker) HandleJob(ctx context.Context, scope string, job backend.Job) error {
	var check InletCheck
	if err := json.Unmarshal(job.Body, &check); err != nil {
		return fmt.Errorf("%w: job %s: %w", kv.ErrDamaged, job.ID, err)
	}
	store, now := c.Backend.Scope(scope), kv.Instant(c.Clock.Now().UnixMilli())
	queued, trouble := c.count(ctx, scope, check.Source)
	answer, commit := &lane.Coverage{Upstream: check.Source}, backend.Commit{Finish: []string{job.ID}}
	switch isDrained := trouble == nil && queued == 0; {
	case isDrained:
		answer.SeenTo = now.Add(-countLag).UnixMilli()
	case now.UnixMilli() < check.Until:
		answer, commit.Jobs = nil, []backend.Job{check.jobAt(now.Add(recountAfter))}
	case trouble == nil:
		trouble = fmt.Errorf("its queue was never empty while a deadline waited, and had %s at the end", wording.Count(queued, "message"))
	}
	if answer != nil {
		if err := lane.Send(ctx, store, lane.Message{Source: answer}); err != nil {
			return err
		}
	}
	if answer != nil || trouble != nil {
		commit.Writes = []backend.Write{putInletHealth(check.Source, now, trouble)}
	}
	return store.Commit(ctx, commit)
}

// Inspect sets an inlet's health to whether a deadline could find its queue drained, without waiting for that.
func (c InletChecker) Inspect(ctx context.Context, scope, source string) error {
	_, trouble := c.count(ctx, scope, source)
	health := putInletHealth(source, kv.Instant(c.Clock.Now().UnixMilli()), trouble)
	return c.Backend.Scope(scope).Commit(ctx, backend.Commit{Writes: []backend.Write{health}})
}

func putInletHealth(source string, now time.Time, trouble error) backend.Write {
	health := Health{Status: Healthy, LastSuccessAt: now}
	if trouble != nil {
		health = Health{Status: Failing, LastError: "at " + now.Format(time.RFC3339) + ", " + Describe(trouble)}
	}
	return kv.Put(inletHealthKey(source), health, backend.Any)
}

// count returns how many messages are on their way. It fails if there are dead letters, since their events are missing too.
func (c InletChecker) count(ctx context.Context, scope, source string) (queued int, err error) {
	i := slices.IndexFunc(c.Inlets, func(in Inlet) bool { return in.Scope == scope && in.Source() == source })
	if i < 0 {
		return 0, errors.New("the deployment had no such subscription")
	}
	ctx, cancel := context.WithTimeout(ctx, countTimeout)
	defer cancel()
	length, err := c.Count(ctx, c.Inlets[i].Queue)
	if err == nil && length.DeadLetters > 0 {
		err = fmt.Errorf("its dead-letter queue had %s; redrive or delete them", wording.Count(length.DeadLetters, "message"))
	}
	return length.Queued, err
}
