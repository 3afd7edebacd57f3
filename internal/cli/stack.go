package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/rouse/rouse/backend/aws"
	"github.com/rouse/rouse/internal/server"
	"github.com/rouse/rouse/internal/state/lane"
)

// openStack returns the storage of a deployment, reached with the user's own AWS credentials.
func (a *app) openStack(ctx context.Context, name string) (location, error) {
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return location{}, fmt.Errorf("read your AWS settings: %w", err)
	}
	if cfg.Region == "" {
		return location{}, errors.New("no AWS region is set; set AWS_REGION to the stack's, or AWS_PROFILE to a profile that names it")
	}
	p := location{name: fmt.Sprintf("the stack %s in %s", name, cfg.Region), deployed: true, close: func() error { return nil }}
	described, err := cloudformation.NewFromConfig(cfg).DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &name})
	if err != nil {
		return p, fmt.Errorf("read %s: %w\nCheck the name, AWS_REGION, and that your AWS credentials are those of its account", p.name, err)
	}
	outputs := map[string]string{}
	for _, stack := range described.Stacks {
		for _, output := range stack.Outputs {
			outputs[sdk.ToString(output.OutputKey)] = sdk.ToString(output.OutputValue)
		}
	}
	var variables map[string]string
	if json.Unmarshal([]byte(outputs["Settings"]), &variables) != nil {
		return p, fmt.Errorf("%s has no output Settings of Rouse's; name a stack of Rouse that has finished deploying", p.name)
	}
	settings, err := aws.SettingsFrom(func(name string) string { return variables[name] })
	if err != nil {
		return p, fmt.Errorf("%s and this command are of different versions of Rouse: %w", p.name, err)
	}
	if settings.LaneDLQ == "" { // Its functions would not pause for an export.
		return p, fmt.Errorf("%s runs an earlier version of Rouse; deploy this one, or use the command of that one", p.name)
	}
	p.url = strings.TrimRight(outputs["Url"], "/")
	p.store = aws.New(cfg, settings, aws.Options{
		Logger:  a.Logger(slog.LevelWarn),
		QueueOf: server.QueueOf[aws.Queue],
		Lanes:   []string{lane.Name()}, Finished: server.Evaluated,
	})
	return p, nil
}
