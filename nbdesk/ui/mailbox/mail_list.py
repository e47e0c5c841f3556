"""A list of mails with what nbdesk made of each, beside a reader. H and S correct them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from nbdesk.control.mailbox.corrections import Corrections
from nbdesk.control.mailbox.linked import LinkedMail
from nbdesk.core.explain.explanation import Explanation
from nbdesk.core.explain.names import one_line
from nbdesk.core.explain.numbers import percent
from nbdesk.core.message import HAM, SPAM
from nbdesk.mailbox.folders.folder import INBOX
from nbdesk.mailbox.reasons import recalled
from nbdesk.mailbox.visit import Mail
from nbdesk.tasks.searching.queries import Aspect, value_of
from nbdesk.ui.common.tables import FastTable
from nbdesk.ui.common.theme import icon, label_icon
from nbdesk.ui.common.widgets import action, button, column, faint_label, row, split
from nbdesk.ui.mailbox.wording import account_name, moment, subject_of, what_became_of
from nbdesk.ui.messages.reader import Reader
from nbdesk.ui.models.base import Index, TextModel
from nbdesk.ui.models.display import date_text, in_true_order, label_name

VERDICT, DONE, SENDER, SUBJECT, WHEN, ACCOUNT = range(6)


class MailModel(TextModel):
    def __init__(self, linked: LinkedMail, parent: QObject) -> None:
        headings = (
            parent.tr("Verdict"),
            parent.tr("What happened"),
            parent.tr("From"),
            parent.tr("Subject"),
            parent.tr("Came"),
            parent.tr("Account"),
        )
        super().__init__(headings, parent)
        self._linked = linked
        self.mails: Sequence[Mail] = []
        self.keys = np.zeros(0, np.int64)

    def show_mails(self, mails: Sequence[Mail]) -> None:
        keys, cells = np.array([m.key for m in mails], np.int64), list(map(self._cells, mails))
        if np.array_equal(keys, self.keys):
            self.mails = mails
            self.show(cells)
        else:
            self.beginResetModel()
            self.mails, self.keys, self._rows = mails, keys, cells
            self.endResetModel()

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DecorationRole and index.column() == VERDICT:
            mail = self.mails[index.row()]
            return label_icon(mail.entry.verdict) if mail.entry and mail.is_judged else None
        return super().data(index, role)

    def _cells(self, mail: Mail) -> tuple[str, ...]:
        entry, message = mail.entry, mail.message
        account = next((a for a in self._linked.accounts if a.link.inbox == mail.inbox), None)
        score = percent(entry.log_odds) if entry and mail.scored else ""
        return (
            f"{label_name(entry.verdict)} {score}".strip() if entry and mail.is_judged else "",
            what_became_of(mail, can_move=bool(account and account.can_move)),
            in_true_order(one_line(value_of(message, Aspect.SENDER), 80)),
            subject_of(mail, 200),
            moment(entry.arrived)[:10]
            if entry and mail.is_judged
            else date_text(message.details.date, time=False),
            account_name(account.link) if account else "",
        )


class RecordedVerdictReader(Reader):
    """Gives the verdict and the reasons of the time when nbdesk acted, and never today's."""

    mail: Mail | None = None

    def show_mail(self, mail: Mail | None) -> None:
        before, self.mail = self.mail, mail
        if not (mail and before and mail.message is before.message):
            self.show_message(mail.message if mail else None)
        elif mail != before:
            self._show_verdict()

    def _found(self) -> Explanation | None:
        mail, now = self.mail, super()._found()
        if not (mail and mail.is_judged and mail.reasons and now):
            return None
        return recalled(mail.reasons, self.explainer.model, mail.message, now)

    def _why_no_verdict(self) -> str:
        mail = self.mail
        if mail is None:
            return ""
        if mail.set_aside:
            until = self.tr("nbdesk learns nothing from it until you say what it is.")
            return f"{self._contradiction(mail)} {until}"
        if not mail.is_judged:
            return self.tr("nbdesk has not judged this mail.")
        return "" if mail.reasons else self.tr("The reasons for its verdict were not kept.")

    def _contradiction(self, mail: Mail) -> str:
        if mail.entry is None:
            text = self.tr(
                "Its label came from its folder ({0}), and your other mail disagrees. "
                "A label that you give here will not move it."
            )
            return text.format(one_line(mail.message.details.source, 40))
        if mail.entry.side == INBOX:
            return self.tr("It lies in the inbox, as good mail does, but looks like your spam.")
        return self.tr("It lies in the junk folder, but looks like your good mail.")


