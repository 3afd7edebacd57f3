package infra_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const schedules = "arn:<Partition>:scheduler:<Region>:<AccountId>:schedule/<Schedules>/*"

// That the roles are enough is shown by the end-to-end tests, which judge each call by them.
func TestEachFunctionHasARoleOfItsOwnWithNoWildcard(t *testing.T) {
	namedAtRunTime := []string{
		"<Blobs>/*", "<Blobs>/lane.overflow/*", "arn:<Partition>:s3:::kept-bucket/*", "arn:<Partition>:s3:::kept-bucket/lane.overflow/*", schedules, durableARN + ":*",
	}
	for stage, stack := range stages() {
		roles := map[string]bool{}
		for name, f := range stack.functions() {
			roles[target(f.Get("Role"))] = true
			equal(t, name+"'s role", keys(stack.follow(f.Get("Role")).Map()), []string{"AssumeRolePolicyDocument"})
			for _, g := range stack.grants(f.Get("Role")) {
				confined := slices.Contains(namedAtRunTime, g.Resource) || strings.HasPrefix(g.Condition, "bedrock:InferenceProfileArn=")
				if strings.Contains(g.Action, "*") || strings.Contains(g.Resource, "*") && !confined {
					t.Errorf("%s of %s may %v", name, stage, g)
				}
			}
		}
		equal(t, "roles of "+stage, len(roles), len(functionNames))
	}
}

func TestOnlyTheFunctionsThatNeedARightHaveIt(t *testing.T) {
	workers := []string{"deadline", "evaluator", "subscriber", "waker"}
	for action, want := range map[string][]string{
		"dynamodb:Scan":            nil,
		"dynamodb:UpdateItem":      nil,
		"s3:DeleteObjectVersion":   nil,
		"sqs:PurgeQueue":           nil,
		"bedrock:":                 nil,
		"ssm:":                     nil,
		"dynamodb:Query":           {"api", "deadline", "evaluator", "subscriber", "waker"},
		"kms:GenerateDataKey":      {"api", "subscriber"},
		"kms:Decrypt":              {"api", "receiver", "subscriber", "waker"},
		"lambda:InvokeFunction":    {"waker"},
		"scheduler:CreateSchedule": append([]string{"api"}, workers...),
		"sqs:ReceiveMessage":       workers,
	} {
		equal(t, "those that may "+action, keys(stages()["test"].holders(action)), want)
	}
}

func TestAFunctionReadsOnlyItsOwnQueue(t *testing.T) {
	reads := func(queue string) []grant { return []grant{{Action: "sqs:ReceiveMessage", Resource: queue}} }
	equal(t, "readers", stages()["test"].holders("sqs:ReceiveMessage"), map[string][]grant{
		"evaluator": reads("<LaneQueue>"), "deadline": reads("<DeadlineQueue>"), "waker": reads("<WakerQueue>"), "subscriber": reads("<SubscriberQueue>"),
	})
}

func TestTheWakerSetsJobsForTheSubscriberOnlyIfTheAgendaHasAnAgent(t *testing.T) {
	for stage, want := range map[string]bool{"test": false, tunedProps.Stage: true} {
		sends := stages()[stage].holders("sqs:SendMessage")["waker"]
		equal(t, stage, slices.Contains(sends, grant{Action: "sqs:SendMessage", Resource: "<SubscriberQueue>"}), want)
	}
}

func TestTheKeyIsUsedOnlyWithAScope(t *testing.T) {
	for name, grants := range stages()["test"].holders("kms:") {
		for _, g := range grants {
			equal(t, name+"'s use of the key", g, grant{g.Action, "<Key>", "kms:EncryptionContextKeys=scope"})
		}
	}
}

