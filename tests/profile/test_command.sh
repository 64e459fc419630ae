#!/usr/bin/env bash
# `objbench profile` as a user meets it, with and without perf's permissions and counters.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

refused() {
    local status=$1 cause=$2
    shift 2
    expect_status "$status" "$@" --out never
    expect_text stderr "$cause"
    [[ ! -e never ]] || fail "a refused profile made its folder"
}
refused 2 'name what to profile' objbench profile
refused 2 'one arm or two' objbench profile --workloads heap --arms pymalloc,glibc,glibc-nofreelist
refused 2 '--seconds takes' objbench profile --workloads heap --seconds 0

mkdir tools
refused 3 'install linux-perf' env PATH="$PWD/tools" "$BUILD_DIR/bin/objbench" profile --workloads heap
printf '#!/bin/sh\necho "Access is limited." >&2\nexit 255\n' >tools/perf
chmod +x tools/perf
refused 3 'perf_event_paranoid=2' env PATH="$PWD/tools:$PATH" objbench profile --workloads heap
expect_text stderr 'Access is limited.'

if ! perf record -q -N --no-bpf-event -e cpu-clock:u -o probe.data true 2>/dev/null; then
    refused 3 'install linux-' objbench profile --workloads heap
    exit
fi

# row WORKLOAD ARM FILTER: the filter sees each profile.NAME metric's mean as .NAME.
row() {
    expect_json out/results.json "$(printf '.rows[] | select(.workload == "%s" and .arm == "%s")
        | .metrics
        | with_entries(.key |= (ltrimstr("profile.") | rtrimstr(".ns_per_op") | rtrimstr("_per_op"))
                       | .value |= add / length) | %s' "$@")"
}

# Making and dropping a tuple calls the allocator only if there is no freelist.
mkdir temporary
TMPDIR=$PWD/temporary expect_status 0 objbench profile --arms pymalloc,pymalloc-nofreelist \
    --workloads create/tuple/3 --seconds 0.4 --rounds 2 --out out
row create/tuple/3 pymalloc '.allocator == 0 and .core > 0 and .collector == 0'
row create/tuple/3 pymalloc-nofreelist '.allocator > 0 and
    ((.allocator + .core + .kernel + .workload + .unknown) / .total - 1 | fabs) < 1e-6'
expect_text stdout 'What differs'
expect_equal "$(grep -cvE '^[^;]+(;[^;]+)* [0-9]+$' out/create-tuple-3-pymalloc.folded)" 0
expect_text out/create-tuple-3-pymalloc-nofreelist.folded ';pop_block'
expect_no_text out/create-tuple-3-pymalloc.folded 'set_up'
xmllint --noout out/*-flame.svg out/*-difference.svg
expect_equal "$(ls -A temporary)" ""

# This perf may not see the kernel, and passes off page faults as instructions.
cat >tools/perf <<END
#!/usr/bin/env bash
[[ \$* != *cpu-clock:k* ]] || exit 255
exec '$(command -v perf)' "\${@/#instructions/page-faults/name=instructions/}"
END
# glibc maps each of the 64 blocks of 4 MiB by itself, and every block faults at least once.
PATH=$PWD/tools:$PATH expect_status 0 objbench profile --arms glibc --workloads check/rss/256m \
    --seconds 0.01 --rounds 1 --out out
expect_text stdout 'kernel (estimate)'
expect_text stdout 'Kernel functions: perf may sample only user mode'
row check/rss/256m glibc '.minor_faults >= 1 and .minor_faults <= 1026'
row check/rss/256m glibc '(.instructions / .minor_faults - 1 | fabs) < 0.1'
if strace -o /dev/null true 2>/dev/null; then
    row check/rss/256m glibc '.mmap == 1 and .munmap == 1 and .madvise == 0'
else
    expect_text stdout 'needs strace'
fi

printf '#!/bin/sh\necho "ptrace is not permitted" >&2\nexit 1\n' >tools/strace
chmod +x tools/strace
PATH=$PWD/tools:$PATH expect_status 3 objbench profile --workloads check/empty,check/error \
    --seconds 0.05 --rounds 1 --out out
expect_text stderr 'check/error failed on pymalloc: this workload always fails'
# The failed profile leaves the earlier one whole.
expect_json out/results.json '.complete'
mv out/incomplete-1/* out
expect_text out/report.md 'ptrace is not permitted'
row check/empty pymalloc '.mmap == null'
