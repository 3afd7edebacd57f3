package evaluator

import (
	"context"
	"fmt"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/trigger"
)

// load gives the run the lane's state, and reads at once what its messages are sure to need.
func (r *run) load(ctx context.Context) error {
	keys := r.decodeAhead(ctx)
	r.laneState = r.states.take(r.scope)
	if r.laneState != nil {
		records, err := r.store.Get(ctx, append([]backend.Key{lane.CheckpointKey()}, keys...)...)
		if err != nil {
			return fmt.Errorf("read checkpoint: %w", err)
		}
		// The reads share no snapshot. But no commit came between them if the checkpoint is older than all of them.
		if records[0].Version == r.version {
			r.area.ReadAhead(records[1:])
			r.loadedAtCommit = r.loadedBytes
			return nil
		}
	}
	r.laneState = newLaneState(r.store)
	if err := r.loadCheckpoint(ctx); err != nil {
		return err
	}
	if err := r.redoJournal(ctx); err != nil {
		return err
	}
	r.area.Restore(r.checkpoint.Withheld)
	if at := r.checkpoint.DigestsAt; at != 0 {
		r.log.DigestsUntil = at + r.retention() + 1
	}
	records, err := r.area.Get(ctx, keys...)
	r.area.ReadAhead(records)
	return err
}

// maxKeysAhead ends the reading ahead. The rest of a large batch is read later, while its first commits are being written.
const maxKeysAhead = 2000

// decodeAhead decodes the first messages that lie in no blob, and returns the keys of
// the records that de-duplicate them and their events, and of those that their changes read.
func (r *run) decodeAhead(ctx context.Context) (keys []backend.Key) {
	r.decoded = make([]*lane.Message, len(r.messages))
	if len(r.known) > 0 {
		return nil // The batch may be run again for each of many steps, and each run gets only a little further.
	}
	for i, delivered := range r.messages {
		if len(keys) >= maxKeysAhead {
			break
		}
		if lane.IsInBlob(delivered.Body) {
			continue
		}
		m, blob, err := lane.Decode(ctx, r.store, delivered.Body)
		if err != nil || blob != "" {
			continue // It is read again in its turn, when a failure is its own.
		}
		r.decoded[i], keys = &m, append(keys, eventlog.IdentityKeys(m.Events)...)
		if m.Key != "" {
			keys = append(keys, messageKey(m))
		}
		if c := m.Change; c != nil {
			keys = append(keys, trigger.StateKey(trigger.Key(c.TriggerID)), trigger.DefinitionKey(*c))
		}
	}
	return keys
}

// decode is lane.Decode for the message in hand.
func (r *run) decode(ctx context.Context) (m lane.Message, blob string, err error) {
	if m := r.decoded[r.index]; m != nil {
		return *m, "", nil
	}
	return lane.Decode(ctx, r.store, r.messages[r.index].Body)
}

// readAhead is a store whose records are read through an area.
type readAhead struct {
	backend.Store
	area *kv.Staging
}

func (s readAhead) Get(ctx context.Context, keys ...backend.Key) ([]backend.Record, error) {
	return s.area.Get(ctx, keys...)
}
