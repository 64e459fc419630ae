"""Seeded random programs for the machine. operations.inc lists the instructions."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from random import Random

import values

Lines = Iterator[str]
Action = Callable[["Writer"], Lines]

# Each bank of registers tends to hold one kind of object. Traps act on r0.
SETS, FROZENSETS, TUPLES, LISTS, ITERATORS, INTS, KEYS, FLOATS, DICTS, VIEWS = (
    [f"r{index}" for index in range(start, stop)]
    for start, stop in pairwise([0, 4, 7, 15, 19, 22, 30, 54, 57, 61, 64])
)
FAR = 2**63 - 1
ALGEBRA = ["intersection", "difference", "symmetric_difference"]
EQUALS_ALL, FAILS, CLEARS, POPS, STORES = range(5)


class Writer:
    """The random choices of one episode."""

    def __init__(self, random: Random, *, with_traps: bool, with_dicts: bool) -> None:
        self.random = random
        self.algebra = ALGEBRA
        self.trap_actions = [EQUALS_ALL, FAILS, CLEARS]
        if with_traps and random.randrange(2):
            # Popping counts the comparisons, of which objcore's symmetric difference makes fewer.
            self.algebra = ["intersection", "difference"]
            self.trap_actions += [POPS, POPS, STORES] if with_dicts else [POPS, POPS]
        self.spread = random.choice([6, 30, 200, 3000])
        self.nesting = random.choice([0.0, 0.05, 0.3])
        self.containers = TUPLES + FROZENSETS + random.choice([[], [], [], LISTS + SETS])
        self.iterables = 2 * (SETS + FROZENSETS + LISTS) + TUPLES + ITERATORS + INTS[:1]
        if with_dicts:
            self.iterables += 4 * (DICTS + VIEWS)
            self.containers += random.choice([[], DICTS + VIEWS])
        # How many of the keys are strs, which have tables of their own kind.
        self.str_share = random.choice([0, 0.9, 0.99, 1, 1]) if with_dicts else 0

    def new_key(self, target: str) -> str:
        if self.random.random() < self.str_share:
            return f"str.from_utf8 {target} '{self.random.randrange(self.spread) ** 3}"
        return values.new_key(self.random, target, self.spread)

    def destination(self) -> str:
        """Choose where a value goes, mostly so that the keys stay as they were made."""
        return self.pick(KEYS if self.random.random() > self.str_share else FLOATS)

    def pick(self, choices: list[str]) -> str:
        return self.random.choice(choices)

    def value(self) -> str:
        return self.pick(self.containers if self.random.random() < self.nesting else KEYS)

    def items(self) -> list[str]:
        count = self.random.choice([0, 1, 2, 2, 3, 3, self.random.randrange(24)])
        return [self.value() for _ in range(count)]

    def iterable(self) -> str:
        return self.pick(self.iterables)

    def index(self) -> int:
        if self.random.randrange(30) == 0:
            return self.random.choice([-FAR, FAR])
        reach = self.random.choice([1, 2, 3, 25])
        return self.random.randint(-reach, reach - 1)

    def bound(self) -> str:
        return self.pick(["_", str(self.index()), str(self.index())])


def line(*words: object) -> str:
    return " ".join(map(str, words))


def inspect(w: Writer, bank: list[str], *, hashing: bool = True) -> str:
    """Ask one of the questions that any object answers."""
    match w.random.randrange(10):
        case 0:
            return line("repr", w.pick(bank))
        case 1:
            return line("sizeof", w.pick(bank))
        case 2 | 3 | 4 if hashing:
            return line("hash", w.pick(bank))
        case _:
            return line("compare", w.pick(bank), w.pick(bank), w.random.randrange(6))


def arithmetic(w: Writer) -> Lines:
    target, left, right = (w.pick(INTS) for _ in range(3))
    match w.random.randrange(10):
        case 0 | 1 | 2:
            yield values.new_int(w.random, target)
        case 3:
            yield line(w.pick(["int.negate", "int.copy"]), target, left)
        case 4:
            yield line(w.pick(["int.to_i64", "int.to_u64", "int.shape"]), left)
        case 5:
            yield inspect(w, INTS)
        case 6 | 7:
            yield line("int.divmod", TUPLES[0], left, right)
            yield line("tuple.get", target, TUPLES[0], w.random.randrange(2))
        case _:
            yield line(w.pick(["int.add", "int.subtract", "int.multiply"]), target, left, right)


def large_arithmetic(w: Writer) -> Lines:
    """Work around the sizes at which multiplication, division and conversion start to halve."""
    a, b, c, product = INTS[:4]
    for target in (a, b, c):
        digits = w.random.choice([2, 70, 150, 300, w.random.randrange(1200)]) + w.random.randrange(
            3
        )
        value = w.random.choice([1, -1]) * values.patterned_int(w.random, digits)
        if w.random.randrange(8) == 0:
            value = 10 ** (9 * digits) - w.random.randrange(2)
        yield values.int_from_text(target, value)
    yield line("int.multiply", product, a, b)
    yield line("int.subtract", product, product, w.pick([c, INTS[4]]))
    for divisor in (a, b, c):
        yield line("int.divmod", TUPLES[0], product, divisor)
    yield line("repr", product)
    yield line("hash", product)


def floats(w: Writer) -> Lines:
    value, target = values.any_float(w.random), w.pick(FLOATS)
    yield values.make_float(target, value)
    yield line(w.pick(["repr", "repr", "hash"]), target)
    if math.isfinite(value):
        yield values.make_int(INTS[0], int(value) + w.random.randint(-1, 1))
        yield line("compare", *w.random.sample([target, INTS[0]], 2), w.random.randrange(6))
    yield inspect(w, FLOATS + INTS[:3])


def texts(w: Writer) -> Lines:
    target = w.pick(KEYS[:4])
    yield values.new_text(w.random, target)
    yield inspect(w, [target])
    yield inspect(w, KEYS[:4])


def keys(w: Writer) -> Lines:
    yield w.new_key(w.pick(KEYS))


def twin_numbers(w: Writer) -> Lines:
    """Put large floats, and the ints next to them, where containers will compare them."""
    value = float(w.random.choice(values.INT_EDGES[:-1]))
    yield values.make_float(w.pick(KEYS), value)
    yield values.make_int(w.pick(KEYS), int(value) + w.random.choice([-1, 0, 0, 1]))


def nans(w: Writer) -> Lines:
    """Never mix these with hashing: a NaN's hash is its address."""
    if w.random.randrange(4) == 0:
        yield values.make_float(w.pick(KEYS), w.random.choice([math.nan, -math.nan]))
    yield inspect(w, w.random.choice([KEYS, TUPLES, LISTS]), hashing=False)


