package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/rouse/rouse/backend"
)

const (
	beatInterval = time.Second
	// stallLimit is how long a live process may go without a heartbeat before it counts as having been asleep.
	stallLimit = 5 * time.Second
	// listenerGrace is how long the other processes take a missing listener for an outage. It may be gone for good.
	listenerGrace = 5 * time.Minute
	keptOutages   = 256
)

// uptime finds the spans in which the folder could take no events:
//
//   - no process was at work on it, or all were asleep;
//   - the process that listens for senders was gone, though others were there;
//   - messages could not be written;
//   - the folder was a backup that had yet to be used.
//
// An outage is stored in the transaction of the first message after it, so no message overtakes it.
type uptime struct {
	clock    backend.Clock
	openedAt time.Time

	mu                 sync.Mutex
	running, listening heartbeat
	// refusedAt, unless zero, is when the present series of failed sends began.
	refusedAt time.Time

	// known caches the stored outages, the newest of which has the number knownSeq.
	cache    sync.Mutex
	known    []backend.Outage
	knownSeq int64
}

// heartbeat is a file on which each process in a role holds a shared lock, and whose modification time they
// keep current. That takes no sync, so an idle service stays cheap, and it survives a kill.
type heartbeat struct {
	path string
	// wanted says that this process has the role. lock is nil until it has taken it up.
	wanted bool
	lock   *flock.Flock
	last   time.Time
}

func newUptime(dir string, clock backend.Clock) *uptime {
	return &uptime{
		clock: clock, openedAt: clock.Now(),
		running: heartbeat{path: filepath.Join(dir, runningFile)}, listening: heartbeat{path: filepath.Join(dir, listeningFile)},
	}
}

// isStale reports whether a heartbeat shows a stall. A clock that a test or a demo moves jumps without one.
func isStale(beat, now time.Time) bool {
	return now.Sub(beat) > stallLimit && time.Until(now).Abs() < stallLimit
}

func (h *heartbeat) isCurrent(now time.Time) bool { return h.lock != nil && !isStale(h.last, now) }

// stoppedAt returns the last beat if nobody has the role now, and otherwise the zero time.
// Its probe needs the database's write lock, or two processes could take each other for alive.
func (h *heartbeat) stoppedAt(now time.Time) (time.Time, error) {
	if h.isCurrent(now) {
		return time.Time{}, nil
	}
	info, err := os.Stat(h.path)
	if errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	if isStale(info.ModTime(), now) {
		return info.ModTime(), nil
	}
	probe := flock.New(h.path)
	defer probe.Close()
	if free, err := probe.TryLock(); !free {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (h *heartbeat) beat(now time.Time) error {
	if h.lock == nil {
		lock := flock.New(h.path)
		if err := lock.RLock(); err != nil {
			return err
		}
		h.lock = lock
	}
	h.last = now
	return os.Chtimes(h.path, now, now)
}

// store writes the outages that reach up to now, and reports whether the heartbeats must then be renewed.
func (u *uptime) store(c *conn, now time.Time) (renew bool, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.running.lock == nil { // A backup's outage has no end until now.
		err := c.exec(`INSERT OR REPLACE INTO outages (began, ended) SELECT began, max(began, ?) FROM outages WHERE ended = 0`, nanos(u.openedAt))
		if err != nil {
			return false, err
		}
	}
	outages := []backend.Outage{{From: u.refusedAt, To: now}}
	for _, h := range []*heartbeat{&u.running, &u.listening} {
		stopped, err := h.stoppedAt(now)
		switch {
		case err != nil:
			return false, fmt.Errorf("read heartbeat: %w", err)
		case h.wanted && h.lock == nil:
			outages = append(outages, backend.Outage{From: stopped, To: u.openedAt})
		case h.wanted || now.Sub(stopped) <= listenerGrace:
			outages = append(outages, backend.Outage{From: stopped, To: now})
		}
	}
	for _, o := range outages {
		if !o.From.IsZero() && o.From.Before(o.To) {
			if err := addOutage(c, o); err != nil {
				return false, err
			}
		}
	}
	return u.isBehind(now), nil
}

// addOutage stores an outage, or extends it if it is already stored.
func addOutage(c *conn, o backend.Outage) error {
	err := c.exec(`INSERT OR REPLACE INTO outages (began, ended)
		SELECT ?1, max(?2, coalesce(max(ended), 0)) FROM outages WHERE began = ?1`, nanos(o.From), nanos(o.To))
	if err != nil {
		return err
	}
	return c.exec(`DELETE FROM outages WHERE seq IN (SELECT seq FROM outages ORDER BY seq DESC LIMIT -1 OFFSET ?)`, int64(keptOutages))
}

// isBehind reports whether this process may have an outage to store. The caller holds mu.
func (u *uptime) isBehind(now time.Time) bool {
	return !u.refusedAt.IsZero() || !u.running.isCurrent(now) || u.listening.wanted && !u.listening.isCurrent(now)
}

// renew records a heartbeat at now. Any outage before that must have been stored.
func (u *uptime) renew(now time.Time) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.refusedAt = time.Time{}
	return u.beat(now)
}

func (u *uptime) beat(now time.Time) error {
	if u.listening.wanted {
		return errors.Join(u.running.beat(now), u.listening.beat(now))
	}
	return u.running.beat(now)
}

// keepUp renews the heartbeats of a process that is at work, unless it has an outage to store first.
func (u *uptime) keepUp() (behind bool, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	now := u.clock.Now()
	if !u.running.wanted || u.isBehind(now) {
		return u.running.wanted, nil
	}
	return false, u.beat(now)
}

func (u *uptime) noteRefusal() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.refusedAt.IsZero() {
		u.refusedAt = u.clock.Now()
	}
}

