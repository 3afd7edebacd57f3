package lane

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/sjson"

	"github.com/rouse/rouse/internal/platform/tracing"
)

// traceAccept starts the span of storing a message's events, if spans are wanted.
// It returns the events, of which those that came with no trace now have that span's.
func traceAccept(ctx context.Context, events []Event) (_ []Event, end func(error)) {
	tracer := tracing.TracerOf(ctx)
	if tracer == nil || len(events) == 0 {
		return events, func(error) {}
	}
	traces := make([]tracing.Context, len(events))
	for i, e := range events {
		traces[i] = tracing.FromAttributes(string(e.Attributes))
	}
	span := tracing.Span{Name: "accept", Start: time.Now(), Attributes: map[string]string{
		"rouse.event.name": events[0].Name, "rouse.event.count": strconv.Itoa(len(events)),
	}}
	span.Links = slices.Compact(slices.Clone(traces))
	// A batch of several traces belongs to none of them.
	if len(span.Links) == 1 {
		span.Parent, span.Links = span.Links[0], nil
	}
	own, finish := tracer.Start(span)
	events = slices.Clone(events)
	for i := range events {
		if e := &events[i]; traces[i].Parent == "" {
			e.TraceID = cmp.Or(e.TraceID, own.TraceID())
			e.Attributes, _ = sjson.SetBytes(e.Attributes, "traceparent", own.Parent) // It fails only for a bad path.
		}
	}
	return events, func(err error) {
		failure := ""
		if err != nil {
			failure = err.Error()
		}
		finish(time.Now(), failure)
	}
}
