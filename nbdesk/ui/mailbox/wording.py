"""Accounts, folders, times and what became of a mail, in words."""

from datetime import date, datetime
from pathlib import Path

from PySide6.QtCore import QCoreApplication

from nbdesk.core.explain.names import one_line
from nbdesk.core.message import HAM, SPAM
from nbdesk.formats.decoding import clean
from nbdesk.formats.folder_names import decoded
from nbdesk.mailbox.folders.folder import INBOX
from nbdesk.mailbox.journal import State
from nbdesk.mailbox.links import Link
from nbdesk.mailbox.visit import Mail
from nbdesk.ui.models.display import in_true_order


def folder_name(name: str) -> str:
    return clean(decoded(name).removeprefix(".").replace(".sbd/", "/"))


def short_path(path: Path) -> str:
    home = Path.home()
    return clean(str("~" / path.relative_to(home) if path.is_relative_to(home) else path))


def account_name(link: Link) -> str:
    return one_line(link.name or short_path(link.inbox), 48)


def subject_of(mail: Mail, length: int) -> str:
    return in_true_order(one_line(mail.message.text.partition("\n")[0], length))


def moment(seconds: float) -> str:
    """Only the time of day, if it was today."""
    when = datetime.fromtimestamp(seconds)
    return f"{when:%H:%M}" if when.date() == date.today() else f"{when:%Y-%m-%d %H:%M}"


def what_became_of(mail: Mail, *, can_move: bool) -> str:
    entry = mail.entry
    if entry and entry.gone:
        return QCoreApplication.translate("Mail", "Gone since")
    if entry and entry.state == State.QUESTIONED:
        return QCoreApplication.translate("Mail", "Who moved it?")
    if mail.label == SPAM:
        return QCoreApplication.translate("Mail", "You said spam")
    if mail.label == HAM:
        return QCoreApplication.translate("Mail", "You said ham")
    if mail.set_aside:
        return QCoreApplication.translate("Mail", "Label set aside")
    if entry is None:
        return QCoreApplication.translate("Mail", "In the trash")
    if entry.state == State.DUE and can_move:
        return QCoreApplication.translate("Mail", "Would move")
    if entry.state == State.FILED:
        return QCoreApplication.translate("Mail", "Moved to junk")
    if entry.side != INBOX:
        return QCoreApplication.translate("Mail", "In junk")
    if not mail.is_judged:
        return QCoreApplication.translate("Mail", "In the inbox")
    return QCoreApplication.translate("Mail", "Kept in inbox")
