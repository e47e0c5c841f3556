"""The people whose mail is never junked: a list to search and to edit."""

from pathlib import Path

from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QWidget

from nbdesk.control.document.controller import Controller
from nbdesk.core.explain.names import one_line
from nbdesk.core.progress import Progress
from nbdesk.tasks import correspondents
from nbdesk.ui.common.prompts import Prompts
from nbdesk.ui.common.search import SearchBox
from nbdesk.ui.common.tables import FastTable
from nbdesk.ui.common.theme import icon
from nbdesk.ui.common.widgets import action, button, column, faint_label, row
from nbdesk.ui.models.base import TextModel
from nbdesk.ui.models.display import in_true_order


class CorrespondentsPane(QWidget):
    def __init__(self, controller: Controller, prompts: Prompts) -> None:
        super().__init__()
        self._controller, self._prompts = controller, prompts
        self._people: list[correspondents.Listed] = []
        self._shown: list[correspondents.Listed] = []
        self._listed_at: object = None
        headings = self.tr("Address"), self.tr("Name"), self.tr("Why"), self.tr("Protected")
        self._model = TextModel(headings, self)
        self.table = FastTable(self.tr("Correspondents"), self._model)
        self.table.size_columns("x" * 44, None, "x" * 26, "x" * 32)
        self.search = SearchBox(self.tr("Search the correspondents"), self.table)
        self.add = action(self, self.tr("Add…"), self._add, picture=icon("add"))
        delete = QKeySequence.StandardKey.Delete
        self.remove = action(
            self.table, self.tr("Remove"), self._remove, delete, picture=icon("delete")
        )
        self.import_book = action(
            self, self.tr("Import a vCard file…"), self._import, picture=icon("import")
        )
        self.row_actions = [self.remove]
        self.hint = faint_label(wrap=True)
        buttons = map(button, (self.add, self.remove, self.import_book))
        tools = row(self.search, *buttons, grow=self.search)
        column(self, tools, self.table, self.hint, grow=self.table, margin=6)
        self.setFocusProxy(self.search)
        self.search.textChanged.connect(self._show)
        controller.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def _follow(self) -> None:
        controller = self._controller
        if self.isVisible() and self._listed_at != controller.state.header.version:
            self._listed_at = controller.state.header.version
            _, settings, rows = controller.state
            self._people = correspondents.listed(settings, rows, controller.store)
            self._show()

    def _show(self) -> None:
        wanted = self.search.text().strip().casefold()
        self._shown = [p for p in self._people if wanted in f"{p.address} {p.name}".casefold()]
        why = {
            correspondents.SENT: self.tr("You wrote to them"),
            correspondents.BOOK: self.tr("In your address book"),
            correspondents.ADDED: self.tr("You added them"),
            correspondents.RESCUED: self.tr("You rescued their mail"),
        }
        protected = self.tr("No: you called their mail spam"), self.tr("Yes")
        self._model.show(
            [
                (
                    *(in_true_order(one_line(text, 120)) for text in (each.address, each.name)),
                    why.get(each.source, each.source),
                    protected[each.protected],
                )
                for each in self._shown
            ]
        )
        self.table.placeholder = (
            self.tr("Nobody matches.")
            if wanted
            else self.tr("People you write to are found in your Sent folder, and listed here.")
        )
        self.hint.setText(
            self.tr(
                "Correspondents: {0:,}. Their mail is never junked, unless your own server says "
                "that it is forged."
            ).format(len(self._people))
        )

    def _add(self) -> None:
        title, controller = self.tr("Add a correspondent"), self._controller
        if typed := self._prompts.text(title, self.tr("Their mail address:")):
            settings = correspondents.with_added(controller.settings, typed, self._next_revision())
            controller.change_settings(title, settings)

    def _remove(self) -> None:
        gone = [self._shown[at].address for at in self.table.selected_rows()]
        settings = correspondents.without(self._controller.settings, gone, self._next_revision())
        self._controller.change_settings(self.tr("Remove correspondents"), settings)

    def _import(self) -> None:
        title, controller = self.tr("Import an address book"), self._controller

        def done(people: correspondents.People) -> None:
            before = controller.settings
            settings = correspondents.with_found(before, people, correspondents.BOOK)
            controller.change_settings(title, settings)
            new = len(settings.correspondents.keys() - before.correspondents.keys())
            self._prompts.noted.emit(self.tr("New correspondents: {0:,}.").format(new))

        def read(progress: Progress, path: Path) -> correspondents.People:
            return correspondents.read_address_book(path)

        kinds = self.tr("vCard (*.vcf *.vcard)"), self.tr("All files (*)")
        if path := self._prompts.file_to_open(title, *kinds):
            controller.jobs.start(read, path, done=done, in_thread=True)

    def _next_revision(self) -> int:
        """A decision about a sender overrules the labels that were given before it."""
        self._controller.refresh()
        return self._controller.state.header.revision + 1
