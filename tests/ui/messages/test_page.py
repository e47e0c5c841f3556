import csv

import pytest
from PySide6.QtCore import QDate, QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from nbdesk.core.bayes.model import Model
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Message
from tests.ui.driver import LEFT, PLAIN, cells, find_button, retype

VERDICT, SCORE, LABEL, FROM, SUBJECT, DATE = range(6)


@pytest.fixture
def view(page):
    return page.training


def listed(view):
    return view.model.ids.tolist()


def headings(view):
    return [column.title for column in view.model.columns]


def entries(page):
    items = page.sidebar.findItems("*", Qt.MatchFlag.MatchWildcard | Qt.MatchFlag.MatchRecursive)
    return {item.text(0): item for item in items if not item.isHidden()}


def turn_to(desk, page, title):
    at = page.sidebar.visualItemRect(entries(page)[title]).center()
    QTest.mouseClick(page.sidebar.viewport(), LEFT, PLAIN, at)
    desk.settle()
    return page.view


def with_all_found(desk, view, text):
    view.found_menu.popup(view.mapToGlobal(view.rect().center()))
    desk.pick(text)


def test_mail_is_listed_by_sender_subject_and_date(page, view):
    assert headings(view) == ["Verdict", "P(spam)", "Label", "From", "Subject", "Date"]
    assert cells(view.table, VERDICT, LABEL, FROM, SUBJECT, DATE)[1:3] == [
        ("spam", "spam", "Lotto", "Prize", "2026-03-01"),
        ("spam", "spam", "b@win.example", "Cash", "2026-03-09"),
    ]
    counts = {title: item.text(1) for title, item in entries(page).items()}
    assert counts.items() >= {"Training": "6", "Unlabelled": "2", "Duplicates": "0"}.items()


def test_a_table_has_its_own_columns_and_sorts_numbers_by_value(desk, page_of):
    columns = ["likes", "Author", "Comment"]
    rows = [("10", "Ann", "nice"), ("9", "Bob", "buy now"), ("-1.5", "Cy", "hello")]
    view = page_of([Message(row[2], columns=columns, cells=row) for row in rows]).training
    assert headings(view)[3:] == ["Comment", "Author", "likes"]
    desk.click_heading(view.table, 5)
    assert cells(view.table, 3) == ["hello", "buy now", "nice"]
    desk.type(view.search, "author:bob")
    assert view.reader.text.toPlainText().split("\n")[:4] == [
        "buy now",
        "",
        "likes:  9",
        "Author:  Bob",
    ]


def test_an_imported_table_keeps_its_columns_but_for_a_plain_label(desk, tmp_path):
    source = tmp_path / "comments.csv"
    source.write_text(
        "id,label,content,author\n1,spam,buy my stuff now,Bob\n2,ham,what a song,Ann\n"
    )
    desk.import_(source)
    view = desk.page("messages").training
    assert headings(view)[2:] == ["Label", "content", "author", "id"]
    desk.type(view.search, "author:ann")
    assert listed(view) == [1]


def test_dates_sort_by_time(desk, view):
    desk.click_heading(view.table, DATE)
    assert listed(view) == [4, 3, 1, 0, 2, 5]


@pytest.mark.parametrize("undo", ["Z", "Ctrl+Z"])
def test_the_key_after_an_undo_is_about_the_same_message(desk, page, undo):
    view = turn_to(desk, page, "Unlabelled")
    desk.press("S", view.table)
    desk.press(undo)
    desk.press("H")
    assert view.rows.rows.labels[4:].tolist() == [HAM, UNLABELLED]


@pytest.mark.parametrize("method", ["multinomial", "weighted"])
def test_undo_returns_at_once_to_a_message_that_its_verdict_had_hidden(desk, page, method):
    desk.controller.set_method(method)
    desk.controller.adjust("Even odds", threshold=0.5, unsure_above=None)
    view = turn_to(desk, page, "Training")
    desk.choose(view.filters.verdict, "Judged ham")
    before = listed(view)
    desk.click_row(view.table, before.index(4))
    desk.press("S")
    assert 4 not in listed(view) and view.rows.log_odds[4] > 0
    QTest.keyClick(view.table, Qt.Key.Key_Z)
    assert view.current_id() == 4
    desk.settle()
    assert (listed(view), view.current_id()) == (before, 4)


