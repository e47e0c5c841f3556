"""One open model: its controller, workspace and jobs, and the file that its edits go to.

Every edit is in the file at once. Save marks the point to which Discard goes back, and leaving a
document discards whatever was not saved.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, QTimer, Signal

from nbdesk import opening
from nbdesk.control.document.controller import Controller
from nbdesk.control.document.examples import Example
from nbdesk.control.document.workspace import Workspace
from nbdesk.control.jobs.runner import Job, Jobs
from nbdesk.core.errors import NbdeskError
from nbdesk.core.progress import silent
from nbdesk.core.settings import Settings
from nbdesk.legacy.model_files import upgrade
from nbdesk.store import new_file
from nbdesk.store.atomic import path_of_open_file
from nbdesk.store.database import ChangedError, Database, OldFormatError
from nbdesk.store.header import ModelHeader
from nbdesk.tasks.documents import Opened, Place, save_as
from nbdesk.tasks.edits import Editor, finish

_POLL_MS = 400

Callback = Callable[[], object]


class Document(QObject):
    changed = Signal()
    """The path or the modified mark has changed."""
    file_replaced = Signal()
    """Another model has taken the file's place, so it must be opened again."""
    lost_file = Signal(object)
    """The path of a file that has gone or been replaced. The document is an untitled copy now."""

    def __init__(
        self,
        jobs: Jobs,
        workspace: Workspace,
        opened: Opened,
        path: Path | None = None,
        example: Example | None = None,
    ) -> None:
        super().__init__()
        self.jobs, self.workspace, self.example = jobs, workspace, example
        self.path = None if opened.place is Place.UNTITLED else path
        self.read_only = path if opened.place is Place.UNTITLED else None
        """The file of which this is an untitled copy."""
        self.controller = Controller(jobs, workspace.folder, opened.file, opened.snapshot, self)
        self.writer = self.controller.writer
        self.writer.check_file = self._check_file
        self.controller.learner.is_converted_copy = opened.place is Place.CONVERTED
        self.controller.learner.catch_up()
        if example:
            self.controller.table.score_now()
        self._saved_settings = self.controller.settings
        self._left: Editor | None = None
        self._connection: sqlite3.Connection | None = None
        self._inode: os.stat_result | None = None
        self._keep_file_open()
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self.take_up_lessons)
        self._timer.start()
        self.controller.history.indexChanged.connect(self.changed)
        self.controller.history.cleanChanged.connect(self.changed)

    @property
    def modified(self) -> bool:
        if self.controller.frozen:
            # Its history also has corrections of the batch, which are no part of the file.
            return self.controller.settings != self._saved_settings
        return not self.controller.history.isClean()

    @property
    def example_untouched(self) -> bool:
        return self.example is not None and not self.modified

    @property
    def writing(self) -> Job | None:
        """A save or an export that is still under way."""
        return next((job for job in self.jobs.running if job.writes), None)

    def leave_example(self) -> None:
        """An untouched example makes way for the user's own messages."""
        if self.example_untouched:
            self.example = None
            self.controller.learner.stop()
            snapshot = self.workspace.new_model([], Settings())
            self.controller.start_with(self.writer.editor.file, snapshot)
            self.changed.emit()

    def take_up_lessons(self) -> None:
        """Look for what others have done to the file. This happens by itself, and often."""
        if self.path and not self.writer.retired:
            try:
                self.controller.refresh(wait=False)
            except (ChangedError, OldFormatError):
                if self._keep_replaced_work():
                    return
                self._timer.stop()
                self.file_replaced.emit()
            except NbdeskError:
                # The next edit meets the same trouble, and says so.
                return

    def save(self, path: Path, done: Callback = lambda: None) -> None:
        """Keep the edits so far. Under another path they go to a copy, and leave the old file."""
        self.writer.wait()
        if self._is_at(path):
            self._check_file(writing=True)
        if self._is_at(path):
            self._mark_saved(done)
            return

        def copied(header: ModelHeader) -> None:
            self.controller.refresh()
            if header.revision != self.controller.state.header.revision:
                self.save(path, done)
                return
            self.discard()
            if self.path is None:
                # Or it would be offered back after a crash.
                self.writer.editor.file.set_header(self.controller.store.model_id, editors={})
            self.controller.learner.is_converted_copy = False
            self.path, self.example, self.read_only = path, None, None
            self.controller.move_to(opening.model_file(path), header.model_id)
            self._keep_file_open()
            self.tidy_left_file(self.jobs)
            self._mark_saved(done)

        self._write(path, save_as, self.writer.editor.file, path, done=copied)

    def share(self, path: Path, done: Callback) -> None:
        """Write the model without its messages."""
        from nbdesk.tasks.share import share

        self.controller.model.check_ready()
        if self._is_at(path):
            raise NbdeskError(self.tr("That file is this model itself; choose another name."))
        self.writer.wait()
        self._write(path, share, self.writer.editor.file.path, path, done=lambda _: done())

    def discard(self) -> None:
        """Take this window's unsaved edits out of the file, before leaving it."""
        if self.path and self.writer.latest_edit is not None:
            # A file that has gone or been replaced has none of them.
            with suppress(ChangedError, OldFormatError):
                if self.path.exists():
                    self.writer.take_back_unsaved()
                    self._left = self.writer.editor

    def tidy_left_file(self, jobs: Jobs | None) -> None:
        """Refit the file that was left, and erase from it what was taken back. Without `jobs`, now.

        If that fails, the file is right all the same, and the next refit does it.
        """
        if left := self._left:
            self._left, work = None, (left, None, True, False)
            if jobs:
                jobs.start(finish, *work, done=lambda _: None, failed=lambda _: None).routine = True
            else:
                with suppress(NbdeskError):
                    finish(silent, *work)

    def retire(self) -> None:
        """It takes no more changes, and does nothing more by itself."""
        self.writer.wait()
        self.writer.retired = True
        for timer in self.findChildren(QTimer):
            timer.stop()
        self._close_file()
        # PySide 6.11 frees a stack's steps twice if Python's collector finds them together.
        with QSignalBlocker(self.controller.history):
            self.controller.history.clear()

    def close(self) -> None:
        self.retire()
        self.jobs.close()
        with suppress(NbdeskError):
            self.discard()
        self.workspace.release()
        self.workspace.erase()
        self.tidy_left_file(None)

    def _is_at(self, path: Path) -> bool:
        return self.path is not None and os.path.realpath(path) == os.path.realpath(self.path)

    def _mark_saved(self, done: Callback) -> None:
        controller = self.controller
        self.writer.mark_saved()
        self._saved_settings = controller.settings
        self.changed.emit()

        def failed(error: NbdeskError) -> None:
            text = self.tr("Your changes are saved, but the model's weights are behind. {0}")
            self.jobs.failed.emit(NbdeskError(text.format(error)))

        def finished(_: None) -> None:
            controller.refresh()
            done()

        assert self.path
        # Messages that are still on their way in must not be taken for deleted ones.
        latest = 0 if self.writer.is_copying else self.writer.latest_edit or 0
        work = self.writer.editor, latest, not controller.learner.stuck, True
        self._write(self.path, finish, *work, done=finished, failed=failed)

    def _write(self, path: Path, *task: Any, **callbacks: Any) -> None:
        title = self.tr("Saving {0}").format(path.name)
        self.jobs.start(*task, title=title, **callbacks).writes = True

    def _check_file(self, writing: bool) -> None:
        """Follow the file if it has gone, or has been or must now be converted."""
        controller, path = self.controller, self.path
        if path is None:
            return
        if not path.exists():
            self._become_untitled(path)
        elif controller.learner.is_converted_copy:
            if writing:
                upgrade(path, self.writer.editor.file)
            if writing or not opening.is_old(path):
                controller.learner.is_converted_copy = False
                controller.move_to(opening.model_file(path), controller.state.header.model_id)
                self._keep_file_open()

    def _keep_replaced_work(self) -> bool:
        """Go on in an untitled copy, if unsaved work was in the model that has been replaced."""
        kept = self.workspace.folder / new_file.REPLACED
        if not (self.path and self.modified and kept.exists()):
            return False
        self._close_file()
        self._connection, self._inode = Database(kept).connect(), None
        self._become_untitled(self.path)
        kept.unlink()
        return True

    def _keep_file_open(self) -> None:
        """While a connection is open, the file can be read even after it is moved or deleted."""
        self._close_file()
        if self.path and not self.controller.learner.is_converted_copy:
            with suppress(sqlite3.Error, OSError):
                self._connection, self._inode = Database(self.path).connect(), self.path.stat()

    def _close_file(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _become_untitled(self, path: Path) -> None:
        controller, untitled = self.controller, opening.model_file(self.workspace.untitled)
        if self._connection:
            untitled.path.unlink(missing_ok=True)
            model_id = new_file.copy(self._connection, untitled.database).model_id
            if moved := self._inode and path_of_open_file(self._inode):
                # The unsaved edits go on in the copy, and leave the file as it was saved.
                with suppress(NbdeskError):
                    self.writer.take_back_unsaved(opening.model_file(moved))
            controller.move_to(untitled, model_id)
        self._close_file()
        self.path, controller.learner.is_converted_copy = None, False
        untitled.set_header(
            controller.state.header.model_id, editors={str(untitled.path.parent): 0}
        )
        controller.history.resetClean()
        self.changed.emit()
        self.lost_file.emit(path)
