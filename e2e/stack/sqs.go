package stack

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/e2e/standin"
)

// sqsEntry is the whole of a request about one message, or one entry of a batch.
type sqsEntry struct {
	ID                      string
	MessageBody             string
	MessageGroupID          string
	MessageDeduplicationID  string
	MessageAttributes       map[string]events.SQSMessageAttribute
	MessageSystemAttributes map[string]struct{ StringValue string }
	DelaySeconds            *int
	ReceiptHandle           string
	VisibilityTimeout       int
}

type sqsRequest struct {
	sqsEntry
	QueueURL string
	Entries  []sqsEntry
}

func (s *Stack) serveSQS(c *Call) standin.Reply {
	var request sqsRequest
	if err := json.Unmarshal(c.Body, &request); err != nil {
		return s.unplayable(c, err.Error())
	}
	s.mu.Lock()
	q := s.queues[path.Base(request.QueueURL)]
	s.mu.Unlock()
	switch {
	case c.Operation == "GetQueueUrl":
		return c.next(c.Call)
	case q == nil:
		return c.refuse(http.StatusBadRequest, "QueueDoesNotExist")
	}
	switch c.Operation {
	case "SendMessage":
		if !s.admitsSend(q, request.MessageGroupID) {
			return c.Throttle()
		}
		return s.send(c, q, []sqsEntry{request.sqsEntry})
	case "SendMessageBatch":
		return s.send(c, q, request.Entries)
	case "ChangeMessageVisibility":
		if _, failed := s.changeVisibility(q, []sqsEntry{request.sqsEntry}); len(failed) > 0 {
			return c.refuse(http.StatusBadRequest, "MessageNotInflight")
		}
		return standin.Answer(struct{}{})
	case "ChangeMessageVisibilityBatch":
		changed, failed := s.changeVisibility(q, request.Entries)
		return standin.Answer(map[string]any{"Successful": changed, "Failed": failed})
	case "ReceiveMessage":
		return s.receiveMessages(q, int(c.Get("MaxNumberOfMessages").Int()))
	case "DeleteMessageBatch":
		return s.deleteMessages(q, request.Entries)
	case "GetQueueAttributes":
		return s.queueAttributes(c, q)
	default:
		return s.unplayable(c, "it holds the messages itself")
	}
}

// send lets the stand-in judge the messages, and queues those that it accepts.
func (s *Stack) send(c *Call, q *queue, entries []sqsEntry) standin.Reply {
	reply := c.next(c.Call)
	if reply.Status != http.StatusOK {
		return reply
	}
	s.change(func() {
		refused := gjson.GetBytes(reply.Body, "Failed.#.Id").Array()
		for _, e := range entries {
			if slices.ContainsFunc(refused, func(id gjson.Result) bool { return id.Str == e.ID }) {
				continue
			}
			delay := q.delay
			if e.DelaySeconds != nil {
				delay = seconds(*e.DelaySeconds)
			}
			s.enqueue(q, delay, message{
				body: e.MessageBody, group: e.MessageGroupID, attributes: e.MessageAttributes,
				deduplicationID: cmp.Or(e.MessageDeduplicationID, e.MessageBody),
				trace:           cmp.Or(e.MessageSystemAttributes["AWSTraceHeader"].StringValue, c.Header.Get(traceHeader)),
			})
		}
	})
	return reply
}

func (s *Stack) enqueue(q *queue, delay time.Duration, m message) {
	m.id = rand.Text()
	q.add(m, delay, s.Now())
	if !q.fifo && s.repeats(&m) {
		q.add(m, delay, s.Now())
	}
}

func (s *Stack) receiveMessages(q *queue, limit int) standin.Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	var messages []map[string]any
	for _, m := range q.receive(max(limit, 1), s.limits.LookAhead, s.Now()) {
		sum := md5.Sum([]byte(m.body))
		messages = append(messages, map[string]any{
			"MessageId": m.id, "ReceiptHandle": m.receipt, "Body": m.body, "MD5OfBody": hex.EncodeToString(sum[:]), "Attributes": q.record(m).Attributes,
		})
	}
	return standin.Answer(map[string]any{"Messages": messages})
}

func (s *Stack) deleteMessages(q *queue, entries []sqsEntry) standin.Reply {
	var deleted []map[string]string
	s.change(func() {
		for _, e := range entries {
			q.remove(q.holding(e.ReceiptHandle))
			deleted = append(deleted, map[string]string{"Id": e.ID})
		}
	})
	return standin.Answer(map[string]any{"Successful": deleted})
}

// Queued returns the number of messages in the queue that a variable of the output Settings names.
func (s *Stack) Queued(setting string) int {
	name := path.Base(s.Setting(setting))
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.queues[name].messages)
}

func (s *Stack) changeVisibility(q *queue, entries []sqsEntry) (changed, failed []map[string]any) {
	s.change(func() {
		for _, e := range entries {
			if m := q.holding(e.ReceiptHandle); m != nil && m.inFlight(s.Now()) {
				m.visibleAt = s.Now().Add(seconds(e.VisibilityTimeout))
				changed = append(changed, map[string]any{"Id": e.ID})
			} else {
				failed = append(failed, map[string]any{"Id": e.ID, "Code": "MessageNotInflight", "SenderFault": true})
			}
		}
	})
	return changed, failed
}

func (s *Stack) queueAttributes(c *Call, q *queue) standin.Reply {
	reply := c.next(c.Call)
	if reply.Status != http.StatusOK {
		return reply
	}
	var body struct{ Attributes map[string]string }
	if err := json.Unmarshal(reply.Body, &body); err != nil {
		return s.unplayable(c, fmt.Sprint("the stand-in's answer: ", err))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, n := range q.counts(s.Now()) {
		if _, asked := body.Attributes[name]; asked {
			body.Attributes[name] = strconv.Itoa(n)
		}
	}
	if q.deadLetters != nil && strings.Contains(c.Get("AttributeNames").Raw, "RedrivePolicy") {
		body.Attributes["RedrivePolicy"] = fmt.Sprintf(`{"deadLetterTargetArn": %q, "maxReceiveCount": %d}`, q.deadLetters.arn(), q.maxReceives)
	}
	return standin.Answer(body)
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }
