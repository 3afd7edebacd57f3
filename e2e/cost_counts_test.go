package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rouse/rouse/e2e/cost"
)

// counts spells what is exact in a reading: each function's invocations and calls, and the table's units.
func counts(r cost.Reading) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.Calls)) {
		if _, call, isCall := strings.Cut(name, ":"); isCall {
			fmt.Fprintf(&text, ", %d %s", r.Calls[name], call)
		} else {
			fmt.Fprintf(&text, "\n%s: invoked %d", name, r.Calls[name])
		}
	}
	fmt.Fprintf(&text, "\nunits: %g read, %g write, %g index", r.Bill[cost.ReadUnits], r.Bill[cost.WriteUnits], r.Bill[cost.IndexWriteUnits])
	return text.String()
}

func wantCounts(t *testing.T, what string, r cost.Reading, want string) {
	t.Helper()
	if got := counts(r); got != want {
		t.Errorf("%s took:%s\n\nwant:%s\n\nIf that is meant, bring docs/cost.md up to date. The calls were:\n%s", what, got, want, strings.Join(r.Trace, "\n"))
	}
}

func TestTheCallsThatArePriced(t *testing.T) {
	t.Parallel()
	m := deployMetered(t, false)
	release := m.keyedRelease()
	for range 2 { // The first also starts the log and the history, and the second pays for replacing its larger redo.
		m.gate(release, alone)
	}
	m.Read()

	m.gate(release, alone)
	wantCounts(t, "a release gate", m.Read(), `
api: invoked 1, 7 GetItem, 2 PutItem, 3 Query, 1 TransactWriteItems, 1 SendMessage
deadline: invoked 1, 1 GetItem, 1 SendMessage
evaluator: invoked 4, 4 BatchGetItem, 4 BatchWriteItem, 1 DeleteItem, 1 GetItem, 6 PutItem, 2 Query, 4 TransactWriteItems, 2 SendMessageBatch
receiver: invoked 2, 4 GetItem, 2 SendMessage
waker: invoked 1, 1 DeleteItem, 6 GetItem, 2 PutItem, 2 Query, 1 TransactWriteItems, 1 Decrypt
units: 46 read, 67 write, 6 index`)

	m.emit(m.ignored(1)) // This one pays for looking up the name's routes.
	m.Read()
	m.emit(m.ignored(1))
	wantCounts(t, "an ignored event", m.Read(), `
evaluator: invoked 1, 1 BatchGetItem, 1 BatchWriteItem, 2 PutItem
receiver: invoked 1, 1 GetItem, 1 SendMessage
units: 6 read, 5 write, 0 index`)
}

func TestTheCallsOfAnIdleMinute(t *testing.T) {
	t.Parallel()
	m := deployMetered(t, true)
	m.tenant.CreateTrigger(`{"events": [{"event": "ping"}], "target": {"runtime": "agent", "kind": "task", "id": "1"}}`)
	m.Pass(5 * time.Minute)
	m.Read()
	m.Pass(time.Minute)
	wantCounts(t, "an idle minute", m.Read(), `
deadline: invoked 1, 1 GetItem, 1 PutItem, 13 Query
units: 7.5 read, 1 write, 0 index`)
}

func TestSleepingTriggersCostAnEventNothing(t *testing.T) {
	t.Parallel()
	m := deployMetered(t, false)
	few := m.wakeAmong(0, 2)
	wantCounts(t, "a wake among many triggers", m.wakeAmong(2, onMoto(20, 100)), counts(few))
}
