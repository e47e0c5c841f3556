"""Selects the messages that an undo or a redo has changed, so that the next key is about them."""

import numpy as np
from PySide6.QtCore import QObject

from nbdesk.control.messages.listing import Filters
from nbdesk.core.arrays import Ints
from nbdesk.store.labels import differ
from nbdesk.ui.common.tables import MOST_SELECTIONS_KEPT
from nbdesk.ui.messages.message_list import MessageList


class UndoFollower(QObject):
    def __init__(self, view: MessageList) -> None:
        super().__init__(view)
        self._view, self._before = view, view.rows.rows
        self._labelled_under: Filters | None = None
        self._changed: Ints = np.zeros(0, np.int64)
        """The ids that the last undo or redo changed, until one of them is listed."""
        self._changed_at = 0
        """The history's index then. A later edit makes them stale."""
        history = view.controller.history
        history.stepping.connect(self._note_rows)
        history.undone.connect(self._follow_undo)
        history.redone.connect(self._follow_redo)
        view.labelled.connect(self._note_filters)
        view.listing.changed.connect(self._stop_sparing)

    def select_changed(self) -> None:
        """A view that lists its rows some time after an edit calls this again."""
        view, table = self._view, self._view.table
        is_stale = view.controller.history.index() != self._changed_at
        if is_stale or not (len(self._changed) and view.isVisible()):
            return
        # `indices_among` would stall the window when a million rows have changed.
        changed = np.isin(view.model.ids, self._changed, kind="table")
        if len(lines := np.flatnonzero(changed)):
            self._changed = self._changed[:0]
            if len(lines) <= MOST_SELECTIONS_KEPT:
                table.select_rows(lines.tolist(), max(table.currentIndex().column(), 0))
            elif table.currentIndex().row() not in lines:
                table.go_to(int(lines[0]))
            table.scrollTo(table.currentIndex())

    def _note_rows(self) -> None:
        self._before = self._view.rows.rows

    def _note_filters(self) -> None:
        self._labelled_under = self._view.listing.filters

    def _follow_undo(self) -> None:
        """A label can take a row out of a filter on scores, which follow only some time later."""
        self._find_changed()
        listing = self._view.listing
        if listing.narrowed and listing.filters == self._labelled_under and self._scores_lag():
            listing.spare(self._changed[:MOST_SELECTIONS_KEPT])
        self.select_changed()

    def _follow_redo(self) -> None:
        self._find_changed()
        self.select_changed()

    def _find_changed(self) -> None:
        now, self._changed_at = self._view.rows.rows, self._view.controller.history.index()
        both = slice(min(now.size, self._before.size) if self._view.isVisible() else 0)
        self._changed = np.flatnonzero(differ(self._before.at(both), now.at(both)))

    def _stop_sparing(self) -> None:
        listing = self._view.listing
        if len(listing.spared) and not self._scores_lag():
            listing.spare(listing.spared[:0])

    def _scores_lag(self) -> bool:
        return self._view.rows.scores_lag or self._view.controller.learner.weights_lag
