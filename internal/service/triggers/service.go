package triggers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/audit"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/access/quota"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/explain"
	"github.com/rouse/rouse/internal/state/endpoint"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/state/trigger"
)

const (
	collection  = "triggers"
	jobAnnounce = "trigger.announce"
	// announceAfter gives the evaluator time to take the change, and to withdraw the job.
	announceAfter = 5 * time.Second
)

// JobKinds are those that Announcer handles.
var JobKinds = []string{jobAnnounce}

// Service is what owners do with triggers. A plan that is refused gives a *plan.Error.
type Service struct {
	Clock backend.Clock
	// Retention is that of the event log. The default is 30 days.
	Retention time.Duration
	// HasEvaluator says that semantic nodes have a model to ask.
	HasEvaluator bool
	Quota        *quota.Meter
	// Tails, unless nil, makes the creation of many triggers cheaper.
	Tails *explain.Tails
	// Sources and Upstreams may be left out for a scope that has no MCP source.
	Sources   source.Service
	Upstreams Upstreams
	// Hosted names the runtimes that are functions of this program.
	Hosted []string
	// Grants are the destinations other than webhooks that runtimes may name.
	Grants []endpoint.Grant
}

func (s Service) logStart() time.Time {
	return s.Clock.Now().Add(-cmp.Or(s.Retention, eventlog.DefaultRetention))
}

// desired is what the owner has last asked for.
type desired struct {
	lane.Change
	Description string `json:"description,omitzero"`
	Runtime     string `json:"runtime,omitzero"`
	// Relative has the durations from which the definition's since and expiresAt were resolved.
	Relative plan.Relative `json:"relative,omitzero"`
	// Group is set by Apply.
	Group     string    `json:"group,omitzero"`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// current is a trigger as it stands: the desired state, and the state that the evaluator has reached.
type current struct {
	desired
	version backend.Version
	state   trigger.State
}

func desiredKey(id string) backend.Key { return backend.Key{Collection: collection, ID: id} }

func load(ctx context.Context, store backend.Store, id string) (c current, err error) {
	if c.desired, c.version, err = kv.Find[desired](ctx, store, desiredKey(id)); err != nil || c.version == backend.Absent {
		return c, err
	}
	c.state, _, err = kv.Get[trigger.State](ctx, store, trigger.StateKey(trigger.Key(id)))
	return c, err
}

// find is load for a trigger that must exist and be the caller's to see.
func find(ctx context.Context, caller auth.Caller, id string) (current, error) {
	c, err := load(ctx, caller.Store, id)
	if err == nil && (c.version == backend.Absent || !caller.Sees(c.Owner)) {
		err = apperr.New(apperr.NotFound, "there is no trigger %s; list the triggers for their IDs", wording.Quote(id))
	}
	return c, err
}

// isPending reports whether the last change has yet to take effect.
func (c current) isPending() bool { return c.state.Change.Revision < c.Revision }

// isRunning reports whether the state is that of the version that was last asked for.
func (c current) isRunning() bool {
	return c.state.Change.Incarnation == c.Incarnation && c.state.Change.Version == c.Version
}

func (c current) status() core.Status {
	if c.isRunning() && c.state.Run.Status.Ended() && c.Status != core.Deleted {
		return c.state.Run.Status
	}
	return c.Status
}

// revise makes the next revision of c, which the caller has edited, and returns once that is in the lane.
func (s Service) revise(ctx context.Context, caller auth.Caller, c *current, act audit.Act, also ...backend.Write) error {
	c.Revision++
	c.UpdatedAt = kv.Instant(s.Clock.Now().UnixMilli())
	if c.CreatedAt.IsZero() {
		c.CreatedAt = c.UpdatedAt
	}
	act.At, act.Subject, act.Owner = s.Clock.Now(), c.TriggerID, c.Owner
	act.Author = caller.Author()
	commit := backend.Commit{Writes: append(also, kv.Put(desiredKey(c.TriggerID), c.desired, c.version), act.Write())}
	err := lane.CommitChange(ctx, caller.Store, commit, c.Change, backend.Job{
		ID: trigger.AnnouncementID(c.Change), Kind: jobAnnounce, At: c.UpdatedAt.Add(announceAfter), Body: kv.Marshal(c.Change), Role: backend.Backstop,
	})
	if err != nil {
		return fmt.Errorf("store trigger: %w", err)
	}
	return nil
}

// announce makes sure that the last change is in the lane, since an earlier call may have died before it was.
func (c current) announce(ctx context.Context, store backend.Store) error {
	if !c.isPending() {
		return nil
	}
	return lane.Send(ctx, store, lane.Message{Change: &c.Change})
}

// Announcer sends the changes that have not taken effect in time.
type Announcer struct {
	Backend backend.Backend
}

// HandleJob sends the job's change. One that comes twice is ignored.
func (a Announcer) HandleJob(ctx context.Context, scope string, job backend.Job) error {
	var change lane.Change
	if err := json.Unmarshal(job.Body, &change); err != nil {
		return fmt.Errorf("read trigger change: %w", err)
	}
	return lane.Send(ctx, a.Backend.Scope(scope), lane.Message{Change: &change})
}
