# `make help` lists the targets. Tools that a target needs are installed into .tools/.

COMPOSE_VERSION       := 5
GOLANGCI_LINT_VERSION := 2.12.2
MOTO_VERSION          := 5.1.22
MYPY_VERSION          := 2.3.0
NODE_VERSION          := 22
POSTGRES_VERSION      := 18
RUFF_VERSION          := 0.16.9
TMUX_VERSION          := 3

TOOLS := $(CURDIR)/.tools
LINT  := $(TOOLS)/lint/bin/golangci-lint
MOTO  := $(TOOLS)/moto/bin/moto_server
NODE  := $(TOOLS)/node/bin/node
PG    := $(TOOLS)/postgres/bin/postgres
RUFF  := $(TOOLS)/python/bin/ruff
MUX   := $(TOOLS)/tmux/bin/tmux
CDK   := infra/node_modules/aws-cdk/package.json
WEB   := web/node_modules/.package-lock.json
PAGES := internal/transport/console/build/index.html
PEERS := interop/node_modules/.package-lock.json
AGENT := interop/agents/node_modules/.package-lock.json
TS    := clients/typescript/node_modules/.package-lock.json
APP   := $(TOOLS)/cdk-typescript
CONDA := micromamba create --quiet --yes --override-channels --channel conda-forge --prefix

COMPOSE  := $(TOOLS)/compose/bin/docker-compose
# conda-forge has no promtool, so unless it is on PATH it comes from apt, where there is that.
PROMTOOL := $(if $(shell command -v promtool),,$(if $(shell command -v apt-get),$(TOOLS)/promtool/usr/bin/promtool))

# Go's cache of results does not see the source of the binaries that tests build. `make lint` runs vet.
# Collecting garbage less often saves the compiler, the linker and the tests processor time.
LESS_GC   := GOGC=400 GOMEMLIMIT=3GiB
GO_TEST   := $(LESS_GC) go test -count 1 -timeout 30m -vet off
WITH_NODE := PATH="$(TOOLS)/node/bin:$$PATH"
WITH_BOTH := PATH="$(TOOLS)/node/bin:$(TOOLS)/python/bin:$$PATH"

export STAGE ?= prod
# Everything is built as a release is. With cgo, each thread reserves 8 MiB.
export CGO_ENABLED := 0
export CDK_DISABLE_CLI_TELEMETRY := true
# The linter's cache holds absolute paths, so checkouts that share one report each other's files.
export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache

MODULES   := . e2e infra examples/reminders packaging
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: help build run tools compile test test-packages test-e2e check lint lint-go lint-console race check-console check-infra check-interop
.PHONY: lint-clients check-clients client-types
.PHONY: check-agents check-all-agents
.PHONY: image check-packages check-dist check-dist-aws built-with-node
.PHONY: nightly check-moto fresh-seeds fuzz docs console-types screenshots template synth deploy destroy smoke smoke-standin dist-aws
.PHONY: bench bench-engine bench-service bench-gates bench-postgres bench-cost bench-faults bench-packages dist clean

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 15

build: $(PAGES) ## Build bin/rouse, with the console inside
	go build -tags console -o bin/rouse ./cmd/rouse

run: build ## Build and start the local service; ARGS are flags of `rouse serve`
	bin/rouse serve $(ARGS)

tools: $(COMPOSE) $(PROMTOOL) $(LINT) $(PG) $(NODE) $(MUX) $(PEERS) $(AGENT) $(TS) $(APP)/node_modules $(RUFF) ## Install the tools and packages that `make check` needs
	$(WITH_NODE) $(MAKE) $(WEB) $(CDK)

# This fills Go's build cache and links nothing, so that commands that then run side by side compile no package twice.
compile:
	@set -e; for module in $(MODULES); do $(LESS_GC) go list -C $$module -export -test -deps -f '{{""}}' ./...; done

# The two run side by side, since the end-to-end tests often wait.
test: ## Run every test that needs only Go, those of the Lambda binaries included
	@$(MAKE) $(if $(findstring jobserver,$(MAKEFLAGS)),,-j2) test-e2e test-packages

test-packages:
	$(GO_TEST) ./...

test-e2e:
	cd e2e && $(GO_TEST) ./...

check: lint check-console check-interop check-agents check-clients race check-infra check-packages ## Run the linters and the tests that need other tools

lint: lint-go lint-console lint-clients ## Lint the Go, the TypeScript and the Python

