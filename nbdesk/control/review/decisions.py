"""Records the answers of a review in order, so that one key can take each back."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from nbdesk.control.document.controller import Controller
from nbdesk.control.document.scored_rows import ScoredRows
from nbdesk.core.arrays import Ints
from nbdesk.core.message import UNLABELLED, Provenance
from nbdesk.core.settings import SpotCheck
from nbdesk.store.labels import relabelled
from nbdesk.store.rows import DELETED, Rows


class _Decision(NamedTuple):
    row_id: int
    before: Rows
    after: Rows
    check: SpotCheck | None
    step: int
    """The history's index once the row had changed."""

    @property
    def is_skip(self) -> bool:
        return bool(self.after.labels[0] == UNLABELLED)


class Decisions(QObject):
    """A skip is no part of the model's history."""

    made = Signal()
    taken_back = Signal(int)
    """With the row's id. The window's own Undo can take a decision back too."""

    def __init__(self, controller: Controller, source: ScoredRows, parent: QObject) -> None:
        super().__init__(parent)
        self._controller, self._source = controller, source
        self._made: list[_Decision] = []
        source.replaced.connect(self._forget)
        controller.changed.connect(self._follow)

    def __len__(self) -> int:
        return len(self._made)

    def ids(self) -> Ints:
        return np.array([decision.row_id for decision in self._made], dtype=np.int64)

    @property
    def last_check(self) -> tuple[SpotCheck, int] | None:
        """The last spot check that was answered, and the answer."""
        for each in reversed(self._made):
            if each.check and not each.is_skip:
                return each.check, int(each.after.labels[0])
        return None

    @property
    def since_check(self) -> int:
        checks = (at for at, decision in enumerate(reversed(self._made)) if decision.check)
        return next(checks, len(self._made))

    def answer(self, row_id: int, label: int, check: SpotCheck | None) -> None:
        """Label an unlabelled row, or skip it. A spot check is recorded in the same step."""
        ids, settings = np.array([row_id]), self._controller.settings
        before = self._source.rows.at(ids)
        if label != UNLABELLED:
            if check:
                settings = replace(settings, spot_checks=(*settings.spot_checks, check))
            provenance = Provenance.SPOT_CHECK if check else Provenance.QUEUE
            self._controller.label(self._source, ids, label, provenance, settings)
        self._note(row_id, before, check)

    def confirm(self, row_id: int, label: int) -> None:
        """Vouch for a row of the table. It keeps its provenance, and so its place in a sample."""
        ids = np.array([row_id])
        self._controller.refresh()
        before = self._source.rows.at(ids)
        if before.labels[0] == DELETED:
            return
        after = relabelled(before, before.with_label(label, before.provenance[0], confirmed=True))
        title = self.tr("Keep label") if label == before.labels[0] else self.tr("Flip label")
        self._controller.change_rows(title, ids, after)
        self._note(row_id, before, None)

    def undo(self) -> None:
        last, controller = self._made.pop(), self._controller
        if not last.is_skip and last.step == controller.history.index():
            controller.history.undo()
        elif not last.is_skip:
            self._reverse(last)
        self.taken_back.emit(last.row_id)

    def reopen_skipped(self) -> None:
        self._made = [decision for decision in self._made if not decision.is_skip]

    def _note(self, row_id: int, before: Rows, check: SpotCheck | None) -> None:
        after, step = self._source.rows.at(np.array([row_id])), self._controller.history.index()
        self._made.append(_Decision(row_id, before, after, check, step))
        self.made.emit()

    def _reverse(self, decision: _Decision) -> None:
        """By a new step, as something else was changed since, which must stay."""
        controller, ids = self._controller, np.array([decision.row_id])
        others = (check for check in controller.settings.spot_checks if check != decision.check)
        settings = replace(controller.settings, spot_checks=tuple(others))
        if self._source is controller.table:
            now = self._source.rows.at(ids)
            before = decision.before.with_messages(now)
            controller.change_rows(self.tr("Change label"), ids, before, settings)
        else:
            controller.label(self._source, ids, UNLABELLED, settings=settings)

    def _forget(self) -> None:
        self._made = []

    def _follow(self) -> None:
        rows = self._source.rows

        def stands(row_id: int, as_it_was: Rows) -> bool:
            same_label = rows.labels[row_id] == as_it_was.labels[0]
            return bool(same_label and rows.confirmed[row_id] >= as_it_was.confirmed[0])

        gone = [each for each in self._made if not stands(each.row_id, each.after)]
        if gone:
            self._made = [each for each in self._made if stands(each.row_id, each.after)]
        if undone := [each.row_id for each in gone if stands(each.row_id, each.before)]:
            self.taken_back.emit(undone[0])
