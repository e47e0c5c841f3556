"""The account of an import: what was read, what was skipped and why, and what was guessed."""

from collections import Counter
from dataclasses import dataclass, field

from nbdesk.core.message import LABEL_NAMES, UNLABELLED
from nbdesk.formats.options import AmbiguityError

EXAMPLES = 3
EXAMPLE_LENGTH = 200


@dataclass
class LabelValue:
    """A cell's value, a folder's name or a Gmail label, and the label that it was given."""

    label: int | None
    """None when the value could not be placed."""

    count: int = 0
    example: str = ""


@dataclass(frozen=True)
class Columns:
    """The names of a table's columns, and by index which of them serves as what."""

    names: tuple[str, ...]
    header: bool
    text: int
    subject: int | None
    label: int | None
    fields: tuple[int, ...]


@dataclass
class Report:
    """Filled in while sources are read. One report can serve several."""

    read: int = 0
    fraction: float = 0.0
    """How far into the current source reading has come, from 0 to 1."""

    skipped: Counter[str] = field(default_factory=Counter)
    places: dict[str, list[str]] = field(default_factory=dict)
    """The first few files or messages that were skipped for each reason."""

    notes: list[str] = field(default_factory=list)
    label_values: dict[str, LabelValue] = field(default_factory=dict)

    formats: Counter[str] = field(default_factory=Counter)
    encoding: str | None = None
    """Of the last text file. Mail and workbooks declare their own."""

    columns: Columns | None = None

    mirrors: tuple[str, ...] = ()
    """The chosen fields that only repeat the label."""

    questions: dict[str, AmbiguityError] | None = None
    """When this is a dictionary, ambiguities gather here by option and reading goes on."""

    def skip(self, reason: str, place: str = "", count: int = 1) -> None:
        """Record that something was left out. `reason` completes "it is ..."."""
        self.skipped[reason] += count
        places = self.places.setdefault(reason, [])
        if place and place not in places and len(places) < EXAMPLES:
            places.append(place)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def ask(self, question: str, option: str) -> None:
        ambiguity = AmbiguityError(question, option)
        if self.questions is None:
            raise ambiguity
        self.questions.setdefault(option, ambiguity)

    def tally(self, value: str, label: int | None, example: str, count: int = 1) -> None:
        """Record that `count` messages took their label from `value`."""
        found = self.label_values.get(value)
        if found is None or not found.count:
            self.label_values[value] = LabelValue(label, count, example[:EXAMPLE_LENGTH])
        else:
            found.count += count

    def lines(self) -> list[str]:
        """The report as sentences, the total first."""
        lines = [f"Read {self.read:,} message{'' if self.read == 1 else 's'}."]
        mapping = [
            f"“{value}” as {LABEL_NAMES[found.label]} ({found.count:,})"
            for value, found in self.label_values.items()
            if found.count and found.label is not None and found.label != UNLABELLED
        ]
        if mapping:
            lines.append(f"Took {shortlist(mapping)}{self._label_column()}.")
        return lines + self.remarks()

    def _label_column(self) -> str:
        columns = self.columns
        if columns is None or columns.label is None or self.formats.total() > 1:
            return ""
        return f", from the column “{columns.names[columns.label]}”" if columns.header else ""

    def remarks(self) -> list[str]:
        """What was skipped, guessed or suspicious."""
        lines = [
            f"The field “{name}” mirrors the label: a model would learn that and little else."
            for name in self.mirrors
        ]
        for reason, count in self.skipped.items():
            places = ", ".join(self.places[reason])
            lines.append(f"Skipped {count:,}: {reason}{f' ({places})' if places else ''}.")
        return lines + self.notes


def shortlist(items: list[str], most: int = 8) -> str:
    """The items with commas between them, and a count in place of any beyond `most`."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
