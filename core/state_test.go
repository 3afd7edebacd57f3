package core_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"testing"

	"github.com/rouse/rouse/core"
)

var record = flag.Bool("record", false, "add the states that "+goldenStates+" lacks")

// goldenStates holds partitions as a release saved them. Entries are never rewritten.
const goldenStates = "testdata/states-format-1.json"

// interruptions stop after some events, and go on from the saved state. Between them they use every part of the format.
var interruptions = []struct {
	name, plan, before, after string
	want                      []string
}{
	{"sequence", planOver(`{"kind":"sequence","children":[$A,{"kind":"repeat","min":2,"max":3,"child":$B},$C]}`, hour),
		"abbab", "c", []string{"a1..c6 (5)"}},
	{"chain", planOver(`{"kind":"repeat","min":2,"max":2,"child":{"kind":"sequence","children":[$A,$B]}}`, hour),
		"aba", "b", []string{"a1 b2 a3 b4"}},
	{"allOf", planOver(`{"kind":"allOf","children":[$A,{"kind":"optional","child":$B},$C]}`, hour), "cb", "a", []string{"c1 b2 a3"}},
	{"consumed", planOver(sequence, hour), "aaba", "b", []string{"a4 b5"}},
	{"spent", planOver(`{"kind":"sequence","contiguity":"followedByAny","children":[$A,$B]}`, hour, keepEverything),
		"acb", "<b", []string{"a1 b5"}},
	{"guard kept", planOver(`{"kind":"absence","id":"n","ref":"b","afterRef":"a","forMs":9,"child":$A}`, hour), "aba", "c", []string{"a3"}},
	{"guard broken", planOver(`{"kind":"notFollowedBy","id":"n","withinMs":9,"child":$A,"forbidden":{"kind":"sequence","children":[$B,$C]}}`, hour),
		"aba", "c", []string{"a3"}},
	{"notNext", planOver(`{"kind":"notNext","child":$A,"forbidden":$B}`, hour), "a", "bac", []string{"a3"}},
	{"distinct", planOver(`{"kind":"distinct","ref":"a","path":"v","atLeast":2,"child":$B}`, hour), "aca", "b", []string{"a1 a3 b4"}},
	{"debounce", planOver(`{"kind":"debounce","id":"n","ref":"a","forMs":9,"child":$A}`, hour), "aaa", "a", []string{"a1 a4"}},
	{"state", planOver(`{"kind":"state","ref":"a","path":"v","op":"delta","comparator":"eq","value":2,"child":$A}`, hour), "ab", "aa", []string{"a3"}},
	{"open window", planOver(`{"kind":"sequence","children":[$B,
		{"kind":"window","window":{"type":"session","gapMs":2},"child":{"kind":"repeat","min":1,"child":$A}}]}`, hour),
		"baa", "a", []string{"b1 a2 a3 a4"}},
}

// play offers an event for each letter, as script.sendEach does. A "<" is a straggler, a c of time 1.
func (h *storingHost) play(events string) {
	for _, letter := range events {
		n := int64(h.seq + 1)
		e := core.Event{ID: fmt.Sprintf("%c%d", letter, n), Name: string(letter), Time: n, ReceivedAt: n, Data: fmt.Sprintf(`{"v":%d}`, n)}
		if letter == '<' {
			e.Name, e.Time = "c", 1
		}
		h.offer(e, 0)
	}
}

func savedAfter(t testing.TB, plan, events string) [][]byte {
	t.Helper()
	host := newStoringHost(t, compilePlan(t, plan))
	host.play(events)
	p, _ := host.Open(nil) // It fails the test instead.
	return p.Save()
}

func TestStateOfFormat1LoadsAndGoesOn(t *testing.T) {
	golden := readGoldenStates(t)
	for _, c := range interruptions {
		t.Run(c.name, func(t *testing.T) {
			host := newStoringHost(t, compilePlan(t, c.plan))
			p, err := host.program.LoadPartition("", golden[c.name])
			if err != nil {
				t.Fatal(err)
			}
			host.saved[""], host.timers[""], host.seq = golden[c.name], p.Timer(), uint64(len(c.before))
			host.play(c.after)
			host.runThrough(3 * hour)
			if got := summarise(host.out.Firings); !slices.Equal(got, c.want) {
				t.Errorf("fired %q, want %q", got, c.want)
			}
		})
	}
}

