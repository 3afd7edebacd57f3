package main

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
)

// The stream and the digest are those of ../flink/CepPeer.java.
const (
	eventCount = 1_000_000
	keyCount   = 10_000
	stepMs     = 10
	batchSize  = 1_000 // Flink sees a watermark as often.
	idWidth    = 7
	dataWidth  = len(`{"key":99999}`)
	endMs      = eventCount*stepMs + 10*3_600_000 // Every match is due by then.
)

type workload struct {
	name, selection string
	// recorded is what Flink 2.2.0 finds.
	recorded answer
}

var workloads = []workload{
	{"a", "noSkip", answer{178_454, 0x3982a0eecc5fcb7c}},
	{"b", "noSkip", answer{541_782, 0x76f58329c3499e85}},
	{"c", "noSkip", answer{62_167, 0x375ead3015fd19fb}},
	{"a", "skipPastLast", answer{127_735, 0x8b3cf925ddab4e64}},
	{"b", "skipPastLast", answer{62_544, 0xb86122c3c1adcf74}},
	{"c", "skipPastLast", answer{41_794, 0xd14eca8624ceee88}},
}

func (w workload) String() string { return w.name + "/" + w.selection }

// plan returns the workload's trigger, with its windows multiplied by stretch.
func (w workload) plan(stretch int) []byte {
	const a, b, c = `{"kind":"event","ref":"A"}`, `{"kind":"event","ref":"B"}`, `{"kind":"event","ref":"C"}`
	const pair = `{"kind":"sequence","children":[` + a + `,` + b + `]}`
	// Flink's bounds are exclusive and Rouse's inclusive, hence one millisecond less.
	root, withinMs, refs := pair, stretch*600_000-1, []string{"A", "B"}
	switch w.name {
	case "b":
		root = `{"kind":"sequence","children":[` + a + `,{"kind":"repeat","min":2,"max":5,"child":` + b + `},` + c + `]}`
		withinMs, refs = stretch*1_800_000-1, append(refs, "C")
	case "c":
		root = `{"kind":"notFollowedBy","id":"quiet","withinMs":` + strconv.Itoa(withinMs) + `,"child":` + pair + `,"forbidden":` + c + `}`
		withinMs, refs = 86_400_000, append(refs, "C") // Flink leaves A to B unbounded.
	}
	selection := `{}`
	if w.selection == "noSkip" {
		selection = `{"overlap":"allow","afterMatch":"keepAll","maxMatchesPerEvent":100}`
	}
	var clauses, fields []string
	for _, ref := range refs {
		clauses = append(clauses, fmt.Sprintf(`{"id":%q,"event":%[1]q}`, ref))
		fields = append(fields, fmt.Sprintf(`{"ref":%q,"path":"key"}`, ref))
	}
	return fmt.Appendf(nil,
		`{"events":[%s],"withinMs":%d,"conditionOnly":true,
		  "pattern":{"root":%s,"selection":%s,"partitionBy":[{"key":"key","fields":[%s]}]}}`,
		strings.Join(clauses, ","), withinMs, root, selection, strings.Join(fields, ","))
}

func compile(text []byte) (*core.Program, error) {
	result, err := plan.Parse(text, plan.Environment{})
	if err != nil {
		return nil, fmt.Errorf("parse plan: %w", err)
	}
	return core.Compile(result.Definition)
}

// stream holds the text that events point into, so that formatting is not timed.
type stream struct {
	ids, data string
}

func newStream(keys uint64) *stream {
	ids, data := make([]byte, 0, eventCount*idWidth), make([]byte, 0, eventCount*dataWidth)
	for i := range eventCount {
		ids = fmt.Appendf(ids, "%0*d", idWidth, i)
		data = fmt.Appendf(data, `{"key":%5d}`, (random(i)&0xFFFFFFFF)%keys)
	}
	return &stream{string(ids), string(data)}
}

func random(i int) uint64 { return mix(42 + uint64(i+1)*0x9E3779B97F4A7C15) }

func (s *stream) event(i int) core.Event {
	kind, at := (random(i)>>32)%10, int64(i)*stepMs
	return core.Event{
		ID:   s.ids[i*idWidth : (i+1)*idWidth],
		Name: "AABBBBCCDD"[kind : kind+1],
		Data: s.data[i*dataWidth : (i+1)*dataWidth],
		Time: at, ReceivedAt: at,
	}
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// answer sums up a set of matches, whatever their order.
type answer struct {
	matches int
	digest  uint64
}

func (a answer) String() string { return fmt.Sprintf("%d matches, digest %016x", a.matches, a.digest) }

func (a *answer) add(firings []core.Firing) {
	for i := range firings {
		var h uint64
		for _, e := range firings[i].Events {
			h = mix(h + uint64(e.Time/stepMs) + 1)
		}
		a.matches, a.digest = a.matches+1, a.digest+h
	}
}

type result struct {
	answer
	eventsPerSecond float64
}

// run plays the whole stream through a new simulation.
func (s *stream) run(w workload, stretch int) (result, error) {
	program, err := compile(w.plan(stretch))
	if err != nil {
		return result{}, err
	}
	var (
		found answer
		out   core.Output
	)
	runtime.GC()
	began := time.Now()
	sim := core.NewSimulation(program, 0)
	sim.AssumeUnique() // Flink does not look for duplicates either.
	var batch core.Batch
	for i := 0; i <= eventCount; i += batchSize {
		if i < eventCount {
			batch.Reset()
			for j := range batchSize {
				batch.Events = append(batch.Events, s.event(i+j))
			}
			sim.OfferAll(&batch, &out, func(*core.Event, bool) {})
		} else {
			sim.RunThrough(endMs, &out)
		}
		if len(out.Notices) > 0 {
			return result{}, fmt.Errorf("unexpected notice %s after event %d", out.Notices[0].Code, i)
		}
		found.add(out.Firings)
		out.Reset()
	}
	return result{found, eventCount / time.Since(began).Seconds()}, nil
}
