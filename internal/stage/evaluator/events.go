package evaluator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/source"
)

const (
	// pageWrites fits the smallest commit. It is fixed, since derived events are offered between pages.
	pageWrites     = 80
	triggersAtOnce = 100
)

// takeEvents logs a message's events a page at a time, and offers each page before it logs the next.
func (r *run) takeEvents(ctx context.Context, m lane.Message) error {
	for progress := &r.checkpoint.Message; progress.Logged < len(m.Events); {
		events := m.Events[progress.Logged:]
		events = events[:eventlog.Fitting(events, pageWrites)]
		r.commitNow = r.commitNow || r.room() < min(len(events), pageWrites) && r.area.Items() > 0
		if err := r.commitIfFull(ctx); err != nil {
			return err
		}
		page := r.newPage()
		page.Belated = events[0].Arguments != "" || m.Source != nil || m.Unparks != "" || strings.HasPrefix(events[0].Source, source.InletPrefix)
		if err := r.log.Append(ctx, page, events, r.forgetAt()); err != nil {
			return err
		}
		r.closePage(page)
		r.tellOf(page)
		progress.Logged += len(events)
		r.checkpoint.Offering = &lane.Offering{Position: page.Position}
		err := r.offerPage(ctx, page)
		if err == nil {
			err = r.offerDerived(ctx)
		}
		if lane.IsDamage(err) {
			// The damage is not in this message, and parking would not get its logged events to the triggers.
			return errors.New("route event: " + err.Error())
		} else if err != nil {
			return err
		}
	}
	return nil
}

// offerLogged finishes the page that an earlier run was offering.
func (r *run) offerLogged(ctx context.Context) error {
	if r.checkpoint.Offering == nil {
		return nil
	}
	item, ok, err := r.log.Find(ctx, r.checkpoint.Offering.Position)
	if err != nil {
		return err
	}
	if !ok {
		return fmt.Errorf("the log lacks the event at %x", r.checkpoint.Offering.Position)
	}
	return r.offerPage(ctx, item.Page)
}

func (r *run) offerPage(ctx context.Context, page *eventlog.Page) error {
	at := r.checkpoint.Offering
	clear(r.prefetched)
	isPrefetched := false
	for item := range page.Items(at.Position) {
		// Finding the partitions costs as much as the steps, so it is left out for as long as all are in memory.
		if r.missed && !isPrefetched {
			r.prefetch(ctx, page, item.Position)
			isPrefetched = true
		}
		if item.Position > at.Position {
			*at = lane.Offering{Position: item.Position}
		}
		if err := r.commitIfFull(ctx); err != nil {
			return err
		}
		e, err := r.log.Event(ctx, item)
		if err != nil {
			return err
		}
		if err := r.offer(ctx, &e, page, at); err != nil {
			return err
		}
	}
	r.checkpoint.Offering = nil
	return r.commitIfFull(ctx)
}

// offer gives e to each trigger that it may concern, except the suspended ones, which will read it from the log.
func (r *run) offer(ctx context.Context, e *core.Event, page *eventlog.Page, at *lane.Offering) error {
	keys, err := r.triggersFor(ctx, e)
	if err != nil {
		return err
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return key <= at.After })
	for keys := range slices.Chunk(keys, triggersAtOnce) {
		if err := r.loadTriggers(ctx, keys); err != nil {
			return err
		}
		for _, key := range keys {
			t, err := r.trigger(ctx, key)
			if err != nil {
				return err
			}
			if t.Run.Status == core.Active && page.Overdue != nil {
				r.rewind(t, page)
			} else if t.Run.Status == core.Active && t.Suspension == nil {
				if _, err := r.admit(ctx, t, e); err != nil {
					return err
				}
			}
			at.After = key
			if err := r.commitIfFull(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
