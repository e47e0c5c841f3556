"""The labels that the user gives on the Mail page, with an undo history of their own."""

from collections.abc import Callable, Sequence
from itertools import count

from PySide6.QtCore import QObject, Signal

from nbdesk.control.document.history import History
from nbdesk.control.mailbox.linked import LinkedMail
from nbdesk.core.message import SPAM
from nbdesk.mailbox.correcting import Correction
from nbdesk.mailbox.visit import Mail

_Step = tuple[Correction, bool]
"""A correction, and whether to undo it."""


class Corrections(QObject):
    """They are lessons, as a move in a mail program is, so Discard does not take them back."""

    made = Signal(object)
    undone = Signal(object)
    """Each with the `Correction`, once the lists show it. The folders and the model follow."""

    def __init__(self, linked: LinkedMail) -> None:
        super().__init__(linked)
        self.linked, self.history = linked, History(self)
        self._numbers = count()
        linked.outdated.connect(self.history.clear)

    def make(self, mails: Sequence[Mail], label: int) -> None:
        """Teach the user's label, and move each mail that lies on the wrong side."""
        document = self.linked.document
        document.controller.check_trainable()
        record = document.workspace.folder / f"correction-{next(self._numbers)}"
        title = self.tr("Correct to spam") if label == SPAM else self.tr("Correct to ham")
        self.history.perform(title, self._apply, (Correction(label, mails, record), False))

    def _apply(self, step: _Step, done: Callable[[_Step], None], _: object) -> None:
        correction, undoing = step
        label, mails, _record = correction
        foreseen = mails if undoing else [mail.labelled(label) for mail in mails]
        self.linked.request(correction.requests(undoing=undoing), foreseen)
        (self.undone if undoing else self.made).emit(correction)
        done((correction, not undoing))
