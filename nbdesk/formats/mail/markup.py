"""What a person would read of an HTML part. Nothing is fetched and nothing is run.

No tree is needed for this, and building one would take longer than all the rest of reading mail.
"""

import re
from html import unescape
from itertools import repeat

# A comment, an element whose content is never shown, or any other tag with its name captured.
TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    r"|(?=[sStT][cCtTiI])(?i:(?:script|style|title)\b"
    r".*?(?:</(?:script|style|title)[^>]*+>|(?=<body)|\Z))"
    r"""|[/!?]?([a-zA-Z\[][a-zA-Z0-9]*+)[^>"]*+(?>(?:"[^"<]*+"[^>"]*+)*)[^>]*+>?)""",
    re.DOTALL,
)
BLOCKS = (
    "address article blockquote br center dd div dt footer form h1 h2 h3 h4 h5 h6 header hr li "
    "ol option p pre section table td th tr ul"
)
# Marks the ends of blocks, since a line break in the source is only a space. No text holds a NUL.
BREAK = "\0"
GAPS = dict.fromkeys(f"{BLOCKS} {BLOCKS.upper()} {BLOCKS.title()}".split(), BREAK)
LINK = re.compile(
    r"""=(?i:(?<=href=)|(?<=href =))\s*["']?\s*((?i:https?://|mailto:|www\.)[^\s"'<>]+)"""
)
ENDLESS_REFERENCE = re.compile(r"&#\d{100,}")


def readable_text(markup: str) -> str:
    """A line for each block. Inline tags leave no gap, so `b<b>ar</b>gain` is one word."""
    pieces = TAG.split(markup)
    pieces[1::2] = map(GAPS.get, pieces[1::2], repeat(""))
    text = " ".join(_unescaped("".join(pieces).replace("&nbsp;", " ")).split())
    return "\n".join(filter(None, map(str.strip, text.split(BREAK))))


def link_addresses(markup: str) -> list[str]:
    # A browser leaves "&copy=1" in an address alone, so only complete references are undone.
    links = dict.fromkeys(LINK.findall(markup))
    return [_unescaped(link) if ";" in link else link for link in links]


def _unescaped(text: str) -> str:
    return unescape(ENDLESS_REFERENCE.sub("", text))
