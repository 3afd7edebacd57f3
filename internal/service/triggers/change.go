package triggers

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/audit"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/trigger"
)

// Saved is a trigger that has been given a definition.
type Saved struct {
	Summary
	Planned
	// Unchanged is set if the trigger had that definition already.
	Unchanged bool       `json:"unchanged,omitzero" doc:"The trigger had this definition already."`
	KeepsRuns bool       `json:"keepsRuns,omitzero" doc:"The update matches what the last version did, and takes over its runs, deadlines and count of firings."`
	Discarded *Discarded `json:"discarded,omitzero" doc:"The runs that the update has ended, if any."`
}

// Changed is a trigger that has been paused, resumed or deleted.
type Changed struct {
	Summary
	Discarded *Discarded `json:"discarded,omitzero" doc:"The runs that the change has ended, if any."`
}

// Create starts a trigger. Every event that is accepted after it returns is seen by that trigger.
func (s Service) Create(ctx context.Context, caller auth.Caller, text []byte) (saved Saved, err error) {
	planned, err := s.parse(ctx, caller, text, s.Tails.Glance(caller.Scope, caller.Store))
	if err != nil {
		return saved, err
	}
	var c current
	err = kv.Retry(ctx, func() (err error) {
		if c, err = load(ctx, caller.Store, planned.Definition.TriggerID); err != nil {
			return err
		}
		if c.version != backend.Absent && (!c.status().Ended() || c.wouldWakeTwice(caller, planned)) {
			if saved.Planned, saved.Unchanged, err = c.isRetry(ctx, caller, planned); err != nil {
				return err
			}
			switch {
			case saved.Unchanged:
				return c.announce(ctx, caller.Store)
			case !c.status().Ended():
				return apperr.New(apperr.Conflict, "the trigger %s has another definition; update it, or give this one another triggerId", wording.Quote(c.TriggerID))
			}
		}
		saved = Saved{Planned: planned}
		saved.Warnings = slices.Concat(planned.Warnings, c.reuseWarnings())
		return s.createAnew(ctx, caller, &c, planned, "", false)
	})
	saved.Summary, saved.Warnings = c.summary(), append([]plan.Problem{}, saved.Warnings...)
	return saved, err
}

func same(a, b *plan.Definition) bool { return bytes.Equal(kv.Marshal(a), kv.Marshal(b)) }

func (s Service) define(ctx context.Context, caller auth.Caller, action string, c *current, p Planned, carried bool, also ...backend.Write) error {
	def, store := p.Definition, caller.Store
	c.Version, c.Description, c.Runtime, c.Since = def.Version, def.Description, runtimeOf(def), nil
	c.Carried = carried && !def.Since.IsZero()
	if !def.Since.IsZero() {
		c.Since = new(def.Since.UnixMilli())
	}
	writes, err := s.declare(ctx, store, p, c.Incarnation)
	if err != nil {
		return err
	}
	if err := s.host(ctx, store, def.Target); err != nil {
		return err
	}
	token, err := p.token.Writes(ctx, store, c.Owner, def.Target, s.Clock.Now())
	if err != nil {
		return err
	}
	next := c.Change
	next.Revision++
	memberships, err := s.join(ctx, caller.Scope, p.upstreams, next)
	writes = append(writes, memberships...)
	if err != nil {
		return err
	}
	text := kv.Marshal(def)
	write, err := trigger.Define(ctx, store, c.Change, text)
	if err != nil {
		return err
	}
	details := audit.Details{"version": c.Version, "definitionHash": *eventlog.PayloadHash(string(text))}
	if def.Target != nil {
		details["runtime"] = def.Target.Runtime
	}
	return s.revise(ctx, caller, c, audit.Act{Action: action, Details: details}, slices.Concat(writes, token, also, []backend.Write{write})...)
}

// Update gives a trigger a new version, which keeps the runs unless what matches has changed.
// If the plan names no version, or the present one, the next free number is taken.
func (s Service) Update(ctx context.Context, caller auth.Caller, id string, text []byte) (Saved, error) {
	return s.UpdateIf(ctx, caller, id, Seen{}, text)
}

