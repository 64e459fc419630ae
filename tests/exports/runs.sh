# shellcheck shell=bash
# Makes results files out of run.json.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
cp "$SOURCE_DIR/tests/exports/run.json" run.json

# edit FILE FILTER [SOURCE]: SOURCE, or run.json, through jq.
edit() {
    jq "$2" "${3:-run.json}" >"$1"
}

# shard FILE I [FILTER]: the Ith workload alone, as shard I/3.
shard() {
    edit "$1" ".workloads |= [.[$2 - 1]] | .workloads[0].name as \$name
        | .rows |= map(select(.workload == \$name))
        | .context += {shard: \"$2/3\", plan: \"p\"} | ${3:-.}"
}
