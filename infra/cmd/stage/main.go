// Command stage is `make deploy`, `make destroy` and `make smoke`. It runs in the folder infra,
// reads STAGE and OPERATOR_EMAIL from the environment, and hands the arguments
// after its verb to the CDK command line.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/jsii-runtime-go"
	"golang.org/x/term"

	"github.com/rouse/rouse/infra/internal/app"
	"github.com/rouse/rouse/infra/internal/deploy"
)

var verbs = map[string]func(deploy.Stage, context.Context) error{"deploy": deploy.Stage.Deploy, "destroy": deploy.Stage.Destroy, "smoke": deploy.Stage.Smoke}

func main() {
	if len(os.Args) < 2 || verbs[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: stage deploy|destroy|smoke [flags of the CDK]")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
}

func run(ctx context.Context, verb string, flags []string) error {
	defer jsii.Close()
	account, err := config.LoadDefaultConfig(ctx, config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
		o.TokenProvider = stscreds.StdinTokenProvider
	}))
	if err != nil {
		return fmt.Errorf("read the AWS settings: %w", err)
	}
	stage := deploy.Stage{
		Name:          cmp.Or(os.Getenv("STAGE"), app.DefaultStage),
		OperatorEmail: os.Getenv("OPERATOR_EMAIL"),
		Flags:         flags,
		Folder:        app.StagesFolder,
		AWS:           account,
		Out:           os.Stdout,
		CDK: func(args ...string) error {
			cdk := exec.CommandContext(ctx, "node", append([]string{"node_modules/aws-cdk/bin/cdk"}, args...)...)
			cdk.Env = append(cdk.Environ(), "AWS_REGION="+account.Region)
			cdk.Stdin, cdk.Stdout, cdk.Stderr = os.Stdin, os.Stdout, os.Stderr
			return cdk.Run()
		},
		Test: func(outputsFile string) error {
			test := exec.CommandContext(ctx, "go", "test", "-C", "../e2e", "-count=1", "-timeout=1h", "-parallel=100", "-v", "-run=^TestSmoke$", ".", "-smoke.gates=200", "-smoke.outputs="+outputsFile)
			test.Env = append(test.Environ(), "AWS_REGION="+account.Region)
			test.Stdout, test.Stderr = os.Stdout, os.Stderr
			return test.Run()
		},
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		stage.Terminal = os.Stdin
	}
	return verbs[verb](stage, ctx)
}
