package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"golang.org/x/sync/errgroup"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/backoff"
)

const (
	// sweptPerShard bounds one sweep. What it leaves is first in line for the next.
	sweptPerShard = 250
	// A job that is sent again and still does not run waits twice as long each time.
	firstSweepPause, maxSweepPause = 30 * time.Second, 30 * time.Minute
	// While so many messages wait in a queue, an overdue job is most likely among
	// them, and a copy would only lengthen the line. It gets so much more time.
	backlogMessages = 100
	backlogGrace    = 15 * time.Minute
)

// Sweep sends again the jobs that should have run by now, and returns how many.
// It is what keeps a job whose message was never sent, or was lost, from being
// missed. It also prompts each lane's backlog. Call it each minute. Sweeps may overlap.
func (b *Backend) Sweep(ctx context.Context) (resent int, err error) {
	ctx, cancel := working(ctx)
	defer cancel()
	var (
		sweeping sync.WaitGroup
		total    atomic.Int64
	)
	loaded := sync.OnceValue(func() error { return errors.Join(b.checkLoaded(ctx), b.checkUnpaused(ctx)) })
	failures := make([]error, len(jobQueues)*dueShards)
	for q, queue := range jobQueues {
		cutoff := sync.OnceValues(func() (int64, error) { return b.sweepCutoff(ctx, queue) })
		for shard := range dueShards {
			sweeping.Go(func() {
				count, err := b.sweepShard(ctx, shardName(queue, shard), loaded, cutoff)
				total.Add(int64(count))
				failures[q*dueShards+shard] = err
			})
		}
	}
	unprompted := errors.Join(b.promptBacklogs(ctx), b.noteUptime(ctx, true))
	sweeping.Wait()
	if err = cmp.Or(unprompted, cmp.Or(failures...)); err != nil && !errors.Is(err, errPaused) {
		return int(total.Load()), fmt.Errorf("sweep: %w", err)
	}
	return int(total.Load()), nil
}

// sweepCutoff returns the latest sweepAt that is acted on.
func (b *Backend) sweepCutoff(ctx context.Context, queue Queue) (int64, error) {
	waiting, _, err := b.countMessages(ctx, b.settings.url(queue))
	if waiting >= backlogMessages {
		return b.now() - backlogGrace.Milliseconds(), err
	}
	return b.now(), err
}

// sweepShard makes one call if nothing is overdue, as is usual.
func (b *Backend) sweepShard(ctx context.Context, shard string, loaded func() error, cutoff func() (int64, error)) (int, error) {
	query := b.dueQuery(shard, "<=", b.now())
	query.Limit = new(int32(sweptPerShard))
	page, err := b.db.Query(ctx, query)
	if err != nil || len(page.Items) == 0 {
		return 0, err
	}
	latest, err := cutoff()
	if err = errors.Join(err, loaded()); err != nil {
		return 0, err
	}
	// The index may lag, so it only says which items to read.
	items := make([]item, len(page.Items))
	var reads errgroup.Group
	reads.SetLimit(callsAtOnce)
	for i, entry := range page.Items {
		if item(entry).number(attrDueAt) <= latest {
			reads.Go(func() (err error) {
				items[i], err = b.getItem(ctx, item(entry).address())
				return err
			})
		}
	}
	unread := reads.Wait()
	var overdue []storedJob
	for _, it := range items {
		if j := jobOf(it); len(it) > 0 && j.sweepAt <= latest && j.notBefore <= b.now() {
			overdue = append(overdue, j)
		}
	}
	if err := b.handOff(ctx, overdue...); err != nil {
		return 0, err
	}
	return len(overdue), errors.Join(unread, b.postpone(ctx, overdue))
}

// postpone comes after the sending, so that a sweep that dies delays nothing.
func (b *Backend) postpone(ctx context.Context, jobs []storedJob) error {
	var writes errgroup.Group
	writes.SetLimit(callsAtOnce)
	for _, j := range jobs {
		writes.Go(func() error {
			j.sweeps++
			j.sweepAt = b.now() + backoff.Policy{First: firstSweepPause, Max: maxSweepPause}.Pause(int(j.sweeps)).Milliseconds()
			if err := b.save(ctx, &j); !errors.Is(err, backend.ErrConflict) && !errors.Is(err, errUnsure) {
				return err
			}
			return nil // It has begun to run.
		})
	}
	return writes.Wait()
}

func (b *Backend) dueQuery(shard, comparison string, at int64) *dynamodb.QueryInput {
	return &dynamodb.QueryInput{
		TableName: &b.settings.Table, IndexName: new(dueIndex),
		KeyConditionExpression:    new("dueShard = :shard AND dueAt " + comparison + " :at"),
		ExpressionAttributeValues: item{":shard": text(shard), ":at": number(at)},
	}
}
