#!/usr/bin/env bash
# Every text in a plot is ours, with whichever gnuplot is on PATH: none is an axis that it numbered.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_gnuplot

# objbench hands gnuplot each text as a token, {N}, so all else in the raw SVG is gnuplot's own.
mkdir bin
printf '#!/usr/bin/env bash\n%q "$@" | tee -a %q\n' "$(command -v gnuplot)" "$PWD/raw" >bin/gnuplot
chmod +x bin/gnuplot
PATH="$PWD/bin:$PATH" expect_status 0 objbench report "$SOURCE_DIR/tests/report/released/run" --out out
expect_no_text stderr "plots are left out"
tr -d '\n' <raw | grep -oP '<(text|tspan)[^>]*>\K[^<]*[^<\s][^<]*' >texts
(($(wc -l <texts) > 100)) || fail "too few texts: $(cat texts)"
expect_equal "$(grep -vE '^\s*\{[0-9]+\}\s*$' texts | head -5)" ""

expect_text out/overview.svg ">glibc<"
expect_text out/rss.svg ">RSS (MiB)<"
! grep -E '\{[0-9]+\}' out/*.svg || fail "a token was left in a plot"
