# shellcheck shell=bash
# Shared by the harness's tests.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

# The least that gives a time.
# shellcheck disable=SC2034
brief=(--quick --rounds 1 --measure time)

# cell FOLDER WORKLOAD ARM COLUMN: one value of summary.csv, for names without commas or quotes.
cell() {
    awk -F, -v workload="$2" -v arm="$3" -v column="$4" '
        { sub(/\r$/, "") }
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $at["workload"] == workload && $at["arm"] == arm { print $at[column] }' "$1/summary.csv"
}

# expect_true EXPRESSION: an arithmetic test on fractions.
expect_true() {
    LC_ALL=C awk "BEGIN { exit !($1) }" || fail "not true: $1"
}

# Makes ./copy, an objbench whose runners a test may replace.
copy_objbench() {
    mkdir -p copy/bin copy/libexec/objbench
    cp "$BUILD_DIR/bin/objbench" copy/bin/
    ln -s "$BUILD_DIR/share" copy/share
    ln -s "$BUILD_DIR"/libexec/objbench/* copy/libexec/objbench/
}

# wrap_runner BACKEND CODE: in ./copy, runs this shell code instead, with the runner in $real.
wrap_runner() {
    local runner=libexec/objbench/objbench-run-$1
    rm "copy/$runner"
    printf '#!/usr/bin/env bash\nreal=%q\n%s\n' "$BUILD_DIR/$runner" "$2" >"copy/$runner"
    chmod +x "copy/$runner"
}
