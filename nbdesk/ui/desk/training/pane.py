"""The training table: the messages that the model learns from."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from nbdesk.control.document.controller import Controller
from nbdesk.control.document.vocabulary_editor import VocabularyEditor
from nbdesk.control.messages.listing import DISAGREEING
from nbdesk.core.arrays import Ints
from nbdesk.core.errors import NbdeskError
from nbdesk.core.explain.names import one_line
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Message
from nbdesk.store.messages import TEXT
from nbdesk.tasks.searching.queries import Aspect
from nbdesk.ui.common.class_names import ClassNamesDialog, FollowClasses
from nbdesk.ui.common.method_choice import offer_method
from nbdesk.ui.common.prompts import Prompts
from nbdesk.ui.common.search import CollapsibleSearch
from nbdesk.ui.common.sheet import Sheet
from nbdesk.ui.common.theme import icon
from nbdesk.ui.common.widgets import (
    action,
    button,
    choice_box,
    column,
    menu_button,
    pane_title,
    row,
    shrinking_label,
)
from nbdesk.ui.desk.training.sheet_model import TrainingModel
from nbdesk.ui.desk.vocabulary.fields import ask_for_field
from nbdesk.ui.messages.message_list import MessageList
from nbdesk.ui.models.base import Index
from nbdesk.ui.transfers.flows import TransferFlows

MOST_ROWS_BY_CLIPBOARD = 20_000
_Key = QKeySequence.StandardKey


class TrainingPane(MessageList):
    explanation_requested = Signal(object)
    row_chosen = Signal(object)
    """Each with a `Message`. A row is chosen by a click or a key, and not by being added."""

    def __init__(self, controller: Controller, flows: TransferFlows, prompts: Prompts) -> None:
        model = TrainingModel(controller, controller)
        table = self.sheet = Sheet(self.tr("Training table"), model, lambda: model.ids)
        super().__init__(controller, model, table, ("Ctrl+Shift+J", "Ctrl+Shift+H", "Ctrl+Shift+K"))
        model.add = self._add_row
        table.refused.connect(prompts.noted)
        self.filter = choice_box(
            self.tr("Show"),
            [
                (self.tr("All"), None),
                (self.tr("Spam"), SPAM),
                (self.tr("Ham"), HAM),
                (self.tr("Unlabelled"), UNLABELLED),
                (self.tr("Disagreements"), DISAGREEING),
            ],
        )
        self.filter.activated.connect(lambda: self.listing.show_only(self.filter.currentData()))
        self.listing.cleared.connect(lambda: self.filter.setCurrentIndex(0))
        FollowClasses(controller, self, self.filter)
        self.finder = CollapsibleSearch(self.search)
        self._prompts = prompts
        self._editor = VocabularyEditor(controller, self)
        table.row_chosen.connect(self._announce_row)
        table.doubleClicked.connect(self._open_cell)
        table.opened.connect(self._open)
        table.typed.connect(self._type_at_cell)
        table.horizontalHeader().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.horizontalHeader().customContextMenuRequested.connect(self._show_field_menu)

        tip = self.tr("Type a new message in the last row")
        self.add = action(
            table, self.tr("Add"), table.edit_last_row, "Ins", picture=icon("add"), tip=tip
        )
        self.open = action(table, self.tr("Open"), self._open, "Return", "Enter")
        text = self.tr("Edit in a window…")
        self.edit = action(table, text, self._edit, "Ctrl+E", picture=icon("edit"))
        keys = _Key.Delete, "Ctrl+Backspace"
        self.delete = action(table, self.tr("Delete"), self._delete, *keys, picture=icon("delete"))
        tip = self.tr("Show this row's evidence in the classify pane")
        self.explain = action(table, self.tr("Explain"), self._explain, "Ctrl+Return", tip=tip)
        self.copy = action(table, self.tr("Copy rows"), self._copy, _Key.Copy)
        self.paste = action(table, self.tr("Paste rows"), flows.paste, _Key.Paste)
        tip = self.tr("Add a column such as sender or hour, whose values count as evidence")
        self.add_field = action(table, self.tr("Add field…"), self._add_field, tip=tip)
        tip = self.tr("Let a row stand for several messages that are all alike")
        self.add_copies = action(table, self.tr("Show copies"), model.show_copies, tip=tip)
        self.name_classes = action(table, self.tr("Name the classes…"), self._name_classes)
        self.row_actions += [self.open, self.edit, self.delete, self.explain, self.copy]
        self.show_all = action(self, self.tr("Show all"), self.listing.clear)

        self.summary = shrinking_label()
        self._show_all = button(self.show_all)
        on_rows = self.explain, self.unmark, self.edit, self.delete
        on_table = self.paste, self.add_field, self.add_copies, self.name_classes
        more = menu_button(self.tr("More"), on_rows, picture="more")
        more.menu().addSeparator()
        more.menu().addActions(on_table)
        self._row_tools = QWidget()
        column(self._row_tools, row(*map(button, (self.mark_spam, self.mark_ham))), margin=0)
        tools = row(
            pane_title(self.tr("Training table")),
            self.finder,
            self.filter,
            button(self.add),
            more,
            grow=self.finder,
        )
        # The table keeps its height whether or not the buttons are there.
        self.summary.setMinimumHeight(self._row_tools.sizeHint().height())
        footer = row(self.summary, self._show_all, self._row_tools, grow=self.summary)
        column(self, tools, table, footer, grow=table)
        flows.added.connect(self.reveal)
        self.delete.enabledChanged.connect(self._offer_row_tools)
        self.listing.changed.connect(self._summarise)
        self._summarise()
        self._offer_row_tools()

    def reveal(self, ids: Ints) -> None:
        """Select new rows, lifting a filter that hides them."""
        if not len(ids):
            return
        if ids[0] not in self.model.ids:
            self.listing.clear()
        self.table.go_to(int(np.argmax(self.model.ids == ids[0])))

    def _offer_row_tools(self) -> None:
        self._row_tools.setVisible(self.delete.isEnabled())

    def _add_row(self, message: Message) -> bool:
        if agreed := offer_method(self.controller, self._prompts, self):
            self.reveal(self.controller.add_messages([message]))
        return agreed

    def _open_cell(self, index: Index) -> None:
        if not self.model.flags(index) & Qt.ItemFlag.ItemIsEditable:
            self._open()

    def _type_at_cell(self, text: str) -> None:
        """Typing where no cell can be edited searches, unless it is in the last row."""
        texts = [at for at, each in enumerate(self.model.columns) if each.aspect is Aspect.TEXT]
        if self.current_id() is None and texts and not self.controller.frozen:
            self.sheet.edit_cell(len(self.model.ids), texts[0])
            if isinstance(editor := self.focusWidget(), QLineEdit):
                editor.insert(text)
        else:
            self.finder.type(text.strip())

    def _open(self) -> None:
        """Edit the cell if it can be. A mail opens to be read, and a long text in a window."""
        from nbdesk.ui.desk.training.dialogs import ReaderDialog

        index, row_id = self.table.currentIndex(), self.current_id()
        if row_id is not None and self.rows.message(row_id).is_mail:
            self._prompts.run(ReaderDialog(self))
        elif self.model.flags(index) & Qt.ItemFlag.ItemIsEditable:
            self.sheet.edit_cell(index.row(), index.column())
        else:
            self._edit()

    def _edit(self) -> None:
        from nbdesk.ui.desk.training.dialogs import MessageDialog

        if (row_id := self.current_id()) is not None:
            before = self.rows.message(row_id)
            dialog = MessageDialog(before, self.controller.settings, self)
            if self._prompts.run(dialog) and dialog.message() != before:
                self.controller.edit_message(row_id, dialog.message())

    def _name_classes(self) -> None:
        dialog = ClassNamesDialog(self.controller.settings.classes, self)
        if self._prompts.run(dialog):
            named = replace(self.controller.settings, classes=dialog.names.classes())
            self.controller.change_settings(self.tr("Name the classes"), named)

    def _explain(self) -> None:
        if (row_id := self.current_id()) is not None:
            self.explanation_requested.emit(self.rows.message(row_id))

    def _announce_row(self) -> None:
        if (row_id := self.current_id()) is not None:
            self.row_chosen.emit(self.rows.message(row_id))

    def _delete(self) -> None:
        self.controller.delete_messages(self.selected_ids())

    def _copy(self) -> None:
        from nbdesk.formats.export import copied

        ids = self.selected_ids()
        if len(ids) > MOST_ROWS_BY_CLIPBOARD:
            text = self.tr("The clipboard takes {0:,} rows. For more, export a file.")
            raise NbdeskError(text.format(MOST_ROWS_BY_CLIPBOARD))
        text = copied(self.rows.messages(ids, TEXT), self.controller.settings.field_names)
        QGuiApplication.clipboard().setText(text)

    def _add_field(self) -> None:
        ask_for_field(self._editor, self._prompts)

    def _show_field_menu(self, at: QPoint) -> None:
        header, menu = self.table.horizontalHeader(), QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self.add_field, self.add_copies])
        if name := self.model.field_at(header.logicalIndexAt(at)):
            menu.addAction(self.tr("Remove this field"), partial(self._editor.remove_field, name))
        menu.popup(header.mapToGlobal(at))

    def _summarise(self) -> None:
        labels = self.rows.rows.labels
        spam, ham, blank = (np.count_nonzero(labels == each) for each in (SPAM, HAM, UNLABELLED))
        total, shown, listing = int(spam + ham + blank), len(self.model.ids), self.listing
        say = self.controller.settings.classes.say
        text = say(self.tr("{0:,} spam, {1:,} ham"), spam, ham)
        if blank:
            text += self.tr(", {0:,} unlabelled").format(blank)
        learned_ham, learned_spam = self.controller.model.learned.messages.tolist()
        if not self.controller.learner.counts_lag and learned_ham + learned_spam > spam + ham > 0:
            standing = self.tr("{0:,} spam, {1:,} ham in {2:,} rows")
            text = say(standing, learned_spam, learned_ham, total)
        if self.controller.frozen:
            text = say(self.tr("Learned from {0:,} spam and {1:,} ham"), learned_spam, learned_ham)
        if listing.subset_name:
            text = self.tr("{0:,} shown: {1}").format(shown, one_line(listing.subset_name, 80))
        elif shown != total:
            text += self.tr(" — {0:,} shown").format(shown)
        self.summary.setText(text)
        self._show_all.setVisible(bool(listing.subset_name) or shown != total)

        frozen = self.controller.frozen
        for each in (self.add, self.paste, self.add_field, self.add_copies):
            each.setEnabled(not frozen)
        self._enable_actions()
        if frozen:
            self.table.placeholder = self.tr(
                "This model was shared without its messages, so it cannot be trained.\n"
                "It classifies, and the threshold, rules and manual weights work."
            )
        elif total:
            self.table.placeholder = self.tr("No message matches.")
        else:
            self.table.placeholder = self.tr(
                "No messages yet.\nType or paste rows, or drop a file or a mail folder here."
            )
