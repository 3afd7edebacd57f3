package wake

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/platform/longpoll"
	"github.com/rouse/rouse/internal/platform/metrics"
)

// Latest is the cursor from which Follow gives only the wakes that are yet to be made.
const Latest = "latest"

// MaxCounted is where the counts of a Backlog stop.
const MaxCounted = 10_000

// Service shows wakes, sends them again, and lends them to those who claim them.
type Service struct {
	Clock backend.Clock
	// Metrics is told of claimed wakes that become dead letters. It may be nil.
	Metrics metrics.Metrics
	// MaxEnvelopeBytes, unless zero, is the size past which events' data is left out of an envelope.
	MaxEnvelopeBytes int
}

// Filter picks wakes. A field that is left zero picks all.
type Filter struct {
	TriggerID string
	Status    string
	Runtime   string
	// Since leaves out wakes that were due before it.
	Since time.Time
	// Text holds words, each of which must be part of the wake's ID, its trigger's ID or its target, in any case.
	Text string
}

func (f Filter) check() error {
	if !slices.Contains([]string{"", Queued, Failing, Held, Delivered, DeadLetter}, f.Status) {
		return apperr.New(apperr.Invalid, "status must be %s, %s, %s, %s or %s", Queued, Failing, Held, Delivered, DeadLetter)
	}
	return nil
}

// picks applies as much of the filter as an entry can answer.
func (f Filter) picks(caller auth.Caller, e Entry) bool {
	return caller.Sees(e.Owner) &&
		(f.Status != Failing || e.Failing) &&
		(f.TriggerID == "" || f.TriggerID == e.TriggerID) &&
		(f.Runtime == "" || f.Runtime == e.Runtime) &&
		(f.Since.IsZero() || e.DueAt >= f.Since.UnixMilli())
}

func (f Filter) view(caller auth.Caller, r backend.Record) (Wake, bool, error) {
	if !kv.MayMatch(f.TriggerID+" "+f.Runtime+" "+f.Text, r.Value) {
		return Wake{}, false, nil
	}
	w, err := kv.Decode[Wake](r)
	return w, f.admits(caller, w), err
}

func (f Filter) admits(caller auth.Caller, w Wake) bool {
	return f.picks(caller, w.entry(0)) &&
		(f.Status == "" || w.has(f.Status)) &&
		kv.MatchesSearch(f.Text, w.ID, w.TriggerID, w.Target.Runtime, w.Target.Kind, w.Target.ID)
}

// List returns wakes, newest first. Failing ones come in the order of their targets.
func (Service) List(ctx context.Context, caller auth.Caller, f Filter, page kv.PageRequest) (kv.Page[Wake], error) {
	if err := f.check(); err != nil {
		return kv.Page[Wake]{}, err
	}
	// A whole ID is looked up, since a search could take many requests to reach an old wake.
	if w, err := find(ctx, caller, strings.TrimSpace(f.Text)); err == nil && f.admits(caller, w.Wake) {
		return kv.Page[Wake]{Items: []Wake{w.Wake}}, nil
	}
	if f.Status != DeadLetter && f.Status != Failing {
		all := backend.Range{Collection: stateCollection, Reverse: true}
		return kv.List(ctx, caller.Store, all, page, func(r backend.Record) (Wake, bool, error) { return f.view(caller, r) })
	}
	return kv.List(ctx, caller.Store, backend.Range{Collection: indexes[f.Status], Reverse: true}, page, func(r backend.Record) (Wake, bool, error) {
		e, err := kv.Decode[Entry](r)
		if err != nil || !f.picks(caller, e) {
			return Wake{}, false, err
		}
		s, _, err := loadState(ctx, caller.Store, e.Order)
		return s.Wake, f.admits(caller, s.Wake), err
	})
}

// FollowPage is the wakes that follow a cursor.
type FollowPage struct {
	Items  []Wake `json:"items"`
	Cursor string `json:"cursor" doc:"Pass as cursor to get the wakes after these, now or later."`
	More   bool   `json:"more" doc:"Whether there may be more already."`
}

// Await is Follow as a long poll: for up to the limit, it waits for there to be a wake to give.
func (s Service) Await(ctx context.Context, caller auth.Caller, f Filter, page kv.PageRequest, limit time.Duration) (followed FollowPage, err error) {
	err = longpoll.Until(ctx, caller.Store, []backend.Key{{Collection: stateCollection}}, limit, func() (_ bool, err error) {
		followed, err = s.Follow(ctx, caller, f, page)
		page.Cursor = followed.Cursor
		return len(followed.Items) > 0 || followed.More, err
	})
	return followed, err
}

