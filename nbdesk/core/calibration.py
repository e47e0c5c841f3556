"""Turning scores into log odds that come true as often as they say."""

import numpy as np

from nbdesk.core.arrays import Floats, Ints
from nbdesk.core.message import SPAM
from nbdesk.core.odds import probability

# What large tables lead to. A small table, whose held-out scores prove little, stays near it.
_USUAL = np.array([4.0, 0.0])
_FIRMNESS = np.array([0.3, 1.0])
_LEAST_SLOPE = 0.5


def calibrate(scores: Floats, labels: Ints, offsets: Floats) -> tuple[float, float]:
    """The slope and intercept by which `slope * score + intercept + offset` fits held-out labels.

    A straight line keeps the evidence additive.
    """
    inputs = np.stack([scores, np.ones(len(scores))])
    line = _USUAL.copy()
    for _ in range(100):
        p = probability(line @ inputs + offsets)
        gradient = inputs @ (p - (labels == SPAM)) + _FIRMNESS * (line - _USUAL)
        curvature = (inputs * p * (1 - p)) @ inputs.T + np.diag(_FIRMNESS)
        step = np.linalg.solve(curvature, gradient)
        line -= step / max(1.0, 2 * np.abs(step).max())
        line[0] = max(line[0], _LEAST_SLOPE)
    return float(line[0]), float(line[1])