// close leaves the time at which this process stopped.
func (u *uptime) close() error {
	_, err := u.keepUp()
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, h := range []*heartbeat{&u.running, &u.listening} {
		if h.lock != nil {
			err = errors.Join(err, h.lock.Close())
		}
	}
	if errors.Is(err, fs.ErrNotExist) { // The folder has been removed.
		return nil
	}
	return err
}

// Listen says that this process takes events from senders until it closes b. While no such process is
// there, the folder has an outage, even if others are at work on it.
func (b *Backend) Listen(ctx context.Context) error {
	b.uptime.mu.Lock()
	b.uptime.listening.wanted = true
	b.uptime.mu.Unlock()
	if err := b.writeWhileUp(ctx, nil); err != nil {
		return fmt.Errorf("note the service's start: %w", err)
	}
	return nil
}

// writeWhileUp makes a change, which may be nil, together with the outages before it. From its first call on
// this process counts as at work, which one that only makes a backup never does.
func (b *Backend) writeWhileUp(ctx context.Context, apply change) error {
	u := b.uptime
	u.mu.Lock()
	u.running.wanted = true
	u.mu.Unlock()
	var renew bool
	var at time.Time
	err := b.writer.write(ctx, func(c *conn, now int64) (err error) {
		at = fromNanos(now)
		if renew, err = u.store(c, at); err != nil || apply == nil {
			return err
		}
		return apply(c, now)
	})
	if err == nil && renew {
		b.warnOfHeartbeat(u.renew(at))
	}
	return err
}

func (b *Backend) warnOfHeartbeat(err error) {
	if err != nil {
		b.log.Warn("the heartbeat was not written, so the next outage will seem longer than it was", "error", err)
	}
}

// keepHeartbeat runs by real time, until b is closed.
func (b *Backend) keepHeartbeat() {
	ticker := time.NewTicker(beatInterval)
	defer ticker.Stop()
	for {
		select {
		case <-b.closing.Done():
			return
		case <-ticker.C:
		}
		behind, err := b.uptime.keepUp()
		b.warnOfHeartbeat(err)
		if behind {
			_ = b.writeWhileUp(b.closing, nil) // If it fails, the outage goes on.
		}
	}
}

// outages returns those that are stored, in the order of their ends. Callers share the slice.
func (b *Backend) outages(ctx context.Context) ([]backend.Outage, error) {
	u := b.uptime
	u.cache.Lock()
	defer u.cache.Unlock()
	var seq, began, ended int64
	if err := b.readers.scan(ctx, `SELECT coalesce(max(seq), 0) FROM outages`, nil, &seq); err != nil || seq == u.knownSeq {
		return u.known, err
	}
	var all []backend.Outage
	err := b.readers.each(ctx, `SELECT began, ended FROM outages ORDER BY ended, began`, nil, []any{&began, &ended}, func() bool {
		all = append(all, backend.Outage{From: fromNanos(began), To: fromNanos(ended)})
		return true
	})
	if err == nil {
		u.known, u.knownSeq = all, seq
	}
	return all, err
}
