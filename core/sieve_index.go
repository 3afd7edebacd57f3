package core

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/armon/go-radix"
	"github.com/rdleal/intervalst/interval"

	"github.com/rouse/rouse/core/value"
)

// pathIndex has a Sieve's groups whose keys are for the same place in an event.
type pathIndex struct {
	// steps are the paths of the lists on the way, and then that of the value.
	steps  []value.Path
	hashes map[uint32][]*group
	ranges *interval.SearchTree[*[]*group, float64]
	// The values of these trees are lists of groups.
	prefixes, substrings *radix.Tree
}

func newPathIndex(key indexKey) *pathIndex {
	x := &pathIndex{
		hashes:   map[uint32][]*group{},
		ranges:   interval.NewSearchTreeWithOptions[*[]*group](cmp.Compare[float64], interval.TreeWithIntervalPoint()),
		prefixes: radix.New(), substrings: radix.New(),
	}
	for _, text := range append(slices.Clip(key.lists), key.path) {
		x.steps = append(x.steps, value.PathOf(strings.Split(text, ".")))
	}
	return x
}

func (x *pathIndex) add(key indexKey, g *group) {
	for rest := key.hashes; len(rest) >= 4; rest = rest[4:] {
		hash := binary.BigEndian.Uint32(rest)
		x.hashes[hash] = append(x.hashes[hash], g)
	}
	tree := x.substrings
	if key.isPrefix {
		tree = x.prefixes
	}
	for _, literal := range key.literals {
		others, _ := tree.Get(literal)
		groups, _ := others.([]*group)
		tree.Insert(literal, append(groups, g))
	}
	if key.hashes != nil || key.literals != nil {
		return
	}
	if groups, ok := x.ranges.Find(key.low, key.high); ok {
		*groups = append(*groups, g)
	} else {
		_ = x.ranges.Insert(key.low, key.high, &[]*group{g}) // It refuses only an empty range, which no number is in.
	}
}

// eachGroup visits the groups whose key may fit a value that the steps lead to from v, some of them more than once.
func (x *pathIndex) eachGroup(v value.Value, steps []value.Path, visit func([]*group)) {
	v = steps[0].In(v)
	if len(steps) > 1 {
		for item := range v.Items {
			x.eachGroup(item, steps[1:], visit)
		}
		return
	}
	if len(x.hashes) > 0 {
		visit(x.hashes[hashOf(v)])
	}
	if number, ok := v.Number(); ok {
		found, _ := x.ranges.AllIntersections(number, number)
		for _, groups := range found {
			visit(*groups)
		}
	} else if x.prefixes.Len()+x.substrings.Len() > 0 {
		x.eachOfText(v, visit)
	}
}

func (x *pathIndex) eachOfText(v value.Value, visit func([]*group)) {
	visitAll := func(_ string, groups any) (stop bool) {
		visit(groups.([]*group))
		return false
	}
	text, _ := v.Text()
	text = folded(text)
	x.prefixes.WalkPath(text, visitAll)
	if x.substrings.Len() == 0 {
		return
	}
	for _, element := range v.Elements() { // An array passes "contains" by an element that equals the literal.
		part, _ := element.Text()
		x.substrings.WalkPath(folded(part), visitAll)
	}
	found := map[string]bool{}
	visitOnce := func(literal string, groups any) (stop bool) {
		if !found[literal] {
			found[literal] = true
			visitAll(literal, groups)
		}
		return false
	}
	for i := range len(text) {
		x.substrings.WalkPath(text[i:], visitOnce)
	}
}
