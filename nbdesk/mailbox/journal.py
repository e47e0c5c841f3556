"""What the watcher knows of each mail in one mailbox: where it lies and what became of it.

It is an SQLite file in the user's state folder, which all who watch that mailbox share. It holds
file names, hashes, verdicts and scores, and no word of any mail.
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_state_path
from xxhash import xxh3_64_hexdigest

from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import HAM, SPAM, UNLABELLED
from nbdesk.legacy.mailboxes import UPGRADE
from nbdesk.mailbox.folders.folder import JUNK

_VERSION = 2
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS folders (side INTEGER PRIMARY KEY, path BLOB, stamp TEXT);
CREATE TABLE IF NOT EXISTS entries (
    key INTEGER, side INTEGER, place BLOB, state INTEGER, arrived REAL, size INTEGER,
    modified INTEGER, gone REAL, verdict INTEGER, log_odds REAL, label INTEGER, note TEXT,
    id INTEGER PRIMARY KEY AUTOINCREMENT, file_id TEXT, presumed INTEGER, changed INTEGER,
    former_name INTEGER
);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS sent (name INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS lessons (pass INTEGER, time REAL, record TEXT);
CREATE TABLE IF NOT EXISTS reasons (entry INTEGER PRIMARY KEY, record TEXT);
CREATE INDEX IF NOT EXISTS by_key ON entries (key);
CREATE INDEX IF NOT EXISTS by_state ON entries (state);
CREATE INDEX IF NOT EXISTS by_arrival ON entries (arrived);
CREATE INDEX IF NOT EXISTS by_departure ON entries (gone) WHERE gone > 0;
PRAGMA user_version = {_VERSION};
"""


SETTLED = -1
EARLY = "early"
"""The note on a mail that was judged while too little was learned, and is to be judged again."""
PUT_AWAY = "put away"
"""The note on a QUESTIONED mail that went from the junk to one of the user's own folders."""
REASONS_KEPT = 1000
"""So many of the newest verdicts keep their reasons."""


class State(IntEnum):
    """Journals store these numbers."""

    LYING = 0
    """It was there and read before the watching began, or came straight into junk."""
    NEW = 1
    KEPT = 2
    DUE = 3
    """Spam that waits to be filed."""
    FILING = 4
    """nbdesk is about to move it, or has just done so."""
    FILED = 5
    CORRECTED = 6
    """The user has given it a label, which the model has yet to learn."""
    LEARNED = 7
    COPY = 8
    """Half of a move, perhaps: its original still lies on the other side."""
    LEFTOVER = 9
    """What a mail program left behind of a mail that was moved."""
    UNREADABLE = 10
    QUESTIONED = 11
    """It has changed sides, but perhaps by a restore or a new sync, and not by the user."""


@dataclass(slots=True)
class Entry:
    """One mail, which it follows from place to place. Times are in seconds since 1970."""

    key: int
    side: int
    place: str
    state: int
    arrived: float
    """0 for what lay there at first, and is not to be judged."""
    size: int = 0
    modified: int = 0
    gone: float = 0
    """When it was missed from both folders, or 0."""
    verdict: int = UNLABELLED
    log_odds: float = 0
    label: int = UNLABELLED
    """The user's."""
    note: str = ""
    """While FILING, what tells afterwards whether it was moved. If UNREADABLE, why."""
    id: int | None = None
    file_id: str = ""
    """See `Folder.file_id`."""
    presumed: int = 0
    """Its identity once it is presumed to be ham, or SETTLED if that is not to change any more."""
    changed: int = 0
    """See `Folder.changed_at`. 0 if it is not known."""
    former_name: int = 0
    """A hash of the file name that it had before it last changed sides, or 0."""


class Lessons(NamedTuple):
    """Some of what a pass taught."""

    spam: int
    ham: int
    presumed: int
    entry_ids: list[int]
    receipt: Sequence[Any]


class Pass(NamedTuple):
    number: int
    time: float
    lessons: list[Lessons]

    def __str__(self) -> str:
        counts = {
            "spam": sum(each.spam for each in self.lessons),
            "ham": sum(each.ham for each in self.lessons),
            "presumed ham": sum(each.presumed for each in self.lessons),
        }
        return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


_PASSES_KEPT = 1000
_COLUMNS = [column.name for column in fields(Entry)]
_PUT = f"REPLACE INTO entries VALUES ({', '.join('?' * len(_COLUMNS))})"


def _advice(error: sqlite3.Error) -> str:
    if type(error) is sqlite3.DatabaseError:
        return "; delete it to start afresh"
    return ", as when the disk is full" if "I/O" in str(error) else ""


