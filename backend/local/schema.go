package local

import (
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"

	"github.com/rouse/rouse/backend/internal/column"
)

// The files of a data folder.
const (
	databaseFile     = "rouse.db"
	writeLockFile    = "write.lock"
	dispatchLockFile = "dispatch.lock"
	runningFile      = "running.lock"
	listeningFile    = "listening.lock"
)

const (
	applicationID = 0x526f7573 // "Rous"
	formatVersion = 2
	pageBytes     = 4096
	// lockTimeout bounds the wait for another process to finish a write.
	lockTimeout = 30 * time.Second
)

// Times are nanoseconds since 1970, and 0 stands for the zero time. Values come
// last, so that reading the other columns never follows an overflow page.
const schema = `
CREATE TABLE store (queue TEXT NOT NULL) STRICT;

CREATE TABLE records (
	scope      TEXT NOT NULL,
	collection TEXT NOT NULL,
	id         TEXT NOT NULL,
	version    INTEGER NOT NULL,
	expires    INTEGER NOT NULL,
	secret     INTEGER NOT NULL,
	value      BLOB,
	UNIQUE (scope, collection, id)
) STRICT;
CREATE INDEX records_by_expiry ON records (expires) WHERE expires > 0;

CREATE TABLE jobs (
	seq      INTEGER PRIMARY KEY AUTOINCREMENT,
	scope    TEXT NOT NULL,
	id       TEXT NOT NULL,
	grp      TEXT NOT NULL,
	kind     TEXT NOT NULL,
	added    INTEGER NOT NULL,
	at       INTEGER NOT NULL, -- as committed
	due      INTEGER NOT NULL, -- at, or the end of a pause after a failure
	failures INTEGER NOT NULL DEFAULT 0,
	body     BLOB,
	UNIQUE (scope, id)
) STRICT;
CREATE INDEX jobs_by_group ON jobs (scope, grp, due);
CREATE INDEX jobs_by_time ON jobs (due, scope, grp);

CREATE TABLE messages (
	seq      INTEGER PRIMARY KEY AUTOINCREMENT,
	scope    TEXT NOT NULL,
	lane     TEXT NOT NULL,
	accepted INTEGER NOT NULL,
	body     BLOB
) STRICT;
CREATE INDEX messages_by_lane ON messages (scope, lane);

CREATE TABLE blobs (
	scope   TEXT NOT NULL,
	name    TEXT NOT NULL,
	expires INTEGER NOT NULL,
	content BLOB,
	UNIQUE (scope, name)
) STRICT;
CREATE INDEX blobs_by_expiry ON blobs (expires) WHERE expires > 0;
`

// outagesSchema is added to a database that lacks it. A Rouse that does not know the table can do without.
const outagesSchema = `
CREATE TABLE IF NOT EXISTS outages (
	seq   INTEGER PRIMARY KEY AUTOINCREMENT,
	began INTEGER NOT NULL UNIQUE,
	ended INTEGER NOT NULL
) STRICT;
`

// firstOutage stands for the time since a database of version 1, which kept no heartbeat, last showed a sign of life.
// Its first start ends it. With no job or message there is no deadline, and so no need.
const firstOutage = `
INSERT OR IGNORE INTO outages (began, ended)
SELECT at, 0 FROM (SELECT added AS at FROM jobs UNION ALL SELECT accepted FROM messages) ORDER BY at DESC LIMIT 1;
`

// unexpired is the condition on a record or blob, given the time as parameter 1. The plus signs
// hide it from the partial index, for whose sake SQLite would compile a statement anew whenever the time has changed.
const unexpired = `(+expires = 0 OR +expires > ?1)`

var nanos, fromNanos = column.Nanos, column.Time

// openDatabase opens the database in the absolute path dir, and returns it with the name of its queue.
func openDatabase(dir string, mustExist bool) (db driver.Connector, queue string, err error) {
	path := filepath.Join(dir, databaseFile)
	if _, err := os.Stat(path); mustExist && errors.Is(err, fs.ErrNotExist) {
		return nil, "", ErrNoStore
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, "", err
	}
	// Processes that start together take turns, so that one of them creates the store.
	gate := newTurnstile(dir)
	if err := gate.enter(); err != nil {
		return nil, "", err
	}
	defer gate.leave()

	// SQLite gives its other files the mode of this one. An existing file must not
	// be opened here: closing it would drop the locks that this process has on it.
	if err := createPrivate(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, "", err
	}
	// As durable as fsync, and saves the file system a journal entry for the file's times. Not every system has it.
	_, _ = sqlite.Fdatasync(true)
	if db, err = sqlite.NewConnector(dataSource(path)); err != nil {
		return nil, "", err
	}
	queue, err = prepareDatabase(db, mustExist)
	return db, queue, err
}

func createPrivate(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

func dataSource(path string) string {
	query := url.Values{
		"mode": {"rw"},
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", lockTimeout.Milliseconds()),
			"synchronous(FULL)",
			"temp_store(MEMORY)",
		},
	}
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // also before a drive letter
	return (&url.URL{Scheme: "file", Path: rooted, RawQuery: query.Encode()}).String()
}

// prepareDatabase checks the format before it changes anything, and creates the tables in a new file.
func prepareDatabase(db driver.Connector, mustExist bool) (queue string, err error) {
	c, err := connect(db)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", databaseFile, err)
	}
	defer func() { err = errors.Join(err, c.close()) }()

	var application, version, tables int
	err = c.scan(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`, nil, &application, &version, &tables)
	isNew := application == 0 && tables == 0
	switch {
	case err != nil:
		return "", fmt.Errorf("read %s: %w", databaseFile, err)
	case isNew && mustExist:
		return "", ErrNoStore
	case !isNew && application != applicationID:
		return "", fmt.Errorf("%s belongs to another program; choose another folder", databaseFile)
	case version > formatVersion:
		return "", fmt.Errorf("its format is version %d, and this Rouse reads up to version %d; upgrade Rouse", version, formatVersion)
	}

	script := fmt.Sprintf(`PRAGMA page_size = %d; PRAGMA journal_mode = WAL;`, pageBytes)
	if isNew {
		script += fmt.Sprintf(`BEGIN IMMEDIATE; %s INSERT INTO store VALUES ('local-%s');
			PRAGMA application_id = %d; PRAGMA user_version = 1; COMMIT;`, schema, rand.Text(), applicationID)
	}
	// Version 2 adds a table, and has records that an older Rouse would misread.
	if version < 2 {
		script += `BEGIN IMMEDIATE; ` + outagesSchema + firstOutage + `PRAGMA user_version = 2; COMMIT;`
	}
	if err := c.exec(script); err != nil {
		return "", fmt.Errorf("set up %s: %w", databaseFile, err)
	}
	err = c.scan(`SELECT queue FROM store`, nil, &queue)
	return queue, err
}