lint-go: $(LINT)
	@set -e; for module in $(MODULES); do echo lint $$module; (cd $$module && $(LESS_GC) $(LINT) run ./...); done

# The pages are built first, because that and the check both write web/.svelte-kit.
lint-console: $(NODE) $(PEERS)
	$(WITH_NODE) $(MAKE) $(PAGES)
	cd web && $(WITH_NODE) npm run check
	cd interop && $(WITH_NODE) node node_modules/typescript/bin/tsc

# ESLint covers all that runs outside a browser. The CDK's TypeScript is checked in a copy, laid out as its users have it.
lint-clients: $(TS) $(PEERS) $(RUFF) $(APP)/node_modules
	mkdir -p $(APP)/rouse && cp infra/typescript/rouse.ts $(APP)/rouse
	cp examples/cdk-typescript/app.ts examples/cdk-typescript/tsconfig.json infra/testdata/everything.ts $(APP)
	cd $(APP) && $(WITH_NODE) node node_modules/typescript/bin/tsc --noEmit
	cd clients/typescript && $(WITH_NODE) npm run --silent check
	cd clients/python && $(RUFF) check && $(RUFF) format --check && $(TOOLS)/python/bin/mypy

# The race detector needs a C compiler, and is too slow for the large scenarios. SQLite is
# left uninstrumented: it keeps its data outside Go's heap, where the detector sees nothing. Its driver is
# not, since the linker may take sync.Map's generic code from there, and the detector then reports false races.
RACE_PACKAGES := ./backend/local ./backend/postgres ./provider ./internal/stage/evaluator ./internal/stage/subscriber ./internal/stage/waker \
	./internal/state/wake ./internal/transport/httpapi ./internal/server
race: ## Run the tests of the concurrent packages under the race detector
	CGO_ENABLED=1 $(GO_TEST) -race -gcflags=modernc.org/sqlite/lib=-race=false -skip 'Costs|PgBouncer' $(RACE_PACKAGES)

built-with-node: $(NODE)
	$(WITH_NODE) $(MAKE) build

check-console: built-with-node ## Drive the console in Chromium against the binary
	cd web && $(WITH_NODE) npm test

TEST_DEPLOY := PATH="$(TOOLS)/node/bin:$(dir $(COMPOSE)):$(TOOLS)/promtool/usr/bin:$$PATH" $(GO_TEST) -tags interop ./deploy
check-packages: built-with-node $(COMPOSE) $(PROMTOOL) ## Package bin/rouse, install and run each package, and check the files in deploy/
	$(TEST_DEPLOY)

check-dist: $(NODE) ## Do that with the packages of `make dist`
	$(WITH_NODE) $(MAKE) dist
	$(TEST_DEPLOY) -run 'Package|Image' -dist $(CURDIR)/dist
	$(TEST_TYPESCRIPT)

TEST_TYPESCRIPT := cd infra && $(WITH_NODE) $(GO_TEST) . -run AppsInTypeScript -archive $(CURDIR)/dist/rouse_aws.tar.gz
check-dist-aws: $(NODE) ## Synthesise CDK apps in TypeScript from the archive of `make dist-aws`, with no Go on PATH
	$(WITH_NODE) $(MAKE) dist-aws
	$(TEST_TYPESCRIPT)

docs: ## Regenerate docs/cli.md from the commands' help
	go test ./internal/cli -run '^TestTheReferenceIsCurrent$$' -update-docs

console-types: build ## Regenerate the console's types from the OpenAPI document
	cd web && npm run types

screenshots: build ## Retake the pictures of the console in docs/
	cd web && npm run screenshots

check-infra: $(NODE) ## Run the CDK assertions and cdk-nag, and synthesise with the real functions
	cd infra && $(WITH_NODE) $(GO_TEST) ./...
	$(WITH_NODE) $(LESS_GC) $(MAKE) synth

check-interop: $(NODE) $(PEERS) ## Run the binary against real MCP clients and servers, and the conformance suite
	$(WITH_NODE) $(GO_TEST) -tags interop -parallel 3 ./interop

WITH_TMUX := PATH="$(TOOLS)/node/bin:$(TOOLS)/tmux/bin:$$PATH"
check-agents: $(NODE) $(MUX) $(AGENT) ## Have Claude Code sleep and be woken, on a scripted model
	$(WITH_TMUX) $(GO_TEST) -tags interop ./interop/agents -run Agents/claude

