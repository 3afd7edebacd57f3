package stack

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// memoryMB returns what the template gives the function.
func (f *function) memoryMB() int {
	const variable = "AWS_LAMBDA_FUNCTION_MEMORY_SIZE="
	i := slices.IndexFunc(f.env, func(setting string) bool { return strings.HasPrefix(setting, variable) })
	mb, _ := strconv.Atoi(f.env[i][len(variable):]) // The harness wrote it.
	return mb
}

// checkMemory notes the most that a process has held. It learns nothing where there is no /proc. The caller holds the lock.
func (s *Stack) checkMemory(in *instance) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", in.command.Process.Pid))
	found := highWaterMark.FindSubmatch(status)
	if found == nil {
		return
	}
	f := in.function
	kb, _ := strconv.Atoi(string(found[1])) // The pattern takes only digits.
	f.peakMB = max(f.peakMB, kb>>10)
	if f.peakMB > f.memoryMB() {
		s.faultf("%s has used more than its %d MB", f.name, f.memoryMB())
	}
}

// PeakMemory returns, by function, the most megabytes that one of its processes has held.
func (s *Stack) PeakMemory() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	peaks := map[string]int{}
	for _, f := range s.functions {
		peaks[f.name] = f.peakMB
	}
	return peaks
}

// checkMemorySizes notes a function that a new account would refuse to create.
func (s *Stack) checkMemorySizes() {
	for _, f := range s.functions {
		if f.memoryMB() > newAccountMemoryMB {
			s.faultf("%s asks for %d MB, and a new account may allow only %d", f.name, f.memoryMB(), newAccountMemoryMB)
		}
	}
}
