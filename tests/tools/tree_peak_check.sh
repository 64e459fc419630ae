#!/usr/bin/env bash
# The worst error of a program's peak PSS against its own reading, and the share of a core that
# sampling takes. A trial lasts about 5 s.
# Usage: tree_peak_check.sh BUILD_DIR [TRIALS]
set -euo pipefail
build=$(realpath "$1") trials=${2:-10}
watch=$build/tests/safety_watch shapes=$build/tests/safety/safety_shapes
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The whole peak passes while we are suspended.
suspended() {
    rm -f started go truth
    "$watch" "$shapes" told "$1" 2>/dev/null &
    until [[ -e started ]]; do sleep 0.01; done
    kill -STOP $!
    touch go
    until [[ -s truth ]]; do sleep 0.01; done
    kill -CONT $!
    wait $!
}

for shape in "workers 400" "copiers 400" "leader 300" "suspended 100"; do
    read -r name size <<<"$shape"
    for ((trial = 0; trial < trials; trial++)); do
        if [[ $name == suspended ]]; then suspended "$size"; else "$watch" "$shapes" "$name" "$size"; fi >seen
        jq --argjson truth "$(tail -1 truth)" '.error = .peak_kib / $truth - 1' seen
    done | jq -rs --arg shape "$shape" 'def percent: . * 10000 | round / 100;
        "\($shape): worst error \(max_by(.error | fabs).error | percent)%, sampling \(
            map(.sampling_ms / .wall_ms) | add / length | percent)% of a core"'
done
