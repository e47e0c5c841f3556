"""The window beside other programs that teach its file, and with files of earlier releases."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import nbdesk
from nbdesk import opening
from nbdesk.core.features.sets import NEWEST_SET
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Message, Provenance
from nbdesk.legacy.feature_sets import SET_1
from nbdesk.tasks.train import train
from tests.core.engine import SEVEN
from tests.models.files import forget, labels_in, learn, taught

TESTS = Path(__file__).parents[2]


@pytest.fixture
def path(desk, tmp_path):
    (tmp_path / "models").mkdir()
    desk.save_as(tmp_path / "models" / "model.nbdesk")
    return desk.document.path


def table(desk):
    return desk.controller.table.messages(desk.controller.table.rows.present())


def labels(desk):
    return {message.text: message.label for message in table(desk)}


def take_up(desk):
    desk.document.take_up_lessons()
    desk.settle()


def test_a_label_that_a_refit_sets_aside_is_not_said_to_be_relabelled(desk, path):
    with opening.for_writing(path).changing() as change:
        first = change.state.rows.at(ids := np.array([0]))
        change.set_rows(ids, first.with_label(UNLABELLED, Provenance.SET_ASIDE))
    take_up(desk)
    assert desk.window.status.currentMessage().endswith(": 1 set aside.")


def test_lessons_arrive_by_themselves_and_leave_unsaved_edits_and_undo_alone(desk, path):
    desk.controller.add_messages([Message("typed here", HAM)])
    learn(path, [taught("from a hook", SPAM), taught("low price pizza", SPAM)])
    forget(path, [Message("sports is healthy")])
    desk.qtbot.waitUntil(lambda: "from a hook" in labels(desk), timeout=60_000)
    assert "1 added, 1 relabelled, 1 removed" in desk.window.status.currentMessage()
    assert labels(desk) == labels_in(path) | {"typed here": HAM}
    desk.press("Ctrl+Z", desk.window.training.table)
    assert labels(desk) == labels_in(path)
    assert not desk.window.isWindowModified()
    assert desk.controller.model.held.of([Message("low price pizza")])[0] == SPAM


def test_save_keeps_a_lesson_that_the_window_has_not_seen_yet(desk, path):
    desk.controller.add_messages([Message("typed here", HAM)])
    learn(path, [taught("from a hook", SPAM)])
    desk.document.save(path)
    desk.settle()
    take_up(desk)
    assert labels_in(path).items() >= {"typed here": HAM, "from a hook": SPAM}.items()
    assert labels(desk) == labels_in(path)
    assert not desk.questions


def test_undo_takes_back_neither_a_lesson_nor_a_forgetting(desk, path):
    desk.controller.add_messages([Message(text, HAM) for text in ("one", "two", "three")])
    desk.press("Ctrl+S")
    desk.controller.delete_messages(np.array([8]))
    learn(path, [taught("one", SPAM)])
    forget(path, [Message("two")])
    take_up(desk)
    for _ in range(2):
        desk.click(desk.window.commands.undo)
        assert (labels(desk)["one"], labels(desk).get("two")) == (SPAM, None)
    assert "three" not in labels(desk)


def test_a_click_just_after_a_hooks_lesson_wins_and_undo_gives_the_lesson_back(desk, path):
    desk.click_row(desk.window.training.table, 6)
    learn(path, [taught("low price pizza", SPAM)])
    desk.press("Ctrl+Shift+H")
    take_up(desk)
    assert labels(desk)["low price pizza"] == labels_in(path)["low price pizza"] == HAM
    desk.press("Ctrl+Z")
    assert labels(desk)["low price pizza"] == labels_in(path)["low price pizza"] == SPAM


def test_discard_keeps_a_lesson_that_only_repeats_an_unsaved_edit(desk, path):
    desk.click_row(desk.window.training.table, 6)
    desk.press("Ctrl+Shift+J")
    desk.press("Ctrl+Shift+J")
    assert learn(path, [taught("low price pizza", SPAM)]).known == 1
    desk.answer("Discard changes")
    desk.press("Ctrl+Q")
    assert labels_in(path)["low price pizza"] == SPAM


def test_the_window_and_the_file_give_one_score_without_a_save(desk, path):
    desk.choose(desk.window.model.settings.method, "weighted")
    desk.click_row(desk.window.training.table, 6)
    desk.press("Ctrl+Shift+J")
    assert desk.controller.table.log_odds.tolist() == opening.load(path).score(table(desk)).tolist()


def test_an_undo_that_cannot_be_written_changes_nothing_and_can_be_tried_again(desk, path):
    desk.click_row(desk.window.training.table, 6)
    desk.press("Ctrl+Shift+J")
    path.chmod(0o444)
    desk.press("Ctrl+Z")
    assert "read-only" in desk.notices[0] and labels(desk)["low price pizza"] == SPAM
    path.chmod(0o600)
    desk.press("Ctrl+Z")
    assert labels(desk)["low price pizza"] == HAM and not desk.window.isWindowModified()


def test_no_text_stays_beside_the_file_once_its_row_is_deleted_and_saved(desk, path):
    learn(path, [taught("confidential zebra", HAM)])
    take_up(desk)
    desk.click_row(desk.window.training.table, 7)
    desk.press("Del")
    desk.press("Ctrl+S")
    assert not any(b"zebra" in each.read_bytes() for each in path.parent.iterdir())
    desk.press("Ctrl+Z")
    assert labels_in(path)["confidential zebra"] == HAM


@pytest.mark.parametrize("first_write", ["edit", "save", "lesson"])
def test_an_old_model_keeps_its_format_and_scores_until_it_is_written(desk, tmp_path, first_write):
    path = Path(shutil.copy(TESTS / "models" / "1-edited.nbdesk", tmp_path))
    desk.drop(desk.window.training, path)
    messages, released = table(desk), opening.load(path)
    assert desk.controller.model.learned.feature_set == SET_1
    np.testing.assert_allclose(desk.controller.table.log_odds, released.score(messages))
    assert opening.is_old(path)
    if first_write == "edit":
        desk.controller.add_messages([Message("one more", HAM)])
    elif first_write == "save":
        desk.press("Ctrl+S")
    else:
        nbdesk.learn(path, [("one more", "ham")])
    take_up(desk)
    model, fresh = desk.controller.model, train([table(desk)], desk.controller.settings)
    assert model.learned.feature_set == NEWEST_SET
    assert len(table(desk)) == len(messages) + (first_write != "save")
    np.testing.assert_allclose(model.score(messages), fresh.score(messages))


def test_unsaved_work_of_format_1_recovers_whole(desk, tmp_path):
    sample = TESTS / "legacy" / "unsaved-1"
    expected = json.loads((sample / "expected.json").read_text())
    shutil.copytree(sample, desk.documents.home / "work-released")
    desk.answer("Recover")
    desk.window.start()
    desk.settle()
    assert labels(desk) == dict(zip(expected["texts"], expected["labels"], strict=True))
    assert {message.provenance for message in table(desk)} == {Provenance.UNKNOWN}
    assert desk.controller.settings.threshold == 0.77
    assert desk.controller.teach(Message("low price pizza"), SPAM).tolist() == [5]
    desk.save_as(tmp_path / "model.nbdesk")
    assert labels_in(tmp_path / "model.nbdesk") == labels(desk)


def test_unsaved_work_of_format_2_recovers_into_its_file_beside_later_lessons(
    desk, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    path = shutil.copy(TESTS / "models" / "2-taught.nbdesk", tmp_path / "2-taught.nbdesk")
    shutil.copytree(TESTS / "legacy" / "unsaved-2", desk.documents.home / "work-released")
    learn(path, [taught("since the crash"), taught("low price pizza")])
    before = labels_in(path)
    desk.answer("Recover")
    desk.window.start()
    desk.settle()
    assert "2-taught.nbdesk" in desk.questions[0]
    desk.press("Ctrl+S")
    del before[SEVEN[1].text]
    assert labels_in(path) == before | {"typed before the crash": SPAM, SEVEN[3].text: SPAM}
    assert opening.load(path).settings.threshold == 0.77
    assert not (desk.documents.home / "work-released").exists()
