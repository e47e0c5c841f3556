"""Small widgets and layouts that several panes use."""

from collections.abc import Callable, Iterable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QEvent, QMargins, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QHelpEvent, QIcon, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMainWindow,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QSplitter,
    QTableView,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from nbdesk.ui.common.theme import icon

W = TypeVar("W", bound=QWidget)
Keys = str | QKeySequence.StandardKey


def named(widget: W, name: str, tip: str = "") -> W:
    """Give a control the name that a screen reader speaks, and a tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip)
    return widget


class _ShrinkingLabel(QLabel):
    """A line that does not fit ends in an ellipsis, and is whole in the tooltip."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._shown() != self.text():
            parts = (f"<p>{escape(text)}</p>" for text in (self.text(), self.toolTip()) if text)
            QToolTip.showText(event.globalPos(), "".join(parts), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (shown := self._shown()) == self.text():
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment(), shown)

    def _shown(self) -> str:
        if self.wordWrap():
            return self.text()
        room = self.contentsRect().width()
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room)


def plain_label(text: str = "", *, wrap: bool = False, bold: bool = False) -> QLabel:
    """A label that never takes its text, which may be the user's, for markup."""
    label = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    if bold:
        font = label.font()
        font.setBold(True)
        label.setFont(font)
    return label


def shrinking_label(text: str = "", *, wrap: bool = False, faint: bool = False) -> QLabel:
    """A plain label that takes the room that is left, and never widens its pane."""
    label = _ShrinkingLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    if faint:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def caption(text: str, control: QWidget) -> QLabel:
    label = QLabel(text)
    label.setBuddy(control)
    label.setToolTip(control.toolTip())
    return label


def typed_text(editor: QPlainTextEdit) -> str:
    """Unlike `toPlainText`, this keeps no-break spaces."""
    return editor.document().toRawText().replace("\u2029", "\n")


def choice_box(name: str, choices: Iterable[tuple[str, object]], tip: str = "") -> QComboBox:
    box = named(QComboBox(), name, tip)
    for text, value in choices:
        box.addItem(text, value)
    return box


def percent_box(name: str, tip: str = "", *, low: float = 0, high: float = 100) -> QDoubleSpinBox:
    return named(QDoubleSpinBox(suffix="%", decimals=2, minimum=low, maximum=high), name, tip)


def show_value(box: QDoubleSpinBox | QSpinBox, value: float) -> None:
    """Follow the model without telling it so, and without disturbing a number being typed."""
    if abs(box.value() - value) > 1e-9:
        with QSignalBlocker(box):
            box.setProperty("value", value)


def action(
    owner: QWidget,
    text: str,
    do: Callable[[], object],
    *keys: Keys,
    picture: QIcon | None = None,
    tip: str = "",
) -> QAction:
    """An action whose keys work while `owner` or a part of it has the focus."""
    made = QAction(picture or QIcon(), text, owner)
    made.setShortcuts(
        [
            sequence
            for key in keys
            for sequence in (
                [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
            )
        ]
    )
    if isinstance(owner, QTableView):
        # Keys that are typed into a cell's editor are not meant for its table.
        made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    elif not isinstance(owner, QMainWindow):
        made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip((tip or made.iconText()) + (f" ({shortcut})" if shortcut else ""))
    made.triggered.connect(lambda: do())
    owner.addAction(made)
    return made


class _ActionButton(QToolButton):
    def follow_name(self) -> None:
        self.setAccessibleName(self.defaultAction().iconText())


def button(for_action: QAction, *, text: bool = True) -> QToolButton:
    made = _ActionButton()
    made.setDefaultAction(for_action)
    made.setAutoRaise(not text)
    made.setAccessibleName(for_action.iconText())
    for_action.changed.connect(made.follow_name)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def text_button(text: str, tip: str, *, checkable: bool = False) -> QToolButton:
    made = named(QToolButton(), text, tip)
    made.setText(text)
    made.setCheckable(checkable)
    return made


def menu_button(name: str, actions: Iterable[QAction], *, picture: str = "") -> QToolButton:
    """A button that opens a menu of what is seldom needed. With a `picture` it has no text."""
    made = text_button(name, name)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(QMenu(made))
    made.menu().addActions(list(actions))
    if picture:
        # Under a style sheet, a text would keep its colour when the theme changes.
        made.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        made.setIcon(icon(picture))
        made.setAutoRaise(True)
    return made


def main_button(text: str, do: Callable[[], object] = lambda: None) -> QPushButton:
    """The one button of a page that is its next step, in the palette's accent."""
    made = named(QPushButton(text), text)
    made.setStyleSheet(
        "QPushButton { background: palette(highlight); color: palette(highlighted-text);"
        " border: 2px solid palette(highlight); border-radius: 4px; padding: 4px 14px; }"
        "QPushButton:focus, QPushButton:hover { border-color: palette(text); }"
    )
    made.clicked.connect(lambda: do())
    return made


def pane_title(text: str, *, quiet: bool = False) -> QLabel:
    """A pane's name, at the start of its row of tools. A `quiet` one is for reference."""
    label = plain_label(text, bold=True)
    label.setContentsMargins(2, 0, 8, 0)
    if quiet:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    else:
        font = label.font()
        font.setPointSizeF(1.15 * font.pointSizeF())
        label.setFont(font)
    return label


def faint_label(text: str = "", *, wrap: bool = False) -> QLabel:
    label = plain_label(text, wrap=wrap)
    label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def size_dialog(dialog: QWidget, width: int, height: int) -> None:
    """Resize it, but leave its frame room on the screen."""
    room = dialog.screen().availableSize().shrunkBy(QMargins(8, 32, 8, 8))
    dialog.resize(QSize(width, height).boundedTo(room))


def scrolled(content: QWidget) -> QScrollArea:
    """Wrap a widget so that it scrolls when a small screen leaves it too little room."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    standard = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def close_box(dialog: QDialog) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    return buttons


def row(*parts: QWidget | QLayout | None, grow: QWidget | None = None) -> QHBoxLayout:
    """Side by side. None is empty space that stretches."""
    layout = QHBoxLayout()
    _fill(layout, parts, grow)
    return layout


def column(
    owner: QWidget, *parts: QWidget | QLayout | None, grow: QWidget | None = None, margin: int = 4
) -> QVBoxLayout:
    """Lay `owner` out from top to bottom."""
    layout = QVBoxLayout(owner)
    layout.setContentsMargins(margin, margin, margin, margin)
    _fill(layout, parts, grow)
    return layout


def _fill(
    layout: QHBoxLayout | QVBoxLayout,
    parts: Iterable[QWidget | QLayout | None],
    grow: QWidget | None,
) -> None:
    layout.setSpacing(4)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part, int(part is grow))


def split(left: QWidget, right: QWidget, *proportions: int) -> QSplitter:
    """Put two widgets in a splitter, with the width shared in these proportions."""
    splitter = QSplitter(childrenCollapsible=False)
    splitter.addWidget(left)
    splitter.addWidget(right)
    # Qt would take small numbers for pixels, and widen them to each widget's minimum.
    splitter.setSizes([100 * each for each in proportions])
    return splitter
