//go:build unix

package cli_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/egress"
	"github.com/rouse/rouse/internal/server"
	"github.com/rouse/rouse/internal/service/probe"
	"github.com/rouse/rouse/internal/stage/deadline"
	"github.com/rouse/rouse/internal/stage/waker"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/testing/testkit/binary"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

func TestDoctorPassesAHealthyServiceAndWakesNoAgent(t *testing.T) {
	user, s := served(t)
	claiming, following := user.Start("watch", "--exec", "cat"), user.Start("watch")
	claiming.Await("Watching")
	following.Await("Watching")

	report := user.OK("doctor", "--json")
	equal(t, "the steps that passed", report.Get(`steps.#(status=="ok")#.name`).Raw,
		`["reach","sign-in","create","event","evaluation","deadline","wake","claim","webhook","subscriber","clean-up"]`)
	equal(t, "the verdict", report.Get("[url,ok]").Raw, fmt.Sprintf(`[%q,true]`, s.URL))
	equal(t, "what is left", user.OK("trigger", "list").Stdout+user.OK("runtime", "list").Stdout, "")
	equal(t, "the attempts", awaitWakes(t, s, "", 1)[0].Get("[status,attempts.#.via]").Raw, `["delivered",["claim","webhook"]]`)

	create(user, onEach("builds", "build.done"))
	user.OK("emit", "build.done")
	for _, watcher := range []*binary.Process{claiming, following} {
		watcher.Await("builds")
		equal(t, "a watcher saw the doctor's wake", strings.Contains(watcher.Stdout(), "doctor"), false)
	}
}

func TestDoctorWithNoServiceFailsItsFirstStep(t *testing.T) {
	t.Parallel()
	user := binary.NewUser(t)
	user.Run("doctor").Exits(1, "the step reach failed", "rouse serve").Prints("no local service", "skipped  webhook")
	user.Run("doctor", "--timeout", "0").Exits(2, "--timeout")
}

var errBroken = errors.New("broken by the test")

// breakage says what fails in a service, until it is mended.
type breakage struct {
	// read and write are collections, and send is a part of a lane message.
	read, write, send string
	messages          bool
	jobs              []string
	mended            atomic.Bool
}

type brokenStore struct {
	backend.Store
	*breakage
}

func (s brokenStore) Get(ctx context.Context, keys ...backend.Key) ([]backend.Record, error) {
	// The evaluator reads before it writes, so only a record that is there is unreadable.
	records, err := s.Store.Get(ctx, keys...)
	if !s.mended.Load() && slices.ContainsFunc(records, func(r backend.Record) bool { return r.Key.Collection == s.read && r.Version != backend.Absent }) {
		return nil, errBroken
	}
	return records, err
}

func (s brokenStore) Commit(ctx context.Context, c backend.Commit) error {
	if !s.mended.Load() && slices.ContainsFunc(c.Writes, func(w backend.Write) bool { return w.Key.Collection == s.write }) {
		return errBroken
	}
	return s.Store.Commit(ctx, c)
}

func (s brokenStore) Send(ctx context.Context, lane string, body []byte) error {
	if !s.mended.Load() && s.send != "" && strings.Contains(string(body), s.send) {
		return errBroken
	}
	return s.Store.Send(ctx, lane, body)
}

type brokenWorker struct {
	backend.Handler
	*breakage
}

func (w brokenWorker) HandleMessages(ctx context.Context, scope string, messages []backend.Message) (int, error) {
	if !w.mended.Load() && w.messages {
		return 0, errBroken
	}
	return w.Handler.HandleMessages(ctx, scope, messages)
}

func (w brokenWorker) HandleJob(ctx context.Context, scope string, job backend.Job) error {
	if !w.mended.Load() && slices.Contains(w.jobs, job.Kind) {
		return errBroken
	}
	return w.Handler.HandleJob(ctx, scope, job)
}

// broken returns a service whose clock moves with each of the user's requests, and a user who reaches it as a deployment is reached.
func broken(t *testing.T, b *breakage, options ...service.Option) (binary.User, *service.Service) {
	t.Parallel()
	s := service.Start(t, append(options,
		service.WrapStore(func(store backend.Store) backend.Store { return brokenStore{store, b} }),
		service.WrapWorker(func(h backend.Handler) backend.Handler { return brokenWorker{h, b} }))...)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Clock.Advance(500 * time.Millisecond)
		s.Server().ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return binary.NewUser(t).With("ROUSE_URL="+front.URL, "ROUSE_TOKEN="+s.Token), s
}

