package agentcmd

import (
	"context"
	"os"
	"regexp"
	"slices"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/transport/tools"
)

// triggerCommand finds a shell command that may give Rouse a plan.
var triggerCommand = regexp.MustCompile(`\brouse\b.*\btrigger\s+(plan|create|update)\b`)

// enrolForShell starts the courier before a shell command runs, so that it has the agent's environment and not the command's.
func (p *program) enrolForShell(ctx context.Context, a *kit.App, id string) error {
	at, err := addressOf(ctx, a)
	if err == nil {
		_, _, err = conversations{p, at}.enrol(id)
	}
	return err
}

// WithConversation calls send with a plan. If this command runs in a conversation's
// shell, that conversation is the target of a plan that names none.
func WithConversation(ctx context.Context, a *kit.App, text []byte, send func(text []byte) error) error {
	r, found := enclosingConversation()
	if !found {
		return send(text)
	}
	asJSON, err := plan.ToJSON(text)
	if err != nil || !tools.NeedsTarget(asJSON) {
		return send(text) // The service says best what is wrong with it.
	}
	at, err := addressOf(ctx, a)
	if err != nil {
		return err
	}
	c, err := r.read()
	if err != nil {
		return err
	}
	if !c.hasUsed(at) {
		return kit.Usagef("this conversation takes its wakes from another service or scope; use that one, or give the plan a target")
	}
	if err := r.ensureCourier(at); err != nil {
		return err
	}
	if err := send(tools.WithTarget(asJSON, r.target())); err != nil {
		return err
	}
	if r.program.isDeaf(c) {
		a.Notef("%s", r.program.deafAdvice)
	}
	// The courier may have found nothing to wait for just before the trigger was made.
	return r.ensureCourier(at)
}

// enclosingConversation returns the one on record in the nearest agent program above this process.
func enclosingConversation() (record, bool) {
	parent := &process.Process{Pid: int32(os.Getppid())}
	for err := error(nil); err == nil && parent.Pid > 1; parent, err = parent.Parent() {
		commandLine, _ := parent.CmdlineSlice() // One that cannot be read is no agent of this user's.
		for _, p := range programs {
			if r, found := p.conversationIn(parent.Pid, commandLine); found {
				return r, true
			}
		}
		// A program that another has started must not borrow that one's conversation.
		if slices.ContainsFunc(programs, func(p *program) bool { return p.commandIndex(commandLine) >= 0 }) {
			break
		}
	}
	return record{}, false
}

// conversationIn returns the one for which a process has started this one, unless that is in doubt.
func (p *program) conversationIn(pid int32, commandLine []string) (record, bool) {
	if p.shellVariable != "" {
		r, err := p.record(os.Getenv(p.shellVariable))
		return r, err == nil && p.commandIndex(commandLine) >= 0 && r.exists()
	}
	held := slices.DeleteFunc(p.records(), func(r record) bool {
		c, _ := r.read()
		return !slices.ContainsFunc(c.Holders, func(h holder) bool { return h.PID == pid && h.Digest == digest(commandLine) })
	})
	if len(held) != 1 {
		return record{}, false
	}
	return held[0], true
}
