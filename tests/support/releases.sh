# shellcheck shell=bash
# The other releases of CPython, which `make test` creates. Source it after lib.sh.

# shellcheck disable=SC2034 # For the tests to loop over.
releases=(3.12 3.13 3.14.7 3.15 3.14t)

# need_release NAME sets `python` to that release's executable.
need_release() {
    python=$BUILD_DIR/pythons/$1/bin/python3
    [[ -x $python ]] || skip "no CPython $1"
}

# Tests share the build's cache of modules, and need no fast ones.
export OBJBENCH_CFLAGS="-O0 -g0 -fno-lto"
