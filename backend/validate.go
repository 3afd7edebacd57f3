package backend

import (
	"cmp"
	"fmt"
	"unicode/utf8"
)

// Further limits of every back end.
const (
	MaxJobKindBytes  = 128
	MaxJobGroupBytes = 1024
	MaxBlobBytes     = 64 << 20
	// MaxBoundBytes leaves a Range room for one character after the longest ID.
	// Bounds are compared as bytes, and need not be UTF-8.
	MaxBoundBytes = MaxIDBytes + utf8.UTFMax
	// MaxVersion is the highest version that NewVersion returns.
	MaxVersion Version = 1<<53 - 1
)

// ValidateGet checks a call of Store.Get. Like the other Validate functions, a
// back end calls it before it does anything, and its error wraps ErrInvalid.
func ValidateGet(scope string, keys []Key) error {
	for _, key := range keys {
		if err := checkKey(key); err != nil {
			return err
		}
	}
	return checkScope(scope)
}

// ValidateRange checks a call of Store.Range.
func ValidateRange(scope string, r Range) error {
	if r.Limit < 1 {
		return invalid("range limit is %d, and must be at least 1", r.Limit)
	}
	return cmp.Or(
		checkScope(scope),
		checkName("collection", r.Collection, MaxCollectionBytes),
		checkSize("range bound", max(len(r.From), len(r.To)), MaxBoundBytes),
	)
}

// ValidateCommit checks a call of Store.Commit.
func ValidateCommit(scope string, c Commit) error {
	return checkCommit(scope, c, MaxCommitItems, MaxCommitBytes)
}

// ValidateBulk checks a call of BulkStore.CommitBulk.
func ValidateBulk(scope string, c Commit) error {
	return checkCommit(scope, c, MaxBulkItems, MaxBulkBytes)
}

func checkCommit(scope string, c Commit, maxItems, maxBytes int) error {
	if c.Items() > maxItems {
		return invalid("commit has %d items, and the limit is %d", c.Items(), maxItems)
	}
	return cmp.Or(
		checkScope(scope),
		checkWrites(c.Writes),
		checkJobs(c.Jobs, c.Finish),
		checkHandled(c.Handled),
		checkSize("commit", c.Bytes(), maxBytes),
	)
}

// Bytes returns the size that counts towards MaxCommitBytes.
func (c Commit) Bytes() int {
	size := 0
	for _, w := range c.Writes {
		size += len(w.Key.Collection) + len(w.Key.ID) + len(w.Value)
	}
	for _, job := range c.Jobs {
		size += len(job.Body)
	}
	return size
}

// ValidateSend checks a call of Store.Send.
func ValidateSend(scope, lane string, body []byte) error {
	return cmp.Or(checkScope(scope), checkName("lane", lane, MaxLaneBytes), checkSize("message", len(body), MaxMessageBytes))
}

// ValidateBlob checks a call of Store.PutBlob or, with no content, of GetBlob or DeleteBlob.
func ValidateBlob(scope, name string, content []byte) error {
	return cmp.Or(checkScope(scope), checkName("blob name", name, MaxBlobNameBytes), checkSize("blob", len(content), MaxBlobBytes))
}

// ValidateItem checks an item given to Archiver.Load.
func ValidateItem(item Item) error {
	var results []error
	if r := item.Record; r != nil {
		err := checkWrite(Write{Key: r.Key, Version: r.Version, Value: r.Value})
		if r.Version == Absent {
			err = invalid("record has no version")
		}
		results = append(results, err)
	}
	if item.Job != nil {
		results = append(results, checkJob(*item.Job))
	}
	if m := item.Message; m != nil {
		err := ValidateSend(item.Scope, m.Lane, m.Body)
		if m.AcceptedAt.IsZero() {
			err = invalid("message has no time of acceptance")
		}
		results = append(results, err)
	}
	if b := item.Blob; b != nil {
		results = append(results, ValidateBlob(item.Scope, b.Name, b.Content))
	}
	if len(results) != 1 {
		return invalid("item must be exactly one of a record, a job, a message and a blob")
	}
	return cmp.Or(checkScope(item.Scope), results[0])
}

func checkWrites(writes []Write) error {
	seen := make(map[Key]bool, len(writes))
	for _, w := range writes {
		err := checkWrite(w)
		if seen[w.Key] {
			err = invalid("commit names it twice")
		}
		if err != nil {
			return fmt.Errorf("record %.80q in %.80q: %w", w.Key.ID, w.Key.Collection, err)
		}
		seen[w.Key] = true
	}
	return nil
}

func checkWrite(w Write) error {
	switch {
	case w.Op > Check:
		return invalid("operation %d is not Put, Delete or Check", w.Op)
	case w.If < Any || w.If > MaxVersion:
		return invalid("condition %d is not Absent, Any or a version", w.If)
	case w.Version < 0 || w.Version > MaxVersion:
		return invalid("version %d is not from NewVersion", w.Version)
	case w.Op == Put && w.Version != Absent && w.Version == w.If:
		return invalid("version %d is the one it replaces; take a new one from NewVersion", w.Version)
	}
	return cmp.Or(checkKey(w.Key), checkSize("value", len(w.Value), MaxValueBytes))
}

func checkJobs(jobs []Job, finish []string) error {
	seen := make(map[string]bool, len(jobs)+len(finish))
	checkOnce := func(job Job) error {
		err := checkJob(job)
		if seen[job.ID] {
			err = invalid("commit names it twice")
		}
		if err != nil {
			return fmt.Errorf("job %.80q: %w", job.ID, err)
		}
		seen[job.ID] = true
		return nil
	}
	for _, job := range jobs {
		if err := checkOnce(job); err != nil {
			return err
		}
	}
	for _, id := range finish {
		if err := checkOnce(Job{ID: id}); err != nil {
			return err
		}
	}
	return nil
}

func checkJob(job Job) error {
	return cmp.Or(
		checkName("job ID", job.ID, MaxJobIDBytes),
		checkText("job kind", job.Kind, MaxJobKindBytes),
		checkText("job group", job.Group, MaxJobGroupBytes),
		checkSize("job body", len(job.Body), MaxJobBodyBytes),
	)
}

func checkHandled(p *Place) error {
	if p == nil {
		return nil
	}
	return checkName("handled lane", p.Lane, MaxLaneBytes)
}

func checkScope(scope string) error { return checkName("scope", scope, MaxScopeBytes) }

func checkKey(key Key) error {
	return cmp.Or(checkName("collection", key.Collection, MaxCollectionBytes), checkName("record ID", key.ID, MaxIDBytes))
}

func checkName(what, name string, limit int) error {
	if name == "" {
		return invalid("%s is empty", what)
	}
	return checkText(what, name, limit)
}

func checkText(what, text string, limit int) error {
	if len(text) <= limit && !utf8.ValidString(text) {
		return invalid("%s is not UTF-8", what)
	}
	return checkSize(what, len(text), limit)
}

func checkSize(what string, size, limit int) error {
	if size > limit {
		return invalid("%s has %d bytes, and the limit is %d", what, size, limit)
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}
