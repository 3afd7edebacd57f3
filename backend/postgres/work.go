package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/internal/column"
	"github.com/rouse/rouse/backend/internal/scheduler"
)

// workStore is the database as this replica's scheduler sees it.
type workStore struct {
	b        *Backend
	interval time.Duration
	lookedAt time.Time
}

func (w *workStore) FindNew(ctx context.Context, lane func(scheduler.Key), group func(scheduler.Key, time.Time)) error {
	for _, h := range w.b.hints.take() {
		if h.Lane {
			lane(h.Key)
		} else {
			group(h.Key, column.Time(h.Due))
		}
	}
	asked := w.b.hints.lookAgain.Swap(false)
	// The scheduler's polls can come a little early.
	if !asked && time.Since(w.lookedAt) < w.interval*9/10 {
		return nil
	}
	w.lookedAt = time.Now()
	err := w.look(ctx, lane, group)
	w.b.replica.health.setFailing(err != nil && ctx.Err() == nil)
	return err
}

// look reports all that is queued or due in this replica's slots. With none, it only finds out whether a failure is over.
func (w *workStore) look(ctx context.Context, lane func(scheduler.Key), group func(scheduler.Key, time.Time)) error {
	slots := w.b.replica.openSlots()
	if len(slots) == 0 && w.b.replica.health.failingFor() == 0 {
		return nil
	}
	defer w.b.replica.health.begin()()
	var key []byte
	var due int64
	_, err := w.b.call(ctx, `SELECT lane, 0 FROM @.queued_lanes($1) lane UNION ALL SELECT * FROM @.due_groups($1, 0, $2)`,
		[]any{slots, column.Nanos(w.b.Clock().Now())}, []any{&key, &due}, func() error {
			if due == 0 {
				lane(scopedName(key))
			} else {
				group(scopedName(key), column.Time(due))
			}
			return nil
		})
	if err != nil {
		w.b.hints.lookAgain.Store(true)
		return fmt.Errorf("look for work: %w", err)
	}
	return nil
}

// FindDue looks only a minute ahead, past which most jobs may be other replicas'. FindNew reports the rest as they come near.
func (w *workStore) FindDue(ctx context.Context, from, to time.Time, group func(scheduler.Key)) (next time.Time, err error) {
	slots := w.b.replica.openSlots()
	if len(slots) == 0 {
		return time.Time{}, nil
	}
	var key []byte
	var due int64
	_, err = w.b.call(ctx, `SELECT * FROM @.due_groups($1, $2, $3)`, []any{slots, column.Nanos(from), column.Nanos(to)}, []any{&key, &due}, func() error {
		if due > column.Nanos(to) {
			next = column.Time(due)
		} else {
			group(scopedName(key))
		}
		return nil
	})
	return next, err
}

const jobColumns = `seq, at, due, failures, slot, key, grp, kind, body`

type jobRow struct {
	row, at, due           int64
	failures               int32
	slot                   slot
	key, group, kind, body []byte
}

func (j *jobRow) into() []any {
	return []any{&j.row, &j.at, &j.due, &j.failures, &j.slot, &j.key, &j.group, &j.kind, &j.body}
}

func (j *jobRow) ref() scheduler.JobRef {
	job := &backend.Job{
		ID: scopedName(j.key).Name, Group: scopedName(j.group).Name, Kind: string(j.kind), At: column.Time(j.at), Body: j.body,
		Roams: j.slot >= slotsPerClass,
	}
	ref := scheduler.JobRef{ID: job.ID, Row: j.row, Job: job, Failures: int(j.failures)}
	// A job for "now" was stamped by the database, whose clock is a little ahead of this process's reading of it.
	if j.at != 0 || j.failures > 0 {
		ref.Due = column.Time(j.due)
	}
	return ref
}

func (w *workStore) FirstJobs(ctx context.Context, group scheduler.Key, n int, yield func(scheduler.JobRef) bool) error {
	slots := w.b.replica.openSlots()
	if len(slots) == 0 {
		return nil
	}
	var job jobRow
	wanted := true
	_, err := w.b.call(ctx, `SELECT `+jobColumns+` FROM @.first_jobs($1, $2, $3)`, []any{joinKey(group.Scope, group.Name), slots, n}, job.into(), func() error {
		wanted = wanted && yield(job.ref())
		return nil
	})
	return err
}

func (w *workStore) Job(_ context.Context, _ string, ref scheduler.JobRef) (*backend.Job, int, error) {
	return ref.Job, ref.Failures, nil
}

func (w *workStore) FailJob(ctx context.Context, scope string, ref scheduler.JobRef, due time.Time) error {
	return w.endRun(ctx, scope, jobOutcome{ref.ID, ref.Row, due})
}

func (w *workStore) FinishJob(ctx context.Context, scope string, ref scheduler.JobRef) error {
	return w.endRun(ctx, scope, jobOutcome{id: ref.ID, row: ref.Row})
}

func (w *workStore) endRun(ctx context.Context, scope string, outcome jobOutcome) error {
	if w.b.taskOf(ctx).finished.Load() {
		return nil
	}
	return w.b.write(ctx, &request{scope: scope, outcome: &outcome})
}

func (w *workStore) Messages(ctx context.Context, lane scheduler.Key, yield func(backend.Message) bool) error {
	var row, accepted int64
	var body []byte
	wanted := true
	_, err := w.b.call(ctx, `SELECT * FROM @.first_messages($1, $2, $3)`,
		[]any{joinKey(lane.Scope, lane.Name), scheduler.MaxBatchMessages, scheduler.MaxBatchBytes}, []any{&row, &accepted, &body}, func() error {
			wanted = wanted && yield(backend.Message{Place: column.Place(lane.Name, w.b.queue, row), AcceptedAt: column.Time(accepted), Body: body})
			return nil
		})
	return err
}

func (w *workStore) Outages(ctx context.Context) ([]backend.Outage, error) {
	return w.b.replica.awaitOutages(ctx)
}

func (w *workStore) FinishMessages(ctx context.Context, lane scheduler.Key, last backend.Place) error {
	handled := w.b.taskOf(ctx).handled.Load()
	if handled != nil && *handled == last {
		return nil
	}
	return store{w.b, lane.Scope}.commit(ctx, backend.Commit{Handled: &last}, nil)
}
