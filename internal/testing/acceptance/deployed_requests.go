package acceptance

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/rouse/rouse/internal/access/auth"
)

const (
	// operatorToken marks the requests that are to be signed with IAM.
	operatorToken = "signed-with-iam"
	// requestsAtOnce leaves the workers most of the ten executions that a new account may have.
	requestsAtOnce = 3
	throttledTries = 6
)

// RoundTrip sends a scenario's request, and again if AWS throttles it before Rouse has it.
func (v *visit) RoundTrip(request *http.Request) (_ *http.Response, err error) {
	var body []byte
	if request.Body != nil {
		defer request.Body.Close()
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	for try := 1; ; try++ {
		response, err := v.send(request.Clone(request.Context()), body)
		if err != nil || !isThrottled(response) || try == throttledTries {
			return response, err
		}
		v.t.Logf("the gateway answered %s with a %d, so it is sent again", request.URL.Path, response.StatusCode)
		response.Body.Close()
		time.Sleep(time.Duration(try) * pollEvery)
	}
}

// isThrottled relies on Rouse's own refusals being problem documents. The gateway reports Lambda's throttling as a 5xx.
func isThrottled(r *http.Response) bool {
	return (r.StatusCode == http.StatusTooManyRequests || r.StatusCode >= http.StatusInternalServerError) && r.Header.Get("Content-Type") != "application/problem+json"
}

// send puts the operator's requests, and the tokens that they make, in the visit's own scopes.
func (v *visit) send(request *http.Request, body []byte) (_ *http.Response, err error) {
	v.inFlight <- struct{}{}
	defer func() { <-v.inFlight }()
	isOperator := request.Header.Get("Authorization") == "Bearer "+operatorToken
	if isOperator && request.Method == http.MethodPost && request.URL.Path == "/v1/tokens" {
		if body, err = sjson.SetBytes(body, "scope", v.enter(gjson.GetBytes(body, "scope").Str)); err != nil {
			return nil, err
		}
	}
	if len(body) > 0 {
		request.Body, request.GetBody, request.ContentLength = io.NopCloser(bytes.NewReader(body)), nil, int64(len(body))
	}
	if isOperator {
		request.Header.Del("Authorization")
		request.Header.Set("Rouse-Scope", v.enter(cmp.Or(request.Header.Get("Rouse-Scope"), auth.DefaultScope)))
		request.URL.Path, request.URL.RawPath = "/iam"+request.URL.Path, "/iam"+request.URL.EscapedPath()
		if err := v.Sign(request, body); err != nil {
			return nil, err
		}
	}
	return http.DefaultTransport.RoundTrip(request)
}

// enter notes a scope for Settle, and returns its name in the deployment.
func (v *visit) enter(scope string) string {
	if scope != inboxScope {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.scopes[scope] = true
	}
	return v.prefix + scope
}
