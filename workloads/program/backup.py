"""Packs files into archives, and stores each distinct block once, by its hash"""

import base64
import hashlib
import io
import random
import tarfile

BLOCK_BYTES = 16384


def pack(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def save(archive: bytes, store: dict[str, bytes]) -> list[str]:
    keys = []
    for start in range(0, len(archive), BLOCK_BYTES):
        block = archive[start : start + BLOCK_BYTES]
        keys.append(hashlib.blake2s(block).hexdigest())
        if keys[-1] not in store:
            store[keys[-1]] = base64.b64encode(block)
    return keys


def main() -> None:
    chance = random.Random(8)
    files = {f"notes/{n}.txt": chance.randbytes(chance.randrange(200, 20000)) for n in range(120)}
    store: dict[str, bytes] = {}
    for _ in range(20):
        name = chance.choice(list(files))
        files[name] = chance.randbytes(len(files[name]))
        keys = save(pack(files), store)
    restored = b"".join(base64.b64decode(store[key]) for key in keys)
    with tarfile.open(fileobj=io.BytesIO(restored)) as archive:
        print(len(store), sum(entry.size for entry in archive))


if __name__ == "__main__":
    main()
