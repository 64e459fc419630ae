"""Real CPython's side of test_each.sh.

oracle.py random    prints a seeded file of keys
oracle.py each FILE prints what `objbench keys FILE --each` must
oracle.py dict FILE prints the slots of a real dict of the keys, and the probes to find them all
oracle.py counted FILE prints the unequal comparisons to find every key in a set, and in a dict
oracle.py misses FILE prints the mean probes of a real dict of ints for absent ones
"""

import ctypes
import math
import random
import struct
import sys
import warnings
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path

SET_MASK_OFFSET = 32
SET_TABLE_OFFSET = 40
SET_ENTRY_BYTES = 16
DICT_KEYS_OFFSET = 32
DICT_LOG2_SLOTS_OFFSET = 8
DICT_SLOTS_OFFSET = 32


def random_key(rng: random.Random, depth: int = 0) -> Hashable:
    def items() -> list[Hashable]:
        return [random_key(rng, depth + 1) for _ in range(rng.choice([0, 1, 2, 3, 6, 21]) >> depth)]

    def text() -> str:
        limit = rng.choice([0x80, 0x100, 0x10000, 0x110000])
        return "".join(chr(rng.randrange(limit)) for _ in range(rng.randrange(12)))

    def any_float() -> float:
        value: float = struct.unpack("d", rng.randbytes(8))[0]
        return math.inf if math.isnan(value) else value

    makers: list[Callable[[], Hashable]] = [
        lambda: rng.choice([None, True, False, -0.0, -math.inf, 1e16]),
        lambda: rng.randrange(-9, 9),
        lambda: float(rng.randrange(-9, 9) << rng.randrange(80)),
        lambda: rng.randrange(-9, 9) << rng.randrange(80),
        lambda: rng.choice([1, -1]) * rng.getrandbits(rng.randrange(400)),
        lambda: 7 + rng.randrange(200) * (2**61 - 1),
        any_float,
        text,
        lambda: rng.randbytes(rng.randrange(12)),
        lambda: tuple(items()),
        lambda: frozenset(items()),
    ]
    return rng.choice(makers)()


def word_at(address: int) -> int:
    return ctypes.c_uint64.from_address(address).value


def probe_order(key: Hashable, mask: int, run: int) -> Iterator[int]:
    perturb = hash(key) % 2**64
    start = perturb & mask
    while True:
        yield from range(start, start + (run if start + run - 1 <= mask else 1))
        perturb >>= 5
        start = (5 * start + 1 + perturb) & mask


def read_keys(path: Path) -> dict[int, Hashable]:
    warnings.simplefilter("ignore", SyntaxWarning)
    keys: dict[int, Hashable] = {}
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if line and not line.startswith("#"):
            keys[number] = eval(line, {"inf": math.inf})
    return keys


def slots_of(real: dict[Hashable, None]) -> tuple[int, ...]:
    block = word_at(id(real) + DICT_KEYS_OFFSET)
    log2_slots, log2_bytes = ctypes.string_at(block + DICT_LOG2_SLOTS_OFFSET, 2)
    raw = ctypes.string_at(block + DICT_SLOTS_OFFSET, 1 << log2_bytes)
    return struct.unpack(f"{1 << log2_slots}{'bhi'[log2_bytes - log2_slots]}", raw)


def print_dict(keys: dict[int, Hashable]) -> None:
    real = dict.fromkeys(list(keys.values()))
    slots = slots_of(real)
    probes = 0
    for entry, key in enumerate(real):
        order = enumerate(probe_order(key, len(slots) - 1, 1), 1)
        probes += next(n for n, at in order if slots[at] == entry)
    print(len(slots), probes)


def print_misses(keys: dict[int, Hashable]) -> None:
    real = dict.fromkeys(list(keys.values()))
    slots = slots_of(real)
    bits = max(*map(hash, real), len(slots) - 1).bit_length() + 1
    lengths = [
        next(n for n, at in enumerate(probe_order(key, len(slots) - 1, 1), 1) if slots[at] < 0)
        for key in range(1 << bits)
        if key not in real
    ]
    print(sum(lengths) / len(lengths))


class Counted:
    unequal = 0

    def __init__(self, key: Hashable) -> None:
        self.key = key

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        equal = isinstance(other, Counted) and self.key == other.key
        Counted.unequal += not equal
        return equal


def print_counted(keys: dict[int, Hashable]) -> None:
    wrapped = [Counted(key) for key in keys.values()]
    for table in set(wrapped), dict.fromkeys(wrapped):
        Counted.unequal = 0
        assert all(key in table for key in table)
        print(Counted.unequal)


def print_each(keys: dict[int, Hashable]) -> None:
    real = set(keys.values())
    mask = word_at(id(real) + SET_MASK_OFFSET)
    table = word_at(id(real) + SET_TABLE_OFFSET)
    taken = [slot for slot in range(mask + 1) if word_at(table + SET_ENTRY_BYTES * slot)]
    slot_of = dict(zip(real, taken, strict=True))

    print("line\thash\tbytes\tslot\tprobes")
    for number, key in keys.items():
        slot = slot_of[key]
        probes = next(n for n, at in enumerate(probe_order(key, mask, 10), 1) if at == slot)
        print(number, hash(key), sys.getsizeof(key), slot, probes, sep="\t")


def main() -> None:
    if sys.argv[1] != "random":
        printers = {
            "each": print_each,
            "dict": print_dict,
            "counted": print_counted,
            "misses": print_misses,
        }
        printers[sys.argv[1]](read_keys(Path(sys.argv[2])))
        return
    rng = random.Random(1)
    for _ in range(6000):
        sys.stdout.buffer.write(f"{random_key(rng)!r}\n".encode())


if __name__ == "__main__":
    main()
