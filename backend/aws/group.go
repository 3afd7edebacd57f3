package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/rouse/rouse/backend"
)

// group is the records of one message group in a batch, with what the table says of their lane.
type group struct {
	backlog
	records []events.SQSMessage
	// prompts says that the records are prompts for the backlog, and not the lane's messages.
	prompts bool
	// paused says that an export is under way.
	paused  bool
	outages []backend.Outage
	// items are all that was read with the lane's head.
	items map[address]item
	// isDeferred says that the group waits for the others of its batch.
	isDeferred bool
	// uncounted is how many messages this process has moved by its last shortcut.
	uncounted int

	// SQS may delete the first records, up to finished, and has deleted those up to released. The others come again after pause.
	finished, released int
	pause              time.Duration
}

// begin handles the group, unless it has to be deferred.
func (g *group) begin(invocation, work context.Context, h backend.Handler) {
	var moved bool
	err := g.identify()
	if err == nil {
		moved, err = g.moveByShortcut(work)
	}
	if err == nil && !moved {
		err = g.load(work, h)
	}
	switch {
	case err != nil || moved:
		g.conclude(invocation, err)
	case g.prompts && g.isSuspect():
		g.isDeferred = true
	default:
		g.handle(invocation, work, h)
	}
}

// identify finds the lane that the records belong to.
func (g *group) identify() error {
	named := slices.ContainsFunc(g.records, func(r events.SQSMessage) bool {
		e, _ := decodeEnvelope(r.Body) // One of another format may still name its lane.
		g.scope, g.lane = string(e.Scope), string(e.Lane)
		g.prompts = groupOf(r) == promptGroup(g.scope, g.lane)
		return g.prompts || groupOf(r) == digest(g.scope, g.lane)
	})
	if !named {
		return fmt.Errorf("message %s is not in the group of any lane", g.records[0].MessageId)
	}
	return nil
}

func (g *group) load(ctx context.Context, h backend.Handler) error {
	head, outage := g.address(backlogHead), recordAddress(g.scope, outageKey)
	items, err := g.b.getTogether(ctx, []address{head, outage, pauseMarker}, g.firstReads(h))
	if err != nil {
		return fmt.Errorf("read lane: %w", err)
	}
	g.items, g.paused = items, items[pauseMarker].live(g.b.now())
	if g.outages, err = outagesIn(items[outage]); err != nil {
		return err
	}
	if g.outages, err = g.b.withRedeployments(ctx, g.outages); err != nil {
		return err
	}
	return g.setHead(items[head])
}

// handle runs h under work, which ends before the invocation does.
func (g *group) handle(invocation, work context.Context, h backend.Handler) {
	var err error
	switch {
	case !g.prompts:
		g.finished, err = g.take(invocation, work, h)
	case g.paused || !g.exists():
		g.finished = len(g.records)
	default:
		g.pause, err = g.drain(invocation, work, h, g.outages)
		g.finished = len(g.records)
		if g.pause > 0 || err != nil {
			g.finished-- // One prompt is enough.
		}
	}
	g.conclude(invocation, err)
}

func (g *group) conclude(ctx context.Context, err error) {
	if err != nil {
		g.b.log.WarnContext(ctx, "lane failed", "scope", g.scope, "error", err)
	}
	g.pause = cmp.Or(g.pause, lanePauses.Pause(receipts(g.records[min(g.finished, len(g.records)-1)])))
}

// release deletes the finished records. Lambda does so only when the invocation has ended well, and until then SQS holds back the lane.
func (g *group) release(ctx context.Context) {
	_ = g.b.deleteMessages(ctx, g.b.settings.LaneQueue, g.records[g.released:g.finished])
	g.released = g.finished
}

// take evaluates a lane's messages if it can, moves the rest to the backlog, and returns how many SQS may delete.
func (g *group) take(invocation, work context.Context, h backend.Handler) (finished int, err error) {
	batch, err := g.queued()
	if err != nil {
		return 0, err
	}
	var failure error
	if !g.exists() && !g.paused && !g.mustMove(batch) {
		finished, failure = g.deliver(withPrefetched(work, g.items), h, batch, g.outages)
		if finished == len(batch) {
			return finished, failure
		}
	}
	failed := failure != nil && work.Err() == nil

	ctx, cancel := detached(invocation)
	defer cancel()
	isBehind := g.isBehind(batch) && !g.paused
	began, err := g.add(ctx, batch[finished:], func() {
		g.Waiting += g.uncounted
		if isBehind {
			g.Overflow.extend(g.b.now())
		}
		if failed {
			g.countFailure()
		}
		if g.paused {
			g.Barrier = cmp.Or(lastBarrier(batch), g.Barrier)
		}
	})
	if err != nil {
		return finished, errors.Join(failure, fmt.Errorf("move to backlog: %w", err))
	}
	if isBehind {
		g.openShortcut()
	}
	if (began || g.isRepeat()) && !g.paused { // An earlier try may have begun the backlog and died.
		err = g.prompt(ctx)
	}
	return len(batch), errors.Join(failure, err)
}

func (g *group) isRepeat() bool { return receipts(g.records[0]) > 1 }

// mustMove reports whether a batch is behind, or may be what has made the function crash.
func (g *group) mustMove(batch []queued) bool { return g.isRepeat() || g.isBehind(batch) }

func (g *group) isBehind(batch []queued) bool {
	return len(batch) >= maxSQSBatch/2 && g.b.now()-batch[0].Sent >= behindAfter.Milliseconds()
}

func (g *group) queued() (batch []queued, err error) {
	for _, r := range g.records {
		sequence := r.Attributes["SequenceNumber"]
		sent, err := strconv.ParseInt(r.Attributes["SentTimestamp"], 10, 64)
		if sequence == "" || len(sequence) > sequenceDigits || err != nil {
			return nil, fmt.Errorf("message %s lacks a SequenceNumber or a SentTimestamp", r.MessageId)
		}
		place := backend.Place{Lane: g.lane, Queue: digest(g.b.settings.LaneQueue), Sequence: strings.Repeat("0", sequenceDigits-len(sequence)) + sequence}
		batch = append(batch, queued{Place: place, Sent: sent, Body: r.Body})
	}
	return batch, nil
}
