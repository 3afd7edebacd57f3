// Package approval keeps the changes that agents have asked for and that wait
// for a person. Approving one carries it out, so the agent need not be awake.
package approval

import (
	"context"
	"encoding/json"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/audit"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
)

const (
	collection = "approvals"
	// Patience is how long a request can be decided.
	Patience = 24 * time.Hour
	// kept is how long it can be read. The audit log has it for good.
	kept = 7 * Patience
)

// The statuses of a request.
const (
	Pending = "pending"
	// Approved is one whose change has begun, and is not known to have ended.
	Approved = "approved"
	Done     = "done"
	// Failed is one that was approved, and then refused by its tool.
	Failed  = "failed"
	Denied  = "denied"
	Expired = "expired"
)

// Service stores requests and decisions.
type Service struct {
	Clock backend.Clock
}

// Request is a change that needs a person's consent.
type Request struct {
	ID          string          `json:"approvalId"`
	Status      string          `json:"status" enum:"pending,approved,done,failed,denied,expired"`
	Owner       string          `json:"owner"`
	Agent       string          `json:"agent,omitzero" doc:"Who asked, in the client's own words."`
	Tool        string          `json:"tool"`
	TriggerID   string          `json:"triggerId,omitzero" doc:"The trigger that the call names, if any."`
	Summary     string          `json:"summary" doc:"What would be done, in words."`
	RequestedAt time.Time       `json:"requestedAt"`
	ExpiresAt   time.Time       `json:"expiresAt"`
	DecidedAt   time.Time       `json:"decidedAt,omitzero"`
	Decision    *audit.Approval `json:"decision,omitzero"`
	Error       string          `json:"error,omitzero" doc:"Why the change was refused after all."`
	Result      json.RawMessage `json:"result,omitzero" doc:"The tool's result, if it has at most 4 KiB."`
}

// Detail is a request with the call that it stands for.
type Detail struct {
	Request
	Arguments json.RawMessage `json:"arguments"`
}

// Call is a use of a tool.
type Call struct {
	Tool      string
	Arguments json.RawMessage
	// Target is the caller's own.
	Target *plan.Target
}

type stored struct {
	Request
	Payload  kv.Payload   `json:"arguments"`
	Target   *plan.Target `json:"target,omitzero"`
	Digest   string       `json:"digest"`
	Operator bool         `json:"operator,omitzero"`
	TokenID  string       `json:"tokenId,omitzero"`
	Origin   audit.Origin `json:"origin"`
	// HasTokens says that the call's callback tokens are in a secret record, and that it has their digests here.
	HasTokens bool `json:"hasTokens,omitzero"`
	// BusyUntil keeps a second approval from making the change while the first may still be at it.
	BusyUntil time.Time `json:"busyUntil,omitzero"`

	version backend.Version
}

func key(id string) backend.Key { return backend.Key{Collection: collection, ID: id} }

// write returns the write that stores r, and has r take the version that it will give.
func (r *stored) write() backend.Write {
	w := kv.Put(key(r.ID), r, r.version)
	w.Version, w.Expires = backend.NewVersion(), r.RequestedAt.Add(kept)
	r.version = w.Version
	return w
}

func (s Service) now() time.Time { return kv.Instant(s.Clock.Now().UnixMilli()) }

func (s Service) decode(from backend.Record) (stored, error) {
	r, err := kv.Decode[stored](from)
	r.version = from.Version
	if r.Status == Pending && s.now().After(r.ExpiresAt) {
		r.Status = Expired
	}
	return r, err
}

func (s Service) find(ctx context.Context, caller auth.Caller, id string) (stored, error) {
	unknown := apperr.New(apperr.NotFound, "there is no request for approval %s; list them for their IDs", wording.Quote(id))
	if !isID(id) {
		return stored{}, unknown
	}
	records, err := caller.Store.Get(ctx, key(id))
	if err != nil {
		return stored{}, err
	}
	r, err := s.decode(records[0])
	if err == nil && (r.version == backend.Absent || !caller.Sees(r.Owner)) {
		err = unknown
	}
	return r, err
}

// Get returns a request with its arguments.
func (s Service) Get(ctx context.Context, caller auth.Caller, id string) (Detail, error) {
	r, err := s.find(ctx, caller, id)
	if err != nil {
		return Detail{}, err
	}
	arguments, err := r.Payload.Load(ctx, caller.Store)
	return Detail{r.Request, arguments}, err
}

// List returns the requests that the caller may see, newest first. An empty status picks all.
func (s Service) List(ctx context.Context, caller auth.Caller, status string, page kv.PageRequest) (kv.Page[Request], error) {
	return kv.List(ctx, caller.Store, backend.Range{Collection: collection, Reverse: true}, page, func(from backend.Record) (Request, bool, error) {
		r, err := s.decode(from)
		return r.Request, caller.Sees(r.Owner) && (status == "" || status == r.Status), err
	})
}