def traps(w: Writer) -> Lines:
    target = w.pick(KEYS)
    yield line("trap", target, w.random.randrange(4), w.random.choice(w.trap_actions))
    yield line("set.add", w.pick(SETS), target)


def questions(w: Writer) -> Lines:
    banks = [TUPLES, TUPLES, LISTS, SETS + FROZENSETS, FROZENSETS, KEYS, w.containers + KEYS[:5]]
    yield inspect(w, w.random.choice(banks))


def tuples(w: Writer) -> Lines:
    target, source = w.pick(TUPLES), w.pick(TUPLES)
    match w.random.randrange(12):
        case 0 | 1 | 2:
            yield line(w.pick(["tuple.pack", "tuple.pack", "tuple.new"]), target, *w.items())
        case 3 | 4:
            yield line(w.pick(["tuple.call", "tuple.call", "tuple.subtype"]), target, w.iterable())
        case 5:
            yield line("tuple.slice", target, source, w.bound(), w.bound(), w.bound())
        case 6:
            yield line("tuple.get_slice", target, source, w.index(), w.index())
        case 7:
            yield line("tuple.concat", target, source, w.pick(TUPLES))
        case 8:
            yield line("tuple.repeat", target, source, w.random.choice([-1, 0, 1, 2, 2, 3, 5, FAR]))
        case 9:
            yield line("tuple.get", w.pick(KEYS), source, w.index())
        case 10:
            yield line("tuple.contains", source, w.value())
            yield line("tuple.count", INTS[1], source, w.value())
        case _:
            start, stop = w.random.choice([(0, FAR), (w.index(), w.index())])
            yield line("tuple.index", INTS[1], source, w.value(), start, stop)


