package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/poll/github"
)

const (
	// happeningsKeptFor lets a source that has been down for weeks catch up.
	happeningsKeptFor = eventlog.DefaultRetention
	maxHappenings     = 50
	// maxSkew is how far apart the dates of two copies may be.
	maxSkew = 10 * time.Minute
)

// happening is one thing that has happened at GitHub, of which each webhook and each poll can bring a copy.
type happening struct {
	span
	// Twins has the copies in the order in which they came.
	Twins []twin `json:"twins"`
}

// span is the time within which something happened, in milliseconds. A delivery can come long after that.
type span struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

func (s span) overlaps(other span) bool {
	return max(s.From, other.From)-min(s.To, other.To) <= maxSkew.Milliseconds()
}

type twin struct {
	Source string `json:"source"`
	Polled bool   `json:"polled,omitzero"`
	ID     string `json:"id"`
}

// PairTwins makes the copies of a happening count once. Those of one source get the same ID, so that the log
// keeps one. Those of all sources get the same Happening, so that the log marks all but one, which
// only a clause that names their source then takes.
//
// GitHub gives the copies no common ID, and their dates can differ. So copies with the same subject are
// paired off one to one, which also keeps apart two happenings that are alike, such as two closings.
func PairTwins(ctx context.Context, store backend.Store, now time.Time, events []lane.Event) error {
	for i, e := range events {
		subject := github.Subject(e)
		if subject == "" {
			continue
		}
		key := backend.Key{Collection: "source-twins", ID: subject}
		latest := *cmp.Or(e.Time, new(now.UnixMilli()))
		when := span{github.Earliest(e, latest), latest}
		var twins []twin
		err := kv.Retry(ctx, func() error {
			known, version, err := kv.Get[[]happening](ctx, store, key)
			if err != nil {
				return err
			}
			known, twins = addTwin(known, twin{e.Source, github.WasPolled(e), e.ID}, when)
			write := kv.Put(key, known[max(0, len(known)-maxHappenings):], version)
			write.Expires = now.Add(happeningsKeptFor)
			return store.Commit(ctx, backend.Commit{Writes: []backend.Write{write}})
		})
		if err != nil {
			return fmt.Errorf("pair event: %w", err)
		}
		events[i].ID = twins[slices.IndexFunc(twins, func(t twin) bool { return t.Source == e.Source })].ID
		events[i].Happening = kv.Digest(twins[0].Source, twins[0].ID)
	}
	return nil
}

// addTwin finds a copy's happening, or starts one, and returns all the copies of that.
func addTwin(known []happening, t twin, when span) ([]happening, []twin) {
	if i := slices.IndexFunc(known, func(h happening) bool { return slices.Contains(h.Twins, t) }); i >= 0 {
		return known, known[i].Twins
	}
	i := slices.IndexFunc(known, func(h happening) bool { return h.lacks(t, when) })
	if i < 0 {
		known, i = append(known, happening{span: when}), len(known)
	}
	known[i].Twins = append(known[i].Twins, t)
	return known, known[i].Twins
}

// lacks reports whether t could be a copy of h that has not yet arrived.
func (h happening) lacks(t twin, when span) bool {
	isNear := h.overlaps(when)
	sameSource := slices.DeleteFunc(slices.Clone(h.Twins), func(other twin) bool { return other.Source != t.Source })
	if len(sameSource) == 0 {
		return isNear
	}
	// A delivery from well before a polled happening told of an earlier one.
	return len(sameSource) == 1 && sameSource[0].Polled != t.Polled && (!t.Polled || isNear || h.To > when.To)
}

// pollsWebhookEvents reports whether polling the source gives events that a webhook can bring too.
func (s Source) pollsWebhookEvents() bool {
	return s.Kind == GitHub && len(s.Repositories) > 0 && !slices.Equal(s.Events, []string{github.StatusEvent})
}

// isGitHubPolled reports whether any of a scope's sources polls for such events.
func isGitHubPolled(ctx context.Context, store backend.Store) (bool, error) {
	for source, err := range allSources(ctx, store) {
		if err != nil || source.pollsWebhookEvents() {
			return err == nil, err
		}
	}
	return false, nil
}

// pairOtherHooks has the scope's other GitHub webhooks pair their events from now on. Until then, that would only cost them a write for each.
func pairOtherHooks(ctx context.Context, store backend.Store, polled string) error {
	for source, err := range allSources(ctx, store) {
		if err != nil {
			return err
		}
		if source.Kind != GitHub || !source.takesWebhooks() || source.Name == polled {
			continue
		}
		hook, version, err := loadHook(ctx, store, source.HookID)
		if err == nil && version != backend.Absent && !hook.Polled {
			hook.Polled = true
			write := kv.Put(hookKey(source.HookID), hook, version)
			write.Secret = true
			err = store.Commit(ctx, backend.Commit{Writes: []backend.Write{write}})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
