// A CDK construct that deploys the template and the assets beside this file.
import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';

import * as cdk from 'aws-cdk-lib';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import * as sns from 'aws-cdk-lib/aws-sns';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import { CfnInclude } from 'aws-cdk-lib/cloudformation-include';
import { Construct } from 'constructs';

export type FunctionName = 'api' | 'deadline' | 'evaluator' | 'receiver' | 'subscriber' | 'waker';

export interface RouseProps {
  /** The folder into which rouse_aws.tar.gz was unpacked. */
  readonly folder: string;
  /** The first operator, in lower case, who gets an invitation. */
  readonly operatorEmail: string;
  /** Gets the alarms. The default is operatorEmail. */
  readonly alarmEmail?: string;
  /** Tells deployments in one account and region apart. The default is "prod". */
  readonly stage?: string;
  /** Leaves out the console and CloudFront. */
  readonly noConsole?: boolean;
  /** Addresses or CIDR ranges that wakes may be posted to although they are not public. */
  readonly allowTargets?: readonly string[];
  /** How long the event log keeps an event. The default is 30 days. */
  readonly retention?: cdk.Duration;
  /** Whether MCP tools that change things are hidden, wait for a person, or run at once, which is the default. */
  readonly mcpMutations?: 'off' | 'confirm' | 'allow';
  /** The sets of MCP tools that are offered. The default is triggers. */
  readonly mcpTools?: readonly ('triggers' | 'events' | 'agenda')[];
  /** Answers semantic nodes, like bedrock/ID. Let subscriberRole invoke it, or read modelKeyParameter. */
  readonly model?: string;
  /** The SecureString in Parameter Store that holds the model's API key. */
  readonly modelKeyParameter?: string;
  /** Throttles each route but that of the webhooks. The default is 500. */
  readonly requestsPerSecond?: number;
  /** From 2 to 999, caps each function that reads a queue. By default there is no cap. */
  readonly maxConcurrency?: number;
  /** Gives functions from 256 to 10,240 MB. */
  readonly memoryMb?: Partial<Record<FunctionName, number>>;
  /** Goes before the names of the stack's outputs, should the app have one such as Url. `rouse export --stack` needs them bare. */
  readonly outputPrefix?: string;
}

/** The least that the waker needs for each kind of resource. */
const rights = {
  function: ['lambda:InvokeFunction'],
  queue: ['sqs:GetQueueUrl', 'sqs:SendMessage'],
  stateMachine: ['states:SendTaskSuccess', 'states:SendTaskFailure'],
  durableFunction: ['lambda:SendDurableExecutionCallbackSuccess', 'lambda:SendDurableExecutionCallbackFailure'],
  agentRuntime: ['bedrock-agentcore:InvokeAgentRuntime'],
  eventBus: ['events:DescribeEventBus', 'events:PutEvents'],
};

export interface GrantedRuntime {
  /** What a tenant calls it. */
  readonly name: string;
  readonly kind: keyof typeof rights;
  readonly arn: string;
  /** Those that may use it. "*" is every scope. */
  readonly scopes: readonly string[];
  /** The KMS key of a queue or a durable function that is encrypted with one of your own. */
  readonly keyArn?: string;
}

export interface Subscription {
  /** Gives its events the serverId "aws:NAME". */
  readonly name: string;
  readonly scope: string;
  /** Rouse consumes its messages. Point a rule or a topic at it. */
  readonly queue: sqs.IQueue;
  /** That of its redrive policy, if the app has not made the queue itself. A message there may be an event that a deadline awaits. */
  readonly deadLetterQueue?: sqs.IQueue;
}

interface Caller {
  readonly scope?: string;
  readonly only?: 'events';
  readonly operator?: true;
}

interface Parameter {
  readonly Default?: string | number;
  readonly AllowedPattern?: string;
  readonly MinValue?: number;
  readonly MaxValue?: number;
}

interface Template {
  readonly Parameters: Record<string, Parameter>;
  readonly Outputs: Record<string, unknown>;
}

