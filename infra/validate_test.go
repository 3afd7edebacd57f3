package infra_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/rouse/rouse/infra"
)

func validate(settings string) error {
	props := infra.Props{Stage: "prod"}
	must(0, json.Unmarshal([]byte(settings), &props))
	return props.Validate()
}

func TestABadSettingIsRefusedByName(t *testing.T) {
	const queue = `"arn": "arn:aws:sqs:us-east-1:123456789012:agent"`
	const good = `{"name": "agent", ` + queue + `, "scopes": ["*"]}`
	for settings, field := range map[string]string{
		`{"operatorEmail": "Ann <ann@example.com>"}`:   "operatorEmail",
		`{"alarmEmail": "pager@localhost"}`:            "alarmEmail",
		`{"allowTargets": ["10.0.0.0/8", "intranet"]}`: "allowTargets[1]",
		`{"publicUrl": "http://rouse.example.com"}`:    "publicUrl",
		`{"retentionDays": -1}`:                        "retentionDays",
		`{"logRetentionDays": 31}`:                     "logRetentionDays",
		`{"requestsPerSecond": -5}`:                    "requestsPerSecond",
		`{"maxConcurrency": 1}`:                        "maxConcurrency",
		`{"mcp": {"mutations": "ask"}}`:                "mcp.mutations",
		`{"mcp": {"tools": ["triggers,agenda"]}}`:      "mcp.tools[0]",
		`{"existing": {"keyArn": "alias/rouse"}}`:      "existing.keyArn",
		`{"existing": {"bucket": "*"}}`:                "existing.bucket",

		`{"grantedRuntimes": [` + good + `,` + good + `]}`:                                                                                      "grantedRuntimes[1].name",
		`{"grantedRuntimes": [{"name": "a", ` + queue + `}]}`:                                                                                   "grantedRuntimes[0].scopes",
		`{"grantedRuntimes": [{"name": "a", ` + queue + `, "scopes": ["a b"]}]}`:                                                                "grantedRuntimes[0].scopes[0]",
		`{"grantedRuntimes": [{"name": "a", "arn": "arn:aws:sqs:eu-west-1:123456789012:*", "scopes": ["*"]}]}`:                                  "grantedRuntimes[0].arn",
		`{"grantedRuntimes": [{"name": "a", ` + queue + `, "scopes": ["*"], "kind": "eventBus"}]}`:                                              "grantedRuntimes[0].arn",
		`{"grantedRuntimes": [{"name": "a", ` + queue + `, "scopes": ["*"], "kind": "topic"}]}`:                                                 "grantedRuntimes[0].kind",
		`{"subscriptions": [{"name": "a", "scope": "acme"}]}`:                                                                                   "subscriptions[0]",
		`{"subscriptions": [{"name": "a", "scope": "*", "topicArn": "` + topicARN + `"}]}`:                                                      "subscriptions[0].scope",
		`{"subscriptions": [{"name": "a", "scope": "acme", "busArn": "` + busARN + `"}]}`:                                                       "subscriptions[0].pattern",
		`{"subscriptions": [{"name": "a", "scope": "acme", "queueArn": "arn:aws:sqs:us-east-1:123456789012:q", "deadLetterQueueArn": "dead"}]}`: "subscriptions[0].deadLetterQueueArn",
		`{"iamCallers": [{"arn": "arn:aws:iam::123456789012:root", "scope": "acme"}]}`:                                                          "iamCallers[0].arn",
		`{"iamCallers": [{"arn": "arn:aws:iam::123456789012:role/a"}]}`:                                                                         "iamCallers[0].scope",
		`{"allowTargets": [` + strings.Repeat(`"10.0.0.0/8",`, 200) + `"::1"]}`:                                                                 "grantedRuntimes",

		`{"model": {"name": "nova-lite"}}`:                                               "model.name",
		`{"model": {"name": "bedrock/amazon.*"}}`:                                        "model.name",
		`{"model": {"name": "bedrock/arn:aws:bedrock:us-east-1::foundation-model/a.b"}}`: "model.name",
		`{"model": {"url": "https://models.example.com"}}`:                               "model.name",
		`{"model": {"name": "anthropic/m"}}`:                                             "model.keyParameter",
		`{"model": {"name": "anthropic/m", "keyParameter": "/rouse/*"}}`:                 "model.keyParameter",
		`{"model": {"name": "bedrock/a.b", "keyParameter": "/key"}}`:                     "model.keyParameter",
		`{"model": {"name": "openai/m", "url": "http://models.example.com"}}`:            "model.url",
	} {
		if err := validate(settings); err == nil || !strings.HasPrefix(err.Error(), field+": ") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.200s: got %v, want one problem with %s", settings, err, field)
		}
	}
	for _, stage := range []string{"", "Prod", "1st", "a-", "../prod", strings.Repeat("a", 21)} {
		if err := (infra.Props{Stage: stage}).Validate(); err == nil || !strings.HasPrefix(err.Error(), "stage: ") {
			t.Errorf("stage %q: got %v", stage, err)
		}
	}
}

func TestModelsAsTheirProvidersNameThem(t *testing.T) {
	for _, model := range []string{
		`"name": "bedrock/amazon.nova-lite-v1:0"`,
		`"name": "bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0"`,
		`"name": "anthropic/claude-haiku-4-5", "keyParameter": "/rouse/prod/model-key"`,
		`"name": "openai/meta-llama/Llama-3.1-8B", "url": "https://models.example.com:8443/v1"`,
	} {
		if err := validate(`{"model": {` + model + `}}`); err != nil {
			t.Errorf("%s: %v", model, err)
		}
	}
}

func TestAKeyInTheWrongPlaceIsNotPrinted(t *testing.T) {
	err := validate(`{"model": {"name": "openai/m", "keyParameter": "sk-hush", "url": "https://models.example.com/?key=sk-hush"}}`)
	if err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
}

func TestNothingIsAddedUnlessTheFunctionsAreBuilt(t *testing.T) {
	stack := awscdk.NewStack(newApp("unbuilt"), jsii.String("Host"), nil)
	_, err := infra.New(stack, "Rouse", infra.Props{Stage: "prod", Functions: t.TempDir()})
	if err == nil || !strings.Contains(err.Error(), "Build") {
		t.Errorf("got %v", err)
	}
	equal(t, "constructs", len(*stack.Node().Children()), 0)
}
