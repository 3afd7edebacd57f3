package eventlog

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
)

// Address names one logged event.
type Address struct {
	ID string
	// Source is the serverId, or empty for an event that was posted.
	Source string
	// ReceivedBy, unless zero, leaves out later arrivals. An ID can come once through each subscription to a source.
	ReceivedBy time.Time
}

func (a Address) names(item Item) bool {
	return item.ID == a.ID && item.Source == a.Source && (a.ReceivedBy.IsZero() || item.Page.At <= a.ReceivedBy.UnixMilli())
}

// Get returns one of the scope's events, which all its owners may read.
func Get(ctx context.Context, caller auth.Caller, a Address) (Event, error) {
	log := New(caller.Store, caller.Store)
	item, ok, err := log.lookUp(ctx, a)
	if err == nil && !ok {
		item, err = log.scanFor(ctx, a)
	}
	if err != nil {
		return Event{}, err
	}
	return log.Show(ctx, item)
}

// lookUp finds an event by the record that de-duplicates it, or by the position that a generated ID spells.
func (l *Log) lookUp(ctx context.Context, a Address) (Item, bool, error) {
	position, isGiven, err := positionOf(ctx, l.records, a.Source, a.ID)
	if err != nil {
		return Item{}, false, err
	}
	if !isGiven {
		var generated bool
		position, generated = generatedPosition(a.ID)
		if !generated {
			return Item{}, false, nil
		}
	}
	item, ok, err := l.Find(ctx, position)
	return item, ok && a.names(item), err
}

func generatedPosition(id string) (position uint64, ok bool) {
	digits, ok := strings.CutPrefix(id, generatedPrefix)
	position, err := strconv.ParseUint(digits, 16, 63)
	return position, ok && err == nil && len(digits) == 16
}

// scanFor reads back from a.ReceivedBy. It finds the events whose identity includes a subscription's arguments.
func (l *Log) scanFor(ctx context.Context, a Address) (Item, error) {
	to := uint64(math.MaxInt64)
	if !a.ReceivedBy.IsZero() {
		to = PositionAt(a.ReceivedBy.UnixMilli() + 1)
	}
	examined := 0
	for page, err := range l.before(ctx, to) {
		if err != nil {
			return Item{}, err
		}
		examined++
		if examined > maxPagesExamined {
			return Item{}, apperr.New(apperr.NotFound, "no event %s was found after %s; if it came earlier, give its receivedAt as receivedBy",
				wording.Quote(a.ID), kv.Instant(page.At).Format(time.RFC3339))
		}
		for item := range page.Items(0) {
			if a.names(item) {
				return item, nil
			}
		}
	}
	return Item{}, apperr.New(apperr.NotFound, "the log has no event %s; it may be too old, still queued, or from another source", wording.Quote(a.ID))
}
