// Package release makes the template and the assets with which plain CloudFormation, or a CDK app in any language, deploys Rouse.
package release

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/infra"
)

const (
	stackName       = "rouse"
	bucketParameter = "AssetsBucket"
	prefixParameter = "AssetsPrefix"
)

// The synthesizer writes an asset's place with these.
var (
	bucketSub = regexp.MustCompile(`\{\s*"Fn::Sub":\s*"\$\{` + bucketParameter + `\}"\s*\}`)
	assetKey  = regexp.MustCompile(`"[0-9a-f]{64}\.zip"`)
)

// Write fills dir with a template that has the console, one that has none, the folder assets, the construct
// for TypeScript, and their page of the manual. built is the folder that infra.Build has filled from the checkout.
func Write(checkout, built, dir string) error {
	for file, noConsole := range map[string]bool{"rouse.template.json": false, "rouse-no-console.template.json": true} {
		if err := write(infra.Props{Functions: built, NoConsole: noConsole}, dir, file); err != nil {
			return fmt.Errorf("write %s: %w", file, err)
		}
	}
	return errors.Join(
		copyFile(filepath.Join(checkout, "infra", "typescript", "rouse.ts"), filepath.Join(dir, "rouse.ts")),
		copyFile(filepath.Join(checkout, "docs", "aws-without-go.md"), filepath.Join(dir, "README.md")),
	)
}

func write(props infra.Props, dir, file string) error {
	assembly, err := os.MkdirTemp("", "rouse-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(assembly)
	app := awscdk.NewApp(&awscdk.AppProps{Outdir: &assembly, Context: &map[string]any{"@aws-cdk/core:validateAgainstDefaultRules": true}})
	if err := addStack(app, props); err != nil {
		return err
	}
	app.Synth(nil)
	if err := packAssets(assembly, filepath.Join(dir, "assets")); err != nil {
		return err
	}
	template, err := os.ReadFile(filepath.Join(assembly, stackName+".template.json"))
	if err != nil {
		return err
	}
	// CfnInclude would put an app's own bucket, which is an Fn::Sub too, inside the Fn::Sub, and CloudFormation refuses that.
	template = bucketSub.ReplaceAll(template, []byte(`{"Ref": "`+bucketParameter+`"}`))
	template = assetKey.ReplaceAll(template, []byte(`{"Fn::Join": ["", [{"Ref": "`+prefixParameter+`"}, $0]]}`))
	return os.WriteFile(filepath.Join(dir, file), template, 0o644)
}

func addStack(app awscdk.App, props infra.Props) error {
	stack := awscdk.NewStack(app, jsii.String(stackName), &awscdk.StackProps{
		// It has no description, which would become that of a stack that includes it.
		// The bucket's name becomes an Fn::Sub of the parameter, so the account need not be bootstrapped.
		Synthesizer: awscdk.NewCliCredentialsStackSynthesizer(&awscdk.CliCredentialsStackSynthesizerProps{FileAssetsBucketName: jsii.String("${" + bucketParameter + "}")}),
	})
	settings := parameters{stack}
	settings.before(&props)
	rouse, err := infra.New(stack, "Rouse", props)
	if err != nil {
		return err
	}
	settings.after(rouse)
	receiver := rouse.Functions["receiver"]
	receiver.Node().DefaultChild().(awslambda.CfnFunction).SetRecursiveLoop(jsii.String("Allow")) // As for any subscription.
	rouse.AddOutputs()
	outputs := map[string]*string{
		"ApiId": rouse.API.ApiId(), "AlarmTopic": rouse.Alarms.TopicArn(), "ReceiverFunction": receiver.FunctionName(),
	}
	for _, name := range []string{"Waker", "Receiver", "Deadline", "Subscriber"} {
		outputs[name+"Role"] = rouse.Functions[strings.ToLower(name)].Role().RoleName()
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		awscdk.NewCfnOutput(stack, &name, &awscdk.CfnOutputProps{Value: outputs[name]})
	}
	return nil
}

// packAssets does what the CDK command line does before it uploads: it zips each folder, and names each file by its key.
func packAssets(assembly, dir string) error {
	manifest, err := os.ReadFile(filepath.Join(assembly, stackName+".assets.json"))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, asset := range gjson.GetBytes(manifest, "files").Map() {
		from := filepath.Join(assembly, asset.Get("source.path").Str)
		to := filepath.Join(dir, asset.Get("destinations.*.objectKey").Str)
		switch {
		case strings.HasSuffix(from, ".template.json"):
		case asset.Get("source.packaging").Str == "zip":
			err = zipFolder(from, to)
		default:
			err = copyFile(from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// zipFolder lets anyone read and run each file, whatever the umask was, since Lambda runs it as another user.
func zipFolder(folder, file string) error {
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		header.SetMode(0o755)
		packed, err := archive.CreateHeader(header)
		if err == nil {
			_, err = packed.Write(content)
		}
		return err
	})
	return errors.Join(err, archive.Close(), out.Close())
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o644)
}