func TestTheRoleThatFunctionsPassToSchedulerCanOnlySendJobs(t *testing.T) {
	stack := stages()["test"]
	for name, grants := range stack.holders("iam:") {
		equal(t, name+"'s use of IAM", grants, []grant{{"iam:PassRole", "<SchedulerRole>", "iam:PassedToService=scheduler.amazonaws.com"}})
	}
	role := stack.functions()["waker"].Get("Environment.Variables.ROUSE_SCHEDULER_ROLE")
	var want []grant
	for _, queue := range []string{"<DeadlineQueue>", "<WakerQueue>", "<SubscriberQueue>", "<JobDeadLetters>"} {
		want = append(want, grant{Action: "sqs:SendMessage", Resource: queue})
	}
	equal(t, "its grants", stack.grants(role), want)
	for _, role := range []gjson.Result{role, stack.only(t, "Scheduler::Schedule").Get("Target.RoleArn")} {
		equal(t, "who may assume "+text(role), conditions(stack.follow(role).Get("AssumeRolePolicyDocument.Statement.0")), "aws:SourceAccount=<AccountId> aws:SourceArn=<Schedules>")
	}
}

func TestWakesReachOnlyTheGrantedRuntimes(t *testing.T) {
	outside := func(stack template) (grants []grant) {
		for name, all := range stack.holders("") {
			for _, g := range all {
				if strings.Contains(g.Resource, ":123456789012:") {
					equal(t, "the holder of "+g.Resource, name, "waker")
					grants = append(grants, g)
				}
			}
		}
		return grants
	}
	const queue, key = "arn:aws:sqs:us-east-1:123456789012:", "arn:aws:kms:us-east-1:123456789012:key/queue"
	equal(t, "with no grants", outside(stages()["bare"]), nil)
	equal(t, "with a function and queues", outside(stages()["test"]), []grant{
		{Action: "lambda:InvokeFunction", Resource: "arn:aws:lambda:us-east-1:123456789012:function:agent"},
		{Action: "sqs:GetQueueUrl", Resource: queue + "agent"}, {Action: "sqs:SendMessage", Resource: queue + "agent"},
		{Action: "sqs:GetQueueUrl", Resource: queue + "agent.fifo"}, {Action: "sqs:SendMessage", Resource: queue + "agent.fifo"},
	})
	equal(t, "with an encrypted queue", outside(stages()[tunedProps.Stage]), []grant{
		{Action: "sqs:GetQueueUrl", Resource: queue + "sealed"}, {Action: "sqs:SendMessage", Resource: queue + "sealed"},
		{"kms:Decrypt", key, "kms:ViaService=sqs.*.amazonaws.com"}, {"kms:GenerateDataKey", key, "kms:ViaService=sqs.*.amazonaws.com"},
	})
}

func TestOnlyTheSubscriberMayCallTheOneBedrockModel(t *testing.T) {
	stack := stages()[adoptingProps.Stage]
	const profile = "arn:<Partition>:bedrock:<Region>:<AccountId>:inference-profile/us.amazon.nova-lite-v1:0"
	equal(t, "grants", stack.holders("bedrock:"), map[string][]grant{"subscriber": {
		{"bedrock:InvokeModel", "arn:<Partition>:bedrock:<Region>::foundation-model/us.amazon.nova-lite-v1:0", ""},
		{"bedrock:InvokeModel", profile, ""},
		{"bedrock:InvokeModel", "arn:<Partition>:bedrock:*::foundation-model/amazon.nova-lite-v1:0", "bedrock:InferenceProfileArn=" + profile},
	}})
	equal(t, "readers of parameters", keys(stack.holders("ssm:")), nil)
}

func TestAnAPIKeyStaysInParameterStore(t *testing.T) {
	stack := stages()[tunedProps.Stage]
	equal(t, "grants", stack.holders("ssm:"), map[string][]grant{"subscriber": {
		{Action: "ssm:GetParameter", Resource: "arn:<Partition>:ssm:<Region>:<AccountId>:parameter/rouse/model-key"},
	}})
	equal(t, "callers of Bedrock", keys(stack.holders("bedrock:")), nil)
	equal(t, "the parameter", stack.setting("ROUSE_MODEL_KEY_PARAMETER"), map[string]string{"subscriber": "/rouse/model-key"})
	equal(t, "the key", stack.setting("ROUSE_MODEL_KEY"), map[string]string{})
	if strings.Contains(stack.Raw, "{{resolve:") {
		t.Error("CloudFormation would copy a secret into a resource")
	}
}
