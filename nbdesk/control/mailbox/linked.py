"""Following a model's accounts while it is open. Each pass over them is a job."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from nbdesk.control.document.document import Document
from nbdesk.control.jobs.latest import Latest
from nbdesk.control.jobs.runner import Job
from nbdesk.core.bayes.model import ENOUGH_OF_EACH, NOT_READY
from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import HAM, SPAM
from nbdesk.mailbox import autostart, resident
from nbdesk.mailbox.discovery import Found
from nbdesk.mailbox.initial_training import Started
from nbdesk.mailbox.journal import journal_path
from nbdesk.mailbox.layout import Mailbox
from nbdesk.mailbox.likely_spam import likely_spam
from nbdesk.mailbox.links import Link, links_of, links_stamp, mark_learned, remove_link, save_link
from nbdesk.mailbox.listings import stamp_or_absent
from nbdesk.mailbox.thunderbird import accounts as thunderbird
from nbdesk.mailbox.visit import Account, Mail, Request, Visit, Week, visit
from nbdesk.mailbox.watcher import Watcher, question

_STATUS_MS = 1000


class LinkedMail(QObject):
    changed = Signal()
    learned = Signal(object)
    """The `Started` of an account's first learning."""
    outdated = Signal()
    """Earlier corrections can no longer be undone: their accounts or lessons may have gone."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document, self._controller = document, document.controller
        self._visiting, self._seeking = Latest(document.jobs), Latest(document.jobs)
        self._timer = QTimer(self, interval=round(1000 * resident.POLL_S))
        self._timer.timeout.connect(self._poll)
        self._status_timer = QTimer(self, interval=_STATUS_MS)
        self._status_timer.timeout.connect(self._ask_thunderbird)
        self._begin()
        document.changed.connect(self._follow_path)
        self._controller.changed.connect(self._follow_model)

    def _begin(self) -> None:
        self._visiting.stop()
        self._seeking.stop()
        self._path = self.document.path
        self.accounts: list[Account] = []
        self.statuses: dict[Path, thunderbird.Status] = {}
        """By inbox, for Thunderbird's accounts."""
        self.mails: dict[int, Mail] = {}
        self.likely: list[Mail] = []
        """Likely spam, which is sought when the model is `lacking`."""
        self.weeks: list[Week] = []
        self.up_to_date = False
        """Every mail that is to be listed has been read."""
        self._job: Job | None = None
        self._requests: list[Request] = []
        self._foreseen: dict[int, Mail] = {}
        self._stamps: list[str | None] = []
        self._schedule, self._rest_until = resident.Schedule(), 0.0
        self._wanted = self._in_hand = self._training = self._sought = False
        self._revision = self._controller.state.header.revision
        self.reload()
        self.ensure_background()

    @property
    def lacking(self) -> dict[int, int]:
        """By label, how many more the model must learn before anything is moved."""
        counts = self._controller.model.learned.messages.tolist()
        return {k: ENOUGH_OF_EACH - counts[k] for k in (SPAM, HAM) if counts[k] < ENOUGH_OF_EACH}

    @property
    def is_learning(self) -> bool:
        """Whether an account's first learning is still to finish."""
        waiting = any(each.is_followed and not each.link.learned for each in self.accounts)
        return waiting or any(each.done < each.total for each in self.statuses.values())

    @property
    def has_requests(self) -> bool:
        """Whether something that the user has asked for is still to be done."""
        return self._in_hand or bool(self._requests)

    @property
    def is_seeking(self) -> bool:
        return self._seeking.running

    @property
    def needs_window(self) -> list[Account]:
        """The accounts that are filtered only while the window is open, or by `always_on`."""
        return [each for each in self.accounts if each.is_followed]

    @property
    def always_on(self) -> bool:
        return self._path is not None and autostart.is_enabled(self._path)

    def problems_of(self, account: Account) -> list[str]:
        """But for the question and what the model lacks, which the page has its own ways to say."""
        status = self.statuses.get(account.link.inbox)
        problems = [status.problem if status else "", *account.problems]
        for text in (question(account.questioned), *NOT_READY.values()):
            problems = [each.replace(text, "").strip() for each in problems]
        return list(dict.fromkeys(filter(None, problems)))

    def set_always_on(self, on: bool) -> None:
        """The watcher in the background ends by itself once this is off."""
        assert self._path
        try:
            (autostart.enable if on else autostart.disable)(self._path)
            self.ensure_background()
        finally:
            self.changed.emit()

    def ensure_background(self) -> None:
        if self._path and self.needs_window and self.always_on:
            resident.start_in_background(self._path)

    def reload(self) -> None:
        """Follow the links as they are stored now."""
        if not self._in_hand and not self._is_training:
            self._visiting.stop()
        known = {each.link.inbox: each for each in self.accounts}
        links = links_of(self._path) if self._path else []
        followed = resident.followed(links)
        self.accounts = [
            known.get(link.inbox, Account(link))._replace(link=link, is_followed=link in followed)
            for link in links
        ]
        for timer in (self._timer, self._status_timer):
            timer.start() if links else timer.stop()
        if links:
            self._ask_thunderbird()
            self._look()
        else:
            self.mails, self.likely, self.weeks, self.statuses = {}, [], [], {}
        self.changed.emit()

    def add(self, chosen: Sequence[Found | thunderbird.Account], *, move: bool) -> str:
        """Set each account up in the way that suits it. Returns what is left for the user to do."""
        assert self._path
        theirs = [each for each in chosen if not isinstance(each, Found)]
        try:
            for each in chosen:
                if isinstance(each, Found) and each.inbox and each.junk:
                    folders = each.inbox, each.junk
                    save_link(Link(self._path, each.address, *folders, move, learned=False))
            return thunderbird.connect(self._path, theirs, move=move) if theirs else ""
        finally:
            self.reload()
            self.ensure_background()

    def change(self, link: Link, *, move: bool) -> None:
        """Also settles that this model is the one to filter it."""
        stored = (each for each in links_of(link.model) if each.inbox == link.inbox)
        save_link(replace(next(stored, link), move=move))
        self.reload()
        if link.in_doubt:
            self.ensure_background()

    def remove(self, link: Link) -> None:
        (thunderbird.disconnect if link.by_thunderbird else remove_link)(link)
        self.likely = [mail for mail in self.likely if mail.inbox != link.inbox]
        if self._is_training:
            self._visiting.stop()
        self.reload()
        self.outdated.emit()

    def request(self, requests: Sequence[Request], foreseen: Sequence[Mail] = ()) -> None:
        """`foreseen` are mails as the requests will leave them. They are listed so at once."""
        self._requests += requests
        self._foreseen |= {mail.key: mail for mail in foreseen}
        self._list(self.mails)
        self._look()
        # Leaving the model now would lose them, also if they wait for the job that is under way.
        if self._job and self._job.running:
            self._job.writes = True
            self._job.title = self._job.title or self.tr("Learning from you")
        self.changed.emit()

    def answer(self, link: Link, *, by_user: bool) -> None:
        self.request([Request(link.inbox, partial(Watcher.answer, by_user=by_user))])

    def take_back(self, link: Link, number: int) -> None:
        self.request([Request(link.inbox, partial(Watcher.take_back, number=number))])
        self.outdated.emit()

    def seek_spam(self) -> None:
        def done(mails: list[Mail]) -> None:
            self.likely = mails
            self.changed.emit()

        self._sought = True
        links = [each.link for each in self.accounts if each.is_active]
        title = self.tr("Looking for likely spam")
        self._seeking.start(
            likely_spam, self._path, links, done=done, cancelled=self.changed.emit, title=title
        )
        self.changed.emit()

    @property
    def _is_training(self) -> bool:
        return self._training and self._visiting.running

    def _follow_path(self) -> None:
        """Links stay with their file, so a copy that is saved under another name has none."""
        if self.document.path != self._path:
            self._begin()
            self.outdated.emit()

    def _follow_model(self) -> None:
        """Waiting mail is judged again, and labels may have been set aside."""
        revision = self._controller.state.header.revision
        self._wanted |= revision != self._revision
        self._revision = revision
        self.changed.emit()

    def _list(self, mails: dict[int, Mail]) -> None:
        self.mails = mails | self._foreseen
        self.likely = [self.mails.get(mail.key, mail) for mail in self.likely]

    def _current_statuses(self) -> dict[Path, thunderbird.Status]:
        links = (each.link for each in self.accounts if each.link.by_thunderbird)
        return {link.inbox: thunderbird.status(link) for link in links}

    def _ask_thunderbird(self) -> None:
        if (statuses := self._current_statuses()) != self.statuses:
            self.statuses = statuses
            self._seek_if_lacking()
            self.changed.emit()

    def _poll(self) -> None:
        if self._visiting.running or time.monotonic() < self._rest_until:
            return
        unchanged = None not in self._stamps and self._stamps == self._current_stamps()
        if self._wanted or self._schedule.is_due or not unchanged:
            self._look()

    def _current_stamps(self) -> list[str | None]:
        """Of the links, the folders that the window follows, and the add-on's journals."""
        stamps: list[str | None] = [links_stamp()]
        for link in (each.link for each in self.accounts if each.is_active):
            if not link.by_thunderbird:
                stamps += map(stamp_or_absent, Mailbox(link.inbox, link.junk).folders())
                continue
            for suffix in ("", "-wal"):
                with suppress(OSError):
                    status = Path(f"{journal_path(link.inbox)}{suffix}").stat()
                    stamps += [str(status.st_mtime_ns)] if status.st_size else []
        return stamps

    def _look(self) -> None:
        self._wanted = self._visiting.running
        if self._wanted or not self.accounts:
            return
        new = [each.link for each in self.needs_window if not each.link.learned]
        self._training = bool(new) and not self._requests
        if self._training:
            self._learn_first(new[0])
            return
        self._stamps, thorough = self._current_stamps(), self._schedule.thorough
        requests, self._requests, self._foreseen = self._requests, [], {}
        self._in_hand = bool(requests)
        self._job = self._visiting.start(
            visit,
            *(self._path, thorough, requests, set(self.mails)),
            done=partial(self._take, thorough, time.monotonic()),
            failed=partial(self._fail, thorough),
            title=self.tr("Learning from you") if requests else "",
        )
        self._job.writes = self._in_hand

    def _learn_first(self, link: Link) -> None:
        """Nothing is judged until then. If it is cancelled or fails, filtering goes on without."""

        def end(error: NbdeskError | None = None) -> None:
            mark_learned(link)
            self._sought = False
            self.document.take_up_lessons()
            if error:
                self.document.jobs.failed.emit(error)
            self.reload()

        def done(result: Started | None) -> None:
            end()
            if result:
                self.learned.emit(result)

        self.up_to_date = False
        self._job = self._visiting.start(
            resident.learn_first,
            link,
            done=done,
            failed=end,
            cancelled=end,
            title=self.tr("Learning from {0}").format(link.name or link.inbox.name),
        )

    def _take(self, thorough: bool, began: float, found: Visit) -> None:
        troubled = any(map(self.problems_of, found.accounts))
        self._schedule.passed(thorough, found.found_change, troubled)
        if not all(each.can_move for each in found.accounts):
            # An mbox is read whole after each change, so a large one gets as long a rest.
            self._rest_until = 2 * time.monotonic() - began
        self.accounts, self.weeks, self.up_to_date = found.accounts, found.weeks, not found.more
        had, self.statuses = self.mails, self._current_statuses()
        mails = {
            mail.key: mail._replace(message=had[mail.key].message) if mail.key in had else mail
            for mail in found.mails
        }
        self._list(mails)
        self.document.take_up_lessons()
        self._in_hand = False
        for refusal in found.refusals:
            self.document.jobs.failed.emit(NbdeskError(refusal))
        if self._wanted or found.more:
            self._look()
        self._seek_if_lacking()
        self.changed.emit()

    def _seek_if_lacking(self) -> None:
        if self.is_learning:
            self._sought = False
        elif self.lacking and self.up_to_date and not (self._sought or self._controller.frozen):
            self.seek_spam()

    def _fail(self, thorough: bool, error: NbdeskError) -> None:
        self._schedule.passed(thorough, found_change=False, had_problems=True)
        self.accounts = [each._replace(problems=[str(error)]) for each in self.accounts]
        if self._in_hand:
            self.document.jobs.failed.emit(error)
        self._in_hand = False
        self.changed.emit()
