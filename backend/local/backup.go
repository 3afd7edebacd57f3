package local

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Backup writes a consistent copy of the store to destDir, which can then be
// used as a data folder. The folder must be new or empty. Writers are not held up.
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
	db := sql.OpenDB(b.db) // Unlike a conn, it stops when ctx ends.
	defer db.Close()
	if _, err := db.ExecContext(ctx, `VACUUM INTO ?`, partial); err != nil {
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
