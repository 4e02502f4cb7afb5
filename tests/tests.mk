# make test                runs the tests, with asserts on; T='rows deep_* faults/disk' picks some
# make test-statements     the same, and fails allocations in the statements of the ordinary tests
# make test-long           test-sqlites; then test-statements with more faults and longer random runs
# make test-sanitized      the same, under AddressSanitizer and UBSan
# make test-newest         the same, on conda-forge's SQLite library, or the one under the prefix NEWEST
# make test-newest-shell   the manual's examples, in conda-forge's sqlite3 shell
# make test-sqlites        every test on each of SQLITES: a build with SQLITE_DEBUG, and older releases
# make coverage            test-statements, and fails if they reach too little of ext/

T ?=
DATA ?= ../shared/data
JOBS ?= 2
# Where tests/compat/compat.mk unpacks and builds the release.
RELEASE ?= $(BUILD)/release
TEST_ENV = COPYEXT=$(abspath $(BUILD))/copyext COPYEXT_DATA=$(abspath $(DATA)) SQLITE3=$(SQLITE3) \
  COPYEXT_RELEASE=$(abspath $(RELEASE))

# A make that is given this needs a BUILD of its own, so that no object with asserts is ever shipped.
WITH_ASSERTS = CPPFLAGS='$(CPPFLAGS) -DCOPYEXT_DEBUG'
DEBUG_BUILD = $(BUILD)/debug

.PHONY: test test-programs test-long test-sanitized test-newest test-newest-shell coverage
.PHONY: test-statements test-sqlites run-tests programs-for-tests

test:
	@$(MAKE) run-tests BUILD=$(DEBUG_BUILD) RELEASE=$(RELEASE) $(WITH_ASSERTS)

# Builds what `make test` needs, and runs nothing.
test-programs:
	@$(MAKE) programs-for-tests BUILD=$(DEBUG_BUILD) $(WITH_ASSERTS)

# The test files share their tries through TRIES: see tests/support/places.tcl.
TRIES = $(abspath $(BUILD))/tries

test-statements:
	@mkdir -p $(BUILD) && rm -f $(TRIES)
	@COPYEXT_TRIES=$(TRIES) $(MAKE) test

test-long:
	@$(MAKE) test-sqlites
	@COPYEXT_LONG=1 $(MAKE) test-statements

# Tcl and the shell are not built with the sanitizers, so their runtime is preloaded.
SANITIZE_CFLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZE_ENV = LD_PRELOAD=$(shell $(CC) -print-file-name=libasan.so) COPYEXT_SANITIZED=1 \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1

test-sanitized:
	@$(MAKE) test DEBUG_BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE_CFLAGS)' \
	  TEST_WRAPPER='$(SANITIZE_ENV)'

# NEWEST is a prefix that has bin/sqlite3 and lib/libsqlite3.so.0. version.test checks what ran.
NEWEST ?= $(BUILD)/sqlite-$(NEWEST_VERSION)
NEWEST_VERSION ?= 3.54.1

test-newest: $(NEWEST)/bin/sqlite3
	@$< :memory: "SELECT 'SQLite ' || sqlite_version()"
	@COPYEXT_LIBRARY_AT_LEAST=$(NEWEST_VERSION) COPYEXT_SHELL_AT_LEAST=$(NEWEST_VERSION) \
	  $(MAKE) test SQLITE3=$(abspath $<) TEST_WRAPPER='LD_LIBRARY_PATH=$(abspath $(NEWEST))/lib'

$(BUILD)/sqlite-%/bin/sqlite3:
	.ci/install-newest-sqlite $(BUILD)/sqlite-$* $*

# Newer shells start in defensive mode and distrust the schema, so the manual's examples run in one.
test-newest-shell: $(BUILD)/newest-shell/bin/sqlite3
	@COPYEXT_SHELL_AT_LEAST=3.53.0 $(MAKE) test SQLITE3=$(abspath $<) T='$(or $(T),docs base/version)'

$(BUILD)/newest-shell/bin/sqlite3:
	micromamba create -y -q -p $(abspath $(BUILD))/newest-shell --override-channels -c conda-forge sqlite

# Each is `debug`, or a release that conda-forge has. version.test checks what ran.
SQLITES ?= debug 3.42 3.45 3.48 3.50
OTHER_SQLITES = $(abspath $(BUILD))/sqlites

test-sqlites: $(SQLITES:%=$(OTHER_SQLITES)/%/bin/sqlite3)
	@failed=; for name in $(SQLITES); do \
	  echo "SQLite $$name"; \
	  prefix=$(OTHER_SQLITES)/$$name; \
	  COPYEXT_SQLITE=$$name $(MAKE) test SQLITE3=$$prefix/bin/sqlite3 \
	    TEST_WRAPPER="LD_LIBRARY_PATH=$$prefix/lib TCLLIBPATH=$$prefix/tcl" || failed="$$failed $$name"; \
	done; [ -z "$$failed" ] || { echo "failed on SQLite$$failed"; exit 1; }

$(OTHER_SQLITES)/debug/bin/sqlite3:
	.ci/install-debug-sqlite $(OTHER_SQLITES)/debug

$(OTHER_SQLITES)/%/bin/sqlite3:
	.ci/install-older-sqlite $(OTHER_SQLITES)/$* $*

COVERAGE_BUILD = $(BUILD)/coverage

coverage:
	@[ ! -d $(COVERAGE_BUILD) ] || find $(COVERAGE_BUILD) -name '*.gcda' -delete
	@$(MAKE) test-statements DEBUG_BUILD=$(COVERAGE_BUILD) CFLAGS='-O0 -g --coverage'
	@$(TCLSH) tests/support/coverage.tcl $(COVERAGE_BUILD) 95 95

# The rest is for the make that `make test` starts, whose BUILD is the folder with asserts.
run-tests: programs-for-tests
	@$(TEST_ENV) $(TEST_WRAPPER) $(TCLSH) tests/all.tcl $(JOBS) $(foreach pattern,$(T),'$(pattern)')

programs-for-tests: $(EXTENSION) $(BUILD)/fault_shim.so $(BUILD)/handover $(BUILD)/two_sqlites

# The fault shim takes Tcl's symbols from the tclsh that loads it.
TCL_CFLAGS ?= -isystem /usr/include/tcl

$(BUILD)/fault_shim.so: $(addprefix tests/support/,fault_shim.c call_paths.c disk_log.c)
	@mkdir -p $(@D)
	$(CC) -shared -std=c11 -fPIC $(WARNINGS) $(TCL_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lsqlite3 -ldl

# Two threads pass graphs between their connections, for export.test.
$(BUILD)/handover: tests/pool/graph/handover.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $< -lsqlite3

# Two copies of SQLite in one process, for connections.test.
$(BUILD)/two_sqlites: tests/base/two_sqlites.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -ldl
