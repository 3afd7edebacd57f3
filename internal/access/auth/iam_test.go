package auth_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/testing/testkit/service"
)

func TestARolesGrantsAddUpInAnyOrder(t *testing.T) {
	const role = "arn:aws:iam::123456789012:role/worker"
	s := service.Start(t)
	access, err := auth.New(s.Backend, s.Clock, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	sends := auth.IAMCaller{ARN: role, Scope: "shop", Only: "events"}
	for want, entries := range map[string][]auth.IAMCaller{
		"shop events false": {sends, {ARN: role, Scope: "acme"}},
		"shop  false":       {sends, {ARN: role, Scope: "shop"}},
		"shop  true":        {sends, {ARN: role, Operator: true}},
	} {
		for range 2 {
			signer := auth.Signer{ARN: "arn:aws:sts::123456789012:assumed-role/worker/session", Admitted: entries}
			caller, err := access.AuthenticateSigner(t.Context(), signer, "shop")
			if got := fmt.Sprintf("%s %s %t", caller.Scope, caller.Only, caller.Operator); got != want || err != nil {
				t.Errorf("%+v give %q and %v, want %q", entries, got, err, want)
			}
			slices.Reverse(entries)
		}
	}
}
