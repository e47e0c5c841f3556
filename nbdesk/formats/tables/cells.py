"""A message as a row again, under the columns that it came with."""

from collections.abc import Sequence

from nbdesk.core.message import DOMAIN, HOUR, SENDER, Message

# A message, its verdict and its P(spam).
Judged = tuple[Message, int, float]


def column_names(message: Message) -> list[str]:
    """The columns of the message's table, or else its text and fields."""
    if message.columns:
        return list(message.columns)
    mail_fields = (SENDER, DOMAIN, HOUR) if message.origin else ()
    return list(dict.fromkeys(["text", *mail_fields, *message.fields]))


def numbered(names: Sequence[str]) -> list[tuple[str, int]]:
    """A name may occur twice in one table, so a column is a name and which occurrence it is."""
    return [(name, names[:index].count(name)) for index, name in enumerate(names)]


def cells_under(columns: Sequence[str], message: Message) -> Sequence[str]:
    if tuple(columns) == tuple(message.columns):
        return message.cells
    if message.columns:
        known = dict(zip(message.columns, message.cells, strict=True))
    else:
        known = {**message.fields, "text": message.text}
    return [known.get(name, "") for name in columns]
