"""The plots as tabs, with a button that saves the one in view."""

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QTabWidget

from nbdesk.control.controller import Controller
from nbdesk.control.evaluation import Result
from nbdesk.core.errors import NbdeskError
from nbdesk.core.evaluation.metrics import Scores
from nbdesk.formats.atomic import replacing
from nbdesk.ui.evaluate.plots import Calibration, Histograms, LearningCurve, Roc
from nbdesk.ui.prompts import Prompts
from nbdesk.ui.theme import icon
from nbdesk.ui.widgets import action, button

_PICTURE_SCALE = 2


class PlotTabs(QTabWidget):
    def __init__(self, controller: Controller, prompts: Prompts) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Plots"))
        self._prompts = prompts
        self.plots = [kind(controller) for kind in (Histograms, Roc, Calibration, LearningCurve)]
        for plot in self.plots:
            self.addTab(plot, plot.title)
        tip = self.tr("Save this plot as a picture")
        self.save = action(
            self, self.tr("Save picture…"), self._save, picture=icon("save"), tip=tip
        )
        self.setCornerWidget(button(self.save, text=False), Qt.Corner.TopRightCorner)

    def show_scores(self, result: Result, scores: Scores) -> None:
        self.plots[self.currentIndex()].show_scores(result, scores)

    def _save(self) -> None:
        plot = self.plots[self.currentIndex()]
        title, kinds = self.tr("Save the plot"), self.tr("PNG picture (*.png)")
        if (path := self._prompts.file_to_save(title, f"{plot.title}.png", kinds)) is None:
            return
        picture = QPixmap(plot.size() * _PICTURE_SCALE)
        picture.setDevicePixelRatio(_PICTURE_SCALE)
        plot.render(picture)
        encoded = QBuffer()
        picture.save(encoded, "PNG")
        try:
            with replacing(path) as temporary:
                temporary.write_bytes(encoded.data().data())
        except NbdeskError as error:
            self._prompts.error(error)
