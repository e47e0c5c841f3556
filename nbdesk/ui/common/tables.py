"""Table views: one for a million rows, its cells, a small one for dialogs, and copying cells."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from html import escape

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from nbdesk.core.arrays import Ints
from nbdesk.core.explain.names import one_line
from nbdesk.core.message import HAM, SPAM, UNSURE
from nbdesk.ui.common.theme import colour, label_icon
from nbdesk.ui.common.widgets import action
from nbdesk.ui.models.base import BAR, LABEL, Index

MOST_SELECTIONS_KEPT = 200
_FAR_DOWN = 500
_SHORTEST_TRACK = 16
_WIDEST_NUMBER = " >99.99%"
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_Select = QItemSelectionModel.SelectionFlag
_TIP_LENGTH = 600


class FastTable(QTableView):
    """Selects whole rows. `placeholder` is shown while it has none."""

    row_chosen = Signal()
    """The user has gone to a row, by a click or a key."""
    typed = Signal(str)
    """A letter that is neither a command nor the start of an edit."""

    def __init__(
        self, name: str, model: QAbstractTableModel, identities: Callable[[], Ints] | None = None
    ) -> None:
        """With `identities`, one for each row, the selection and the place survive a reset."""
        super().__init__()
        self.placeholder = ""
        self.order_key = "O"
        self.companions: list[QWidget] = []
        """Other widgets from which its rows are worked on."""
        self._filling, self._least_filling = -1, 0
        self.setAccessibleName(name)
        self.setModel(model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        rows, columns = self.verticalHeader(), self.horizontalHeader()
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setMinimumSectionSize(1)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 6)
        columns.setHighlightSections(False)
        # Fitting a column to its contents then looks only at the rows in view.
        columns.setResizeContentsPrecision(0)
        columns.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        # A header that shares the selection asks for every cell's flags on Select All.
        columns.setSelectionModel(QItemSelectionModel(model, self))

        self._identities = identities
        self._kept: Ints = np.zeros(0, dtype=np.int64)
        self._place = self._column = self._first_selected = 0
        model.modelAboutToBeReset.connect(self._remember)
        model.modelReset.connect(self._restore)
        self.clicked.connect(self.row_chosen)

    @property
    def is_empty(self) -> bool:
        return not self.model().rowCount()

    def allow_sorting(self, column: int = -1, *, descending: bool = False) -> None:
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(column, order)
        self.setSortingEnabled(True)
        action(self, self.tr("Order by this column"), self._sort_by_current_column, self.order_key)

    def size_columns(self, *samples: str | None, least: str = "") -> None:
        """Make each column as wide as its sample.

        The one with None takes what is left, but is never narrower than `least`.
        """
        header, width = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        self._filling, self._least_filling = -1, width(least)
        for column, sample in enumerate(samples):
            if sample is not None:
                header.resizeSection(column, width(sample) + 28)
            elif self._least_filling:
                self._filling = column
            else:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        header.setStretchLastSection(None not in samples)
        self._fill()

    def hide_columns(self, hidden: Sequence[bool]) -> None:
        for column, hide in enumerate(hidden):
            if hide != self.isColumnHidden(column):
                self.setColumnHidden(column, hide)
                self._fill()

    def selected_rows(self) -> Ints:
        """From the selection's ranges, because `selectedRows` takes seconds."""
        selection = self.selectionModel().selection()
        chosen = np.zeros(self.model().rowCount() if selection.size() else 0, dtype=np.bool_)
        for part in map(selection.at, range(selection.size())):
            chosen[part.top() : part.bottom() + 1] = True
        return np.flatnonzero(chosen)

    def go_to(self, row: int, column: int | None = None) -> None:
        column = max(self.currentIndex().column(), 0) if column is None else column
        shown = (
            at for at in range(column, self.model().columnCount()) if not self.isColumnHidden(at)
        )
        index = self.model().index(row, next(shown, column))
        self.selectionModel().setCurrentIndex(index, _Select.ClearAndSelect | _Select.Rows)

    def select_rows(self, rows: Sequence[int], column: int = 0) -> None:
        """The first of them becomes the current one."""
        model, selection = self.model(), QItemSelection()
        for row in rows:
            selection.select(model.index(row, 0), model.index(row, model.columnCount() - 1))
        self.selectionModel().setCurrentIndex(model.index(rows[0], column), _Select.NoUpdate)
        self.selectionModel().select(selection, _Select.ClearAndSelect)

    def step(self, by: int) -> None:
        """Go that many rows down, or up, but no further than the table's end."""
        if count := self.model().rowCount():
            self.go_to(min(max(self.currentIndex().row() + by, 0), count - 1))

    def keyboardSearch(self, search: str) -> None:
        """Qt would read every row for a stray letter. The search boxes do this job."""
        self.typed.emit(search)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self.row_chosen.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fill()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.placeholder and self.is_empty:
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().placeholderText().color())
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    self.viewport().rect().adjusted(20, 0, -20, 0), flags, self.placeholder
                )

    def _fill(self) -> None:
        if self._filling >= 0:
            header = self.horizontalHeader()
            left = self.viewport().width() - header.length() + header.sectionSize(self._filling)
            header.resizeSection(self._filling, max(left, self._least_filling))

    def _sort_by_current_column(self) -> None:
        if not self.isSortingEnabled():
            return
        header, column = self.horizontalHeader(), max(self.currentIndex().column(), 0)
        order = Qt.SortOrder.AscendingOrder
        again = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (column, order)
        self.sortByColumn(column, Qt.SortOrder.DescendingOrder if again else order)

    def _worked_on(self) -> bool:
        return self.hasFocus() or any(part.hasFocus() for part in self.companions)

    def _remember(self) -> None:
        self._place = self.verticalScrollBar().value()
        self._column = max(self.currentIndex().column(), 0)
        if self._identities:
            rows = FastTable.selected_rows(self)
            self._first_selected = int(rows[0]) if len(rows) else -1
            few = 0 < len(rows) <= MOST_SELECTIONS_KEPT
            self._kept = self._identities()[rows] if few else rows[:0]
        # Shrinking a table that is scrolled far down takes Qt seconds.
        if self._place > _FAR_DOWN:
            self.scrollToTop()

    def _restore(self) -> None:
        if not self._identities:
            return
        model = self.model()
        rows = (
            np.flatnonzero(np.isin(self._identities(), self._kept)).tolist()
            if len(self._kept)
            else []
        )
        if not rows and self._worked_on() and self._first_selected >= 0 and model.rowCount():
            # The rows that were worked on have gone, so the keys carry on with the next one.
            rows = [min(self._first_selected, model.rowCount() - 1)]
        if rows:
            self.select_rows(rows, min(self._column, model.columnCount() - 1))
        self.updateGeometries()
        self.verticalScrollBar().setValue(self._place)


