package inlet

import (
	"context"
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/internal/state/source"
)

// counts are the attributes that together cover every message of a queue.
var counts = []types.QueueAttributeName{
	types.QueueAttributeNameApproximateNumberOfMessages,
	types.QueueAttributeNameApproximateNumberOfMessagesNotVisible,
	types.QueueAttributeNameApproximateNumberOfMessagesDelayed,
}

// NewCounter returns what asks SQS for the length of a queue, and of the dead-letter queue that its redrive policy names.
func NewCounter(config aws.Config) source.QueueCounter {
	client := sqs.NewFromConfig(config)
	return func(ctx context.Context, queue string) (length source.QueueLength, err error) {
		var deadLetters string
		if length.Queued, deadLetters, err = count(ctx, client, queue); err != nil {
			return length, fmt.Errorf("its queue could not be counted: %w", err)
		}
		if deadLetters == "" {
			return length, nil
		}
		if length.DeadLetters, _, err = count(ctx, client, deadLetters); err != nil {
			return length, fmt.Errorf("its dead-letter queue could not be counted; set the subscription's deadLetterQueueArn to %s, and deploy (%w)", deadLetters, err)
		}
		return length, nil
	}
}

// count returns the number of a queue's messages, and the ARN of its dead-letter queue if it has one.
func count(ctx context.Context, client *sqs.Client, queue string) (messages int, deadLetters string, err error) {
	address, err := arn.Parse(queue)
	if err != nil {
		return 0, "", err
	}
	found, err := client.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &address.Resource, QueueOwnerAWSAccountId: &address.AccountID})
	if err != nil {
		return 0, "", err
	}
	const redrive = types.QueueAttributeNameRedrivePolicy
	out, err := client.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
		QueueUrl: found.QueueUrl, AttributeNames: append([]types.QueueAttributeName{redrive}, counts...),
	})
	if err != nil {
		return 0, "", err
	}
	for _, name := range counts {
		n, err := strconv.Atoi(out.Attributes[string(name)])
		if err != nil {
			return 0, "", fmt.Errorf("read %s: %w", name, err)
		}
		messages += n
	}
	return messages, gjson.Get(out.Attributes[string(redrive)], "deadLetterTargetArn").Str, nil
}
