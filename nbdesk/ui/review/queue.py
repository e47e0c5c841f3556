"""The review queue's tab: shows one unlabelled message, with the keys that label it."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QHideEvent, QIcon, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from nbdesk.control.document.controller import Controller
from nbdesk.control.document.scored_rows import ScoredRows
from nbdesk.control.review.fingerprints import Fingerprints
from nbdesk.control.review.queue import ReviewQueue
from nbdesk.core.explain.names import one_line
from nbdesk.core.message import HAM, SPAM, UNLABELLED
from nbdesk.store.messages import PREVIEW
from nbdesk.ui.common.class_names import FollowClasses
from nbdesk.ui.common.search import CollapsibleSearch, SearchBox
from nbdesk.ui.common.tables import FastTable
from nbdesk.ui.common.theme import icon, label_icon
from nbdesk.ui.common.widgets import (
    action,
    button,
    choice_box,
    column,
    pane_title,
    plain_label,
    row,
    shrinking_label,
)
from nbdesk.ui.messages.reader import Reader
from nbdesk.ui.models.base import TextModel
from nbdesk.ui.models.display import label_name, unescaped
from nbdesk.ui.review.progress import ProgressPanel

_WIDEST_IN_LETTERS = 110
_MOST_RECENT = 30


class QueueTab(QWidget):
    sort_requested = Signal(object)
    """The `ScoredRows` that are being reviewed."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._sources = controller.table, controller.batch
        known = {rows: Fingerprints(rows, self) for rows in self._sources}
        self._queues = [ReviewQueue(controller, rows, known, self) for rows in self._sources]
        self._shown: tuple[int, bool] | None = None
        """The address of the message in the reader, and whether its verdict is hidden."""

        self.spam = self._answer(self.tr("Spam (S)"), SPAM, "S", label_icon(SPAM))
        self.ham = self._answer(self.tr("Ham (H)"), HAM, "H", label_icon(HAM))
        self.skip = self._answer(self.tr("Skip (K)"), UNLABELLED, "K", icon("redo"))
        self.undo = action(self, self.tr("Undo (Z)"), self._undo, "Z", picture=icon("undo"))
        self.undo.setToolTip(self.tr("Take back the last label or skip"))
        self.revisit = action(self, self.tr("Offer skipped again"), self._revisit)
        sources = [(self.tr("Unlabelled rows of the table"), 0), (self.tr("The batch"), 1)]
        self.source = choice_box(self.tr("Messages to review"), sources)
        self.source.currentIndexChanged.connect(self._activate)
        self.search = SearchBox(self.tr("Search, then Enter"), self)
        self.search.setToolTip(self.tr("Offer only the messages that hold this text"))
        self.search.returnPressed.connect(self._search)
        self.search.textEdited.connect(self._widen)

        self.reader = Reader(controller)
        self.notice = plain_label(wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.reader)
        self._stack.addWidget(self.notice)
        self.hint, self.progress = shrinking_label(faint=True), ProgressPanel()
        self.progress.only_checks.clicked.connect(self.set_only_checks)
        self.progress.sort.clicked.connect(lambda: self.sort_requested.emit(self.queue.source))
        self._revisit_button = button(self.revisit)
        self._recent = TextModel([self.tr("You said"), self.tr("Just labelled")], self)
        self.recent = FastTable(self.tr("Just labelled"), self._recent)
        self.finder = CollapsibleSearch(self.search)
        self._lay_out()
        FollowClasses(controller, self, self.spam, self.ham)
        # The tab itself takes the keys, since a part of it may be hidden or disabled at any time.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(self.tr("Review queue"))
        for queue in self._queues:
            queue.changed.connect(self._refresh)
            queue.source.replaced.connect(self._show_query)

    def _lay_out(self) -> None:
        answers = [button(each) for each in (self.spam, self.ham)]
        for answer in answers:
            font = answer.font()
            font.setBold(True)
            answer.setFont(font)
            answer.setMinimumSize(
                7 * self.fontMetrics().height(), 2 * self.fontMetrics().height() + 4
            )
        others = button(self.skip), button(self.undo), self._revisit_button
        for other in others:
            other.setAutoRaise(True)
        self.recent.setSelectionMode(FastTable.SelectionMode.NoSelection)
        self.recent.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.recent.size_columns(self.tr("You said"), None)
        self.recent.placeholder = self.tr("Your latest answers appear here.")
        card = QWidget()
        card.setMaximumWidth(_WIDEST_IN_LETTERS * self.fontMetrics().averageCharWidth())
        top = row(pane_title(self.tr("Which is this?")), self.finder, self.source, grow=self.finder)
        tools = row(*answers, None, *others)
        self._card = column(card, top, self.hint, self._stack, tools, self.recent, margin=0)
        self._card.setSpacing(10)
        self._card.setStretchFactor(self._stack, 3)
        self._card.setStretchFactor(self.recent, 2)
        parts = row(None, card, self.progress, None)
        parts.setStretchFactor(card, 100)
        parts.setSpacing(24)
        column(self, parts, margin=14)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The rest of a word that is typed here must not be taken for answers."""
        if event.text().isalnum() and self.search.isEnabled():
            self.finder.type(event.text())
        else:
            super().keyPressEvent(event)

    @property
    def queue(self) -> ReviewQueue:
        return self._queues[self.source.currentIndex()]

    def show_source(self, rows: ScoredRows) -> None:
        self.source.setCurrentIndex(self._sources.index(rows))

    def set_only_checks(self, only: bool) -> None:
        self.setFocus()
        self.queue.set_only_checks(only)
        self._show_query()

    def showEvent(self, event: QShowEvent) -> None:
        waiting = [rows for rows in self._sources if (rows.rows.labels == UNLABELLED).any()]
        if waiting and self.queue.source not in waiting:
            self.show_source(waiting[0])
        self._activate()

    def hideEvent(self, event: QHideEvent) -> None:
        self.queue.set_active(False)
        self._show_message(None)

    def _answer(self, text: str, label: int, key: str, picture: QIcon) -> QAction:
        made = action(self, text, partial(self._give, label), key, picture=picture)
        # A key that is held down must not label messages that nobody has read.
        made.setAutoRepeat(False)
        made.setData(label)
        tip = self.tr("Label this message as {0}, and show the next").format(label_name(label))
        made.setToolTip(self.tr("Leave this message unlabelled") if label == UNLABELLED else tip)
        return made

    def _give(self, label: int) -> None:
        self.setFocus()
        self.queue.answer(label)

    def _undo(self) -> None:
        self.setFocus()
        self.queue.decisions.undo()

    def _revisit(self) -> None:
        self.setFocus()
        self.queue.revisit_skipped()

    def _search(self) -> None:
        self.setFocus()
        self.queue.search(self.search.text().strip())

    def _widen(self, text: str) -> None:
        if self.queue.query and not text:
            self.queue.search("")

    def _activate(self) -> None:
        for queue in self._queues:
            if queue.active and queue is not self.queue:
                queue.set_active(False)
        self._show_query()
        self.queue.set_active(self.isVisible())

    def _show_query(self) -> None:
        self.search.setText(self.queue.query)
        self._shown = None
        self.reader.show_message(None)
        self._refresh()

    def _refresh(self) -> None:
        queue, frozen = self.queue, self._controller.frozen
        if not queue.active:
            return
        current = None if frozen else queue.current
        self._show_message(current)
        self._stack.setCurrentWidget(self.notice if current is None else self.reader)
        for each in (self.spam, self.ham, self.skip):
            each.setEnabled(current is not None)
        self.undo.setEnabled(len(queue.decisions) > 0)
        self.search.setEnabled(not (frozen or queue.only_checks))
        unlabelled = int(np.count_nonzero(queue.source.rows.labels == UNLABELLED))
        skipped = queue.skipped
        self._revisit_button.setVisible(skipped > 0)
        self.notice.setText(self._why_none(unlabelled) if current is None else "")
        self.hint.setText("" if current is None else self._why_this())
        self.progress.setVisible(not frozen)
        self.progress.show_queue(queue, unlabelled)
        self.source.setVisible(self._controller.batch.rows.size > 0)
        self._show_recent()

    def _show_recent(self) -> None:
        ids, classes = (
            self.queue.decisions.ids()[::-1][:_MOST_RECENT],
            self._controller.settings.classes,
        )
        self._recent.show(
            [
                (
                    label_name(each.label, classes) or self.tr("skipped"),
                    one_line(unescaped(each.text)),
                )
                for each in self.queue.source.messages(ids, PREVIEW)
            ]
        )

    def _show_message(self, row_id: int | None) -> None:
        rows, blind = self.queue.source, self.queue.check is not None
        shown = None if row_id is None else (int(rows.rows.addresses[row_id]), blind)
        if shown != self._shown:
            self._shown = shown
            message = None if row_id is None else rows.message(row_id)
            if message:
                # A mail needs all the room, and a short text is easier to judge in large type.
                self.recent.setVisible(not message.is_mail)
                font = self.font()
                font.setPointSizeF(font.pointSizeF() * (1 if message.is_mail else 1.4))
                self.reader.text.setFont(font)
            self.reader.show_message(message, blind=blind)

    def _why_this(self) -> str:
        if self.queue.check:
            return self.tr("Spot check: drawn at random, to measure the filter.")
        if self._controller.model.ready:
            return self.tr("The model is least sure of this one, so it teaches the most.")
        return self.tr("Varied messages come first. If one class is slow to turn up, search.")

    def _why_none(self, unlabelled: int) -> str:
        queue = self.queue
        if self._controller.frozen:
            return self.tr(
                "This model was shared without its messages, so it cannot learn from new labels."
            )
        if unlabelled and queue.choosing:
            return self.tr("Choosing a message…")
        if unlabelled and queue.only_checks and not self._controller.model.ready:
            return self.tr("Spot checks need verdicts. Turn them off, and label both classes.")
        if unlabelled and queue.query:
            return self.tr("No more messages match. Clear the search to go on with the others.")
        if unlabelled:
            return self.tr("Done. What is left was skipped, or repeats a labelled message.")
        if queue.source is self._controller.table:
            return self.tr(
                "The table has no unlabelled messages.\n"
                "Import some, or drop a file on the classify pane and review that batch."
            )
        if queue.source.rows.size:
            return self.tr("Done. Every message of the batch has a label.")
        return self.tr("There is no batch yet. Drop a file or a mail folder on the classify pane.")
