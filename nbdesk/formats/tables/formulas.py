"""An apostrophe before a cell keeps a spreadsheet from running it, and reading takes it off."""

import re

FORMULA = re.compile(r"'*[=+\-@\t\r]")
FIRST_CHARACTERS = frozenset("'=+-@\t\r")
GUARD = re.compile(r"'[=+\-@\t\r]")


def guarded(cell: str) -> str:
    return "'" + cell if cell[:1] in FIRST_CHARACTERS and FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell
