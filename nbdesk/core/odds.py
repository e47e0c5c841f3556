"""Probabilities and log odds, without overflow at either end."""

import numpy as np
from numpy.typing import ArrayLike

from nbdesk.core.arrays import Floats


def probability(log_odds: ArrayLike) -> Floats:
    odds = np.asarray(log_odds, dtype=np.float64)
    smaller = np.exp(-np.abs(odds))
    p: Floats = np.where(odds >= 0, 1, smaller) / (1 + smaller)
    return p


def logit(p: float) -> float:
    with np.errstate(divide="ignore"):
        return float(np.log(p) - np.log(1 - p))
