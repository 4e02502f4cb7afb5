# T picks test files by glob pattern, as in: make test T='deep_copy* hooks'
T ?=
DATA ?= ../shared/data
JOBS ?= 2
TEST_ENV = COPYEXT=$(abspath $(BUILD))/copyext COPYEXT_DATA=$(abspath $(DATA)) SQLITE3=$(SQLITE3)

# Other makefiles add the programs that tests need as prerequisites of test-programs.
.PHONY: test test-programs
test-programs: $(EXTENSION)

test: test-programs
	@$(TEST_ENV) $(TEST_WRAPPER) $(TCLSH) tests/all.tcl $(JOBS) $(foreach pattern,$(T),'$(pattern)')

# The same tests, with the extension built under AddressSanitizer and UBSan. Tcl and the shell are
# not, so the runtime is preloaded.
SANITIZE_CFLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZE_ENV = LD_PRELOAD=$(shell $(CC) -print-file-name=libasan.so) COPYEXT_SANITIZED=1 \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1

# The same tests on another SQLite: NEWEST is a prefix that has bin/sqlite3 and lib/libsqlite3.so.0.
NEWEST ?= $(BUILD)/newest

.PHONY: test-sanitized test-newest
test-sanitized:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE_CFLAGS)' \
	  TEST_WRAPPER='$(SANITIZE_ENV)'

test-newest:
	@mkdir -p $(BUILD)/newest-lib
	@ln -sf $(abspath $(NEWEST))/lib/libsqlite3.so.0 $(BUILD)/newest-lib/
	@$(MAKE) --no-print-directory test SQLITE3=$(abspath $(NEWEST))/bin/sqlite3 \
	  TEST_WRAPPER='LD_LIBRARY_PATH=$(abspath $(BUILD))/newest-lib:$(abspath $(NEWEST))/lib'
