"""The labelled messages that weights are fitted to and that evaluation tests on."""

import heapq
import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, pairwise
from operator import itemgetter

import numpy as np

from nbdesk.core.arrays import Ints, KeyIndex, Mask, ranges
from nbdesk.core.bayes.counts import Tally, tally_of
from nbdesk.core.bayes.model import Model
from nbdesk.core.features.bag import Bag
from nbdesk.core.features.characters import fold
from nbdesk.core.features.extraction import extract
from nbdesk.core.features.sets import NEWEST_SET
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Message, in_batches
from nbdesk.core.parallel import in_parallel
from nbdesk.core.weighted.presence import Presence, presence_of

MAX_MESSAGES = 50_000
MAX_FEATURES = 20_000_000
"""Summed over the messages, as `_likely_features` estimates them."""

_ENTRIES_AT_ONCE = 500_000


def fingerprint(message: Message) -> int:
    """Equal for duplicates: messages whose texts differ in case or outer white space at most.

    Rows without a text are told apart by their fields.
    """
    text = message.text.strip() or "\0".join(sorted(map("=".join, message.fields.items())))
    data = fold(text).strip().encode(errors="replace")
    return zlib.crc32(data) << 31 ^ zlib.adler32(data)


def _likely_features(message: Message) -> int:
    """N-grams give about two distinct features a character, and the rest one in six."""
    reach = NEWEST_SET.mail_ngram_reach if message.headers else NEWEST_SET.ngram_reach
    return 2 * min(len(message.text), reach) + message.size // 6


_Kept = tuple[int, int, int, Message]
"""Minus the fingerprint, minus the position, the copies and the message. So a heap gives the
largest fingerprint first, and of equals the latest. A named tuple takes too long to make."""


