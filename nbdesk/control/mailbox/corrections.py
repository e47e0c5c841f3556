"""The labels that the user gives on the Mail page, with an undo history of their own."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from nbdesk.control.document.history import History
from nbdesk.control.mailbox.linked import LinkedMail
from nbdesk.core.message import SPAM
from nbdesk.mailbox.visit import Correction, Mail
from nbdesk.tasks.learn import identities_in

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
        self._being_undone: dict[frozenset[int], Correction] = {}
        linked.left.connect(self.history.clear)

    def make(self, mails: Sequence[Mail], label: int) -> None:
        """Teach the user's label, and move each mail that lies on the wrong side."""
        controller = self.linked.document.controller
        controller.check_trainable()
        controller.refresh()
        mails, state = [self.linked.mails.get(each.key, each) for each in mails], controller.state
        ids = state.rows.holding(identities_in(controller.store, state, [m.message for m in mails]))
        correction = Correction(label, mails, ids, state.rows.at(ids))
        if not self.linked.has_requests:
            self._being_undone.clear()
        # Until an undo has reached the model, its rows are not the ones to go back to.
        correction = self._being_undone.get(_keys(mails), correction)._replace(label=label)
        title = self.tr("Correct to spam") if label == SPAM else self.tr("Correct to ham")
        self.history.perform(title, self._apply, (correction, False))

    def _apply(self, step: _Step, done: Callable[[_Step], None], _: object) -> None:
        correction, undoing = step
        mails = correction.mails
        if undoing:
            self._being_undone[_keys(mails)] = correction
        else:
            self._being_undone.pop(_keys(mails), None)
            mails = [mail.labelled(correction.label) for mail in mails]
        self.linked.request(correction.requests(undoing=undoing), mails)
        (self.undone if undoing else self.made).emit(correction)
        done((correction, not undoing))


def _keys(mails: Sequence[Mail]) -> frozenset[int]:
    return frozenset(mail.key for mail in mails)
