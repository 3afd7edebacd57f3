package local

import (
	"context"
	"fmt"
	"strings"

	"github.com/rouse/rouse/backend"
)

// The reads share their first parameters: the time, scope and collection.
const (
	whereRecord = ` WHERE scope = ?2 AND collection = ?3 AND id = ?4 AND ` + unexpired
	getRecord   = `SELECT version, value FROM records` + whereRecord
	getVersion  = `SELECT version FROM records` + whereRecord

	rangeRecords = `SELECT id, version, value FROM records
		WHERE scope = ?2 AND collection = ?3 AND id >= ?4 AND id < ?5 AND ` + unexpired + ` ORDER BY id`
)

// From leastGets to getsAtOnce keys of one collection share a statement.
const leastGets, getsAtOnce = 8, 40

// getRecords gives the position of each ID that it finds. Its parameters have no numbers, whose names the driver would look up.
var getRecords = func() string {
	ids := make([]string, getsAtOnce)
	for i := range ids {
		ids[i] = fmt.Sprintf("(%d, ?)", i)
	}
	return `SELECT column1, version, value FROM (VALUES ` + strings.Join(ids, ", ") + `)
		CROSS JOIN records ON scope = ? AND collection = ? AND id = column2 AND (+expires = 0 OR +expires > ?)`
}()

// afterEveryID sorts after all UTF-8.
const afterEveryID = "\xff"

func (s store) Get(ctx context.Context, keys ...backend.Key) ([]backend.Record, error) {
	if err := backend.ValidateGet(s.scope, keys); err != nil {
		return nil, err
	}
	records := make([]backend.Record, len(keys))
	for i, key := range keys {
		records[i].Key = key
	}
	err := s.b.readers.read(ctx, func(c *conn) error {
		if len(keys) == 1 {
			return s.get(c, records)
		}
		// One transaction saves taking the file's locks for each key.
		return c.snapshot(func() error { return s.get(c, records) })
	})
	if err != nil {
		return nil, fmt.Errorf("get records: %w", err)
	}
	return records, nil
}

func (s store) get(c *conn, records []backend.Record) (err error) {
	now := s.b.now()
	for len(records) > 0 && err == nil {
		first, n := &records[0], 1
		for n < min(len(records), getsAtOnce) && records[n].Key.Collection == first.Key.Collection {
			n++
		}
		if n >= leastGets {
			err = s.getMany(c, now, records[:n])
		} else {
			n = 1
			args := []any{now, s.scope, first.Key.Collection, first.Key.ID}
			err = c.each(getRecord, args, []any{(*int64)(&first.Version), &first.Value}, func() bool { return false })
		}
		records = records[n:]
	}
	return err
}

func (s store) getMany(c *conn, now int64, records []backend.Record) error {
	args := make([]any, getsAtOnce, getsAtOnce+3) // A null matches nothing.
	for i, r := range records {
		args[i] = r.Key.ID
	}
	var i int
	var found backend.Record
	return c.each(getRecords, append(args, s.scope, records[0].Key.Collection, now), []any{&i, (*int64)(&found.Version), &found.Value}, func() bool {
		records[i].Version, records[i].Value = found.Version, found.Value
		return true
	})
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
