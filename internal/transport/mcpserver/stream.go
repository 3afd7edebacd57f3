package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/transport/tools"
)

const (
	maxLineBytes = tools.MaxArgumentBytes
	drainTimeout = 30 * time.Second
)

func serveStream(ctx context.Context, server *mcp.Server, in io.ReadCloser, out io.Writer) error {
	if err := server.Run(ctx, &lines{in: in, out: out}); ctx.Err() == nil {
		return err
	}
	return nil
}

// lines carries one message a line. Unlike the SDK's transport, it answers a bad
// line and goes on, and at the end of its input waits for the answers that are due.
type lines struct {
	in       io.ReadCloser
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    func()

	mu  sync.Mutex
	out io.Writer
	// owed holds the calls that await an answer from this side, and asked those that await one from the other.
	owed, asked map[jsonrpc.ID]bool
	written     chan struct{}
}

func (l *lines) Connect(context.Context) (mcp.Connection, error) {
	l.incoming, l.closed, l.written = make(chan jsonrpc.Message), make(chan struct{}), make(chan struct{}, 1)
	l.owed, l.asked = map[jsonrpc.ID]bool{}, map[jsonrpc.ID]bool{}
	l.close = sync.OnceFunc(func() {
		close(l.closed)
		_ = l.in.Close()
	})
	go l.receive()
	return l, nil
}

func (l *lines) SessionID() string { return "" }

func (l *lines) Close() error {
	l.close()
	return nil
}

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-l.incoming:
		return message, nil
	case <-l.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	text, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	track(message, l.asked, l.owed)
	_, err = l.out.Write(append(text, '\n'))
	select {
	case l.written <- struct{}{}:
	default:
	}
	return err
}

func track(message jsonrpc.Message, opens, settles map[jsonrpc.ID]bool) {
	switch m := message.(type) {
	case *jsonrpc.Request:
		if m.IsCall() {
			opens[m.ID] = true
		}
	case *jsonrpc.Response:
		delete(settles, m.ID)
	}
}

func (l *lines) receive() {
	defer l.close()
	reader := bufio.NewReaderSize(l.in, maxLineBytes+len("\r\n"))
	for {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			l.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d MiB; send less", maxLineBytes>>20))
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = reader.ReadSlice('\n')
			}
		} else if message := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(message) > 0 {
			l.pass(bytes.Clone(message))
		}
		if err != nil {
			l.drain()
			return
		}
	}
}

func (l *lines) pass(line []byte) {
	if !json.Valid(line) {
		l.refuse(line, jsonrpc.CodeParseError, "the line is not valid JSON; send one JSON-RPC message on each line")
		return
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		l.refuse(line, jsonrpc.CodeInvalidRequest, `the line is not a JSON-RPC message; send one object with "jsonrpc": "2.0" on each line, and no batch`)
		return
	}
	l.mu.Lock()
	track(message, l.owed, l.asked)
	l.mu.Unlock()
	select {
	case l.incoming <- message:
	case <-l.closed:
	}
}

// refuse answers under the line's ID, if that much can be read, so that its sender stops waiting.
func (l *lines) refuse(line []byte, code int64, message string) {
	var id any
	if given := gjson.GetBytes(line, "id"); given.Type == gjson.String || given.Type == gjson.Number && json.Valid([]byte(given.Raw)) {
		id = given.Value()
	}
	text, err := tools.Encode(map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: message}})
	if err == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		_, _ = l.out.Write(append(text, '\n')) // The next answer finds the stream broken.
	}
}

// drain returns once each call that is left is waiting for a client that can say no more.
func (l *lines) drain() {
	for timeout := time.After(drainTimeout); ; {
		l.mu.Lock()
		done := len(l.owed) <= len(l.asked)
		l.mu.Unlock()
		if done {
			return
		}
		select {
		case <-l.written:
		case <-timeout:
			return
		case <-l.closed:
			return
		}
	}
}
