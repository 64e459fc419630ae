#!/bin/bash
# Usage: hash_call_cost.sh BUILD_DIR
# What --hash costs: times the default hashes against the same code loaded as a user's library.
set -euo pipefail
impl=$(dirname "$0")/../../impl
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cc -O2 -flto -shared -fPIC -fvisibility=hidden -falign-functions=64 -I"$impl/include" -o "$scratch/same.so" \
    "$impl/src/hash_functions.c" -xc - <<'EOF'
#include <oc/config.h>
#pragma GCC visibility push(default)
int64_t objbench_hash_tuple(const int64_t *item_hashes, size_t count) {
    return oc_hash_functions[OC_TUPLE_HASH_XXHASH].tuple(item_hashes, count);
}
int64_t objbench_hash_bytes(const void *data, size_t size, const uint64_t key[2]) {
    return oc_hash_functions[OC_TUPLE_HASH_LEGACY + 1].bytes(data, size, key);
}
EOF
"$1/bin/objbench" run --hash "same=$scratch/same.so" --arms pymalloc,pymalloc:tuple_hash=same:str_hash=same \
    --workloads 'hash/tuple_cold/*,hash/str_cold/*' --measure time --out "$scratch/out"
