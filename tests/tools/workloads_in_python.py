"""The large workloads as a person would write them in Python, to hold the suite against.

usage: workloads_in_python.py [--collections] WORKLOAD

It prints the CPU nanoseconds that the work took, or how many collections it caused.
"""

import gc
import random
import sys
import threading
import time
from collections.abc import Callable

MIB = 1 << 20


def heap_live() -> object:
    numbers = list(range(1000, 2024))
    pairs = [(a, b) for a in numbers[:1000] for b in numbers[:1000]]
    return len(pairs)


def heap_lifetimes() -> object:
    slots: list[object] = [None] * 100_000
    items = tuple(range(1000, 1040))
    for i in range(400_000):
        bits = i * 2654435761 >> 7
        slots[i if i < 100_000 else bits % 100_000] = items[: 1 + bits % 8]
    return len(slots)


def block_mixed() -> object:
    choose = random.Random(1)
    slots = [b""] * 128
    for i in range(1024):
        least = 1024 << choose.randrange(10)
        at = i if i < 128 else choose.randrange(128)
        slots[at] = b""
        slots[at] = b"x" * (least + choose.randrange(least))
    return len(slots)


def block_large() -> object:
    choose = random.Random(1)
    buffer = b""
    for _ in range(16):
        buffer = b"x" * choose.randrange(5 * MIB, 25 * MIB)
    return len(buffer)


def block_grow_list() -> object:
    lists: list[list[None]] = [[] for _ in range(64)]
    some = [None] * 64
    for _ in range(512):
        for each in lists:
            each += some
    return len(lists)


def scattered() -> list[int]:
    # Freed temporaries would leave glibc work to do in the timed part.
    bits = random.Random(1).getrandbits
    return [bits(29) for _ in range(1_000_000)]


def turnover() -> object:
    survivors = []

    def serve(worked: threading.Event, dismissed: threading.Event) -> None:
        buffers = [b"x" * (600 + i * 7919 % 60_000) for i in range(128)]
        survivors.append(b"x" * (572 + len(buffers)))
        del buffers
        worked.set()
        dismissed.wait()

    for _ in range(2):
        dismissed = threading.Event()
        threads = []
        for _ in range(8):
            worked = threading.Event()
            threads.append(threading.Thread(target=serve, args=(worked, dismissed)))
            threads[-1].start()
            worked.wait()
        dismissed.set()
        for thread in threads:
            thread.join()
    return survivors


def tuple_keys() -> object:
    table = {}
    for i in range(500_000):
        table[i // 1000, i % 1000] = i
    return table


def containers(count: int = 200_000) -> object:
    return [{"id": i, "tags": [i]} for i in range(1000, 1000 + count)]


def cycles(count: int, at_a_time: int) -> object:
    alive: list[object] = [None] * at_a_time
    for i in range(count):
        alive[i % at_a_time] = None
        parent: list[object] = []
        parent.append([None, parent])
        alive[i % at_a_time] = parent
    return alive


WORK: dict[str, Callable[[], object]] = {
    "heap/live/1e6": heap_live,
    "heap/lifetimes": heap_lifetimes,
    "block/mixed": block_mixed,
    "block/large": block_large,
    "block/grow/list": block_grow_list,
    "threads/turnover": turnover,
    "gc/build/tuple_keys": tuple_keys,
    "gc/build/containers": containers,
    "gc/cycles/small": lambda: cycles(400_000, 64),
    "gc/churn/old_heap": lambda: cycles(200_000, 4000),
}
ON_KEYS: dict[str, Callable[[list[int]], object]] = {
    "set/add/int/1e6": lambda keys: len(set(keys)),
    "dict/build/int/1e6": lambda keys: len({key: key for key in keys}),
}


def collections() -> int:
    return sum(generation["collections"] for generation in gc.get_stats())


def main(name: str, counts: bool) -> None:
    keys = scattered() if name in ON_KEYS else []
    old_heap = containers(100_000) if name == "gc/churn/old_heap" else None
    gc.collect()
    if not name.startswith("gc/"):
        gc.disable()
    before = collections()
    start_ns = time.process_time_ns()
    kept = ON_KEYS[name](keys) if name in ON_KEYS else WORK[name]()
    elapsed_ns = time.process_time_ns() - start_ns
    print(collections() - before if counts else elapsed_ns)
    del kept, old_heap


if __name__ == "__main__":
    main(sys.argv[-1], "--collections" in sys.argv)
