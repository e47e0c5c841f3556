"""Weka's ARFF. A row ends at its line, even if a quote is left open."""

import re
from collections.abc import Iterator

from nbdesk.core.message import Message
from nbdesk.formats.limits import UnreadableError
from nbdesk.formats.reading import Reading
from nbdesk.formats.tables import Blocks, Row
from nbdesk.formats.tables.rows import read_table

ATTRIBUTE = re.compile(r"""@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""", re.IGNORECASE)
# A quote closes a value only before a comma or the end, so an unescaped apostrophe is text.
VALUE = re.compile(r"""\s*+(?:(['"])((?>(?:\\.|(?!\1\s*+(?:,|$)).)*))\1\s*|([^,]*))(,|$)""")
ESCAPE = re.compile(r"\\(.)")
ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(reading: Reading) -> Iterator[list[Message]]:
    return read_table(reading, _blocks(reading), named=True, separator=",")


def _blocks(reading: Reading) -> Blocks:
    attributes: Row = []
    in_data = False
    with reading.text() as file:
        while lines := reading.lines(file):
            rows = []
            for line in map(str.strip, lines):
                if not line or line.startswith("%"):
                    continue
                if in_data and line.startswith("{"):
                    raise UnreadableError("sparse ARFF, which holds counts and no messages")
                if in_data:
                    rows.append(_row(line, len(attributes)))
                elif attribute := ATTRIBUTE.match(line):
                    attributes.append("".join(attribute.groups("")))
                elif line.lower().startswith("@data") and attributes:
                    in_data = True
                    rows.append(attributes)
            yield rows
    if not in_data:
        raise UnreadableError("ARFF without its @attribute and @data lines")


def _row(line: str, width: int) -> Row:
    row: Row = []
    at = 0
    while value := VALUE.match(line, at):
        quote, quoted, bare, comma = value.groups()
        if not quote and bare.startswith(("'", '"')):
            # The quote is never closed: the value takes all that the later columns leave.
            rest = line[value.start(3) + 1 :].rsplit(",", max(width - len(row) - 1, 0))
            return [*row, _unescaped(rest[0]), *(cell.strip(" '\"") for cell in rest[1:])]
        row.append(_unescaped(quoted) if quote else "" if bare.strip() == "?" else bare.strip())
        if not comma:
            break
        at = value.end()
    return row


def _unescaped(text: str) -> str:
    return ESCAPE.sub(lambda escape: ESCAPED.get(escape[1], escape[1]), text)
