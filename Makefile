# make                 builds build/kernmint and libkernmint. BUILD=DIR builds elsewhere; STATIC=1 links Lua and Jansson
#                      into the program.
# make install         installs under PREFIX (default: /usr/local), staged in DESTDIR if given.
# make uninstall       removes that again.
# make deb             builds a Debian package in build/.
# make setup           installs what building, `verify` and `test` need, on Debian or Ubuntu.
# make setup-extras    also Intel's CPU runtime, ocloc, Oclgrind, oneDNN and the linters.
# make verify          generates specs/ into generated/ and verifies the result.
# make test            runs the tests, or those in TESTS="FILE...". tests/run has more settings.
# make lint, sanitize, fuzz, format
BUILD ?= build
CFLAGS ?= -O2 -g

PACKAGES := build-essential pkg-config liblua5.4-dev libjansson-dev libcmocka-dev ocl-icd-opencl-dev \
    pocl-opencl-icd python3
EXTRA_PACKAGES := intel-opencl-icd oclgrind clang-22 clang-format-22 clang-tidy-22 libclang-rt-22-dev \
    libomp-22-dev lua-check shellcheck flake8 ninja-build groff-base git
CONDA_PACKAGES := intel-opencl-rt=2026.2 lua-language-server=3.17 onednn=3.13

# Every recipe sees the extras, once they are installed.
SHELL := bash
export BASH_ENV := $(CURDIR)/.extras/env

OLDEST_GCC := 16
LIBRARIES := lua5.4 jansson
WARNINGS := -Wall -Wextra -Wshadow $(if $(WERROR),-Werror)
# The references round after each operation, so the compiler must not fuse any.
LANGUAGE = -std=c23 -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -ffp-contract=off -fopenmp -I. \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES))) \
    -DTEMPLATES_IN_SOURCE='"$(CURDIR)/templates"' \
    -DTEMPLATES_FROM_BUILD='"$(shell realpath -m --relative-to=$(BUILD) templates)"'
STATIC_ON := -Wl,-Bstatic
STATIC_OFF := -Wl,-Bdynamic
LIBS = $(if $(STATIC),$(STATIC_ON)) $(shell pkg-config --libs $(LIBRARIES)) $(STATIC_OFF) -lOpenCL -lm -ldl
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

KERNMINT := $(BUILD)/kernmint
SOURCES := $(sort $(wildcard generator/*.c generator/*/*.c runtime/*.c runtime/*/*.c cli/*.c cli/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)
# Everything but main(), for test programs to link.
ARCHIVE := $(BUILD)/internal.a

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
LUA_TESTS := $(wildcard tests/lua/*.lua)
TESTS ?= $(UNIT_TESTS) $(LUA_TESTS) $(wildcard tests/cli/*.sh)

.PHONY: all setup setup-extras verify test test-programs sanitize ci-extra clean FORCE
.DELETE_ON_ERROR:
.PRECIOUS: $(BUILD)/obj/%.o

all: $(KERNMINT)

setup:
	@scripts/install-packages $(PACKAGES)

setup-extras: setup
	@scripts/install-packages $(EXTRA_PACKAGES)
	@scripts/install-extras $(CONDA_PACKAGES)

# Changed settings rebuild everything. Set-up on the same command line comes first, even under -j.
$(BUILD)/settings: export SETTINGS = $(CC) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) static=$(STATIC)
$(BUILD)/settings: FORCE | $(filter setup setup-extras,$(MAKECMDGOALS))
	@(($$($(CC) -dumpversion | cut -d . -f 1) >= $(OLDEST_GCC))) || \
	    { echo "kernmint needs GCC $(OLDEST_GCC) or later, and '$(CC)' is older. Name another with CC=." >&2; exit 1; }
	@mkdir -p $(@D)
	@cmp -s $@ <<<"$$SETTINGS" || echo "$$SETTINGS" >$@

$(BUILD)/obj/%.o: %.c Makefile $(BUILD)/settings
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# A tool of the build, so without the product's flags, which may ask for a fuzzer.
$(BUILD)/precompile: scripts/precompile.c generator/base.c generator/files.c $(BUILD)/settings
	@$(CC) $(LANGUAGE) -fno-openmp $(WARNINGS) -O1 -o $@ $(filter %.c,$^) $(shell pkg-config --libs lua5.4)

$(BUILD)/obj/precompiled.o: $(BUILD)/precompile generator/precompiled.h $(shell find templates -name '[!.]*.lua')
	@mkdir -p $(@D)
	@$< $(sort $(filter %.lua,$^)) >$(@:.o=.c)
	@$(CC) $(LANGUAGE) $(CFLAGS) -c -o $@ $(@:.o=.c)

$(ARCHIVE): $(filter-out %/cli/main.o,$(OBJECTS)) $(BUILD)/obj/precompiled.o
	@rm -f $@
	@$(AR) qcs $@ $^

$(KERNMINT): $(BUILD)/obj/cli/main.o $(ARCHIVE)
	$(LINK)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) -lcmocka

verify: $(KERNMINT)
	$(KERNMINT) gen -o generated specs
	$(KERNMINT) verify generated

test-programs: all $(UNIT_TESTS) $(BUILD)/tests/lua/runner

test: test-programs
	@BUILD=$(BUILD) tests/run $(TESTS)

# The tests that need no device, under AddressSanitizer and UndefinedBehaviorSanitizer.
sanitize:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitize \
	    CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' \
	    TESTS='$$(UNIT_TESTS) $(wildcard tests/lua/front_*.lua tests/lua/host_*.lua tests/lua/index.lua tests/cli/gen_*.sh)'

# Longer checks for CI. A tests/*/rules.mk adds its own as prerequisites.
ci-extra:

clean:
	rm -rf $(BUILD)

include packaging/rules.mk scripts/lint.mk
-include $(wildcard tests/*/rules.mk)
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
