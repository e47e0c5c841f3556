"""The model file as an SQLite database: its schema, its transactions and its errors.

Each transaction has a connection of its own and is short. So any thread or process may use a
`Database`, and nobody holds up the others for long. Never open the file by other means in a process
that uses it: on POSIX, closing any descriptor of a file drops all of the process's locks on it.
"""

import os
import sqlite3
import stat
import struct
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import NamedTuple, TypeVar

import msgspec
import zstandard

from nbdesk.core.errors import NbdeskError

T = TypeVar("T")

FORMAT = 3
SUFFIX = ".nbdesk"
APPLICATION_ID = b"nbdk"
UNGUARDED = "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"
"""For a new file, which is nobody's until it is complete."""

_SCHEMA = [
    "CREATE TABLE header (model_id INTEGER NOT NULL, crc INTEGER NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE settings (crc INTEGER NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE labels (block INTEGER PRIMARY KEY, revision INTEGER NOT NULL, "
    "crc INTEGER NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE cache (generation INTEGER NOT NULL, name TEXT NOT NULL, crc INTEGER NOT NULL, "
    "data BLOB NOT NULL)",
    # SQLite reads a row from its start, so what a search needs comes first.
    "CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, folded TEXT, text TEXT, "
    "fields TEXT, extras TEXT, cells TEXT, digest INTEGER, origin TEXT, headers BLOB, "
    "markup BLOB, crc INTEGER)",
]
_MADE_BY_SQLITE = ["CREATE TABLE sqlite_sequence(name,seq)"]
_BUSY_TIMEOUT_S = 60
_LEAST_PAGE_SIZE = 512
_MALFORMED = (
    ValueError,
    TypeError,
    LookupError,
    OverflowError,
    RecursionError,
    struct.error,
    msgspec.MsgspecError,
    zstandard.ZstdError,
)


class OldFormatError(NbdeskError):
    """The file is a model of an earlier format."""


class BusyError(NbdeskError):
    """Another process has kept the file locked."""


class ChangedError(NbdeskError):
    """The file no longer holds what was read from it earlier."""


