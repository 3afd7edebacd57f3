package evaluator

import (
	"context"
	"fmt"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/state/lane"
)

// Evaluated returns a test for the messages that have been evaluated but not yet deleted. An export must leave them out, since
// another store would take them for new ones. One that is half done stays in: the checkpoint has its digest, and so
// recognises it in any store. No worker may be on the lane.
func Evaluated(ctx context.Context, store backend.Store) (func(backend.Place) bool, error) {
	stored, err := checkpointAfterRedo(ctx, store)
	if err != nil {
		return nil, err
	}
	checkpoint, err := lane.DecodeCheckpoint(stored)
	latest := checkpoint.Message
	return func(p backend.Place) bool {
		return p.Queue == latest.Queue && (p.Sequence < latest.Sequence || p.Sequence == latest.Sequence && latest.Digest == "")
	}, err
}

// checkpointAfterRedo returns the checkpoint from which the lane's next worker will go on.
func checkpointAfterRedo(ctx context.Context, store backend.Store) (backend.Record, error) {
	records, err := store.Get(ctx, lane.CheckpointKey(), lane.RedoKey())
	if err != nil {
		return backend.Record{}, fmt.Errorf("read checkpoint: %w", err)
	}
	stored := records[0]
	if records[1].Version == backend.Absent {
		return stored, nil
	}
	d, err := decodeRedo(records[1].Value)
	if err == nil && d.From == stored.Version {
		var c backend.Commit
		if c, _, err = d.commit(ctx, store); err == nil {
			stored.Value = c.Writes[0].Value
		}
	}
	if lane.IsDamage(err) { // The worker will do without the redo too.
		return stored, nil
	}
	return stored, err
}
