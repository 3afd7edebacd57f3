package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/internal/column"
)

// errStopped ends a dump whose reader wants no more.
var errStopped = errors.New("stopped")

// Dump yields the store's content from one snapshot, with its secrets decrypted.
// Replicas go on working, but the database cannot vacuum until the iteration ends.
func (b *Backend) Dump(ctx context.Context) iter.Seq2[backend.Item, error] {
	return func(yield func(backend.Item, error) bool) {
		err := b.inLongTransaction(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
			return b.dump(ctx, tx, func(item backend.Item) error {
				if !yield(item, nil) {
					return errStopped
				}
				return nil
			})
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(backend.Item{}, fmt.Errorf("dump store: %w", err))
		}
	}
}

// LastUp returns the last time at which a replica is known to have taken messages, or zero if none ever has.
func (b *Backend) LastUp(ctx context.Context) (time.Time, error) {
	var at int64
	if _, err := b.call(ctx, `SELECT coalesce(covered_to, 0) FROM @.uptime`, nil, []any{&at}, nil); err != nil {
		return time.Time{}, fmt.Errorf("read uptime: %w", err)
	}
	return column.Time(at), nil
}

// inLongTransaction lifts any time limits that the server sets for ordinary work.
func (b *Backend) inLongTransaction(ctx context.Context, options pgx.TxOptions, do func(pgx.Tx) error) error {
	if b.closed.Err() != nil {
		return ErrClosed
	}
	return pgx.BeginTxFunc(ctx, b.pool, options, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
			return err
		}
		return do(tx)
	})
}

func (b *Backend) dump(ctx context.Context, tx pgx.Tx, emit func(backend.Item) error) error {
	var (
		key, data   []byte
		version, at int64
		secret      bool
		job         jobRow
	)
	now := []any{b.controlled()}
	for _, table := range []struct {
		query      string
		args, into []any
		row        func() error
	}{{
		`SELECT key, expires, content FROM @.blobs WHERE ` + unexpired + ` ORDER BY key`, now, []any{&key, &at, &data},
		func() error {
			blob := scopedName(key)
			return emit(backend.Item{Scope: blob.Scope, Blob: &backend.Blob{Name: blob.Name, Content: data, Expires: column.Time(at)}})
		},
	}, {
		`SELECT key, version, expires, secret, value FROM @.records WHERE ` + unexpired + ` ORDER BY key`, now, []any{&key, &version, &at, &secret, &data},
		func() (err error) {
			if secret {
				if data, err = b.secrets.open(key, data); err != nil {
					return err
				}
			}
			parts := splitKey(key)
			record := backend.Record{Key: backend.Key{Collection: parts[1], ID: parts[2]}, Value: data, Version: backend.Version(version)}
			return emit(backend.Item{Scope: parts[0], Record: &backend.StoredRecord{Record: record, Expires: column.Time(at), Secret: secret}})
		},
	}, {
		`SELECT ` + jobColumns + ` FROM @.jobs ORDER BY seq`, nil, job.into(),
		func() error { return emit(backend.Item{Scope: scopedName(job.key).Scope, Job: job.ref().Job}) },
	}, {
		`SELECT lane, accepted, body FROM @.messages ORDER BY lane, seq`, nil, []any{&key, &at, &data},
		func() error {
			lane := scopedName(key)
			return emit(backend.Item{Scope: lane.Scope, Message: &backend.QueuedMessage{Lane: lane.Name, AcceptedAt: column.Time(at), Body: data}})
		},
	}} {
		if _, err := b.each(ctx, tx, table.query, table.args, table.into, table.row); err != nil {
			return err
		}
	}
	return nil
}

// Load fills an empty store in one transaction, so it loads all or nothing.
// Other writes wait for it, and items must not write to the store.
func (b *Backend) Load(ctx context.Context, items iter.Seq2[backend.Item, error]) error {
	err := b.inLongTransaction(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		// The first look is for a store that is in use, which a lock would hold up.
		if err := b.requireEmpty(ctx, tx); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, b.sql(`CALL @.begin_write(); LOCK @.records, @.jobs, @.messages, @.blobs IN EXCLUSIVE MODE`)); err != nil {
			return err
		}
		if err := b.requireEmpty(ctx, tx); err != nil {
			return err
		}
		return b.load(ctx, tx, items)
	})
	if err != nil {
		return fmt.Errorf("load store: %w", err)
	}
	b.lookAgain()
	return nil
}

func (b *Backend) requireEmpty(ctx context.Context, tx pgx.Tx) error {
	_, err := b.each(ctx, tx, `SELECT WHERE EXISTS (SELECT FROM @.records WHERE `+unexpired+`) OR EXISTS (SELECT FROM @.blobs WHERE `+unexpired+`)
		OR EXISTS (SELECT FROM @.jobs) OR EXISTS (SELECT FROM @.messages)`, []any{b.controlled()}, nil, func() error { return backend.ErrNotEmpty })
	return err
}

func (b *Backend) load(ctx context.Context, tx pgx.Tx, items iter.Seq2[backend.Item, error]) error {
	var requests []*request
	g := newGroup()
	flush := func() error {
		_, args := b.writeArguments(requests, true, nil)
		_, err := b.each(ctx, tx, callWrite, args, []any{nil, nil}, nil)
		requests, g = nil, newGroup()
		return err
	}
	for item, err := range items {
		if err := cmp.Or(err, backend.ValidateItem(item)); err != nil {
			return err
		}
		if blob := item.Blob; blob != nil {
			if _, err := b.each(ctx, tx, putBlob, []any{column.Nanos(blob.Expires), joinKey(item.Scope, blob.Name), blob.Content}, nil, nil); err != nil {
				return err
			}
			continue
		}
		r := requestFor(item)
		for !g.add(r) {
			if err := flush(); err != nil {
				return err
			}
		}
		requests = append(requests, r)
	}
	return flush()
}

func requestFor(item backend.Item) *request {
	r := &request{scope: item.Scope, message: item.Message}
	if s := item.Record; s != nil {
		r.Writes = []backend.Write{{Key: s.Key, If: backend.Any, Version: s.Version, Value: s.Value, Expires: s.Expires, Secret: s.Secret}}
	}
	if item.Job != nil {
		r.Jobs = []backend.Job{*item.Job}
	}
	return r
}
