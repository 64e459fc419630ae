#!/usr/bin/env bash
# Names stay text in HTML, Markdown, CSV, SVG and the scripts that gnuplot runs.
# shellcheck disable=SC1003,SC2016
# shellcheck source=tests/exports/runs.sh
source "$SOURCE_DIR/tests/exports/runs.sh"

arm='=<i>a|b*"c'\''_{d}`touch ran`@x\'
workload='heap/<script>&,"$(touch ran)"'
jq --arg arm "$arm" --arg workload "$workload" \
    '(.. | select(. == "glibc")) = $arm | (.. | select(. == "heap/c")) = $workload' run.json >odd.json
expect_status 0 objbench report odd.json --out out
[[ -z $(find . -name ran) ]] || fail "a name was run as a command"
expect_no_text out/report.html '<i>a'
expect_no_text out/report.html '<script>&'
expect_text out/report.html '=&lt;i&gt;a|b*'
expect_text out/report.md '| =&lt;i&gt;a\|b\*'
expect_text out/summary.csv '"heap/<script>&,""$(touch ran)""","'\''=<i>a|b*""c'
expect_json out/results.json '.arms[1].name | startswith("=<i>")'

# Control characters reach no terminal, and nothing that XML forbids reaches a plot.
edit controls.json '(.. | select(. == "glibc")) = "a\u001b[2Jb\u009b2Jc\uffffd"'
path=$'out\e[2J\xc2\x9b'
expect_status 0 objbench report controls.json --out "$path"
cat stdout "$path"/report.{md,html} >shown
expect_status 2 objbench report "$path/absent.json"
cat stderr >>shown
edit escape.json '(.. | select(. == "glibc")) = "a\u001bb\u009bc"'
objbench report escape.json --format bencher | tee -a shown >exported.json
expect_json exported.json 'has("create/a/a\u001bb\u009bc")'
expect_text shown "a [2Jb 2Jc"
for raw in $'\e' $'\xc2\x9b' $'\xef\xbf\xbf'; do
    LC_ALL=C expect_no_text shown "$raw"
done

need_gnuplot
expect_text "$path/overview.svg" $'a [2Jb 2Jc\xef\xbf\xbdd'
expect_text out/overview.svg '_{d}`touch ran`@x\'
expect_no_text out/overview.svg '<i>'
