package infra

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2integrations"
	"github.com/aws/jsii-runtime-go"
)

// accessLogFormat has no header or query, where a credential could be.
const accessLogFormat = `{"requestId":"$context.requestId","ip":"$context.identity.sourceIp","method":"$context.httpMethod","path":"$context.path",` +
	`"status":"$context.status","ms":"$context.responseLatency","error":"$context.integrationErrorMessage"}`

const accessLogID = "AccessLogs"

const whyOpen = "The functions authenticate each request: by a Cognito token, one of Rouse's own, or a signature over the body, which no authorizer can see."

// addAPI makes the API without its routes, so that the functions can be told its address.
func (d *deployment) addAPI() {
	d.api = awsapigatewayv2.NewHttpApi(d.root, jsii.String("Http"), &awsapigatewayv2.HttpApiProps{ApiName: jsii.String(d.name())})
	// Groups with other names each take room in one policy of the account, and a deployment fails once that is full.
	accessLog := d.newLogGroup(accessLogID, jsii.String("/aws/vendedlogs/"+d.uniqueName()))
	stage := d.stage()
	stage.SetAccessLogSettings(&awsapigatewayv2.CfnStage_AccessLogSettingsProperty{
		DestinationArn: accessLog.LogGroupArn(),
		Format:         jsii.String(accessLogFormat),
	})
	stage.SetDefaultRouteSettings(&awsapigatewayv2.CfnStage_RouteSettingsProperty{
		ThrottlingRateLimit:  jsii.Number(d.RequestsPerSecond),
		ThrottlingBurstLimit: jsii.Number(d.RequestBurst),
	})
}

func (d *deployment) stage() awsapigatewayv2.CfnStage {
	return d.api.DefaultStage().Node().DefaultChild().(awsapigatewayv2.CfnStage)
}

// addRoutes gives events and webhooks routes of their own, since API Gateway throttles each route apart.
func (d *deployment) addRoutes() {
	d.addRoute("Events", post("/v1/events"), receiver)
	d.addHookRoutes()
	d.addRoute("Others", awsapigatewayv2.HttpRouteKey_DEFAULT(), api)
}

func post(path string) awsapigatewayv2.HttpRouteKey {
	return awsapigatewayv2.HttpRouteKey_With(&path, awsapigatewayv2.HttpMethod_POST)
}

func (d *deployment) addRoute(id string, key awsapigatewayv2.HttpRouteKey, function string) awsapigatewayv2.HttpRoute {
	route := awsapigatewayv2.NewHttpRoute(d.api, &id, &awsapigatewayv2.HttpRouteProps{
		HttpApi:     d.api,
		RouteKey:    key,
		Integration: awsapigatewayv2integrations.NewHttpLambdaIntegration(jsii.String("Function"), d.functions[function], nil),
	})
	suppress(route, "APIG4", whyOpen)
	return route
}

// url is where callers reach the deployment, with no slash at its end.
func (d *deployment) url() *string {
	if d.PublicURL != "" {
		return jsii.String(strings.TrimSuffix(d.PublicURL, "/"))
	}
	return d.api.ApiEndpoint()
}
