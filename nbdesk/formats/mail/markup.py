"""What a person would read of an HTML part. Nothing is fetched and nothing is run."""

import re
from html import unescape

HIDDEN = ["script", "style", "title", "template"]
BLOCKS = (
    "address,article,blockquote,br,center,dd,div,dt,footer,form,h1,h2,h3,h4,h5,h6,header,hr,li,"
    "ol,option,p,pre,section,table,td,th,tr,ul"
)
# Marks the ends of blocks, since a line break in the source is only a space.
BREAK = "\u2029"
LINK = re.compile(r"""=(?<=[hH][rR][eE][fF]=)\s*["']?\s*((?:https?://|mailto:|www\.)[^\s"'<>]+)""")
# Building a tree takes time in proportion to the square of its depth.
TAG_LIMIT = 20_000


def readable_text(markup: str) -> str:
    """A line for each block. Inline tags leave no gap, so `b<b>ar</b>gain` is one word."""
    from selectolax.lexbor import LexborHTMLParser

    if markup.count("<") > TAG_LIMIT:
        markup = "<".join(markup.split("<", TAG_LIMIT)[:-1])
    tree = LexborHTMLParser(markup)
    tree.strip_tags(HIDDEN)
    for block in tree.css(BLOCKS):
        block.insert_before(BREAK)
        block.insert_after(BREAK)
    text = tree.root.text() if tree.root else ""
    lines = (" ".join(line.split()) for line in text.split(BREAK))
    return "\n".join(filter(None, lines))


def link_addresses(markup: str) -> list[str]:
    # A browser leaves "&copy=1" in an address alone, so only complete references are undone.
    links = dict.fromkeys(LINK.findall(markup))
    return [unescape(link) if ";" in link else link for link in links]
