package local_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/backend/local"
)

const childFolder = "ROUSE_TEST_CHILD_FOLDER"

// runAsChild makes the test binary a service that never finishes its work, and
// sends numbered messages as fast as it can. It prints what it has begun or sent.
func runAsChild() {
	dir := os.Getenv(childFolder)
	if dir == "" {
		return
	}
	b, err := local.Open(dir, local.Options{})
	if err != nil {
		panic(err)
	}
	ctx := context.Background()
	go func() {
		panic(b.Dispatch(ctx, handler{
			messages: func(context.Context, []backend.Message) (int, error) { select {} },
			job: func(_ context.Context, job backend.Job) error {
				fmt.Println(job.ID)
				select {}
			},
		}))
	}()
	go func() {
		for i := 1; ; i++ {
			if err := b.Scope("acme").Send(ctx, "main", []byte(strconv.Itoa(i))); err != nil {
				panic(err)
			}
			fmt.Println(i)
		}
	}()
	_, _ = io.Copy(io.Discard, os.Stdin) // until the parent is gone
	os.Exit(1)
}

func TestAnotherProcessTakesOverAfterAKill(t *testing.T) {
	f := newFixture(t)
	child := exec.CommandContext(f.ctx, os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), childFolder+"="+f.dir), os.Stderr
	_, err := child.StdinPipe()
	must(t, err)
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	lines, acknowledged := bufio.NewScanner(out), 0
	readUntil := func(want string) bool {
		for lines.Scan() && lines.Text() != want {
			if n, err := strconv.Atoi(lines.Text()); err == nil {
				acknowledged = n
			}
		}
		return lines.Text() == want
	}

	// The child writes without a break, yet these writes get their turn and it notices them.
	readUntil("20")
	for _, id := range []string{"first", "second"} {
		f.schedule(backend.Job{ID: id})
		if !readUntil(id) {
			t.Fatalf("the child did not run job %q", id)
		}
	}
	h, handled := reporting()
	f.dispatch(h)
	f.schedule(backend.Job{ID: "third"})
	if !readUntil("third") || len(handled) > 0 {
		t.Fatal("the child did not remain the only dispatcher")
	}

	must(t, child.Process.Kill())
	readUntil("the end")
	_ = child.Wait() // It reports the kill.

	// The clock stands still, so no lease has to run out.
	for next, jobs := 1, 0; next <= acknowledged || jobs < 3; {
		if n, err := strconv.Atoi(receive(f, handled)); err != nil {
			jobs++
		} else if n != next {
			t.Fatalf("got message %d, want %d", n, next)
		} else {
			next++
		}
	}
	go func() {
		_ = f.Close() // The fixture reports its error.
		close(handled)
	}()
	for body := range handled {
		t.Logf("message %s was stored just before the kill", body)
	}
}

func TestOpeningTogetherMakesOneStore(t *testing.T) {
	dir := t.TempDir()
	var opening sync.WaitGroup
	for range 6 {
		opening.Go(func() {
			b, err := local.Open(dir, local.Options{})
			if err != nil {
				t.Error(err)
				return
			}
			defer b.Close()
			if err := b.Scope("acme").Send(t.Context(), "main", nil); err != nil {
				t.Error(err)
			}
		})
	}
	opening.Wait()
	if got := openFixture(t, dir, local.Options{}).stats().QueuedMessages; got != 6 {
		t.Errorf("got %d messages, want 6", got)
	}
}

func TestDispatcherNoticesAnotherWriter(t *testing.T) {
	f := newFixture(t)
	h, handled := reporting()
	f.dispatch(h)
	f.send("own")
	receive(f, handled)

	other := openFixture(t, f.dir, local.Options{})
	other.send("message")
	if got := receive(f, handled); got != "message" {
		t.Errorf("got %q", got)
	}
	other.schedule(backend.Job{ID: "timed", At: start.Add(1)})
	f.advance(1)
	if len(handled) != 1 {
		t.Error("the other writer's job did not run at its time")
	}
}
