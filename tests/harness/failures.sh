#!/usr/bin/env bash
# A run that goes wrong says so, and keeps what it finished.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

for fault in crash hang error; do
    expect_status 3 objbench run --arms pymalloc --workloads "check/$fault,check/empty" \
        --timeout 3 "${brief[@]}" --out "$fault"
    expect_text stderr "check/$fault on pymalloc failed"
    expect_text "$fault/report.html" "check/$fault"
    expect_equal "$(cell "$fault" "check/$fault" pymalloc ns_per_op)" ""
    expect_true "$(cell "$fault" check/empty pymalloc ns_per_op) > 0"
done

for globs in 'nothing/*' 'create/*,craete/*' ',' '*empty'; do
    expect_status 2 objbench run --workloads "$globs" --out unmatched
done
[[ ! -e unmatched ]] || fail "a refused run left output"

small=(--arms "pymalloc,glibc" --workloads check/empty "${brief[@]}")
copy_objbench
# shellcheck disable=SC2016
for misdeed in \
    '"$real" "$@" | sed "s/\"checksum\":\"[^\"]*\"/\"checksum\":\"bad\"/"' \
    '"$real" "$@"; [[ $2 != time ]]' \
    '[[ $2 == time ]] || exec "$real" "$@"'; do
    wrap_runner glibc "$misdeed"
    rm -rf wrong
    expect_status 3 copy/bin/objbench run "${small[@]}" --out wrong
    expect_text stderr "check/empty on glibc failed"
    expect_equal "$(cell wrong check/empty glibc ns_per_op)" ""
done

# A failed run leaves an earlier one in the same folder alone.
expect_status 0 objbench run "${small[@]}" --out kept
cp -r kept before
expect_status 3 objbench run --arms pymalloc --workloads check/crash "${brief[@]}" --out kept
diff -r -x incomplete-1 before kept || fail "the earlier run changed"
expect_text kept/incomplete-1/results.json check/crash

mkdir no-tools
expect_status 0 env PATH="$PWD/no-tools" "$BUILD_DIR/bin/objbench" run "${small[@]}" --out plotless
expect_true "$(cell plotless check/empty glibc ns_per_op) > 0"
expect_text plotless/report.html gnuplot

touch a-file
expect_status 2 objbench run "${small[@]}" --out a-file/below
