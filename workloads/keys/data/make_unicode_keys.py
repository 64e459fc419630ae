"""Prints unicode.keys, the default input of the keys workloads.

python3.14 make_unicode_keys.py > unicode.keys
"""

import sys
import unicodedata

Key = tuple[str, str, str, tuple[int, ...]]

HEADER = """\
# A key for each character that has a decomposition in the Unicode Character Database {version}:
# (case-folded NFKC text, general category, first word of its name, NFKD code points).
# Styled forms of one letter give equal keys, as they would in a search index.
# Copyright (c) Unicode, Inc.; see unicode.LICENSE. Written by make_unicode_keys.py."""


def key_of(character: str) -> Key:
    return (
        unicodedata.normalize("NFKC", character).casefold(),
        unicodedata.category(character),
        unicodedata.name(character).split()[0],
        tuple(map(ord, unicodedata.normalize("NFKD", character))),
    )


def main() -> None:
    print(HEADER.format(version=unicodedata.unidata_version))
    for character in map(chr, range(sys.maxunicode + 1)):
        # Hangul syllables decompose by a formula, and would outnumber the rest two to one.
        is_syllable = "\uac00" <= character <= "\ud7a3"
        if unicodedata.decomposition(character) and not is_syllable:
            print(ascii(key_of(character)))


if __name__ == "__main__":
    main()
