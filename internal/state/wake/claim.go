package wake

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rouse/rouse/backend"
	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/platform/longpoll"
	"github.com/rouse/rouse/internal/state/endpoint"
)

// ClaimLease is short, and renewed, so that the wake of a claimant that has died soon comes back.
const ClaimLease = 15 * time.Second

const claimPrefix = "claim_"

// comparedQueues is how many targets' queues a claim compares to find the oldest wake.
const comparedQueues = 100

// ClaimRequest says which wakes a claimant takes.
type ClaimRequest struct {
	Runtime    string `json:"runtime,omitzero" doc:"A runtime that has no address. Leave it out for any such runtime but rouse-wait and those of rouse setup."`
	TriggerID  string `json:"triggerId,omitzero" doc:"Only this trigger's wakes, even if another's are ahead of them for their target."`
	Target     string `json:"target,omitzero" doc:"Only the wakes for this target, written as ID, KIND/ID or RUNTIME/KIND/ID."`
	TargetKind string `json:"targetKind,omitzero" doc:"With runtime, it makes target the ID of one target of this kind. Such a claim is as quick however many other wakes wait."`
	WaitMs     int64  `json:"waitMs,omitzero" doc:"How long to wait while no wake is ready. More than 25,000 counts as that."`
}

// Picks reports whether the request asks for this wake.
func (r ClaimRequest) Picks(w Wake) bool { return r.picksEntry(w.entry(0)) && r.picksTarget(w.Target) }

func (r ClaimRequest) picksEntry(e Entry) bool {
	return r.picksRuntime(e.Runtime) && (r.TriggerID == "" || r.TriggerID == e.TriggerID)
}

func (r ClaimRequest) picksRuntime(runtime string) bool {
	if r.Runtime == "" {
		return r.TriggerID != "" || !IsReserved(runtime)
	}
	return r.Runtime == runtime
}

// queues returns a scan of the queues that could hold a wanted wake.
func (r ClaimRequest) queues(store backend.Store) *scan {
	s := newScan(store, r.Runtime)
	if r.TargetKind != "" {
		name := queueOf(store, plan.Target{Runtime: r.Runtime, Kind: r.TargetKind, ID: r.Target}).Name
		s.rest.From, s.rest.To = name, past(name)
	}
	return s
}

func (r ClaimRequest) picksTarget(t plan.Target) bool {
	if r.TargetKind != "" {
		return t.Kind == r.TargetKind && t.ID == r.Target
	}
	return slices.Contains([]string{"", t.ID, t.Kind + "/" + t.ID, t.Runtime + "/" + t.Kind + "/" + t.ID}, r.Target)
}

// picker applies a request to the entries of queues, which do not name their targets.
type picker struct {
	ClaimRequest
	// byQueue remembers whether each queue's target is wanted.
	byQueue map[string]bool
}

func (p picker) picksQueue(ctx context.Context, q Queue, e Entry) (bool, error) {
	if p.Target == "" {
		return true, nil
	}
	if picked, known := p.byQueue[q.Name]; known {
		return picked, nil
	}
	s, _, err := loadState(ctx, q.Store, e.Order)
	if err != nil {
		return false, err
	}
	p.byQueue[q.Name] = p.picksTarget(s.Target)
	return p.byQueue[q.Name], nil
}

// Lease is a claimant's hold on a wake. It can be renewed or settled even after
// it has run out, until someone else takes its place.
type Lease struct {
	Token     string    `json:"leaseToken"`
	ExpiresAt time.Time `json:"leaseExpiresAt"`
	LastsMs   int64     `json:"leaseMs" doc:"How long it lasts from now. Renew it well before that."`
}

// Claim is a wake under a lease.
type Claim struct {
	Lease
	WakeID   string   `json:"wakeId"`
	Envelope Envelope `json:"envelope"`
}

type candidate struct {
	Queue
	Entry
}

// Claim leases the next wake of a runtime that has no address, or returns nil
// if none is ready. A target's next wake is ready once the last is settled.
func (s Service) Claim(ctx context.Context, caller auth.Caller, request ClaimRequest) (*Claim, error) {
	if request.TargetKind != "" && (request.Runtime == "" || request.Target == "") {
		return nil, apperr.Field("/targetKind", "targetKind is a part of one target; give its runtime too, and its ID as target")
	}
	address, err := endpoint.Lookup(ctx, caller.Store, request.Runtime)
	if err != nil {
		return nil, err
	}
	if address.Takes(caller.Owner) {
		return nil, apperr.New(apperr.Conflict, "runtime %q has an address, so its wakes are sent there; delete the runtime to claim them", request.Runtime)
	}
	var claim *Claim
	wanted := picker{request, map[string]bool{}}
	read := []backend.Key{{Collection: queueCollection}, {Collection: lockCollection}}
	err = longpoll.Until(ctx, caller.Store, read, longpoll.Limit(request.WaitMs), func() (bool, error) {
		err := kv.Retry(ctx, func() (err error) {
			claim, err = s.claimOldest(ctx, caller, wanted)
			return err
		})
		return claim != nil, err
	})
	return claim, err
}

