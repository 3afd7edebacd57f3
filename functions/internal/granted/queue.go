package granted

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/rouse/rouse/internal/platform/kv"
	"github.com/rouse/rouse/internal/stage/waker"
	"github.com/rouse/rouse/internal/state/wake"
)

func init() { register(kind{name: "queue", what: "an SQS queue", service: "sqs", open: newQueue}) }

// These are the only characters that JSON leaves bare and SQS refuses.
var escapeForSQS = strings.NewReplacer("\uFFFE", `\ufffe`, "\uFFFF", `\uffff`)

// queue is an SQS queue, standard or FIFO.
type queue struct {
	client  *sqs.Client
	address arn.ARN
	// url is nil until SQS has been asked for it.
	url atomic.Pointer[string]
}

func newQueue(config aws.Config, address resource) waker.Destination {
	return &queue{client: sqs.NewFromConfig(config), address: address.ARN}
}

func (q *queue) Deliver(ctx context.Context, p wake.Packet) wake.Outcome {
	if q.url.Load() == nil {
		found, err := q.client.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &q.address.Resource, QueueOwnerAWSAccountId: &q.address.AccountID})
		if err != nil {
			return failure("SQS", err)
		}
		q.url.Store(found.QueueUrl)
	}
	message := &sqs.SendMessageInput{QueueUrl: q.url.Load(), MessageBody: new(escapeForSQS.Replace(string(kv.Marshal(p))))}
	if strings.HasSuffix(q.address.Resource, ".fifo") {
		message.MessageGroupId = new(kv.Digest(p.Scope, p.Target.Runtime, p.Target.Kind, p.Target.ID))
		message.MessageDeduplicationId = &p.WakeID
	}
	out, err := q.client.SendMessage(ctx, message)
	if err != nil {
		return failure("SQS", err)
	}
	return wake.Outcome{Receipt: aws.ToString(out.MessageId)}
}
