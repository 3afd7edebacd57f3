package deploy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/rouse/rouse/infra"
	"github.com/rouse/rouse/infra/internal/app"
)

// SmokePattern picks from a bus only the wake that the smoke tests put there.
var SmokePattern = map[string]any{"source": []string{"rouse"}, "detail": map[string]any{"target": map[string]any{"kind": []string{"smoke"}}}}

// Smoke deploys a stage of a new name that keeps nothing, tests it, and destroys it however that went.
func (s Stage) Smoke(ctx context.Context) (err error) {
	s.Name = "smoke-" + strings.ToLower(rand.Text()[:6])
	place, err := s.place(ctx)
	if err != nil {
		return err
	}
	props, err := s.smokeProps(ctx)
	if err != nil {
		return err
	}
	if err := app.WriteSettings(s.Folder, props); err != nil {
		return err
	}
	// Ctrl-C ends the program that is running, and leaves this one to clean up.
	_, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if err := s.bootstrap(ctx, place); err != nil {
		return errors.Join(err, os.Remove(s.settingsFile()))
	}
	defer func() { err = errors.Join(err, s.remove()) }()
	fmt.Fprintf(s.Out, "Deploying %s to %s. It is removed afterwards, with all its data.\n", app.StackName(s.Name), place)
	s.Flags = append([]string{"--require-approval=never"}, s.Flags...)
	if _, err := s.deploy(); err != nil {
		return err
	}
	defer os.Remove(s.outputsFile())
	if err := s.Test(s.outputsFile()); err != nil {
		return fmt.Errorf("the tests failed: %w", err)
	}
	return nil
}

// smokeProps make whoever runs this the operator, so that nobody has to sign in.
func (s Stage) smokeProps(ctx context.Context) (infra.Props, error) {
	caller, err := sts.NewFromConfig(s.AWS).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return infra.Props{}, err
	}
	self, err := arn.Parse(aws.ToString(caller.Arn))
	switch resource := strings.Split(self.Resource, "/"); {
	case err != nil || resource[0] != "assumed-role" && resource[0] != "user":
		return infra.Props{}, fmt.Errorf("%s is neither a role nor an IAM user; sign in as one", aws.ToString(caller.Arn))
	case resource[0] == "assumed-role":
		self.Service, self.Resource = "iam", "role/"+resource[1]
	}
	bus := arn.ARN{Partition: self.Partition, Service: "events", Region: s.AWS.Region, AccountID: self.AccountID, Resource: "event-bus/default"}.String()
	return infra.Props{
		Stage: s.Name, Throwaway: true, NoConsole: true,
		MaxConcurrency:  2, // A new account may allow only ten executions at once.
		IAMCallers:      []infra.IAMCaller{{ARN: self.String(), Operator: true}},
		GrantedRuntimes: []infra.GrantedRuntime{{Name: "bus", ARN: bus, Scopes: []string{"acme"}}},
		Subscriptions:   []infra.Subscription{{Name: "bus", Scope: "acme", BusARN: bus, Pattern: SmokePattern}},
	}, nil
}

// remove keeps the settings if it fails, since another try needs them.
func (s Stage) remove() error {
	if err := s.cdk("destroy", "--force"); err != nil {
		return fmt.Errorf("the stack is still there; remove it with \"make destroy STAGE=%s\": %w", s.Name, err)
	}
	return os.Remove(s.settingsFile())
}
