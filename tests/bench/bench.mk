# make bench               prints speed and memory as ratios: bench-pools, -dynamic, -rows and -growth
# make bench-counts        prints most ratios of pools by instructions; part of bench
# make bench-advice        times row_suggest on a million rows
# make bench-instructions  counts instructions with callgrind, in today's build and in the release

# BENCH passes options to the benchmark of pools, as in:
#   make bench-pools BENCH='--measure copy --shape tree --size 100000'
BENCH ?=
# The number of elements in the largest container.
DYNAMIC_SIZE ?= 1000000

POOL_BENCH := $(BUILD)/bench-pools
POOL_BENCH_SOURCES := $(wildcard tests/bench/pools/*.c)
DYNAMIC_BENCH := $(BUILD)/bench-dynamic

.PHONY: bench bench-advice bench-pools bench-dynamic bench-rows bench-counts bench-instructions
.PHONY: bench-growth
bench: bench-pools bench-counts bench-dynamic bench-rows bench-growth

bench-pools: $(POOL_BENCH) $(EXTENSION)
	@$(POOL_BENCH) $(abspath $(EXTENSION)) tests/bench/pools $(BUILD) $(BENCH)

bench-counts: $(POOL_BENCH) $(EXTENSION)
	@command -v valgrind >/dev/null || { echo "No valgrind, so no instruction counts."; exit; }; \
	for measure in copy writes lists import diff instances history; do \
	  valgrind --quiet --tool=callgrind --callgrind-out-file=$(BUILD)/bench.callgrind \
	    $(POOL_BENCH) $(abspath $(EXTENSION)) tests/bench/pools $(BUILD) --measure $$measure \
	    --clock instructions --runs 1 --storage memory --size 10000 || exit; \
	done

bench-dynamic: $(DYNAMIC_BENCH) $(EXTENSION)
	@$(DYNAMIC_BENCH) $(abspath $(EXTENSION)) $(DYNAMIC_SIZE)

# ROWS='large subset 100000' picks a measure (large, small, memory or growth), a job and a size.
bench-rows: $(BUILD)/bench-rows $(EXTENSION)
	@$< $(abspath $(EXTENSION)) tests/bench/pools $(BUILD) $(ROWS)

# GROWTH=instance picks the jobs that have that word in their names.
bench-growth: $(BUILD)/bench-growth $(EXTENSION)
	@$< $(abspath $(EXTENSION)) tests/bench/growth/jobs.sql $(GROWTH)

bench-advice: $(EXTENSION)
	@COPYEXT=$(abspath $(BUILD))/copyext $(TCLSH) tests/bench/advice.tcl

# Both builds have the default CFLAGS, whatever this make was given.
bench-instructions: $(BUILD)/bench-workloads $(RELEASED_EXTENSION)
	@$(MAKE) all BUILD=$(BUILD)/default CFLAGS='$(DEFAULT_CFLAGS)' CPPFLAGS=
	@$(TCLSH) tests/bench/instructions/compare.tcl $< tests/bench/pools \
	  $(abspath $(RELEASED_EXTENSION) $(BUILD)/default/copyext.so)

$(BUILD)/bench-workloads: tests/bench/instructions/workloads.c
$(BUILD)/bench-rows: tests/bench/rows/rows.c
$(BUILD)/bench-growth: tests/bench/growth/growth.c
$(BUILD)/bench-workloads $(BUILD)/bench-rows $(BUILD)/bench-growth: \
  $(addprefix tests/bench/pools/,bench.h database.c shape.c support.c)
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(DEFAULT_CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) -lsqlite3

$(POOL_BENCH): $(POOL_BENCH_SOURCES) $(wildcard tests/bench/pools/*.h)
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(POOL_BENCH_SOURCES) -lsqlite3

$(DYNAMIC_BENCH): tests/bench/dynamic.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -lsqlite3
