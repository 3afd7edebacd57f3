package acceptance

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"testing"
	"time"
)

// formats follows attributes and a trace from a binary CloudEvent, through a derived event, to a wake.
func (p Platform) formats(t *testing.T) {
	const traceparent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	s := p.start(t)
	agent := s.Agent("agent")
	s.CreateTrigger(`{"events": [{"event": "file.made", "serverId": "cloudevents:/files", "if": "event.attributes.subject == 'reports'"}],
		"derivedEvent": {"name": "report.made", "contractVersion": "1"}}`)
	s.CreateTrigger(`{"events": [{"event": "Scan Done"}, {"event": "report.made", "serverId": "rouse:derived"}], ` + toAgent + `}`)

	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(`{"id": "scan", "detail-type": "Scan Done", "source": "aws.guardduty", "detail": {}}`)) // Close reports a failure.
	must(t, w.Close())
	s.With("Content-Encoding", "gzip").Emit(zipped.Bytes())
	s.Advance(time.Second)
	files := s.With("ce-specversion", "1.0").With("ce-source", "/files").With("ce-type", "file.made").With("Content-Type", "application/json")
	files.With("ce-id", "1").With("ce-subject", "photos").Emit(`{"name": "cat.png"}`)
	files.With("ce-id", "1").With("ce-subject", "reports").With("ce-source", "/drafts").Emit(`{"name": "draft.pdf"}`)
	s.Settle()
	WantWoken(t, agent)
	files.With("ce-id", "2").With("ce-subject", "reports").With("traceparent", traceparent).Emit(`{"name": "report.pdf"}`)
	s.Settle()

	wakes := agent.Wakes()
	if len(wakes) != 1 || wakes[0].Header.Get("traceparent") != traceparent {
		t.Fatalf("want one wake with the trace in its header, got %s", wakes)
	}
	wantAnswer(t, s.Get("/v1/wakes/"+wakes[0].ID).Want(http.StatusOK), "traceparent", traceparent, "evidence.0.attributes.source", "aws.guardduty")

	sender, body := s.Source("shop", "standard-webhooks"), []byte(`{"type": "paid"}`)
	sender.SignStandard("m1", s.Now(), body).With("traceparent", traceparent).Post(sender.URL, body).Want(http.StatusAccepted)
	s.Settle()
	wantAnswer(t, s.Get("/v1/events?name=paid").Want(http.StatusOK), "items.0.attributes.traceparent", traceparent)
	wantAnswer(t, s.Get("/v1/events?name=file.made").Want(http.StatusOK), "items.0.data.name", "report.pdf", "items.0.attributes.subject", "reports",
		"items.0.traceId", "4bf92f3577b34da6a3ce929d0e0e4736")
}
