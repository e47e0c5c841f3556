"""Searches and sorts that must read the messages."""

import numpy as np

from nbdesk.control.rows import Stored
from nbdesk.control.worker import Progress
from nbdesk.core.arrays import Ints, Mask
from nbdesk.core.features import extract
from nbdesk.core.keys import Kind, kind_of
from nbdesk.core.text import fold
from nbdesk.formats.store import PREVIEW, TEXT, WHOLE


def containing(progress: Progress, stored: Stored, query: str) -> Mask:
    """Whether the query is in each message's text or one of its fields, in any letter case."""
    wanted = fold(query)
    messages = stored.messages(progress, TEXT)
    found = (wanted in fold("\n".join([m.text, *m.fields.values()])) for m in messages)
    return np.fromiter(found, np.bool_)


def holding(progress: Progress, stored: Stored, key: int) -> Mask:
    """Whether each message has this feature."""
    rich = kind_of(key) > Kind.FIELD
    holds = np.zeros(stored.rows.size, dtype=np.bool_)
    first = 0
    for batch in stored.batches(progress, WHOLE if rich else TEXT):
        for sort in extract(batch, rich=rich).found:
            holds[first + sort.rows[sort.keys == np.uint64(key)]] = True
        first += len(batch)
    return holds


def alphabetical(progress: Progress, stored: Stored, field: str | None) -> Ints:
    """The order of the messages by their text or by a field. Numbers go by their value."""
    messages = stored.messages(progress, PREVIEW)
    values = [fold(m.text[:100] if field is None else m.field(field)).strip() for m in messages]
    if field is not None:
        values = [value.zfill(20) if value.isdecimal() else value for value in values]
    return np.array(sorted(range(len(values)), key=values.__getitem__), dtype=np.int64)
