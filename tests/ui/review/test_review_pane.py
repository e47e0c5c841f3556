import numpy as np
import pytest
from PySide6.QtTest import QTest

from nbdesk.control.review import queue as review_queue
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Message, Provenance
from nbdesk.core.settings import Settings
from tests.core.engine import SEVEN, invented
from tests.models.files import write_model
from tests.ui.driver import cells


def review(desk, messages=None):
    if messages is not None:
        desk.documents.new()
        desk.controller.add_messages(messages)
        desk.settle()
    pane = desk.page("review")
    shown(pane.queue)
    return pane


def unlabelled(*texts):
    return [Message(text) for text in texts]


def shown(tab):
    """The queue's message, or what it says in place of one."""
    while tab.notice.text().startswith("Choosing"):
        QTest.qWait(5)
    return tab.reader.message.text if tab.reader.isVisible() else tab.notice.text()


def reopen(desk, folder):
    desk.save_as(folder / "reviewed.nbdesk")
    desk.documents.open(folder / "reviewed.nbdesk")
    desk.settle()


def labels(desk):
    return desk.controller.table.rows.labels.tolist()


def test_keys_alone_lead_from_no_labels_to_a_model_that_sorts_the_rest(desk):
    truth = {message.text: message.label for message in invented(70, 30)}
    tab = review(desk, unlabelled(*truth)).queue
    assert "Varied" in tab.hint.text()
    for _ in range(16):
        desk.press("S" if truth[shown(tab)] == SPAM else "H")
    assert tab.progress.advice.text().startswith("Go on.")
    assert "16 labelled here" in tab.progress.counts.text()
    assert np.mean(desk.controller.table.verdicts() == list(truth.values())) > 0.9


def test_the_least_sure_message_comes_first(desk):
    table = invented(20, 20) + unlabelled("win free cash prize", "win lunch", "home lunch mum")
    assert shown(review(desk, table).queue) == "win lunch"


@pytest.mark.parametrize("awaited", [0, 100])
def test_no_duplicate_of_a_labelled_or_skipped_message_is_offered(desk, monkeypatch, awaited):
    monkeypatch.setattr(review_queue, "_MOST_ROWS_TO_AWAIT", awaited)
    known = [Message("known", HAM), Message("KNOWN")] if awaited else []
    tab, offered = review(desk, known + unlabelled("a", "A ", "b", "b", "c", "C")).queue, []
    for key in "SKH":
        offered.append(shown(tab).strip().lower())
        desk.press(key)
    assert sorted(offered) == ["a", "b", "c"]
    assert shown(tab).startswith("Done.")
    desk.click(tab.revisit)
    assert shown(tab).strip().lower() == offered[1]


def test_undo_takes_back_labels_and_skips_in_turn_and_nothing_else(desk):
    tab, offered = review(desk, unlabelled("one", "two", "three")).queue, []
    for key in "SKH":
        offered.append(shown(tab))
        desk.press(key)
    desk.controller.set_threshold(0.9)
    for text in reversed(offered):
        desk.press("Z")
        assert shown(tab) == text
    assert labels(desk) == [UNLABELLED] * 3
    assert desk.controller.settings.threshold == 0.9
    assert not tab.undo.isEnabled()


def test_the_windows_own_undo_brings_the_message_back_and_deleting_it_moves_on(desk):
    tab = review(desk, unlabelled("one", "two")).queue
    first = shown(tab)
    desk.press("S")
    desk.press("Ctrl+Z")
    assert shown(tab) == first
    desk.page("desk")
    desk.click_row(desk.window.training.table, tab.queue.current)
    desk.press("Del")
    desk.page("review")
    assert {first, shown(tab)} == {"one", "two"}


def test_a_search_narrows_the_queue_and_its_letters_label_nothing(desk):
    tab = review(desk, unlabelled("lunch", "home", "win Cash", "train")).queue
    desk.type(tab.search, "cash")
    desk.press("Return")
    assert shown(tab) == "win Cash"
    desk.press("S")
    assert labels(desk) == [UNLABELLED, UNLABELLED, SPAM, UNLABELLED]
    assert "No more messages match" in shown(tab)
    desk.type(tab.search, "")
    assert shown(tab) in ("lunch", "home", "train")
    desk.keys("train\n")
    desk.press("Esc")
    assert (tab.search.text(), tab.queue.query) == ("", "")
    desk.keys("lun")
    desk.press("Esc")
    desk.press("H")
    assert labels(desk).count(HAM) == 1


def test_only_the_labelled_messages_of_a_batch_join_the_table(desk, tmp_path):
    path = tmp_path / "batch.csv"
    path.write_text("id,text\n1,low price pizza\n2,a secret sports offer\n3,play for today\n")
    desk.answer("Classify")
    desk.drop(desk.window.classify, path)
    desk.click(desk.window.pages.messages.batch.review)
    tab = desk.window.pages.review.queue
    text = shown(tab)
    desk.press("H")
    desk.press("K")
    joined = desk.controller.table.message(7)
    assert (joined.label, joined.text, joined.provenance) == (HAM, text, Provenance.QUEUE)
    assert shown(tab).startswith("Done.")
    desk.press("Z")
    desk.press("Z")
    assert shown(tab) == text
    assert len(desk.controller.table.rows.present()) == 7


def test_a_frozen_model_gives_the_reason(desk, tmp_path):
    path = tmp_path / "shared.nbdesk"
    write_model(path, SEVEN, Settings(), frozen=True)
    desk.documents.open(path)
    desk.settle()
    pane = review(desk)
    assert "shared without its messages" in pane.queue.notice.text()
    assert not pane.queue.spam.isEnabled()
    assert "shared without" in desk.tab(pane.tabs, pane.doubtful).table.placeholder


def test_doubtful_labels_are_kept_or_flipped_with_one_key(desk):
    table = invented(40, 40)
    wrong = {table[at].text: at for at in (3, 7, 50)}
    for at in wrong.values():
        table[at] = table[at]._replace(label=1 - table[at].label)
    pane, before = review(desk, table), [message.label for message in table]
    tab = desk.tab(pane.tabs, pane.doubtful)
    desk.settle()
    listed = cells(tab.table, 2)
    assert set(listed[:3]) == set(wrong)
    desk.press("F")
    desk.press("K")
    assert tab.reader.text.toPlainText() == listed[2]
    assert np.flatnonzero(np.not_equal(labels(desk), before)).tolist() == [wrong[listed[0]]]
    desk.press("Z")
    desk.press("Z")
    assert (labels(desk), cells(tab.table, 2)) == (before, listed)
    assert tab.reader.text.toPlainText() == listed[0]


def test_a_label_that_was_kept_stays_kept_after_reopening(desk, tmp_path):
    table = invented(40, 40)
    for at in (3, 50):
        table[at] = table[at]._replace(label=1 - table[at].label)
    pane = review(desk, table)
    tab = desk.tab(pane.tabs, pane.doubtful)
    desk.settle()
    kept, flipped = cells(tab.table, 2)[:2]
    desk.press("K")
    desk.press("F")
    reopen(desk, tmp_path)
    pane = review(desk)
    tab = desk.tab(pane.tabs, pane.doubtful)
    desk.settle()
    assert tab.model.decisions.ids().size == 0
    assert not {kept, flipped} & set(cells(tab.table, 2))
    assert (desk.controller.table.rows.provenance == Provenance.IMPORTED).all()
