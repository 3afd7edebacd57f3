package infra

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"
)

// The kinds of a GrantedRuntime.
const (
	KindFunction        = "function"
	KindQueue           = "queue"
	KindStateMachine    = "stateMachine"
	KindDurableFunction = "durableFunction"
	KindAgentRuntime    = "agentRuntime"
	KindEventBus        = "eventBus"
)

const agentEndpoint = "/runtime-endpoint/"

// runtimeKind is a kind of resource that wakes can go to, with the least that the waker needs of it.
type runtimeKind struct {
	name    string
	arn     *regexp.Regexp
	actions []string
	// resources returns what IAM judges the actions on. If it is nil, that is the ARN itself.
	resources func(arn string) []string
}

// runtimeKinds lists a function before a durable one, since the first whose pattern matches is the default.
var runtimeKinds = []runtimeKind{
	{name: KindFunction, arn: functionPattern, actions: []string{"lambda:InvokeFunction"}},
	{name: KindQueue, arn: queuePattern, actions: []string{"sqs:GetQueueUrl", "sqs:SendMessage"}},
	{name: KindStateMachine, arn: arnPattern("states", `stateMachine:[\w-]{1,80}`), actions: []string{"states:SendTaskSuccess", "states:SendTaskFailure"}},
	{
		name: KindDurableFunction, arn: arnPattern("lambda", `function:[\w-]{1,64}`),
		actions: []string{"lambda:SendDurableExecutionCallbackSuccess", "lambda:SendDurableExecutionCallbackFailure"},
		// An execution's ARN is that of the function's version, and more.
		resources: func(arn string) []string { return []string{arn + ":*"} },
	},
	{
		name: KindAgentRuntime, arn: arnPattern("bedrock-agentcore", `runtime/[\w-]{1,100}(`+agentEndpoint+`\w{1,48})?`),
		actions: []string{"bedrock-agentcore:InvokeAgentRuntime"},
		resources: func(arn string) []string {
			runtime, endpoint, named := strings.Cut(arn, agentEndpoint)
			if !named {
				endpoint = "DEFAULT"
			}
			return []string{runtime, runtime + agentEndpoint + endpoint}
		},
	},
	{name: KindEventBus, arn: busPattern, actions: []string{"events:DescribeEventBus", "events:PutEvents"}},
}

// kinds returns what a grant can be. A token with no kind may be a function or a queue; an action of the other service means nothing for it.
func (g GrantedRuntime) kinds() []runtimeKind {
	unknown := isToken(g.ARN)
	if unknown && g.Kind == "" {
		return runtimeKinds[:2]
	}
	for _, k := range runtimeKinds {
		if (g.Kind == "" || g.Kind == k.name) && (unknown || k.arn.MatchString(g.ARN)) {
			return []runtimeKind{k}
		}
	}
	return nil
}

// rights returns what the waker needs for the grant with an index.
func (g GrantedRuntime) rights(index int) []awsiam.PolicyStatement {
	var actions []string
	resources := []string{g.ARN}
	for _, k := range g.kinds() {
		actions = append(actions, k.actions...)
		if k.resources != nil {
			resources = k.resources(g.ARN)
		}
	}
	id := "Runtime" + strconv.Itoa(index)
	may := []awsiam.PolicyStatement{allow(id, *jsii.Strings(resources...), actions...)}
	switch {
	case g.KeyARN == "":
	case g.Kind == KindDurableFunction:
		// Lambda decrypts an execution's data as whoever completes its callback.
		key := allow(id+"Key", one(&g.KeyARN), "kms:Decrypt")
		key.AddCondition(jsii.String("StringLike"), map[string]any{"kms:ViaService": "lambda.*.amazonaws.com", "kms:EncryptionContext:aws:lambda:FunctionArn": g.ARN})
		may = append(may, key)
	case slices.Contains(actions, "sqs:SendMessage"):
		may = append(may, throughSQS(id+"Key", g.KeyARN, "kms:Decrypt", "kms:GenerateDataKey"))
	}
	return may
}

