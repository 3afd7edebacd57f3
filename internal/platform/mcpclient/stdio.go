package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/platform/childenv"
)

// maxBacklog is how many notifications a call may be behind. Past it the call fails, and resumes by its cursor.
const maxBacklog = 1024

var errExited = errors.New("the command has exited; run it by hand to see why")

// stdioWire runs a command, and starts it again once it has exited.
type stdioWire struct {
	address Address

	mu      sync.Mutex
	running *process
	closed  bool
}

type process struct {
	mcp.Connection
	// exited is closed when nothing more can be read.
	exited chan struct{}

	mu    sync.Mutex
	calls map[string]chan jsonrpc.Message
}

func (w *stdioWire) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	if w.running != nil {
		_ = w.running.Close()
	}
}

// process starts the command only for a handshake, which a new process needs before anything else.
func (w *stdioWire) process(ctx context.Context, method string) (*process, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if p := w.running; p != nil {
		select {
		case <-p.exited:
		default:
			return p, nil
		}
	}
	if w.closed || method != "server/discover" {
		return nil, errSessionLost
	}
	command := exec.Command(w.address.Command[0], w.address.Command[1:]...)
	command.Env = childenv.Unprivileged()
	for name, text := range w.address.Env {
		command.Env = append(command.Env, name+"="+text)
	}
	connection, err := (&mcp.CommandTransport{Command: command}).Connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("start the command: %w", err)
	}
	w.running = &process{Connection: connection, exited: make(chan struct{}), calls: map[string]chan jsonrpc.Message{}}
	go w.running.read(context.WithoutCancel(ctx))
	return w.running, nil
}

func (p *process) read(ctx context.Context) {
	defer p.Close()
	defer close(p.exited)
	for {
		message, err := p.Read(ctx)
		if err != nil {
			return
		}
		switch m := message.(type) {
		case *jsonrpc.Response:
			p.deliver(fmt.Sprint(m.ID.Raw()), m)
		case *jsonrpc.Request:
			if m.IsCall() {
				_ = p.Write(ctx, answerTo(m))
			} else {
				p.deliver(gjson.GetBytes(m.Params, `_meta.io\.modelcontextprotocol/subscriptionId`).String(), m)
			}
		}
	}
}

func answerTo(request *jsonrpc.Request) *jsonrpc.Response {
	if request.Method == "ping" {
		return &jsonrpc.Response{ID: request.ID, Result: json.RawMessage("{}")}
	}
	return &jsonrpc.Response{ID: request.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Rouse only reads events"}}
}

func (p *process) deliver(id string, m jsonrpc.Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if inbox := p.calls[id]; inbox != nil {
		select {
		case inbox <- m:
		default:
			close(inbox)
			delete(p.calls, id)
		}
	}
}

func (p *process) expect(id string) (inbox chan jsonrpc.Message, forget func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	inbox = make(chan jsonrpc.Message, maxBacklog)
	p.calls[id] = inbox
	return inbox, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.calls, id)
	}
}

// send gives up on a process that has stopped reading, since a write to its pipe would never return.
func (p *process) send(ctx context.Context, m jsonrpc.Message) error {
	written := make(chan error, 1)
	go func() { written <- p.Write(ctx, m) }()
	select {
	case err := <-written:
		if err != nil && ctx.Err() == nil {
			return errExited
		}
		return err
	case <-ctx.Done():
		go p.Close()
		return ctx.Err()
	}
}

func (w *stdioWire) exchange(ctx context.Context, _ *terms, request *jsonrpc.Request, notify notifyFunc) (json.RawMessage, error) {
	p, err := w.process(ctx, request.Method)
	if err != nil {
		return nil, err
	}
	if !request.IsCall() {
		return nil, p.send(ctx, request)
	}
	inbox, forget := p.expect(fmt.Sprint(request.ID.Raw()))
	defer forget()
	if err := p.send(ctx, request); err != nil {
		return nil, err
	}
	response, err := p.await(ctx, inbox, notify)
	if err == nil {
		return response.Result, response.Error
	}
	cancelCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), CallTimeout)
	defer cancel()
	_ = p.send(cancelCtx, &jsonrpc.Request{Method: "notifications/cancelled", Params: fmt.Appendf(nil, `{"requestId":%q}`, request.ID.Raw())})
	return nil, err
}

func (p *process) await(ctx context.Context, inbox chan jsonrpc.Message, notify notifyFunc) (*jsonrpc.Response, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.exited:
			return nil, errExited
		case message := <-inbox:
			switch m := message.(type) {
			case *jsonrpc.Response:
				return m, nil
			case *jsonrpc.Request:
				if notify == nil {
					continue
				}
				if err := notify(m.Method, m.Params); err != nil {
					return nil, err
				}
			default:
				return nil, errors.New("the server sends faster than Rouse can store")
			}
		}
	}
}
