package eventlog

import (
	"context"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventjson"
	"github.com/rouse/rouse/internal/state/lane"
)

const (
	happenings      = "event-happenings"
	generatedPrefix = "evt_"

	// A page is read whole for one event, so it is kept small.
	pageBytes     = 32 << 10
	entryOverhead = 100
	blobsAtOnce   = 8
)

// Writer adds to a scope's log, and trims it.
type Writer struct {
	*Log
	area   *kv.Staging
	latest latestPages
	// DigestsUntil is the instant until which identities from before format 3 must be looked for.
	DigestsUntil int64
}

// NewWriter returns a writer that stages its records in area.
func NewWriter(area *kv.Staging, store backend.Store) *Writer {
	return &Writer{Log: New(area, store), area: area}
}

// Fitting returns how many of the first events make one page with at most the
// given number of writes. It is never less than one.
func Fitting(events []lane.Event, writes int) int {
	size := 0
	writes-- // the page itself
	for i, e := range events {
		size += entryOverhead + len(e.ID) + len(e.Source) + len(e.Name) + len(e.TraceID) + len(e.Attributes)
		if len(e.Data) <= kv.InlineBytes {
			size += len(e.Data)
		}
		if e.ID != "" {
			writes--
		}
		if e.Happening != "" {
			writes--
		}
		if i > 0 && (size > pageBytes || writes < 0) {
			return i
		}
	}
	return len(events)
}

// Append fills page with those of the events that are new, and stages it. Their
// identities are remembered until forget.
func (w *Writer) Append(ctx context.Context, page *Page, events []lane.Event, forget time.Time) error {
	return w.append(ctx, page, events, nil, forget)
}

func (w *Writer) append(ctx context.Context, page *Page, events []lane.Event, derivation *Derivation, forget time.Time) error {
	events, err := w.withoutDuplicates(ctx, events, page.At)
	if err != nil {
		return err
	}
	if err := w.markCopies(ctx, events, forget); err != nil {
		return err
	}
	page.Events = make([]Entry, len(events))
	blobs, blobCtx := errgroup.WithContext(ctx)
	blobs.SetLimit(blobsAtOnce)
	for i, e := range events {
		position := page.Position + uint64(i)
		entry := &page.Events[i]
		*entry = stamp(e, position, page.At)
		entry.Derivation = derivation
		if e.ID != "" {
			w.area.Write(backend.Write{Key: identityKey(e), Value: strconv.AppendUint(nil, position, 10), Expires: forget})
		}
		if len(e.Data) > kv.InlineBytes {
			blobs.Go(func() (err error) {
				name := "event/" + kv.Ordered(position) + "/" + kv.Digest(string(e.Data))
				entry.Data, err = kv.Spill(blobCtx, w.blobs, name, e.Data, kv.InlineBytes, time.Time{})
				return err
			})
		}
	}
	if err := blobs.Wait(); err != nil {
		return err
	}
	write := kv.Put(page.Key(), page, backend.Any)
	w.area.Write(write)
	w.recent = page
	w.latest.add(page, len(write.Value))
	return nil
}

// stamp gives an event the ID and time that it lacks.
func stamp(e lane.Event, position uint64, now int64) Entry {
	entry := Entry{ID: e.ID, Source: e.Source, Name: e.Name, Arguments: e.Arguments, Test: e.Test, Trace: e.TraceID, Time: now, Data: kv.Payload{Inline: e.Data}}
	entry.Attributes = e.Attributes
	if e.ID == "" {
		entry.ID = generatedPrefix + kv.Ordered(position)
	}
	entry.Undated = e.Time == nil || e.Clamp && *e.Time > now
	if !entry.Undated {
		entry.Time = *e.Time
	}
	return entry
}

// IsWrittenOnce reports whether a record is a page or an identity. Neither changes, and a page's key is never used again.
func IsWrittenOnce(key backend.Key) bool {
	return key.Collection == pages || key.Collection == identities
}

// markCopies marks each event whose happening the log has already, from another source. Only the log can tell:
// a copy that reached Rouse first may never have been stored.
func (w *Writer) markCopies(ctx context.Context, events []lane.Event, forget time.Time) error {
	for i, e := range events {
		if e.Happening == "" {
			continue
		}
		key := backend.Key{Collection: happenings, ID: e.Happening}
		first, version, err := kv.Get[string](ctx, w.area, key)
		switch {
		case err != nil:
			return err
		case version == backend.Absent:
			write := kv.Put(key, e.Source, backend.Any)
			write.Expires = forget
			w.area.Write(write)
		default:
			eventjson.SetAttribute(&events[i], core.CopyAttribute, first)
		}
	}
	return nil
}

// Trim removes at most limit of the pages from before an instant. It returns
// the time of the oldest page that is left, or zero if there is none.
func (w *Writer) Trim(ctx context.Context, before int64, limit int) (oldest int64, err error) {
	for page, err := range kv.Values[*Page](ctx, w.area, backend.Range{Collection: pages, Limit: limit + 1}) {
		if err != nil {
			return 0, err
		}
		limit--
		if page.At >= before || limit < 0 {
			return page.At, nil
		}
		w.area.Delete(page.Key())
		for _, blob := range page.Blobs() {
			w.area.Discard(blob)
		}
		w.recent, w.latest = nil, latestPages{}
	}
	return 0, nil
}
