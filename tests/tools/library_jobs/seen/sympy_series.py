"""Expands, factors and integrates with SymPy."""

import sympy

x, y, z = sympy.symbols("x y z")
expanded = sympy.expand((x + 2 * y + z + 1) ** 9)
print(len(expanded.args), sympy.factor(sympy.diff(expanded, x)))
print(sympy.series(sympy.exp(sympy.sin(x)), x, 0, 7), sympy.integrate(x**3 * sympy.cos(x), x))
