"""A window's edits to the model file, and taking them back without touching anybody else's."""

import pickle
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nbdesk.core.arrays import Ints, Mask, indices_among
from nbdesk.core.features.sets import NEWEST_SET
from nbdesk.core.features.words import carried_over
from nbdesk.core.progress import Progress, stage
from nbdesk.core.settings import Settings
from nbdesk.store import messages
from nbdesk.store.database import giving_way
from nbdesk.store.header import merged
from nbdesk.store.messages import DROPPED, IN_MODEL, MessageStore, segments_of
from nbdesk.store.model_file import ModelFile, ModelState, Transaction
from nbdesk.store.rows import DELETED, Rows
from nbdesk.tasks.refit import refit

_NEW_ROW = -1
_COPIED_AT_ONCE = 4000
_DISCARDED = "discarded-by-others"


class Delta(NamedTuple):
    """New values for some rows, and a change of settings. Applying one returns its inverse."""

    ids: Ints
    rows: Rows
    expected: Ints
    """The revision that each row must still have. Any other means that someone has changed it."""
    since: int
    """Changes after this revision came later than the edit, and win over it."""
    old: Settings
    new: Settings
    feature_set: int
    """The one that the keys of the settings' vocabulary edits belong to."""
    undoing: bool = False

    @classmethod
    def of(cls, seen: ModelState, ids: Ints, rows: Rows, settings: Settings) -> "Delta":
        """An edit of the state that the user saw. Ids past its end add rows."""
        expected = np.full(len(ids), _NEW_ROW, np.int32)
        known = ids < seen.rows.size
        expected[known] = seen.rows.revisions[ids[known]]
        header = seen.header
        return cls(
            ids, rows, expected, header.revision, seen.settings, settings, header.feature_set
        )


class Editor(NamedTuple):
    """One window's access to a model file."""

    file: ModelFile
    store: MessageStore

    def apply(self, known: ModelState, deltas: Sequence[Delta]) -> tuple[ModelState, list[Delta]]:
        """In one transaction. Returns the file's new state, and the inverse of each delta."""
        with self.changing(known, self.store.dropped()) as change:
            inverses = [self._apply(change, delta) for delta in deltas]
        return change.state, inverses

    def discard(self, known: ModelState, inverses: Sequence[Delta]) -> None:
        """Take back edits for good. Those that another window has edited over go to that window.

        Or else its undo would bring them back.
        """
        with self.changing(known, self.store.dropped()) as change:
            for delta in inverses:
                self._apply(change, delta)
            own = self.store.workspace
            for other in map(Path, change.state.header.editors):
                if own and other != own and other.parent == own.parent:
                    with suppress(FileNotFoundError), (other / _DISCARDED).open("ab") as file:
                        file.write(pickle.dumps([*inverses, *self._discarded_by_others()]))

    @contextmanager
    def changing(self, known: ModelState, attached: Path | None) -> Iterator[Transaction]:
        """A transaction, which also records that this window has unsaved edits."""
        with self.file.changing(known, attached) as change:
            others = change.state.header.editors.items()
            editors = {name: latest for name, latest in others if Path(name).is_dir()}
            change.set_header(editors=editors | {str(self.store.workspace): time.time_ns()})
            yield change

    def _apply(self, change: Transaction, delta: Delta) -> Delta:
        header, settings, table = change.state
        ids, rows, old, new = delta.ids, delta.rows, delta.old, delta.new
        if len(ids):
            if not (kept := self._unspoiled(change, delta)).all():
                ids, rows = ids[kept], rows.at(kept)
            if delta.undoing:
                rows = self._past_discarded(ids, rows)
            if (added := delta.expected[kept] == _NEW_ROW).any():
                ids = ids.copy()
                ids[added] = table.size + np.arange(np.count_nonzero(added))
            if old.fields != new.fields and (table.revisions > delta.since).any():
                # The lessons that have come since may use a field that these rows brought.
                new = new.with_fields(old.field_names)
        if delta.undoing and old is not new:
            for other in self._discarded_by_others():
                new = merged(new, other.old, other.new, insist=False)
        if delta.feature_set != header.feature_set == NEWEST_SET.number:
            old, new = (replace(each, edits=carried_over(each.edits)) for each in (old, new))
        before = change.set_rows(ids, rows, undoing=delta.undoing)
        if old is not new:
            change.set_settings(merged(settings, old, new, insist=not delta.undoing))
        _, after, table = change.state
        since = delta.since if delta.undoing else change.revision
        expected = table.revisions[ids]
        return Delta(ids, before, expected, since, after, settings, header.feature_set, True)

    def _discarded_by_others(self) -> Iterator[Delta]:
        if self.store.workspace and (path := self.store.workspace / _DISCARDED).exists():
            with path.open("rb") as file, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    yield from pickle.load(file)

    def _past_discarded(self, ids: Ints, rows: Rows) -> Rows:
        """Where `rows` are another window's discarded edits, what was there before those."""
        for other in self._discarded_by_others():
            _, ours, theirs = np.intersect1d(ids, other.ids, return_indices=True)
            same = rows.revisions[ours] == other.expected[theirs]
            rows, _ = rows.swapped(ours[same], other.rows.at(theirs[same]))
        return rows

    def _unspoiled(self, change: Transaction, delta: Delta) -> Mask:
        """The rows that nobody has changed, brought anew or made the model forget since."""
        (header, _, table), rows = change.state, delta.rows
        if header.revision == delta.since and not header.purges:
            return np.ones(rows.size, np.bool_)
        added = delta.expected == _NEW_ROW
        now = table.at(np.where(added, 0, delta.ids)) if table.size else rows
        kept: Mask = added | (now.revisions == delta.expected)
        comes = added | (now.labels == DELETED) | (now.addresses != rows.addresses)
        coming = np.flatnonzero(kept & comes & (rows.labels != DELETED))
        if not len(coming):
            return kept
        later = table.identities[(table.revisions > delta.since) & (table.labels != DELETED)]
        kept[coming[indices_among(rows.identities[coming], later)]] = False
        if header.purges:
            coming = coming[kept[coming]]
            if delta.undoing and self.store.dropped() and header.forgot <= delta.since:
                messages.copy_as_they_are(change.connection, rows.addresses[coming])
            kept[coming] = messages.are_stored(change.connection, rows.addresses[coming])
        return kept


