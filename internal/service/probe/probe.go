// Package probe sends harmless jobs along the paths that a throwaway trigger does not take, and says which have arrived.
package probe

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/source"
)

// Subscriber is the path of an ordinary job for the stage that polls sources. A backend.Prober adds others.
const Subscriber = "subscriber"

const (
	jobKind, inletJobKind = "probe.arrive", "probe.inlet"
	lifetime              = time.Hour
)

// These are the kinds that Service handles. An inlet's job must run where its queue is counted for deadlines.
var (
	JobKinds      = []string{jobKind}
	InletJobKinds = []string{inletJobKind}
)

var idPattern = regexp.MustCompile(`^[A-Z2-7]{26}$`)

// Probe is a set of jobs, one for each path.
type Probe struct {
	ID      string   `json:"probeId"`
	Paths   []string `json:"paths" doc:"subscriber and, on AWS, each subscription of the scope, whose health is renewed. An operator there also gets sweep and schedule."`
	Arrived []string `json:"arrived" doc:"The paths whose job has run."`
}

// Service starts and follows probes.
type Service struct {
	Backend backend.Backend
	Clock   backend.Clock
	// Inlets are those of all scopes. Only HandleJob needs CountQueue.
	Inlets     []source.Inlet
	CountQueue source.QueueCounter
}

type stored struct {
	Probe
	Owner string `json:"owner"`
}

func key(id string) backend.Key { return backend.Key{Collection: "probe", ID: id} }

func (s Service) put(p stored, version backend.Version) backend.Write {
	write := kv.Put(key(p.ID), p, version)
	write.Expires = s.Clock.Now().Add(lifetime)
	return write
}

// Start sends the jobs. Only an operator probes the back end's own paths, which all scopes share.
func (s Service) Start(ctx context.Context, caller auth.Caller) (Probe, error) {
	p := Probe{ID: rand.Text(), Paths: []string{Subscriber}, Arrived: []string{}}
	job := func(kind, path string) backend.Job {
		return backend.Job{ID: "probe_" + p.ID + "_" + path, Kind: kind, Group: p.ID, Body: []byte(path)}
	}
	jobs := []backend.Job{job(jobKind, Subscriber)}
	for _, in := range s.Inlets {
		if in.Scope == caller.Scope {
			p.Paths, jobs = append(p.Paths, in.Source()), append(jobs, job(inletJobKind, in.Source()))
		}
	}
	prober, hasPaths := s.Backend.(backend.Prober)
	if hasPaths && caller.Operator {
		p.Paths = append(p.Paths, prober.Paths()...)
	}
	start := backend.Commit{Writes: []backend.Write{s.put(stored{p, caller.Owner}, backend.Absent)}, Jobs: jobs}
	if err := caller.Store.Commit(ctx, start); err != nil {
		return p, fmt.Errorf("store probe: %w", err)
	}
	for _, path := range p.Paths[len(jobs):] {
		if err := prober.Probe(ctx, path, caller.Scope, job(jobKind, path)); err != nil {
			return p, fmt.Errorf("probe the %s: %w", path, err)
		}
	}
	return p, nil
}

// Get describes a probe of the last hour.
func (Service) Get(ctx context.Context, caller auth.Caller, id string) (_ Probe, err error) {
	var p stored
	if idPattern.MatchString(id) {
		p, _, err = kv.Get[stored](ctx, caller.Store, key(id))
	}
	if err == nil && (p.ID == "" || !caller.Sees(p.Owner)) {
		return Probe{}, apperr.New(apperr.NotFound, "there is no such probe; one is kept for an hour")
	}
	return p.Probe, err
}

// HandleJob notes that a job has arrived, unless its probe is gone.
func (s Service) HandleJob(ctx context.Context, scope string, job backend.Job) error {
	store, path := s.Backend.Scope(scope), string(job.Body)
	if job.Kind == inletJobKind {
		checker := source.InletChecker{Backend: s.Backend, Clock: s.Clock, Inlets: s.Inlets, Count: s.CountQueue}
		if err := checker.Inspect(ctx, scope, path); err != nil {
			return err
		}
	}
	return kv.Retry(ctx, func() error {
		p, version, err := kv.Get[stored](ctx, store, key(job.Group))
		if err != nil || version == backend.Absent || slices.Contains(p.Arrived, path) {
			return err
		}
		p.Arrived = append(p.Arrived, path)
		return store.Commit(ctx, backend.Commit{Writes: []backend.Write{s.put(p, version)}})
	})
}
