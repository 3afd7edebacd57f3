package infra_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestFunctions(t *testing.T) {
	stack := stages()["bare"]
	equal(t, "functions", keys(stack.functions()), functionNames)
	stack.has(t, 6, "Lambda::Function", `{"Runtime": "provided.al2023", "Architectures": ["arm64"], "Handler": "bootstrap"}`)
	for name, f := range stack.functions() {
		equal(t, name+"'s log", text(f.Get("LoggingConfig.LogGroup")), "<Logs>")
	}
}

func TestNothingNeedsAVPCOrBillsByTheHour(t *testing.T) {
	services := []string{"ApiGatewayV2", "CloudFront", "CloudWatch", "Cognito", "DynamoDB", "Events", "IAM", "KMS", "Lambda", "Logs", "S3", "SNS", "SQS", "Scheduler"}
	for stage, stack := range stages() {
		for id, resource := range stack.Get("Resources").Map() {
			if kind := resource.Get("Type").Str; !slices.Contains(services, strings.Split(kind, "::")[1]) && !deploysOnly(id) {
				t.Errorf("%s of %s is a %s", id, stage, kind)
			}
			for _, word := range []string{`"Vpc`, `"Provisioned`, `"ReservedConcurrentExecutions"`} {
				if strings.Contains(resource.Raw, word) {
					t.Errorf("%s of %s has %s", id, stage, word)
				}
			}
		}
	}
}

func TestEachQueueFeedsItsFunctionAndHasDeadLetters(t *testing.T) {
	stack := stages()["bare"]
	stack.has(t, 4, "Lambda::EventSourceMapping", `{"FunctionResponseTypes": ["ReportBatchItemFailures"], "BatchSize": 10}`)
	stack.has(t, 6, "SQS::Queue", `{"MessageRetentionPeriod": 1209600, "MaximumMessageSize": 1048576, "SqsManagedSseEnabled": true}`)
	paths := map[string]string{}
	for _, mapping := range stack.all("Lambda::EventSourceMapping") {
		source := mapping.Get("Properties.EventSourceArn")
		queue, function := stack.follow(source), stack.follow(mapping.Get("Properties.FunctionName"))
		name, dead := functionName(function.Get("Description").Str), queue.Get("RedrivePolicy.deadLetterTargetArn")
		paths[name] = text(source) + text(dead)
		equal(t, name+"'s loop detection", function.Get("RecursiveLoop").Str, "Allow")
		equal(t, name+"'s dead letters are FIFO", stack.follow(dead).Get("FifoQueue").Bool(), queue.Get("FifoQueue").Bool())
		if hidden, timeout := queue.Get("VisibilityTimeout").Int(), function.Get("Timeout").Int(); hidden < 6*timeout {
			t.Errorf("%s runs for %d s, and its messages are hidden for only %d s", name, timeout, hidden)
		}
	}
	equal(t, "queues", paths, map[string]string{
		"evaluator": "<LaneQueue><LaneDeadLetters>", "deadline": "<DeadlineQueue><JobDeadLetters>",
		"waker": "<WakerQueue><JobDeadLetters>", "subscriber": "<SubscriberQueue><JobDeadLetters>",
	})
	stack.has(t, 1, "SQS::Queue", `{"FifoQueue": true, "FifoThroughputLimit": "perMessageGroupId", "DeduplicationScope": "messageGroup", "RedrivePolicy": {"maxReceiveCount": 1000}}`)
}

func TestTheSweepRunsEachMinuteInTheScheduleGroup(t *testing.T) {
	stack := stages()["bare"]
	stack.has(t, 1, "Scheduler::Schedule", `{"ScheduleExpression": "rate(1 minute)", "FlexibleTimeWindow": {"Mode": "OFF"}, "Target": {"Input": "{\"sweep\":true}"}}`)
	sweep := stack.only(t, "Scheduler::Schedule")
	equal(t, "its group and target", text(sweep.Get("GroupName"))+text(sweep.Get("Target.Arn")), "<Schedules><Deadline>")
	equal(t, "its grants", stack.grants(sweep.Get("Target.RoleArn")), []grant{{Action: "lambda:InvokeFunction", Resource: "<Deadline>"}})
	equal(t, "Scheduler's dead letters", stack.setting("ROUSE_SCHEDULER_DLQ"), inEachFunction("<JobDeadLetters>"))
}

