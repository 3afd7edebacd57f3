package inlet_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/functions/internal/inlet"
	"github.com/rouse/rouse/internal/state/source"
)

func TestAQueueIsCountedWithItsDeadLetters(t *testing.T) {
	const prefix = "arn:aws:sqs:us-east-1:123456789012:"
	queue := func(visible, inFlight, delayed, deadLetters string) map[string]string {
		const count = "ApproximateNumberOfMessages"
		attributes := map[string]string{count: visible, count + "NotVisible": inFlight, count + "Delayed": delayed}
		if deadLetters != "" {
			attributes["RedrivePolicy"] = `{"deadLetterTargetArn":"` + prefix + deadLetters + `","maxReceiveCount":3}`
		}
		return attributes
	}
	queues := map[string]map[string]string{"orders": queue("1", "2", "4", "dead"), "dead": queue("8", "0", "0", ""), "other": queue("0", "0", "0", "denied")}
	sqs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := gjson.ParseBytes(body)
		name, attributes := request.Get("QueueName").Str+request.Get("QueueUrl").Str, map[string]string{}
		if queues[name] == nil {
			http.Error(w, `{"__type": "AccessDenied"}`, http.StatusForbidden)
			return
		}
		for _, asked := range request.Get("AttributeNames").Array() {
			if value, ok := queues[name][asked.Str]; ok {
				attributes[asked.Str] = value
			}
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"QueueUrl": name, "Attributes": attributes})
	}))
	defer sqs.Close()
	count := inlet.NewCounter(aws.Config{Region: "us-east-1", BaseEndpoint: &sqs.URL, Credentials: aws.AnonymousCredentials{}})

	if got, err := count(t.Context(), prefix+"orders"); err != nil || got != (source.QueueLength{Queued: 7, DeadLetters: 8}) {
		t.Errorf("got %+v and %v, want 7 messages and 8 dead letters", got, err)
	}
	if _, err := count(t.Context(), prefix+"other"); err == nil || !strings.Contains(err.Error(), "deadLetterQueueArn") {
		t.Errorf("a dead-letter queue that may not be read gives %v", err)
	}
}
