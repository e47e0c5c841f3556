"""Array types and the few array idioms that the engine repeats."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Ints = NDArray[np.integer]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_GOLDEN_RATIO = 0x9E3779B97F4A7C15
_SIEVE = (1 << 18) - 1


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The runs `start, start + 1, ...` of the given lengths, end to end."""
    offsets = np.cumsum(lengths) - lengths
    runs: Ints = np.repeat(starts - offsets, lengths)
    runs += np.arange(len(runs))
    return runs


def run_starts(values: Ints | Floats) -> Mask:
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


def among(values: Ints, choices: Iterable[int]) -> Mask:
    """As `np.isin`, which loads modules that a mail filter has no time for."""
    return locate(np.array(sorted(choices), dtype=np.int64), values) >= 0


def indices_among(hashes: Ints, wanted: Ints) -> Ints:
    """The indices of the hashes that are wanted. Their low bits rule most of them out quickly."""
    sieve = np.zeros(_SIEVE + 1, dtype=np.bool_)
    sieve[wanted & _SIEVE] = True
    likely = np.flatnonzero(sieve.take(hashes & _SIEVE))
    return likely[locate(np.sort(wanted), hashes[likely]) >= 0]


class KeyIndex:
    """`locate` for many keys at once, through a hash table. Its own keys are distinct."""

    def __init__(self, keys: Keys, depth: int = 0) -> None:
        self._keys, self._bits = keys, len(keys).bit_length() + 1
        self._mixer = np.uint64(pow(_GOLDEN_RATIO, depth + 1, 1 << 64))
        self._slots = np.full(1 << self._bits, -1, dtype=np.int32)
        slots, ids = self._slot_of(keys), np.arange(len(keys), dtype=np.int32)
        self._slots[slots] = ids
        # The few keys that lost their slot to another have a smaller table of their own.
        displaced = np.flatnonzero(self._slots.take(slots) != ids)
        self._displaced = np.append(displaced, -1)
        self._overflow = KeyIndex(keys[displaced], depth + 1) if len(displaced) else None

    def _slot_of(self, keys: Keys) -> Ints:
        mixed = keys * self._mixer
        mixed >>= np.uint64(64 - self._bits)
        return mixed.view(np.int64)

    def locate(self, wanted: Keys) -> Ints:
        at: Ints = self._slots.take(self._slot_of(wanted)).astype(np.int64)
        if len(self._keys):
            taken = np.flatnonzero((self._keys.take(at) != wanted) & (at >= 0))
            further = self._overflow.locate(wanted[taken]) if self._overflow else -1
            at[taken] = self._displaced[further]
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