const namePattern = /^[A-Za-z0-9][\w.-]{0,63}$/;
const scopePattern = /^(?!\.\.?$)[A-Za-z0-9.-][\w.-]{0,63}$/;

export class Rouse extends Construct {
  /** The address to give to `rouse login`. */
  readonly url: string;
  /** The same with no https://, as a state machine's task wants it. */
  readonly apiHost: string;
  /** Is told when an alarm goes off. */
  readonly alarms: sns.ITopic;
  /** Calls the model. */
  readonly subscriberRole: iam.IRole;
  /** Has every resource, for what the props do not cover. */
  readonly template: CfnInclude;

  private readonly props: RouseProps;
  private readonly wakerRole: iam.IRole;
  private readonly receiverRole: iam.IRole;
  private readonly deadlineRole: iam.IRole;
  private readonly runtimes: Omit<GrantedRuntime, 'keyArn'>[] = [];
  private readonly subscriptions: { name: string; scope: string; queue: string }[] = [];
  private readonly callers: (Caller & { arn: string })[] = [];

  constructor(scope: Construct, id: string, props: RouseProps) {
    super(scope, id);
    this.props = props;
    const templateFile = join(props.folder, props.noConsole ? 'rouse-no-console.template.json' : 'rouse.template.json');
    const text = readFileSync(templateFile, 'utf8');
    const declared = JSON.parse(text) as Template;
    const list = (items: object[]) => cdk.Lazy.string({ produce: () => cdk.Stack.of(this).toJsonString(items) });
    this.template = new CfnInclude(this, 'Template', {
      templateFile,
      // The CDK's helper functions have fixed IDs, which the app's own copies would share.
      preserveLogicalIds: false,
      parameters: {
        ...settings(props, declared),
        ...this.addAssets(text),
        GrantedRuntimes: list(this.runtimes),
        Subscriptions: list(this.subscriptions),
        IamCallers: list(this.callers),
      },
    });
    cdk.Validations.of(cdk.Stack.of(this)).acknowledge({ id: 'CloudFormation-Validate::W8003', reason: 'Props make conditions constant.' });
    for (const name of Object.keys(declared.Outputs)) {
      this.template.getOutput(name).overrideLogicalId((props.outputPrefix ?? '') + name);
    }
    const role = (name: string) => iam.Role.fromRoleName(this, name, this.output(name));
    this.wakerRole = role('WakerRole');
    this.receiverRole = role('ReceiverRole');
    this.deadlineRole = role('DeadlineRole');
    this.subscriberRole = role('SubscriberRole');
    this.alarms = sns.Topic.fromTopicArn(this, 'Alarms', this.output('AlarmTopic'));
    this.url = this.output('Url');
    this.apiHost = cdk.Fn.parseDomainName(this.url);
  }

  /** Returns one of the template's outputs, such as ConsoleUrl or UserPoolId. */
  output(name: string): string {
    return cdk.Token.asString(this.template.getOutput(name).value);
  }

  /** Lets wakes go to a resource. */
  addRuntime({ keyArn, ...runtime }: GrantedRuntime): void {
    check('name', runtime.name, namePattern);
    if (this.runtimes.some((earlier) => earlier.name === runtime.name)) {
      throw new Error(`name: there is a runtime named ${runtime.name} already`);
    }
    if (runtime.scopes.length === 0) {
      throw new Error(`scopes: name those that may use ${runtime.name}, or "*" for all`);
    }
    for (const scope of runtime.scopes.filter((scope) => scope !== '*')) {
      check('scopes', scope, scopePattern);
    }
    this.runtimes.push(runtime);
    allow(this.wakerRole, rights[runtime.kind], resourcesOf(runtime));
    if (keyArn && runtime.kind === 'durableFunction') {
      const forIt = { 'kms:ViaService': 'lambda.*.amazonaws.com', 'kms:EncryptionContext:aws:lambda:FunctionArn': runtime.arn };
      allow(this.wakerRole, ['kms:Decrypt'], [keyArn], { StringLike: forIt });
    } else if (keyArn && runtime.kind === 'queue') {
      allow(this.wakerRole, ['kms:Decrypt', 'kms:GenerateDataKey'], [keyArn], throughSqs);
    }
  }

