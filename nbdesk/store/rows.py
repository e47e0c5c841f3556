"""The training table as a few arrays: for each row, its message's address and its label."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nbdesk.core.arrays import Ints, Mask, indices_among
from nbdesk.core.bayes.held import HeldLabels, is_own
from nbdesk.core.identity import identities, sender_hashes
from nbdesk.core.message import SPAM, UNLABELLED, Message, Provenance, in_batches
from nbdesk.store.database import ChangedError, Database, require
from nbdesk.store.messages import WHOLE, Row, from_row

DELETED = -2
"""A label that marks a row as gone. Its id is never reused, so undo can bring it back."""

_TYPES = ("<i8", "i1", "i1", "?", "<i8", "<i4", "<i8")
_BLOCK = 4096
_FETCHED_TOGETHER = 500


class MessageSource(Protocol):
    @property
    def model(self) -> Database: ...
    def get(self, addresses: Ints, part: str = WHOLE) -> Sequence[Row | None]: ...


class Rows(NamedTuple):
    """A row's id is its index. Never changed in place."""

    addresses: Ints
    labels: Ints
    provenance: Ints
    confirmed: Mask
    identities: Ints
    revisions: Ints
    """The revision of the file that gave the row its value. Undo gives the old one back."""
    senders: Ints
    """For a mail, a hash of its sender's address. Otherwise 0."""

    @classmethod
    def of(cls, messages: Sequence[Message], addresses: Ints | None = None) -> "Rows":
        """The rows of messages that are stored at these addresses, or nowhere yet."""
        return cls(
            np.zeros(len(messages), np.int64) if addresses is None else addresses,
            np.array([message.label for message in messages], np.int8),
            np.array([message.provenance for message in messages], np.int8),
            np.array([message.confirmed for message in messages], np.bool_),
            identities(messages),
            np.zeros(len(messages), np.int32),
            sender_hashes(messages),
        )

    @classmethod
    def empty(cls) -> "Rows":
        return cls._make(np.zeros(0, kind) for kind in _TYPES)

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls._make(map(np.concatenate, zip(cls.empty(), *parts, strict=True)))

    @property
    def size(self) -> int:
        """The number of ids given out, deleted rows included."""
        return len(self.labels)

    def at(self, ids: Ints | Mask | slice) -> "Rows":
        return Rows._make(array[ids] for array in self)

    def present(self) -> Ints:
        return np.flatnonzero(self.labels != DELETED)

    def labelled(self) -> Ints:
        return np.flatnonzero(self.labels >= 0)

    def set_aside(self) -> Mask:
        """Which rows have lost a guessed label, and wait for the user's."""
        waiting: Mask = (self.provenance == Provenance.SET_ASIDE) & (self.labels == UNLABELLED)
        return waiting

    def holding(self, wanted: Ints) -> Ints:
        """The ids of the rows that hold a message with one of these identities."""
        ids = indices_among(self.identities, wanted)
        return ids.compress(self.labels[ids] != DELETED)

    def with_label(self, label: int, provenance: int, *, confirmed: bool = False) -> "Rows":
        return self._replace(
            labels=np.full(self.size, label, np.int8),
            provenance=np.full(self.size, provenance, np.int8),
            confirmed=np.full(self.size, confirmed),
        )

    def with_messages(self, other: "Rows", chosen: Mask | bool = True) -> "Rows":
        """With their own labels, but holding the messages of `other` where chosen."""
        names = "addresses", "identities", "senders"
        return self._replace(
            **{name: np.where(chosen, getattr(other, name), getattr(self, name)) for name in names}
        )

    def deleted(self) -> "Rows":
        return self._replace(labels=np.full(self.size, DELETED, np.int8))

    def own(self) -> Mask:
        """Which labels the user gave or confirmed."""
        return is_own(self.labels, self.provenance, self.confirmed)

    def held(self) -> HeldLabels:
        own = np.flatnonzero(self.own())
        at = slice(None) if len(own) == self.size else own
        typed = self.provenance[at] == Provenance.TYPED
        labels = self.labels[at]
        senders = self.senders[at] * (
            (labels == SPAM) | (self.provenance[at] == Provenance.CORRECTION)
        )
        return HeldLabels(self.identities[at], labels, self.revisions[at], typed, senders)

    def messages(
        self, store: MessageSource, part: str = WHOLE, *, strict: bool = True
    ) -> list[Message]:
        """Unless `strict`, a message that another process has removed meanwhile is blank."""
        found, labels = store.get(self.addresses, part), self.labels.tolist()
        gone = (label for row, label in zip(found, labels, strict=True) if row is None)
        if strict and None in found and any(label != DELETED for label in gone):
            raise ChangedError(f"{store.model.path} is damaged, or was changed while it was read.")
        with store.model.checking():
            labelling = labels, self.provenance.tolist(), self.confirmed.tolist()
            return list(map(from_row, found, *labelling))

    def swapped(self, ids: Ints, values: "Rows") -> tuple["Rows", "Rows"]:
        """These rows with new values at `ids`, and the values that were there.

        Ids beyond the end must follow on from it. Their rows count as deleted until now.
        """
        new, rows = ids >= self.size, self
        if new.any():
            added = values if new.all() else values.at(new)
            absent = added.deleted()._replace(revisions=np.zeros(added.size, np.int32))
            if new.all():
                return Rows.joined([self, added]) if self.size else added, absent
            rows = Rows.joined([self, absent])
        after, before = zip(*map(_swapped, rows, values, [ids] * len(rows)), strict=True)
        return Rows._make(after), Rows._make(before)

    def edited_since(self, earlier: "Rows") -> Ints:
        """The rows of `earlier` that hold another message now."""
        if self.addresses is earlier.addresses:
            return np.zeros(0, dtype=np.int64)
        return np.flatnonzero(self.addresses[: earlier.size] != earlier.addresses)

    def differing(self, earlier: "Rows") -> Mask:
        """The rows that would be counted otherwise than they were in `earlier`."""
        labels = np.pad(earlier.labels, (0, self.size - earlier.size), constant_values=DELETED)
        differ: Mask = self.labels != labels
        differ[self.edited_since(earlier)] = True
        return differ & ((self.labels >= 0) | (labels >= 0))


