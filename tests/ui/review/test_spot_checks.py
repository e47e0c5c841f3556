import random

import numpy as np
import pytest

from nbdesk.core.message import SPAM, UNLABELLED, Message, Provenance
from tests.core.engine import invented
from tests.ui.review.test_review_pane import reopen, review, shown
from tests.ui.transfers.answers import sort_into

TAUGHT = [m._replace(provenance=Provenance.QUEUE) for m in invented(20, 20, seed=1)]
TRUTH = {message.text: message.label for message in invented(120, 60, seed=2, crossing=0.1)}


@pytest.fixture
def tab(desk):
    desk.documents.new()
    desk.controller.set_method("multinomial")
    desk.controller.add_messages([*TAUGHT, *map(Message, TRUTH)])
    return review(desk).queue


def answer(desk, tab, times=1):
    for _ in range(times):
        desk.press("S" if TRUTH[shown(tab)] == SPAM else "H")


def test_every_third_message_is_a_spot_check_whose_verdict_is_hidden_and_recorded(desk, tab):
    answer(desk, tab, 2)
    assert tab.hint.text().startswith("Spot check")
    assert tab.reader.verdict.text() == ""
    row_id, check = tab.queue.current, tab.queue.check
    answer(desk, tab)
    assert tab.reader.verdict.text()
    assert desk.controller.settings.spot_checks == (check,)
    assert desk.controller.table.rows.provenance[row_id] == Provenance.SPOT_CHECK
    last = tab.progress.last_check.text()
    answer(desk, tab, 2)
    assert tab.queue.check
    desk.press("K")
    assert "The last spot check" in last == tab.progress.last_check.text()


@pytest.mark.parametrize("something_else", [False, True])
def test_undo_takes_the_record_back_and_hides_the_verdict_again(desk, tab, something_else):
    desk.click(tab.progress.only_checks)
    text, check = shown(tab), tab.queue.check
    answer(desk, tab)
    if something_else:
        desk.controller.set_threshold(0.9)
    desk.press("Z")
    assert (shown(tab), tab.reader.verdict.text()) == (text, "")
    assert desk.controller.settings.spot_checks == ()
    answer(desk, tab)
    assert desk.controller.settings.spot_checks == (check,)


def test_the_estimate_survives_reopening_and_is_the_same_in_evaluate(desk, tab, tmp_path):
    desk.click(tab.progress.only_checks)
    desk.press("K")
    answer(desk, tab, 9)
    assert "you have done 9" in tab.progress.pile.text.text()
    answer(desk, tab)
    estimate = tab.progress.pile.text.text()
    left = np.count_nonzero(desk.controller.table.rows.labels == UNLABELLED)
    assert estimate.startswith(f"Among the {left} unlabelled messages, by 10 spot checks:")
    reopen(desk, tmp_path)
    figures = desk.page("evaluate").figures
    assert figures.pile.text.text() == estimate
    desk.controller.set_method("bernoulli")
    desk.settle()
    assert "no longer count" in figures.pile.text.text()


def test_evaluate_leads_to_the_spot_checks_that_it_lacks(desk, tab):
    desk.click(desk.page("evaluate").figures.check)
    assert tab.isVisible()
    assert tab.hint.text().startswith("Spot check")


def test_a_batch_has_spot_checks_of_its_own(desk, tmp_path):
    desk.documents.new()
    desk.controller.set_method("multinomial")
    desk.controller.add_messages(TAUGHT)
    (tmp_path / "batch.csv").write_text("\n".join(["text", *TRUTH]))
    desk.answer("Classify")
    desk.drop(desk.window.classify, tmp_path / "batch.csv")
    tab = review(desk).queue
    desk.click(tab.progress.only_checks)
    answer(desk, tab, 10)
    figures = desk.page("evaluate").figures
    assert figures.pile.title.text() == "On the batch"
    assert f"Among the {len(TRUTH) - 10} unlabelled" in figures.pile.text.text()
    desk.answer("OK", tmp_path / "report.html")
    desk.menu(desk.window.commands.report)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert figures.pile.text.text().replace("\n", " ") in page


def test_you_can_stop_survives_a_new_threshold_and_reopening_and_leads_to_sort(desk, tmp_path):
    desk.documents.new()
    desk.controller.set_method("multinomial")
    taught = invented(60, 60, seed=1)
    random.Random(0).shuffle(taught)
    pile = [Message(each.text) for each in invented(40, 40, seed=2)]
    desk.controller.add_messages(
        [*(m._replace(provenance=Provenance.QUEUE) for m in taught), *pile]
    )
    advice = review(desk).queue.progress.advice.text()
    assert advice.endswith("you can stop.")
    desk.controller.set_threshold(0.9999)
    reopen(desk, tmp_path)
    progress = review(desk).queue.progress
    assert progress.advice.text() == advice
    desk.answer(sort_into(tmp_path / "out"))
    desk.click(progress.sort)
    assert (tmp_path / "out" / "spam.csv").exists()
