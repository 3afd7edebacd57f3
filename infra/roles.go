package infra

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"
)

// newRole returns the role of one function. The CDK's own grants are wider than
// the back end needs (Scan, UpdateItem, every version of a function), so the actions are spelt out.
func (d *deployment) newRole(function string) awsiam.Role {
	role := awsiam.NewRole(d.root, jsii.String(title(function)+"Role"), &awsiam.RoleProps{
		AssumedBy: awsiam.NewServicePrincipal(jsii.String("lambda.amazonaws.com"), nil),
	})
	for _, statement := range d.permissions(function) {
		role.AddToPolicy(statement)
	}
	if function == subscriber || d.hostsAgent(function) {
		d.grantModel(role)
	}
	suppress(role, "IAM5", "Blobs and one-time schedules are named at run time; each wildcard is confined to this deployment's own bucket or schedule group.",
		&cdknag.RegexAppliesTo{Regex: jsii.String(`/^Resource::.*(Blobs.*|:s3:::.*|:schedule\/.*)\/\*$/`)})
	return role
}

// permissions lists all that a function may do, but for calling a model.
func (d *deployment) permissions(function string) []awsiam.PolicyStatement {
	var (
		logs = allow("Logs", one(d.logs.LogGroupArn()), "logs:CreateLogStream", "logs:PutLogEvents")
		// A transaction needs the right to each of its parts, and none of its own.
		items        = allow("Items", one(d.table.TableArn()), "dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:DeleteItem")
		collections  = allow("Collections", one(d.table.TableArn()), "dynamodb:BatchGetItem", "dynamodb:BatchWriteItem", "dynamodb:Query", "dynamodb:ConditionCheckItem")
		dueJobs      = allow("DueJobs", one(jsii.String(*d.table.TableArn()+"/index/"+dueIndex)), "dynamodb:Query")
		objects      = one(d.bucket.ArnForObjects(jsii.String("*")))
		readBlobs    = allow("ReadBlobs", objects, "s3:GetObject")
		writeBlobs   = allow("WriteBlobs", objects, "s3:PutObject", "s3:PutObjectTagging")
		deleteBlobs  = allow("DeleteBlobs", objects, "s3:DeleteObject")
		missingBlobs = allow("MissingBlobs", one(d.bucket.BucketArn()), "s3:ListBucket") // Without it, a missing blob is a 403.
		laneQueue    = one(d.inbox[evaluator].QueueArn())
		lane         = allow("Lane", laneQueue, "sqs:SendMessage")
		anyJobs      = allow("Jobs", d.jobQueueARNs(), "sqs:SendMessage")
	)
	may := []awsiam.PolicyStatement{logs, items}
	switch function {
	case receiver:
		reports := allow("Jobs", one(d.inbox[subscriber].QueueArn()), "sqs:SendMessage")
		return append(may, lane, reports, readBlobs, missingBlobs, writeBlobs, deleteBlobs, d.secrets("kms:Decrypt"))
	case api:
		may = append(may, d.schedules()...)
		return append(may, collections, lane, anyJobs, readBlobs, missingBlobs, writeBlobs, deleteBlobs,
			dueJobs, allow("Backlog", laneQueue, "sqs:GetQueueAttributes"), d.secrets("kms:Decrypt", "kms:GenerateDataKey"))
	}

	inbox := one(d.inbox[function].QueueArn())
	switch function {
	case evaluator:
		may = append(may, collections, lane, anyJobs, readBlobs, missingBlobs, writeBlobs, deleteBlobs, allow("Pause", inbox, "sqs:ChangeMessageVisibility"))
	case deadline:
		overflow := allow("Overflow", one(d.bucket.ArnForObjects(jsii.String("lane.overflow/*"))), "s3:PutObject")
		may = append(may, lane, overflow, anyJobs, dueJobs, allow("Backlog", d.jobQueueARNs(), "sqs:GetQueueAttributes"))
	case waker:
		may = append(may, collections, allow("Jobs", inbox, "sqs:SendMessage"), readBlobs, missingBlobs, d.secrets("kms:Decrypt"))
		may = append(may, d.grantedRuntimes()...)
		if d.hostsAgent(function) { // A report is a blob, and leaves a job that clears its period.
			may = append(may, writeBlobs, allow("AgentJobs", one(d.inbox[subscriber].QueueArn()), "sqs:SendMessage"))
		}
		if d.AgendaAgent != "" && d.AgendaAgent != "off" { // Its wake sets the job that decides.
			may = append(may, allow("AgendaJobs", one(d.inbox[subscriber].QueueArn()), "sqs:SendMessage"))
		}
	case subscriber:
		may = append(may, collections, lane, anyJobs, readBlobs, missingBlobs, writeBlobs, deleteBlobs, d.secrets("kms:Decrypt", "kms:GenerateDataKey"))
	}
	may = append(may, allow("Poll", inbox, "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"))
	return append(may, d.schedules()...)
}

// schedules lets a function leave a long wait to Scheduler.
func (d *deployment) schedules() []awsiam.PolicyStatement {
	pass := allow("PassSchedulerRole", one(d.jobRole.RoleArn()), "iam:PassRole")
	pass.AddCondition(jsii.String("StringEquals"), map[string]any{"iam:PassedToService": schedulerService})
	return []awsiam.PolicyStatement{allow("Schedules", one(d.arn("scheduler", "schedule/"+*d.group.Ref()+"/*")), "scheduler:CreateSchedule"), pass}
}

// secrets allows uses of the key that are bound to a scope.
func (d *deployment) secrets(actions ...string) awsiam.PolicyStatement {
	statement := allow("Secrets", one(d.key.KeyArn()), actions...)
	statement.AddCondition(jsii.String("ForAnyValue:StringEquals"), map[string]any{"kms:EncryptionContextKeys": "scope"})
	return statement
}

func (d *deployment) grantedRuntimes() (may []awsiam.PolicyStatement) {
	for i, g := range d.GrantedRuntimes {
		may = append(may, g.rights(i)...)
	}
	return may
}

func allow(id string, resources []*string, actions ...string) awsiam.PolicyStatement {
	return awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{Sid: &id, Resources: &resources, Actions: jsii.Strings(actions...)})
}

func one(arn *string) []*string { return []*string{arn} }
