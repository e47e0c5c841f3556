"""The header that `nbdesk filter --passthrough` adds to a mail."""

import re

from nbdesk.core.message import VERDICT_NAMES
from nbdesk.formats.mail.mime import headers_end

EARLIER = re.compile(rb"^x-nbdesk[ \t]*:.*\n?(?:[ \t].*\n?)*", re.IGNORECASE | re.MULTILINE)
FROM_LINES = re.compile(rb"(?>(?:>?From (?![ \t]*:).*\n)*)(?>(?:[ \t].*\n)*)")


def with_verdict_header(raw: bytes, verdict: int, p_spam: float) -> bytes:
    """`raw` byte for byte, but for one X-Nbdesk header at the top, below any `From ` line."""
    above = FROM_LINES.match(raw)
    start = above.end() if above else 0
    end = headers_end(raw, start)
    newline = b"\r\n" if raw[start : raw.find(b"\n", start) + 1].endswith(b"\r\n") else b"\n"
    # Three decimals must not pass for a certainty.
    shown = min(max(p_spam, 0.001), 0.999) if 0 < p_spam < 1 else p_spam
    header = f"X-Nbdesk: {VERDICT_NAMES[verdict]}; p={shown:.3f}".encode() + newline
    return raw[:start] + header + EARLIER.sub(b"", raw[start:end]) + raw[end:]