check-all-agents: $(NODE) $(MUX) $(PEERS) ## Do the same with Codex, opencode and Gemini CLI too, and check the plugin's types
	cd interop/agents && $(WITH_NODE) npm ci --no-audit --no-fund && $(WITH_NODE) node ../node_modules/typescript/bin/tsc
	$(WITH_TMUX) $(GO_TEST) -tags interop ./interop/agents

check-clients: $(TS) $(RUFF) ## Install the TypeScript and Python packages from their archives, and run them and the agent examples
	$(WITH_BOTH) $(GO_TEST) -tags interop -parallel 3 ./clients

client-types: $(TS) $(RUFF) ## Regenerate those packages' types from the OpenAPI document
	$(WITH_BOTH) $(GO_TEST) -tags interop ./clients -run Generated -update

nightly: ## Run what is too slow for each change: moto, every agent program, fresh seeds and the fuzzers
	@$(MAKE) --keep-going check-dist check-moto smoke-standin check-all-agents fresh-seeds fuzz FUZZ_TIME=1m

SEED := $(shell date +%s)
fresh-seeds: ## Repeat the random tests from SEED, which is the time unless you give it
	RAPID_SEED=$(SEED) $(GO_TEST) $$(git grep -l 'pgregory.net/rapid' -- '*_test.go' | sed -E 's,(.*)/.*,./\1,' | sort -u)
	$(GO_TEST) ./internal/testing/faultsim -run 'TestSeeds$$' -first $(SEED) -seeds 20000
	$(GO_TEST) ./apps/earthquakes -run Recount -first $(SEED) -seeds 20
	cd e2e && $(GO_TEST) . -run EveryFault -first $(SEED) -seeds 10

check-moto: $(MOTO) ## Repeat the end-to-end tests on moto, which refuses more of what AWS refuses
	cd e2e && ROUSE_STANDIN=moto $(GO_TEST) ./...

template: $(NODE) ## Regenerate the template from which the end-to-end tests take their wiring
	cd infra && $(WITH_NODE) $(GO_TEST) . -run Wiring -update

# The template names no account, so the CDK is kept from looking for one.
synth: $(CDK) ## Synthesise the stack of STAGE (prod) into infra/cdk.out
	cd infra && AWS_PROFILE= AWS_ACCESS_KEY_ID= AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null AWS_EC2_METADATA_DISABLED=true \
		node node_modules/aws-cdk/bin/cdk synth --quiet --context="stage=$$STAGE" $(ARGS)

deploy: $(CDK) ## Deploy STAGE to AWS; the first time, give OPERATOR_EMAIL. ARGS are flags of `cdk deploy`
	@cd infra && go run ./cmd/stage deploy $(ARGS)

destroy: $(CDK) ## Delete the stack of STAGE, and keep its data
	@cd infra && go run ./cmd/stage destroy $(ARGS)

smoke: $(CDK) ## Deploy a throwaway stage to AWS, test and measure it, and remove it
	@cd infra && go run ./cmd/stage smoke $(ARGS)

smoke-standin: ## Run the tests of `make smoke` against the stand-ins
	cd e2e && $(GO_TEST) -v -parallel 100 . -run '^TestSmoke$$' -smoke.gates 50

FUZZ_TIME ?= 20s
fuzz: ## Fuzz each parser for FUZZ_TIME
	@set -e; for file in $$(git grep -l '^func Fuzz' -- '*_test.go'); do \
		for name in $$(sed -nE 's/^func (Fuzz[A-Za-z]+).*/\1/p' $$file); do \
			go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZ_TIME); \
		done; \
	done

# A missed target fails the run, but only after the other parts have had their turn.
bench: ## Run the benchmarks, for about two hours; the comparison with Flink needs JDK 17 and micromamba
	@$(MAKE) --keep-going bench-engine bench-service bench-gates bench-postgres bench-cost bench-faults bench-packages

bench-engine:
	go run ./bench/cep

bench-service:
	go run ./bench/service

bench-gates:
	bench/gates/run.sh

bench-postgres: $(PG)
	$(GO_TEST) -v ./bench/replicas -gates 4000 -steady 10m

bench-cost:
	cd e2e && $(GO_TEST) -v . -run TestPrices -prices

bench-faults: $(PG)
	$(GO_TEST) -timeout 3h -v ./internal/testing/faultsim -run 'TestSeeds$$' -seeds 100000
	$(GO_TEST) -v ./bench/kills -kills 200
	$(GO_TEST) -v ./bench/limits -flood

bench-packages:
	go test -p 1 -timeout 1h -run '^$$' -bench . ./...

