package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"filippo.io/age"

	"github.com/rouse/rouse/backend"
)

// Import loads an export into an empty store. Its error wraps backend.ErrNotEmpty
// if the store holds anything, and is a *LineError if the export is at fault.
// The time from the export until the store is at work becomes an outage.
//
// Not every back end can undo a write, so the whole export is checked before the
// first. Input that cannot be read twice, such as a pipe, goes through a temporary file,
// where an encrypted export stays encrypted.
func Import(ctx context.Context, into backend.Archiver, r io.Reader, identities ...age.Identity) (Counts, error) {
	// Loading nothing finds an occupied store before a long file is read.
	err := into.Load(ctx, func(func(backend.Item, error) bool) {})
	var counts Counts
	if err == nil {
		counts, err = checkAndLoad(ctx, into, r, identities)
	}
	switch {
	case errors.Is(err, backend.ErrNotEmpty):
		return Counts{}, fmt.Errorf("import: %w; an import never merges or overwrites, so use a new, empty one", err)
	case err != nil:
		return Counts{}, fmt.Errorf("import: %w", err)
	}
	return counts, nil
}

// Verify reads an export to its end, and returns a *LineError unless it is whole and sound.
func Verify(ctx context.Context, r io.Reader, identities ...age.Identity) (Counts, error) {
	found, err := verify(ctx, r, identities)
	return found.Counts, err
}

func verify(ctx context.Context, r io.Reader, identities []age.Identity) (summary, error) {
	return read(ctx, r, identities, func(backend.Item) bool { return true })
}

func checkAndLoad(ctx context.Context, into backend.Archiver, r io.Reader, identities []age.Identity) (Counts, error) {
	again, start, ok := rewindable(r)
	if !ok {
		spool, err := os.CreateTemp("", "rouse-import-")
		if err != nil {
			return Counts{}, err
		}
		// It holds secrets. Where an open file can be unlinked, not even a kill leaves it behind.
		if os.Remove(spool.Name()) != nil {
			defer os.Remove(spool.Name())
		}
		defer spool.Close()
		r, again = io.TeeReader(r, spool), spool
	}
	found, err := verify(ctx, r, identities)
	if err != nil {
		return Counts{}, err
	}
	if _, err := again.Seek(start, io.SeekStart); err != nil {
		return Counts{}, err
	}
	items := func(yield func(backend.Item, error) bool) {
		if _, err := read(ctx, again, identities, func(item backend.Item) bool { return yield(item, nil) }); err != nil {
			yield(backend.Item{}, err)
		}
	}
	return found.Counts, into.Load(ctx, moved(items, found.upTo))
}

// rewindable returns r with its position, if it can go back there. A pipe is an
// io.Seeker too, but fails when asked.
func rewindable(r io.Reader) (again io.ReadSeeker, start int64, ok bool) {
	if again, ok = r.(io.ReadSeeker); ok {
		if start, err := again.Seek(0, io.SeekCurrent); err == nil {
			return again, start, true
		}
	}
	return nil, 0, false
}
