"""Rows as spreadsheets put them on the clipboard: tab-separated, and quoted where they must be."""

import re
from collections.abc import Sequence

from nbdesk.core.message import LABEL_NAMES, UNLABELLED, Message
from nbdesk.formats.labels import WORDS, Labeller, normal
from nbdesk.formats.options import ReadOptions
from nbdesk.formats.tables import names
from nbdesk.formats.tables.formulas import unguarded
from nbdesk.formats.tables.writing import csv_lines

# A quote opens a cell only if another closes it at the cell's end. Otherwise it is text.
_CELL = re.compile(r'(?:"((?>(?:[^"]|"")*))"(?=[\t\r\n]|\Z)|([^\t\r\n]*))(\t|\r\n?|\n|\Z)')


def copied(messages: Sequence[Message], field_names: Sequence[str]) -> str:
    rows = [[m.text, LABEL_NAMES[m.label], *map(m.field, field_names)] for m in messages]
    return csv_lines(list(zip(*rows, strict=True)), "\t", "\n")


def pasted(text: str, field_names: Sequence[str]) -> list[Message]:
    """Without a header, columns beside the text and the label fill the table's fields in order."""
    rows = _rows(text)
    if not rows:
        return []
    known = names.TEXT | names.LABEL
    has_header = len(rows) > 1 and any(normal(cell) in known - set(WORDS) for cell in rows[0])
    header = rows.pop(0) if has_header else []
    width = max(map(len, [header, *rows]))
    header += [""] * (width - len(header))
    columns = [[row[at] if at < len(row) else "" for row in rows] for at in range(width)]
    used = [at for at in range(width) if any(columns[at])]

    labeller = Labeller(ReadOptions())
    labels = {at: [labeller.of_value(cell) for cell in columns[at]] for at in used}
    label_at = min(
        (at for at in used if None not in labels[at] and len(used) > 1),
        key=lambda at: WORDS.keys().isdisjoint(map(normal, columns[at])),
        default=None,
    )
    text_at = max(
        (at for at in used if at != label_at),
        key=lambda at: (normal(header[at]) in names.TEXT, " ".join(columns[at]).count(" "), -at),
    )
    spare = iter(field_names)
    fields = {
        at: header[at].removeprefix(names.FIELD_PREFIX) or next(spare, f"column {at + 1}")
        for at in range(width)
        if at not in (label_at, text_at)
    }
    return [
        Message(
            columns[text_at][index],
            UNLABELLED if label_at is None else labels[label_at][index] or 0,
            {name: columns[at][index] for at, name in fields.items() if columns[at][index]},
        )
        for index in range(len(rows))
    ]


def _rows(text: str) -> list[list[str]]:
    rows: list[list[str]] = [[]]
    for quoted, bare, end in _CELL.findall(text):
        rows[-1].append(unguarded(quoted.replace('""', '"') or bare))
        if end != "\t":
            rows.append([])
    return [row for row in rows if any(cell.strip() for cell in row)]
