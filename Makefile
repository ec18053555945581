# `make demo` and `make test` each install what they need; .ci/install.sh says how.

TOOLS := $(CURDIR)/.tools
GOLANGCI_VERSION := 2.12.2
GOLANGCI_LINT := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)/bin/golangci-lint
GORELEASER_VERSION := 2.11.2
GORELEASER := $(TOOLS)/goreleaser-$(GORELEASER_VERSION)/bin/goreleaser
ACTIONLINT_VERSION := 1.7.12
ACTIONLINT := $(TOOLS)/actionlint-$(ACTIONLINT_VERSION)/bin/actionlint
VERSION = $(shell sed -n 's/^var Version = "\(.*\)"/\1/p' broker/api/version.go)
TARGETS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
BUILD := CGO_ENABLED=0 go build
export PATH := $(TOOLS)/node/node_modules/.bin:$(PATH):/usr/sbin:/sbin:/snap/bin

.PHONY: dist release record-release cross test-dist build install demo test test-race check test-go test-js lint lint-js lint-go format bench soak fuzz docs browser test-tools

build:
	$(BUILD) -o bin/tabwire ./cmd/tabwire

# `tabwire attach` installs the Linux binaries that lie beside it.
BINDIR ?= $(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)
install:
	$(BUILD) -ldflags='-s -w' -o '$(BINDIR)/' ./cmd/tabwire
	for arch in amd64 arm64; do GOOS=linux GOARCH=$$arch $(BUILD) -ldflags='-s -w' -o '$(BINDIR)'/tabwire-linux-$$arch ./cmd/tabwire || exit; done

demo: browser build
	bin/tabwire demo

