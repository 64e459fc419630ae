"""Fixed programs for the limits and special values that chance would seldom reach."""

import math
from collections.abc import Iterator
from itertools import product

import values
from programs import Lines


def describe(register: str) -> Lines:
    yield from (f"{question} {register}" for question in ("hash", "repr", "sizeof"))


def int_edges() -> Lines:
    for edge, offset, sign in product(values.INT_EDGES, (-1, 0, 1), (1, -1)):
        yield values.int_from_text("r1", sign * (edge + offset))
        yield from ("hash r1", "int.to_i64 r1", "int.to_u64 r1", "int.negate r2 r1")
        yield values.make_float("r2", sign * float(min(edge, 2**1023)))
        yield from ("compare r1 r2 0", "compare r1 r2 2")


def division_edges() -> Lines:
    """Include operands whose top digits tie, so that the quotient can have no digits."""
    sizes = [7, 2**30, 2**60 + 5, 2**60 + 2**59, 2**90 - 1, 2**119 + 2**30]
    for dividend, divisor, sign in product([0, *sizes, -(2**60) - 4], sizes, (1, -1)):
        yield from (values.make_int("r1", dividend), values.make_int("r2", sign * divisor))
        yield "int.divmod r3 r1 r2"


def float_edges() -> Lines:
    for edge in [*values.FLOAT_EDGES, 2.0**-44, 2.0**53, 2.0**61, 123456.789e3, 1 / 3]:
        for value in (edge, -math.nextafter(edge, 0), math.nextafter(edge, math.inf)):
            yield values.make_float("r1", value)
            yield from ("hash r1", "repr r1")


def text_edges() -> Lines:
    """Cover every length of SipHash's last word, and every width of str."""
    for length in range(18):
        yield f"bytes.new r1 {values.data(bytes(range(250 - length, 250)))}"
        yield "hash r1"
    for text in ("", "a", "abc", "é", "\xad", "€", "'", "'\"", "\ud800", "😀", "\U0010ffff"):
        yield values.make_str("r1", [ord(character) for character in text])
        yield from describe("r1")


def reserved_hashes() -> Lines:
    """Reach the substitutes for a hash of -1."""
    for first, second in [(17, -1555522700513432331), (1, 1070027782356453732), (-1, -2)]:
        yield from (values.make_int("r1", first), values.make_int("r2", second))
        yield from ("tuple.pack r3 r1 r2", "frozenset.new r4 r3")
        yield from (*describe("r3"), *describe("r4"))


def full_freelists() -> Lines:
    yield "list.new r1"
    for length in (1, 19, 20, 21):
        for _ in range(2):
            yield from ("list.add_tuples r1 2100" + " r2" * length, "list.clear r1")
    yield from ("list.add_ints r1 120 1000 1", "list.clear r1")
    for make in (values.make_float("r2", 0.5), "list.new r2"):
        yield from [make, "list.append r1 r2"] * 102
        yield "list.clear r1"
    yield "tuple.pack r2 r1"
    for source in ("r1", "r2"):
        yield from (f"iter r{index} {source}" for index in range(10, 22))
        yield from (f"constant r{index} _" for index in range(10, 22))


def default_thresholds() -> Lines:
    """Allocate enough for automatic collections of every generation."""
    yield from ("list.new r1", "list.new r2")
    yield from ["list.add_tuples r1 70000 r2"] * 4


def large_sets() -> Lines:
    """Cross 50,000 keys, from which a table grows by less."""
    yield from ("list.new r1", "list.add_ints r1 80000 0 7919", "set.new r2 r1", "list.clear r1")
    yield from ("list.add_ints r1 50001 0 7919", "set.new r3 r1", "set.difference r4 r2 r3")
    yield from ("set.difference_update r2 r1", "frozenset.new r5 r2", "hash r5")


def large_dicts() -> Lines:
    """Cross each width of slot, and the most that presizing gives."""
    yield from ("list.new r1", "list.add_ints r1 22000 0 7919", "dict.fromkeys r2 r1 r0")
    yield from ("dict.copy r3 r2", "dict.popitem r4 r3", "dict.merge r3 r2 0", "compare r2 r3 2")
    yield from ("dict.get r5 r2 r4", "list.get r4 r1 -1", "dict.delete r2 r4", "dict.call r3 r2")
    for length in (5, 6, 85, 86, 21845, 21846, 87381, 87382):
        yield f"dict.presized r3 {length}"


def full_dict_freelists() -> Lines:
    yield from ("list.new r1", "str.from_utf8 r2 'key")
    yield from ["dict.display r3 r2 r2", "list.append r1 r3"] * 83
    yield from ("list.clear r1", "gc.collect r4 2")


def tracking_order() -> Lines:
    """Walk items into each container: their pairs are new, and precede some results."""
    for register, start in (("r2", 0), ("r3", 2)):
        yield from ("list.new r1", f"list.add_ints r1 4 {start} 1")
        yield from (f"dict.fromkeys {register} r1 r0", f"dict.items {register} {register}")
    for make in ("tuple.call", "tuple.subtype", "dict.call", "frozenset.new", "set.new"):
        yield f"{make} r4 r2"
    yield from ("dict.fromkeys r5 r2 r0", "frozenset.new r5 r2")
    for name in ("union", "intersection", "difference", "symmetric_difference"):
        yield from (f"set.{name} r6 r4 r3", f"set.{name} r6 r5 r3", "set.copy r6 r4")
        yield from (f"view.{name} r7 r3 {other}" for other in ("r2", "r4", "r5"))
        yield "set.update r6 r3" if name == "union" else f"set.{name}_update r6 r3"


def huge_ints() -> Lines:
    """Grow operands by squaring, so that the program stays short."""
    yield from (values.make_int("r1", 3**40), values.make_int("r2", -(2**60) + 1))
    for _ in range(12):
        yield from ("int.multiply r3 r1 r1", "int.add r1 r3 r2", "int.multiply r2 r2 r2")
        yield from ("int.multiply r4 r1 r2", "int.divmod r5 r4 r3", "repr r1")


def fixed_programs() -> Iterator[tuple[str, list[str]]]:
    for program in (
        int_edges,
        division_edges,
        float_edges,
        text_edges,
        reserved_hashes,
        full_freelists,
        default_thresholds,
        large_sets,
        large_dicts,
        full_dict_freelists,
        tracking_order,
        huge_ints,
    ):
        yield program.__name__, list(program())


def every_character() -> list[str]:
    """Print every code point."""
    program = []
    for start in range(0, 0x110000, 0x1000):
        program += [values.make_str("r1", list(range(start, start + 0x1000))), "repr r1"]
    return program


def every_exponent() -> list[str]:
    """Print and hash each power of two and of ten that a float can be, and its neighbours."""
    twos = [2.0**exponent for exponent in range(-1074, 1024)]
    program = []
    for power in twos + [float(f"1e{exponent}") for exponent in range(-323, 309)]:
        for value in (math.nextafter(power, 0), power, math.nextafter(power, math.inf)):
            program += [values.make_float("r1", value), "repr r1", "hash r1"]
    return program
