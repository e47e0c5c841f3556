"""Shows the window's modal dialogs, file choosers and errors."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

from nbdesk.core.errors import NbdeskError
from nbdesk.core.settings import MAX_WEIGHT


class Prompts(QObject):
    """The questions about one document. Run every modal dialog through `run`."""

    noted = Signal(str)
    """News that needs no answer."""

    def __init__(self, window: QWidget, preferences: QSettings) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        self._pending: list[QDialog] = []
        self._dismissals = 0
        self._once_returned: Callable[[], object] | None = None

    def error(self, text: object) -> None:
        """Shown without waiting, since errors come at any moment, even during another question."""
        self._notify(QMessageBox.Icon.Warning, self.tr("That did not work"), str(text))

    def inform(self, title: str, lines: Sequence[str]) -> None:
        self._notify(QMessageBox.Icon.Information, title, "\n".join(lines))

    def reporting_written(self, path: Path) -> Callable[[], None]:
        """A callback for a job that writes `path`."""
        return lambda: self.noted.emit(self.tr("Wrote {0}.").format(path))

    def ask(self, title: str, text: str, *answers: str, escape: int | None = None) -> int | None:
        """The index of the answer, of which the first is the default. None for Cancel.

        With `escape` there is no Cancel: Esc gives that answer, so it must lose nothing.
        """
        box = self._box(QMessageBox.Icon.Question, title, text)
        buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
        box.setDefaultButton(buttons[0])
        if escape is None:
            box.addButton(QMessageBox.StandardButton.Cancel)
        else:
            box.setEscapeButton(buttons[escape])
        self.run(box)
        return next((i for i, each in enumerate(buttons) if each is box.clickedButton()), None)

    def text(self, title: str, question: str) -> str | None:
        dialog = QInputDialog(self._window)
        dialog.setWindowTitle(title)
        dialog.setLabelText(question)
        return dialog.textValue() if self.run(dialog) else None

    def weight(self, value: float) -> float | None:
        dialog = QInputDialog(self._window)
        dialog.setWindowTitle(self.tr("Manual weight"))
        dialog.setLabelText(self.tr("Multiply the evidence by (1 is usual, 0 removes it):"))
        dialog.setDoubleRange(0, MAX_WEIGHT)
        dialog.setDoubleValue(value)
        return dialog.doubleValue() if self.run(dialog) else None

    def file_to_open(self, title: str, *filters: str) -> Path | None:
        return self._choose(self._file_dialog(title, QFileDialog.FileMode.ExistingFile, filters))

    def folder(self, title: str) -> Path | None:
        return self._choose(self._file_dialog(title, QFileDialog.FileMode.Directory, ()))

    def file_to_save(self, title: str, name: str, *filters: str) -> Path | None:
        """Asks before replacing a file. A filter reads "CSV (*.csv)"; its suffix is the default."""
        dialog = self._file_dialog(title, QFileDialog.FileMode.AnyFile, filters)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

        def use_suffix_of(chosen: str) -> None:
            dialog.setDefaultSuffix(chosen.rpartition(".")[2].rstrip(")"))

        use_suffix_of(filters[0])
        dialog.filterSelected.connect(use_suffix_of)
        dialog.selectFile(name)
        return self._choose(dialog)

    def run(self, dialog: QDialog) -> bool:
        """Whether the dialog was accepted. It can still be read until the event loop resumes."""
        dismissals = self._dismissals
        self._pending.append(dialog)
        accepted = dialog.exec() == QDialog.DialogCode.Accepted
        self._pending.remove(dialog)
        dialog.deleteLater()
        if dismissals != self._dismissals:
            if self._once_returned and not self._pending:
                self._once_returned()
            text = self.tr("“{0}” was closed, because it was about the model that was open before.")
            raise NbdeskError(text.format(dialog.windowTitle()))
        return accepted

    def dismiss(self, then: Callable[[], object] | None = None) -> None:
        """Close the pending dialogs, whose callers get an error in place of an answer.

        `then` is called once all of them have returned.
        """
        self._dismissals += 1
        self._once_returned = then
        if then and not self._pending:
            then()
        for dialog in reversed(self._pending):
            dialog.reject()

    def _box(self, picture: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
        box = QMessageBox(picture, title, "", parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(text)
        return box

    def _notify(self, picture: QMessageBox.Icon, title: str, text: str) -> None:
        if any(b.isVisible() and b.text() == text for b in self._window.findChildren(QMessageBox)):
            return
        box = self._box(picture, title, text)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setModal(True)
        box.show()

    def _file_dialog(
        self, title: str, mode: QFileDialog.FileMode, filters: Sequence[str]
    ) -> QFileDialog:
        folder = str(self._preferences.value("folder", ""))
        dialog = QFileDialog(self._window, title, folder, ";;".join(filters))
        dialog.setFileMode(mode)
        return dialog

    def _choose(self, dialog: QFileDialog) -> Path | None:
        if not self.run(dialog):
            return None
        path = Path(dialog.selectedFiles()[0])
        self._preferences.setValue("folder", str(path.parent))
        return path
