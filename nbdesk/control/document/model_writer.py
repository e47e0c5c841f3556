"""Writes a window's edits to the model file, and reads what other programs have written there.

Each edit is one transaction and one undo step. A large one is written by a thread, so that the
window goes on meanwhile. Whatever needs the file next waits for it, which keeps edits in order.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from nbdesk.control.document.history import History
from nbdesk.control.jobs.runner import Job, Jobs
from nbdesk.core.arrays import Ints
from nbdesk.core.errors import NbdeskError
from nbdesk.core.progress import Progress, silent
from nbdesk.core.settings import Settings
from nbdesk.store.header import merged
from nbdesk.store.messages import IN_MODEL, segments_of
from nbdesk.store.model_file import ModelFile, ModelState
from nbdesk.store.rows import DELETED, Rows
from nbdesk.store.snapshot import Snapshot
from nbdesk.tasks.edits import Delta, Editor, copy_in

# More messages than this are copied into the file by a job.
_MOST_COPIED_AT_ONCE = 500
# An edit is large if it has more rows than the first, and the table has more than the second.
# In a long table, each row may lie in a block of its own that must be written.
_MOST_ROWS_AT_ONCE, _LONGEST_TABLE_AT_ONCE = 20, 50_000

Done = Callable[[Ints], object]
"""Is told the ids of the rows that an edit has written."""


class _LargeEdit(NamedTuple):
    work_out: Callable[[], Delta]
    done: Done


class ModelWriter(QObject):
    taught = Signal(int, int, int, int)
    """How many rows another program has added, relabelled, set aside and removed."""

    state: ModelState
    editor: Editor
    rows_before_edit: Rows | None
    """The table before this window's latest change, unless that was an undo or a redo."""
    _unsaved: list[Delta]
    """The inverse of every change since the last Save, undoing and redoing included."""

    def __init__(
        self, jobs: Jobs, workspace: Path, changed: Callable[[], object], parent: QObject
    ) -> None:
        """`changed` is called whenever `state` has changed. `start_with` must follow."""
        super().__init__(parent)
        self._jobs, self._workspace, self._changed = jobs, workspace, changed
        self.history = History(self)
        self.history.failed.connect(jobs.failed)
        self.check_file: Callable[[bool], object] = lambda writing: None
        """Called before the file is read or written, which may have to be another one by now."""
        self.revision = 0
        """Goes up with every change that the user makes or undoes."""
        self.retired = False
        self._copying: list[Job] = []
        self._writing: Job | None = None

    @property
    def latest_edit(self) -> int | None:
        """This window's entry among the file's editors. None if it has not edited since a Save."""
        self.wait()
        return self.state.header.editors.get(str(self._workspace))

    @property
    def is_copying(self) -> bool:
        """Whether messages are on their way into the file."""
        return any(job.running for job in self._copying)

    @property
    def is_shared(self) -> bool:
        """Whether another window has unsaved edits in the file."""
        return self.state.header.is_being_edited(but_by=self._workspace)

    def start_with(self, file: ModelFile, snapshot: Snapshot) -> None:
        """Begin with this model, and no history."""
        self.revision += 1
        self.history.clear()
        self.state = ModelState(snapshot.header, snapshot.model.settings, snapshot.rows)
        self.editor = Editor(file, file.store(snapshot.header, self._workspace))
        self._unsaved, self.rows_before_edit = [], None

    def move_to(self, file: ModelFile, model_id: int) -> None:
        """Go on in a copy of the file, which has all that this one has."""
        header = replace(self.state.header, model_id=model_id, editors={})
        self.state = self.state._replace(header=header)
        self.editor = Editor(file, file.store(header, self._workspace))

    def wait(self) -> None:
        """Return once every edit, undo and redo so far is in the file and in `state`."""
        while self._writing and self._writing.running:
            self._writing.wait()

    def refresh(self, *, wait: bool = True) -> None:
        """Read what other programs have done to the file."""
        if not wait and self._writing and self._writing.running:
            return
        self.wait()
        self.check_file(False)
        before, now = self.state, self.editor.file.state(self.state, wait=wait)
        if now.header != before.header:
            self.state = now
            self._changed()
        if now.rows is not before.rows:
            old, new = before.rows.labels, now.rows.labels
            was = np.pad(old, (0, len(new) - len(old)), constant_values=DELETED)
            come, gone = (was == DELETED) & (new != DELETED), (was != DELETED) & (new == DELETED)
            other, aside = (was != new) & ~come & ~gone, now.rows.set_aside()
            counts = come, other & ~aside, other & aside, gone
            self.taught.emit(*(int(np.count_nonzero(each)) for each in counts))

    def mark_saved(self) -> None:
        self._unsaved = []
        self.history.setClean()

    def take_back_unsaved(self, moved: ModelFile | None = None) -> None:
        """Undo in the file every edit since the last Save, but for what others have changed since.

        The window does not follow, since it is leaving that file. `moved` is its new place.
        """
        if self._unsaved:
            file = moved or self.editor.file
            editor = Editor(file, file.store(self.state.header, self._workspace))
            editor.discard(self.state, self._unsaved[::-1])
            self._unsaved = []

    def check_open(self) -> None:
        if self.retired:
            raise NbdeskError(self.tr("That change was meant for the model that was open before."))

    def check_trainable(self) -> None:
        if self.state.header.frozen:
            raise NbdeskError(
                self.tr("This model was shared without its messages, so it cannot be trained.")
            )

    def write_now(
        self, title: str, ids: Ints, rows: Rows, settings: Settings, *, merge: bool = False
    ) -> Ints:
        """Put `rows` at `ids`, where ids past the end add rows. Returns the ids that they got.

        With `merge`, a run of changes with one title, as a spinbox makes, is one undo step.
        """
        delta = Delta.of(self.state, ids, rows, settings)
        self._prepare(trains=len(ids) > 0)
        rows = copy_in(silent, self.editor, self.state, rows)
        return self._commit(title, delta._replace(rows=rows), merge=merge)

    def write(self, title: str, ids: Ints, rows: Rows, settings: Settings, done: Done) -> None:
        """As `write_now`, but many rows go in later, after their messages have been copied."""
        if np.count_nonzero(segments_of(rows.addresses) != IN_MODEL) <= _MOST_COPIED_AT_ONCE:
            self.work_out_and_write(title, len(ids), lambda: (ids, rows), settings, done)
        else:
            self._prepare(trains=True)
            self._copy_then_write(title, Delta.of(self.state, ids, rows, settings), done)

    def work_out_and_write(
        self,
        title: str,
        size: int,
        work_out: Callable[[], tuple[Ints, Rows]],
        settings: Settings,
        done: Done = lambda ids: None,
    ) -> None:
        """Write the ids and rows, at most `size`, that `work_out` returns. A thread may call it."""
        if not self._is_large(size):
            ids, rows = work_out()
            changes = len(ids) or settings != self.state.settings
            done(self.write_now(title, ids, rows, settings) if changes else ids)
            return
        seen = self.state
        self._prepare(trains=True)
        editor, known = self.editor, self.state

        def delta() -> Delta:
            ids, rows = work_out()
            return Delta.of(seen, ids, copy_in(silent, editor, known, rows), settings)

        self.history.perform(title, self._apply, _LargeEdit(delta, done))

    def _is_large(self, size: int) -> bool:
        return size > _MOST_ROWS_AT_ONCE and self.state.rows.size + size > _LONGEST_TABLE_AT_ONCE

    def _prepare(self, *, trains: bool = False) -> None:
        self.wait()
        self.check_open()
        if trains:
            self.check_trainable()
        self.check_file(True)

    def _copy_then_write(self, title: str, delta: Delta, done: Done) -> None:
        editor = self.editor

        def copied(rows: Rows) -> None:
            self.wait()
            ready = delta._replace(rows=rows)
            if self.editor is not editor:
                self._copy_then_write(title, delta, done)
            elif self._is_large(rows.size):
                self.history.perform(title, self._apply, _LargeEdit(lambda: ready, done))
            else:
                done(self._commit(title, ready))

        work = copy_in, editor, self.state, delta.rows
        job = self._jobs.start(*work, done=copied, title=self.tr("Adding messages"))
        job.writes = True
        self._copying = [*(each for each in self._copying if each.running), job]

    def _commit(self, title: str, delta: Delta, *, merge: bool = False) -> Ints:
        self._prepare()
        self.revision += 1
        inverse = self._take(*_applied(silent, self.editor, self.state, delta), is_new=True)
        self.history.record(title, self._apply, inverse, _merged_inverse if merge else None)
        return inverse.ids

    def _apply(
        self,
        change: Delta | _LargeEdit,
        done: Callable[[Delta], None],
        failed: Callable[[NbdeskError], None],
    ) -> None:
        """Make a step of the history."""

        def written(result: tuple[ModelState, Delta]) -> None:
            done(inverse := self._take(*result, is_new=isinstance(change, _LargeEdit)))
            if isinstance(change, _LargeEdit):
                change.done(inverse.ids)

        self._prepare()
        self.revision, self.rows_before_edit = self.revision + 1, None
        work = self.editor, self.state, change
        if isinstance(change, Delta) and not self._is_large(len(change.ids)):
            written(_applied(silent, *work))
        else:
            self._writing = self._jobs.start(
                _applied, *work, done=written, failed=failed, in_thread=True
            )

    def _take(self, state: ModelState, inverse: Delta, *, is_new: bool) -> Delta:
        self.rows_before_edit = self.state.rows if is_new else None
        self.state = state
        self._unsaved.append(inverse)
        self._changed()
        return inverse


def _applied(
    progress: Progress, editor: Editor, known: ModelState, change: Delta | _LargeEdit
) -> tuple[ModelState, Delta]:
    """Write a change. Returns the file's new state, and the change's inverse."""
    delta = change.work_out() if isinstance(change, _LargeEdit) else change
    state, (inverse,) = editor.apply(known, [delta])
    return state, inverse


def _merged_inverse(earlier: Delta, later: Delta) -> Delta:
    """What takes back two changes of settings at once."""
    return later._replace(new=merged(later.new, earlier.old, earlier.new, insist=False))
