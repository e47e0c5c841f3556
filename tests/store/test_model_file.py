import json
import sqlite3
import struct
import zlib
from contextlib import closing
from itertools import chain, count, repeat
from types import SimpleNamespace

import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from nbdesk import opening
from nbdesk.core.errors import NbdeskError
from nbdesk.core.explain.explanation import explain
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Message
from nbdesk.core.settings import METHODS, Settings
from nbdesk.store import cache, database, messages, rows
from nbdesk.tasks.train import train
from tests.models.files import table_of, write_model
from tests.models.make import MIXED, every_setting

PAGE = 16384


def contents(path):
    model = opening.load(path)
    counts = model.learned
    learned = counts.keys.tolist(), counts.table.tolist(), counts.spellings.tolist()
    return table_of(path), model.settings, learned, model.ready and model.score(MIXED).tolist()


def refused(path, reason="damaged"):
    before = path.read_bytes()
    with pytest.raises(NbdeskError, match=reason) as refusal:
        contents(path)
    assert str(path) in str(refusal.value)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def execute(path, sql, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql, values).fetchall()


def forge(path, name, change):
    """Change the header, the settings or an array, and make its checksum right."""
    table, where = (
        (name, "") if name in ("header", "settings") else ("cache", f"WHERE name = '{name}'")
    )
    data = execute(path, f"SELECT data FROM {table} {where}")[0][0]
    if name in cache._COMPRESSED:
        data = zstandard.compress(change(zstandard.decompress(data)))
    else:
        data = change(data)
    execute(path, f"UPDATE {table} SET data = ?, crc = ? {where}", data, zlib.crc32(data))


@pytest.fixture
def path(tmp_path):
    return write_model(tmp_path / "odd #%41 é.nbdesk", MIXED, every_setting("weighted"))


@pytest.mark.parametrize("method", METHODS)
def test_a_model_comes_back_with_the_same_settings_and_scores(path, method, monkeypatch):
    monkeypatch.setattr(cache, "PIECE_BYTES", 1000)
    monkeypatch.setattr(rows, "_BLOCK", 3)
    trained = train([MIXED], every_setting(method))
    loaded = opening.load(write_model(path, MIXED, every_setting(method)))
    assert loaded.settings == trained.settings
    assert loaded.score(MIXED).tolist() == trained.score(MIXED).tolist()
    assert table_of(path) == MIXED


def test_a_piece_of_the_largest_size_that_the_format_allows_is_read(monkeypatch):
    monkeypatch.setattr(cache, "PIECE_BYTES", 4 << 20)
    arrays = {"keys": np.arange(1 << 18), "counts": np.ones(1 << 20)}
    pieces = list(cache.pieces_of(1, arrays))
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE cache (generation, name, crc, data)")
        connection.executemany("INSERT INTO cache VALUES (?, ?, ?, ?)", pieces)
        assert len(pieces) == 2 and cache.read_arrays(connection, [1])["counts"].sum() == 1 << 20


def test_an_empty_model_comes_back(path):
    write_model(path, [], Settings())
    assert not opening.load(path).ready and table_of(path) == []


texts = st.text() | st.sampled_from(["\0a\0", "007", "1e3", "\r\n", "'); DROP TABLE cache;--", "𝔘"])
labels = st.sampled_from([HAM, SPAM, UNLABELLED])
fields = st.dictionaries(texts, texts, max_size=2)


@given(st.lists(st.tuples(texts, labels, fields, texts, texts, texts), max_size=5))
def test_any_text_comes_back(tmp_path, rows):
    table = [Message(*row) for row in rows]
    assert table_of(write_model(tmp_path / "any.nbdesk", table, Settings("multinomial"))) == table


def test_a_cut_file_is_refused(path):
    whole = path.read_bytes()
    for size in [0, 1, 71, 72, 100, *range(PAGE, len(whole), PAGE), len(whole) - 1]:
        path.write_bytes(whole[:size])
        refused(path, "damaged|not an nbdesk model")


def test_a_flipped_byte_is_refused_unless_it_changes_nothing(path):
    whole, expected = path.read_bytes(), contents(path)
    used = np.flatnonzero(np.frombuffer(whole, np.uint8))
    page_heads = [start + at for start in range(0, len(whole), PAGE) for at in range(16)]
    refusals = 0
    for at in [*range(120), *page_heads, *np.random.default_rng(1).choice(used, 400)]:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        try:
            assert contents(path) == expected, at
        except NbdeskError:
            refusals += 1
    assert refusals > 400


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE labels SET data = zeroblob(length(data))",
        "UPDATE labels SET block = 1",
        "DELETE FROM labels",
        "UPDATE messages SET text = 'other' WHERE id = 2",
        "UPDATE messages SET text = x'ff' WHERE id = 2",
        "DELETE FROM messages WHERE id = 10",
        "DELETE FROM cache WHERE name = 'weights'",
        "UPDATE header SET data = 'text'",
        "CREATE TRIGGER t AFTER INSERT ON cache BEGIN DELETE FROM messages; END",
        "CREATE INDEX i ON messages (length(text))",
        "ALTER TABLE cache ADD COLUMN more AS (zeroblob(1e9))",
        "PRAGMA user_version = 0",
        "PRAGMA user_version = 2",
    ],
)
def test_a_changed_database_is_refused(path, change):
    execute(path, change)
    refused(path)


