package aws

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/rouse/rouse/backend"
)

// errStop ends a walk whose caller has seen enough.
var errStop = errors.New("stopped")

// Dump yields everything that has not expired, with the messages that are queued. It pauses the deployment meanwhile,
// though not its intake of events, and sends the lanes' dead letters back to their lanes. It takes at least 40 seconds.
func (b *Backend) Dump(ctx context.Context) iter.Seq2[backend.Item, error] {
	return func(yield func(backend.Item, error) bool) {
		err := b.dump(ctx, func(item backend.Item) error {
			if !yield(item, nil) {
				return errStop
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStop) {
			yield(backend.Item{}, fmt.Errorf("dump store: %w", err))
		}
	}
}

func (b *Backend) dump(ctx context.Context, emit func(backend.Item) error) error {
	if err := b.checkLoaded(ctx); err != nil {
		return err
	}
	return b.whilePaused(ctx, func(ctx context.Context) error {
		noticed, stop := b.clock.TimerAt(b.clock.Now().Add(pauseNotice))
		defer stop()
		select {
		case <-noticed:
			return b.dumpPaused(ctx, emit)
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// dumpPaused reads the table twice, since a torn copy could miss a wake. The lanes are moved in
// between, so that they hold every message that was sent before the state that is copied.
func (b *Backend) dumpPaused(ctx context.Context, emit func(backend.Item) error) error {
	now := b.now()
	var first, second fingerprint
	lanes := map[address]*backlog{}
	err := b.eachItem(ctx, now, func(it item) error {
		scope, sort, _ := it.address().split()
		if sort == backlogSort {
			return nil
		}
		for _, lane := range b.lanes {
			l := &backlog{store: store{b, scope}, lane: lane}
			lanes[l.address(backlogHead)] = l
		}
		first.add(it)
		exported, err := b.export(ctx, it)
		if err != nil {
			return err
		}
		return emit(exported)
	})
	if err != nil {
		return err
	}
	redriven, err := b.redrive(ctx)
	if err != nil {
		return fmt.Errorf("take back dead letters: %w", err)
	}
	for _, l := range redriven {
		lanes[l.address(backlogHead)] = l
	}
	if err := b.moveQueued(ctx, slices.Collect(maps.Values(lanes))); err != nil {
		return err
	}
	err = b.eachItem(ctx, now, func(it item) error {
		switch _, sort, _ := it.address().split(); {
		case sort != backlogSort:
			second.add(it)
		case it.text(attrSort) == backlogHead:
			return b.backlogAt(it.address()).dump(ctx, emit)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if first != second {
		return errors.New("the data changed while it was read; try again")
	}
	return b.eachBlob(ctx, now, emit) // Last, since a message may name one.
}

// dump leaves out the messages that have been evaluated, which another store could not tell from new ones.
func (l *backlog) dump(ctx context.Context, emit func(backend.Item) error) error {
	if err := l.read(ctx); err != nil {
		return err
	}
	finished, err := l.b.finished(ctx, l.store, l.lane)
	if err != nil {
		return err
	}
	return l.each(ctx, func(m queued) error {
		e, err := l.open(m)
		if err != nil || e.Barrier != "" || finished(m.Place) {
			return err
		}
		return emit(backend.Item{Scope: l.scope, Message: &backend.QueuedMessage{Lane: l.lane, AcceptedAt: e.acceptedAt(m), Body: e.Body}})
	})
}

// fingerprint sums up a set of items, in any order.
type fingerprint [sha256.Size]byte

func (f *fingerprint) add(it item) {
	if it.number(attrUnpaused) != 0 {
		return
	}
	identity := it.address().label()
	if _, sort, _ := it.address().split(); sort == recordSort { // A job's version changes with its lease, which is not dumped.
		identity = fmt.Append(identity, "\xff", it.version())
	}
	sum := sha256.Sum256(identity)
	subtle.XORBytes(f[:], f[:], sum[:])
}

func (b *Backend) export(ctx context.Context, it item) (backend.Item, error) {
	switch scope, sort, name := it.address().split(); sort {
	case recordSort:
		r, err := store{b, scope}.record(ctx, name, it)
		stored := backend.StoredRecord{Record: r, Expires: fromMillis(it.number(attrExpires)), Secret: it.bytes(attrDataKey) != nil}
		return backend.Item{Scope: scope, Record: &stored}, err
	case jobSort:
		return backend.Item{Scope: scope, Job: new(jobOf(it).Job)}, nil
	default:
		return backend.Item{}, fmt.Errorf("item %.80q was not written by this version of Rouse", it.text(attrPartition))
	}
}

// eachItem visits the table's live items.
func (b *Backend) eachItem(ctx context.Context, now int64, visit func(item) error) error {
	pages := dynamodb.NewScanPaginator(b.db, &dynamodb.ScanInput{TableName: &b.settings.Table, ConsistentRead: new(true)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, it := range page.Items {
			if !item(it).live(now) || item(it).address() == pauseMarker || item(it).address() == uptimeMarker {
				continue
			}
			if err := visit(it); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachBlob visits the bucket's live blobs.
func (b *Backend) eachBlob(ctx context.Context, now int64, visit func(backend.Item) error) error {
	pages := s3.NewListObjectsV2Paginator(b.s3, &s3.ListObjectsV2Input{Bucket: &b.settings.Bucket})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, listed := range page.Contents {
			scope, name, ok := splitObjectKey(*listed.Key)
			if !ok || strings.HasPrefix(name, backlogBlobs) {
				continue // No record can name it.
			}
			o, err := store{b, scope}.object(ctx, name, true)
			if err == nil && !expired(o.expires, now) {
				err = visit(backend.Item{Scope: scope, Blob: &backend.Blob{Name: name, Content: o.content, Expires: fromMillis(o.expires)}})
			}
			if err != nil && !errors.Is(err, backend.ErrNoBlob) {
				return err
			}
		}
	}
	return nil
}
