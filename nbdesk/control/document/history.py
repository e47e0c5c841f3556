"""The undo history. Its steps write to a file, so they can take a while, and they can fail."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from nbdesk.core.errors import NbdeskError

D = TypeVar("D")
Apply = Callable[[D, Callable[[D], None], Callable[[NbdeskError], None]], None]
"""Makes a change, now or later. It then passes the inverse to its first callback, or an error to
its second."""


class History(QUndoStack):
    """Qt's index says which steps are wanted. They are applied one by one until that is so."""

    failed = Signal(object)
    """The NbdeskError of a step that changed nothing. The index is back at that step."""
    stepping = Signal()
    """Before a step is performed, undone or redone."""
    undone = Signal(str)
    redone = Signal(str)
    """With the step's title."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._applied = 0
        """How many steps are in effect."""
        self._busy = False
        self.indexChanged.connect(self._catch_up)

    def record(
        self, title: str, apply: Apply[D], inverse: D, merge: Callable[[D, D], D] | None = None
    ) -> None:
        """Add a step that has been made. With `merge`, it joins a last step of the same title."""
        self._busy = True
        self.push(_Step(title, apply, inverse, merge))
        self._busy, self._applied = False, self.index()

    def perform(self, title: str, apply: Apply[Any], change: object) -> None:
        """Add a step, and begin to make it. It can be undone even before it is complete."""
        self.push(_Step(title, apply, change, None))

    def _catch_up(self) -> None:
        # Steps that were cleared away need no undoing.
        self._applied = min(self._applied, self.count())
        if self._busy or self._applied == self.index():
            return
        forward = self._applied < self.index()
        step = self.command(self._applied - (not forward))
        assert isinstance(step, _Step)

        def done(inverse: object) -> None:
            step.change, self._busy = inverse, False
            self._applied += 1 if forward else -1
            step.was_undone |= not forward
            if step.was_undone:
                (self.redone if forward else self.undone).emit(step.text())
            self._catch_up()

        self._busy = True
        self.stepping.emit()
        try:
            step.apply(step.change, done, self._fail)
        except NbdeskError as error:
            self._fail(error)

    def _fail(self, error: NbdeskError) -> None:
        self.setIndex(self._applied)
        self._busy = False
        self.failed.emit(error)


class _Step(QUndoCommand):
    """An undo step. It stores the change that reverses its last application."""

    def __init__(
        self, title: str, apply: Apply[Any], change: Any, merge: Callable[[Any, Any], Any] | None
    ) -> None:
        super().__init__(title)
        self.apply, self.change, self._merge = apply, change, merge
        self.was_undone = False

    def id(self) -> int:
        return 1 if self._merge else -1

    def mergeWith(self, other: Any) -> bool:
        if not self._merge or other.text() != self.text():
            return False
        self.change = self._merge(self.change, other.change)
        return True
