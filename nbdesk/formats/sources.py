"""Read any file or folder as messages."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import HAM, SPAM, Message, in_batches
from nbdesk.core.parallel import Mapper
from nbdesk.formats import folders, limits
from nbdesk.formats.decoding import clean, named_encoding
from nbdesk.formats.files import archives, disk
from nbdesk.formats.files.archives import Nesting
from nbdesk.formats.files.tree import File, Oddity, spooled
from nbdesk.formats.folders import Entry
from nbdesk.formats.labels import Labeller
from nbdesk.formats.limits import ArchiveError, NoMessageError, UnreadableError
from nbdesk.formats.mail.readers import parsed
from nbdesk.formats.options import AmbiguityError, ReadOptions
from nbdesk.formats.reading import NO_FOLDER, Found, Reading, Unparsed
from nbdesk.formats.recognising.by_bytes import MODEL, recognise
from nbdesk.formats.report import Report

STANDARD_INPUT = Path("standard input")
# The fraction of a source that comes before a file, and the file's own.
Span = tuple[float, float]

ROWS = 100
TEXT_LENGTH = 5000


def read(
    path: Path, options: ReadOptions, report: Report, each: Mapper = map
) -> Iterator[list[Message]]:
    """Yield a source's messages in its own order, a batch at a time, and fill in `report`.

    Raises AmbiguityError when an option must settle something, and NbdeskError when the source
    cannot be read. Either may come after some batches. A bad file in a folder is only skipped.
    Mail is parsed through `each`.
    """
    with _accounted(path, options, report):
        source = _Source(options, report)
        found = disk.look_up(path)
        if isinstance(found, Oddity):
            raise UnreadableError(found.reason)
        if isinstance(found, File):
            yield from source.messages(source.alone(found), each)
        else:
            entries = folders.walk(found, path.resolve(), source.labeller, report)
            entries = folders.without_sources(entries, path, options.read_apart)
            batches = in_batches(source.folder(entries, (0.0, 1.0), Nesting()))
            yield from source.messages(batches, each)


def read_stream(
    stream: IO[bytes], options: ReadOptions, report: Report, *, one_mail: bool = False
) -> Iterator[list[Message]]:
    """Like `read`, for standard input. `one_mail` says that it is not a mailbox."""
    with _accounted(STANDARD_INPUT, options, report), spooled(stream, STANDARD_INPUT) as file:
        source = _Source(options, report)
        yield from source.messages(source.alone(file, one_mail=one_mail), map)


@contextmanager
def _accounted(path: Path, options: ReadOptions, report: Report) -> Iterator[None]:
    if options.encoding and not named_encoding(options.encoding):
        raise AmbiguityError(f"There is no encoding called “{options.encoding}”.", "encoding")
    report.fraction = 0.0
    read, skipped = report.read, report.skipped.copy()
    try:
        yield
        for reason in (limits.TOO_LONG, limits.TOO_LONG_A_LINE):
            if report.read == read and report.skipped[reason] > skipped[reason]:
                raise UnreadableError(reason)
    except UnreadableError as error:
        raise NbdeskError(f"Cannot read {path}: it is {error}.") from error
    except OSError as error:
        raise NbdeskError(f"Cannot read {path}: {error.strerror or error}.") from error
    report.fraction = 1.0


@dataclass
class Preview:
    """Small enough to send between processes, whatever the size of the source."""

    report: Report = field(default_factory=lambda: Report(questions={}))
    rows: list[Message] = field(default_factory=list)
    """The first messages, with their text cut short."""

    counts: Counter[int] = field(default_factory=Counter)
    """The messages that were read, by label."""

    complete: bool = False
    """Whether the counts cover the whole source."""

    error: str = ""

    def add(self, batch: list[Message]) -> None:
        self.counts.update(message.label for message in batch)
        self.rows += (
            Message(_start(m.text), m.label, m.fields, details=m.details, copies=m.copies)
            for m in batch[: ROWS - len(self.rows)]
        )


def _start(text: str) -> str:
    return text[:TEXT_LENGTH] + "…" if len(text) > TEXT_LENGTH else text


def preview(path: Path, options: ReadOptions, seconds: float = 1.0) -> Preview:
    """Read for about `seconds`. Errors and ambiguities are part of the result."""
    found = Preview()
    deadline = time.monotonic() + seconds
    try:
        for batch in read(path, options, found.report):
            found.add(batch)
            if time.monotonic() > deadline:
                return found
    except NbdeskError as error:
        found.error = str(error)
    found.complete = True
    return found


def preview_task(_progress: object, path: Path, options: ReadOptions, seconds: float) -> Preview:
    """`preview` as a background job calls it."""
    return preview(path, options, seconds)


def _within_limit(
    reading: Reading, batch: Sequence[Message | Unparsed]
) -> Sequence[Message | Unparsed]:
    kept = [m for m in batch if isinstance(m, Unparsed) or len(m.text) <= limits.LONGEST_TEXT]
    if len(kept) < len(batch):
        reading.report.fail(limits.TOO_LONG, reading.name, len(batch) - len(kept))
    return kept


class _Source:
    def __init__(self, options: ReadOptions, report: Report) -> None:
        self.options = options
        self.report = report
        self.labeller = Labeller(options)

    def messages(self, found: Found, each: Mapper) -> Iterator[list[Message]]:
        for batch in parsed(filter(None, found), each):
            self.report.read += len(batch)
            yield batch

    def alone(self, file: File, *, one_mail: bool = False) -> Found:
        return self._read(Entry(file, NO_FOLDER, "", one_mail), None, Nesting())

    def folder(
        self, entries: list[Entry], span: Span, around: Nesting
    ) -> Iterator[Message | Unparsed]:
        report, fixed = self.report, self.labeller.fixed
        for folder in dict.fromkeys(entry.folder for entry in entries if entry.folder.name):
            if fixed is None:
                # A preview that stops early can still show how every folder is labelled.
                report.tally(folder.name, folder.meaning, "", count=0, folder=True)
            elif {fixed, folder.meaning} == {SPAM, HAM}:
                label = "spam" if fixed == SPAM else "ham"
                report.note(f"The folder “{folder.name}” is taken as {label}, against its name.")
        done, share = span[0], span[1] / (sum(entry.file.size for entry in entries) or 1)
        for entry in entries:
            try:
                batches = self._read(entry, (done, entry.file.size * share), around)
                yield from chain.from_iterable(batches)
            except (UnreadableError, OSError) as error:
                if around.depth and isinstance(error, ArchiveError):
                    raise
                # Whatever lies among a Maildir's mails was one, however it looks now.
                if entry.one_mail and entry.file.size and isinstance(error, NoMessageError):
                    error = UnreadableError(error)
                report.refuse(error, clean(entry.file.path.name))
            done += entry.file.size * share
            report.fraction = done

    def _read(self, entry: Entry, span: Span | None, around: Nesting) -> Found:
        """Read one file, packed or not. `span` is None if it is the whole source."""
        file = entry.file.with_head()
        if archives.is_packed(file.head):
            return self._read_packed(entry._replace(file=file), span, around)
        return self._read_plain(file, entry, span)

    def _read_plain(self, file: File, entry: Entry, span: Span | None) -> Found:
        _, folder, within, one_mail, slack_users = entry
        reading = Reading(
            file, self.options, self.report, self.labeller, folder, span, within, one_mail
        )
        found = recognise(reading)
        self.report.formats[found.name] += 1
        if slack_users and found.name == "JSON":
            from nbdesk.formats.tables.json_rows import read_json

            batches: Found = read_json(reading, slack_users)
        else:
            batches = found.read(reading)
        return batches if found is MODEL else map(partial(_within_limit, reading), batches)

    def _read_packed(self, entry: Entry, span: Span | None, around: Nesting) -> Found:
        with archives.unpacked(entry.file, around) as (held, nesting):
            if isinstance(held, File):
                yield from self._read_plain(held, entry, span)
                return
            entries = folders.walk_archive(held, entry, self.labeller, self.report)
            if span is None and list(map(type, held.children.values())) == [File] and entries:
                yield from self._read(entries[0], None, nesting)
            else:
                yield from in_batches(self.folder(entries, span or (0.0, 1.0), nesting))
