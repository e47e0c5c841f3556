"""What becomes of unsaved edits when others use, move or replace the same file."""

import sys
import threading

import numpy as np
import pytest

from nbdesk import opening
from nbdesk.control.document import model_writer
from nbdesk.control.document.documents import Documents
from nbdesk.control.jobs.runner import Jobs
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Details, Message
from nbdesk.core.settings import Settings
from nbdesk.tasks.learn import forget
from tests.control.inline_jobs import InlineJobs
from tests.core.engine import SEVEN
from tests.models.files import table_of, write_model

FIRST = np.array([0])


@pytest.fixture
def path(tmp_path):
    return write_model(tmp_path / "model", SEVEN, Settings("multinomial"))


@pytest.fixture
def window(qtbot, tmp_path, path):
    opened = []

    def open_one(jobs=InlineJobs):
        opened.append(documents := Documents(jobs(), tmp_path / "home"))
        documents.open(path)
        qtbot.waitUntil(lambda: documents.current.path == path, timeout=60_000)
        return documents

    yield open_one
    for documents in opened:
        documents.close()


def labels(path):
    return [message.label for message in table_of(path)]


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 0, 1), (0, 2, 1)])
def test_discarding_in_every_window_leaves_the_saved_model(window, path, order):
    before, windows = labels(path), [window() for _ in order]
    other = HAM if before[0] == SPAM else SPAM
    for documents, label, threshold in zip(
        windows, (other, UNLABELLED, other), (0.6, 0.7, 0.8), strict=True
    ):
        controller = documents.current.controller
        controller.label(controller.table, FIRST, label)
        controller.set_threshold(threshold)
    for at in order:
        windows[at].new()
    assert labels(path) == before and opening.load(path).settings.threshold == 0.5


def test_undo_does_not_bring_back_what_was_saved_as_deleted_and_then_forgotten(window, path):
    document = window().current
    document.controller.delete_messages(FIRST)
    document.save(path)
    forget(opening.model_file(path), SEVEN[:1])
    document.controller.history.undo()
    assert len(table_of(path)) == 6 and SEVEN[0].text.encode() not in path.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="An open file cannot be moved.")
def test_a_moved_file_stays_as_it_was_saved(window, path, tmp_path):
    documents = window()
    documents.current.controller.delete_messages(np.arange(5))
    (tmp_path / "elsewhere").mkdir()
    moved = path.rename(tmp_path / "elsewhere" / "renamed")
    documents.current.take_up_lessons()
    assert documents.current.path is None and len(table_of(moved)) == 7
    documents.current.save(path)
    assert len(table_of(path)) == 2


def test_unsaved_work_outlives_the_replacing_of_its_file(window, path, tmp_path):
    documents = window()
    documents.current.controller.add_messages([Message("typed", HAM)])
    write_model(path, SEVEN[:3], Settings("multinomial"))
    documents.current.take_up_lessons()
    assert documents.current.path is None and documents.current.modified
    documents.current.save(tmp_path / "kept")
    assert len(table_of(path)) == 3 and table_of(tmp_path / "kept")[7].text == "typed"


def test_a_reply_with_an_attachment_can_be_edited(window, path):
    controller = window().current.controller
    details = Details(attachments=("a.pdf",), replies_to=("x@example.org",))
    (row,) = controller.add_messages([Message("one", HAM, details=details)]).tolist()
    controller.edit_message(row, controller.table.message(row)._replace(text="two"))
    assert table_of(path)[-1].details == details


@pytest.fixture
def large(window, monkeypatch):
    """A window to which three rows are a large edit, and an event that lets threads write those."""
    documents, go, applied = window(Jobs), threading.Event(), model_writer._applied
    monkeypatch.setattr(model_writer, "_MOST_ROWS_AT_ONCE", 2)
    monkeypatch.setattr(model_writer, "_LONGEST_TABLE_AT_ONCE", 0)

    def held_back(*arguments):
        assert threading.current_thread() is threading.main_thread() or go.wait(60)
        return applied(*arguments)

    monkeypatch.setattr(model_writer, "_applied", held_back)
    yield documents, go
    go.set()


def test_a_large_edit_leaves_the_window_free_and_can_be_undone_before_it_ends(large, path, qtbot):
    (documents, go), before = large, labels(path)
    controller, seen = documents.current.controller, []
    controller.changed.connect(lambda: seen.append(controller.table.rows.labels.tolist()))
    controller.label(controller.table, np.arange(7), SPAM)
    documents.current.take_up_lessons()
    assert documents.current.modified and labels(path) == before
    controller.history.undo()
    go.set()
    qtbot.waitUntil(lambda: [SPAM] * 7 in seen and seen[-1] == before)
    assert labels(path) == before and not documents.current.modified
    controller.history.redo()
    qtbot.waitUntil(lambda: seen[-1] == labels(path) == [SPAM] * 7)


def test_what_follows_a_large_edit_waits_for_it(large, path):
    documents, go = large
    controller, taught = documents.current.controller, []
    controller.writer.taught.connect(lambda *counts: taught.append(counts))
    go.set()
    controller.label(controller.table, np.arange(7), SPAM)
    controller.label(controller.table, FIRST, HAM)
    controller.delete_messages(np.arange(4, 7))
    controller.set_threshold(0.6)
    controller.label(controller.table, np.arange(1, 4), UNLABELLED)
    documents.current.save(path)
    controller.history.setIndex(0)
    documents.new()
    assert labels(path) == [HAM, *[UNLABELLED] * 3] and not taught
    assert opening.load(path).settings.threshold == 0.6


def test_closing_discards_a_large_edit_that_is_under_way(large, path):
    (documents, go), before = large, labels(path)
    documents.current.controller.delete_messages(np.arange(7))
    go.set()
    documents.close()
    assert labels(path) == before


def test_a_large_edit_that_fails_says_so_and_can_be_tried_again(large, path, qtbot):
    (documents, go), before = large, labels(path)
    document = documents.current
    document.controller.delete_messages(np.arange(4))
    path.chmod(0o444)
    with qtbot.waitSignal(document.jobs.failed) as failure:
        go.set()
    assert "read-only" in str(failure.args[0])
    assert labels(path) == before and not document.modified
    path.chmod(0o644)
    document.controller.history.redo()
    qtbot.waitUntil(lambda: len(document.controller.table.rows.present()) == 3)
    assert labels(path) == before[4:]
