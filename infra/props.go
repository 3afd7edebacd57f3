package infra

import "cmp"

// Props are the settings of a deployment. Only Stage and Functions are required.
// The JSON names are those of a stage's settings file.
type Props struct {
	// Stage tells deployments in one account and region apart, in names and
	// metrics: up to 20 lower-case letters, digits and hyphens.
	Stage string `json:"-"`
	// Functions is the folder that Build and BuildConsole have filled.
	Functions string `json:"-"`

	// OperatorEmail is sent an invitation as the first operator. Changing it
	// deletes that user, and invites the new address. If it is empty, or the
	// pool is an existing one, nobody is invited.
	OperatorEmail string `json:"operatorEmail,omitzero"`
	// RequireMFA makes every user set up an authenticator app at the first login.
	RequireMFA bool `json:"requireMfa,omitzero"`
	// AlarmEmail is subscribed to the alarms. The default is OperatorEmail.
	AlarmEmail string `json:"alarmEmail,omitzero"`

	// GrantedRuntimes are the only resources of AWS that wakes can go
	// to. Lambda's 4 KB of environment has room for about 15.
	GrantedRuntimes []GrantedRuntime `json:"grantedRuntimes,omitzero"`
	// Subscriptions bring the events of buses, topics and queues to a scope.
	Subscriptions []Subscription `json:"subscriptions,omitzero"`
	// IAMCallers are the roles and users that may sign requests in place of giving a token.
	IAMCallers []IAMCaller `json:"iamCallers,omitzero"`
	// AllowTargets are addresses or CIDR ranges to which wakes may be posted
	// although they are not public, or by plain http. They add no route: the
	// functions are outside any VPC.
	AllowTargets []string `json:"allowTargets,omitzero"`
	// PublicURL is the https address of a domain or proxy in front, from which
	// sources' addresses are made. The default is the HTTP API's own.
	PublicURL string `json:"publicUrl,omitzero"`
	// NoConsole leaves out the web console, and with it CloudFront, which an account may not be allowed to use.
	NoConsole bool `json:"noConsole,omitzero"`

	// Model answers semantic nodes. By default there is none.
	Model Model `json:"model,omitzero"`
	// AgendaAgent looks after every owner's agenda unattended: "stub" by fixed rules, or "model" by asking Model. The default is "off".
	AgendaAgent string `json:"agendaAgent,omitzero"`
	// Earthquakes, if set, makes this the stack of the earthquake monitor. It needs BuildEarthquakes.
	Earthquakes *Earthquakes `json:"earthquakes,omitzero"`
	// MCP says what agents may do at /mcp.
	MCP MCP `json:"mcp,omitzero"`

	// RetentionDays is the least time for which the event log keeps an event. The default is 30.
	RetentionDays int `json:"retentionDays,omitzero"`
	// LogRetentionDays is how long CloudWatch keeps logs, and must be a period that it offers. The default is 30.
	LogRetentionDays int `json:"logRetentionDays,omitzero"`

	// RequestsPerSecond throttles POST /v1/events, and apart from that the rest of
	// the API, for all callers together. It bounds what a flood can cost. The default is 500.
	RequestsPerSecond int `json:"requestsPerSecond,omitzero"`
	// RequestBurst is how many requests may arrive at once. The default is 1,000.
	RequestBurst int `json:"requestBurst,omitzero"`
	// HookRequestsPerSecond throttles each of the routes that the webhooks are spread over. The default is 2,000.
	HookRequestsPerSecond int `json:"hookRequestsPerSecond,omitzero"`
	// MaxConcurrency, from 2 to 1,000, caps each function that reads a queue.
	// By default there is no cap, since Lambda polls a capped queue more while it is idle.
	MaxConcurrency int `json:"maxConcurrency,omitzero"`
	// MemoryMB gives functions, by name, from 256 to 10,240 MB, and processor time in proportion.
	// No default is over 512, which is all that a new account may allow.
	MemoryMB map[string]int `json:"memoryMb,omitzero"`

	// Throwaway has the table, the bucket, the key and the user pool deleted with the stack.
	Throwaway bool `json:"throwaway,omitzero"`
	// Existing names resources to use in place of new ones.
	Existing Existing `json:"existing,omitzero"`
}

