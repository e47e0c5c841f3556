"""Everything that the window writes for the user."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nbdesk.control.rows import Stored
from nbdesk.control.tasks.learning import Snapshot, recount, refit
from nbdesk.control.worker import Progress, stage
from nbdesk.core.arrays import Ints
from nbdesk.core.counts import Counts
from nbdesk.core.errors import NbdeskError
from nbdesk.core.keys import Kind, field_prefix, field_prefixes, kinds_of
from nbdesk.core.message import Message
from nbdesk.core.model import Model
from nbdesk.core.verdicts import judge_each
from nbdesk.core.word_table import word_columns
from nbdesk.formats import export, model_file
from nbdesk.formats.model_parts import Saved


class ChangedOnDiskError(NbdeskError):
    """Saving would replace what another window or program has written."""


class Target(NamedTuple):
    path: Path
    frozen: bool
    """Leave the messages out."""
    stamp: tuple[int, ...] | None = None
    """If given, only a file that still has this stamp may be replaced."""

    def check_unchanged(self) -> None:
        if self.stamp is not None and model_file.stamp(self.path) not in (self.stamp, ()):
            raise ChangedOnDiskError(f"{self.path} has changed on disk since it was opened.")


def save_model(
    progress: Progress, snapshot: Snapshot, target: Target, catch_up: bool
) -> tuple[int, ...]:
    """Returns the new file's stamp. With `catch_up`, lagging weights are fitted first."""
    target.check_unchanged()
    model = replace(snapshot.model, learned=recount(stage(progress, 0, 0.1), snapshot))
    snapshot = snapshot._replace(model=model, counted=snapshot.rows)
    lag = snapshot.weights_lag
    if lag and catch_up and model.settings.rich:
        model, lag = replace(model, weights=refit(stage(progress, 0.1, 0.5), snapshot)), False

    rich = model.settings.rich or not target.frozen
    model = Model(_in_use(model, rich), model.settings, model.weights if rich else None)
    with model_file.writing(target.path) as writer:
        if not target.frozen:
            table = snapshot.stored(snapshot.rows.present())
            names = {name.casefold() for name in model.settings.field_names}
            for batch in table.batches(stage(progress, 0.5, 1)):
                writer.add([_with_fields(m, names) if m.fields else m for m in batch])
        writer.finish(Saved(model, rich, target.frozen, lag))
        target.check_unchanged()
    return model_file.stamp(target.path)


def _in_use(model: Model, rich: bool) -> Counts:
    """The counts without those of removed field columns, or of kinds that will never be used."""
    counts = model.learned
    kinds = kinds_of(counts.keys)
    prefixes = [field_prefix(name) for name in model.settings.field_names]
    has_column = np.isin(field_prefixes(counts.keys).view(np.int64), prefixes)
    used = np.where(kinds == Kind.FIELD, has_column, rich or kinds == Kind.WORD)
    return replace(counts, table=counts.table * used)


def _with_fields(message: Message, names: set[str]) -> Message:
    fields = {name: value for name, value in message.fields.items() if name.casefold() in names}
    return message._replace(fields=fields)


def export_table(progress: Progress, stored: Stored, path: Path, names: Sequence[str]) -> None:
    messages = (
        message._replace(fields={name: message.field(name) for name in names})
        for message in stored.messages(progress)
    )
    export.export_messages(path, messages, names)


def export_verdicts(
    progress: Progress, stored: Stored, model: Model, path: Path, columns: Sequence[str]
) -> None:
    export.export_verdicts(path, judge_each(model, stored.batches(progress)), columns)


def export_sorted(
    progress: Progress, stored: Stored, model: Model, folder: Path, sources: Sequence[Path]
) -> export.SortReport:
    return export.sort_into(
        folder, judge_each(model, stored.batches(progress)), replace=True, sources=sources
    )


def export_words(progress: Progress, model: Model, ids: Ints, path: Path) -> None:
    def rows() -> Iterator[Sequence[object]]:
        for start in range(0, len(ids), 10_000):
            progress(start / len(ids))
            yield from zip(*word_columns(model, ids[start : start + 10_000]).values(), strict=True)

    export.write_table(path, list(word_columns(model, ids[:0])), rows())
