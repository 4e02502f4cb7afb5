# make bench-graphs        graph_import and graph_diff, by time and memory; part of `make bench`
# make bench-graphs-instructions  the same on 5,000 objects, counted by callgrind

GRAPH_SIZE ?= 1000000
GRAPH_BENCH = $(BUILD)/bench-graphs $(abspath $(EXTENSION)) tests/bench/pools $(BUILD)

.PHONY: bench-graphs bench-graphs-instructions
bench: bench-graphs

bench-graphs: $(BUILD)/bench-graphs $(EXTENSION)
	@$(GRAPH_BENCH) $(GRAPH_SIZE)

bench-graphs-instructions: $(BUILD)/bench-graphs $(EXTENSION)
	@valgrind --quiet --tool=callgrind --collect-atstart=no \
	  --callgrind-out-file=$(BUILD)/graphs.callgrind $(GRAPH_BENCH) 5000

$(BUILD)/bench-graphs: tests/bench/graphs/graphs.c \
  $(addprefix tests/bench/pools/,bench.h database.c shape.c support.c)
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) -lsqlite3
