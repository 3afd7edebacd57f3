package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/rouse/rouse/internal/cli/kit"
	"github.com/rouse/rouse/internal/platform/egress"
	"github.com/rouse/rouse/internal/service/archive"
)

// reportMove says what has been imported, and what the user must still do.
func (a *app) reportMove(ctx context.Context, into location, counts archive.Counts) error {
	ties, err := archive.Survey(ctx, into.store, into.url, into.deployed)
	if err != nil {
		a.Notef("All is imported, but its sources and runtimes could not be listed; check their addresses: %v", err)
	}
	ties.Runtimes = slices.DeleteFunc(ties.Runtimes, func(runtime archive.Tie) bool {
		return runtime.Grant == "" && (!into.deployed || egress.Policy{}.CheckURL(runtime.URL) == nil)
	})
	report := struct {
		archive.Counts
		archive.Ties
		URL string `json:"url,omitzero"`
	}{counts, ties, into.url}
	return a.Result(report, func() {
		a.Sayf("Imported %s into %s.", describeCounts(counts), into.name)
		a.Sayf("If the original still runs, stop it: both would wake your agents, and each would miss the other's events.")
		if into.deployed {
			a.Sayf(`Send events to %s from now on. Tokens from "rouse token create" work there; in place of the operator's, use "rouse login".`, into.url)
		}
		kit.Subtable(a.App, "If the service's address has changed, give these sources' senders the new one; the secrets are the same",
			[]string{"SCOPE", "SOURCE", "URL"}, ties.Sources, tieRow)
		kit.Subtable(a.App, `These runtimes may be out of reach from here; "rouse runtime put" changes one, and "rouse runtime delete" leaves its wakes to "rouse watch"`,
			[]string{"SCOPE", "RUNTIME", "ADDRESS"}, ties.Runtimes, tieRow)
	})
}

func tieRow(t archive.Tie) []string {
	return []string{t.Scope, t.Name, cmp.Or(t.URL, "grant "+t.Grant)}
}