func TestDataCanBeRecovered(t *testing.T) {
	stack := stages()["bare"]
	stack.has(t, 1, "DynamoDB::Table", `{"BillingMode": "PAY_PER_REQUEST", "PointInTimeRecoverySpecification": {"PointInTimeRecoveryEnabled": true}}`)
	stack.has(t, 1, "S3::Bucket", `{"VersioningConfiguration": {"Status": "Enabled"}, "PublicAccessBlockConfiguration": {"BlockPublicPolicy": true, "BlockPublicAcls": true}}`)
	stack.has(t, 1, "KMS::Key", `{"EnableKeyRotation": true}`)
	equal(t, "days for which a deleted blob is kept", stack.follow(stack.functions()["api"].Get("Environment.Variables.ROUSE_BUCKET")).
		Get(`LifecycleConfiguration.Rules.#(Id=="deleted").NoncurrentVersionExpiration.NoncurrentDays`).Int(), 35)
}

func TestDestroyingTheStackKeepsDataAndUsers(t *testing.T) {
	kept := map[string]string{}
	for id, resource := range stages()["test"].Get("Resources").Map() {
		if strings.HasPrefix(resource.Get("DeletionPolicy").Str, "Retain") {
			kept[short(id)] = resource.Get("DeletionPolicy").Str + ", " + resource.Get("UpdateReplacePolicy").Str
		}
		if name := resource.Get("Properties.TableName").Raw + resource.Get("Properties.BucketName").Raw; name != "" && !deploysOnly(id) {
			t.Errorf("%s is named %s, so the stage could not be deployed again while it is kept", id, name)
		}
	}
	const always, unlessReplaced = "RetainExceptOnCreate, Retain", "RetainExceptOnCreate, Delete"
	equal(t, "kept", kept, map[string]string{
		"Table": always, "Blobs": always, "Key": always, "Users": always, "Operators": always,
		"FirstOperator": unlessReplaced, "FirstOperatorGroup": unlessReplaced,
	})
}

func TestKeptResourcesCanBeUsedAgain(t *testing.T) {
	stack := stages()[adoptingProps.Stage]
	for _, kind := range []string{"DynamoDB::Table", "KMS::Key", "Cognito::UserPool", "Cognito::UserPoolGroup", "Cognito::UserPoolUser"} {
		stack.has(t, 0, kind, `{}`)
	}
	stack.has(t, 0, "S3::Bucket", `{"VersioningConfiguration": {}}`)
	equal(t, "table", stack.setting("ROUSE_TABLE"), inEachFunction("kept-table"))
	equal(t, "bucket", stack.setting("ROUSE_BUCKET"), inEachFunction("kept-bucket"))
	equal(t, "key", stack.setting("ROUSE_KEY"), inEachFunction(adoptingProps.Existing.KeyARN))
	equal(t, "issuer", stack.setting("ROUSE_OIDC_ISSUER")["api"], "https://cognito-idp.<Region>.<URLSuffix>/us-east-1_Kept")
	equal(t, "the sweep's query", stack.holders("dynamodb:Query")["deadline"][0].Resource, "arn:<Partition>:dynamodb:<Region>:<AccountId>:table/kept-table/index/due")
}

func TestEventsGoToTheReceiverAndAllElseToTheAPI(t *testing.T) {
	stack := stages()["bare"]
	routes := map[string]string{}
	for _, route := range stack.all("ApiGatewayV2::Route") {
		integration := stack.follow(route.Get("Properties.Target.Fn::Join.1.1"))
		routes[route.Get("Properties.RouteKey").Str] = text(integration.Get("IntegrationUri"))
	}
	want := map[string]string{"POST /v1/events": "<Receiver>", "POST /hooks/{proxy+}": "<Receiver>", "$default": "<Api>", "ANY /iam/{proxy+}": "<Api>"}
	for _, name := range append(strings.Split("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", ""), "mcp") {
		want["POST /hooks/{scope}/"+name+"/{id}"] = "<Receiver>"
	}
	equal(t, "routes", routes, want)
	stack.has(t, 1, "ApiGatewayV2::Route", `{"RouteKey": "ANY /iam/{proxy+}", "AuthorizationType": "AWS_IAM"}`)
	stack.has(t, 4, "ApiGatewayV2::Integration", `{"PayloadFormatVersion": "2.0"}`)
	stack.has(t, 5, "Lambda::Permission", `{"Principal": "apigateway.amazonaws.com"}`)
}

func TestLimitsHaveDefaultsAndCanBeSet(t *testing.T) {
	bare, tuned := stages()["bare"], stages()[tunedProps.Stage]
	bare.has(t, 1, "ApiGatewayV2::Stage", `{"DefaultRouteSettings": {"ThrottlingRateLimit": 500, "ThrottlingBurstLimit": 1000}}`)
	tuned.has(t, 1, "ApiGatewayV2::Stage", `{"DefaultRouteSettings": {"ThrottlingRateLimit": 20, "ThrottlingBurstLimit": 40}}`)
	bare.has(t, len(bare.all("Logs::LogGroup")), "Logs::LogGroup", `{"RetentionInDays": 30}`)
	tuned.has(t, 2, "Logs::LogGroup", `{"RetentionInDays": 90}`)
	bare.has(t, 0, "Lambda::EventSourceMapping", `{"ScalingConfig": {}}`)
	tuned.has(t, 4, "Lambda::EventSourceMapping", `{"ScalingConfig": {"MaximumConcurrency": 3}}`)
}

