package backtest

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/state/eventjson"
)

var errPastUntil = errors.New("the event arrives after the simulation's end")

// entry is an event that a user has written.
type entry struct {
	eventjson.Event
	duplicate bool
}

func arrivalOf(e *eventjson.Event) eventjson.Instant {
	if e.ReceivedAt.Given {
		return e.ReceivedAt
	}
	return e.Time
}

// tally counts the events that have been played, and those among them that a user may not expect.
type tally struct{ events, duplicates, beforeStart, outOfOrder, timeless int64 }

// player makes a list of events arrive as they would at the service: in the
// order given, by a clock that never goes back, and with no ID twice.
type player struct {
	tally
	// until, unless it is zero, is the last instant at which an event may arrive.
	until time.Time
	// onFirstArrival is called if the start is not known by then, and must call startAt.
	onFirstArrival func(at int64)
	// arrived gathers the events, for the caller to take.
	arrived []core.Event

	started      bool
	start, clock int64
	// undated are the first events, while none has given a time.
	undated []entry
}

// startAt says when the trigger starts, which is when any undated first events arrive.
func (p *player) startAt(start int64) {
	p.started, p.start, p.clock = true, start, math.MinInt64
	for i := range p.undated {
		p.arrive(&p.undated[i], start)
	}
	p.undated = nil
}

// play stops with errPastUntil at the first event that arrives too late.
func (p *player) play(events []entry) error {
	for i := range events {
		e := &events[i]
		arrival := arrivalOf(&e.Event)
		switch {
		case !arrival.Given && !p.started:
			p.undated = append(p.undated, *e)
			continue
		case !arrival.Given && p.events == 0:
			arrival.Ms = p.start
		case !arrival.Given:
			arrival.Ms = p.clock
		}
		if !p.until.IsZero() && arrival.Ms > p.until.UnixMilli() {
			return errPastUntil
		}
		if !p.started {
			p.onFirstArrival(arrival.Ms)
		}
		p.arrive(e, arrival.Ms)
	}
	return nil
}

func (p *player) arrive(written *entry, at int64) {
	p.events++
	if at < p.clock && !written.duplicate {
		p.outOfOrder++
	}
	p.clock = max(p.clock, at)
	if written.duplicate {
		p.duplicates++
		return
	}
	p.arrived = append(p.arrived, core.Event{})
	e := &p.arrived[len(p.arrived)-1]
	e.ID, e.Source, e.Name, e.Test = written.ID, written.Source, written.Name, written.Source == ""
	e.Time, e.Undated, e.ReceivedAt = written.Time.Ms, !written.Time.Given, p.clock
	e.Data, e.Attributes = written.Data, written.Attributes
	if e.Undated {
		e.Time = p.clock
	}
	if !arrivalOf(&written.Event).Given {
		p.timeless++
	}
	if e.ID == "" {
		e.ID = fmt.Sprintf("#%09d", p.events)
	}
	if p.clock < p.start {
		p.beforeStart++
	}
}

// end returns the last instant that the clock reaches.
func (p *player) end() int64 {
	if p.until.IsZero() {
		return max(p.clock, p.start)
	}
	return p.until.UnixMilli()
}