class Sampler:
    """Keeps every labelled message or, past the limits, those with the smallest fingerprints.

    The choice depends on neither order nor chance. The larger class gives way first. It never
    holds more than the limits allow, however many messages one call offers.
    """

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._heaps: tuple[list[_Kept], ...] = ([], [])
        self._sizes = [0, 0]
        self._ceilings = [math.inf, math.inf]
        """For each class, the smallest fingerprint that was dropped."""
        self._features = 0
        self._offered = 0
        self._has_copies = False

    def offer(self, messages: Iterable[Message]) -> None:
        for message in messages:
            label, copies, position = message.label, message.copies, self._offered
            self._offered += 1
            if label == UNLABELLED or (checksum := fingerprint(message)) >= self._ceilings[label]:
                continue
            heapq.heappush(self._heaps[label], (-checksum, -position, copies, message))
            self._sizes[label] += copies
            self._features += _likely_features(message) * copies
            self._has_copies |= copies != 1
            if self._is_over():
                self._shrink()

    def _is_over(self) -> bool:
        return self._features > MAX_FEATURES or sum(self._sizes) > MAX_MESSAGES

    def _shrink(self) -> None:
        sizes = self._sizes
        while self._is_over() and max(sizes) > 1:
            label = HAM if sizes[HAM] >= sizes[SPAM] else SPAM
            heap = self._heaps[label]
            minus_fingerprint, minus_position, copies, message = heapq.heappop(heap)
            features = _likely_features(message)
            # As many copies at once as would go one by one before the other class had its turn.
            excess = max(sum(sizes) - MAX_MESSAGES, (self._features - MAX_FEATURES) // features)
            dropped = max(min(copies, excess, sizes[label] - max(sizes[1 - label], 1)), 1)
            if dropped < copies:
                heapq.heappush(heap, (minus_fingerprint, minus_position, copies - dropped, message))
            sizes[label] -= dropped
            self._features -= features * dropped
            self._ceilings[label] = -minus_fingerprint

    @property
    def is_whole(self) -> bool:
        """Whether the sample has one row for each labelled message so far."""
        return not self._has_copies and self._ceilings == [math.inf, math.inf]

    def _rows(self) -> tuple[list[Message], Ints, Ints, Ints]:
        """Messages, labels, fingerprints and positions: as offered, with a row for each copy."""
        kept = list(chain(*self._heaps))
        minus_fingerprints, minus_positions, copies = (
            np.fromiter(map(itemgetter(at), kept), np.int64, len(kept)) for at in range(3)
        )
        order = np.argsort(-minus_positions)
        rows = np.repeat(order, copies[order])
        labels = np.where(rows < len(self._heaps[HAM]), HAM, SPAM).astype(np.int8)
        messages = [kept[row][-1] for row in rows.tolist()]
        return messages, labels, -minus_fingerprints[rows], -minus_positions[rows]

    def labels_and_fingerprints(self) -> tuple[Ints, Ints]:
        return self._rows()[1:3]

    def parts(self, model: Model) -> list[Presence]:
        """The messages kept, with only what a fit needs. `model` has counted them."""
        batches = in_batches(self._rows()[0])
        return list(in_parallel(lambda batch: presence_of(_bag(model, batch)), batches))

    def sample(self, model: Model) -> "Sample":
        """The messages kept, as features of `model`, which has counted them."""
        rows = self._rows()
        return Sample(_stacked(model, rows[0]), *rows)


@dataclass(frozen=True)
class Sample:
    bag: Bag
    """Its columns are the model's feature ids, and its entries are in row order."""
    messages: Sequence[Message]
    labels: Ints
    fingerprints: Ints
    positions: Ints
    """Each message's index among all that were offered, unlabelled ones included."""

    @cached_property
    def starts(self) -> Ints:
        """The first entry of each message, and then the number of entries."""
        rows = self.bag.rows
        return np.searchsorted(rows, np.arange(self.bag.size + 1, dtype=rows.dtype))

    def where(self, chosen: Mask) -> "Sample":
        lengths = np.diff(self.starts)[chosen]
        part = self.bag.where(ranges(self.starts[:-1][chosen], lengths))
        rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        bag = replace(part, size=len(lengths), rows=rows)
        columns = (each[chosen] for each in (self.labels, self.fingerprints, self.positions))
        return Sample(bag, list(compress(self.messages, chosen)), *columns)

    def tally(self) -> Tally:
        return tally_of(self.bag, self.labels)

    def folds(self, count: int) -> Ints:
        return folds_of(self.labels, self.fingerprints, count)

    def parts(self) -> Iterator[Presence]:
        """Its messages a batch at a time, in order."""
        bag, starts = self.bag, self.starts
        cuts = np.searchsorted(starts, np.arange(0, starts[-1], _ENTRIES_AT_ONCE)).tolist()
        for first, stop in pairwise(sorted({0, *cuts, bag.size})):
            # One number for each entry, with its column above its row, sorts them by column.
            entries = slice(starts[first], starts[stop])
            packed = bag.columns[entries].astype(np.int64) << 32 | bag.rows[entries] - first
            packed.sort()
            rows, columns = packed & 0xFFFFFFFF, packed >> 32
            yield presence_of(replace(bag, size=stop - first, rows=rows, columns=columns))


def folds_of(labels: Ints, fingerprints: Ints, count: int) -> Ints:
    """A fold for each message. Duplicates share one, and each class is spread evenly."""
    _, first, group = np.unique(fingerprints, return_index=True, return_inverse=True)
    group_folds = np.zeros(len(first), dtype=np.int64)
    for label in (HAM, SPAM):
        of_class = labels[first] == label
        group_folds[of_class] = np.arange(np.count_nonzero(of_class)) % count
    return group_folds[group]


def _bag(model: Model, batch: Sequence[Message]) -> Bag:
    features = extract(batch, all_kinds=True, feature_set=model.counts.feature_set)
    return model.bag(len(batch), features)


def _stacked(model: Model, messages: Sequence[Message]) -> Bag:
    counts, index = model.counts, KeyIndex(model.counts.keys)
    spell = counts.spellings.__getitem__

    def by_row(batch: Sequence[Message]) -> Bag:
        bag = _bag(model, batch)
        ids = index.locate(bag.keys).take(bag.columns)
        order = np.argsort(bag.rows.astype(np.uint16), kind="stable")
        if ids.min(initial=0) < 0:
            order = order[ids[order] >= 0]
        parts = (bag.rows, ids, bag.repeats)
        rows, columns, repeats = (part.astype(np.int32).take(order) for part in parts)
        manual = None if bag.manual is None else bag.manual[order]
        return Bag(bag.size, counts.keys, rows, columns, repeats, spell, manual)

    bags = list(in_parallel(by_row, in_batches(messages))) or [by_row([])]
    offsets = np.cumsum([0, *(bag.size for bag in bags)]).tolist()
    manual = [bag.manual for bag in bags if bag.manual is not None]
    return Bag(
        len(messages),
        counts.keys,
        np.concatenate([bag.rows + offset for bag, offset in zip(bags, offsets, strict=False)]),
        np.concatenate([bag.columns for bag in bags]),
        np.concatenate([bag.repeats for bag in bags]),
        spell,
        np.concatenate(manual) if manual else None,
    )
