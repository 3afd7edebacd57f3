package evaluator

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/trigger"
)

const (
	// These leave room for the step in hand, and for partitions that have grown, since a commit that is too large needs a journal.
	fullBulkBytes, fullPartBytes = backend.MaxBulkBytes / 8, kv.MaxPartBytes * 2 / 3
	// maxHeldJobs bounds how many wakes wait for the rest of a bulk commit.
	maxHeldJobs   = backend.MaxCommitItems
	deletesAtOnce = 8
	// minOverlappedItems is the size from which a commit takes long enough to be worth working beside.
	minOverlappedItems = 1000
	// withheldBytes keeps the checkpoint within one of DynamoDB's write units, once it is deflated.
	withheldBytes = 900
)

// isWithheld reports whether a collection's newest records wait in the checkpoint. Only the evaluator
// needs them, and in a quiet lane many are gone again before they have to be written.
func isWithheld(collection string) bool {
	return collection == trigger.TimerCollection || collection == routes
}

// committer returns the widest commit that a store has, and how many items it takes.
func committer(store backend.Store) (commit func(context.Context, backend.Commit) error, capacity int) {
	if bulk, ok := store.(backend.BulkStore); ok {
		return bulk.CommitBulk, backend.MaxBulkItems
	}
	return store.Commit, backend.MaxCommitItems
}

// room returns how many more items fit before the next commit. A tenth is kept free for the step in hand.
func (r *run) room() int {
	return r.capacity - r.capacity/10 - r.area.Items() - len(r.changed)
}

// commitIfFull commits if much is staged or loaded. It is called only where the
// checkpoint says exactly what has been done, and no partition is in hand.
func (r *run) commitIfFull(ctx context.Context) error {
	fullBytes := fullPartBytes
	if r.atomic {
		fullBytes = fullBulkBytes
	}
	isFull := r.room() <= 0 || r.area.Bytes()+r.changedBytes >= fullBytes || r.area.Jobs() >= maxHeldJobs
	// While the store has nothing to write, a commit goes as soon as it is worth working beside.
	isFull = isFull || r.atomic && r.pending == nil && r.area.Items()+len(r.changed) >= 2*minOverlappedItems
	if !isFull && !r.commitNow && !r.crowded() && r.loadedBytes-r.loadedAtCommit <= maxGrowthBytes {
		return nil
	}
	return r.beginCommit(ctx, r.index, true)
}

// commit stores all that is staged, and with it finishes that many of the messages.
func (r *run) commit(ctx context.Context, finished int) error {
	if err := r.beginCommit(ctx, finished, false); err != nil {
		return err
	}
	return r.awaitCommit(ctx)
}

// pendingCommit is one that the run has yet to follow up.
type pendingCommit struct {
	// result, unless nil, tells how a commit ends that is still being made, and gives the checkpoint this version.
	result  chan error
	version backend.Version

	finished int
	garbage  []string
	losses   []lossReport
}

// beginCommit is commit, but may leave a large one to be written while the run goes on. Nothing that the run
// does meanwhile can be seen, since its next commit waits for this one, and is fenced by this one's checkpoint.
func (r *run) beginCommit(ctx context.Context, finished int, mayOverlap bool) error {
	if err := r.savePartitions(ctx); err != nil {
		return err
	}
	if err := r.awaitCommit(ctx); err != nil {
		return err
	}
	r.commitNow, r.told = false, nil
	r.checkpoint.Withheld = r.area.Withhold(withheldBytes, isWithheld)
	changes, garbage := r.area.Take()
	r.area.Restore(r.checkpoint.Withheld)
	parts := kv.SplitCommit(changes, r.capacity)
	pending := &pendingCommit{finished: finished, garbage: garbage, losses: r.losses}
	r.losses = nil
	defer clear(r.spent)
	r.evict()
	if mayOverlap && r.atomic && len(parts) == 1 && changes.Items() >= minOverlappedItems {
		fenced, result := r.fence(changes, finished), make(chan error, 1)
		go func() { result <- r.send(ctx, fenced) }()
		r.pending, pending.result, pending.version = pending, result, fenced.Writes[0].Version
		return nil
	}
	journal, err := r.commitParts(ctx, parts, finished)
	if err != nil {
		return err
	}
	r.pending, pending.garbage = pending, slices.Concat(garbage, journal)
	return r.awaitCommit(ctx)
}

