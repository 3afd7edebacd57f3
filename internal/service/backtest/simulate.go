package backtest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/service/explain"
	"github.com/rouse/rouse/internal/state/eventfile"
)

// SimulateOptions say what to simulate and where to report it.
type SimulateOptions struct {
	// Trigger holds a plan or a definition.
	Trigger io.Reader
	// Events is a file of events, and Layout says how to read it.
	Events io.Reader
	Layout eventfile.Options
	// Size is the length of Events in bytes, or 0 if it is not known. It lets progress show a percentage.
	Size int64
	// Start is when the trigger is created, by default at the first arrival.
	// A plan's since takes its place.
	Start time.Time
	// Until is the last instant that the clock reaches, by default the last arrival.
	Until time.Time
	// RunOut runs the clock on after that, so that what would be pending fires.
	RunOut bool
	// Outages are the spans in which the service took no events.
	Outages core.Outages
	// JSON writes one line for each firing instead of a timeline.
	JSON bool
	// Out takes the result.
	Out io.Writer
	// Log takes warnings and progress and, with JSON, whatever else the timeline's summary would warn of.
	Log io.Writer
}

// Simulate simulates a trigger. An invalid trigger is a *plan.Error, whose text
// names each JSON Pointer. A mistake in the events is a fault that names the
// line; what fired before that line has been written.
func Simulate(ctx context.Context, o SimulateOptions) error {
	program, relative, err := load(o.Trigger, o.Log)
	if err != nil {
		return err
	}
	start := cmp.Or(program.Definition().Since, o.Start)
	if !start.IsZero() && !o.Until.IsZero() && o.Until.Before(start) {
		return apperr.New(apperr.Invalid, "--until is before the trigger starts; give %s or later", stamp(start.UnixMilli()))
	}
	outcomeVaries := relative.TimeoutMs != 0 || program.Definition().Pattern.Root.Kind == plan.KindAnyOf
	out := bufio.NewWriterSize(o.Out, 64<<10)
	r := &run{
		SimulateOptions: o, misses: explain.NewMisses(program),
		program: program, relative: relative, report: &jsonReport{out: out, log: o.Log, namesOutcome: outcomeVaries},
	}
	if !o.JSON {
		r.report = &timeline{out: out}
	}
	if err = r.play(ctx); err == nil {
		r.finish()
	}
	if flushErr := r.report.close(); err == nil && flushErr != nil {
		return fmt.Errorf("write result: %w", flushErr)
	}
	return err
}

func load(trigger io.Reader, log io.Writer) (*core.Program, plan.Relative, error) {
	text, err := io.ReadAll(io.LimitReader(trigger, plan.MaxBytes+1))
	if err != nil {
		return nil, plan.Relative{}, fmt.Errorf("read trigger: %w", err)
	}
	result, err := plan.Parse(text, plan.Environment{})
	if err != nil {
		return nil, plan.Relative{}, err
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(log, "warning:", warning)
	}
	program, err := core.Compile(result.Definition)
	return program, result.Relative, err
}

// report is told what happens, in order.
type report interface {
	begin(d *plan.Definition, at int64)
	event(e *core.Event)
	firing(f *core.Firing)
	notice(n *core.Notice)
	end(s *summary)
	// flush starts to write what it has been told, and close returns once all is written. Either reports a failed write.
	flush() error
	close() error
}

type run struct {
	SimulateOptions
	program  *core.Program
	relative plan.Relative
	report   report

	// simulation is nil until the start is known.
	simulation *core.Simulation
	output     core.Output
	summary    summary
	misses     *explain.Misses
}

// checkedEvents is how far a file is searched for mistakes once the trigger has fired. The search would slow a long one.
const checkedEvents = 10_000

