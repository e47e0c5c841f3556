"""Reading any file or folder as messages."""

import codecs
import stat
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import Message, in_batches
from nbdesk.formats import folders
from nbdesk.formats.labels import Labeller
from nbdesk.formats.limits import UnreadableError
from nbdesk.formats.options import AmbiguityError, ReadOptions
from nbdesk.formats.preview import Preview
from nbdesk.formats.reading import Reading
from nbdesk.formats.recognise import recognise
from nbdesk.formats.report import Report


def read(path: Path, options: ReadOptions, report: Report) -> Iterator[list[Message]]:
    """The messages of a source in its own order, a batch at a time, accounted for in `report`.

    Raises AmbiguityError when an option must settle something, and NbdeskError when the source
    cannot be read. Either may come after some batches. A bad file in a folder is only skipped.
    """
    _check_encoding(options.encoding)
    labeller = Labeller(options)
    report.fraction = 0.0
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            batches = in_batches(_folder_messages(path, options, report, labeller))
        elif stat.S_ISREG(status.st_mode):
            batches = _read_file(Reading(path, status.st_size, options, report, labeller))
        else:
            raise UnreadableError("not an ordinary file or a folder")
        for batch in filter(None, batches):
            report.read += len(batch)
            yield batch
    except UnreadableError as error:
        raise NbdeskError(f"Cannot read {path}: it is {error}.") from error
    except OSError as error:
        raise NbdeskError(f"Cannot read {path}: {error.strerror or error}.") from error
    report.fraction = 1.0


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


def _check_encoding(encoding: str | None) -> None:
    try:
        if encoding:
            "".encode(codecs.lookup(encoding).name)
    except (LookupError, ValueError) as error:
        raise AmbiguityError(f"There is no encoding called “{encoding}”.", "encoding") from error


def _read_file(reading: Reading) -> Iterator[list[Message]]:
    found = recognise(reading)
    reading.report.formats[found.name] += 1
    return found.read(reading)


def _folder_messages(
    root: Path, options: ReadOptions, report: Report, labeller: Labeller
) -> Iterator[Message]:
    entries = folders.walk(root, labeller, report)
    # A preview that stops early can still show how every folder is labelled.
    for name, label in dict.fromkeys(entry.folder for entry in entries):
        if name and labeller.fixed is None:
            report.tally(name, label, "", count=0)
    total = sum(entry.size for entry in entries) or 1
    done = 0
    for path, size, folder in entries:
        span = (done / total, size / total)
        reading = Reading(path, size, options, report, labeller, folder, span)
        try:
            yield from chain.from_iterable(_read_file(reading))
        except UnreadableError as error:
            report.skip(str(error), reading.name)
        except OSError as error:
            report.skip(f"not readable ({error.strerror})", reading.name)
        done += size
        report.fraction = done / total
