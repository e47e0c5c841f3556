"""A linear classifier on a sparse matrix: L2-regularised squared hinge loss, by Newton's method.

With inputs X (n, k), signs y = ±1, costs c and offsets o (each n), it finds the w (k) for which

    |w|² + Σ c · max(0, slack)²,  where slack = 1 − y · (X w + o),

is least, among those with no weight below its lower bound. Only rows with a slack above 0,
which lie inside the margin, have any loss.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from nbdesk.core.arrays import Floats, Ints, Mask, run_starts
from nbdesk.core.weighted.design import ScaledPresence

_MAX_ROUNDS = 40
_MAX_NEWTON_STEPS = 100
_MAX_CG_STEPS = 16
_TOLERANCE = 0.05
"""How far from the best weights the search may stop, as a share of their length.

The limits above bound the time, and may stop it sooner.
"""
_MOST_INSIDE = 400
_FEW_COPIES = 0.05
"""A smaller share of the rows is not worth merging."""
# A round works on the rows inside the margin and so many of the nearest. Few others come inside.
_NEAREST_WATCHED = 1500


class Inputs(NamedTuple):
    """X = [sparse · diag(scales), dense]. Weights come in that order too."""

    sparse: ScaledPresence
    """Shape (n, m)."""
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
        return dense + self.sparse @ (self.scales * weights[:split])

    def part(self, rows: Ints) -> tuple[csr_array, Ints]:
        """These rows of X as one matrix without empty columns, and the columns that are left."""
        sparse, added = self.sparse[rows], self.dense.shape[1]
        is_used, columns = np.arange(self.width) >= len(self.scales), sparse.indices.astype(np.intp)
        is_used[columns] = True
        used, renumbered = np.flatnonzero(is_used), np.cumsum(is_used, dtype=np.int32) - 1
        # One array at a time, since stacking two matrices would need the memory three times.
        ends, dense_columns = np.repeat(sparse.indptr[1:], added), renumbered[len(self.scales) :]
        sparse.data *= self.scales.astype(np.float32).take(columns)
        sparse.indices = renumbered.take(columns)
        del columns
        sparse.data = np.insert(sparse.data, ends, self.dense[rows].ravel())
        sparse.indices = np.insert(sparse.indices, ends, np.tile(dense_columns, len(rows)))
        starts = sparse.indptr + added * np.arange(len(rows) + 1, dtype=np.int32)
        return csr_array((sparse.data, sparse.indices, starts), (len(rows), len(used))), used


def solve(
    inputs: Inputs,
    signs: Floats,
    costs: Floats,
    offsets: Floats,
    lowest: Floats,
    start: Floats | None = None,
) -> Floats:
    """The best weights that are at least `lowest`, which for a sparse column is not above 0.

    The costs are lowered if very many rows lie inside the margin.
    """
    # The dense columns alone put most rows beyond the margin, where they cost no more time.
    dense_only, least = csr_array(inputs.dense), lowest[len(inputs.scales) :]
    dense = _descend(dense_only, signs, costs, offsets, least, np.maximum(least, 0))
    slack = 1 - signs * (dense_only @ dense + offsets)
    # If they do not, the labels are noisy, and high costs would learn the noise, and slowly.
    costs = costs * _MOST_INSIDE / max(int(np.sum((slack > 0) & (costs > 0))), _MOST_INSIDE)
    unmerged, costs = costs, _with_copies_merged(inputs, signs, costs, offsets)

    weights = np.append(np.zeros(len(inputs.scales)), dense) if start is None else start
    weights = np.maximum(weights, lowest)
    if start is not None:
        slack = 1 - signs * (inputs.times(weights) + offsets)
    watched = np.zeros(len(signs), dtype=np.bool_)
    # From far off, the high costs of many copies make the steps zigzag. Lower ones lead the way.
    stages = [unmerged, costs] if start is None else [costs]
    for _ in range(_MAX_ROUNDS):
        watched[_nearest(slack, np.flatnonzero(costs))] = True
        rows = np.flatnonzero(watched)
        part, columns = inputs.part(rows)
        found = weights[columns]
        for each in stages:
            found = _descend(part, signs[rows], each[rows], offsets[rows], lowest[columns], found)
        del part
        stages = [costs]
        before, slack_before, weights = weights, slack, np.zeros(inputs.width)
        weights[columns] = found
        slack = 1 - signs * (inputs.times(weights) + offsets)
        missed = np.flatnonzero((slack > 0) & (costs > 0) & ~watched)
        # Their loss is at least the squared distance by which they would move the weights.
        if _dot(costs[missed], slack[missed] ** 2) <= _TOLERANCE**2 * _dot(weights, weights):
            break
        if len(missed) > len(rows):
            # The full step puts many unwatched rows inside the margin, so take only its best part.
            direction, gain = weights - before, slack_before - slack
            step = min(max(_best_step(before, direction, slack_before, gain, costs), 0), 1)
            weights, slack = before + step * direction, slack_before - step * gain
    return weights


def _with_copies_merged(inputs: Inputs, signs: Floats, costs: Floats, offsets: Floats) -> Floats:
    """Costs with which one of each set of equal rows stands for all.

    Otherwise the copies of a few rows would fill every round.
    """
    rows = np.flatnonzero(costs)
    if len(np.unique(offsets[rows])) >= (1 - _FEW_COPIES) * len(rows):
        return costs
    # Under arbitrary weights, rows that differ almost never score the same.
    scores = inputs.times(np.sin(np.arange(inputs.width, dtype=np.float64))) + offsets
    order = rows[np.argsort((scores * signs)[rows])]
    firsts = np.flatnonzero(run_starts(scores[order]) | run_starts(signs[order]))
    merged = np.zeros(len(costs))
    merged[order[firsts]] = np.add.reduceat(costs[order], firsts)
    return merged


def _nearest(slack: Floats, rows: Ints) -> Ints:
    """Those of the rows that lie inside the margin or near it."""
    slack = slack[rows]
    count = int(np.sum(slack > 0)) + _NEAREST_WATCHED
    return rows if count >= len(rows) else rows[slack >= np.partition(slack, -count)[-count]]


def _descend(
    matrix: csr_array,
    signs: Floats,
    costs: Floats,
    offsets: Floats,
    lowest: Floats,
    weights: Floats,
) -> Floats:
    def times(vector: Floats) -> Floats:
        products: Floats = matrix @ vector.astype(matrix.dtype)
        return signs * products

    slack_at_zero = 1 - signs * offsets
    slack = slack_at_zero - times(weights)
    for _ in range(_MAX_NEWTON_STEPS):
        # Half the gradient is w − Xᵀ(c · y · slack), over the rows inside the margin.
        inside = np.flatnonzero((slack > 0) & (costs > 0))
        active = matrix[inside]
        gradient = weights - active.T @ (costs * signs * slack)[inside].astype(matrix.dtype)
        # A weight stays at its bound until the others have nearly settled. One that is freed
        # sooner mostly falls back, which spoils the step.
        free, enough = weights > lowest, _TOLERANCE**2 * _dot(weights, weights)
        if _dot(gradient * free, gradient) <= 4 * enough:
            free |= gradient < 0
        gradient *= free
        if _dot(gradient, gradient) <= enough:
            break
        direction = _newton_direction(active, costs[inside], gradient, free)
        del active
        gain = times(direction)
        step = _best_step(weights, direction, slack, gain, costs)
        weights = weights + step * direction
        slack -= step * gain
        if (weights < lowest).any():
            weights = np.maximum(weights, lowest)
            slack = slack_at_zero - times(weights)
    return weights


def _newton_direction(active: csr_array, costs: Floats, gradient: Floats, free: Mask) -> Floats:
    """Roughly solve (I + XᵀCX) d = -gradient for the free weights, by conjugate gradients."""
    transposed, costs = active.T, costs.astype(active.dtype)
    residual, is_free = -gradient.astype(active.dtype), free.astype(active.dtype)
    direction = np.zeros_like(residual)
    search = residual.copy()
    size = first_size = _dot(residual, residual)
    for _ in range(_MAX_CG_STEPS):
        if size <= 0.01 * first_size:
            break
        curved = transposed @ (costs * (active @ search))
        curved += search
        curved *= is_free
        step = size / _dot(search, curved)
        direction += step * search
        residual -= step * curved
        size, last_size = _dot(residual, residual), size
        search *= size / last_size
        search += residual
    return direction.astype(np.float64)


def _best_step(
    weights: Floats, direction: Floats, slack: Floats, gain: Floats, costs: Floats
) -> float:
    """The t at which w + t d is best: (Σ c·gain·slack − w·d) / (|d|² + Σ c·gain²), inside."""
    along, length = _dot(weights, direction), _dot(direction, direction)
    step = 1.0
    for _ in range(10):
        pull = costs * gain * (slack > step * gain)
        step = (_dot(pull, slack) - along) / (length + _dot(pull, gain))
    return step


def _dot(first: Floats, second: Floats) -> float:
    """Without BLAS, whose threads spin, and round differently on different numbers of cores."""
    return float(np.einsum("i,i", first, second))
