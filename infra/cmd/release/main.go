// Command release is `make dist-aws`. It runs in the folder infra, builds the functions
// and the console, and writes the templates and their assets to the folder that it is given.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/aws/jsii-runtime-go"

	"github.com/rouse/rouse/infra"
	"github.com/rouse/rouse/infra/internal/release"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: release FOLDER")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, dir string) error {
	defer jsii.Close()
	const built = "../bin/functions"
	if err := infra.Build(ctx, "..", built); err != nil {
		return err
	}
	if err := infra.BuildConsole(ctx, "..", built); err != nil {
		return err
	}
	return release.Write("..", built, dir)
}
