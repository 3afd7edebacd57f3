//go:build unix

package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/testing/testkit/binary"
)

// untilReleased is a command that runs until the test makes the file "released", or its folder goes.
const untilReleased = `echo "$ROUSE_WAKE_ID" >> started; echo working; while [ -e started ] && [ ! -e released ]; do sleep 0.1; done`

// oneWakeWaits returns a service on which a wake for the runtime "agent" waits, and that wake's ID.
func oneWakeWaits(t *testing.T) (binary.User, *binary.Service, string) {
	t.Helper()
	user, s := served(t)
	create(user, onEach("builds", "build.done"))
	user.OK("emit", "build.done")
	return user, s, awaitWakes(t, s, wake.Queued, 1)[0].Get("wakeId").Str
}

func TestWatchPassesAWakeAsDataAndResumes(t *testing.T) {
	user, s := served(t)
	const text = `$(touch ran); 'x' "y" ` + "`touch ran`"
	create(user, strings.Replace(onEach("builds", "build.done"), "Look at it.", strings.ReplaceAll(text, `"`, `\"`), 1))
	user.OK("emit", "build.done", `{"n": 9007199254740993}`)
	user.OK("emit", "build.done", `{"n": 2}`)
	wakes := awaitWakes(t, s, wake.Queued, 2)

	const record = `cat > envelope; printf '%s\n' "$#" "$ROUSE_WAKE_ID" "$ROUSE_TRIGGER_ID" "$ROUSE_RUNTIME/$ROUSE_TARGET_KIND/$ROUSE_TARGET_ID" "$ROUSE_WAKE_TEXT"`
	for i, n := range []string{"9007199254740993", "2"} {
		result := user.OK("watch", "--runtime", "agent", "--count", "1", "--exec", record)
		equal(t, "what the command saw", result.Stdout, "0\n"+wakes[1-i].Get("wakeId").Str+"\nbuilds\nagent/task/t1\n"+text+"\n")
		equal(t, "the evidence", gjson.Get(user.Read("envelope"), "evidence.0.data.n").Raw, n)
		awaitWakes(t, s, wake.Delivered, i+1)
	}
	if _, err := os.Stat(filepath.Join(user.Dir, "ran")); err == nil {
		t.Error("the instruction was run by the shell")
	}
}

func TestAUsersCommandGetsNoneOfTheServicesSecrets(t *testing.T) {
	user, s, _ := oneWakeWaits(t)
	user = user.With("ROUSE_URL="+s.URL, "ROUSE_TOKEN="+s.Token, "OPENAI_API_KEY=the user's", "PGPASSWORD=hidden",
		"ROUSE_SECRET_KEY=hidden", "ROUSE_OLD_SECRET_KEY=hidden", "ROUSE_MODEL_KEY=hidden")
	onDatabase := user.With("ROUSE_DATABASE=postgres://rouse:hidden@db.invalid/rouse")
	onDatabase.OK("watch", "--count", "1", "--exec", "env > exec")
	onDatabase.OK("wait", "--until", "env > until")
	for _, name := range []string{"exec", "until"} {
		got := user.Read(name)
		if strings.Contains(got, "hidden") || !strings.Contains(got, "the user's") || !strings.Contains(got, s.Token) {
			t.Errorf("--%s ran with\n%s", name, got)
		}
	}
	user.OK("wait", "--until", "env > own")
	equal(t, "with no database, the password is the user's", strings.Contains(user.Read("own"), "PGPASSWORD=hidden"), true)
}

func TestAFailedCommandGetsItsWakeAgain(t *testing.T) {
	user, s, id := oneWakeWaits(t)
	user.Run("watch", "--count", "1", "--exec", "exit 3").Exits(1, id, "exit status 3", "next attempt")
	user.OK("watch", "--count", "1", "--exec", "echo $ROUSE_WAKE_ID").Prints(id)
	equal(t, "attempts", awaitWakes(t, s, wake.Delivered, 1)[0].Get("attemptCount").Int(), 2)
	user.OK("wake", "show", id).Prints("exit status 3", "delivered")
}

func TestTimeoutStopsACommandWithItsChildren(t *testing.T) {
	user, s, _ := oneWakeWaits(t)
	// The child holds the pipe open, so cat ends only when it does. The shell's exit 0 must not count.
	output := shell(t, user, `rouse watch --count 1 --timeout 1s --exec 'trap "exit 0" TERM; (sleep 60; echo survived) & wait' | cat`)
	if !strings.Contains(output, "stopped after 1s") || strings.Contains(output, "survived") {
		t.Errorf("the command was not stopped:\n%s", output)
	}
	equal(t, "attempts", awaitWakes(t, s, wake.Queued, 1)[0].Get("attemptCount").Int(), 1)
}

