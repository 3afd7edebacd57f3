package kv

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// MatchesSearch reports whether each word of the query is part of one of the fields, in any case.
func MatchesSearch(query string, fields ...string) bool {
	words := strings.Fields(strings.ToLower(query))
	for _, field := range fields {
		if len(words) == 0 {
			break
		}
		field = strings.ToLower(field)
		words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(field, word) })
	}
	return len(words) == 0
}

// MayMatch is a quick test before decoding. If it is false, the query matches neither the strings in json nor fields.
func MayMatch(query string, json []byte, fields ...string) bool {
	return strings.TrimSpace(query) == "" || MatchesSearch(query, append(fields, string(json), Unescaped(json))...)
}

// Unescaped returns the strings of a JSON text, one to a line, or nothing if it has no escapes.
// Searched beside the text, it lets C:\temp find "C:\\temp", and é find "\u00e9".
func Unescaped(json []byte) string {
	if !bytes.Contains(json, []byte(`\`)) {
		return ""
	}
	var text strings.Builder
	decoder := jsontext.NewDecoder(bytes.NewBuffer(json), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if token.Kind() == '"' {
			text.WriteString(token.String() + "\n")
		}
	}
	return text.String()
}