// throughSQS allows uses of a queue's key only as SQS makes them.
func throughSQS(id, keyARN string, actions ...string) awsiam.PolicyStatement {
	statement := allow(id, one(&keyARN), actions...)
	statement.AddCondition(jsii.String("StringLike"), map[string]any{"kms:ViaService": "sqs.*.amazonaws.com"})
	return statement
}

// AddRuntime lets wakes go to a resource, as an entry of Props.GrantedRuntimes does. If it is invalid, it adds nothing.
func (r *Rouse) AddRuntime(g GrantedRuntime) error {
	d := r.deployment
	if err := d.amend(func(p *Props) { p.GrantedRuntimes = append(slices.Clip(p.GrantedRuntimes), g) }); err != nil {
		return err
	}
	for _, statement := range g.rights(len(d.GrantedRuntimes) - 1) {
		d.functions[waker].AddToRolePolicy(statement)
	}
	d.excuseExecutions()
	d.setEverywhere("ROUSE_GRANTED_RUNTIMES", grantsJSON(d.GrantedRuntimes))
	return nil
}

// excuseExecutions tells cdk-nag why the grant of a durable function has a wildcard.
func (d *deployment) excuseExecutions() {
	if slices.ContainsFunc(d.GrantedRuntimes, func(g GrantedRuntime) bool { return g.Kind == KindDurableFunction }) {
		suppress(d.functions[waker].Role(), "IAM5", "A durable function's executions are named at run time; the wildcard is confined to that one function.",
			&cdknag.RegexAppliesTo{Regex: jsii.String(`/^Resource::.*:\*$/`)})
	}
}

// amend changes the props of a deployment that has been built, if they stay valid.
func (d *deployment) amend(change func(*Props)) error {
	next := d.Props
	change(&next)
	if err := next.Validate(); err != nil {
		return err
	}
	d.Props = next
	return nil
}

func (d *deployment) setEverywhere(variable, value string) {
	for _, f := range d.functions {
		f.AddEnvironment(&variable, &value, nil)
	}
}

// GrantSendEvents lets a role or user post events to a scope with its IAM signature, and do nothing else.
func (r *Rouse) GrantSendEvents(grantee awsiam.IGrantable, scope string) awsiam.Grant {
	return r.grant(grantee, IAMCaller{Scope: scope, Only: "events"}, "POST"+iamPrefix+"/v1/events")
}

// GrantUse lets a role or user do, with its IAM signature, all that an owner in a scope can.
func (r *Rouse) GrantUse(grantee awsiam.IGrantable, scope string) awsiam.Grant {
	return r.grant(grantee, IAMCaller{Scope: scope}, "*"+iamPrefix+"/*")
}

// GrantOperate makes a role or user an operator, who sees and changes everything in every scope.
func (r *Rouse) GrantOperate(grantee awsiam.IGrantable) awsiam.Grant {
	return r.grant(grantee, IAMCaller{Operator: true}, "*"+iamPrefix+"/*")
}

// grant reports a mistake as the CDK's own grants do: it fails the synthesis.
func (r *Rouse) grant(grantee awsiam.IGrantable, caller IAMCaller, route string) awsiam.Grant {
	d := r.deployment
	if arns := (*grantee.GrantPrincipal().PolicyFragment().PrincipalJson())["AWS"]; arns != nil && len(*arns) == 1 {
		caller.ARN = *(*arns)[0]
	}
	if err := d.amend(func(p *Props) { p.IAMCallers = append(slices.Clip(p.IAMCallers), caller) }); err != nil {
		awscdk.Annotations_Of(d.root).AddError(jsii.String(fmt.Sprint("cannot grant the use of Rouse: ", err)))
	}
	d.listCallers()
	return awsiam.Grant_AddToPrincipal(&awsiam.GrantOnPrincipalOptions{
		Grantee: grantee, Actions: jsii.Strings("execute-api:Invoke"),
		ResourceArns: &[]*string{d.arn("execute-api", *d.api.ApiId()+"/$default/"+route)},
	})
}
