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

// putsAtOnce is how many records of one collection share a statement, if a commit has so many.
const putsAtOnce = 16

// OR FAIL spares SQLite a copy of each page that a statement changes. After a failure the whole transaction is rolled back.
const (
	insertRecords = `INSERT OR FAIL INTO records `
	orReplace     = ` ON CONFLICT DO UPDATE SET version = excluded.version, expires = excluded.expires, secret = excluded.secret, value = excluded.value`
	putRecord     = insertRecords + `VALUES (?, ?, ?, ?, ?, ?, ?)` + orReplace
	deleteRecord  = `DELETE FROM records WHERE scope = ? AND collection = ? AND id = ?`
)

var putRecords = insertRecords + `SELECT ?, ?, * FROM (VALUES (?, ?, ?, ?, ?)` + strings.Repeat(`, (?, ?, ?, ?, ?)`, putsAtOnce-1) + `) WHERE true` + orReplace

func (s store) Commit(ctx context.Context, commit backend.Commit) error {
	if err := backend.ValidateCommit(s.scope, commit); err != nil {
		return err
	}
	return s.commit(ctx, commit, s.b.writer.write)
}

// CommitBulk lets many events share one sync, and the pages that they change.
func (s store) CommitBulk(ctx context.Context, commit backend.Commit) error {
	if err := backend.ValidateBulk(s.scope, commit); err != nil {
		return err
	}
	commit.Writes = inIndexOrder(commit.Writes)
	return s.commit(ctx, commit, s.b.writer.write)
}

func (s store) CommitAndSend(ctx context.Context, commit backend.Commit, lane string, body []byte) error {
	if err := cmp.Or(backend.ValidateCommit(s.scope, commit), backend.ValidateSend(s.scope, lane, body)); err != nil {
		return err
	}
	return s.commit(ctx, commit, func(ctx context.Context, apply change) error { return s.send(ctx, lane, body, apply) })
}

// commit has write make the commit's change.
func (s store) commit(ctx context.Context, commit backend.Commit, write func(context.Context, change) error) error {
	handled, err := column.Row(commit.Handled, s.b.queue)
	if err != nil {
		return err
	}
	err = write(ctx, func(c *conn, now int64) error {
		if err := checkVersions(c, now, s.scope, commit.Writes); err != nil {
			return err
		}
		if err := applyWrites(c, s.scope, commit.Writes); err != nil {
			return err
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

// applyWrites makes writes whatever their conditions.
func applyWrites(c *conn, scope string, writes []backend.Write) (err error) {
	for len(writes) > 0 && err == nil {
		first, n := writes[0], 1
		isOther := func(w backend.Write) bool { return w.Op != backend.Put || w.Key.Collection != first.Key.Collection }
		switch {
		case len(writes) >= putsAtOnce && !slices.ContainsFunc(writes[:putsAtOnce], isOther):
			n, err = putsAtOnce, c.exec(putRecords, putArgs(scope, writes[:putsAtOnce])...)
		case first.Op == backend.Put:
			err = c.exec(putRecord, putArgs(scope, writes[:1])...)
		case first.Op == backend.Delete:
			err = c.exec(deleteRecord, scope, first.Key.Collection, first.Key.ID)
		}
		writes = writes[n:]
	}
	return err
}

func putArgs(scope string, puts []backend.Write) []any {
	args := append(make([]any, 0, 2+5*len(puts)), scope, puts[0].Key.Collection)
	for _, w := range puts {
		args = append(args, w.Key.ID, int64(cmp.Or(w.Version, backend.NewVersion())), nanos(w.Expires), w.Secret, w.Value)
	}
	return args
}

// inIndexOrder returns a sorted copy. Neighbours in the index find their pages in the processor's cache.
func inIndexOrder(writes []backend.Write) []backend.Write {
	byCollection := map[string][]*backend.Write{}
	for i, w := range writes {
		byCollection[w.Key.Collection] = append(byCollection[w.Key.Collection], &writes[i])
	}
	sorted := make([]backend.Write, 0, len(writes))
	for _, group := range byCollection {
		slices.SortFunc(group, func(a, b *backend.Write) int { return strings.Compare(a.Key.ID, b.Key.ID) })
		for _, w := range group {
			sorted = append(sorted, *w)
		}
	}
	return sorted
}
