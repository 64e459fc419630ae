#!/usr/bin/env bash
# Each arm is in force in the real program, and again when its deployment line goes through a shell.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python
witness=$SOURCE_DIR/tests/live/witness.py
cp "$1" "it's_own_malloc.so"

declare -A wanted=(
    [pymalloc]='pymalloc'
    [pymalloc-nofreelist]='pymalloc nofreelist'
    [pymalloc-tuned]='pymalloc arenas'
    [pymalloc-nofreelist:keep_arenas=4:beneath=mine]='pymalloc arenas own_malloc nofreelist'
    [cpython-mimalloc]='mimalloc'
    [glibc:tcache_count=3:mxfast=0]='malloc glibc.malloc.tcache_count=3:glibc.malloc.mxfast=0'
    [pymalloc:env.MALLOC_CONF=narenas:2]='pymalloc narenas:2'
    [mine]='malloc own_malloc'
)
for name in jemalloc mimalloc tcmalloc; do
    [[ -x $BUILD_DIR/libexec/objbench/objbench-run-$name ]] || skip "no $name"
    wanted[pymalloc:beneath=$name]="pymalloc $name"
    if [[ $name == jemalloc ]]; then
        wanted[jemalloc:narenas=1:dirty_decay_ms=0]='malloc jemalloc narenas:1,dirty_decay_ms:0'
    else
        wanted[$name]="malloc $name"
        wanted[pymalloc:arena_source=malloc:beneath=$name]="pymalloc arenas $name"
    fi
done

# The caller's tuning reaches no arm but `current`, which also serves for the untimed run.
tuning=(PYTHONMALLOC=debug MALLOC_CONF=narenas:7 LD_PRELOAD=libm.so.6 OBJBENCH_FREELISTS=off)
expect_status 0 env "${tuning[@]}" objbench live --arms "$(IFS=, && echo "${!wanted[*]}")" --rounds 1 \
    --allocator "mine=it's_own_malloc.so" --out out -- "$PYTHON" -S "$witness" measured </dev/null
current='pymalloc_debug narenas:7'
expect_equal "$(sort measured)" "$(printf '%s\n' "$current" "$current" "${wanted[@]}" | sort)"
expect_text stderr "the program will run $(wc -l <measured) times"
expect_json out/live.json '.default == "current" and .arms[0].name == "current" and
    any(.warnings[]; contains("MALLOC_CONF=narenas:7"))'
expect_json out/live.json '.arms[] | select(.name == "mine").environment | contains(":libm.so.6")'
expect_json out/live.json '.verdict == "unknown" and .recommendations == []'

for arm in "${!wanted[@]}"; do
    line=$(jq -r --arg arm "$arm" '.arms[] | select(.name == $arm).environment' out/live.json)
    env "${tuning[@]:0:3}" sh -c "$line \"\$@\"" sh "$PYTHON" -S "$witness" "deployed-$arm"
    expect_equal "$(cat "deployed-$arm")" "${wanted[$arm]}"
done

# This program is smaller under one arm. The advice ends with a command that can be pasted.
program='import os; x = b"x" * ((8 if "PYTHONMALLOC" in os.environ else 64) << 20)'
# shellcheck disable=SC2016
program+='; print(len(x) >> 20, """"it'\''s" $HOME <b>""")'
expect_status 0 objbench live --arms glibc --rounds 3 --out won -- "$PYTHON" -S -c "$program" </dev/null
expect_json won/live.json '.verdict == "change" and .recommendations[0].arm == "glibc"'
expect_json won/live.json '.arms | map(.real.peak_rss_bytes.value / 1048576) |
    .[0] > 63 and .[0] < 67 and .[1] > 7 and .[1] < 11'
# shellcheck disable=SC2016
expect_equal "$(grep PYTHONMALLOC=malloc stdout | sh)" '8 "it'\''s" $HOME <b>'
expect_text won/report.md 'printed something else'
expect_no_text won/report.html 'HOME <b>'

# A command of several lines would not survive being printed.
expect_status 0 objbench live --arms glibc --rounds 3 --out won -- "$PYTHON" -S -c $'\n'"$program" </dev/null
expect_equal "$(grep PYTHONMALLOC=malloc stdout | xargs)" PYTHONMALLOC=malloc

# LD_PRELOAD cannot spell this path.
cp "$1" 'my malloc.so'
expect_status 0 objbench live --arms mine --allocator 'mine=my malloc.so' --rounds 1 --out spaced \
    -- "$PYTHON" -S -c pass </dev/null
expect_json spaced/live.json '.arms[1] | (.preparation | test("^cp .* /usr/local/lib/my_malloc.so")) and
    (.environment | endswith("LD_PRELOAD=/usr/local/lib/my_malloc.so"))'

# A preload that is no allocator stays, and makes no arm. One that is an allocator does.
# shellcheck disable=SC2016
preloads=(sh -c 'grep -oE "libm\.so|own_malloc" /proc/$$/maps | sort -u | xargs >>preloads')
expect_status 0 env LD_PRELOAD=libm.so.6 objbench live --arms glibc:arena_max=1 --rounds 1 \
    --out kept -- "${preloads[@]}" </dev/null
expect_json kept/live.json '.default == "glibc" and .warnings == []'
expect_equal "$(uniq -c preloads | xargs)" '3 libm.so'
rm preloads
expect_status 0 env "LD_PRELOAD=$PWD/it's_own_malloc.so libm.so.6" objbench live --arms glibc \
    --rounds 1 --out kept -- "${preloads[@]}" </dev/null
expect_json kept/live.json '.arms[1].environment == "env -u LD_PRELOAD LD_PRELOAD=libm.so.6"'
expect_equal "$(sort preloads | xargs)" 'libm.so libm.so own_malloc libm.so own_malloc'

# The loader's own tunables are no tuning of malloc: they stay in every run and in every line.
loader=glibc.rtld.optional_static_tls=2048
# shellcheck disable=SC2016
tunables=(sh -c 'echo "$GLIBC_TUNABLES" >>tunables')
expect_status 0 env GLIBC_TUNABLES=$loader objbench live --arms glibc:arena_max=1,jemalloc --rounds 1 \
    --out loader -- "${tunables[@]}" </dev/null
expect_json loader/live.json ".default == \"glibc\" and (.arms[2].environment | startswith(\"LD_PRELOAD\"))
    and .arms[1].environment == \"GLIBC_TUNABLES=$loader:glibc.malloc.arena_max=1\""
expect_status 0 env GLIBC_TUNABLES=glibc.malloc.top_pad=1:$loader objbench live --arms glibc \
    --rounds 1 --out loader -- "${tunables[@]}" </dev/null
expect_json loader/live.json ".default == \"current\" and .arms[1].environment == \"GLIBC_TUNABLES=$loader\""
expect_equal "$(grep -c $loader tunables)" 7

expect_status 0 objbench live --arms jemalloc:background_thread=on --rounds 1 --out forked \
    -- "$PYTHON" -S -c 'import os; os.wait() if os.fork() else sum(range(10**6))' </dev/null
expect_text stdout 'background thread does nothing in the forked workers'
