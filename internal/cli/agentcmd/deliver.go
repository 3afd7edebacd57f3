package agentcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/backend/backoff"
	"github.com/rouse/rouse/internal/cli/watch"
	"github.com/rouse/rouse/internal/transport/client"
)

const (
	// droppedAfter is how long an idle program may sit on a wake that it has taken. Interrupting a turn drops what is queued.
	droppedAfter = 30 * time.Second
	// answerTimeout is how long a resumed program has to get its model's first reply.
	answerTimeout = 15 * time.Minute
	resumeLog     = "resumed.log"
	answeredKept  = 32
)

var (
	errInUse    = errors.New("the conversation is in use")
	inUsePauses = backoff.Policy{First: time.Second, Max: 30 * time.Second}
)

// deliver returns nil once the conversation's model has replied to the wake. While the conversation
// is open and takes no offer, it holds the wake. The record lets it go on where an earlier courier stopped.
func (c *courier) deliver(ctx context.Context, w watch.Wake) error {
	next := handover{ID: w.Wake.ID, Text: message(w.Envelope)}
	for _, attempt := range w.Attempts {
		if attempt.Error == "" {
			next.Deliveries++
		}
	}
	// The couriers of a conversation's services take turns.
	lock := flock.New(c.file("delivery.lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, lookInterval); err != nil {
		return err
	}
	for tries := 0; ; {
		var reached stage
		state, err := c.update(func(state *conversation) { reached = c.step(state, next) })
		pause := lookInterval
		switch {
		case err != nil, reached == answered:
			return err
		case reached == failed:
			return fmt.Errorf("%w: %s could not get an answer from its model", watch.ErrUnavailable, c.program.title)
		case reached == "":
			if err := c.resume(ctx, state); !errors.Is(err, errInUse) {
				return err
			}
			tries++
			pause = inUsePauses.Pause(tries)
		}
		if !client.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}

// step returns how far the wake has come, or nothing if it is time to resume the conversation.
func (c *courier) step(state *conversation, next handover) stage {
	w := &state.Wake
	if w.Stage == resumed && c.logShowsAnswer() {
		w.Stage = answered
	}
	if slices.ContainsFunc(state.Answered, next.is) {
		return answered
	}
	if !w.is(next) {
		if w.Stage == answered {
			state.Answered = state.Answered[max(0, len(state.Answered)-answeredKept):]
			state.Answered = append(state.Answered, handover{ID: w.ID, Deliveries: w.Deliveries})
		}
		*w = next
	}
	switch {
	case w.Stage == answered:
		w.Text = ""
	case w.Stage == failed:
		w.Stage = ""
		return failed
	case !state.isOpen() && !c.isResuming():
		w.Stage = ""
	case w.Stage == "", !w.IdleSince.IsZero() && time.Since(w.IdleSince) > droppedAfter:
		w.advance(w.Stage, offered)
	}
	return w.Stage
}

// turnLock is held until the program that a courier has resumed exits.
func (r record) turnLock() *flock.Flock { return flock.New(r.file("turn.lock")) }

func (r record) isResuming() bool {
	held, err := isHeld(r.turnLock())
	return held && err == nil
}

func (c *courier) readLog() string {
	text, _ := os.ReadFile(c.file(resumeLog)) // A log that cannot be read shows nothing.
	return string(text)
}

func (c *courier) logShowsAnswer() bool {
	for line := range strings.Lines(c.readLog()) {
		if gjson.Valid(line) && c.program.answered(gjson.Parse(line)) {
			return true
		}
	}
	return false
}

// resume runs the program with the wake on its standard input, and returns at the model's first reply.
// The turn goes on, whatever becomes of the courier: to fail it later would be to wake the agent twice.
func (c *courier) resume(ctx context.Context, state conversation) error {
	log, err := os.OpenFile(c.file(resumeLog), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command := state.command(context.WithoutCancel(ctx), c.program.resume(ctx, state)...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(state.Wake.Text), log, log
	if _, err := c.update(func(state *conversation) { state.Wake.Stage = resumed }); err != nil {
		return err
	}
	turn := c.turnLock()
	if err := turn.Lock(); err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		_ = turn.Close()
		return fmt.Errorf("start %s in %s: %w", c.program.title, state.Folder, err)
	}
	go func() {
		defer turn.Close()
		_ = command.Wait() // The log says more than the status, which can be 0 although the model saw nothing.
	}()
	tooLate := time.AfterFunc(answerTimeout, func() { _ = command.Process.Signal(os.Interrupt) })
	defer tooLate.Stop()
	for {
		running := c.isResuming()
		switch {
		case c.logShowsAnswer():
			_, err := c.update(func(state *conversation) { state.Wake.Stage, state.Wake.Text = answered, "" })
			return err
		case !running && c.program.inUse != "" && strings.Contains(c.readLog(), c.program.inUse):
			return errInUse
		case !running:
			_, err := c.update(func(state *conversation) { state.Wake.Stage = "" })
			return errors.Join(fmt.Errorf("%w: %s ended with no answer from its model; %s says why", watch.ErrUnavailable, c.program.title, log.Name()), err)
		case !client.Sleep(ctx, lookInterval):
			return ctx.Err()
		}
	}
}