func TestSettingsReachTheFunctionsThatReadThem(t *testing.T) {
	for variable, want := range map[string]map[string]string{
		"ROUSE_RETENTION":        inEachFunction("168h"),
		"ROUSE_MODEL":            inEachFunction("anthropic/some-model"),
		"ROUSE_GRANTED_RUNTIMES": inEachFunction(`[{"name":"sealed","arn":"arn:aws:sqs:us-east-1:123456789012:sealed","scopes":["*"]}]`),
		"ROUSE_AGENDA_AGENT":     inEachFunction("model"),
		"ROUSE_MODEL_URL":        {"subscriber": "https://models.example.com/v1"},
		"ROUSE_MCP_MUTATIONS":    {"api": "confirm"},
		"ROUSE_MCP_TOOLS":        {"api": "triggers,agenda"},
	} {
		equal(t, variable, stages()[tunedProps.Stage].setting(variable), want)
		equal(t, variable+" by default", stages()["bare"].setting(variable), map[string]string{})
	}
	equal(t, "the address", stages()[tunedProps.Stage].setting("ROUSE_PUBLIC_URL"), inEachFunction("https://rouse.example.com"))
	equal(t, "the address by default", stages()["bare"].setting("ROUSE_PUBLIC_URL"), inEachFunction("<Http>"))
}

func TestOnlyInvitedUsersCanLogIn(t *testing.T) {
	stack := stages()["test"]
	stack.has(t, 1, "Cognito::UserPool", `{"AdminCreateUserConfig": {"AllowAdminCreateUserOnly": true}, "MfaConfiguration": "OPTIONAL"}`)
	stages()[tunedProps.Stage].has(t, 1, "Cognito::UserPool", `{"MfaConfiguration": "ON", "EnabledMfas": ["SOFTWARE_TOKEN_MFA"]}`)
	stack.has(t, 1, "Cognito::UserPoolClient", `{"AllowedOAuthFlows": ["code"], "AllowedOAuthScopes": ["openid", "email"],
		"CallbackURLs": ["http://localhost:8781/callback", "http://localhost:8782/callback", "http://localhost:8783/callback"]}`)
	stages()["bare"].has(t, 0, "Cognito::UserPoolClient", `{"GenerateSecret": true}`)
}

func TestTheFirstOperatorIsInvitedLast(t *testing.T) {
	stack := stages()["test"]
	stack.has(t, 1, "Cognito::UserPoolUser", `{"Username": "operator@example.com", "DesiredDeliveryMediums": ["EMAIL"]}`)
	member := stack.only(t, "Cognito::UserPoolUserToGroupAttachment")
	equal(t, "the group", stack.follow(member.Get("GroupName")).Get("GroupName").Str, "operators")
	if invitation := text(stack.only(t, "Cognito::UserPool").Get("AdminCreateUserConfig.InviteMessageTemplate.EmailMessage")); !strings.Contains(invitation, "rouse login <Http>") {
		t.Errorf("the invitation does not say how to log in: %s", invitation)
	}
	others := stack.Get("Resources").Map()
	for _, id := range stack.Get("Resources." + target(member.Get("Username")) + ".DependsOn").Array() {
		delete(others, id.Str)
	}
	// The functions behind the console's uploads are the stack's, and the uploads wait for them.
	maps.DeleteFunc(others, func(id string, _ gjson.Result) bool { return strings.HasPrefix(id, "Custom") })
	equal(t, "what the invitation does not wait for", len(others), len([]string{"the user", "the group", "the membership"}))
	stages()["bare"].has(t, 0, "Cognito::UserPoolUser", `{}`)
}

func TestOutputs(t *testing.T) {
	stack := stages()["bare"]
	equal(t, "outputs", keys(stack.Get("Outputs").Map()), []string{"ConsoleUrl", "DashboardUrl", "Functions", "LogGroup", "Settings", "Url", "UserPoolId"})
	equal(t, "the address", text(stack.Get("Outputs.Url.Value")), "<Http>")
	settings := gjson.Parse(text(stack.Get("Outputs.Settings.Value"))).Map()
	equal(t, "the table", settings["ROUSE_TABLE"].Str, "<Table>")
	equal(t, "what only an export reads", settings["ROUSE_LANE_DLQ"].Str, "<LaneDeadLetters>")
	delete(settings, "ROUSE_LANE_DLQ")
	for name, value := range settings {
		equal(t, name, stack.setting(name), inEachFunction(value.Str))
	}
}
