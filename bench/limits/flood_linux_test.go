package limits

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rouse/rouse/internal/testing/testkit/binary"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

var flood = flag.Bool("flood", false, "send 48 of the largest batches at once, which takes minutes")

const (
	floodBatches    = 48
	floodCeilingKiB = 768 << 10
)

// eachFlood runs a test for each shape of batch, in one scope and in one for each batch.
func eachFlood(t *testing.T, run func(t *testing.T, batch string, scopes int)) {
	if !*flood {
		t.Skip("it takes a minute; run it with -flood")
	}
	for shape, batch := range map[string]string{
		"many events": "[" + list(10_000, `{"name": "e", "data": {"n": %d, "text": "`+text(350)+`"}}`) + "]",
		"many fields": "[" + list(16, `{"name": "e", "data": {"n": %d, "list": [`+list(23_000, `{"":%d}`)+`]}}`) + "]",
	} {
		for _, scopes := range []int{1, floodBatches} {
			t.Run(fmt.Sprintf("%s in %d scopes", shape, scopes), func(t *testing.T) { run(t, batch, scopes) })
		}
	}
}

func addTenants(operator service.Client, n int) []service.Client {
	tenants := make([]service.Client, n)
	for i := range tenants {
		tenants[i] = operator.Tenant(fmt.Sprint("s", i), "bot")
		tenants[i].CreateTrigger(`{"conditionOnly": true, "events": [{"event": "e", "where": [{"path": "n", "op": "lt", "value": 1}]}]}`)
	}
	return tenants
}

func TestAFloodOfLargeBatchesFitsInMemory(t *testing.T) {
	eachFlood(t, func(t *testing.T, batch string, scopes int) {
		s := releaseUser(t).Serve()
		tenants := addTenants(service.Remote(t, s.URL, s.Token), scopes)
		var refusals atomic.Int64
		var sending sync.WaitGroup
		for i := range floodBatches {
			sending.Go(func() { refusals.Add(sendUntilAccepted(t, tenants[i%scopes], batch)) })
		}
		sending.Wait()
		t.Logf("batches of %d bytes were refused %d times", len(batch), refusals.Load())
		wantEvaluatedWithinCeiling(t, s)
	})
}

func TestABacklogOfLargeBatchesFitsInMemory(t *testing.T) {
	eachFlood(t, func(t *testing.T, batch string, scopes int) {
		stopped := service.Start(t, service.At(time.Now()))
		stopped.PauseWork()
		tenants := addTenants(stopped.Client, scopes)
		for i := range floodBatches {
			tenants[i%scopes].Emit(batch)
		}
		stopped.Stop()
		wantEvaluatedWithinCeiling(t, releaseUser(t).Serve("--data", stopped.Dir))
	})
}

func wantEvaluatedWithinCeiling(t *testing.T, s *binary.Service) {
	t.Helper()
	for s.Call(http.StatusOK, http.MethodGet, "/v1/status", "").Get("backlog.queuedMessages").Int() > 0 {
		time.Sleep(100 * time.Millisecond)
	}
	peak := memoryKiB(t, s, "VmHWM")
	t.Logf("peak memory: %d MiB", peak>>10)
	if peak > floodCeilingKiB {
		t.Errorf("that is over %d MiB", floodCeilingKiB>>10)
	}
}

func sendUntilAccepted(t *testing.T, sender service.Client, batch string) (refusals int64) {
	for ; ; refusals++ {
		answer := sender.Post("/v1/events", batch)
		seconds, err := strconv.Atoi(answer.Header.Get("Retry-After"))
		if answer.Status != http.StatusTooManyRequests || err != nil {
			if answer.Status != http.StatusAccepted {
				t.Errorf("got %d: %.500s", answer.Status, answer.Body)
			}
			return refusals
		}
		time.Sleep(time.Duration(seconds) * time.Second)
	}
}

// memoryKiB reads a field of proc_pid_status(5).
func memoryKiB(t *testing.T, s *binary.Service, field string) int {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Pid()))
	if err != nil {
		t.Fatal(err)
	}
	size, err := strconv.Atoi(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]))
	if err != nil {
		t.Fatal(err)
	}
	return size
}
