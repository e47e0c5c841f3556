"""The training table as a Qt table whose cells are edited, and whose last row adds a message."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt

from nbdesk.control.document.controller import Controller
from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Message, Provenance
from nbdesk.store.messages import PREVIEW_LENGTH
from nbdesk.tasks.searching.queries import Aspect, value_of
from nbdesk.ui.common.sheet import choice_among
from nbdesk.ui.models.base import CHOICES, ROOT, Index
from nbdesk.ui.models.display import label_name
from nbdesk.ui.models.message_columns import Column, training_columns
from nbdesk.ui.models.message_model import Cell, MessageModel

_EMPTY = Message("", provenance=Provenance.TYPED)
_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag


class TrainingModel(MessageModel):
    """Has the columns that are learned from."""

    def __init__(self, controller: Controller, parent: QObject) -> None:
        self._wants_copies = self._keeps_text = False
        self._draft = _EMPTY
        """The last row, until it has more than a label."""
        self.add: Callable[[Message], bool] = lambda _: False
        """Adds the last row's message, and returns whether it did."""
        super().__init__(controller, controller.table, parent)

    def show_copies(self) -> None:
        """Show that column, though every row still stands for one message."""
        self._wants_copies, self._chosen_for = True, ()
        self._follow()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids) + (not self._controller.frozen)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags, aspect = super().flags(index), self.columns[index.column()].aspect
        # Qt asks this of every cell that it paints, so whole texts are read only to be edited.
        locked = aspect is Aspect.TEXT and not self._fits_a_cell(self._preview(index.row()))
        return flags if locked or aspect is Aspect.SCORE else flags | _Flag.ItemIsEditable

    def cell(self, row: int, column: int) -> Cell:
        if row < len(self.ids):
            return super().cell(row, column)
        aspect, label = self.columns[column].aspect, self._draft.label
        if aspect is Aspect.LABEL:
            return Cell(label_name(label, self.classes), False, label)
        if text := self._text_of(self._draft, column) if aspect is not Aspect.COPIES else "":
            return Cell(text, False)
        invites = aspect is Aspect.TEXT
        return Cell(self.tr("Type here to add a message") if invites else "", False, faint=True)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _Role.EditRole:
            return self._text_of(self._message(index.row()), index.column())
        if role == CHOICES:
            is_label = self.columns[index.column()].aspect is Aspect.LABEL
            return [label_name(each, self.classes) for each in (SPAM, HAM)] if is_label else None
        return super().data(index, role) if index.row() < len(self.ids) else None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        row, column = index.row(), self.columns[index.column()]
        before = self._message(row)
        after = self._edited(before, column, value)
        if row == len(self.ids):
            self._draft = after
            # The columns must hold still under the user's hands.
            self._keeps_text = any(each.aspect is Aspect.TEXT for each in self.columns)
            self.dataChanged.emit(self.index(row, 0), self.index(row, len(self.columns) - 1))
            # A row for several messages counts towards the priors even with nothing in it.
            if after.text.strip() or after.fields or after.copies > 1:
                if not self.add(after):
                    return False
                self._draft = _EMPTY
        elif after.label != before.label:
            self._controller.label(self._rows, np.array([self.ids[row]]), after.label)
        elif after != before:
            self._controller.edit_message(int(self.ids[row]), after)
        return True

    def _edited(self, message: Message, column: Column, typed: str) -> Message:
        if column.aspect is Aspect.TEXT:
            return message._replace(text=typed)
        if column.aspect is Aspect.FIELD:
            return message.with_fields({column.name: typed.strip()})
        if column.aspect is Aspect.COPIES:
            from nbdesk.formats.tables.layout import MOST_COPIES, copies_in

            if not 1 <= (copies := copies_in(typed) or 0) <= MOST_COPIES:
                text = self.tr("Copies takes a whole number from 1 to {0:,}.")
                raise NbdeskError(text.format(MOST_COPIES))
            return message._replace(copies=copies)
        if not typed.strip():
            return message._replace(label=UNLABELLED)
        try:
            chosen = choice_among(typed, [label_name(each, self.classes) for each in (SPAM, HAM)])
        except NbdeskError as error:
            remedy = self.tr("For other labels, choose Name the classes in the table's ⋯ menu.")
            raise NbdeskError(f"{error} {remedy}") from error
        return message._replace(label=(SPAM, HAM)[chosen])

    def _text_of(self, message: Message, at: int) -> str:
        column = self.columns[at]
        if column.aspect is Aspect.LABEL:
            return label_name(message.label, self.classes)
        if column.aspect is Aspect.TEXT:
            return message.text
        typed = column.aspect in (Aspect.FIELD, Aspect.COPIES)
        return value_of(message, column.aspect, column.name) if column.aspect and typed else ""

    def _message(self, row: int) -> Message:
        return self._rows.message(int(self.ids[row])) if row < len(self.ids) else self._draft

    def _preview(self, row: int) -> Message:
        return self._line(row).message if row < len(self.ids) else self._draft

    def _fits_a_cell(self, message: Message) -> bool:
        return (
            not message.is_mail
            and len(message.text) < PREVIEW_LENGTH
            and "\n" not in message.text
            and "\r" not in message.text
        )

    def _columns_for(self, sample: Sequence[Message], fields: Sequence[str]) -> list[Column]:
        return training_columns(sample, fields, text=self._keeps_text, copies=self._wants_copies)
