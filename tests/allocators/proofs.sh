#!/usr/bin/env bash
# No backend may pass its proof while another allocator serves it. Arguments: the backends built.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

bin=$BUILD_DIR/tests/allocators
cp "$bin"/lib{own_heap,half_heap,glibc_wrapper}.so .

for backend in "$@"; do
    [[ $backend != preload ]] || continue
    expect_status 0 "$bin/probe_$backend" prove
    grep -qE '^[0-9]+\.[0-9]+' stdout || fail "$backend has the version $(cat stdout)"
    for foreign in own_heap glibc_wrapper; do
        expect_status 1 env LD_PRELOAD="./lib$foreign.so" "$bin/probe_$backend" prove
        expect_text stderr "malloc comes from ./lib$foreign.so"
    done
    if [[ -x $bin/probe_${backend}_after_libc ]]; then
        expect_status 1 "$bin/probe_${backend}_after_libc" prove
        expect_text stderr "link order"
    fi
done

libc=$(ldd "$bin/probe_glibc" | sed -n 's/.*libc\.so\.6 => \(.*\) (0x.*/\1/p')
echo "not a library" >text.so
ln -s libown_heap.so alias.so

for backend in preload pymalloc; do
    # expect_proof STATUS PRELOADED NAMED
    expect_proof() {
        expect_status "$1" env LD_PRELOAD="$2" "$bin/probe_$backend" prove "$3"
    }
    expect_proof 0 ./libown_heap.so ./libown_heap.so
    expect_text stdout libown_heap.so
    expect_proof 0 ./alias.so "$PWD/libown_heap.so"
    expect_proof 0 ./libglibc_wrapper.so ./libglibc_wrapper.so

    expect_proof 1 ./libown_haep.so ./libown_haep.so
    expect_text stderr "was not loaded"
    expect_proof 1 ./text.so ./text.so
    expect_text stderr "was not loaded"
    expect_proof 1 "" ./libown_heap.so
    expect_text stderr "was not loaded"
    expect_proof 1 libm.so.6 libm.so.6
    expect_text stderr "does not replace malloc"
    expect_proof 1 "$libc" "$libc"
    expect_text stderr "the C library itself"
    expect_proof 1 ./libglibc_wrapper.so:./libown_heap.so ./libown_heap.so
    expect_text stderr "comes from ./libglibc_wrapper.so"
    expect_proof 1 ./libhalf_heap.so ./libhalf_heap.so
    expect_text stderr "but not calloc"
done

expect_status 1 "$bin/probe_preload" prove
expect_text stderr "no library was named"
