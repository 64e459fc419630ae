#!/usr/bin/env bash
# Builds the objbench that this action came with, outside the workspace.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../../..")
build=$RUNNER_TEMP/objbench-build

"$source/cmake/install-packages.sh" install bench
command -v valgrind >/dev/null || sudo apt-get install -y -q --no-install-recommends valgrind
cmake -S "$source" -B "$build" -DBUILD_TESTING=OFF -DOBJBENCH_PYTHON=none
cmake --build "$build" -j "$(nproc)" --target objbench
echo "$build/bin" >>"$GITHUB_PATH"
