# The fault shim sits beside the extension. It takes Tcl's symbols from the tclsh that loads it.
TCL_CFLAGS ?= -isystem /usr/include/tcl

test-programs: $(BUILD)/fault_shim.so
lint: TIDY_CFLAGS += $(TCL_CFLAGS)

$(BUILD)/fault_shim.so: tests/support/fault_shim.c
	@mkdir -p $(@D)
	$(CC) -shared -std=c11 -fPIC $(WARNINGS) $(TCL_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -lsqlite3

# The same tests, with every fault point in place of a sample, and longer random runs.
.PHONY: test-long
test-long:
	@COPYEXT_LONG=1 $(MAKE) --no-print-directory test
