package gctune

import "testing"

func TestOnlyASmallHeapOfPointersGetsMoreRoom(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		name          string
		live, scanned uint64
		want          int
	}{
		{"before the first collection", 0, 3 * mib, 100},
		{"small objects", 20 * mib, 20 * mib, 400},
		{"up to the bound", 48 * mib, 40 * mib, 200},
		{"large buffers", 40 * mib, 5 * mib, 100},
		{"a large heap", 400 * mib, 400 * mib, 100},
	} {
		if got := percent(c.live, c.scanned); got != c.want {
			t.Errorf("%s: GOGC is %d, want %d", c.name, got, c.want)
		}
	}
}
