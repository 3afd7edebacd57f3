package localwatch

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/service/wait"
)

const (
	// maxLineBytes is where a line is cut in two, and maxLineChars how much of one an event has.
	maxLineBytes = 1 << 20
	maxLineChars = 2000
	// maxLinesAtOnce keeps a report within what one request may carry.
	maxLinesAtOnce = 200
	checkedBytes   = 256
)

// position is how far a log has been read.
type position struct {
	Offset int64 `json:"offset"`
	// Before is a digest of the bytes just before the offset. It tells a log that was emptied and has grown again.
	Before string `json:"before"`
}

func positionIn(file *os.File, offset int64) position {
	if offset == 0 {
		return position{}
	}
	before := make([]byte, min(offset, checkedBytes))
	n, _ := file.ReadAt(before, offset-int64(len(before))) // A short read gives another digest.
	return position{offset, kv.Digest(string(before[:n]))}
}

// openLog returns nil if there is no such file yet.
func openLog(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, apperr.New(apperr.Invalid, "log must be a file, and %s is not", path)
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	var file *os.File
	if err == nil {
		// On Windows, unlike os.Open, this lets the log be renamed while it is open.
		file, err = os.OpenInRoot(filepath.Dir(path), filepath.Base(path))
	}
	if isAbsent(err) {
		return nil, nil
	}
	return file, err
}

func startOfLog(path string, atEnd bool) (position, error) {
	file, err := openLog(path)
	if file == nil {
		return position{}, err
	}
	defer file.Close()
	if !atEnd {
		return position{}, nil
	}
	end, err := file.Seek(0, io.SeekEnd)
	return positionIn(file, end), err
}

// tail follows a log by its name, through rotation and truncation.
type tail struct {
	watch wait.Watch
	path  string
	start position
	match *regexp.Regexp
	// files has the present file last. The one before it is still read, since its writer may not have moved on.
	files []*logFile
	// passes counts the times that reading has begun at the top of a file.
	passes int
}

type logFile struct {
	*os.File
	position
	pass int
	// reported is the offset after the start of the last line that matched, which may not have been whole.
	reported int64
}

func (t *tail) close() {
	for _, f := range t.files {
		_ = f.Close()
	}
}

func (t *tail) probe(ctx context.Context) (found []sighting, err error) {
	if t.match == nil {
		if t.match, err = regexp.Compile(t.watch.Match); err != nil {
			return nil, err
		}
	}
	if err := t.reopen(); err != nil {
		return nil, err
	}
	limit := 1
	if t.watch.InPlan {
		limit = maxLinesAtOnce
	}
	for _, f := range t.files {
		more, err := t.read(ctx, f, limit-len(found))
		found = append(found, more...)
		if err != nil && len(found) > 0 {
			return found, nil // These lines cannot be read again, so they go first. The next probe returns the error.
		} else if err != nil {
			return nil, err
		}
	}
	for len(t.files) > 2 && len(found) < limit {
		_ = t.files[0].Close()
		t.files = t.files[1:]
	}
	return found, nil
}

// reopen adds the file that now has the log's name, if that is a new one.
func (t *tail) reopen() error {
	file, err := openLog(t.path)
	if file == nil {
		return err
	}
	info, err := file.Stat()
	if err != nil || slices.ContainsFunc(t.files, func(f *logFile) bool {
		known, err := f.Stat()
		return err == nil && os.SameFile(known, info)
	}) {
		_ = file.Close()
		return err
	}
	t.passes++
	t.files, t.start = append(t.files, &logFile{File: file, position: t.start, pass: t.passes}), position{}
	return nil
}

// read returns up to limit of the lines that match, from where the last call ended.
func (t *tail) read(ctx context.Context, f *logFile, limit int) (found []sighting, err error) {
	if positionIn(f.File, f.Offset) != f.position {
		t.passes++
		*f = logFile{File: f.File, pass: t.passes}
	}
	offset := f.Offset
	lines := bufio.NewScanner(io.NewSectionReader(f, offset, math.MaxInt64-offset))
	lines.Buffer(nil, 2*maxLineBytes)
	lines.Split(withLineEnds)
	for len(found) < limit && ctx.Err() == nil && lines.Scan() {
		raw := lines.Text()
		if offset == 0 && (strings.HasPrefix(raw, "\xff\xfe") || strings.HasPrefix(raw, "\xfe\xff")) {
			return nil, apperr.New(apperr.Invalid, "the log is in UTF-16; have it written in UTF-8")
		}
		line := strings.TrimRight(strings.TrimPrefix(raw, "\uFEFF"), "\r\n")
		isWhole := strings.HasSuffix(raw, "\n") || len(raw) >= maxLineBytes
		// A line that is still being written, such as a prompt, counts only if its match does not rest on where it ends.
		if offset >= f.reported && t.match.MatchString(line) && (isWhole || t.match.MatchString(line+"x")) {
			f.reported = offset + 1
			shown := wording.Truncate(strings.ToValidUTF8(line, "\uFFFD"), maxLineChars)
			found = append(found, happened(fmt.Sprint(f.pass, offset, shown), map[string]any{"path": t.watch.Subject, "line": shown})...)
		}
		if !isWhole {
			break
		}
		offset += int64(len(raw))
	}
	f.position = positionIn(f.File, offset)
	return found, lines.Err()
}

// withLineEnds is a bufio.SplitFunc that keeps each line's end, and cuts a line that is too long.
func withLineEnds(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if len(data) >= maxLineBytes || atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
