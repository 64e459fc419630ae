#!/usr/bin/env bash
# A comma-decimal locale and an awkward path change nothing.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

mkdir locales
localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8 2>/dev/null || skip "cannot build a German locale"
german=(env LOCPATH="$PWD/locales" LC_ALL=de_DE.UTF-8)
expect_equal "$("${german[@]}" locale decimal_point)" ,

awkward="it's a \"path\" \$HOME \`id\` \\ é"
mkdir "$awkward"
printf '(1, 2.5)\n"é"\n' >"$awkward/my keys.txt"
expect_status 0 "${german[@]}" objbench run --keys "$awkward/my keys.txt" --quick --scale 0.05 \
    --out "$awkward/out"
expect_true "$(cell "$awkward/out" keys/hash glibc ns_per_op) > 0"
expect_equal "$(awk -F, '{ print NF }' <"$awkward/out/summary.csv" | sort -u | wc -l)" 1

expect_status 0 env LC_ALL=C objbench report "$awkward/out/results.json" --out plain
diff -r -x .objbench-files "$awkward/out" plain || fail "the locale or the path changed the report"
need_gnuplot
expect_text plain/report.html "<svg"
