# shellcheck shell=bash
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python

# Records the program on stdin as app.py. Leaves app.json, the folder `out`, and what the program
# printed in `printed`. Any arguments are the program's.
# shellcheck disable=SC2120
analyze() {
    cat >app.py
    analyze_command "$PYTHON" -S app.py "$@"
}

analyze_command() {
    rm -f app*.trace
    expect_status 0 objbench record --follow -o app.trace -- "$@"
    mv stdout printed
    expect_status 0 objbench analyze app.trace --json --out out
    mv stdout app.json
}

# expect_verdict VERDICT TEXT: the JSON has the verdict, and its words have the text.
expect_verdict() {
    expect_equal "$(jq -r .verdict app.json)" "$1"
    expect_status 0 objbench report app.json
    expect_text stdout "$2"
    expect_narrow_tables
}
