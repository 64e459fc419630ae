"""Times real sets and dicts beside what `objbench keys` counts, to place the verdict's limits.

Usage: python3.14 keys_limits.py OBJBENCH

Each family is timed, building a table and finding every key, against as many keys of the same type
and size whose hashes are as good as random.
"""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Hashable, Iterator
from itertools import combinations, product

Keys = list[Hashable]
COUNT = 16384
rng = random.Random(1)


def wide() -> int:
    return rng.getrandbits(60)


def families() -> Iterator[tuple[str, Keys, Keys]]:
    ints: Keys = [wide() for _ in range(COUNT)]
    for shift in (6, 8, 10, 12, 16, 24, 32, 40):
        yield f"i << {shift}", [i << shift for i in range(COUNT)], ints
    pairs: Keys = [(wide(), wide()) for _ in range(COUNT)]
    for shift in (46, 48, 50, 53):
        keys: Keys = [(i << shift, j << shift) for i, j in product(range(128), repeat=2)]
        yield f"(i << {shift}, j << {shift})", keys, pairs
    masks = list(combinations([i << 55 for i in range(64)], 3))
    triples = [(wide(), wide(), wide()) for _ in masks]
    yield "sorted masks", list(masks), list(triples)
    yield "frozen masks", [frozenset(m) for m in masks], [frozenset(t) for t in triples]
    for pile in (2, 3, 5, 9):
        starts = [wide() for _ in range(COUNT // pile)]
        alike: Keys = [(s, s + n * (2**61 - 1)) for n in range(pile) for s in starts]
        yield f"{pile} pairs a hash", alike, [(wide(), wide() * pile) for _ in alike]


def time_ns(build: Callable[[Keys], set[Hashable] | dict[Hashable, None]], keys: Keys) -> int:
    start = time.thread_time_ns()
    table = build(keys)
    sum(map(table.__contains__, keys))
    return time.thread_time_ns() - start


def main() -> None:
    print(f"{'':22}{'==':>6}" + f"{'probes':>9}{'random':>7}{'time':>7}{'verdict':>11}" * 2)
    for name, keys, control in families():
        text = "".join(f"{key!r}\n" for key in keys)
        output = subprocess.check_output(
            [sys.argv[1], "keys", "-", "--json"], input=text, text=True
        )
        found = json.loads(output)
        row = f"{name:22}{found['set']['extra_comparisons']:6.1f}"
        for kind, build in (("set", set), ("dict", dict.fromkeys)):
            turns = [(time_ns(build, keys), time_ns(build, control)) for _ in range(7)]
            ratio = min(own for own, _ in turns) / min(other for _, other in turns)
            table = found[kind]
            row += f"{table['mean_probes']:9.1f}{table['random_mean_probes']:7.1f}"
            row += f"{ratio:6.1f}x{table['verdict']:>11}"
        print(row)


if __name__ == "__main__":
    main()
