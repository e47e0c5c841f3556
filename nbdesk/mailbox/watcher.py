"""A pass over a mailbox: find what has happened, learn from the user, judge, and file.

A pass holds the mailbox's lock, and may be killed at any point: the next one takes over.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from nbdesk.core.bayes.model import Model
from nbdesk.core.bayes.verdicts import judge
from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import HAM, SPAM, UNLABELLED
from nbdesk.core.progress import silent
from nbdesk.mailbox.events import Action, Event, Outcome, about, reason_for
from nbdesk.mailbox.filing import Filer
from nbdesk.mailbox.folders.folder import INBOX, JUNK
from nbdesk.mailbox.folders.maildir import Maildir
from nbdesk.mailbox.journal import (
    EARLY,
    REASONS_KEPT,
    SETTLED,
    Entry,
    Journal,
    Pass,
    State,
    journal_path,
    make_state_folder,
    state_folder,
)
from nbdesk.mailbox.layout import Mailbox
from nbdesk.mailbox.listings import Batch, Listings, Reader
from nbdesk.mailbox.reasons import recorded
from nbdesk.mailbox.teaching import Teacher
from nbdesk.mailbox.tracking import Tracker
from nbdesk.opening import LiveModel, model_file
from nbdesk.store.locks import locked
from nbdesk.tasks.refit import refit

_MOST_ROUNDS = 10


def question(count: int) -> str:
    """Word the question about moves that may not be the user's."""
    mails, them = ("1 mail has", "it") if count == 1 else (f"{count:,} mails have", "them")
    return (
        f"{mails} moved into or out of the junk as if by a restore or a new sync, so nothing is "
        f"learned from {them} until you say who moved {them}."
    )


