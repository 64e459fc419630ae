"""Picks two web logs apart with regular expressions, and diffs them"""

import difflib
import random
import re
from collections import Counter

ENTRY = re.compile(r'(?P<host>[\d.]+) \[(\d+)\] "(?:GET|POST) (?P<path>\S+)" (?P<status>\d{3})')
NUMBER = re.compile(r"\d+")
PAGES = "users orders search static reports help".split()


def write_entry(chance: random.Random, second: int) -> str:
    path = f"/{chance.choice(PAGES)}/{chance.randrange(5000)}?page={chance.randrange(9)}"
    status = chance.choice([200, 200, 200, 304, 404, 500])
    return f'192.0.2.{chance.randrange(250)} [{second}] "GET {path}" {status}\n'


def count_routes(log: list[str]) -> Counter[tuple[str, str]]:
    entries = [match.groupdict() for line in log if (match := ENTRY.match(line))]
    return Counter((NUMBER.sub("N", entry["path"]), entry["status"]) for entry in entries)


def main() -> None:
    chance = random.Random(5)
    old = [write_entry(chance, second) for second in range(16000)]
    new = [
        line if chance.random() > 0.01 else write_entry(chance, second)
        for second, line in enumerate(old)
    ]
    print(sorted((count_routes(new) - count_routes(old)).items()))
    print(sum(len(line) for line in difflib.unified_diff(old, new)))
    edited = [(before, after) for before, after in zip(old, new, strict=True) if before != after]
    print(sum(len(difflib.SequenceMatcher(None, *pair).get_opcodes()) for pair in edited))


if __name__ == "__main__":
    main()
