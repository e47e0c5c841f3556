"""What a mailbox teaches: the user's moves, the mail that they keep, and whom they write to."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from nbdesk import opening
from nbdesk.core.errors import NbdeskError
from nbdesk.core.hashing import hashed
from nbdesk.core.identity import identity
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Provenance
from nbdesk.formats.folder_names import Role
from nbdesk.formats.limits import UnreadableError
from nbdesk.formats.mail.origin import path_of
from nbdesk.mailbox.events import Action, Outcome, about
from nbdesk.mailbox.folders.folder import INBOX, Folder
from nbdesk.mailbox.folders.mails import find_mails, message_at, places_in, read_headers
from nbdesk.mailbox.journal import SETTLED, Entry, Journal, Lessons, Pass, State
from nbdesk.mailbox.listings import Batch, Listings, Reader, stamp_or_absent
from nbdesk.store.model_file import ModelFile
from nbdesk.tasks import learn
from nbdesk.tasks.correspondents import add_sent

_DAY_S = 86_400
# Mail that is read later than this after it came is not presumed to be ham.
_READ_WITHIN_S = 30 * _DAY_S
# Deleting a mail so soon after it came withdraws the presumption.
_DELETED_WITHIN_S = 14 * _DAY_S


class Teacher:
    """For one pass. A lesson stays in the journal until the model has it, so none is lost."""

    def __init__(self, model: Path, listings: Listings, journal: Journal, outcome: Outcome) -> None:
        self._model, self._listings, self._journal = model, listings, journal
        self._outcome, self._reader = outcome, Reader(listings, journal, outcome)
        self._number = 0

    def teach(self) -> None:
        try:
            self._learn_moves()
        except NbdeskError as error:
            self._outcome.complain(f"Your moves are not learned yet. {error}")
            return
        try:
            self._learn_sent()
            if not opening.describe(self._model)[0].frozen:
                self._presume(self._kept())
                self._settle_departed()
        except NbdeskError as error:
            self._outcome.complain(f"Your own and your kept mail is not learned yet. {error}")

    def take_back(self, number: int | None) -> Pass:
        """Undo the lessons of one pass, or of the latest. No mail moves."""
        passes = [each for each in self._journal.passes() if number in (None, each.number)]
        if not passes:
            raise NbdeskError("There are no such lessons to take back.")
        chosen = passes[0]
        learn.take_back(self._file, [learn.Receipt(*each.receipt) for each in chosen.lessons])
        later = (each for each in self._journal.passes() if each.number > chosen.number)
        relabelled = {at for each in later for part in each.lessons for at in part.entry_ids}
        for lessons in chosen.lessons:
            for entry in filter(None, map(self._journal.get, {*lessons.entry_ids} - relabelled)):
                if not lessons.presumed:
                    entry = replace(entry, state=State.LYING, label=UNLABELLED)
                self._journal.put(replace(entry, presumed=SETTLED))
        self._journal.remove_pass(chosen.number)
        return chosen

    @cached_property
    def _file(self) -> ModelFile:
        opening.check_teachable(self._model)
        return opening.for_writing(self._model)

    @cached_property
    def _sent_folders(self) -> list[Folder]:
        return self._listings.mailbox.folders_for(Role.SENT)

    def _learn_moves(self) -> None:
        present = self._reader.batches(self._journal.in_state(State.CORRECTED), "learn from")
        put_away = self._journal.where("state = ? AND gone > 0 AND label = ?", State.CORRECTED, HAM)
        for batch in filter(None, chain(present, [self._read_put_away(put_away)])):
            self._learn(batch, Provenance.CORRECTION)
            for entry, _ in batch:
                due = entry.label == SPAM and entry.side == INBOX
                state = State.DUE if due else State.LEARNED
                self._journal.put(replace(entry, state=state, presumed=SETTLED))
            self._journal.commit()
            for entry, message in batch:
                where = str(path_of(message.origin)) if entry.gone else self._listings.shown(entry)
                self._outcome.tell(about(message, Action.LEARNED, where, entry.label))
        # One that has been deleted since is not sought again.
        for entry in put_away:
            self._journal.put(replace(entry, state=State.LEARNED, presumed=SETTLED))

    def _kept(self) -> Iterator[Batch]:
        """Mail that was called spam and only read may well be spam, so it must be answered too."""
        inbox, kept = self._listings.folders[INBOX], []
        condition = "state = ? AND side = ? AND gone = 0 AND presumed = 0 AND label < 0"
        values = State.KEPT, INBOX, time.time() - _READ_WITHIN_S
        for entry in self._journal.where(f"{condition} AND arrived > ? ORDER BY id", *values):
            shows_ham = inbox.is_answered if entry.verdict == SPAM else inbox.is_read
            with suppress(OSError):
                kept += [entry] if inbox.knows_read and shows_ham(entry.place) else []
        return self._reader.batches(kept, "learn from")

    def _presume(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            self._learn(batch, Provenance.PRESUMED)
            for entry, message in batch:
                self._journal.put(
                    replace(entry, presumed=SETTLED if entry.gone else identity(message))
                )
            self._journal.commit()

    def _settle_departed(self) -> None:
        """Mail that has left the inbox for an archive is ham. Mail that was deleted may not be."""
        condition = "gone > 0 AND presumed >= 0 AND state = ? AND side = ? AND label < 0"
        departed = self._journal.where(condition, State.KEPT, INBOX)
        archived = self._read_put_away(departed)
        kept = {entry.id for entry, _ in archived}
        deleted = (entry for entry in departed if entry.id not in kept)
        soon = (entry for entry in deleted if entry.gone - entry.arrived < _DELETED_WITHIN_S)
        if withdrawn := [entry.presumed for entry in soon if entry.presumed]:
            learn.withdraw(self._file, withdrawn)
        if new := [(e, mail) for e, mail in archived if not e.presumed and e.verdict != SPAM]:
            self._presume([new])
        for entry in departed:
            self._journal.put(replace(entry, presumed=SETTLED))
        self._journal.commit()

    def _read_put_away(self, entries: Sequence[Entry]) -> Batch:
        """Read those of these mails that have come into one of the user's own folders."""
        if not entries:
            return []
        since, batch = {entry.key: entry.arrived for entry in entries}, []
        found = find_mails(self._listings.mailbox.filing_folders(), since)
        for entry in entries:
            with suppress(KeyError, OSError, UnreadableError):
                batch.append((entry, message_at(*found[entry.key])))
        return batch

    def _learn(self, batch: Batch, provenance: Provenance) -> None:
        presumed = provenance == Provenance.PRESUMED
        labels = [HAM if presumed else entry.label for entry, _ in batch]
        pairs = zip(batch, labels, strict=True)
        messages = [m._replace(label=label, provenance=provenance) for (_, m), label in pairs]
        _, receipt = learn.learn_with_receipt(self._file, messages)
        if not self._number:
            self._number = (self._journal.fact("passes") or 0) + 1
            self._journal.set_fact("passes", self._number)
        counts = (0, 0, len(batch)) if presumed else (labels.count(SPAM), labels.count(HAM), 0)
        ids = [entry.id or 0 for entry, _ in batch]
        self._journal.add_lessons(self._number, Lessons(*counts, ids, receipt))

    def _learn_sent(self) -> None:
        if not (folders := self._sent_folders):
            return
        model_id = opening.describe(self._model)[0].model_id
        stamps = [model_id, *map(stamp_or_absent, folders)]
        if None not in stamps and stamps == self._journal.fact("sent"):
            return
        known = self._journal.sent_names()
        new: dict[int, tuple[Folder, str]] = {}
        for folder in folders:
            for place in places_in(folder):
                name = hashed(f"{model_id}{folder.name_of(place)}".encode(errors="replace"))
                new |= {} if name in known else {name: (folder, place)}
        if mails := read_headers(new.values()):
            add_sent(opening.for_writing(self._model), mails)
        self._journal.add_sent_names(new)
        self._journal.set_fact("sent", stamps)
        self._journal.commit()
