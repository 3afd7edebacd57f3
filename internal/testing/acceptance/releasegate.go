package acceptance

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/testing/testkit"
)

// ReleaseGate wakes the agent once a pull request is merged, a deploy succeeds, and no app.error follows for a time.
func ReleaseGate(id string, number int64, quiet time.Duration) string {
	return fmt.Sprintf(`{"triggerId": %q, %s, "lifecycle": {"oneShot": true},
		"events": [
			{"id": "merge", "event": "github.pr.merged", "where": [{"path": "number", "op": "eq", "value": %d}]},
			{"id": "deploy", "event": "github.deployment_status.created", "where": [{"path": "deployment_status.state", "op": "eq", "value": "success"}]},
			{"id": "error", "event": "app.error"}],
		"eventTime": {"allowedLatenessMs": 0},
		"pattern": {"root": {"kind": "absence", "id": "quiet", "ref": "error", "afterRef": "deploy", "forMs": %d,
			"child": {"kind": "sequence", "contiguity": "followedByAny", "children": [{"kind": "event", "ref": "merge"}, {"kind": "event", "ref": "deploy"}]}}}}`,
		id, WakeAgent, number, quiet.Milliseconds())
}

// GitHub is the payloads of a release.
type GitHub struct {
	// Number is the pull request's.
	Number int64
	// Closed and Merged are for the event pull_request, and the others for deployment_status.
	Closed, Merged, UnderWay, Deployed []byte
}

// briefGitHub has only the fields that the gate reads.
var briefGitHub = GitHub{
	Number:   1,
	Closed:   []byte(`{"action": "closed", "number": 1, "pull_request": {"merged": false}}`),
	Merged:   []byte(`{"action": "closed", "number": 1, "pull_request": {"merged": true}}`),
	UnderWay: []byte(`{"action": "created", "deployment_status": {"state": "in_progress"}}`),
	Deployed: []byte(`{"action": "created", "deployment_status": {"state": "success"}}`),
}

// LoadGitHub reads GitHub's own samples, which are third-party data.
func LoadGitHub(t *testing.T) GitHub {
	t.Helper()
	payload := func(name string) []byte {
		content, err := os.ReadFile(testkit.SharedData(t, "github/"+name+".json"))
		must(t, err)
		return content
	}
	closed := payload("pull_request.closed")
	// The sample was closed without a merge.
	flag := gjson.GetBytes(closed, "pull_request.merged")
	return GitHub{
		Number: gjson.GetBytes(closed, "number").Int(), Closed: closed,
		Merged:   slices.Concat(closed[:flag.Index], []byte("true"), closed[flag.Index+len(flag.Raw):]),
		UnderWay: payload("deployment_status.in_progress"), Deployed: payload("deployment_status.success"),
	}
}

func (p Platform) releaseGate(t *testing.T) {
	gitHub := briefGitHub // Whoever tries a deployment need not have the samples.
	if !p.RealClock {
		gitHub = LoadGitHub(t)
	}
	quiet, step := p.span(10*time.Minute, 2*time.Minute), p.span(time.Minute, time.Second)
	s := p.start(t)
	agent, hook := s.Agent("agent"), s.Source("github", "github")
	s.CreateTrigger(ReleaseGate("gate", gitHub.Number, quiet))
	deliver := func(event, delivery string, payload []byte) {
		t.Helper()
		hook.GitHub(event, delivery, payload).Want(http.StatusAccepted)
		s.Advance(step)
	}
	deliver("pull_request", "closed", gitHub.Closed)
	deliver("deployment_status", "too-early", gitHub.Deployed)
	deliver("pull_request", "merged", gitHub.Merged)
	deliver("deployment_status", "under-way", gitHub.UnderWay)
	deliver("deployment_status", "spoilt", gitHub.Deployed)
	s.Emit(`{"name": "app.error"}`)
	s.Advance(step)
	due := s.arrivalOf(t, func() { hook.GitHub("deployment_status", "deployed", gitHub.Deployed).Want(http.StatusAccepted) }).Add(quiet)
	s.Advance(step)
	s.Restart()
	deliver("pull_request", "merged", gitHub.Merged)
	deliver("deployment_status", "deployed", gitHub.Deployed)

	s.advanceTo(p.justBy(due))
	WantWoken(t, agent)
	s.advanceTo(due.Add(p.Precision))
	const evidence = "merged:github.pr.merged deployed:github.deployment_status.created"
	WantWoken(t, agent, evidence)
	s.Advance(p.span(time.Hour, quiet))
	WantWoken(t, agent, evidence)

	wake := s.Get("/v1/wakes/" + agent.Wakes()[0].ID)
	if !wake.Get("wake.matchedAt").Time().Equal(due) || wake.Get("wake.status").Str != "delivered" ||
		!wake.Get("evidence.0.data.pull_request.merged").Bool() || s.Get("/v1/triggers/gate").Get("status").Str != "completed" {
		t.Errorf("the wake was due at %s, and is %.2000s", due, wake.Body)
	}
}
