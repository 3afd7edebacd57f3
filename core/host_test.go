package core_test

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rouse/rouse/core"
)

// storingHost drives a Trigger as a service does: between steps it has only bytes and timers.
type storingHost struct {
	t       rapid.TB
	program *core.Program
	out     core.Output
	outages core.Outages

	state []byte
	saved map[string][][]byte
	// tails follow on from each other, and only the last still grows.
	tails  map[string][][]byte
	timers map[string]core.Timer
	held   map[core.Timer]core.Event
	logged map[[2]string]bool
	seq    uint64
	steps  int
	opened []*core.Partition
}

func newStoringHost(t rapid.TB, program *core.Program) *storingHost {
	return &storingHost{
		t: t, program: program, state: []byte(`{"status":"active"}`),
		saved: map[string][][]byte{}, tails: map[string][][]byte{}, timers: map[string]core.Timer{}, held: map[core.Timer]core.Event{}, logged: map[[2]string]bool{},
	}
}

func (h *storingHost) must(err error) {
	if err != nil {
		h.t.Fatalf("%v", err)
	}
}

func (h *storingHost) Open(key []byte) (*core.Partition, error) {
	p := h.program.NewPartition(string(key))
	if parts, ok := h.saved[string(key)]; ok {
		var err error
		p, err = h.program.LoadPartition(string(key), parts)
		h.must(err)
		for _, tail := range h.tails[string(key)] {
			p.StartTail()
			h.must(p.LoadTail(tail))
		}
		if tails := h.tails[string(key)]; len(tails) == 0 || h.steps%3 == 0 {
			p.StartTail()
			h.tails[string(key)] = append(tails, nil)
		}
	}
	h.opened = append(h.opened, p)
	return p, nil
}

func (h *storingHost) step(do func(*core.Trigger)) {
	var state core.State
	h.must(json.Unmarshal(h.state, &state))
	trigger := core.NewTrigger(h.program, state)
	trigger.SetOutages(h.outages)
	h.opened = nil
	h.steps++
	do(trigger)
	for _, p := range h.opened {
		// Some steps are saved whole although a tail would do, as when it has grown too long.
		if tail, ok := p.Tail(); ok && h.steps%7 != 0 {
			tails := h.tails[p.Key()]
			tails[len(tails)-1], h.timers[p.Key()] = tail, p.Timer()
			continue
		}
		delete(h.tails, p.Key())
		delete(h.saved, p.Key())
		delete(h.timers, p.Key())
		if !p.IsEmpty() {
			h.saved[p.Key()], h.timers[p.Key()] = p.Save(), p.Timer()
		}
	}
	if trigger.State.Status.Ended() {
		clear(h.timers)
	}
	var err error
	h.state, err = json.Marshal(trigger.State)
	h.must(err)
}

// offer logs an event, and shows it to the trigger unless it is a copy or arrives before start.
func (h *storingHost) offer(e core.Event, start int64) {
	h.seq++
	h.runBefore(core.Arrival(e.ReceivedAt))
	identity := [2]string{e.Source, e.ID}
	e.Seq = h.seq
	if !h.logged[identity] && e.ReceivedAt >= start {
		h.admit(e, e.ReceivedAt)
	}
	h.logged[identity] = true
}

func (h *storingHost) admit(e core.Event, now int64) {
	h.step(func(trigger *core.Trigger) {
		admission, err := trigger.Admit(&e, now, h, &h.out)
		h.must(err)
		if admission == core.Held {
			h.held[core.Release(&e)] = e
		}
	})
}

func (h *storingHost) runThrough(at int64) { h.runBefore(core.Timer{At: at + 1}) }

func (h *storingHost) runBefore(limit core.Timer) {
	for {
		next := slices.MinFunc(slices.AppendSeq(slices.AppendSeq([]core.Timer{limit}, maps.Values(h.timers)), maps.Keys(h.held)), core.Timer.Compare)
		if expiry, ok := h.program.Expiry(); ok && expiry.Compare(next) < 0 {
			h.step((*core.Trigger).Expire)
			return
		}
		if next == limit {
			return
		}
		if e, ok := h.held[next]; ok {
			delete(h.held, next)
			h.admit(e, next.At)
			continue
		}
		h.step(func(trigger *core.Trigger) {
			for key, timer := range h.timers {
				if timer == next {
					_, _ = h.Open([]byte(key)) // It fails the test instead.
				}
			}
			trigger.RunTimer(next, h.opened, &h.out)
		})
	}
}

type brokenStore struct{ err error }

func (b brokenStore) Open([]byte) (*core.Partition, error) { return nil, b.err }

func TestAdmitChangesNothingIfTheStoreFails(t *testing.T) {
	trigger, store := core.NewTrigger(compilePlan(t, planOver("$A", hour)), core.State{Status: core.Active}), brokenStore{errors.New("down")}
	var out core.Output
	if _, err := trigger.Admit(&core.Event{ID: "a1", Name: "a"}, 0, store, &out); !errors.Is(err, store.err) {
		t.Errorf("got %v, want the store's error", err)
	}
	if trigger.State != (core.State{Status: core.Active}) || len(out.Firings)+len(out.Notices) > 0 {
		t.Errorf("the state is %+v and the output %+v", trigger.State, out)
	}
}
