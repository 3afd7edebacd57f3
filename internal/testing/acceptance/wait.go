package acceptance

import (
	"net/http"
	"testing"
	"time"
)

func (p Platform) waitForAWake(t *testing.T) {
	s, timeout := p.start(t), p.span(time.Hour, time.Minute)
	for _, id := range []string{"fires", "expires", "deleted"} {
		s.CreateTrigger(`{"triggerId": "` + id + `", "events": [{"event": "` + id + `"}], "lifecycle": {"timeout": "` + seconds(timeout) + `"},
			"target": {"runtime": "rouse-wait", "kind": "wait", "id": "` + id + `"}}`)
	}
	s.Delete("/v1/triggers/deleted").Want(http.StatusOK)
	s.Get("/v1/triggers/fires/wait?waitMs=150").Want(http.StatusNoContent)
	s.Emit(`{"eventId": "e1", "name": "fires"}`)
	s.Advance(timeout + p.Precision)

	s.Post("/v1/wakes/claim", `{"waitMs": 1}`).Want(http.StatusNoContent)
	s.Get("/v1/triggers/deleted/wait?waitMs=25000").Refused(http.StatusConflict, "deleted")
	s.Tenant("default", "another").Get("/v1/triggers/fires/wait").Want(http.StatusNotFound)
	wantAnswer(t, s.Get("/v1/triggers/expires/wait?waitMs=25000"), "outcome", "timeout")
	for range 2 {
		envelope := s.Get("/v1/triggers/fires/wait?waitMs=25000")
		wantAnswer(t, envelope, "evidence.0.eventId", "e1")
		wantAnswer(t, s.Post("/v1/wakes/"+envelope.Get("wake.wakeId").Str+"/ack", `{}`), "[status,attemptCount]", `["delivered",1]`)
	}
}