def test_a_message_that_undo_returns_to_is_not_left_under_a_filter_that_it_fails(desk, view):
    desk.click_row(view.table, 4)
    desk.press("S")
    desk.choose(view.filters.verdict, "Judged spam")
    desk.click_row(view.table, 0)
    desk.press("S")
    desk.press("Z")
    desk.press("Z")
    assert listed(view) == [1, 2, 5]


@pytest.mark.parametrize("key", ["H", "S"])
def test_undo_selects_all_the_messages_that_were_labelled_or_confirmed(desk, view, key):
    desk.choose(view.filters.label, "Labelled ham")
    desk.press("Ctrl+A", view.table)
    desk.press(key)
    view.table.clearSelection()
    desk.press("Z")
    assert view.selected_ids().tolist() == [0, 3]


def test_undo_scrolls_to_its_message(desk, page_of):
    table = page_of([Message(f"number {n}", n % 2) for n in range(100)]).training.table
    desk.press("S", table)
    table.scrollToBottom()
    desk.press("Z")
    assert table.rowAt(0) == 0


@pytest.mark.parametrize("key", ["M", "Del"])
def test_undo_returns_to_a_group_that_had_left_the_duplicates(desk, page_of, key):
    page = page_of([Message(text, HAM) for text in ["one", "two", "three"] * 2])
    view = turn_to(desk, page, "Duplicates")
    desk.click_row(view.table, 2)
    desk.press(key)
    assert view.reader.message.text == "three"
    desk.press("Z")
    assert view.reader.message.text == "two"


def test_an_undo_that_a_search_hid_does_not_take_the_selection_later(desk, page_of):
    page = page_of([Message(text, HAM) for text in ["one", "two", "three", "four"] * 2])
    view = turn_to(desk, page, "Duplicates")
    desk.press("M", view.table)
    desk.type(view.search, "two")
    desk.press("Z", view.table)
    desk.press("Esc")
    desk.click_row(view.table, 4)
    desk.press("M")
    assert view.reader.message.text == "four"


def test_undo_and_redo_go_to_the_changed_messages_and_say_what_they_did(desk, page_of):
    page = page_of(list(map(Message, ["torn", "torn", "twice", "twice"], [SPAM, HAM, HAM, HAM])))
    view = turn_to(desk, page, "Duplicates")
    desk.click_row(view.table, 2)
    desk.press("S")
    title = desk.controller.history.undoText()
    for key, word in (("Ctrl+Z", "Undo"), ("Ctrl+Shift+Z", "Redo")):
        desk.click_row(view.table, 0)
        desk.press(key)
        assert view.reader.message.text == "twice"
        assert desk.window.status.currentMessage() == f"{word}: {title}"


def test_a_line_that_is_cut_short_ends_in_an_ellipsis_and_is_whole_in_its_tooltip(desk, view):
    label, at = view.summary, QPoint(2, 2)
    for text, tip in (("short", ""), ("<b>" * 300, f"<p>{'&lt;b&gt;' * 300}</p>")):
        label.setText(text)
        QApplication.sendEvent(label, QHelpEvent(QEvent.Type.ToolTip, at, label.mapToGlobal(at)))
        assert QToolTip.text() == tip
    QToolTip.hideText()
    cut = label.grab().toImage()
    label.setText(label.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, label.width()))
    assert label.text().endswith("…") and label.grab().toImage() == cut


@pytest.mark.parametrize("focus", ["table", "reader"])
def test_single_keys_read_label_and_undo(desk, page, focus):
    view = turn_to(desk, page, "Unlabelled")
    assert view.reader.message.text.startswith("Noon")
    desk.press("J", getattr(view, focus))
    assert view.reader.message.text.startswith("Again")
    desk.press("K")
    desk.press("H")
    assert view.reader.message.text.startswith("Again")
    desk.press("S")
    assert (listed(view), view.reader.message) == ([], None)
    assert view.rows.rows.labels[4:].tolist() == [HAM, SPAM]
    desk.press("Z")
    desk.press("Z")
    assert view.reader.message.text.startswith("Noon")


