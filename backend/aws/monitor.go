package aws

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"

	dbtypes "github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"golang.org/x/sync/errgroup"

	"github.com/rouse/rouse/backend"
)

// These bound what Stats reads, and so what it costs.
const countedPerShard, countedInOverflow = 2500, 1000

// Ping returns an error if the table cannot be read.
func (b *Backend) Ping(ctx context.Context) error {
	if _, err := b.getItem(ctx, loadMarker); err != nil {
		return fmt.Errorf("ping store: %w", err)
	}
	return nil
}

// Stats estimates the work that waits, in all scopes. Each count of jobs stops
// at about 10,000 for a queue, and a job that the sweep has just sent again counts
// as scheduled. OldestMessageAge covers only the lanes' backlogs: SQS tells its own only to CloudWatch.
func (b *Backend) Stats(ctx context.Context) (backend.Stats, error) {
	var waiting, hidden int
	var due, scheduled atomic.Int64
	var counting errgroup.Group
	counting.SetLimit(callsAtOnce)
	counting.Go(func() (err error) {
		waiting, hidden, err = b.countMessages(ctx, b.settings.LaneQueue)
		return err
	})
	var backlogged backend.Stats
	counting.Go(func() (err error) {
		backlogged, err = b.countBacklogs(ctx)
		return err
	})
	dueBy := b.now() + sweepGrace.Milliseconds()
	for _, queue := range jobQueues {
		for shard := range dueShards {
			for comparison, total := range map[string]*atomic.Int64{"<=": &due, ">": &scheduled} {
				counting.Go(func() error {
					query := b.dueQuery(shardName(queue, shard), comparison, dueBy)
					query.Select, query.Limit = dbtypes.SelectCount, new(int32(countedPerShard))
					page, err := b.db.Query(ctx, query)
					if err == nil {
						total.Add(int64(page.Count))
					}
					return err
				})
			}
		}
	}
	if err := counting.Wait(); err != nil {
		return backend.Stats{}, fmt.Errorf("count work: %w", err)
	}
	return backend.Stats{
		QueuedMessages: waiting + hidden + backlogged.QueuedMessages, OldestMessageAge: backlogged.OldestMessageAge,
		DueJobs: int(due.Load()), ScheduledJobs: int(scheduled.Load()),
	}, nil
}

func (b *Backend) countBacklogs(ctx context.Context) (stats backend.Stats, err error) {
	all, err := b.backlogs(ctx)
	for _, l := range all {
		if err := l.read(ctx); err != nil {
			return stats, err
		}
		if l.Overflow.isOpen() {
			listed, err := l.listOverflow(ctx, l.Overflow.Done, countedInOverflow)
			if err != nil {
				return stats, err
			}
			l.Waiting += len(listed.Contents)
		}
		if l.Waiting > 0 {
			stats.QueuedMessages += l.Waiting
			stats.OldestMessageAge = max(stats.OldestMessageAge, b.clock.Now().Sub(fromMillis(l.Oldest)))
		}
	}
	return stats, err
}

// countMessages returns SQS's estimates of the messages that wait, and of those that are being handled or pausing.
func (b *Backend) countMessages(ctx context.Context, url string) (waiting, hidden int, err error) {
	names := []types.QueueAttributeName{
		types.QueueAttributeNameApproximateNumberOfMessages, types.QueueAttributeNameApproximateNumberOfMessagesNotVisible,
	}
	out, err := b.sqs.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: &url, AttributeNames: names})
	if err == nil {
		waiting, err = strconv.Atoi(out.Attributes[string(names[0])])
	}
	if err == nil {
		hidden, err = strconv.Atoi(out.Attributes[string(names[1])])
	}
	if err != nil {
		return 0, 0, fmt.Errorf("count messages: %w", err)
	}
	return waiting, hidden, nil
}