// requireNothingLeft mends the service, lets it catch up, and looks for what a doctor has left.
func requireNothingLeft(t *testing.T, s *service.Service, b *breakage) {
	t.Helper()
	b.mended.Store(true)
	s.Advance(5 * time.Minute)
	for _, list := range []string{"/v1/triggers", "/v1/runtimes", "/v1/wakes?status=queued", "/v1/wakes?status=dead_letter"} {
		if items := s.Items(list); len(items) > 0 {
			t.Errorf("%s still has %s", list, items)
		}
	}
}

func TestDoctorNamesTheStepThatIsBroken(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, step, advice string
		breakage           *breakage
		// untidy says that the breakage also keeps the doctor from settling its wake.
		untidy bool
	}{
		{name: "triggers cannot be stored", step: "create", advice: "function api", breakage: &breakage{write: "triggers"}},
		{name: "events cannot be queued", step: "event", advice: "function receiver", breakage: &breakage{send: ".first"}},
		{name: "the evaluator is down", step: "evaluation", advice: "function evaluator", breakage: &breakage{messages: true}},
		{name: "the receiver fails half-way", step: "deadline", advice: "function receiver", breakage: &breakage{send: ".second"}},
		{name: "the subscriber is down", step: "subscriber", advice: "function subscriber", breakage: &breakage{jobs: probe.JobKinds}},
		{name: "ticks do not run", step: "deadline", advice: "deadline queue", breakage: &breakage{jobs: deadline.JobKinds}},
		{name: "wakes cannot be read", step: "wake", advice: "bucket", breakage: &breakage{read: "wake-content"}, untidy: true},
		{name: "leases cannot be stored", step: "claim", advice: "function api", breakage: &breakage{write: "wake-turn"}, untidy: true},
		{name: "the waker is down", step: "webhook", advice: "function waker", breakage: &breakage{jobs: waker.JobKinds}},
	} {
		t.Run(c.name, func(t *testing.T) {
			user, s := broken(t, c.breakage)
			report := user.Run("doctor", "--json", "--timeout", "4s").Exits(1, "the step "+c.step+" failed", c.advice)
			want := fmt.Sprintf(`[%q]`, c.step)
			if c.untidy {
				want = fmt.Sprintf(`[%q,"clean-up"]`, c.step)
			}
			equal(t, "the steps that failed", report.Get(`steps.#(status=="failed")#.name`).Raw, want)
			equal(t, "ok", report.Get("ok").Raw, "false")
			if c.untidy {
				c.breakage.mended.Store(true)
				s.Advance(time.Minute)
				runtime := s.Items("/v1/wakes")[0].Get("target.runtime").Str
				report.Exits(1, "rouse watch --runtime "+runtime+" --ack")
				s.Post("/v1/wakes/claim", nil).Want(http.StatusNoContent)
				user.OK("watch", "--runtime", runtime, "--ack", "--count", "1")
			}
			requireNothingLeft(t, s, c.breakage)
		})
	}
}

func TestDoctorSaysWhatHoldsItsDeadline(t *testing.T) {
	user, s := broken(t, &breakage{})
	now := s.Now().UnixMilli()
	refused := &lane.Coverage{Lost: &lane.Gap{Source: "hub", From: now, To: now, Reason: source.ReasonRefused}}
	if err := lane.Send(t.Context(), s.Backend.Scope("default"), lane.Message{Source: refused}); err != nil {
		t.Fatal(err)
	}
	user.Run("doctor", "--timeout", "4s").Exits(1, "the step deadline failed", "refused webhook").Prints(source.ReasonRefused)
}

func TestDoctorStopsAtTheDoor(t *testing.T) {
	user, s := broken(t, &breakage{})
	user.With("ROUSE_TOKEN=wrong").Run("doctor").Exits(1, "the step sign-in failed", "rouse login").Prints("ok       reach")
	equal(t, "the number of items stored", len(s.Dump()), 0)
	s.Stop()
	user.Run("doctor").Exits(1, "the step reach failed", "function api").Prints("cannot use its store")
}

func TestDoctorSkipsAPostThatTheServiceMayNotMake(t *testing.T) {
	b := &breakage{}
	user, s := broken(t, b, service.Configure(func(c *server.Config) { c.Egress = egress.Policy{} }))
	tenant := s.Tenant("default", "alice")
	equal(t, "the steps skipped", user.With("ROUSE_TOKEN="+tenant.Token).OK("doctor", "--json").Get(`steps.#(status!="ok")#.name`).Raw, `["webhook"]`)
	requireNothingLeft(t, s, b)
}

func TestAnInterruptedDoctorCleansUp(t *testing.T) {
	b := &breakage{jobs: deadline.JobKinds}
	user, s := broken(t, b)
	doctor := user.Start("doctor")
	doctor.Await("began a match")
	doctor.Stop().Exits(1, "deadline").Prints("interrupted", "ok       clean-up")
	requireNothingLeft(t, s, b)
}
