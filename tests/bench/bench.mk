# make bench runs every benchmark. BENCH passes options to that of pools, as in:
#   make bench-pools BENCH='--measure copy --shape tree --size 100000'
BENCH ?=
POOL_BENCH := $(BUILD)/bench-pools
POOL_BENCH_SOURCES := $(wildcard tests/bench/pools/*.c)

.PHONY: bench bench-pools
bench: bench-pools

bench-pools: $(POOL_BENCH) $(EXTENSION)
	@$(POOL_BENCH) $(abspath $(EXTENSION)) tests/bench/pools $(BUILD) $(BENCH)

$(POOL_BENCH): $(POOL_BENCH_SOURCES) $(wildcard tests/bench/pools/*.h)
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(POOL_BENCH_SOURCES) -lsqlite3
