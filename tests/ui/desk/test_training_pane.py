import sqlite3

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QToolButton

from nbdesk.core.message import HAM, SPAM, Message
from nbdesk.ui.models import message_model
from tests.formats.helpers import INPUTS
from tests.ui.driver import LEFT, cells, find_button, retype
from tests.ui.transfers.answers import ticking

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
LABEL, SCORE, TEXT, FIELD = range(4)


@pytest.fixture
def pane(desk):
    return desk.window.training


def writing(text=None, label=None, **fields):
    def fill(dialog):
        if text is not None:
            retype(dialog.text, text)
        if label is not None:
            dialog.labels[label].setFocus()
            QTest.keyClick(dialog.labels[label], Qt.Key.Key_Space)
        for name, value in fields.items():
            retype(dialog.fields[name], value)
        QTest.keyClick(dialog.text, Qt.Key.Key_Return, CONTROL)

    return fill


def typing(text):
    def fill(dialog):
        retype(dialog.findChild(QLineEdit), text)
        QTest.keyClick(dialog, Qt.Key.Key_Return)

    return fill


def test_the_example_shows_its_counts_scores_and_one_disagreement(desk, pane):
    assert "exercise" in desk.window.pages.next_step.title.text()
    assert pane.summary.text() == "3 spam, 4 ham"
    assert cells(pane.table, SCORE) == ["100%", "100%", "42.86%", "0%", "0%", "0%", "0%"]
    marked = [row for row in range(7) if pane.model.cell(row, LABEL).disagrees]
    assert marked == [2]
    desk.choose(pane.filter, "Disagreements")
    assert cells(pane.table, TEXT) == ["secret is secret"]


def test_an_added_message_reaches_every_pane_and_undo_takes_it_back(desk, pane):
    desk.click(pane.add)
    desk.keys("h\ttoday is lunch\n")
    assert cells(pane.table, LABEL, TEXT)[-1] == ("ham", "today is lunch")
    assert (pane.table.currentIndex().row(), pane.table.currentIndex().column()) == (8, LABEL)
    assert "lunch" in cells(desk.window.vocabulary.words.table, 0)
    assert "lunch" in cells(desk.window.model.table, 0)
    assert desk.verdict() == "Ham: P(spam) 31.03%"
    assert desk.window.isWindowModified()

    desk.press("Ctrl+Z", pane.table)
    assert desk.verdict() == "Spam: P(spam) 69.23%"
    assert "lunch" not in cells(desk.window.vocabulary.words.table, 0)
    assert not desk.window.isWindowModified()
    desk.click(desk.window.commands.redo)
    assert pane.summary.text() == "3 spam, 5 ham"


def test_a_selection_is_relabelled_by_one_key_or_click_as_one_step(desk, pane):
    desk.click_row(pane.table, 3)
    desk.click_row(pane.table, 5, SHIFT)
    desk.press("Ctrl+Shift+J")
    assert pane.summary.text() == "6 spam, 1 ham"
    desk.click(pane.unmark)
    assert pane.summary.text() == "3 spam, 1 ham, 3 unlabelled"
    desk.press("Ctrl+Z")
    desk.press("Ctrl+Z")
    assert pane.summary.text() == "3 spam, 4 ham"


def test_editing_is_right_while_sorted_searched_and_filtered(desk, pane):
    desk.click_heading(pane.table, TEXT)
    desk.type(pane.search, "SECRET")
    desk.choose(pane.filter, "Spam")
    assert cells(pane.table, TEXT) == ["secret is secret", "secret offer today"]

    desk.click_row(pane.table, 0, column=TEXT)
    desk.keys("zebra secret\n")
    desk.press("Up")
    assert cells(pane.table, TEXT) == ["zebra secret", "secret offer today"]
    desk.press("Ctrl+Shift+H")
    assert cells(pane.table, TEXT) == ["secret offer today"]
    desk.press("Del")
    assert cells(pane.table, TEXT) == []

    desk.click(pane.show_all)
    assert pane.search.text() == ""
    assert cells(pane.table, LABEL, TEXT)[:2] == [
        ("spam", "million dollar offer"),
        ("ham", "zebra secret"),
    ]
    assert pane.summary.text() == "1 spam, 5 ham"


def test_rows_sort_by_score_in_both_directions_and_stay_put_after_an_edit(desk, pane):
    desk.click_heading(pane.table, SCORE)
    assert cells(pane.table, SCORE) == ["0%"] * 4 + ["42.86%", "100%", "100%"]
    desk.click_heading(pane.table, SCORE)
    order = cells(pane.table, TEXT)
    assert order[2] == "secret is secret"
    desk.click_row(pane.table, 6)
    desk.press("Ctrl+Shift+J")
    assert cells(pane.table, TEXT) == order
    assert cells(pane.table, SCORE)[6] == "100%"


