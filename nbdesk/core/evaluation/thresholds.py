"""Choosing a threshold from held-out scores, and knowing when they are too few to choose by."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from nbdesk.core.arrays import Floats
from nbdesk.core.evaluation.advice import TINY_CLASS
from nbdesk.core.evaluation.metrics import Scores

# Every hundredth of a percent, which is as finely as a threshold is shown.
_THRESHOLDS = np.arange(1, 10_000) / 10_000
_LOG_ODDS = np.log(_THRESHOLDS) - np.log(1 - _THRESHOLDS)

# Even with none blocked among n good messages, the true rate may well be 3 in n.
_RULE_OF_THREE = 3


class Support(Enum):
    """How far the data bears a choice out."""

    FIRM = auto()
    ROUGH = auto()
    TOO_FEW = auto()
    UNREACHABLE = auto()
    """Too many good messages score above even the highest threshold."""


class Choice(NamedTuple):
    threshold: float | None
    """None if the support is TOO_FEW or UNREACHABLE."""
    support: Support
    ham_wanted: int
    """The number of good messages that a firm choice takes, beside TINY_CLASS of spam."""


def by_limit(scores: Scores, one_in: int) -> Choice:
    """The threshold that catches most spam while blocking at most one good message in `one_in`."""
    wanted = _ham_wanted(one_in)
    if len(scores.ham) < one_in or not len(scores.spam):
        return Choice(None, Support.TOO_FEW, wanted)
    blocked, caught = scores.above(_LOG_ODDS)
    # A new good message outscores all but k of n others with a chance of (k + 1) / (n + 1).
    allowed = (blocked + 1) * one_in <= len(scores.ham) + 1
    if not allowed.any():
        return Choice(None, Support.UNREACHABLE, wanted)
    # Of two thresholds that catch as much, the one that blocks less wins.
    costs = np.where(allowed, blocked / (len(scores.ham) + 1) - caught, np.inf)
    return _cheapest(scores, costs, 0.5, wanted)


def by_cost(scores: Scores, ratio: float) -> Choice:
    """The cheapest threshold, if blocking a good message costs `ratio` times missing a spam."""
    wanted = _ham_wanted(ratio)
    if len(scores.ham) < ratio or not len(scores.spam):
        return Choice(None, Support.TOO_FEW, wanted)
    blocked, caught = scores.above(_LOG_ODDS)
    return _cheapest(scores, float(ratio) * blocked - caught, ratio / (ratio + 1), wanted)


def _ham_wanted(rarity: float) -> int:
    return max(round(_RULE_OF_THREE * rarity), TINY_CLASS)


def _cheapest(scores: Scores, costs: Floats, preferred: float, ham_wanted: int) -> Choice:
    tied = _THRESHOLDS[costs == costs.min()]
    threshold = float(tied[np.abs(tied - preferred).argmin()])
    firm = len(scores.ham) >= ham_wanted and len(scores.spam) >= TINY_CLASS
    return Choice(threshold, Support.FIRM if firm else Support.ROUGH, ham_wanted)
