"""The Messages page's lists: the training table, its unlabelled rows and duplicates, the batch."""

import numpy as np

from nbdesk.control.document.controller import Controller
from nbdesk.control.messages.duplicates import Duplicates
from nbdesk.core.arrays import Ints, Mask
from nbdesk.core.message import HAM, SPAM, UNLABELLED
from nbdesk.tasks.searching.queries import Aspect
from nbdesk.ui.common.prompts import Prompts
from nbdesk.ui.common.theme import icon
from nbdesk.ui.common.widgets import action, button, row, shrinking_label
from nbdesk.ui.messages.browser import MessageBrowser
from nbdesk.ui.models.message_columns import ExtraColumn
from nbdesk.ui.transfers.flows import TransferFlows


class TrainingView(MessageBrowser):
    def __init__(self, controller: Controller, flows: TransferFlows, prompts: Prompts) -> None:
        super().__init__(controller, controller.table, flows, prompts)
        self.table.setAccessibleName(self.tr("Training messages"))
        self.empty_text = (
            self.tr("This model was shared without its messages. It can still judge a batch.")
            if controller.frozen
            else self.tr("No messages yet. Drop a file or a mail folder here to learn from it.")
        )

    def summary_text(self) -> str:
        labels = self.rows.rows.labels
        spam, ham, blank = (np.count_nonzero(labels == each) for each in (SPAM, HAM, UNLABELLED))
        text = self.model.classes.say(self.tr("Labels: {0:,} spam, {1:,} ham"), spam, ham)
        return text + (self.tr(", {0:,} without").format(blank) if blank else "")


class UnlabelledView(MessageBrowser):
    def __init__(self, controller: Controller, flows: TransferFlows, prompts: Prompts) -> None:
        super().__init__(controller, controller.table, flows, prompts)
        self.table.setAccessibleName(self.tr("Unlabelled messages"))
        self.empty_text = self.tr("No message in the training table lacks a label.")
        self.listing.set_scope(lambda: self.rows.rows.labels == UNLABELLED)
        self.filters.label.hide()
        self.filters.disagreeing.hide()
        self.offer_review()

    def _empty_aspects(self) -> set[Aspect]:
        return super()._empty_aspects() | {Aspect.LABEL}

    def summary_text(self) -> str:
        return self.tr("{0:,} without a label").format(len(self.model.ids))


class BatchView(MessageBrowser):
    def __init__(self, controller: Controller, flows: TransferFlows, prompts: Prompts) -> None:
        super().__init__(controller, controller.batch, flows, prompts)
        self.table.setAccessibleName(self.tr("Verdicts"))
        self.empty_text = self.tr(
            "Drop a file or a mail folder here to get a verdict on every message."
        )
        self.choose = action(
            self, self.tr("Classify a file…"), flows.classify_file, picture=icon("open")
        )
        self.choose_folder = action(
            self, self.tr("Classify a folder…"), flows.classify_folder, picture=icon("open")
        )
        note = shrinking_label()
        if controller.frozen:
            note.setText(
                self.tr("This model is shared: corrections go into exports, but teach it nothing.")
            )
        else:
            note.setText(self.tr("A message joins the training table only when you label it."))
            self.offer_review()
        self.top.addLayout(row(button(self.choose), button(self.choose_folder), note, grow=note))
        self.unmark.setToolTip(self.tr("Take the correction back (U)"))


class DuplicatesView(MessageBrowser):
    def __init__(
        self, duplicates: Duplicates, controller: Controller, flows: TransferFlows, prompts: Prompts
    ) -> None:
        super().__init__(controller, controller.table, flows, prompts)
        self.duplicates = duplicates
        self._members: Mask = np.zeros(0, dtype=np.bool_)
        self.table.setAccessibleName(self.tr("Duplicates"))
        self.empty_text = self.tr("No message is in the training table twice.")
        self.table.setSortingEnabled(False)
        self.table.setAlternatingRowColors(False)
        self.model.shaded = lambda row_id: self.duplicates.number_of(row_id) % 2 == 0
        widest = self.tr("{0:,}: conflict").format(99)
        self.model.set_extra_columns([ExtraColumn(self.tr("Group"), self._group_text, widest)])
        self.listing.set_scope(lambda: self._members)

        tip = self.tr("Keep one message of the group")
        self.merge = action(self.table, self.tr("Merge this group"), self._merge, "M", tip=tip)
        self.reader.text.addAction(self.merge)
        self.row_actions.append(self.merge)
        tip = self.tr("Keep one message of each group in the list")
        merge_all = self._with_found(self._merge_groups)
        self.merge_all = action(self, self.tr("Merge all"), merge_all, tip=tip)
        note = shrinking_label()
        note.setText(self.tr("A label goes to the whole group, which settles a conflict."))
        self.top.addLayout(row(button(self.merge_all), button(self.merge), note, grow=note))
        self.duplicates.changed.connect(self._list_groups)
        self._list_groups()

    def label(self, ids: Ints, label: int) -> None:
        super().label(self.duplicates.groups.around(ids).ids, label)

    def summary_text(self) -> str:
        conflicts = self.duplicates.conflicts()
        self.merge_all.setEnabled(len(conflicts) > 0)
        text = self.tr("Groups: {0:,}, of which {1:,} with both labels")
        return text.format(len(conflicts), np.count_nonzero(conflicts)) if len(conflicts) else ""

    def _group_text(self, row_id: int) -> str:
        number = self.duplicates.number_of(row_id)
        conflict = self.duplicates.conflicts()[number : number + 1].any()
        return (self.tr("{0:,}: conflict") if conflict else "{0:,}").format(number + 1)

    def _list_groups(self) -> None:
        ids = self.duplicates.groups.ids
        self._members = np.zeros(self.rows.rows.size, dtype=np.bool_)
        self._members[ids] = True
        self.listing.set_order(ids)
        self.undo_follower.select_changed()

    def _merge(self) -> None:
        self._merge_groups(self.selected_ids())

    def _merge_groups(self, ids: Ints) -> None:
        def done(gone: int) -> None:
            self.prompts.noted.emit(self.tr("Duplicates removed: {0:,}.").format(gone))

        self.duplicates.merge(ids, self._ask_about_conflicts, done)

    def _ask_about_conflicts(self, count: int) -> bool | None:
        question = self.tr(
            "Groups with both labels: {0:,}.\n"
            "Leave them for you to label, or merge each into one message without a label?"
        )
        answers = self.tr("Leave them"), self.tr("Merge without a label")
        answer = self.prompts.ask(self.tr("Merge"), question.format(count), *answers)
        return None if answer is None else answer == 1
