"""A message, as every layer passes it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

# Labels and verdicts. HAM and SPAM also index every per-class array.
HAM = 0
SPAM = 1
UNSURE = 2
UNLABELLED = -1

LABEL_NAMES = {HAM: "ham", SPAM: "spam", UNLABELLED: None}
VERDICT_NAMES = ("ham", "spam", "unsure")

# The fields that mail and text-message backups come with.
SENDER = "sender"
DOMAIN = "domain"
HOUR = "hour"

BATCH_SIZE = 400_000


class Message(NamedTuple):
    """One text to learn from or to classify."""

    text: str
    """What a person would read. For mail: the subject, a line break, then the readable body."""

    label: int = UNLABELLED

    fields: Mapping[str, str] = {}
    """Categorical values by field name. An empty value is left out. Never changed in place."""

    headers: str = ""
    """Mail only: a `name: value` line for each header that may be learned from."""

    markup: str = ""
    """Mail only: the source of its HTML parts."""

    origin: str = ""
    """Mail only: where the whole message can be copied from, in the formats' own notation."""

    columns: Sequence[str] = ()
    """Tables only: the names of all the source's columns. A model file does not keep them."""

    cells: Sequence[str] = ()
    """Tables only: this row's value in each of `columns`."""

    def field(self, name: str) -> str:
        """The value of a field, whose name may differ in letter case. Empty if it has none."""
        wanted = name.casefold()
        return next((value for key, value in self.fields.items() if key.casefold() == wanted), "")

    def with_fields(self, values: Mapping[str, str]) -> "Message":
        """With these values in place of those of the same names. An empty one removes a field."""
        names = {name.casefold() for name in values}
        kept = {name: value for name, value in self.fields.items() if name.casefold() not in names}
        return self._replace(fields=kept | {name: v for name, v in values.items() if v})

    @property
    def size(self) -> int:
        """The characters to learn from, and a few for the cost of even an empty message."""
        return len(self.text) + len(self.headers) + len(self.markup) + 16


def in_batches(messages: Iterable[Message]) -> Iterator[list[Message]]:
    """Lists of about the size at which the engine's arrays stay in the processor's cache."""
    batch: list[Message] = []
    size = 0
    for message in messages:
        batch.append(message)
        size += message.size
        if size >= BATCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
