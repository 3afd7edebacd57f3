package main

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"time"

	"github.com/rouse/rouse/backend"
)

const batchSize, keys = 100, 10_000

// awaiting has every event either start a partition's deadline or put it off.
const awaiting = `{"conditionOnly": true, "events": [{"id": "beat", "event": "heartbeat"}], "pattern": {
	"partitionBy": [{"key": "host", "fields": [{"ref": "beat", "path": "host"}]}],
	"root": {"kind": "debounce", "id": "silent", "ref": "beat", "forMs": 3600000, "child": {"kind": "event", "ref": "beat"}}}}`

func heartbeat(i int) string { return heartbeatWithID(fmt.Sprintf("beat-%d", i), i) }

func heartbeatWithID(id string, i int) string {
	return fmt.Sprintf(`{"eventId": "%s", "name": "heartbeat", "data": {"host": "host-%d", "load": 0.25}}`, id, i*7919%keys)
}

func batchOf(n int, event func(int) string) string {
	events := make([]string, batchSize)
	for i := range events {
		events[i] = event(n*batchSize + i)
	}
	return "[" + strings.Join(events, ",") + "]"
}

// bare is a table of events with the local back end's settings.
type bare struct{ *sql.DB }

func (b *bench) openBare(name string) (bare, error) {
	db, err := sql.Open("sqlite", "file:"+filepath.Join(b.dir, name)+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err == nil {
		db.SetMaxOpenConns(1)
		_, err = db.Exec(`CREATE TABLE events (seq INTEGER PRIMARY KEY, body TEXT NOT NULL)`)
	}
	return bare{db}, err
}

// insert makes some events durable in one transaction.
func (db bare) insert(from, to int) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	statement, err := tx.Prepare(`INSERT INTO events (body) VALUES (?)`)
	for i := from; i < to && err == nil; i++ {
		_, err = statement.Exec(heartbeat(i))
	}
	return cmp.Or(err, tx.Commit())
}

func (b *bench) throughput() error {
	batches := b.size(1000)
	db, err := b.openBare("throughput.db")
	if err != nil {
		return err
	}
	defer db.Close()
	began := time.Now()
	if err := inParallel(batches, 1, func(n int) error { return db.insert(n*batchSize, (n+1)*batchSize) }); err != nil {
		return err
	}
	inserted := rate(batches*batchSize, began)

	evaluated, err := b.evaluate(batches, heartbeat)
	if err != nil {
		return err
	}
	b.say("%.0f events a second made durable and evaluated; %.0f bare inserts", evaluated, inserted)
	b.atMost("bare inserts over evaluated events", inserted/evaluated, 5)
	// IDs in no order spread over the whole of their index.
	evaluated, err = b.evaluate(batches, func(i int) string { return heartbeatWithID(rand.Text(), i) })
	b.say("%.0f events a second if their IDs are random", evaluated)
	return err
}

// evaluate returns how many events a second a new service takes in and evaluates.
func (b *bench) evaluate(batches int, event func(int) string) (float64, error) {
	const senders = 4
	s, err := b.start(backend.SystemClock)
	if err != nil {
		return 0, err
	}
	defer s.stop()
	if err := s.post("/v1/triggers", awaiting); err != nil {
		return 0, err
	}
	began := time.Now()
	err = cmp.Or(inParallel(batches, senders, func(n int) error { return s.post("/v1/events", batchOf(n, event)) }), s.settle())
	return rate(batches*batchSize, began), err
}

// latency sends single events, each of which wakes one of a hundred targets.
func (b *bench) latency() error {
	const senders = 32
	events := b.size(5000)
	s, err := b.putToSleep(100)
	if err != nil {
		return err
	}
	defer s.stop()
	s.agent.wakes = make(chan wake, events)
	began := time.Now()
	if err := cmp.Or(inParallel(events, senders, func(i int) error { return s.post("/v1/events", order(i%s.triggers)) }), s.settle()); err != nil {
		return err
	}
	highest := rate(events, began)

	s.agent.wakes = make(chan wake, events)
	began = time.Now()
	// An event counts from when it was due to be sent, so a stall of the sender is not hidden.
	due := func(i int64) time.Time {
		return began.Add(time.Duration(float64(i) / (highest / 2) * float64(time.Second)))
	}
	err = inParallel(events, senders, func(i int) error {
		time.Sleep(time.Until(due(int64(i))))
		return s.post("/v1/events", fmt.Sprintf(`{"eventId": "%d", `, i)+order(i % s.triggers)[1:])
	})
	for i := 0; i < events && err == nil; i++ {
		var w wake
		w, err = s.agent.next()
		s.times = append(s.times, w.at.Sub(due(w.packet.Get("source_event_refs.0.event_id").Int())))
	}
	if err != nil {
		return err
	}
	least, err := b.writeAndPost()
	b.say("at half of %.0f wakes a second: p50 %v, p99 %v; a durable write and a POST take %v", highest, percentile(s.times, 0.5), percentile(s.times, 0.99), least)
	b.atMost("p50 over a write and a POST", float64(percentile(s.times, 0.5))/float64(least), 6)
	return err
}

func (b *bench) writeAndPost() (median time.Duration, err error) {
	db, err := b.openBare("latency.db")
	if err != nil {
		return 0, err
	}
	defer db.Close()
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	times := make([]time.Duration, 1000)
	for i := 0; i < len(times) && err == nil; i++ {
		began := time.Now()
		err = cmp.Or(db.insert(i, i+1), client{url: receiver.URL}.post("/", heartbeat(i)))
		times[i] = time.Since(began)
	}
	return percentile(times, 0.5), err
}
