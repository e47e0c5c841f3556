"""A linear classifier on a sparse matrix: L2-regularised squared hinge loss, by Newton's method."""

from typing import NamedTuple

import numpy as np

from nbdesk.core.arrays import Floats, Ints, Mask, sum_by

_MAX_NEWTON_STEPS = 30
_MAX_CG_STEPS = 25
_TOLERANCE = 1e-3


class Matrix(NamedTuple):
    rows: Ints
    columns: Ints
    values: Floats
    height: int
    width: int

    def times(self, vector: Floats) -> Floats:
        return sum_by(self.rows, vector[self.columns] * self.values, self.height)

    def transposed_times(self, vector: Floats) -> Floats:
        return sum_by(self.columns, vector[self.rows] * self.values, self.width)

    def only(self, rows: Mask) -> "Matrix":
        at = np.flatnonzero(rows[self.rows])
        return self._replace(rows=self.rows[at], columns=self.columns[at], values=self.values[at])


def solve(matrix: Matrix, signs: Floats, costs: Floats) -> Floats:
    """The w that minimises |w|²/2 + sum(cost * max(0, 1 - sign * (matrix @ w))²) / 2."""
    weights, scores = np.zeros(matrix.width), np.zeros(matrix.height)
    first_norm = 0.0
    for _ in range(_MAX_NEWTON_STEPS):
        # Only rows inside the margin have any loss, and they soon are few.
        inside = signs * scores < 1
        active = matrix.only(inside)
        gradient = weights + active.transposed_times(costs * (scores - signs))
        norm = float(np.linalg.norm(gradient))
        first_norm = first_norm or norm
        if norm <= _TOLERANCE * first_norm:
            break
        direction = _newton_direction(active, costs, gradient)
        change = matrix.times(direction)
        step = _best_step(weights, direction, 1 - signs * scores, signs * change, costs)
        weights += step * direction
        scores += step * change
    return weights


def _newton_direction(active: Matrix, costs: Floats, gradient: Floats) -> Floats:
    """Roughly solve (I + XᵀCX) d = -gradient by conjugate gradients."""
    direction = np.zeros(len(gradient))
    residual = -gradient
    search = residual.copy()
    size = first_size = residual @ residual
    for _ in range(_MAX_CG_STEPS):
        curved = search + active.transposed_times(costs * active.times(search))
        step = size / (search @ curved)
        direction += step * search
        residual -= step * curved
        size, last_size = residual @ residual, size
        if size < 0.01 * first_size:
            break
        search = residual + size / last_size * search
    return direction


def _best_step(
    weights: Floats, direction: Floats, slack: Floats, gain: Floats, costs: Floats
) -> float:
    """The minimum along a direction, where the objective is piecewise quadratic."""
    along, length = weights @ direction, direction @ direction
    step = 1.0
    for _ in range(10):
        pull = costs * gain * (slack > step * gain)
        step = float((pull @ slack - along) / (length + pull @ gain))
    return step
