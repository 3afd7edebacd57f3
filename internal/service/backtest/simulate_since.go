package backtest

import (
	"fmt"
	"math"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/state/eventlog"
)

// createdAtOnce returns when the trigger is created, unless that depends on the events.
func (o *SimulateOptions) createdAtOnce(program *core.Program) (created int64, known bool) {
	return o.Start.UnixMilli(), !o.Start.IsZero() && program.Definition().Since.IsZero()
}

// createdFor returns when the trigger is created, given the file's first arrival. The file
// stands for the event log, which begins then or at --start, and since never reaches behind it.
func (in *input) createdFor(firstArrival int64) int64 {
	since := in.program.Definition().Since
	if since.IsZero() {
		return firstArrival
	}
	logStart := firstArrival
	if !in.options.Start.IsZero() {
		logStart = min(logStart, in.options.Start.UnixMilli())
	}
	start := eventlog.ClampSince(since.UnixMilli(), logStart, math.MinInt64)
	if start > since.UnixMilli() {
		in.say(fmt.Sprintf("warning: since is before the events, so the trigger starts at %s; give --start to begin earlier (%s)", stamp(start), plan.CodeSinceBeforeLog))
	}
	return start
}
