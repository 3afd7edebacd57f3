package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/rouse/rouse/backend"
)

// Dump yields the store's content from one snapshot. Writers are not held up,
// but the write-ahead log grows until the iteration ends.
func (b *Backend) Dump(ctx context.Context) iter.Seq2[backend.Item, error] {
	return func(yield func(backend.Item, error) bool) {
		wanted := true
		err := b.dump(ctx, func(item backend.Item) bool {
			wanted = yield(item, nil)
			return wanted
		})
		if err != nil && wanted {
			yield(backend.Item{}, fmt.Errorf("dump store: %w", err))
		}
	}
}

func (b *Backend) dump(ctx context.Context, yield func(backend.Item) bool) (err error) {
	if b.closing.Err() != nil {
		return ErrClosed
	}
	c, err := connect(b.db)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.close()) }()

	return c.snapshot(func() error {
		wanted := true
		for _, t := range dumpTables(b.now()) {
			err := c.each(t.query, t.args, t.into, func() bool {
				wanted = ctx.Err() == nil && yield(t.item())
				return wanted
			})
			if err != nil {
				return err
			}
			if !wanted {
				break
			}
		}
		return ctx.Err()
	})
}

// dumpTable reads one kind of item: each row is scanned, and then item is called.
type dumpTable struct {
	query      string
	args, into []any
	item       func() backend.Item
}

func dumpTables(now int64) []dumpTable {
	var (
		scope, name, group, kind string
		version, at              int64
		secret                   bool
		data                     []byte
	)
	return []dumpTable{{
		`SELECT scope, name, expires, content FROM blobs WHERE ` + unexpired + ` ORDER BY scope, name`,
		[]any{now}, []any{&scope, &name, &at, &data},
		func() backend.Item {
			return backend.Item{Scope: scope, Blob: &backend.Blob{Name: name, Content: data, Expires: fromNanos(at)}}
		},
	}, {
		`SELECT scope, collection, id, version, expires, secret, value FROM records WHERE ` + unexpired + ` ORDER BY scope, collection, id`,
		[]any{now}, []any{&scope, &group, &name, &version, &at, &secret, &data},
		func() backend.Item {
			record := backend.Record{Key: backend.Key{Collection: group, ID: name}, Value: data, Version: backend.Version(version)}
			return backend.Item{Scope: scope, Record: &backend.StoredRecord{Record: record, Expires: fromNanos(at), Secret: secret}}
		},
	}, {
		`SELECT scope, id, grp, kind, at, body FROM jobs ORDER BY seq`,
		nil, []any{&scope, &name, &group, &kind, &at, &data},
		func() backend.Item {
			return backend.Item{Scope: scope, Job: &backend.Job{ID: name, Kind: kind, Group: group, At: fromNanos(at), Body: data}}
		},
	}, {
		`SELECT scope, lane, accepted, body FROM messages ORDER BY seq`,
		nil, []any{&scope, &name, &at, &data},
		func() backend.Item {
			return backend.Item{Scope: scope, Message: &backend.QueuedMessage{Lane: name, AcceptedAt: fromNanos(at), Body: data}}
		},
	}}
}

// Load fills an empty store in one transaction, so it loads all or nothing.
// Other writes wait for it, and items must not write to the store.
func (b *Backend) Load(ctx context.Context, items iter.Seq2[backend.Item, error]) error {
	err := b.writer.writeAlone(ctx, func(c *conn, now int64) error {
		var occupied bool
		err := c.scan(`SELECT EXISTS (SELECT 1 FROM records WHERE `+unexpired+`) OR EXISTS (SELECT 1 FROM blobs WHERE `+unexpired+`)
			OR EXISTS (SELECT 1 FROM jobs) OR EXISTS (SELECT 1 FROM messages)`, []any{now}, &occupied)
		if err != nil {
			return err
		}
		if occupied {
			return backend.ErrNotEmpty
		}
		for item, err := range items {
			if err := cmp.Or(err, ctx.Err(), backend.ValidateItem(item)); err != nil {
				return err
			}
			if err := loadItem(c, now, item); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("load store: %w", err)
	}
	b.announce()
	return nil
}

func loadItem(c *conn, now int64, item backend.Item) error {
	switch {
	case item.Record != nil:
		r := item.Record
		return applyWrites(c, item.Scope, []backend.Write{{
			Key: r.Key, If: backend.Any, Version: r.Version, Value: r.Value, Expires: r.Expires, Secret: r.Secret,
		}})
	case item.Job != nil:
		return addJob(c, now, item.Scope, *item.Job)
	case item.Message != nil:
		return c.exec(addMessage, item.Scope, item.Message.Lane, nanos(item.Message.AcceptedAt), item.Message.Body)
	default:
		return c.exec(putBlob, item.Scope, item.Blob.Name, nanos(item.Blob.Expires), item.Blob.Content)
	}
}