def iterators(w: Writer) -> Lines:
    iterator = w.pick(ITERATORS)
    if w.random.randrange(2):
        yield line("iter", iterator, w.iterable())
    for _ in range(w.random.randrange(4)):
        yield line("next", w.pick(KEYS), iterator)
    if w.random.randrange(20) == 0:
        yield line("sizeof", iterator)


def lists(w: Writer) -> Lines:
    target = w.pick(LISTS)
    match w.random.randrange(12):
        case 0:
            yield line("list.new", target, *w.items())
        case 1:
            yield line("list.get", w.pick(KEYS), target, w.index())
        case 2:
            yield line("list.set", target, w.value(), w.index())
        case 3 | 4:
            for _ in range(w.random.randint(1, 4)):
                yield line("list.pop", w.pick(KEYS), target, w.random.choice([-1, -1, w.index()]))
        case 5:
            start, step = w.random.randrange(w.spread), w.random.choice([1, -1, 7, 32, 2**40])
            yield line("list.add_ints", target, w.random.randrange(40), start, step)
        case 6:
            yield line(w.pick(["list.clear", "list.sort"]), target)
        case _:
            yield line("list.append", target, w.value())


def sorting(w: Writer) -> Lines:
    """Sort items that have a total order, with equal items that are distinct objects."""
    target, item = LISTS[0], KEYS[0]
    yield line("list.new", target)
    style = w.random.randrange(4)
    for _ in range(w.random.choice([2, 5, 20, 90])):
        number = w.random.randrange(w.spread) + 300
        if style == 0:
            yield line(
                "list.add_ints", target, w.random.randrange(12), number, w.random.randint(-2, 2)
            )
            continue
        if style == 1:
            yield values.make_str(item, values.any_points(w.random))
        else:
            yield w.random.choice([values.make_int, values.make_float])(item, number)
        if style == 3:
            yield line("tuple.pack", item, *[item] * w.random.randint(1, 2))
        yield line("list.append", target, item)
    yield line("list.sort", target)


def set_elements(w: Writer) -> Lines:
    target, either = w.pick(SETS), w.pick(SETS + FROZENSETS)
    match w.random.randrange(12):
        case 0 | 1:
            yield line("set.contains", either, w.pick([w.value(), w.value(), w.pick(SETS)]))
        case 2 | 3:
            yield line(w.pick(["set.discard"] * 4 + ["set.remove"]), target, w.value())
        case 4:
            for _ in range(w.random.randint(1, 4)):
                yield line("set.pop", w.pick(KEYS), target)
        case 5:
            yield line(w.pick(["set.add_batch", "set.contains_batch"]), target, w.pick(TUPLES))
        case _:
            yield line("set.add", target, w.value())


def set_algebra(w: Writer) -> Lines:
    target, frozen = w.pick(SETS), w.pick(FROZENSETS)
    result, source = w.random.choice([(target, w.pick(SETS)), (frozen, w.pick(FROZENSETS))])
    match w.random.randrange(12):
        case 0:
            yield line("set.new", target, w.iterable())
        case 1:
            yield line("frozenset.new", frozen, w.iterable())
        case 2:
            yield w.pick([line("set.copy", result, source)] * 3 + [line("set.clear", target)])
        case 3 | 4 | 5:
            yield line("set." + w.pick(["union", *w.algebra]), result, source, w.iterable())
        case 6 | 7:
            yield line("set.update", target, w.iterable())
        case 8 | 9:
            yield line(f"set.{w.pick(w.algebra)}_update", target, w.iterable())
        case _:
            yield line("set.is" + w.pick(["subset", "superset", "disjoint"]), source, w.iterable())


def dict_elements(w: Writer) -> Lines:
    target = w.pick(DICTS)
    match w.random.randrange(14):
        case 0:
            yield line("dict.get", w.destination(), target, w.value())
        case 1:
            yield line("dict.contains", target, w.value())
        case 2 | 3 | 4:
            yield line("dict.pop", w.destination(), target, w.value(), w.value())
        case 5:
            key = w.value()
            if w.random.randrange(8) > 0:
                yield line("dict.setdefault", w.destination(), target, key, w.value())
            yield line("dict.delete", target, key)
        case 6:
            for _ in range(w.random.randint(1, 3)):
                yield line("dict.popitem", w.pick(TUPLES), target)
        case 7:
            yield line("dict.setdefault", w.destination(), target, w.value(), w.value())
        case _:
            yield line("dict.set", target, w.value(), w.value())


