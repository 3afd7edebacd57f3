package kv

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/backoff"
)

// Reader is the part of a store that reads records.
type Reader interface {
	Get(ctx context.Context, keys ...backend.Key) ([]backend.Record, error)
	Range(ctx context.Context, r backend.Range) ([]backend.Record, error)
}

// ErrDamaged is wrapped when stored data cannot be decoded.
var ErrDamaged = errors.New("damaged record")

// Decode reads a record's value. An absent record gives the zero T.
func Decode[T any](r backend.Record) (T, error) {
	var v T
	if r.Version == backend.Absent {
		return v, nil
	}
	if err := Unmarshal(r.Value, &v); err != nil {
		return v, fmt.Errorf("%w %s/%s: %w", ErrDamaged, r.Key.Collection, r.Key.ID, err)
	}
	return v, nil
}

// Get reads one record. An absent one gives the zero T and backend.Absent.
func Get[T any](ctx context.Context, from Reader, key backend.Key) (T, backend.Version, error) {
	records, err := from.Get(ctx, key)
	if err != nil {
		var zero T
		return zero, backend.Absent, fmt.Errorf("read %s: %w", key.Collection, err)
	}
	v, err := Decode[T](records[0])
	return v, records[0].Version, err
}

// Put returns the write that stores v if the record has the given version.
func Put(key backend.Key, v any, ifVersion backend.Version) backend.Write {
	return backend.Write{Key: key, If: ifVersion, Value: Marshal(v)}
}

// Delete returns the write that removes a record whatever its version.
func Delete(key backend.Key) backend.Write {
	return backend.Write{Op: backend.Delete, Key: key, If: backend.Any}
}

// DeleteLoosely removes records whose keys are never used again, in the cheapest way. After an error, some may be gone.
func DeleteLoosely(ctx context.Context, store backend.Store, keys []backend.Key) error {
	for keys := range slices.Chunk(keys, backend.MaxCommitItems) {
		c := backend.Commit{Loose: true}
		for _, key := range keys {
			c.Writes = append(c.Writes, Delete(key))
		}
		if err := store.Commit(ctx, c); err != nil {
			return fmt.Errorf("delete from %s: %w", keys[0].Collection, err)
		}
	}
	return nil
}

// Retry runs a read-then-commit step again for as long as it loses a race.
func Retry(ctx context.Context, step func() error) error {
	return backoff.OnConflict(ctx, step)
}

// Digest returns 32 hex digits that stand for the parts, so that users' text of
// any length and content can be part of a key. Stored keys and IDs depend on it.
func Digest(parts ...string) string {
	text := make([]byte, 0, 256)
	for _, part := range parts {
		text = strconv.AppendInt(text, int64(len(part)), 10)
		text = append(append(text, ':'), part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// Ordered spells n so that byte order is numeric order.
func Ordered(n uint64) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(make([]byte, 0, 8), n))
}

// After returns the lowest ID that sorts after id, to go on with a range.
func After(id string) string { return id + "\x00" }

// Instant turns stored milliseconds into a time, within the years that JSON can hold.
func Instant(ms int64) time.Time {
	const first, last = -62167219200000, 253402300799999
	return time.UnixMilli(min(max(ms, first), last)).UTC()
}

// Find is Get for an ID that a user gave. One that no record could have reads as absent.
func Find[T any](ctx context.Context, from Reader, key backend.Key) (T, backend.Version, error) {
	v, version, err := Get[T](ctx, from, key)
	if errors.Is(err, backend.ErrInvalid) {
		return v, backend.Absent, nil
	}
	return v, version, err
}
