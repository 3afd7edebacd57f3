package backtest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/internal/state/eventfile"
)

const (
	batchEvents = 1024
	batchBytes  = 1 << 20
	batchesHeld = 8
	// mostExpected bounds the room that is made for identities on the strength of a guess.
	mostExpected = 1 << 22
)

// batch is the events of a stretch of the file, as they arrive.
type batch struct {
	core.Batch
	// created is when the trigger is created. It is set only in the batch that settles that.
	created *int64
	// messages are for the log, such as on the choices that were made in reading.
	messages []string
	// tally, end and bytesRead are the totals after these events. err is set only in the last batch, and says why it is the last.
	tally          tally
	end, bytesRead int64
	err            error
}

// input reads, de-duplicates and routes the events. That needs none of the trigger's state, so it runs in a goroutine beside the matching.
type input struct {
	full, empty chan *batch

	options SimulateOptions
	program *core.Program
	// sinceMs is how long before its creation the trigger starts.
	sinceMs int64
	file    countingReader
	reader  *eventfile.Reader
	seen    *identities
	player  player
	written []entry
	// The trigger may retain IDs and sources, and must not keep other text alive through them.
	ids, texts keeper
	// filling is the batch that goes out next.
	filling *batch
}

// readAhead reads until the file or ctx ends. Nobody waits for it, as a read from a pipe may never return.
func readAhead(ctx context.Context, o SimulateOptions, program *core.Program, sinceMs int64) *input {
	in := &input{
		full: make(chan *batch, batchesHeld), empty: make(chan *batch, batchesHeld),
		options: o, program: program, sinceMs: sinceMs, file: countingReader{Reader: o.Events}, seen: newIdentities(),
	}
	o.Layout.Note, o.Layout.ReuseMemory = func(text string) { in.say("note: " + text) }, true
	in.reader, in.player = eventfile.NewReader(&in.file, o.Layout), player{until: o.Until, onFirstArrival: in.create}
	if created, known := o.createdAtOnce(program); known {
		in.player.startAt(created - sinceMs)
	}
	for range batchesHeld {
		in.empty <- &batch{}
	}
	go func() {
		for ended := false; !ended; {
			select {
			case <-ctx.Done():
				return
			case b := <-in.empty:
				in.fill(b)
				ended = b.err != nil
				in.full <- b
			}
		}
	}()
	return in
}

func (in *input) recycle(b *batch) { in.empty <- b }

func (in *input) say(message string) { in.filling.messages = append(in.filling.messages, message) }

// create settles when the trigger is created, given the file's first arrival.
func (in *input) create(firstArrival int64) {
	created := in.createdFor(firstArrival)
	in.filling.created = &created
	in.player.startAt(created - in.sinceMs)
}

func (in *input) fill(b *batch) {
	b.Reset()
	b.created, b.messages, in.filling, in.player.arrived = nil, nil, b, b.Events
	textBytes, err := in.read()
	if in.seen.used == 0 && textBytes > 0 && in.written[0].ID != "" { // Growing the table costs as much as filling it.
		expected := in.options.Size * int64(len(in.written)) / int64(textBytes)
		in.seen.reserve(int(min(mostExpected, expected+expected/8)))
	}
	in.seen.mark(in.written)
	b.err = cmp.Or(in.player.play(in.written), err)
	if o := &in.options; !in.player.started && endsWell(b.err) { // Nothing has given a time.
		in.create(cmp.Or(o.Start, in.program.Definition().Since, o.Until, time.Now()).UnixMilli())
	}
	b.Events, b.tally, b.end, b.bytesRead = in.player.arrived, in.player.tally, in.player.end(), in.file.bytes
	b.Route(in.program)
}

// endsWell reports whether err only marks the end of the events.
func endsWell(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, errPastUntil) }

// read puts the next events in written, and returns the size of their text.
func (in *input) read() (size int, _ error) {
	in.written = in.written[:0]
	for len(in.written) < batchEvents && size < batchBytes {
		e, err := in.reader.Next()
		if err != nil {
			return size, err
		}
		size += len(e.Text)
		in.written = append(in.written, entry{})
		w := &in.written[len(in.written)-1]
		w.ID, w.Source, w.Time, w.ReceivedAt = in.ids.keep(e.ID), in.ids.keep(e.Source), e.Time, e.ReceivedAt
		w.Name, w.Data, w.Attributes = in.texts.keep(e.Name), in.texts.keep(e.Data), in.texts.keep(e.Attributes)
	}
	return size, nil
}

// keeper clones strings, many to one allocation.
type keeper struct{ block strings.Builder }

func (k *keeper) keep(text string) string {
	const blockBytes = 16 << 10
	switch {
	case text == "":
		return ""
	case len(text) > blockBytes/8:
		return strings.Clone(text)
	case len(text) > k.block.Cap()-k.block.Len():
		k.block.Reset()
		k.block.Grow(blockBytes)
	}
	k.block.WriteString(text)
	return k.block.String()[k.block.Len()-len(text):]
}

type countingReader struct {
	io.Reader
	bytes int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}
