package evaluator_test

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/stage/evaluator"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

// parkFinish starts a job, and has the message with its end parked. Calling mend makes that readable.
func parkFinish(t *testing.T) (s *service.Service, path string, mend func()) {
	s = service.Start(t)
	s.CreateTrigger(unfinished("late", ""))
	s.Emit(event("started", "s", 1))
	s.Advance(4 * time.Minute)
	s.PauseWork()
	s.Emit(`{"name": "finished", "data": {"job": 1, "log": "` + strings.Repeat("line ", 100_000) + `"}}`)
	store := s.Backend.Scope("default")
	for _, item := range s.Dump() {
		if blob := item.Blob; blob != nil {
			must(t, store.DeleteBlob(t.Context(), blob.Name))
			mend = func() { must(t, store.PutBlob(t.Context(), blob.Name, blob.Content, time.Time{})) }
		}
	}
	s.ResumeWork()
	for range evaluator.MaxDeliveries {
		s.Advance(time.Minute)
	}
	wantFired(t, s, "late")
	parked := s.Items("/v1/parked")
	if len(parked) != 1 {
		t.Fatalf("parked: %v", parked)
	}
	return s, "/v1/parked/" + parked[0].Get("id").Str, mend
}

func TestAParkedMessageThatIsReplayedInTimeStillCancels(t *testing.T) {
	s, path, mend := parkFinish(t)
	s.Post(path+"/replay", nil).Refused(http.StatusConflict, "still cannot be read")
	s.Tenant("default", "alice").Post(path+"/replay", nil).Refused(http.StatusForbidden, "operator")
	mend()
	s.PauseWork()
	s.Post(path+"/replay", nil).Want(http.StatusAccepted)
	s.Post(path+"/replay", nil).Want(http.StatusAccepted)
	s.ResumeWork()
	s.Advance(time.Hour)
	wantFired(t, s, "late")
	if len(s.Items("/v1/parked")) != 0 || len(s.Items("/v1/events?name=finished")) != 1 {
		t.Error("the message did not count exactly once")
	}
}

func TestADiscardedMessageLeavesAGap(t *testing.T) {
	s, path, _ := parkFinish(t)
	s.Delete(path).Want(http.StatusNoContent)
	s.Delete(path).Refused(http.StatusNotFound)
	s.Advance(eventlog.MaxHold)
	wantFired(t, s, "late", "s")
	wantGaps(t, s, `["message_parked"]`)
}

// crashed reports many crashes of each batch that starts with the event "suspect".
type crashed struct{ backend.Handler }

func (h crashed) HandleMessages(ctx context.Context, scope string, messages []backend.Message) (int, error) {
	if bytes.Contains(messages[0].Body, []byte("suspect")) {
		messages = slices.Clone(messages)
		messages[0].Crashes = 20
	}
	return h.Handler.HandleMessages(ctx, scope, messages)
}

func TestCrashesParkAMessageOnlyIfNoDeadlineCouldHaveCausedThem(t *testing.T) {
	for name, c := range map[string]struct {
		// The trigger waits for a subscription from minute 5 to minute 10, unless its clauses name another source.
		source        string
		seen, crashAt time.Duration
		parked        int
	}{
		"nothing is due":           {crashAt: time.Minute, parked: 1},
		"a deadline is due":        {source: `"serverId": "ci", `, crashAt: 6 * time.Minute},
		"a deadline's wait is due": {seen: 6 * time.Minute, crashAt: 12 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			s := subscribe(t, service.WrapWorker(func(h backend.Handler) backend.Handler { return crashed{h} }))
			s.enqueue("stuck")
			ci := s.Source("ci", "standard-webhooks")
			s.CreateTrigger(strings.ReplaceAll(unfinished("late", ""), `"event": `, c.source+`"event": `))
			ci.Standard("s", s.Now(), []byte(event("started", "s", 1))).Want(http.StatusAccepted)
			s.Advance(c.seen)
			s.PauseWork()
			s.Clock.Advance(c.crashAt - c.seen)
			s.Emit(`{"name": "suspect"}`)
			s.ResumeWork()
			s.Settle()
			if parked, logged := len(s.Items("/v1/parked")), len(s.Items("/v1/events?name=suspect")); parked != c.parked || logged != 1-c.parked {
				t.Errorf("%d messages are parked and %d logged, want %d parked", parked, logged, c.parked)
			}
		})
	}
}
