package wiring

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/rouse/rouse/backend/aws"
	"github.com/rouse/rouse/functions/internal/granted"
	"github.com/rouse/rouse/functions/internal/inlet"
	"github.com/rouse/rouse/internal/access/auth"
	"github.com/rouse/rouse/internal/platform/egress"
	"github.com/rouse/rouse/internal/platform/metrics/emf"
	"github.com/rouse/rouse/internal/server"
	"github.com/rouse/rouse/internal/state/source"
	"github.com/rouse/rouse/internal/transport/mcpserver"
	"github.com/rouse/rouse/model"
)

// load makes no call to AWS. Its error names every variable that is at fault.
func load(getenv func(string) string) (*Function, error) {
	cloud, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		return nil, fmt.Errorf("configure the AWS SDK: %w", err)
	}
	storage, err := aws.SettingsFrom(getenv)
	problems := []error{err}
	optional := func(name string, read func(text string) error) {
		if text := strings.TrimSpace(getenv(name)); text != "" {
			if err := read(text); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	stage := getenv("ROUSE_STAGE")
	if stage == "" {
		problems = append(problems, errors.New("no value for ROUSE_STAGE, which names the deployment in its metrics"))
	}
	if cloud.Region == "" {
		problems = append(problems, errors.New("no value for AWS_REGION"))
	}

	metrics := emf.New(os.Stdout, stage)
	c := server.Config{Metrics: metrics, SpreadHooks: true}
	optional("ROUSE_PUBLIC_URL", func(text string) error {
		c.PublicURL = text
		return server.CheckPublicURL(text)
	})
	optional("ROUSE_ALLOW_TARGETS", func(text string) (err error) {
		c.Egress, err = parseRanges(text)
		return err
	})
	optional("ROUSE_RETENTION", func(text string) (err error) {
		if c.Retention, err = time.ParseDuration(text); err != nil || c.Retention <= 0 {
			return fmt.Errorf("%q is not a length of time; write one like 720h", text)
		}
		return nil
	})
	optional(mcpserver.MutationsVariable, func(text string) (err error) {
		c.MCP.Mutations, err = mcpserver.ParsePolicy(text)
		return err
	})
	c.MCP.ChooseSets(getenv(mcpserver.ToolsVariable))
	optional("ROUSE_MODEL", func(text string) error {
		c.Evaluator = model.NewEvaluator(elsewhere(text))
		return model.SettingsFrom(getenv).Check()
	})
	optional("ROUSE_GRANTED_RUNTIMES", func(text string) (err error) {
		c.Grants, err = granted.Parse(cloud, text)
		return err
	})
	optional("ROUSE_SUBSCRIPTIONS", func(text string) (err error) {
		c.CountQueue = inlet.NewCounter(cloud)
		c.Inlets, err = parseList[source.Inlet](text)
		return err
	})
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return &Function{Backend: aws.New(cloud, storage, aws.Options{QueueOf: server.QueueOf[aws.Queue]}), Config: c, Metrics: metrics}, nil
}

func parseRanges(list string) (policy egress.Policy, err error) {
	for text := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		allowed, err := egress.ParseRange(text)
		if err != nil {
			return policy, err
		}
		policy.Allow = append(policy.Allow, allowed)
	}
	return policy, nil
}

// userPool is required: a deployment has no operator's token, so without it no one could get in.
func userPool(getenv func(string) string) (*auth.OIDC, error) {
	pool, err := auth.OIDCFromEnv(getenv)
	if pool == nil && err == nil {
		err = errors.New("no value for ROUSE_OIDC_ISSUER, ROUSE_OIDC_JWKS_URL, ROUSE_OIDC_CLIENT_IDS and ROUSE_OIDC_DOMAIN, which name the user pool")
	}
	return pool, err
}
