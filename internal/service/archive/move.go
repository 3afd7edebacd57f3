package archive

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/lane"
)

// lastUp returns the last time at which a store is known to have taken events, or zero if it cannot tell.
// It must be asked before the dump, which may lack what comes later.
func lastUp(ctx context.Context, store backend.Archiver) (time.Time, error) {
	known, ok := store.(interface {
		LastUp(context.Context) (time.Time, error)
	})
	if !ok {
		return time.Time{}, nil
	}
	at, err := known.LastUp(ctx)
	return at.UTC(), err
}

// Copy loads an empty store with all that another holds, as an export and an import would.
func Copy(ctx context.Context, from, into backend.Archiver) error {
	upTo, err := lastUp(ctx, from)
	if err != nil {
		return err
	}
	return into.Load(ctx, moved(from.Dump(ctx), upTo))
}

// moved appends to a dump the items that record the move as an outage of each lane. The outage
// begins at upTo, or at the lane's last message if that is later or upTo is zero.
func moved(items iter.Seq2[backend.Item, error], upTo time.Time) iter.Seq2[backend.Item, error] {
	return func(yield func(backend.Item, error) bool) {
		lanes := map[string]time.Time{}
		for item, err := range items {
			if !yield(item, err) || err != nil {
				return
			}
			if at := upAt(item, upTo); at.After(lanes[item.Scope]) {
				lanes[item.Scope] = at
			}
		}
		for _, scope := range slices.Sorted(maps.Keys(lanes)) {
			for _, item := range lane.Moved(scope, lanes[scope]) {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// upAt returns a time at which an item shows its scope's lane to have been up, or zero.
func upAt(item backend.Item, upTo time.Time) time.Time {
	switch r := item.Record; {
	case r != nil && r.Key == lane.CheckpointKey() && upTo.IsZero():
		checkpoint, _ := lane.DecodeCheckpoint(r.Record) // The evaluator reports one that cannot be read.
		return kv.Instant(checkpoint.Clock)
	case item.Message != nil, r != nil && (r.Key == lane.CheckpointKey() || r.Key == lane.RedoKey()):
		return upTo
	default:
		return time.Time{}
	}
}
