package aws

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math/big"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/rouse/rouse/backend"
)

// One group of the queue takes 300 sends a second, and its messages move to the backlog a little more slowly.
// A sender that cannot be pushed back then writes to the lane's overflow: one object for each message, named by
// the time. S3 takes at least 3,500 such writes a second, lists them in order, and uses none of the table's capacity.
//
// The overflow is merged into the backlog as that is read. The rules are:
//
//   - A sender first opens the overflow in the backlog's head, for a few seconds. So the head exists, and no later message bypasses it.
//   - An object comes just before the first message from SQS that was sent after it. A barrier is sent if there is none.
//   - A message from SQS waits until every earlier write has ended, so each reading gives the same order.
//   - The overflow is closed once a message is finished that was sent after the last write could begin.
//
// So order between the two rests on the clocks of Lambda and SQS, which must agree to within the time of a call.
const (
	// overflowPrefix starts the keys of the objects, and is known to the stack's roles. No blob's key has a dot.
	overflowPrefix = "lane.overflow/"

	overflowLease = 5 * time.Second
	// A write that takes longer than overflowWrite counts as failed. Readers wait for overflowSettles, in case clocks differ.
	overflowWrite, overflowSettles = 5 * time.Second, 8 * time.Second
	// overflowBarrier stands in place of an export's name.
	overflowBarrier = "overflow"

	overflowPage, objectsAtOnce = 200, 32
)

// overflow is the part of a backlog's head that describes its overflow. It is zero while there is none.
type overflow struct {
	// Prefix is new at each opening, so that an object which was left behind is never read again.
	Prefix string `json:"prefix"`
	// Until is later than the time of every object.
	Until int64 `json:"until"`
	// Done is the key of the last object that has been finished.
	Done string `json:"done,omitzero"`
}

func (o overflow) isOpen() bool { return o.Prefix != "" }

func (o *overflow) extend(now int64) {
	if !o.isOpen() {
		o.Prefix = overflowPrefix + rand.Text() + "/"
	}
	o.Until = max(o.Until, now+overflowLease.Milliseconds())
}

// openOverflow makes sure that l.Overflow takes writes for a while.
func (l *backlog) openOverflow(ctx context.Context) error {
	ctx = unpaused(ctx) // An export does not stop the intake.
	if err := l.read(ctx); err != nil {
		return err
	}
	var began bool
	err := l.update(ctx, func() bool {
		now := l.b.now()
		began = !l.exists()
		if began {
			l.Oldest = now
		}
		isShort := l.Overflow.Until-now <= overflowLease.Milliseconds()/2
		if isShort {
			l.Overflow.extend(now)
		}
		return isShort
	})
	if err == nil && began {
		_ = l.prompt(ctx) // The sweep sends one too.
	}
	return err
}

// overflowed orders the objects that this process writes within one millisecond.
var overflowed atomic.Uint64

// putOverflow writes a message that is accepted at now, which must be before o.Until.
func (b *Backend) putOverflow(ctx context.Context, o overflow, now int64, e envelope) error {
	ctx, cancel := context.WithTimeout(ctx, overflowWrite)
	defer cancel()
	key := fmt.Sprintf("%s%013d-%012d-%s", o.Prefix, now, overflowed.Add(1), rand.Text())
	_, err := b.s3.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.settings.Bucket, Key: &key, Body: strings.NewReader(*e.encode())})
	if err == nil && b.now()-now > overflowWrite.Milliseconds() {
		err = errors.New("it may have come too late to be read")
	}
	if err != nil {
		return fmt.Errorf("write to overflow: %w", err)
	}
	return nil
}

// withoutUnsettled cuts a page before the first message that an object may still come before, and returns how long that lasts.
func (l *backlog) withoutUnsettled(p page) (_ page, wait time.Duration) {
	if !l.Overflow.isOpen() {
		return p, 0
	}
	for i, m := range p.messages {
		if left := min(m.Sent, l.Overflow.Until) + overflowSettles.Milliseconds() - l.b.now(); left > 0 {
			return p.cut(i), time.Duration(wholeSeconds(left)) * time.Second
		}
	}
	return p, 0
}

