package cli

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rouse/rouse/internal/cli/doctor"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/platform/apperr"
)

func (a *app) doctorCommand() *cobra.Command {
	timeout := kit.SpanFlag{Duration: time.Minute}
	var quick bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check a service from end to end",
		Long: `Take a throwaway trigger through every stage of a service, local or deployed,
and say which step fails and what to look at. None of your agents is woken.

  reach       the service answers, and can read its store
  sign-in     your token is good
  create      a trigger is stored
  event       an event is accepted
  evaluation  the event begins a match
  deadline    the trigger fires after 2 seconds of silence
  wake        there is one wake, with the right evidence
  claim       the wake can be claimed and acknowledged
  webhook     the wake can be posted, to the service's own /discard
  subscriber  a job runs in the stage that polls sources
  aws:NAME    on AWS, for each subscription of the scope: its queues can be counted
  sweep       on AWS, for an operator: the sweep finds a job that has no message
  schedule    on AWS, for an operator: a one-time schedule queues a job
  console     a deployment's console loads, and can reach the API
  clean-up    the trigger and its runtime are deleted

A deleted trigger, two events and a delivered wake stay in the history, all named
rouse-doctor-…. The check does not cover your own sources and runtimes. In a busy
scope, other events also move the clock, and can hide a deadline function that is down.`,
		Example: "  rouse doctor\n  rouse doctor --timeout 2m --json",
		Args:    kit.Takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if timeout.Duration == 0 {
				return kit.Usagef("--timeout must be more than 0")
			}
			c, trouble := a.Connect()
			if apperr.Is(trouble, apperr.Invalid) {
				return trouble
			}
			ctx, stop := kit.Interruptible(command.Context())
			defer stop()
			steps := doctor.Doctor{Client: c, Trouble: trouble, Remote: a.Target.Remote(), Timeout: timeout.Duration, Quick: quick, Progress: a.showStep}.Run(ctx)
			return a.diagnose(c.URL, steps)
		},
	}
	command.Flags().Var(&timeout, "timeout", "give up on a step after this long (default 1m)")
	command.Flags().BoolVar(&quick, "quick", false, "skip sweep and schedule, which take a minute or two")
	return command
}

func (a *app) showStep(s doctor.Step) {
	switch {
	case a.JSON:
	case s.Detail == "":
		a.Sayf("%-7s  %s", s.Status, s.Name)
	default:
		a.Sayf("%-7s  %-10s  %5.1fs  %s", s.Status, s.Name, float64(s.DurationMs)/1000, s.Detail)
	}
}

// diagnose ends the report, and fails if a step has.
func (a *app) diagnose(service string, steps []doctor.Step) error {
	failed := slices.DeleteFunc(slices.Clone(steps), func(s doctor.Step) bool { return s.Status != doctor.Failed })
	report := struct {
		URL   string        `json:"url"`
		OK    bool          `json:"ok"`
		Steps []doctor.Step `json:"steps"`
	}{service, len(failed) == 0, steps}
	if err := a.Result(report, func() {}); err != nil || report.OK {
		return err
	}
	text := "the step " + failed[0].Name + " failed"
	for _, s := range failed {
		if s.Advice != "" {
			text += "\n" + s.Advice
		}
	}
	return errors.New(text)
}