def test_select_all_and_delete_leave_an_empty_model_that_says_so(desk, pane):
    desk.click_row(pane.table, 0)
    desk.press("Ctrl+A")
    desk.click(pane.delete)
    assert "No messages yet" in pane.table.placeholder
    assert desk.verdict() == "No verdict"
    assert "empty" in desk.window.classify.view.remark.text()
    desk.click(pane.add)
    desk.answer("OK")
    desk.keys("spam\twin\n")
    assert "no ham" in desk.window.classify.view.remark.text()


def test_rows_pasted_from_a_spreadsheet_are_one_step(desk, pane):
    QApplication.clipboard().setText('SPAM\t"two\nlines"\r\nham\t"Back soon\r\n\r\n\tno idea\r\n')
    desk.controller.set_threshold(0.6)
    desk.answer("Import")
    desk.press("Ctrl+V", pane.table)
    assert cells(pane.table, LABEL, TEXT)[7:] == [
        ("spam", "two lines"),
        ("ham", '"Back soon'),
        ("", "no idea"),
    ]
    desk.press("Ctrl+Z")
    assert len(pane.model.ids) == 7


def test_copied_rows_paste_back_the_same(desk, pane):
    odd = Message('=1+1\t"x"\nnext', SPAM, {"sender": "a@b.example"})
    desk.controller.add_messages([odd])
    desk.click_row(pane.table, 7)
    desk.press("Ctrl+C")
    desk.answer("Import", ticking("Instead"))
    desk.press("Ctrl+V")
    assert pane.rows.message(8)[:3] == odd[:3]


def test_a_field_column_is_added_edited_in_place_and_counts_as_evidence(desk, pane):
    desk.answer(typing("sender"))
    desk.context_menu(pane.table)
    desk.pick("Add field…")
    desk.click_row(pane.table, 0, column=FIELD)
    desk.press("F2")
    retype(QApplication.focusWidget(), "prize@example.com")
    desk.press("Return")
    desk.click_row(pane.table, 3)
    desk.answer(writing(sender="mum@example.com"))
    desk.click(pane.edit)
    assert cells(pane.table, FIELD)[:4] == ["prize@example.com", "", "", "mum@example.com"]

    desk.type(desk.window.classify.fields["sender"], "MUM@example.com")
    assert "“sender=mum@example.com” rules out spam" in desk.window.classify.view.remark.text()
    desk.answer(typing("Sender"))
    desk.context_menu(pane.table)
    desk.pick("Add field…")
    assert desk.notices == ["A field needs a name that no other field has."]


def test_a_long_message_with_odd_line_ends_survives_its_editor(desk, pane):
    text = "a\r\nb\u00a0c " + "long " * 20_000
    desk.controller.add_messages([Message(text, SPAM)])
    desk.answer(writing(label=HAM))
    desk.click_row(pane.table, 7)
    at = pane.table.visualRect(pane.model.index(7, TEXT)).center()
    QTest.mouseClick(pane.table.viewport(), LEFT, pos=at)
    QTest.mouseDClick(pane.table.viewport(), LEFT, pos=at)
    desk.settle()
    assert pane.rows.message(7)[:2] == (text, HAM)
    assert len(cells(pane.table, TEXT)[7]) < 300


def test_a_mail_is_explained_with_the_score_that_its_row_has(desk, pane):
    desk.import_(INPUTS / "thunderbird")
    desk.click_row(pane.table, 1)
    desk.press("Ctrl+Return")
    assert desk.verdict().endswith(" " + cells(pane.table, SCORE)[1])
    assert pane.table.columnWidth(TEXT) > 250


def test_rows_that_redo_brings_back_get_their_scores(desk, pane):
    desk.controller.add_messages([Message("million")])
    desk.controller.history.undo()
    desk.settle()
    desk.click(desk.window.commands.redo)
    assert cells(pane.table, SCORE)[7] == "100%"


def test_the_keyboard_sorts_by_the_current_column(desk, pane):
    desk.click_row(pane.table, 0)
    for key in ("Right", "Right", "Ctrl+Shift+O"):
        desk.press(key)
    assert cells(pane.table, TEXT)[0] == "low price for valued customer"
    assert pane.selected_ids().tolist() == [0]
    desk.press("Ctrl+Shift+O")
    assert cells(pane.table, TEXT)[0] == "sports is healthy"


