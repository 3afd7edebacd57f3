package childenv_test

import (
	"slices"
	"testing"

	"github.com/rouse/rouse/internal/platform/childenv"
)

func TestOnlyRousesCredentialsAreWithheld(t *testing.T) {
	for name, isPassedOn := range map[string]bool{
		"ROUSE_TOKEN": false, "ROUSE_DATABASE": false, "PGPASSWORD": false, "PGPASSFILE": false, "PGSSLPASSWORD": false,
		"OTEL_EXPORTER_OTLP_TRACES_HEADERS": false, "ANTHROPIC_API_KEY": false, "OPENAI_API_KEY": false,
		"AWS_SECRET_ACCESS_KEY": false, "AWS_SESSION_TOKEN": false, "AWS_BEARER_TOKEN_BEDROCK": false,
		"GITHUB_TOKEN": true, "AWS_REGION": true, "PGP_KEY": true, "HTTPS_PROXY": true,
	} {
		t.Setenv(name, "a/b")
		if slices.Contains(childenv.Unprivileged(), name+"=a/b") != isPassedOn {
			t.Errorf("%s is passed on: %t", name, !isPassedOn)
		}
	}
}
