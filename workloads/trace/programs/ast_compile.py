"""Parse standard library modules, index their names and compile them; the trees are then dropped.

Usage: ast_compile.py [SCALE], where 1 is 40 modules, and 8 of them again with optimisation.
"""

import ast
import math
import os
import sys
from collections import Counter
from types import CodeType

type Index = Counter[tuple[str, str, str]]

MODULES = (
    "argparse ast calendar codecs configparser dataclasses difflib dis doctest enum ftplib "
    "functools gettext imaplib inspect ipaddress locale mailbox optparse pdb pickle pickletools "
    "platform plistlib pydoc shutil smtplib socket ssl statistics subprocess tarfile tempfile "
    "threading traceback turtle typing _pydecimal _pydatetime _pyio"
)


def parse(module: str) -> ast.Module:
    with open(os.path.join(os.path.dirname(os.__file__), module + ".py"), encoding="utf-8") as file:
        return ast.parse(file.read(), module)


def build(modules: list[str], optimize: int, index: Index) -> list[CodeType]:
    trees = {module: parse(module) for module in modules}
    compiled = []
    for module, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                index[module, node.id, type(node.ctx).__name__] += 1
        compiled.append(compile(tree, module, "exec", optimize=optimize))
    return compiled


def main(scale: float) -> tuple[Index, list[CodeType]]:
    modules = MODULES.split()
    modules = modules[: math.ceil(len(modules) * scale)]
    index: Index = Counter()
    compiled = build(modules, 0, index) + build(modules[: len(modules) // 5], 2, index)
    print(len(index), "uses of names in", len(compiled), "modules")
    return index, compiled


if __name__ == "__main__":
    survivors = main(float(sys.argv[1]) if len(sys.argv) > 1 else 1)