class BarCell(QStyledItemDelegate):
    """A number, and beside it a bar from the middle: left for ham, right for spam."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if (bar := index.data(BAR)) is None:
            return
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        ink = (option.palette.highlightedText() if selected else option.palette.text()).color()
        painter.save()
        painter.setPen(ink)
        draw_bar(painter, option, index.data(), bar, ink, selected=selected)
        painter.restore()

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if index.data(BAR) is not None:
            option.text = ""


class LabelCell(QStyledItemDelegate):
    """A text with a label's icon before it."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        label, neutral = index.data(LABEL)
        option.icon = label_icon(label, neutral=neutral)
        option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration


def draw_bar(
    painter: QPainter,
    option: QStyleOptionViewItem,
    text: str,
    bar: float,
    ink: QColor,
    *,
    selected: bool,
) -> None:
    """In a narrow cell there is only the number."""
    number = QRect(option.rect)
    number.setWidth(option.fontMetrics.horizontalAdvance(_WIDEST_NUMBER))
    painter.drawText(number, _RIGHT, text)
    track = option.rect.adjusted(number.width() + 6, 5, -6, -5)
    if track.width() >= _SHORTEST_TRACK:
        middle, length = track.center().x(), round(abs(bar) * track.width() / 2)
        fill = ink if selected else colour(SPAM if bar > 0 else HAM, 0.7)
        painter.fillRect(middle - length * (bar < 0), track.top(), length, track.height(), fill)
        painter.fillRect(middle, track.top() - 2, 1, track.height() + 4, colour(UNSURE))


def copy_cells(rows: Iterable[Iterable[object]]) -> None:
    """Numbers stay numbers, and text never becomes a formula. Each row takes one line."""
    from nbdesk.formats.tables.cells import guarded

    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(
        [guarded(" ".join(cell.split())) if isinstance(cell, str) else cell for cell in row]
        for row in rows
    )
    QGuiApplication.clipboard().setText(text.getvalue())


def plain_table(name: str, headings: list[str], widest: int = 220) -> QTableWidget:
    """Its cells have one line each, and its last column takes the spare width."""
    table = QTableWidget(0, len(headings))
    table.setAccessibleName(name)
    table.setHorizontalHeaderLabels(headings)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
    table.setTabKeyNavigation(False)
    table.setWordWrap(False)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
    heading = table.horizontalHeader()
    heading.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    heading.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    heading.setMaximumSectionSize(widest)
    heading.setStretchLastSection(True)
    heading.setHighlightSections(False)
    return table


def text_cell(text: str) -> QTableWidgetItem:
    """What the column cuts off is in the tooltip."""
    cell = QTableWidgetItem(one_line(text))
    if len(text) > 20:
        cell.setToolTip(f"<p>{escape(one_line(text, _TIP_LENGTH))}</p>")
    return cell