class Journal:
    """Use it inside `opened`, and write only while holding the mailbox's lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._data_version = 0
        self._places: list[dict[str, int]] | None = None

    @contextmanager
    def opened(self) -> Iterator["Journal"]:
        """Whatever the block has not committed is dropped if it fails."""
        try:
            (version,) = self._database.execute("PRAGMA data_version").fetchone()
            if version != self._data_version:
                self._data_version, self._places = version, None
            yield self
            self.commit()
        except BaseException as error:
            self.close()
            if not isinstance(error, sqlite3.Error):
                raise
            problem = f"Cannot use the journal {self.path}: {error}{_advice(error)}."
            raise NbdeskError(problem) from error

    @property
    def version(self) -> int:
        """Differs from one `opened` to the next if another connection has written between."""
        return self._data_version

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self._places = None

    def commit(self) -> None:
        """From here on it survives a kill."""
        self._database.commit()

    def put_durably(self, entry: Entry) -> None:
        """From here on it survives a power cut too."""
        self.commit()
        self._database.execute("PRAGMA synchronous = FULL")
        self.put(entry)
        self.commit()
        self._database.execute("PRAGMA synchronous = NORMAL")

    def put(self, entry: Entry) -> None:
        self._unplace(entry)
        values = [getattr(entry, name) for name in _COLUMNS]
        values[2] = os.fsencode(entry.place)
        entry.id = self._database.execute(_PUT, values).lastrowid or 0
        if self._places and not entry.gone:
            self._places[entry.side][entry.place] = entry.id

    def remove(self, entry: Entry) -> None:
        self._unplace(entry)
        self._database.execute("DELETE FROM entries WHERE id = ?", (entry.id,))

    def where(self, condition: str, *values: object) -> list[Entry]:
        rows = self._database.execute(
            f"SELECT {', '.join(_COLUMNS)} FROM entries WHERE {condition}", values
        )
        return [Entry(key, side, os.fsdecode(place), *rest) for key, side, place, *rest in rows]

    def get(self, entry_id: int) -> Entry | None:
        return next(iter(self.where("id = ?", entry_id)), None)

    def in_state(self, *states: State) -> list[Entry]:
        """Those that have not gone, oldest first."""
        listed = ", ".join(str(int(state)) for state in states)
        return self.where(f"state IN ({listed}) AND gone = 0 ORDER BY id")

    def questioned(self) -> list[Entry]:
        """Return the mails whose moves the user is asked about."""
        return self.where("state = ? AND (gone = 0 OR note = ?)", State.QUESTIONED, PUT_AWAY)

    def copy_of(self, entry: Entry) -> Entry | None:
        """The copy of it that has appeared on the other side, if one has."""
        alike = self.where("key = ?", entry.key)
        return next((e for e in alike if e.state == State.COPY and e.side != entry.side), None)

    def places(self, side: int) -> dict[str, int]:
        """The id of the entry at each place."""
        if self._places is None:
            places: list[dict[str, int]] = [{}, {}]
            query = "SELECT side, place, id FROM entries WHERE gone = 0"
            for each_side, place, entry_id in self._database.execute(query):
                places[each_side][os.fsdecode(place)] = entry_id
            self._places = places
        return self._places[side]

    def forget_gone_before(self, moment: float) -> None:
        self._database.execute("DELETE FROM entries WHERE gone > 0 AND gone < ?", (moment,))

    def folder(self, side: int) -> tuple[Path, str | None] | None:
        """The path of that side's folder and its stamp, as of its last listing if it had one."""
        row = self._row("SELECT path, stamp FROM folders WHERE side = ?", side)
        return (Path(os.fsdecode(row[0])), row[1]) if row else None

    def set_folder(self, side: int, path: Path, stamp: str | None) -> None:
        if self.folder(side) != (path, stamp):
            values = side, os.fsencode(path), stamp
            self._database.execute("REPLACE INTO folders VALUES (?, ?, ?)", values)

    def fact(self, name: str) -> Any:
        """What was last noted under this name, or None."""
        row = self._row("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(row[0]) if row else None

    def set_fact(self, name: str, value: object) -> None:
        if self.fact(name) != value:
            self._database.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def sent_names(self) -> set[int]:
        """Hashes for the sent mail whose recipients are known already."""
        return {name for (name,) in self._database.execute("SELECT name FROM sent")}

    def add_sent_names(self, names: Iterable[int]) -> None:
        self._database.executemany("REPLACE INTO sent VALUES (?)", ((name,) for name in names))

    def passes(self) -> list[Pass]:
        """Those whose lessons can be taken back, newest first."""
        found: dict[int, Pass] = {}
        for number, when, record in self._database.execute("SELECT * FROM lessons ORDER BY rowid"):
            found.setdefault(number, Pass(number, when, [])).lessons.append(
                Lessons(*json.loads(record))
            )
        return list(found.values())[::-1]

    def add_lessons(self, number: int, lessons: Lessons) -> None:
        values = number, time.time(), json.dumps(lessons)
        self._database.execute("INSERT INTO lessons VALUES (?, ?, ?)", values)
        self._database.execute("DELETE FROM lessons WHERE pass <= ?", (number - _PASSES_KEPT,))

    def remove_pass(self, number: int) -> None:
        self._database.execute("DELETE FROM lessons WHERE pass = ?", (number,))

    def remove_lesson(self, entry: Entry) -> None:
        """Leave the last lesson of this mail's label out of its pass, since it has been undone."""
        query = "SELECT rowid, record FROM lessons ORDER BY rowid DESC"
        for row, record in self._database.execute(query).fetchall():
            spam, ham, presumed, ids, receipt = Lessons(*json.loads(record))
            if entry.id not in ids or presumed:
                continue
            spam, ham = spam - (entry.label == SPAM), ham - (entry.label == HAM)
            if ids := [each for each in ids if each != entry.id]:
                values = json.dumps(Lessons(spam, ham, presumed, ids, receipt)), row
                self._database.execute("UPDATE lessons SET record = ? WHERE rowid = ?", values)
            else:
                self._database.execute("DELETE FROM lessons WHERE rowid = ?", (row,))
            return

    def reasons(self, entry: Entry) -> str:
        """Empty if none were kept."""
        row = self._row("SELECT record FROM reasons WHERE entry = ?", entry.id)
        return row[0] if row else ""

    def set_reasons(self, entry: Entry, record: str) -> None:
        self._database.execute("REPLACE INTO reasons VALUES (?, ?)", (entry.id, record))
        oldest = "SELECT entry FROM reasons ORDER BY entry DESC LIMIT 1 OFFSET ?"
        self._database.execute(f"DELETE FROM reasons WHERE entry <= ({oldest})", (REASONS_KEPT,))

    def forget_junk(self) -> None:
        """Another folder is the junk now."""
        self._database.execute("DELETE FROM entries WHERE side = ?", (JUNK,))
        self._database.execute("DELETE FROM folders WHERE side = ?", (JUNK,))
        self._places = None

    def _unplace(self, entry: Entry) -> None:
        if not self._places or entry.id is None:
            return
        if row := self._row("SELECT side, place FROM entries WHERE id = ?", entry.id):
            places, place = self._places[row[0]], os.fsdecode(row[1])
            if places.get(place) == entry.id:
                del places[place]

    def _row(self, query: str, *values: object) -> Any:
        return self._database.execute(query, values).fetchone()

    @property
    def _database(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(self.path, timeout=60)
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            if version > _VERSION:
                raise NbdeskError(f"The journal {self.path} is from a newer nbdesk.")
            if version < _VERSION:
                self._connection.execute("PRAGMA journal_mode = WAL")
                self._connection.execute("BEGIN IMMEDIATE")
                # Another process may have been here first.
                (version,) = self._connection.execute("PRAGMA user_version").fetchone()
                for statement in f"{UPGRADE if version == 1 else ''}{_SCHEMA}".split(";"):
                    self._connection.execute(statement)
                self._connection.commit()
            self._connection.execute("PRAGMA synchronous = NORMAL")
        return self._connection


def read_entries(inbox: Path, condition: str, *values: object) -> list[Entry]:
    """Query an inbox's journal, without making one if it has none."""
    if not (path := journal_path(inbox)).exists():
        return []
    with closing(Journal(path)) as journal, journal.opened():
        return journal.where(condition, *values)


def state_folder() -> Path:
    return user_state_path("nbdesk", appauthor=False) / "mailboxes"


def make_state_folder() -> None:
    try:
        state_folder().mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise NbdeskError(f"Cannot make {error.filename}: {error.strerror}.") from error


def journal_path(inbox: Path) -> Path:
    return file_for(inbox, "db")


def file_for(path: Path, suffix: str) -> Path:
    """The file here that belongs to an inbox or a model."""
    return state_folder() / f"{xxh3_64_hexdigest(os.fsencode(path.resolve()))}.{suffix}"
