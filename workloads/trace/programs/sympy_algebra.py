"""Expand, factor, integrate and invert with SymPy. Used for the accuracy table, and not bundled."""

import sympy  # type: ignore[import-not-found, import-untyped, unused-ignore]


def main() -> list[object]:
    x, y, z = sympy.symbols("x y z")
    expanded = sympy.expand((x + y + z + 1) ** 14)
    results = [
        expanded,
        sympy.factor(sympy.expand((x + y + 1) ** 5 * (x - z) ** 3)),
        sympy.integrate(x**2 * sympy.sin(x) * sympy.exp(x), x),
        sympy.Matrix(3, 3, lambda row, column: x ** (row * column) + y * row).inv(),
    ]
    print(len(expanded.args), "terms")
    return results


if __name__ == "__main__":
    survivors = main()