func readGoldenStates(t *testing.T) (golden map[string][][]byte) {
	t.Helper()
	text, err := os.ReadFile(goldenStates)
	if err == nil {
		err = json.Unmarshal(text, &golden)
	}
	if err == nil && *record {
		for _, c := range interruptions {
			if golden[c.name] == nil {
				golden[c.name] = savedAfter(t, c.plan, c.before)
			}
		}
		text, _ = json.MarshalIndent(golden, "", " ")
		err = os.WriteFile(goldenStates, append(text, '\n'), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return golden
}

func TestDamagedStateIsRefused(t *testing.T) {
	plan := planOver(sequence, hour)
	program, parts := compilePlan(t, plan), savedAfter(t, plan, "abaa")
	damaged := [][][]byte{nil, {nil}, parts[:1], parts[1:], append(slices.Clone(parts), parts[1])}
	for i, part := range parts {
		for at := range part {
			flipped := slices.Clone(part)
			flipped[at] ^= 1
			for _, changed := range [][]byte{flipped, part[:at]} {
				damaged = append(damaged, slices.Replace(slices.Clone(parts), i, i+1, changed))
			}
		}
	}
	for _, parts := range damaged {
		if _, err := program.LoadPartition("", parts); !errors.Is(err, core.ErrDamagedState) {
			t.Errorf("loading %x gave %v", parts, err)
		}
	}
}

func TestOneMoreEventRewritesFewChunks(t *testing.T) {
	s := newScript(t, planOver(sequence, 5000))
	s.sendEach(many("c", 6000))
	before := s.sim.Saved()
	s.sendEach("c")
	changed := slices.DeleteFunc(s.sim.Saved()[1:], func(chunk []byte) bool {
		return slices.ContainsFunc(before, func(old []byte) bool { return bytes.Equal(old, chunk) })
	})
	if len(before) < 10 || len(changed) > 2 {
		t.Errorf("%d of %d chunks changed; want only the first and the last of many", len(changed), len(before)-1)
	}
}

// The checksums are made to fit, so that the fuzzer gets past them.
func FuzzLoadPartition(f *testing.F) {
	var programs []*core.Program
	for i, c := range interruptions {
		parts := savedAfter(f, c.plan, c.before)
		programs = append(programs, compilePlan(f, c.plan))
		f.Add(uint8(i), parts[0][:len(parts[0])-crc32.Size], parts[1][:len(parts[1])-crc32.Size])
	}
	seal := func(part []byte) []byte {
		return binary.BigEndian.AppendUint32(slices.Clone(part), crc32.ChecksumIEEE(part))
	}
	f.Fuzz(func(t *testing.T, which uint8, runs, events []byte) {
		program := programs[int(which)%len(programs)]
		p, err := program.LoadPartition("", [][]byte{seal(runs), seal(events)})
		if err != nil {
			if !errors.Is(err, core.ErrDamagedState) {
				t.Fatalf("got %v, want ErrDamagedState", err)
			}
			return
		}
		p.Timer()
		p.Progress(10)
		if _, err := program.LoadPartition("", p.Save()); err != nil {
			t.Fatalf("what was loaded and saved does not load again: %v", err)
		}
	})
}

func TestAPartitionKnowsWhereItsEvidenceBegins(t *testing.T) {
	host := newStoringHost(t, compilePlan(t, planOver(sequence, hour)))
	host.play("abaa")
	p, _ := host.Open(nil) // It fails the test instead.
	if !p.MayHaveEvidenceBefore(3) || len(p.Evidence()) != 2 || p.MayHaveEvidenceBefore(3) || !p.MayHaveEvidenceBefore(4) {
		t.Fatal("once it has looked, it should know that its evidence begins with the third event")
	}
	held := core.Event{ID: "held", Name: "a", Time: 9, Seq: 1}
	_, err := core.NewTrigger(host.program, core.State{Status: core.Active}).Admit(&held, 9, onePartition{p}, &host.out)
	if err != nil || !p.MayHaveEvidenceBefore(3) {
		t.Errorf("it overlooks an event that was logged earlier: %v", err)
	}
}

type onePartition struct{ p *core.Partition }

func (o onePartition) Open([]byte) (*core.Partition, error) { return o.p, nil }
