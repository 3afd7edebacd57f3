package kv_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/rouse/rouse/core"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/value"
	"github.com/rouse/rouse/internal/access/audit"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/state/eventlog"
	"github.com/rouse/rouse/internal/state/lane"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/state/trigger"
	"github.com/rouse/rouse/internal/state/wake"
)

// The first release wrote its records with encoding/json, and kept digests of some. The faster codec must not differ from it.
func TestRecordsAreWrittenAndReadAsByTheStandardLibrary(t *testing.T) {
	for _, zero := range []any{
		plan.Definition{}, []core.Condition{}, lane.Message{}, lane.Checkpoint{}, eventlog.Page{}, trigger.State{}, trigger.Partition{},
		wake.Wake{}, wake.Packet{}, audit.Entry{}, source.Source{}, kv.Payload{}, "", uint64(0), new(float64),
	} {
		kind, random := reflect.TypeOf(zero), rand.New(rand.NewPCG(1, 2))
		t.Run(kind.String(), func(t *testing.T) {
			for range 200 {
				record := reflect.New(kind).Elem()
				fill(random, record, 6)
				var want bytes.Buffer
				encoder := json.NewEncoder(&want)
				encoder.SetEscapeHTML(false)
				if err := encoder.Encode(record.Interface()); err != nil {
					t.Fatal(err)
				}
				text := kv.Marshal(record.Interface())
				if string(text)+"\n" != want.String() {
					t.Fatalf("wrote\n%s\nwant\n%s", text, &want)
				}
				checkReading(t, kind, text)
				checkReading(t, kind, text[:random.IntN(len(text))])
				damaged := slices.Clone(text)
				damaged[random.IntN(len(text))] = pick(random, []byte("\x00\"\\{}[],:-.e0n\xff")...)
				checkReading(t, kind, damaged)
			}
		})
	}
}

func checkReading(t *testing.T, kind reflect.Type, text []byte) {
	t.Helper()
	got, want := reflect.New(kind).Interface(), reflect.New(kind).Interface()
	wantErr := json.Unmarshal(text, want)
	if err := kv.Unmarshal(text, got); (err == nil) != (wantErr == nil) {
		t.Fatalf("%q gives the error %v, want %v", text, err, wantErr)
	}
	if wantErr == nil && !reflect.DeepEqual(got, want) {
		t.Fatalf("%q is read as\n%+v\nwant\n%+v", text, got, want)
	}
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// fill gives v awkward contents, and leaves about a third of its parts zero.
func fill(random *rand.Rand, v reflect.Value, depth int) {
	if !v.CanSet() || depth == 0 || random.IntN(3) == 0 {
		return
	}
	text := pick(random, `null`, `0`, `-1.50e300`, `18446744073709551615`, `"<\u2028\ud800\/é"`, "\"\u2028\"", `[ ]`, `{"b": [true, {}], "a": null}`)
	switch v.Interface().(type) {
	case json.RawMessage:
		v.SetBytes([]byte(text))
		return
	case value.Value:
		v.Set(reflect.ValueOf(value.Parse(text)))
		return
	case time.Time:
		v.Set(reflect.ValueOf(time.Unix(0, random.Int64()).UTC()))
		return
	}
	switch kind := v.Type(); {
	case v.CanInt():
		v.SetInt(random.Int64() >> random.IntN(64) * pick[int64](random, 1, -1))
	case v.CanUint():
		v.SetUint(random.Uint64() >> random.IntN(64))
	case v.CanFloat():
		v.SetFloat(pick(random, 1e-7, 1e21, 1e20, -0.1, 5e-324, random.NormFloat64()))
	case kind.Kind() == reflect.Bool:
		v.SetBool(true)
	case kind.Kind() == reflect.String:
		v.SetString(pick(random, "a", "<&>", "\x00\b\f\n\x1f\x7f", `"\`, "é😀", "\u2028", "\xff", "longer than a word\u2029"))
	case kind.Kind() == reflect.Interface && kind.NumMethod() == 0:
		_ = json.Unmarshal([]byte(text), v.Addr().Interface())
	case kind.Kind() == reflect.Pointer:
		v.Set(reflect.New(kind.Elem()))
		fill(random, v.Elem(), depth)
	case kind.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(random, v.Field(i), depth-1)
		}
	case kind.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(kind, random.IntN(3), 2))
		for i := range v.Len() {
			fill(random, v.Index(i), depth-1)
		}
	case kind.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(kind))
		for range random.IntN(4) {
			key, element := reflect.New(kind.Key()).Elem(), reflect.New(kind.Elem()).Elem()
			fill(random, key, depth-1)
			fill(random, element, depth-1)
			v.SetMapIndex(key, element)
		}
	}
}
