package aws

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rouse/rouse/backend"
)

// The table holds these sorts of item. SCOPE is escaped, so it has no slash.
//
//	pk                   sk
//	SCOPE/r/COLLECTION   ID     a record
//	SCOPE/j/ID           job    a job, which is also in the index
//	SCOPE/b/LANE         head   a lane's backlog, which is also in the index
//	SCOPE/b/LANE         part/… messages of that backlog
//	load                 load   there while Load is under way
//	export               export there while Dump is under way
//	uptime               uptime the deployment's last sign of life
const (
	recordSort, jobSort, backlogSort = "r", "j", "b"

	attrPartition = "pk"
	attrSort      = "sk"
	attrVersion   = "v"
	attrValue     = "val"
	attrExpires   = "exp"
	attrTTL       = "ttl" // in seconds, for DynamoDB's own removal
	attrDataKey   = "key" // makes the value a secret
	attrDeflated  = "z"   // stands in place of the value
	attrUnpaused  = "u"   // written by a function that an export does not pause

	dueIndex     = "due"
	attrDueShard = "dueShard"
	attrDueAt    = "dueAt"
)

// address is an item's primary key.
type address struct{ partition, sort string }

var loadMarker = address{"load", "load"}

func partitionOf(scope, sort, name string) string {
	return url.PathEscape(scope) + "/" + sort + "/" + name
}

func recordAddress(scope string, key backend.Key) address {
	return address{partitionOf(scope, recordSort, key.Collection), key.ID}
}

func jobAddress(scope, id string) address { return address{partitionOf(scope, jobSort, id), "job"} }

// split undoes partitionOf. All is empty for an address of another form.
func (a address) split() (scope, sort, name string) {
	parts := strings.SplitN(a.partition, "/", 3)
	scope, err := url.PathUnescape(parts[0])
	if err != nil || len(parts) < 3 {
		return "", "", ""
	}
	return scope, parts[1], parts[2]
}

func (a address) key() item { return item{attrPartition: text(a.partition), attrSort: text(a.sort)} }

// item is a DynamoDB item, or nil for none. An attribute that is left out reads as zero.
type item map[string]types.AttributeValue

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func (it item) setText(name, s string) {
	if s != "" {
		it[name] = text(s)
	}
}

func (it item) setNumber(name string, n int64) {
	if n != 0 {
		it[name] = number(n)
	}
}

func (it item) setBytes(name string, b []byte) {
	if len(b) > 0 {
		it[name] = &types.AttributeValueMemberB{Value: b}
	}
}

func (it item) text(name string) string {
	if v, ok := it[name].(*types.AttributeValueMemberS); ok {
		return v.Value
	}
	return ""
}

func (it item) number(name string) int64 {
	if v, ok := it[name].(*types.AttributeValueMemberN); ok {
		n, _ := strconv.ParseInt(v.Value, 10, 64) // Only setNumber writes them.
		return n
	}
	return 0
}

func (it item) bytes(name string) []byte {
	if v, ok := it[name].(*types.AttributeValueMemberB); ok {
		return v.Value
	}
	return nil
}

func (it item) address() address { return address{it.text(attrPartition), it.text(attrSort)} }

func (it item) version() backend.Version { return backend.Version(it.number(attrVersion)) }

// live reports whether the item is there and has not expired. DynamoDB goes on
// returning an expired item for days.
func (it item) live(now int64) bool { return len(it) > 0 && !expired(it.number(attrExpires), now) }

func expired(expires, now int64) bool { return expires != 0 && expires <= now }

// millis rounds up, so that nothing runs or expires early. Only the zero time gives zero.
func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return max(t.Add(time.Millisecond-1).UnixMilli(), 1)
}

func fromMillis(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

// wholeSeconds rounds milliseconds up.
func wholeSeconds(ms int64) int64 { return (ms + 999) / 1000 }

// digest makes of any texts a name that SQS and Scheduler accept.
func digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write([]byte(strconv.Itoa(len(part)) + ":" + part))
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
