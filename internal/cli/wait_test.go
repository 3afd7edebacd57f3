//go:build unix

package cli_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/testing/testkit/binary"
)

var attachHint = regexp.MustCompile(`--attach (\S+)\n`)

// waiting starts a wait, and returns once its trigger exists.
func waiting(user binary.User, args ...string) (p *binary.Process, id string) {
	p = user.Start(append([]string{"wait"}, args...)...)
	p.Await("To attach again")
	return p, attachHint.FindStringSubmatch(p.Stderr())[1]
}

// stillWaits fails if a trigger has fired on any event that has been accepted so far.
func stillWaits(t *testing.T, user binary.User, s *binary.Service, id string) {
	t.Helper()
	user.OK("wait", "--file", ".") // Its own event is evaluated after those.
	s.Call(http.StatusNoContent, http.MethodGet, "/v1/triggers/"+id+"/wait", "")
}

func awaitEvents(t *testing.T, s *binary.Service, query string, n int) {
	t.Helper()
	binary.Eventually(t, fmt.Sprintf("%d events pass %s", n, query), func() bool {
		return len(s.Call(http.StatusOK, http.MethodGet, "/v1/events", "").Get("items.#("+query+")#").Array()) >= n
	})
}

func TestEachWaitGetsItsOwnWake(t *testing.T) {
	user, s := served(t)
	user.OK("emit", "build.finished", `{"number": 7, "by": "before"}`)
	watcher := user.Start("watch", "--ack", "--count", "1", "--json")
	first, _ := waiting(user, "build.finished", "--if", "data.number == 7")
	twin, _ := waiting(user, "build.finished", "--if", "data.number == 7", "--json")
	other, otherID := waiting(user, "build.finished", "--if", "data.number == 8")

	user.OK("emit", "build.finished", `{"number": 7, "by": "after"}`)
	first.Wait().Exits(0).Prints("came true", `"by":"after"`)
	equal(t, "the twin's evidence", twin.Wait().Exits(0).Get("evidence.0.data.by").Str, "after")
	awaitWakes(t, s, wake.Delivered, 2)
	other.Stop().Exits(130, "interrupted")
	equal(t, "the interrupted wait", user.OK("trigger", "show", otherID, "--json").Get("status").Str, "deleted")

	create(user, onEach("builds", "build.done"))
	user.OK("emit", "build.done")
	equal(t, "the watcher's first wake", watcher.Wait().Exits(0).Get("trigger.triggerId").Str, "builds")
	user.OK("wait", "build.done", "--since", "1h")
	equal(t, "the outcome", user.Run("wait", "never", "--timeout", "1ms", "--json").Exits(124, "timed out").Get("outcome").Str, "timeout")
}

func TestAWaitOutlivesItsServiceAndItsCommand(t *testing.T) {
	user, s := served(t)
	killed, id := waiting(user, "deploy.done", "--file", "out/done", "--timeout", "1h")
	survivor, _ := waiting(user, "deploy.done")
	killed.Kill()
	s.Kill()
	survivor.Await("Waiting for the service")
	s.Move()
	user.OK("emit", "deploy.done")
	survivor.Wait().Exits(0)

	attached, _ := waiting(user, "--attach", id)
	onlooker, _ := waiting(user, "--attach", id)
	onlooker.Stop().Exits(130)
	stillWaits(t, user, s, id)
	shell(t, user, "mkdir out && touch out/done")
	attached.Wait().Exits(0).Prints("deploy.done", "out/done")
	user.OK("wait", "--attach", id).Prints("out/done")

	deleted, id := waiting(user, "never")
	user.OK("trigger", "delete", id)
	deleted.Wait().Exits(1, "ended as deleted")
}

