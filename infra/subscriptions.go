package infra

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatchactions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/jsii-runtime-go"
)

// stalledSeconds is how long a subscription's message may wait before its alarm goes off.
const stalledSeconds = 300

var topicPattern = arnPattern("sns", `[\w-]{1,256}(\.fifo)?`)

// inlet is a subscription as the functions know it. Each has a queue of its own, from which they tell its scope.
type inlet struct {
	Name  string `json:"name"`
	Scope string `json:"scope"`
	Queue string `json:"queue"`
}

// AddSubscription brings events to a scope, as an entry of Props.Subscriptions does. If it is invalid, it adds nothing.
func (r *Rouse) AddSubscription(s Subscription) error {
	d := r.deployment
	if err := d.amend(func(p *Props) { p.Subscriptions = append(slices.Clip(p.Subscriptions), s) }); err != nil {
		return err
	}
	d.subscribe(s, r.Alarms)
	return nil
}

func (d *deployment) subscribe(s Subscription, alarms awssns.ITopic) {
	id := "Subscription " + s.Scope + " " + s.Name + " "
	queueARN := &s.QueueARN
	var counted []*string
	var dead awscloudwatch.IMetric
	if s.DeadLetterQueueARN != "" {
		counted, dead = one(&s.DeadLetterQueueARN), queueMetric(&s.DeadLetterQueueARN, "ApproximateNumberOfMessagesVisible")
	}
	if s.QueueARN == "" {
		deadLetters := d.newQueue(id+"DeadLetters", awssqs.QueueProps{})
		queue := d.newQueue(id+"Queue", awssqs.QueueProps{
			// A message that comes twice does no harm, but one that comes late can miss a deadline.
			VisibilityTimeout: seconds(d.timeoutOf(receiver) + 1),
			DeadLetterQueue:   &awssqs.DeadLetterQueue{Queue: deadLetters, MaxReceiveCount: jsii.Number(laneReceives)},
		})
		queueARN, counted, dead = queue.QueueArn(), one(deadLetters.QueueArn()), deadLetters.MetricApproximateNumberOfMessagesVisible(nil)
		if s.BusARN != "" {
			d.addRule(id+"Rule", s, queue, deadLetters)
		} else {
			d.addTopicSubscription(id+"Topic", s, queue, deadLetters)
		}
	}
	d.read(id+"Mapping", queueARN, s.KeyARN)
	// Before an absence fires, the deadline function makes sure that these queues are empty.
	d.functions[deadline].AddToRolePolicy(allow("Subscription"+strconv.Itoa(len(d.inlets)), append(counted, queueARN), "sqs:GetQueueUrl", "sqs:GetQueueAttributes"))
	d.watch(id+"Alarm", s, queueARN, dead).AddAlarmAction(awscloudwatchactions.NewSnsAction(alarms))
	d.inlets = append(d.inlets, inlet{s.Name, s.Scope, *queueARN})
	d.setEverywhere("ROUSE_SUBSCRIPTIONS", listJSON(d.inlets))
}

func (d *deployment) addRule(id string, s Subscription, queue, deadLetters awssqs.Queue) {
	rule := awsevents.NewCfnRule(d.root, &id, &awsevents.CfnRuleProps{
		Description:  jsii.Sprintf("Sends events to the scope %s of %s", s.Scope, d.name()),
		EventBusName: &s.BusARN,
		EventPattern: s.Pattern,
		Targets: &[]any{&awsevents.CfnRule_TargetProperty{
			Id: jsii.String("Rouse"), Arn: queue.QueueArn(), DeadLetterConfig: &awsevents.CfnRule_DeadLetterConfigProperty{Arn: deadLetters.QueueArn()},
		}},
	})
	admitSender("events", rule.AttrArn(), queue, deadLetters)
}

func (d *deployment) addTopicSubscription(id string, s Subscription, queue, deadLetters awssqs.Queue) {
	admitSender("sns", &s.TopicARN, queue, deadLetters)
	subscription := awssns.NewCfnSubscription(d.root, &id, &awssns.CfnSubscriptionProps{
		TopicArn: &s.TopicARN, Region: arnPart(&s.TopicARN, 3), Protocol: jsii.String("sqs"), Endpoint: queue.QueueArn(),
		RedrivePolicy: map[string]any{"deadLetterTargetArn": deadLetters.QueueArn()},
	})
	// SNS does not retry a message that a queue's policy refuses.
	subscription.Node().AddDependency(queue, deadLetters)
}

// admitSender lets a service write to queues, for one rule or topic alone.
func admitSender(service string, sourceARN *string, queues ...awssqs.Queue) {
	for _, queue := range queues {
		send := allow("Sender", one(queue.QueueArn()), "sqs:SendMessage")
		send.AddServicePrincipal(jsii.String(service+".amazonaws.com"), nil)
		send.AddCondition(jsii.String("ArnEquals"), map[string]any{"aws:SourceArn": sourceARN})
		queue.AddToResourcePolicy(send)
	}
}

