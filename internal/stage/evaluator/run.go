package evaluator

import (
	"context"
	"errors"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
)

// run is one attempt at a batch of a lane's messages. Until its commit loses, it is the only
// writer of what it reads, and so may keep all of that in memory.
type run struct {
	*Evaluator
	scope string
	store backend.Store
	known map[stepID]error
	// send makes a commit of up to capacity items.
	send     func(context.Context, backend.Commit) error
	capacity int
	// atomic says that the store never shows part of a commit. If it can, each has a redo.
	atomic bool

	*laneState
	prefetched map[backend.Key]backend.Record
	// missed says that a partition was not in memory, since the last prefetch.
	missed bool
	// changed holds the partitions that are to be saved, and changedBytes estimates their records.
	changed      []*partition
	changedBytes int
	// loadedAtCommit is loadedBytes as of the last commit.
	loadedAtCommit int
	upstreams      map[string]*coverage
	lags           lagCache
	// outages is nil until they are needed.
	outages core.Outages
	out     core.Output
	// belongsBefore is where in the log the events belong that the step in hand derives, should its trigger be suspended.
	belongsBefore uint64
	// commitNow makes the next commitIfFull commit, however little is staged.
	commitNow bool
	// hasStepped says that a trigger has taken a step in this run.
	hasStepped bool
	// deleting says that the trigger which is catching up is about to be deleted.
	deleting bool
	// spent has the staged deletions whose keys will never be used again, since their generation has ended.
	spent map[backend.Key]bool
	// told names the events whose subscribers a staged job will notify.
	told []string
	// losses are those that are staged, and have yet to be logged and counted.
	losses  []lossReport
	pending *pendingCommit

	messages []backend.Message
	// decoded has those of the messages that have been read ahead, by index.
	decoded []*lane.Message
	// index is that of the message in hand. Those before finished are durably done.
	index, finished int
}

func (e *Evaluator) newRun(scope string, known map[stepID]error) *run {
	store := e.config.Backend.Scope(scope)
	send, capacity := committer(store)
	_, atomic := store.(backend.BulkStore)
	return &run{
		Evaluator: e, scope: scope, store: store, known: known, send: send, capacity: capacity, atomic: atomic,
		prefetched: map[backend.Key]backend.Record{}, spent: map[backend.Key]bool{}, upstreams: map[string]*coverage{},
		lags: lagCache{downstream: map[string]map[string]bool{}},
	}
}

// handle takes messages, of which there is at least one. The last stays in the
// lane until the final commit, so that after a crash something prompts the rest.
func (r *run) handle(ctx context.Context, messages []backend.Message) error {
	r.messages = messages
	if err := r.load(ctx); err != nil {
		return err
	}
	if err := r.offerLogged(ctx); err != nil {
		return err
	}
	// A message that has not begun was cut short among its timers, which offer derived events in their own order.
	if latest := r.checkpoint.Message; latest.Begun || latest.Done {
		if err := r.offerDerived(ctx); err != nil {
			return err
		}
	}
	for i, m := range messages {
		r.index = i
		if r.checkpoint.Begin(m) {
			if err := r.handleMessage(ctx, m); err != nil {
				return err
			}
			r.checkpoint.Message.Done = true
		}
		// Tasks follow each message, so that what they fire does not depend on where a batch ends.
		if r.checkpoint.Message.Sequence == m.Place.Sequence {
			if err := r.doTasks(ctx); err != nil {
				return err
			}
		}
	}
	r.askForTick()
	if err := r.commit(ctx, len(messages)); err != nil {
		return err
	}
	r.states.put(r.scope, r.laneState)
	return nil
}

func (r *run) handleMessage(ctx context.Context, delivered backend.Message) error {
	if err := r.commitIfFull(ctx); err != nil {
		return err
	}
	if err := r.logOutages(ctx, delivered); err != nil {
		return err
	}
	r.checkpoint.Clock = max(r.checkpoint.Clock, delivered.AcceptedAt.UnixMilli())
	r.checkpoint.Subscriptions.Expire(r.checkpoint.Clock)
	if err := r.drainTimers(ctx); err != nil {
		return err
	}
	c := stepID{message: delivered.Place.Sequence}
	if errors.Is(r.known[c], errKillsWorker) {
		if err := r.blameCrashes(ctx, c); err != nil {
			return err
		}
	}
	if cause := r.known[c]; cause != nil {
		return r.park(ctx, delivered, cause)
	}
	return attribute(c, func() error {
		m, blob, err := r.decode(ctx)
		if err != nil {
			return err
		}
		if m.Tick != 0 {
			r.receiveTick(m.Tick)
		}
		if err := r.apply(ctx, m); err != nil {
			return err
		}
		r.area.Discard(blob)
		return nil
	})
}

// apply may be cut short at any commit and called again, so each part of it
// either records its progress or does no harm twice.
func (r *run) apply(ctx context.Context, m lane.Message) error {
	if !r.checkpoint.Message.Begun {
		if fresh, err := r.begin(ctx, m); err != nil || !fresh {
			return err
		}
		r.checkpoint.Message.Begun = true
	}
	if err := r.takeEvents(ctx, m); err != nil {
		return err
	}
	if m.Unparks != "" {
		if err := r.closeGap(ctx, m.Unparks); err != nil {
			return err
		}
	}
	if m.Change != nil {
		if err := r.catchUpBefore(ctx, *m.Change); err != nil {
			return err
		}
		if err := r.applyChange(ctx, *m.Change); err != nil {
			return err
		}
		if err := r.offerDerived(ctx); err != nil {
			return err
		}
	}
	if m.Verdict != nil {
		if err := r.applyVerdict(ctx, *m.Verdict); err != nil {
			return err
		}
	}
	if m.Source != nil {
		if err := r.applyCoverage(ctx, *m.Source); err != nil {
			return err
		}
	}
	if m.Change != nil || m.Source != nil {
		r.logMarker(func(page *eventlog.Page) { page.Change, page.Source = m.Change, m.Source })
	}
	return r.serveSubscriptions(ctx, m)
}

const messageKeys = "message-keys"

func messageKey(m lane.Message) backend.Key {
	return backend.Key{Collection: messageKeys, ID: kv.Digest(m.Key)}
}

// begin reports whether m is not the repeat of an earlier message.
func (r *run) begin(ctx context.Context, m lane.Message) (fresh bool, err error) {
	if m.Unparks != "" {
		if fresh, err := r.unpark(ctx, m.Unparks, m.Replayer); err != nil || !fresh {
			return false, err
		}
	}
	if m.Key == "" {
		return true, nil
	}
	key := messageKey(m)
	taken, _, err := kv.Get[bool](ctx, r.area, key)
	if err != nil || taken {
		return false, err
	}
	r.area.Write(backend.Write{Key: key, Value: kv.Marshal(true), Expires: r.forgetAt()})
	return true, nil
}

// logMarker logs an input that is not an event.
func (r *run) logMarker(fill func(*eventlog.Page)) {
	page := r.newPage()
	fill(page)
	r.area.Put(page.Key(), page)
	r.closePage(page)
}

// retention returns for how many milliseconds the log keeps a page. A held event waits there for up to a day.
func (r *run) retention() int64 { return max(r.config.Retention, 24*time.Hour).Milliseconds() }

// forgetAt returns when an identity that is seen now may be forgotten. The store
// judges that by the wall clock, which after a long stop is far ahead of the lane's.
func (r *run) forgetAt() time.Time {
	return time.UnixMilli(max(r.checkpoint.Clock, r.config.Clock.Now().UnixMilli()) + r.retention())
}
