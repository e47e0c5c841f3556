"""Where the panes stand. The table and the classify pane are on top, and a bench below them.

The bench holds the vocabulary and the model, or one of the wide panes in their place.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Dock(QDockWidget):
    """Makes its pane when it is first shown, so that the window opens quickly."""

    closed = Signal()

    def __init__(self, name: str, title: str, make: Callable[[], QWidget]) -> None:
        super().__init__(title)
        self.setObjectName(name)
        self.title, self._make = title, make

    def pane(self) -> QWidget:
        if (made := self.widget()) is None:
            made = self._make()
            self.setWidget(made)
        return made

    def showEvent(self, event: QShowEvent) -> None:
        self.pane()
        super().showEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.closed.emit()


class Docks(QObject):
    def __init__(
        self, window: QMainWindow, top: Sequence[Dock], words: Sequence[Dock], wide: Sequence[Dock]
    ) -> None:
        super().__init__(window)
        self._window, self._top, self._words, self._wide = window, top, words, wide
        self.all = [*top, *words, *wide]
        window.setDockNestingEnabled(True)
        self.reset()
        for dock in wide:
            dock.closed.connect(self._refill)

    def reset(self) -> None:
        window, bench = self._window, [*self._words, *self._wide]
        for dock in self.all:
            dock.setFloating(False)
            window.removeDockWidget(dock)
        window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self._top[0])
        window.splitDockWidget(self._top[0], bench[0], _DOWN)
        for line in (self._top, bench):
            for left, right in pairwise(line):
                window.splitDockWidget(left, right, _ACROSS)
        for dock in self.all:
            dock.setVisible(dock not in self._wide)
        window.resizeDocks(list(self._top), [690, 670], _ACROSS)
        window.resizeDocks(list(self._words), [540, 820], _ACROSS)
        window.resizeDocks([self._top[0], bench[0]], [310, 350], _DOWN)

    def show(self, dock: Dock) -> QWidget:
        """Bring a pane into view and give it the keyboard."""
        if dock not in self._top and not dock.isFloating():
            wanted = self._words if dock in self._words else [dock]
            for each in wanted:
                each.show()
            for other in (*self._words, *self._wide):
                if other not in wanted and not other.isFloating():
                    other.hide()
        dock.show()
        dock.raise_()
        dock.pane().setFocus()
        return dock.pane()

    def _refill(self) -> None:
        if not any(dock.isVisible() for dock in self._words):
            self.show(self._words[0])
