package infra_test

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/aws-cdk-go/awscdk/v2/cloudformationinclude"
	"github.com/aws/jsii-runtime-go"
	"github.com/tidwall/gjson"

	"github.com/rouse/rouse/infra/internal/release"
)

var archive = flag.String("archive", "", "synthesise the apps in TypeScript with this rouse_aws.tar.gz")

const example = "../examples/cdk-typescript"

// assetKeys returns the key of each asset that a template uses.
func (t template) assetKeys() []string {
	const places = `Resources.@values.#.Properties.[Code.S3Key,Content.S3Key,SourceObjectKeys]|@flatten:{"deep":true}`
	return slices.Compact(slices.Sorted(slices.Values(texts(t.Get(places)))))
}

// This is the manual's app in Python, call for call.
func TestTheReleasedTemplateCanBeIncludedAndHasItsAssets(t *testing.T) {
	dir := t.TempDir()
	must(0, release.Write("..", scratch, dir))
	stack := awscdk.NewStack(newApp("including"), jsii.String("Host"), nil)
	orders := awssqs.NewQueue(stack, jsii.String("Orders"), nil)
	var bucket *string
	for _, file := range must(filepath.Glob(filepath.Join(dir, "assets", "*.zip"))) {
		staged := awscdk.NewAssetStaging(stack, jsii.String(filepath.Base(file)), &awscdk.AssetStagingProps{SourcePath: &file})
		bucket = stack.Synthesizer().AddFileAsset(&awscdk.FileAssetSource{
			SourceHash: jsii.String(strings.TrimSuffix(filepath.Base(file), ".zip")), FileName: staged.RelativeStagedPath(stack), Packaging: awscdk.FileAssetPackaging_FILE,
		}).BucketName
	}
	rouse := cloudformationinclude.NewCfnInclude(stack, jsii.String("Rouse"), &cloudformationinclude.CfnIncludeProps{
		TemplateFile: jsii.String(filepath.Join(dir, "rouse.template.json")),
		Parameters: &map[string]any{
			"AssetsBucket": bucket, "AssetsPrefix": "", "OperatorEmail": "you@example.com", "Stage": "blue", "EvaluatorMemoryMb": 1024,
			"Subscriptions": stack.ToJsonString([]any{map[string]any{"name": "orders", "scope": "default", "queue": orders.QueueArn()}}, nil),
		},
	})
	receiver := awscdk.Token_AsString(rouse.GetOutput(jsii.String("ReceiverRole")).Value(), nil)
	orders.GrantConsumeMessages(awsiam.Role_FromRoleName(stack, jsii.String("Receiver"), receiver, nil))

	made := synthesise(stack)
	equal(t, "the subscriptions", made.setting("ROUSE_SUBSCRIPTIONS")["receiver"], `[{"name":"orders","queue":"<Orders>","scope":"default"}]`)
	equal(t, "the receiver's reading", made.holders("sqs:ReceiveMessage")["receiver"], []grant{{Action: "sqs:ReceiveMessage", Resource: "<Orders>"}})
	equal(t, "the stage", made.setting("ROUSE_STAGE"), inEachFunction("blue"))
	equal(t, "the evaluator's memory", made.functions()["evaluator"].Get("MemorySize").Int(), 1024)
	equal(t, "the operator", made.only(t, "Cognito::UserPoolUser").Get("Username").Str, "you@example.com")
	made.wantDeployable(t, filepath.Join(scratch, "out", "including"), "Host")

	packed := must(zip.OpenReader(filepath.Join(dir, "assets", text(made.functions()["api"].Get("Code.S3Key")))))
	defer packed.Close()
	equal(t, "the program", packed.File[0].Name, "bootstrap")
	equal(t, "anyone may run it", packed.File[0].Mode().Perm(), 0o755)
}

// wantDeployable checks what the CDK does not: that it will upload each asset to where the
// template has it, and that no Fn::Sub has been given anything but text.
func (t template) wantDeployable(test *testing.T, assembly, stack string) {
	test.Helper()
	uploads := map[string]string{}
	for _, asset := range gjson.GetBytes(must(os.ReadFile(filepath.Join(assembly, stack+".assets.json"))), "files").Map() {
		must(os.Stat(filepath.Join(assembly, asset.Get("source.path").Str)))
		uploads[asset.Get("destinations.*.objectKey").Str] = asset.Get("destinations.*.bucketName").Str
	}
	for _, key := range t.assetKeys() {
		equal(test, "the bucket to which "+key+" goes", uploads[key], t.functions()["api"].Get("Code.S3Bucket.Fn::Sub").Str)
	}
	if keys := t.assetKeys(); len(keys) < len(functionNames) || uploads[keys[0]] == "" {
		test.Errorf("the template uses the assets %v", keys)
	}
	equal(test, "what CloudFormation refuses", regexp.MustCompile(`"Fn::Sub":\s*\[?\s*\{.{0,200}|\$\{Token.{0,100}`).FindString(t.Raw), "")
}

