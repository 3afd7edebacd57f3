package github

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/platform/mcpclient"
	"github.com/rouse/rouse/internal/state/lane"
)

const mergedEvent = "github.pr.merged"

// reader finds the events of one name.
type reader struct {
	read func(*repository)
	// subject lists the fields that a polled payload shares with the webhook's for the same happening.
	subject string
	// date is the field of the webhook's payload that tells apart the happenings of one subject. It may date an earlier happening.
	date string
}

const (
	happensOnce = ""
	pullUpdated = "pull_request.updated_at"
)

var readers = map[string]reader{
	"github.pull_request.opened":                 {(*repository).readOpened, "number", happensOnce},
	"github.pull_request.synchronize":            {(*repository).readSynchronized, "number after", pullUpdated},
	"github.pull_request.closed":                 {(*repository).readPullEvents, "number", "pull_request.closed_at"},
	mergedEvent:                                  {(*repository).readPullEvents, "number", happensOnce},
	"github.pull_request.reopened":               {(*repository).readPullEvents, "number", pullUpdated},
	"github.pull_request.ready_for_review":       {(*repository).readPullEvents, "number", pullUpdated},
	"github.pull_request.converted_to_draft":     {(*repository).readPullEvents, "number", pullUpdated},
	"github.pull_request.labeled":                {(*repository).readPullEvents, "number label.name", pullUpdated},
	"github.pull_request.unlabeled":              {(*repository).readPullEvents, "number label.name", pullUpdated},
	"github.pull_request.assigned":               {(*repository).readPullEvents, "number assignee.login", pullUpdated},
	"github.pull_request.unassigned":             {(*repository).readPullEvents, "number assignee.login", pullUpdated},
	"github.pull_request.review_requested":       {(*repository).readPullEvents, "number requested_reviewer.login requested_team.slug", pullUpdated},
	"github.pull_request.review_request_removed": {(*repository).readPullEvents, "number requested_reviewer.login requested_team.slug", pullUpdated},
	"github.pull_request_review.submitted":       {(*repository).readReviews, "review.id", happensOnce},
	"github.pull_request_review.dismissed":       {(*repository).readDismissals, "review.id", happensOnce},
	"github.pull_request_review_comment.created": {(*repository).readReviewComments, "comment.id", happensOnce},
	"github.issue_comment.created":               {(*repository).readComments, "comment.id", happensOnce},
	"github.issue_comment.edited":                {(*repository).readComments, "comment.id", "comment.updated_at"},
	"github.check_run.completed":                 {(*repository).readCheckRuns, "check_run.id", "check_run.completed_at"},
	"github.check_suite.completed":               {(*repository).readCheckSuites, "check_suite.id", "check_suite.updated_at"},
	"github.status":                              {(*repository).readStatuses, "id", happensOnce},
	"github.workflow_run.requested":              {(*repository).readWorkflowRuns, "workflow_run.id", happensOnce},
	"github.workflow_run.completed":              {(*repository).readWorkflowRuns, "workflow_run.id workflow_run.run_attempt", happensOnce},
	"github.push":                                {(*repository).readPushes, "ref after", "repository.pushed_at"},
	"github.release.published":                   {(*repository).readReleases, "release.id", "release.published_at"},
}

// webhookName returns the name of the delivery that brings an event.
func webhookName(event string) string {
	if event == mergedEvent {
		return "github.pull_request.closed"
	}
	return event
}

// EventTypes returns the events that can be polled.
func EventTypes() []mcpclient.EventType {
	types := []mcpclient.EventType{{
		Name: StatusEvent, InputSchema: json.RawMessage(statusArguments),
		Description: "The state of a pull request, with green and approved: at first as it is, and then after each change.",
	}}
	for _, name := range slices.Sorted(maps.Keys(readers)) {
		types = append(types, mcpclient.EventType{Name: name, InputSchema: json.RawMessage(`{"type": "object", "additionalProperties": false}`)})
	}
	return types
}

// Subject stands for what an event is about, whether it was polled or delivered. Events that repeat, such as
// the closing of one pull request, share a subject. It is empty for an event that cannot come both ways.
func Subject(e lane.Event) string {
	reader, ok := readers[e.Name]
	if !ok {
		return ""
	}
	parts := []string{e.Name, strings.ToLower(gjson.GetBytes(e.Data, "repository.full_name").Str)}
	for _, field := range gjson.GetManyBytes(e.Data, strings.Fields(reader.subject)...) {
		parts = append(parts, field.String())
	}
	return kv.Digest(parts...)
}

// Earliest returns the earliest time at which an event can have happened, given that it had happened by latest.
// It returns zero if the time does not tell the event from others with its Subject. Times are in Unix milliseconds.
func Earliest(e lane.Event, latest int64) int64 {
	field := readers[e.Name].date
	date := gjson.GetBytes(e.Data, field)
	switch {
	case field == happensOnce:
		return 0
	case WasPolled(e) && strings.HasPrefix(gjson.GetBytes(e.Data, "ref").Str, "refs/tags/"): // The API gives no time for it.
		return 0
	case WasPolled(e):
		return latest
	case date.Type == gjson.Number: // A push has seconds.
		return min(date.Int()*1000, latest)
	case !date.Time().IsZero():
		return min(date.Time().UnixMilli(), latest)
	default:
		return latest
	}
}

// WasPolled tells a polled event from a delivered one.
func WasPolled(e lane.Event) bool { return strings.HasPrefix(e.ID, polledPrefix) }
