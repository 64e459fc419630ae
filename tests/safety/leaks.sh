#!/usr/bin/env bash
# No file that any command writes holds a secret, and runs that differ in one can be told apart.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python
exec </dev/null
mkdir out old new
export GITHUB_STEP_SUMMARY=$PWD/out/ci.md LD_SDK_KEY=LEAK-loader CUSTOMER=LEAK-inherited

cat >app.py <<'PY'
import os, subprocess, sys
argument = "LEAK" + "-of-a-child"
subprocess.run(["sh", "-c", "sleep 0.03", argument])
kept = {os.environ["CUSTOMER"]: [str(i) for i in range(20000)]}
print(sys.argv[1:], os.environ["CUSTOMER"], os.environ.get("REGION"))
if os.path.exists(os.path.dirname(__file__) + "/fail"):
    print(sys.argv[1:], dict(os.environ), file=sys.stderr)
    subprocess.run(["false", argument], check=True)
PY
cp app.py old && cp app.py new
arguments=(app.py --token=LEAK-option --password LEAK-word postgres://me:LEAK-url@db/shop)
command=(env API_KEY=LEAK-key REGION=LEAK-assigned "$PYTHON" -S "${arguments[@]}")
one=(--arms cpython --quick --rounds 1)

# A CI's log is published too.
logged() {
    expect_status "$@"
    cat stdout stderr >>out/log
}
logged 0 objbench live --arms glibc --rounds 1 --out out/live -- "${command[@]}"
logged 0 objbench report out/live --metrics wall_ns_per_op --format google-benchmark,pyperf,bencher --out out/exports
logged 0 objbench record -o out/app.trace -- "${command[@]}"
logged 0 objbench analyze out/app.trace --out out/analyze
logged 0 objbench run --program "${arguments[*]}" "${one[@]}" --out out/run
gate=(objbench gate old new --rounds 3 --budget 1 --threshold instructions=off --threshold time=1000
    --threshold wall_time=off --threshold rss=1000)
logged 0 "${gate[@]}" --build 'true "--token" "LEAK-build"' --out out/gate -- "${command[@]}"

touch fail new/fail
logged 3 objbench live --arms glibc --rounds 1 --out out/live-failed -- "${command[@]}"
logged 3 objbench run --program "${arguments[*]}" "${one[@]}" --out out/run-failed
logged 3 "${gate[@]}" --out out/gate-failed -- "${command[@]}"
logged 3 "${gate[@]}" --build 'false --token LEAK-build' --out out/unbuilt -- "${command[@]}"
# Only the end of a long complaint is kept, and its first secret is not cut in two.
for stream in 1 2; do
    LONG_TOKEN=$(printf %05000dLEAK-cut 0) logged 3 "${gate[@]}" --out out/cut --build "sh -c 'echo \$LONG_TOKEN >&$stream; false'" -- true
done
rm fail

expect_text out/gate-failed/report.md CalledProcessError
expect_text out/live/report.md "app.py --token=hidden-"
expect_text out/live/report.md "@db/shop"
# `record` passes on what the program prints, as if it ran alone.
sed -i "/^\['--token=LEAK-option'/d" out/log
! grep -raoE '.{0,60}LEAK.{0,20}' out || fail "a secret was stored"

measure() {
    expect_status 0 objbench live --arms glibc --rounds 1 --out "$1" -- env "MODE=$2" sleep 0.05
}
measure fast fast && measure again fast && measure slow slow
XDG_CACHE_HOME=$PWD/another-machine measure elsewhere fast
expect_status 4 objbench compare fast slow
expect_text stdout "programs differ"
objbench compare fast again >same || true
objbench compare fast elsewhere >unresolved || true
expect_no_text same differ
expect_no_text unresolved "programs differ"
expect_text unresolved "perhaps the values"

# A run that 0.1.0 stored in the clear is still of the same program.
expect_status 0 objbench report "$SOURCE_DIR/tests/safety/stored-0.1.0/live" --out upgraded
expect_equal "$(jq -r .context.program upgraded/results.json)" "$(jq -r '.context.program | sub("0.05"; "0.01")' fast/results.json)"
