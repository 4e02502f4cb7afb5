# Runs the tests on an instrumented build, and fails if they reach too little of ext/.
COVERAGE_BUILD = $(BUILD)/coverage

.PHONY: coverage
coverage:
	@rm -f $(COVERAGE_BUILD)/obj/*/*.gcda
	@$(MAKE) --no-print-directory test BUILD=$(COVERAGE_BUILD) CFLAGS='-O0 -g --coverage'
	@$(TCLSH) tests/coverage.tcl $(COVERAGE_BUILD) 95 85