class MessageQuery(NamedTuple):
    """Rows and where their messages lie: all that a worker needs to read them."""

    store: MessageSource
    rows: Rows

    def batches(
        self, progress: Callable[[float], None] | None = None, part: str = WHOLE
    ) -> Iterator[list[Message]]:
        def messages() -> Iterator[Message]:
            for start in range(0, self.rows.size, _FETCHED_TOGETHER):
                if progress:
                    progress(start / self.rows.size)
                chunk = slice(start, start + _FETCHED_TOGETHER)
                yield from self.rows.at(chunk).messages(self.store, part)

        return in_batches(messages())

    def messages(
        self, progress: Callable[[float], None] | None = None, part: str = WHOLE
    ) -> Iterator[Message]:
        return chain.from_iterable(self.batches(progress, part))


def write_rows(connection: sqlite3.Connection, rows: Rows, ids: Ints, revision: int) -> None:
    """Write the blocks that hold these ids.

    A block of arrays, and not a record for each row, lets a million rows be read or relabelled
    in a fraction of a second.
    """
    for block in np.flatnonzero(np.bincount(ids // _BLOCK)).tolist():
        arrays = zip(rows.at(slice(block * _BLOCK, (block + 1) * _BLOCK)), _TYPES, strict=True)
        data = b"".join(np.asarray(array, kind).tobytes() for array, kind in arrays)
        # An update of the same size leaves the pages that it does not change alone.
        connection.execute(
            "INSERT INTO labels VALUES (?1, ?2, ?3, ?4)"
            " ON CONFLICT (block) DO UPDATE SET revision = ?2, crc = ?3, data = ?4",
            (block, revision, zlib.crc32(data, block), data),
        )


def read_blocks(connection: sqlite3.Connection, revision: int) -> list[tuple[int, int, bytes]]:
    """The number, checksum and bytes of each block that was written after `revision`."""
    query = "SELECT block, crc, data FROM labels WHERE revision > ? ORDER BY block"
    return connection.execute(query, (revision,)).fetchall()


def with_blocks(known: Rows, stored: list[tuple[int, int, bytes]]) -> Rows:
    """`known`, with the rows of these blocks. For use inside `Database.checking`."""
    ids, blocks = [], []
    for block, crc, data in stored:
        require(zlib.crc32(data, block) == crc)
        blocks.append(_block_from(data))
        ids.append(np.arange(block * _BLOCK, block * _BLOCK + blocks[-1].size))
    if not blocks:
        return known
    at, read = np.concatenate(ids), Rows.joined(blocks)
    require(at[-1] + 1 - known.size <= np.count_nonzero(at >= known.size))
    return known.swapped(at, checked(read))[0]


def checked(rows: Rows) -> Rows:
    """For use inside `Database.checking`."""
    require(len(set(map(len, rows))) == 1 and not (rows.addresses >> 40).any())
    require(((rows.labels >= DELETED) & (rows.labels <= SPAM)).all())
    require(((rows.provenance >= 0) & (rows.provenance < len(Provenance))).all())
    return rows


def _block_from(data: bytes) -> Rows:
    widths = [np.dtype(kind).itemsize for kind in _TYPES]
    size = len(data) // sum(widths)
    require(0 < size <= _BLOCK)
    starts = (size * sum(widths[:at]) for at in range(len(widths)))
    return Rows._make(
        np.frombuffer(data, k, size, at) for k, at in zip(_TYPES, starts, strict=True)
    )


def _swapped(
    array: NDArray[Any], values: NDArray[Any], ids: Ints
) -> tuple[NDArray[Any], NDArray[Any]]:
    """An array that does not change is shared, which spares a million rows a copy."""
    old = array[ids]
    if np.array_equal(old, values):
        return array, values
    array = array.copy()
    array[ids] = values
    return array, old
