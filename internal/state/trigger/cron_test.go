package trigger_test

import (
	"fmt"
	"testing"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/trigger"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

func TestACronScheduleOfFormat1KeepsItsDays(t *testing.T) {
	ctx, store := t.Context(), service.Start(t).Store("default")
	for stored, want := range map[string]string{
		"0 9 */2 * 1":   "0 9 1-31/2 * 1",
		"0 9 30 2 */2":  "0 9 30 2 0-7/2",
		"0 9 1,* * 1":   "0 9 * * 1",
		"0 9 */2 * *":   "0 9 */2 * *",
		"*/5 9 1,2 * 1": "*/5 9 1,2 * 1",
	} {
		change := lane.Change{TriggerID: stored, Version: "1"}
		arguments := fmt.Appendf(nil, `{"cron":%q,"timezone":"UTC"}`, stored)
		write, err := trigger.Define(ctx, store, change, kv.Marshal(plan.Definition{Clauses: []plan.Clause{{Event: plan.ClockEvent, Arguments: arguments}}}))
		if err != nil {
			t.Fatal(err)
		}
		if err := store.Commit(ctx, backend.Commit{Writes: []backend.Write{write}}); err != nil {
			t.Fatal(err)
		}
		def, err := trigger.Definition(ctx, store, change)
		if err != nil {
			t.Fatal(err)
		}
		if schedule, _ := def.Clauses[0].Schedule(); schedule.Cron != want || schedule.Timezone != "UTC" {
			t.Errorf("%q is read as %+v, want %q", stored, schedule, want)
		}
	}
}
