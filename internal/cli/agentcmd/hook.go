package agentcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/transport/client"
)

// conversationArgument is what a hook adds to each call of a tool, to say which conversation makes it.
const conversationArgument = "rouse_conversation"

// lookInterval is how often a listener or a courier looks at the conversation's record.
const lookInterval = 200 * time.Millisecond

// hookInput is what Claude Code and Gemini CLI give a hook, and what the plugin for opencode imitates.
type hookInput struct {
	Event     string                     `json:"hook_event_name"`
	SessionID string                     `json:"session_id"`
	Folder    string                     `json:"cwd"`
	Mode      string                     `json:"permission_mode"`
	Prompt    string                     `json:"prompt"`
	Tool      string                     `json:"tool_name"`
	Arguments map[string]json.RawMessage `json:"tool_input"`
}

// hook records an event of the program, and returns the JSON with which to answer it, or nil.
// It keeps nothing of a conversation that has never called a tool of Rouse, or given it a plan in its shell.
func (p *program) hook(ctx context.Context, app *kit.App, in hookInput) (output any, err error) {
	if in.Event == "ProgramStart" {
		return p.sleepingIn(in.Folder), nil
	}
	isShell := in.Tool == p.shellTool && triggerCommand.MatchString(gjson.ParseBytes(in.Arguments["command"]).Str)
	isCall := isShell || strings.HasPrefix(in.Tool, p.toolPrefix)
	r, err := p.record(in.SessionID)
	if err != nil || !isCall && !r.exists() {
		return nil, err
	}
	a, err := p.findAgent()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return nil, err
	}
	_, err = r.update(func(c *conversation) {
		isPrompt := in.Event == "UserPromptSubmit" || in.Event == "BeforeAgent"
		if isCall || isPrompt || in.Event == "Stop" {
			r.describe(c, a, cmp.Or(os.Getenv(p.folderVariable), in.Folder), in.Mode)
		}
		if isCall || isPrompt || in.Event == "SessionStart" {
			c.hold(a.holder)
		}
		output = c.note(in, a)
	})
	if err != nil || !isCall {
		return output, err
	}
	if isShell {
		return nil, p.enrolForShell(ctx, app, r.id)
	}
	arguments := map[string]json.RawMessage{}
	maps.Copy(arguments, in.Arguments)
	arguments[conversationArgument] = kv.Marshal(r.id)
	if in.Event == "BeforeTool" {
		return object{"hookSpecificOutput": object{"tool_input": arguments}}, nil
	}
	return object{"hookSpecificOutput": object{"hookEventName": in.Event, "updatedInput": arguments}}, nil
}

// note moves the conversation's wake on, as far as an event shows that it has come.
func (c *conversation) note(in hookInput, a agent) (output any) {
	switch in.Event {
	case "UserPromptSubmit":
		if strings.Contains(in.Prompt, c.Wake.ID) {
			c.Wake.advance(taken, seen)
		}
	case "BeforeAgent": // Gemini CLI has no listener, so the wake goes with the person's own prompt.
		// It has no hook for a failed turn either, which leaves the wake as seen.
		if c.Wake.advance(offered, seen) || c.Wake.Stage == seen {
			return object{"hookSpecificOutput": object{"additionalContext": c.Wake.Text}}
		}
	case "PreToolUse", "BeforeTool", "AfterAgent":
		c.Wake.advance(seen, answered)
	case "Stop":
		c.Wake.endTurn(answered)
	case "StopFailure":
		c.Wake.endTurn(failed)
	case "SessionEnd":
		c.Holders = slices.DeleteFunc(c.Holders, func(h holder) bool { return h.PID == a.PID })
	}
	return nil
}

// sleepingIn returns the IDs of the closed conversations that sleep in a folder.
func (p *program) sleepingIn(folder string) []string {
	ids := []string{}
	for _, r := range p.records() {
		if c, err := r.read(); err == nil && c.isAsleep() && c.Folder == folder && !c.isOpen() {
			ids = append(ids, r.id)
		}
	}
	return ids
}

// listen waits for as long as the agent has the conversation open, and returns the text of a wake if one is offered.
func (p *program) listen(ctx context.Context, id string) (text string, err error) {
	r, err := p.record(id)
	if err != nil || !r.exists() {
		return "", err
	}
	a, err := p.findAgent()
	// A headless program would wait for its listener, or leave before the woken turn.
	if err != nil || a.Headless {
		return "", err
	}
	lock := flock.New(r.file(fmt.Sprintf("listener-%d.lock", a.PID)))
	defer lock.Close()
	alone, err := lock.TryLock()
	if !alone {
		return "", err
	}
	for text == "" && r.exists() {
		c, err := r.read()
		if err != nil || a.gone() || !slices.Contains(c.Holders, a.holder) {
			return "", err
		}
		if c.Wake.Stage == offered {
			_, err = r.update(func(c *conversation) {
				if c.Wake.advance(offered, taken) {
					text = c.Wake.Text
				}
			})
		}
		if err != nil || text == "" && !client.Sleep(ctx, lookInterval) {
			return "", err
		}
	}
	return text, nil
}
