"""Walk a folder for the files that hold messages, and label each by where it lies."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nbdesk.core.message import HAM
from nbdesk.formats import limits
from nbdesk.formats.decoding import clean
from nbdesk.formats.files.archives import bare_name
from nbdesk.formats.files.tree import Directory, File, Oddity
from nbdesk.formats.folder_names import Role, decoded, role_of
from nbdesk.formats.labels import Labeller
from nbdesk.formats.mail.readers import DELETED
from nbdesk.formats.plain_text import labelled_lists
from nbdesk.formats.reading import NO_FOLDER, Folder
from nbdesk.formats.report import Report

if TYPE_CHECKING:
    from nbdesk.formats.chats.slack import Users

Node = File | Directory | Oddity

# Indexes and settings that mail programs and systems keep among the messages.
_SETTINGS = (".msf", ".dat", ".plist", ".ini", ".db", ".sqlite", ".lock", ".emlxpart")
HOUSEKEEPING_ENDS = (*_SETTINGS, ".cmeta", ".ibex.index", ".ibex.index.data", ".ev-summary")
HOUSEKEEPING_NAMES = ("table_of_contents", "filterlog.html", "junklog.html", "maildirfolder")
HOUSEKEEPING = "a hidden file, or a mail program's index or settings"
MAILDIR_BOXES = {"cur", "new"}
MH_MARKS = {".mh_sequences", ".xmhcache", ".claws_mark", ".sylpheed_mark", ".mew-summary"}
THUNDERBIRD_STORES = {"Mail", "ImapMail"}
# Directories that are part of how a folder is stored, as in Apple Mail's Inbox.mbox/UUID/Data/1.
STORAGE = re.compile(r"cur|new|Data|Messages|[\d_ -]+|[0-9A-F]{8}(?:-[0-9A-F]+){4}")
DELIVERED = re.compile(r"^\d{9,}[._]|[:;!]2,")
# A Maildir's flag T, after a colon or what stands for it on Windows. MH renames 12 to ,12 or #12.
TRASHED = re.compile(r"[:;!\uf022\uf03a]2,[A-Z]*T[A-Za-z]*$")
REMOVED = re.compile(r"[,#]\d+")
# KMail keeps the folders below `inbox` in `.inbox.directory`.
KMAIL_SUBFOLDERS = re.compile(r"\.(.+)\.directory")


class Entry(NamedTuple):
    file: File
    folder: Folder
    within: str
    one_mail: bool

    slack_users: "Users | None" = None
    """The members of the Slack export that it is in."""


def walk(root: Directory, path: Path, labeller: Labeller, report: Report) -> list[Entry]:
    """List the files below `root` by name. The nearest telling folder name labels each."""
    name = clean(path.name)
    top = _is_top(root, name) and not _lies_beside_an_inbox(path)
    entries = list(_Walk(labeller, report).below(root, (name,), NO_FOLDER, top=top))
    return _without_takeouts_own(entries, report)


def walk_archive(
    root: Directory, archive: Entry, labeller: Labeller, report: Report
) -> list[Entry]:
    """List an archive's files. It counts as a folder, unless all that it holds is one folder."""
    name = clean(archive.file.path.name) if archive.file.place else ""
    way, above = tuple(filter(None, (archive.within, name))), archive.folder
    walk = _Walk(labeller, report)
    called = bare_name(name)
    if len(root.children) == 1 and not _is_maildir(root.children):
        ((key, only),) = root.children.items()
        if not isinstance(only, File | Oddity):
            above = above.below(called, labeller.of_folder(called))
            root, called, way = only, clean(key), (*way, clean(key))
    top = not archive.within and _is_top(root, called)
    entries = list(walk.below(root, way or ("",), above, top=top, called=called))
    return _without_takeouts_own(entries, report)


