package wait

import (
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/platform/kv"
)

const (
	// FailedEvent says that one of a wait's files, logs or other local things cannot be watched. Its data has "wait" and "error".
	FailedEvent = LocalPrefix + "failed"
	// OutcomeWatchFailed is the outcome of a wait that a FailedEvent has ended.
	OutcomeWatchFailed = "watch_failed"
)

// FailedPlan returns the plan that takes the place of a wait's own once a watch has failed.
// It drops the wait's instruction, which was for a condition that came true.
func FailedPlan(id string, target *plan.Target) []byte {
	return kv.Marshal(object{
		"triggerId": id,
		"events":    []any{object{"id": OutcomeWatchFailed, "event": FailedEvent, "where": []any{equals("wait", id)}}},
		"pattern":   object{"root": object{"kind": plan.KindAnyOf, "children": []any{OutcomeWatchFailed}}},
		"lifecycle": object{"oneShot": true},
		"target":    target,
		"continuation": object{
			"instruction": "The wait has ended, but its condition has not come true: something on this machine cannot be watched. The evidence says why.",
		},
	})
}
