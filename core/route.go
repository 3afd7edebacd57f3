package core

import (
	"bytes"
	"math/bits"
	"strings"

	"github.com/rouse/rouse/core/expr"
	"github.com/rouse/rouse/core/value"
)

// route is a partition that an event enters, and the clauses that lead there.
type route struct {
	key     []byte
	clauses uint64
}

// routing says where an event goes.
type routing struct {
	// clauses are those that the event satisfies; keyMissing is set if one of them lacked a key.
	clauses    uint64
	keyMissing bool
	// tooCostly is set if an expression passed its bound.
	tooCostly bool
	routes    []route
}

// router has the room for the routings that it has made since it was reset.
type router struct {
	routes []route
	text   []byte
}

func (r *router) reset() { r.routes, r.text = r.routes[:0], r.text[:0] }

func (r *router) route(p *Program, e *Event) (to routing) {
	to.clauses, to.tooCostly = p.satisfied(e)
	first := len(r.routes)
	for rest := to.clauses; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		key, ok, tooCostly := r.key(p, &p.clauses[i], e)
		if ok {
			r.add(first, key, 1<<i)
		}
		to.keyMissing, to.tooCostly = to.keyMissing || !ok, to.tooCostly || tooCostly
	}
	to.routes = r.routes[first:]
	return to
}

func (r *router) key(p *Program, c *clause, e *Event) (key []byte, ok, tooCostly bool) {
	text := r.text
	for i, path := range c.keyPaths {
		text = append(text, p.keyPrefixes[i]...)
		if path.expression != nil {
			var v value.Value
			v, tooCostly = evaluate(path.expression, e)
			text, ok = appendKey(text, v)
		} else {
			text, ok = path.appendTo(text, e.Data)
		}
		if !ok {
			return nil, false, tooCostly
		}
	}
	if len(c.keyPaths) > 0 {
		text = append(text, "}]"...)
	}
	key, r.text = text[len(r.text):], text
	return key, true, false
}

// add joins a clause to an event's routes, which begin at first.
func (r *router) add(first int, key []byte, clause uint64) {
	for i := first; i < len(r.routes); i++ {
		if bytes.Equal(r.routes[i].key, key) {
			r.routes[i].clauses |= clause
			return
		}
	}
	r.routes = append(r.routes, route{key, clause})
}

// keyPath leads to one dimension of a partition's key.
type keyPath struct {
	path value.Path
	// member is the path's only segment, or empty if it has several.
	member string
	// expression, unless nil, stands in for the path.
	expression *expr.Program
}

func newKeyPath(path value.Path, text string) keyPath {
	if strings.Contains(text, ".") {
		return keyPath{path: path}
	}
	return keyPath{path: path, member: text}
}

// appendTo appends the type and value in data as a partition key spells them, unless there is no scalar.
func (k keyPath) appendTo(key []byte, data string) (_ []byte, ok bool) {
	switch literal := canonicalMember(data, k.member); {
	case literal == "":
		return appendKey(key, k.path.Get(data))
	case literal[0] == '"':
		return append(append(key, `string","value":`...), literal...), true
	default:
		return append(append(key, `number","value":`...), literal...), true
	}
}

func appendKey(key []byte, v value.Value) (_ []byte, ok bool) {
	return v.AppendJSON(append(append(key, v.Kind().String()...), `","value":`...)), v.IsScalar()
}

// canonicalMember returns the text of an object's member if that is how a key
// spells it: a whole number or plain string. Most keys are such IDs, and
// decoding and encoding one costs more than the rest of a step. It gives up,
// with "", at the first name or value that is anything else.
func canonicalMember(data, name string) string {
	for opener := byte('{'); name != ""; opener = ',' {
		var member, literal string
		member, data = canonicalAfter(opener, data)
		if member == "" || member[0] != '"' {
			break
		}
		literal, data = canonicalAfter(':', data)
		if literal == "" || member[1:len(member)-1] == name {
			return literal
		}
	}
	return ""
}

// canonicalAfter reads a punctuation mark and then a canonical literal, or returns "".
func canonicalAfter(mark byte, data string) (literal, rest string) {
	if data == "" || data[0] != mark {
		return "", ""
	}
	for data = data[1:]; data != "" && data[0] == ' '; {
		data = data[1:]
	}
	end := 0
	if strings.HasPrefix(data, `"`) {
		for end++; end < len(data) && data[end] >= ' ' && data[end] <= '~' && data[end] != '\\'; end++ {
			if data[end] == '"' {
				return data[:end+1], data[end+1:]
			}
		}
		return "", ""
	}
	const exactDigits = 18
	for end < len(data) && end < exactDigits && data[end] >= '0' && data[end] <= '9' {
		end++
	}
	if end == len(data) || data[end] != ',' && data[end] != '}' {
		return "", ""
	}
	return data[:end], data[end:]
}
