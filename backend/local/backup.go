package local

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Backup writes a consistent copy of the store to destDir, which can then be
// used as a data folder, and has an outage until then. The folder must be new or empty. Writers are not held up.
func (b *Backend) Backup(ctx context.Context, destDir string) error {
	if err := b.backup(ctx, destDir); err != nil {
		return fmt.Errorf("back up to %q: %w", destDir, err)
	}
	return nil
}

func (b *Backend) backup(ctx context.Context, destDir string) error {
	if b.closing.Err() != nil {
		return ErrClosed
	}
	dir, err := absolute(destDir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := holdsAtMost(dir, 0); err != nil {
		return err
	}
	// The copy gets its name last, so that one cut short is never taken for a store.
	partial := filepath.Join(dir, databaseFile+".partial")
	if err := createPrivate(partial); err != nil {
		return err
	}
	if err := b.copyTo(ctx, partial); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	if runtime.GOOS == "windows" {
		return nil // It cannot sync a folder.
	}
	return syncPath(dir, os.O_RDONLY)
}

func (b *Backend) copyTo(ctx context.Context, partial string) error {
	upTo, err := b.LastUp(ctx)
	if err != nil {
		return err
	}
	db := sql.OpenDB(b.db) // Unlike a conn, it stops when ctx ends.
	defer db.Close()
	if _, err := db.ExecContext(ctx, `VACUUM INTO ?`, partial); err != nil {
		return err
	}
	if err := b.leaveOutage(partial, upTo); err != nil {
		return err
	}
	if err := syncPath(partial, os.O_RDWR); err != nil {
		return err
	}
	dir := filepath.Dir(partial)
	if err := holdsAtMost(dir, 1); err != nil {
		return err
	}
	return os.Rename(partial, filepath.Join(dir, databaseFile))
}

// leaveOutage gives a copy an outage with no end, which the first process at work on it ends.
// A heartbeat would not do, since copying a file changes its time.
func (b *Backend) leaveOutage(path string, from time.Time) error {
	if from.IsZero() {
		return nil
	}
	c, err := connect(b.db)
	if err != nil {
		return err
	}
	if err = c.exec(`ATTACH ? AS copy`, path); err == nil {
		err = c.exec(`INSERT OR REPLACE INTO copy.outages (began, ended) VALUES (?, 0)`, nanos(from))
	}
	return errors.Join(err, c.close())
}

// LastUp returns the last time at which the folder is known to have taken messages, or zero if it never has.
func (b *Backend) LastUp(ctx context.Context) (time.Time, error) {
	var copiedAt int64
	err := b.readers.scan(ctx, `SELECT coalesce(min(began), 0) FROM outages WHERE ended = 0`, nil, &copiedAt)
	if err != nil || copiedAt != 0 {
		return fromNanos(copiedAt), err
	}
	var last time.Time
	for _, name := range []string{runningFile, listeningFile} {
		info, err := os.Stat(filepath.Join(b.dir, name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return last, fmt.Errorf("read heartbeat: %w", err)
		case last.IsZero() || last.Sub(info.ModTime()) <= listenerGrace:
			last = info.ModTime()
		}
	}
	return last, nil
}

func holdsAtMost(dir string, files int) error {
	entries, err := os.ReadDir(dir)
	if err == nil && len(entries) > files {
		return errors.New("the folder is not empty, and a backup never overwrites; name a new folder")
	}
	return err
}

func syncPath(path string, flag int) error {
	f, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
