package triggers

import (
	"context"
	"fmt"
	"slices"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/explain"
	"github.com/rouse/rouse/internal/state/trigger"
)

// What an Outlook shows, and how many timers are read to choose it.
const outlookSize, outlookTimers = 8, 200

// Outlook is a few of the active triggers. Its cost does not grow with their number.
type Outlook struct {
	Items []Prospect `json:"items" doc:"Up to 8: those whose timers are due first, and then others by ID."`
}

// Prospect is an active trigger, and what it is waiting for.
type Prospect struct {
	Summary
	Definition *plan.Definition `json:"definition"`
	WaitingFor explain.Waiting  `json:"waitingFor"`
}

// Outlook returns the caller's triggers that are likeliest to fire next.
func (s Service) Outlook(ctx context.Context, caller auth.Caller) (Outlook, error) {
	outlook := Outlook{Items: []Prospect{}}
	ids, err := dueSoonest(ctx, caller)
	if err != nil {
		return outlook, err
	}
	var others kv.Page[Summary]
	if len(ids) < outlookSize { // Listing is slow, since it reads past every trigger that has ended.
		others, err = s.List(ctx, caller, Filter{Status: core.Active}, kv.PageRequest{Limit: outlookSize})
	}
	if err != nil {
		return outlook, err
	}
	for _, other := range others.Items {
		if !slices.Contains(ids, other.TriggerID) {
			ids = append(ids, other.TriggerID)
		}
	}
	for _, id := range ids[:min(len(ids), outlookSize)] {
		c, subject, err := s.findSubject(ctx, caller, id)
		if err != nil {
			return outlook, err
		}
		if c.status() != core.Active {
			continue
		}
		partitions, err := c.firstPartitions(ctx, caller.Store, subject.Program)
		if err != nil {
			return outlook, err
		}
		waiting := explain.NewViewer(subject.Program).Waiting(partitions, subject.Start, s.Clock.Now().UnixMilli())
		outlook.Items = append(outlook.Items, Prospect{c.summary(), subject.Program.Definition(), waiting})
	}
	return outlook, nil
}

// dueSoonest returns the IDs of the caller's triggers that have the lane's earliest timers.
func dueSoonest(ctx context.Context, caller auth.Caller) (ids []string, err error) {
	first, err := trigger.PeekTimers(ctx, caller.Store, outlookTimers)
	if err != nil || len(first) == 0 {
		return nil, err
	}
	var keys []backend.Key
	for _, timer := range first {
		if key := trigger.StateKey(timer.Trigger); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	states, err := caller.Store.Get(ctx, keys...)
	if err != nil {
		return nil, fmt.Errorf("read triggers' states: %w", err)
	}
	for _, stored := range states {
		state, err := kv.Decode[trigger.State](stored)
		if err != nil {
			return nil, err
		}
		if state.Run.Status == core.Active && caller.Sees(state.Change.Owner) {
			ids = append(ids, state.Change.TriggerID)
		}
	}
	return ids, nil
}
