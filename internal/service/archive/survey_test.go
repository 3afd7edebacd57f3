package archive_test

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/rouse/rouse/internal/service/archive"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

func TestASurveyFindsTheTiesOfEveryScopeAndOwner(t *testing.T) {
	const origin = "https://moved.example"
	s := service.Start(t)
	var want archive.Ties
	acme := s.Tenant("acme", "alice")
	for i := range 101 { // More than a page.
		name := fmt.Sprintf("s%03d", i)
		address := strings.Replace(acme.Source(name, "github").URL, s.URL, origin, 1)
		want.Sources = append(want.Sources, archive.Tie{Scope: "acme", Name: name, URL: address})
	}
	s.Put("/v1/runtimes/agent", map[string]string{"url": s.URL + "/discard?key=private", "secret": service.Secret}).Want(http.StatusOK)
	want.Runtimes = []archive.Tie{{Scope: "default", Name: "agent", URL: s.URL + "/discard?key=xxxxx"}}

	got, err := archive.Survey(t.Context(), s.Backend, origin, false)
	must(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