def test_rows_sort_by_text_after_an_addition_was_undone(desk, pane):
    desk.controller.add_messages([Message("aardvark")])
    desk.press("Ctrl+Z", pane.table)
    desk.click_heading(pane.table, TEXT)
    desk.click(desk.window.commands.redo)
    assert cells(pane.table, TEXT)[:2] == ["aardvark", "low price for valued customer"]


def test_a_sort_asked_for_while_weights_catch_up_uses_the_scores_that_follow(desk, pane):
    desk.controller.set_method("weighted")
    desk.controller.add_messages([Message("pizza for sports", HAM), Message("million", SPAM)])
    assert desk.window.status.weights.text() == "The weights are catching up."
    desk.click_heading(pane.table, SCORE)
    assert desk.window.status.weights.text() == ""
    assert cells(pane.table, LABEL) == ["ham"] * 5 + ["spam"] * 4


def test_the_hours_exercise_is_typed_as_four_rows_after_choosing_a_method(desk):
    def choose(dialog):
        assert dialog.choice.method() == "multinomial"
        dialog.choice.smoothing.setFocus()
        QTest.keyClick(dialog.choice.smoothing, Qt.Key.Key_Space)
        QTest.mouseClick(find_button(dialog, "OK"), LEFT)

    desk.press("Ctrl+N")
    pane = desk.window.training
    desk.answer(typing("hour"))
    desk.click(pane.add_field)
    desk.click(pane.add_copies)
    desk.click(pane.add)
    desk.answer(choose)
    desk.keys("s\t\t5\t6\ts\t\t9\t34\th\t\t5\t14\th\t\t9\t46\n")
    assert desk.window.training.summary.text() == "40 spam, 60 ham in 4 rows"
    desk.type(desk.window.classify.fields["hour"], "5")
    assert desk.verdict() == "Ham: P(spam) 30.00%"


def test_a_mail_opens_in_the_reader_whose_keys_move_on_and_label(desk):
    desk.import_(INPUTS / "thunderbird")
    pane = desk.window.training
    wanted = HAM if cells(pane.table, LABEL)[1] == "spam" else SPAM

    def read(dialog):
        assert dialog.reader.message.text == desk.controller.table.message(0).text
        QTest.keyClick(dialog.reader.text, Qt.Key.Key_J)
        assert dialog.reader.message.text == desk.controller.table.message(1).text
        QTest.keyClick(dialog.reader.text, Qt.Key.Key_H if wanted == HAM else Qt.Key.Key_S)
        QTest.mouseClick(find_button(dialog, "Close"), LEFT)

    desk.click_row(pane.table, 0)
    desk.answer(read)
    desk.press("Return", pane.table)
    assert desk.controller.table.rows.labels[1] == wanted


def test_a_chosen_row_is_explained_unless_that_would_replace_a_question(desk, pane):
    text = desk.window.classify.text
    desk.click_row(pane.table, 0)
    assert text.toPlainText() == "today is secret"
    desk.click(pane.explain)
    assert text.toPlainText() == "million dollar offer"
    desk.press("Down", pane.table)
    assert text.toPlainText() == "secret offer today"
    desk.verdict("my own words")
    desk.click_row(pane.table, 2)
    assert text.toPlainText() == "my own words"
    desk.verdict("")
    desk.click(pane.add)
    desk.keys("ham\ta new row\n")
    assert text.toPlainText() == ""
    desk.click_row(pane.table, 2)
    assert text.toPlainText() == "secret is secret"


def test_mail_leaves_the_room_of_its_domain_and_hour_to_its_text(desk, pane):
    desk.import_(INPUTS / "thunderbird")
    assert [column.title for column in pane.model.columns][TEXT:] == ["Message", "sender"]
    assert not pane.table.horizontalScrollBar().isVisible()


@pytest.mark.parametrize("column", [LABEL, SCORE, TEXT])
@pytest.mark.parametrize("word", ["cheap", "hush", "sea", "auto"])
def test_typing_sets_off_no_command(desk, pane, column, word):
    before = cells(pane.table, LABEL, TEXT)
    desk.click_row(pane.table, 0, column=column)
    desk.keys(word)
    assert not desk.window.isWindowModified()
    assert desk.window.classify.text.toPlainText() == "today is secret"
    editor = QApplication.focusWidget()
    assert (editor.currentText() if column == LABEL else editor.text()) == word
    desk.press("Esc")
    assert column == SCORE or cells(pane.table, LABEL, TEXT) == before


def test_a_double_click_edits_a_cell_and_tab_moves_on(desk, pane):
    desk.click_row(pane.table, 0, column=TEXT)
    at = pane.table.visualRect(pane.model.index(0, TEXT)).center()
    QTest.mouseDClick(pane.table.viewport(), LEFT, pos=at)
    desk.press("End")
    desk.keys(" now\tham\t\t")
    desk.press("Esc")
    assert cells(pane.table, LABEL, TEXT)[:2] == [
        ("spam", "million dollar offer now"),
        ("ham", "secret offer today"),
    ]
    desk.press("Ctrl+Z")
    desk.press("Ctrl+Z")
    assert not desk.window.isWindowModified()


