"""Whatever the user does and whatever befalls the jobs, the window's table and the file's are what
they should be, and their model equals a fresh training. Only `check` waits for anything."""

import random
import time
from collections import Counter
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from PySide6.QtTest import QTest

from nbdesk import opening
from nbdesk.control.document import learner, model_writer, scored_rows
from nbdesk.control.document.documents import Documents
from nbdesk.control.document.vocabulary_editor import VocabularyEditor
from nbdesk.control.jobs.runner import MOST_WORKERS, Jobs
from nbdesk.core.features.keys import Kind, spelled_keys
from nbdesk.core.identity import identity
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Message, Provenance
from nbdesk.core.settings import METHODS, Settings
from nbdesk.store import rows
from nbdesk.tasks.train import train
from tests.control import tasks
from tests.control.document.peer import is_behind
from tests.control.inline_jobs import InlineJobs
from tests.models.files import table_of, write_model

WORDS = ["free", "win", "lunch", "Café", "免费", "£100", "today!"]
PROBES = [Message(" ".join(WORDS[at:]), fields={"hour": "5"}) for at in range(len(WORDS))]
LABELS = [SPAM, HAM, SPAM, HAM, UNLABELLED]


def tally(messages):
    return Counter((identity(m), m.label, m.provenance, m.confirmed) for m in messages)