def test_letters_typed_into_the_search_label_nothing(desk, view):
    steps = desk.controller.history.index()
    desk.press("/", view.table)
    QTest.keyClicks(desk.window.focusWidget(), "cash -from:bob z")
    desk.press("Backspace")
    assert listed(view) == [1, 2]
    assert desk.controller.history.index() == steps
    desk.press("Esc")
    assert (view.search.text(), len(listed(view))) == ("", 6)
    assert view.table.hasFocus()


def test_filters_work_together(desk, view):
    filters, more = view.filters, view.filters.more
    desk.choose(filters.label, "Labelled ham")
    assert listed(view) == [0, 3]
    desk.choose(filters.label, "Unlabelled")
    desk.choose(filters.verdict, "Judged spam")
    assert listed(view) == [5]
    desk.click(view.show_all)

    desk.click(filters.show_more)
    desk.type(more.lowest, "50")
    assert listed(view) == [1, 2, 5]
    desk.choose(more.source, "Inbox")
    assert listed(view) == [5]
    desk.type(more.lowest, "0")
    desk.click(more.dated)
    assert listed(view) == [0, 3, 5]
    more.since.setDate(QDate(2026, 3, 3))
    desk.type(view.search, "claim")
    assert listed(view) == [5]
    desk.click(filters.show_more)
    assert listed(view) == [1, 2, 3, 5]


def test_a_verdict_can_contradict_an_imported_label_but_not_the_users_own(desk, view):
    desk.controller.set_threshold(0.2)
    desk.type(view.search, "from:bob")
    assert cells(view.table, VERDICT, LABEL, FROM) == [("spam", "ham", "Bob")]
    desk.press("H", view.table)
    assert cells(view.table, VERDICT) == ["ham (by you)"]
    assert view.reader.reasons.text().startswith("You labelled this message ham.")


def test_all_that_is_found_is_labelled_or_deleted_in_one_step(desk, view):
    before = view.rows.rows.labels.tolist()
    desk.type(view.search, "claim")
    assert view.found.text() == "All 4 found"
    with_all_found(desk, view, "Label as spam")
    assert cells(view.table, LABEL) == ["spam"] * 4
    with_all_found(desk, view, "Delete")
    assert view.rows.rows.present().tolist() == [0, 4]
    desk.press("Z", view.table)
    desk.press("Z")
    assert view.rows.rows.labels.tolist() == before


def test_a_search_becomes_rules_in_one_step(desk, view):
    def choose(dialog):
        desk.qtbot.waitUntil(lambda: dialog.choices.topLevelItemCount() > 0)
        assert cells(dialog.choices, *range(6)) == [
            ("sender, any of 2: a@win.example, b@win.example", "3", "2", "0", "1", "0"),
            ("the phrase “claim”", "3", "2", "1", "1", "0"),
            ("domain: win.example", "3", "2", "0", "1", "0"),
        ]
        QTest.mouseClick(find_button(dialog, "Always ham (against 2 labels)"), LEFT)

    desk.type(view.search, "claim from:win")
    before = cells(view.table, VERDICT)
    desk.answer(choose)
    with_all_found(desk, view, "Make a rule…")
    assert cells(view.table, VERDICT) == ["ham (by rule)"] * 3
    desk.press("Z", view.table)
    assert cells(view.table, VERDICT) == before


def test_a_comments_menu_offers_a_rule_on_its_author_with_what_it_matches(desk, page_of):
    rows = [("Ann", "nice", HAM), ("Bob", "buy", SPAM), ("ann", "buy now", UNLABELLED)]
    columns = ["Author", "Comment"]
    view = page_of([Message(r[1], r[2], columns=columns, cells=r[:2]) for r in rows]).training
    desk.context_menu(view.table)
    desk.qtbot.waitUntil(lambda: not desk.jobs.running)
    desk.pick("Always spam when Author is “Ann”\tmatches 2 (1 labelled ham)")
    assert cells(view.table, VERDICT) == ["spam (by rule)", "spam", "spam (by rule)"]


def test_a_rule_can_be_written_from_the_readers_menu(desk, view):
    def write(dialog):
        retype(dialog.value, "noon")
        with desk.qtbot.waitSignal(dialog.accepted):
            QTest.keyClick(dialog.value, Qt.Key.Key_Return)

    desk.context_menu(view.reader.text)
    desk.answer(write)
    desk.pick("Write a rule…")
    assert view.reader.reasons.text().startswith("A rule decides: Always ham with the phrase")


