"""Tables: one reader a format for their rows, then one way from rows to messages."""

from collections.abc import Iterator

# Rows of cells, a list at a time. Rows may be empty, and may differ in length.
Row = list[str]
Blocks = Iterator[list[Row]]
