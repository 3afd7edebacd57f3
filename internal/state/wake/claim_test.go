package wake_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/state/wake"
	"github.com/rouse/rouse/internal/testing/testkit/wakerig"
)

// countingStore counts the records that its ranges return.
type countingStore struct {
	backend.Store
	records int
}

func (s *countingStore) Range(ctx context.Context, r backend.Range) ([]backend.Record, error) {
	records, err := s.Store.Range(ctx, r)
	s.records += len(records)
	return records, err
}

func TestAClaimDoesNotReadEveryOtherWake(t *testing.T) {
	const others = 250
	r := wakerig.New(t)
	for i := range others {
		r.Fire(wake.WaitRuntime, fmt.Sprint(i))
	}
	own := r.Fire(wake.WaitRuntime, "own")
	store, caller := &countingStore{Store: r.Alice.Store}, r.Alice
	caller.Store = store

	request := wake.ClaimRequest{Runtime: wake.WaitRuntime, TargetKind: r.Wake(own).Target.Kind, Target: "own"}
	claim, err := r.Wakes.Claim(t.Context(), caller, request)
	if err != nil || claim == nil || claim.WakeID != own || store.records > 2 {
		t.Errorf("a claim for one target read %d records, and gave %v, %v", store.records, claim, err)
	}
	claim, err = r.Wakes.Claim(t.Context(), caller, wake.ClaimRequest{})
	if err != nil || claim != nil || store.records >= others {
		t.Errorf("a claim for any runtime read %d records, and gave %v, %v", store.records, claim, err)
	}
	request.Runtime = ""
	if _, err := r.Wakes.Claim(t.Context(), caller, request); !apperr.Is(err, apperr.Invalid) {
		t.Errorf("a kind with no runtime gave %v", err)
	}
}
