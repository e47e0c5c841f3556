"""What `weighted` learns beyond the counts, and how a message's size scales its evidence."""

from typing import NamedTuple

import numpy as np

from nbdesk.core.arrays import Floats, Keys, Mask, locate, sum_by
from nbdesk.core.bag import Bag
from nbdesk.core.keys import Kind, kinds_of

# Kinds that share a group share its 1/sqrt(features) scaling, so that hundreds of n-grams or
# header words cannot drown out the words of a short message.
_GROUPS = np.zeros(len(Kind), dtype=np.int32)
_GROUPS[Kind.NGRAM] = 1
_GROUPS[Kind.HEADER] = 2
_GROUPS[Kind.MARKUP] = 3
_GROUP_COUNT = int(_GROUPS.max()) + 1


class Weights(NamedTuple):
    """Weights go by key, so they keep serving while the counts move on."""

    keys: Keys
    """Sorted: the features that have a weight of their own."""
    own: Floats
    shared: float
    """The weight that every feature starts from, and all that one newer than the fit has."""
    baseline: float
    """The log odds of a message without evidence, given the learned prior."""

    def of(self, keys: Keys) -> Floats:
        at = locate(self.keys, keys)
        weights = np.full(len(keys), self.shared, dtype=np.float64)
        weights[at >= 0] += self.own[at[at >= 0]]
        return weights


def unfitted(prior_log_odds: float) -> Weights:
    """What serves until the first fit lands: Naive Bayes, scaled by the message's size."""
    return Weights(np.zeros(0, np.uint64), np.zeros(0), 1.0, prior_log_odds)


def size_scaling(bag: Bag, known: Mask) -> Floats:
    """For each entry, 1/sqrt(known features of its group in its message). `known` is by column."""
    cells = _GROUPS[kinds_of(bag.keys)][bag.columns]
    cells += bag.rows * _GROUP_COUNT
    sizes = sum_by(cells, known[bag.columns], bag.size * _GROUP_COUNT)
    scaling: Floats = (1 / np.sqrt(np.maximum(sizes, 1)))[cells]
    return scaling
