"""A linear classifier on a sparse matrix: L2-regularised squared hinge loss, with lower bounds.

With inputs X (n, k), signs y = ±1, costs c and offsets o (each n), it finds the w (k) for which

    |w|² + Σ c · max(0, slack)²,  where slack = 1 − y · (X w + o),

is least, among those with no weight below its lower bound. Only rows with a slack above 0,
which lie inside the margin, have any loss.

The method is dual coordinate descent (Hsieh and others, 2008). Each row has a multiplier a ≥ 0,
and w = max(Xᵀ(y · a), lowest). The weights are best when a = c · max(0, slack) in every row, and
the rows are moved toward that one at a time. The duality gap tells when to stop: it is never less
than the squared distance from the best weights, and usually many times more.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from nbdesk.core.arrays import Floats, Ints
from nbdesk.core.weighted.design import product

_TOLERANCE = 0.001
"""The duality gap at which to stop, as a share of |w|²."""
_MOST_ROUNDS = 20
_MOST_PASSES = 8
_MOST_NEWTON_STEPS = 50
_MOST_INSIDE = 400
# A round works on the rows inside the margin and so many of the nearest. Few others come inside.
_NEAREST_WATCHED = 500
# An early round can put thousands inside, of which most leave again once the worst are mended.
_MOST_NEW = 1500


class Inputs(NamedTuple):
    """X = [sparse · diag(scales), dense]. Weights come in that order too."""

    sparse: csr_array
    """Shape (n, m), in single precision."""
    scales: Floats
    """Shape (m,)."""
    dense: Floats
    """Shape (n, k − m)."""

    @property
    def width(self) -> int:
        return len(self.scales) + int(self.dense.shape[1])

    def times(self, weights: Floats) -> Floats:
        split = len(self.scales)
        dense: Floats = np.einsum("ij,j->i", self.dense, weights[split:])
        return dense + product(self.sparse, self.scales * weights[:split])

    def rows(self, chosen: Ints) -> csr_array:
        """These rows of X as one matrix, in single precision."""
        sparse = self.sparse[chosen]
        sparse.data *= self.scales.astype(np.float32)[sparse.indices]
        return hstack([sparse, csr_array(self.dense[chosen].astype(np.float32))], format="csr")


class Solution(NamedTuple):
    weights: Floats
    """Shape (k,)."""
    multipliers: Floats
    """Shape (n,)."""


def mean_of(solutions: Sequence[Solution]) -> Solution:
    return Solution(*(np.mean(each, axis=0) for each in zip(*solutions, strict=True)))


def solve(
    inputs: Inputs,
    signs: Floats,
    costs: Floats,
    offsets: Floats,
    lowest: Floats,
    start: Floats | None = None,
) -> Solution:
    """The best weights that are at least `lowest`. `start` has a similar problem's multipliers.

    The costs are lowered if very many rows lie inside the margin.
    """
    # The dense columns alone put most rows beyond the margin, where they cost no more time.
    slack = _dense_slack(inputs.dense, signs, costs, offsets, lowest[len(inputs.scales) :])
    # If they do not, the labels are noisy, and high costs would learn the noise, and slowly.
    costs = costs * _MOST_INSIDE / max(int(np.sum((slack > 0) & (costs > 0))), _MOST_INSIDE)

    multipliers = np.zeros(len(signs)) if start is None else start * (costs > 0)
    weights = np.zeros(inputs.width)
    for _ in range(_MOST_ROUNDS):
        before, rows = weights, _watched(slack, costs, multipliers)
        # Where the descent stops depends on the rows' order, so it must not be the table's.
        rows = rows[np.lexsort((signs[rows], offsets[rows]))]
        weights, multipliers[rows] = _descend(
            inputs.rows(rows), signs[rows], costs[rows], offsets[rows], lowest, multipliers[rows]
        )
        slack = 1 - signs * (inputs.times(weights) + offsets)
        enough = _TOLERANCE * _square(weights)
        # Copies of a row go on trading their multipliers long after the weights have settled.
        has_settled = _square(weights - before) <= _TOLERANCE * enough
        if has_settled or _gaps(slack, costs, multipliers).sum() <= enough:
            break
    return Solution(weights, multipliers)


def _watched(slack: Floats, costs: Floats, multipliers: Floats) -> Ints:
    """The rows for one round: all that have a multiplier, and others that may come to have one."""
    nearness = np.where(multipliers > 0, np.inf, np.where(costs > 0, slack, -np.inf))
    count = int(np.sum(nearness > 0)) + _NEAREST_WATCHED
    if held := int(np.count_nonzero(multipliers)):
        count = min(count, held + max(held, _MOST_NEW))
    if count >= np.count_nonzero(costs):
        return np.flatnonzero(costs)
    return np.flatnonzero(nearness >= np.partition(nearness, -count)[-count])


def _descend(
    matrix: csr_array,
    signs: Floats,
    costs: Floats,
    offsets: Floats,
    lowest: Floats,
    multipliers: Floats,
) -> Solution:
    """A better solution, as if there were no other rows. Each has a cost."""
    sums = matrix.T @ (signs * multipliers).astype(np.float32)
    least = lowest.astype(np.float32)
    # One number at a time, Python's own are quicker than numpy's.
    by_row = (matrix.indptr[:-1], matrix.indptr[1:], signs, costs, offsets)
    facts = list(zip(*(each.tolist() for each in by_row), strict=True))
    found, columns, data = multipliers.tolist(), matrix.indices, matrix.data
    # In a fixed order the descent is far slower. This generator's numbers never change.
    chance = np.random.RandomState(0)
    for _ in range(_MOST_PASSES):
        weights = np.maximum(sums, least)
        gaps = _gaps(1 - signs * (product(matrix, weights) + offsets), costs, np.array(found))
        enough = _TOLERANCE / 2 * _square(weights)
        if gaps.sum() <= enough:
            break
        # The rows that are left out have less than half of the gap that may remain.
        lagging = np.flatnonzero(gaps > enough / 2 / np.count_nonzero(gaps))
        for row in chance.permutation(lagging).tolist():
            first, stop, sign, cost, offset = facts[row]
            at, values = columns[first:stop].astype(np.intp), data[first:stop]
            before = sums.take(at)
            score = float(values.dot(np.maximum(before, least.take(at)))) + offset
            lack = 1 - sign * score - found[row] / cost
            if lack > 0 or found[row]:
                step = max(lack / (float(values.dot(values)) + 1 / cost), -found[row])
                found[row] += step
                before += sign * step * values
                sums[at] = before
    return Solution(np.maximum(sums, lowest), np.array(found))


def _gaps(slack: Floats, costs: Floats, multipliers: Floats) -> Floats:
    """Each row's part of the duality gap."""
    wanted = costs * np.maximum(slack, 0)
    gaps: Floats = (wanted - multipliers) ** 2 / np.where(costs > 0, costs, 1)
    return gaps + 2 * multipliers * np.maximum(-slack, 0)


