"""One file being read: what every reader is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TextIO

from nbdesk.core.message import BATCH_SIZE, UNLABELLED, Message
from nbdesk.formats import limits
from nbdesk.formats.decoding import clean, file_encoding, split_lines
from nbdesk.formats.labels import Labeller
from nbdesk.formats.limits import UnreadableError
from nbdesk.formats.options import AmbiguityError, ReadOptions
from nbdesk.formats.report import Report

# The name of the folder or mailbox that labels a message, and the label that it gives.
Folder = tuple[str, int]
NO_FOLDER: Folder = ("", UNLABELLED)


@dataclass
class Reading:
    path: Path
    size: int
    options: ReadOptions
    report: Report
    labeller: Labeller
    folder: Folder = NO_FOLDER

    span: tuple[float, float] | None = None
    """For a file in a folder: the fraction of the folder before it, and its own."""

    @property
    def alone(self) -> bool:
        return self.span is None

    @property
    def name(self) -> str:
        return clean(self.path.name)

    @cached_property
    def encoding(self) -> str:
        encoding = self.options.encoding or file_encoding(self.path)
        if encoding is None:
            raise UnreadableError("not text, a table or mail")
        self.report.encoding = encoding
        if not self.options.encoding and not encoding.lower().startswith("utf"):
            self.report.note(
                f"{self.name} is not Unicode; its encoding was guessed to be {encoding}."
                if self.alone
                else "Some files are not Unicode; their encodings were guessed."
            )
        return encoding

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """The file as text, with its line ends untouched and no byte order mark."""
        errors = "strict" if self.options.encoding else "replace"
        try:
            with self.path.open(encoding=self.encoding, errors=errors, newline="") as file:
                if file.read(1) != "\ufeff":
                    file.seek(0)
                yield file
        except UnicodeError as error:
            question = f"{self.path} is not in the encoding {self.encoding}."
            raise AmbiguityError(question, "encoding") from error

    def lines(self, file: TextIO, size: int = BATCH_SIZE) -> list[str]:
        """The next whole lines, of about `size` characters in all. Empty at the end."""
        block = file.read(size)
        rest = file.readline(limits.MESSAGE_SIZE)
        if len(rest) == limits.MESSAGE_SIZE:
            self.report.skip(limits.TOO_LARGE, f"a line of {self.name}")
            while rest and rest[-1] not in "\r\n":
                rest = file.readline(size)
            block, rest = block[: block.rfind("\n") + 1], "\n"
        self.advance(file.buffer)
        return split_lines((block + rest).replace("\0", ""))

    def advance(self, file: BinaryIO) -> None:
        self.reach(file.tell() / max(self.size, 1))

    def reach(self, fraction: float) -> None:
        """Tell how much of this file has been read."""
        before, share = self.span or (0.0, 1.0)
        self.report.fraction = before + share * min(fraction, 1.0)

    def require_size(self, megabytes: int) -> None:
        if self.size > megabytes << 20:
            raise UnreadableError(f"larger than {megabytes} MB")

    def labelled(self, message: Message, folder: Folder | None = None) -> Message:
        """The message with the label that its folder gives, unless the user has fixed one."""
        label = self.labeller.fixed
        if label is None:
            name, label = folder or self.folder
            if name:
                self.report.tally(name, label, message.text)
        return Message(message[0], label, *message[2:])