class Watcher:
    """Use one from a single thread, and close it."""

    def __init__(
        self, model: LiveModel, mailbox: Mailbox, tell: Callable[[Event], object], *, move: bool
    ) -> None:
        self.model, self.mailbox, self.move = model, mailbox, move
        self.journal = Journal(journal_path(mailbox.inbox))
        self.listings = Listings(mailbox)
        self.outcome = Outcome(tell)
        self._reader = Reader(self.listings, self.journal, self.outcome)

    def close(self) -> None:
        self.journal.close()

    @property
    def can_move(self) -> bool:
        return all(folder.can_move for folder in self.listings.folders)

    def run(self, *, thorough: bool = True, patient: bool = False) -> None:
        """One pass. A `thorough` one also tries again what could not be read.

        A `patient` one counts on another, SETTLING_S after it has `found_change`.
        """
        self.outcome.begin()
        try:
            with self._exclusively():
                teacher = self._teacher()
                for _ in range(_MOST_ROUNDS):
                    self.outcome.unfinished = False
                    self._round(teacher, thorough, patient)
                    if not self.outcome.unfinished:
                        return
            if not patient:
                self.outcome.complain("The mailbox kept changing, so some mail is left for later.")
        except NbdeskError as error:
            self.outcome.complain(str(error))
        except BrokenPipeError:
            raise
        except OSError as error:
            self.outcome.complain(f"Cannot use {error.filename or 'a file'}: {reason_for(error)}.")

    def correct(
        self,
        entry_ids: Sequence[int],
        label: int,
        record: Callable[[list[Entry]], None] = lambda _: None,
    ) -> None:
        """The user's word on these mails. Those on the wrong side move, if their folder allows.

        Before anything changes, `record` is given the entries that `restore` would need.
        """
        with self._exclusively():
            self._track(patient=True)
            filer = self._filer() if self.can_move else None
            present = [e for e in map(self.journal.get, entry_ids) if e and not e.gone]
            record(present)
            for entry in present:
                self.journal.put(replace(entry, state=State.CORRECTED, label=label))
                self.journal.commit()
                try:
                    if filer and entry.side != label and (label == HAM or self._junk_is_there()):
                        filer.move_for_user(entry, label)
                except OSError as error:
                    raise NbdeskError(self._failure(entry, error)) from error
        if gone := len(entry_ids) - len(present):
            raise NbdeskError(
                f"Mail that has left the inbox and the junk is not corrected ({gone:,})."
            )

    def restore(self, earlier: Sequence[Entry], label: int) -> int:
        """Undo `correct` in the folders and the journal.

        Returns how many mails no longer have `label`. Those stay as they are.
        """
        left = 0
        with self._exclusively():
            self._track(patient=True)
            filer = self._filer() if self.can_move else None
            for old in earlier:
                entry = self.journal.get(old.id or 0)
                if not entry or entry.label != label:
                    left += 1
                    continue
                try:
                    if filer and not entry.gone and entry.side != old.side:
                        entry.place = filer.move_for_user(entry, old.side)
                        entry.side, entry.changed, entry.former_name = old.side, 0, old.former_name
                except OSError as error:
                    raise NbdeskError(self._failure(entry, error)) from error
                if entry.state != State.CORRECTED:
                    self.journal.remove_lesson(entry)
                entry.label, entry.presumed, entry.note = old.label, old.presumed, old.note
                entry.state = old.state if entry.side == old.side else State.LYING
                self.journal.put(entry)
                self.journal.commit()
        return left

    def learn(self) -> None:
        """Only the part of a pass that learns from the user's corrections and moves."""
        with self._exclusively():
            self._track(patient=True)
            self._teacher().teach()

    def answer(self, *, by_user: bool) -> int:
        """Say who made the moves that are in question, and return how many there were.

        The next pass learns from the user's. After a restore it files the spam again.
        """
        with self._exclusively():
            self._track(patient=False)
            questioned = self.journal.questioned()
            for entry in questioned:
                state = State.NEW if entry.side == INBOX else State.LYING
                entry.state = State.CORRECTED if by_user else state
                entry.label = entry.side if by_user else entry.label
                self.journal.put(replace(entry, presumed=SETTLED))
        return len(questioned)

    def take_back(self, number: int | None = None) -> Pass:
        """Undo the lessons of one pass, or of the latest that taught any. No mail moves."""
        with self._exclusively():
            return self._teacher().take_back(number)

    def _teacher(self) -> Teacher:
        return Teacher(self.model.path, self.listings, self.journal, self.outcome)

    @contextmanager
    def _exclusively(self) -> Iterator[None]:
        make_state_folder()
        with locked(self.journal.path, "watch"), self.journal.opened():
            yield

    def _round(self, teacher: Teacher, thorough: bool, patient: bool) -> None:
        self._track(patient=patient)
        teacher.teach()
        if INBOX not in self.listings.places:
            return
        # To the minute, since each write makes the other watchers read the journal again.
        self.journal.set_fact("passed", time.time() // 60 * 60)
        self.journal.commit()
        if questioned := len(self.journal.questioned()):
            self.outcome.complain(question(questioned), Action.QUESTION)
        states = [State.NEW, State.DUE, *[State.UNREADABLE] * thorough]
        waiting = self.journal.in_state(*states)
        waiting += self.journal.where("state = ? AND note = ? AND gone = 0", State.KEPT, EARLY)
        if not (waiting := [entry for entry in waiting if entry.side == INBOX]):
            return
        model = self._model_to_judge_by()
        filer = self._filer() if self._may_file(model) else None

        def needs_verdict(entry: Entry) -> bool:
            # Spam that has waited is judged again, since the model may know better by now.
            if entry.state == State.DUE:
                return filer is not None or (self.can_move and self._is_spared(entry))
            return entry.state != State.KEPT or not model.too_few

        waiting = list(filter(needs_verdict, waiting))
        newest = {entry.id for entry in waiting[-REASONS_KEPT:]}
        for batch in self._reader.batches(waiting, "judge"):
            self._judge(model, batch, filer)
            for entry, message in batch:
                if entry.id in newest and entry.label == UNLABELLED:
                    self.journal.set_reasons(entry, recorded(model, message))
        # Mail that was read before it came here teaches in this same pass.
        teacher.teach()

    def _model_to_judge_by(self) -> Model:
        """Mail that has waited for enough lessons is judged by weights that have seen them."""
        model = self.model.current()
        is_lacking = model.too_few or not model.ready
        if self.journal.fact("lacking") and not is_lacking:
            with suppress(NbdeskError):
                refit(silent, model_file(self.model.path))
            model = self.model.current()
        self.journal.set_fact("lacking", is_lacking)
        self.journal.commit()
        model.check_ready()
        return model

    def _may_file(self, model: Model) -> bool:
        if not (self.move and self.can_move and self._junk_is_usable()):
            return False
        if model.too_few and self.journal.in_state(State.NEW, State.DUE):
            self.outcome.note(f"Nothing is moved yet. {model.caution}")
        return not model.too_few

    def _track(self, *, patient: bool) -> None:
        listings, journal = self.listings, self.journal
        listings.refresh(journal)
        for side, error in listings.failures.items():
            self.outcome.unfinished |= isinstance(error, BlockingIOError)
            expected = side == JUNK and listings.junk_is_yet_to_come(journal)
            if not expected and not isinstance(error, BlockingIOError):
                self.outcome.complain(f"Cannot read {self.mailbox[side]}: {reason_for(error)}.")
        if INBOX not in listings.places:
            return
        self._recover()
        # In Thunderbird's accounts, the add-on itself reports a rescue into such a folder.
        is_mirror = self.mailbox.inbox.is_relative_to(state_folder().resolve())
        filing_folders = () if is_mirror else self.mailbox.filing_folders()
        tracker = Tracker(journal, listings.folders, filing_folders, patient=patient)
        tracker.follow(listings.places)
        listings.record(journal, whole=not tracker.missed)
        journal.commit()
        self.outcome.unfinished |= tracker.missed
        self.outcome.found_change |= tracker.changed

    def _recover(self) -> None:
        filer = self._filer()
        for entry in filer.recover() if filer else ():
            where = self.listings.shown(entry)
            if entry.state == State.FILED:
                self.outcome.tell(Event(Action.MOVED, where, SPAM, entry.log_odds))
            elif entry.state == State.KEPT:
                self.outcome.complain(f"{where} stays, since filing it was interrupted.")

    def _judge(self, model: Model, batch: Batch, filer: Filer | None) -> None:
        messages = [message for _, message in batch]
        _, scores, verdicts = judge(model, messages)
        events, due = [], []
        for (entry, message), verdict, log_odds in zip(batch, verdicts, scores, strict=True):
            was_due, was_kept = entry.state == State.DUE, entry.state == State.KEPT
            if entry.label == UNLABELLED:
                entry.verdict, entry.log_odds = verdict, log_odds
            is_due = verdict == SPAM and not self._is_spared(entry)
            entry.state = State.DUE if is_due else State.KEPT
            entry.note = EARLY if model.too_few else ""
            self.journal.put(entry)
            action = Action.WOULD_MOVE if is_due and self.can_move else Action.KEPT
            event = about(message, action, self.listings.shown(entry), verdict, log_odds)
            if is_due and filer:
                due.append((entry, event, was_due))
            elif is_due or not was_kept:
                events.append(event)
        self.journal.commit()
        for event in events:
            self.outcome.tell(event)
        for entry, event, was_due in due:
            if filer and (filed := self._file(filer, entry)):
                self.outcome.tell(
                    event._replace(action=Action.MOVED, where=self.listings.shown(filed))
                )
            elif not was_due and not self.outcome.unfinished:
                self.outcome.tell(event)

    def _is_spared(self, entry: Entry) -> bool:
        """Mail that the user has seen to, or rescued. The model may have missed that lesson."""
        inbox = self.listings.folders[INBOX]
        if entry.label != SPAM and inbox.can_move and inbox.is_touched(entry.place):
            return True
        rescued = any(each.label == HAM for each in self.journal.where("key = ?", entry.key))
        return (rescued and entry.label != SPAM) or self.journal.copy_of(entry) is not None

    def _file(self, filer: Filer, entry: Entry) -> Entry | None:
        try:
            return filer.file(entry) if self._junk_is_there() else None
        except FileNotFoundError:
            self.outcome.unfinished = True
        except OSError as error:
            self.outcome.complain(self._failure(entry, error))
        return None

    def _junk_is_usable(self) -> bool:
        if JUNK not in self.listings.places and not self.listings.junk_is_yet_to_come(self.journal):
            return False
        if self.listings.junk_is_not_synced():
            self.outcome.complain(
                f"Nothing is moved, because the program that syncs this mailbox does not carry "
                f"{self.mailbox.junk}, and would delete filed mail from the server. Have it sync "
                "the server's own junk folder."
            )
            return False
        return True

    def _junk_is_there(self) -> bool:
        junk = self.listings.folders[JUNK]
        if not self._junk_is_usable():
            return False
        if self.listings.junk_is_yet_to_come(self.journal) and isinstance(junk, Maildir):
            junk.create()
            self.listings.refresh(self.journal)
            self.journal.set_folder(JUNK, junk.path, None)
        return JUNK in self.listings.places

    def _filer(self) -> Filer | None:
        inbox, junk = self.listings.folders
        if isinstance(inbox, Maildir) and isinstance(junk, Maildir):
            return Filer(self.journal, inbox, junk)
        return None

    def _failure(self, entry: Entry, error: OSError) -> str:
        return f"Cannot move {self.listings.shown(entry)}: {reason_for(error)}."
