"""A fresh training: from batches of messages to a model, in one pass."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from nbdesk.core.bayes.counts import Counts, Tally, accumulate, bagged
from nbdesk.core.bayes.model import Model
from nbdesk.core.bayes.senders import with_servers, with_signs
from nbdesk.core.bayes.weights import Weights
from nbdesk.core.errors import NbdeskError
from nbdesk.core.features.plain.leetspeak import read_through_leetspeak
from nbdesk.core.message import Message, SentBatch
from nbdesk.core.parallel import Mapper, in_parallel, with_results
from nbdesk.core.settings import Classes, Settings
from nbdesk.core.weighted.fitting import fit_parts
from nbdesk.core.weighted.presence import Presence, presence_of
from nbdesk.core.weighted.sample import Sampler
from nbdesk.store.new_file import Packed, Writer, packed


class _Prepared(NamedTuple):
    """All that can be made of one batch without knowing the others."""

    tally: Tally
    presence: Presence | None
    packed: Packed | None


def _prepare(batch: Sequence[Message], *, weighted: bool, stored: bool) -> _Prepared:
    plain = read_through_leetspeak([message.text for message in batch])
    bag, tally = bagged(batch, all_kinds=weighted, plain=plain)
    presence = presence_of(bag) if weighted else None
    return _Prepared(tally, presence, packed(batch, plain.texts) if stored else None)


def train(
    batches: Iterable[Sequence[Message]],
    settings: Settings,
    writer: Writer | None = None,
    each: Mapper = in_parallel,
) -> Model:
    """Train a model, and give `writer` the messages. Their fields are added to the settings."""
    sampler = Sampler()
    names: dict[str, None] = {}
    # While the sample is the whole table, what was extracted to count it serves the fit too.
    parts: list[Presence] = []

    def is_reusable() -> bool:
        return sampler.is_whole and not settings.fixed_list

    def tallies() -> Iterator[Tally]:
        work = partial(_prepare, weighted=settings.is_weighted, stored=writer is not None)
        for batch, prepared in with_results(each, work, batches, SentBatch):
            for message in batch:
                if message.fields or message.headers:
                    names.update(dict.fromkeys(message.field_names))
            if writer:
                writer.add(batch, prepared.packed)
            if prepared.presence:
                # Load it for the fit now, while the workers keep the other cores busy.
                import scipy.sparse  # noqa: F401

                sampler.offer(batch)
                parts.append(prepared.presence)
                if not is_reusable():
                    parts.clear()
            yield prepared.tally

    model = Model(accumulate(Counts.empty(), tallies()), settings.with_fields(names))
    if not settings.is_weighted:
        return model
    return replace(model, weights=fit_sample(model, sampler, parts if is_reusable() else None))


def fit_sample(
    model: Model, sampler: Sampler, extracted: list[Presence] | None = None
) -> Weights | None:
    """Weights for a model that has counted the sampler's messages. Empties the last two."""
    parts = sampler.parts(model) if extracted is None else extracted
    labels, fingerprints = sampler.labels_and_fingerprints()
    # Neither the messages nor a part that has been read need outlast the fit's large arrays.
    sampler.clear()
    drained = (parts.pop(0) for _ in range(len(parts)))
    return fit_parts(model, drained, labels, fingerprints)


def train_into(
    writer: Writer,
    batches: Iterable[Sequence[Message]],
    settings: Settings,
    classes: Callable[[], Classes] | None = None,
    each: Mapper = in_parallel,
) -> Model:
    """Train a new model, and write it with its messages. `classes` is asked once all are read."""
    known = settings

    def signed() -> Iterator[Sequence[Message]]:
        nonlocal known
        for batch in batches:
            known = with_servers(known, batch)
            yield with_signs(known, batch)

    model = train(signed(), settings, writer, each)
    named = classes() if classes else settings.classes
    model = replace(model, settings=replace(model.settings, servers=known.servers, classes=named))
    if not model.learned.messages.any():
        raise NbdeskError("No message is labelled spam or ham, so there is nothing to learn.")
    writer.finish(model, all_kinds=settings.is_weighted)
    return model
