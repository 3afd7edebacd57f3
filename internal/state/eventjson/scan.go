package eventjson

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// scanner checks an event and finds its fields in one pass, where the general
// decoder takes two and is several times slower. It knows only plain JSON:
// anything else, right or wrong, it leaves to that decoder, which also words
// every complaint. FuzzScan holds it to accepting nothing more.
//
// Each function takes the offset in text at which something begins, and returns
// the one after it, or declined.
type scanner struct {
	// members are those of the last event. Their spare room serves the objects inside it.
	members []member
}

const (
	declined = -1
	// mostScannedKeys bounds the quadratic search for a repeated key.
	mostScannedKeys = 48
)

// event returns the length of the object that text begins with. It does not check UTF-8.
func (s *scanner) event(text string) int {
	if !isAt(text, 0, '{') {
		return declined
	}
	var end int
	s.members, end = scanObject(text, 0, 0, slices.Grow(s.members[:0], 4*mostScannedKeys))
	return end
}

func isAt(text string, i int, c byte) bool { return uint(i) < uint(len(text)) && text[i] == c }

func skipSpace(text string, i int) int {
	for uint(i) < uint(len(text)) && isSpace(text[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func skipValue(text string, i, depth int, room []member) int {
	if uint(i) >= uint(len(text)) {
		return declined
	}
	switch c := text[i]; {
	case c == '"':
		return skipString(text, i)
	case depth > MaxDepth:
		return declined
	case c == '{':
		_, end := scanObject(text, i, depth, room)
		return end
	case c == '[':
		return skipArray(text, i, depth, room)
	case c >= 'a':
		for _, word := range [...]string{"true", "false", "null"} {
			if strings.HasPrefix(text[i:], word) {
				return i + len(word)
			}
		}
		return declined
	default:
		return skipNumber(text, i)
	}
}

// scanObject appends to members, which is empty.
func scanObject(text string, i, depth int, members []member) (_ []member, end int) {
	i = skipSpace(text, i+1)
	if isAt(text, i, '}') {
		return members, i + 1
	}
	var seen uint64 // A bit for each name so far, which spares most searches for a repeated one.
	for ; isAt(text, i, '"') && len(members) < mostScannedKeys; i = skipSpace(text, i+1) {
		end := skipPlain(text, i+1)
		if !isAt(text, end, '"') {
			break
		}
		name, bit := text[i+1:end], uint64(1)<<((end-i+int(text[end-1]))&63)
		i = skipSpace(text, end+1)
		if !isAt(text, i, ':') || seen&bit != 0 && slices.ContainsFunc(members, func(m member) bool { return m.name == name }) {
			break
		}
		start := skipSpace(text, i+1)
		end = skipValue(text, start, depth+1, members[len(members):])
		if end == declined {
			break
		}
		members, seen = append(members, member{name, text[start:end]}), seen|bit
		i = skipSpace(text, end)
		if isAt(text, i, '}') {
			return members, i + 1
		} else if !isAt(text, i, ',') {
			break
		}
	}
	return members, declined
}

func skipArray(text string, i, depth int, room []member) int {
	if next := skipSpace(text, i+1); isAt(text, next, ']') {
		return next + 1
	}
	for {
		i = skipSpace(text, skipValue(text, skipSpace(text, i+1), depth+1, room))
		if isAt(text, i, ']') {
			return i + 1
		} else if !isAt(text, i, ',') {
			return declined
		}
	}
}

// skipPlain passes over the characters of a string up to its end or its next escape, eight at a time.
func skipPlain(text string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[i : i+8]))
		// Subtracting n from a byte under n sets its high bit. The borrow disturbs only later bytes.
		if ends := ((word - ' '*ones) | ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones)) &^ word & highs; ends != 0 {
			return i + bits.TrailingZeros64(ends)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

func skipString(text string, i int) int {
	for {
		i = skipPlain(text, i+1)
		switch {
		case isAt(text, i, '"'):
			return i + 1
		case !isAt(text, i, '\\') || i+1 == len(text):
			return declined
		case strings.IndexByte(`"\/bfnrt`, text[i+1]) >= 0:
			i++
		case text[i+1] == 'u' && i+6 <= len(text) && strings.TrimLeft(text[i+2:i+6], "0123456789abcdefABCDEF") == "":
			i += 5
		default:
			return declined
		}
	}
}

func skipNumber(text string, i int) int {
	if isAt(text, i, '-') {
		i++
	}
	if isAt(text, i, '0') {
		i++
	} else {
		i = skipDigits(text, i)
	}
	if isAt(text, i, '.') {
		i = skipDigits(text, i+1)
	}
	if isAt(text, i, 'e') || isAt(text, i, 'E') {
		i++
		if isAt(text, i, '+') || isAt(text, i, '-') {
			i++
		}
		i = skipDigits(text, i)
	}
	return i
}

func skipDigits(text string, i int) int {
	end := i
	for uint(end) < uint(len(text)) && text[end]-'0' <= 9 {
		end++
	}
	if end == i {
		return declined
	}
	return end
}