func TestTheManualsTypeScriptIsInTheExample(t *testing.T) {
	shown := regexp.MustCompile("(?s)```ts\n(.*?)```").FindStringSubmatch(string(must(os.ReadFile("../docs/aws-without-go.md"))))
	app := string(must(os.ReadFile(example + "/app.ts")))
	for line := range strings.Lines(shown[1]) {
		if !strings.Contains(app, line) {
			t.Errorf("the example lacks the line %q", line)
		}
	}
}

// team is a copy of the example, on a machine that has Node, and neither Go nor an AWS account.
type team struct {
	t   *testing.T
	dir string
	env []string
}

func newTeam(t *testing.T) team {
	root := t.TempDir()
	bin, dir := filepath.Join(root, "bin"), filepath.Join(root, "app")
	must(0, os.CopyFS(filepath.Join(root, "step-functions"), os.DirFS("../examples/step-functions")))
	for _, folder := range []string{bin, filepath.Join(dir, "rouse")} {
		must(0, os.MkdirAll(folder, 0o700))
	}
	for _, program := range []string{"node", "npm", "npx", "sh", "tar", "gzip"} {
		must(0, os.Symlink(must(exec.LookPath(program)), filepath.Join(bin, program)))
	}
	for _, file := range []string{"app.ts", "cdk.json", "package.json", "package-lock.json", "tsconfig.json", "../../infra/testdata/everything.ts"} {
		must(0, os.WriteFile(filepath.Join(dir, filepath.Base(file)), must(os.ReadFile(filepath.Join(example, file))), 0o600))
	}
	// Only the installation has this machine's settings, which may name a registry.
	m := team{t, dir, append(os.Environ(), "PATH="+bin)}
	m.run("tar", "-xzf", *archive, "-C", "rouse")
	m.run("npm", "ci", "--no-audit", "--no-fund")
	m.env = []string{"PATH=" + bin, "HOME=" + root, "AWS_EC2_METADATA_DISABLED=true", "CDK_DISABLE_CLI_TELEMETRY=true", "npm_config_offline=true", "npm_config_update_notifier=false"}
	return m
}

func (m team) run(program string, args ...string) string {
	m.t.Helper()
	command := exec.CommandContext(m.t.Context(), program, args...)
	command.Dir, command.Env = m.dir, m.env
	output, err := command.CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return string(output)
}

// read returns a stack's template, once it has passed the checks that every app's must.
func (m team) read(assembly, stack string) template {
	m.t.Helper()
	assembly = filepath.Join(m.dir, assembly)
	text := string(must(os.ReadFile(filepath.Join(assembly, stack+".template.json"))))
	made := template{Result: gjson.Parse(text), assert: assertions.Template_FromString(&text, nil)} // This refuses a cycle.
	made.wantDeployable(m.t, assembly, stack)
	equal(m.t, "the parameters", keys(made.Get("Parameters").Map()), []string{"BootstrapVersion"})
	return made
}

func TestAppsInTypeScript(t *testing.T) {
	if *archive == "" {
		t.Skip("this is `make check-dist-aws`")
	}
	m := newTeam(t)
	m.run("npx", "cdk", "synth", "--quiet", "--strict")
	made := m.read("cdk.out", "releases")
	equal(t, "the callers", made.setting("ROUSE_IAM_CALLERS"), map[string]string{"api": `[{"arn":"<ReleaseRole>","scope":"default"}]`})
	equal(t, "the waker's rights", made.holders("states:")["waker"], []grant{
		{Action: "states:SendTaskSuccess", Resource: "<Release>"}, {Action: "states:SendTaskFailure", Resource: "<Release>"},
	})
	made.has(t, 2, "Lambda::EventSourceMapping", `{"ScalingConfig": {"MaximumConcurrency": 2}}`)
	for _, name := range []string{"Url", "ConsoleUrl", "Settings"} {
		equal(t, "there is an output "+name, made.Get("Outputs."+name).Exists(), true)
	}

	refusals := m.run("node", "out/everything.js")
	for _, field := range []string{"OperatorEmail:", "ApiMemoryMb:", "scopes:", "grantee:"} {
		equal(t, "a bad "+field+" is refused in "+refusals, strings.Contains(refusals, field), true)
	}
	made, inGo := m.read("everything.out", "everything"), stages()[servicesProps.Stage]
	equal(t, "the rights, beside those of the construct in Go", made.outside(), inGo.outside())
	var granted []map[string]any
	must(0, json.Unmarshal([]byte(made.setting("ROUSE_GRANTED_RUNTIMES")["waker"]), &granted))
	equal(t, "the grants", len(granted), len(servicesProps.GrantedRuntimes))
	equal(t, "the evaluator's memory", made.functions()["evaluator"].Get("MemorySize").Int(), 1024)
	for variable, want := range map[string]string{"ROUSE_STAGE": "blue", "ROUSE_RETENTION": "168h", "ROUSE_MCP_MUTATIONS": "confirm", "ROUSE_MCP_TOOLS": "triggers,events"} {
		equal(t, variable, made.setting(variable)["api"], want)
	}
	equal(t, "the app's own output", strings.HasSuffix(text(made.Get("Outputs.Url.Value")), "/v1/events") && made.Get("Outputs.RouseUrl").Exists(), true)
}
