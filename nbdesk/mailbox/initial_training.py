"""Learning from what a mailbox holds at the start, for linking and for `train` and `learn` alike.

A folder's name is only a guess. Unread mail in the inbox may be spam, so it gets no label, nor does
what nbdesk itself has called spam. Guesses that the other mail contradicts are set aside.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Message, Provenance
from nbdesk.core.progress import Progress, stage
from nbdesk.core.settings import Settings
from nbdesk.formats.folder_names import Role, role_of, steps
from nbdesk.formats.limits import UnreadableError
from nbdesk.formats.mail.origin import path_of
from nbdesk.formats.report import Report
from nbdesk.mailbox.events import reason_for
from nbdesk.mailbox.folders.folder import INBOX, JUNK, Folder
from nbdesk.mailbox.folders.maildir import BOXES, Maildir, is_maildir
from nbdesk.mailbox.folders.mails import message_at, places_in, read_headers
from nbdesk.mailbox.folders.mbox import MboxFolder
from nbdesk.mailbox.journal import State, journal_path, read_entries
from nbdesk.mailbox.layout import Mailbox, is_archive, usual_junk

if TYPE_CHECKING:
    from nbdesk.store.messages import MessageStore
    from nbdesk.store.model_file import ModelFile, ModelState
    from nbdesk.tasks.transfers.importing import Imported, Source

MOST = 5_000
"""Linking learns from so many of the newest mails of each class."""
_SURVEYED = 200
_WITHHELD = (
    "Left {:,} without a label: unread mail in the inbox may be spam, and nbdesk does not learn "
    "from its own verdicts."
)
_HIDES_UNREAD = (
    "Thunderbird's files do not show which mail is unread, and often lack the junk folder, so the "
    "inbox's labels are only guesses. nbdesk thunderbird learns from the account itself."
)


class Started(NamedTuple):
    added: int = 0
    known: int = 0
    unreadable: int = 0
    unlabelled: int = 0
    """Unread, or called spam by nbdesk itself."""
    set_aside: Sequence[Message] = ()
    """By this run. A refit that ran meanwhile may have set aside more."""
    correspondents: int = 0
    learned: Sequence[int] = (0, 0)
    """By label, how many messages the model has at the end."""
    all_set_aside: int = 0


class Guesser:
    """Gives each mail the label that its place in the mailbox suggests."""

    def __init__(self, mailbox: Mailbox) -> None:
        states = State.DUE, State.FILING, State.FILED, State.QUESTIONED
        entries = read_entries(mailbox.inbox, "state IN (?, ?, ?, ?) AND gone = 0", *states)
        self._mailbox, folders = mailbox, mailbox.folders()
        self._called_spam = {folders[each.side].name_of(each.place) for each in entries}

    def label(self, folder: Folder, place: str) -> int:
        if folder.name_of(place) in self._called_spam:
            return UNLABELLED
        if folder.path == self._mailbox.junk or role_of(folder.path.name) == Role.JUNK:
            return SPAM
        unread = (
            folder.path == self._mailbox.inbox and folder.knows_read and not folder.is_read(place)
        )
        return UNLABELLED if unread else HAM


def start(progress: Progress, model: Path, mailbox: Mailbox) -> Started:
    """A task: teach a model the newest mail of a mailbox. The user's own labels stay."""
    from nbdesk.opening import for_writing
    from nbdesk.tasks.learn import learn

    guesser, messages = Guesser(mailbox), []
    try:
        wanted = [*_newest(_kept_in(mailbox)), *_newest([mailbox.folders()[JUNK]])]
    except OSError as error:
        raise NbdeskError(f"Cannot read the mailbox: {reason_for(error)}.") from error
    for done, (folder, place) in enumerate(wanted):
        progress(done / len(wanted) / 3)
        with suppress(OSError, UnreadableError):
            label = guesser.label(folder, place)
            messages.append(
                message_at(folder, place)._replace(label=label, provenance=Provenance.FOLDER)
            )
    file = for_writing(model)
    learned = learn(file, messages)
    known, unreadable = len(messages) - learned.added, len(wanted) - len(messages)
    finished = finish(stage(progress, 1 / 3, 1), file, [mailbox])
    unlabelled = sum(message.label == UNLABELLED for message in messages)
    return finished._replace(
        added=learned.added, known=known, unreadable=unreadable, unlabelled=unlabelled
    )


def finish(progress: Progress, file: "ModelFile", mailboxes: Iterable[Mailbox]) -> Started:
    """Once the mail is in the model: find the correspondents, doubt the guesses, and refit."""
    # `train` starts to read its sources sooner without these.
    from nbdesk.store.header import merged
    from nbdesk.store.messages import PREVIEW
    from nbdesk.tasks.doubt import set_aside
    from nbdesk.tasks.refit import refit

    old = file.settings()
    new = _with_accounts(old, mailboxes)
    with file.changing() as change:
        change.set_settings(merged(change.state.settings, old, new, insist=False))
    refit(stage(progress, 0, 0.2), file, fit=False)
    doubted = set_aside(stage(progress, 0.2, 0.8), file)
    snapshot = refit(stage(progress, 0.8, 1), file)
    mails = snapshot.rows.at(doubted).messages(snapshot.store, PREVIEW, strict=False)
    return Started(
        set_aside=mails,
        correspondents=len(snapshot.model.settings.correspondents),
        learned=snapshot.model.learned.messages.tolist(),
        all_set_aside=int(snapshot.rows.set_aside().sum()),
    )