// withOverflow merges into a page up to limit of the objects that follow the key after.
func (l *backlog) withOverflow(ctx context.Context, p page, after string, limit int) (page, error) {
	if !l.Overflow.isOpen() || len(p.messages) == 0 {
		return p, nil
	}
	listed, err := l.listOverflow(ctx, after, limit)
	if err != nil {
		return p, err
	}
	objects, size := listed.Contents, int64(0)
	comesBefore := func(m queued) bool { return len(objects) > 0 && acceptedAtOf(*objects[0].Key) < m.Sent }
	var merged []queued
	for _, m := range p.messages {
		for ; comesBefore(m) && size < pageBytes; objects = objects[1:] {
			key := *objects[0].Key
			merged = append(merged, queued{Place: placeBefore(m.Place, key), Sent: acceptedAtOf(key), object: key})
			size += sdk.ToInt64(objects[0].Size)
		}
		if comesBefore(m) || len(objects) == 0 && sdk.ToBool(listed.IsTruncated) {
			p.more = true
			break
		}
		merged = append(merged, m)
	}
	var reads errgroup.Group
	reads.SetLimit(objectsAtOnce)
	for i, m := range merged {
		if !m.isFromSQS() {
			reads.Go(func() (err error) {
				merged[i].Body, err = l.b.getOverflow(ctx, m.object)
				return err
			})
		}
	}
	p.messages = merged
	return p, reads.Wait()
}

func (l *backlog) listOverflow(ctx context.Context, after string, limit int) (*s3.ListObjectsV2Output, error) {
	listed, err := l.b.s3.ListObjectsV2(ctx, &s3.ListObjectsV2Input{
		Bucket: &l.b.settings.Bucket, Prefix: &l.Overflow.Prefix, StartAfter: new(max(after, l.Overflow.Prefix)), MaxKeys: new(int32(limit)),
	})
	if err != nil {
		return nil, fmt.Errorf("list overflow: %w", err)
	}
	return listed, nil
}

func (b *Backend) getOverflow(ctx context.Context, key string) (string, error) {
	out, err := b.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.settings.Bucket, Key: &key})
	if err != nil {
		return "", fmt.Errorf("read overflow: %w", err)
	}
	defer out.Body.Close()
	body, err := io.ReadAll(out.Body)
	return string(body), err
}

func acceptedAtOf(key string) int64 {
	digits, _, _ := strings.Cut(path.Base(key), "-")
	at, _ := strconv.ParseInt(digits, 10, 64) // Only putOverflow names the objects.
	return at
}

// placeBefore returns an object's place: after every message of SQS that comes before next, and before next.
func placeBefore(next backend.Place, key string) backend.Place {
	n, _ := new(big.Int).SetString(next.Sequence, 10) // SQS numbers its messages in decimal.
	next.Sequence = fmt.Sprintf("%0*d/%s", sequenceDigits, n.Sub(n, big.NewInt(1)), path.Base(key))
	return next
}

// finishOverflow notes in the head that these messages are finished.
func (l *backlog) finishOverflow(finished []queued) {
	for _, m := range finished {
		switch {
		case m.isFromSQS() && m.Sent >= l.Overflow.Until:
			l.Overflow = overflow{}
		case path.Dir(m.object)+"/" == l.Overflow.Prefix:
			l.Overflow.Done = max(l.Overflow.Done, m.object)
		}
	}
}

// dropOverflow deletes the objects of finished messages. One that is left behind only takes up room.
func (b *Backend) dropOverflow(ctx context.Context, finished []queued) {
	var deletes errgroup.Group
	deletes.SetLimit(objectsAtOnce)
	for _, m := range slices.DeleteFunc(slices.Clone(finished), queued.isFromSQS) {
		deletes.Go(func() error {
			_, err := b.s3.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.settings.Bucket, Key: &m.object})
			return err
		})
	}
	_ = deletes.Wait()
}

// sendBarrier gives the objects that have been written so far a message to come before.
func (l *backlog) sendBarrier(ctx context.Context) error {
	err := l.b.offer(ctx, envelope{Scope: escaped(l.scope), Lane: escaped(l.lane), Barrier: overflowBarrier}, 1)
	if errors.Is(err, backend.ErrBusy) { // Those that fill the group do as well.
		return nil
	}
	return err
}
