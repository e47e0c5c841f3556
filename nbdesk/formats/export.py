"""Messages and verdicts as tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from nbdesk.core.message import LABEL_NAMES, VERDICT_NAMES, Message
from nbdesk.formats.mail.verdict_header import with_verdict_header
from nbdesk.formats.sorting import SortReport, existing_outputs, sort_into
from nbdesk.formats.tables.cells import Judged, cells_under, column_names
from nbdesk.formats.tables.names import FIELD_PREFIX
from nbdesk.formats.tables.writing import write_table

__all__ = [
    "SortReport",
    "column_names",
    "existing_outputs",
    "export_messages",
    "export_verdicts",
    "sort_into",
    "with_verdict_header",
    "write_table",
]


def export_messages(path: Path, messages: Iterable[Message], field_names: Sequence[str]) -> None:
    """Write a table that reads back as the same text, labels and fields, with no options."""
    header = ["text", "label", *(FIELD_PREFIX + name for name in field_names)]
    rows = (
        [message.text, LABEL_NAMES[message.label], *map(message.fields.get, field_names)]
        for message in messages
    )
    write_table(path, header, rows)


def export_verdicts(path: Path, judged: Iterable[Judged], columns: Sequence[str]) -> None:
    """Write each message under `columns`, followed by its verdict and its P(spam)."""
    added = [f"nbdesk_{name}" if name in columns else name for name in ("verdict", "p_spam")]
    rows = (
        [*cells_under(columns, message), VERDICT_NAMES[verdict], float(p_spam)]
        for message, verdict, p_spam in judged
    )
    write_table(path, [*columns, *added], rows)
