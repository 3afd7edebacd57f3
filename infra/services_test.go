package infra_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/jsii-runtime-go"

	"github.com/rouse/rouse/infra"
	"github.com/rouse/rouse/infra/internal/deploy"
)

const (
	machineARN = "arn:aws:states:us-east-1:123456789012:stateMachine:release"
	durableARN = "arn:aws:lambda:us-east-1:123456789012:function:review"
	agentARN   = "arn:aws:bedrock-agentcore:us-east-1:123456789012:runtime/triage-AbCdEfGhIj"
	busARN     = "arn:aws:events:us-east-1:123456789012:event-bus/default"
	topicARN   = "arn:aws:sns:us-east-1:123456789012:alerts"
	ordersARN  = "arn:aws:sqs:us-east-1:123456789012:orders"
)

// servicesProps has every way in and out. The end-to-end tests deploy it.
var servicesProps = infra.Props{
	Stage: "services", NoConsole: true, AllowTargets: []string{"127.0.0.0/8"},
	GrantedRuntimes: []infra.GrantedRuntime{
		{Name: "release", ARN: machineARN, Scopes: []string{"acme"}},
		{Name: "review", ARN: durableARN, Kind: infra.KindDurableFunction, Scopes: []string{"acme"}},
		{Name: "triage", ARN: agentARN, Scopes: []string{"acme"}},
		{Name: "bus", ARN: busARN, Scopes: []string{"acme"}},
	},
	Subscriptions: []infra.Subscription{
		{Name: "bus", Scope: "acme", BusARN: busARN, Pattern: map[string]any{"$or": []any{
			map[string]any{"source": []string{"aws.codebuild"}}, deploy.SmokePattern,
		}}},
		{Name: "alerts", Scope: "acme", TopicARN: topicARN},
		{Name: "orders", Scope: "shop", QueueARN: ordersARN},
	},
	IAMCallers: []infra.IAMCaller{
		{ARN: "arn:aws:iam::123456789012:role/service-role/release", Scope: "acme"},
		{ARN: "arn:aws:iam::123456789012:role/sensor", Scope: "acme", Only: "events"},
		{ARN: "arn:aws:iam::123456789012:role/admin", Operator: true},
	},
}

func TestServicesWiringFileIsCurrent(t *testing.T) {
	checkWiring(t, servicesProps.Stage, "../e2e/testdata/services.json")
}

// outside returns, by function, the grants on resources that the stack has not made.
func (t template) outside() map[string][]string {
	outside := map[string][]string{}
	for name, grants := range t.holders("") {
		for _, g := range grants {
			if strings.Contains(g.Resource, ":123456789012:") {
				outside[name] = append(outside[name], g.Action+" "+g.Resource)
			}
		}
		slices.Sort(outside[name])
	}
	return outside
}

func TestEachServiceIsGrantedOnlyWhatItsCallsNeed(t *testing.T) {
	equal(t, "the grants", stages()[servicesProps.Stage].outside(), map[string][]string{
		"deadline": {"sqs:GetQueueAttributes " + ordersARN, "sqs:GetQueueUrl " + ordersARN},
		"receiver": {"sqs:DeleteMessage " + ordersARN, "sqs:GetQueueAttributes " + ordersARN, "sqs:ReceiveMessage " + ordersARN},
		"waker": {
			"bedrock-agentcore:InvokeAgentRuntime " + agentARN, "bedrock-agentcore:InvokeAgentRuntime " + agentARN + "/runtime-endpoint/DEFAULT",
			"events:DescribeEventBus " + busARN, "events:PutEvents " + busARN,
			"lambda:SendDurableExecutionCallbackFailure " + durableARN + ":*", "lambda:SendDurableExecutionCallbackSuccess " + durableARN + ":*",
			"states:SendTaskFailure " + machineARN, "states:SendTaskSuccess " + machineARN,
		},
	})
}