func TestWaitsShareOneServiceInTheBackground(t *testing.T) {
	user := binary.NewUser(t)
	notRouse := httptest.NewServer(http.NotFoundHandler())
	defer notRouse.Close()
	user.With("ROUSE_URL="+notRouse.URL, "ROUSE_TOKEN=any").Run("wait", "--file", ".").Exits(1, notRouse.URL)
	user.OK("stop").Prints("No service")
	t.Cleanup(func() { user.Run("stop") })

	waits := []*binary.Process{user.Start("wait", "go"), user.Start("wait", "go")}
	for _, w := range waits {
		w.Await("To attach again")
	}
	user.OK("emit", "go")
	said := ""
	for _, w := range waits {
		said += w.Wait().Exits(0).Stderr
	}
	if !strings.Contains(said, `"rouse stop"`) {
		t.Errorf("nobody said how to stop the service:\n%s", said)
	}
	equal(t, "services stopped", user.OK("stop", "--json").Get("stopped.#").Int(), 1)
	user.Run("status").Exits(1, "no local service")
}

func TestWaitWatchesLocalThings(t *testing.T) {
	user, s := served(t)
	var healthy atomic.Bool
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !healthy.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer web.Close()
	_, port, _ := net.SplitHostPort(web.Listener.Addr().String())
	child := exec.Command("sleep", "600")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = child.Process.Kill(), child.Wait() }()
	const commit = "git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m t"
	shell(t, user, "git init -q && "+commit)
	user.Write("app.log", "ERROR old\n")

	w, id := waiting(user, "--json", "--port", port, "--url", web.URL+"/health?key=secret", "--pid", strconv.Itoa(child.Process.Pid),
		"--git-ref", "HEAD", "--until", "test -e flag # secret", "--log", "app.log", "--match", "^ERROR", "--new-lines")
	awaitEvents(t, s, `name=="local.port"`, 1)
	stillWaits(t, user, s, id)
	healthy.Store(true)
	_ = child.Process.Kill() // It stays a zombie.
	shell(t, user, commit+" && touch flag && mv app.log app.log.1 && printf 'ERROR new\r\n' > app.log")
	result := w.Wait().Exits(0)
	equal(t, "events", result.Get("evidence.#").Int(), 6)
	equal(t, "the line", result.Get(`evidence.#(eventName=="local.log").data.line`).Str, "ERROR new")
	if strings.Contains(result.Stdout, "secret") {
		t.Errorf("a URL's query or a command reached the service:\n%s", result.Stdout)
	}
	equal(t, "the outcome", user.OK("wait", "--any", "--file", "absent", "--log", "app.log", "--match", "new", "--json").Get("outcome").Str, "log")
}

func TestAWaitEndsAtAURLThatCanNeverAnswer(t *testing.T) {
	t.Parallel()
	web := httptest.NewTLSServer(http.NotFoundHandler())
	defer web.Close()
	user := binary.NewUser(t)
	user.Serve()
	user.Run("wait", "--url", web.URL).Exits(1, "certificate")
}

func TestFilesMustExistTogether(t *testing.T) {
	user, s := served(t)
	user.Write("a", "")
	w, id := waiting(user, "--file", "a", "--file", "b")
	awaitEvents(t, s, `data.path=="a"`, 1)
	if err := os.Rename(filepath.Join(user.Dir, "a"), filepath.Join(user.Dir, "b")); err != nil {
		t.Fatal(err)
	}
	awaitEvents(t, s, `data.path=="b"`, 1)
	stillWaits(t, user, s, id)
	user.Write("a", "")
	w.Wait().Exits(0)
}

func TestLocalThingsCombineWithAPlan(t *testing.T) {
	user, s := served(t)
	user.Write("errors.yaml", "events: [{id: e, event: local.log}]\npattern: {root: {kind: threshold, child: e, ref: e, atLeast: 3}}\n")
	user.Write("mine.log", "ERROR 1\nfine\nERROR 2\n")
	user.Write("other.log", "ERROR 1\nERROR 2\nERROR 3\n")
	mine, id := waiting(user, "--plan", "errors.yaml", "--log", "mine.log", "--match", "ERROR")
	user.OK("wait", "--plan", "errors.yaml", "--log", "other.log", "--match", "ERROR")
	awaitEvents(t, s, `data.path=="mine.log"`, 2)
	stillWaits(t, user, s, id)
	user.Write("mine.log", "the log was emptied, and has grown past its old end\nERROR 3\n")
	mine.Wait().Exits(0).Prints("ERROR 1", "ERROR 3")

	// A file is in no partition, and the plan is in use as a trigger too.
	const gate = `{"triggerId": "gate", "events": [{"id": "a", "event": "built"}, {"id": "b", "event": "tested"}],
		"pattern": {"partitionBy": ["sha"], "root": {"kind": "sequence", "children": ["a", "b"]}}, "target": {"runtime": "agent", "kind": "task", "id": "1"}}`
	create(user, gate)
	w, id := waiting(user, "--plan", user.Write("gate.json", gate), "--file", "gate.json")
	user.OK("emit", "built", `{"sha": "1"}`)
	user.OK("emit", "tested", `{"sha": "2"}`)
	stillWaits(t, user, s, id)
	user.OK("emit", "tested", `{"sha": "1"}`)
	w.Wait().Exits(0)
	equal(t, "the wake that is left", awaitWakes(t, s, wake.Queued, 1)[0].Get("triggerId").Str, "gate")
}

