"""Differentiates and evaluates formulas, as trees of small objects and many calls"""

import random
from dataclasses import dataclass

MODULUS = 1_000_003


class Formula:
    def slope(self) -> "Formula":
        raise NotImplementedError

    def at(self, x: int) -> int:
        raise NotImplementedError


@dataclass(frozen=True)
class Power(Formula):
    factor: int
    exponent: int

    def slope(self) -> Formula:
        return Power(self.factor * self.exponent, max(self.exponent - 1, 0))

    def at(self, x: int) -> int:
        return self.factor * pow(x, self.exponent, MODULUS)


@dataclass(frozen=True)
class Sum(Formula):
    terms: tuple[Formula, ...]

    def slope(self) -> Formula:
        return add([term.slope() for term in self.terms])

    def at(self, x: int) -> int:
        return sum(term.at(x) for term in self.terms) % MODULUS


@dataclass(frozen=True)
class Product(Formula):
    left: Formula
    right: Formula

    def slope(self) -> Formula:
        left, right = self.left, self.right
        return add([multiply(left.slope(), right), multiply(left, right.slope())])

    def at(self, x: int) -> int:
        return self.left.at(x) * self.right.at(x) % MODULUS


def is_zero(formula: Formula) -> bool:
    return isinstance(formula, Power) and formula.factor == 0


def add(terms: list[Formula]) -> Formula:
    kept = tuple(term for term in terms if not is_zero(term))
    return Sum(kept) if len(kept) > 1 else kept[0] if kept else Power(0, 0)


def multiply(left: Formula, right: Formula) -> Formula:
    return Power(0, 0) if is_zero(left) or is_zero(right) else Product(left, right)


def invent(chance: random.Random, depth: int) -> Formula:
    if depth == 0:
        return Power(chance.randrange(1, 999), chance.randrange(5))
    left, right = invent(chance, depth - 1), invent(chance, depth - 1)
    return multiply(left, right) if chance.random() < 0.5 else add([left, right])


def main() -> None:
    chance = random.Random(7)
    slopes = [invent(chance, 4).slope().slope().slope() for _ in range(200)]
    print(len(set(slopes)), sum(slope.at(12345) for slope in slopes))


if __name__ == "__main__":
    main()
