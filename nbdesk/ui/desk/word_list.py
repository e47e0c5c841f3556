"""A searchable, sortable list of features: the vocabulary editor's and the model view's."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from nbdesk.control.document.controller import Controller
from nbdesk.control.document.vocabulary_editor import Features
from nbdesk.core.explain.word_query import Figure
from nbdesk.core.features.keys import Kind, stretch
from nbdesk.ui.common.search import CollapsibleSearch, SearchBox
from nbdesk.ui.common.tables import FastTable
from nbdesk.ui.common.widgets import choice_box
from nbdesk.ui.models.word_model import WordModel


class WordList(QWidget):
    """Makes the parts, which a pane lays out."""

    def __init__(
        self,
        controller: Controller,
        samples: Mapping[Figure, str | None],
        words: WordModel,
        table: FastTable,
    ) -> None:
        """For each column, `samples` has a text as wide as it. None takes the room that is left."""
        super().__init__()
        words.setParent(self)
        self.controller, self.words, self.table = controller, words, table
        figures, query = words.figures, words.query
        self.table.allow_sorting(figures.index(query.by), descending=query.descending)
        self.table.size_columns(*samples.values(), "00")
        self.table.horizontalHeader().moveSection(len(samples), 0)
        self.table.installEventFilter(self)
        self.search = SearchBox(self.tr("Search words"), table)
        self.finder = CollapsibleSearch(self.search)
        table.typed.connect(lambda text: self.finder.type(text.strip()))
        self.search.textChanged.connect(lambda text: self.words.ask(text=text))
        self.search.textChanged.connect(self.table.scrollToTop)
        kinds = self._kinds = {
            self.tr("Words"): (Kind.WORD, Kind.WORD),
            self.tr("Field values"): (Kind.FIELD, Kind.FIELD),
            self.tr("Pairs"): (Kind.PAIR, Kind.PAIR),
            self.tr("Characters"): (Kind.NGRAM, Kind.NGRAM),
            self.tr("Punctuation"): (Kind.MARK, Kind.MARK),
            self.tr("Shapes"): (Kind.SHAPE, Kind.SHAPE),
            self.tr("Links"): (Kind.LINK, Kind.LINK),
            self.tr("Mail headers"): (Kind.HEADER, Kind.HEADER),
            self.tr("HTML"): (Kind.MARKUP, Kind.MARKUP),
            self.tr("Signs"): (Kind.SIGN, Kind.SIGN),
            self.tr("Everything"): (min(Kind), max(Kind)),
        }
        tip = self.tr("The weighted method learns from more than words. Choose what to list.")
        self.kind = choice_box(self.tr("Kind of feature"), [(name, None) for name in kinds], tip)
        self.kind.currentTextChanged.connect(self._choose_kinds)
        controller.replaced.connect(self.search.clear)
        controller.changed.connect(self.follow_settings)

    def selected(self) -> Features:
        return self.words.features(self.table.selected_rows())

    def column_of(self, figure: Figure) -> int:
        return self.words.figures.index(figure)

    def follow_settings(self) -> None:
        """A pane calls it once it has laid out the parts."""
        settings = self.controller.settings
        self.table.setColumnHidden(self.column_of(Figure.PLACE), not settings.fixed_list)
        self.kind.setVisible(settings.is_weighted)
        if not settings.is_weighted:
            self.kind.setCurrentIndex(0)
        self._choose_kinds()

    def _choose_kinds(self) -> None:
        """Under `weighted`, a message's size scales a word's effect but not a field value's.

        So the two cannot be ranked in one list, and values stand in only where there are no words.
        """
        model, kinds = self.controller.model, self._kinds[self.kind.currentText()]
        words = stretch(model.learned.keys, Kind.WORD)
        apart = model.settings.is_weighted and words.start < words.stop
        if kinds[1] is Kind.WORD and not apart:
            kinds = Kind.WORD, Kind.FIELD
        if kinds != self.words.query.kinds:
            self.words.ask(kinds=kinds)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """What appears below the table for a selected row must not cover that row."""
        if event.type() is QEvent.Type.Resize:
            QTimer.singleShot(0, self, self._keep_selection_in_view)
        return False

    def _keep_selection_in_view(self) -> None:
        if self.table.hasFocus() and self.table.selectionModel().hasSelection():
            self.table.scrollTo(self.table.currentIndex())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.words.set_in_view(True)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.words.set_in_view(False)
