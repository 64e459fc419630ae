# The front door. Each target sets up what it needs, then hands over to CMake.
#   ARGS=...        goes to objbench, or for `make test` to ctest
#   PACKAGES=print  only prints the packages that are missing; PACKAGES=skip does not look
#   CMAKE_ARGS=...  goes to cmake when it configures
BUILD ?= build
PREFIX ?= /usr/local
PACKAGES ?= install
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

# $(call build,PACKAGE_SET,TESTS_ON_OR_OFF)
define build
@cmake/install-packages.sh $(PACKAGES) $(1)
@cmake/provide-python.sh $(PACKAGES) "$(BUILD)" $(1)
cmake -S . -B "$(BUILD)" -DBUILD_TESTING=$(2) $(CMAKE_ARGS)
cmake --build "$(BUILD)" -j $(JOBS) -- -s
endef

.PHONY: all bench gate test install package clean

all:
	$(call build,bench,OFF)

bench: all
	"$(BUILD)/bin/objbench" run $(ARGS)

gate: all
	"$(BUILD)/bin/objbench" gate --baseline results/baseline.json $(ARGS)

test:
	$(call build,test,ON)
	ctest --test-dir "$(BUILD)" -j $(JOBS) --output-on-failure --no-tests=error $(ARGS)

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: all
	cd "$(BUILD)" && cpack

clean:
	rm -rf "$(BUILD)"
