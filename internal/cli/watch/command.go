package watch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
)

const (
	// stopGrace is how long a command has to exit once it has been asked to.
	stopGrace = 5 * time.Second
	// maxVariableChars keeps the environment within every system's limit. Standard input has the whole text.
	maxVariableChars = 4000
)

// Command is a line for the shell. Nothing from a wake ever becomes part of that line.
type Command struct {
	Line string
	// Dir is the working folder, if it is not this process's.
	Dir string
	// Timeout, unless zero, is how long one run may take.
	Timeout        time.Duration
	Stdout, Stderr io.Writer
}

// Run runs the command for one wake, with more variables in its environment, and fails unless it exits 0.
func (c Command) Run(ctx context.Context, w Wake, env ...string) error {
	// The context is not cut like the others, since part of it would not be JSON. A plan limits its size.
	ownJSON := "ROUSE_CONTEXT=" + string(cmp.Or(w.Continuation, &plan.Continuation{}).Context)
	return c.RunWith(ctx, w.JSON, map[string]string{
		"ROUSE_WAKE_ID":     w.Wake.ID,
		"ROUSE_WAKE_TEXT":   w.Text(),
		"ROUSE_OUTCOME":     w.Outcome,
		"ROUSE_TRIGGER_ID":  w.Trigger.ID,
		"ROUSE_MATCH_ID":    w.Match.ID,
		"ROUSE_RUNTIME":     w.Target.Runtime,
		"ROUSE_TARGET_KIND": w.Target.Kind,
		"ROUSE_TARGET_ID":   w.Target.ID,
	}, append([]string{ownJSON}, env...)...)
}

// RunWith is Run for anything else: its JSON, and the variables that hold its untrusted text.
func (c Command) RunWith(ctx context.Context, input []byte, texts map[string]string, env ...string) error {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("the command was stopped after %s", c.Timeout))
		defer cancel()
	}
	shell := shellCommand(ctx, c.Line)
	shell.Dir = c.Dir
	shell.Env = slices.Concat(environment(), env, variables(texts))
	shell.Stdin, shell.Stdout, shell.Stderr = bytes.NewReader(append(bytes.TrimSpace(input), '\n')), c.Stdout, c.Stderr
	shell.WaitDelay = stopGrace
	switch err := shell.Run(); {
	// A child that it has left running, with its input unread, does not make it a failure.
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		killChildren(shell)
		return context.Cause(ctx)
	default:
		return fmt.Errorf("the command ended with %w", err)
	}
}

func variables(texts map[string]string) (env []string) {
	for name, value := range texts {
		// No variable can hold a NUL.
		env = append(env, name+"="+strings.ReplaceAll(wording.Truncate(value, maxVariableChars), "\x00", "\uFFFD"))
	}
	return env
}
