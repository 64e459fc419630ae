"""Print `executable;include folder;version` if objbench can build against this interpreter."""

import platform
import sys
import sysconfig
from pathlib import Path


def main() -> int:
    include = sysconfig.get_path("include")
    usable = (
        platform.python_implementation() == "CPython"
        and sys.version_info[:2] == (3, 14)
        and not sysconfig.get_config_var("Py_GIL_DISABLED")
        and Path(include, "Python.h").exists()
    )
    if usable:
        print(sys.executable, include, platform.python_version(), sep=";")
    return 0 if usable else 1


if __name__ == "__main__":
    sys.exit(main())