  /** Brings a queue's messages to a scope as events. */
  addSubscription({ name, scope, queue, deadLetterQueue }: Subscription): void {
    check('name', name, namePattern);
    check('scope', scope, scopePattern);
    if (this.subscriptions.some((earlier) => earlier.queue === queue.queueArn)) {
      throw new Error('queue: another subscription reads it, and a message goes to only one reader');
    }
    const id = `Subscription ${scope} ${name}`;
    const mapping = new lambda.CfnEventSourceMapping(this, id, {
      eventSourceArn: queue.queueArn,
      functionName: this.output('ReceiverFunction'),
      batchSize: 10,
      functionResponseTypes: ['ReportBatchItemFailures'],
      scalingConfig: this.props.maxConcurrency ? { maximumConcurrency: this.props.maxConcurrency } : undefined,
    });
    this.subscriptions.push({ name, scope, queue: queue.queueArn });
    const reading = ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'];
    allow(this.receiverRole, reading, [queue.queueArn]).applyBefore(mapping);
    // Before an absence fires, Rouse asks whether a message is still waiting.
    const deadLetters = deadLetterQueue ?? (queue instanceof sqs.Queue ? queue.deadLetterQueue?.queue : undefined);
    const counted = deadLetters ? [queue.queueArn, deadLetters.queueArn] : [queue.queueArn];
    allow(this.deadlineRole, ['sqs:GetQueueUrl', 'sqs:GetQueueAttributes'], counted);
    if (queue.encryptionMasterKey) {
      allow(this.receiverRole, ['kms:Decrypt'], [queue.encryptionMasterKey.keyArn], throughSqs);
    }
    const age = queue.metricApproximateAgeOfOldestMessage();
    const dead = deadLetters?.metricApproximateNumberOfMessagesVisible();
    new cloudwatch.Alarm(this, `${id} Alarm`, {
      alarmName: `rouse-${this.props.stage ?? 'prod'}-SubscriptionStalled/${scope}/${name}`,
      alarmDescription: "A subscription's message has waited five minutes, or is in its dead-letter queue.",
      metric: dead ? new cloudwatch.MathExpression({ expression: 'FILL(age, 0) + 300 * FILL(dead, 0)', usingMetrics: { age, dead } }) : age,
      threshold: 300,
      evaluationPeriods: 1,
      treatMissingData: cloudwatch.TreatMissingData.NOT_BREACHING,
    }).addAlarmAction(new SnsAction(this.alarms));
  }

  /** Lets a role or user post events to a scope with its IAM signature, and do nothing else. */
  grantSendEvents(grantee: iam.IGrantable, scope: string): iam.Grant {
    return this.grant(grantee, { scope, only: 'events' }, 'POST/iam/v1/events');
  }

  /** Lets a role or user do, with its IAM signature, all that an owner in a scope can. */
  grantUse(grantee: iam.IGrantable, scope: string): iam.Grant {
    return this.grant(grantee, { scope }, '*/iam/*');
  }

  /** Makes a role or user an operator, who sees and changes everything in every scope. */
  grantOperate(grantee: iam.IGrantable): iam.Grant {
    return this.grant(grantee, { operator: true }, '*/iam/*');
  }

  private grant(grantee: iam.IGrantable, caller: Caller, route: string): iam.Grant {
    const [arn, ...others] = grantee.grantPrincipal.policyFragment.principalJson['AWS'] ?? [];
    if (!arn || others.length > 0 || grantee.grantPrincipal instanceof iam.AccountPrincipal) {
      throw new Error('grantee: only one IAM role or user can be granted the use of Rouse');
    }
    if (!caller.operator) {
      check('scope', caller.scope ?? '', scopePattern);
    }
    this.callers.push({ arn, ...caller });
    const api = { service: 'execute-api', resource: this.output('ApiId'), resourceName: `$default/${route}` };
    return allow(grantee, ['execute-api:Invoke'], [cdk.Stack.of(this).formatArn(api)]);
  }

