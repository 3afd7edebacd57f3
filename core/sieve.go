package core

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/rouse/rouse/core/expr"
	"github.com/rouse/rouse/core/value"
)

// Estimates of memory: a member, an index key, one value of a key, a compiled test, and what a regex or an expression adds for each byte of it.
const memberBytes, groupBytes, hashBytes, testBytes, sourceByteBytes = 128, 512, 64, 256, 128

// Sieve finds which of many members have a condition that an event may pass. Values, ranges, prefixes, substrings
// and the literal parts of regexes are indexed, also inside lists, so that most members cost an event nothing.
// A condition is compiled when an event first reaches it. The zero Sieve is empty. It is not safe for concurrent use.
type Sieve struct {
	members map[string][]*sifted
	// unindexed are the conditions that every event must try.
	unindexed group
	groups    map[[sha256.Size]byte]*group
	paths     map[string]*pathIndex
	// events counts those that have been sifted.
	events  int
	weight  int
	removed int
}

// sifted is one condition of a member.
type sifted struct {
	member string
	Condition
	in       *group
	compiled *clause
}

// group holds the conditions that are filed under one choice of keys. An empty group stays in its indexes.
type group struct {
	conditions map[*sifted]struct{}
	// triedBy is the number of the last event that has reached it.
	triedBy int
}

// Add sets a member's conditions, of which an event must pass any one.
func (s *Sieve) Add(member string, conditions []Condition) {
	if s.members == nil {
		s.members, s.unindexed.conditions = map[string][]*sifted{}, map[*sifted]struct{}{}
		s.groups, s.paths = map[[sha256.Size]byte]*group{}, map[string]*pathIndex{}
	}
	s.Remove(member)
	for _, c := range conditions {
		added := &sifted{member: member, Condition: c, in: s.groupFor(c)}
		added.in.conditions[added], added.Needs = struct{}{}, nil
		s.members[member] = append(s.members[member], added)
		s.weight += memberBytes + testBytes*len(c.Where) + len(c.If)
	}
}

// Remove takes a member out, if it is there.
func (s *Sieve) Remove(member string) {
	for _, c := range s.members[member] {
		delete(c.in.conditions, c)
		s.removed++
	}
	delete(s.members, member)
}

// Weight estimates the memory that the sieve has taken, in bytes. It never falls.
func (s *Sieve) Weight() int { return s.weight }

// IsMostlyRemoved reports whether a new sieve with the same members would be much lighter.
func (s *Sieve) IsMostlyRemoved() bool { return s.removed > len(s.members) }

// groupFor picks the keys that the fewest others share, since an event tries all the conditions of a group.
func (s *Sieve) groupFor(c Condition) *group {
	choices := c.choices()
	if len(choices) == 0 {
		return &s.unindexed
	}
	sharers := func(keys choice) int {
		if g := s.groups[keys.id()]; g != nil {
			return len(g.conditions)
		}
		return 0
	}
	keys := slices.MinFunc(choices, func(a, b choice) int { return cmp.Or(sharers(a)-sharers(b), b.narrowness()-a.narrowness()) })
	id := keys.id()
	if s.groups[id] == nil {
		s.groups[id] = &group{conditions: map[*sifted]struct{}{}}
		for _, key := range keys {
			s.indexOf(key).add(key, s.groups[id])
			s.weight += groupBytes*max(1, len(key.literals)) + hashBytes*len(key.hashes)/4
		}
	}
	return s.groups[id]
}

func (s *Sieve) indexOf(key indexKey) *pathIndex {
	place := fmt.Sprintf("%q %q", key.lists, key.path)
	if s.paths[place] == nil {
		s.paths[place] = newPathIndex(key)
	}
	return s.paths[place]
}

// AppendPassed appends the members with a condition that e passes, in no order and possibly more than once.
func (s *Sieve) AppendPassed(members []string, e *Event) []string {
	s.events++
	try := func(groups []*group) {
		for _, g := range groups {
			if g.triedBy == s.events {
				continue
			}
			g.triedBy = s.events
			for c := range g.conditions {
				if s.passes(c, e) {
					members = append(members, c.member)
				}
			}
		}
	}
	try([]*group{&s.unindexed})
	if len(s.paths) > 0 {
		data := value.Parse(e.Data)
		for _, x := range s.paths {
			x.eachGroup(data, x.steps, try)
		}
	}
	return members
}

// passes errs towards true: the trigger itself reports a condition that cannot be compiled, or that is too costly.
func (s *Sieve) passes(c *sifted, e *Event) bool {
	if c.Where == nil && c.If == "" {
		return true
	}
	if c.compiled == nil {
		c.compiled = s.compile(c.Condition)
	}
	if !c.compiled.passesWhere(e) {
		return false
	}
	if c.compiled.condition == nil {
		return true
	}
	v, tooCostly := evaluate(c.compiled.condition, e)
	return tooCostly || v.IsTrue()
}

func (s *Sieve) compile(src Condition) *clause {
	var c compiler
	compiled := &clause{where: c.predicates(src.Where)}
	if src.If != "" {
		compiled.condition = c.overEvent(src.If, expr.Boolean)
	}
	if c.err != nil {
		return &clause{}
	}
	s.weight += testBytes*len(src.Where) + sourceByteBytes*len(src.If)
	for _, test := range src.Where {
		if source, _ := test.Value.Text(); test.Op == "regex" || test.Op == "notRegex" {
			s.weight += sourceByteBytes * len(source)
		}
	}
	return compiled
}
