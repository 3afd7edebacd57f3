package server

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/metrics"
	"github.com/rouse/rouse/internal/stage/evaluator"
)

// Worker gives a lane's messages to the evaluator, and each job to the stage that owns its kind.
type Worker struct {
	clock     backend.Clock
	metrics   metrics.Metrics
	evaluator *evaluator.Evaluator
	// evaluating counts the bytes of the messages that the evaluator has.
	evaluating *semaphore.Weighted
	jobs       map[string]JobHandler
}

var _ backend.Handler = (*Worker)(nil)

// NewWorker returns the stages that a back end drives.
func NewWorker(b backend.Backend, config Config) *Worker {
	config = config.complete(b)
	return &Worker{
		clock:      config.Clock,
		metrics:    config.Metrics,
		evaluator:  evaluator.New(evaluator.Config{Backend: b, Clock: config.Clock, Logger: config.Logger, Metrics: config.Metrics, Retention: config.Retention, ModelName: config.modelName(), Inlets: config.Inlets}),
		evaluating: semaphore.NewWeighted(maxEvaluatedBytes),
		jobs:       jobHandlers(b, config),
	}
}

// Evaluated returns a test for the messages of a scope's lane that an export must leave out.
func Evaluated(ctx context.Context, store backend.Store, _ string) (func(backend.Place) bool, error) {
	return evaluator.Evaluated(ctx, store)
}

// HandleMessages evaluates the oldest messages of a lane.
func (w *Worker) HandleMessages(ctx context.Context, scope string, messages []backend.Message) (int, error) {
	start := time.Now()
	finished, err := w.evaluate(ctx, scope, messages)
	w.metrics.Batch(ctx, time.Since(start), err)
	now := w.clock.Now()
	for _, m := range messages[:finished] {
		w.metrics.Evaluated(ctx, max(0, now.Sub(m.AcceptedAt)))
	}
	return finished, err
}

// HandleJob runs a job. One of an unknown kind fails, and so is kept for the version of Rouse that made it.
func (w *Worker) HandleJob(ctx context.Context, scope string, job backend.Job) error {
	handler, known := w.jobs[job.Kind]
	if !known {
		return fmt.Errorf("this version of Rouse cannot run a job of kind %q", job.Kind)
	}
	start := time.Now()
	err := handler(ctx, scope, job)
	w.metrics.Job(ctx, job.Kind, time.Since(start), err)
	return err
}