  /** Puts the template's assets in the cloud assembly, under the keys that it has for them. */
  private addAssets(template: string): Record<string, string> {
    const stack = cdk.Stack.of(this);
    const folder = join(this.props.folder, 'assets');
    let parameters = {};
    for (const file of readdirSync(folder).filter((file) => template.includes(file))) {
      const staged = new cdk.AssetStaging(this, file, { sourcePath: join(folder, file) });
      const { bucketName, objectKey } = stack.synthesizer.addFileAsset({
        sourceHash: parse(file).name,
        fileName: staged.relativeStagedPath(stack),
        packaging: cdk.FileAssetPackaging.FILE,
      });
      parameters = { AssetsBucket: bucketName, AssetsPrefix: objectKey.slice(0, -file.length) };
    }
    return parameters;
  }
}

/** Returns the parameters that the props set. CloudFormation does not check a value that an app puts in a parameter's place. */
function settings(props: RouseProps, template: Template): Record<string, string | number> {
  const memory = Object.entries(props.memoryMb ?? {}).map(
    ([name, size]) => [`${name.charAt(0).toUpperCase()}${name.slice(1)}MemoryMb`, size] as const,
  );
  const all: Record<string, string | number | undefined> = {
    OperatorEmail: props.operatorEmail,
    AlarmEmail: props.alarmEmail,
    Stage: props.stage,
    AllowTargets: props.allowTargets?.join(','),
    Retention: props.retention && `${String(props.retention.toHours())}h`,
    McpMutations: props.mcpMutations,
    McpTools: props.mcpTools?.join(','),
    Model: props.model,
    ModelKeyParameter: props.modelKeyParameter,
    RequestsPerSecond: props.requestsPerSecond,
    MaxConcurrency: props.maxConcurrency,
    ...Object.fromEntries(memory),
  };
  const parameters: Record<string, string | number> = {};
  for (const [name, declared] of Object.entries(template.Parameters)) {
    // Defaults are given too, so that the app's stack gains no parameters.
    const value = all[name] ?? declared.Default;
    if (value === undefined) {
      continue;
    }
    const { AllowedPattern = '.*', MinValue = 0, MaxValue = Infinity } = declared;
    if (typeof value === 'string') {
      check(name, value, new RegExp(`^(?:${AllowedPattern})$`));
    } else if (!cdk.Token.isUnresolved(value) && (value < MinValue || value > MaxValue)) {
      throw new Error(`${name}: ${String(value)} is not from ${String(MinValue)} to ${String(MaxValue)}`);
    }
    parameters[name] = value;
  }
  return parameters;
}

/** Refuses what the functions would fail to start with, after a deployment that succeeds. */
function check(field: string, value: string, pattern: RegExp): void {
  if (!cdk.Token.isUnresolved(value) && !pattern.test(value)) {
    throw new Error(`${field}: ${JSON.stringify(value)} does not match ${pattern.source}`);
  }
}

/** Returns what IAM judges a runtime's rights on. */
function resourcesOf({ kind, arn }: Pick<GrantedRuntime, 'kind' | 'arn'>): string[] {
  switch (kind) {
    case 'durableFunction':
      return [`${arn}:*`];
    case 'agentRuntime': {
      const [runtime = arn, endpoint = 'DEFAULT'] = arn.split('/runtime-endpoint/');
      return [runtime, `${runtime}/runtime-endpoint/${endpoint}`];
    }
    default:
      return [arn];
  }
}

const throughSqs = { StringLike: { 'kms:ViaService': 'sqs.*.amazonaws.com' } };

function allow(
  grantee: iam.IGrantable,
  actions: string[],
  resourceArns: string[],
  conditions?: Record<string, Record<string, string>>,
): iam.Grant {
  return iam.Grant.addToPrincipal({ grantee, actions, resourceArns, conditions });
}
