# DYNAMIC_SIZE is the number of elements in the largest container.
DYNAMIC_SIZE ?= 1000000

.PHONY: bench bench-dynamic
bench: bench-dynamic

bench-dynamic: $(BUILD)/bench-dynamic $(EXTENSION)
	@$(BUILD)/bench-dynamic $(abspath $(EXTENSION)) $(DYNAMIC_SIZE)

$(BUILD)/bench-dynamic: tests/bench/dynamic.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -lsqlite3
