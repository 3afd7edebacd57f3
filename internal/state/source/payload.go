package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/sjson"

	"github.com/rouse/rouse/core/wording"
	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/platform/timetext"
	"github.com/rouse/rouse/internal/state/eventjson"
)

const (
	maxUnreadParts = 8
	// maxRawBytes fits an event's data in base64.
	maxRawBytes = eventjson.MaxBodyBytes/4*3 - 64
)

// unreadParts lists what could not be read of a sender's content. A sender will not mend what it sends,
// so none of these methods fails: each makes the best of its input, and notes what was wrong with it.
type unreadParts []string

func (u *unreadParts) addf(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); len(*u) < maxUnreadParts && !slices.Contains(*u, note) {
		*u = append(*u, note)
	}
}

// json returns a body as JSON that an event can hold, changed as little as that allows.
func (u *unreadParts) json(body []byte) []byte {
	text := bytes.TrimPrefix(body, []byte("\uFEFF"))
	mistake := eventjson.CheckData(text)
	if mistake == nil {
		return bytes.TrimSpace(text)
	}
	// encoding/json replaces bytes that are not UTF-8, and keeps the last value of a repeated key.
	var content any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if json.Valid(text) && decoder.Decode(&content) == nil {
		if mended := kv.Marshal(content); eventjson.CheckData(mended) == nil {
			u.addf("the body repeats a key or is not UTF-8, so a key's last value was kept and bad bytes were replaced")
			return mended
		}
	}
	return u.raw(body, "is not JSON, or is nested too deeply")
}

// raw returns data that holds a body as it came.
func (u *unreadParts) raw(body []byte, why string) []byte {
	if data := kv.Marshal(map[string]string{"text": string(body)}); utf8.Valid(body) && len(data) <= eventjson.MaxBodyBytes {
		u.addf("the body %s, so it is kept as data.text", why)
		return data
	}
	u.addf("the body %s, so it is kept as data.base64", why)
	if len(body) > maxRawBytes {
		u.addf("only the first %d of the body's %d bytes are kept", maxRawBytes, len(body))
		body = body[:maxRawBytes]
	}
	return kv.Marshal(map[string][]byte{"base64": body})
}

// form returns the fields of a form as a JSON object. A field that is repeated is a list.
func (u *unreadParts) form(body []byte) []byte {
	values, err := url.ParseQuery(string(body))
	fields := make(map[string]any, len(values))
	for name, all := range values {
		fields[name] = all
		if len(all) == 1 {
			fields[name] = all[0]
		}
		if !utf8.ValidString(name + strings.Join(all, " ")) {
			u.addf("the form is not UTF-8, so bad bytes were replaced")
		}
	}
	data := kv.Marshal(fields)
	if err != nil || eventjson.CheckData(data) != nil {
		return u.raw(body, "is not a form that can be read")
	}
	return data
}

// formOrPayload is form, but for one that only wraps JSON in the field payload, as GitHub's and Slack's do.
func (u *unreadParts) formOrPayload(body []byte) []byte {
	if values, err := url.ParseQuery(string(body)); err == nil && values.Has("payload") && len(values) == 1 {
		return u.json([]byte(values.Get("payload")))
	}
	return u.form(body)
}

// name returns text as an event's name.
func (u *unreadParts) name(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	name := wording.Truncate(text, eventjson.MaxNameLength)
	if name != text {
		u.addf("the name was cut to %d characters", eventjson.MaxNameLength)
	}
	return name
}

// time returns nil, which stands for the time of arrival, if the text is empty or is not a time.
func (u *unreadParts) time(field, text string) *int64 {
	if text == "" {
		return nil
	}
	ms, err := timetext.Parse(text)
	if err != nil || ms <= 0 { // Senders write year 1 or 1970 where they have no time.
		u.addf("%s is %s, which is not a time, so the time of arrival stands in", field, wording.Quote(text))
		return nil
	}
	return &ms
}

// fitID returns an ID that an event can have. Different texts give different IDs.
func fitID(text string) string {
	if len(text) > eventjson.MaxIDBytes || !utf8.ValidString(text) {
		return kv.Digest(text)
	}
	return text
}

// asData wraps a JSON string, number, boolean or null, into which no path could lead.
func asData(text []byte) []byte {
	text = bytes.TrimSpace(text)
	if text[0] != '{' && text[0] != '[' {
		return slices.Concat([]byte(`{"value":`), text, []byte("}"))
	}
	return text
}

// without returns a copy of an object that lacks some of its fields.
func without(object []byte, fields ...string) []byte {
	for _, field := range fields {
		if rest, err := sjson.DeleteBytes(object, field); err == nil {
			object = rest
		}
	}
	return object
}
