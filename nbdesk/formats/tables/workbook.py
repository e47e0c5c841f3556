"""Excel and OpenDocument workbooks. Each sheet is a table."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from nbdesk.core.message import HAM, SPAM, Message
from nbdesk.formats import limits
from nbdesk.formats.decoding import clean
from nbdesk.formats.limits import UnreadableError
from nbdesk.formats.options import AmbiguityError
from nbdesk.formats.reading import Reading
from nbdesk.formats.report import Report
from nbdesk.formats.tables import Blocks, names
from nbdesk.formats.tables.rows import read_table

BLOCK_ROWS = 2000
LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')

Sheet = Sequence[Sequence[object]]


def read_workbook(reading: Reading) -> Iterator[list[Message]]:
    sheets = _sheets(reading)
    labels = {name: reading.labeller.of_folder(name) for name in sheets}
    # A lone "spam" sheet is often just named after its file, and holds both kinds.
    paired = {HAM, SPAM} <= set(labels.values())
    # Notes and summaries often share a workbook with the data.
    wanted = [name for name in sheets if len(sheets) > 1 and _holds_messages(reading, sheets[name])]
    if not wanted and not paired:
        wanted = sorted(sheets, key=lambda name: -len(sheets[name]))[:1]
    for name, rows in sheets.items():
        if paired and (label := labels[name]) is not None:
            sheet = replace(reading, folder=(clean(name), label))
            yield from read_table(sheet, _blocks(sheet, rows))
        elif name in wanted:
            yield from read_table(reading, _blocks(reading, rows))
        else:
            reading.report.skip("a sheet with no column of messages", clean(name))


def _sheets(reading: Reading) -> dict[str, Sheet]:
    from python_calamine import CalamineWorkbook

    reading.require_size(limits.DOCUMENT_MEGABYTES)
    try:
        if zipfile.is_zipfile(reading.path):
            _check_size(reading.path)
        with reading.path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        sheets = {name: workbook.get_sheet_by_name(name) for name in workbook.sheet_names}
        return {name: rows for name, sheet in sheets.items() if (rows := sheet.to_python())}
    except (UnreadableError, KeyboardInterrupt):
        raise
    # A panic in the library's Rust code arrives as a BaseException.
    except BaseException as error:
        raise UnreadableError("a damaged or password-protected workbook") from error


def _check_size(path: Path) -> None:
    """A small file can unpack to a huge one, and a sheet takes memory for its empty cells too."""
    megabytes = 4 * limits.DOCUMENT_MEGABYTES
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > megabytes << 20:
            raise UnreadableError(f"larger than {megabytes} MB unpacked")
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = LAST_CELL.search(member.read(4096))
            if corner:
                width = reduce(lambda number, letter: number * 26 + letter - 64, corner[1], 0)
                if width * int(corner[2]) > limits.SHEET_CELLS:
                    raise UnreadableError(f"spread over more than {limits.SHEET_CELLS:,} cells")


def _holds_messages(reading: Reading, rows: Sheet) -> bool:
    trial = replace(reading, report=Report(questions={}))
    try:
        next(read_table(trial, _blocks(trial, rows[:BLOCK_ROWS])), None)
    except AmbiguityError:
        return False
    columns = trial.report.columns
    if columns is None:
        return False
    labelled = any(found.label in (HAM, SPAM) for found in trial.report.label_values.values())
    named = reading.options.text_column or names.mentions(columns.names[columns.text], names.TEXT)
    return bool(named) or (labelled and columns.text != columns.label and len(rows) > 4)


def _blocks(reading: Reading, rows: Sheet) -> Blocks:
    for start in range(0, len(rows), BLOCK_ROWS):
        reading.reach(start / len(rows))
        yield [list(map(_text, row)) for row in rows[start : start + BLOCK_ROWS]]


def _text(cell: object) -> str:
    """A cell as the spreadsheet shows it: the number 1 is stored as 1.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).replace("\0", "")
