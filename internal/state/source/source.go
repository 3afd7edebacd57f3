package source

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/access/audit"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/egress"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/platform/mcpclient"
	"github.com/rouse/rouse/internal/platform/names"
)

const collection = "source"

// Source is what anyone in the scope may know of a source. Its name is the serverId of its events.
type Source struct {
	Name            string    `json:"name"`
	Kind            string    `json:"kind"`
	Owner           string    `json:"owner"`
	URL             string    `json:"url,omitzero" doc:"Where a webhook's sender posts, which stays the same until the source is deleted; or else the MCP server's or the polled address, without its query."`
	Queue           string    `json:"queue,omitzero" doc:"The ARN of the queue through which a deployment's subscription, of the kind aws, is read."`
	Command         []string  `json:"command,omitzero" doc:"That of an MCP server on stdio. Only the operator sees it."`
	Hosted          bool      `json:"hosted,omitzero" doc:"The program that embeds Rouse has connected this MCP server."`
	Delivery        string    `json:"delivery,omitzero" enum:"webhook,push,poll"`
	Health          *Health   `json:"health,omitzero" doc:"That of an MCP server or a polled source, or of an AWS subscription when a deadline last waited for it."`
	ClampTimestamps bool      `json:"clampTimestamps"`
	OverlapUntil    time.Time `json:"overlapUntil,omitzero" doc:"Until when an earlier secret is accepted too."`
	CreatedAt       time.Time `json:"createdAt,omitzero" doc:"Only an AWS subscription has none."`
	UpdatedAt       time.Time `json:"updatedAt,omitzero"`
	Polling
	Verification
	Mapping
	Activity
}

// TakesWebhooks reports whether URL is one for a sender to post to.
func (s Source) TakesWebhooks() bool { return kinds[s.Kind].sender != nil && s.URL != "" }

// stored holds no secret, so that listing and planning never have one decrypted.
// Those are in the hook's record, which is all that a delivery reads.
type stored struct {
	Source
	HookID string `json:"hook"`
	// Attachment is set for an MCP server or a polled source.
	Attachment *attachment `json:"attachment,omitzero"`

	// adopts says that the put under way lets the source offer events that it did not poll before.
	adopts bool
}

func (s stored) takesWebhooks() bool { return s.Attachment == nil || s.Attachment.Webhook }

func key(name string) backend.Key { return backend.Key{Collection: collection, ID: name} }

// Service changes and describes sources. The origin that its methods take is
// the address at which senders reach Rouse, with no final slash.
type Service struct {
	Clock backend.Clock
	// Pool and Egress are needed only to reach MCP servers and polled sources.
	Pool   *mcpclient.Pool
	Egress egress.Policy
	// Inlets are the deployment's subscriptions to buses, topics and queues, in all scopes.
	Inlets []Inlet
	// SpreadHooks gives out URLs on several routes, which a gateway can throttle separately.
	SpreadHooks bool
}

func (s Service) now() time.Time { return kv.Instant(s.Clock.Now().UnixMilli()) }

// Put creates a source or replaces its settings.
func (s Service) Put(ctx context.Context, caller auth.Caller, origin, name string, settings Settings) (Source, error) {
	kind, err := kindNamed(settings.Kind)
	if err != nil {
		return Source{}, err
	}
	if err := kind.check(settings); err != nil {
		return Source{}, err
	}
	if err := kind.checkTaken(settings); err != nil {
		return Source{}, err
	}
	var source stored
	err = kv.Retry(ctx, func() (err error) {
		source, err = kind.put(s, ctx, caller, origin, name, settings)
		return err
	})
	if err != nil {
		return Source{}, err
	}
	return s.view(ctx, caller, source, origin)
}

// claim returns the source that the caller is about to put, which may be new.
func (s Service) claim(ctx context.Context, caller auth.Caller, name string) (stored, backend.Version, error) {
	source, version, err := load(ctx, caller.Store, name)
	if err != nil {
		return source, version, err
	}
	if version == backend.Absent {
		if err := checkNewName(name); err != nil {
			return source, version, err
		}
		source = stored{Source: Source{Name: name, Owner: caller.Owner, CreatedAt: s.now()}}
		if source.HookID, err = newHookID(ctx, caller.Store); err != nil {
			return source, version, err
		}
	}
	if source.Hosted {
		return source, version, apperr.New(apperr.Conflict, "the source %q is a client of the program that embeds Rouse; choose another name", name)
	}
	return source, version, mayChange(caller, source)
}