def test_what_would_unpack_to_too_much_is_refused_unread(path, monkeypatch):
    whole, huge = path.read_bytes(), zstandard.compress(bytes(50 << 20))
    real = zstandard.decompress
    sizes = []
    monkeypatch.setattr(zstandard, "decompress", lambda d: sizes.append(len(real(d))) or real(d))
    execute(path, "UPDATE messages SET markup = ? WHERE markup != ''", huge)
    refused(path)
    path.write_bytes(whole)
    execute(
        path, "UPDATE cache SET data = ?, crc = ? WHERE name = 'counts'", huge, zlib.crc32(huge)
    )
    refused(path)
    assert 0 < max(sizes) < 1 << 20


def test_an_endless_view_is_never_run(path):
    execute(path, "DROP TABLE header")
    execute(
        path,
        "CREATE VIEW header AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
        " SELECT 1 AS model_id, max(i) AS crc, x'' AS data FROM n",
    )
    refused(path)


def test_foreign_and_newer_files_are_named_as_such(path):
    execute(path, "PRAGMA user_version = 4")
    refused(path, r"newer nbdesk \(format 4\)")
    execute(path, "PRAGMA application_id = 7")
    refused(path, "not an nbdesk model")
    path.write_text("text,label\n" * 20)
    refused(path, "not an nbdesk model")


def test_a_missing_file_is_not_created(tmp_path):
    with pytest.raises(NbdeskError, match="Cannot read"):
        opening.load(tmp_path / "absent.nbdesk")
    assert not list(tmp_path.iterdir())


def swap_first_two(data):
    return data[8:16] + data[:8] + data[16:]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("keys", lambda data: data[:-8]),
        ("keys", lambda data: data[:-3]),
        ("keys", swap_first_two),
        ("keys", lambda data: data[:-8] + b"\xff" * 8),
        ("counts", lambda data: data[:-4] + struct.pack("<i", -1)),
        ("counts", lambda data: data[:-4] + struct.pack("<i", 1000)),
        ("counts", lambda data: struct.pack("<i", 1000) * (len(data) // 4)),
        ("counted_labels", lambda data: data[:-1]),
        ("counted_labels", lambda data: data[:-1] + b"\7"),
        ("spellings", lambda data: data[:-1]),
        ("spellings", lambda data: b"\xff" + data[1:]),
        ("spellings", lambda data: "é".encode() * (len(data) // 2) + b"e" * (len(data) % 2)),
        ("spelling_lengths", lambda data: struct.pack("<i", -1) + data[4:]),
        ("weight_keys", swap_first_two),
        ("weights", lambda data: data[:-8]),
        ("weights", lambda data: data[:-8] + struct.pack("<d", np.nan)),
        ("weights", lambda data: data[:-8] + struct.pack("<d", -np.inf)),
        ("weights", lambda data: data[:-8] + struct.pack("<d", 1e308)),
        ("shared_weights", lambda data: b"[NaN, 0, []]"),
        ("header", lambda data: b"[]"),
        ("settings", lambda data: b"\xff"),
        ("settings", lambda data: b"[" * 100_000),
    ],
)
def test_parts_that_make_no_model_are_refused_despite_their_checksums(path, name, change):
    forge(path, name, change)
    refused(path)


def variants(value, odd):
    """Copies of a JSON value with one part replaced by `odd`, and the part that was."""
    yield odd, value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from (({**value, key: new}, old) for new, old in variants(item, odd))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            for new, old in variants(item, odd):
                yield [*value[:at], new, *value[at + 1 :]], old


@pytest.mark.parametrize("table", ["header", "settings"])
@pytest.mark.parametrize(
    "odd", [None, True, -1, 0.5, 10**400, np.nan, np.inf, "x", "\ud800", [], {}], ids=range(11)
)
def test_any_odd_json_value_is_refused_or_gives_a_working_model(path, table, odd):
    for stored, old in variants(json.loads(execute(path, f"SELECT data FROM {table}")[0][0]), odd):
        forge(path, table, lambda _, stored=stored: json.dumps(stored).encode())
        try:
            model = opening.load(path)
        except NbdeskError:
            continue
        kinds = {type(old), type(odd)}
        assert len(kinds) == 1 or kinds == {int, float} or None in (odd, old), stored
        assert np.isfinite(explain(model, MIXED[7]).log_odds)


@pytest.mark.parametrize("stored", ["[1]", '{"hour": 5}', "{"])
def test_fields_that_are_not_text_are_refused_despite_their_checksum(path, stored, monkeypatch):
    monkeypatch.setattr(messages, "_to_json", lambda _: stored)
    refused(write_model(path, MIXED, Settings()))


@pytest.mark.parametrize("locked_ms", [0, 2, 4, 9, 19, 34, 54, 129, 229, 5000])
def test_a_pause_between_transactions_outlasts_a_waiting_programs_sleep(monkeypatch, locked_ms):
    # As sqliteDefaultBusyCallback in SQLite's main.c sleeps, one try after another.
    sleeps = chain([1, 2, 5, 10, 15, 20, 25, 25, 25, 50, 50], repeat(100))
    waited = 0
    while waited <= locked_ms:
        waited += (longest_sleep := next(sleeps))
    pauses, clock = [], count(step=locked_ms / 1000)
    fake = SimpleNamespace(sleep=pauses.append, monotonic=clock.__next__)
    monkeypatch.setattr(database, "time", fake)
    assert list(database.giving_way("ab")) == ["a", "b"]
    assert pauses[0] == 0 and longest_sleep < 1000 * pauses[1] < 110
