"""Shows a review's progress: its counts, its estimate, and whether to stop."""

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QCheckBox, QWidget

from nbdesk.control.review.queue import ReviewQueue
from nbdesk.core.evaluation.spot_checks import FIRST_AFTER
from nbdesk.core.evaluation.stopping_rule import RECENT
from nbdesk.ui.common.widgets import column, main_button, plain_label, row
from nbdesk.ui.evaluate.sections import PileSection
from nbdesk.ui.models.display import label_name

_WIDTH_IN_LETTERS = 50


class ProgressPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts, self.advice = plain_label(), plain_label(wrap=True)
        self.last_check = plain_label(wrap=True)
        self.pile = PileSection(self.tr("How good the filter is"))
        self.only_checks = QCheckBox(self.tr("Spot checks only, to narrow the ranges"))
        self.only_checks.setToolTip(
            self.tr(
                "From the {0}th label on, the queue mixes in messages drawn at random.\n"
                "Only those can tell how good the filter is."
            ).format(FIRST_AFTER)
        )
        self.sort = main_button(self.tr("Sort into files…"))
        self.last_check.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        column(
            self,
            plain_label(self.tr("Progress"), bold=True),
            self.counts,
            self.advice,
            row(self.sort, None),
            plain_label(),
            self.pile,
            self.only_checks,
            self.last_check,
            None,
            margin=0,
        ).setSpacing(10)
        self.setFixedWidth(_WIDTH_IN_LETTERS * self.fontMetrics().averageCharWidth())

    def show_queue(self, queue: ReviewQueue, unlabelled: int) -> None:
        skipped = queue.skipped
        counts = self.tr("{0:,} labelled here, {1:,} unlabelled")
        counts = counts.format(len(queue.decisions) - skipped, unlabelled)
        self.counts.setText(
            counts + (self.tr(", {0:,} skipped").format(skipped) if skipped else "")
        )
        model, change = queue.source.model, queue.progress.change
        settled = bool(change and change.settled and not model.too_few)
        self.sort.setVisible(
            model.ready and (settled or (not unlabelled and len(queue.decisions) > 0))
        )
        self.pile.show_pile(queue.progress.pile, queue.source.model.settings)
        self.only_checks.setChecked(queue.only_checks)
        self.only_checks.setEnabled(
            queue.only_checks or bool(unlabelled and queue.source.model.ready)
        )
        self.advice.setText(
            self._when_to_stop(queue) if unlabelled else self.tr("Nothing is left.")
        )
        self.last_check.clear()
        if last := queue.decisions.last_check:
            text = self.tr("The last spot check: the filter had said {0}, and you said {1}.")
            names = (
                label_name(each, model.settings.classes) for each in (last[0].verdict, last[1])
            )
            self.last_check.setText(text.format(*names))

    def _when_to_stop(self, queue: ReviewQueue) -> str:
        change, model = queue.progress.change, queue.source.model
        if model.ready and model.too_few:
            # Verdicts also stand still while one class has hardly been met.
            return self.tr("Go on. {0}").format(model.caution)
        if change is None:
            return self.tr(
                "Too early to tell. About {0} labels of messages that the queue chooses will show "
                "whether they still change verdicts."
            ).format(RECENT)
        found = self.tr("The last {0:,} chosen labels changed {1:,} of {2:,} verdicts.")
        advice = (
            self.tr("More labelling is unlikely to help, so you can stop.")
            if change.settled
            else self.tr("The filter is still learning, so go on.")
        )
        return f"{found.format(*change)} {advice}"
