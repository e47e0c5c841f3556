"""The search box, and a button that opens into one."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from nbdesk.ui.common.theme import icon
from nbdesk.ui.common.widgets import action, button, column, named, row


class SearchBox(QLineEdit):
    """Esc, here or in `results`, ends the search and gives the keys back to `results`.

    The clear button keeps them here, so that the letters of the next search label nothing.
    """

    def __init__(self, name: str, results: QWidget) -> None:
        super().__init__(placeholderText=name)
        named(self, name)
        self._results = results
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        # Qt's own clear button reads the desktop's icon theme, which stalls the window.
        clear = self.addAction(icon("clear"), QLineEdit.ActionPosition.TrailingPosition)
        clear.setText(self.tr("Clear the search"))
        clear.setVisible(False)
        clear.triggered.connect(self._erase)
        self.textChanged.connect(lambda text: clear.setVisible(bool(text)))
        for part in (self, results):
            part.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = event.type() is QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self._erase()
            self._results.setFocus()
            return True
        return False

    def _erase(self) -> None:
        """As if by the keys, so that `textEdited` tells of it."""
        self.selectAll()
        self.del_()


class CollapsibleSearch(QWidget):
    """A search box that is only a button until it is wanted, and again once it is left empty."""

    def __init__(self, box: QLineEdit) -> None:
        super().__init__()
        self._box = box
        self.open = action(self, box.accessibleName(), self.type, picture=icon("search"))
        self._button = button(self.open, text=False)
        layout = row(None, self._button, box)
        layout.setStretch(2, 100)
        column(self, layout, margin=0)
        box.installEventFilter(self)
        box.textChanged.connect(self._collapse_if_unused)
        self._show(False)

    def type(self, text: str = "") -> None:
        """Open the box, and go on typing in it."""
        self._show(True)
        self._box.setFocus()
        self._box.selectAll()
        if text:
            self._box.insert(text)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.FocusOut:
            QTimer.singleShot(0, self, self._collapse_if_unused)
        return False

    def _collapse_if_unused(self) -> None:
        self._show(bool(self._box.text()) or self.window().focusWidget() is self._box)

    def _show(self, expanded: bool) -> None:
        self._box.setVisible(expanded)
        self._button.setVisible(not expanded)
