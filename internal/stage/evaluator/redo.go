package evaluator

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/trigger"
	"github.com/rouse/rouse/internal/state/wake"
)

// DynamoDB can show part of a transaction to a reader, and a restored table can keep part of one for good.
// On such a store each commit is first written whole to one record, a write-ahead log of one entry. The
// next run compares the two, unless its own process has seen that commit through:
//
//	the checkpoint is the one before the commit   the commit is made again, whole
//	the checkpoint is the commit's own            its other records are read, and those that differ are written again

const (
	// redoInlineBytes is the size up to which the AWS back end deflates a record.
	redoInlineBytes = 60 << 10
	// untriedAfter is how long a wake may lie untouched before its job is taken for lost.
	untriedAfter = time.Minute
)

// redo is a commit whose first write, the checkpoint's, is the only one with a condition. It is stored as a line of JSON, followed by the values
// of the writes and the bodies of the jobs as they are, which deflate far better than base64.
type redo struct {
	At time.Time `json:"at"`
	// From and To are the checkpoint's versions before and after.
	From backend.Version `json:"from"`
	To   backend.Version `json:"to"`
	// Blob, if set, holds the redo, which is too large for a record.
	Blob   string      `json:"blob,omitzero"`
	Writes []redoWrite `json:"writes,omitzero"`
	Jobs   []redoJob   `json:"jobs,omitzero"`
	Finish []string    `json:"finish,omitzero"`

	values []byte
}

type redoWrite struct {
	Collection string    `json:"c"`
	ID         string    `json:"id"`
	Deletes    bool      `json:"deletes,omitzero"`
	Bytes      int       `json:"n,omitzero"`
	Expires    time.Time `json:"expires,omitzero"`
}

// redoJob is a job without its body.
type redoJob struct {
	ID    string       `json:"id"`
	Kind  string       `json:"kind"`
	Group string       `json:"group,omitzero"`
	At    time.Time    `json:"at,omitzero"`
	Role  backend.Role `json:"role,omitzero"`
	Bytes int          `json:"n,omitzero"`
}

// redoRef is the redo record as a run last saw it.
type redoRef struct {
	version backend.Version
	blob    string
}

func (d *redo) encode() []byte { return slices.Concat(kv.Marshal(d), []byte("\n"), d.values) }

// next takes the next of d's values.
func (d *redo) next(bytes int) (value []byte, err error) {
	if bytes < 0 || bytes > len(d.values) {
		return nil, fmt.Errorf("%w: the redo is cut short", kv.ErrDamaged)
	}
	value, d.values = d.values[:bytes], d.values[bytes:]
	return value, nil
}

func decodeRedo(value []byte) (d redo, err error) {
	header, values, _ := bytes.Cut(value, []byte("\n"))
	if err := json.Unmarshal(header, &d); err != nil {
		return d, fmt.Errorf("%w: %w", kv.ErrDamaged, err)
	}
	d.values = values
	return d, nil
}