// read has the receiver take a queue's messages.
func (d *deployment) read(id string, queueARN *string, keyARN string) {
	function, statement := d.functions[receiver], "Subscription"+strconv.Itoa(len(d.inlets))
	function.AddToRolePolicy(allow(statement, one(queueARN), "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"))
	if keyARN != "" {
		function.AddToRolePolicy(throughSQS(statement+"Key", keyARN, "kms:Decrypt"))
	}
	mapping := &awslambda.EventSourceMappingOptions{EventSourceArn: queueARN, BatchSize: jsii.Number(10), ReportBatchItemFailures: jsii.Bool(true)}
	if d.MaxConcurrency != 0 {
		mapping.MaxConcurrency = jsii.Number(d.MaxConcurrency)
	}
	function.AddEventSourceMapping(&id, mapping)
	// A woken agent may send the next event, and Lambda would end such a chain at 16 rounds.
	function.Node().DefaultChild().(awslambda.CfnFunction).SetRecursiveLoop(jsii.String("Allow"))
}

// watch returns the alarm for a subscription whose messages wait or, if it has a queue for those, have been set aside.
func (d *deployment) watch(id string, s Subscription, queueARN *string, deadLetters awscloudwatch.IMetric) awscloudwatch.Alarm {
	trouble := queueMetric(queueARN, "ApproximateAgeOfOldestMessage")
	if deadLetters != nil {
		trouble = awscloudwatch.NewMathExpression(&awscloudwatch.MathExpressionProps{
			Expression:   jsii.Sprintf("FILL(age, 0) + %d * FILL(dead, 0)", stalledSeconds),
			UsingMetrics: &map[string]awscloudwatch.IMetric{"age": trouble, "dead": deadLetters},
		})
	}
	return awscloudwatch.NewAlarm(d.root, &id, &awscloudwatch.AlarmProps{
		AlarmName:          jsii.Sprintf("%s-SubscriptionStalled/%s/%s", d.name(), s.Scope, s.Name),
		AlarmDescription:   jsii.String("A subscription's message has waited five minutes, or is in its dead-letter queue. See Rouse's docs/aws-services.md."),
		Metric:             trouble,
		Threshold:          jsii.Number(stalledSeconds),
		EvaluationPeriods:  jsii.Number(1),
		ComparisonOperator: awscloudwatch.ComparisonOperator_GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
		TreatMissingData:   awscloudwatch.TreatMissingData_NOT_BREACHING,
	})
}

func queueMetric(queueARN *string, name string) awscloudwatch.IMetric {
	return awscloudwatch.NewMetric(&awscloudwatch.MetricProps{
		Namespace: jsii.String("AWS/SQS"), MetricName: &name, Statistic: jsii.String("Maximum"),
		DimensionsMap: &map[string]*string{"QueueName": arnPart(queueARN, 5)},
	})
}

func arnPart(arn *string, index int) *string {
	return awscdk.Fn_Select(jsii.Number(index), awscdk.Fn_Split(jsii.String(":"), arn, nil))
}

func (p *problems) subscriptions(all []Subscription) {
	for i, s := range all {
		field := fmt.Sprintf("subscriptions[%d].", i)
		switch {
		case !namePattern.MatchString(s.Name):
			p.addf(field+"name", "%.100q is not up to 64 letters, digits, dots, hyphens and underscores", s.Name)
		case slices.ContainsFunc(all[:i], func(earlier Subscription) bool { return earlier.Name == s.Name && earlier.Scope == s.Scope }):
			p.addf(field+"name", "%q is the name of an earlier subscription of this scope too", s.Name)
		}
		if !isOneScope(s.Scope) {
			p.addf(field+"scope", "%.100q is not the name of one scope, like default", s.Scope)
		}
		p.match(field+"busArn", s.BusARN, busPattern, "the ARN of an event bus, like arn:aws:events:us-east-1:123456789012:event-bus/default")
		p.match(field+"topicArn", s.TopicARN, topicPattern, "the ARN of an SNS topic")
		p.match(field+"queueArn", s.QueueARN, queuePattern, "the ARN of an SQS queue")
		p.match(field+"deadLetterQueueArn", s.DeadLetterQueueARN, queuePattern, "the ARN of an SQS queue")
		p.match(field+"keyArn", s.KeyARN, keyPattern, "the ARN of a KMS key")
		switch given := slices.DeleteFunc([]string{s.BusARN, s.TopicARN, s.QueueARN}, func(arn string) bool { return arn == "" }); {
		case len(given) != 1:
			p.addf(strings.TrimSuffix(field, "."), "give one of busArn, topicArn and queueArn")
		case s.BusARN != "" && len(s.Pattern) == 0:
			p.addf(field+"pattern", `say which of the bus's events to take, like {"source": ["aws.s3"]}`)
		case s.BusARN == "" && s.Pattern != nil:
			p.addf(field+"pattern", "only a bus takes a pattern; filter in the trigger's where")
		case s.QueueARN == "" && s.KeyARN != "":
			p.addf(field+"keyArn", "only a queue needs its key")
		case s.QueueARN == "" && s.DeadLetterQueueARN != "":
			p.addf(field+"deadLetterQueueArn", "only a queue of your own needs this; a bus or a topic is given one")
		case s.QueueARN != "" && slices.ContainsFunc(all[:i], func(earlier Subscription) bool { return earlier.QueueARN == s.QueueARN }):
			p.addf(field+"queueArn", "an earlier subscription reads this queue, and a message goes to only one reader; subscribe to a topic")
		}
	}
}

// inletsJSON is as long as the functions' list of subscriptions can be.
func inletsJSON(all []Subscription) string {
	var inlets []inlet
	for _, s := range all {
		inlets = append(inlets, inlet{s.Name, s.Scope, cmp.Or(s.QueueARN, strings.Repeat("x", tokenBytes))})
	}
	return listJSON(inlets)
}
