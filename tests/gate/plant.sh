# shellcheck shell=bash
planted_source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/planted_malloc.c")

# plant LIBRARY FLAW [PERIOD]: builds an allocator with that flaw in every PERIOD-th call.
plant() {
    "${CC:-cc}" -O2 -fPIC -shared -fno-builtin -D_GNU_SOURCE -DFLAW="flaw_$2" \
        -DPERIOD="${3:-2000000000}" -o "$1" "$planted_source"
}
