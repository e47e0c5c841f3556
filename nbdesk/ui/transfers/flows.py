"""Importing, classifying, exporting and sorting, with the questions that each needs answered.

The dialogs are imported when they are first wanted, which spares the first window their cost.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from nbdesk.control.document.document import Document
from nbdesk.control.document.scored_rows import ScoredRows
from nbdesk.control.transfers import SINGLE_MAILS, Transfers
from nbdesk.core.arrays import Ints
from nbdesk.core.bayes.model import Model
from nbdesk.core.errors import NbdeskError
from nbdesk.core.settings import TUTORIAL, WEIGHTED, Settings
from nbdesk.formats.options import ReadOptions
from nbdesk.tasks.transfers.comparing import Choice
from nbdesk.ui.common.prompts import Prompts

if TYPE_CHECKING:
    from nbdesk.formats.sorting.outputs import Target
    from nbdesk.formats.sorting.sorter import SortReport
    from nbdesk.tasks.transfers.importing import Imported, Source

Adjustment = Callable[[Settings], Settings]


class TransferFlows(QObject):
    imported = Signal(str)
    """What was read, in a sentence or two."""
    added = Signal(object)
    """The ids of the rows that an import or a paste has just added or relabelled."""
    classified = Signal()
    sorted = Signal(str)
    """What was written, and where."""

    def __init__(self, document: Document, transfers: Transfers, prompts: Prompts) -> None:
        super().__init__(prompts)
        self._document, self._controller = document, document.controller
        self._transfers, self._prompts = transfers, prompts
        self._last_target: Target | None = None

    def import_file(self) -> None:
        self._controller.check_trainable()
        if path := self._prompts.file_to_open(self.tr("Import a file of messages")):
            self.import_paths([path])

    def import_folder(self) -> None:
        self._controller.check_trainable()
        if path := self._prompts.folder(self.tr("Import a folder of messages")):
            self.import_paths([path])

    def import_paths(self, paths: Sequence[Path], *, pasted: bool = False) -> None:
        self._controller.check_trainable()
        example, settings = self._document.example_untouched, self._controller.settings
        starts_table = example or not len(self._controller.table.rows.present())
        options = ReadOptions(optional_fields=() if example else settings.field_names)
        starting = (Settings() if example else settings) if starts_table else None
        sources, adjusted = self._preview(paths, options, starting if len(paths) == 1 else None)
        if sources:
            self._transfers.read(sources, partial(self._finish_import, adjusted, pasted))

    def paste(self) -> None:
        self._controller.check_trainable()
        text = QGuiApplication.clipboard().text()
        if not text.strip():
            raise NbdeskError(self.tr("There is no text on the clipboard."))
        self.import_paths([self._transfers.pasted_file(text)], pasted=True)

    def classify_file(self) -> None:
        if path := self._prompts.file_to_open(self.tr("Classify a file of messages")):
            self.classify_paths([path])

    def classify_folder(self) -> None:
        if path := self._prompts.folder(self.tr("Classify a folder of messages")):
            self.classify_paths([path])

    def classify_paths(self, paths: Sequence[Path]) -> None:
        def done(imported: Imported) -> None:
            self.classified.emit()
            if imported.report.skipped:
                self._prompts.inform(self.tr("Not everything was read"), imported.report.lines())

        if sources := self._preview(paths, self._transfers.batch_options())[0]:
            self._transfers.classify(sources, done)

    def choose_source(self, options: ReadOptions) -> Source | None:
        """Ask for a file, and preview it."""
        path = self._prompts.file_to_open(self.tr("Choose a file of messages"))
        return next(iter(self._preview([path], options)[0]), None) if path else None

    def export_table(self) -> None:
        title = self.tr("Export the training table")
        if path := self._prompts.file_to_save(title, "messages.csv", *self._table_kinds()):
            self._transfers.export_table(path, self._prompts.reporting_written(path))

    def export_rows(self, rows: ScoredRows, ids: Ints | None = None) -> None:
        """Write these rows, or all, as a table with their labels and verdicts."""
        count = len(rows.rows.present() if ids is None else ids)
        title = self.tr("Export {0:,} messages with their labels and verdicts").format(count)
        if path := self._prompts.file_to_save(title, "verdicts.csv", *self._table_kinds()):
            self._transfers.export_rows(rows, ids, path, self._prompts.reporting_written(path))

    def export_words(self, model: Model, ids: Ints) -> None:
        title = self.tr("Export the listed words")
        if path := self._prompts.file_to_save(title, "words.csv", self.tr("CSV (*.csv)")):
            self._transfers.export_words(model, ids, path, self._prompts.reporting_written(path))

    def sort(self, rows: ScoredRows | None = None, ids: Ints | None = None) -> None:
        """Sort the batch or the table. `rows` is the one on show, and `ids` a part of it."""
        from nbdesk.ui.transfers.sort_dialog import SortDialog

        self._controller.model.check_ready()
        target = self._last_target or self._usual_target()
        dialog = SortDialog(self._controller, self._prompts, target, rows, ids, self._window())
        if self._prompts.run(dialog):
            target = self._last_target = dialog.target()
            where = self.tr("They are in {0}.").format(target.folder)

            def done(report: SortReport) -> None:
                if report.missing:
                    self._prompts.inform(
                        self.tr("Not everything was sorted"), [*report.lines(), where]
                    )
                else:
                    self.sorted.emit(" ".join([*report.lines(), where]))

            self._transfers.sort(*dialog.messages(), target, done)

    def _usual_target(self) -> Target:
        """The same folder each time for one model, so that next week's sort can add to it."""
        from nbdesk.formats.sorting.outputs import Target

        model = self._document.path
        if model:
            return Target(model.with_name(self.tr("{0} sorted").format(model.stem)))
        documents = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        return Target(Path(documents) / self.tr("Sorted messages"))

    def _preview(
        self, paths: Sequence[Path], options: ReadOptions, starting: Settings | None = None
    ) -> tuple[list[Source], Adjustment | None]:
        """Single mails from one folder share one preview. No sources if any is cancelled."""
        from nbdesk.ui.transfers.import_dialog import ImportDialog

        chosen: dict[object, ReadOptions] = {}
        sources, adjusted = [], None
        for path in paths:
            group = path.parent if path.suffix.lower() in SINGLE_MAILS else (path,)
            if group not in chosen:
                dialog = ImportDialog(
                    path,
                    self._document.jobs,
                    options,
                    self._window(),
                    classifying=options.ignore_labels,
                    recalled=self._transfers.recalled(path, options),
                    starting=starting,
                )
                dialog.example.setVisible(starting is not None and self._document.example_untouched)
                if not self._prompts.run(dialog):
                    return [], None
                chosen[group], adjusted = dialog.options, dialog.adjustment()
            sources.append((path, chosen[group]))
        return sources, adjusted

    def _finish_import(self, adjusted: Adjustment | None, pasted: bool, imported: Imported) -> None:
        settings = self._controller.settings
        classes = (adjusted(settings) if adjusted else settings).classes
        lines, choice = imported.report.lines(classes), Choice()
        if imported.comparison.known.any():
            from nbdesk.ui.transfers.known_dialog import KnownDialog

            dialog = KnownDialog(imported, self._controller.store, self._window())
            if not self._prompts.run(dialog):
                self._transfers.discard(imported)
                return
            choice, lines = dialog.choice(), [*dialog.outcome(), *imported.report.remarks()]
        if adjusted is None and not pasted and self._wants_weighted():
            adjusted = partial(Settings.with_method, method=WEIGHTED)

        def done(ids: Ints) -> None:
            self.added.emit(ids)
            self.imported.emit(" ".join(lines))
            if imported.report.unread:
                self._prompts.inform(self.tr("Not everything was read"), lines)

        self._transfers.add(imported, choice, adjusted or (lambda settings: settings), done)

    def _wants_weighted(self) -> bool:
        if self._controller.settings.method != TUTORIAL or self._document.example_untouched:
            return False
        question = self.tr(
            "This model uses the tutorial method, which is meant for small examples. "
            "Switch to weighted, the most accurate method?"
        )
        answers = self.tr("Switch"), self.tr("Keep tutorial")
        return self._prompts.ask(self.tr("Import"), question, *answers, escape=1) == 0

    def _window(self) -> QWidget | None:
        window = self._prompts.parent()
        return window if isinstance(window, QWidget) else None

    def _table_kinds(self) -> list[str]:
        return [self.tr("CSV (*.csv)"), self.tr("TSV (*.tsv)"), self.tr("Excel workbook (*.xlsx)")]
