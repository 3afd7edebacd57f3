package aws

import (
	"bytes"
	"compress/flate"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/rouse/rouse/backend"
)

// All lanes share one FIFO queue, and SQS looks for work only among its first 120,000 messages. So a lane
// that is behind or failing must not wait there. Its messages move to its backlog in the table, in order, with
// their sequence numbers and times of acceptance, and are evaluated from there (drain.go).
//
// A backlog is a head item and parts, each of which holds one batch. The rules are:
//
//   - While the head exists, every message of the lane is moved, so none overtakes the backlog.
//   - A batch is stored as a part, then recorded in the head, and only then deleted from SQS (move.go has a shortcut).
//   - A part is deleted once the head has its messages as finished. The head is deleted last, under a version check.
//   - Parts may overlap, or outlive their head after a crash. They then repeat messages, which a lane may do.
const (
	backlogHead, backlogParts = "head", "part/"
	// backlogShard is the key of the index under which heads are listed, by the age of their oldest message.
	backlogShard = "backlog"
	// backlogBlobs starts the names of the blobs that hold large parts.
	backlogBlobs = "lane-backlog/"
	// inlinePartBytes keeps 30 parts a second, which is all that a lane can get, within half of a partition's writes.
	inlinePartBytes = 16 << 10
	attrBlob        = "blob"
)

// backlog is one lane's, as last read.
type backlog struct {
	store
	lane string
	// version is the head's, or backend.Absent if the lane has no backlog.
	version backend.Version
	backlogState
}

// backlogState is the value of the head.
type backlogState struct {
	// Moved is the last message that has come in, and Done the last that has been finished.
	Moved backend.Place `json:"moved"`
	Done  backend.Place `json:"done"`
	// Epoch counts changes of queue, as when a stack is made anew on a kept table. Sequences compare only within one.
	Epoch int `json:"epoch"`
	// Waiting estimates the number of messages, and Oldest is when the first of them was accepted.
	Waiting int   `json:"waiting"`
	Oldest  int64 `json:"oldest"`
	// Lag is how long the last batch had waited in SQS when it came in, at MovedAt.
	Lag     int64 `json:"lag"`
	MovedAt int64 `json:"movedAt"`
	// Failures counts the failed tries of the first message. SQS's own count includes throttled invocations.
	Failures int   `json:"failures"`
	RetryAt  int64 `json:"retryAt"`
	// Barrier names the last export whose barrier has come in.
	Barrier  string   `json:"barrier,omitzero"`
	Overflow overflow `json:"overflow,omitzero"`
	tries
}

// queued is a message of the lane queue, still encoded, so that one which cannot be read can be moved too.
type queued struct {
	Place backend.Place `json:"place"`
	Sent  int64         `json:"sent"`
	Body  string        `json:"body"`
	// object is the key of a message from the overflow, which is never in a part.
	object string
}

func (m queued) isFromSQS() bool { return m.object == "" }

// reached reports whether p is no later than limit, in the same queue.
func reached(p, limit backend.Place) bool {
	return p.Queue == limit.Queue && p.Sequence <= limit.Sequence
}

func (l *backlog) exists() bool { return l.version != backend.Absent }

func (l *backlog) address(sort string) address {
	return address{partitionOf(l.scope, backlogSort, l.lane), sort}
}

// backlogAt returns the backlog that an item belongs to, unread.
func (b *Backend) backlogAt(a address) *backlog {
	scope, _, lane := a.split()
	return &backlog{store: store{b, scope}, lane: lane}
}

func (l *backlog) setHead(head item) error {
	l.version, l.backlogState = head.version(), backlogState{}
	if !l.exists() {
		return nil
	}
	return json.Unmarshal(head.bytes(attrValue), &l.backlogState)
}

func (l *backlog) read(ctx context.Context) error {
	head, err := l.b.getItem(ctx, l.address(backlogHead))
	if err != nil {
		return fmt.Errorf("read backlog: %w", err)
	}
	return l.setHead(head)
}