def _dense_slack(
    dense: Floats, signs: Floats, costs: Floats, offsets: Floats, lowest: Floats
) -> Floats:
    """The slack that the best weights for a few columns leave, found by Newton's method."""
    signed, slack_at_zero = (dense * signs[:, None]).T.copy(), 1 - signs * offsets
    weights = best = np.maximum(lowest, 0)
    least_loss = np.inf
    for _ in range(_MOST_NEWTON_STEPS):
        slack: Floats = slack_at_zero - np.einsum("j,ji->i", weights, signed)
        inside = np.flatnonzero(slack > 0)
        active, slacks, prices = signed.take(inside, axis=1), slack[inside], costs[inside]
        if (loss := _square(weights) + np.sum(prices * slacks**2)) > least_loss:
            weights = (weights + best) / 2
            continue
        best, least_loss, pulls = weights, loss, active * prices
        gradient = weights - np.einsum("ji,i->j", pulls, slacks)
        curvature = np.eye(len(weights)) + np.einsum("ji,ki->jk", pulls, active)
        free = (weights > lowest) | (gradient < 0)
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(curvature[free][:, free], gradient[free])
        if np.abs(step).max() < 1e-4:
            break
        weights = np.maximum(weights - step, lowest)
    return slack


def _square(vector: Floats) -> float:
    """|vector|², without BLAS, whose threads spin, and round differently on different cores."""
    return float(np.einsum("i,i", vector, vector))
