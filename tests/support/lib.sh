# shellcheck shell=bash
# Sourced by every script test. The test runs in an empty folder, with objbench on PATH.
set -euo pipefail

# OBJBENCH_BIN names another folder of the build, which holds an objbench with sanitizers.
PATH="$BUILD_DIR/${OBJBENCH_BIN:-bin}:$PATH"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED at ${BASH_SOURCE[-1]##*/}:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# Skips the test for want of something optional. CI has everything, so there it fails instead.
skip() {
    [[ -z ${CI:-} ]] || fail "CI may not skip: $*"
    echo "skipped: $*"
    exit 77
}

need_python() {
    [[ -n $PYTHON ]] || skip "no CPython 3.14"
}

need_gnuplot() {
    command -v gnuplot >/dev/null || skip "no gnuplot"
}

# Root reads any process, unless it lacks these capabilities, as it does in Docker.
without_ptrace() {
    [[ $(id -u) != 0 ]] || set -- setpriv --bounding-set -sys_ptrace,-perfmon,-sys_admin "$@"
    "$@"
}

# expect_status N COMMAND...: leaves the command's output in the files stdout and stderr.
expect_status() {
    local wanted=$1 status=0
    shift
    "$@" >stdout 2>stderr || status=$?
    [[ $status == "$wanted" ]] || fail "exit $status, not $wanted, from: $*"$'\n'"$(tail -20 stderr)"
}

# expect_text FILE TEXT
expect_text() {
    grep -qF -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(head -40 "$1")"
}

# expect_no_text FILE TEXT
expect_no_text() {
    [[ -f $1 ]] || fail "no file $1"
    ! grep -qF -- "$2" "$1" || fail "'$2' is in $1"
}

# expect_json FILE FILTER: the jq filter must give something, and nothing false or null.
expect_json() {
    local answers
    if ! answers=$(jq -c "$2" "$1") || grep -qxE 'false|null|' <<<"$answers"; then
        fail "$1 does not satisfy: $2"
    fi
}

# The tables in the file stdout fit 100 columns. Only their lines have a gap of two spaces.
expect_narrow_tables() {
    local width
    width=$(sed -n '/[^ ]  /p' stdout | LC_ALL=C.UTF-8 wc -L)
    ((width <= 100)) || fail "a table is $width columns wide:"$'\n'"$(<stdout)"
}

# expect_equal ACTUAL WANTED
expect_equal() {
    [[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

# refused CAUSE COMMAND...: status 2, the cause on stderr, and nothing else. Give `--out never`.
refused() {
    expect_status 2 "${@:2}"
    expect_text stderr "$1"
    [[ ! -s stdout && ! -e never ]] || fail "a refused command left output: ${*:2}"
}