def import_messages(
    progress: Progress,
    chosen: Sequence["Source"],
    store: "MessageStore",
    state: "ModelState",
    segment: int,
) -> "Imported":
    """A task: read sources for the window's table, and treat mailboxes as `start` does.

    The model file stays as it is, so that the window can add all of it in one undo step.
    """
    from nbdesk.tasks.transfers import importing

    by_folder = (path for path, o in chosen if o.label is None and not o.ignore_labels)
    if not (mailboxes := list(filter(None, map(maildir_at, by_folder)))):
        return importing.import_sources(progress, chosen, store, state, segment)
    reading, doubting = stage(progress, 0, 0.5), stage(progress, 0.5, 1)
    imported = importing.import_sources(reading, chosen, store, state, segment, as_mailbox)
    imported = importing.without_doubtful_labels(doubting, imported, store)
    return imported._replace(settings=_with_accounts(imported.settings, mailboxes))


def maildir_at(source: Path) -> Mailbox | None:
    """The mailbox, if a source is a Maildir with an inbox, or holds one or Thunderbird's."""
    with suppress(OSError):
        root = source.resolve()
        if is_maildir(root):
            is_inbox = role_of(root.name) in (Role.INBOX, Role.UNKNOWN) and "ham" not in steps(
                root.name.lower()
            )
            return Mailbox(root, usual_junk(root, root)) if is_inbox else None
        for child in sorted(root.iterdir()):
            if role_of(child.name) == Role.INBOX and is_maildir(child):
                return Mailbox(child, usual_junk(root, child))
        inboxes = (*root.glob("ImapMail/*/INBOX"), *root.glob("*/INBOX"), root / "INBOX")
        if inbox := next(filter(_hides_unread, inboxes), None):
            return Mailbox(inbox, usual_junk(inbox.parent, inbox))
    return None


def as_mailbox(
    source: Path, batches: Iterable[list[Message]], report: Report
) -> Iterator[list[Message]]:
    """A source's messages, with the labels that linking would give them if it is a mailbox."""
    if not (mailbox := maildir_at(source)):
        yield from batches
        return
    guesser, folders = Guesser(mailbox), lru_cache(Maildir)
    if _hides_unread(mailbox.inbox):
        report.note(_HIDES_UNREAD)

    withheld = 0

    def guessed(message: Message) -> Message:
        nonlocal withheld
        path, name = path_of(message.origin).absolute(), message.details.source_label
        if path.parent.name not in BOXES:
            is_guess = report.is_guess(message) and "ImapMail" in path.parts
            return message._replace(provenance=Provenance.FOLDER) if is_guess else message
        folder, tally = folders(path.parent.parent.resolve()), report.label_values.get(name)
        if tally and tally.label is None and is_archive(folder.path):
            tally.label = HAM
            report.guessed.add(name)
        is_junk = folder.path == mailbox.junk or role_of(folder.path.name) == Role.JUNK
        if not tally or name not in report.guessed or (message.label == SPAM and not is_junk):
            return message
        label = guesser.label(folder, f"{path.parent.name}/{path.name}")
        if label == UNLABELLED:
            tally.count -= 1
            withheld += 1
        return message._replace(label=label, provenance=Provenance.FOLDER)

    yield from (list(map(guessed, batch)) for batch in batches)
    if withheld:
        report.note(_WITHHELD.format(withheld))


def _with_accounts(settings: Settings, mailboxes: Iterable[Mailbox]) -> Settings:
    """Add each account's correspondents, and the features of its own address and route."""
    from nbdesk.core.bayes.senders import route_features
    from nbdesk.tasks.correspondents import with_sent

    for mailbox in mailboxes:
        sent = ((f, place) for f in mailbox.folders_for(Role.SENT) for place in places_in(f))
        settings, mails = with_sent(settings, read_headers(sent)), []
        kept = [(f, place) for f in _kept_in(mailbox) for place in places_in(f)]
        for folder, place in kept[-_SURVEYED:]:
            with suppress(OSError, UnreadableError):
                mails.append(message_at(folder, place))
        account = {journal_path(mailbox.inbox).stem: route_features(settings, mails)}
        settings = replace(settings, accounts={**settings.accounts, **account})
    return settings


def _kept_in(mailbox: Mailbox) -> list[Folder]:
    """Return the folders of the mail that the user keeps: the archives, and then the inbox."""
    archives = [folder for _, folder in mailbox.other_folders() if is_archive(folder.path)]
    return [*archives, mailbox.folders()[INBOX]]


def _hides_unread(inbox: Path) -> bool:
    return inbox.is_file() and not MboxFolder(inbox).knows_read


def _newest(folders: Iterable[Folder]) -> list[tuple[Folder, str]]:
    there = (folder for folder in folders if folder.path.exists())
    return [(f, place) for f in there for place in f.oldest_first(f.places())[-MOST:]][-MOST:]
