"""The structure of a mail: its headers and its parts, however damaged.

The `email` package takes several times as long over a mailbox, and the fast parsers refuse the
broken mail that spammers send. Only what a filter needs is decoded here, and never an attachment.
"""

import binascii
import re
from functools import lru_cache
from typing import NamedTuple

from nbdesk.formats import limits
from nbdesk.formats.decoding import clean, decode
from nbdesk.formats.limits import UnreadableError

# What may stand above the headers: a byte order mark, empty lines and mbox separators.
PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\r?\n|>*From (?![ \t]*:)[^\n]*\n)*+")
HEADER_NAME = re.compile(r"[!-9;-~]{1,100}[ \t]*")
FOLD = re.compile(r"\n[ \t]+")
CHARSET = re.compile(rb"charset=\"?([\w-]+)")
ENCODED_WORD = re.compile(r"=\?([^?\s]+)\?([bBqQ])\?([^?]*)\?=(?:\s+(?==\?))?")
NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]")


class Part(NamedTuple):
    """A whole mail or one of its parts. Header names are lower case, and values unfolded."""

    headers: list[tuple[str, str]]
    first: dict[str, str]
    """The first value of each header."""

    body: bytes

    @property
    def content_type(self) -> str:
        kind = self.first.get("content-type", "").partition(";")[0].lower().split()
        return kind[0] if kind and "/" in kind[0] else "text/plain"

    @property
    def filename(self) -> str:
        disposition = self.first.get("content-disposition", "")
        name = _parameter(disposition, "filename") or self.parameter("name")
        return decode_words(name)

    def parameter(self, name: str) -> str:
        return _parameter(self.first.get("content-type", ""), name)

    def content(self) -> bytes:
        encoding = self.first.get("content-transfer-encoding", "").lower()
        if "base64" in encoding:
            return _from_base64(self.body)
        return binascii.a2b_qp(self.body) if "quoted-printable" in encoding else self.body

    def text(self) -> str:
        return decode(self.content(), self.parameter("charset")).replace("\r\n", "\n")

    def children(self) -> list["Part"]:
        """The parts of a multipart. There are none if its boundary never comes."""
        boundary = self.parameter("boundary").encode()
        if not boundary:
            return []
        pieces = (b"\n" + self.body).split(b"\n--" + boundary)
        if len(pieces) > limits.MIME_PARTS:
            raise UnreadableError(f"made of more than {limits.MIME_PARTS:,} parts")
        parts: list[list[bytes]] = []
        for piece in pieces[1:]:
            rest, _, part = piece.partition(b"\n")
            if rest.strip() == b"--":
                break
            if not rest.strip():
                parts.append([part])
            elif parts:
                # An inner boundary that begins with this one.
                parts[-1].append(piece)
        return [split_part((b"\n--" + boundary).join(part)) for part in parts]


def split_mail(raw: bytes) -> Part:
    return split_part(raw[headers_start(raw) :])


def headers_start(raw: bytes) -> int:
    preamble = PREAMBLE.match(raw)
    return preamble.end() if preamble else 0


def headers_end(raw: bytes, start: int = 0) -> int:
    """Where the empty line after the headers begins, or the end if there is none."""
    if raw.startswith((b"\n", b"\r\n"), start):
        return start
    end = raw.find(b"\n\n", start) + 1 or len(raw)
    return raw.find(b"\n\r\n", start, end) + 1 or end


def split_part(raw: bytes) -> Part:
    end = headers_end(raw)
    head, body = raw[:end], raw[raw.find(b"\n", end) + 1 or len(raw) :]
    # Headers should be ASCII. Those that are not are most likely in the body's charset.
    charset = None if head.isascii() else CHARSET.search(head)
    text = decode(head, charset[1].decode() if charset else "").replace("\r", "")
    headers = []
    strays = []
    for line in FOLD.sub(" ", text).split("\n"):
        spelling, colon, value = line.partition(":")
        if colon and (name := _header_name(spelling)):
            headers.append((name, value.strip()))
        elif line and not line.startswith((">From ", "From ")):
            strays.append(line)
    if not headers:
        return Part([], {}, raw)
    if strays and not body:
        # The empty line is missing, so the body was read as headers.
        body = "\n".join(strays).encode()
    return Part(headers, dict(reversed(headers)), body)


@lru_cache(maxsize=4096)
def _header_name(spelling: str) -> str:
    return spelling.rstrip().lower() if HEADER_NAME.fullmatch(spelling) else ""


def decode_words(value: str) -> str:
    """Undo encoded words. Neighbours are joined first, as they may share a character."""
    if "=?" not in value:
        return value
    pieces = ENCODED_WORD.split(value)
    text, pending, pending_charset = [pieces[0]], bytearray(), ""
    for at in range(1, len(pieces), 4):
        charset, encoding, word, following = pieces[at : at + 4]
        charset = charset.partition("*")[0].lower()
        if charset != pending_charset:
            text.append(decode(bytes(pending), pending_charset))
            pending, pending_charset = bytearray(), charset
        data = word.encode()
        pending += _from_base64(data) if encoding in "bB" else binascii.a2b_qp(data, header=True)
        if following:
            text += decode(bytes(pending), charset), following
            pending = bytearray()
    text.append(decode(bytes(pending), pending_charset))
    return " ".join("".join(text).splitlines())


def _from_base64(data: bytes) -> bytes:
    """Decode as much as there is. Mailing lists append plain footers, after an empty line."""
    encoded, _, footer = data.strip().replace(b"\r", b"").partition(b"\n\n")
    if b" " not in footer:
        encoded, footer = encoded + footer, b""
    if encoded.count(b" ") * 12 > len(encoded):
        return data  # Prose, whatever the header says.
    try:
        decoded = binascii.a2b_base64(encoded + b"==")
    except binascii.Error:
        letters = NOT_BASE64.sub(b"", encoded)
        decoded = binascii.a2b_base64(letters[: len(letters) // 4 * 4])
    return decoded + b"\n" + footer if footer else decoded


def _parameter(value: str, name: str) -> str:
    """A parameter of a header such as Content-Type, in one piece or several (RFC 2231)."""
    pieces = _parameter_pattern(name).findall(value)
    if not pieces:
        return ""
    starred = [quoted or bare for star, quoted, bare in pieces if star]
    if not starred:
        return str(pieces[0][1] or pieces[0][2].strip("'"))
    joined = "".join(starred)
    if joined.count("'") < 2:
        return joined
    charset, _, escaped = joined.split("'", 2)
    data = binascii.a2b_qp(escaped.replace("=", "=3D").replace("%", "=").encode())
    return clean(decode(data, charset))


@lru_cache
def _parameter_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf'[;\s]{name}(\*\d*\*?)?\s*=\s*(?:"([^"]*)"?|([^;\s]*))', re.IGNORECASE)
