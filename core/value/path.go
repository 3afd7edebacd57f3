package value

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Path leads to a value inside an event's data.
type Path struct {
	query string
}

// ErrEmptySegment is returned by ParsePath for a path such as "a..b".
var ErrEmptySegment = errors.New("a path is keys joined by single dots, with no empty segment")

// ParsePath reads keys joined by dots. On an array, a segment of digits is an index.
func ParsePath(text string) (Path, error) {
	segments := strings.Split(text, ".")
	if slices.Contains(segments, "") {
		return Path{}, ErrEmptySegment
	}
	return PathOf(segments), nil
}

// PathOf returns the path through these keys, which may hold dots.
func PathOf(keys []string) Path {
	escaped := make([]string, len(keys))
	for i, key := range keys {
		escaped[i] = gjson.Escape(key) // Keys are literal, so none of gjson's own syntax may come alive.
	}
	return Path{query: strings.Join(escaped, ".")}
}

// Get returns the value at the path in data, which is valid JSON. The result
// may share memory with data.
func (p Path) Get(data string) Value {
	// gjson would look for an object inside a top-level string.
	data = strings.TrimLeft(data, " \t\r\n")
	if data == "" || data[0] == '"' {
		return Value{}
	}
	return fromResult(gjson.Get(data, p.query))
}

// In returns the value at the path inside v. The zero Path leads to v itself.
func (p Path) In(v Value) Value {
	switch {
	case p.query == "":
		return v
	case v.kind == KindArray || v.kind == KindObject:
		return p.Get(v.text)
	default:
		return Value{}
	}
}
