"""An edit gets its turn at the model file while long work uses it too."""

import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace

import numpy as np
import pytest

from nbdesk.core.message import HAM, SPAM, Message
from nbdesk.core.progress import silent
from nbdesk.core.settings import Settings
from nbdesk.store import database, messages
from nbdesk.store.database import Database
from nbdesk.store.model_file import ModelFile
from nbdesk.store.rows import DELETED, Rows
from nbdesk.tasks import edits
from nbdesk.tasks.edits import Delta, Editor, copy_in, finish
from tests.models.files import write_model

EDIT = """if True:
    import sys
    from pathlib import Path
    from nbdesk.store import database, model_file
    database._BUSY_TIMEOUT_S = 20
    model, dropped = map(Path, sys.argv[1:])
    print(flush=True)
    with model_file.ModelFile(database.Database(model)).changing(None, dropped) as change:
        change.set_header(changes=change.state.header.changes + 1)
"""


@pytest.fixture
def editor(tmp_path):
    table = [Message("prize", SPAM), Message("lunch", HAM), Message("tea", HAM)]
    file = ModelFile(Database(write_model(tmp_path / "model.nbdesk", table, Settings())))
    return Editor(file, file.store(file.header(), tmp_path))


def sizes_at_pauses(monkeypatch, path, table):
    """The rows of a table that another program counts, each time it is given a turn."""
    sizes = []

    def take_turn(_):
        with closing(sqlite3.connect(path, timeout=0)) as other:
            other.execute("BEGIN EXCLUSIVE")
            sizes.extend(other.execute(f"SELECT count(*) FROM {table}").fetchone())

    clock = SimpleNamespace(sleep=take_turn, monotonic=time.monotonic)
    monkeypatch.setattr(database, "time", clock)
    return sizes


def test_an_import_gives_others_a_turn_between_its_pieces(editor, monkeypatch):
    monkeypatch.setattr(edits, "_COPIED_AT_ONCE", 2)
    new = [Message(f"offer {number}", SPAM) for number in range(5)]
    rows = Rows.of(new, editor.store.append(messages.TYPED, [new]))
    sizes = sizes_at_pauses(monkeypatch, editor.file.path, "messages")
    copy_in(silent, editor, editor.file.state(), rows)
    assert sizes == [3, 5, 7]


def test_a_refit_gives_others_a_turn_between_its_pieces(editor, monkeypatch):
    sizes = sizes_at_pauses(monkeypatch, editor.file.path, "cache")
    editor.file.write_cache(editor.file.snapshot(), with_counts=True)
    assert sorted(set(sizes)) == list(range(sizes[0], 2 * sizes[0] + 1))


def test_an_edit_straight_after_a_save_does_not_deadlock(editor, monkeypatch):
    file = editor.file
    state, ids = file.state(), np.array([2])
    gone = state.rows.at(ids)
    gone = gone._replace(labels=np.full_like(gone.labels, DELETED))
    editor.apply(state, [Delta.of(state, ids, gone, state.settings)])
    copy, windows = messages.copy_as_they_are, []

    def copy_while_a_window_edits(connection, addresses):
        copy(connection, addresses)
        command = [sys.executable, "-c", EDIT, file.path, editor.store.dropped()]
        windows.append(stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)))
        windows[0].stdout.readline()
        with suppress(subprocess.TimeoutExpired):
            windows[0].wait(0.5)

    monkeypatch.setattr(messages, "copy_as_they_are", copy_while_a_window_edits)
    with ExitStack() as stack:
        finish(silent, editor, None, fit=False, for_undo=True)
    assert [window.returncode for window in windows] == [0]
    assert editor.store.get(gone.addresses) != [None]
