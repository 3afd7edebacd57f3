package eventjson_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/state/eventjson"
)

const (
	first  = `{"eventId":"é1","name":"a","serverId":"s","timestamp":"2026-01-05T10:00:00Z","receivedAt":"2026-01-05 10:00:01z","data":` + oddData + `}`
	second = `{"name":"b"}`
)

func readAll(file string) ([]eventjson.Event, error) { return readFrom(strings.NewReader(file)) }

func readFrom(file io.Reader) (events []eventjson.Event, _ error) {
	for r := eventjson.NewReader(file, eventjson.Layout{}); ; {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return events, nil
		} else if err != nil {
			return events, err
		}
		events = append(events, e)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := []eventjson.Event{
		{
			ID: "é1", Source: "s", Name: "a", Data: oddData, Text: first,
			Time: eventjson.Instant{Ms: tenOClock, Given: true}, ReceivedAt: eventjson.Instant{Ms: tenOClock + 1000, Given: true},
		},
		{Name: "b", Data: "{}", Text: second},
	}
	lines := first + "\n" + second + "\n"
	for name, file := range map[string]string{
		"lines":            lines,
		"no final newline": strings.TrimSpace(lines),
		"CRLF":             strings.ReplaceAll(lines, "\n", "\r\n"),
		"blank lines":      "\n \t\n" + strings.ReplaceAll(lines, "\n", "\n\n"),
		"array":            "[\n  " + first + ",\n  " + second + "\n]\n",
		"pages":            "[" + first + "]\n[]\n[" + second + "]",
	} {
		for _, r := range []io.Reader{strings.NewReader(file), iotest.OneByteReader(strings.NewReader(file))} {
			if got, err := readFrom(r); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
		}
	}
	for i := range len(lines) {
		if got, err := readFrom(io.MultiReader(strings.NewReader(lines[:i]), strings.NewReader(lines[i:]))); err != nil || !slices.Equal(got, want) {
			t.Errorf("a block that ends after %d bytes: got %+v, %v", i, got, err)
		}
	}
	for _, file := range []string{"", "\n", "[]", `{"items": []}`} {
		if got, err := readAll(file); got != nil || err != nil {
			t.Errorf("%q: got %+v, %v", file, got, err)
		}
	}
}

func TestMistakesNameTheLine(t *testing.T) {
	many := strings.Repeat(first+"\r\n\r\n", 1000)
	for _, c := range []struct{ file, begins string }{
		{many + "{}\n" + many, "line 2001: name is missing"},
		{many + `{"name":"a",}` + "\n" + many, "line 2001: invalid character"},
		{many + `{"name":"a"` + "\n" + many, "line 2001: the event that begins here goes wrong on line 2002"},
		{many + `{"name":"a` + "\n" + many, "line 2001: invalid character '\\n'"},
		{many + `{"name":"a"` + "\n\n", "line 2001: the JSON ends too early"},
		{many + "{\"name\":\"caf\xe9\"}", "line 2001: the text is not valid UTF-8"},
		{many + `{"name":"a","receivedAt":"05/01/2026"}`, `line 2001: receivedAt "05/01/2026" could have the day or the month first`},
		{second + ",\n" + second, "line 1: an event must be an object"},
		{second + "\n]", "line 2: an event must be an object"},
		{"id,name\n1,a\n", `line 1: an event must be an object such as {"name": "pr.merged", "data": {"number": 42}}, not "id,name"`},
		{"[\n" + second + ",\n\n7]", "line 4: an event must be an object"},
		{"[\n" + second + "\n" + second + "]", "line 3: a comma is missing"},
		{"[\n" + second + ",\n]", "line 3: an event must be an object"},
		{"[\n" + second, "line 2: the JSON ends too early"},
		{"\n" + `{"name":"a","data":["` + strings.Repeat("x", eventjson.MaxBodyBytes) + `"]}`, "line 2: the event is larger than"},
	} {
		_, err := readAll(c.file)
		if got := asFault(t, err).Message; !strings.HasPrefix(got, c.begins) {
			t.Errorf("got %q, want %q", got, c.begins)
		}
	}
}

func TestEventsOfAnySizeAndShape(t *testing.T) {
	var wide strings.Builder
	for i := range 100 {
		fmt.Fprintf(&wide, `"k%d":1,`, i)
	}
	for _, data := range []string{`{` + wide.String() + `"\u0061":1}`, nested(64), `["` + strings.Repeat("é", 1<<20) + `"]`} {
		events, err := readAll(second + "\n" + `{"name":"a","data":` + data + "}\n" + second)
		if err != nil || len(events) != 3 || events[1].Data != data {
			t.Errorf("%.40s gave %d events, %v", data, len(events), err)
		}
	}
	if _, err := readAll(`{"name":"a","data":` + nested(65) + `}`); !strings.Contains(asFault(t, err).Message, "64 levels") {
		t.Error(err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat("x", len(p))), nil }

func TestAnEndlessEventIsRefused(t *testing.T) {
	if _, err := readFrom(io.MultiReader(strings.NewReader(`{"name":"`), endless{})); !apperr.Is(err, apperr.TooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAFailingSourceIsNotTheEndOfTheFile(t *testing.T) {
	failure := io.ErrUnexpectedEOF
	events, err := readFrom(io.MultiReader(strings.NewReader(second+"\n"), iotest.ErrReader(failure)))
	if len(events) != 1 || !errors.Is(err, failure) {
		t.Errorf("got %d events and %v", len(events), err)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(first + "\r\n" + second)
	f.Add("[" + first + ",\n{" + cloud + "}]")
	f.Add(`{"items": [` + first + `], "more": false}`)
	f.Fuzz(func(t *testing.T, file string) {
		events, err := readAll(file)
		if err != nil && !strings.HasPrefix(asFault(t, err).Message, "line ") {
			t.Errorf("no line in %q", err)
		}
		for _, e := range events {
			if again, err := readAll(e.Text); err != nil || !slices.Equal(again, []eventjson.Event{e}) {
				t.Errorf("%+v reads again as %+v, %v", e, again, err)
			}
		}
	})
}

func BenchmarkReader(b *testing.B) {
	const events = 10_000
	var file strings.Builder
	for i := range events {
		fmt.Fprintf(&file, `{"eventId":"e%d","name":"order.paid","timestamp":"2026-01-05T10:00:00.123Z","data":{"key":"k%d","v":%d}}`+"\n", i, i%997, i)
	}
	b.ReportAllocs()
	for b.Loop() {
		for r := eventjson.NewReader(strings.NewReader(file.String()), eventjson.Layout{}); ; {
			if _, err := r.Next(); err != nil {
				break
			}
		}
	}
	b.ReportMetric(float64(b.N)*events/b.Elapsed().Seconds(), "events/s")
}

func TestReusingMemoryChangesNoEvent(t *testing.T) {
	page := `{"items":[` + first + `,` + second + `]}`
	file := strings.Repeat(first+"\n"+page+page+second+`{"name":"long","data":["`+strings.Repeat("x", 300_000)+`"]}`, 2) + page
	want, err := readAll(file)
	if err != nil || len(want) != 16 {
		t.Fatalf("read %d events, %v", len(want), err)
	}
	for _, source := range []io.Reader{strings.NewReader(file), iotest.OneByteReader(strings.NewReader(file))} {
		r := eventjson.NewReader(source, eventjson.Layout{})
		r.ReuseMemory = true
		for i := range want {
			if got, err := r.Next(); err != nil || got != want[i] {
				t.Fatalf("event %d is %.200v, %v", i, got.Text, err)
			}
		}
	}
}
