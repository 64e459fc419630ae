#!/usr/bin/env bash
# A recording that cannot be made is refused with its cause, and costs the user no file.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/trace/helpers.sh"
other_python=$1

cp "$SOURCE_DIR/tests/trace/sample-v1.trace" app.trace

# rejected TEXT ARGUMENTS...
rejected() {
    refused "$1" objbench record "${@:2}"
    cmp -s app.trace "$SOURCE_DIR/tests/trace/sample-v1.trace" || fail "the old trace changed"
    expect_equal "$(echo app.trace*)" app.trace
}

talk=(-- "$PYTHON" -c 'print(1)')
rejected "needs a command" -o app.trace
rejected "needs -o FILE" "${talk[@]}"
rejected "No such file" -o missing/app.trace "${talk[@]}"
rejected "Is a directory" -o . "${talk[@]}"
for size in 1 -5M 10X 1MM nan ''; do
    rejected "--max-size" -o app.trace --max-size "$size" "${talk[@]}"
done
rejected "--level" -o app.trace --level 20 "${talk[@]}"
rejected "cannot start 'no-such-python'" -o app.trace -- no-such-python
rejected "did not start" -o app.trace -- true

echo 'print(1)' >app.py
rejected "is not a trace" -o app.py -- "$PYTHON" app.py
expect_equal "$(<app.py)" 'print(1)'

# A program that embeds another release cannot be asked for its headers.
cp "$other_python" embedder
VERSION='3.14.99 (main)' rejected "embeds Python 3.14.99; rebuild" -o app.trace -- ./embedder

# A program that never began is no recording either, though Python started.
echo 'def (' >broken.py
for mistake in "2 typo.py" "1 -m typo" "1 broken.py"; do
    read -ra words <<<"$mistake"
    expect_status "${words[0]}" objbench record -o app.trace -- "$PYTHON" -S "${words[@]:1}"
    expect_text stderr "before the program began"
    cmp -s app.trace "$SOURCE_DIR/tests/trace/sample-v1.trace" || fail "$mistake cost the old trace"
done
expect_status 2 objbench record -o new.trace -- "$PYTHON" -S typo.py
expect_equal "$(echo ./*.trace*)" ./app.trace
expect_status 2 objbench record -o /dev/null --follow "${talk[@]}"
expect_text stderr "a file for each process"

# Nor does one that fails at its start cost a good trace: of its own, of a worker, or under a
# wrapper that hides the status.
cp app.trace app.1.trace
echo 'import json, absent' >imports.py
echo 'import argparse; argparse.ArgumentParser().parse_args()' >options.py
echo 'import os; os.kill(os.getpid(), 9)' >killed.py
printf '%s\n' 'import os' 'if os.fork() == 0: import absent' 'os.wait(); os._exit(3)' >boots.py
for mistake in "1 imports.py" "2 options.py --bad" "2 -m options --bad" "137 killed.py" "3 boots.py"; do
    read -ra words <<<"$mistake"
    expect_status "${words[0]}" objbench record --follow -o app.trace -- "$PYTHON" -B "${words[@]:1}"
    expect_text stderr "the earlier trace in app.trace stays"
done
# shellcheck disable=SC2016
expect_status 0 objbench record -o app.trace -- sh -c '"$0" imports.py | cat' "$PYTHON"
for file in app.trace app.1.trace; do
    cmp -s "$file" "$SOURCE_DIR/tests/trace/sample-v1.trace" || fail "a bad start cost $file"
done
expect_equal "$(echo ./*.trace*)" "./app.1.trace ./app.trace"

# A link stays one, and its target is replaced, also by a module that fails after some work.
ln -s app.trace link.trace
echo 'raise SystemExit([len(str(i)) for i in range(20000)][0])' >fails.py
expect_status 1 objbench record -o link.trace -- "$PYTHON" -S -m fails
[[ -L link.trace ]] || fail "the link was replaced"
! cmp -s app.trace "$SOURCE_DIR/tests/trace/sample-v1.trace" || fail "its target was not"
