"""Fail if a trace's decompressed events hold a path or a name of the recording machine.

Usage: check_private.py TRACE..., run by the interpreter that was recorded.
"""

import getpass
import os
import re
import socket
import sys
from collections.abc import Iterator
from compression import zstd
from pathlib import Path

HEADER_BYTES = 40
# Python itself hashes these words, whatever a machine and its user are called.
COMMON_WORDS = {"home", "root", "local", "user", "work", "python", "build"}
SHORTEST_NAME = 4


def chunks(trace: bytes) -> Iterator[bytes]:
    offset = HEADER_BYTES
    while offset < len(trace):
        size = int.from_bytes(trace[offset + 4 : offset + 8], "little")
        offset += HEADER_BYTES + size
        yield zstd.decompress(trace[offset - size : offset])


def private_pattern() -> re.Pattern[bytes]:
    folders = [Path(sys.base_prefix), Path.home(), Path.cwd()]
    names = {socket.gethostname(), getpass.getuser()}
    names = {name for name in names - COMMON_WORDS if len(name) >= SHORTEST_NAME}
    names.update(str(folder) for folder in folders if folder != folder.parent)
    return re.compile(b"|".join(re.escape(os.fsencode(name)) for name in names))


def main(paths: list[str]) -> None:
    pattern = private_pattern()
    for path in paths:
        for events in chunks(Path(path).read_bytes()):
            if found := pattern.search(events):
                sys.exit(f"{path} holds {os.fsdecode(found[0])!r}, a name from this machine")


if __name__ == "__main__":
    main(sys.argv[1:])