// update stores the head as edit leaves it, unless edit returns false. After a conflict it reads the head and calls edit again.
func (l *backlog) update(ctx context.Context, edit func() bool) error {
	return persist(ctx, func() (again bool, err error) {
		if !edit() {
			return false, nil
		}
		a, next := l.address(backlogHead), backend.NewVersion()
		value, _ := json.Marshal(l.backlogState) // No field can fail.
		head := a.key()
		head.setNumber(attrVersion, int64(next))
		head.setBytes(attrValue, value)
		head.setText(attrDueShard, backlogShard)
		head.setNumber(attrDueAt, l.Oldest)
		err = l.b.apply(ctx, change{op: backend.Put, address: a, expect: l.version, item: head})
		if err == nil {
			l.version = next
		}
		if !errors.Is(err, backend.ErrConflict) {
			return false, err
		}
		unread := l.read(ctx)
		return unread == nil, errors.Join(err, unread)
	})
}

// add appends a batch, and has edit make any other change to the head. It reports whether that began the backlog.
func (l *backlog) add(ctx context.Context, batch []queued, edit func()) (began bool, err error) {
	batch = slices.DeleteFunc(slices.Clone(batch), func(m queued) bool { return reached(m.Place, l.Moved) })
	epoch := l.Epoch
	if len(batch) > 0 {
		if l.Moved.Queue != "" && l.Moved.Queue != batch[0].Place.Queue {
			epoch++
		}
		if err := l.putPart(ctx, epoch, batch); err != nil {
			return false, fmt.Errorf("store part: %w", err)
		}
	}
	err = l.update(ctx, func() bool {
		now := l.b.now()
		began = !l.exists()
		if began {
			l.Oldest = now
		}
		if len(batch) > 0 && !reached(batch[len(batch)-1].Place, l.Moved) {
			l.Moved, l.Epoch, l.Waiting = batch[len(batch)-1].Place, epoch, l.Waiting+len(batch)
			l.Oldest, l.Lag, l.MovedAt = min(l.Oldest, batch[0].Sent), now-batch[0].Sent, now
		}
		edit()
		return true
	})
	return began, err
}

// putPart names a part by both of its ends, so that a worker that was given up for dead cannot replace it with a shorter one.
func (l *backlog) putPart(ctx context.Context, epoch int, batch []queued) error {
	a := l.address(fmt.Sprintf("%s%04d/%s/%s", backlogParts, epoch, batch[0].Place.Sequence, batch[len(batch)-1].Place.Sequence))
	plain, _ := json.Marshal(batch) // No field can fail.
	it, value := a.key(), deflate(plain)
	it.setNumber(attrVersion, int64(backend.NewVersion()))
	if len(value) <= inlinePartBytes {
		it.setBytes(attrValue, value)
	} else {
		blob := backlogBlobs + rand.Text()
		if err := l.PutBlob(ctx, blob, value, time.Time{}); err != nil {
			return err
		}
		it.setText(attrBlob, blob)
	}
	return l.b.applyLoosely(ctx, change{op: backend.Put, address: a, expect: backend.Any, item: it})
}

// page is the start of what is left of a backlog.
type page struct {
	// messages are in order, of one queue, and have no repeats.
	messages []queued
	parts    []part
	// more says that later messages were left out.
	more bool
}

// cut leaves no more than so many messages.
func (p page) cut(messages int) page {
	if messages < len(p.messages) {
		p.messages, p.more = p.messages[:messages], true
	}
	return p
}

type part struct {
	address address
	blob    string
	// end is how many of the page's messages from SQS must be finished before the part can go.
	end int
}

const pageParts, pageBytes = 20, 4 << 20

