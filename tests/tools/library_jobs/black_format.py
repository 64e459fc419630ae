"""Formats two modules of the standard library with Black."""

import configparser
import textwrap
from pathlib import Path

import black

for module in (configparser, textwrap):
    print(len(black.format_str(Path(module.__file__).read_text(), mode=black.Mode())))
