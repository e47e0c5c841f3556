"""The window's menus and toolbar, declared in one place. They act on the open document's pages."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QUndoGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QWidget

from nbdesk.control.document.examples import HOURS, SEVEN_MESSAGES
from nbdesk.ui.common.theme import icon
from nbdesk.ui.common.widgets import Keys, action, button, menu_button

if TYPE_CHECKING:
    from nbdesk.ui.shell.pages import Pages

_Key = QKeySequence.StandardKey


class Actions(QObject):
    _pages: Pages

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._histories = QUndoGroup(self)
        self._file_menu(window.menuBar().addMenu(self.tr("&File")))
        self._edit_menu(window.menuBar().addMenu(self.tr("&Edit")))
        self._view_menu(window.menuBar().addMenu(self.tr("&View")))
        self._help_menu(window.menuBar().addMenu(self.tr("&Help")))
        self._toolbar(window.addToolBar(self.tr("Toolbar")))

    def act_on(self, pages: Pages) -> None:
        self._pages = pages
        pages.turned.connect(self._follow_page)
        pages.next_step.filter_mail.connect(self.link_mailbox.trigger)
        self._follow_page()

    def _add(
        self, menu: QMenu, text: str, do: Callable[[Pages], object], *keys: Keys, picture: str = ""
    ) -> QAction:
        drawn = icon(picture) if picture else None
        made = action(self._window, text, lambda: do(self._pages), *keys, picture=drawn)
        menu.addAction(made)
        return made

    def _file_menu(self, menu: QMenu) -> None:
        add = partial(self._add, menu)
        self.new = add(self.tr("&New"), lambda p: p.files.new(), _Key.New, picture="new")
        self.open = add(self.tr("&Open…"), lambda p: p.files.open(), _Key.Open, picture="open")
        self.recent = menu.addMenu(self.tr("Open &recent"))
        self.recent.aboutToShow.connect(self._list_recent)
        self.save = add(self.tr("&Save"), lambda p: p.files.save(), _Key.Save, picture="save")
        self.save_as = add(self.tr("Save &as…"), lambda p: p.files.save_as(), "Ctrl+Shift+S")
        menu.addSeparator()
        self.import_file = add(
            self.tr("&Import a file…"), lambda p: p.flows.import_file(), "Ctrl+I", picture="import"
        )
        self.import_folder = add(
            self.tr("Import a &folder…"),
            lambda p: p.flows.import_folder(),
            "Ctrl+Shift+I",
            picture="import",
        )
        self.classify_file = add(
            self.tr("&Classify a file…"), lambda p: p.flows.classify_file(), "Ctrl+L"
        )
        self.classify_folder = add(
            self.tr("Classify a fol&der…"), lambda p: p.flows.classify_folder(), "Ctrl+Shift+L"
        )
        self.link_mailbox = add(self.tr("Filter my &mail…"), lambda p: p.filter_mail())
        menu.addSeparator()
        self.export_table = add(
            self.tr("&Export the training table…"),
            lambda p: p.flows.export_table(),
            picture="export",
        )
        self.export_verdicts = add(
            self.tr("Export the table with &verdicts…"),
            lambda p: p.flows.export_rows(p.controller.table),
        )
        self.sort = add(self.tr("Sor&t into files…"), lambda p: p.sort_into_files())
        self.report = add(self.tr("Re&port…"), lambda p: p.write_report())
        self.share = add(
            self.tr("S&hare the model without its messages…"), lambda p: p.files.share()
        )
        menu.addSeparator()
        self.quit = add(self.tr("&Quit"), lambda _: self._window.close(), "Ctrl+Q")

    def _list_recent(self) -> None:
        files = self._pages.files
        self.recent.clear()
        for path in files.recent():
            self.recent.addAction(str(path).replace("&", "&&"), partial(files.open, path))
        if self.recent.isEmpty():
            self.recent.addAction(self.tr("No models yet")).setEnabled(False)

    def _edit_menu(self, menu: QMenu) -> None:
        self.undo = self._histories.createUndoAction(self, self.tr("&Undo"))
        self.redo = self._histories.createRedoAction(self, self.tr("&Redo"))
        for each, key, name in ((self.undo, _Key.Undo, "undo"), (self.redo, _Key.Redo, "redo")):
            each.setShortcuts(key)
            each.setIcon(icon(name))
            menu.addAction(each)
        self.undo.setIconText(self.tr("Undo"))
        self.redo.setIconText(self.tr("Redo"))
        menu.addSeparator()
        self.find = self._add(menu, self.tr("&Find messages"), lambda p: p.search(), _Key.Find)
        self.duplicates = self._add(
            menu, self.tr("Show &duplicates"), lambda p: p.show_duplicates()
        )
        menu.addSeparator()
        self.edit_menu, self._row_actions = menu, QActionGroup(self)
        self._row_actions.setExclusive(False)
        menu.aboutToShow.connect(self._list_row_actions)

    def _list_row_actions(self) -> None:
        """A table's own actions keep their keys to the table, so the menu gets copies."""
        for copy in self._row_actions.actions():
            self.edit_menu.removeAction(copy)
            copy.deleteLater()
        for original in self._pages.row_actions():
            keys = original.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            text = f"{original.text()}\t{keys}"
            copy = self.edit_menu.addAction(original.icon(), text, original.trigger)
            self._row_actions.addAction(copy).setEnabled(original.isEnabled())

    def _view_menu(self, menu: QMenu) -> None:
        about = {
            "desk": (self.tr("&Desk"), self.tr("Train the model, and see how it decides")),
            "messages": (self.tr("&Messages"), self.tr("Read, find, label and sort messages")),
            "review": (self.tr("&Review"), self.tr("Label the messages that teach the model most")),
            "evaluate": (self.tr("&Evaluate"), self.tr("Find out how far to trust the model")),
            "mail": (self.tr("M&ail"), self.tr("See what the filter has done with your mail")),
        }
        self.pages: dict[str, QAction] = {}
        group = QActionGroup(self)
        for number, (name, (text, tip)) in enumerate(about.items(), 1):
            turn = methodcaller("turn_to", name)
            made = self.pages[name] = self._add(menu, text, turn, f"Ctrl+{number}", picture=name)
            made.setToolTip(made.toolTip().replace(made.iconText(), tip))
            group.addAction(made).setCheckable(True)
        menu.addSeparator()
        self.reset_layout = self._add(
            menu, self.tr("Reset the &layout"), lambda p: p.desk.reset_layout()
        )

    def _follow_page(self) -> None:
        self.pages[self._pages.shown].setChecked(True)
        self._histories.addStack(self._pages.history)
        self._histories.setActiveStack(self._pages.history)

    def _help_menu(self, menu: QMenu) -> None:
        add = partial(self._add, menu)
        self.manual = add(self.tr("&Manual"), self._show_manual, "F1", picture="help")
        self.shortcuts = add(self.tr("&Keyboard shortcuts"), self._list_shortcuts)
        menu.addSeparator()
        self.seven_messages = add(
            self.tr("The &seven-message example"), lambda p: p.files.open_example(SEVEN_MESSAGES)
        )
        self.hours = add(self.tr("The &hours example"), lambda p: p.files.open_example(HOURS))
        menu.addSeparator()
        self.about = add(self.tr("&About nbdesk"), self._show_about)

    def _show_manual(self, _: Pages) -> None:
        from nbdesk.ui.shell.help_dialogs import Manual

        Manual(self._window).show()

    def _show_about(self, _: Pages) -> None:
        from nbdesk.ui.shell.help_dialogs import About

        About(self._window).show()

    def _list_shortcuts(self, pages: Pages) -> None:
        from nbdesk.ui.shell.help_dialogs import Shortcuts

        groups = {self.tr("Everywhere"): [self.undo, self.redo, *self._window.actions()]}
        for name, turn in self.pages.items():
            groups[turn.iconText()] = list(pages.page(name).findChildren(QAction))
        Shortcuts(self._window, groups).show()

    def _toolbar(self, bar: QToolBar) -> None:
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        bar.setIconSize(QSize(20, 20))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.addActions(list(self.pages.values()))
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        importing = menu_button(self.tr("Import"), [self.import_file, self.import_folder])
        importing.setIcon(icon("import"))
        importing.setToolButtonStyle(bar.toolButtonStyle())
        bar.addWidget(importing)
        bar.addAction(self.save)
        bar.addSeparator()
        for each in (self.undo, self.redo):
            bar.addWidget(button(each, text=False))