func TestWaitRefusesWhatItWouldIgnore(t *testing.T) {
	user, _ := served(t)
	for phrase, args := range map[string][]string{
		"nothing to wait for": {"--timeout", "1s"},
		"name the event":      {"--if", "true", "--file", "a"},
		"/events/0/if":        {"e", "--if", "data.n =="},
		"is empty":            {"e", "--file", ""},
		"needs match":         {"--log", "a"},
		"RE2":                 {"--log", "a", "--match", "("},
		"65535":               {"--port", "70000"},
		"--green needs --pr":  {"e", "--green"},
		"give no condition":   {"--attach", "x", "--timeout", "1s"},
		"git repository":      {"--git-ref", "main"},
		"--repo":              {"--pr", "1"},
	} {
		user.Run(append([]string{"wait"}, args...)...).Exits(2, phrase)
	}
}

func TestARevokedTokenGetsNoWakeFromItsLongPoll(t *testing.T) {
	user, s := served(t)
	token := s.Call(http.StatusCreated, http.MethodPost, "/v1/tokens", `{"scope": "default", "owner": "ann"}`)
	ann := user.With("ROUSE_TOKEN=" + token.Get("token").Str)
	create(ann, onEach("builds", "build.done"))
	watcher := ann.Start("watch", "--ack")
	w, _ := waiting(ann, "build.done")
	user.OK("token", "revoke", token.Get("tokenId").Str)
	user.OK("emit", "build.done")
	equal(t, "what was printed", w.Wait().Exits(1).Stdout+watcher.Wait().Exits(1).Stdout, "")
	user.OK("watch", "--ack", "--count", "1").Prints("builds")
}

func TestWatchTakesOnlyWhatItNames(t *testing.T) {
	user, s := served(t)
	create(user, onEach("first", "go"))
	create(user, onEach("second", "go2"))
	create(user, `{"triggerId": "each", "events": [{"id": "e", "event": "job"}], "continuation": {"context": {"n": 1}},
		"target": {"runtime": "jobs", "kind": "task", "idFrom": "e.data.id"}}`)
	user.OK("emit", "go")
	user.OK("emit", "go2")
	for _, id := range []string{"a", "a", "b", "c"} {
		user.OK("emit", "job", `{"id": "`+id+`"}`)
	}
	awaitWakes(t, s, wake.Queued, 6)
	equal(t, "the trigger", user.OK("watch", "--trigger", "second", "--ack", "--count", "1", "--json").Get("trigger.triggerId").Str, "second")
	user.OK("watch", "--target", "task/c", "--count", "1", "--exec", `echo "$ROUSE_TARGET_ID $ROUSE_OUTCOME $ROUSE_CONTEXT"`).Prints(`c matched {"n":1}`)

	// The first for a ends only once b has run, which overtakes the second for a.
	user.OK("watch", "--runtime", "jobs", "--concurrency", "3", "--count", "3", "--exec",
		`while [ $ROUSE_TARGET_ID = a ] && [ ! -s order ]; do sleep 0.05; done; echo $ROUSE_TARGET_ID >> order`)
	equal(t, "the order", user.Read("order"), "b\na\na\n")
	equal(t, "the wake that is left", awaitWakes(t, s, wake.Queued, 1)[0].Get("triggerId").Str, "first")
}