// Get describes one source.
func (s Service) Get(ctx context.Context, caller auth.Caller, origin, name string) (Source, error) {
	source, _, err := find(ctx, s.sourcesOf(caller), name)
	if err != nil {
		return Source{}, err
	}
	return s.view(ctx, caller, source, origin)
}

// List describes the scope's sources by name. Every owner sees them all, as any trigger may name one.
func (s Service) List(ctx context.Context, caller auth.Caller, origin string, page kv.PageRequest) (kv.Page[Source], error) {
	return kv.List(ctx, s.sourcesOf(caller), backend.Range{Collection: collection}, page, func(r backend.Record) (Source, bool, error) {
		source, err := kv.Decode[stored](r)
		if err != nil {
			return Source{}, false, err
		}
		view, err := s.view(ctx, caller, source, origin)
		return view, true, err
	})
}

// Delete removes a source, and with it its address and secrets. Its events stay in the log.
func (s Service) Delete(ctx context.Context, caller auth.Caller, name string) error {
	return kv.Retry(ctx, func() error {
		source, version, err := find(ctx, s.sourcesOf(caller), name)
		if err != nil {
			return err
		}
		if err := mayChange(caller, source); err != nil {
			return err
		}
		writes := []backend.Write{{Op: backend.Delete, Key: key(name), If: version}, kv.Delete(addressKey(name))}
		var jobs []backend.Job
		if source.takesWebhooks() {
			writes = append(append(writes, kv.Delete(hookKey(source.HookID))), forgetActivity(source.HookID)...)
		}
		if source.Attachment != nil {
			jobs = append(jobs, retryUpstreams(name))
		}
		act := audit.Act{At: s.Clock.Now(), Action: "source.deleted", Subject: name, Owner: source.Owner}
		if err := caller.Commit(ctx, backend.Commit{Writes: writes, Jobs: jobs}, act); err != nil {
			return fmt.Errorf("delete source: %w", err)
		}
		if source.Attachment != nil {
			s.Pool.Forget(caller.Scope, name)
		}
		return nil
	})
}

// Subscriptions lists what Rouse has subscribed to at a source.
func (s Service) Subscriptions(ctx context.Context, caller auth.Caller, name string, page kv.PageRequest) (kv.Page[Subscription], error) {
	if _, _, err := find(ctx, s.sourcesOf(caller), name); err != nil {
		return kv.Page[Subscription]{}, err
	}
	return ListSubscriptions(ctx, caller.Store, name, page)
}

// load reads a source. A name that no source can have reads as absent.
func load(ctx context.Context, store backend.Store, name string) (stored, backend.Version, error) {
	if !names.Valid(name) {
		return stored{}, backend.Absent, nil
	}
	return kv.Get[stored](ctx, store, key(name))
}

func allSources(ctx context.Context, store backend.Store) iter.Seq2[stored, error] {
	return kv.Values[stored](ctx, store, backend.Range{Collection: collection, Limit: kv.MaxPageSize})
}

func find(ctx context.Context, store backend.Store, name string) (stored, backend.Version, error) {
	source, version, err := load(ctx, store, name)
	if err == nil && version == backend.Absent {
		err = apperr.New(apperr.NotFound, "there is no source %.200q in this scope", name)
	}
	return source, version, err
}

func mayChange(caller auth.Caller, source stored) error {
	if source.Kind == InletKind {
		return apperr.New(apperr.Conflict, "the source %q is a subscription of the deployment; remove it from the stage's settings, and deploy", source.Name)
	}
	if !caller.Sees(source.Owner) {
		return apperr.New(apperr.Forbidden, "the source %q belongs to another owner; ask them or the operator, or choose another name", source.Name)
	}
	return nil
}

func (s Service) view(ctx context.Context, caller auth.Caller, source stored, origin string) (_ Source, err error) {
	if source.Kind == InletKind {
		return source.viewInlet(ctx, caller.Store)
	}
	if !caller.Operator {
		source.Command = nil
	}
	if source.Attachment != nil {
		if source.Health, err = source.health(ctx, caller.Store); err != nil {
			return Source{}, err
		}
	}
	if !source.takesWebhooks() {
		return source.Source, nil
	}
	source.URL = origin + hookPath(caller.Scope, source.HookID, s.SpreadHooks)
	if !s.Clock.Now().Before(source.OverlapUntil) {
		source.OverlapUntil = time.Time{}
	}
	source.Activity, err = source.activity(ctx, caller.Store)
	return source.Source, err
}
