package backendtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rouse/rouse/backend"
)

var laneChecks = []check{
	{"messages come in order", messagesComeInOrder},
	{"equal and odd bodies all arrive", oddBodiesArrive},
	{"each sender's order is kept", sendersKeepTheirOrder},
	{"an unfinished message comes again first", unfinishedMessageComesAgain},
	{"a short count needs no error", shortCountNeedsNoError},
	{"a stuck lane holds up no other", lanesAreIndependent},
	{"handled drops nothing that it should not", handledDropsNoMore},
	{"messages outlive a dispatcher", messagesOutliveADispatcher},
	{"a message goes only with its commit", messageGoesWithItsCommit},
	{"scopes are sealed", lanesAreSealed},
}

const mainLane = "main"

func (s *suite) send(lane string, bodies ...string) {
	s.Helper()
	for _, body := range bodies {
		s.must(s.store.Send(s.ctx, lane, []byte(body)))
	}
}

func bodies(messages []backend.Message) (list []string) {
	for _, m := range messages {
		list = append(list, string(m.Body))
	}
	return list
}

func (s *suite) wantBodies(messages []backend.Message, want ...string) {
	s.Helper()
	if got := bodies(messages); !slices.Equal(got, want) {
		s.Fatalf("got messages %.40q, want %.40q", got, want)
	}
}

func numbers(count int) (list []string) {
	for i := range count {
		list = append(list, strconv.Itoa(i))
	}
	return list
}

func messageGoesWithItsCommit(s *suite) {
	store, ok := s.store.(backend.SendingStore)
	if !ok {
		s.Skip("the store is no SendingStore")
	}
	r, c := &recorder{}, commitOf(1, 0)
	c.Writes[0].If = backend.Absent
	s.dispatch(r)
	s.must(store.CommitAndSend(s.ctx, c, mainLane, []byte("first")))
	if err := store.CommitAndSend(s.ctx, c, mainLane, []byte("refused")); !errors.Is(err, backend.ErrConflict) {
		s.Errorf("the same record again gave %v, want ErrConflict", err)
	}
	s.send(mainLane, "last")
	s.await("both messages", r.got(mainScope, mainLane, 2))
	s.wantBodies(r.firstTries(mainScope, mainLane), "first", "last")
}

func messagesComeInOrder(s *suite) {
	want, r := numbers(120), &recorder{}
	slack := s.Skew + time.Second
	earliest := s.Now().Add(-slack)
	s.send(mainLane, want[:110]...)
	s.dispatch(r)
	s.await("the backlog", r.got(mainScope, mainLane, 110))
	s.must(s.Settle(s.ctx)) // Sequences go on ascending after the lane has been empty.
	s.send(mainLane, want[110:]...)
	latest := s.Now().Add(slack)
	s.await("the rest", r.got(mainScope, mainLane, len(want)))

	got := r.firstTries(mainScope, mainLane)
	s.wantBodies(got, want...)
	for i, m := range got {
		if m.Place.Queue == "" || m.Place.Queue != got[0].Place.Queue || i > 0 && m.Place.Sequence <= got[i-1].Place.Sequence {
			s.Fatalf("message %d stands at %+v, after %+v", i, m.Place, got[max(i-1, 0)].Place)
		}
		if m.AcceptedAt.Before(earliest) || m.AcceptedAt.After(latest) {
			s.Fatalf("message %d was accepted at %v, want %v to %v", i, m.AcceptedAt, earliest, latest)
		}
	}
}

func oddBodiesArrive(s *suite) {
	want, r := []string{"same", "same", "", string(everyByte()), " \r\n"}, &recorder{}
	s.dispatch(r)
	s.send(mainLane, want...)
	s.await("the messages", r.got(mainScope, mainLane, len(want)))
	s.wantBodies(r.firstTries(mainScope, mainLane), want...)
}

func sendersKeepTheirOrder(s *suite) {
	const senders, each = 6, 10
	lanes, r := []string{"even", "odd"}, &recorder{}
	stop := s.dispatch(r)
	var sending sync.WaitGroup
	for sender := range senders {
		sending.Go(func() {
			for i := range each {
				if err := s.store.Send(s.ctx, lanes[sender%2], []byte{byte(sender), byte(i)}); err != nil {
					s.Error(err)
				}
			}
		})
	}
	sending.Wait()
	var next [senders]byte
	for _, lane := range lanes {
		s.await("the messages", r.got(mainScope, lane, senders*each/2))
		for _, m := range r.firstTries(mainScope, lane) {
			sender, i := m.Body[0], m.Body[1]
			if i != next[sender] || lanes[sender%2] != lane {
				s.Fatalf("lane %s: got message %d of sender %d, want %d", lane, i, sender, next[sender])
			}
			next[sender]++
		}
	}
	stop()
	if r.mixed {
		s.Error("a batch was empty, or held messages of several lanes")
	}
}

