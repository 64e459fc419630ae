#!/usr/bin/env bash
# A recording that cannot be made is refused with its cause, and costs the user no file.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/trace/helpers.sh"
other_python=$1

cp "$SOURCE_DIR/tests/trace/sample-v1.trace" app.trace

# refused TEXT ARGUMENTS...
refused() {
    expect_status 2 objbench record "${@:2}"
    expect_text stderr "$1"
    expect_equal "$(<stdout)" ""
    cmp -s app.trace "$SOURCE_DIR/tests/trace/sample-v1.trace" || fail "the old trace changed"
    expect_equal "$(echo app.trace*)" app.trace
}

talk=(-- "$PYTHON" -c 'print(1)')
refused "needs a command" -o app.trace
refused "needs -o FILE" "${talk[@]}"
refused "No such file" -o missing/app.trace "${talk[@]}"
refused "Is a directory" -o . "${talk[@]}"
for size in 1 -5M 10X 1MM nan ''; do
    refused "--max-size" -o app.trace --max-size "$size" "${talk[@]}"
done
refused "--level" -o app.trace --level 20 "${talk[@]}"
refused "cannot start 'no-such-python'" -o app.trace -- no-such-python
refused "did not start" -o app.trace -- true

echo 'print(1)' >app.py
refused "is not a trace" -o app.py -- "$PYTHON" app.py
expect_equal "$(<app.py)" 'print(1)'

# A program that embeds another release cannot be asked for its headers.
cp "$other_python" embedder
VERSION='3.14.99 (main)' refused "embeds Python 3.14.99; rebuild" -o app.trace -- ./embedder
