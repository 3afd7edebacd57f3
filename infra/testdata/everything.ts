// An app that has the grants of servicesProps, and things of its own that could clash with Rouse's.
import * as cdk from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as s3 from 'aws-cdk-lib/aws-s3';
import * as sqs from 'aws-cdk-lib/aws-sqs';

import { Rouse, type RouseProps } from './rouse/rouse';

const least: RouseProps = { folder: 'rouse', operatorEmail: 'you@example.com' };
const app = new cdk.App({ outdir: 'everything.out', context: { '@aws-cdk/core:validateAgainstDefaultRules': true } });
const stack = new cdk.Stack(app, 'everything', { synthesizer: new cdk.DefaultStackSynthesizer({ bucketPrefix: 'team/' }) });
new s3.Bucket(stack, 'Scratch', { autoDeleteObjects: true, removalPolicy: cdk.RemovalPolicy.DESTROY });
const rouse = new Rouse(stack, 'Rouse', {
  ...least,
  alarmEmail: 'ops@example.com',
  stage: 'blue',
  retention: cdk.Duration.days(7),
  mcpMutations: 'confirm',
  mcpTools: ['triggers', 'events'],
  memoryMb: { evaluator: 1024 },
  outputPrefix: 'Rouse',
});
new cdk.CfnOutput(stack, 'Url', { value: `${rouse.url}/v1/events` });

const arn = (service: string, resource: string) => `arn:aws:${service}:us-east-1:123456789012:${resource}`;
const scopes = ['acme'];
rouse.addRuntime({ name: 'release', kind: 'stateMachine', arn: arn('states', 'stateMachine:release'), scopes });
rouse.addRuntime({ name: 'review', kind: 'durableFunction', arn: arn('lambda', 'function:review'), scopes });
rouse.addRuntime({ name: 'triage', kind: 'agentRuntime', arn: arn('bedrock-agentcore', 'runtime/triage-AbCdEfGhIj'), scopes });
rouse.addRuntime({ name: 'bus', kind: 'eventBus', arn: arn('events', 'event-bus/default'), scopes });
rouse.addSubscription({ name: 'orders', scope: 'shop', queue: sqs.Queue.fromQueueArn(stack, 'Orders', arn('sqs', 'orders')) });
rouse.grantSendEvents(new iam.User(stack, 'Sensor'), 'acme');
rouse.grantOperate(iam.Role.fromRoleName(stack, 'Admin', 'admin'));
app.synth();

const elsewhere = (props: Partial<RouseProps>) => new Rouse(new cdk.Stack(), 'Rouse', { ...least, noConsole: true, ...props });
for (const mistake of [
  () => elsewhere({ operatorEmail: 'You@example.com' }),
  () => elsewhere({ memoryMb: { api: 64 } }),
  () => {
    rouse.addRuntime({ name: 'other', kind: 'queue', arn: arn('sqs', 'other'), scopes: ['a b'] });
  },
  () => rouse.grantUse(new iam.ServicePrincipal('states.amazonaws.com'), 'acme'),
]) {
  try {
    mistake();
  } catch (refusal) {
    console.log(String(refusal));
  }
}