func TestGrantMethodsAdmitARoleOnBothSides(t *testing.T) {
	stack := awscdk.NewStack(newApp("grants"), jsii.String("Host"), nil)
	rouse := must(infra.New(stack, "Rouse", infra.Props{Stage: "prod", Functions: scratch, NoConsole: true}))
	role := awsiam.NewRole(stack, jsii.String("Worker"), &awsiam.RoleProps{AssumedBy: awsiam.NewServicePrincipal(jsii.String("states.amazonaws.com"), nil)})
	inbox := awssqs.NewQueue(stack, jsii.String("Inbox"), nil)
	rouse.GrantSendEvents(role, "shop")
	rouse.GrantUse(role, "acme")
	must(0, rouse.AddRuntime(infra.GrantedRuntime{Name: "flow", ARN: machineARN, Scopes: []string{"acme"}}))
	must(0, rouse.AddSubscription(infra.Subscription{Name: "inbox", Scope: "acme", QueueARN: *inbox.QueueArn()}))
	equal(t, "a second grant of one name is refused", rouse.AddRuntime(infra.GrantedRuntime{Name: "flow", ARN: busARN, Scopes: []string{"*"}}) != nil, true)

	made := synthesise(stack)
	equal(t, "complaints", complaints(stack), nil)
	equal(t, "the callers", made.setting("ROUSE_IAM_CALLERS"), map[string]string{
		"api": `[{"arn":"<Worker>","scope":"shop","only":"events"},{"arn":"<Worker>","scope":"acme"}]`,
	})
	equal(t, "the subscriptions", made.setting("ROUSE_SUBSCRIPTIONS"), inEachFunction(`[{"name":"inbox","scope":"acme","queue":"<Inbox>"}]`))
	equal(t, "the grants", made.setting("ROUSE_GRANTED_RUNTIMES"), inEachFunction(`[{"name":"flow","arn":"`+machineARN+`","scopes":["acme"]}]`))
	equal(t, "those that may resume a task", keys(made.holders("states:SendTaskSuccess")), []string{"waker"})
	const api = "arn:<Partition>:execute-api:<Region>:<AccountId>:<Http>/$default/"
	for id, policy := range made.all("IAM::Policy") {
		if strings.HasPrefix(id, "Worker") {
			equal(t, "the role's grants", made.grants(policy.Get("Properties.Roles.0")), []grant{
				{Action: "execute-api:Invoke", Resource: api + "POST/iam/v1/events"}, {Action: "execute-api:Invoke", Resource: api + "*/iam/*"},
			})
			return
		}
	}
	t.Error("the role has no policy")
}

func TestTheDeadLettersOfAUsersQueueAreCountedAndAlarm(t *testing.T) {
	const lost = ordersARN + "-lost"
	stack := awscdk.NewStack(newApp("lost"), jsii.String("Host"), nil)
	must(infra.New(stack, "Rouse", infra.Props{Stage: "prod", Functions: scratch, NoConsole: true, Subscriptions: []infra.Subscription{
		{Name: "orders", Scope: "shop", QueueARN: ordersARN, DeadLetterQueueARN: lost},
	}}))
	made := synthesise(stack)
	equal(t, "the deadline may count them", slices.Contains(made.outside()["deadline"], "sqs:GetQueueAttributes "+lost), true)
	var watched []string
	for _, alarm := range made.all("CloudWatch::Alarm") {
		if strings.Contains(alarm.Get("Properties.AlarmName").Raw, "SubscriptionStalled") {
			watched = append(watched, alarm.Get("Properties.Metrics.#.MetricStat.Metric.[MetricName,Dimensions.0.Value]|@ugly").Raw)
		}
	}
	equal(t, "what the alarm reads", watched, []string{`[["ApproximateAgeOfOldestMessage","orders"],["ApproximateNumberOfMessagesVisible","orders-lost"]]`})
}

func TestAKeyIsGrantedOnlyForTheResourceThatNeedsIt(t *testing.T) {
	const key = "arn:aws:kms:us-east-1:123456789012:key/own"
	stack := awscdk.NewStack(newApp("keys"), jsii.String("Host"), nil)
	must(infra.New(stack, "Rouse", infra.Props{Stage: "prod", Functions: scratch, NoConsole: true, GrantedRuntimes: []infra.GrantedRuntime{
		{Name: "review", ARN: durableARN, Kind: infra.KindDurableFunction, Scopes: []string{"acme"}, KeyARN: key},
		{Name: "release", ARN: machineARN, Scopes: []string{"acme"}, KeyARN: key}, // Step Functions uses its key as the machine's own role.
	}}))
	onKey := slices.DeleteFunc(synthesise(stack).holders("kms:")["waker"], func(g grant) bool { return g.Resource != key })
	equal(t, "the grants on the key", onKey, []grant{
		{"kms:Decrypt", key, "kms:EncryptionContext:aws:lambda:FunctionArn=" + durableARN + " kms:ViaService=lambda.*.amazonaws.com"},
	})
}

func TestAThrowawayStageKeepsNothing(t *testing.T) {
	stack := awscdk.NewStack(newApp("throwaway"), jsii.String("Host"), nil)
	must(infra.New(stack, "Rouse", infra.Props{Stage: "smoke", Functions: scratch, NoConsole: true, Throwaway: true}))
	made := synthesise(stack)
	equal(t, "something is retained", strings.Contains(made.Raw, `"Retain`), false)
	equal(t, "the buckets that are emptied", len(made.Get(`Resources.@values.#(Type=="Custom::S3AutoDeleteObjects")#`).Array()), 1)
}
