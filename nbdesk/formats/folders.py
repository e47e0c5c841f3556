"""Walking a folder for the files that hold messages, each with the label of where it lies."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nbdesk.core.message import HAM, UNLABELLED
from nbdesk.formats.decoding import clean
from nbdesk.formats.labels import Labeller
from nbdesk.formats.reading import NO_FOLDER, Folder
from nbdesk.formats.report import Report

# Indexes and settings that mail programs and systems keep among the messages.
HOUSEKEEPING_ENDS = (".msf", ".dat", ".plist", ".ini", ".db", ".sqlite", ".lock", ".emlxpart")
HOUSEKEEPING_NAMES = ("table_of_contents", "filterlog.html", "junklog.html", "maildirfolder")
HOUSEKEEPING = "a hidden file, or a mail program's index or settings"
MAILDIR_BOXES = {"cur", "new"}
THUNDERBIRD_STORES = {"Mail", "ImapMail"}
DEPTH = 100


class Entry(NamedTuple):
    path: Path
    size: int
    folder: Folder


def walk(root: Path, labeller: Labeller, report: Report) -> list[Entry]:
    """The files below `root` in the order of their names. The nearest telling name labels each."""
    return list(_Walk(labeller, report).below(root, clean(root.resolve().name), NO_FOLDER, 0))


class _Walk:
    def __init__(self, labeller: Labeller, report: Report) -> None:
        self.labeller = labeller
        self.report = report
        self.visited: set[Path] = set()

    def below(self, path: Path, name: str, parent: Folder, depth: int) -> Iterator[Entry]:
        if depth > DEPTH or path.resolve() in self.visited:
            self.report.skip("a folder that was read already, or lies too deep", name)
            return
        self.visited.add(path.resolve())
        try:
            with os.scandir(path) as listing:
                children = sorted(listing, key=lambda child: child.name)
        except OSError as error:
            if not depth:
                raise
            self.report.skip(f"not readable ({error.strerror})", name)
            return
        names = {child.name for child in children}
        maildir = _is_maildir(path)
        folder = self._folder(name, parent, maildir, depth)
        for child in children:
            shown = clean(child.name)
            if _is_housekeeping(child, names, maildir):
                if child.name != "tmp":
                    self.report.skip(HOUSEKEEPING, shown)
            elif child.is_dir():
                # The folders of Maildir++ lie inside the inbox without belonging to it.
                above = parent if maildir and child.name not in MAILDIR_BOXES else folder
                yield from self.below(Path(child.path), shown, above, depth + 1)
            elif child.is_file():
                yield Entry(Path(child.path), child.stat().st_size, folder)
            else:
                self.report.skip("not an ordinary file", shown)

    def _folder(self, name: str, parent: Folder, maildir: bool, depth: int) -> Folder:
        label = self.labeller.of_folder(name)
        if label is not None:
            return name, label
        # What lies below Trash stays unlabelled, as what lies below Junk is spam.
        placed = parent[1] != UNLABELLED or self.labeller.of_folder(parent[0]) is not None
        if placed or name in MAILDIR_BOXES:
            return parent
        inbox = name.lower().strip(".") == "maildir" or (depth == 0 and not name.startswith("."))
        return name, HAM if maildir and inbox else UNLABELLED


def _is_maildir(path: Path) -> bool:
    """Copying a Maildir often loses its empty folders, but "new" alone could be anyone's."""
    if (path / "cur").is_dir():
        return True
    return (path / "new").is_dir() and (
        (path / "tmp").is_dir() or path.name.startswith(".") or path.name.lower() == "maildir"
    )


def _is_housekeeping(child: os.DirEntry[str], siblings: set[str], maildir: bool) -> bool:
    name = child.name
    if "prefs.js" in siblings and siblings & THUNDERBIRD_STORES:
        return name not in THUNDERBIRD_STORES
    if not child.is_dir():
        own = name.lower().endswith(HOUSEKEEPING_ENDS) or name in HOUSEKEEPING_NAMES
        return maildir or own or name.startswith((".", "~$"))
    if name.startswith("."):
        return not _is_maildir(Path(child.path))
    apple_attachments = name == "Attachments" and "Messages" in siblings
    return (
        apple_attachments
        or name == "__MACOSX"
        or name.endswith(".mozmsgs")
        or (maildir and name == "tmp")
    )
