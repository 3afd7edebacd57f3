// Package childenv keeps Rouse's secrets out of the environment of the programs that it starts.
package childenv

import (
	"os"
	"path"
	"slices"
	"strings"
)

// Postgres matches the variables from which the driver takes a database's address and credentials.
var Postgres = []string{"PGHOST*", "PGPORT", "PGDATABASE", "PGUSER", "PGPASS*", "PGSERVICE*", "PGSSL*"}

// credentials matches the other variables that can hold a credential: Rouse's own, a trace collector's, a model's and AWS's.
var credentials = []string{
	"ROUSE_*", "OTEL_EXPORTER_OTLP_*", "ANTHROPIC_API_KEY", "OPENAI_API_KEY",
	"AWS_ACCESS_KEY*", "AWS_SECRET_*", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_*", "AWS_CONTAINER_*", "AWS_WEB_IDENTITY_TOKEN_FILE",
}

// Unprivileged returns the environment for a program that does not act for Rouse or its caller.
func Unprivileged() []string { return Without(slices.Concat(credentials, Postgres)...) }

// Without returns this process's environment, less the variables whose names match a pattern of path.Match.
func Without(patterns ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			// Windows finds a variable in any case.
			matches, _ := path.Match(pattern, strings.ToUpper(name))
			return matches
		})
	})
}
