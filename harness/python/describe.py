"""Print the facts that objbench needs about this interpreter, a `name=value` on each line.

It judges nothing, and runs on releases that are too old as well, so that they can be named.
"""

from __future__ import annotations

import hashlib
import os
import sys
import sysconfig


def setting(name: str) -> str:
    return str(sysconfig.get_config_var(name) or "")


def header_folders() -> list[str]:
    """Python.h is in the first. A build tree keeps pyconfig.h apart from the sources."""
    in_tree = sysconfig.is_python_build()
    main = os.path.join(setting("srcdir"), "Include") if in_tree else sysconfig.get_path("include")
    folders = [main, os.path.dirname(sysconfig.get_config_h_filename())]
    return list(dict.fromkeys(os.path.realpath(folder) for folder in folders))


def abi(folders: list[str]) -> str:
    """A digest of the headers, since a patch to CPython may move any field of its internals."""
    main = folders[0]
    headers = [
        os.path.join(folder, name)
        for folder, _, names in sorted(os.walk(main))
        for name in sorted(names)
        if name.endswith(".h") and name != "pyconfig.h"
    ]
    # Debian's pyconfig.h only includes the one for the architecture.
    root, release = os.path.split(main)
    for folder in (folders[-1], os.path.join(root, setting("MULTIARCH"), release)):
        headers.append(os.path.join(folder, "pyconfig.h"))
    digest = hashlib.sha256(setting("SOABI").encode())
    for header in filter(os.path.exists, headers):
        with open(header, "rb") as file:
            digest.update(file.read())
    return digest.hexdigest()[:24]


def shared_library() -> str:
    with open("/proc/self/maps", errors="surrogateescape") as maps:
        return next((line[line.index("/") : -1] for line in maps if "/libpython3" in line), "")


def build() -> str:
    """What tells this build from another of its version."""
    options = setting("CONFIG_ARGS")
    traits = {
        "free-threaded": bool(setting("Py_GIL_DISABLED")),
        "debug": hasattr(sys, "gettotalrefcount"),
        "PGO": "--enable-optimizations" in options,
        "LTO": "--with-lto" in options and "--with-lto=no" not in options,
        "shared": bool(shared_library()),
        "static": not shared_library(),
        "uninstalled": sysconfig.is_python_build(),
    }
    revision_and_compiler = " ".join(sys.version[max(0, sys.version.find("(")) :].split())
    return ", ".join(name for name, holds in traits.items() if holds) + " " + revision_and_compiler


def stamp() -> str:
    """It changes when the interpreter does, which a build tree's executable need not show."""
    file = os.stat(sys.executable)
    return "" if sysconfig.is_python_build() else f"{file.st_ino} {int(file.st_mtime)}"


def main() -> None:
    folders = header_folders()
    needed = [(0, "Python.h"), (0, "internal/pycore_runtime.h"), (-1, "pyconfig.h")]
    has_headers = all(os.path.exists(os.path.join(folders[at], name)) for at, name in needed)
    free_threaded = bool(setting("Py_GIL_DISABLED"))
    facts = {
        "implementation": sys.implementation.name,
        "executable": sys.executable,
        "stamp": stamp(),
        "version": sys.version.split()[0].strip(),
        "full_version": sys.version.replace("\n", " "),
        "minor": sys.version_info[1],
        "build": build(),
        "abi_flags": sys.abiflags,
        "free_threaded": int(free_threaded),
        "debug": int(hasattr(sys, "gettotalrefcount")),
        "pymalloc": int(bool(setting("WITH_PYMALLOC")) and not free_threaded),
        "mimalloc": int(bool(setting("WITH_MIMALLOC"))),
        "headers": folders[0],
        "config_headers": folders[-1],
        "abi": abi(folders) if has_headers else "",
    }
    lines = "".join(f"{name}={value}\n" for name, value in facts.items())
    sys.stdout.buffer.write(os.fsencode("[python]\n" + lines))


if __name__ == "__main__":
    main()
