"""A sample as the matrices that fitting works on.

Symbols: n messages, m shared features (in two messages or more), v field values, g groups.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from nbdesk.core.arrays import Floats, Ints, KeyIndex, Mask, ranges
from nbdesk.core.bayes.groups import GROUPS, UNCOUNTED, scaling_of, size_groups
from nbdesk.core.bayes.model import Model
from nbdesk.core.parallel import in_parallel
from nbdesk.core.weighted.presence import Presence

# A rarer feature has no weight of its own, which could only learn its one message by heart. Nor
# does it add to that message's score once the message is left out, so it needs no column.
_LEAST_MESSAGES = 2

# A batch's entries are sorted into bands, each with a row for every message. First come the shared
# features of each counted group, then the field values, then the remaining features of each group.
_VALUES_BAND, _FIRST_UNSHARED_BAND, _BANDS = UNCOUNTED, GROUPS, 2 * GROUPS


class ScaledPresence:
    """A matrix (n, m) with `scaling[message, group]` where the message has the feature.

    It stores no value for an entry, which would double its memory. Each block holds a batch of
    messages as ones, in the row `group * (messages in the batch) + message`.
    """

    def __init__(self, blocks: list[csr_array], scaling: Floats) -> None:
        """It takes the blocks over. `scaling` has a column for each group that they have."""
        ones = np.ones(max(block.nnz for block in blocks), np.float32)
        for block in blocks:
            block.data = ones[: block.nnz]
        self._blocks, self._scaling = blocks, scaling
        self._groups = scaling.shape[1]
        self._firsts = np.cumsum([0, *(block.shape[0] // self._groups for block in blocks)])

    def __matmul__(self, vector: Floats) -> Floats:
        single = vector.astype(np.float32)
        sums = in_parallel(lambda block: (block @ single).reshape(self._groups, -1), self._blocks)
        products: Floats = np.einsum("ng,gn->n", self._scaling, np.hstack(list(sums)))
        return products

    def __getitem__(self, rows: Ints) -> csr_array:
        """These rows, which must ascend, in single precision."""
        by_block = np.split(rows, np.searchsorted(rows, self._firsts[1:-1]))
        columns, lengths = [], []
        for block, first, own in zip(self._blocks, self._firsts, by_block, strict=False):
            group_starts = np.arange(self._groups) * (block.shape[0] // self._groups)
            at = np.add.outer(own - first, group_starts).ravel()
            lengths.append(block.indptr[at + 1] - block.indptr[at])
            columns.append(block.indices.take(ranges(block.indptr[at], lengths[-1])))
        sizes = np.concatenate(lengths)
        values = np.repeat(self._scaling[rows].astype(np.float32), sizes)
        starts = np.append(0, np.cumsum(sizes))[:: self._groups].astype(np.int32)
        shape = (len(rows), self._blocks[0].shape[1])
        return csr_array((values, np.concatenate(columns), starts), shape)


class Design(NamedTuple):
    ids: Ints
    """Shape (m,): the model's id of each column."""
    groups: Ints
    """Shape (m,)."""
    scaled: ScaledPresence
    """Shape (n, m): 1/sqrt(sizes[message, group]) where the message has the feature."""
    sizes: Ints
    """Shape (n, g): how many of the vocabulary's features a message has, shared or not."""
    has_text: Mask
    """Shape (n,): whether it has any of those that is no field's value."""
    field_values: csr_array
    """Shape (n, v): true where the message has the value."""


def design_of(model: Model, parts: Iterable[Presence]) -> Design:
    """Each part is let go once it is read."""
    counts, values = model.counts, model.vocabulary.field_values
    groups = size_groups(counts.keys, model.vocabulary.active)
    seen = counts.message_counts[0] + counts.message_counts[1]
    ids = np.flatnonzero((seen >= _LEAST_MESSAGES) & (groups != UNCOUNTED))
    value_count = values.stop - values.start
    # A last place serves the id -1: sharing a model takes its rare features out of the counts.
    band_of = np.append(groups, UNCOUNTED).astype(np.int32) + _FIRST_UNSHARED_BAND
    column_of = np.zeros(len(band_of), dtype=np.int32)
    band_of[ids], column_of[ids] = groups[ids], np.arange(len(ids))
    band_of[values.start + np.flatnonzero(seen[values])] = _VALUES_BAND
    column_of[values] = np.arange(value_count)
    index = KeyIndex(counts.keys)

    def convert(part: Presence) -> tuple[csr_array, Ints, csr_array]:
        own_ids, size = index.locate(part.keys), part.size
        rows = np.repeat(band_of.take(own_ids) * size, np.diff(part.starts))
        rows += part.rows
        ones, shape = np.ones(len(rows), np.bool_), (_BANDS * size, len(own_ids))
        banded, columns = csc_array((ones, rows, part.starts), shape).tocsr(), column_of[own_ids]

        def bands(first: int, stop: int, width: int) -> csr_array:
            starts = banded.indptr[first * size : stop * size + 1]
            placed = columns.take(banded.indices[starts[0] : starts[-1]])
            return csr_array(
                (ones[: len(placed)], placed, starts - starts[0]), (len(starts) - 1, width)
            )

        sizes = np.diff(banded.indptr).reshape(2, GROUPS, size).sum(axis=0).T
        fields = bands(_VALUES_BAND, _FIRST_UNSHARED_BAND, value_count)
        return bands(0, _VALUES_BAND, len(ids)), sizes, fields

    blocks, sizes, fields = zip(*in_parallel(convert, parts), strict=True)
    table = np.concatenate(sizes)
    scaling = scaling_of(table.ravel()).reshape(-1, GROUPS)[:, :UNCOUNTED]
    scaled, has_text = ScaledPresence(list(blocks), scaling), table[:, :UNCOUNTED].sum(axis=1) > 0
    return Design(ids, groups[ids], scaled, table, has_text, vstack(fields, format="csr"))
