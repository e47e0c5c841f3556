"""Long work away from the event loop. Call all of this from the window's thread only.

Python code in a thread would fight the window for the interpreter, so a task runs in a worker
process, and cancelling it ends the process. Threads are for work that numpy or SQLite does.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from nbdesk.control.jobs import worker
from nbdesk.control.jobs.worker import DONE, FAILED, PROGRESS, Crash
from nbdesk.core.errors import NbdeskError
from nbdesk.core.launching import safe_path
from nbdesk.core.progress import silent

_log = logging.getLogger(__name__)
# A worker that has done more than this holds on to too much memory to be kept.
_LONGEST_BRIEF_JOB_S = 3
MOST_WORKERS = 4
"""Each may hold a model and a sample of the table, so their number bounds the memory."""

_MOST_IDLE = 2
_GRACE_S = 1
_NICENESS = 10


class Worker:
    """One worker process, and the pipe to it."""

    def __init__(self) -> None:
        # The first window does not wait for this import.
        import multiprocessing

        context = multiprocessing.get_context("spawn")
        self.connection, far_end = context.Pipe()
        self.process = context.Process(target=worker.serve, args=(far_end,), daemon=True)
        with safe_path():
            self.process.start()
        far_end.close()
        if sys.platform != "win32" and self.process.pid:
            # From here, so that even the worker's start gives way to the window.
            with suppress(OSError):
                ours = os.getpriority(os.PRIO_PROCESS, 0)
                os.setpriority(os.PRIO_PROCESS, self.process.pid, ours + _NICENESS)


class Pool:
    """The worker processes. They outlive a document, since starting one takes a while."""

    def __init__(self) -> None:
        self._all: list[Worker] = []
        self._idle: list[Worker] = []

    def take(self) -> Worker:
        self._all = [each for each in self._all if each.process.is_alive()]
        self._idle = [each for each in self._idle if each in self._all]
        if self._idle:
            return self._idle.pop()
        self._all.append(Worker())
        return self._all[-1]

    def give_back(self, used: Worker, *, fit_for_more: bool) -> None:
        if fit_for_more and len(self._idle) < _MOST_IDLE:
            self._idle.append(used)
        else:
            used.process.kill()

    def close(self) -> None:
        """End every worker, and wait for that."""
        for each in self._all:
            each.process.terminate()
        for each in self._all:
            each.process.join(_GRACE_S)
            each.process.kill()
            each.process.join()
        self._all, self._idle = [], []


class Job:
    """A task under way. Exactly one of `done`, `failed` and `cancelled` is called in the end."""

    def __init__(
        self,
        jobs: "Jobs",
        title: str,
        done: Callable[[Any], object],
        failed: Callable[[NbdeskError], object],
        cancelled: Callable[[], object] | None,
    ) -> None:
        self._jobs = jobs
        self.title = title
        """A job with a title is shown to the user, with its progress and a Cancel button."""
        self.routine = False
        """It started by itself, so any job that the user asked for is shown before it."""
        self.writes = False
        """It writes a file for the user, which would be lost if the job were stopped."""
        self.began = time.monotonic()
        self.fraction = 0.0
        self.done, self.failed, self.cancelled = done, failed, cancelled
        self.worker: Worker | None = None
        self.outcome: SimpleQueue[tuple[int, object]] = SimpleQueue()

    @property
    def running(self) -> bool:
        return self in self._jobs.running

    def cancel(self) -> None:
        """Does nothing once the job has ended."""
        self._jobs.cancel(self)

    def wait(self) -> None:
        """Block until a job in a thread has ended, and make its callback now."""
        if self.running:
            self._jobs.hear(self, *self.outcome.get())


class Jobs(QObject):
    """The jobs of one document."""

    changed = Signal()
    """A job began, advanced or ended."""
    failed = Signal(object)
    """The NbdeskError of a job that has no `failed` of its own."""
    _reported = Signal(object, int, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        """Those that wait for a worker included."""
        self._waiting: dict[Job, tuple[Callable[..., Any], tuple[object, ...]]] = {}
        self._pool = Pool()
        self._retired = False
        self._threads: list[threading.Thread] = []
        self._reported.connect(self.hear, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        task: Callable[..., Any],
        *arguments: object,
        done: Callable[[Any], object],
        failed: Callable[[NbdeskError], object] | None = None,
        cancelled: Callable[[], object] | None = None,
        title: str = "",
        in_thread: bool = False,
    ) -> Job:
        """Run `task(progress, *arguments)`, a function of a module that imports no Qt.

        The callbacks come later, from the event loop, never from within this call.
        """
        job = Job(self, title, done, failed or self.failed.emit, cancelled)
        if self._retired:
            return job
        self.running.append(job)
        if in_thread or self._has_room():
            self._launch(job, task, arguments, in_thread)
        else:
            self._waiting[job] = task, arguments
        self.changed.emit()
        return job

    def cancel(self, job: Job) -> None:
        if job.running:
            self.running.remove(job)
            if job.worker:
                job.worker.process.terminate()
            self._waiting.pop(job, None)
            self._launch_next()
            if job.cancelled:
                job.cancelled()
            self.changed.emit()

    def successor(self) -> "Jobs":
        """The jobs of the next document, which take the workers over. These are retired."""
        self._retire()
        jobs = type(self)()
        jobs._pool, jobs._threads = self._pool, self._threads
        return jobs

    def close(self) -> None:
        """End every job, without its callbacks, and every worker."""
        self._retire()
        self._pool.close()
        for thread in self._threads:
            thread.join()

    def _retire(self) -> None:
        """No callback is made after this, and no job starts."""
        for job in self.running:
            if job.worker:
                job.worker.process.terminate()
        self.running, self._waiting, self._retired = [], {}, True

    def _has_room(self) -> bool:
        return sum(job.worker is not None for job in self.running) < MOST_WORKERS

    def _launch_next(self) -> None:
        """What the user asked for goes before routine work."""
        if self._waiting and self._has_room():
            job = min(self._waiting, key=lambda each: each.routine)
            job.began = time.monotonic()
            self._launch(job, *self._waiting.pop(job), in_thread=False)

    def _launch(
        self, job: Job, task: Callable[..., Any], arguments: tuple[object, ...], in_thread: bool
    ) -> None:
        report = partial(self._report, job)

        def converse(helper: Worker) -> None:
            with suppress(EOFError, OSError):
                worker.send(helper.connection, (task, arguments))
                while (heard := worker.receive(helper.connection))[0] == PROGRESS:
                    report(*heard)
                report(*heard)
                return
            raise Crash("A worker process died.")

        def run() -> None:
            if job.worker is None:
                report(*worker.attempt(task, silent, *arguments))
            elif (outcome := worker.attempt(converse, job.worker))[0] != DONE:
                report(*outcome)

        if not in_thread:
            try:
                job.worker = self._pool.take()
            except OSError as error:
                report(FAILED, NbdeskError(f"Cannot start background work: {error.strerror}."))
                return
        self._threads[:] = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(threading.Thread(target=run, daemon=True))
        self._threads[-1].start()

    def _report(self, job: Job, kind: int, value: object) -> None:
        if job.worker is None:
            job.outcome.put((kind, value))
        # A retired document's objects may be gone by now.
        with suppress(RuntimeError):
            self._reported.emit(job, kind, value)

    def hear(self, job: Job, kind: int, value: Any) -> None:
        """Take a job's progress or its end, unless it has ended or been cancelled already."""
        if not job.running:
            return
        try:
            if kind == PROGRESS:
                job.fraction = value
                return
            self.running.remove(job)
            brief = time.monotonic() - job.began < _LONGEST_BRIEF_JOB_S
            if job.worker:
                self._pool.give_back(job.worker, fit_for_more=kind == DONE and brief)
                self._launch_next()
            if isinstance(value, Crash):
                _log.error("A job failed:\n%s", value.args[0])
            (job.done if kind == DONE else job.failed)(value)
        finally:
            self.changed.emit()
