package explain

import (
	"slices"
	"strings"

	"github.com/rouse/rouse/core/wording"
)

// similar returns the candidate of which a dotted name is likely to be a misspelling, if there is one.
func similar(name string, candidates []string) string {
	nearest, likely := wording.Nearest(name, candidates)
	if !likely {
		return ""
	}
	// A long part in common does not make build.finished a slip for deploy.finished.
	mine, theirs := partsBeyond(name, nearest), partsBeyond(nearest, name)
	if _, alike := wording.Nearest(mine, []string{theirs}); alike || strings.Contains(mine, theirs) || strings.Contains(theirs, mine) {
		return nearest
	}
	return ""
}

// partsBeyond returns name without the parts that other has too.
func partsBeyond(name, other string) string {
	shared := strings.Split(other, ".")
	return strings.Join(slices.DeleteFunc(strings.Split(name, "."), func(part string) bool { return slices.Contains(shared, part) }), ".")
}
