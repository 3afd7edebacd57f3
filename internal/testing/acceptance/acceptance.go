// Package acceptance holds the whole service to its promises: on real input, and
// in the ways in which systems of this kind fail. Its scenarios are written once.
// Its own tests run them on the local service, and the module e2e on the Lambda
// functions: under a controlled clock, and as a [Deployment] under the real one.
package acceptance

import (
	"testing"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

// Control is a test's hold on a service's time and background work.
type Control interface {
	Now() time.Time
	// Skip settles unless work is paused or stopped, and then moves the clock on by d in one step.
	Skip(d time.Duration)
	// Settle returns once all that is due at the clock's time has been done.
	Settle()
	// Advance is Skip and Settle.
	Advance(d time.Duration)
	// PauseWork leaves messages and jobs waiting until ResumeWork, while requests are still answered.
	PauseWork()
	ResumeWork()
	// Stop ends every process, and Restart carries on with new ones.
	Stop()
	Restart()
	// Store opens a scope's data directly.
	Store(scope string) backend.Store
}

// Service is a running Rouse. Its own requests are the operator's.
type Service struct {
	service.Client
	Control
	// Race resumes work, and settles. The lane goes to a worker that stalls at its call number first, and is given
	// up for dead. Another takes over, and stalls at its call number then. The first goes on to its end, and so does
	// the second. Race reports whether each made as many calls as that.
	Race func(first, then int) (reached [2]bool)
}

// Platform is a way to run Rouse.
type Platform struct {
	// Start runs an empty service, with its clock at a time, until the test ends.
	Start func(t *testing.T, at time.Time) Service
	// Precision is how soon after a deadline it is acted on.
	Precision time.Duration
	// BacklogDelay is for how long the last messages of a lane that was far behind may be held back.
	BacklogDelay time.Duration
	// Shrink divides the numbers of events, keys and triggers. It is at least 1.
	Shrink int
	// Stride is 1 to try each interleaving of two workers, 2 for every second call of each, and so on.
	Stride int
	// RealClock is set for a [Deployment]. Scenarios then wait for minutes in place of hours, and some are skipped.
	RealClock bool
}

// Run plays every scenario, side by side. TestMain must call binary.Main.
func Run(t *testing.T, p Platform) {
	for name, scenario := range map[string]func(*testing.T){
		"the release gate wakes once":                        p.releaseGate,
		"the console's routes":                               p.console,
		"trigger cases":                                      p.triggerCases,
		"attributes and a trace reach the wake":              p.formats,
		"an event right after creation is seen":              p.eventAfterCreation,
		"since sees an event that beat the trigger":          p.eventBeforeCreation,
		"a wait reads its wake, and no claim takes it":       p.waitForAWake,
		"an absence waits for the queue":                     p.absenceBehindQueue,
		"an absence waits for an MCP server":                 p.absenceOverMCP,
		"an absence waits for GitHub":                        p.absenceOverGitHub,
		"an absence waits for a polled URL":                  p.absenceOverHTTP,
		"a flood is refused in its own scope":                p.floods,
		"both halves arrive while a dead worker runs":        p.bothHalves,
		"a restart keeps the clock":                          p.restart,
		"the clocks change":                                  p.clocksChange,
		"a cron schedule fires once a day":                   p.cronAcrossChanges,
		"a day passes with no approval":                      p.nothingComes,
		"derived events lead to a rollout":                   p.rollout,
		"signatures cover the bytes that were sent":          p.signedBytes,
		"webhook senders are verified and answered":          p.webhookSenders,
		"a bad message stops only itself":                    p.badMessage,
		"a hanging endpoint delays only its own":             p.hangingEndpoint,
		"keys that never come back":                          p.silentKeys,
		"the author's own limits stop a loop":                p.boundedLoop,
		"the wake budget stops a loop":                       p.endlessLoop,
		"held wakes go on in order":                          p.heldInOrder,
		"a cycle of derived events is refused":               p.derivedCycle,
		"the audit log links what every stage did":           p.auditLog,
		"an agent uses the MCP tools, and a person approves": p.agentTools,
		"subscribers get firings and declared events":        p.subscribers,
		"the agenda keeps time, and joins another source":    p.agendaJoin,
		"the agenda takes more than one commit holds":        p.largeAgenda,
		"a filter that can never match":                      p.neverMatches,
		"an owner's runtime gets only their wakes":           p.privateRuntime,
		"a token can expire and be limited":                  p.limitedTokens,
		"racing creations keep to the quota":                 p.racingCreations,
		"rewording a trigger keeps its deadlines":            p.rewordingKeepsRuns,
		"a change lists the deadlines that it discards":      p.discardsAreListed,
		"a wait of 200 days keeps its evidence":              p.longWait,
		"a loss is in the status and the next wake":          p.lossesAreLoud,
		"only its source satisfies a clause":                 p.onlyTheSourceApproves,
		"since stops at the start of the log":                p.sinceStopsAtTheLog,
		"a calendar is imported again, and removed":          p.agendaCalendars,
		"a digest lists all its events":                      p.digest,
		"a backlog changes no firing":                        p.producerInABacklog,
		"a wake says how the wait ended":                     p.outcomes,
		"each target from a field has a queue":               p.wakesPerTarget,
		"an applied trigger completes once":                  p.appliedOnce,
		"a runtime calls a keyed API with its own body":      p.keyedAPI,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t)
		})
	}
}

func (p Platform) start(t *testing.T) Service {
	t.Helper()
	return p.Start(t, service.Epoch)
}

// size shrinks a number, but not below what the scenario needs to mean anything.
func (p Platform) size(full, least int) int { return max(full/p.Shrink, least) }
