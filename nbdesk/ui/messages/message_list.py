"""A list of messages that can be searched, sorted and labelled. Panes build on it."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from nbdesk.control.document.controller import Controller
from nbdesk.core.arrays import Ints
from nbdesk.core.message import HAM, SPAM, UNLABELLED
from nbdesk.tasks.searching.queries import Aspect
from nbdesk.tasks.searching.search import terms_of
from nbdesk.ui.common.class_names import FollowClasses
from nbdesk.ui.common.search import SearchBox
from nbdesk.ui.common.tables import FastTable
from nbdesk.ui.common.theme import label_icon
from nbdesk.ui.common.widgets import action
from nbdesk.ui.messages.message_cell import MessageCell
from nbdesk.ui.models.message_model import MessageModel

_PAUSE_BEFORE_SEARCH_MS = 200
_NAMED = Aspect.LABEL, Aspect.VERDICT


class MessageList(QWidget):
    """Makes the parts. A pane lays them out, and adds its own actions to `table`."""

    labelled = Signal()

    def __init__(
        self, controller: Controller, model: MessageModel, table: FastTable, keys: Sequence[str]
    ) -> None:
        """`keys` label the selected rows as spam and as ham, and remove their labels."""
        super().__init__()
        model.setParent(self)
        self.controller, self.rows = controller, model.listing.rows
        self.model, self.listing, self.table = model, model.listing, table
        self.listing.set_in_view(False)
        self.table.setItemDelegate(MessageCell(self.model, self))
        self.table.allow_sorting()
        self.table.horizontalHeader().setSortIndicatorClearable(True)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_menu)

        self.search = SearchBox(self.tr("Search messages"), table)
        self.search.setToolTip(
            self.tr(
                "Finds the messages that have all that you type:\n"
                'free prize\n"a whole phrase"\n-without\n'
                "from:ann   to:bob   subject:invoice   attachment:pdf\n"
                "author:ann, with the name of any field or column"
            )
        )
        self._typing = QTimer(self, singleShot=True, interval=_PAUSE_BEFORE_SEARCH_MS)
        self._typing.timeout.connect(self.search_now)
        self.search.textChanged.connect(lambda: self._typing.start())

        self.mark_spam = self._labeller(self.tr("Spam"), SPAM, keys[0], self.tr("Label as spam"))
        self.mark_ham = self._labeller(self.tr("Ham"), HAM, keys[1], self.tr("Label as ham"))
        self.unmark = self._labeller(
            self.tr("No label"), UNLABELLED, keys[2], self.tr("Remove the label")
        )
        self.row_actions = [self.mark_spam, self.mark_ham, self.unmark]
        """Those that need a selection."""
        FollowClasses(controller, self, self.mark_spam, self.mark_ham)
        self.listing.cleared.connect(self._clear_controls)
        self.table.selectionModel().selectionChanged.connect(self._enable_actions)
        self.model.modelReset.connect(self._enable_actions)
        self.model.columns_changed.connect(self._fit_columns)
        self.listing.changed.connect(self._hide_empty_columns)
        self._fit_columns()

    def selected_ids(self) -> Ints:
        return self.model.ids[self.table.selected_rows()]

    def current_id(self) -> int | None:
        row = self.table.currentIndex().row()
        return int(self.model.ids[row]) if 0 <= row < len(self.model.ids) else None

    def label(self, ids: Ints, label: int) -> None:
        self.controller.label(self.rows, ids, label)
        self.labelled.emit()

    def search_now(self) -> None:
        self._typing.stop()
        self.listing.find(self.listing.search._replace(terms=terms_of(self.search.text())))

    def showEvent(self, event: QShowEvent) -> None:
        self.listing.set_in_view(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.listing.set_in_view(False)
        super().hideEvent(event)

    def _labeller(self, text: str, label: int, key: str, tip: str) -> QAction:
        def relabel() -> None:
            self.label(self.selected_ids(), label)

        made = action(self.table, text, relabel, key, picture=label_icon(label), tip=tip)
        made.setData(label)
        return made

    def _enable_actions(self) -> None:
        chosen = self.table.selectionModel().hasSelection() and len(self.table.selected_rows()) > 0
        for each in self.row_actions:
            each.setEnabled(chosen)

    def _empty_aspects(self) -> set[Aspect]:
        return set() if self.rows.model.ready else {Aspect.SCORE, Aspect.VERDICT}

    def _hide_empty_columns(self) -> None:
        empty = self._empty_aspects()
        self.table.hide_columns([column.aspect in empty for column in self.model.columns])

    def _fit_columns(self) -> None:
        self.table.hide_columns([False] * len(self.model.columns))
        table, columns = self.table, self.model.columns
        aspects = {column.aspect for column in columns}
        # A table's text matters more than its other columns, which can be scrolled to.
        least = 48 if Aspect.CELL in aspects else 26 if Aspect.SUBJECT in aspects else 36
        named = max(self.model.classes, key=len)[:16] if self.model.classes.named else "spam"
        samples = [
            (each.sample or "").replace("spam", named) if each.aspect in _NAMED else each.sample
            for each in columns
        ]
        samples = [
            max(f"P({named})", text or "", key=len) if each.aspect is Aspect.SCORE else text
            for each, text in zip(columns, samples, strict=True)
        ]
        table.size_columns(*samples, least="x" * least)
        self._hide_empty_columns()
        header, by = table.horizontalHeader(), self.model.sorted_by
        with QSignalBlocker(header):
            at = columns.index(by) if by and by in columns else -1
            header.setSortIndicator(at, header.sortIndicatorOrder())

    def _clear_controls(self) -> None:
        self.search.clear()
        self._typing.stop()
        self.model.sorted_by = None
        with QSignalBlocker(self.table.horizontalHeader()):
            self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def _menu_actions(self) -> list[QAction]:
        return self.table.actions()

    def _show_menu(self, at: QPoint) -> None:
        from nbdesk.ui.messages.rule_menu import add_rule_actions

        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self._menu_actions())
        if (row_id := self.current_id()) is not None:
            add_rule_actions(menu, self.controller, self.rows.message(row_id))
        menu.popup(self.table.viewport().mapToGlobal(at))
