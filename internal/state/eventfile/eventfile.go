// Package eventfile reads a file of events in any form that users keep them in:
// JSON, or a table such as CSV, and either of them gzipped.
package eventfile

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/state/eventjson"
)

const bufferBytes = 64 << 10

// Options settle what a file leaves open.
type Options struct {
	eventjson.Layout
	// Decimal is the decimal mark of a table's numbers, or 0 if the table is to show it.
	Decimal byte
	// ReuseMemory is that of eventjson.Reader.
	ReuseMemory bool
	// Note, if set, is told of each choice that was made in reading a table.
	Note func(text string)
}

func (o Options) notef(format string, args ...any) {
	if o.Note != nil {
		o.Note(fmt.Sprintf(format, args...))
	}
}

// Reader returns the events of a file. JSON is streamed, and a table is read to its end first.
type Reader struct {
	file    io.Reader
	options Options
	// events is nil until the file's form is known.
	events interface {
		Next() (eventjson.Event, error)
	}
}

// NewReader reads nothing yet, since a pipe may block.
func NewReader(file io.Reader, o Options) *Reader { return &Reader{file: file, options: o} }

// Next returns the next event, or io.EOF after the last. A mistake in the file
// is a fault that names the line or the column. Do not call it after an error.
func (r *Reader) Next() (eventjson.Event, error) {
	if r.events == nil {
		if err := r.open(); err != nil {
			return eventjson.Event{}, err
		}
	}
	return r.events.Next()
}

func (r *Reader) open() error {
	if r.options.Name != "" && r.options.NameColumn != "" {
		return invalid("give --name or --name-column, not both")
	}
	text := bufio.NewReaderSize(r.file, bufferBytes)
	if _, err := text.Peek(1); err != nil { // A terminal reports its end only once.
		return err
	}
	if begins(text, "\x1f\x8b") {
		inflater, err := gzip.NewReader(text)
		if err != nil {
			return explainGzip(err)
		}
		text = bufio.NewReaderSize(inflated{inflater}, bufferBytes)
	}
	if begins(text, "PK\x03\x04") {
		return invalid("the file is a workbook or a zip archive; save it as CSV, or unpack it")
	}
	if begins(text, "\xef") || begins(text, "\xff") || begins(text, "\xfe") { // Decoding would slow other files for nothing.
		text = bufio.NewReaderSize(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), bufferBytes)
	}
	isJSON, err := holdsJSON(text)
	if err != nil {
		return err
	}
	if isJSON {
		events := eventjson.NewReader(text, r.options.Layout)
		events.ReuseMemory, r.events = r.options.ReuseMemory, events
		return nil
	}
	t, err := readTable(text, r.options)
	if err == nil {
		r.events = t
	}
	return err
}

// begins waits for no more of a pipe than it needs.
func begins(r *bufio.Reader, prefix string) bool {
	for n := 1; n <= len(prefix); n++ {
		if start, _ := r.Peek(n); string(start) != prefix[:n] { // A failed read fails again for the next caller.
			return false
		}
	}
	return true
}

// holdsJSON goes by the first character that is not a space. An empty file counts as JSON.
func holdsJSON(r *bufio.Reader) (bool, error) {
	for n := 1; ; n++ {
		start, err := r.Peek(n)
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, bufio.ErrBufferFull):
			return true, nil
		case err != nil:
			return false, fmt.Errorf("read events: %w", err)
		case start[n-1] == '[': // A title can be in brackets too.
			start, _ = r.Peek(n + 1)
			return !bytes.ContainsAny(bytes.ToLower(start[len(start)-1:]), "abcdefghijklmnopqrstuvwxyz"), nil
		case !bytes.ContainsAny(start[n-1:], " \t\r\n"):
			return start[n-1] == '{', nil
		}
	}
}

// inflated reports a damaged file as the user's mistake.
type inflated struct{ *gzip.Reader }

func (r inflated) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, explainGzip(err)
}

func explainGzip(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	if corrupt || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		return invalid("the gzip file is damaged or cut short; get it again")
	}
	return err
}

func invalid(format string, args ...any) error { return apperr.New(apperr.Invalid, format, args...) }