class Run:
    """`table` is the expected message at each id, and `steps` are the expected undo steps."""

    def __init__(self, jobs, folder, seed):
        self.random, self.numbers, self.errors = random.Random(seed), count(), []
        self.path = write_model(folder / "model.nbdesk", [], Settings())
        self.saved = Counter()
        self.documents = Documents(jobs, folder / "home")
        self.documents.replaced.connect(self.follow)
        self.document = None
        self.open()
        while self.document is None:
            QTest.qWait(2)

    def follow(self):
        """Opening has discarded all that was not saved."""
        self.document = self.documents.current
        self.jobs, self.controller = self.document.jobs, self.document.controller
        self.jobs.failed.connect(self.errors.append)
        self.controller.refresh()
        self.table, self.steps, self.at = self.shown(), [], 0
        assert tally(self.table.values()) == self.saved

    def shown(self):
        ids = self.controller.table.rows.present()
        return dict(zip(ids.tolist(), self.controller.table.messages(ids), strict=True))

    def expect(self, changes):
        """A step was made, if the history says so, which gave these messages to these ids."""
        before = {at: self.table.get(at) for at in changes}
        if self.controller.history.index() == self.at:
            assert before == changes
            return
        self.steps[self.at :] = [(before, changes)]
        self.follow_history()

    def follow_history(self):
        while (index := self.controller.history.index()) != self.at:
            before, after = self.steps[self.at - (index < self.at)]
            self.table |= before if index < self.at else after
            self.table = {at: message for at, message in self.table.items() if message}
            self.at += 1 if index > self.at else -1

    def message(self):
        words = [*self.random.choices(WORDS, k=3), f"n{next(self.numbers)}"]
        fields = self.random.choice([{}, {"hour": "5"}, {"hour": "6"}])
        return Message(" ".join(words), self.random.choice(LABELS), fields)

    def some_ids(self, most):
        ids = sorted(self.table)
        return self.random.sample(ids, min(len(ids), self.random.randint(1, most)))

    def relabelled(self, ids, label, provenance):
        def new(old):
            if old.label != label:
                return old._replace(label=label, provenance=provenance, confirmed=False)
            return old._replace(confirmed=old.confirmed or label != UNLABELLED)

        return {at: new(self.table[at]) for at in ids}

    def add(self):
        new = [self.message() for _ in range(self.random.randint(1, 5))]
        new += [self.table[at] for at in self.some_ids(1)]
        self.expect(dict(zip(self.controller.add_messages(new).tolist(), new, strict=True)))

    def import_(self):
        new, controller = [self.message() for _ in range(8)], self.controller

        def added(ids):
            self.expect(dict(zip(ids.tolist(), new, strict=True)))

        def read(rows):
            ids, settings = controller.table.rows.size + np.arange(8), controller.settings
            controller.change_rows("Import", ids, rows, settings.with_fields(["hour"]), added)

        segment = self.document.workspace.new_segment()
        self.jobs.start(tasks.stage, controller.store, segment, new, done=read, title="Reading")

    def edit(self):
        for at in self.some_ids(1):
            new = self.table[at]._replace(text=self.message().text)
            self.controller.edit_message(at, new)
            self.expect({at: new})

    def relabel(self):
        ids, label = self.some_ids(8), self.random.choice(LABELS)
        provenance = self.random.choice([Provenance.TYPED, Provenance.QUEUE])
        self.controller.label(self.controller.table, np.array(ids, int), label, provenance)
        self.expect(self.relabelled(ids, label, provenance))

    def teach(self):
        for at in self.some_ids(1):
            message, label = self.table[at], self.random.choice([SPAM, HAM])
            ids = [at for at, m in self.table.items() if identity(m) == identity(message)]
            is_exercise = self.controller.model.is_exercise
            self.controller.teach(message, label)
            if is_exercise and all(self.table[each].label == label for each in ids):
                ids = []
            provenance = Provenance.TYPED if is_exercise else Provenance.CORRECTION
            self.expect(self.relabelled(ids, label, provenance))

    def delete(self):
        ids = self.some_ids(6)
        self.controller.delete_messages(np.array(ids, int))
        self.expect(dict.fromkeys(ids))

    def change_settings(self):
        values = {"method": self.random.choice(METHODS), "min_count": self.random.randint(1, 2)}
        self.controller.change_settings("Change", replace(self.controller.settings, **values))
        self.expect({})

    def exclude_a_word(self):
        word = self.random.choice(["free", "lunch"])
        editor = VocabularyEditor(self.controller, self.controller)
        editor.exclude({int(spelled_keys(Kind.WORD, [word])[0]): word})
        self.expect({})

    def undo(self):
        self.move(self.controller.history.undo)

    def redo(self):
        self.move(self.controller.history.redo)

    def move(self, through_history):
        for _ in range(self.random.randint(1, 3)):
            through_history()
            self.follow_history()

    def save(self):
        self.document.save(self.path)
        self.saved = tally(self.table.values())

    def open(self):
        self.documents.open(self.path)

    def cancel(self):
        if jobs := [job for job in self.jobs.running if job.title]:
            self.random.choice(jobs).cancel()
            self.follow_history()

    def kill(self):
        if workers := [job.worker for job in self.jobs.running if job.worker]:
            self.random.choice(workers).process.kill()

    def pause(self):
        QTest.qWait(self.random.choice([0, 5, 30]))

    def is_busy(self):
        self.document.take_up_lessons()
        controller = self.controller
        if not self.jobs.running and is_behind(controller):
            controller.catch_up()
        return self.jobs.running or controller.learner.weights_lag or controller.table.scores_lag

    def check(self):
        deadline = time.monotonic() + 120
        while self.is_busy():
            assert time.monotonic() < deadline
            QTest.qWait(2)
        table, settings = list(self.shown().values()), self.controller.settings
        fresh = train([table], settings)
        for model in (self.controller.model, opening.load(self.path)):
            assert model.settings == settings
            assert model.learned.messages.tolist() == fresh.learned.messages.tolist()
            if fresh.ready:
                np.testing.assert_allclose(model.score(PROBES), fresh.score(PROBES), atol=1e-4)
        if fresh.ready:
            scores = self.controller.table.log_odds[self.controller.table.rows.present()]
            np.testing.assert_allclose(scores, fresh.score(table), atol=1e-4)

    def step(self):
        changes = self.add, self.import_, self.edit, self.relabel, self.teach, self.delete
        others = self.change_settings, self.exclude_a_word, self.redo, self.open, self.check
        often = self.undo, self.save, self.cancel, self.kill, self.pause
        self.random.choice([*changes, *others, *often, *often])()
        assert self.shown() == self.table
        assert table_of(self.path) == [message for _, message in sorted(self.table.items())]
        assert sum(job.worker is not None for job in self.jobs.running) <= MOST_WORKERS


@pytest.mark.parametrize(
    ("jobs", "seed", "steps"), [*((InlineJobs, seed, 200) for seed in range(3)), (Jobs, 3, 120)]
)
def test_any_run(qtbot, monkeypatch, tmp_path, caplog, jobs, seed, steps):
    # Small limits send some changes to jobs, and short pauses keep the test quick.
    monkeypatch.setattr(learner, "_MOST_ROWS_AT_ONCE", 4)
    monkeypatch.setattr(model_writer, "_MOST_COPIED_AT_ONCE", 7)
    monkeypatch.setattr(learner, "_PAUSE_BEFORE_FITTING_MS", 0)
    monkeypatch.setattr(scored_rows, "_PAUSE_BEFORE_SCORING_MS", 0)
    if jobs is InlineJobs:
        monkeypatch.setattr(rows, "_BLOCK", 5)
    run = Run(jobs(), tmp_path, seed)
    try:
        for _ in range(steps):
            run.step()
        run.check()
    finally:
        run.documents.close()
    expected = ("stopped unexpectedly", "not opened")
    assert [error for error in run.errors if not any(map(str(error).count, expected))] == []
    assert all("worker process died" in record.getMessage() for record in caplog.records)