def whole_dicts(w: Writer) -> Lines:
    target, source = w.pick(DICTS), w.pick(DICTS)
    match w.random.randrange(13):
        case 0:
            presized = line("dict.presized", target, w.random.randrange(200))
            yield w.pick([presized, line("dict.new", target), line("dict.clear", target)])
        case 1:
            yield line("dict.display", target, *(w.value() for _ in range(w.random.randrange(31))))
        case 2:
            yield line("dict.fromkeys", target, w.iterable(), w.value())
        case 3 | 4:
            yield line("dict.copy", target, source)
        case 5:
            yield line("dict.union", target, source, w.pick(DICTS))
        case 6 | 7:
            yield line("dict.merge", target, source, w.random.randrange(2))
        case 8:
            pairs = TUPLES[:2] + LISTS[:1]
            for pair in pairs:
                yield line(
                    "list.new" if pair in LISTS else "tuple.pack", pair, w.value(), w.value()
                )
            yield line("list.new", LISTS[1], *w.random.choices(pairs * 9 + w.containers, k=4))
            yield line(w.pick(["dict.call", "dict.update"]), target, LISTS[1])
        case 9 | 10:
            other = w.pick([source, source, w.pick(VIEWS), w.iterable()])
            yield line(w.pick(["dict.call", "dict.update"]), target, other)
        case 11:
            yield line("compare", target, source, w.random.choice([2, 3]))
        case _:
            yield inspect(w, DICTS)


def dict_views(w: Writer) -> Lines:
    view, iterator = w.pick(VIEWS), w.pick(ITERATORS)
    match w.random.randrange(12):
        case 0 | 1:
            yield line("dict." + w.pick(["keys", "values", "items"]), view, w.pick(DICTS))
        case 2 | 3:
            yield line(w.pick(["iter", "dict.__reversed__"]), iterator, w.pick(DICTS + 3 * VIEWS))
            for _ in range(w.random.choice([0, 2, 6, 30])):
                yield line("next", w.pick(FLOATS[:2]), iterator)
                # Dropping an item lets the iterator use its tuple again.
                yield w.pick(
                    [line("constant", w.pick(FLOATS[:2]), "_")] * 9 + ["hash " + FLOATS[0]]
                )
        case 4:
            # The length stays, which an iterator notices only at its end.
            target = w.pick(DICTS)
            yield from (line("dict.popitem", TUPLES[0], target), w.new_key(KEYS[0]))
            yield line("dict.set", target, KEYS[0], w.value())
        case 5:
            yield line("next", w.destination(), iterator)
        case 6:
            yield line("view.contains", view, w.pick([w.value(), w.pick(TUPLES + FLOATS)]))
            yield line(w.pick(["view.length", "sizeof", "repr"]), view)
        case 7:
            yield inspect(w, 2 * VIEWS + SETS[:2] + FROZENSETS[:1])
        case 8:
            yield line("view.isdisjoint", view, w.iterable())
        case _:
            name = "view." + w.pick(["union", *w.algebra])
            yield line(name, w.pick(SETS[1:]), view, w.pick([w.pick(VIEWS), w.iterable()]))


def dict_traps(w: Writer) -> Lines:
    target = w.pick(KEYS)
    yield line("move", SETS[0], w.pick(DICTS))
    yield line("trap", target, w.random.randrange(4), w.random.choice(w.trap_actions))
    yield line("dict.set", w.pick(DICTS), target, w.value())


def dict_cycles(w: Writer) -> Lines:
    target, linked = w.pick(DICTS), DICTS + VIEWS + LISTS + TUPLES
    match w.random.randrange(8):
        case 0 | 1:
            yield line("dict.new", target)
        case 2:
            yield line("dict." + w.pick(["keys", "items"]), w.pick(VIEWS), target)
        case 3:
            yield line(w.pick(["tuple.new", "tuple.pack"]), TUPLES[0], w.pick(KEYS))
            yield line("tuple.pack", TUPLES[1], TUPLES[0])
            yield line("dict.set", target, *w.random.sample(TUPLES[:2], 2))
        case _:
            yield line("dict.set", target, w.pick(KEYS), w.pick(linked))


