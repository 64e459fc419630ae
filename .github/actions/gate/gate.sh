#!/usr/bin/env bash
# Runs objbench gate on the action's inputs, which are in the GATE_ variables.
set -euo pipefail

# split ARRAY TEXT: words and quotes as in a shell, with nothing expanded.
split() {
    mapfile -d '' "$1" < <(printf '%s' "$2" | xargs -r printf '%s\0')
    wait $!
}

# A checkout has one commit and no branches unless it is told otherwise.
side() {
    if [[ -d $1 ]] || git rev-parse -q --verify --end-of-options "$1^{commit}" >/dev/null; then
        echo "$1"
    else
        git fetch -q --no-tags --depth=1 --end-of-options origin "$1" && git rev-parse FETCH_HEAD
    fi
}

if [[ $GATE_OLD =~ ^0*$ ]]; then
    echo "::error::This event has no earlier commit to compare against; set the input 'old'."
    exit 2
fi
old=$(side "$GATE_OLD")
new=$(side "$GATE_NEW")
command=() options=()
split command "$GATE_COMMAND"
split options "$GATE_OPTIONS"
while IFS= read -r line; do
    [[ $line =~ ^[[:space:]]*$ ]] || options+=(--build "$line")
done <<<"$GATE_BUILD"

report=$(mktemp -d "$RUNNER_TEMP/objbench-gate-XXXXXX")
echo "report=$report" >>"$GITHUB_OUTPUT"
exec objbench gate "$old" "$new" --out "$report" "${options[@]}" -- "${command[@]}"
