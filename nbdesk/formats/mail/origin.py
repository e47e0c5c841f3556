"""Where a mail's bytes lie, so that it can be copied whole long after it was read.

An origin reads `kind:offset:length:checksum:path`. The path is in JSON, which can spell any.
"""

import json
import zlib
from pathlib import Path

MBOX = "mbox"
SINGLE = "mail"
OUTLOOK = "msg"


def place_of(path: Path) -> str:
    return json.dumps(str(path.absolute()))


def origin_of(kind: str, place: str, offset: int, raw: bytes) -> str:
    return f"{kind}:{offset}:{len(raw)}:{zlib.crc32(raw)}:{place}"


def path_of(origin: str) -> Path:
    return Path(json.loads(origin.split(":", 4)[4]))


def fetch(origin: str) -> tuple[str, bytes] | None:
    """The kind of file and the message's bytes in it, or None if they are no longer there."""
    try:
        kind, offset, length, _, place = origin.split(":", 4)
        path = path_of(origin)
        if not path.is_file() or not 0 <= int(length) <= path.stat().st_size:
            return None
        with path.open("rb") as file:
            file.seek(int(offset))
            raw = file.read(int(length))
    except (OSError, ValueError, TypeError):
        return None
    return (kind, raw) if origin_of(kind, place, int(offset), raw) == origin else None
