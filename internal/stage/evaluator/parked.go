package evaluator

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/audit"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
)

// park sets a message aside. Unless it is known to hold no events, it leaves a gap.
func (r *run) park(ctx context.Context, delivered backend.Message, cause error) error {
	m, content, unreadable := lane.Decode(ctx, r.store, delivered.Body)
	if unreadable != nil && !lane.IsDamage(unreadable) {
		return unreadable
	}
	id := "parked_" + kv.Ordered(r.newPage().Position)
	p := lane.StoredParked{
		Parked: lane.Parked{
			ID: id, ReceivedAt: kv.Instant(r.checkpoint.Clock), Reason: wording.Truncate(cause.Error(), maxDetailLength),
			Bytes: len(delivered.Body), Excerpt: wording.Truncate(strings.ToValidUTF8(string(delivered.Body), "\uFFFD"), maxDetailLength),
		},
		Progress: r.checkpoint.Message, Body: "parked/" + id + "/" + kv.Digest(string(delivered.Body)), Content: content,
	}
	if err := r.store.PutBlob(ctx, p.Body, delivered.Body, time.Time{}); err != nil {
		return fmt.Errorf("park message: %w", err)
	}
	r.area.Put(lane.ParkedKey(id), p)
	r.audit(audit.Act{Action: "message.parked", Subject: id})
	r.logMarker(func(page *eventlog.Page) { page.Parked = id })
	if unreadable != nil || len(m.Events) > 0 {
		r.openGap(lane.Gap{From: r.checkpoint.Clock, To: r.checkpoint.Clock, Reason: reasonParked}, id)
	}
	r.withdrawTick() // The message may have been that tick.
	return nil
}

// blameCrashes comes just before a message whose tries have kept crashing. Any steps that led up to it, such as deadlines,
// may have been the cause. They are then committed, and the message gets a try of its own before it is parked.
func (r *run) blameCrashes(ctx context.Context, message stepID) error {
	if !r.checkpoint.Message.Begun { // As a tick just before it would.
		if err := r.doTasks(ctx); err != nil {
			return err
		}
	}
	if r.hasStepped {
		delete(r.known, message)
		return r.commit(ctx, r.index)
	}
	r.config.Logger.ErrorContext(ctx, "evaluation failed", "scope", r.scope, "error", errKillsWorker)
	r.config.Metrics.Parked(ctx)
	return nil
}

// unpark reports whether a message was still parked, so that replaying it twice counts once.
func (r *run) unpark(ctx context.Context, id string, by audit.Author) (bool, error) {
	p, version, err := kv.Get[lane.StoredParked](ctx, r.area, lane.ParkedKey(id))
	if err != nil || version == backend.Absent {
		return false, err
	}
	r.area.Delete(lane.ParkedKey(id))
	r.audit(audit.Act{Author: by, Action: "message.replayed", Subject: id})
	r.area.Discard(p.Body)
	r.area.Discard(p.Content)
	return true, nil
}
