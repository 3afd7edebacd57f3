package value

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// AppendJSON appends v as JSON. A missing value is written as null.
func (v Value) AppendJSON(out []byte) []byte {
	switch v.kind {
	case KindBoolean:
		return strconv.AppendBool(out, v.bits == 1)
	case KindNumber:
		return v.appendNumber(out)
	case KindString:
		return appendString(out, v.text)
	case KindArray, KindObject:
		return append(out, v.text...)
	default:
		return append(out, "null"...)
	}
}

func (v Value) appendNumber(out []byte) []byte {
	switch v.form {
	case signed:
		return strconv.AppendInt(out, int64(v.bits), 10)
	case unsigned:
		return strconv.AppendUint(out, v.bits, 10)
	default:
		f := math.Float64frombits(v.bits)
		if f < math.MinInt64 { // Plain digits could be read back as a neighbouring int64.
			return strconv.AppendFloat(out, f, 'e', -1, 64)
		}
		text, _ := json.Marshal(f) // Fails only for values that are not finite.
		return append(out, text...)
	}
}

// appendString escapes only what JSON requires. Match IDs and payload hashes
// are computed over this spelling, so it must not follow a library's choices.
func appendString(out []byte, s string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
		} else if short := strings.IndexByte("\"\\\b\f\n\r\t", c); short >= 0 {
			out = append(out, '\\', `"\bfnrt`[short])
		} else {
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(out, '"')
}

// String returns v as JSON, or "missing".
func (v Value) String() string {
	if v.IsMissing() {
		return "missing"
	}
	return string(v.AppendJSON(nil))
}

// MarshalJSON writes v with its integers exact.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// UnmarshalJSON reads any JSON value, null included.
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = Parse(string(text))
	return nil
}

// AppendCanonical appends valid JSON in its canonical form: compact, with keys
// sorted by bytes and one spelling for each number and string.
func AppendCanonical(out []byte, text string) []byte {
	return appendCanonical(slices.Grow(out, len(text)), gjson.Parse(text))
}

func appendCanonical(out []byte, r gjson.Result) []byte {
	if r.Type != gjson.JSON {
		return fromResult(r).AppendJSON(out)
	}
	type member struct{ key, text string }
	members := make([]member, 0, 16)
	r.ForEach(func(key, value gjson.Result) bool {
		members = append(members, member{key.Str, value.Raw})
		return true
	})
	brackets, isObject := "[]", r.IsObject()
	if isObject {
		brackets = "{}"
		slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	}
	out = append(out, brackets[0])
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		if isObject {
			out = append(appendString(out, m.key), ':')
		}
		out = appendCanonical(out, gjson.Parse(m.text))
	}
	return append(out, brackets[1])
}