// readPage returns the messages that follow the place done, from the parts that follow the address after, if that is given.
func (l *backlog) readPage(ctx context.Context, after address, done backend.Place) (p page, err error) {
	query := &dynamodb.QueryInput{
		TableName: &l.b.settings.Table, ConsistentRead: new(true), Limit: new(int32(pageParts)),
		KeyConditionExpression:    new("pk = :pk AND sk > :after"),
		ExpressionAttributeValues: item{":pk": text(l.address("").partition), ":after": text(max(after.sort, backlogParts))},
	}
	found, err := l.b.db.Query(ctx, query)
	if err != nil {
		return p, fmt.Errorf("read backlog: %w", err)
	}
	size := 0
	for _, it := range found.Items {
		if size >= pageBytes {
			p.more = true
			return p, nil
		}
		batch, err := l.readPart(ctx, it)
		if err != nil {
			return p, fmt.Errorf("read part %s of backlog: %w", item(it).text(attrSort), err)
		}
		for _, m := range batch {
			switch {
			case reached(m.Place, done):
				continue
			case m.Place.Queue == l.Moved.Queue && !reached(m.Place, l.Moved), l.Moved.Queue == "":
				return p, nil // It is not in the head yet. A query is no snapshot, so it may have missed an earlier part.
			case len(p.messages) > 0 && m.Place.Queue != done.Queue:
				p.more = true
				return p, nil
			}
			p.messages, done, size = append(p.messages, m), m.Place, size+len(m.Body)
		}
		p.parts = append(p.parts, part{item(it).address(), item(it).text(attrBlob), len(p.messages)})
	}
	p.more = len(found.LastEvaluatedKey) > 0
	return p, nil
}

func (l *backlog) readPart(ctx context.Context, it item) (batch []queued, err error) {
	value := it.bytes(attrValue)
	if blob := it.text(attrBlob); blob != "" {
		if value, err = l.GetBlob(ctx, blob); err != nil {
			return nil, err
		}
	}
	err = json.NewDecoder(flate.NewReader(bytes.NewReader(value))).Decode(&batch)
	return batch, err
}

// each visits what is left of the backlog, in order.
func (l *backlog) each(ctx context.Context, visit func(queued) error) error {
	for after, done, object := (address{}), l.Done, l.Overflow.Done; ; {
		p, err := l.readPage(ctx, after, done)
		if err == nil {
			p, err = l.withOverflow(ctx, p, object, overflowPage)
		}
		if err != nil {
			return err
		}
		for _, m := range p.messages {
			done, object = m.Place, max(object, m.object)
			if err := visit(m); err != nil {
				return err
			}
		}
		parts := p.partsOf(p.messages)
		if !p.more || len(parts)+len(p.messages) == 0 {
			return nil
		}
		if len(parts) > 0 {
			after = parts[len(parts)-1].address
		}
	}
}

func countFromSQS(messages []queued) (n int) {
	for _, m := range messages {
		if m.isFromSQS() {
			n++
		}
	}
	return n
}

// partsOf returns the parts that hold nothing but these, the page's first messages.
func (p page) partsOf(first []queued) []part {
	end := countFromSQS(first)
	return slices.DeleteFunc(slices.Clone(p.parts), func(one part) bool { return one.end > end })
}

func (l *backlog) dropParts(ctx context.Context, parts []part) error {
	var deletes []change
	for _, one := range parts {
		deletes = append(deletes, change{op: backend.Delete, address: one.address, expect: backend.Any})
	}
	if err := l.b.applyLoosely(ctx, deletes...); err != nil {
		return fmt.Errorf("delete parts of backlog: %w", err)
	}
	for _, one := range parts {
		if one.blob != "" {
			_ = l.DeleteBlob(ctx, one.blob) // One that is left behind only takes up room.
		}
	}
	return nil
}

// backlogs lists those that exist, unread but for Oldest. The index may lag.
func (b *Backend) backlogs(ctx context.Context) (all []*backlog, err error) {
	pages := dynamodb.NewQueryPaginator(b.db, b.dueQuery(backlogShard, ">", 0))
	for pages.HasMorePages() {
		found, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("list backlogs: %w", err)
		}
		for _, entry := range found.Items {
			l := b.backlogAt(item(entry).address())
			l.Oldest = item(entry).number(attrDueAt)
			all = append(all, l)
		}
	}
	return all, nil
}