def without_sources(entries: list[Entry], root: Path, sources: Iterable[str]) -> list[Entry]:
    """Drop the files of those `sources` that lie inside the folder `root`."""
    top = root.resolve()
    inner = set()
    for source in map(Path, sources):
        # If the source is a link, the folder holds that link, and not its target.
        inner |= {Path(realpath(source)), Path(realpath(source.parent), source.name)}
    inner -= {top, *top.parents}
    resolved = cache(Path.resolve)

    @cache
    def is_inner(folder: Path) -> bool:
        return not inner.isdisjoint((folder, *folder.parents))

    def is_kept(file: Path) -> bool:
        folder = resolved(file.parent)
        return not (is_inner(folder) or folder / file.name in inner)

    return [entry for entry in entries if is_kept(entry.file.path)] if inner else entries


def _without_takeouts_own(entries: list[Entry], report: Report) -> list[Entry]:
    """Drop the page of contents and the settings that Google puts beside the mail."""

    def is_in_takeout(entry: Entry, *suffixes: str) -> bool:
        return "Takeout/" in f"{entry.within}/" and entry.file.path.suffix in suffixes

    if not any(is_in_takeout(entry, ".mbox") for entry in entries):
        return entries
    kept = []
    for entry in entries:
        if is_in_takeout(entry, ".html", ".json"):
            report.skip(HOUSEKEEPING, clean(entry.file.path.name))
        else:
            kept.append(entry)
    return kept


class _Walk:
    def __init__(self, labeller: Labeller, report: Report) -> None:
        self.labeller = labeller
        self.report = report
        self.visited: set[Hashable] = set()

    def below(
        self,
        directory: Directory,
        way: tuple[str, ...],
        parent: Folder,
        *,
        top: bool = False,
        called: str = "",
        slack_users: "Users | None" = None,
    ) -> Iterator[Entry]:
        """Yield a directory's files. `way` leads to it, and `top` marks a Maildir's inbox."""
        # Imported here because the chats' patterns take time to load, and only folders need them.
        from nbdesk.formats.chats.export_folders import export_in

        name = _without_kmail_marks(called or way[-1])
        children = self._listing(directory, way)
        maildir = _is_maildir(children, name)
        folder = self._folder(name, parent, top or (maildir and _heads_others(name, children)))
        export = export_in(name, children)
        if slack_users is not None or export.named_by_program:
            folder = self._chat_folder(name, parent)
        users = slack_users if export.slack_users is None else export.slack_users
        lists = labelled_lists(children) if folder.meaning is None and users is None else {}
        box = name in MAILDIR_BOXES
        numbered = not MH_MARKS.isdisjoint(children)
        within = "/".join(
            decoded(_without_kmail_marks(step)) for step in way if step not in ("", *MAILDIR_BOXES)
        )
        profile = "prefs.js" in children and not THUNDERBIRD_STORES.isdisjoint(children)
        for key in sorted(children, key=(lambda key: key.zfill(12)) if numbered else None):
            child, shown = children[key], clean(key)
            if key not in THUNDERBIRD_STORES if profile else _is_own(key, children, maildir):
                if key != "tmp":
                    self.report.skip(HOUSEKEEPING, shown)
            elif key in export.skipped:
                self.report.skip(export.skipped[key], shown)
            elif isinstance(child, Oddity):
                record = self.report.fail if child.may_hold_messages else self.report.skip
                record(child.reason, shown)
            elif not isinstance(child, File):
                # The folders of Maildir++ lie inside the inbox without belonging to it.
                above = parent if maildir and key not in MAILDIR_BOXES else folder
                yield from self.below(child, (*way, shown), above, slack_users=users)
            elif (
                TRASHED.search(key)
                if box
                else REMOVED.fullmatch(key) and (numbered or key[0] == ",")
            ):
                self.report.skip(DELETED, shown)
            elif key in lists:
                chosen = self.labeller.of_folder(shown) if self.labeller.is_chosen(shown) else None
                label = lists[key] if chosen is None else chosen
                yield Entry(child, Folder(shown, label), within, one_mail=False)
            else:
                one_mail = bool(DELIVERED.search(key)) if box else numbered and key.isdecimal()
                yield Entry(child, folder, within, one_mail, users)

    def _listing(self, directory: Directory, way: tuple[str, ...]) -> Mapping[str, Node]:
        if len(way) > limits.FOLDER_DEPTH:
            self.report.fail(f"a folder more than {limits.FOLDER_DEPTH} deep", way[-1])
        elif directory.identity in self.visited:
            self.report.skip("a folder that was read already", way[-1])
        else:
            self.visited.add(directory.identity)
            try:
                return directory.children
            except OSError as error:
                self.report.refuse(error, way[-1])
        return {}

    def _folder(self, name: str, parent: Folder, top: bool) -> Folder:
        label = self.labeller.of_folder(name)
        if label is None and parent.name and STORAGE.fullmatch(name):
            return parent
        folder = parent.below(decoded(name), label)
        return Folder(folder.name, HAM) if top and folder.meaning is None else folder

    def _chat_folder(self, name: str, parent: Folder) -> Folder:
        """Label a chat's folder. A name such as "inbox" counts only if the user says so."""
        if self.labeller.is_chosen(name):
            return parent.below(name, self.labeller.of_folder(name))
        return parent