def cycles(w: Writer) -> Lines:
    """Make and drop containers that refer to each other, with no errors to force a collection."""
    linked = LISTS + TUPLES + KEYS[:4]
    members = [w.pick(linked) for _ in range(w.random.randrange(4))]
    match w.random.randrange(8):
        case 0 | 1:
            yield line("list.new", w.pick(LISTS), *members)
        case 2 | 3:
            yield line("list.append", w.pick(LISTS), w.pick(linked))
        case 4:
            yield line("list.add_tuples", w.pick(LISTS), w.random.randrange(30), *members)
        case 5:
            yield line("tuple.subtype", w.pick(TUPLES), w.pick(LISTS))
        case _:
            yield line(w.pick(["tuple.pack", "tuple.new"]), w.pick(TUPLES), *members)


def collector(w: Writer) -> Lines:
    match w.random.randrange(6):
        case 0 | 1:
            young = w.random.choice([0, 1, 5, 5, 20, 20, 2000])
            yield line("gc.thresholds", young, w.random.randrange(4), w.random.randrange(4))
        case 2:
            yield line("gc.enable", int(w.random.randrange(4) > 0))
        case _:
            yield line("gc.collect", INTS[1], w.random.choice([0, 0, 1, 1, 2]))


# How often each action is taken, in each kind of episode.
THEMES: dict[str, dict[Action, float]] = {
    "ints": {arithmetic: 1},
    "large_ints": {arithmetic: 100, large_arithmetic: 1},
    "scalars": {floats: 3, texts: 3, arithmetic: 1},
    "tuples": {tuples: 10, keys: 3, iterators: 2, lists: 3, questions: 3, collector: 0.3},
    "nans": {tuples: 6, keys: 1, lists: 4, nans: 6},
    "sets": {set_elements: 10, set_algebra: 6, keys: 8, lists: 2, tuples: 1, iterators: 1},
    "churn": {set_elements: 10, keys: 8, set_algebra: 0.3, questions: 0.3},
    "traps": {set_elements: 8, set_algebra: 6, keys: 3, traps: 1, tuples: 2, questions: 1},
    "numbers": {twin_numbers: 2, tuples: 3, set_elements: 3, set_algebra: 1, questions: 3},
    "cycles": {cycles: 20, keys: 1, collector: 1},
    "dicts": {dict_elements: 10, whole_dicts: 4, keys: 6, lists: 0.5, set_algebra: 1},
    "dict_churn": {dict_elements: 10, keys: 8, whole_dicts: 0.2},
    "dict_views": {dict_views: 6, dict_elements: 5, whole_dicts: 1, keys: 3, set_algebra: 1},
    "dict_traps": {dict_elements: 8, whole_dicts: 4, dict_views: 2, keys: 2, dict_traps: 2},
    "dict_cycles": {dict_cycles: 15, cycles: 5, dict_views: 0.5, keys: 1, collector: 1},
    "everything": {
        **dict.fromkeys([dict_elements, whole_dicts, dict_views], 2),
        **dict.fromkeys([tuples, lists, set_elements, set_algebra, keys, questions], 4),
        **dict.fromkeys([arithmetic, floats, texts, iterators, cycles, collector], 1),
        sorting: 0.1,
    },
}


def prologue(w: Writer) -> Lines:
    for target in KEYS:
        yield w.new_key(target)
    for target in INTS:
        yield values.make_int(target, values.any_int(w.random))
    for target in TUPLES + LISTS:
        yield line("tuple.pack" if target in TUPLES else "list.new", target, *w.items())
    for target in SETS + FROZENSETS:
        yield line("set.new" if target in SETS else "frozenset.new", target, w.pick(LISTS))
    for target in DICTS:
        yield line("dict.display", target, *w.items())
    for target, part in zip(VIEWS, ["keys", "items", "items"], strict=True):
        yield line("dict." + part, target, w.pick(DICTS))


def random_program(random: Random, theme: str, length: int) -> list[str]:
    actions, weights = list(THEMES[theme]), list(THEMES[theme].values())
    writer = Writer(
        random,
        with_traps=traps in actions or dict_traps in actions,
        with_dicts=whole_dicts in actions or dict_cycles in actions,
    )
    program = list(prologue(writer))
    if twin_numbers in actions:
        # CPython makes temporary ints to compare a float with a long one.
        program.append("values_only")
    while len(program) < length:
        program.extend(random.choices(actions, weights)[0](writer))
    return program
