package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/core/wording"
)

// element is a JSON value that knows its position in the plan. A field that was
// left out is an element too, so that a problem can point to where it belongs.
type element struct {
	parent *element
	name   string // its key or index in the parent
	offset int
	line   int
	raw    string // empty if it was left out
	items  []*element
	height int // levels of nesting, its own included
}

func (e *element) given() bool { return e.raw != "" }

func (e *element) value() value.Value { return value.Parse(e.raw) }

func (e *element) isObject() bool { return e.given() && e.raw[0] == '{' }

func (e *element) isArray() bool { return e.given() && e.raw[0] == '[' }

// member returns the field of that name, given or not.
func (e *element) member(name string) *element {
	if e.isObject() {
		for _, item := range e.items {
			if item.name == name {
				return item
			}
		}
	}
	return &element{parent: e, name: name, offset: e.offset + len(e.raw)}
}

func (e *element) pointer() string {
	if e.parent == nil {
		return ""
	}
	return string(jsontext.Pointer(e.parent.pointer()).AppendToken(e.name))
}

// label is what a message calls the element.
func (e *element) label() string {
	switch {
	case e.parent == nil:
		return "the plan"
	case e.parent.isArray():
		return "each entry of " + e.parent.label()
	default:
		return wording.Excerpt(e.name)
	}
}

func (e *element) canonical() []byte { return escapeAsStored(value.AppendCanonical(nil, e.raw)) }

// escapeAsStored returns JSON as encoding/json would write it again, so that a definition equals its stored copy.
func escapeAsStored(text []byte) []byte {
	var out bytes.Buffer
	json.HTMLEscape(&out, text)
	return out.Bytes()
}

// sourceLine returns the element's line in a YAML plan, or that of its parent if it was left out. It is 0 for JSON.
func (e *element) sourceLine() int {
	if !e.given() && e.parent != nil {
		return e.parent.sourceLine()
	}
	return e.line
}

func errEmpty() error {
	return refusal("", `the plan is empty; write a JSON object such as {"events": [{"event": "pr.merged"}], "conditionOnly": true}`)
}

func errTooLarge() error {
	return refusal("", "the plan is larger than %d bytes; shorten it or split it into several triggers", MaxBytes)
}

// Document is a text that has been read as JSON or YAML, but not yet checked as a plan.
type Document struct{ root *element }

// Read reads a text by the rules that Parse follows. A refusal is an *Error.
func Read(text []byte) (Document, error) {
	root, err := readDocument(text)
	return Document{root}, err
}

// JSON returns the document as JSON in UTF-8.
func (doc Document) JSON() []byte { return []byte(doc.root.raw) }

// ToJSON is Read, and then JSON.
func ToJSON(text []byte) ([]byte, error) {
	doc, err := Read(text)
	if err != nil {
		return nil, err
	}
	return doc.JSON(), nil
}

// jsonStarts are the first characters of JSON, and of a comment or a code fence before it, which JSON's errors explain better.
const jsonStarts = "{[/`"

// readDocument reads a text that starts like JSON as JSON, and any other as YAML.
func readDocument(text []byte) (*element, error) {
	if len(text) > MaxBytes {
		return nil, errTooLarge()
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, refusal("", "the plan cannot be read as text; save it as UTF-8")
	}
	var d document
	if start := bytes.TrimSpace(text); len(start) == 0 || !strings.ContainsRune(jsonStarts, rune(start[0])) {
		if text, d.lines, err = readYAML(string(text)); err != nil {
			return nil, err
		}
	}
	d.text, d.decoder = string(text), jsontext.NewDecoder(bytes.NewBuffer(text))
	root := &element{}
	if err := d.read(root); err != nil {
		return nil, d.syntaxError(err)
	}
	if end := d.next(" \t\r\n"); end < len(text) {
		return nil, refusal("", "%s: text follows the end of the plan; give exactly one JSON object", d.location(end))
	}
	return root, nil
}

type document struct {
	text    string
	decoder *jsontext.Decoder
	// lines maps offsets in text to lines of the YAML that it was made from, if any.
	lines map[int]int
}

// next returns the offset of the first unread byte that is not in skip.
func (d *document) next(skip string) int {
	return len(d.text) - len(strings.TrimLeft(d.text[d.decoder.InputOffset():], skip))
}

func (d *document) read(e *element) error {
	e.offset = d.next(" \t\r\n,:")
	e.line = d.lines[e.offset]
	token, err := d.decoder.ReadToken()
	if err != nil {
		return err
	}
	if kind := token.Kind(); kind == '{' || kind == '[' {
		if err := d.readItems(e, kind == '{'); err != nil {
			return err
		}
	}
	e.raw = d.text[e.offset:d.decoder.InputOffset()]
	return nil
}

func (d *document) readItems(e *element, named bool) error {
	e.height = 1
	for kind := d.decoder.PeekKind(); kind != '}' && kind != ']'; kind = d.decoder.PeekKind() {
		item := &element{parent: e}
		if named {
			key, err := d.decoder.ReadToken()
			if err != nil {
				return err
			}
			item.name = key.String()
		} else {
			item.name = strconv.Itoa(len(e.items))
		}
		if err := d.read(item); err != nil {
			return err
		}
		e.items, e.height = append(e.items, item), max(e.height, item.height+1)
	}
	_, err := d.decoder.ReadToken()
	return err
}

func (d *document) syntaxError(err error) *Error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return refusal("", "%s: the JSON ends too early; close every string, bracket and brace", d.location(len(d.text)))
	}
	location, pointer := d.location(int(syntax.ByteOffset)), syntax.JSONPointer
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return refusal(string(pointer), "%s: %s is given twice; keep one", location, wording.Quote(pointer.LastToken()))
	case d.decoder.StackDepth() > 4*MaxDepth:
		return refusal("", "%s: the plan is nested too deeply; a pattern may have %d levels", location, MaxDepth)
	case !utf8.ValidString(d.text):
		return refusal(string(pointer), "%s: the plan is not valid UTF-8; save it as UTF-8", location)
	default:
		return refusal(string(pointer), "%s: %s; write strict JSON, with double quotes and without comments or trailing commas",
			location, wording.Escape(syntax.Err.Error()))
	}
}

func (d *document) location(offset int) string {
	before := d.text[:min(offset, len(d.text))]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return "line " + strconv.Itoa(strings.Count(before, "\n")+1) + ", column " + strconv.Itoa(column)
}
