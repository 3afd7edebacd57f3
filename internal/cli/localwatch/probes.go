package localwatch

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rouse/rouse/backend/backoff"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/cli/watch"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/childenv"
	"github.com/rouse/rouse/internal/service/wait"
)

const (
	answerTimeout = 10 * time.Second
	probeTries    = 3
	// A shell exits with these if it cannot run a command, or cannot find it.
	exitCannotRun, exitNotFound = 126, 127
)

// probeFor also returns what frees the probe's resources.
func (r *Runner) probeFor(w wait.Watch) (look probe, release func()) {
	start := r.Start[w.Ref]
	release = func() {}
	switch w.Kind {
	case wait.File:
		look = fileProbe(r.path(w), w.Subject)
	case wait.Port:
		look = portProbe(w.Subject, r.warnOnce(w))
	case wait.URL:
		look = urlProbe(w, r.warnOnce(w))
	case wait.PID:
		look = processProbe(pidOf(w), start.Identity)
	case wait.GitRef:
		look = refProbe(r.Dir, w.Subject, start.Identity)
	case wait.Log:
		t := &tail{watch: w, path: r.path(w), start: start.Log}
		look, release = t.probe, t.close
	default:
		look = commandProbe(r.Dir, w.Subject, r.Notef)
	}
	return withRetries(look), release
}

// withRetries gives a probe a few tries, so that a passing error does not end the wait.
func withRetries(look probe) probe {
	return func(ctx context.Context) ([]sighting, error) {
		for tries := 1; ; tries++ {
			found, err := look(ctx)
			if err == nil {
				return found, nil
			}
			if tries == probeTries || backoff.Sleep(ctx, slowPauses.Pause(tries)) != nil {
				return nil, lastingError{err}
			}
		}
	}
}

// ErrCannotWatch matches the error of a Runner that can no longer look at something.
var ErrCannotWatch = errors.New("it cannot be watched")

type lastingError struct{ error }

func (e lastingError) Unwrap() []error { return []error{e.error, ErrCannotWatch} }

// warnOnce returns a function that tells the user, once, of an unknown host or a bad certificate.
// The wait goes on, since a new site's DNS name or certificate may still be on its way.
func (r *Runner) warnOnce(w wait.Watch) func(error) {
	var once sync.Once
	note := func(cause error) { once.Do(func() { r.Notef("Rouse keeps trying %s, but: %v", w.Shown(), cause) }) }
	return func(err error) {
		if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
			note(lookup)
		} else if cause := tlsMistake(err); cause != nil {
			note(cause)
		}
	}
}

// tlsMistake returns the cause, if a server has answered but an https URL cannot work with it.
func tlsMistake(err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return untrusted
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return http.ErrSchemeMismatch
	}
	return nil
}

func state(ready bool, data map[string]any) []sighting { return []sighting{{ready: ready, data: data}} }

func happened(key string, data map[string]any) []sighting {
	return []sighting{{key: key, ready: true, data: data}}
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func fileProbe(path, written string) probe {
	return func(context.Context) ([]sighting, error) {
		_, err := os.Stat(path)
		if err != nil && !isAbsent(err) {
			return nil, err
		}
		return state(err == nil, map[string]any{"path": written}), nil
	}
}

func portProbe(address string, warn func(error)) probe {
	return func(ctx context.Context) ([]sighting, error) {
		connection, err := (&net.Dialer{Timeout: answerTimeout}).DialContext(ctx, "tcp", address)
		if err == nil {
			_ = connection.Close()
		}
		warn(err)
		return state(err == nil, map[string]any{"address": address}), nil
	}
}

func urlProbe(w wait.Watch, warn func(error)) probe {
	client := &http.Client{Timeout: answerTimeout}
	return func(ctx context.Context) ([]sighting, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, w.Subject, nil)
		if err != nil {
			return nil, err
		}
		status := 0
		response, err := client.Do(request)
		if err == nil {
			status = response.StatusCode
			_ = response.Body.Close()
		} else if cause := tlsMistake(err); cause != nil && auth.Loopback(w.Subject) {
			return nil, cause // No public certificate is on its way for a loopback address.
		}
		warn(err)
		return state(status/100 == 2, map[string]any{"url": w.Shown(), "status": status}), nil
	}
}

func pidOf(w wait.Watch) int {
	pid, _ := strconv.Atoi(w.Subject) // The options have been checked.
	return pid
}

// processProbe takes another process with the same ID for the end of the first.
func processProbe(pid int, identity string) probe {
	return func(context.Context) ([]sighting, error) {
		now, err := processIdentity(pid)
		if err != nil || now != "" && now == identity {
			return nil, err
		}
		return happened("ended", map[string]any{"pid": pid}), nil
	}
}

func refProbe(dir, ref, last string) probe {
	return func(ctx context.Context) ([]sighting, error) {
		commit, err := resolveRef(ctx, dir, ref)
		if err != nil || commit == "" || commit == last {
			return nil, err
		}
		found := happened(last+".."+commit, map[string]any{"ref": ref, "commit": commit, "previous": last})
		last = commit
		return found, nil
	}
}

// resolveRef returns the commit that a ref names, or nothing if there is no such ref.
func resolveRef(ctx context.Context, dir, ref string) (string, error) {
	git := exec.CommandContext(ctx, "git", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	git.Dir, git.Env = dir, childenv.Unprivileged()
	out, err := git.Output()
	exit, hasRun := errors.AsType[*exec.ExitError](err)
	switch {
	case hasRun && exit.ExitCode() == 1:
		return "", nil
	case hasRun:
		return "", apperr.New(apperr.Invalid, "git-ref must be watched from inside a git repository; git says: %s", bytes.TrimSpace(exit.Stderr))
	case err != nil:
		return "", fmt.Errorf("git-ref needs git: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

func commandProbe(dir, line string, notef func(string, ...any)) probe {
	// The command may yet be built or installed, so this is no reason to give up.
	warn := sync.OnceFunc(func() { notef("The shell cannot find or run the command of --until. Rouse keeps trying.") })
	return func(ctx context.Context) ([]sighting, error) {
		err := watch.Command{Line: line, Dir: dir}.RunWith(ctx, nil, nil)
		if err == nil {
			return happened("succeeded", nil), nil
		}
		exit, hasRun := errors.AsType[*exec.ExitError](err)
		if !hasRun {
			return nil, err
		}
		if exit.ExitCode() == exitCannotRun || exit.ExitCode() == exitNotFound {
			warn()
		}
		return nil, nil
	}
}
