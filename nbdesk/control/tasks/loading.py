"""Bringing messages into the working store, from sources and from model files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nbdesk.control.rows import Rows, Stored
from nbdesk.control.worker import Progress, stage
from nbdesk.core.arrays import Mask
from nbdesk.core.counts import count
from nbdesk.core.message import Message
from nbdesk.formats import model_file, sources
from nbdesk.formats.model_parts import Saved
from nbdesk.formats.options import ReadOptions
from nbdesk.formats.report import Report
from nbdesk.formats.store import Store, addresses_in
from nbdesk.formats.tables.cells import column_names, numbered

Source = tuple[Path, ReadOptions]


class Imported(NamedTuple):
    rows: Rows
    field_names: list[str]
    columns: list[str]
    """What the messages would be exported under."""
    report: Report
    known: Mask
    """Which of the messages the table has already."""


class Opened(NamedTuple):
    saved: Saved
    rows: Rows
    stamp: tuple[int, ...]


def import_sources(
    progress: Progress, chosen: Sequence[Source], table: Stored, segment: int
) -> Imported:
    share = 0.3 if table.rows.size else 0.0
    # A text counts as known only as often as the table has it.
    had = Counter(map(_identity, table.messages(stage(progress, 0, share))))
    report = Report()
    fields: dict[str, str] = {}
    layouts: dict[tuple[str, ...], None] = {}
    known = bytearray()

    def batches() -> Iterator[list[Message]]:
        for index, (path, options) in enumerate(chosen):
            for batch in sources.read(path, options, report):
                stage(progress, share, 1)((index + report.fraction) / len(chosen))
                for message in batch:
                    fields.update(message.fields)
                    known.append(bool(had) and _take(had, _identity(message)))
                    if options.keep_cells:
                        layouts[tuple(column_names(message))] = None
                yield batch

    rows = _store(table.folder, segment, batches())
    columns = dict.fromkeys(column for names in layouts for column in numbered(names))
    names = [name for name, _ in columns]
    return Imported(rows, list(fields), names, report, np.frombuffer(known, np.bool_))


def open_model(progress: Progress, path: Path, folder: Path, segment: int) -> Opened:
    stamp = model_file.stamp(path)
    saved = model_file.load(path)
    expected, share = max(saved.model.learned.messages.sum(), 1), 1.0 if saved.rich else 0.3

    def batches() -> Iterator[list[Message]]:
        read = 0
        for batch in model_file.read_messages(path):
            read += len(batch)
            progress(share * min(read / expected, 1))
            yield batch

    rows = _store(folder, segment, batches())
    if not saved.rich and not saved.frozen:
        # The window shows all four methods side by side, so it needs every kind of feature.
        counts = count(Stored(folder, rows).batches(stage(progress, share, 1)), rich=True)
        saved = Saved(replace(saved.model, learned=counts), rich=True, weights_lag=True)
    return Opened(saved, rows, stamp)


def _store(folder: Path, segment: int, batches: Iterable[list[Message]]) -> Rows:
    labels: list[int] = []
    with closing(Store(folder)) as store:
        for batch in batches:
            store.append(segment, batch)
            labels += [message.label for message in batch]
    return Rows(addresses_in(segment, len(labels)), np.array(labels, dtype=np.int8))


def _identity(message: Message) -> int:
    return hash((message.text, message.headers))


def _take(had: Counter[int], identity: int) -> bool:
    if had[identity] <= 0:
        return False
    had[identity] -= 1
    return True
