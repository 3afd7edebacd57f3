package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"
)

// simulator runs the real binary on the stream as a file of JSON Lines.
type simulator struct{ dir string }

func (s simulator) path(name string) string { return filepath.Join(s.dir, name) }

func newSimulator(dir string, events *stream) (simulator, error) {
	s := simulator{dir}
	if output, err := exec.Command("go", "build", "-o", s.path("rouse"), "./cmd/rouse").CombinedOutput(); err != nil {
		return s, fmt.Errorf("build: %w\n%s", err, output)
	}
	file, err := os.Create(s.path("events.jsonl"))
	if err != nil {
		return s, err
	}
	lines := bufio.NewWriter(file)
	for i := range eventCount {
		e := events.event(i)
		fmt.Fprintf(lines, `{"eventId":%q,"name":%q,"timestamp":%q,"data":%s}`+"\n", e.ID, e.Name, instant(e.Time), e.Data)
	}
	return s, errors.Join(lines.Flush(), file.Close())
}

func instant(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano) }

// run times the whole process, and then reads what it has printed.
func (s simulator) run(w workload) (r result, err error) {
	if err := os.WriteFile(s.path("trigger.json"), w.plan(1), 0o600); err != nil {
		return r, err
	}
	command := exec.Command(s.path("rouse"), "simulate", s.path("trigger.json"), s.path("events.jsonl"), "--json", "--until", instant(endMs))
	firings, err := os.Create(s.path("firings.jsonl")) // Reading a pipe would take processor time from the process.
	if err != nil {
		return r, err
	}
	defer firings.Close()
	command.Env, command.Stdout = []string{}, firings
	began := time.Now()
	if err := command.Run(); err != nil {
		return r, err
	}
	r.eventsPerSecond = eventCount / time.Since(began).Seconds()
	printed, err := os.ReadFile(firings.Name())
	for line := range bytes.Lines(printed) {
		var h uint64
		for _, id := range gjson.GetBytes(line, "eventIds").Array() {
			h = mix(h + id.Uint() + 1)
		}
		r.matches, r.digest = r.matches+1, r.digest+h
	}
	return r, err
}