// claimOldest returns backend.ErrConflict if it has lost a race and won none: another wake may now be the oldest.
func (s Service) claimOldest(ctx context.Context, caller auth.Caller, wanted picker) (*Claim, error) {
	queues := wanted.queues(caller.Store)
	var lost error
	for {
		candidates, err := claimCandidates(ctx, caller, wanted, queues)
		if err != nil || len(candidates) == 0 {
			return nil, cmp.Or(err, lost)
		}
		slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.Order, b.Order) })
		for _, h := range candidates {
			if claim, err := s.claim(ctx, caller, h); errors.Is(err, backend.ErrConflict) {
				lost = err
			} else if claim != nil || err != nil {
				return claim, err
			}
		}
	}
}

// claimCandidates returns the caller's oldest wanted wake that no address takes, in each of the next queues.
func claimCandidates(ctx context.Context, caller auth.Caller, wanted picker, queues *scan) ([]candidate, error) {
	var candidates []candidate
	var runtime string
	var address endpoint.Address
	for len(candidates) < comparedQueues {
		queue, entry, ok, err := queues.next(ctx)
		if err != nil || !ok {
			return candidates, err
		}
		if !wanted.picksRuntime(entry.Runtime) {
			queues.skip(kv.Digest(entry.Runtime))
			continue
		}
		if !caller.Sees(entry.Owner) || !wanted.picksEntry(entry) {
			continue
		}
		picked, err := wanted.picksQueue(ctx, queue, entry)
		if err != nil {
			return nil, err
		}
		if !picked {
			queues.skip(queue.Name)
			continue
		}
		if entry.Runtime != runtime {
			runtime = entry.Runtime
			if address, err = endpoint.Lookup(ctx, caller.Store, runtime); err != nil {
				return nil, err
			}
		}
		switch {
		case !address.Takes(entry.Owner):
			candidates = append(candidates, candidate{queue, entry})
			queues.skip(queue.Name)
		case address.Shared || !caller.Operator: // No other wake that the caller sees can be claimed either.
			queues.skip(kv.Digest(runtime))
		}
	}
	return candidates, nil
}

func (s Service) claim(ctx context.Context, caller auth.Caller, h candidate) (*Claim, error) {
	token, now := claimPrefix+rand.Text(), s.Clock.Now()
	lock, err := h.LoadLock(ctx)
	// A pause that awaits a job was for an address that the runtime has since lost, or that is another owner's.
	if err != nil || !lock.OpenTo(token, now) && !lock.AwaitsJob() {
		return nil, err
	}
	w, err := h.Take(ctx, lock, h.Order, token, now, ClaimLease)
	if err != nil {
		return nil, err
	}
	claim := &Claim{Lease: leaseFrom(token, now), WakeID: w.ID}
	c, err := loadContent(ctx, h.Store, w.ID)
	if err == nil {
		claim.Envelope, err = c.envelope(ctx, h.Store, w, 0, s.MaxEnvelopeBytes)
	}
	if Unreadable(err) {
		_, err = s.settleIn(ctx, caller, h.Queue, h.Order, token, Outcome{Via: ViaClaim, Error: err.Error(), Refused: true})
		return nil, err
	} else if err != nil {
		return nil, err
	}
	return claim, nil
}

func leaseFrom(token string, now time.Time) Lease {
	return Lease{Token: token, ExpiresAt: stamp(now.Add(ClaimLease)), LastsMs: ClaimLease.Milliseconds()}
}

// LeaseRequest proves that the caller holds a lease.
type LeaseRequest struct {
	Token string `json:"leaseToken"`
}

// Renew makes a lease last for its full time again.
func (s Service) Renew(ctx context.Context, caller auth.Caller, id string, request LeaseRequest) (Lease, error) {
	now := s.Clock.Now()
	err := whileHeld(ctx, caller, id, request.Token, func(q Queue, lock Lock) error {
		lock.Until = now.Add(ClaimLease)
		return q.commit(ctx, "renew lease", kv.Put(q.lockKey(), lock, lock.version))
	})
	return leaseFrom(request.Token, now), err
}

