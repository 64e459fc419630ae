"""Appends to the file argv[1] a line on who serves this process, found without objbench's probe."""

import ctypes
import os
import re
import sys
from pathlib import Path

name_of_allocator = ctypes.pythonapi._PyMem_GetCurrentAllocatorName
name_of_allocator.restype = ctypes.c_char_p
facts = [name_of_allocator().decode()]

maps = Path("/proc/self/maps").read_text()
facts += sorted(set(re.findall(r"(jemalloc|mimalloc|tcmalloc|own.malloc|arenas)\S*\.so", maps)))

# A freed float stays allocated only while it sits in a freelist.
numbers = [float(i) for i in range(1000)]
before = sys.getallocatedblocks()
del numbers[:]
if before - sys.getallocatedblocks() > 990:
    facts.append("nofreelist")

facts += [os.environ[name] for name in ("MALLOC_CONF", "GLIBC_TUNABLES") if name in os.environ]
with Path(sys.argv[1]).open("a") as log:
    print(*facts, file=log)
