"""Run programs on this CPython and print a transcript of what they did, for oracle_replay.

Set PYTHONHASHSEED, and put the folder of the built oracle_machine module on PYTHONPATH.
"""

import argparse
import importlib
import os
import platform
import sys
from itertools import count, cycle
from random import Random

import edges
import programs

EPISODE_LENGTH = 1000
SAMPLE_LENGTH = 300
# In the order of visible.h.
ALLOWANCES = ["set_order", "frozenset_hash", "table_bytes", "collection_times", "comparison_order"]


class Transcript:
    def __init__(self, hash_seed: int, prelude: list[str]) -> None:
        self.hash_seed = hash_seed
        self.prelude = prelude
        self.machine = importlib.import_module("oracle_machine")
        self.operations = 0
        print("objbench-transcript 1 CPython", platform.python_version())

    def record(self, name: str, program: list[str]) -> None:
        steps: bytes = self.machine.run("\n".join(self.prelude + program).encode())
        self.operations += steps.count(b"\n")
        print("episode", self.hash_seed, name, flush=True)
        sys.stdout.buffer.write(steps)

    def record_random(self, theme: str, seed: str, length: int) -> None:
        self.record(f"{theme} {seed}", programs.random_program(Random(seed), theme, length))


def warm_up() -> None:
    """Make now what the interpreter would otherwise make during an episode, and keep."""
    sys.set_int_max_str_digits(0)
    importlib.import_module("_pylong")
    repr([()])


def visible_only(allowances: str) -> list[str]:
    bits = sum(1 << ALLOWANCES.index(name) for name in set(allowances.split(",")) if name)
    return [f"visible_only {bits}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", choices=["edges", "sample", "exhaustive", "random"])
    parser.add_argument("--operations", type=int, default=100_000, help="how many, for random")
    parser.add_argument("--seed", default="0", help="for sample and random")
    parser.add_argument(
        "--allow",
        type=visible_only,
        default=[],
        help=f"compare only what Python code can see, less any of: {','.join(ALLOWANCES)}",
    )
    options = parser.parse_args()
    hash_seed = os.environ.get("PYTHONHASHSEED", "")
    if not hash_seed.isdecimal():
        parser.error("set PYTHONHASHSEED to a number")

    warm_up()
    transcript = Transcript(int(hash_seed), options.allow)
    match options.programs:
        case "edges":
            for name, program in edges.fixed_programs():
                transcript.record(name, program)
        case "sample":
            # The literals of large ints would be most of the file, and huge_ints covers them.
            for theme in sorted(programs.THEMES.keys() - {"large_ints"}):
                transcript.record_random(theme, f"{options.seed}/{theme}", SAMPLE_LENGTH)
        case "exhaustive":
            transcript.record("every_exponent", edges.every_exponent())
            transcript.record("every_character", edges.every_character())
        case _:
            for episode, theme in zip(count(), cycle(programs.THEMES)):
                if transcript.operations >= options.operations:
                    break
                transcript.record_random(theme, f"{options.seed}/{episode}", EPISODE_LENGTH)
    print("end")


if __name__ == "__main__":
    main()
