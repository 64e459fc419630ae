#!/usr/bin/env bash
# Builds the objbench that this action came with, outside the workspace.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../../..")
build=$RUNNER_TEMP/objbench-build

# The job's toolchain is for the project that is gated.
unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE CMAKE_GENERATOR CMAKE_BUILD_TYPE
"$source/cmake/install-packages.sh" install gate
cmake -S "$source" -B "$build" -DBUILD_TESTING=OFF -DOBJBENCH_PYTHON=none -DOBJBENCH_LTO=OFF
cmake --build "$build" -j "$(nproc)" --target objbench
echo "$build/bin" >>"$GITHUB_PATH"
