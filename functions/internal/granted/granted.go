// Package granted delivers wakes to the resources of AWS that the
// owner of a deployment has granted. Each kind of resource is one file that calls register.
package granted

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"
	"github.com/go-json-experiment/json"

	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/stage/waker"
	"github.com/rouse/rouse/internal/state/endpoint"
	"github.com/rouse/rouse/internal/state/wake"
)

// kind is a kind of resource that can be granted.
type kind struct {
	// what names it in an error, as in "an SQS queue".
	what string
	// name is what a grant's kind is set to.
	name string
	// service and resourcePrefix pick its ARNs.
	service, resourcePrefix string
	// onlyIfNamed is set if its ARNs are also those of another kind, which is the default.
	onlyIfNamed bool
	// takesToken is set if it resumes a workflow with the packet's Token.
	takesToken bool
	// open returns the resource's destination. One that sends evidence is a waker.EnvelopeDestination.
	open func(aws.Config, resource) waker.Destination
}

// resource is what a grant names.
type resource struct {
	arn.ARN
	// shared says that more than one scope can reach it, by this grant or by others.
	shared bool
}

var kinds []kind

// register adds a kind of resource. It is called only from init.
func register(k kind) { kinds = append(kinds, k) }

func knownKinds() string {
	var all []string
	for _, k := range kinds {
		all = append(all, k.what)
	}
	return wording.List(all, "or")
}

type setting struct {
	Name   string   `json:"name"`
	ARN    string   `json:"arn"`
	Scopes []string `json:"scopes"`
	Kind   string   `json:"kind"`
}

// Parse reads a JSON list of grants, whose destinations call AWS with config.
func Parse(config aws.Config, text string) ([]waker.Grant, error) {
	var settings []setting
	if err := json.Unmarshal([]byte(text), &settings, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf(`it must be a JSON list of {"name", "arn", "scopes"}: %w`, err)
	}
	// A retry is the waker's to make, so that each attempt is recorded and paced.
	config.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	var grants []waker.Grant
	for _, s := range settings {
		if s.Name == "" || slices.ContainsFunc(grants, func(g waker.Grant) bool { return g.Name == s.Name }) {
			return nil, fmt.Errorf("the grant of %q needs a name of its own", s.ARN)
		}
		if len(s.Scopes) == 0 || slices.ContainsFunc(s.Scopes, func(scope string) bool { return scope != endpoint.EveryScope && !auth.ValidScope(scope) }) {
			return nil, fmt.Errorf("the scopes of grant %q must be names of scopes, or %q for all", s.Name, endpoint.EveryScope)
		}
		k, address, ok := kindOf(s)
		if !ok {
			return nil, fmt.Errorf("the arn of grant %q must be that of %s, and suit its kind if it has one", s.Name, knownKinds())
		}
		config.Region = address.Region
		grants = append(grants, waker.Grant{
			Grant:       endpoint.Grant{Name: s.Name, Scopes: s.Scopes, TakesToken: k.takesToken},
			Destination: k.open(config, resource{address, s.sharedAmong(settings)}),
		})
	}
	return grants, nil
}

// sharedAmong counts the endpoints of an AgentCore runtime as one resource.
func (s setting) sharedAmong(all []setting) bool {
	own, _, _ := strings.Cut(s.ARN, agentEndpoint)
	var scopes []string
	for _, other := range all {
		if theirs, _, _ := strings.Cut(other.ARN, agentEndpoint); theirs == own {
			scopes = append(scopes, other.Scopes...)
		}
	}
	return slices.ContainsFunc(scopes, func(scope string) bool { return scope == endpoint.EveryScope || scope != scopes[0] })
}

func kindOf(s setting) (_ kind, _ arn.ARN, ok bool) {
	address, err := arn.Parse(s.ARN)
	if err != nil || address.Region == "" || address.AccountID == "" || address.Resource == "" {
		return kind{}, address, false
	}
	for _, k := range kinds {
		isMeant := s.Kind == k.name || s.Kind == "" && !k.onlyIfNamed
		if isMeant && address.Service == k.service && strings.HasPrefix(address.Resource, k.resourcePrefix) {
			return k, address, true
		}
	}
	return kind{}, address, false
}

// failure describes a call that AWS did not carry out. It leaves out AWS's own
// message, which names accounts and roles that a tenant is not to see.
func failure(service string, err error) wake.Outcome {
	refusal, coded := errors.AsType[smithy.APIError](err)
	response, answered := errors.AsType[*awshttp.ResponseError](err)
	if !coded || !answered {
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err // The wrapper quotes the ARN, or a callback's ID.
		}
		return wake.Outcome{Error: fmt.Sprintf("no answer from %s: %v", service, err)}
	}
	status := response.HTTPStatusCode()
	// SQS throttles with a 400, and Lambda answers 409 while a function is being set up.
	throttled := status == http.StatusTooManyRequests || strings.Contains(refusal.ErrorCode(), "Throttl")
	passing := throttled || status == http.StatusConflict || retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool()
	return wake.Outcome{
		HTTPStatus: status,
		Error:      fmt.Sprintf("%s answered %s", service, refusal.ErrorCode()),
		Refused:    waker.Refuses(status) && !passing,
		Throttled:  throttled,
	}
}
