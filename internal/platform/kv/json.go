package kv

import (
	"fmt"

	"github.com/goccy/go-json" // It reads and writes what encoding/json does, several times as fast.
)

// Marshal returns v as compact JSON. It is for Rouse's own types, which always
// encode, and panics on any other.
func Marshal(v any) []byte {
	text, err := json.MarshalWithOption(v, json.DisableHTMLEscape())
	if err != nil {
		panic(fmt.Sprintf("encode %T: %v", v, err))
	}
	return text
}

// Unmarshal reads what Marshal has written.
func Unmarshal(text []byte, v any) error { return json.Unmarshal(text, v) }
