package source_test

import (
	"fmt"
	"net/http"
	"path"
	"testing"

	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

func TestAScopesHooksShareNoRouteWhileThereAreEnough(t *testing.T) {
	s := service.Start(t)
	routes := map[string]bool{}
	for i := range 32 {
		routes[path.Base(s.Source(fmt.Sprint("hub-", i), source.GitHub).URL)[:1]] = true
	}
	if len(routes) != 32 {
		t.Errorf("32 hooks have %d routes", len(routes))
	}

	// A deployment's form of the URL works after a move to a laptop.
	last := s.Source("one-more", source.GitHub)
	id := path.Base(last.URL)
	last.URL = s.URL + "/hooks/default/" + id[:1] + "/" + id
	last.GitHub("push", "one", []byte(`{}`)).Want(http.StatusAccepted)
}