func (r *run) play(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	input := readAhead(ctx, r.SimulateOptions, r.program, r.relative.SinceMs)
	if created, known := r.createdAtOnce(r.program); known {
		if err := r.begin(created); err != nil {
			return err
		}
	}
	progress := time.NewTicker(time.Second)
	defer progress.Stop()
	for read := int64(0); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-progress.C:
			r.showProgress(read)
		case b := <-input.full:
			if err := r.offer(b); err != nil {
				return err
			}
			if endsWell(b.err) {
				return nil
			} else if b.err != nil {
				return b.err
			}
			if err := r.report.flush(); err != nil {
				return fmt.Errorf("write result: %w", err)
			}
			read = b.bytesRead
			input.recycle(b)
		}
	}
}

func (r *run) showProgress(bytesRead int64) {
	share := ""
	if r.Size > 0 {
		share = fmt.Sprintf(" (%d%%)", min(100, 100*bytesRead/r.Size))
	}
	fmt.Fprintf(r.Log, "read %s%s, %s so far\n", count(r.summary.events, "event"), share, count(r.summary.firings, "firing"))
}

// begin creates the trigger, which is when its relative times become known.
func (r *run) begin(created int64) (err error) {
	if r.program, err = createdAt(r.program, r.relative, created); err != nil {
		return err
	}
	start := created - r.relative.SinceMs
	r.simulation, r.summary.start = core.NewSimulation(r.program, start), start
	r.simulation.AssumeUnique()
	r.simulation.SetOutages(r.Outages)
	r.report.begin(r.program.Definition(), start)
	return nil
}

func (r *run) offer(b *batch) error {
	for _, message := range b.messages {
		fmt.Fprintln(r.Log, message)
	}
	if b.created != nil {
		if err := r.begin(*b.created); err != nil {
			return err
		}
	}
	if r.simulation != nil {
		r.simulation.OfferAll(&b.Batch, &r.output, r.offered)
	}
	r.summary.tally, r.summary.end, r.summary.cutShort = b.tally, b.end, errors.Is(b.err, errPastUntil)
	return nil
}

func (r *run) offered(e *core.Event, seen bool) {
	if (r.summary.firings == 0 || e.Seq <= checkedEvents) && e.ReceivedAt >= r.summary.start && r.simulation.Status() == core.Active {
		r.misses.Observe(e)
	}
	if seen {
		r.summary.relevant++
		r.tell(e)
	} else {
		r.tell(nil)
	}
}

// tell reports one step in order of time, with the event that arrived in it, if one did.
func (r *run) tell(e *core.Event) {
	firings, notices := r.output.Firings, r.output.Notices
	r.summary.count(&r.output)
	for e != nil || len(firings) > 0 || len(notices) > 0 {
		nextFiring, nextNotice := int64(math.MaxInt64), int64(math.MaxInt64)
		if len(firings) > 0 {
			nextFiring = firings[0].FiredAt
		}
		if len(notices) > 0 {
			nextNotice = notices[0].At
		}
		switch {
		case e != nil && e.ReceivedAt <= min(nextFiring, nextNotice):
			r.report.event(e)
			e = nil
		case nextFiring <= nextNotice:
			r.report.firing(&firings[0])
			firings = firings[1:]
		default:
			r.report.notice(&notices[0])
			notices = notices[1:]
		}
	}
	r.output.Reset()
}

func (r *run) finish() {
	s := &r.summary
	r.simulation.RunThrough(s.end, &r.output)
	if r.RunOut {
		r.simulation.RunOut(&r.output)
	}
	r.tell(nil)
	s.status = r.simulation.Status()
	r.simulation.RunOut(&r.output)
	s.pending = r.output.Firings
	clauses := r.misses.Clauses()
	if s.firings == 0 && len(s.pending) == 0 && s.events > 0 {
		s.misses = append(explain.Explain(clauses), explain.Suspects(r.program.Definition(), clauses)...)
	} else {
		s.misses = explain.Mistakes(clauses)
	}
	if timeout, ok := timeoutOf(r.program.Definition(), r.relative, s.firings); ok && s.status == core.Expired {
		r.report.firing(&timeout)
	} else if ok && len(s.pending) == 0 {
		s.timeoutAt = new(timeout.FiredAt)
	}
	r.report.end(s)
}
