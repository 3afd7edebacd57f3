package subscriber_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/testing/testkit/githubapi"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

// refusingStore fails each send to a lane while refuse is set.
type refusingStore struct {
	backend.Store
	refuse *atomic.Bool
}

func (s refusingStore) Send(ctx context.Context, lane string, body []byte) error {
	if s.refuse.Load() {
		return errors.New("the queue is down")
	}
	return s.Store.Send(ctx, lane, body)
}

// startTwoSources returns a service with a webhook and a polled source on one repository. For each
// event it has a trigger of that name which names no source, and one that reads the polled source.
func startTwoSources(t *testing.T, refuse *atomic.Bool, events ...string) (rig, *githubapi.Server, service.Sender) {
	r := rig{Service: service.Start(t, service.WrapStore(func(s backend.Store) backend.Store { return refusingStore{s, refuse} })), t: t}
	gh := githubapi.Start(t, r.Now)
	r.watch(events...)
	hook := r.Source("hook", "github")
	r.Put("/v1/sources/ci", gh.Settings()).Want(http.StatusOK)
	for _, event := range events {
		r.CreateTrigger(fmt.Sprintf(`{"conditionOnly": true, "events": [{"event": %q, "serverId": "ci"}]}`, event))
	}
	r.Settle()
	return r, gh, hook
}

func pullDelivery(action string, at time.Time) []byte {
	return fmt.Appendf(nil, `{"action": %q, "number": 1, "repository": {"full_name": "octo/app"},
		"pull_request": {"closed_at": %q, "updated_at": %[2]q}}`, action, at.Format(time.RFC3339))
}

func TestADeliveryThatComesLongAfterItsPolledCopyCountsOnce(t *testing.T) {
	events := []string{"github.pull_request.opened", "github.pull_request.closed", "github.pull_request.reopened"}
	r, gh, hook := startTwoSources(t, new(atomic.Bool), events...)
	gh.Open(1, "a")
	gh.Close(1)
	gh.Reopen(1)
	happened := r.Now()
	r.Advance(gitHubInterval)
	r.Skip(48 * time.Hour)
	r.Settle()

	// This is another closing, which no poll has seen yet.
	hook.GitHub("pull_request", "again", pullDelivery("closed", r.Now())).Want(http.StatusAccepted)
	r.Settle()
	r.wantFirings(events[1], 2)
	for _, action := range []string{"opened", "closed", "reopened"} {
		hook.GitHub("pull_request", action, pullDelivery(action, happened)).Want(http.StatusAccepted)
	}
	r.Settle()
	for i, want := range []int{1, 2, 1} {
		r.wantFirings(events[i], want)
	}
}

func TestACopyThatWasNotStoredDoesNotHideItsTwin(t *testing.T) {
	const closed = "github.pull_request.closed"
	var refuse atomic.Bool
	r, gh, hook := startTwoSources(t, &refuse, closed)
	gh.Open(1, "a")
	gh.Close(1)
	delivery := pullDelivery("closed", r.Now())
	refuse.Store(true)
	if answer := hook.GitHub("pull_request", "1", delivery); answer.Status < http.StatusInternalServerError {
		t.Fatalf("the delivery got %d", answer.Status)
	}
	refuse.Store(false)
	r.Advance(gitHubInterval)
	r.wantFirings(closed, 1)

	hook.GitHub("pull_request", "1", delivery).Want(http.StatusAccepted)
	r.Settle()
	r.wantFirings(closed, 1)
}