def test_a_label_that_is_no_class_is_refused_and_an_empty_one_removes_it(desk, pane):
    desk.click_row(pane.table, 0)
    desk.keys("cheap\n")
    refusal = "This cell takes “spam” or “ham”, not “cheap”. For other labels, choose Name the"
    assert desk.window.status.currentMessage().startswith(refusal)
    assert not desk.window.isWindowModified()
    desk.press("F2")
    desk.press("Del")
    desk.keys("\n")
    assert pane.summary.text() == "2 spam, 4 ham, 1 unlabelled"


def test_a_click_elsewhere_keeps_what_was_typed_in_its_own_row(desk, pane):
    desk.click_row(pane.table, 0, column=TEXT)
    desk.keys("first")
    desk.click_row(pane.table, 3, column=TEXT)
    desk.settle()
    assert cells(pane.table, TEXT)[0] == "first"
    assert cells(pane.table, TEXT).count("first") == 1
    assert pane.selected_ids().tolist() == [3]


def test_a_change_from_elsewhere_does_not_disturb_typing(desk, pane):
    desk.click_row(pane.table, 1, column=TEXT)
    desk.keys("half a ")
    desk.controller.delete_messages(pane.model.ids[:1])
    desk.settle()
    desk.keys("word\n")
    assert cells(pane.table, TEXT)[0] == "half a word"


def test_a_last_row_with_only_a_label_adds_nothing(desk, pane):
    desk.click(pane.add)
    desk.keys("spam\t\n")
    assert not desk.window.isWindowModified()


def test_a_high_threshold_marks_no_label_that_its_score_supports(desk, pane):
    desk.controller.set_threshold(1)
    desk.settle()
    assert [row for row in range(7) if pane.model.cell(row, LABEL).disagrees] == [2]


def test_a_long_table_scrolls_on_while_its_file_is_locked(desk, pane, qtbot, monkeypatch):
    monkeypatch.setattr(message_model, "_MOST_ROWS_WAITED_FOR", 100)
    timeouts, connect = set(), sqlite3.connect

    def noting_timeout(address, timeout, **options):
        timeouts.add(timeout)
        return connect(address, 0, **options)

    desk.controller.add_messages([Message(f"note {number}", HAM) for number in range(200)])
    desk.settle()
    desk.press("Ctrl+Home", pane.table)
    first, middle = (pane.model.index(row, TEXT) for row in (0, 107))
    assert first.data() == "million dollar offer"
    with desk.controller.store.model.opened() as other, monkeypatch.context() as patch:
        other.execute("BEGIN EXCLUSIVE")
        patch.setattr(sqlite3, "connect", noting_timeout)
        pane.table.scrollTo(middle)
        pane.listing.changed.emit()
        pane.table.viewport().repaint()
        assert (first.data(), middle.data()) == ("million dollar offer", "…")
        assert pane.model.index(107, LABEL).data() == "ham"
        assert not middle.flags() & Qt.ItemFlag.ItemIsEditable
        assert timeouts == {0}
    qtbot.waitUntil(lambda: middle.data() == "note 100")
    assert not desk.notices


@pytest.mark.parametrize("focus", ["search", "table"])
def test_escape_ends_a_search_and_gives_the_keys_to_the_table(desk, pane, focus):
    desk.type(pane.search, "dollar")
    desk.press("Esc", getattr(pane, focus))
    assert len(cells(pane.table, TEXT)) == 7
    assert pane.table.hasFocus()


def test_escape_in_a_cell_cancels_the_edit_and_keeps_the_search(desk, pane):
    desk.type(pane.search, "dollar")
    desk.click_row(pane.table, 0, column=TEXT)
    desk.press("F2")
    desk.keys("other")
    desk.press("Esc")
    assert cells(pane.table, TEXT) == ["million dollar offer"]


def test_the_search_box_has_a_button_that_clears_it_while_it_has_text(desk, pane):
    desk.type(pane.search, "dollar")
    assert cells(pane.table, TEXT) == ["million dollar offer"]
    clear = max(pane.search.findChildren(QToolButton), key=QToolButton.x)
    desk.click(clear)
    assert pane.search.text() == "" and len(cells(pane.table, TEXT)) == 7
    assert clear.isHidden()
    desk.type(pane.search, "dollar")
    assert clear.isVisible()
    pane.listing.clear()
    assert clear.isHidden()
