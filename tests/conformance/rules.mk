# `make conformance BENCHDNN=FOLDER` verifies a folder of benchdnn input files on TARGETS, JOBS kernels at a time.
# SAMPLE=N takes only N problems. SEED picks them.
BENCHDNN ?= ../shared/benchdnn
TARGETS ?= cpu cpu-avx2 portable intel
SEED ?= 1
JOBS ?= $(shell nproc)

.PHONY: conformance conformance-sample

ci-extra: $(if $(wildcard $(BENCHDNN)),conformance-sample)

conformance-sample: SAMPLE = 6
conformance conformance-sample: $(KERNMINT)
	tests/conformance/conformance.py $(KERNMINT) '$(BENCHDNN)' --targets $(TARGETS) --seed $(SEED) -j $(JOBS) \
	    $(if $(SAMPLE),--sample $(SAMPLE))
