// Package limits sends the real binary ten times each stated limit, under a memory cap. With -v it prints how long each refusal took.
package limits

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"github.com/rouse/rouse/internal/testing/testkit/binary"
)

const memoryCap = 256 << 20

func TestMain(m *testing.M) { binary.Main(m) }

// releaseUser returns one whose binary is built as a release is. With cgo, which Go turns on wherever it finds
// a C compiler, each thread reserves 8 MiB that count as data, and how many there are depends on the machine's load.
func releaseUser(t *testing.T) binary.User {
	t.Helper()
	t.Setenv("CGO_ENABLED", "0")
	dir, err := binary.Build("./cmd/rouse")
	if err != nil {
		t.Fatal(err)
	}
	return binary.NewUser(t).Calling(filepath.Join(dir, "rouse"))
}

func TestTenTimesEachLimitIsRefused(t *testing.T) {
	service := releaseUser(t).Serve()
	if err := unix.Prlimit(service.Pid(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil); err != nil {
		t.Fatal(err)
	}
	for _, l := range limits {
		t.Run(l.name, func(t *testing.T) {
			if refused, answer := send(t, service, l.request(l.most/2)); refused {
				t.Fatalf("half of the limit was refused: %.500s", answer)
			}
			request := l.request(10 * l.most)
			began := time.Now()
			refused, answer := send(t, service, request)
			t.Logf("%v", time.Since(began).Round(100*time.Microsecond))
			if !refused || !strings.Contains(strings.ReplaceAll(answer, ",", ""), l.says) {
				t.Errorf("want a refusal that says %q, got %.500s", l.says, answer)
			}
			if len(answer) > 16<<10 {
				t.Errorf("the refusal has %d bytes", len(answer))
			}
		})
	}
	service.Call(http.StatusOK, http.MethodGet, "/readyz", "")
	t.Logf("%d limits; peak memory: %d MiB; of the cap, %d MiB are in use", len(limits), memoryKiB(t, service, "VmHWM")>>10, memoryKiB(t, service, "VmData")>>10)
}

// send gives a body no length, so the service finds out only by reading.
func send(t *testing.T, service *binary.Service, r request) (refused bool, answer string) {
	t.Helper()
	method, path, _ := strings.Cut(r.route, " ")
	call, err := http.NewRequest(method, service.URL+path, io.NopCloser(strings.NewReader(r.body)))
	if err != nil {
		t.Fatal(err)
	}
	call.Header.Set("Authorization", "Bearer "+service.Token)
	call.Header.Set("Content-Type", "application/json")
	call.Header.Set("Accept", "application/json, text/event-stream")
	if name, value, ok := strings.Cut(r.header, ": "); ok {
		call.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(call)
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, service.Stderr())
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusInternalServerError {
		t.Fatalf("got %d: %.500s (%v)", response.StatusCode, body, err)
	}
	// The agenda refuses with status 200.
	return response.StatusCode >= http.StatusBadRequest || gjson.GetBytes(body, "outcome").Str == "rejected", string(body)
}
