package archive

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rouse/rouse/backend"
)

// Export writes everything in a store to w, secrets included, and encrypts it if there
// are recipients. After an error, what was written has no trailer, so Import refuses it.
func Export(ctx context.Context, from backend.Archiver, w io.Writer, to ...age.Recipient) (Counts, error) {
	out, err := encrypting(w, to)
	if err != nil {
		return Counts{}, fmt.Errorf("encrypt: %w", err)
	}
	buffer := bufio.NewWriterSize(out, 64<<10)
	counts, err := writeLines(ctx, from, jsontext.NewEncoder(buffer))
	if err == nil {
		err = cmp.Or(buffer.Flush(), out.Close())
	}
	if err != nil {
		return Counts{}, fmt.Errorf("export: %w", err)
	}
	return counts, nil
}

func writeLines(ctx context.Context, from backend.Archiver, out *jsontext.Encoder) (Counts, error) {
	upTo, err := lastUp(ctx, from)
	if err != nil {
		return Counts{}, err
	}
	if err := json.MarshalEncode(out, header{formatName, formatVersion, upTo}); err != nil {
		return Counts{}, err
	}
	tally := newTally()
	for item, err := range from.Dump(ctx) {
		if err == nil {
			err = backend.ValidateItem(item) // Now is the time to learn that it could not be imported.
		}
		if err != nil {
			return Counts{}, err
		}
		l := lineOf(item)
		l.Check = tally.add(item)
		if err := json.MarshalEncode(out, l); err != nil {
			return Counts{}, err
		}
	}
	return tally.Counts, json.MarshalEncode(out, line{End: new(tally.trailer())})
}

// ExportFile exports to a new file that only its owner can read. It never
// overwrites, and leaves no file after an error.
func ExportFile(ctx context.Context, from backend.Archiver, path string, to ...age.Recipient) (Counts, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return Counts{}, fmt.Errorf("export to %q: %w, and an export never overwrites; name a new file", path, fs.ErrExist)
	}
	if err != nil {
		return Counts{}, fmt.Errorf("export: %w", err)
	}
	counts, err := Export(ctx, from, f, to...)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return Counts{}, errors.Join(err, os.Remove(path))
	}
	return counts, nil
}
