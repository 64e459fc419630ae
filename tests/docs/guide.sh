#!/usr/bin/env bash
# Runs the commands of one guide as written, from an install, on small stand-ins for a user's files.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=../support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
guide=$1 cmake=$2
need_python

# The guides' `make install` is this, after a build.
export HOME=$PWD/home
"$cmake" --install "$BUILD_DIR" --prefix "$HOME/.local" >/dev/null

# Fewer rounds and smaller sizes than a user gets, which the commands' own tests cover.
mkdir tools
cat >tools/objbench <<'END'
#!/usr/bin/env bash
case $1 in
run | sweep) less=(--quick --rounds 1 --scale 0.01) ;;
gate) less=(--rounds 3 --budget 1 --threshold time=10000 --threshold instructions=off --threshold rss=off) ;;
live) less=(--rounds 1 --arms glibc) ;;
profile) less=(--rounds 1 --seconds 0.05 --scale 0.05) ;;
keys) [[ $* != *--hash\ * ]] || less=(--quick) ;;
esac
# No option makes a whole program smaller, so one stands for the group.
set -- "${@/#program,/program/log_diff,}"
exec ~/.local/bin/objbench "$1" "${less[@]}" "${@:2}"
END
chmod +x tools/objbench
ln -s "$PYTHON" tools/python3
PATH=$PWD/tools:$PATH
mkdir work
cd work
echo 'rows = [(i, str(i)) for i in range(20_000)]' >app.py

case $guide in
service)
    cat >server.py <<'END'
import socket
with socket.socket(socket.AF_UNIX) as server:
    server.bind(b"\0" + __file__.encode())
    server.listen()
    while True:
        server.accept()[0].close()
END
    cat >ping.py <<'END'
import os, socket
socket.socket(socket.AF_UNIX).connect(b"\0" + os.path.abspath("server.py").encode())
END
    cp ping.py load.py
    printf '%s\n' '7 Cell(3, 4)' '7 Cell(4, 3)' >my.hashes
    answers=("app.trace" "distinct")
    ;;
runtime)
    mkdir main patched
    need_release 3.14.7
    ln -s "$python" main/python
    ln -s "$PYTHON" patched/python
    cat >myhash.c <<'END'
#include <stddef.h>
#include <stdint.h>
int64_t objbench_hash_tuple(const int64_t *items, size_t count) {
    uint64_t hash = count;
    while (count-- > 0)
        hash = (hash ^ (uint64_t)*items++) * 0x9e3779b97f4a7c15u, hash ^= hash >> 32;
    return (int64_t)hash;
}
END
    answers=("create/tuple/3" "freelist.int" "mine")
    ;;
allocator)
    perf record -q -N --no-bpf-event -e cpu-clock:u -o probe.data true 2>/dev/null || skip "perf cannot sample"
    grep -q '^ *mimalloc .*[0-9]\.[0-9]' <<<"$(objbench list)" || skip "no mimalloc"
    printf '%s\n' 'void *__libc_malloc(unsigned long);' \
        'void *malloc(unsigned long size) { return __libc_malloc(size); }' >mine.c
    cc -shared -fPIC -fno-builtin mine.c -o libmine.so
    cc -shared -fPIC -fno-builtin -O1 mine.c -o libmine-old.so
    answers=("mine-nofreelist" "Time per operation" "Passed")
    ;;
ci)
    printf 'tool: tool.sh\n\tcp tool.sh tool && chmod +x tool\n' >Makefile
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nsleep 0.2\nsort "$1"\n' >tool.sh
    seq 1000 >input.txt
    export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.com}
    need_release tools
    printf '#!/bin/sh\nexec %q "$@"\n' "$python" >../tools/python
    chmod +x ../tools/python
    mkdir benchmarks
    echo 'def test_sum(benchmark): benchmark(sum, range(1000))' >benchmarks/test_sum.py
    git init -q -b main . && git add . && git commit -qm one
    git checkout -qb change && echo '# changed' >>tool.sh && git commit -qam two
    cp "$SOURCE_DIR/tests/gate/samples/hyperfine-old.json" old.json
    cp old.json new.json
    answers=("Passed" "test_sum" "sleep 0.2")
    ;;
other-runtime)
    # shellcheck disable=SC2016
    sed -n '/^```c$/,/^```$/{/^```/d;p};/^It prints/q' "$SOURCE_DIR/docs/library.md" >example.c
    # hash((1, 2)) and the example's hash, as CPython prints them.
    answers=("-3550055125485641917" "8433090401534456750")
    ;;
*) fail "the guide '$guide' has no stand-ins" ;;
esac

# shellcheck disable=SC2016
sed -n '/^```sh$/,/^```$/{/^```/d;/^make install/d;p}' "$SOURCE_DIR/docs/guides/$guide.md" >../commands
bash -eux ../commands >../said 2>&1 || fail "a command failed:"$'\n'"$(tail -30 ../said)"
grep -v '^+' ../said >../answers
for answer in "${answers[@]}"; do
    expect_text ../answers "$answer"
done
