"""Tokenizes and parses Python modules, and indexes their calls"""

import ast
import io
import random
import tokenize
from collections import Counter, defaultdict

NOUNS = "order invoice customer route parcel ledger ticket sensor".split()
VERBS = "load check merge price format send".split()
FUNCTION = '''
def {name}(items, limit={limit}, *, strict=False):
    """Goes through each {noun}, up to a limit."""
    found = {{}}
    for index, {noun} in enumerate(items):
        if {noun}.size > limit and not strict:
            found[{noun}.key] = [{callee}(part, index * {limit}) for part in {noun}.parts]
        elif index % 3 == 0:
            raise ValueError("bad {noun}: " + repr({noun}))  # never in production
    return sorted(found.items(), key=lambda pair: (len(pair[1]), pair[0]))
'''


def write_module(chance: random.Random) -> str:
    def name() -> str:
        return f"{chance.choice(VERBS)}_{chance.choice(NOUNS)}_{chance.randrange(40)}"

    return "".join(
        FUNCTION.format(
            name=name(), callee=name(), noun=chance.choice(NOUNS), limit=chance.randrange(999)
        )
        for _ in range(chance.randrange(4, 20))
    )


class CallIndex(ast.NodeVisitor):
    def __init__(self) -> None:
        self.function = ""
        self.callers: defaultdict[str, set[tuple[str, int]]] = defaultdict(set)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self.function = node.name
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        if isinstance(node.func, ast.Name):
            self.callers[node.func.id].add((self.function, node.lineno))
        self.generic_visit(node)


def main() -> None:
    chance = random.Random(1)
    sources = [write_module(chance) for _ in range(30)]
    names: Counter[str] = Counter()
    for source in sources:
        tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
        names.update(token.string for token in tokens if token.type == tokenize.NAME)
    trees = [ast.parse(source) for source in sources]
    index = CallIndex()
    for tree in trees:
        index.visit(tree)
    compiled = [compile(tree, "module", "exec") for tree in trees]
    print(names.most_common(5), len(compiled))
    print(len(index.callers), sum(len(callers) for callers in index.callers.values()))


if __name__ == "__main__":
    main()
