"""Crashes, faults and Cancel, with real worker processes where it matters."""

import multiprocessing
import os
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nbdesk import opening
from nbdesk.control.document import learner, model_writer
from nbdesk.control.jobs.runner import Jobs
from nbdesk.control.transfers import Transfers
from nbdesk.core.message import HAM, SPAM, Message
from nbdesk.mailbox import initial_training
from nbdesk.tasks.transfers import exporting
from nbdesk.ui.shell.app import error_dialogs
from tests.control import tasks
from tests.formats.helpers import INPUTS
from tests.models.files import labels_in
from tests.ui.driver import LEFT, cells, retype

CRASH = """if True:
    import os, sys
    from pathlib import Path
    from PySide6.QtWidgets import QApplication
    from nbdesk.control.document.documents import Documents
    from nbdesk.core.message import Message
    from tests.control.inline_jobs import InlineJobs

    application = QApplication()
    documents = Documents(InlineJobs(), Path(sys.argv[1]))
    if sys.argv[2:]:
        documents.open(Path(sys.argv[2]))
        application.processEvents()
    document = documents.current
    if not document.controller.frozen:
        document.controller.add_messages([Message("win cash", 1), Message("at home", 0)])
    document.controller.set_threshold(0.77)
    os._exit(9)
"""


def crash(tmp_path, *model):
    command = [sys.executable, "-c", CRASH, tmp_path / "home", *model]
    assert subprocess.run(command, cwd=Path(__file__).parents[3], timeout=60).returncode == 9


def start(desk, *answers):
    desk.answer(*answers)
    desk.window.start()
    desk.settle()


def workspaces(desk):
    return list(desk.documents.home.glob("work-*"))


def test_a_model_that_was_never_saved_is_offered_back_after_a_crash(open_desk, tmp_path):
    crash(tmp_path)
    desk = open_desk()
    if os.name == "posix":
        assert {stat.S_IMODE(path.stat().st_mode) for path in workspaces(desk)} == {0o700}
    start(desk, "Ask next time")
    assert "a new model" in desk.questions[0]
    start(desk, "Recover")
    assert cells(desk.window.training.table, 0, 2) == [("spam", "win cash"), ("ham", "at home")]
    assert desk.window.classify.threshold.value() == 77
    assert desk.verdict("win").startswith(("Spam", "Ham"))
    assert desk.window.isWindowModified()

    desk.save_as(tmp_path / "model.nbdesk")
    assert desk.document.workspace.unsaved_at is None
    desk.press("Ctrl+Q")
    assert workspaces(desk) == []


@pytest.mark.parametrize("name", ["1-edited.nbdesk", "1-frozen.nbdesk"])
def test_after_a_crash_the_file_has_every_edit(open_desk, tmp_path, name):
    path = tmp_path / name
    path.write_bytes((INPUTS.parent / "models" / name).read_bytes())
    before = opening.load(path)
    crash(tmp_path, path)
    desk = open_desk()
    start(desk)
    assert len(workspaces(desk)) == 1
    after = opening.load(path)
    assert after.settings.threshold == 0.77
    assert (after.learned.messages - before.learned.messages == ("frozen" not in name)).all()


def test_discarded_work_is_erased_and_a_running_windows_is_left_alone(open_desk, tmp_path):
    crash(tmp_path)
    first = open_desk()
    first.controller.add_messages([Message("mine", HAM)])
    first.qtbot.waitUntil(lambda: first.document.workspace.unsaved_at is not None)
    second = open_desk()
    start(second, "Discard")
    assert set(workspaces(second)) == {desk.document.workspace.folder for desk in (first, second)}


def test_work_can_be_saved_after_a_worker_dies(open_desk, monkeypatch, tmp_path):
    desk = open_desk(Jobs())
    monkeypatch.setattr(learner, "catch_up", tasks.die)
    desk.controller.add_messages([Message("one more", SPAM)])
    desk.choose(desk.window.model.settings.method, "weighted")
    assert "stopped unexpectedly" in desk.notices[0]
    assert "weights" in desk.window.pages.behind.text.text()
    desk.save_as(tmp_path / "model.nbdesk")
    saved = opening.model_file(tmp_path / "model.nbdesk").current()
    assert (saved.model.learned.messages.sum(), saved.weights_lag) == (8, True)
    desk.press("Ctrl+Q")
    assert not multiprocessing.active_children()


def test_an_unexpected_exception_gives_a_dialog_and_a_log_without_text(
    desk, monkeypatch, caplog, tmp_path
):
    monkeypatch.setattr(sys, "excepthook", error_dialogs(desk.window, tmp_path / "log"))
    monkeypatch.setattr(desk.controller, "add_messages", lambda new: int(new[0].text))
    desk.click(desk.window.classify.add_ham)
    assert "ValueError" in desk.notices[0]
    assert "ValueError" in caplog.text
    assert "today is secret" not in caplog.text + desk.notices[0]
    desk.save_as(tmp_path / "model.nbdesk")
    assert opening.load(tmp_path / "model.nbdesk").ready