// GrantedRuntime lets the owners in some scopes send wakes to a resource of AWS.
type GrantedRuntime struct {
	// Name is what a tenant calls it. Tenants never give an ARN.
	Name string `json:"name"`
	// ARN is that of a Lambda function, version or alias, an SQS queue, a state
	// machine, an AgentCore runtime or its endpoint, or an event bus. It may be a CDK token.
	ARN string `json:"arn"`
	// Kind is one of the Kind constants. It is needed for a durable function,
	// and for a token that stands for anything but a function or a queue.
	Kind string `json:"kind,omitzero"`
	// Scopes may use it. The scope "*" is every scope.
	Scopes []string `json:"scopes"`
	// KeyARN is the KMS key of a queue or a durable function that is encrypted with one of the account's own keys.
	KeyARN string `json:"keyArn,omitzero"`
}

// Subscription brings the events of a bus, a topic or a queue to a scope.
type Subscription struct {
	// Name gives its events the serverId "aws:NAME".
	Name  string `json:"name"`
	Scope string `json:"scope"`
	// Exactly one of these ARNs is set. Each may be a CDK token.
	BusARN   string `json:"busArn,omitzero"`
	TopicARN string `json:"topicArn,omitzero"`
	QueueARN string `json:"queueArn,omitzero"`
	// Pattern picks a bus's events, in EventBridge's syntax.
	Pattern map[string]any `json:"pattern,omitzero"`
	// KeyARN is the KMS key of a queue that is encrypted with one of the account's own keys.
	KeyARN string `json:"keyArn,omitzero"`
	// DeadLetterQueueARN is the queue that the redrive policy of QueueARN names, if it has one. Rouse only counts its messages.
	DeadLetterQueueARN string `json:"deadLetterQueueArn,omitzero"`
}

// IAMCaller says as whom a role or user acts when it signs a request.
type IAMCaller struct {
	// ARN is that of a role or a user of this account. It may be a CDK token.
	ARN string `json:"arn"`
	// Scope is required unless Operator is set.
	Scope string `json:"scope,omitzero"`
	// Owner owns what it makes. The default is "iam:" and its name.
	Owner string `json:"owner,omitzero"`
	// Only, if it is "events", limits it to sending events.
	Only     string `json:"only,omitzero"`
	Operator bool   `json:"operator,omitzero"`
}

// MCP holds the settings of the MCP server.
type MCP struct {
	// Mutations is "off", "confirm" or "allow": whether tools that change things
	// are hidden, wait for a person's approval, or run at once. The default is "allow".
	Mutations string `json:"mutations,omitzero"`
	// Tools names the sets of tools that are offered. The default is the trigger tools, and an application's own.
	Tools []string `json:"tools,omitzero"`
	// Agents are the app clients with which remote agents sign in. By default there is none, and agents use tokens.
	Agents []Agent `json:"agents,omitzero"`
}

// Existing names what an earlier stack has left behind, or a table restored to
// a point in time. The stack grants access to these, and neither configures nor
// deletes them. No other running deployment may use them.
type Existing struct {
	// Table is a name. Its records need the Bucket and the KeyARN that they were written with.
	Table string `json:"table,omitzero"`
	// Bucket is a name.
	Bucket string `json:"bucket,omitzero"`
	// KeyARN is the ARN of a key, not of an alias.
	KeyARN string `json:"keyArn,omitzero"`
	// UserPoolID is a pool that has the group "operators", and no Cognito domain.
	// Triggers belong to the IDs that their owners have in it.
	UserPoolID string `json:"userPoolId,omitzero"`
}

func (p Props) withDefaults() Props {
	p.AlarmEmail = cmp.Or(p.AlarmEmail, p.OperatorEmail)
	p.LogRetentionDays = cmp.Or(p.LogRetentionDays, 30)
	p.RequestsPerSecond = cmp.Or(p.RequestsPerSecond, 500)
	p.RequestBurst = cmp.Or(p.RequestBurst, 1000)
	p.HookRequestsPerSecond = cmp.Or(p.HookRequestsPerSecond, max(2000, p.RequestsPerSecond))
	return p
}
