package eventlog

import (
	"context"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/lane"
)

// identities has a record for each ID that a sender has given, which holds the event's position.
const identities = "event-ids"

// maxPlainIDBytes is the size up to which a source and an ID are put in a key unhashed.
const maxPlainIDBytes = 100

// identityKey puts the ID itself in the key where it can. Many senders' IDs ascend, so a commit
// then changes only a few pages of the store's index. With digests it would change one for each event.
func identityKey(e lane.Event) backend.Key {
	if e.Arguments != "" || len(e.Source)+len(e.ID) > maxPlainIDBytes || !utf8.ValidString(e.Source) || !utf8.ValidString(e.ID) {
		return digestKey(e)
	}
	return backend.Key{Collection: identities, ID: strconv.Itoa(len(e.Source)) + ":" + e.Source + e.ID}
}

// digestKey lets an event come once through each subscription. Before format 3, every identity had such a key.
func digestKey(e lane.Event) backend.Key {
	if e.Arguments != "" {
		return backend.Key{Collection: identities, ID: kv.Digest(e.Source, e.ID, e.Name, e.Arguments)}
	}
	return backend.Key{Collection: identities, ID: kv.Digest(e.Source, e.ID)}
}

// IdentityKeys returns the records that Append reads to tell which of the events are new.
func IdentityKeys(events []lane.Event) []backend.Key { return keysOf(events, identityKey) }

func keysOf(events []lane.Event, keyOf func(lane.Event) backend.Key) []backend.Key {
	keys := make([]backend.Key, 0, len(events))
	for _, e := range events {
		if e.ID != "" {
			keys = append(keys, keyOf(e))
		}
	}
	return keys
}

func (w *Writer) withoutDuplicates(ctx context.Context, events []lane.Event, now int64) ([]lane.Event, error) {
	keys := IdentityKeys(events)
	n := len(keys)
	if now < w.DigestsUntil {
		keys = append(keys, keysOf(events, digestKey)...)
	}
	records, err := w.area.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	taken := make(map[string]bool, n)
	for i, stored := range records {
		if stored.Version != backend.Absent {
			taken[keys[i%n].ID] = true
		}
	}
	fresh := make([]lane.Event, 0, len(events))
	for _, e := range events {
		if e.ID == "" {
			fresh = append(fresh, e)
			continue
		}
		key := keys[0].ID
		keys = keys[1:]
		generated, err := w.hasGenerated(ctx, e)
		if err != nil {
			return nil, err
		}
		if !taken[key] && !generated {
			fresh, taken[key] = append(fresh, e), true
		}
	}
	return fresh, nil
}

// hasGenerated reports whether e repeats an event that the log named. Such an
// ID spells its position, and so needs no record of its own.
func (w *Writer) hasGenerated(ctx context.Context, e lane.Event) (bool, error) {
	position, ok := generatedPosition(e.ID)
	if !ok {
		return false, nil
	}
	item, ok, err := w.Find(ctx, position)
	return ok && item.ID == e.ID && item.Source == e.Source, err
}

// positionOf returns the position of the event with a sender's ID, for as long as the log de-duplicates on that ID.
func positionOf(ctx context.Context, from kv.Reader, source, id string) (position uint64, ok bool, err error) {
	e := lane.Event{ID: id, Source: source}
	for _, key := range []backend.Key{identityKey(e), digestKey(e)} {
		position, version, err := kv.Get[uint64](ctx, from, key)
		if err != nil || version != backend.Absent {
			return position, err == nil, err
		}
	}
	return 0, false, nil
}

// LoggedAt returns when the event with a sender's ID arrived, for as long as the log de-duplicates on that ID.
func LoggedAt(ctx context.Context, records kv.Reader, source, id string) (at time.Time, ok bool, err error) {
	position, ok, err := positionOf(ctx, records, source, id)
	return kv.Instant(int64(position >> counterBits)), ok, err
}
