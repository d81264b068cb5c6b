# docs/install.md describes these targets and variables.

PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
DDRO_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ddro
PACKAGES ?= ./...
TESTS ?= .
PYTHON ?= $(venv)/bin/python
# Property tests are seeded. With 0, each run tries new cases.
export RAPID_SEED ?= 1

venv := $(abspath $(DDRO_CACHE))/python
requirements := tools/requirements.txt
ldflags = -X ddro/app/cli.version=$(VERSION)
# The packages that may reach libtorch. All others must build and pass without cgo.
cgo_internal := teach|carry|diagnose|sizing|transfer|stage|trainset|evaluate|retriever|catalog|migrate|scheme|encoder|models
cgo_packages := ^ddro(/engine|/engine/(doctor|tensor|t5|bert|sentence|lowrank|policy|train|team)(/.*)?|/engine/internal/($(cgo_internal))|/app(/.*)?|/tools/.*)?$$
sources = $(shell git ls-files --cached --others --exclude-standard $(1))
tagged = $(sort $(dir $(addprefix ./,$(shell git grep -l --untracked '^//go:build $(1)' -- '*_test.go'))))

.PHONY: run setup build test pure race lint python python-test hub interop slurm bench study install dist

run: build
	@bin/ddro

setup:
	@tools/setup.sh

build: setup
	go build -ldflags '$(ldflags)' -o bin/ddro .

# The second pass is on the mock GPU.
test: setup
	go test ./...
	DDRO_MOCK_GPU=1 go test ./engine/tensor/... ./engine/t5/... ./engine/bert/... ./engine/sentence/... ./engine/policy/... ./engine/train/...

pure: export CGO_ENABLED = 0
pure: export GOWORK = off
pure:
	go test $$(go list -e ./... | grep -Ev '$(cgo_packages)')

race: setup
	go test -race -timeout 30m -run '$(TESTS)' $(PACKAGES)

# A cached finding holds its file's full path, where its nolint comment is looked for. So checkouts cannot share a cache.
lint: export GOLANGCI_LINT_CACHE = $(abspath $(DDRO_CACHE))/lint$(CURDIR)
lint: setup
	golangci-lint run --build-tags hub,interop,slurm ./...
	shellcheck .ci/run $(call sources,'*.sh')
	ruff check $(call sources,'*.py')
	for folder in $(sort $(dir $(call sources,'*.py'))); do \
	  mypy --disallow-untyped-defs --ignore-missing-imports $$folder*.py || exit; \
	done

python-test: requirements := tools/python/tests/requirements.txt
python-test: venv := $(venv)-test
python-test: build python
	DDRO='$(CURDIR)/bin/ddro' PYTHONPATH=tools/python '$(PYTHON)' -m pytest -q -p no:cacheprovider tools/python/tests

hub: setup
	go test -count=1 -tags hub $(call tagged,hub)

slurm: build
	tools/slurm.sh go test -count=1 -timeout 20m -tags slurm -run ^TestCluster -v $(call tagged,slurm)

interop bench study: export DDRO_PYTHON = $(PYTHON)

interop: setup python
	go test -count=1 -timeout 30m -tags interop $(call tagged,interop)

bench: requirements := tools/bench/requirements.txt
bench: venv := $(venv)-bench
bench: setup python
	go run ./tools/bench $(ARGS)

study: build
	go run ./tools/study $(ARGS)

# The copy of requirements.txt marks a finished install.
python:
ifeq ($(origin PYTHON),file)
	@cmp -s $(requirements) '$(venv)/requirements.txt' || { \
	  echo 'installing $(requirements) into $(venv): up to several GB, once' && \
	  python3 -m venv '$(venv)' && '$(venv)/bin/pip' install -r $(requirements) && \
	  cp $(requirements) '$(venv)'; }
endif

install: build
	tools/install.sh bin/ddro '$(DESTDIR)$(PREFIX)'
	@echo 'installed $(PREFIX)/bin/ddro. It loads libtorch from $(or $(LIBTORCH),$(DDRO_CACHE)): keep that folder.'

dist:
	DDRO_CUDA=0 LIBTORCH= tools/setup.sh
	tools/dist.sh '$(VERSION)' '$(ldflags)'
