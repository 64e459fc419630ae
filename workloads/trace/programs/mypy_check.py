"""Type-check the three bundled programs with mypy. Used for the accuracy table, and not bundled."""

import os
from pathlib import Path

from mypy import api  # type: ignore[import-not-found, unused-ignore]


def main() -> None:
    names = ("ast_compile.py", "groupby_churn.py", "puzzle_search.py")
    paths = [str(Path(__file__).with_name(name)) for name in names]
    print(api.run(["--strict", "--config-file=", "--cache-dir", os.devnull, *paths])[0], end="")


if __name__ == "__main__":
    main()
