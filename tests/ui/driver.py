"""Drives a real main window by clicks and keys, answering its dialogs as a user would."""

from collections import deque
from operator import attrgetter

from PySide6 import __version_info__
from PySide6.QtCore import QMimeData, QSettings, Qt, QTimer, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLineEdit,
    QMenu,
    QMessageBox,
    QStyle,
    QStyleOptionButton,
    QToolButton,
)

from nbdesk.ui.common.search import CollapsibleSearch
from nbdesk.ui.shell.main_window import MainWindow

PAGES = "desk", "messages", "review", "evaluate", "mail"
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def _through(path):
    return property(attrgetter(path))


class Window(MainWindow):
    """With short names for the parts of whichever document is open."""

    training, classify = _through("pages.desk.training"), _through("pages.desk.classify")
    vocabulary, model = _through("pages.desk.vocabulary"), _through("pages.desk.model")
    prompts, flows = _through("pages.prompts"), _through("pages.flows")


class Desk:
    document, controller = _through("documents.current"), _through("document.controller")
    jobs = _through("document.jobs")

    def __init__(self, qtbot, folder, jobs):
        self.qtbot, self.folder = qtbot, folder
        self.preferences = QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat)
        self.window = Window(self.preferences)
        self.window.fill(jobs, folder / "home")
        self.documents = self.window.documents
        self.notices = []
        """The text of each error and report that was shown. They are dismissed as they come."""
        self.questions = []
        self._answers = deque()
        self._answering = []
        self._watch = QTimer(self.window, interval=2)
        self._watch.timeout.connect(lambda: QTimer.singleShot(0, self.window, self._attend))
        self._watch.start()
        self.window.resize(1366, 740)
        with qtbot.waitActive(self.window):
            self.window.show()
        self.settle()

    def close(self):
        self._watch.stop()
        self.window.hide()
        self.documents.close()
        self.window.deleteLater()

    # Dialogs

    def answer(self, *answers):
        """For each dialog to come: a button's text, a path to choose, or a function to work it."""
        self._answers.extend(answers)

    def every_moment(self, look):
        """Keep calling `look` while the test waits."""
        self._watch.timeout.connect(look)

    def _attend(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or dialog in self._answering or self.window not in ancestors(dialog):
            return
        if not dialog.isActiveWindow():
            dialog.activateWindow()
            return
        if isinstance(dialog, QMessageBox) and dialog.testAttribute(
            Qt.WidgetAttribute.WA_DeleteOnClose
        ):
            self.notices.append(dialog.text())
            QTest.mouseClick(dialog.buttons()[0], LEFT)
            return
        if isinstance(dialog, QMessageBox):
            self.questions.append(dialog.text())
        self._answering.append(dialog)
        try:
            assert self._answers, f"nobody expected the dialog {dialog.windowTitle()!r}"
            answer = self._answers.popleft()
            if isinstance(answer, str):
                self.qtbot.waitUntil(find_button(dialog, answer).isEnabled, timeout=60_000)
                QTest.mouseClick(find_button(dialog, answer), LEFT)
            elif callable(answer):
                answer(dialog)
            else:
                name = dialog.findChild(QLineEdit, "fileNameEdit")
                name.setText(str(answer))
                QTest.keyClick(name, Qt.Key.Key_Return)
        except Exception:
            dialog.reject()
            raise
        finally:
            self._answering.remove(dialog)

    def settle(self):
        """Wait for all dialogs and all background work."""

        def quiet():
            waiting = any(
                timer.isActive() and timer.isSingleShot()
                for owner in (self.document, self.window.pages)
                for timer in owner.findChildren(QTimer)
                if type(timer.parent()).__module__.startswith("nbdesk")
            )
            modal = QApplication.activeModalWidget()
            return not (waiting or self.jobs.running or modal)

        QApplication.processEvents()
        self.qtbot.waitUntil(quiet, timeout=120_000)
        assert not self._answers, "a dialog that was expected never came"
        self.activate()

    def activate(self):
        """Without a window manager, nothing gives the keyboard back after a dialog or popup."""
        handle = self.window.windowHandle()
        if self.window.isVisible() and QApplication.focusWindow() is not handle:
            handle.requestActivate()
            self.qtbot.waitUntil(lambda: QApplication.focusWindow() is handle)

    # Clicks and keys

    def click(self, target):
        """A button, or the visible button of an action, or else its entry in a menu."""
        if not isinstance(target, QAbstractButton):
            buttons = self.window.findChildren(QToolButton)
            shown = [b for b in buttons if b.defaultAction() is target and b.isVisible()]
            if not shown:
                self.menu(target)
                return
            (target, *_) = shown
        assert target.isVisible()
        assert target.isEnabled()
        QTest.mouseClick(target, LEFT, PLAIN, hot_spot(target))
        self.settle()

    def menu(self, action):
        """Choose an action in the menu that holds it."""
        menu = next(o for o in action.associatedObjects() if isinstance(o, QMenu))
        menu.popup(self.window.pos())
        self.pick(action.text())

    def context_menu(self, widget):
        """Open it as the menu key does."""
        at = widget.rect().center()
        event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, at, widget.mapToGlobal(at))
        QApplication.sendEvent(widget, event)

    def pick(self, text):
        """Choose from the menu that is open."""
        menu = QApplication.activePopupWidget()
        action = next(each for each in menu.actions() if each.text() == text)
        assert action.isEnabled()
        QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
        self.settle()

    def press(self, keys, widget=None):
        self.activate()
        if widget:
            widget.setFocus()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.settle()

    def type(self, widget, text):
        """Replace what a text box or spinbox holds."""
        if isinstance(finder := widget.parent(), CollapsibleSearch) and widget.isHidden():
            self.click(finder.open)
        retype(widget, text)
        self.settle()

    def keys(self, text):
        """Type wherever the focus is, key by key. A tab is Tab, and a line break is Enter."""
        for key in text:
            self.activate()
            special = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}
            QTest.keyClick(self.window.windowHandle(), special.get(key, key))
        self.settle()

    def choose(self, box, text):
        wanted = box.findText(text)
        assert wanted >= 0
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(wanted, 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.settle()

    def click_row(self, table, row, modifier=PLAIN, column=0):
        while table.isColumnHidden(column):
            column += 1
        index = table.model().index(row, column)
        table.scrollTo(index)
        QTest.mouseClick(table.viewport(), LEFT, modifier, table.visualRect(index).center())

    def click_heading(self, table, column):
        header = table.horizontalHeader()
        at = header.rect().center()
        at.setX(header.sectionViewportPosition(column) + header.sectionSize(column) // 2)
        QTest.mouseClick(header.viewport(), LEFT, PLAIN, at)
        self.settle()

    def tab(self, tabs, page):
        bar = tabs.tabBar()
        QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(tabs.indexOf(page)).center())
        return page

    def drop(self, widget, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        top, copy = widget.window(), Qt.DropAction.CopyAction
        at = widget.mapTo(top, widget.rect().center())
        # Qt 6.11 takes only whole points here, and 6.12 deprecates them.
        at = at.toPointF() if __version_info__ >= (6, 12) else at
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(top.windowHandle(), kind(at, copy, data, LEFT, PLAIN))
        self.settle()

    # Whole steps

    def page(self, name):
        """Turn to "desk", "messages", "review" or "evaluate", and return that page."""
        self.click(self.window.commands.pages[name])
        return self.window.pages.page(name)

    def import_(self, path, *answers):
        self.page("desk")
        self.answer("Import", *answers)
        self.drop(self.window.training, path)

    def save_as(self, path):
        self.answer(path)
        self.menu(self.window.commands.save_as)

    def verdict(self, text=None):
        if text is not None:
            self.page("desk")
            self.type(self.window.classify.text, text)
        return self.window.classify.view.verdict.text()


def cells(table, *columns):
    """What a table shows: one column as a list, or several as a list of tuples."""
    model = table.model()
    filled = len(model.ids) if hasattr(model, "ids") else model.rowCount()
    rows = [tuple(model.index(r, c).data() for c in columns) for r in range(filled)]
    return rows if len(columns) > 1 else [row[0] for row in rows]


def retype(widget, text):
    widget.setFocus()
    QTest.keySequence(widget, QKeySequence(QKeySequence.StandardKey.SelectAll))
    if text.isascii() and text.isprintable() and text:
        QTest.keyClicks(widget, text)
    else:
        # QTest has keys for ASCII only.
        QTest.keyClick(widget, Qt.Key.Key_Delete)
        QApplication.clipboard().setText(text)
        QTest.keySequence(widget, QKeySequence(QKeySequence.StandardKey.Paste))


def find_button(dialog, text):
    buttons = dialog.findChildren(QAbstractButton)
    return next(button for button in buttons if button.text().replace("&", "") == text)


def hot_spot(button):
    """A check box or radio button can be far wider than the part that takes a click."""
    if not button.inherits("QRadioButton") and not button.inherits("QCheckBox"):
        return button.rect().center()
    option = QStyleOptionButton()
    option.initFrom(button)
    indicator = QStyle.SubElement.SE_RadioButtonIndicator
    return button.style().subElementRect(indicator, option, button).center()


def ancestors(widget):
    while widget := widget.parent():
        yield widget
