package waitcmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/cli/home"
	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/cli/localwatch"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/wait"
	"github.com/rouse/rouse/internal/transport/client"
)

const detachedFlag = "detached"

// saved is what another process needs to go on with a wait. It is kept on the user's machine and
// not in the trigger, since a service must have no say in which files are read or commands run.
type saved struct {
	localwatch.Set
	kit.Address
	// HasInner says that a second trigger runs the wait's plan.
	HasInner bool `json:"hasInner,omitzero"`
	// Detached marks a wait that no command blocks on.
	Detached bool `json:"detached,omitzero"`
	// Failure, once set, is why a watch of such a wait has failed. All that is left is to tell its target.
	Failure string `json:"failure,omitzero"`
}

func savedDir() (string, error) {
	dir, err := home.StateDir()
	return filepath.Join(dir, "waits"), err
}

// files is the path of a wait's files, without their endings.
type files string

func filesOf(id string) (files, error) {
	dir, err := savedDir()
	return files(filepath.Join(dir, kv.Digest(id))), err
}

func (f files) record() string { return string(f) + ".json" }

// lock is held by the one process that is in charge of the wait.
func (f files) lock() *flock.Flock { return flock.New(string(f) + ".lock") }

// presence is held by the wait's detached process from its start, which can be long before it takes charge.
func (f files) presence() *flock.Flock { return flock.New(string(f) + ".detached") }

func (f files) hasDetachedProcess() bool {
	probe := f.presence()
	defer probe.Close()
	free, err := probe.TryRLock()
	return !free && err == nil
}

// whileSaved returns a context that ends once the wait's record is gone. Nothing else ends a detached process whose service never comes back.
func (f files) whileSaved(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		for client.Sleep(ctx, time.Second) {
			if _, err := os.Stat(f.record()); errors.Is(err, fs.ErrNotExist) {
				return
			}
		}
	}()
	return ctx, stop
}

func (f files) remove() {
	_ = os.Remove(f.presence().Path())
	_ = os.Remove(f.record())
	_ = os.Remove(f.lock().Path())
}

func (s saved) save() (files, error) {
	f, err := filesOf(s.WaitID)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(f.record()), 0o700)
	}
	if err == nil {
		err = home.WriteWhole(f.record(), kv.Marshal(s))
	}
	return f, err
}

// load returns the zero value if there is no such file.
func load(path string) (s saved, err error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err != nil {
		return s, fmt.Errorf("read %s: %w", path, err)
	}
	return s, nil
}

// detach starts a process that reports the wait's local things until its trigger ends. It adds env to this one's environment.
func (s saved) detach(env ...string) error {
	dir, err := savedDir()
	if err != nil {
		return err
	}
	args := []string{"wait", "--attach", s.WaitID, "--" + detachedFlag}
	if s.URL == "" {
		args = append(args, "--local")
	}
	_, err = kit.Detach(filepath.Join(dir, "detached.log"), append(env, s.Variables()...), args...)
	return err
}

// Prepare builds a wait for a caller that creates the trigger itself, and does not block on it. Paths and
// the repository are read from dir. Once the trigger has been asked for, start leaves the local things to
// a process of their own. With a nil target, the plan has none.
func Prepare(ctx context.Context, a *kit.App, o wait.Options, dir string, target *plan.Target) (built wait.Built, start func() error, err error) {
	w, built, err := prepare(ctx, a, wait.NewID(), o, dir, target, time.Now())
	if err != nil {
		return built, nil, err
	}
	w.Detached = true
	return built, func() error {
		if _, err := w.save(); err != nil {
			return fmt.Errorf("save the wait: %w", err)
		}
		return w.detach()
	}, nil
}

// Restore starts again the process of each wait that Prepare has made, if that has gone, as after a kill or a reboot.
// A wait on another service than the command's own does not get the command's credentials.
func Restore(a *kit.App) error {
	own, err := a.Choose()
	if err != nil {
		return err
	}
	dir, err := savedDir()
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	failures := []error{err}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		f := files(filepath.Join(dir, strings.TrimSuffix(entry.Name(), ".json")))
		s, err := load(f.record())
		switch {
		case !s.Detached || f.hasDetachedProcess():
		case s.URL == own.URL && (s.URL != "" || s.Data == own.Data):
			err = s.detach()
		default:
			err = s.detach(kit.NoCredentials()...)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
