# Runs the tests on an instrumented build, and fails if they reach too little of ext/.
COVERAGE_BUILD = $(BUILD)/coverage

.PHONY: coverage
coverage:
	@[ ! -d $(COVERAGE_BUILD) ] || find $(COVERAGE_BUILD) -name '*.gcda' -delete
	@$(MAKE) --no-print-directory test BUILD=$(COVERAGE_BUILD) CFLAGS='-O0 -g --coverage'
	@$(TCLSH) tests/support/coverage.tcl $(COVERAGE_BUILD) 95 85