// awaitCommit waits for the pending commit, if there is one, and does what had to wait for that.
func (r *run) awaitCommit(ctx context.Context) error {
	pending := r.pending
	if pending == nil {
		return nil
	}
	r.pending = nil
	if pending.result != nil {
		if err := <-pending.result; err != nil {
			return fmt.Errorf("advance lane: %w", err)
		}
		r.version = pending.version
	}
	r.area.Committed()
	r.finished = pending.finished
	r.reportLosses(ctx, pending.losses)
	r.deleteBlobs(ctx, pending.garbage)
	return nil
}

// commitParts makes the parts atomic through a journal, if there are several, and returns its blobs.
func (r *run) commitParts(ctx context.Context, parts []backend.Commit, finished int) (blobs []string, _ error) {
	if len(parts) > 1 {
		r.checkpoint.Journal = &lane.Journal{Name: rand.Text(), Parts: len(parts)}
		for i := 1; i < len(parts); i++ {
			blob := r.checkpoint.Journal.Blob(i)
			if err := r.store.PutBlob(ctx, blob, kv.Marshal(parts[i]), time.Time{}); err != nil {
				return nil, fmt.Errorf("store journal: %w", err)
			}
			blobs = append(blobs, blob)
		}
	}
	for i, part := range parts {
		handled := r.index
		if i == len(parts)-1 {
			handled = finished
		}
		if err := r.commitPart(ctx, part, handled); err != nil {
			return nil, err
		}
	}
	return blobs, nil
}

func (r *run) commitPart(ctx context.Context, part backend.Commit, finished int) error {
	send := r.send
	if !r.atomic {
		send = r.sendWithRedo
	}
	fenced := r.fence(part, finished)
	if err := send(ctx, fenced); err != nil {
		return fmt.Errorf("advance lane: %w", err)
	}
	r.version, r.finished = fenced.Writes[0].Version, finished
	return nil
}

// fence returns part with the checkpoint as its first write.
func (r *run) fence(part backend.Commit, finished int) backend.Commit {
	if j := r.checkpoint.Journal; j != nil {
		j.Next++
		if j.Next == j.Parts {
			r.checkpoint.Journal = nil
		}
	}
	if finished > 0 {
		part.Handled = &r.messages[finished-1].Place
		if part.Handled.Sequence == r.checkpoint.Message.Sequence {
			r.checkpoint.Message.Digest = ""
		}
	}
	fence := kv.Put(lane.CheckpointKey(), r.checkpoint, r.version)
	fence.Version = backend.NewVersion()
	part.Writes = slices.Concat([]backend.Write{fence}, part.Writes)
	return part
}

// redoJournal commits the parts that an earlier run left.
func (r *run) redoJournal(ctx context.Context) error {
	j := r.checkpoint.Journal
	if j == nil {
		return nil
	}
	for r.checkpoint.Journal != nil {
		var part backend.Commit
		if err := (kv.Payload{Blob: j.Blob(j.Next)}).Decode(ctx, r.store, &part); err != nil {
			return fmt.Errorf("read journal: %w", err)
		}
		if err := r.commitPart(ctx, part, 0); err != nil {
			return err
		}
	}
	var garbage []string
	for i := 1; i < j.Parts; i++ {
		garbage = append(garbage, j.Blob(i))
	}
	r.deleteBlobs(ctx, garbage)
	return nil
}

// deleteBlobs only logs a failure, since a blob that stays costs nothing but space.
func (r *run) deleteBlobs(ctx context.Context, names []string) {
	var deletes errgroup.Group
	deletes.SetLimit(deletesAtOnce)
	for _, name := range names {
		r.blobs.Remove(name)
		deletes.Go(func() error { return r.store.DeleteBlob(ctx, name) })
	}
	if err := deletes.Wait(); err != nil && ctx.Err() == nil {
		r.config.Logger.WarnContext(ctx, "an unused blob was not removed", "scope", r.scope, "error", err)
	}
}

// verifyCheckpoint returns backend.ErrConflict if another worker has committed since this one.
func (r *run) verifyCheckpoint(ctx context.Context) error {
	_, version, err := lane.ReadCheckpoint(ctx, r.store)
	if err == nil && version != r.version {
		return backend.ErrConflict
	}
	return err
}
