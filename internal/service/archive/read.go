package archive

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rouse/rouse/backend"
)

// LineError says where an export cannot be used, and what to do. It quotes no
// content, which may be secret.
type LineError struct {
	Line    int // from 1, blank lines included
	Problem string
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

type reader struct {
	input  *bufio.Reader
	number int // of the last line read
	tally  *tally
}

// summary is what an export says of itself.
type summary struct {
	Counts
	upTo time.Time
}

// read passes an export's items to each, and stops with no error if that returns false.
func read(ctx context.Context, from io.Reader, identities []age.Identity, each func(backend.Item) bool) (summary, error) {
	from, err := decrypting(from, identities)
	if err != nil {
		return summary{}, err
	}
	r := &reader{input: bufio.NewReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop))), tally: newTally()}
	h, err := r.header()
	if err != nil {
		return summary{}, err
	}
	for ctx.Err() == nil {
		l, err := r.line()
		if err != nil {
			return summary{}, err
		}
		if l.End != nil {
			return summary{r.tally.Counts, h.UpTo}, r.end(*l.End)
		}
		item, err := l.item()
		if err != nil {
			return summary{}, r.damaged("%v", err)
		}
		if l.Check != r.tally.add(item) {
			return summary{}, r.damaged("its check fails: it was changed or moved, or a line before it is missing")
		}
		if !each(item) {
			return summary{}, nil
		}
	}
	return summary{}, ctx.Err()
}

// next returns the next line that is not blank, or nil at the end. It does not use
// bufio.Scanner, which searches a long line from its start after each short read.
func (r *reader) next() ([]byte, error) {
	var whole []byte
	for {
		part, err := r.input.ReadSlice('\n')
		whole = append(whole, part...)
		switch {
		case len(whole) > maxLineBytes:
			r.number++
			return nil, r.damaged("it is longer than %d MiB, the limit for a line", maxLineBytes>>20)
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		case len(whole) == 0:
			return nil, nil
		}
		r.number++
		whole = bytes.TrimSpace(whole)
		if len(whole) > 0 {
			return whole, nil
		}
	}
}

func (r *reader) header() (h header, err error) {
	text, err := r.next()
	switch {
	case err != nil:
		return h, err
	case text == nil:
		return h, &LineError{1, "the file is empty; give one that rouse export wrote"}
	case json.Unmarshal(text, &h) != nil || h.Format != formatName || h.Version < 1:
		return h, &LineError{r.number, fmt.Sprintf(`this is not a Rouse export, whose first line is {"format":%q,"version":%d}; `+
			`give a file that rouse export wrote, uncompressed and with one JSON object a line`, formatName, formatVersion)}
	case h.Version > formatVersion:
		return h, &LineError{r.number, fmt.Sprintf("the export's format is version %d, and this Rouse reads up to version %d; upgrade Rouse", h.Version, formatVersion)}
	}
	return h, nil
}

func (r *reader) line() (l line, err error) {
	text, err := r.next()
	if err != nil {
		return l, err
	}
	if text == nil {
		return l, r.damaged("the file is cut short after this line, with no trailer")
	}
	// The library's messages quote values, so only the place is passed on.
	err = json.Unmarshal(text, &l, json.RejectUnknownMembers(true))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return l, r.damaged("it is cut short")
	}
	if cause, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return l, r.damaged("it is not valid JSON in UTF-8, at byte %d", cause.ByteOffset+1)
	}
	if cause, ok := errors.AsType[*json.SemanticError](err); ok && cause.JSONPointer != "" {
		return l, r.damaged("field %.60q is unknown or has the wrong form", cause.JSONPointer)
	}
	if err != nil {
		return l, r.damaged("it is not a JSON object")
	}
	return l, nil
}

func (r *reader) end(stated trailer) error {
	switch found := r.tally.trailer(); {
	case stated.Items != found.Items:
		return r.damaged("the trailer counts %d items, and the file holds %d", stated.Items, found.Items)
	case stated.SHA256 != found.SHA256:
		return r.damaged("the trailer's checksum does not match the items")
	}
	text, err := r.next()
	if text != nil {
		return &LineError{r.number, "there is more after the trailer; a file holds one export, so remove the rest"}
	}
	return err
}

func (r *reader) damaged(format string, args ...any) error {
	return &LineError{r.number, fmt.Sprintf(format, args...) + "; use an undamaged copy, or export again"}
}
