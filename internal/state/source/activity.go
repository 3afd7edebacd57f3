package source

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
)

// UnreadAttribute is the attribute in which an event says what could not be read of it.
const UnreadAttribute = "unread"

// NoteEvery is how often a hook's accepted deliveries are noted, by each process, and how often a flood of refusals is.
const NoteEvery = time.Minute

const (
	maxCauses, maxCauseLength = 10, 300
	// Refusals are noted at once while their bucket has tokens, of which it gains one each NoteEvery.
	// A cause that is already listed may use only half, so that a flood of it leaves room for a new one.
	refusalTokens = 2 * maxCauses
	// activityLasts also removes a record that was written as its source was deleted.
	activityLasts = 365 * 24 * time.Hour
	// maxPagesAfterNote bounds the search of the log for events that came after the last note.
	maxPagesAfterNote = 96
)

// Activity is what has come to a source's URL.
type Activity struct {
	LastEvent *LastEvent `json:"lastEvent,omitzero" doc:"The last event that the source's URL has accepted."`
	Refusals  []Refusal  `json:"refusals,omitzero" doc:"Why deliveries were refused: the last 10 causes, the latest first."`
}

// LastEvent describes an accepted event.
type LastEvent struct {
	Name       string    `json:"name"`
	EventID    string    `json:"eventId,omitzero"`
	ReceivedAt time.Time `json:"receivedAt"`
	Unread     string    `json:"unread,omitzero" doc:"What could not be read of it."`
}

// Refusal stands for the deliveries that were refused for one cause.
type Refusal struct {
	Cause   string    `json:"cause"`
	FirstAt time.Time `json:"firstAt"`
	LastAt  time.Time `json:"lastAt"`
	Count   int       `json:"count" doc:"The least that there have been. Of a flood, only one a minute is counted."`
}

type refusalRecord struct {
	Refusals []Refusal `json:"refusals"`
	// FullAt is when the bucket will have all its tokens again.
	FullAt time.Time `json:"fullAt"`
}

func refusalsKey(hookID string) backend.Key {
	return backend.Key{Collection: "hook-refusals", ID: hookID}
}

func lastEventKey(hookID string) backend.Key {
	return backend.Key{Collection: "hook-accepted", ID: hookID}
}

// forgetActivity returns the writes that remove a hook's activity.
func forgetActivity(hookID string) []backend.Write {
	return []backend.Write{kv.Delete(refusalsKey(hookID)), kv.Delete(lastEventKey(hookID))}
}

// NoteRefusal records why a delivery was refused. The bucket is in the record, so the bound on writes holds across processes.
func NoteRefusal(ctx context.Context, store backend.Store, hookID, cause string, now time.Time) error {
	cause, now = wording.Truncate(cause, maxCauseLength), kv.Instant(now.UnixMilli())
	return kv.Retry(ctx, func() error {
		record, version, err := kv.Get[refusalRecord](ctx, store, refusalsKey(hookID))
		if err != nil {
			return err
		}
		refusal, tokens := Refusal{Cause: cause, FirstAt: now}, refusalTokens
		if i := slices.IndexFunc(record.Refusals, func(r Refusal) bool { return r.Cause == cause }); i >= 0 {
			refusal, tokens = record.Refusals[i], refusalTokens/2
			record.Refusals = slices.Delete(record.Refusals, i, i+1)
		}
		spent := max(record.FullAt.Sub(now), 0) + NoteEvery
		if spent > time.Duration(tokens)*NoteEvery {
			return nil
		}
		refusal.LastAt, refusal.Count, record.FullAt = now, refusal.Count+1, now.Add(spent)
		record.Refusals = slices.Insert(record.Refusals[:min(len(record.Refusals), maxCauses-1)], 0, refusal)
		write := kv.Put(refusalsKey(hookID), record, version)
		write.Expires = now.Add(activityLasts)
		return store.Commit(ctx, backend.Commit{Writes: []backend.Write{write}})
	})
}

// NoteAccepted records a hook's event. Its caller may skip those of the next NoteEvery, which readers find in the log.
func NoteAccepted(ctx context.Context, store backend.Store, hookID string, e lane.Event, now time.Time) error {
	write := kv.Put(lastEventKey(hookID), LastEvent{e.Name, e.ID, kv.Instant(now.UnixMilli()), unreadIn(e.Attributes)}, backend.Any)
	write.Expires = now.Add(activityLasts)
	return store.Commit(ctx, backend.Commit{Writes: []backend.Write{write}})
}

func unreadIn(attributes []byte) string { return gjson.GetBytes(attributes, UnreadAttribute).Str }

// activity reads what has come to a source's URL.
func (s stored) activity(ctx context.Context, store backend.Store) (a Activity, err error) {
	records, err := store.Get(ctx, refusalsKey(s.HookID), lastEventKey(s.HookID))
	if err != nil {
		return a, fmt.Errorf("read a source's activity: %w", err)
	}
	refused, err := kv.Decode[refusalRecord](records[0])
	if err != nil {
		return a, err
	}
	a.Refusals = refused.Refusals
	a.LastEvent, err = kv.Decode[*LastEvent](records[1])
	if err != nil || a.LastEvent == nil {
		return a, err
	}
	return a, a.LastEvent.catchUp(ctx, store, s.Name)
}

// catchUp moves on to the source's last event in the log. None came later than NoteEvery after the note, or it would have been noted.
func (last *LastEvent) catchUp(ctx context.Context, store backend.Store, source string) error {
	const clockSkew = 5 * time.Second
	from, to := eventlog.PositionAt(last.ReceivedAt.UnixMilli()), last.ReceivedAt.Add(NoteEvery+clockSkew).UnixMilli()
	pages := 0
	for page, err := range eventlog.New(store, store).From(ctx, from) {
		pages++
		if err != nil || page.At > to || pages > maxPagesAfterNote {
			return err
		}
		for item := range page.Items(from) {
			if item.Source == source {
				*last = LastEvent{item.Name, item.ID, kv.Instant(page.At), unreadIn(item.Attributes)}
			}
		}
	}
	return nil
}
