package contract

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/aws"
	"github.com/rouse/rouse/internal/platform/egress"
	"github.com/rouse/rouse/internal/server"
	"github.com/rouse/rouse/internal/service/archive"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/testing/acceptance"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

// dying is a back end whose commits fail once so many have been made.
type dying struct {
	backend.Backend
	left *atomic.Int64
}

type dyingStore struct {
	backend.Store
	left *atomic.Int64
}

func (b dying) Scope(name string) backend.Store { return dyingStore{b.Backend.Scope(name), b.left} }

func (s dyingStore) Commit(ctx context.Context, c backend.Commit) error {
	if s.left.Add(-1) < 0 {
		return errRefused
	}
	return s.Store.Commit(ctx, c)
}

// The evaluator's commit takes four steps, and the waker then delivers and notes that. The events have
// no IDs, so evaluating them twice would make a second wake. Both the original and its copy go on.
func TestAnExportAfterACrashHasEachWakeOnce(t *testing.T) {
	cases := map[string]func(*deployment){}
	for commits := range 6 {
		cases[fmt.Sprint("after ", commits, " commits")] = func(d *deployment) {
			client, worker := d.serve()
			agent := client.Agent("agent")
			client.CreateTrigger(`{"triggerId": "each", "events": [{"event": "started"}], ` + target + `}`)
			client.CreateTrigger(acceptance.Unfinished(`"forMs": 3600000`))
			d.work(0, worker)
			client.Emit(`{"name": "started", "data": {"job": 1}}`)
			crashing := dying{d.Backend, new(atomic.Int64)}
			crashing.left.Store(int64(commits))
			d.work(0, server.NewWorker(crashing, server.Config{Clock: d.clock, Egress: egress.Policy{Loopback: true}, Logger: slog.New(slog.DiscardHandler)}))

			laptop := service.Start(d.t, service.At(d.clock.Now().Add(time.Minute)))
			laptop.PauseWork()
			exporter := aws.New(d.cloud.Config(), d.settings, aws.Options{Clock: d.clock, Lanes: []string{lane.Name()}, Finished: server.Evaluated})
			d.must(archive.Copy(d.ctx, exporter, laptop.Backend))
			laptop.ResumeWork()
			laptop.Advance(2 * time.Hour)
			laptop.Advance(time.Hour)
			woken := func() (triggers []string) {
				for _, wake := range agent.Wakes() {
					triggers = append(triggers, wake.Get("trigger_id").Str)
				}
				return triggers
			}
			want := []string{"each", "unfinished"}
			if got, events := woken(), laptop.Items("/v1/events"); !slices.Equal(got, want) || len(events) != 1 {
				d.t.Fatalf("the copy has %d events and has woken for %q, want 1 and %q", len(events), got, want)
			}
			d.work(10*time.Minute, worker)
			if got, delivered := woken(), client.Items("/v1/wakes?status=delivered"); !slices.Equal(got, want) || len(delivered) != 1 {
				d.t.Errorf("the original has delivered %d wakes, and the agent has IDs for %q; want 1, under the copy's ID", len(delivered), got)
			}
		}
	}
	each(t, cases)
}

// outageWatcher keeps the outages that came with the latest message.
type outageWatcher struct {
	worker
	outages []backend.Outage
}

func (w *outageWatcher) HandleMessages(_ context.Context, _ string, messages []backend.Message) (int, error) {
	w.outages = messages[0].Outages
	return len(messages), nil
}

func TestTheTimeBetweenTwoDeploymentsOfATableIsAnOutage(t *testing.T) {
	redeploy := func(sweepsFirst bool) func(*deployment) {
		return func(d *deployment) {
			wantOutages := func(want ...backend.Outage) {
				w := &outageWatcher{}
				d.send("main", "event")
				d.lastSweep = d.clock.Now()
				d.work(0, w)
				if !slices.EqualFunc(w.outages, want, func(a, b backend.Outage) bool { return a.From.Equal(b.From) && a.To.Equal(b.To) }) {
					d.t.Errorf("the outages are %v, want %v", w.outages, want)
				}
			}
			d.wantWork(time.Minute)
			d.wantWork(time.Hour) // The sweep is late, but the deployment is there.
			wantOutages()
			outage := backend.Outage{From: d.clock.Now(), To: d.clock.Now().Add(time.Hour)}

			kept := d.settings
			d.create(kept.Table + "-again")
			d.settings.Table, d.settings.Bucket, d.settings.Key = kept.Table, kept.Bucket, kept.Key
			d.Backend = d.coldStart()
			d.store = d.Scope("acme")
			d.clock.Advance(time.Hour)
			if sweepsFirst {
				d.wantWork(0)
				d.wantWork(time.Minute)
			}
			wantOutages(outage)
			d.Backend = d.coldStart()
			d.wantWork(time.Minute)
			wantOutages(outage)
		}
	}
	each(t, map[string]func(*deployment){"the sweep comes first": redeploy(true), "an event comes first": redeploy(false)})
}