// UpdateIf is Update for a trigger that must still be as it was seen.
func (s Service) UpdateIf(ctx context.Context, caller auth.Caller, id string, seen Seen, text []byte) (saved Saved, err error) {
	planned, err := s.parseFor(ctx, caller, id, text)
	if err != nil {
		return saved, err
	}
	var next *core.Program
	asked := planned.askedVersion
	var c current
	err = kv.Retry(ctx, func() (err error) {
		if c, err = findLive(ctx, caller, id); err != nil {
			return err
		}
		old, err := trigger.Definition(ctx, caller.Store, c.Change)
		if err != nil {
			return err
		}
		saved.Planned = planned.keeping(c, old)
		def := saved.Definition
		def.Version = old.Version
		refreshDescription(def, old)
		saved.KeepsRuns, saved.Discarded = false, nil
		isNamed := asked != "" && asked != old.Version
		saved.Unchanged = !isNamed && same(old, def)
		if saved.Unchanged {
			return c.announce(ctx, caller.Store)
		}
		if err := seen.check(c); err != nil {
			return err
		}
		if isNamed {
			def.Version, err = asked, c.requireFree(ctx, caller.Store, asked)
		} else {
			def.Version, err = c.nextVersion(ctx, caller.Store)
		}
		if err != nil {
			return err
		}
		if next, err = core.Compile(def); err != nil {
			return err
		}
		saved.KeepsRuns = continues(next, old)
		if !saved.KeepsRuns {
			if saved.Discarded, err = c.countRuns(ctx, caller.Store, s.Clock.Now()); err != nil {
				return err
			}
		}
		// Only a new instant asks for a replay of what has fired. A duration moves without the author's meaning it to.
		return s.replace(ctx, caller, &c, saved.Planned, def.Since.Equal(old.Since) || planned.relative.SinceMs != 0)
	})
	if err == nil && saved.KeepsRuns {
		c, err = c.withInheritedRuns(ctx, caller.Store, next)
	}
	saved.Summary = c.summary()
	return saved, err
}

func continues(next *core.Program, old *plan.Definition) bool {
	program, err := core.Compile(old)
	return err == nil && trigger.Continues(next, program)
}

func (c current) hasVersion(ctx context.Context, store backend.Store, version string) (bool, error) {
	c.Version = version
	_, stored, err := kv.Get[kv.Payload](ctx, store, trigger.DefinitionKey(c.Change))
	return stored != backend.Absent, err
}

func (c current) requireFree(ctx context.Context, store backend.Store, version string) error {
	taken, err := c.hasVersion(ctx, store, version)
	if taken {
		return &apperr.Error{Kind: apperr.Conflict, Pointer: "/version", Message: "the trigger has had the version " + wording.Quote(version) +
			", and is now at " + wording.Quote(c.Version) + "; give a new version, or leave it out"}
	}
	return err
}

func (c current) nextVersion(ctx context.Context, store backend.Store) (string, error) {
	n, _ := strconv.ParseUint(c.Version, 10, 62) // Counting starts again after a version that is no number.
	for n = max(n, 1) + 1; ; n++ {
		version := strconv.FormatUint(n, 10)
		if taken, err := c.hasVersion(ctx, store, version); err != nil || !taken {
			return version, err
		}
	}
}

// Pause stops a trigger from watching, and discards its partial matches.
func (s Service) Pause(ctx context.Context, caller auth.Caller, id string) (Changed, error) {
	return s.setStatus(ctx, caller, id, core.Paused, findLive)
}

// Resume has a paused trigger watch again, from now on.
func (s Service) Resume(ctx context.Context, caller auth.Caller, id string) (Changed, error) {
	return s.setStatus(ctx, caller, id, core.Active, findLive)
}

// Delete ends a trigger. Wakes that it has made are still delivered.
func (s Service) Delete(ctx context.Context, caller auth.Caller, id string) (Changed, error) {
	return s.setStatus(ctx, caller, id, core.Deleted, find)
}

var statusActions = map[core.Status]string{core.Paused: "trigger.paused", core.Active: "trigger.resumed", core.Deleted: "trigger.deleted"}

func (s Service) setStatus(ctx context.Context, caller auth.Caller, id string, status core.Status,
	find func(context.Context, auth.Caller, string) (current, error),
) (changed Changed, err error) {
	var c current
	err = kv.Retry(ctx, func() (err error) {
		if c, err = find(ctx, caller, id); err != nil {
			return err
		}
		if c.Status == status {
			changed.Discarded = nil
			return c.announce(ctx, caller.Store)
		}
		if changed.Discarded, err = c.countRuns(ctx, caller.Store, s.Clock.Now()); err != nil {
			return err
		}
		c.Status = status
		return s.revise(ctx, caller, &c, audit.Act{Action: statusActions[status]})
	})
	changed.Summary = c.summary()
	return changed, err
}

func findLive(ctx context.Context, caller auth.Caller, id string) (current, error) {
	c, err := find(ctx, caller, id)
	if err == nil && c.status().Ended() {
		err = apperr.New(apperr.Conflict, "the trigger %s has ended as %s; create it again to start anew", wording.Quote(id), c.status())
	}
	return c, err
}
