#!/usr/bin/env bash
# At a limit, objbench works or names the cause.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
exec </dev/null
run=$SOURCE_DIR/tests/exports/run.json

(ulimit -n 16 && refused "ulimit -n" objbench run --arms glibc --workloads check/empty --out never)

(ulimit -f 4 && expect_status 3 objbench report "$run" --out small)
expect_text stderr "File too large"
expect_equal "$(ls -A small)" ""

(ulimit -c 0 -f 1000 && expect_status 3 objbench live --arms glibc --out long -- head -c 2M /dev/zero)
expect_text stderr "cannot keep the output"
expect_text stderr "ulimit -f"

# Parsed, these 4 MB would take 1.1 GB.
{ echo '[' && head -n 1400000 < <(yes '{},') && echo '{}]'; } | gzip -1 >many.json.gz
refused "too large" objbench compare many.json.gz "$run" --out never
refused "too large" objbench report /dev/zero

iconv -t UTF-16 "$run" >wide.json
refused "save it as UTF-8" objbench report wide.json

# Names are text, whatever bytes they hold.
trace=$'a\nb\e[31m.trace'
cp "$SOURCE_DIR/tests/trace/sample-v1.trace" "$trace"
expect_status 0 objbench run --arms glibc --trace "$trace" --workloads 'trace/*' --quick --rounds 1 --out named
expect_text named/summary.csv "trace/a b [31m,"
expect_text stdout "trace/a b [31m"
jq '(.. | strings) |= sub("glibc"; "gl\u001bibc")' "$run" >escape.json
expect_status 0 objbench report escape.json --out escape
! grep -l $'\e' named/* escape/* stdout stderr || fail "a control character was passed on"
