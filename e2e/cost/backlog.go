package cost

import (
	"time"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/e2e/stack"
)

// BacklogCeilings calculates how many times a second a lane could repeat some use that went through its backlog.
// Moving and evaluating are in message groups of their own, so they go on side by side, each one invocation at a time.
func BacklogCeilings(usage stack.Usage) (byMoving, byEvaluating float64) {
	took := map[*stack.Invocation]time.Duration{}
	for _, e := range usage.Exchanges {
		if e.Service == "s3" || e.Service == "scheduler" {
			took[e.Invocation] += slowAPI
		} else {
			took[e.Invocation] += quickAPI
		}
	}
	var moving, evaluating time.Duration
	for _, i := range usage.Invocations {
		if i.Function != "evaluator" {
			continue
		}
		var moves, evaluates bool
		for _, body := range gjson.GetBytes(i.Event, "Records.#.body").Array() {
			isPrompt := !gjson.Get(body.Str, "body").Exists() && !gjson.Get(body.Str, "barrier").Exists()
			moves, evaluates = moves || !isPrompt, evaluates || isPrompt
		}
		if moves {
			moving += ownWork + took[i] + 2*quickAPI
		}
		if evaluates {
			evaluating += ownWork + took[i] + 2*quickAPI
		}
	}
	return 1 / moving.Seconds(), 1 / evaluating.Seconds()
}
