package httpapi

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/probe"
	"github.com/rouse/rouse/internal/service/triggers"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/transport/apitypes"
)

func (a *api) addStatus() {
	handle(a, route{id: "getStatus", pattern: "GET /v1/status", summary: "Show who is calling, and what is waiting", anyCaller: true}, a.status)

	probes := probe.Service{Backend: a.Backend, Clock: a.Clock, Inlets: a.Triggers.Sources.Inlets}
	handle(a, route{id: "startProbe", pattern: "POST /v1/probes", summary: "Send a harmless job along each background path", status: http.StatusAccepted},
		func(ctx context.Context, c *call, _ *none) (probe.Probe, error) { return probes.Start(ctx, c.Caller) })
	handleID(a, route{id: "getProbe", pattern: "GET /v1/probes/{id}", summary: "Show which of a probe's jobs have run"}, probes.Get)
}

func (a *api) status(ctx context.Context, c *call, _ *none) (status apitypes.Status, err error) {
	status = apitypes.Status{
		Version: a.Version, Time: a.Clock.Now().UTC().Truncate(time.Millisecond), URL: a.origin(c),
		Scope: c.Scope, Owner: c.Owner, Operator: c.Operator, App: c.App,
	}
	if status.Wakes, err = a.wakes().Backlog(ctx, c.Caller); err != nil {
		return status, err
	}
	if status.LoggedThrough, err = eventlog.Reach(ctx, c.Store); err != nil {
		return status, err
	}
	if status.Losses, err = triggers.RecentLosses(ctx, c.Caller); err != nil {
		return status, err
	}
	if !c.Operator {
		return status, nil
	}
	parked, err := lane.ListParked(ctx, c.Caller, kv.PageRequest{Limit: kv.MaxPageSize})
	if err != nil {
		return status, err
	}
	status.Parked = len(parked.Items)
	if a.Monitor != nil {
		stats, err := a.Monitor.Stats(ctx)
		if err != nil {
			return status, fmt.Errorf("count waiting work: %w", err)
		}
		status.Backlog = &apitypes.Backlog{
			QueuedMessages: stats.QueuedMessages, OldestMessageAgeMs: stats.OldestMessageAge.Milliseconds(),
			DueJobs: stats.DueJobs, ScheduledJobs: stats.ScheduledJobs,
		}
	}
	return status, nil
}

type readiness struct {
	Ready bool `json:"ready"`
}

const homePage = tagline + `

This binary was built without the web console. All else works:
the API is described at /openapi.json, and "rouse help" lists the commands.
`

func (a *api) scrape(w http.ResponseWriter, r *http.Request) {
	if metrics, ok := a.Metrics.(http.Handler); ok {
		metrics.ServeHTTP(w, r)
		return
	}
	callFrom(r.Context()).err = apperr.New(apperr.NotFound, "this service keeps no metrics to scrape; on AWS they are in CloudWatch, in the namespace Rouse")
}

func (a *api) addProbes() {
	handleEmpty(a, route{id: "discard", pattern: "POST " + apitypes.DiscardPath, summary: "Take any request, and do nothing", public: true},
		func(context.Context, *call, *none) error { return nil })

	handle(a, route{id: "getReadiness", pattern: "GET /readyz", summary: "Check that the store can be read", public: true},
		func(ctx context.Context, _ *call, _ *none) (readiness, error) {
			if a.Monitor == nil {
				return readiness{true}, nil
			}
			return readiness{true}, a.Monitor.Ping(ctx)
		})

	document := sync.OnceValue(func() []byte { return kv.Marshal(a.huma.OpenAPI()) })
	a.handlePlain(route{id: "getOpenAPI", pattern: "GET /openapi.json", summary: "Get this document"}, jsonType,
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(document()) }))

	a.handlePlain(route{id: "getMetrics", pattern: "GET /metrics", summary: "Get metrics in the Prometheus format", use: auth.ReadMetrics},
		textType, http.HandlerFunc(a.scrape))

	a.handlePlain(route{id: "getHome", pattern: "GET /{$}", summary: "Say what this service is"}, textType,
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, homePage) }))
}
