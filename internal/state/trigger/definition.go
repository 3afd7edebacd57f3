package trigger

import (
	"context"
	"fmt"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/lane"
)

// Key returns the short name that stands for a trigger ID in other keys.
func Key(triggerID string) string { return kv.Digest(triggerID) }

const definitions = "definitions"

// Definitions returns the range of an incarnation's definitions, whose values are payloads.
func Definitions(c lane.Change) backend.Range { return kv.Under(definitions, incarnationKey(c), 0) }

// DefinitionKey returns the key of the definition that a change puts in force. That record never changes.
func DefinitionKey(c lane.Change) backend.Key {
	return backend.Key{Collection: definitions, ID: incarnationKey(c) + "/" + kv.Digest(c.Version)}
}

// Define returns the write that stores the definition of a change, given as JSON. It conflicts if the version exists.
func Define(ctx context.Context, store backend.Store, c lane.Change, text []byte) (backend.Write, error) {
	payload, err := kv.Spill(ctx, store, "definition/"+kv.Digest(kv.Ordered(c.Revision), string(text)), text, kv.InlineBytes, time.Time{})
	return kv.Put(DefinitionKey(c), payload, backend.Absent), err
}

// Definition reads the definition that a change puts in force.
func Definition(ctx context.Context, store backend.Store, c lane.Change) (*plan.Definition, error) {
	payload, version, err := kv.Get[kv.Payload](ctx, store, DefinitionKey(c))
	if err != nil {
		return nil, err
	}
	if version == backend.Absent {
		return nil, fmt.Errorf("%w: the trigger's definition is missing", kv.ErrDamaged)
	}
	return DecodeDefinition(ctx, store, payload)
}

// DecodeDefinition reads the value of a definition's record, of any format.
func DecodeDefinition(ctx context.Context, store backend.Store, payload kv.Payload) (*plan.Definition, error) {
	def := new(plan.Definition)
	if err := payload.Decode(ctx, store, def); err != nil {
		return nil, err
	}
	// Format 1 has no cooldownScope: its cooldowns span all partitions.
	if life := &def.Lifecycle; life.CooldownScope == "" {
		keepCronDays(def)
		life.CooldownScope = plan.CooldownByPartition
		if life.CooldownMs > 0 && len(def.Pattern.PartitionBy) > 0 {
			life.CooldownScope = plan.CooldownByTrigger
		}
	}
	return def, nil
}

// Program reads and compiles the definition that a change puts in force.
func Program(ctx context.Context, store backend.Store, c lane.Change) (*core.Program, error) {
	def, err := Definition(ctx, store, c)
	if err != nil {
		return nil, err
	}
	program, err := core.Compile(def)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", kv.ErrDamaged, err)
	}
	return program, nil
}

// AnnouncementID returns the ID of the job that sends a change to the lane if its author could not.
func AnnouncementID(c lane.Change) string {
	return "change/" + Key(c.TriggerID) + "/" + kv.Ordered(c.Revision)
}