func TestAStoppedWatcherGivesItsWakeBack(t *testing.T) {
	user, s, id := oneWakeWaits(t)
	watcher := user.Start("watch", "--exec", untilReleased)
	watcher.Await("working")
	watcher.Stop().Exits(0, "given back")
	equal(t, "the next claim", s.Call(http.StatusOK, http.MethodPost, "/v1/wakes/claim", "").Get("wakeId").Str, id)
}

// One test has all that waits for a lease to run out, since that takes real time.
func TestALeaseLastsAsLongAsItsWatcher(t *testing.T) {
	user, s := served(t)
	watchers, ids := map[string]*binary.Process{}, map[string]string{}
	for _, runtime := range []string{"slow", "frozen", "killed"} {
		create(user, strings.Replace(onEach(runtime, runtime), `"agent"`, `"`+runtime+`"`, 1))
		user.OK("emit", runtime)
		watchers[runtime] = user.Start("watch", "--runtime", runtime, "--count", "1", "--exec", untilReleased)
		watchers[runtime].Await("working")
		ids[runtime] = lines(user.Read("started"))[len(ids)]
	}
	watchers["frozen"].Signal(syscall.SIGSTOP)
	watchers["killed"].Kill()

	successor := user.OK("watch", "--count", "2", "--exec", "echo $ROUSE_WAKE_ID")
	successor.Prints(ids["frozen"], ids["killed"])
	// The slow one's lease is the oldest, so only its renewals hold it.
	s.Call(http.StatusNoContent, http.MethodPost, "/v1/wakes/claim", "")

	watchers["frozen"].Signal(syscall.SIGCONT)
	watchers["frozen"].Wait().Exits(1, "passed to another watcher")
	user.Write("released", "")
	watchers["slow"].Wait().Exits(0, "delivered")
	awaitWakes(t, s, wake.Delivered, 3)
}

func TestWatchSurvivesARestartOfTheService(t *testing.T) {
	user, s, id := oneWakeWaits(t)
	watcher := user.Start("watch", "--count", "2", "--exec", untilReleased)
	watcher.Await("working")
	s.Kill()
	decoy := user.Serve() // For a while it is the only local service.
	user.Write("released", "")
	watcher.Await("Waiting for the service")

	s.Move()
	decoy.Kill()
	user.OK("emit", "build.done")
	watcher.Wait().Exits(0, "The service is back")
	started := lines(user.Read("started"))
	if len(started) != 2 || started[0] != id || started[1] == id {
		t.Errorf("the command ran for %v, want once for each of two wakes", started)
	}
	awaitWakes(t, s, wake.Delivered, 2)
}

func TestPrintingAcknowledgesOnlyWithAck(t *testing.T) {
	user, s, id := oneWakeWaits(t)
	watcher := user.Start("watch", "--count", "2")
	watcher.Await(id)
	user.OK("emit", "build.done")
	newest := awaitWakes(t, s, wake.Queued, 2)[0].Get("wakeId").Str
	equal(t, "lines printed", len(lines(watcher.Wait().Exits(0).Prints(newest, "agent/task/t1", "Look at it.").Stdout)), 2)
	awaitWakes(t, s, wake.Queued, 2)

	equal(t, "the wake", user.OK("watch", "--ack", "--count", "1", "--json").Get("wake.wakeId").Str, id)
	awaitWakes(t, s, wake.Delivered, 1)
	user.Run("watch", "--runtime", "another", "--count", "1", "--timeout", "300ms").Exits(1, "0 of 1 wake")
}

func TestWatchRefusesWhatWouldLoseWakes(t *testing.T) {
	user, s, _ := oneWakeWaits(t)
	user.Run("watch", "--exec", " ").Exits(2, "--exec is empty")
	user.Run("watch", "--runtime", "", "--ack").Exits(2, "--runtime is empty")
	user.With("ROUSE_TOKEN=wrong").Run("watch", "--ack").Exits(1, "ROUSE_TOKEN")
	// Standard output cannot be written.
	if output := shell(t, user, "! rouse watch --ack 1</dev/null"); !strings.Contains(output, "given back") {
		t.Errorf("the wake was not given back:\n%s", output)
	}
	awaitWakes(t, s, wake.Queued, 1)
}
