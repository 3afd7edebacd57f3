// Deploys Rouse beside a state machine that sleeps until a release is quiet.
// Unpack rouse_aws.tar.gz into the folder rouse, and run `npm ci && npx cdk deploy`.
import * as cdk from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import * as sns from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';

import { Rouse } from './rouse/rouse';

const stack = new cdk.Stack(new cdk.App(), 'releases');
const rouse = new Rouse(stack, 'Rouse', { folder: 'rouse', operatorEmail: 'you@example.com', maxConcurrency: 2 });

const builds = new sqs.Queue(stack, 'Builds');
new events.Rule(stack, 'OnBuild', { eventPattern: { source: ['aws.codebuild'] }, targets: [new SqsQueue(builds)] });
rouse.addSubscription({ name: 'bus', scope: 'default', queue: builds });

const alerts = new sqs.Queue(stack, 'Alerts');
new sns.Topic(stack, 'AlertsTopic').addSubscription(new SqsSubscription(alerts));
rouse.addSubscription({ name: 'alerts', scope: 'default', queue: alerts });

const machine = new sfn.StateMachine(stack, 'Release', {
  definitionBody: sfn.DefinitionBody.fromFile('../step-functions/release-gate.asl.json'),
  definitionSubstitutions: { ApiHost: rouse.apiHost },
});
rouse.grantUse(machine, 'default');
rouse.addRuntime({ name: 'release', kind: 'stateMachine', arn: machine.stateMachineArn, scopes: ['default'] });
