"""The Mail page: the accounts that the model filters, and what it has done with their mail."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent, QUndoStack
from PySide6.QtWidgets import QCheckBox, QPushButton, QTabWidget, QVBoxLayout, QWidget

from nbdesk.control.document.document import Document
from nbdesk.control.mailbox.corrections import Corrections
from nbdesk.control.mailbox.linked import LinkedMail
from nbdesk.core.message import HAM, SPAM, UNLABELLED, UNSURE
from nbdesk.core.odds import logit
from nbdesk.mailbox.correcting import Correction
from nbdesk.mailbox.folders.folder import INBOX
from nbdesk.mailbox.initial_training import Started
from nbdesk.mailbox.journal import State
from nbdesk.mailbox.visit import Mail
from nbdesk.ui.common.prompts import Prompts
from nbdesk.ui.common.widgets import column, main_button, named, plain_label, row, text_button
from nbdesk.ui.mailbox.accounts import AccountLine, Notice
from nbdesk.ui.mailbox.correspondents import CorrespondentsPane
from nbdesk.ui.mailbox.history import LessonsPane, WeeksPane
from nbdesk.ui.mailbox.mail_list import VERDICT, MailList
from nbdesk.ui.mailbox.setup import Save, set_up
from nbdesk.ui.mailbox.wording import account_name, subject_of

_SURE = logit(0.99)
"""Spam that scores less than this is a borderline case."""


class MailPage(QWidget):
    def __init__(self, document: Document, prompts: Prompts, save: Save) -> None:
        super().__init__()
        self._prompts, self._save = prompts, save
        linked = self.linked = LinkedMail(document)
        corrections = self._corrections = Corrections(linked)
        self.lines: dict[Path, AccountLine] = {}
        self._lines = QVBoxLayout()
        self._was_lacking = False
        self.always_on = QCheckBox(
            self.tr("&Keep filtering after this window closes, and from the next login")
        )
        self.always_on.clicked.connect(linked.set_always_on)
        self.add = text_button(self.tr("Add an account…"), self.tr("Filter one more account"))
        self.add.clicked.connect(self.set_up)
        self.to_likely = QPushButton(self.tr("Show likely spam"))
        self.guide = Notice(self.to_likely)

        self.tabs = QTabWidget()
        self.likely = MailList(self.tr("Likely spam"), corrections)
        self.doubtful = MailList(self.tr("Mail that needs a look"), corrections)
        self.recent = MailList(self.tr("Recent mail"), corrections)
        self.correspondents = CorrespondentsPane(document.controller, prompts)
        self.weeks, self.lessons = WeeksPane(linked), LessonsPane(linked, prompts)
        self._prepare_tabs()
        self._lay_out()

        linked.changed.connect(self._follow)
        linked.learned.connect(self._report)
        corrections.made.connect(self._note_correction)
        corrections.undone.connect(self._return_to)

    @property
    def history(self) -> QUndoStack:
        """What the window's Undo works on."""
        if self.tabs.currentWidget() is self.correspondents:
            return self.linked.document.controller.history
        return self._corrections.history

    def set_up(self) -> bool:
        """Filter my mail. Returns whether any account was chosen."""
        return set_up(self.linked, self._prompts, self._save, self.window())

    def row_actions(self) -> list[QAction]:
        pane = self.tabs.currentWidget()
        return pane.row_actions if isinstance(pane, MailList | CorrespondentsPane) else []

    def may_leave(self) -> bool:
        """Before the model is closed: say that filtering stops, and offer to keep it going."""
        linked = self.linked
        if linked.always_on or not linked.needs_window:
            linked.ensure_background()
            return True
        names = ", ".join(account_name(each.link) for each in linked.needs_window)
        question = self.tr(
            "Filtering of {0} stops when this model is closed.\n\n"
            "nbdesk can go on without the window, and start again whenever you log in."
        ).format(names)
        answers = self.tr("&Keep filtering"), self.tr("&Stop filtering")
        answer = self._prompts.ask(self.tr("Stop filtering?"), question, *answers)
        if answer == 0:
            linked.set_always_on(True)
        return answer is not None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.linked.changed.emit()

    def _prepare_tabs(self) -> None:
        self.tabs.addTab(self.likely, self.tr("Likely spam"))
        self.tabs.addTab(self.doubtful, "")
        self.tabs.addTab(self.recent, self.tr("Recent mail"))
        self.tabs.addTab(self.correspondents, self.tr("Correspondents"))
        self.tabs.addTab(self.lessons, self.tr("Lessons"))
        self.tabs.addTab(self.weeks, self.tr("Weekly record"))
        self.tabs.setCurrentWidget(self.doubtful)
        for pane in (self.lessons, self.weeks):
            pane.addAction(self.recent.undo)
        named(self.tabs.tabBar(), self.tr("Parts of the Mail page"))
        self.to_likely.clicked.connect(lambda: self._turn_to(self.likely))
        self.tabs.currentChanged.connect(self._follow_tab)
        self.tabs.tabBarClicked.connect(lambda at: self._turn_to(self.tabs.widget(at)))
        self.look_again = text_button(
            self.tr("Look again"), self.tr("Order the list by what has been learned so far")
        )
        self.look_again.clicked.connect(self.linked.seek_spam)
        self.likely.footer.addWidget(self.look_again)
        self.likely.table.setColumnHidden(VERDICT, True)
        self.likely.hint.setText(
            self.tr(
                "A guess, from your inbox and trash. Press S on spam, and ↓ to pass over the rest."
            )
        )
        keys = self.tr("Press S for spam or H for ham (good mail): nbdesk learns it, and moves it.")
        self.doubtful.hint.setText(keys)
        self.recent.hint.setText(keys)

    def _lay_out(self) -> None:
        self._welcome, self._work = QWidget(), QWidget()
        self.start = main_button(self.tr("Filter my mail…"), self.set_up)
        title = plain_label(self.tr("This model filters no mail yet."), bold=True)
        text = self.tr(
            "nbdesk finds your accounts, learns from the mail that you have, and moves new spam to "
            "the junk folder."
        )
        about = plain_label(text, wrap=True)
        for label in (title, about):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = None, title, about, row(None, self.start, None), None
        column(self._welcome, *parts).setSpacing(12)
        options = row(self.always_on, None, self.add)
        work = self._lines, options, self.guide, self.tabs
        column(self._work, *work, grow=self.tabs, margin=4).setSpacing(6)
        column(self, self._welcome, self._work)

    def _turn_to(self, pane: QWidget | None) -> None:
        if pane:
            self.tabs.setCurrentWidget(pane)
            pane.setFocus()

    def _follow_tab(self) -> None:
        self.to_likely.setVisible(self.tabs.currentWidget() is not self.likely)
        self.setFocusProxy(self.tabs.currentWidget() if self.linked.accounts else self.start)

    def _follow(self) -> None:
        if not self.isVisible():
            return
        linked = self.linked
        self._welcome.setVisible(not linked.accounts)
        self._work.setVisible(bool(linked.accounts))
        self._follow_tab()
        self.always_on.setVisible(bool(linked.needs_window))
        self.always_on.setChecked(bool(linked.needs_window) and linked.always_on)
        for inbox in self.lines.keys() - {each.link.inbox for each in linked.accounts}:
            self.lines[inbox].hide()
        for account in linked.accounts:
            if not (line := self.lines.get(account.link.inbox)):
                line = self.lines[account.link.inbox] = AccountLine(account, linked, self._prompts)
                self._lines.addWidget(line)
            line.show()
            line.show_account(account)
        names = [line.name for line in self.lines.values()]
        for name in names:
            name.setMinimumWidth(max(each.sizeHint().width() for each in names))
        self._show_mails()
        self._guide()

    def _show_mails(self) -> None:
        linked = self.linked
        mails = sorted(linked.mails.values(), key=_age)
        doubtful = sorted(filter(_needs_look, mails), key=lambda mail: mail.set_aside)
        recent = [m for m in mails if m.entry and (m.entry.arrived or m.label != UNLABELLED)]
        self.doubtful.show_mails(doubtful)
        self.recent.show_mails(recent)
        self.likely.show_mails(linked.likely)
        title = self.tr("Needs a look ({0:,})") if doubtful else self.tr("Needs a look")
        self.tabs.setTabText(self.tabs.indexOf(self.doubtful), title.format(len(doubtful)))
        if linked.is_learning or not linked.up_to_date:
            nothing = self.tr("Looking through your mail…")
        elif any(mail.is_judged for mail in mails):
            nothing = self.tr("Nothing needs a look.")
        else:
            nothing = self.tr(
                "No mail has been judged yet. Unsure mail and borderline moves will be listed here."
            )
        self.doubtful.table.placeholder = nothing
        self.recent.table.placeholder = self.tr("New mail will be listed here as it comes.")
        self.likely.table.placeholder = (
            self.tr("Looking through your inbox and trash…")
            if linked.is_seeking
            else self.tr("There is no mail to offer. Drag spam to the junk folder as it comes.")
        )
        for each in (self.doubtful, self.likely):
            each.table.viewport().update()

    def _guide(self) -> None:
        """While too little is learned: say how much more is needed, and where to find it."""
        linked = self.linked
        has_begun = any(each.passed for each in linked.accounts)
        lacking = linked.lacking if has_begun and not linked.is_learning else {}
        needs = {SPAM: self.tr("{0:,} more spam"), HAM: self.tr("{0:,} more good mails")}
        wanted = self.tr(" and ").join(needs[label].format(n) for label, n in lacking.items())
        text = self.tr(
            "nbdesk needs {0} to learn from before it moves anything. Label them under Likely "
            "spam, or drag spam to the junk folder in your mail program."
        )
        self.guide.say(text.format(wanted) if lacking else "")
        self.tabs.setTabVisible(self.tabs.indexOf(self.likely), bool(lacking or linked.likely))
        if lacking and not self._was_lacking:
            self._turn_to(self.likely)
        elif self._was_lacking and not linked.lacking:
            self._prompts.noted.emit(self.tr("That is enough: the waiting mail is judged now."))
        self._was_lacking = bool(lacking)

    def _report(self, started: Started) -> None:
        learned = started.learned
        text = self.tr("Went through {0:,} mails. The model has {1:,} spam and {2:,} good mails.")
        text = text.format(started.added + started.known, learned[SPAM], learned[HAM])
        if started.unlabelled:
            text += self.tr(" Left without a label: {0:,}.").format(started.unlabelled)
        if started.all_set_aside:
            text += self.tr(" Labels set aside: {0:,}.").format(started.all_set_aside)
        if started.unreadable:
            text += self.tr(" {0:,} could not be read.").format(started.unreadable)
        self._prompts.noted.emit(text)

    def _note_correction(self, correction: Correction) -> None:
        is_spam = correction.label == SPAM
        text = self.tr("You said spam: {0}") if is_spam else self.tr("You said ham: {0}")
        self._prompts.noted.emit(text.format(self._named(correction)))

    def _return_to(self, correction: Correction) -> None:
        """So that the next key is about the same mails."""
        for pane in (self.tabs.currentWidget(), self.doubtful, self.recent, self.likely):
            if isinstance(pane, MailList) and pane.select(correction.mails):
                self._turn_to(pane)
                break
        self._prompts.noted.emit(self.tr("Undo: {0}").format(self._named(correction)))

    def _named(self, correction: Correction) -> str:
        if len(mails := correction.mails) > 1:
            return self.tr("{0:,} mails").format(len(mails))
        return subject_of(mails[0], 80)


def _age(mail: Mail) -> tuple[float, int]:
    return (-mail.entry.arrived, -(mail.entry.id or 0)) if mail.entry else (0, 0)


def _needs_look(mail: Mail) -> bool:
    """Unsure mail, borderline moves, spam that was spared, moves in question and doubted labels."""
    entry = mail.entry
    if mail.set_aside or (entry and not entry.gone and entry.state == State.QUESTIONED):
        return True
    if (
        not (entry and mail.is_judged)
        or entry.gone
        or entry.label != UNLABELLED
        or entry.presumed > 0
    ):
        return False
    if entry.verdict == SPAM:
        return (mail.scored and entry.log_odds < _SURE) or entry.state == State.KEPT
    return entry.verdict == UNSURE and entry.side == INBOX
