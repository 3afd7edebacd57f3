package evaluator

import (
	"context"
	"slices"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
)

const reasonOutage = "outage"

// logOutages comes before the clock moves on to m, and so before any timer that fell due in an outage.
func (r *run) logOutages(ctx context.Context, m backend.Message) error {
	state, accepted := &r.checkpoint.Outages, m.AcceptedAt.UnixMilli()
	if r.checkpoint.Clock == 0 { // A new scope has missed nothing.
		state.LoggedTo = accepted
	}
	reports := m.Outages
	if state.DownSince != 0 && state.DownSince < accepted {
		reports = append(slices.Clip(reports), backend.Outage{From: kv.Instant(state.DownSince), To: m.AcceptedAt})
		state.DownSince = 0
	}
	for _, reported := range reports {
		// An outage can go on past a message that came by another way.
		from, to := reported.From.UnixMilli(), min(reported.To.UnixMilli(), accepted)
		if to <= max(from, state.LoggedTo) {
			continue
		}
		outages, err := r.readOutages(ctx)
		if err != nil {
			return err
		}
		r.outages = r.log.SetOutages(slices.Clone(outages).With(from, to, r.checkpoint.Clock))
		state.LoggedTo = to
		for _, o := range r.outages {
			state.HoldUntil = max(state.HoldUntil, o.HoldUntil)
		}
	}
	return nil
}

// noteMove marks the start of a move to another store, or its end if that took no time by the lane's clock.
func (r *run) noteMove(isStart bool) {
	r.checkpoint.Outages.DownSince = 0
	if isStart {
		r.checkpoint.Outages.DownSince = r.checkpoint.Clock
	}
}

func (r *run) readOutages(ctx context.Context) (_ core.Outages, err error) {
	if r.outages == nil && r.checkpoint.Outages.HoldUntil != 0 {
		r.outages, err = eventlog.Outages(ctx, r.area)
	}
	return r.outages, err
}

// applyOutages gives t's engine the outages that can bear on a step at an instant.
func (r *run) applyOutages(ctx context.Context, t *liveTrigger, at int64) (err error) {
	var outages core.Outages
	if at <= r.checkpoint.Outages.HoldUntil {
		outages, err = r.readOutages(ctx)
	}
	t.engine.SetOutages(outages.Holding(at))
	return err
}

// outageGaps returns the latest outages between two instants.
func (r *run) outageGaps(ctx context.Context, from, to int64) (gaps []lane.Gap, err error) {
	if from >= r.checkpoint.Outages.HoldUntil {
		return nil, nil
	}
	outages, err := r.readOutages(ctx)
	for _, o := range outages {
		if from < o.To && o.From <= to {
			gaps = append(gaps, lane.Gap{From: o.From, To: o.To, Reason: reasonOutage})
		}
	}
	return last(gaps, maxGaps), err
}
