package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/platform/gctune"
	"github.com/rouse/rouse/internal/service/backtest"
	"github.com/rouse/rouse/internal/state/eventfile"
)

func (a *app) simulateCommand() *cobra.Command {
	var start, until timeFlag
	var outages outagesFlag
	var layout eventfile.Options
	command := &cobra.Command{
		Use:   "simulate TRIGGER EVENTS",
		Short: "Run a trigger over a file of events, with no service",
		Long: `Run the trigger in one file over the events in another, and print a timeline.

TRIGGER is JSON or YAML. Its timeout, and a since such as 10m, count from --start.
EVENTS is JSON in order of arrival, or a table such as CSV, and may be gzipped.
Either file may be -, for standard input. With --json, each firing is one line.`,
		Example: `  rouse simulate release-gate.json events.jsonl
  rouse simulate release-gate.json events.jsonl --until 2026-03-02T14:00:00Z --json
  rouse simulate overdue.yaml tickets.csv --name-column Activity --zone Europe/Rome`,
		Args:              kit.Takes(2, 2),
		ValidArgsFunction: kit.ByPosition(kit.CompleteFiles, kit.CompleteFiles),
		RunE: func(command *cobra.Command, args []string) error {
			if args[0] == kit.StandardStream && args[1] == kit.StandardStream {
				return kit.Usagef("only one of TRIGGER and EVENTS can be standard input")
			}
			trigger, err := a.Open(args[0])
			if err != nil {
				return err
			}
			defer trigger.Close()
			events, err := a.Open(args[1])
			if err != nil {
				return err
			}
			defer events.Close()
			size, _ := regularSize(events)
			gctune.ShortRun()
			err = backtest.Simulate(command.Context(), backtest.SimulateOptions{
				Trigger: trigger, Events: events, Layout: layout, Size: size,
				Start: start.Time, Until: until.Time, Outages: outages.Outages,
				JSON: a.JSON, Out: a.Stdout, Log: a.Stderr,
			})
			if kit.Is[*plan.Error](err) {
				return fmt.Errorf("the trigger in %s is invalid:\n%w", kit.InputName(args[0]), err)
			}
			return err
		},
	}
	command.Flags().Var(&start, "start", "when the trigger is created (default the first arrival)")
	command.Flags().Var(&until, "until", "how far the clock runs (default the last arrival)")
	command.Flags().Var(&outages, "outage", "a span in which Rouse took no events, as a wake's gaps list it (repeatable, in order)")
	addLayoutFlags(command, &layout)
	return command
}

// outagesFlag takes spans in the form of ISO 8601.
type outagesFlag struct{ core.Outages }

func (*outagesFlag) Type() string { return "FROM/TO" }

func (*outagesFlag) String() string { return "" }

func (f *outagesFlag) Set(text string) error {
	fromText, toText, _ := strings.Cut(text, "/")
	from, badFrom := plan.ParseInstant(fromText)
	to, badTo := plan.ParseInstant(toText)
	if badFrom != nil || badTo != nil || !from.Before(to) {
		return errors.New("write its start and its later end, such as 2026-01-05T10:00:00Z/2026-01-05T10:00:08Z")
	}
	if n := len(f.Outages); n > 0 && from.UnixMilli() < f.Outages[n-1].To {
		return errors.New("it begins before the last one has ended; give outages in order")
	}
	f.Outages = f.With(from.UnixMilli(), to.UnixMilli(), from.UnixMilli())
	return nil
}

// regularSize returns the size of a file on disk. A pipe or a terminal has none.
func regularSize(r io.Reader) (size int64, ok bool) {
	if file, isFile := r.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size(), true
		}
	}
	return 0, false
}