// Follow returns wakes in the order in which they were made, from the first,
// from Latest, or from the cursor of an earlier FollowPage. It misses none.
func (Service) Follow(ctx context.Context, caller auth.Caller, f Filter, page kv.PageRequest) (FollowPage, error) {
	followed := FollowPage{Items: []Wake{}, Cursor: page.Cursor}
	if err := f.check(); err != nil {
		return followed, err
	}
	r := backend.Range{Collection: stateCollection}
	switch _, err := strconv.ParseUint(page.Cursor, 16, 64); {
	case page.Cursor == "" || page.Cursor == Latest:
		followed.Cursor = "0"
	case err != nil:
		return followed, apperr.New(apperr.Invalid, "cursor must be %q, or one that this feed gave", Latest)
	default:
		r.From = kv.After(page.Cursor)
	}
	if page.Cursor == Latest {
		newest, err := caller.Store.Range(ctx, backend.Range{Collection: stateCollection, Reverse: true, Limit: 1})
		if err != nil {
			return followed, fmt.Errorf("find newest wake: %w", err)
		}
		if len(newest) > 0 {
			followed.Cursor = newest[0].Key.ID
		}
		return followed, nil
	}
	found, err := kv.List(ctx, caller.Store, r, kv.PageRequest{Limit: page.Limit}, func(r backend.Record) (Wake, bool, error) {
		followed.Cursor = r.Key.ID
		return f.view(caller, r)
	})
	followed.Items, followed.More = found.Items, found.NextCursor != nil
	return followed, err
}

// Get returns a wake's activation envelope.
func (s Service) Get(ctx context.Context, caller auth.Caller, id string) (Envelope, error) {
	return s.GetFrom(ctx, caller, id, 0)
}

// GetFrom is Get without the data of the events before an index, which leaves room for that of the rest.
func (s Service) GetFrom(ctx context.Context, caller auth.Caller, id string, dataFrom int) (Envelope, error) {
	w, err := find(ctx, caller, id)
	if err != nil {
		return Envelope{}, err
	}
	envelope, err := w.envelope(ctx, caller.Store, w.Wake, dataFrom, s.MaxEnvelopeBytes)
	if err != nil {
		return Envelope{}, err
	}
	envelope.Wake.NextAttemptAt = w.NextAttemptAt
	envelope.Wake.WaitsFor, err = ahead(ctx, caller, w)
	return envelope, err
}

// found is a wake that was asked for by its ID.
type found struct {
	content
	state
}

func find(ctx context.Context, caller auth.Caller, id string) (found, error) {
	unknown := apperr.New(apperr.NotFound, "you have no wake %.80q; see the list of wakes", id)
	if len(id) != idBytes || !utf8.ValidString(id) {
		return found{}, unknown
	}
	c, _, err := kv.Get[content](ctx, caller.Store, contentKey(id))
	if err != nil {
		return found{}, err
	}
	s, _, err := kv.Get[state](ctx, caller.Store, stateKey(c.Order))
	if err == nil && (s.ID != id || !caller.Sees(s.Owner)) {
		err = unknown
	}
	return found{c, s}, err
}

// Backlog counts the wakes that have not been delivered.
type Backlog struct {
	Queued      int `json:"queued" doc:"Counted up to 10,000."`
	Failing     int `json:"failing,omitzero" doc:"Those of the queued that wait for a retry."`
	Held        int `json:"held" doc:"Those past their trigger's wake budget. Counted up to 10,000."`
	DeadLetters int `json:"deadLetters" doc:"Without those that were discarded. Counted up to 10,000."`
}

// Backlog counts the caller's undelivered wakes.
func (Service) Backlog(ctx context.Context, caller auth.Caller) (b Backlog, err error) {
	if b.Queued, b.Failing, err = count(ctx, caller, queueCollection); err != nil {
		return b, err
	}
	if b.Held, _, err = count(ctx, caller, heldCollection); err != nil {
		return b, err
	}
	b.DeadLetters, _, err = count(ctx, caller, deadCollection)
	return b, err
}

func count(ctx context.Context, caller auth.Caller, collection string) (all, failing int, err error) {
	records, err := caller.Store.Range(ctx, backend.Range{Collection: collection, Limit: MaxCounted})
	if err != nil {
		return 0, 0, fmt.Errorf("count wakes: %w", err)
	}
	for _, r := range records {
		e, err := kv.Decode[Entry](r)
		if err != nil {
			return 0, 0, err
		}
		if !caller.Sees(e.Owner) || e.Discarded {
			continue
		}
		all++
		if e.Failing {
			failing++
		}
	}
	return all, failing, nil
}
