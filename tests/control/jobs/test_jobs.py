import multiprocessing
import os
import subprocess
import sys

import numpy as np
import pytest

from nbdesk.control.jobs import runner
from nbdesk.control.jobs.latest import Latest
from nbdesk.control.jobs.worker import Crash
from tests.control import tasks
from tests.control.inline_jobs import InlineJobs


def outcome(qtbot, jobs, task, *arguments):
    results = []
    jobs.start(task, *arguments, done=results.append, failed=results.append)
    assert not results
    qtbot.waitUntil(lambda: bool(results), timeout=60_000)
    return results[0]


def test_a_task_runs_in_another_process_which_is_used_again(qtbot, jobs):
    arrays = [np.arange(500_000), np.zeros(0), np.ones((3, 4)).T, np.arange(9)[::2]]
    pid, echoed = outcome(qtbot, jobs, tasks.echo, arrays)
    assert pid != os.getpid()
    assert all(map(np.array_equal, arrays, echoed))
    assert outcome(qtbot, jobs, tasks.echo, "again") == (pid, "again")


def test_cancel_ends_the_process_at_once(qtbot, jobs):
    heard = []
    job = jobs.start(tasks.wait, done=heard.append, cancelled=lambda: heard.append("cancelled"))
    qtbot.waitUntil(lambda: job.fraction == 0.5, timeout=60_000)
    job.cancel()
    assert heard == ["cancelled"]
    qtbot.waitUntil(lambda: not multiprocessing.active_children())


def test_jobs_beyond_the_cap_wait_and_the_users_go_first(qtbot, jobs, monkeypatch):
    monkeypatch.setattr(runner, "MOST_WORKERS", 1)
    heard = []
    first = jobs.start(tasks.wait, done=heard.append)
    jobs.start(tasks.echo, "routine", done=heard.append).routine = True
    jobs.start(tasks.echo, "asked for", done=heard.append)
    assert len(multiprocessing.active_children()) == 1
    first.cancel()
    qtbot.waitUntil(lambda: not jobs.running, timeout=60_000)
    assert [text for _, text in heard] == ["asked for", "routine"]


def test_only_the_latest_request_is_answered_and_none_of_a_retired_documents(qtbot):
    jobs, heard = InlineJobs(), []
    latest = Latest(jobs)
    for number in range(3):
        latest.start(tasks.echo, number, done=heard.append, cancelled=pytest.fail)
    qtbot.waitUntil(lambda: not latest.running)
    latest.start(tasks.echo, "late", done=heard.append)
    jobs.successor()
    assert not jobs.start(tasks.echo, "later", done=heard.append).running
    qtbot.wait(10)
    assert [value for _, value in heard] == [2]


def test_a_refusal_arrives_as_it_was_raised(qtbot, jobs):
    assert str(outcome(qtbot, jobs, tasks.refuse)) == "No."


@pytest.mark.parametrize(("task", "logged"), [(tasks.stumble, "ValueError"), (tasks.die, "died")])
def test_a_fault_is_logged_without_message_text(qtbot, jobs, caplog, task, logged):
    error = outcome(qtbot, jobs, task, "my private " + "message")
    assert isinstance(error, Crash)
    assert logged in caplog.text
    assert "private message" not in caplog.text + str(error)
    assert outcome(qtbot, jobs, tasks.echo, 1)[1] == 1


def test_no_worker_outlives_a_window_that_is_killed():
    program = """if True:
        import os, time
        from PySide6.QtCore import QCoreApplication
        from nbdesk.control.jobs.runner import Jobs
        from tests.control import tasks
        application, jobs = QCoreApplication(), Jobs()
        job = jobs.start(tasks.wait, done=print)
        while not job.fraction:
            application.processEvents()
            time.sleep(0.01)
        print("working", flush=True)
        os._exit(1)
    """
    # The worker inherits the pipe, so reading to its end waits for the worker too.
    ended = subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE, timeout=60)
    assert ended.stdout.strip() == b"working"


def test_a_worker_takes_no_code_from_the_current_folder(qtbot, tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    jobs = runner.Jobs()
    try:
        assert outcome(qtbot, jobs, callable) is True
    finally:
        jobs.close()