def _without_kmail_marks(name: str) -> str:
    found = KMAIL_SUBFOLDERS.fullmatch(name)
    return found[1] if found else name


def _is_directory(node: Node | None) -> bool:
    return node is not None and not isinstance(node, File | Oddity)


def _is_called_maildir(name: str) -> bool:
    return name.lower().strip(".") == "maildir"


def _heads_others(name: str, children: Mapping[str, Node]) -> bool:
    """Whether a Maildir is the top of Maildir++, and so the inbox."""
    dotted = (key[0] == "." and _is_directory(child) for key, child in children.items())
    return _is_called_maildir(name) or (name[:1] != "." and any(dotted))


def _is_maildir(children: Mapping[str, Node], name: str = "") -> bool:
    """Whether it is a Maildir. A copy may lack empty folders, but "new" alone is too little."""
    if _is_directory(children.get("cur")):
        return True
    return _is_directory(children.get("new")) and (
        _is_directory(children.get("tmp")) or name.startswith(".") or _is_called_maildir(name)
    )


def _is_top(directory: Directory, name: str) -> bool:
    """Whether a chosen folder looks like the top of a Maildir, which is the inbox."""
    children = directory.children
    return _is_maildir(children, name) and name[:1] != "." and "maildirfolder" not in children


def _lies_beside_an_inbox(maildir: Path) -> bool:
    """Whether it is another folder of an account, as mbsync and KMail keep them."""
    inboxes = (maildir.parent / name / "cur" for name in ("INBOX", "Inbox", "inbox"))
    with suppress(OSError):
        return role_of(_without_kmail_marks(maildir.parent.name)) == Role.INBOX or any(
            map(Path.is_dir, inboxes)
        )
    return False


def _is_own(name: str, siblings: Mapping[str, Node], maildir: bool) -> bool:
    """Whether it is something that a mail program or the system keeps for itself."""
    child = siblings[name]
    if isinstance(child, File | Oddity):
        own = name.lower().endswith(HOUSEKEEPING_ENDS) or name in HOUSEKEEPING_NAMES
        return maildir or own or name.startswith((".", "~$"))
    if name.startswith(".") and not KMAIL_SUBFOLDERS.fullmatch(name):
        try:
            return not _is_maildir(child.children, name)
        except OSError:
            return not maildir
    apple_attachments = name == "Attachments" and "Messages" in siblings
    return (
        apple_attachments
        or name == "__MACOSX"
        or name.endswith(".mozmsgs")
        or (maildir and name == "tmp")
    )
