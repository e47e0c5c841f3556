"""The mbox format: messages one after another, each below a `From ` line."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from nbdesk.formats import limits
from nbdesk.formats.mail.mime import USUAL_HEADERS

# Not every program escapes a "From " in a body, so a separator must also look like one: the usual
# date and then any header, or else a time or at most one word and then a header that only mail has.
SEPARATOR = re.compile(
    rb"\nFrom (?:[^\n]{0,300}[a-z] +\d\d? +\d\d?:\d\d[^\n]{0,60}\n(?=>From |[!-9;-~]{1,100}:)"
    rb"|(?:[^\n]{0,300}\d:\d\d[^\n]{0,60}|[^\s]{0,300} ?\r?)\n(?=>From |(?i:%b):))" % USUAL_HEADERS
)
SEPARATOR_LENGTH = 512
ESCAPED_FROM = re.compile(rb"\n>(?=>*From )")
ESCAPABLE_FROM = re.compile(rb"\n(>*From )")
DEFAULT_SEPARATOR = b"From MAILER-DAEMON Thu Jan  1 00:00:00 1970\n"
BLOCK_SIZE = 1 << 20


def entries(file: BinaryIO) -> Iterator[tuple[int, bytes | None]]:
    """The offset and bytes of each message, `From ` line included; None for one too large."""
    buffer = bytearray()
    offset = 0  # Of the message at the start of the buffer.
    dropped = 0  # Bytes of that message that were let go, because it is too large.
    searched = 0
    while block := file.read(BLOCK_SIZE):
        buffer += block
        start = 0
        for end in [match.start() + 1 for match in SEPARATOR.finditer(buffer, searched)]:
            length = dropped + end - start
            yield offset, bytes(buffer[start:end]) if length <= limits.MESSAGE_SIZE else None
            offset, start, dropped = offset + length, end, 0
        del buffer[:start]
        if dropped + len(buffer) > limits.MESSAGE_SIZE + SEPARATOR_LENGTH:
            dropped += len(buffer) - SEPARATOR_LENGTH
            del buffer[:-SEPARATOR_LENGTH]
        searched = max(len(buffer) - SEPARATOR_LENGTH, 0)
    yield offset, bytes(buffer) if dropped + len(buffer) <= limits.MESSAGE_SIZE else None


def unescaped(entry: bytes) -> bytes:
    return ESCAPED_FROM.sub(b"\n", entry)


def as_entry(raw: bytes, *, escaped: bool) -> bytes:
    """A message ready to append to an mbox. `escaped` says that it comes from one."""
    raw = raw.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    if not raw.startswith(b"From "):
        raw = DEFAULT_SEPARATOR + raw
    raw = raw.replace(b"\nFrom ", b"\n>From ") if escaped else ESCAPABLE_FROM.sub(rb"\n>\1", raw)
    if escaped and raw.endswith((b"\n\n", b"\n\r\n")):
        return raw
    return raw + (b"\n" if raw.endswith(b"\n") else b"\n\n")