def copy_in(progress: Progress, editor: Editor, known: ModelState, rows: Rows) -> Rows:
    """Copy messages from working files into the model, where they count once a row has them.

    It takes many short transactions, so that a large import holds nobody up.
    """
    if not len(outside := np.flatnonzero(segments_of(rows.addresses) != IN_MODEL)):
        return rows
    sources, places = np.unique(rows.addresses[outside], return_inverse=True)
    edges = np.flatnonzero(np.diff(segments_of(sources))) + 1
    cuts = np.union1d(edges, np.arange(_COPIED_AT_ONCE, len(sources), _COPIED_AT_ONCE))
    copies = [sources[:0]]
    for part in giving_way(np.split(sources, cuts.astype(int))):
        if len(copies) > 1:
            progress(len(copies) / (len(cuts) + 1))
        segment = editor.store.segment(int(segments_of(part)[0]))
        with editor.changing(known, segment.path) as change:
            copies.append(messages.copy_as_new(change.connection, part))
        known = change.state
    addresses = rows.addresses.copy()
    addresses[outside] = np.concatenate(copies)[places]
    return rows._replace(addresses=addresses)


def finish(
    progress: Progress, editor: Editor, latest: int | None, fit: bool, for_undo: bool
) -> None:
    """After a Save or a Discard: refit, and erase deleted messages from the file.

    `latest` is this window's entry among the header's editors. If that has changed, the window
    is editing again, and nothing is erased. It is None for a window that has left the file.
    """
    if for_undo:
        _keep_dropped(editor)
    with editor.file.changing() as change:
        header, name = change.state.header, str(editor.store.workspace)
        if latest in (None, header.editors.get(name)):
            change.set_header(editors={k: v for k, v in header.editors.items() if k != name})
    if not header.frozen:
        refit(stage(progress, 0.1, 1), editor.file, fit=fit, all_kinds=header.all_kinds)


def _keep_dropped(editor: Editor) -> None:
    rows = editor.file.state().rows
    dropped = editor.store.addresses_but(rows.addresses[rows.present()])
    for start in giving_way(range(0, len(dropped), _COPIED_AT_ONCE)):
        editor.store.append(DROPPED, [])
        # An edit locks both files too. Each takes the model first, or they would deadlock.
        with (
            editor.file.database.writing(),
            editor.store.segment(DROPPED).writing(editor.file.path) as connection,
        ):
            messages.copy_as_they_are(connection, dropped[start : start + _COPIED_AT_ONCE])
