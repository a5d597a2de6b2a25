# `make pipeline` tries the CMake function, the Debian package and a fresh clone.
.PHONY: pipeline

ci-extra: pipeline

pipeline: all
	@BUILD=$(BUILD) tests/run $(wildcard tests/pipeline/*.sh)
