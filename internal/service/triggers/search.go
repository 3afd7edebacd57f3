package triggers

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/trigger"
)

// blobsAtOnce is how many large definitions a search reads side by side.
const blobsAtOnce = 16

// withText returns the triggers that a search finds, in no useful order.
// It reads the definitions of those that their ID, description and owner do not settle.
func withText(ctx context.Context, store backend.Store, text string, all []desired) (found []desired, err error) {
	var unsettled []desired
	var keys []backend.Key
	for _, w := range all {
		if kv.MatchesSearch(text, w.labels()...) {
			found = append(found, w)
		} else {
			unsettled, keys = append(unsettled, w), append(keys, trigger.DefinitionKey(w.Change))
		}
	}
	if len(keys) == 0 {
		return found, nil
	}
	definitions, err := store.Get(ctx, keys...)
	if err != nil {
		return nil, fmt.Errorf("read definitions: %w", err)
	}
	names := make([][]string, len(definitions))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(blobsAtOnce)
	for i, stored := range definitions {
		isInline := bytes.HasPrefix(stored.Value, []byte(`{"inline":`))
		if isInline && !kv.MayMatch(text, stored.Value, unsettled[i].labels()...) {
			continue
		}
		reads.Go(func() (err error) {
			names[i], err = namesIn(ctx, store, stored)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	for i, w := range unsettled {
		if kv.MatchesSearch(text, append(w.labels(), names[i]...)...) {
			found = append(found, w)
		}
	}
	return found, nil
}

func (w desired) labels() []string { return []string{w.TriggerID, w.Description, w.Owner} }

// namesIn returns the names of a stored definition's events, sources and target.
// One that is damaged or has just been trimmed has none, so that it does not stop a search for the others.
func namesIn(ctx context.Context, store backend.Store, stored backend.Record) (names []string, err error) {
	var def plan.Definition
	payload, err := kv.Decode[kv.Payload](stored)
	if err == nil {
		err = payload.Decode(ctx, store, &def)
	}
	if errors.Is(err, kv.ErrDamaged) || errors.Is(err, backend.ErrNoBlob) {
		return nil, nil
	}
	for _, clause := range def.Clauses {
		names = append(names, clause.Event, clause.ServerID)
	}
	if def.DerivedEvent != nil {
		names = append(names, def.DerivedEvent.Name)
	}
	if def.Target != nil {
		names = append(names, def.Target.Runtime, def.Target.Kind, def.Target.ID)
	}
	return names, err
}
