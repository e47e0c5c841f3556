"""A pass over each of a model's accounts on behalf of a window, with all that it then shows."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nbdesk import opening
from nbdesk.core.errors import NbdeskError
from nbdesk.core.hashing import hashed
from nbdesk.core.identity import identity
from nbdesk.core.message import HAM, SPAM, UNLABELLED, UNSURE, Message
from nbdesk.core.progress import Progress
from nbdesk.formats.limits import UnreadableError
from nbdesk.formats.mail.origin import path_of
from nbdesk.mailbox.folders.maildir import Maildir
from nbdesk.mailbox.folders.mails import message_at
from nbdesk.mailbox.journal import EARLY, Entry, Pass, State, read_entries
from nbdesk.mailbox.layout import Mailbox
from nbdesk.mailbox.links import Link, links_of
from nbdesk.mailbox.reasons import was_scored
from nbdesk.mailbox.resident import followed
from nbdesk.mailbox.watcher import Watcher

LISTED = 500
"""So many of an account's newest arrivals are listed, and as many again of those that wait."""
_READ_AT_ONCE = 100
_UNREAD = Message("")


class Mail(NamedTuple):
    """A row of the Mail page."""

    key: int
    message: Message
    inbox: Path | None = None
    """That of its account."""
    entry: Entry | None = None
    """None unless it lies, or lay, in that inbox or its junk."""
    reasons: str = ""
    """As the journal recorded them."""
    scored: bool = True
    """Its score gave the verdict."""
    set_aside: bool = False

    @property
    def label(self) -> int:
        """The user's."""
        return self.entry.label if self.entry else self.message.label

    @property
    def is_judged(self) -> bool:
        """A verdict from too few messages does not count, and nothing was done by it."""
        return bool(self.entry and self.entry.verdict != UNLABELLED and self.entry.note != EARLY)

    def labelled(self, label: int) -> "Mail":
        if self.entry:
            entry = replace(self.entry, label=label, state=State.CORRECTED)
            return self._replace(entry=entry, set_aside=False)
        return self._replace(message=self.message._replace(label=label), set_aside=False)


class Account(NamedTuple):
    link: Link
    can_move: bool = True
    is_followed: bool = False
    """The window makes passes on it."""
    passed: float | None = None
    """When it was last filtered."""
    problems: Sequence[str] = ()
    unreadable: Sequence[str] = ()
    """Problems with single mails, which keep no other from being filtered."""
    questioned: int = 0
    due: int = 0
    """How much spam waits to be moved."""
    passes: Sequence[Pass] = ()
    """Those whose lessons can be taken back."""

    @property
    def is_active(self) -> bool:
        """Whether this model filters it, in the window or through Thunderbird."""
        return self.is_followed or (self.link.by_thunderbird and not self.link.in_doubt)


class Request(NamedTuple):
    """Something that the user has asked for. Without an `inbox`, `do` is given the model's path."""

    inbox: Path | None
    do: Callable[..., object]
    """Is given that account's Watcher."""


@dataclass
class Week:
    """Of the mail that was judged in it. A verdict that was not corrected counts as right."""

    monday: date
    judged: int = 0
    caught: int = 0
    blocked: int = 0
    """Called spam, and rescued."""
    missed: int = 0
    """Called ham or unsure, and then spam by the user."""
    unsure: int = 0


class Visit(NamedTuple):
    accounts: list[Account]
    mails: list[Mail]
    """Those whose keys the window had come with a blank message."""
    more: bool
    """There are more mails to read."""
    weeks: list[Week]
    refusals: list[str]
    """Why requests were not met."""
    found_change: bool


def visit(
    progress: Progress,
    model: Path,
    thorough: bool,
    requests: Sequence[Request],
    had: Collection[int],
) -> Visit:
    """`had` are the keys of the mails whose messages the window has."""
    live, links, lister = opening.LiveModel(model), links_of(model), _Lister(had)
    accounts, judged, refusals, found_change = [], [], [], False

    def meet_requests(inbox: Path | None, subject: object) -> None:
        for request in (each for each in requests if each.inbox == inbox):
            try:
                request.do(subject)
            except NbdeskError as error:
                refusals.append(str(error))

    meet_requests(None, model)
    for link in links:
        mailbox = Mailbox(link.inbox, link.junk)
        with closing(Watcher(live, mailbox, lambda _: None, move=link.move)) as watcher:
            account = Account(link, watcher.can_move, bool(followed([link])))
            if not account.is_active:
                accounts.append(account)
                continue
            meet_requests(link.inbox, watcher)
            if account.is_followed and link.learned:
                watcher.run(thorough=thorough, patient=True)
            elif any(each.inbox == link.inbox for each in requests):
                # The user's word counts at once, also while Thunderbird is closed.
                watcher.learn()
            found_change |= watcher.outcome.found_change
            account = account._replace(problems=sorted(watcher.outcome.problems))
            try:
                if watcher.journal.path.exists():
                    with watcher.journal.opened() as journal:
                        account = _described(account, watcher)
                        judged += journal.where("verdict >= 0")
                        lister.add_arrivals(watcher)
            except NbdeskError as error:
                account = account._replace(problems=[str(error)])
            accounts.append(account)
    with suppress(NbdeskError):
        lister.add_set_aside(model, [each.link for each in accounts if each.is_active])
    mails = list(lister.mails.values())
    return Visit(accounts, mails, lister.more, _weeks_of(judged), refusals, found_change)


