# make deps-packages       installs what the next four need, and lint
# make test-packages       installs each package outside the checkout, and tests it
# make test-litestream     tests replication by Litestream
# make test-dqlite         tests replication by dqlite
# make lint-packages       checks the shell scripts, the Python and the JavaScript

NODE_TOOLS := $(BUILD)/node/node_modules
BETTER_SQLITE3 := $(NODE_TOOLS)/better-sqlite3/build/Release/better_sqlite3.node
PYTHON_FILES = $(shell git ls-files --cached --others --exclude-standard '*.py')
SHELL_FILES = $(shell git ls-files --cached --others --exclude-standard '*.sh' '.ci/*') \
  packaging/debian-source

# The tests run make as a user would, so they inherit none of this make's options.
RUN_PACKAGE_TESTS = env -u MAKEFLAGS -u MAKELEVEL $(TEST_ENV) PYTHON=$(PYTHON) \
  COPYEXT_DIST=$(abspath $(DIST)) LITESTREAM=$(realpath $(shell command -v $(LITESTREAM))) \
  $(TCLSH) tests/all.tcl $(JOBS)

.PHONY: deps-packages test-packages test-litestream test-dqlite lint-packages
deps-packages: deps
	@.ci/install-missing git g++ pkgconf dpkg-dev python3-pip python3-venv libdqlite-dev go-dqlite \
	  php-cli php-sqlite3 clang-format clang-tidy valgrind flake8 mypy shellcheck
	@$(MAKE) $(BETTER_SQLITE3) $(filter $(BUILD)/%,$(LITESTREAM))

$(NODE_TOOLS)/.package-lock.json: tests/packages/package.json tests/packages/package-lock.json
	install -D -m 644 -t $(BUILD)/node $^
	cd $(BUILD)/node && npm ci --silent --ignore-scripts

# Built against the headers beside node, so that nothing is downloaded, and unoptimized, which
# takes seconds instead of minutes.
$(BETTER_SQLITE3): $(NODE_TOOLS)/.package-lock.json
	cd $(NODE_TOOLS)/better-sqlite3 && env -u MAKEFLAGS CFLAGS=-O0 CXXFLAGS=-O0 \
	  npm run --silent build-release -- --silent --jobs=$(JOBS) \
	  --nodedir="$$(node -p 'path.resolve(process.execPath, "../..")')" >build.log 2>&1 || \
	  { cat build.log; exit 1; }

test-packages: packages amalgamation $(BETTER_SQLITE3) $(RELEASE_SOURCE)
	@$(RUN_PACKAGE_TESTS) $(foreach name,$(or $(T),amalgamation c install node php python),'packages/$(name)')

test-litestream: $(EXTENSION) $(RELEASE_SOURCE) $(filter $(BUILD)/%,$(LITESTREAM))
	@$(RUN_PACKAGE_TESTS) packages/litestream

test-dqlite: $(DQLITE_NODE) $(RELEASE_SOURCE)
	@$(RUN_PACKAGE_TESTS) packages/dqlite

lint-packages: $(NODE_TOOLS)/.package-lock.json
	shellcheck $(SHELL_FILES)
	$(PYTHON) -m flake8 $(PYTHON_FILES)
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy packaging/python examples/python \
	  examples/replication
	NODE_PATH=$(abspath $(NODE_TOOLS)) $(NODE_TOOLS)/.bin/eslint -c tests/packages/eslint.config.js \
	  packaging examples tests
	$(NODE_TOOLS)/.bin/tsc -p tests/packages/tsconfig.json
