package release

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"

	"github.com/rouse/rouse/infra"
)

// variables are the parameters that the functions read as they are. Each is empty by default.
var variables = []struct {
	name, variable string
	// only names the one function that needs it. Lambda has room for 4 KB of variables.
	only                 string
	pattern, description string
}{
	{"GrantedRuntimes", "ROUSE_GRANTED_RUNTIMES", "", listPattern, `A JSON list of {"name", "arn", "scopes", "kind"}. Give WakerRole the rights to each.`},
	{"Subscriptions", "ROUSE_SUBSCRIPTIONS", "", listPattern, `A JSON list of {"name", "scope", "queue"}, with each queue's ARN. Map each queue to ReceiverFunction.`},
	{"IamCallers", "ROUSE_IAM_CALLERS", "api", listPattern, `A JSON list of {"arn", "scope", "owner", "only", "operator"}. Let each invoke the API.`},
	{"AllowTargets", "ROUSE_ALLOW_TARGETS", "", `[0-9a-fA-F.:/, ]*`, "Addresses or CIDR ranges, with commas between, that wakes may be posted to although they are not public"},
	{"Retention", "ROUSE_RETENTION", "", `([1-9][0-9]*h)?`, "How long the event log keeps an event, in hours, like 720h"},
	{"McpMutations", "ROUSE_MCP_MUTATIONS", "api", `(off|confirm|allow)?`, "Whether MCP tools that change things are off, wait for a person (confirm) or run at once (allow)"},
	{"McpTools", "ROUSE_MCP_TOOLS", "api", `((triggers|events|agenda),?)*`, "The sets of MCP tools, with commas between, out of triggers, events and agenda"},
	{"Model", "ROUSE_MODEL", "", `((bedrock|anthropic|openai)/.+)?`, "The model that answers semantic nodes, like bedrock/ID. Let SubscriberRole invoke it, or read its key."},
	{"ModelKeyParameter", "ROUSE_MODEL_KEY_PARAMETER", "subscriber", `(/[\w./-]+)?`, "The SecureString in Parameter Store that holds the model's API key"},
}

const listPattern = `(\[[\s\S]*\])?`

// parameters turns settings into parameters of a stack.
type parameters struct{ stack awscdk.Stack }

func (p parameters) add(name, description string, props awscdk.CfnParameterProps) awscdk.CfnParameter {
	props.Description = &description
	return awscdk.NewCfnParameter(p.stack, &name, &props)
}

func (p parameters) number(name, description string, byDefault *float64, least, most float64) awscdk.CfnParameter {
	return p.add(name, description, awscdk.CfnParameterProps{Type: jsii.String("Number"), Default: byDefault, MinValue: &least, MaxValue: &most})
}

// ifEqual chooses between two values by a parameter's.
func (p parameters) ifEqual(condition string, parameter awscdk.CfnParameter, value string, then, otherwise any) awscdk.ICfnRuleConditionExpression {
	awscdk.NewCfnCondition(p.stack, &condition, &awscdk.CfnConditionProps{Expression: awscdk.Fn_ConditionEquals(parameter.Value(), value)})
	return awscdk.Fn_ConditionIf(&condition, then, otherwise)
}

// before adds those that the construct takes as props, and those that say where the assets are.
func (p parameters) before(props *infra.Props) {
	p.add(bucketParameter, "A bucket in this region that has the files of the folder assets", awscdk.CfnParameterProps{})
	p.add(prefixParameter, "What comes before their names in the bucket, like rouse/", awscdk.CfnParameterProps{Default: ""})
	awscdk.Validations_Of(p.stack).Acknowledge(&awscdk.Acknowledgment{
		Id: jsii.String("CloudFormation-Validate::W2001"), Reason: jsii.String("AssetsPrefix is put in the assets' keys after the synthesis."),
	})
	props.Stage = *p.add("Stage", "Tells deployments in one account and region apart",
		awscdk.CfnParameterProps{Default: "prod", AllowedPattern: jsii.String("[a-z]([a-z0-9-]{0,18}[a-z0-9])?")}).ValueAsString()
	props.OperatorEmail = *p.add("OperatorEmail", "The first operator, in lower case, who gets an invitation",
		awscdk.CfnParameterProps{AllowedPattern: jsii.String(`[^A-Z@\s]+@[a-z0-9.-]+`)}).ValueAsString()
	alarms := p.add("AlarmEmail", "Who gets the alarms, if not the operator", awscdk.CfnParameterProps{Default: ""})
	props.AlarmEmail = *p.ifEqual("NoAlarmEmail", alarms, "", props.OperatorEmail, alarms.ValueAsString()).ToString()
}

// after adds those that are set on the construct's resources, whose present values are the defaults.
func (p parameters) after(rouse *infra.Rouse) {
	for _, v := range variables {
		value := p.add(v.name, v.description, awscdk.CfnParameterProps{Default: "", AllowedPattern: &v.pattern}).ValueAsString()
		for name, function := range rouse.Functions {
			if v.only == "" || v.only == name {
				function.AddEnvironment(&v.variable, value, nil)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rouse.Functions)) {
		function := rouse.Functions[name].Node().DefaultChild().(awslambda.CfnFunction)
		size := p.number(strings.ToUpper(name[:1])+name[1:]+"MemoryMb", "The memory of the function "+name, function.MemorySize(), 256, 10_240)
		function.SetMemorySize(size.ValueAsNumber())
	}

	// A cap has Lambda poll an idle queue more, so the highest stands for none.
	limit := p.number("MaxConcurrency", "Caps each function that reads a queue, unless it is 1000", jsii.Number(1000), 2, 1000)
	scaling := p.ifEqual("NoMaxConcurrency", limit, "1000", awscdk.Aws_NO_VALUE(), map[string]any{"MaximumConcurrency": limit.ValueAsNumber()})
	for _, c := range *p.stack.Node().FindAll("PREORDER") {
		if resource, ok := c.(awscdk.CfnResource); ok && *resource.CfnResourceType() == *awslambda.CfnEventSourceMapping_CFN_RESOURCE_TYPE_NAME() {
			resource.AddPropertyOverride(jsii.String("ScalingConfig"), scaling)
		}
	}

	stage := rouse.API.DefaultStage().Node().DefaultChild().(awsapigatewayv2.CfnStage)
	present := p.stack.Resolve(stage.DefaultRouteSettings()).(map[string]any)["throttlingRateLimit"].(float64)
	rate := p.number("RequestsPerSecond", "Throttles each route but that of the webhooks", &present, 1, 1_000_000)
	stage.AddPropertyOverride(jsii.String("DefaultRouteSettings.ThrottlingRateLimit"), rate.ValueAsNumber())
}
