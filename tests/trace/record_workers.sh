#!/usr/bin/env bash
# With --follow each Python process gets a trace that replays alone. Without it, record names the gap.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/trace/helpers.sh"

# take TRACE: makes it the one that `replay` reads.
take() {
    mv "$1" app.trace
}

family='
kept = mark(20000)
spike = b"x" * (40 << 20); del spike
if os.fork() == 0:
    mark(3000)
    if os.fork() == 0:
        mark(100)
        os._exit(0)
    os.wait()
    sys.exit()
os.wait()
again = [sys.executable, "-S", "-c", sys.orig_argv[-1].split("kept")[0] + "kept = mark(%d)"]
os.waitpid(os.posix_spawn(again[0], again[:3] + [again[3] % 21000], os.environ), 0)
if os.fork() == 0:
    os.execv("/bin/true", ["true"])
os.wait()
os.execv(again[0], again[:3] + [again[3] % 22000])'

record 0 "$family" --no-values
expect_text stderr "misses 2 forked processes, 2 programs that it started"
expect_equal "$(echo ./*.trace)" ./app.trace

record 0 "$family" --no-values --follow
expect_text stderr "no trace has 1 program"
expect_equal "$(echo ./*.trace)" "./app.1.trace ./app.2.trace ./app.3.trace ./app.5.trace ./app.trace"
replay
expect_equal "$(markers)" 20000
expect_json row.json '.metrics.peak_rss_bytes[0] > 40e6'
take app.1.trace
expect_markers 23000
take app.2.trace
expect_markers 23100
# It has the blocks that it inherited, but not its parent's peak.
expect_json summary.json '.types[] | select(.name == "Marker") | .peak_count == 20100'
expect_json row.json '.metrics.peak_rss_bytes[0] | . > 1e6 and . < 10e6'
take app.3.trace
expect_markers 21000
take app.5.trace
expect_markers 22000

cat >pool.py <<END
$marker
import multiprocessing
if __name__ == "__main__":
    worker = multiprocessing.get_context("forkserver").Process(target=mark, args=(50000,))
    worker.start()
    worker.join()
END
expect_status 0 objbench record --no-values -o app.trace -- "$PYTHON" -S pool.py
expect_text stderr "every worker of a multiprocessing fork server"
expect_status 0 objbench record --no-values --follow -o pool.trace -- "$PYTHON" -S pool.py
expect_no_text stderr warning
take "$(sed -n 's/.* to \(pool[^ ]*\) .*, a fork:.*/\1/p' stderr)"
expect_markers 50000

# A wrapper's second Python is missed too.
expect_status 0 objbench record -o app.trace -- sh -c "'$PYTHON' -S -c 1; '$PYTHON' -S -c 2"
expect_text stderr "misses 1 further Python"
