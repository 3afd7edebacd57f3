package explain

import "testing"

func TestOnlyAMisspeltNameIsSimilar(t *testing.T) {
	for _, c := range []struct {
		name, seen string
		want       bool
	}{
		{"deploy.finshed", "deploy.finished", true},
		{"Deploy.Finished", "deploy.finished", true},
		{"deploy_finished", "deploy.finished", true},
		{"deployment.finished", "deploy.finished", true},
		{"deploy.finished", "build.finished", false},
		{"pull_request.merged", "pull_request.closed", false},
	} {
		if got := similar(c.name, []string{c.seen}) != ""; got != c.want {
			t.Errorf("%s is like %s: got %t", c.name, c.seen, got)
		}
	}
}
