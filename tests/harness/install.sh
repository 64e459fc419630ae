#!/usr/bin/env bash
# An install can be moved, and needs neither the checkout nor the build folder.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

expect_status 0 cmake --install "$BUILD_DIR" --prefix "$PWD/first"
mv first "moved here"
find "moved here" -type l -lname '/*' | grep . && fail "the install links outside itself"
for program in "moved here"/bin/objbench "moved here"/libexec/objbench/objbench-*; do
    ldd "$program" >libraries
    expect_no_text libraries "$BUILD_DIR"
    strings "$program" >texts
    expect_no_text texts "$SOURCE_DIR/"
done

expect_status 0 "moved here/bin/objbench" run --arms pymalloc,glibc --workloads keys,trace \
    "${brief[@]}"
expect_true "$(cell results/latest keys/hash glibc ns_per_op) > 0"
expect_text results/latest/summary.csv trace/

docs="moved here/share/doc/objbench"
for page in "$docs"/README.md "$docs"/docs/*.md; do
    while read -r link; do
        [[ -e ${page%/*}/$link ]] || fail "${page##*/} links to $link, which is not installed"
    done < <(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page")
done

# The data comes from the install, not from where it was built.
rm "moved here/share/objbench/data/unicode.keys"
"moved here/bin/objbench" run --arms glibc --workloads keys "${brief[@]}" &>output &&
    fail "it found the keys elsewhere"
expect_text output unicode.keys