# Every folder of e2e that has tests and is not named here needs a browser. The slowest start first.
WITHOUT_BROWSER := e2e/bench e2e/dist e2e/released e2e/released/stored e2e/released/surface
SLOWEST := $(addprefix e2e/,trust cdp container act debug audit localhost look isolated person connect soak loop)
WITH_BROWSER := $(SLOWEST) $(filter-out $(SLOWEST) $(WITHOUT_BROWSER),$(sort $(patsubst %/,%,$(dir $(wildcard e2e/*/*_test.go e2e/*/*/*_test.go)))))
# The race detector slows a broker fourfold, so in `make test` it watches only those that do much at once.
RACED := $(addprefix e2e/,connect soak)
# One more than the cores, because each package also waits.
JOBS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

# Compiling is most of a cold `make check`, so the tests do without debug information, and without inlining in tabwire's own code.
# The flags are in GOFLAGS so that the linter, and the tests that build, share the cache.
QUICK_GOFLAGS := -gcflags=all=-dwarf=false '-gcflags=tabwire/...=-dwarf=false -l' '-toolexec=env GOGC=400'
QUICK_MAKE = GOFLAGS="$$(go env GOFLAGS) $(QUICK_GOFLAGS)" $(MAKE) --no-print-directory
# golangci-lint runs vet.
GO_TEST = TABWIRE_TEST_BINARY=$(CURDIR)/bin/tabwire GORACE=atexit_sleep_ms=0 go test -vet=off -timeout 12m

test: check
	@$(QUICK_MAKE) -j$(JOBS) --keep-going $(WITH_BROWSER)

test-race:
	@$(MAKE) --no-print-directory test RACED='$(WITH_BROWSER)'

# Go's cache of results knows nothing of the browser, the binary or what node reads.
.PHONY: $(WITH_BROWSER)
$(WITH_BROWSER): build node_modules/.package-lock.json | test-tools
	@$(if $(filter $@,$(RACED)),$(GO_TEST) -race,CGO_ENABLED=0 $(GO_TEST)) -count 1 ./$@

# All that needs no browser. The Go checks run while the tools install.
check:
	@$(QUICK_MAKE) -j4 lint-js lint-go test-js test-go

test-go: build | test-tools
	@$(GO_TEST) -race $(filter-out $(addprefix tabwire/,$(WITH_BROWSER)),$(shell go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./...))

# The extension's logic, with no browser.
test-js: node_modules/.package-lock.json
	node --test --test-reporter=dot extension/test/*.test.js

lint: lint-js lint-go

lint-js: node_modules/.package-lock.json
	npx biome ci --error-on-warnings
	npx tsc

# Beside the build, the linter would compile the same packages again.
lint-go: $(GOLANGCI_LINT) | build
	CGO_ENABLED=0 GOGC=400 $(GOLANGCI_LINT) run
	CGO_ENABLED=0 GOGC=400 go run ./deploy/release/typecheck $(TARGETS)

# Archives, packages and checksums, in dist/. `make release` also uploads them, for the tag vVERSION.
dist: $(GORELEASER)
	VERSION=$(VERSION) $(GORELEASER) release --clean --snapshot

release: $(GORELEASER)
	@git tag --points-at HEAD | grep -qx 'v$(VERSION)' || { echo 'The source is version $(VERSION), and this commit has no tag v$(VERSION).' >&2; exit 1; }
	VERSION=$(VERSION) $(GORELEASER) release --clean

# Adds this version to e2e/released/testdata. BINARY must be built from this source.
record-release: test-tools
	@test -x '$(BINARY)' || { echo 'Name the binary of version $(VERSION): make record-release BINARY=PATH' >&2; exit 1; }
	TABWIRE_TEST_BINARY='$(abspath $(BINARY))' go test -count 1 -run Released ./cmd/internal/cli ./e2e/released/surface ./e2e/released/browser -record

# e2e is left out, because it needs Linux.
cross:
	for target in $(TARGETS); do echo $$target; \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go vet -trimpath $$(go list ./... | grep -v /e2e/) || exit; \
	done

# What is too slow for `make test`: the released files as a user gets them, and other makers' programs reading what tabwire writes.
AGENTS := $(TOOLS)/agents
DEV_SERVERS := $(TOOLS)/dev-servers
LIGHTHOUSE_VERSION := 12.8.2
LIGHTHOUSE := $(TOOLS)/lighthouse-$(LIGHTHOUSE_VERSION)/node_modules/.bin/lighthouse
test-dist: cross dist $(ACTIONLINT) $(AGENTS)/node_modules/.bin/gemini $(LIGHTHOUSE) $(DEV_SERVERS)/node_modules/.bin/next node_modules/.package-lock.json
	@sh .ci/install.sh dist
	$(ACTIONLINT) -shellcheck shellcheck
	shellcheck deploy/devcontainer/tabwire/*.sh
	TABWIRE_TEST_LIGHTHOUSE=$(LIGHTHOUSE) TABWIRE_TEST_DEV_SERVERS=$(DEV_SERVERS) go test -tags dist -count 1 -timeout 20m ./e2e/dist
	go test -tags dist -count 1 ./e2e/cdp -run Isolated

$(DEV_SERVERS)/node_modules/.bin/next: | test-tools
	npm install --ignore-scripts --no-audit --no-fund --prefix $(DEV_SERVERS) next@16.5.3 react@19.3.1 react-dom@19.3.1 webpack@5.114.4 webpack-cli@6.0.1 webpack-dev-server@5.2.2

$(AGENTS)/node_modules/.bin/gemini: | test-tools
	npm install --ignore-scripts --no-audit --no-fund --prefix $(AGENTS) @anthropic-ai/claude-code@2.1.328 @openai/codex@0.169.0 opencode-ai@1.18.33 @google/gemini-cli@0.72.0

$(LIGHTHOUSE): | test-tools
	npm install --ignore-scripts --no-audit --no-fund --prefix $(TOOLS)/lighthouse-$(LIGHTHOUSE_VERSION) lighthouse@$(LIGHTHOUSE_VERSION)

format: node_modules/.package-lock.json
	gofmt -w $$(git ls-files '*.go')
	npx biome check --write

# BENCH takes flags, such as BENCH='-only local' or BENCH=-update. docs/performance.md has the method.
AGENT_BROWSER := $(TOOLS)/agent-browser-0.41.2
AGENT_BROWSER_BINARY = $(AGENT_BROWSER)/node_modules/agent-browser/bin/agent-browser-linux-$(subst amd64,x64,$(shell go env GOARCH))
# DevTools MCP reads styles only on Node.js 22 or later.
PEERS_NODE := $(TOOLS)/node-22
bench: export PATH := $(PEERS_NODE)/node_modules/.bin:$(PATH)
bench: node_modules/.package-lock.json $(AGENT_BROWSER) $(PEERS_NODE)
	chmod +x $(AGENT_BROWSER_BINARY)
	go test ./e2e/bench -v -timeout 45m -bench . -benchtime 1x -agent-browser $(AGENT_BROWSER_BINARY) $(BENCH)
	$(if $(findstring -only,$(BENCH)),,go test ./e2e/connect -run '^$$' -bench Pacing -benchtime 1x)
	$(if $(findstring -only,$(BENCH)),,go test ./e2e/localhost -run '^$$' -bench ThousandModules -benchtime 1x)
	$(if $(findstring -only,$(BENCH)),,go test ./e2e/apps -run '^$$' -bench Sweep -benchtime 1x)
	$(if $(findstring -only,$(BENCH)),,go test ./e2e/container -run '^$$' -bench FirstCall -benchtime 5x)

$(PEERS_NODE): | test-tools
	npm install --no-package-lock --no-audit --no-fund --prefix $@ node@22

$(AGENT_BROWSER): | test-tools
	npm install --ignore-scripts --no-package-lock --prefix $@ $(subst browser-,browser@,$(@F))

soak: test-tools
	go test ./e2e/soak -v -timeout 60m -parallel 3 -full $(SOAK)

docs:
	go test ./cmd/internal/cli -run TestTheReferenceIsFresh -update

# Runs every fuzz target in turn. FUZZ picks some by name.
FUZZ ?= .
FUZZTIME ?= 1m
fuzz:
	git grep -E '^func Fuzz' -- '*_test.go' | sed -E 's|/[^/]*:func | |; s|\(.*||' | grep -E '$(FUZZ)' | while read -r folder target; do \
		go test ./$$folder -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || exit; \
	done

browser:
	@sh .ci/install.sh browser

test-tools:
	@sh .ci/install.sh tests

# Compiling these takes minutes, so a built one comes first. The arguments are the version and the Go package.
tool = { command -v micromamba && micromamba create -q -y -p $(dir $(@D)) -c conda-forge $(@F)=$(1); } || GOBIN=$(@D) go install $(2)@v$(1)
$(GOLANGCI_LINT):
	$(call tool,$(GOLANGCI_VERSION),github.com/golangci/golangci-lint/v2/cmd/golangci-lint)
$(GORELEASER):
	$(call tool,$(GORELEASER_VERSION),github.com/goreleaser/goreleaser/v2)
$(ACTIONLINT):
	$(call tool,$(ACTIONLINT_VERSION),github.com/rhysd/actionlint/cmd/actionlint)

node_modules/.package-lock.json: package-lock.json | test-tools
	npm ci --ignore-scripts
