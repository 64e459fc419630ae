"""The program behind the sample traces, and a known load for the recorder's tests."""

import gc


class Marker:
    __slots__ = ()


markers = [Marker() for _ in range(3000)]
rows = [tuple([i] * 17) for i in range(5000)]
seen = set()
for row in rows[:700]:
    seen.add(row)
found = 0
for row in rows[:900]:
    found += row in seen
gc.collect()
print(found)
