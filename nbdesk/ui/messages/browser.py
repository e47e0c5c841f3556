"""Puts search, filters, a list and the reader together, for each view of the Messages page."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QShowEvent
from PySide6.QtWidgets import QMenu, QToolButton, QVBoxLayout, QWidget

from nbdesk.control.document.controller import Controller
from nbdesk.control.document.scored_rows import ScoredRows
from nbdesk.control.document.vocabulary_editor import VocabularyEditor
from nbdesk.core.arrays import Ints
from nbdesk.core.explain.names import one_line
from nbdesk.core.message import HAM, SPAM, UNLABELLED, UNSURE
from nbdesk.tasks.searching.queries import Aspect
from nbdesk.ui.common.class_names import FollowClasses
from nbdesk.ui.common.prompts import Prompts
from nbdesk.ui.common.tables import FastTable
from nbdesk.ui.common.theme import icon, label_icon
from nbdesk.ui.common.widgets import (
    action,
    button,
    column,
    main_button,
    menu_button,
    row,
    shrinking_label,
    split,
    text_button,
)
from nbdesk.ui.messages.filter_bar import FilterBar
from nbdesk.ui.messages.found_rules import FoundRulesDialog
from nbdesk.ui.messages.message_list import MessageList
from nbdesk.ui.messages.reader import Reader
from nbdesk.ui.messages.undo_follower import UndoFollower
from nbdesk.ui.models.message_model import MessageModel
from nbdesk.ui.transfers.flows import TransferFlows


class MessageBrowser(MessageList):
    """A view adds its own widgets to `top`, `footer` and `bottom`."""

    review_requested = Signal(object)
    """Its `ScoredRows`."""
    explanation_requested = Signal(object)
    """A `Message`."""

    def __init__(
        self, controller: Controller, rows: ScoredRows, flows: TransferFlows, prompts: Prompts
    ) -> None:
        model = MessageModel(controller, rows, controller)
        super().__init__(controller, model, FastTable("", model, lambda: model.ids), "SHU")
        self.flows, self.prompts = flows, prompts
        self.empty_text = ""
        """Shown while there is nothing to list, even without a search."""
        self.filters = FilterBar(self.listing)
        FollowClasses(controller, self, self.filters.label, self.filters.verdict)
        self.reader = Reader(controller)
        self.table.companions.append(self.reader.text)
        self.summary = shrinking_label()
        self._read: tuple[int, int] | None = None
        self._answered = self.listing.search, self.listing.filters
        self._last_read: int | None = None
        """The row that was being read before the change that is being followed."""
        self.undo_follower = UndoFollower(self)
        self._add_actions()
        self._lay_out()

        self.search.setPlaceholderText(self.tr('Search: words  "a phrase"  -without  from:ann'))
        self.table.typed.connect(self._type_into_search)
        self.search.returnPressed.connect(self._go_to_results)
        self.table.selectionModel().currentRowChanged.connect(self._show_current)
        self.model.modelAboutToBeReset.connect(self._note_place)
        self.listing.changed.connect(self._follow)

    def summary_text(self) -> str:
        """What the view holds, whatever the search is."""
        verdicts = self.rows.verdicts(self.rows.rows.present())
        spam, ham, unsure, waiting = (
            np.count_nonzero(verdicts == each) for each in (SPAM, HAM, UNSURE, UNLABELLED)
        )
        text = self.model.classes.say(self.tr("{0:,} spam, {1:,} ham"), spam, ham)
        if unsure:
            text += self.tr(", {0:,} unsure").format(unsure)
        if waiting:
            text += self.tr(", {0:,} without a verdict").format(waiting)
        return text if len(verdicts) else ""

    def offer_review(self) -> None:
        self.review = action(
            self,
            self.tr("Review"),
            lambda: self.review_requested.emit(self.rows),
            picture=icon("review"),
            tip=self.tr("Label the messages that would teach the model most"),
        )
        self.footer.insertWidget(1, button(self.review))
        self.review.setEnabled(len(self.model.ids) > 0)
        self.listing.changed.connect(lambda: self.review.setEnabled(len(self.model.ids) > 0))

    def focus_search(self) -> None:
        self.search.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def _add_actions(self) -> None:
        table, owns_rows = self.table, self.rows is self.controller.table
        self.next = action(table, self.tr("Next"), partial(table.step, 1), "J", "N")
        self.previous = action(table, self.tr("Previous"), partial(table.step, -1), "K", "P")
        undo = self.controller.history.undo
        self.undo = action(table, self.tr("Undo"), undo, "Z", picture=icon("undo"))
        self.delete = action(
            table,
            self.tr("Delete"),
            lambda: self.controller.delete_messages(self.selected_ids()),
            QKeySequence.StandardKey.Delete,
            picture=icon("delete"),
            tip=self.tr("Take it out of the training table. Your files are not touched"),
        )
        self.delete.setVisible(owns_rows)
        self.export_selected = action(
            table, self.tr("Export the selection…"), lambda: self._export(self.selected_ids())
        )
        self.explain = action(
            table,
            self.tr("Explain"),
            lambda: self.explanation_requested.emit(self.reader.message),
            "E",
            tip=self.tr("Show all of its evidence, and the working, on the Desk"),
        )
        self.row_actions += [self.explain, self.delete, self.export_selected]
        self.reader.text.addActions([self.next, self.previous, self.undo, *self.row_actions])
        action(self, self.tr("Search"), self.focus_search, "/")
        self.show_all = action(self, self.tr("Show all"), self._show_everything, "Esc")
        self.sort_into = action(
            self,
            self.tr("Sort…"),
            self._sort,
            picture=icon("export"),
            tip=self.tr("Copy the messages of each verdict to a file of their own"),
        )

        menu = self.found_menu = QMenu(self)
        for label, text in (
            (SPAM, self.tr("Label as spam")),
            (HAM, self.tr("Label as ham")),
            (UNLABELLED, self.tr("Remove the labels")),
        ):
            relabel = self._with_found(partial(self.label, label=label))
            choice = menu.addAction(label_icon(label), text, relabel)
            choice.setData(label)
            FollowClasses(self.controller, self, choice)
        if owns_rows:
            delete = self._with_found(self.controller.delete_messages)
            menu.addAction(icon("delete"), self.tr("Delete"), delete)
        menu.addAction(icon("export"), self.tr("Export…"), self._with_found(self._export))
        menu.addAction(self.tr("Make a rule…"), self._with_found(self._make_rule))
        self.found = text_button(self.tr("All found"), self.tr("Act on every message in the list"))
        self.found.setMenu(menu)
        self.found.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu.aboutToShow.connect(self.search_now)
        self.export = action(
            self,
            self.tr("Export…"),
            self._choose_export,
            picture=icon("export"),
            tip=self.tr("Write the list or the selection, with labels and verdicts, as a table"),
        )

    def _lay_out(self) -> None:
        listed, read = QWidget(), QWidget()
        self.sort_button = main_button(self.tr("Sort into files…"), self.sort_into.trigger)
        self.sort_into.enabledChanged.connect(self.sort_button.setVisible)
        results = self.found, button(self.export), self.sort_button
        self.footer = row(self.summary, *results, grow=self.summary)
        column(listed, self.table, self.footer, grow=self.table, margin=0)
        others = self.unmark, self.delete, self.explain, self.previous, self.next
        more = menu_button(self.tr("More"), others, picture="more")
        tools = row(*map(button, (self.mark_spam, self.mark_ham)), None, more)
        column(read, self.reader, tools, grow=self.reader, margin=0)
        splitter = self._splitter = split(listed, read)
        self._divided_by_hand = False
        splitter.splitterMoved.connect(self._keep_division)
        self.model.columns_changed.connect(self._divide)
        self._divide()
        self.top, self.bottom = QVBoxLayout(), QVBoxLayout()
        self._show_all = button(self.show_all)
        finding = row(self.search, self.filters, self._show_all, grow=self.search)
        parts = self.top, finding, self.filters.more, splitter, self.bottom
        column(self, *parts, grow=splitter, margin=0)
        self.setFocusProxy(self.table)

    def _divide(self) -> None:
        """A mail needs room to be read, and a table's short texts need it for their columns."""
        mail = any(each.aspect is Aspect.SUBJECT for each in self.model.columns)
        if not self._divided_by_hand:
            self._splitter.setSizes([7400, 4600] if mail else [8600, 3400])

    def _keep_division(self) -> None:
        self._divided_by_hand = True

    def _empty_aspects(self) -> set[Aspect]:
        no_labels = self.rows.rows.labels.max(initial=UNLABELLED) == UNLABELLED
        return super()._empty_aspects() | ({Aspect.LABEL} if no_labels else set())

    def _menu_actions(self) -> list[QAction]:
        return self.row_actions

    def _with_found(self, do: Callable[[Ints], object]) -> Callable[[], None]:
        def act() -> None:
            if not self.listing.busy:
                do(self.model.ids)

        return act

    def _export(self, ids: Ints) -> None:
        self.flows.export_rows(self.rows, ids)

    def _choose_export(self) -> None:
        choices = self.selected_ids(), self.model.ids
        answer: int | None = 1
        if 1 < len(choices[0]) < len(choices[1]):
            answer = self.prompts.ask(
                self.tr("Export"),
                self.tr("Which messages do you want to export?"),
                self.tr("The {0:,} selected").format(len(choices[0])),
                self.tr("All {0:,} in the list").format(len(choices[1])),
            )
        if answer is not None:
            self._export(choices[answer])

    def _sort(self) -> None:
        selected = self.selected_ids()
        part = selected if len(selected) > 1 else self.model.ids
        self.flows.sort(self.rows, part if len(part) < len(self.rows.rows.present()) else None)

    def _make_rule(self, ids: Ints) -> None:
        dialog = FoundRulesDialog(self.controller, self.rows.stored(ids), self.listing.search, self)
        if self.prompts.run(dialog):
            VocabularyEditor(self.controller, dialog).set_rules(dialog.rules())

    def _show_everything(self) -> None:
        self.listing.clear()
        self.table.setFocus()

    def _type_into_search(self, text: str) -> None:
        """The rest of a word that is typed at the list must not be taken for its keys."""
        if text.strip():
            self.search.setFocus()
            self.search.setText(text)

    def _go_to_results(self) -> None:
        self.search_now()
        self.table.setFocus()

    def _note_place(self) -> None:
        self._last_read = self.current_id()

    def _start_reading(self) -> None:
        """New results start at the message being read, if it is among them, or else at the top."""
        if self.model.rowCount() and self._last_read is not None:
            self.table.go_to(int(np.argmax(self.model.ids == self._last_read)))
            self.table.scrollTo(self.table.currentIndex())

    def _show_current(self) -> None:
        row_id = self.current_id()
        read = None if row_id is None else (row_id, int(self.rows.rows.addresses[row_id]))
        if read != self._read:
            self._read = read
            self.reader.show_message(None if row_id is None else self.rows.message(row_id))
        if row_id is not None:
            self.reader.show_correction(int(self.rows.own_labels(slice(row_id, row_id + 1))[0]))

    def _follow(self) -> None:
        if not self.isVisible():
            return
        listing, shown = self.listing, len(self.model.ids)
        if not listing.busy and self._answered != (listing.search, listing.filters):
            self._answered = listing.search, listing.filters
            self._start_reading()
        self._last_read = None
        if shown and not self.table.currentIndex().isValid():
            self.table.go_to(max(self.table.rowAt(0), 0))
        self._show_current()
        if listing.busy:
            self.summary.setText(self.tr("Searching…"))
        elif listing.subset_name:
            name = one_line(listing.subset_name, 80)
            self.summary.setText(self.tr("{0:,} found: {1}").format(shown, name))
        elif listing.narrowed:
            self.summary.setText(self.tr("{0:,} found").format(shown))
        else:
            self.summary.setText(self.summary_text())
        nothing_found = self.tr("No message matches.")
        self.table.placeholder = nothing_found if listing.narrowed else self.empty_text
        text = self.tr("All {0:,} found") if listing.narrowed else self.tr("All {0:,}")
        self.found.setText(text.format(shown))
        usable = shown > 0 and not listing.busy
        self.found.setEnabled(usable)
        for part in (self.export, *self.found_menu.actions()):
            part.setEnabled(usable)
        self.sort_into.setEnabled(usable and self.rows.model.ready)
        self.show_all.setEnabled(listing.narrowed)
        self._show_all.setVisible(listing.narrowed)
        for each in (self.next, self.previous):
            each.setEnabled(shown > 0)
        self._enable_actions()