@pytest.mark.parametrize(
    ("module", "task", "title"),
    [
        (initial_training, "import_messages", "Reading"),
        (model_writer, "copy_in", "Adding"),
        (learner, "catch_up", "Counting"),
    ],
)
def test_cancel_at_any_stage_of_an_import_leaves_the_model_as_it_was(
    open_desk, monkeypatch, tmp_path, module, task, title
):
    desk = open_desk(Jobs())
    desk.controller.add_messages([Message("one more", SPAM)])
    desk.settle()
    verdict, status = desk.verdict(), desk.window.status
    (tmp_path / "many.csv").write_text("text,label\n" + "secret today,ham\n" * 600)
    monkeypatch.setattr(
        module, task, tasks.wait_unless_fitting if module is learner else tasks.wait
    )

    def cancel_when_offered():
        if status.cancel.isVisible() and title in status.title.text() and status.progress.value():
            QTest.mouseClick(status.cancel, LEFT)

    desk.every_moment(cancel_when_offered)
    desk.import_(tmp_path / "many.csv", *["Keep tutorial"] * (module is not initial_training))
    assert desk.window.training.summary.text() == "4 spam, 4 ham"
    assert desk.verdict() == verdict


def test_an_edit_during_an_import_or_a_save_is_kept(desk, tmp_path):
    desk.press("Ctrl+N")
    desk.jobs.changed.connect(
        lambda: desk.controller.add_messages([Message("typed meanwhile", HAM)]),
        Qt.ConnectionType.SingleShotConnection,
    )
    desk.import_(INPUTS / "line-breaks.csv")
    assert desk.window.training.summary.text() == "1 spam, 2 ham"

    desk.document.save(tmp_path / "model.nbdesk")
    desk.controller.add_messages([Message("during the save", SPAM)])
    desk.settle()
    assert "during the save" in labels_in(tmp_path / "model.nbdesk")


def test_an_export_is_not_stopped_unasked_and_leaves_nothing_half_written(
    open_desk, monkeypatch, tmp_path
):
    desk, out = open_desk(Jobs()), tmp_path / "out"
    out.mkdir()
    monkeypatch.setattr(exporting, "export_table", tasks.write_forever)
    Transfers(desk.document).export_table(out / "table.csv", pytest.fail)
    desk.qtbot.waitUntil(lambda: any(out.iterdir()), timeout=60_000)
    desk.answer("Stay, and let it finish")
    desk.window.commands.new.trigger()
    desk.answer(lambda box: QTest.keyClick(box, Qt.Key.Key_Escape), lambda box: box.close())
    for _ in range(2):
        desk.window.commands.new.trigger()
    assert desk.document.writing
    desk.answer("Stop it")
    desk.press("Ctrl+Q")
    assert desk.questions == ["“Exporting” has not finished."] * 4
    assert list(out.iterdir()) == []


@pytest.mark.parametrize("begun", ["edit", "import"])
def test_a_dialog_that_outlives_its_model_changes_nothing_in_the_next(desk, tmp_path, begun):
    desk.save_as(tmp_path / "model.nbdesk")
    before = cells(desk.window.training.table, 0, 2)

    def accept_once_another_model_is_open(dialog):
        desk.documents.open(tmp_path / "model.nbdesk")
        with desk.qtbot.waitSignal(desk.documents.replaced):
            pass
        if begun == "edit":
            retype(dialog.text, "meant for the model before")
        dialog.accept()

    desk.answer(accept_once_another_model_is_open)
    if begun == "edit":
        desk.click_row(desk.window.training.table, 0)
        desk.press("Ctrl+E")
    else:
        desk.drop(desk.window.training, INPUTS / "line-breaks.csv")
    assert "open before" in desk.notices[0]
    assert cells(desk.window.training.table, 0, 2) == before
    assert not desk.window.isWindowModified()


@pytest.mark.parametrize("how", ["cancel", "kill"])
def test_a_count_that_is_stopped_is_shown_and_can_be_mended(open_desk, monkeypatch, how):
    desk = open_desk(Jobs())
    with monkeypatch.context() as patch:
        patch.setattr(learner, "catch_up", tasks.wait)
        desk.controller.add_messages([Message(f"number {n}", HAM) for n in range(300)])
        desk.controller.add_messages([Message("typed meanwhile", SPAM)])
    counting = next(job for job in desk.jobs.running if "Counting" in job.title)
    counting.cancel() if how == "cancel" else counting.worker.process.kill()
    desk.settle()
    bar = desk.window.pages.behind
    assert "does not match 301 rows" in bar.text.text()
    desk.click(bar.mend)
    assert desk.controller.model.learned.messages.sum() == 308
    assert not bar.isVisible()


def test_a_recovery_that_is_cancelled_is_offered_again(open_desk, tmp_path):
    crash(tmp_path)
    desk = open_desk()
    desk.answer("Recover")
    desk.window.start()
    next(job for job in desk.jobs.running if job.title == "Recovering").cancel()
    assert desk.document.example
    start(desk, "Recover")
    assert desk.controller.model.learned.messages.tolist() == [1, 1]


def test_an_open_that_a_save_overtakes_shows_what_was_saved(desk, tmp_path, monkeypatch):
    path, held_back = tmp_path / "model.nbdesk", []
    desk.save_as(path)
    desk.controller.add_messages([Message("one more", SPAM)])
    with monkeypatch.context() as patch:
        patch.setattr(desk.jobs, "_reported", SimpleNamespace(emit=lambda *r: held_back.append(r)))
        desk.documents.open(path)
    with desk.qtbot.waitSignal(desk.window.prompts.noted):
        desk.window.commands.save.trigger()
    with desk.qtbot.waitSignal(desk.documents.replaced):
        desk.jobs._reported.emit(*held_back[0])
    assert desk.controller.table.rows.size == 8
