package agendacmd

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/apps/agenda"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/cli/watch"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/longpoll"
	"github.com/rouse/rouse/internal/transport/client"
)

const (
	retryPause         = time.Second
	confirmationNeeded = "CONFIRMATION_NEEDED"
)

// WatchFlags are the flags that the agenda adds to "rouse watch".
type WatchFlags struct{ On, FromStart, Once bool }

// Add adds the flags to command.
func (f *WatchFlags) Add(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.On, "agenda", false, "watch your agenda's boundaries and held actions, in place of wakes")
	flags.BoolVar(&f.FromStart, "from-start", false, "with --agenda, begin at the start of the log, not at its end")
	flags.BoolVar(&f.Once, "once", false, "with --agenda, stop at the end of the log")
}

// notice is an entry that a person would want to hear of.
type notice struct {
	Seq        int64     `json:"seq"`
	Event      string    `json:"event"`
	OccurredAt time.Time `json:"occurred_at"`
	TaskID     *string   `json:"task_id"`
	Title      string    `json:"title"`
	Text       string    `json:"text"`
}

func noticeOf(e agenda.LogItem) (n notice, noteworthy bool) {
	n = notice{Seq: e.Seq, Event: string(e.Type), OccurredAt: e.OccurredAt, TaskID: e.TaskID, Title: e.Title}
	payload := gjson.ParseBytes(e.Payload)
	switch {
	case e.Type == agenda.TaskStarted:
		n.Text = "Started: " + e.Title
	case e.Type == agenda.TaskWindowEnded:
		n.Text = "The window has ended: " + e.Title
	case e.Type == agenda.TaskDeadlineBreached:
		n.Text = "Overdue: " + e.Title
	case e.Type == agenda.NewDay:
		n.Text = "A new day: " + payload.Get("new_date").Str
	case e.Type == agenda.ActionProposed && payload.Get("outcome").Str == string(agenda.PendingConfirmation):
		n.Event, n.Text = confirmationNeeded, "The agent asks to cancel: "+e.Title
	}
	return n, n.Text != ""
}

// agendaWatcher follows the log by its cursor, and so misses nothing while the service is away.
type agendaWatcher struct {
	*kit.App
	WatchOptions
	target          *kit.Target
	connect         func() (client.Client, error)
	handled, failed uint
}

// WatchOptions are the flags of "rouse watch" that apply to the agenda.
type WatchOptions struct {
	WatchFlags
	Exec    string
	Count   uint
	Timeout time.Duration
}

// Watch prints the agenda's boundaries and held actions, or runs a command for each.
func Watch(ctx context.Context, a *kit.App, f WatchOptions) error {
	t, err := a.Choose()
	if err != nil {
		return err
	}
	ctx, stop := kit.Interruptible(ctx)
	defer stop()
	if f.Timeout > 0 && f.Exec == "" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.Timeout)
		defer cancel()
	}
	w := &agendaWatcher{App: a, WatchOptions: f, target: t, connect: a.Follower(t)}
	switch err := w.follow(ctx); {
	case ctx.Err() == context.DeadlineExceeded && w.handled < f.Count:
		return fmt.Errorf("%d of %s came within %s", w.handled, wording.Count(int64(f.Count), "event"), f.Timeout)
	case ctx.Err() != nil:
		return nil
	case err == nil && w.failed > 0:
		return fmt.Errorf("the command failed for %d of %s", w.failed, wording.Count(int64(w.handled), "event"))
	default:
		return err
	}
}

func (w *agendaWatcher) read(ctx context.Context, after int64, wait time.Duration) (agenda.LogPage, error) {
	c, err := w.connect()
	if err != nil {
		return agenda.LogPage{}, err
	}
	return getLog(after, wait).Do(ctx, c)
}

func (w *agendaWatcher) follow(ctx context.Context) error {
	var cursor int64
	var pacer longpoll.Pacer
	for started, away := false, false; ; {
		var wait time.Duration
		if started && !w.Once {
			wait = longpoll.Max
			pacer.Next(ctx)
		}
		page, err := w.read(ctx, cursor, wait)
		switch status := client.Status(err); {
		case err != nil && (w.Once || apperr.Is(err, apperr.Invalid) || status != 0 && !client.Passing(err)):
			return err
		case err != nil && !away && ctx.Err() == nil:
			w.Notef("Waiting for the service: %v", err)
		case err == nil && !started:
			started = true
			if !w.FromStart {
				page = agenda.LogPage{Cursor: page.Last, Last: page.Last}
			}
			w.Notef("Watching the agenda.")
		}
		away = err != nil
		if !away {
			if done, err := w.handle(ctx, page.Items); err != nil || done || w.Once && page.Cursor == page.Last {
				return err
			}
			if page.Cursor != cursor {
				cursor, pacer = page.Cursor, longpoll.Pacer{}
			}
		}
		if away && !client.Sleep(ctx, retryPause) {
			return nil
		}
	}
}

func (w *agendaWatcher) handle(ctx context.Context, entries []agenda.LogItem) (done bool, err error) {
	for _, e := range entries {
		n, noteworthy := noticeOf(e)
		if !noteworthy {
			continue
		}
		if w.JSON {
			err = w.PrintJSON(n)
		} else {
			_, err = fmt.Fprintln(w.Stdout, wording.Escape(n.OccurredAt.Format(time.RFC3339)+"  "+n.Event+"  "+n.Text))
		}
		if err != nil {
			return false, err
		}
		if w.Exec != "" {
			if err := w.run(ctx, n); err != nil {
				w.failed++
				w.Notef("For seq %d, %v.", n.Seq, err)
			}
		}
		w.handled++
		if w.handled == w.Count || ctx.Err() != nil {
			return true, nil //nolint:nilerr // An interrupt is the usual end of a watch.
		}
	}
	return false, nil
}

func (w *agendaWatcher) run(ctx context.Context, n notice) error {
	variables := map[string]string{}
	for _, prefix := range []string{"ROUSE_", "TE_"} {
		variables[prefix+"EVENT"], variables[prefix+"TEXT"], variables[prefix+"TASK_TITLE"] = n.Event, n.Text, n.Title
	}
	input, err := json.Marshal(n)
	if err != nil {
		return err
	}
	command := watch.Command{Line: w.Exec, Timeout: w.Timeout, Stdout: kit.Bare(w.Stdout), Stderr: w.Stderr}
	return command.RunWith(ctx, input, variables, w.target.Address(w.ActingScope()).Variables()...)
}