def test_nothing_that_a_search_has_not_found_is_listed_as_found(desk, view):
    desk.click_row(view.table, 0)
    desk.press("Del")
    desk.type(view.search, "claim")
    desk.press("Z", view.table)
    desk.controller.add_messages([Message("no match")])
    assert not view.found.isEnabled()
    desk.controller.add_messages([Message("a claim")])
    desk.settle()
    assert listed(view) == [1, 2, 3, 5, 7]


def test_a_cancelled_search_leaves_no_false_result(desk, view):
    view.search.setText("claim")
    view.search_now()
    desk.jobs.running[-1].cancel()
    assert (view.search.text(), view.found.text()) == ("", "All 6")


def test_an_export_holds_what_was_found_or_what_is_selected(desk, view, tmp_path):
    def exported(*answers):
        path = tmp_path / f"{len(answers)}.csv"
        desk.answer(*answers, path)
        desk.click(view.export)
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [row["text"].partition("\n")[2] for row in csv.DictReader(file)]

    desk.type(view.search, "cash")
    assert exported() == ["claim free cash", "claim your prize", "claim cash"]
    desk.click_row(view.table, 2, Qt.KeyboardModifier.ControlModifier)
    assert exported("The 2 selected") == ["claim free cash", "claim cash"]


def test_painting_scores_nothing_and_the_rows_in_view_are_scored_first(desk, view, monkeypatch):
    before = cells(view.table, SCORE)
    desk.controller.label(view.rows, view.model.ids[3:4], SPAM)
    view.rows.stop()
    with monkeypatch.context() as patch:
        patch.setattr(Model, "score", None)
        view.table.grab()
        assert cells(view.table, SCORE) == before
    desk.settle()
    assert view.rows.scores_lag
    ahead = cells(view.table, SCORE)
    view.rows.catch_up()
    desk.settle()
    assert before != ahead == cells(view.table, SCORE)


def test_a_list_painted_in_part_looks_as_if_painted_whole(desk, view):
    def on_screen():
        desk.settle()
        return desk.window.screen().grabWindow(desk.window.winId()).toImage()

    before = on_screen()
    desk.press("S", view.table)
    in_part = on_screen()
    view.table.viewport().repaint()
    assert before != in_part == on_screen()


def test_duplicates_are_grouped_settled_and_merged(desk, page_of):
    texts = ["twice", "torn", "alone", "twice", "torn"]
    page = page_of(list(map(Message, texts, [HAM, SPAM, SPAM, HAM, HAM])))
    assert entries(page)["Duplicates"].text(1) == "4"
    view = turn_to(desk, page, "Duplicates")
    assert cells(view.table, 3, 4) == [("1: conflict", "torn")] * 2 + [("2", "twice")] * 2

    desk.answer("Leave them")
    desk.click(view.merge_all)
    assert listed(view) == [1, 4]
    desk.press("Z", view.table)
    desk.click_row(view.table, 0)
    desk.press("S")
    assert cells(view.table, LABEL, 3)[:2] == [("spam", "1")] * 2
    desk.click(view.merge_all)
    assert (listed(view), view.rows.rows.present().tolist()) == ([], [0, 1, 2])
    assert list(desk.controller.model.learned.messages) == [1, 2]
    desk.press("Z", view.table)
    assert len(listed(view)) == 4


def test_new_results_start_at_the_message_being_read_or_else_at_the_top(desk, page_of):
    view = page_of([Message(f"{('even', 'odd')[n % 2]} {n}") for n in range(300)]).training
    desk.click_row(view.table, 250)
    desk.type(view.search, "odd")
    assert (view.current_id(), view.table.rowAt(0)) == (1, 0)
    desk.click_row(view.table, 100)
    desk.click(view.show_all)
    assert view.current_id() == 201
    assert view.table.viewport().rect().intersects(view.table.visualRect(view.table.currentIndex()))


def test_explain_takes_the_message_to_the_classify_pane(desk, page):
    desk.click_row(page.training.table, 1)
    desk.press("E")
    assert desk.window.classify.isVisible()
    assert desk.window.classify.message() == page.training.rows.message(1)
