package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/cli/agendacmd"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/cli/watch"
	"github.com/rouse/rouse/internal/platform/apperr"
)

const maxConcurrency = 256

type watchFlags struct {
	runtime, trigger, target, exec string
	ack                            bool
	count, concurrency             uint
	timeout                        kit.SpanFlag
	agenda                         agendacmd.WatchFlags
}

func (a *app) watchCommand() *cobra.Command {
	var f watchFlags
	command := &cobra.Command{
		Use:   "watch",
		Short: "Print wakes, or run a command for each",
		Long: `Take wakes without a webhook.

With --exec, claim each wake and run a shell command for it. The command reads
the wake's envelope on standard input, and finds ROUSE_WAKE_ID, ROUSE_WAKE_TEXT,
ROUSE_OUTCOME, ROUSE_CONTEXT (the plan's JSON, if any), ROUSE_TRIGGER_ID,
ROUSE_MATCH_ID, ROUSE_RUNTIME, ROUSE_TARGET_KIND and ROUSE_TARGET_ID in its
environment. Exit status 0 acknowledges the wake; after any other it comes
again. Wakes wait while nobody watches. Those of "rouse wait" and of agents'
conversations are left alone, unless you name their runtime or trigger.

Nothing from a wake is put on the command line. Each text is cut to 4,000
characters; quote them. A rouse inside the command reaches the same service.
The command gets neither the service's keys nor its database's credentials.

Without --exec, print the wakes that are waiting and then each new one.
That changes nothing, unless --ack is given.

With --agenda, print your agenda's starts, window ends, deadlines, new days and
held actions. --exec then finds ROUSE_EVENT, ROUSE_TEXT and ROUSE_TASK_TITLE,
and reads the event on standard input. A command that fails is not run again.`,
		Example: `  rouse watch
  rouse watch --runtime agent --exec ./resume-agent.sh
  rouse watch --runtime agent --concurrency 4 --exec ./resume-agent.sh
  rouse watch --trigger release-gate --ack --count 1 --timeout 10m --json
  rouse watch --agenda --exec 'notify-send Agenda "$ROUSE_TEXT"'`,
		Args: kit.Takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			// An unset variable must not acknowledge wakes unseen, or take those of every runtime.
			for _, name := range []string{"exec", "runtime", "trigger", "target"} {
				if flag := command.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
					return kit.Usagef("--%s is empty", name)
				}
			}
			if f.concurrency < 1 || f.concurrency > maxConcurrency {
				return kit.Usagef("--concurrency must be from 1 to %d", maxConcurrency)
			} else if f.concurrency > 1 && f.exec == "" {
				return kit.Usagef("--concurrency needs --exec")
			}
			if f.agenda.On {
				if f.runtime != "" || f.trigger != "" || f.target != "" || f.ack || f.concurrency > 1 {
					return kit.Usagef("--trigger, --target, --concurrency, --runtime and --ack are for wakes; leave them out with --agenda")
				}
				return agendacmd.Watch(command.Context(), a.App, agendacmd.WatchOptions{WatchFlags: f.agenda, Exec: f.exec, Count: f.count, Timeout: f.timeout.Duration})
			} else if f.agenda.FromStart || f.agenda.Once {
				return kit.Usagef("--from-start and --once need --agenda")
			}
			return a.watch(command.Context(), f)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.runtime, "runtime", "", "only wakes for the runtime with this `NAME` (default any)")
	flags.StringVar(&f.trigger, "trigger", "", "only wakes of the trigger with this `ID`")
	flags.StringVar(&f.target, "target", "", "only wakes for this `TARGET`: ID, KIND/ID or RUNTIME/KIND/ID")
	flags.UintVar(&f.concurrency, "concurrency", 1, "run the command for up to `N` targets at once; each target's wakes stay in order")
	flags.StringVar(&f.exec, "exec", "", "run this shell `COMMAND` for each wake")
	flags.BoolVar(&f.ack, "ack", false, "claim each wake, and acknowledge it once it is printed")
	flags.UintVar(&f.count, "count", 0, "stop after `N` wakes, and exit 1 if the command failed for any")
	flags.Var(&f.timeout, "timeout", "limit each run of the command or, without --exec, the whole watch (default none)")
	f.agenda.Add(command)
	kit.CompleteFlag(command, "exec", kit.CompleteFiles)
	return command
}

func (a *app) watch(ctx context.Context, f watchFlags) (err error) {
	t, err := a.Choose()
	if err != nil {
		return err
	}
	watcher := &watch.Watcher{Runtime: f.runtime, Trigger: f.trigger, Target: f.target, Count: f.count, Concurrency: f.concurrency, Notef: a.Notef}
	watcher.Connect = a.Follower(t)
	if _, err := watcher.Connect(); apperr.Is(err, apperr.Invalid) {
		return err
	}
	ctx, stop := kit.Interruptible(ctx)
	defer stop()
	whose := "any runtime"
	if f.runtime != "" {
		whose = "runtime " + wording.Quote(f.runtime)
	}
	if f.trigger != "" {
		whose += ", from the trigger " + wording.Quote(f.trigger)
	}
	if f.target != "" {
		whose += ", for the target " + wording.Quote(f.target)
	}
	if t.URL != "" {
		whose += " at " + t.URL
	}
	a.Notef("Watching for the wakes of %s.", whose)

	var tally watch.Tally
	if f.exec != "" {
		command := watch.Command{Line: f.exec, Timeout: f.timeout.Duration, Stdout: kit.Bare(a.Stdout), Stderr: a.Stderr}
		tally, err = watcher.Claim(ctx, func(ctx context.Context, w watch.Wake) error {
			// With these, a rouse in the command reaches the same service.
			return command.Run(ctx, w, t.Address(a.ActingScope()).Variables()...)
		})
		if err == nil && ctx.Err() == nil && tally.Failed > 0 {
			return fmt.Errorf("the command failed for %d of %s", tally.Failed, wording.Count(int64(tally.Handled), "wake"))
		}
		return err
	}
	return a.printWakes(ctx, watcher, f)
}

func (a *app) printWakes(ctx context.Context, watcher *watch.Watcher, f watchFlags) error {
	if f.timeout.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout.Duration)
		defer cancel()
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	take := watcher.Follow
	if f.ack {
		take = watcher.Claim
	}
	var unprinted error
	tally, err := take(ctx, func(_ context.Context, w watch.Wake) error {
		unprinted = a.printWake(w)
		if unprinted != nil {
			giveUp() // The wake is given back, and no other is taken.
		}
		return unprinted
	})
	if err == nil && errors.Is(ctx.Err(), context.DeadlineExceeded) && tally.Handled < f.count {
		return fmt.Errorf("%d of %s came within %s", tally.Handled, wording.Count(int64(f.count), "wake"), f.timeout.Duration)
	}
	return cmp.Or(err, unprinted)
}

func (a *app) printWake(w watch.Wake) error {
	if a.JSON {
		return a.PrintJSON(w.JSON)
	}
	line := strings.Join([]string{kit.When(w.Wake.MatchedAt), w.Wake.ID, w.Trigger.ID, describeTarget(w.Target), w.Text()}, "  ")
	_, err := fmt.Fprintln(a.Stdout, wording.Escape(line))
	return err
}
