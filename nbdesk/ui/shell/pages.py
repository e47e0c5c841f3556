"""Creates the pages of one open document, and connects them."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Signal
from PySide6.QtGui import QAction, QUndoStack
from PySide6.QtWidgets import QStackedWidget, QWidget

from nbdesk.control.document.documents import Documents
from nbdesk.control.document.scored_rows import ScoredRows
from nbdesk.control.transfers import Transfers
from nbdesk.core.arrays import Ints
from nbdesk.core.message import Message
from nbdesk.store.database import SUFFIX
from nbdesk.ui.common.prompts import Prompts
from nbdesk.ui.common.tab_order import tab_through
from nbdesk.ui.common.widgets import column
from nbdesk.ui.desk.page import DeskPage
from nbdesk.ui.shell.bars import BehindBar, NextStep
from nbdesk.ui.shell.file_drops import FileDrops
from nbdesk.ui.shell.file_flows import FileFlows
from nbdesk.ui.transfers.flows import TransferFlows

if TYPE_CHECKING:
    from nbdesk.ui.evaluate.page import EvaluatePage
    from nbdesk.ui.mailbox.page import MailPage
    from nbdesk.ui.messages.page import MessagesPage
    from nbdesk.ui.review.page import ReviewPage


class Pages(QWidget):
    """Holds the five pages. A page's name is that of its attribute here, and of its icon.

    Each page but the first is imported and made when it is first wanted.
    """

    turned = Signal()

    def __init__(self, window: QWidget, documents: Documents, preferences: QSettings) -> None:
        super().__init__(window)
        document = self.document = documents.current
        self.controller = document.controller
        self.prompts = Prompts(window, preferences)
        self.files = FileFlows(documents, self.prompts, preferences)
        self.flows = TransferFlows(document, Transfers(document), self.prompts)
        self.behind, self.stack = BehindBar(self.controller), QStackedWidget()
        self.stack.currentChanged.connect(self.turned)
        self.next_step = NextStep(document, self)
        column(self, self.behind, self.next_step, self.stack, grow=self.stack, margin=0).setSpacing(
            0
        )
        self._offer_next_steps()
        self.desk = DeskPage(document, self.flows, self.prompts)
        self._add(self.desk, "desk")

        self._take_drops(self.desk.classify, self.flows.classify_paths)
        # The message editor would take a dropped file's name as text.
        self.desk.classify.text.setAcceptDrops(False)
        self.flows.classified.connect(self._show_batch)
        document.writer.taught.connect(self._note_lessons)
        self.controller.history.undone.connect(partial(self._note_step, self.tr("Undo: {0}")))
        self.controller.history.redone.connect(partial(self._note_step, self.tr("Redo: {0}")))
        document.jobs.failed.connect(self.prompts.error)
        document.controller.replaced.connect(self.prompts.dismiss)
        document.controller.replaced.connect(self.desk.show_question)
        if document.path:
            from nbdesk.mailbox.links import links_of

            if links_of(document.path):
                self.stack.setCurrentWidget(self.mail)

    @cached_property
    def mail(self) -> "MailPage":
        from nbdesk.ui.mailbox.page import MailPage

        page = MailPage(self.document, self.prompts, self.files.save)
        self.files.may_leave = page.may_leave
        page.tabs.currentChanged.connect(self.turned)
        self._add(page, "mail")
        return page

    @cached_property
    def messages(self) -> "MessagesPage":
        from nbdesk.ui.messages.page import MessagesPage

        page = MessagesPage(self.document, self.flows, self.prompts)
        page.review_requested.connect(self._review)
        page.explanation_requested.connect(self._explain)
        self._take_drops(page, self._read_into_messages)
        self._add(page, "messages")
        return page

    @cached_property
    def review(self) -> "ReviewPage":
        from nbdesk.ui.review.page import ReviewPage

        page = ReviewPage(self.controller)
        page.queue.sort_requested.connect(self.flows.sort)
        self._add(page, "review")
        return page

    @cached_property
    def evaluate(self) -> "EvaluatePage":
        from nbdesk.ui.evaluate.page import EvaluatePage

        page = EvaluatePage(self.controller, self.prompts, self.flows.choose_source)
        page.checks_requested.connect(self._check)
        page.report_requested.connect(self.write_report)
        page.rows_requested.connect(self._show_rows)
        self._add(page, "evaluate")
        return page

    @property
    def shown(self) -> str:
        return (self.stack.currentWidget() or self.desk).objectName()

    @property
    def history(self) -> QUndoStack:
        """What Undo works on, on the page in view."""
        return self.mail.history if self.shown == "mail" else self.controller.history

    @property
    def filters_mail(self) -> bool:
        return "mail" in vars(self) and bool(self.mail.linked.needs_window)

    def page(self, name: str) -> QWidget:
        page: QWidget = getattr(self, name)
        return page

    def turn_to(self, name: str) -> None:
        self.stack.setCurrentWidget(self.page(name))
        self.page(name).setFocus()

    def row_actions(self) -> list[QAction]:
        """What can be done to the selected rows of the page in view."""
        if self.shown == "mail":
            return self.mail.row_actions()
        if self.shown == "messages":
            return self.messages.row_actions()
        return self.desk.training.table.actions() if self.shown == "desk" else []

    def search(self) -> None:
        if self.shown == "desk":
            self.desk.training.finder.type()
        else:
            self.turn_to("messages")
            self.messages.focus_search()

    def sort_into_files(self) -> None:
        self.flows.sort(self.messages.rows if self.shown == "messages" else None)

    def show_duplicates(self) -> None:
        self.turn_to("messages")
        self.messages.show_view(self.messages.duplicates)

    def take_dropped(self, paths: list[Path]) -> None:
        """Files that were dropped where no pane has a use of its own for them."""
        self._take_files(self.flows.import_paths, paths)

    def write_report(self) -> None:
        from nbdesk.ui.evaluate.report import write_report

        write_report(self.document, self.prompts, self.desk.classify.message(), self)

    def filter_mail(self) -> None:
        if self.mail.set_up():
            self.turn_to("mail")

    def focusNextPrevChild(self, forward: bool) -> bool:
        return tab_through(self, forward=forward)

    def retire(self) -> None:
        """The widgets stay until every question that one of them is waiting on has returned."""
        self.hide()
        self.prompts.dismiss(then=self._delete)

    def _offer_next_steps(self) -> None:
        bar = self.next_step
        self.turned.connect(lambda: bar.turn_to(self.shown))
        self.flows.imported.connect(bar.tell)
        self.flows.sorted.connect(bar.tell)
        bar.sort_export.connect(self.flows.import_file)
        bar.check_exercise.connect(self._start_exercise)
        bar.review.connect(lambda: self._review(self.controller.table))
        bar.classify.connect(self.flows.classify_file)

    def _start_exercise(self) -> None:
        self.document.leave_example()
        self.next_step.tell(
            self.tr(
                "Paste your exercise's table with Ctrl+V, or type its rows. "
                "Then put its question in the classify pane."
            )
        )
        self.desk.training.table.setFocus()
        self.desk.training.table.go_to(0, 0)

    def _delete(self) -> None:
        for part in (self, self.prompts, self.document):
            part.deleteLater()

    def _add(self, page: QWidget, name: str) -> None:
        page.setObjectName(name)
        self.stack.addWidget(page)

    def _take_drops(self, target: QWidget, read: Callable[[list[Path]], None]) -> None:
        FileDrops(target, partial(self._take_files, read))

    def _take_files(self, read: Callable[[list[Path]], None], paths: list[Path]) -> None:
        if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX:
            self.files.open(paths[0])
        else:
            read(paths)

    def _read_into_messages(self, paths: list[Path]) -> None:
        (self.flows.classify_paths if self.messages.takes_batch else self.flows.import_paths)(paths)

    def _note_step(self, text: str, title: str) -> None:
        self.prompts.noted.emit(text.format(title))

    def _note_lessons(self, added: int, relabelled: int, set_aside: int, forgotten: int) -> None:
        if "mail" in vars(self) and self.mail.linked.has_requests:
            return
        counts = {
            self.tr("{0:,} added"): added,
            self.tr("{0:,} relabelled"): relabelled,
            self.tr("{0:,} set aside"): set_aside,
            self.tr("{0:,} removed"): forgotten,
        }
        if news := ", ".join(text.format(count) for text, count in counts.items() if count):
            self.prompts.noted.emit(
                self.tr("Lessons from the mailbox or another program: {0}.").format(news)
            )

    def _show_batch(self) -> None:
        self.turn_to("messages")
        self.messages.show_batch()

    def _review(self, rows: ScoredRows) -> None:
        self.turn_to("review")
        self.review.review(rows)

    def _explain(self, message: Message) -> None:
        self.turn_to("desk")
        self.desk.classify.show_message(message)

    def _check(self, rows: ScoredRows) -> None:
        self.turn_to("review")
        self.review.check(rows)

    def _show_rows(self, ids: Ints, description: str) -> None:
        self.turn_to("messages")
        self.messages.show_rows(ids, description)
