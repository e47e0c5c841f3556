"""A sample as the matrices that fitting works on.

Symbols: n messages, m shared features (in two messages or more), v field values, g groups.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, vstack

from nbdesk.core.arrays import Floats, Ints, KeyIndex, Mask
from nbdesk.core.bayes.groups import GROUPS, UNCOUNTED, cells_of, scaling_of, size_groups
from nbdesk.core.bayes.model import Model
from nbdesk.core.parallel import CORES, in_parallel
from nbdesk.core.weighted.presence import Presence

# A rarer feature has no weight of its own, which could only learn its one message by heart. Nor
# does it add to that message's score once the message is left out, so it needs no column.
_LEAST_MESSAGES = 2
_ENTRIES_FOR_THREADS = 2_000_000


class Design(NamedTuple):
    ids: Ints
    """Shape (m,): the model's id of each column."""
    groups: Ints
    """Shape (m,)."""
    scaled: csr_array
    """Shape (n, m): 1/sqrt(sizes[message, group]) where the message has the feature."""
    sizes: Ints
    """Shape (n, g): how many of the vocabulary's features a message has, shared or not."""
    has_text: Mask
    """Shape (n,): whether it has any of those that is no field's value."""
    field_values: csr_array
    """Shape (n, v): 1 where the message has the value."""


def design_of(model: Model, parts: Iterable[Presence], entries: int) -> Design:
    """`entries` is the most that the parts have in all. Each is let go once it is read."""
    counts, values = model.counts, model.vocabulary.field_values
    groups = size_groups(counts.keys, model.vocabulary.active)
    is_shared = counts.message_counts[0] + counts.message_counts[1] >= _LEAST_MESSAGES
    ids = np.flatnonzero(is_shared & (groups != UNCOUNTED))
    is_counted = counts.message_counts.any(axis=0)
    # A last place serves the id -1: sharing a model takes its rare features out of the counts.
    groups, is_counted = np.append(groups, np.int8(UNCOUNTED)), np.append(is_counted, False)
    column_of = np.full(len(groups), -1, dtype=np.int32)
    column_of[ids] = np.arange(len(ids))
    index = KeyIndex(counts.keys)

    def convert(part: Presence) -> tuple[csr_array, Ints, csr_array]:
        own_ids = index.locate(part.keys)
        lengths = np.diff(part.starts)
        cells = cells_of(part.rows, np.repeat(groups.take(own_ids), lengths))
        sizes = np.bincount(cells, minlength=part.size * GROUPS)
        scaling = scaling_of(sizes).astype(np.float32).take(cells)
        shape = (part.size, len(own_ids))
        by_column = csc_array((scaling, part.rows.astype(np.int32), part.starts), shape)
        shared = np.flatnonzero(column_of.take(own_ids) >= 0)
        in_fields = (values.start <= own_ids) & (own_ids < values.stop)
        is_value = np.flatnonzero(in_fields & is_counted.take(own_ids))
        fields = _placed(by_column, is_value, own_ids - values.start, values.stop - values.start)
        fields.data[:] = 1
        return _placed(by_column, shared, column_of.take(own_ids), len(ids)), sizes, fields

    # Filled in place, because stacking would need the memory twice. What is not filled costs none.
    data, columns = np.empty(entries, np.float32), np.empty(entries, np.int32)
    starts, sizes, fields, end = [np.zeros(1, np.int32)], [], [], 0
    for block, block_sizes, block_fields in in_parallel(convert, parts):
        place = slice(end, end + block.nnz)
        data[place], columns[place] = block.data, block.indices
        starts.append(block.indptr[1:] + end)
        sizes.append(block_sizes)
        fields.append(block_fields)
        end = place.stop
    table = np.concatenate(sizes).reshape(-1, GROUPS)
    scaled = _viewing(data, columns, np.concatenate(starts).astype(np.int32), len(ids))
    has_text = table[:, :UNCOUNTED].sum(axis=1) > 0
    return Design(ids, groups[ids], scaled, table, has_text, vstack(fields, format="csr"))


def product(matrix: csr_array, vector: Floats) -> Floats:
    """`matrix @ vector` in single precision, with a large matrix's rows shared among the cores."""
    single, starts = vector.astype(np.float32), matrix.indptr
    if matrix.nnz < _ENTRIES_FOR_THREADS:
        return np.asarray(matrix @ single, dtype=np.float64)
    cuts = np.searchsorted(starts, np.arange(CORES) * (matrix.nnz // CORES)).tolist()
    parts = [
        _viewing(matrix.data, matrix.indices, starts[first : last + 1], len(vector))
        for first, last in pairwise([*cuts, len(starts) - 1])
    ]
    return np.concatenate(list(in_parallel(lambda part: part @ single, parts)), dtype=np.float64)


def _viewing(data: NDArray[np.float32], columns: Ints, starts: Ints, width: int) -> csr_array:
    """Rows that share these arrays. The constructor would copy a short stretch of a long array."""
    matrix, entries = csr_array((len(starts) - 1, width), dtype=np.float32), slice(*starts[[0, -1]])
    matrix.data, matrix.indices, matrix.indptr = data[entries], columns[entries], starts - starts[0]
    return matrix


def _placed(matrix: csc_array, chosen: Ints, places: Ints, width: int) -> csr_array:
    """The chosen columns, by rows, each moved to its place in a matrix of this width."""
    by_row = matrix[:, chosen].tocsr()
    columns = places.take(chosen).astype(np.int32).take(by_row.indices)
    return csr_array((by_row.data, columns, by_row.indptr), (matrix.shape[0], width))
