package backtest

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/internal/platform/kv"
)

// jsonReport writes {"firedAt", "eventIds", "partition", "measures"} for each
// firing, and nothing else to out. It adds "outcome" if that can vary, "targetId" for an idFrom,
// "eventCount" if eventIds has only some of the events, and "estimates" if there are any.
// It spells the JSON itself to keep up with the engine.
type jsonReport struct {
	out          *bufio.Writer
	log          io.Writer
	definition   *plan.Definition
	namesOutcome bool

	// Printing is done on whichever core is free, a batch at a time. full is nil while there is no printer.
	pending     []core.Firing
	full, empty chan []core.Firing
	printer     sync.WaitGroup
	failure     atomic.Pointer[error]
	// sum keeps the compiler from leaving out the reads that fill the cache.
	sum byte
}

func (j *jsonReport) begin(d *plan.Definition, _ int64) { j.definition = d }

func (*jsonReport) event(*core.Event)   {}
func (*jsonReport) notice(*core.Notice) {}

func (j *jsonReport) firing(f *core.Firing) { j.pending = append(j.pending, *f) }

func (j *jsonReport) flush() error {
	if len(j.pending) > 0 {
		if j.full == nil {
			j.startPrinter()
		}
		j.full <- j.pending
		j.pending = <-j.empty
	}
	if failure := j.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (j *jsonReport) close() error {
	_ = j.flush() // The flush below reports the same failure.
	if j.full != nil {
		close(j.full)
		j.printer.Wait()
		j.full = nil
	}
	return j.flush()
}

func (j *jsonReport) startPrinter() {
	j.full, j.empty = make(chan []core.Firing, batchesHeld), make(chan []core.Firing, batchesHeld+1)
	for range batchesHeld {
		j.empty <- nil
	}
	j.printer.Go(func() {
		for firings := range j.full {
			j.printAll(firings)
			j.empty <- firings[:0]
			if len(j.full) > 0 {
				continue
			}
			if err := j.out.Flush(); err != nil {
				j.failure.Store(&err)
			}
		}
	})
}

// printAll first reads the texts that it will print, so that the processor can overlap their cache misses.
func (j *jsonReport) printAll(firings []core.Firing) {
	var sum byte
	for i := range firings {
		if key := firings[i].PartitionKey; key != "" {
			sum += key[0] + key[len(key)-1]
		}
		for _, e := range firings[i].Events {
			if e.ID != "" {
				sum += e.ID[0]
			}
		}
	}
	j.sum = sum
	for i := range firings {
		j.print(&firings[i])
	}
}

func (j *jsonReport) print(f *core.Firing) {
	line := appendStamp(append(j.out.AvailableBuffer(), `{"firedAt":"`...), f.FiredAt)
	line = append(line, `","eventIds":[`...)
	for i, e := range f.Events {
		if i > 0 {
			line = append(line, ',')
		}
		line = value.String(e.ID).AppendJSON(line)
	}
	line = append(line, `],"partition":`...)
	if f.PartitionKey == "" {
		line = append(line, "null"...)
	} else {
		line = appendPartition(line, f.PartitionKey)
	}
	line = appendObject(append(line, `,"measures":`...), f.Measures)
	if j.namesOutcome {
		line = value.String(f.Outcome).AppendJSON(append(line, `,"outcome":`...))
	}
	if id := targetID(j.definition, f); id != "" {
		line = value.String(id).AppendJSON(append(line, `,"targetId":`...))
	}
	if f.EventCount > len(f.Events) {
		line = strconv.AppendInt(append(line, `,"eventCount":`...), int64(f.EventCount), 10)
	}
	if len(f.Estimates) > 0 {
		line = append(append(line, `,"estimates":`...), kv.Marshal(f.Estimates)...)
	}
	_, _ = j.out.Write(append(line, "}\n"...)) // Flush reports a failure.
}

func (j *jsonReport) end(s *summary) {
	_ = j.close() // A later close reports the same failure.
	for _, remark := range s.remarks() {
		fmt.Fprintln(j.log, "note:", remark)
	}
}

// cutDimension returns the JSON of the first key and value in the compact JSON of [{key, type, value}], and the rest.
// It can be cut at these marks because a string holds no bare quotation mark.
func cutDimension(partitionKey string) (key, v, rest string) {
	key, rest, _ = strings.Cut(partitionKey[len(`[{"key":`):], `,"type":"`)
	_, rest, _ = strings.Cut(rest, `","value":`)
	if end := strings.Index(rest, `},{"key":`); end >= 0 {
		return key, rest[:end], rest[end+1:]
	}
	return key, strings.TrimSuffix(rest, "}]"), ""
}

func dimensions(partitionKey string) (all []core.Measure) {
	for partitionKey != "" {
		var key, v string
		key, v, partitionKey = cutDimension(partitionKey)
		name, _ := value.Parse(key).Text()
		all = append(all, core.Measure{Key: name, Value: value.Parse(v)})
	}
	return all
}

// appendPartition is appendObject of the dimensions, without parsing them.
func appendPartition(out []byte, partitionKey string) []byte {
	for mark := byte('{'); partitionKey != ""; mark = ',' {
		var key, v string
		key, v, partitionKey = cutDimension(partitionKey)
		out = append(append(append(append(out, mark), key...), ':'), v...)
	}
	return append(out, '}')
}

func appendObject(out []byte, members []core.Measure) []byte {
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = m.Value.AppendJSON(append(value.String(m.Key).AppendJSON(out), ':'))
	}
	return append(out, '}')
}
