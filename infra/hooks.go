package infra

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/jsii-runtime-go"
)

// maxHookBurst is an account's own limit in the regions where that is lowest. A route's may not be higher.
const maxHookBurst = 1250

// hookRouteNames are the characters that a hook's ID can start with. Its URL has that one as a segment.
const hookRouteNames = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"

// addHookRoutes spreads the hooks over many routes, so that a flood on one uses up only its own throttle.
// The greedy route takes the URLs that name none.
func (d *deployment) addHookRoutes() {
	rest := d.addRoute("Hooks", post("/hooks/{proxy+}"), receiver).Node().DefaultChild().(awsapigatewayv2.CfnRoute)
	permission := awslambda.NewCfnPermission(d.root, jsii.String("HookRoutesPermission"), &awslambda.CfnPermissionProps{
		Action: jsii.String("lambda:InvokeFunction"), FunctionName: d.functions[receiver].FunctionArn(),
		Principal: awsiam.ServicePrincipal_ServicePrincipalName(jsii.String("apigateway.amazonaws.com")),
		SourceArn: d.arn("execute-api", *d.api.ApiId()+"/*/POST/hooks/*"),
	})
	routes := []awsapigatewayv2.CfnRoute{rest}
	for _, name := range append(strings.Split(hookRouteNames, ""), "mcp") {
		route := awsapigatewayv2.NewCfnRoute(d.api, jsii.String("Hooks"+name), &awsapigatewayv2.CfnRouteProps{
			ApiId: d.api.ApiId(), RouteKey: jsii.String("POST /hooks/{scope}/" + name + "/{id}"), Target: rest.Target(),
		})
		route.Node().AddDependency(permission)
		suppress(route, "APIG4", whyOpen)
		routes = append(routes, route)
	}
	settings := map[string]any{}
	for _, route := range routes {
		d.stage().Node().AddDependency(route) // A stage's settings may name only a route that exists.
		settings[*route.RouteKey()] = map[string]any{"ThrottlingRateLimit": d.HookRequestsPerSecond, "ThrottlingBurstLimit": max(maxHookBurst, d.RequestBurst)}
	}
	d.stage().SetRouteSettings(settings)
}

// refusedHooks picks from the access log the deliveries that may have been good, and that a sender such as GitHub never repeats.
const refusedHooks = `{ $.path = "/hooks/*" && ($.status = "413" || $.status = "429" || $.status = "5*") }`

// watchHooks has the subscriber record a gap for each refused delivery, and returns their count.
func (d *deployment) watchHooks() awscloudwatch.Metric {
	log, function := d.accessLog(), d.functions[subscriber]
	permission := awslambda.NewCfnPermission(d.root, jsii.String("RefusedHooksPermission"), &awslambda.CfnPermissionProps{
		Action: jsii.String("lambda:InvokeFunction"), FunctionName: function.FunctionArn(),
		Principal: awsiam.ServicePrincipal_ServicePrincipalName(jsii.String("logs.amazonaws.com")),
		SourceArn: log.LogGroupArn(), SourceAccount: d.stack.Account(),
	})
	awslogs.NewCfnSubscriptionFilter(d.root, jsii.String("RefusedHooks"), &awslogs.CfnSubscriptionFilterProps{
		LogGroupName: log.LogGroupName(), FilterPattern: jsii.String(refusedHooks), DestinationArn: function.FunctionArn(),
	}).Node().AddDependency(permission)
	return d.countLines(log, "HookRefusals", "HooksRefused", refusedHooks)
}

func (d *deployment) accessLog() awslogs.LogGroup {
	return d.root.Node().FindChild(jsii.String(accessLogID)).(awslogs.LogGroup)
}