class MailList(QWidget):
    def __init__(self, name: str, corrections: Corrections) -> None:
        super().__init__()
        linked, history = corrections.linked, corrections.history
        self._linked, self._corrections = linked, corrections
        self.model = MailModel(linked, self)
        self.table = FastTable(name, self.model, lambda: self.model.keys)
        self.table.size_columns(
            *(
                "x spam >99.99%",
                self.tr("Label set aside"),
                "x" * 16,
                None,
                "2026-12-",
                "x" * 14,
            ),
            least="x" * 16,
        )
        self.reader = RecordedVerdictReader(linked.document.controller)
        self.table.companions.append(self.reader.text)
        self.hint = faint_label(wrap=True)
        self.mark_spam = action(
            self,
            self.tr("Spam"),
            partial(self._correct, SPAM),
            "S",
            picture=label_icon(SPAM),
            tip=self.tr("Learn it as spam, and move it to the junk folder"),
        )
        self.mark_ham = action(
            self,
            self.tr("Ham"),
            partial(self._correct, HAM),
            "H",
            picture=label_icon(HAM),
            tip=self.tr("Learn it as good mail, and move it back to the inbox"),
        )
        tip = self.tr("Take back your last correction, and its move")
        self.undo = action(self, self.tr("Undo"), history.undo, "Z", picture=icon("undo"), tip=tip)
        self.undo.setEnabled(False)
        history.canUndoChanged.connect(self.undo.setEnabled)
        action(self, self.tr("Next"), partial(self._step, 1), "J", "N")
        action(self, self.tr("Previous"), partial(self._step, -1), "K", "P")
        self.row_actions = [self.mark_spam, self.mark_ham]
        self._was_read = False
        """Until the user goes to a row, the first is the current one."""
        self._lay_out()
        self.table.row_chosen.connect(self._keep_place)
        self.table.selectionModel().currentRowChanged.connect(self._show_current)

    def show_mails(self, mails: Sequence[Mail]) -> None:
        self.model.show_mails(mails)
        self.table.setColumnHidden(ACCOUNT, len(self._linked.accounts) < 2)
        if mails and not (self._was_read and self.table.currentIndex().isValid()):
            self.table.go_to(0)
        self._show_current()

    def select(self, mails: Sequence[Mail]) -> bool:
        """Returns whether any of them is listed here."""
        keys = [mail.key for mail in mails]
        if rows := np.flatnonzero(np.isin(self.model.keys, keys)).tolist():
            self._keep_place()
            self.table.select_rows(rows, DONE)
        return bool(rows)

    def _lay_out(self) -> None:
        listed, read = QWidget(), QWidget()
        self.footer = row(self.hint, grow=self.hint)
        column(listed, self.table, self.footer, grow=self.table, margin=0)
        tools = row(*map(button, self.row_actions), None, button(self.undo))
        column(read, self.reader, tools, grow=self.reader, margin=0)
        splitter = split(listed, read, 66, 34)
        column(self, splitter, margin=6)
        self.setFocusProxy(self.table)

    def _keep_place(self) -> None:
        self._was_read = True

    def _show_current(self) -> None:
        at = self.table.currentIndex().row()
        self.reader.show_mail(self.model.mails[at] if at >= 0 else None)
        for each in self.row_actions:
            each.setEnabled(at >= 0)

    def _correct(self, label: int) -> None:
        if rows := self.table.selected_rows().tolist():
            self._keep_place()
            mails = [self.model.mails[at] for at in rows]
            # First, because the corrected rows may leave the list.
            self.table.go_to(min(rows[-1] + 1, self.model.rowCount() - 1))
            self._corrections.make(mails, label)

    def _step(self, by: int) -> None:
        if self.model.rowCount():
            self._keep_place()
            self.table.step(by)
