package agentcmd

import (
	"context"
	"encoding/json"
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/transport/mcpserver"
	"github.com/rouse/rouse/internal/transport/tools"
)

// Interceptor returns what "rouse mcp" does on the client's machine. If it serves the agent program with this
// name, it also sees to it that a local service runs, which outlives the client.
func Interceptor(ctx context.Context, a *kit.App, name string) (mcpserver.Interceptor, error) {
	waits := &localWaits{app: a, approvedInAdvance: name != ""}
	if name == "" {
		return waits.intercept, nil
	}
	p, err := findProgram(name)
	if err != nil {
		return nil, err
	}
	at, err := addressOf(ctx, a)
	return mcpserver.Interceptor(conversations{p, at}.intercept).Then(waits.intercept), err
}

// conversations makes the one that calls a tool the call's target.
type conversations struct {
	program *program
	service kit.Address
}

func (s conversations) intercept(ctx context.Context, call mcpserver.Call, next mcpserver.Handler) *mcp.CallToolResult {
	id := gjson.GetBytes(call.Params.Arguments, conversationArgument).Str
	if id != "" {
		arguments, _ := sjson.DeleteBytes(call.Params.Arguments, conversationArgument) // The path is valid.
		call = call.As(call.Params.Name, arguments)
	}
	if s.program.toolPrefix == "" {
		id, _ = call.Params.Meta["threadId"].(string)
	}
	if id == "" { // The program's hooks are turned off.
		return next(ctx, call)
	}
	r, c, err := s.enrol(id)
	if err != nil {
		return mcpserver.Refuse(err)
	}
	call.Target = r.target()
	result := next(ctx, call)
	// The courier may have found nothing to wait for just before this call.
	if err := r.ensureCourier(s.service); err != nil {
		return mcpserver.Refuse(err)
	}
	if s.program.isDeaf(c) && (call.Params.Name == tools.WaitTool || call.Params.Name == "trigger_create") {
		return withNext(result, s.program.deafAdvice)
	}
	return result
}

// enrol completes the conversation's record, and starts its courier, so that no trigger is made whose wake nobody would deliver.
func (s conversations) enrol(id string) (r record, c conversation, err error) {
	if r, err = s.program.record(id); err != nil {
		return r, c, err
	}
	if s.program.toolPrefix == "" {
		err = describeWithoutHook(r)
	} else {
		_, err = r.read()
	}
	if err != nil {
		return r, c, err
	}
	c, err = r.update(func(c *conversation) {
		c.Env = environment(slices.Concat([]string{"PATH"}, folderVariables, s.program.settingsVariables)...)
	})
	if err != nil {
		return r, c, err
	}
	return r, c, r.ensureCourier(s.service)
}

func describeWithoutHook(r record) error {
	a, err := r.program.findAgent()
	if err != nil {
		return err
	}
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	_, err = r.update(func(c *conversation) {
		r.describe(c, a, folder, "")
		if a.Headless {
			c.hold(a.holder)
		}
	})
	return err
}

// withNext returns a tool's result with the words that tell the agent what to do now. A refusal is returned as it is.
func withNext(result *mcp.CallToolResult, next string) *mcp.CallToolResult {
	text, ok := result.StructuredContent.(json.RawMessage)
	if !ok {
		return result
	}
	text, _ = sjson.SetBytes(text, "next", next) // The path is valid.
	return mcpserver.Succeed(text)
}
