"""The files that hold mail: mbox, one message a file, Apple's .emlx and Outlook's .msg."""

import re
from collections.abc import Iterator
from dataclasses import replace

from nbdesk.core.message import Message, in_batches
from nbdesk.formats import limits
from nbdesk.formats.limits import UnreadableError
from nbdesk.formats.mail import mbox, origin
from nbdesk.formats.mail.mime import decode_words, split_mail
from nbdesk.formats.mail.parse import message_of
from nbdesk.formats.reading import Reading

# Thunderbird leaves deleted mail in the file, with this bit set in X-Mozilla-Status.
EXPUNGED = 0x0008
GMAIL_LABEL = re.compile(r' ?"[^"]*"|[^,]+')
HEXADECIMAL = re.compile(r"[0-9a-fA-F]{1,8}")


def read_mbox(reading: Reading) -> Iterator[list[Message]]:
    label = reading.labeller.of_folder(reading.name)
    if label is not None:
        reading = replace(reading, folder=(reading.name, label))
    return in_batches(_mbox_messages(reading))


def _mbox_messages(reading: Reading) -> Iterator[Message]:
    place = origin.place_of(reading.path)
    with reading.path.open("rb") as file:
        for number, (offset, entry) in enumerate(mbox.entries(file), 1):
            if entry == b"":
                return
            reading.reach(offset / reading.size)
            try:
                if entry is None:
                    raise UnreadableError(limits.TOO_LARGE)
                where = origin.origin_of(origin.MBOX, place, offset, entry)
                yield _message(reading, mbox.unescaped(entry), where)
            except UnreadableError as error:
                reading.report.skip(str(error), f"message {number} of {reading.name}")


def read_single(reading: Reading) -> Iterator[list[Message]]:
    raw = _whole(reading)
    yield [_message(reading, raw, _origin(reading, origin.SINGLE, 0, raw))]


def read_emlx(reading: Reading) -> Iterator[list[Message]]:
    """The first line gives the length of the message, which a property list follows."""
    length, _, rest = _whole(reading).partition(b"\n")
    raw = rest[: int(length)]
    yield [_message(reading, raw, _origin(reading, origin.SINGLE, len(length) + 1, raw))]


def read_outlook(reading: Reading) -> Iterator[list[Message]]:
    from nbdesk.formats.mail.outlook import as_mail

    data = _whole(reading)
    yield [_message(reading, as_mail(data), _origin(reading, origin.OUTLOOK, 0, data))]


def _whole(reading: Reading) -> bytes:
    reading.require_size(limits.MESSAGE_MEGABYTES)
    return reading.path.read_bytes()


def _origin(reading: Reading, kind: str, offset: int, raw: bytes) -> str:
    return origin.origin_of(kind, origin.place_of(reading.path), offset, raw)


def _message(reading: Reading, raw: bytes, where: str) -> Message:
    mail = split_mail(raw)
    status = mail.first.get("x-mozilla-status", "").strip()
    if status and HEXADECIMAL.fullmatch(status) and int(status, 16) & EXPUNGED:
        raise UnreadableError("mail that was deleted in Thunderbird")
    if mail.first.get("subject", "").endswith("FOLDER INTERNAL DATA") and "x-imap" in mail.first:
        raise UnreadableError("a mail program's own record")
    gmail = mail.first.get("x-gmail-labels")
    folder = None if gmail is None else reading.labeller.of_gmail(_gmail_labels(gmail))
    return reading.labelled(message_of(mail, where), folder)


def _gmail_labels(header: str) -> list[str]:
    """A label that holds a comma stands in quotes."""
    return GMAIL_LABEL.findall(decode_words(header))