// sendWithRedo makes c in steps. Once the redo is stored nothing else can take c's place, so what does no harm
// when it is written late or twice needs no fence, and so no transaction. That comes before the checkpoint if it is
// a record that others will look for, and after it if it is a job or a removal.
func (r *run) sendWithRedo(ctx context.Context, c backend.Commit) error {
	wake.Link(c.Writes, r.config.Clock.Now())
	if err := r.writeAhead(ctx, c); err != nil {
		return fmt.Errorf("write ahead: %w", err)
	}
	before, fenced, after := backend.Commit{Loose: true}, backend.Commit{}, backend.Commit{Loose: true, Jobs: c.Jobs, Finish: c.Finish}
	for _, w := range c.Writes {
		step := &fenced
		switch {
		case w.Op == backend.Put && isWrittenOnce(w.Key):
			step = &before
		case w.Op == backend.Delete && (isWrittenOnce(w.Key) || r.spent[w.Key]):
			step = &after
		}
		step.Writes = append(step.Writes, w)
	}
	steps := slices.DeleteFunc([]backend.Commit{before, fenced, after}, func(step backend.Commit) bool { return step.Items() == 0 })
	steps[len(steps)-1].Handled = c.Handled
	for _, step := range steps {
		if err := r.store.Commit(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

func isWrittenOnce(key backend.Key) bool {
	return eventlog.IsWrittenOnce(key) || wake.IsContent(key) ||
		key.Collection == messageKeys || key.Collection == trigger.FiringCollection || key.Collection == trigger.StopCollection
}

// writeAhead stores c as the lane's redo. It conflicts if another worker has begun a commit.
func (r *run) writeAhead(ctx context.Context, c backend.Commit) error {
	// A commit that can never be made would be tried again by every later run.
	if err := backend.ValidateCommit(r.scope, c); err != nil {
		return err
	}
	d := redo{At: r.config.Clock.Now(), From: c.Writes[0].If, To: c.Writes[0].Version, Finish: c.Finish}
	for _, w := range c.Writes {
		d.Writes = append(d.Writes, redoWrite{w.Key.Collection, w.Key.ID, w.Op == backend.Delete, len(w.Value), w.Expires})
		d.values = append(d.values, w.Value...)
	}
	for _, job := range c.Jobs {
		d.Jobs = append(d.Jobs, redoJob{job.ID, job.Kind, job.Group, job.At, job.Role, len(job.Body)})
		d.values = append(d.values, job.Body...)
	}
	write := backend.Write{Key: lane.RedoKey(), If: r.redo.version, Version: backend.NewVersion(), Value: d.encode()}
	if len(write.Value) > redoInlineBytes {
		d = redo{From: d.From, To: d.To, Blob: "redo/" + rand.Text()}
		if err := r.store.PutBlob(ctx, d.Blob, write.Value, time.Time{}); err != nil {
			return fmt.Errorf("store redo: %w", err)
		}
		write.Value = d.encode()
	}
	if err := r.store.Commit(ctx, backend.Commit{Writes: []backend.Write{write}}); err != nil {
		return err
	}
	if r.redo.blob != "" {
		r.deleteBlobs(ctx, []string{r.redo.blob})
	}
	r.redo = redoRef{write.Version, d.Blob}
	return nil
}

// commit returns what d stands for.
func (d *redo) commit(ctx context.Context, store backend.Store) (c backend.Commit, at time.Time, err error) {
	if d.Blob != "" {
		content, err := store.GetBlob(ctx, d.Blob)
		if err != nil {
			return c, at, fmt.Errorf("read redo: %w", err)
		}
		if *d, err = decodeRedo(content); err != nil {
			return c, at, err
		}
	}
	c.Finish = d.Finish
	for _, w := range d.Writes {
		write := kv.Delete(backend.Key{Collection: w.Collection, ID: w.ID})
		value, err := d.next(w.Bytes)
		if err != nil {
			return c, at, err
		}
		if !w.Deletes {
			write.Op, write.Expires, write.Value = backend.Put, w.Expires, value
		}
		c.Writes = append(c.Writes, write)
	}
	for _, j := range d.Jobs {
		body, err := d.next(j.Bytes)
		if err != nil {
			return c, at, err
		}
		c.Jobs = append(c.Jobs, backend.Job{ID: j.ID, Kind: j.Kind, Group: j.Group, At: j.At, Role: j.Role, Body: body})
	}
	if len(c.Writes) == 0 {
		return c, at, fmt.Errorf("%w: the redo lacks the head", kv.ErrDamaged)
	}
	c.Writes[0].If, c.Writes[0].Version = d.From, d.To
	return c, d.At, nil
}

// loadCheckpoint reads the checkpoint, and makes sure that the store has all of the commit that wrote it.
func (r *run) loadCheckpoint(ctx context.Context) error {
	records, err := r.store.Get(ctx, lane.CheckpointKey(), lane.RedoKey())
	if err != nil {
		return fmt.Errorf("read checkpoint: %w", err)
	}
	r.version, r.redo.version = records[0].Version, records[1].Version
	if r.checkpoint, err = lane.DecodeCheckpoint(records[0]); err != nil || r.redo.version == backend.Absent {
		return err
	}
	err = r.recoverCommit(ctx, records[1].Value)
	if r.atomic { // An import has brought the redo, and no other will take its place.
		r.area.Delete(lane.RedoKey())
		r.area.Discard(r.redo.blob)
	}
	if !lane.IsDamage(err) {
		return err
	}
	if err := r.verifyCheckpoint(ctx); err != nil { // A later commit has removed the blob.
		return err
	}
	r.config.Logger.WarnContext(ctx, "the lane's last commit cannot be checked", "scope", r.scope, "error", err)
	return nil
}

func (r *run) recoverCommit(ctx context.Context, value []byte) error {
	d, err := decodeRedo(value)
	if err != nil {
		return err
	}
	r.redo.blob = d.Blob
	if r.version != d.From && r.version != d.To {
		// Either another worker is ahead, or the data has been on a store that keeps no redo.
		return r.verifyCheckpoint(ctx)
	}
	c, at, err := d.commit(ctx, r.store)
	if err != nil {
		return err
	}
	if r.version == d.To {
		return r.completeCommit(ctx, c, at)
	}
	if err := r.store.Commit(ctx, c); err != nil {
		return fmt.Errorf("redo the last commit: %w", err)
	}
	r.version = d.To
	r.checkpoint, err = lane.DecodeCheckpoint(backend.Record{Key: c.Writes[0].Key, Value: c.Writes[0].Value, Version: d.To})
	return err
}

// isConsumed reports whether others remove a record in the ordinary way, so that its absence shows nothing.
func isConsumed(key backend.Key) bool {
	return strings.HasPrefix(key.Collection, "audit") || key.Collection == lane.ParkedCollection
}

// isHistory reports whether the trimming of the history removes a record, which takes no commit of the lane.
func isHistory(key backend.Key) bool {
	return wake.Owns(key) || key == trigger.StateKey(key.ID) || key.Collection == trigger.StopCollection
}

// completeCommit writes again what the store lacks of c, whose checkpoint it has.
func (r *run) completeCommit(ctx context.Context, c backend.Commit, at time.Time) error {
	now := r.config.Clock.Now()
	// A quiet lane's last commit can outlast its wakes, which must not be made a second time.
	mayBeTrimmed := now.Sub(kv.Instant(r.checkpoint.Clock)) >= r.history()
	writes := slices.DeleteFunc(c.Writes[1:], func(w backend.Write) bool {
		return isConsumed(w.Key) || mayBeTrimmed && isHistory(w.Key) || !w.Expires.IsZero() && w.Expires.Before(now.Add(time.Minute))
	})
	keys := make([]backend.Key, len(writes))
	for i, w := range writes {
		keys[i] = w.Key
	}
	found, err := r.store.Get(ctx, keys...)
	if err != nil {
		return err
	}
	// Jobs cannot be read, but may be repeated. They are in doubt if the commit's worker may have died in it.
	first := r.messages[0].Place
	doubtful := first.Queue != r.checkpoint.Message.Queue || first.Sequence <= r.checkpoint.Message.Sequence
	var missing []backend.Write
	for i, w := range writes {
		if wake.Owns(w.Key) {
			repairs, untried, err := wake.Repair(ctx, r.store, w, found[i])
			if err != nil {
				return err
			}
			missing, doubtful = append(missing, repairs...), doubtful || untried && now.Sub(at) > untriedAfter
		} else if isAbsent := found[i].Version == backend.Absent; isAbsent != (w.Op == backend.Delete) || !bytes.Equal(found[i].Value, w.Value) {
			missing = append(missing, w)
		}
	}
	if len(missing) == 0 && (!doubtful || len(c.Jobs)+len(c.Finish) == 0) {
		return nil
	}
	// A delivery may be running under its job's ID, whose lease a second put would break.
	for i, job := range c.Jobs {
		if job.Kind == wake.JobDeliver {
			c.Jobs[i].ID = "call_" + rand.Text()
		}
	}
	// The checkpoint and the redo stay as they are, so a repair that is cut short is made again.
	fence := backend.Write{Op: backend.Check, Key: lane.CheckpointKey(), If: r.version}
	for _, repair := range kv.SplitCommit(backend.Commit{Writes: missing, Jobs: c.Jobs, Finish: c.Finish}, r.capacity) {
		repair.Writes = append(repair.Writes, fence)
		if err := r.store.Commit(ctx, repair); err != nil {
			return fmt.Errorf("complete the last commit: %w", err)
		}
	}
	if len(missing) > 0 {
		r.config.Logger.WarnContext(ctx, "the store had only part of the lane's last commit, which has been completed", "scope", r.scope, "records", len(missing))
	}
	return nil
}
