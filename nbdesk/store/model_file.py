"""The model file, which is the one truth for the window, the commands and every other process."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nbdesk.core.arrays import Ints, indices_among
from nbdesk.core.bayes.counts import Counts
from nbdesk.core.bayes.model import Model
from nbdesk.core.errors import NbdeskError
from nbdesk.core.features.sets import NEWEST_SET, FeatureSet
from nbdesk.core.features.words import carried_over
from nbdesk.core.identity import identities
from nbdesk.core.settings import Settings
from nbdesk.store import cache, messages
from nbdesk.store.database import ChangedError, Database, giving_way, require
from nbdesk.store.header import (
    Cached,
    ModelHeader,
    read_header,
    read_settings,
    write_header,
    write_settings,
)
from nbdesk.store.messages import MessageStore
from nbdesk.store.rows import DELETED, MessageQuery, Rows, read_blocks, with_blocks, write_rows
from nbdesk.store.snapshot import Snapshot


class ModelState(NamedTuple):
    """All that the user decides, at one revision."""

    header: ModelHeader
    settings: Settings
    rows: Rows


class Transaction:
    """One change to the table and the settings. `state` follows what has been done so far."""

    def __init__(self, connection: sqlite3.Connection, state: ModelState) -> None:
        self.connection, self.state = connection, state
        self.revision = state.header.revision + 1

    def set_rows(self, ids: Ints, rows: Rows, *, undoing: bool = False) -> Rows:
        """Put `rows` at `ids`, and return what was there. When `undoing`, they keep their dates."""
        if not len(ids):
            return rows
        if not undoing:
            rows = rows._replace(revisions=np.full(rows.size, self.revision, np.int32))
        table, before = self.state.rows.swapped(ids, rows)
        write_rows(self.connection, table, ids, self.revision)
        self.state = self.state._replace(rows=table)
        self._note_changes(np.count_nonzero(rows.differing(before)), size=table.size)
        return before

    def set_settings(self, settings: Settings) -> None:
        if settings != (before := self.state.settings):
            write_settings(self.connection, settings)
            self.state = self.state._replace(settings=settings)
            matters = settings.for_fitting() != before.for_fitting()
            self._note_changes(matters, settings_revision=self.revision)

    def set_header(self, **values: Any) -> None:
        self.state = self.state._replace(header=replace(self.state.header, **values))

    def _note_changes(self, number: Any, **values: Any) -> None:
        changes = self.state.header.changes + int(number)
        self.set_header(revision=self.revision, changes=changes, **values)


class ModelFile(NamedTuple):
    """It holds no connection, so any thread may use it, and a worker can be sent it."""

    database: Database
    feature_sets: Mapping[int, FeatureSet] = {NEWEST_SET.number: NEWEST_SET}
    """Those that its counts may have been made with."""

    @property
    def path(self) -> Path:
        return self.database.path

    def header(self) -> ModelHeader:
        with self.database.reading() as connection:
            return read_header(connection)

    def settings(self) -> Settings:
        with self.database.reading() as connection:
            return read_settings(connection)

    def state(self, known: ModelState | None = None, *, wait: bool = True) -> ModelState:
        """Only what has changed since `known` is read, and the rest stays the same objects.

        Raises ChangedError if another model, or an older copy, has taken the file's place.
        """
        with self.database._replace(waits=wait).reading() as connection:
            return self._state(connection, known)

    @contextmanager
    def changing(
        self, known: ModelState | None = None, attached: Path | None = None
    ) -> Iterator[Transaction]:
        """All that is done in the block reaches the disk, or none of it does."""
        with self.database.writing(attached) as connection:
            with self.database.checking():
                state = self._state(connection, known)
            change = Transaction(connection, state)
            yield change
            if change.state.header != state.header:
                write_header(connection, change.state.header)

    def set_header(self, model_id: int, **values: Any) -> None:
        with self.database.writing() as connection:
            write_header(connection, replace(self._header_of(connection, model_id), **values))

    def snapshot(self, *, spelled: bool = True) -> Snapshot:
        """The table with the cached model. Unless `spelled`, that serves only to give verdicts."""
        with self.database.reading() as connection:
            header, settings = read_header(connection), read_settings(connection)
            blocks = read_blocks(connection, 0)
            # Spellings settle which words a limit on their number keeps.
            skipped = () if spelled or settings.max_words is not None else cache.SPELLINGS
            generations = header.counts.generation, header.weights.generation
            arrays = cache.read_arrays(connection, generations, skipped)
        # Decoded only now, because an edit cannot commit while anyone reads.
        with self.database.checking():
            rows = with_blocks(Rows.empty(), blocks)
            require(rows.size == header.size)
            feature_set = self.feature_sets[header.feature_set]
            counts = cache.counts_from(arrays, header.learned, feature_set, spelled=not skipped)
            counted = cache.counted_from(arrays)
            require(counted.size <= rows.size)
            weights = cache.weights_from(arrays) if header.weights.generation else None
            held = cache.held_from(arrays) if header.frozen else rows.held()
        model, store = Model(counts, settings, weights, held), self.store(header)
        fitted = header.weights.changes
        return Snapshot(store, header, rows, counted, model, header.all_kinds, fitted)

    def current(self, *, spelled: bool = True, all_kinds: bool = False) -> Snapshot:
        """A snapshot whose counts include every change so far."""
        while True:
            snapshot = self.snapshot(spelled=spelled)
            try:
                return snapshot.recounted(all_kinds=all_kinds)
            except ChangedError:
                before, now = snapshot.header, self.header()
                if (now.model_id, now.purges) == (before.model_id, before.purges):
                    raise

    def store(self, header: ModelHeader, workspace: Path | None = None) -> MessageStore:
        return MessageStore(self.database, header.model_id, workspace)

    # Whoever calls the rest holds the refit lock.

    def write_cache(self, snapshot: Snapshot, *, with_counts: bool) -> ModelHeader:
        """Store a snapshot's weights, and its counts if asked. Returns the header after that.

        The arrays go in piece by piece, and take the place of the old ones in one step.
        """
        model_id, model = snapshot.header.model_id, snapshot.model
        self._sweep(model_id)
        before = self.header()
        last = max(before.counts.generation, before.weights.generation)
        pieces, values = cache_of(snapshot, last + 1, with_counts=with_counts)
        for piece in giving_way(pieces):
            with self.database.writing() as connection:
                self._header_of(connection, model_id)
                connection.execute("INSERT INTO cache VALUES (?, ?, ?, ?)", piece)
        with self.changing(ModelState(snapshot.header, model.settings, snapshot.rows)) as change:
            if with_counts and model.learned.feature_set.number != before.feature_set:
                settings = read_settings(change.connection)
                change.state = change.state._replace(settings=settings)
                changes = change.state.header.changes
                change.set_settings(replace(settings, edits=carried_over(settings.edits)))
                change.set_header(changes=changes)
            change.set_header(**values)
        self._sweep(model_id)
        return change.state.header

    def purge(self, counted: Rows, forgotten: Ints | None = None) -> None:
        """Erase the messages that no row holds and that the cache, made from `counted`, lacks.

        While a window may yet undo, only those with a `forgotten` identity go.
        """
        if forgotten is None and self.header().is_being_edited():
            return
        state = self.state()
        ids = self.store(state.header).addresses_but(_in_use(state.rows, counted))
        if forgotten is not None and state.header.is_being_edited():
            ids = self._with_identities(state.header, ids, forgotten)
        if not len(ids):
            return
        with self.changing(state) as change:
            header, _, rows = change.state
            if forgotten is None and header.is_being_edited():
                return
            ids = ids[~np.isin(ids, _in_use(rows, counted))]
            messages.delete(change.connection, ids)
            # An identity is a hash, by which a guess at the message could be confirmed.
            gone = np.flatnonzero((rows.labels == DELETED) & np.isin(rows.addresses, ids))
            zeros = np.zeros(len(gone), np.int64)
            blanked = rows.at(gone)._replace(identities=zeros, senders=zeros)
            change.set_rows(gone, blanked, undoing=True)
            change.set_header(purges=header.purges + 1)

    def _with_identities(self, header: ModelHeader, ids: Ints, wanted: Ints) -> Ints:
        rows = Rows._make(np.zeros(len(ids), array.dtype) for array in Rows.empty())
        batches = MessageQuery(self.store(header), rows._replace(addresses=ids)).batches()
        return ids[indices_among(np.concatenate([ids[:0], *map(identities, batches)]), wanted)]

    def _sweep(self, model_id: int) -> None:
        """Delete the pieces of the cache that the header does not name."""
        for _ in giving_way(count()):
            with self.database.writing() as connection:
                header = self._header_of(connection, model_id)
                stale = connection.execute(
                    "SELECT rowid, length(data) FROM cache WHERE generation NOT IN (?, ?)",
                    (header.counts.generation, header.weights.generation),
                ).fetchall()
                size = 0
                while stale and size < cache.PIECE_BYTES:
                    row, length = stale.pop()
                    connection.execute("DELETE FROM cache WHERE rowid = ?", (row,))
                    size += length
            if not stale:
                return

    def _header_of(self, connection: sqlite3.Connection, model_id: int) -> ModelHeader:
        with self.database.checking():
            header = read_header(connection)
        if header.model_id != model_id:
            raise self._replaced()
        return header

    def _replaced(self) -> NbdeskError:
        return ChangedError(f"{self.path} has been replaced by another model.")

    def _state(self, connection: sqlite3.Connection, known: ModelState | None) -> ModelState:
        header = read_header(connection)
        if known is None:
            settings = read_settings(connection)
            rows = with_blocks(Rows.empty(), read_blocks(connection, 0))
        else:
            before, settings, rows = known
            went_back = header.revision < before.revision or header.size < before.size
            if header.model_id != before.model_id or went_back:
                raise self._replaced()
            if header.settings_revision != before.settings_revision:
                settings = read_settings(connection)
            if header.revision != before.revision:
                rows = with_blocks(rows, read_blocks(connection, before.revision))
        require(rows.size == header.size)
        return ModelState(header, settings, rows)


def cache_of(
    snapshot: Snapshot, generation: int, *, with_counts: bool = True
) -> tuple[list[cache.Piece], dict[str, Any]]:
    """The pieces of a snapshot's cache, and the values that the header must have for them."""
    model, header, pieces = snapshot.model, snapshot.header, list[cache.Piece]()
    counts: Counts = model.learned
    weights = model.weights
    values: dict[str, Any] = {"weights": Cached(generation + 1 if weights else 0, snapshot.fitted)}
    if with_counts:
        counts = counts.compacted()
        arrays = dict(cache.counts_to_arrays(counts, snapshot.counted))
        if header.frozen:
            arrays |= {"held_identities": model.held.identities, "held_labels": model.held.labels}
        pieces += cache.pieces_of(generation, arrays)
        lag = np.count_nonzero(snapshot.rows.differing(snapshot.counted))
        values |= {
            "counts": Cached(generation, header.changes - int(lag)),
            "learned": tuple(counts.messages.tolist()),
            "all_kinds": snapshot.all_kinds,
            "feature_set": counts.feature_set.number,
        }
    if weights:
        if with_counts and snapshot.fitted != header.changes:
            # The key of a feature that was unlearned would let a deleted word be guessed.
            kept = np.isin(weights.keys, counts.keys, assume_unique=True)
            weights = weights._replace(keys=weights.keys[kept], own=weights.own[kept])
        pieces += cache.pieces_of(generation + 1, cache.weights_to_arrays(weights))
    return pieces, values


def _in_use(rows: Rows, counted: Rows) -> Ints:
    return np.append(rows.addresses[rows.labels != DELETED], counted.addresses[counted.labels >= 0])
