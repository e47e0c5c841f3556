"""From scores to verdicts: the threshold, the unsure band, and rules."""

from collections.abc import Sequence

import numpy as np

from nbdesk.core.arrays import Floats, Ints
from nbdesk.core.message import HAM, SPAM, UNLABELLED, UNSURE, Message
from nbdesk.core.odds import logit
from nbdesk.core.rules import winning_rules
from nbdesk.core.settings import Settings

# A score that equals the threshold on paper must not pass it by a rounding error.
_TIE = 1e-12


def by_score(log_odds: Floats, settings: Settings) -> Ints:
    verdicts = np.full(len(log_odds), HAM, dtype=np.int8)
    if settings.unsure_above is not None:
        verdicts[log_odds > logit(settings.unsure_above) + _TIE] = UNSURE
    verdicts[log_odds > logit(settings.threshold) + _TIE] = SPAM
    return verdicts


def by_rule(messages: Sequence[Message], settings: Settings) -> Ints:
    """The label that a rule gives each message, or UNLABELLED."""
    winners = winning_rules(settings.rules, messages)
    return np.array([rule.label if rule else UNLABELLED for rule in winners], dtype=np.int8)


def decide(log_odds: Floats, ruled: Ints, settings: Settings) -> Ints:
    return np.where(ruled == UNLABELLED, by_score(log_odds, settings), ruled)
