package server

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/egress"
	"github.com/rouse/rouse/internal/service/probe"
	"github.com/rouse/rouse/internal/service/triggers"
	"github.com/rouse/rouse/internal/stage/deadline"
	"github.com/rouse/rouse/internal/stage/subscriber"
	"github.com/rouse/rouse/internal/stage/waker"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/retention"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/state/verdict"
	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/transport/mcpevents"
)

// AppJobPrefix starts the kind of every job that is an application's own.
const AppJobPrefix = "app."

// JobHandler runs jobs of some kinds.
type JobHandler func(ctx context.Context, scope string, job backend.Job) error

// Where each stage is a process of its own, as on AWS, a job waits in the queue of the stage that runs it.
const (
	// deadlineQueue is for quick jobs that only send to a lane, so that nothing slow holds up a deadline.
	deadlineQueue = "deadline"
	wakerQueue    = "waker"
	// subscriberQueue is for everything else that may be slow, applications' jobs included.
	subscriberQueue = "subscriber"
)

// jobTable gives each of Rouse's own kinds of job its queue and its handler. A new kind needs only a row here.
var jobTable = []struct {
	kinds []string
	queue string
	// handler takes a complete Config.
	handler func(backend.Backend, Config) JobHandler
}{
	{triggers.JobKinds, deadlineQueue, func(b backend.Backend, _ Config) JobHandler {
		return triggers.Announcer{Backend: b}.HandleJob
	}},
	{deadline.JobKinds, deadlineQueue, func(b backend.Backend, c Config) JobHandler {
		return deadline.Deadline{Backend: b, Clock: c.Clock, Metrics: c.Metrics}.HandleJob
	}},
	{lane.MoveJobKinds, deadlineQueue, func(b backend.Backend, _ Config) JobHandler {
		return lane.Starter{Backend: b}.HandleJob
	}},
	{source.InletJobKinds, deadlineQueue, func(b backend.Backend, c Config) JobHandler {
		return source.InletChecker{Backend: b, Clock: c.Clock, Inlets: c.Inlets, Count: c.CountQueue}.HandleJob
	}},
	{probe.InletJobKinds, deadlineQueue, func(b backend.Backend, c Config) JobHandler {
		return probe.Service{Backend: b, Clock: c.Clock, Inlets: c.Inlets, CountQueue: c.CountQueue}.HandleJob
	}},
	{waker.JobKinds, wakerQueue, func(b backend.Backend, c Config) JobHandler {
		w := &waker.Waker{Backend: b, Clock: c.Clock, Client: egress.NewClient(c.Egress), Grants: c.Grants, Hosted: c.Hosted, Metrics: c.Metrics, Logger: c.Logger}
		return w.HandleJob
	}},
	{subscriber.JobKinds, subscriberQueue, func(b backend.Backend, c Config) JobHandler {
		return c.subscriber(b).HandleJob
	}},
	{verdict.JobKinds, subscriberQueue, func(b backend.Backend, c Config) JobHandler {
		return verdict.Caller{Backend: b, Clock: c.Clock, Evaluator: c.Evaluator}.HandleJob
	}},
	{retention.JobKinds, subscriberQueue, func(b backend.Backend, _ Config) JobHandler {
		return retention.Trimmer{Backend: b, Steps: []retention.Step{wake.Trim, triggers.Trim}}.HandleJob
	}},
	{lane.OutboxJobKinds, subscriberQueue, func(b backend.Backend, _ Config) JobHandler {
		return lane.OutboxSender{Backend: b}.HandleJob
	}},
	{probe.JobKinds, subscriberQueue, func(b backend.Backend, c Config) JobHandler {
		return probe.Service{Backend: b, Clock: c.Clock}.HandleJob
	}},
	{source.MissedJobKinds, subscriberQueue, func(b backend.Backend, c Config) JobHandler {
		return source.GapRecorder{Backend: b, Logger: c.Logger}.HandleJob
	}},
	{mcpevents.JobKinds, subscriberQueue, func(b backend.Backend, c Config) JobHandler {
		return c.eventsServer(b).HandleJob
	}},
}

// QueueOf names the queue for a kind of job: "deadline", "waker" or "subscriber".
// Q is the back end's type for such a name, since this package imports no back end.
func QueueOf[Q ~string](kind string) Q {
	for _, row := range jobTable {
		if slices.Contains(row.kinds, kind) {
			return Q(row.queue)
		}
	}
	if strings.HasPrefix(kind, AppJobPrefix) {
		return subscriberQueue
	}
	return deadlineQueue
}

// jobHandlers returns the handler of each kind. Those of the Config, which must be complete, come before the table's.
func jobHandlers(b backend.Backend, c Config) map[string]JobHandler {
	handlers := map[string]JobHandler{}
	for _, row := range jobTable {
		handler := row.handler(b, c)
		for _, kind := range row.kinds {
			handlers[kind] = handler
		}
	}
	maps.Copy(handlers, c.Jobs)
	return handlers
}
