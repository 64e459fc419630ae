"""Makes a gated command import its own side's copy of the project.

OBJBENCH_ROOTS holds lines: that copy, and then the other places where the project lies, such as
the working tree. Every Python loads this, so it imports nothing that start-up has not.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

OWN, *ELSEWHERE = os.environ.get("OBJBENCH_ROOTS", "").split("\n")
real_folders: dict[str, str] = {}


def is_below(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder + "/")


def own_version(real_path: str) -> str | None:
    for root in ELSEWHERE:
        if is_below(real_path, root) and not is_below(real_path, OWN):
            inner = real_path[len(root) :]
            is_installed = "-packages/" in inner + "/" or any(
                prefix != root and is_below(prefix, root) and is_below(real_path, prefix)
                for prefix in (sys.prefix, sys.base_prefix)
            )
            if not is_installed and os.path.exists(OWN + inner):
                return OWN + inner
    return None


def real_file(path: str) -> str:
    if os.path.islink(path):
        return os.path.realpath(path)
    folder, name = os.path.split(path)
    if folder not in real_folders:
        real_folders[folder] = os.path.realpath(folder)
    return real_folders[folder] + "/" + name


def built_in_place(name: str, path: Sequence[str]) -> ModuleSpec | None:
    """What an editable install left in the working tree, and no commit has.

    The gate sees such an extension being loaded, and gives no verdict if it may be stale.
    """
    folders = [root + at[len(OWN) :] for at in path if is_below(at, OWN) for root in ELSEWHERE]
    if not folders:
        return None
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec(name, folders)
    is_built = spec and ((spec.origin or "").endswith(".so") or "version" in name.split(".")[-1])
    return spec if is_built else None


class OwnCopyFinder:
    """Asks the other finders, and swaps what they find, however they came to find it."""

    asking: set[str] = set()  # noqa: RUF012

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # Another finder may ask all finders in its turn.
        if name in cls.asking:
            return None
        cls.asking.add(name)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            specs = (each.find_spec(name, path, target) for each in finders[finders.index(cls) :])
            spec = next(filter(None, specs), None)
        finally:
            cls.asking.discard(name)
        if spec is None:
            return built_in_place(name, path or ())
        own = own_version(real_file(spec.origin)) if spec.has_location and spec.origin else None
        if own:
            from importlib.util import spec_from_file_location

            spec = spec_from_file_location(name, own)
        if spec and name in ("_pytest", "pyperf._runner") and "OBJBENCH_TURNS" in os.environ:
            import objbench_turns

            objbench_turns.adapt(spec)
        return spec


def run_hidden_sitecustomize() -> None:
    ours = sys.modules.pop(__name__)
    here = os.path.dirname(__file__)
    place = sys.path.index(here)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.path.insert(place, here)
        sys.modules.setdefault(__name__, ours)


try:
    run_hidden_sitecustomize()
finally:
    for entry in sys.path[:]:
        own_entry = own_version(os.path.realpath(entry))
        if own_entry and own_entry not in sys.path and os.path.isabs(entry):
            sys.path.insert(sys.path.index(entry), own_entry)
    sys.meta_path.insert(0, OwnCopyFinder)