// Release gives a wake back untried, so that it can be claimed again at once.
func (Service) Release(ctx context.Context, caller auth.Caller, id string, request LeaseRequest) error {
	return whileHeld(ctx, caller, id, request.Token, func(q Queue, lock Lock) error { return q.Free(ctx, lock) })
}

func whileHeld(ctx context.Context, caller auth.Caller, id, token string, change func(Queue, Lock) error) error {
	w, err := find(ctx, caller, id)
	if err != nil {
		return err
	}
	queue := queueOf(caller.Store, w.Target)
	return kv.Retry(ctx, func() error {
		lock, err := queue.LoadLock(ctx)
		if err != nil {
			return err
		}
		if !lock.leases(w.Order, token) || !isClaim(token) {
			return leaseLost(id)
		}
		return change(queue, lock)
	})
}

// AckRequest reports that a claimed wake has been acted on.
type AckRequest struct {
	Token     string `json:"leaseToken,omitzero" doc:"It may be left out only for a wake of the runtime rouse-wait, which needs no claim."`
	ReceiptID string `json:"runtimeReceiptId,omitzero" doc:"The claimant's own name for the delivery. One is made if it is left out."`
}

// Ack marks a claimed wake delivered. Repeating the call changes nothing.
func (s Service) Ack(ctx context.Context, caller auth.Caller, id string, request AckRequest) (Wake, error) {
	if len(request.ReceiptID) > MaxReceiptBytes {
		return Wake{}, apperr.Field("/runtimeReceiptId", "runtimeReceiptId must be at most %d bytes", MaxReceiptBytes)
	}
	return s.settle(ctx, caller, id, request.Token, Outcome{Via: ViaClaim, Receipt: request.ReceiptID})
}

// FailRequest reports that a claimed wake could not be acted on.
type FailRequest struct {
	Token       string `json:"leaseToken"`
	Error       string `json:"error,omitzero" doc:"What went wrong. Its start is kept with the attempt."`
	Unavailable bool   `json:"unavailable,omitzero" doc:"The agent could not be reached, so the wake is retried for days, like one whose webhook is down."`
}

// Fail records a failed attempt. The wake can be claimed again after a pause,
// or becomes a dead letter. Repeating the call changes nothing.
func (s Service) Fail(ctx context.Context, caller auth.Caller, id string, request FailRequest) (Wake, error) {
	reason := cmp.Or(request.Error, "the claimant gave no reason")
	return s.settle(ctx, caller, id, request.Token, Outcome{Via: ViaClaim, Error: reason, Refused: !request.Unavailable})
}

func (s Service) settle(ctx context.Context, caller auth.Caller, id, token string, o Outcome) (Wake, error) {
	w, err := find(ctx, caller, id)
	if err != nil {
		return Wake{}, err
	}
	if token == "" && o.Error == "" && w.Target.Runtime == WaitRuntime {
		return s.ackUnclaimed(ctx, caller, w, o)
	}
	if !isClaim(token) {
		return Wake{}, leaseLost(id)
	}
	settled, err := s.settleIn(ctx, caller, queueOf(caller.Store, w.Target), w.Order, token, o)
	if !errors.Is(err, ErrNotHeld) {
		return settled, err
	}
	latest, _, err := loadState(ctx, caller.Store, w.Order)
	if err != nil {
		return Wake{}, err
	}
	if latest.SettledBy != token || (latest.Attempts[len(latest.Attempts)-1].Error == "") != (o.Error == "") {
		return Wake{}, leaseLost(id)
	}
	return latest.Wake, nil
}

func (s Service) settleIn(ctx context.Context, caller auth.Caller, q Queue, order uint64, token string, o Outcome) (Wake, error) {
	w, err := q.Settle(ctx, order, token, o, caller.Author(), s.Clock.Now())
	if err != nil {
		return w, err
	}
	TraceAttempt(ctx, q.Store, caller.Scope, w)
	if w.Status == DeadLetter && s.Metrics != nil {
		s.Metrics.DeadLettered(ctx)
	}
	return w, nil
}

// isClaim tells a claim's token from the ID of a job, which can be the wake's own.
func isClaim(token string) bool { return strings.HasPrefix(token, claimPrefix) }

func leaseLost(id string) error {
	return apperr.New(apperr.Conflict, "this leaseToken does not hold %s: the lease has been settled, or ran out and passed to another; claim again", id)
}
