package source

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/core/plan"
	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/apperr"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/platform/mcpclient"
	"github.com/rouse/rouse/internal/platform/names"
)

// reservedPrefixes start the serverId of events that Rouse makes itself, and of posted CloudEvents.
var reservedPrefixes = []string{"rouse:", plan.CloudEventsPrefix, InletPrefix}

// Settings are what a source's owner chooses.
type Settings struct {
	Kind            string `json:"kind"`
	Secret          string `json:"secret,omitzero" writeOnly:"true" doc:"What the sender signs with. Leave it out to keep the current one."`
	OverlapMs       *int64 `json:"overlapMs,omitzero" doc:"For how long earlier secrets are accepted too. The default is 24 hours; 0 ends them now."`
	ClampTimestamps bool   `json:"clampTimestamps,omitzero" doc:"Pull a timestamp that is ahead of its event's arrival back to it."`

	URL      string            `json:"url,omitzero" doc:"An MCP server's Streamable HTTP endpoint, or the address to poll. Given as it is shown, it keeps its hidden query; a final ? removes that."`
	Token    *string           `json:"token,omitzero" writeOnly:"true" doc:"A bearer token for url, or a GitHub token. With neither token nor oauth, those of the same url are kept; an empty token removes them."`
	OAuth    *mcpclient.OAuth  `json:"oauth,omitzero" doc:"Client credentials for url."`
	Command  []string          `json:"command,omitzero" doc:"An MCP server on stdio, and its arguments. It is for the operator of a local service."`
	Env      map[string]string `json:"env,omitzero" writeOnly:"true" doc:"Variables for the command."`
	Delivery string            `json:"delivery,omitzero" enum:"webhook,push,poll" doc:"The only way in which to take an MCP server's events. The default is the best that works."`

	Headers map[string]string `json:"headers,omitzero" writeOnly:"true" doc:"Headers for a polled url. Left out, those of the same url are kept; {} removes them."`
	Polling
	// Verification and Mapping are replaced together. If all their fields are left out, a webhook source keeps them.
	Verification
	Mapping
}

// Polling says what Rouse polls for a source, and how often.
type Polling struct {
	Repositories []string `json:"repositories,omitzero" doc:"The GitHub repositories to poll with token, each as OWNER/NAME."`
	Events       []string `json:"events,omitzero" doc:"The only GitHub events that the source is to offer. The default is all."`
	APIURL       string   `json:"apiUrl,omitzero" doc:"The API of a GitHub Enterprise server."`
	IntervalMs   int64    `json:"intervalMs,omitzero" doc:"How often to poll. The default is 30 seconds for GitHub, and a minute for a url."`
}

// Verification says how a sender proves itself, where its kind leaves that open.
type Verification struct {
	Auth       string `json:"auth,omitzero" enum:"hmac,bearer,basic" doc:"Whether the secret is the key of the body's HMAC, a token, or a password. The default is hmac with authHeader, basic with username, and otherwise bearer."`
	AuthHeader string `json:"authHeader,omitzero" doc:"The header that holds the HMAC, or a token that is not sent as Authorization: Bearer."`
	Prefix     string `json:"prefix,omitzero" doc:"What comes before the HMAC or the token in that header, such as sha256=."`
	Hash       string `json:"hash,omitzero" enum:"sha1,sha256,sha384,sha512" doc:"That of the HMAC. The default is sha256."`
	Encoding   string `json:"encoding,omitzero" enum:"hex,base64" doc:"That of the HMAC. The default is hex."`
	Username   string `json:"username,omitzero" doc:"That of basic authentication. By default, any will do."`
	TopicARN   string `json:"topicArn,omitzero" doc:"The one SNS topic whose messages are accepted. Until it is set, none are."`
}

// Mapping says how to make events of a JSON body. Each field is a CEL expression, and may be left out.
type Mapping struct {
	Split     string `json:"split,omitzero" doc:"CEL for a list, each item of which is the data of one event. Without it, the whole body is."`
	EventName string `json:"eventName,omitzero" doc:"CEL for an event's name. It sees data, body and headers, whose names are in lower case. The default is the source's name."`
	EventID   string `json:"eventId,omitzero" doc:"CEL for the ID by which a second copy of an event is known."`
	Timestamp string `json:"timestamp,omitzero" doc:"CEL for the time at which an event happened. The default is its arrival."`
}

// checkTaken refuses a setting that the kind would ignore.
func (k Kind) checkTaken(settings Settings) error {
	for field := range gjson.ParseBytes(kv.Marshal(settings)).ForEach {
		if field.Str != "kind" && field.Str != "clampTimestamps" && !slices.Contains(k.Takes, field.Str) {
			return apperr.Field("/"+field.Str, "the kind %q has no setting %s; leave it out, or use %s", k.Name, field.Str, wording.List(k.Takes, "or"))
		}
	}
	return nil
}

func checkNewName(name string) error {
	if err := names.CheckNew(name); err != nil {
		return apperr.New(apperr.Invalid, "a source's name %v", err)
	}
	return checkUnreserved(name)
}

func checkUnreserved(name string) error {
	for _, prefix := range reservedPrefixes {
		if strings.HasPrefix(name, prefix) {
			return apperr.New(apperr.Invalid, "names that start with %q are kept for Rouse's own use; choose another", prefix)
		}
	}
	return nil
}
