# `make fuzz` runs each tests/fuzz/NAME.c under libFuzzer for FUZZ_SECONDS, or for FUZZ_RUNS inputs if that is sooner.
# `make fuzz-NAME` runs one. Each line of seeds/NAME starts its corpus. Corpora and crashes stay in build/fuzz/.
FUZZ_SECONDS ?= 20
FUZZ_RUNS ?= -1
FUZZERS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_SEED_FILES_manifest = $(wildcard generated/*.json)
FUZZ_SEED_FILES_template = $(wildcard templates/lib/*.cl)
FUZZ_SEED_FILES_text = $(wildcard generated/*.cl)

.PHONY: fuzz fuzz-programs $(FUZZERS:%=fuzz-%)

fuzz: $(FUZZERS:%=fuzz-%)

fuzz-programs:
	@$(MAKE) --no-print-directory $(FUZZERS:%=$(FUZZ_BUILD)/tests/fuzz/%) BUILD=$(FUZZ_BUILD) CC=clang-22 WARNINGS=-w \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' LDFLAGS=-fsanitize=fuzzer

$(FUZZERS:%=fuzz-%): fuzz-%: fuzz-programs
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	@$(if $(wildcard tests/fuzz/seeds/$*),split -l 1 --filter='tr -d "\n" >$$FILE' tests/fuzz/seeds/$* \
	    $(FUZZ_BUILD)/corpus/$*/)
	@$(if $(FUZZ_SEED_FILES_$*),cp $(FUZZ_SEED_FILES_$*) $(FUZZ_BUILD)/corpus/$*)
	@$(FUZZ_BUILD)/tests/fuzz/$* $(FUZZ_BUILD)/corpus/$* -seed=1 -max_total_time=$(FUZZ_SECONDS) -runs=$(FUZZ_RUNS) \
	    -max_len=4096 -timeout=10 -close_fd_mask=2 -detect_leaks=0 -artifact_prefix=$(FUZZ_BUILD)/$*- >$(FUZZ_BUILD)/$*.log 2>&1 \
	    || { tail -n 40 $(FUZZ_BUILD)/$*.log; exit 1; }
	@echo "fuzz $*: $$(tail -n 1 $(FUZZ_BUILD)/$*.log)"
