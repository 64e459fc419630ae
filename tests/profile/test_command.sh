#!/usr/bin/env bash
# `objbench profile` as a user meets it, with and without perf's permissions and counters.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

stopped() {
    local status=$1 cause=$2
    shift 2
    expect_status "$status" "$@" --out never
    expect_text stderr "$cause"
    [[ ! -e never ]] || fail "a refused profile made its folder"
}
stopped 2 'name what to profile' objbench profile
stopped 2 'one arm or two' objbench profile --workloads heap --arms pymalloc,glibc,glibc-nofreelist
stopped 2 '--seconds takes' objbench profile --workloads heap --seconds 0

mkdir tools
stopped 3 'install linux-perf' env PATH="$PWD/tools" "$BUILD_DIR/bin/objbench" profile --workloads heap
printf '#!/bin/sh\necho "Access is limited." >&2\nexit 255\n' >tools/perf
chmod +x tools/perf
stopped 3 'perf_event_paranoid=2' env PATH="$PWD/tools:$PATH" objbench profile --workloads heap
expect_text stderr 'Access is limited.'

perf record -q -N --no-bpf-event -e cpu-clock:u -o probe.data true 2>/dev/null || skip "perf cannot sample"
strace -o /dev/null true 2>/dev/null || skip "strace cannot trace"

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
expect_status 0 objbench report out --out again
diff out/report.md again/report.md || fail "the redrawn profile differs"
diff out/create-tuple-3-pymalloc.folded again/create-tuple-3-pymalloc.folded || fail "the stacks differ"

# Ctrl-C, here as the second round is read, keeps the first and leaves no data of perf's.
cat >tools/perf <<END
#!/usr/bin/env bash
[[ \$1 != script ]] || ! mkdir "$PWD/read" 2>/dev/null || exec '$(command -v perf)' "\$@"
[[ \$1 != script ]] || { kill -INT \$PPID && exec sleep 600; }
exec '$(command -v perf)' "\$@"
END
PATH=$PWD/tools:$PATH TMPDIR=$PWD/temporary expect_status 3 objbench profile \
    --workloads create/tuple/3 --seconds 0.3 --rounds 3 --out cut
expect_json cut/results.json '(.complete | not) and (.rows[0].metrics."profile.total.ns_per_op" | length) == 1'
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
row check/rss/256m glibc '.mmap == 1 and .munmap == 1 and .madvise == 0'

printf '#!/bin/sh\necho "ptrace is not permitted" >&2\nexit 1\n' >tools/strace
chmod +x tools/strace
PATH=$PWD/tools:$PATH expect_status 3 objbench profile --workloads check/empty,check/error \
    --seconds 0.05 --rounds 1 --out out
expect_text stderr 'check/error on pymalloc failed: this workload always fails'
# The failed profile leaves the earlier one whole.
expect_json out/results.json '.complete'
cp out/incomplete-1/* out
expect_text out/report.md 'ptrace is not permitted'
row check/empty pymalloc '.mmap == null'
