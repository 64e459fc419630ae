#!/usr/bin/env bash
# What the last build of 0.1.0 stored opens for ever. The files are its own: never edit them.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
cp -r "$SOURCE_DIR/tests/safety/stored-0.1.0" stored

# opens FILE TEXT...: the page holds each text, and comes out the same from the copy of the results.
opens() {
    rm -rf first second
    expect_status 0 objbench report "stored/$1" --out first
    for text in "${@:2}"; do
        expect_text first/report.md "$text"
    done
    expect_status 0 objbench report first --out second
    cmp first/report.md second/report.md
}
opens analyze growth "899 KiB"
opens compare "2 regressed" gbench-new.json
opens gate "3 unchanged" "sleep 0.01"
opens gate/verdicts.json "3 unchanged"
opens hash-quality xxhash "33.4%"
opens keys "4 keys, 4 distinct"
opens live jemalloc "sleep 0.01"
opens run hash/int/1digit pymalloc

# Its PSS depended on the neighbours, so today's is not judged against it.
expect_status 0 objbench live --arms glibc --rounds 1 --out today -- env MODE=fast sleep 0.01 </dev/null
objbench compare stored/live today --arms glibc --out across >stdout || true
expect_json across/verdicts.json '.rows[] | select(.metric == "peak_pss") | .verdict == "missing"'

# They hold commands in the clear, and nothing that is made of them does.
mkdir out
for file in live gate gate/verdicts.json; do
    expect_text "stored/secrets/${file%/*}/results.json" LEAK-option
    expect_status 0 objbench report "stored/secrets/$file" --out "out/${file/\//-}"
    expect_text "out/${file/\//-}/report.md" "app.sh --token=hidden-"
done
expect_text out/live/report.md "left \`sh -c\` behind"
expect_status 0 objbench report stored/secrets/live --format google-benchmark,pyperf --out out/exports
expect_status 4 objbench compare stored/secrets/live stored/secrets/live --out out/compare
! grep -raoE '.{0,60}LEAK.{0,20}' out || fail "a secret was published again"
