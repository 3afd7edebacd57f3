package backtest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/explain"
	"github.com/rouse/rouse/internal/state/eventjson"
	"github.com/rouse/rouse/internal/state/eventlog"
)

// How far a simulation looks past its end.
const maxPending, maxPendingSteps = 10, 1000

// Trial asks for a simulation of a plan, or of an existing trigger's definition.
type Trial struct {
	Plan      json.RawMessage `json:"plan,omitzero" doc:"A plan or a definition. Give this or triggerId."`
	TriggerID string          `json:"triggerId,omitzero" doc:"An existing trigger, whose definition is run from scratch."`
	Events    json.RawMessage `json:"events,omitzero" doc:"An array of up to 10,000 events in order of arrival. receivedAt defaults to timestamp."`
	Start     time.Time       `json:"start,omitzero" doc:"When the trigger is created. The default is its since, unless that is over an hour before the first arrival; or else that arrival; or else now."`
	Until     time.Time       `json:"until,omitzero" doc:"The last instant that the clock reaches. The default is the last arrival."`
	Limit     int             `json:"limit,omitzero" doc:"The most firings to list: 100 unless given, and never more than 1,000."`
}

// Simulate runs a trigger over the given events, by the rules of rouse simulate.
func (s Service) Simulate(ctx context.Context, caller auth.Caller, trial Trial) (Result, error) {
	budget := s.budget()
	subject, warnings, err := s.subject(ctx, caller, trial.Plan, trial.TriggerID)
	if err != nil {
		return Result{}, err
	}
	events, err := readEvents(trial.Events)
	if err != nil {
		return Result{}, err
	}
	now := s.Triggers.Clock.Now()
	if !trial.Until.IsZero() && trial.Until.Before(now) {
		now = trial.Until
	}
	first := firstArrival(events)
	created := cmp.Or(trial.Start, first, now)
	if subject.Program, err = createdAt(subject.Program, subject.Relative, created.UnixMilli()); err != nil {
		return Result{}, err
	}
	since := subject.Program.Definition().Since
	if !since.IsZero() && !first.IsZero() { // The events stand for the log.
		since = kv.Instant(eventlog.ClampSince(since.UnixMilli(), first.UnixMilli(), math.MinInt64))
	}
	start := cmp.Or(trial.Start, since, created).UnixMilli()
	if subject.Relative.SinceMs != 0 {
		start = created.UnixMilli() - subject.Relative.SinceMs
	}
	if !trial.Until.IsZero() && trial.Until.UnixMilli() < start {
		return Result{}, apperr.Field("/until", "until is before the trigger starts; give %s or later, or an earlier start", explain.Stamp(kv.Instant(start)))
	}
	subject.From = start
	r := newResult(subject, warnings, trial.Limit)
	run := explain.NewRun(ctx, caller.Store, subject.Program, start, start, budget)
	run.Fired = r.add
	until := r.play(run, events, start, trial.Until)
	run.RunThrough(until)
	r.finish(run, until)

	run.Fired = func(f core.Firing) { r.Pending = r.list(r.Pending, f, maxPending) }
	for range maxPendingSteps {
		due, ok := run.NextDue()
		if !ok || len(r.Pending) == maxPending {
			break
		}
		run.RunThrough(due)
	}
	if timeout, ok := r.timeout(); ok && r.Status == core.Active && len(r.Pending) == 0 && !run.Stopped() {
		r.Pending = r.list(r.Pending, timeout, maxPending)
		r.Text += " With no further event it times out at " + explain.Stamp(r.Pending[0].FiredAt) + "."
	} else if len(r.Pending) > 0 {
		r.Text += " With no further event it fires at " + explain.Stamp(r.Pending[0].FiredAt) + "; set until to run the clock that far."
	}
	return r.Result, run.Err()
}

func readEvents(text []byte) (events []entry, err error) {
	if len(text) == 0 || string(text) == "null" {
		return nil, nil
	}
	for reader := eventjson.NewReader(bytes.NewReader(text), eventjson.Layout{}); len(events) <= eventjson.MaxBatch; {
		e, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return events, nil
		} else if refusal, ok := errors.AsType[*apperr.Error](err); ok {
			at := fmt.Sprint("/events/", len(events))
			return nil, &apperr.Error{Kind: refusal.Kind, Pointer: at + refusal.Pointer, Message: "in the event at " + at + ", " + refusal.Message}
		} else if err != nil {
			return nil, err
		}
		events = append(events, entry{Event: e})
	}
	return nil, apperr.Field("/events", "there are more than %d events; send fewer, or run rouse simulate on a file", eventjson.MaxBatch)
}

func firstArrival(events []entry) time.Time {
	for _, e := range events {
		if arrival := arrivalOf(&e.Event); arrival.Given {
			return kv.Instant(arrival.Ms)
		}
	}
	return time.Time{}
}

// play offers the events that arrive in time, and returns the instant at which the simulation ends.
func (r *result) play(run *explain.Run, events []entry, start int64, until time.Time) (end int64) {
	p := player{until: until}
	p.startAt(start)
	newIdentities().mark(events)
	_ = p.play(events) // It fails only at until, and a note says so.
	for _, e := range p.arrived {
		if e.ReceivedAt >= start {
			run.Offer(e)
		}
	}
	for _, note := range []struct {
		count int64
		text  string
	}{
		{p.duplicates, "repeated an earlier eventId, and did not count."},
		{p.beforeStart, "arrived before the trigger started, and went unseen."},
		{p.outOfOrder, "arrived late, since events are taken in the order given."},
		{int64(len(events)) - p.events, "arrived after until, and went unseen."},
	} {
		if note.count > 0 {
			r.notef("%s %s", wording.Count(note.count, "event"), note.text)
		}
	}
	return p.end()
}
