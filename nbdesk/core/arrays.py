"""Array types and the few array idioms that the engine repeats."""

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Ints = NDArray[np.integer]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The runs `start, start + 1, ...` of the given lengths, end to end."""
    offsets = np.cumsum(lengths) - lengths
    runs: Ints = np.repeat(starts - offsets, lengths)
    runs += np.arange(len(runs))
    return runs


def run_starts(values: Ints) -> Mask:
    """True at each value that differs from the one before it."""
    starts = np.ones(len(values), dtype=np.bool_)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def gaps(starts: Ints, end: int) -> Ints:
    """The distance from each start to the next, and from the last to `end`."""
    lengths = np.empty(len(starts), dtype=np.int64)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1:] = end - starts[-1:]
    return lengths


def locate(sorted_values: Ints, wanted: Ints) -> Ints:
    """The index of each wanted value, or -1 where it is absent."""
    if not len(sorted_values):
        return np.full(len(wanted), -1)
    at = np.minimum(np.searchsorted(sorted_values, wanted), len(sorted_values) - 1)
    return np.where(sorted_values[at] == wanted, at, -1)


class KeyIndex:
    """`locate` for many keys at once, most of them in one step through a hash table."""

    def __init__(self, sorted_keys: Keys) -> None:
        self._keys = sorted_keys
        self._slots = np.full(4 << len(sorted_keys).bit_length(), -1, dtype=np.int32)
        self._slots[self._slot_of(sorted_keys)] = np.arange(len(sorted_keys), dtype=np.int32)

    def _slot_of(self, keys: Keys) -> Ints:
        return keys.view(np.int64) & (len(self._slots) - 1)

    def locate(self, wanted: Keys) -> Ints:
        at: Ints = self._slots.take(self._slot_of(wanted)).astype(np.int64)
        if len(self._keys):
            taken_by_another = np.flatnonzero((self._keys.take(at) != wanted) & (at >= 0))
            at[taken_by_another] = locate(self._keys, wanted[taken_by_another])
        return at


def sort_keys(keys: Keys) -> tuple[Keys, Ints]:
    """The keys in order, and the stable permutation that orders them.

    A plain sort is several times faster than an argsort, so each key's low bits make room for its
    index. Hashes almost never differ in those bits alone; when two do, the argsort decides.
    """
    low = np.uint64((1 << len(keys).bit_length()) - 1)
    packed = keys & ~low
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= low
    order = packed.view(np.int64)
    ordered = keys.take(order)
    if (ordered[1:] < ordered[:-1]).any():
        # The keys are nearly in order by now, which is the stable sort's fastest case.
        order = order[np.argsort(ordered, kind="stable")]
        ordered = keys[order]
    return ordered, order


def sum_by(groups: Ints, values: Ints | Floats | Mask, size: int) -> Floats:
    """The sum of the values in each group from 0 to `size - 1`."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)
