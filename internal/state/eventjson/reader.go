package eventjson

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/apperr"
)

const blockBytes = 128 << 10

// Reader streams the events of JSON in UTF-8: JSON Lines, an array, objects
// spread over several lines, or lists of logged events.
type Reader struct {
	// ReuseMemory lets Next overwrite the strings of the events that it has returned, which
	// spares an allocation as large as the file. The caller must clone all that it keeps.
	ReuseMemory bool

	source io.Reader
	// sourceErr is what the source ended with, once it has.
	sourceErr error
	block     []byte
	// rest has been read but not parsed. It begins on line.
	rest  string
	line  int
	frame frame

	scanner scanner
	parser  parser
	// listed gathers the events of a list's pages. After the last page they are ready, oldest first.
	listed, ready []Event
	err           error
}

// frame is where a Reader stands in a JSON array.
type frame uint8

const (
	outsideArray frame = iota
	afterBracket
	afterEvent
	afterComma
)

// NewReader returns a Reader of r. The strings of an event keep a block of the
// file in memory, so clone those that are to outlive it.
func NewReader(r io.Reader, layout Layout) *Reader {
	return &Reader{source: r, line: 1, parser: parser{origin: fromFile, layout: layout}}
}

// Next returns the next event, or io.EOF after the last. A mistake in the file
// is a fault whose message begins with the line. Any error is final.
func (r *Reader) Next() (e Event, err error) {
	for r.err == nil && len(r.ready) == 0 {
		var isList bool
		isList, r.err = r.readObject(&e)
		if isList || r.err != nil {
			continue
		}
		if len(r.listed) == 0 {
			return e, nil
		}
		r.ready, r.listed = append(putOldestFirst(r.listed), e), nil
	}
	if len(r.listed) > 0 && errors.Is(r.err, io.EOF) {
		r.ready, r.listed = putOldestFirst(r.listed), nil
	}
	if len(r.ready) == 0 {
		return Event{}, r.err
	}
	e, r.ready = r.ready[0], r.ready[1:]
	return e, nil
}

// ParseEvent reads one event as a Reader would. text must be a valid JSON object.
func ParseEvent(text string) (e Event, err error) {
	if len(text) > MaxBodyBytes {
		return e, oversized()
	}
	if mistake := (&parser{origin: fromFile}).parseText(&e, text); mistake != nil {
		return e, mistake
	}
	return e, nil
}

// readMore at least doubles rest, so that a long event is parsed only a few times over.
func (r *Reader) readMore() error {
	if r.sourceErr != nil {
		return r.sourceErr
	}
	held := len(r.rest)
	if size := max(blockBytes, 2*held); size > len(r.block) {
		r.block = make([]byte, size)
	}
	copy(r.block, r.rest)
	n := held
	for n < max(1, 2*held) && r.sourceErr == nil {
		more, err := r.source.Read(r.block[n:])
		n += more
		if errors.Is(err, io.EOF) {
			r.sourceErr = io.EOF
		} else if err != nil {
			r.sourceErr = fmt.Errorf("read events: %w", err)
		}
	}
	if r.ReuseMemory {
		r.rest = unsafe.String(&r.block[0], n)
	} else {
		r.rest = string(r.block[:n])
	}
	return nil
}

// seekEvent passes over space, and an array's brackets and commas.
func (r *Reader) seekEvent() error {
	for {
		if r.rest == "" {
			err := r.readMore()
			if errors.Is(err, io.EOF) && r.frame != outsideArray {
				return r.locate(invalid("", "the JSON ends too early; close the array with ]"), 0)
			} else if err != nil {
				return err
			}
			continue
		}
		switch c := r.rest[0]; {
		case c == '\n':
			r.line++
		case isSpace(c):
		case c == '[' && r.frame == outsideArray:
			r.frame = afterBracket
		case c == ']' && (r.frame == afterBracket || r.frame == afterEvent):
			r.frame = outsideArray
		case c == ',' && r.frame == afterEvent:
			r.frame = afterComma
		case r.frame == afterEvent:
			return r.locate(invalid("", "a comma is missing; put one between the events of an array"), 0)
		case c != '{':
			found, _, _ := strings.Cut(r.rest, "\n")
			return r.locate(invalid("", "an event must be an object such as %s, not %s; write one on each line, or one JSON array with no trailing comma",
				example, wording.Quote(strings.TrimSpace(found))), 0)
		default:
			if r.frame != outsideArray {
				r.frame = afterEvent
			}
			return nil
		}
		r.rest = r.rest[1:]
	}
}

// readObject reads an event into e, or adds the events of a list to r.listed.
func (r *Reader) readObject(e *Event) (isList bool, err error) {
	if err := r.seekEvent(); err != nil {
		return false, err
	}
	length := r.scanner.event(r.rest)
	members := r.scanner.members
	if length == declined {
		if length, err = r.decode(); err != nil {
			return false, err
		}
		members = appendMembers(members[:0], r.rest[:length])
	}
	text := r.rest[:length]
	if !utf8.ValidString(text) {
		return false, r.locate(invalid("", notUTF8), firstInvalidByte([]byte(text)))
	}
	var items []string
	if len(members) > 0 && members[0].name == "items" {
		items, isList = itemsOf(strings.Clone(text)) // Its events wait for the last page.
	}
	var mistake *apperr.Error
	switch {
	case isList:
		r.listed, mistake = r.parser.parseItems(r.listed, items)
	case length > MaxBodyBytes:
		mistake = oversized()
	default:
		mistake = r.parser.parse(e, text, members)
	}
	if mistake != nil {
		return false, r.locate(mistake, 0)
	}
	r.rest, r.line = r.rest[length:], r.line+strings.Count(text, "\n")
	return isList, nil
}

// decode returns the length of an event that the scanner has declined, reading on until it is whole.
func (r *Reader) decode() (int, error) {
	for {
		text, err := newDecoder(strings.NewReader(r.rest)).ReadValue()
		if err == nil {
			return len(text), nil
		}
		mistake, offset := syntaxFault(err)
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			return 0, r.locate(mistake, offset)
		}
		switch isList := listStart.MatchString(r.rest); {
		case !isList && len(r.rest) > MaxBodyBytes:
			return 0, r.locate(oversized(), 0)
		case len(r.rest) > MaxWholeBytes:
			return 0, r.locate(invalid("", "the list is larger than %d MiB; list fewer events at a time", MaxWholeBytes>>20), 0)
		}
		if err := r.readMore(); errors.Is(err, io.EOF) {
			return 0, r.locate(mistake, 0)
		} else if err != nil {
			return 0, err
		}
	}
}

func oversized() *apperr.Error {
	return &apperr.Error{Kind: apperr.TooLarge, Message: fmt.Sprintf("the event is larger than %d bytes (4 MiB); give it less data", MaxBodyBytes)}
}

// locate names the line of an offset in rest. If the event began on an earlier
// one it names both, since a line that was cut short shows only on the next.
func (r *Reader) locate(mistake *apperr.Error, offset int) error {
	if below := strings.Count(r.rest[:offset], "\n"); below > 0 {
		mistake.Message = fmt.Sprintf("the event that begins here goes wrong on line %d: %s", r.line+below, mistake.Message)
	}
	mistake.Message = fmt.Sprintf("line %d: %s", r.line, mistake.Message)
	return mistake
}
