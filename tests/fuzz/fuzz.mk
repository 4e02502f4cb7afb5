# make fuzz                runs each libFuzzer target for FUZZ_SECONDS; FUZZ='import damage' picks some
# make fuzzers             only builds them

# What a target learns stays in $(BUILD)/fuzz/corpus, and an input that fails in $(BUILD)/fuzz/findings.
FUZZ ?= $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.PHONY: fuzz fuzzers fuzz-programs
fuzz: $(FUZZ:%=fuzz-%)

fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$* $(FUZZ_BUILD)/findings
	$(FUZZ_BUILD)/$*-fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=20 -max_len=4096 \
	  -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/findings/$*- \
	  $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $(FUZZ_BUILD)/corpus/$* tests/fuzz/seeds/$*

fuzzers:
	@$(MAKE) fuzz-programs BUILD=$(FUZZ_BUILD) $(WITH_ASSERTS) CC=$(FUZZ_CC) \
	  CFLAGS='$(FUZZ_CFLAGS)'

fuzz-programs: $(FUZZ:%=$(BUILD)/%-fuzzer)

fuzzers_named = $(patsubst %,$(BUILD)/%-fuzzer,$(1))
$(call fuzzers_named,options import diff roots row_options): tests/fuzz/json_mutator.c
$(call fuzzers_named,roots row_options): FUZZ_DATABASE = tests/fuzz/rows.sql
$(call fuzzers_named,paths stored_sql): FUZZ_DATABASE = tests/fuzz/notes.sql

$(BUILD)/%-fuzzer: tests/fuzz/%.c tests/fuzz/fuzz.c tests/fuzz/fuzz.h $(OBJECTS)
	$(CC) $(COPYEXT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -fsanitize=fuzzer -o $@ $(filter-out %.h,$^) \
	  $(FUZZ_DATABASE:%=-DFUZZ_DATABASE='"%"') -lsqlite3 -lutf8proc
