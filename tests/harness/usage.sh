#!/usr/bin/env bash
# Help, bad usage, and what goes to which stream.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

expect_status 0 objbench --help
for command in list run report compare gate record live profile sweep keys; do
    expect_status 0 objbench --help
    expect_text stdout "  $command "
    expect_status 0 objbench "$command" --help
    expect_text stdout "Examples:"
    expect_text stdout "  objbench $command"
    expect_status 2 objbench "$command" --no-such-option
    expect_text stderr "--no-such-option"
done
expect_status 2 objbench
expect_status 2 objbench frobnicate
expect_status 2 objbench run create
expect_status 2 objbench run --arms nosuch
expect_text stderr "objbench list"
expect_status 2 objbench run --rounds 1.5
expect_status 2 objbench run --scale 0,5
expect_status 2 objbench run --measure speed

printf '(1, 2)\n[3]\n' >bad.keys
expect_status 2 objbench run --keys bad.keys
expect_text stderr "bad.keys:2:1"
echo 1 >good.keys
expect_status 2 objbench run --keys good.keys --workloads create
expect_status 2 objbench run --trace good.keys
[[ ! -e results ]] || fail "a refused run left output"

expect_status 0 objbench list
for name in pymalloc pymalloc-nofreelist glibc jemalloc mimalloc cpython-malloc pairs/walk/unboxed; do
    expect_text stdout "  $name "
done
expect_no_text stdout check/crash
expect_status 0 objbench list --settings
expect_text stdout freelist.int

# Without CPython everything else works, and the report says why those arms are missing.
export OBJBENCH_PYTHON=$PWD/nowhere
expect_status 2 objbench run --arms cpython
expect_status 0 objbench run --keys good.keys "${brief[@]}"
expect_text results/latest/report.html OBJBENCH_PYTHON
expect_text stdout "Report: results/$(readlink results/latest)/report.html"
expect_text stderr "%"
expect_no_text stderr $'\r'
expect_equal "$(tail -n +2 results/latest/summary.csv | cut -d/ -f1 | sort -u)" keys

command -v script >/dev/null || skip "no script(1) to provide a terminal"
TERM=xterm script -qec "objbench run --arms glibc --workloads create --quick" /dev/null >terminal
expect_text terminal $'\r[#'
