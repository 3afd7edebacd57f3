// Package value holds the JSON values that triggers read and the rules that
// compare them. Nothing is coerced, and 64-bit integers are exact.
package value

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Kind is a value's JSON type, or KindMissing where a path leads nowhere.
type Kind uint8

// Stored trigger state holds these numbers, so they never change.
const (
	KindMissing Kind = iota
	KindNull
	KindBoolean
	KindNumber
	KindString
	KindArray
	KindObject
)

// String returns the name that the `type` operator uses.
func (k Kind) String() string {
	return [...]string{"missing", "null", "boolean", "number", "string", "array", "object"}[k]
}

// numberForm says how a number's bits are read. Each number has exactly one
// form, so equal numbers are equal Go values and can key a map.
type numberForm uint8

const (
	signed   numberForm = iota // any whole number that fits an int64
	unsigned                   // a whole number above that, up to the largest uint64
	floating                   // everything else
)

// Value is an immutable JSON value. The zero Value is missing.
type Value struct {
	text string // a string's content, or the JSON of an array or object
	bits uint64
	kind Kind
	form numberForm
}

// Null returns JSON null.
func Null() Value { return Value{kind: KindNull} }

// Bool returns a boolean.
func Bool(b bool) Value {
	if b {
		return Value{kind: KindBoolean, bits: 1}
	}
	return Value{kind: KindBoolean}
}

// String returns a string.
func String(s string) Value { return Value{kind: KindString, text: s} }

// Int returns an exact integer.
func Int(n int64) Value { return Value{kind: KindNumber, bits: uint64(n)} }

// Float returns a number, or the missing value if f is not finite.
func Float(f float64) Value {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return Value{}
	}
	return number(f)
}

func number(f float64) Value {
	switch {
	case f != math.Trunc(f) || f < math.MinInt64 || f >= 1<<64:
		return Value{kind: KindNumber, form: floating, bits: math.Float64bits(f)}
	case f >= 1<<63:
		return Value{kind: KindNumber, form: unsigned, bits: uint64(f)}
	default:
		return Int(int64(f))
	}
}

// Parse reads one value from valid JSON. The result may share memory with text.
func Parse(text string) Value { return fromResult(gjson.Parse(text)) }

func fromResult(r gjson.Result) Value {
	switch r.Type {
	case gjson.String:
		return String(r.Str)
	case gjson.Number:
		return parseNumber(r.Raw, r.Num)
	case gjson.True, gjson.False:
		return Bool(r.Type == gjson.True)
	case gjson.JSON:
		if r.IsArray() {
			return Value{kind: KindArray, text: r.Raw}
		}
		return Value{kind: KindObject, text: r.Raw}
	default:
		if r.Exists() {
			return Null()
		}
		return Value{}
	}
}

func parseNumber(literal string, rounded float64) Value {
	if math.Abs(rounded) < 1<<53 {
		return number(rounded)
	}
	if n, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return Int(n)
	}
	if n, err := strconv.ParseUint(literal, 10, 64); err == nil {
		return Value{kind: KindNumber, form: unsigned, bits: n}
	}
	// A literal such as 1e999 overflows; it stays a number, the largest there is.
	return number(max(-math.MaxFloat64, min(rounded, math.MaxFloat64)))
}

// Kind returns the value's JSON type.
func (v Value) Kind() Kind { return v.kind }

// IsMissing reports whether there is no value at all, which differs from null.
func (v Value) IsMissing() bool { return v.kind == KindMissing }

// IsScalar reports whether v is a string, a number or a boolean.
func (v Value) IsScalar() bool { return v.kind >= KindBoolean && v.kind <= KindString }

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.kind == KindBoolean && v.bits == 1 }

// Text returns a string's content; ok is false for any other kind.
func (v Value) Text() (s string, ok bool) {
	if v.kind != KindString {
		return "", false
	}
	return v.text, true
}

// Number returns the nearest float64; ok is false if v is not a number.
func (v Value) Number() (f float64, ok bool) {
	switch {
	case v.kind != KindNumber:
		return 0, false
	case v.form == signed:
		return float64(int64(v.bits)), true
	case v.form == unsigned:
		return float64(v.bits), true
	default:
		return math.Float64frombits(v.bits), true
	}
}

// Elements returns an array's elements, and nil for any other kind.
func (v Value) Elements() []Value {
	if v.kind != KindArray {
		return nil
	}
	var elements []Value
	for _, r := range gjson.Parse(v.text).Array() {
		elements = append(elements, fromResult(r))
	}
	return elements
}

// Items yields an array's elements or an object's keys, as a loop in CEL does.
func (v Value) Items(yield func(Value) bool) {
	if v.kind != KindArray && v.kind != KindObject {
		return
	}
	for key, element := range gjson.Parse(v.text).ForEach {
		if v.kind == KindObject {
			element = key
		}
		if !yield(fromResult(element)) {
			return
		}
	}
}

// Native returns the value as nil, a bool, int64, uint64, float64, string, []any or map[string]any.
func (v Value) Native() any {
	switch {
	case v.kind == KindBoolean:
		return v.IsTrue()
	case v.kind == KindString:
		return v.text
	case v.kind == KindNumber && v.form == signed:
		return int64(v.bits)
	case v.kind == KindNumber && v.form == unsigned:
		return v.bits
	case v.kind == KindNumber:
		return math.Float64frombits(v.bits)
	case v.kind == KindArray:
		items := []any{}
		for _, item := range v.Elements() {
			items = append(items, item.Native())
		}
		return items
	case v.kind == KindObject:
		members := map[string]any{}
		for key, member := range gjson.Parse(v.text).ForEach {
			members[key.Str] = fromResult(member).Native()
		}
		return members
	default:
		return nil
	}
}

// Detached returns a copy that does not keep the JSON it was read from alive.
func (v Value) Detached() Value {
	v.text = strings.Clone(v.text)
	return v
}

// Hollow returns an array or object without its content, and any other value as it is.
func (v Value) Hollow() Value {
	switch v.kind {
	case KindArray:
		v.text = "[]"
	case KindObject:
		v.text = "{}"
	default:
	}
	return v
}

// Equal reports whether both are the same scalar, or both null. Missing values,
// arrays and objects equal nothing.
func (v Value) Equal(other Value) bool {
	return v == other && v.kind >= KindNull && v.kind <= KindString
}

// Compare orders two numbers by value or two strings by bytes; ok is false for any other pair.
func (v Value) Compare(other Value) (order int, ok bool) {
	switch {
	case v.kind != other.kind:
		return 0, false
	case v.kind == KindString:
		return strings.Compare(v.text, other.text), true
	case v.kind == KindNumber:
		return compareNumbers(v, other), true
	default:
		return 0, false
	}
}

func compareNumbers(a, b Value) int {
	x, _ := a.Number()
	y, _ := b.Number()
	switch {
	case x != y || a == b:
		return cmp.Compare(x, y)
	// From here on, two different numbers have rounded to one float64.
	case a.form != b.form:
		return cmp.Compare(a.form, b.form)
	case a.form == signed:
		return cmp.Compare(int64(a.bits), int64(b.bits))
	default:
		return cmp.Compare(a.bits, b.bits)
	}
}
