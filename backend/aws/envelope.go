package aws

import (
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/rouse/rouse/backend"
)

// envelopeFormat covers the bodies of SQS messages.
const envelopeFormat = 1

// envelope is the body of an SQS message: a lane's message, or word of a job.
type envelope struct {
	Format int     `json:"format"`
	Scope  escaped `json:"scope"`

	Lane escaped `json:"lane,omitzero"`
	Body []byte  `json:"body,omitzero"`
	// AcceptedAt is set only by Load, and on a dead letter that is sent again. For other messages SQS has the time.
	AcceptedAt int64 `json:"acceptedAt,omitzero"`
	// Barrier names the export or overflow for which this was sent. It is then no message for the handler.
	Barrier string `json:"barrier,omitzero"`

	Job escaped `json:"job,omitzero"`
	// Failures is how often the job had failed when this was sent.
	Failures int64 `json:"failures,omitzero"`
	// Unstored is the rest of a job that has no item, whose body is then Body.
	Unstored *unstoredJob `json:"unstored,omitzero"`
}

type unstoredJob struct {
	Kind  escaped `json:"kind"`
	Group escaped `json:"group,omitzero"`
	At    int64   `json:"at,omitzero"`
}

// envelope returns the message that has j run.
func (j *storedJob) envelope() envelope {
	e := envelope{Scope: escaped(j.scope), Job: escaped(j.ID), Failures: j.failures}
	if j.Role == backend.BestEffort {
		e.Unstored, e.Body = &unstoredJob{escaped(j.Kind), escaped(j.Group), millis(j.At)}, j.Body
	}
	return e
}

// unstored returns the job that e holds whole.
func (e envelope) unstored() backend.Job {
	u := e.Unstored
	return backend.Job{ID: string(e.Job), Kind: string(u.Kind), Group: string(u.Group), At: fromMillis(u.At), Body: e.Body, Role: backend.BestEffort}
}

func (e envelope) encode() *string {
	e.Format = envelopeFormat
	body, _ := json.Marshal(e) // No field can fail.
	return new(string(body))
}

func decodeEnvelope(body string) (e envelope, err error) {
	if err := json.Unmarshal([]byte(body), &e); err != nil {
		return e, fmt.Errorf("the message was not sent by Rouse: %w", err)
	}
	if e.Format != envelopeFormat {
		return e, fmt.Errorf("the message has format %d, and this version of Rouse reads %d", e.Format, envelopeFormat)
	}
	return e, nil
}

// escaped is text that travels as ASCII, since SQS refuses some characters that JSON leaves as they are.
type escaped string

func (e escaped) MarshalText() ([]byte, error) { return []byte(url.PathEscape(string(e))), nil }

func (e *escaped) UnmarshalText(text []byte) error {
	plain, err := url.PathUnescape(string(text))
	*e = escaped(plain)
	return err
}
