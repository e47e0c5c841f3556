"""The options with which a user says how a source is read."""

from dataclasses import dataclass

from nbdesk.core.errors import NbdeskError

# As the column of text, labels or subjects: there is none, whatever the table looks like.
NO_COLUMN = ""


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source.

    Whatever is None or empty is guessed. Columns go by name, or by number from 1.
    """

    text_column: str | None = None
    label_column: str | None = None

    subject_column: str | None = None
    """Put on a line above the text. Guessed only when the text column is."""

    fields: tuple[str, ...] = ()
    """Columns to take as fields. A table without one of them is an error."""

    optional_fields: tuple[str, ...] = ()
    """Columns to take as fields where a table has them."""

    spam_labels: tuple[str, ...] = ()
    """Label values, folder names and Gmail labels that mean spam. Likewise the next two."""

    ham_labels: tuple[str, ...] = ()
    blank_labels: tuple[str, ...] = ()

    label: int | None = None
    """The label of every message, whatever the source says."""

    read_apart: tuple[str, ...] = ()
    """Paths of other sources. A folder is read without those that lie inside it."""

    ignore_labels: bool = False
    """Leave every message unlabelled, and ask nothing about labels."""

    encoding: str | None = None

    header: bool | None = None
    """Whether a table's first row names its columns."""

    split: str | None = None
    """How a text file is divided: into `table` rows, into `lines`, or not at all (`whole`)."""

    date_order: str | None = None
    """Whether 03/04/2026 in a table or a chat is `dmy` or `mdy`. `ymd` is for 26/03/14."""

    keep_cells: bool = False
    """Keep what writing a message out again needs: a row's cells, the bytes of piped mail."""

    attached: bool = False
    """Read the mails that are attached to each mail, in its place."""

    @property
    def named_columns(self) -> list[str]:
        """The columns that the user chose for the text, the label or a field."""
        chosen = (self.text_column, self.label_column, *self.fields, *self.optional_fields)
        return list(filter(None, chosen))


class AmbiguityError(NbdeskError):
    """A question that only the user can answer. `option` is the ReadOptions field that does."""

    def __init__(self, question: str, option: str) -> None:
        super().__init__(question, option)
        self.option = option

    def __str__(self) -> str:
        return str(self.args[0])
