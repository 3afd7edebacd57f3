package binary

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience turns a hang into a failure. It is far longer than anything should take.
const patience = 2 * time.Minute

// Process is a command that runs beside the test, and is killed when that ends.
type Process struct {
	t              testing.TB
	name           string
	command        *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

// Start begins a command.
func (u User) Start(args ...string) *Process {
	u.t.Helper()
	return u.start(strings.NewReader(u.input), args)
}

func (u User) start(input io.Reader, args []string) *Process {
	u.t.Helper()
	if u.program == "" {
		u.program = Path(u.t)
	}
	command := exec.Command(u.program, args...)
	p := &Process{t: u.t, name: fmt.Sprintf("rouse %.200q", args), command: command, exited: make(chan struct{})}
	command.Dir, command.Env = u.Dir, u.env
	command.Stdin, command.Stdout, command.Stderr = input, &p.stdout, &p.stderr
	command.WaitDelay = time.Second // A child that outlives it may hold its output open.
	if err := command.Start(); err != nil {
		u.t.Fatal(err)
	}
	go func() {
		_ = command.Wait() // Result gives the status.
		close(p.exited)
	}()
	u.t.Cleanup(func() {
		if p.Running() {
			p.Kill()
			if u.t.Failed() {
				u.t.Logf("%s was still running\nstdout: %.4000s\nstderr: %.8000s", p.name, p.Stdout(), p.Stderr())
			}
		}
	})
	return p
}

// Command returns a command that has not started, for a caller that needs its pipes.
func (u User) Command(args ...string) *exec.Cmd {
	u.t.Helper()
	command := exec.Command(Path(u.t), args...)
	command.Dir, command.Env = u.Dir, u.env
	return command
}

// Stdout returns what the command has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns what the command has written to standard error so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Pid returns the process ID.
func (p *Process) Pid() int { return p.command.Process.Pid }

// Running reports whether the command has yet to exit.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Await returns once the command has written phrase to either stream.
func (p *Process) Await(phrase string) {
	p.t.Helper()
	Eventually(p.t, fmt.Sprintf("%s says %q", p.name, phrase), func() bool {
		p.t.Helper()
		running := p.Running()
		said := strings.Contains(p.Stdout(), phrase) || strings.Contains(p.Stderr(), phrase)
		if !said && !running {
			p.t.Fatalf("%s exited without saying %q\nstdout: %s\nstderr: %s", p.name, phrase, p.Stdout(), p.Stderr())
		}
		return said
	})
}

// Wait returns once the command has exited.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%s did not exit within %s", p.name, patience)
	}
	return Result{Code: p.command.ProcessState.ExitCode(), Stdout: p.Stdout(), Stderr: p.Stderr(), t: p.t, command: p.name}
}

// Signal sends a signal, unless the command has exited.
func (p *Process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// Kill ends the command as kill -9 does, and waits for that.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.exited
}

// Stop sends SIGTERM, and waits for the command to exit.
func (p *Process) Stop() Result {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Eventually returns once holds does, and ends the test if that takes minutes.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s in vain until %s", patience, what)
		}
		time.Sleep(pause)
	}
}

type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
