package local

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/internal/column"
)

// The reads share their first parameters: the time, scope and collection.
const (
	whereRecord = ` WHERE scope = ?2 AND collection = ?3 AND id = ?4 AND ` + unexpired
	getRecord   = `SELECT version, value FROM records` + whereRecord
	getVersion  = `SELECT version FROM records` + whereRecord

	rangeRecords = `SELECT id, version, value FROM records
		WHERE scope = ?2 AND collection = ?3 AND id >= ?4 AND id < ?5 AND ` + unexpired + ` ORDER BY id`

	// OR FAIL spares SQLite a copy of each page that the statement changes. After a failure the whole transaction is rolled back.
	putRecord = `INSERT OR FAIL INTO records VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
		SET version = excluded.version, expires = excluded.expires, secret = excluded.secret, value = excluded.value`
	deleteRecord = `DELETE FROM records WHERE scope = ? AND collection = ? AND id = ?`
)

// afterEveryID sorts after all UTF-8.
const afterEveryID = "\xff"

func (s store) Get(ctx context.Context, keys ...backend.Key) ([]backend.Record, error) {
	if err := backend.ValidateGet(s.scope, keys); err != nil {
		return nil, err
	}
	records := make([]backend.Record, len(keys))
	err := s.b.readers.read(ctx, func(c *conn) error {
		if len(keys) == 1 {
			return s.get(c, keys, records)
		}
		// One transaction saves taking the file's locks for each key.
		return c.snapshot(func() error { return s.get(c, keys, records) })
	})
	if err != nil {
		return nil, fmt.Errorf("get records: %w", err)
	}
	return records, nil
}

func (s store) get(c *conn, keys []backend.Key, into []backend.Record) error {
	now := s.b.now()
	for i, key := range keys {
		r := &into[i]
		r.Key = key
		err := c.scan(getRecord, []any{now, s.scope, key.Collection, key.ID}, (*int64)(&r.Version), &r.Value)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
	return nil
}

func (s store) Range(ctx context.Context, r backend.Range) ([]backend.Record, error) {
	if err := backend.ValidateRange(s.scope, r); err != nil {
		return nil, err
	}
	query := rangeRecords
	if r.Reverse {
		query = rangeRecords + ` DESC`
	}
	if r.To == "" {
		r.To = afterEveryID
	}
	var records []backend.Record
	row := backend.Record{Key: backend.Key{Collection: r.Collection}}
	err := s.b.readers.each(ctx, query, []any{s.b.now(), s.scope, r.Collection, r.From, r.To},
		[]any{&row.Key.ID, (*int64)(&row.Version), &row.Value},
		func() bool {
			records = append(records, row)
			return len(records) < r.Limit
		})
	if err != nil {
		return nil, fmt.Errorf("range records: %w", err)
	}
	return records, nil
}

func (s store) Commit(ctx context.Context, commit backend.Commit) error {
	if err := backend.ValidateCommit(s.scope, commit); err != nil {
		return err
	}
	return s.commit(ctx, commit)
}

// CommitBulk lets many events share one sync, and the pages that they change.
func (s store) CommitBulk(ctx context.Context, commit backend.Commit) error {
	if err := backend.ValidateBulk(s.scope, commit); err != nil {
		return err
	}
	// In the order of the index, neighbours find their pages in the processor's cache.
	commit.Writes = slices.SortedFunc(slices.Values(commit.Writes), func(a, b backend.Write) int {
		return cmp.Or(strings.Compare(a.Key.Collection, b.Key.Collection), strings.Compare(a.Key.ID, b.Key.ID))
	})
	return s.commit(ctx, commit)
}

func (s store) commit(ctx context.Context, commit backend.Commit) error {
	handled, err := column.Row(commit.Handled, s.b.queue)
	if err != nil {
		return err
	}
	err = s.b.writer.write(ctx, func(c *conn, now int64) error {
		if err := checkVersions(c, now, s.scope, commit.Writes); err != nil {
			return err
		}
		for _, w := range commit.Writes {
			if err := applyWrite(c, s.scope, w); err != nil {
				return err
			}
		}
		for _, job := range commit.Jobs {
			if err := addJob(c, now, s.scope, job); err != nil {
				return err
			}
		}
		for _, id := range commit.Finish {
			if err := c.exec(`DELETE FROM jobs WHERE scope = ? AND id = ?`, s.scope, id); err != nil {
				return err
			}
		}
		if handled == 0 {
			return nil
		}
		return c.exec(dropMessages, s.scope, commit.Handled.Lane, handled)
	})
	switch {
	case errors.Is(err, backend.ErrConflict):
		return err
	case err != nil:
		return fmt.Errorf("commit: %w", err)
	case len(commit.Jobs) > 0:
		s.b.announce()
	}
	s.b.listeners.Tell(s.scope, commit.Writes)
	return nil
}

func checkVersions(c *conn, now int64, scope string, writes []backend.Write) error {
	for _, w := range writes {
		if w.If == backend.Any {
			continue
		}
		var version backend.Version
		err := c.scan(getVersion, []any{now, scope, w.Key.Collection, w.Key.ID}, (*int64)(&version))
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if version != w.If {
			return backend.ErrConflict
		}
	}
	return nil
}

// applyWrite makes a write whatever its condition.
func applyWrite(c *conn, scope string, w backend.Write) error {
	switch w.Op {
	case backend.Put:
		version := cmp.Or(w.Version, backend.NewVersion())
		return c.exec(putRecord, scope, w.Key.Collection, w.Key.ID, int64(version), nanos(w.Expires), w.Secret, w.Value)
	case backend.Delete:
		return c.exec(deleteRecord, scope, w.Key.Collection, w.Key.ID)
	default:
		return nil
	}
}
