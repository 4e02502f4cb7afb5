.PHONY: bench bench-rows
bench: bench-rows

bench-rows: $(EXTENSION)
	@COPYEXT=$(abspath $(BUILD))/copyext $(TCLSH) tests/bench/rows.tcl