def key_for(inbox: Path, name: object) -> int:
    """`name` tells a mail from the others of its account."""
    return hashed(ascii((str(inbox), name)).encode())


def _weeks_of(judged: Iterable[Entry]) -> list[Week]:
    """Newest first. Verdicts that were given while too little was learned do not count."""
    weeks: dict[date, Week] = {}
    for entry in (each for each in judged if each.note != EARLY):
        day = date.fromtimestamp(entry.arrived)
        monday = day - timedelta(day.weekday())
        week = weeks.setdefault(monday, Week(monday))
        week.judged += 1
        week.caught += entry.verdict == SPAM and entry.label != HAM
        week.blocked += entry.verdict == SPAM and entry.label == HAM
        week.missed += entry.verdict != SPAM and entry.label == SPAM
        week.unsure += entry.verdict == UNSURE
    return [weeks[monday] for monday in sorted(weeks, reverse=True)]


def _described(account: Account, watcher: Watcher) -> Account:
    journal, shown = watcher.journal, watcher.listings.shown
    unreadable = [f"Cannot judge {shown(e)}: {e.note}." for e in journal.in_state(State.UNREADABLE)]
    return account._replace(
        passed=journal.fact("passed"),
        problems=sorted({*account.problems} - {*unreadable}),
        unreadable=unreadable,
        questioned=len(journal.questioned()),
        due=len(journal.in_state(State.DUE)),
        passes=[
            each._replace(
                lessons=[part._replace(entry_ids=[], receipt=()) for part in each.lessons]
            )
            for each in journal.passes()
        ],
    )


class _Lister:
    """Gathers the mails to list, and reads a few at a time of those that the window lacks."""

    def __init__(self, had: Collection[int]) -> None:
        self.mails: dict[int, Mail] = {}
        self.more = False
        self._had, self._read = had, 0

    def add_arrivals(self, watcher: Watcher) -> None:
        journal, inbox = watcher.journal, watcher.mailbox.inbox
        newest = "ORDER BY id DESC LIMIT ?"
        waiting = journal.where(
            f"gone = 0 AND state IN (?, ?) {newest}", State.DUE, State.QUESTIONED, LISTED
        )
        arrivals = journal.where(
            f"verdict >= 0 OR label >= 0 OR state = ? {newest}", State.NEW, LISTED
        )
        for entry in (*waiting, *arrivals):
            key, message = key_for(inbox, entry.id), _UNREAD
            if key in self.mails or (key not in self._had and (entry.gone or not self._has_time())):
                continue
            with suppress(OSError, UnreadableError):
                if key not in self._had:
                    message = message_at(watcher.listings.folders[entry.side], entry.place)
                    self._read += 1
                reasons = journal.reasons(entry)
                self.mails[key] = Mail(key, message, inbox, entry, reasons, was_scored(reasons))

    def add_set_aside(self, model: Path, links: Sequence[Link]) -> None:
        """Mail of an inbox or junk folder comes with its entry, and is left out once it is gone."""
        file = opening.model_file(model)
        header, _, rows = file.state()
        aside = rows.at(np.flatnonzero(rows.set_aside())[-LISTED:])
        messages = aside.messages(file.store(header), strict=False)
        entries = dict(_entries_by_name(links)) if messages else {}
        for message in messages:
            path = path_of(message.origin)
            folder = path.parent.parent
            name = Maildir(folder).name_of(f"new/{path.name}") if folder.name else ""
            if found := entries.get((folder, name)):
                if found[1].gone:
                    continue
                key = key_for(found[0], found[1].id)
                mail = self.mails.get(key) or Mail(key, message, *found)
            else:
                mail = Mail(key_for(model, identity(message)), message)
            self.mails[mail.key] = mail._replace(set_aside=True)

    def _has_time(self) -> bool:
        self.more = self._read >= _READ_AT_ONCE
        return not self.more


def _entries_by_name(
    links: Sequence[Link],
) -> Iterator[tuple[tuple[Path, str], tuple[Path, Entry]]]:
    """Of several entries with one name, that of the mail which is there comes last."""
    for link in links:
        folders = Mailbox(link.inbox, link.junk).folders()
        for entry in read_entries(link.inbox, "TRUE ORDER BY gone DESC"):
            folder = folders[entry.side]
            yield (folder.path, folder.name_of(entry.place)), (link.inbox, entry)