# A release's binary is static, so that it runs on any Linux and in an image with no base.
bin/release/%: $(PAGES) changed
	GOOS=$(*D) GOARCH=$(*F) go build -tags console -trimpath -ldflags='-s -w' -o $@ ./cmd/rouse

dist/rouse_linux_%_image.tar: bin/release/linux/%
	go run -C packaging . image ../$@ ../$<

ARCH = $(shell go env GOARCH)
.PRECIOUS: bin/release/%
image: dist/rouse_linux_$(ARCH)_image.tar ## Build an OCI image for ARCH in dist/, with no container engine

dist: $(PLATFORMS:%=bin/release/%) ## Build the release's archives, packages, images and checksums in dist/
	rm -rf dist
	$(MAKE) dist/rouse_linux_amd64_image.tar dist/rouse_linux_arm64_image.tar
	$(MAKE) dist-aws
	go run -C packaging . dist ../dist $(^:%=../%)

dist-aws: $(PAGES) ## Build dist/rouse_aws.tar.gz, which deploys with no Go
	rm -rf dist/rouse_aws
	cd infra && $(WITH_NODE) go run ./cmd/release ../dist/rouse_aws
	cp LICENSE dist/rouse_aws
	cd dist/rouse_aws && tar -czf ../rouse_aws.tar.gz *
	rm -r dist/rouse_aws

clean: ## Remove what the other targets made
	rm -rf bin dist web/node_modules web/.svelte-kit internal/transport/console/build infra/cdk.out infra/node_modules interop/node_modules $(TOOLS)
	rm -rf clients/typescript/node_modules clients/typescript/dist interop/agents/node_modules

$(LINT):
	$(CONDA) $(TOOLS)/lint golangci-lint=$(GOLANGCI_LINT_VERSION)

$(COMPOSE):
	$(CONDA) $(TOOLS)/compose docker-compose=$(COMPOSE_VERSION)

# This unpacks the package, and changes nothing in the system. Older releases have promtool inside prometheus.
APT := apt-get --quiet=2 -o Dir::State::Lists=$(TOOLS)/promtool/lists -o Dir::Cache=$(TOOLS)/promtool
$(TOOLS)/promtool/usr/bin/promtool:
	mkdir -p $(TOOLS)/promtool/lists/partial
	cd $(TOOLS)/promtool && $(APT) update && { $(APT) download promtool 2>/dev/null || $(APT) download prometheus; } && dpkg-deb --extract *.deb .

$(MOTO):
	$(CONDA) $(TOOLS)/moto moto=$(MOTO_VERSION) flask flask-cors

$(NODE):
	$(CONDA) $(TOOLS)/node nodejs=$(NODE_VERSION)

$(PG):
	$(CONDA) $(TOOLS)/postgres postgresql=$(POSTGRES_VERSION)

$(MUX):
	$(CONDA) $(TOOLS)/tmux tmux=$(TMUX_VERSION)

$(RUFF):
	$(CONDA) $(TOOLS)/python python=3.11 ruff=$(RUFF_VERSION) mypy=$(MYPY_VERSION) httpx=0.28 flit-core python-build pip

$(TS): clients/typescript/package-lock.json | $(NODE)
	cd clients/typescript && $(WITH_NODE) npm ci --no-audit --no-fund --loglevel error

$(APP)/node_modules: examples/cdk-typescript/package-lock.json | $(NODE)
	mkdir -p $(APP) && cp examples/cdk-typescript/package*.json $(APP)
	cd $(APP) && $(WITH_NODE) npm ci --no-audit --no-fund --loglevel error

$(WEB): web/package-lock.json
	cd web && npm ci --no-audit --no-fund --loglevel error

# The sources cannot be listed, since make reads a name with parentheses as a member of an archive.
.PHONY: changed
$(PAGES): $(WEB) docs/cookbook.md web/svelte.config.js web/vite.config.ts $(if $(shell find web/src web/static -newer $(PAGES) 2>/dev/null),changed)
	cd web && npm run --silent build -- --logLevel warn

$(PEERS): interop/package-lock.json | $(NODE)
	cd interop && $(WITH_NODE) npm ci --no-audit --no-fund

$(AGENT): interop/agents/package-lock.json | $(NODE)
	cd interop/agents && $(WITH_NODE) npm ci --omit dev --no-audit --no-fund

$(CDK): infra/package-lock.json
	cd infra && npm ci --no-audit --no-fund
