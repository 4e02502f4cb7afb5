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

$(foreach name,options row_options import,$(BUILD)/$(name)-fuzzer): tests/fuzz/json_mutator.c

$(BUILD)/%-fuzzer: tests/fuzz/%.c tests/fuzz/fuzz.c tests/fuzz/fuzz.h $(OBJECTS)
	$(CC) $(COPYEXT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -fsanitize=fuzzer -o $@ $(filter-out %.h,$^) \
	  -lsqlite3 -lutf8proc