func unfinishedMessageComesAgain(s *suite) {
	const refusals = 2
	var tries atomic.Int32
	r := &recorder{onMessage: func(_ context.Context, _ string, m backend.Message) error {
		if string(m.Body) == "hard" && tries.Add(1) <= refusals {
			return errRefused
		}
		return nil
	}}
	s.send(mainLane, "first", "hard", "behind")
	s.dispatch(r)
	s.await("the first refusal", func() bool { return tries.Load() > 0 })
	s.send(mainLane, "later")
	s.awaitRetry("the last message", r.got(mainScope, mainLane, 4))

	s.wantBodies(r.firstTries(mainScope, mainLane), "first", "hard", "behind", "later")
	var hard []backend.Message
	for _, m := range r.tried(mainScope, mainLane) {
		if body := string(m.Body); body == "hard" {
			hard = append(hard, m)
		} else if body != "first" && len(hard) <= refusals {
			s.Fatalf("%q overtook an unfinished message", body)
		}
	}
	for _, m := range hard {
		if m.Place != hard[0].Place || !m.AcceptedAt.Equal(hard[0].AcceptedAt) || m.Deliveries < 1 {
			s.Errorf("came again as %+v, after %+v", m, hard[0])
		}
	}
}

// oneAtATime finishes only the first message of each batch, and reports no error.
type oneAtATime struct{ *recorder }

func (h oneAtATime) HandleMessages(ctx context.Context, scope string, messages []backend.Message) (int, error) {
	return h.recorder.HandleMessages(ctx, scope, messages[:1])
}

func shortCountNeedsNoError(s *suite) {
	r := &recorder{}
	s.send(mainLane, "a", "b", "c")
	s.dispatch(oneAtATime{r})
	s.awaitRetry("the messages", r.got(mainScope, mainLane, 3))
	s.wantBodies(r.firstTries(mainScope, mainLane), "a", "b", "c")
}

func lanesAreIndependent(s *suite) {
	r := &recorder{onMessage: func(ctx context.Context, _ string, m backend.Message) error {
		switch string(m.Body) {
		case "fail":
			return errRefused
		case "hang":
			return hang(ctx)
		}
		return nil
	}}
	s.dispatch(r)
	for _, lane := range []string{"fail", "hang"} {
		s.send(lane, lane, "behind")
		s.await("the lane to stick", r.got(mainScope, lane, 1))
	}
	for _, free := range [][2]string{{mainScope, "free"}, {"other", "fail"}, {"other", "hang"}} {
		s.in(free[0]).send(free[1], "a", "b")
		s.await(fmt.Sprint("lane ", free), r.got(free[0], free[1], 2))
	}
	s.wantBodies(r.firstTries(mainScope, "fail"), "fail")
	s.wantBodies(r.firstTries(mainScope, "hang"), "hang")
}

func handledDropsNoMore(s *suite) {
	var refused atomic.Bool
	r := &recorder{onMessage: func(ctx context.Context, scope string, m backend.Message) error {
		commit := func(scope string, place backend.Place, condition backend.Version) error {
			return s.Backend.Scope(scope).Commit(ctx, backend.Commit{Writes: []backend.Write{put("head", string(m.Body), condition)}, Handled: &place})
		}
		if string(m.Body) != "b" || refused.Swap(true) {
			return commit(scope, m.Place, backend.Any)
		}
		// None of these completes the message.
		otherLane, otherQueue := m.Place, m.Place
		otherLane.Lane, otherQueue.Queue = "another", "another"
		err := errors.Join(commit("stranger", m.Place, backend.Any), commit(scope, otherLane, backend.Any), commit(scope, otherQueue, backend.Any))
		if conflict := commit(scope, m.Place, backend.Absent); err != nil || !errors.Is(conflict, backend.ErrConflict) {
			s.Errorf("got %v and %v, want no error and a conflict", err, conflict)
		}
		return errRefused
	}}
	s.send(mainLane, "a", "b", "c")
	s.dispatch(r)
	s.awaitRetry("the last commit", func() bool { return string(s.get(key("head")).Value) == "c" })
	tried := slices.DeleteFunc(bodies(r.tried(mainScope, mainLane)), func(body string) bool { return body != "b" })
	if len(tried) < 2 {
		s.Error("a message was dropped by a commit that did not complete it")
	}
}

func messagesOutliveADispatcher(s *suite) {
	var returned atomic.Bool
	first := &recorder{onMessage: func(ctx context.Context, _ string, _ backend.Message) error {
		defer returned.Store(true)
		return hang(ctx)
	}}
	s.send(mainLane, "a", "b")
	stop := s.dispatch(first)
	s.await("the first delivery", first.got(mainScope, mainLane, 1))
	stop()
	if !returned.Load() {
		s.Error("Dispatch returned before its handler")
	}
	second := &recorder{}
	s.dispatch(second)
	s.awaitRetry("the second delivery", second.got(mainScope, mainLane, 2))
	s.wantBodies(second.firstTries(mainScope, mainLane), "a", "b")
	if before, after := first.tried(mainScope, mainLane)[0], second.tried(mainScope, mainLane)[0]; before.Place != after.Place {
		s.Errorf("the message moved from %+v to %+v", before.Place, after.Place)
	}
}

func lanesAreSealed(s *suite) {
	r := &recorder{}
	for i, pair := range lookalikes() {
		s.in(pair[0]).send(pair[1], strconv.Itoa(i))
	}
	s.dispatch(r)
	for i, pair := range lookalikes() {
		s.await(fmt.Sprintf("lane %q", pair), r.got(pair[0], pair[1], 1))
		s.wantBodies(r.firstTries(pair[0], pair[1]), strconv.Itoa(i))
	}
}
