# `make lint` runs every linter; `make setup-extras` installs them. `make format` lays out the C code.
C_FILES := $(wildcard $(addsuffix /*.[ch],generator generator/* runtime runtime/* cli cli/* scripts tests/* tests/*/* examples/*))
SHELL_FILES := .ci/run tests/run tests/property/run $(addprefix packaging/,deb install man-page) \
    $(wildcard scripts/install-* tests/*.sh tests/*/*.sh tests/*/*.bash tests/*/*/*.sh)
TIDY := $(addprefix lint-tidy/,$(filter %.c,$(C_FILES)))

.PHONY: lint lint-format lint-lua lint-types lint-shell lint-python format $(TIDY)

lint: lint-format lint-lua lint-types lint-shell lint-python $(TIDY)

lint-format:
	clang-format-22 --dry-run --Werror $(C_FILES)

$(TIDY): lint-tidy/%:
	@clang-tidy-22 --quiet $* -- $(LANGUAGE) $(WARNINGS) -idirafter .extras/include -fno-caret-diagnostics

# These are written as a user would, against installed and generated headers.
USERS_CODE := $(filter lint-tidy/examples/% lint-tidy/tests/pipeline/%,$(TIDY))
$(USERS_CODE): $(BUILD)/lint-headers
$(USERS_CODE): private LANGUAGE += -Iruntime/library -I$(BUILD)/lint-headers -DKERNELS='""'

$(BUILD)/lint-headers: $(KERNMINT) FORCE
	@$< gen -o $@ --embed c -I examples/application/templates examples/application/kernels.lua
	@$< gen -o $@ --embed c tests/pipeline/launcher.lua

lint-lua:
	luacheck --quiet $(wildcard templates specs tests docs examples)

lint-types:
	lua-language-server --check templates --checklevel Warning --configpath $(CURDIR)/.luarc.json \
	    --logpath $(BUILD)/luals --metapath $(BUILD)/luals/meta

lint-shell:
	shellcheck --external-sources $(SHELL_FILES)

lint-python:
	flake8 --max-line-length 120 --extend-ignore E203 tests

format:
	clang-format-22 -i $(C_FILES)
