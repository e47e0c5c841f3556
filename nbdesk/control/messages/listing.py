"""Searches, filters and sorts the rows of a list, with arrays in place of a proxy model."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from nbdesk.control.document.scored_rows import ScoredRows
from nbdesk.control.jobs.latest import Latest
from nbdesk.core.arrays import Floats, Ints, Mask
from nbdesk.core.bayes.verdicts import by_score
from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import HAM, SPAM
from nbdesk.core.odds import logit
from nbdesk.core.progress import Progress
from nbdesk.store.rows import DELETED
from nbdesk.tasks.searching import queries
from nbdesk.tasks.searching.queries import Aspect
from nbdesk.tasks.searching.search import EVERYTHING, Search

DISAGREEING = 10
"""One more thing to show alone, beside the labels."""

_MOST_ROWS_FOLLOWED_UNSEEN = 20_000
_EVERY = slice(None)
_NO_ROWS: Ints = np.zeros(0, np.int64)


class Filters(NamedTuple):
    """The conditions that need no reading. None lets everything pass."""

    label: int | None = None
    verdict: int | None = None
    disagreeing: bool = False
    lowest: float = 0.0
    highest: float = 1.0
    """The range of P(spam)."""


class Listing(QObject):
    """An edit or a new score never reorders the rows: only the user's own sort does."""

    changed = Signal()
    cleared = Signal()

    def __init__(self, rows: ScoredRows, parent: QObject) -> None:
        super().__init__(parent)
        self.rows = rows
        self._sorting, self._searching, self._narrowing = (Latest(rows.jobs) for _ in range(3))
        self._order: Ints | None = None
        self._scope: Callable[[], Mask] | None = None
        self.in_view, self._behind = True, False
        self._listed: tuple[Mask, Ints | None] | None = None
        self.clear()
        rows.replaced.connect(self._start_over)
        rows.changed.connect(self._follow)

    def clear(self) -> None:
        """Drop the search, the filters and the user's sort."""
        for each in (self._sorting, self._searching, self._narrowing):
            each.stop()
        self.filters, self.search, self.subset_name = Filters(), EVERYTHING, ""
        self._once_scored: Callable[[], None] | None = None
        """A sort that was asked for while the scores were behind is done again with theirs."""
        self._sorted: Ints | None = None
        self._matches: Mask | None = None
        self._subset: Mask | None = None
        self.spared = _NO_ROWS
        self._update()
        self.cleared.emit()

    @property
    def busy(self) -> bool:
        """The rows that are listed are not yet those that were asked for."""
        return self._searching.running or self._narrowing.running

    @property
    def narrowed(self) -> bool:
        return bool(self.subset_name) or (self.filters, self.search) != (Filters(), EVERYTHING)

    def set_scope(self, scope: Callable[[], Mask]) -> None:
        """Never list other rows than those for which `scope` is true at the time."""
        self._scope = scope
        self._update()

    def set_order(self, ids: Ints) -> None:
        """The order while the user has asked for none. Other rows come after these."""
        rest = np.ones(self.rows.rows.size, dtype=np.bool_)
        rest[ids] = False
        self._order = np.concatenate([ids, np.flatnonzero(rest)])
        self._update()

    def set_in_view(self, in_view: bool) -> None:
        """A long list that nobody sees catches up when it is seen again."""
        self.in_view = in_view
        if in_view and self._behind:
            self._follow()

    def show_only(self, label: int | None) -> None:
        self.filter(Filters(disagreeing=True) if label == DISAGREEING else Filters(label))

    def filter(self, filters: Filters) -> None:
        self.filters, self.spared = filters, _NO_ROWS
        self._update()

    def spare(self, ids: Ints) -> None:
        """List these rows whatever their scores and verdicts are, while those are out of date."""
        self.spared = ids
        self._update()

    def find(self, search: Search) -> None:
        if search != self.search:
            self.search = search
            self._search_from(0)

    def show_messages_with(self, key: int, name: str) -> None:
        """Only the messages that have a feature."""
        self.clear()
        stored = self.rows.stored(np.arange(self.rows.rows.size))
        done = partial(self._show_subset, name=name)
        feature_set = self.rows.model.learned.feature_set
        self._start(self._narrowing, queries.holding, stored, key, feature_set, done=done)

    def show_rows(self, ids: Ints, name: str) -> None:
        self.clear()
        subset = np.zeros(self.rows.rows.size, dtype=np.bool_)
        subset[ids] = True
        self._show_subset(subset, name)

    def sort(self, by: Aspect | None, name: str = "", *, descending: bool = False) -> None:
        """`name` is that of a field or a column. None goes back to the order from before."""
        self._sorting.stop()
        rows = self.rows
        again = partial(self.sort, by, name, descending=descending)
        awaits_scores = by in (Aspect.SCORE, Aspect.VERDICT) and rows.scores_lag
        self._once_scored = again if awaits_scores else None

        def done(order: Ints | None) -> None:
            self._sorted = order[::-1].copy() if descending and order is not None else order
            self._update()

        if by is None:
            done(None)
        elif by is Aspect.SCORE:
            self._sorting.start(_ascending, rows.log_odds, done=done, in_thread=True)
        elif by in (Aspect.LABEL, Aspect.VERDICT):
            values = rows.rows.labels if by is Aspect.LABEL else rows.verdicts()
            self._sorting.start(_ascending, values, done=done, in_thread=True)
        else:
            stored, title = rows.stored(np.arange(rows.rows.size)), self.tr("Sorting")
            self._sorting.start(queries.ordered, stored, by, name, done=done, title=title)

    def disagreeing(self, ids: Ints | slice, scores: Floats) -> Mask:
        """Whether each row's score contradicts its label, both by the threshold and by 50%."""
        labels = self.rows.rows.labels[ids]
        as_spam = by_score(scores, self.rows.model.settings) == SPAM
        wrong: Mask = np.where(
            as_spam, (labels == HAM) & (scores > 0), (labels == SPAM) & (scores <= 0)
        )
        return wrong

    def _search_from(self, first: int) -> None:
        """Deleted rows are searched too, since undo may bring them back."""
        search, earlier = self.search, self._matches
        self._searching.stop()

        def done(mask: Mask | None) -> None:
            if first and earlier is not None and mask is not None:
                mask = np.concatenate([earlier, mask])
            self._matches = mask
            self._follow()

        if search == EVERYTHING:
            done(None)
        else:
            stored = self.rows.stored(np.arange(first, self.rows.rows.size))
            self._start(self._searching, queries.matching, stored, search, done=done)

    def _start(self, latest: Latest, *task: Any, done: Callable[[Mask], None]) -> None:
        """A search that does not end must not leave other rows standing as its result."""

        def failed(error: NbdeskError) -> None:
            self.clear()
            self.rows.jobs.failed.emit(error)

        title = self.tr("Searching")
        latest.start(*task, done=done, failed=failed, cancelled=self.clear, title=title)
        self.changed.emit()

    def _show_subset(self, mask: Mask, name: str) -> None:
        self._subset, self.subset_name = mask, name
        self._update()

    def _start_over(self) -> None:
        self._order = None
        self.clear()

    def _follow(self) -> None:
        size = self.rows.rows.size
        self._behind = not self.in_view and size > _MOST_ROWS_FOLLOWED_UNSEEN
        if self._behind:
            return
        if self._matches is not None and len(self._matches) < size and not self._searching.running:
            self._search_from(len(self._matches))
        if self._once_scored and not self.rows.scores_lag:
            self._once_scored()
        self._update()

    def _passing(self) -> Mask:
        rows, filters = self.rows, self.filters
        shown: Mask = np.ones(rows.rows.size, dtype=np.bool_)
        if filters.verdict is not None:
            shown &= rows.verdicts() == filters.verdict
        if filters.disagreeing:
            shown &= self.disagreeing(_EVERY, rows.log_odds)
        if (filters.lowest, filters.highest) != (0, 1):
            shown &= rows.log_odds >= logit(filters.lowest) - 1e-9
            shown &= rows.log_odds <= logit(filters.highest) + 1e-9
        shown[self.spared] = True
        shown &= rows.rows.labels != DELETED
        if filters.label is not None:
            shown &= rows.rows.labels == filters.label
        for mask in (self._matches, self._subset, self._scope() if self._scope else None):
            if mask is not None:
                shown[: len(mask)] &= mask
                shown[len(mask) :] = False
        return shown

    def _update(self) -> None:
        """Rows newer than a sort come last. `ids` stays the same array while it stays the same."""
        shown, listed = self._passing(), self._listed
        order = self._order if self._sorted is None else self._sorted
        if listed is None or listed[1] is not order or not np.array_equal(listed[0], shown):
            self._listed = shown, order
            if order is None:
                self.ids: Ints = np.flatnonzero(shown)
            else:
                if len(order) < len(shown):
                    order = np.append(order, np.arange(len(order), len(shown)))
                self.ids = order if shown.all() else order[shown[order]]
        self.changed.emit()


def _ascending(progress: Progress, values: Ints | Floats) -> Ints:
    return np.argsort(values, kind="stable")
