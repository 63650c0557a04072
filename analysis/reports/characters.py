"""Characters that a terminal, a font or a typesetter cannot show."""

import re

# Control codes would drive a terminal or break XML, and direction overrides would reorder a table's row.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def code_points(text: str) -> str:
    """
    >>> code_points("中文")
    '[U+4E2D U+6587]'
    """
    return "[" + " ".join(f"U+{ord(character):04X}" for character in text) + "]"


def printable(text: str) -> str:
    r"""
    >>> printable("a\tb\x1b[2J")
    'a b[U+001B][2J'
    """
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else code_points(found[0]), text)
