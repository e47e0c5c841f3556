"""Making and undoing a correction of the Mail page, as part of a visit."""

import pickle
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nbdesk import opening
from nbdesk.core.errors import NbdeskError
from nbdesk.core.identity import identities
from nbdesk.mailbox.journal import Entry
from nbdesk.mailbox.visit import Mail, Request
from nbdesk.mailbox.watcher import Watcher
from nbdesk.tasks.learn import as_corrections, identities_in, learn, restore_labels


class Correction(NamedTuple):
    """A label that the user gives to some mails."""

    label: int
    mails: Sequence[Mail]
    record: Path
    """A private file, in which `make` leaves what it found for `undo`. The window cannot know
    that, since earlier corrections may still be on their way."""

    def requests(self, *, undoing: bool = False) -> list[Request]:
        """One for each account, and one for the mail that lies in no inbox or junk folder."""
        groups: defaultdict[Path | None, list[Mail]] = defaultdict(list)
        for mail in self.mails:
            groups[mail.inbox if mail.entry and not mail.entry.gone else None].append(mail)
        requests = []
        for number, (inbox, mails) in enumerate(groups.items()):
            part = Correction(self.label, mails, self.record.with_suffix(f".{number}"))
            requests.append(Request(inbox, part.undo if undoing else part.make))
        return requests

    def make(self, subject: Watcher | Path) -> None:
        """`subject` is the account's watcher or, for mail outside it, the model's path."""
        messages = [mail.message for mail in self.mails]
        entry_ids = [mail.entry.id or 0 for mail in self.mails if mail.entry]
        opening.check_teachable(model := _model_of(subject))
        state = (file := opening.for_writing(model)).state()
        ids = state.rows.holding(identities_in(file.store(state.header), state, messages))

        def write_record(entries: list[Entry]) -> None:
            try:
                self.record.write_bytes(pickle.dumps((entries, ids, state.rows.at(ids))))
            except OSError as error:
                raise NbdeskError(f"Cannot write {self.record}: {error.strerror}.") from error

        if isinstance(subject, Watcher):
            subject.correct(entry_ids, self.label, write_record)
        else:
            write_record([])
            learn(file, list(as_corrections(m._replace(label=self.label) for m in messages)))

    def undo(self, subject: Watcher | Path) -> None:
        try:
            entries, ids, rows = pickle.loads(self.record.read_bytes())
            self.record.unlink()
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise NbdeskError("That correction had failed, so there is nothing to undo.") from error
        left = subject.restore(entries, self.label) if isinstance(subject, Watcher) else 0
        named = identities([mail.message for mail in self.mails])
        restore_labels(opening.for_writing(_model_of(subject)), named, self.label, ids, rows)
        if left:
            mails = "1 mail has" if left == 1 else f"{left:,} mails have"
            raise NbdeskError(f"{mails} been labelled again since, and will keep the newer label.")


def _model_of(subject: Watcher | Path) -> Path:
    return subject.model.path if isinstance(subject, Watcher) else subject
