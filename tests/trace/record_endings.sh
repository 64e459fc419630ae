#!/usr/bin/env bash
# However a program or its recording ends, its status passes through and what was written replays.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/trace/helpers.sh"

record 42 'mark(20000); sys.exit(42)'
expect_markers 20000

record 1 'mark(20000); raise KeyError("lost")'
expect_text stderr "KeyError: 'lost'"
expect_markers 20000

record 5 'mark(20000); os._exit(5)'
expect_text stderr "os._exit"
expect_cut_short "os._exit"
expect_equal "$(markers)" 20000

record 0 'mark(20000); os.execv("/bin/true", ["true"])'
expect_text stderr "--follow records that too"
expect_cut_short "called exec"

for call in 'execl(b"/bin/sh", *words)' 'execlp(b"sh", *words)' \
    'execle(b"/bin/sh", *words, (ctypes.c_char_p * 2)(b"STATUS=7"))'; do
    STATUS=$([[ $call == execle* ]] || echo 7) record 7 "import ctypes; mark(20000)
words = b'sh', b'-c', b'exit \$STATUS', None
ctypes.CDLL(None).$call"
    expect_cut_short "called exec"
done

record 137 'mark(20000); os.kill(os.getpid(), 9)' 2>/dev/null
expect_cut_short "a signal killed the program"
expect_equal "$(markers)" 20000

record 0 '
mark(20000)
import tracemalloc
tracemalloc.start()
kept = mark(500)
print(tracemalloc.get_traced_memory()[0] > 0)
tracemalloc.stop()'
expect_equal "$(<stdout)" True
expect_text stderr tracemalloc
expect_cut_short tracemalloc
expect_equal "$(markers)" 20000

expect_status 0 objbench record -o app.trace -- "$PYTHON" -S -X tracemalloc -c 'print(1)'
expect_text stderr tracemalloc

# start_service CODE: records in the background a program that runs this code and then waits.
start_service() {
    rm -f ready app.trace
    objbench record --values -o app.trace -- "$PYTHON" -S -c "$marker$1
import time
with open('pid', 'w') as file: print(os.getpid(), file=file)
os.rename('pid', 'ready')
for _ in range(6000): time.sleep(0.01)" >stdout 2>stderr &
    recorder=$!
    await ready
}

# A signal sent to objbench reaches the program's handler.
start_service 'import signal; signal.signal(signal.SIGTERM, lambda *_: (mark(20000), sys.exit(9)))'
kill -TERM "$recorder"
status=0
wait "$recorder" || status=$?
expect_equal "$status" 9
expect_markers 20000

# Hashes do not compress, so this fills several chunks.
fill='
for i in range(150000): hash((i, 0.5))
print("finished", flush=True)'

# Killing objbench kills the program, and leaves the complete chunks.
start_service "$fill"
kill -KILL "$recorder"
wait "$recorder" 2>/dev/null || true
for _ in {1..200}; do
    grep -qs '^State:.[RS]' "/proc/$(<ready)/status" || break
    sleep 0.05
done
! grep -qs '^State:.[RS]' "/proc/$(<ready)/status" || fail "the program outlived objbench"
expect_cut_short "the file is truncated"

record 0 "$fill" --values --max-size 200K
expect_text stdout finished
expect_text stderr "--max-size reached"
size=$(stat -c %s app.trace)
((size > 150 * 1024 && size <= 200 * 1024)) || fail "$size bytes under a limit of 200K"
expect_cut_short "it reached --max-size"

# A file size limit fails a write as a full disk does.
cp app.trace earlier
(
    ulimit -S -f 1000
    record 3 "$fill" --values
    expect_text stderr "the earlier trace is kept"
    cmp -s app.trace earlier || fail "a full disk cost the earlier trace"
    expect_equal "$(echo app.trace*)" app.trace
    rm app.trace
    record 0 "$fill" --values
)
expect_text stdout finished
expect_text stderr "File too large"
expect_cut_short "the file is truncated"

expect_status 3 objbench record -o /dev/full -- "$PYTHON" -S -c 'print("finished")'
expect_text stdout finished
expect_text stderr "No space left on device"