class Database(NamedTuple):
    path: Path
    durable: bool = True
    """False for working files, which need not survive a power cut."""
    in_memory: bool = False
    """Then `path` is only its name, and it lasts while a connection to it is open."""
    waits: bool = True
    """False to raise BusyError at once while another connection has the file locked."""

    def connect(self, *, mode: str = "rw") -> sqlite3.Connection:
        """Even a reader connects to write, so that it can roll back after a writer was killed."""
        if self.in_memory:
            address = f"file:{self.path}?mode=memory&cache=shared"
        else:
            address = f"{address_of(Path(os.path.realpath(self.path)))}?mode={mode}"
        timeout = _BUSY_TIMEOUT_S if self.waits else 0
        return sqlite3.connect(
            address, timeout, isolation_level=None, check_same_thread=False, uri=True
        )

    @contextmanager
    def creating(self) -> Iterator[sqlite3.Connection]:
        """Make the tables in a new file, and fill them. Nobody may use it until the block ends."""
        with self.errors("write"), closing(self.connect(mode="rwc")) as connection:
            connection.executescript(
                f"{UNGUARDED}; PRAGMA auto_vacuum = FULL;"
                f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)};"
                f"PRAGMA user_version = {FORMAT}; BEGIN; {';'.join(_SCHEMA)}"
            )
            yield connection
            connection.commit()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A transaction that sees the file at one moment."""
        with self.errors("read"), self.checking(), self.opened() as connection:
            self._check_format(connection)
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self, attached: Path | None = None) -> Iterator[sqlite3.Connection]:
        """A transaction that is on the disk once the block ends well, and otherwise never was.

        `attached` is another such database, which it can read under the name `other`.
        """
        with self.errors("write"), self.opened() as connection:
            if not self.is_writable():
                raise OSError("it is read-only")
            # Spilling pages early would shut readers out until the commit.
            connection.executescript(
                f"PRAGMA synchronous = {'EXTRA' if self.durable else 'OFF'};"
                "PRAGMA fullfsync = ON; PRAGMA cache_spill = OFF; PRAGMA secure_delete = ON;"
            )
            if attached:
                address = f"{address_of(attached.resolve())}?mode=ro"
                connection.execute("ATTACH ? AS other", (address,))
            connection.execute("BEGIN IMMEDIATE")
            self._check_format(connection)
            yield connection
            connection.commit()

    def opened(self) -> closing[sqlite3.Connection]:
        """A connection to a file that exists."""
        # Opening a named pipe would wait for ever.
        if not self.in_memory and not stat.S_ISREG(self.path.stat().st_mode):
            raise OSError("it is a folder" if self.path.is_dir() else "it is not an ordinary file")
        return closing(self.connect())

    def is_writable(self) -> bool:
        """Whether it may be changed, which takes a journal in its folder."""
        if self.in_memory:
            return True
        real = Path(os.path.realpath(self.path))
        allowed = os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)
        return allowed and bool(real.stat().st_mode & 0o222)

    def format_of(self, connection: sqlite3.Connection) -> int:
        """The number of the file's format. Raises NbdeskError unless it is one that we can read."""
        (application,) = connection.execute("PRAGMA application_id").fetchone()
        (number,) = connection.execute("PRAGMA user_version").fetchone()
        if application != int.from_bytes(APPLICATION_ID):
            raise NbdeskError(f"{self.path} is not an nbdesk model file.")
        if number > FORMAT:
            raise NbdeskError(
                f"{self.path} was saved by a newer nbdesk (format {number}); "
                "update nbdesk to open it."
            )
        return int(number)

    def damaged(self) -> NbdeskError:
        return NbdeskError(f"{self.path} is damaged, so it cannot be used.")

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Around code that interprets what the file holds: whatever makes no sense is damage."""
        try:
            yield
        except _MALFORMED as error:
            raise self.damaged() from error

    @contextmanager
    def errors(self, verb: str) -> Iterator[None]:
        """Turn the errors of SQLite and of the system into sentences."""
        try:
            yield
        except OSError as error:
            raise NbdeskError(f"Cannot {verb} {self.path}: {error.strerror or error}.") from error
        except sqlite3.Error as error:
            raise self._explained(error, verb) from error

    def _explained(self, error: sqlite3.Error, verb: str) -> NbdeskError:
        name, start = getattr(error, "sqlite_errorname", ""), f"Cannot {verb} {self.path}"
        if name == "SQLITE_NOTADB":
            return NbdeskError(f"{self.path} is not an nbdesk model file.")
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return BusyError(f"{start}: another program keeps it locked.")
        if name in ("SQLITE_IOERR_WRITE", "SQLITE_FULL"):
            return NbdeskError(f"{start}: the disk may be full.")
        if name.startswith("SQLITE_CANTOPEN"):
            return NbdeskError(f"{start}: it cannot be opened; check its permissions.")
        if name.startswith(("SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_PERM")):
            return NbdeskError(f"{start}: {error}.")
        return self.damaged()

    def _check_format(self, connection: sqlite3.Connection) -> None:
        if 0 < (number := self.format_of(connection)) < FORMAT:
            raise OldFormatError(f"{self.path} is in the format of an earlier nbdesk.")
        is_cut = not self.in_memory and self.path.stat().st_size % _LEAST_PAGE_SIZE
        if is_cut or not number or schema_of(connection) != _SCHEMA + _MADE_BY_SQLITE:
            raise self.damaged()


def giving_way(steps: Iterable[T]) -> Iterator[T]:
    """For a run of transactions: between steps, pause until any waiting program has had its turn.

    SQLite keeps no queue. Whoever finds the file locked sleeps and tries again, and the longer it
    has waited the longer it sleeps: from 1 ms up to 100. A shorter pause could pass unnoticed.
    """
    pause = 0.0
    for step in steps:
        time.sleep(pause)
        began = time.monotonic()
        yield step
        locked = time.monotonic() - began
        pause = min(locked + 0.003, locked / 2 + 0.01, 0.105)


def schema_of(connection: sqlite3.Connection) -> list[str]:
    """Check it before any query: a view or a trigger could make SQLite compute without end."""
    return [sql for (sql,) in connection.execute("SELECT sql FROM main.sqlite_master")]


def is_model_file(head: bytes) -> bool:
    return head.startswith(b"SQLite format 3\0") and head[68:72] == APPLICATION_ID


def address_of(path: PurePath) -> str:
    """SQLite refuses an address with a host, so that of a Windows share goes into the path."""
    address = path.as_uri()
    return address if address.startswith("file:///") else address.replace("//", "////", 1)


def compressor() -> Callable[[bytes | memoryview], bytes]:
    """A function that compresses with Zstandard, for one thread to use."""
    return zstandard.ZstdCompressor(level=1).compress


def decompressed(data: bytes, limit: int) -> bytes:
    """For use inside `Database.checking`. More than `limit` bytes is damage."""
    require(0 <= zstandard.frame_content_size(data) <= limit)
    return zstandard.decompress(data)


def require(condition: object) -> None:
    """For use inside `Database.checking`."""
    if not condition:
        raise ValueError("the parts do not make a model")
