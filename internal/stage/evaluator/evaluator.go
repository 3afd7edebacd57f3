package evaluator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/backoff"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/platform/metrics"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/source"
)

const (
	// MaxDeliveries is how often a message that cannot be processed is tried before it is parked.
	MaxDeliveries = 3
	// maxCrashes is the same for one that kills its worker. It is higher, since workers also die of other causes.
	maxCrashes = 5
	// maxConflicts is how often a worker goes on after another has moved the checkpoint.
	maxConflicts = 5

	cachedPrograms, cachedBlobs, maxCachedBlobBytes = 4096, 1024, 64 << 10
)

var errKillsWorker = errors.New("the evaluator crashed each time that it tried this message; give it more memory, or narrow the triggers that the message reaches")

// Config holds an Evaluator's settings. Only Backend is required.
type Config struct {
	Backend backend.Backend
	// Clock only times how long identities are remembered. Triggers run on the lane's clock.
	Clock  backend.Clock
	Logger *slog.Logger
	// Metrics is told of parked messages.
	Metrics metrics.Metrics
	// Retention is the least time for which the log keeps an event. The default is 30 days.
	Retention time.Duration
	// ModelName is that of whatever gives semantic verdicts. They are cached under it.
	ModelName string
	// Inlets are the deployment's subscriptions to buses, topics and queues, for which deadlines wait.
	Inlets []source.Inlet
}

// Evaluator is the stage. It is safe for concurrent use.
type Evaluator struct {
	config   Config
	programs *lru.Cache[string, *core.Program]
	blobs    *lru.Cache[string, []byte]
	states   *stateCache
}

// New returns an evaluator.
func New(config Config) *Evaluator {
	config.Clock = cmp.Or(config.Clock, backend.SystemClock)
	config.Logger = cmp.Or(config.Logger, slog.Default())
	config.Metrics = cmp.Or[metrics.Metrics](config.Metrics, metrics.Discard{})
	config.Retention = cmp.Or(config.Retention, eventlog.DefaultRetention)
	// lru.New fails only for a size below one.
	programs, _ := lru.New[string, *core.Program](cachedPrograms)
	blobs, _ := lru.New[string, []byte](cachedBlobs)
	return &Evaluator{config, programs, blobs, newStateCache()}
}

// HandleMessages is backend.Handler's.
//
// If a message or a trigger's step fails, or a step needs a verdict, the uncommitted work is
// discarded. The batch is then run again, and parks that message or suspends that trigger instead.
func (e *Evaluator) HandleMessages(ctx context.Context, scope string, messages []backend.Message) (finished int, err error) {
	known := map[stepID]error{}
	if len(messages) > 0 && messages[0].Crashes >= maxCrashes {
		known[stepID{message: messages[0].Place.Sequence}] = errKillsWorker
	}
	var refused error
	for conflicts := 0; finished < len(messages); {
		r := e.newRun(scope, known)
		err := r.handle(ctx, messages[finished:])
		// What a run did on top of a commit that has failed counts for nothing, and nor does its error.
		err = cmp.Or(r.awaitCommit(ctx), err)
		finished += r.finished
		f, isFailure := errors.AsType[*failure](err)
		if isFailure {
			// A worker that has been overtaken may take its mix of old and new records for damage.
			if overtaken := r.verifyCheckpoint(ctx); overtaken != nil {
				err, isFailure = overtaken, false
			}
		}
		switch {
		case errors.Is(err, backend.ErrConflict) && conflicts < maxConflicts:
			conflicts++
			if err := backoff.AfterConflict(ctx, conflicts); err != nil {
				return finished, err
			}
		case !isFailure:
			return finished, cmp.Or(err, refused)
		case f.trigger == "" && messages[finished-r.finished+r.index].Deliveries < MaxDeliveries:
			messages, refused = messages[:finished-r.finished+r.index], err
		case f.awaitsVerdicts():
			known[f.stepID] = f.cause
		default:
			e.config.Logger.ErrorContext(ctx, "evaluation failed", "scope", scope, "error", f.cause, "stack", f.stack)
			known[f.stepID] = f.cause
			if f.trigger == "" { // Counted before the commit, since an alarm too many is better than none.
				e.config.Metrics.Parked(ctx)
			}
		}
	}
	return finished, refused
}

// stepID names a message, or one step of a trigger.
type stepID struct {
	message           string
	trigger           string
	generation, event uint64
	timer             core.Timer
}

// failure is an error that would happen again, as opposed to an outage of the store.
type failure struct {
	stepID
	cause error
	stack string
}

func (f *failure) Error() string { return f.cause.Error() }

func (f *failure) awaitsVerdicts() bool {
	_, ok := errors.AsType[*verdictsNeededError](f.cause)
	return ok
}

// attribute calls do. If that panics, reads damaged data or needs a model's verdict, the error is tagged with the step c.
func attribute(c stepID, do func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = &failure{c, fmt.Errorf("internal error: %v", p), string(debug.Stack())}
		}
	}()
	err = do()
	if _, waits := errors.AsType[*verdictsNeededError](err); waits || lane.IsDamage(err) {
		return &failure{stepID: c, cause: err}
	}
	return err
}
