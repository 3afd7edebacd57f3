package core

import (
	"crypto/sha256"
	"fmt"
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/rouse/rouse/core/plan"
)

// maxLiteralBytes bounds the work at each position of an event's text, and maxLiterals the alternatives in one key.
const maxLiteralBytes, maxLiterals = 128, 32

// indexKey is something that a value in an event may have, and that a Sieve can look up.
type indexKey struct {
	// lists and path lead to the value, as in expr.Test.
	lists []string
	path  string
	// The value has one of the hashes. Or it is a text that contains, or starts with, one
	// of the literals, case aside. With neither, it is a number in the range.
	hashes    []byte
	literals  []string
	isPrefix  bool
	low, high float64
}

// choice is keys under which a condition can be filed: an event that passes it fits one of them.
type choice []indexKey

// id is the same for equal choices.
func (c choice) id() [sha256.Size]byte {
	var text []byte
	for _, k := range c {
		text = fmt.Appendf(text, "%q %q %x %q %t %v %v;", k.lists, k.path, k.hashes, k.literals, k.isPrefix, k.low, k.high)
	}
	return sha256.Sum256(text)
}

// narrowness guesses how few events fit the choice.
func (c choice) narrowness() int {
	return slices.MinFunc(c, func(a, b indexKey) int { return a.narrowness() - b.narrowness() }).narrowness()
}

func (k indexKey) narrowness() int {
	const bothEnds = 8
	switch {
	case k.hashes != nil:
		return bothEnds
	case k.literals != nil:
		return shortest(k.literals)
	case math.IsInf(k.low, 0) || math.IsInf(k.high, 0):
		return 1
	default:
		return bothEnds
	}
}

// choices lists the ways in which the condition can be filed.
func (c Condition) choices() (choices []choice) {
	for _, n := range c.Needs {
		choices = append(choices, n.choices()...)
	}
	for _, test := range c.Where {
		for _, key := range probeOf(nil, test).keys() {
			if key.hashes == nil && key.literals == nil {
				key.low, key.high = rangeAt(test.Path, c.Where)
			}
			choices = append(choices, choice{key})
		}
	}
	return choices
}

// choices has one for each key of a lone probe. Of several probes it takes the narrowest key of each.
func (n need) choices() (choices []choice) {
	var either choice
	for _, p := range n {
		keys := p.keys()
		if len(keys) == 0 {
			return nil
		}
		either = append(either, slices.MaxFunc(keys, func(a, b indexKey) int { return a.narrowness() - b.narrowness() }))
		for _, key := range keys {
			choices = append(choices, choice{key})
		}
	}
	if len(n) > 1 {
		return []choice{either}
	}
	return choices
}

// keys returns those that every event fits which passes the probe.
func (p probe) keys() (keys []indexKey) {
	key := indexKey{lists: p.Lists, path: p.Path, hashes: p.Hashes}
	if low, high, isRange := bounds(p.Predicate); isRange || p.Hashes != nil {
		key.low, key.high = low, high
		return []indexKey{key}
	}
	var required [][]string
	required, key.isPrefix = literalsOf(p.Predicate)
	for _, literals := range required {
		key.literals = nil
		for _, literal := range literals {
			literal = folded(literal)
			key.literals = append(key.literals, literal[:min(len(literal), maxLiteralBytes)])
		}
		if shortest(key.literals) > 0 {
			keys = append(keys, key)
		}
	}
	return keys
}

// bounds includes both ends, since a large integer and its neighbour can round to one float.
func bounds(test plan.Predicate) (low, high float64, isRange bool) {
	number, isNumber := test.Value.Number()
	switch test.Op {
	case "gt", "gte":
		return number, math.Inf(1), isNumber
	case "lt", "lte":
		return math.Inf(-1), number, isNumber
	case "between":
		if ends := test.Value.Elements(); len(ends) == 2 {
			low, isRange = ends[0].Number()
			high, isNumber = ends[1].Number()
		}
	}
	return low, high, isRange && isNumber
}

// rangeAt returns the numbers that all the tests of one path allow.
func rangeAt(path string, tests []plan.Predicate) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	for _, test := range tests {
		if from, to, isRange := bounds(test); isRange && test.Path == path {
			low, high = max(low, from), min(high, to)
		}
	}
	return low, high
}

// literalsOf returns lists of literals. A text that passes the test has one from each list.
func literalsOf(test plan.Predicate) (choices [][]string, isPrefix bool) {
	text, isText := test.Value.Text()
	switch {
	case test.Op == "between":
		if ends := test.Value.Elements(); len(ends) == 2 {
			low, _ := ends[0].Text()
			high, _ := ends[1].Text()
			return [][]string{{commonPrefix(low, high)}}, true
		}
	case !isText:
	case test.Op == "startsWith":
		return [][]string{{text}}, true
	case test.Op == "contains" || test.Op == "endsWith":
		return [][]string{{text}}, false
	case test.Op == "regex":
		if re, err := syntax.Parse(text, syntax.Perl); err == nil {
			return requiredLiterals(re), false
		}
	}
	return nil, false
}

func commonPrefix(a, b string) string {
	for i, r := range a {
		if !strings.HasPrefix(b[i:], string(r)) {
			return a[:i]
		}
	}
	return a
}

// requiredLiterals is literalsOf for a regex. Its flags do not matter, since the index ignores case.
func requiredLiterals(re *syntax.Regexp) (choices [][]string) {
	switch {
	case re.Op == syntax.OpLiteral:
		return [][]string{{string(re.Rune)}}
	case re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Min > 0:
		for _, part := range re.Sub {
			choices = append(choices, requiredLiterals(part)...)
		}
	case re.Op == syntax.OpAlternate:
		var either []string
		for _, branch := range re.Sub {
			ofBranch := requiredLiterals(branch)
			if len(ofBranch) == 0 || len(either) >= maxLiterals {
				return nil
			}
			either = append(either, slices.MaxFunc(ofBranch, func(a, b []string) int { return shortest(a) - shortest(b) })...)
		}
		return [][]string{either}
	}
	return choices
}

func shortest(literals []string) int {
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}

// folded spells alike the texts that a regex with the flag i takes for equal.
func folded(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToUpper(r)
		}
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, text)
}
