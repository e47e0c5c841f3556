"""One fit: uncalibrated weights that owe nothing to some held-out messages.

Symbols: n messages, m shared features, and X (n, m), the design's scaled presence. A feature has
the log likelihood ratio r, and the learned weight shared + own. So a message scores

    s = X (r · (shared + own)) + baseline.

The solver gets this as s = X (r · damping · u) + shared · b + baseline, where own = damping · u,
and b = X r' is the Naive Bayes score with ratios r' that leave the message itself out.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from nbdesk.core.arrays import Floats, Ints, Mask, run_starts
from nbdesk.core.bayes.groups import GROUPS, SIGNS, UNCOUNTED, cells_of, scaling_of
from nbdesk.core.bayes.likelihoods import Fractions
from nbdesk.core.bayes.methods import field_ratios
from nbdesk.core.bayes.model import Model
from nbdesk.core.features.keys import field_prefixes
from nbdesk.core.message import HAM, SPAM
from nbdesk.core.weighted.calibration import HeldOut
from nbdesk.core.weighted.design import Design
from nbdesk.core.weighted.solver import Inputs, solve

# Own weights would learn a small class by heart. So the cost of a message inside the margin rises
# to its most, and the power in damping = (|r| + 1) ^ −power falls to its least, only as the
# smaller class grows to a full size.
_FULL_SIZE = 400
_MOST_COST = 6.0
_MOST_POWER, _LEAST_POWER = 0.7, 0.3
# Signs are not scaled by the message's size, so their own weights would grow too easily.
_SIGN_DAMPING = 0.2

# With b in standard deviations: where the shared weight starts, how far it strays as easily as a
# u strays by 1, and the least that it may be.
_SHARED_START, _SHARED_SPREAD, _SHARED_LEAST = 0.4, 0.35, 0.1
_LEAST_DEVIATION = 8.0
# An own weight takes back at most this much of the shared one, so that a feature keeps the side
# that its counts give it. The folds' fits, which only calibrate, find the shared weight for that.
_MOST_TAKEN_BACK = 0.95


class Fit(NamedTuple):
    own: Floats
    """Shape (m,)."""
    shared: float
    baseline: float
    solution: Floats
    """As the solver gave it, for another fit to start from."""
    held_out: HeldOut


class Fitter:
    """Fits to one sample, with any of its messages held out."""

    def __init__(self, model: Model, design: Design, labels: Ints) -> None:
        self._design, self._labels = design, labels
        self._fractions = model.likelihoods.of(design.ids)
        values = model.vocabulary.field_values
        self._values = model.likelihoods.of(np.arange(values.start, values.stop))
        self._value_is_on = model.vocabulary.active[values]
        prefixes = field_prefixes(model.counts.keys[values])
        self.field_prefixes: list[int] = prefixes[run_starts(prefixes)].tolist()
        self._field_of_value = np.cumsum(run_starts(prefixes)) - 1

    def fit(self, held_out: Mask, start: Floats | None = None) -> Fit:
        design, labels, unseen = self._design, self._labels, np.flatnonzero(held_out)
        tested = design.scaled[unseen]
        fractions = self._without(unseen, tested)
        ratios, without_ham, without_spam = _log_ratios(fractions)
        message_counts = fractions.counts[HAM] + fractions.counts[SPAM]
        as_spam, as_ham = design.scaled @ without_spam, design.scaled @ without_ham
        bayes = np.where(labels == SPAM, as_spam, as_ham)

        used = design.has_text & ~held_out
        class_sizes = np.maximum(np.bincount(labels[used], minlength=2), 1)
        fullness = min(class_sizes.min() / _FULL_SIZE, 1)
        power = _MOST_POWER + fullness * (_LEAST_POWER - _MOST_POWER)
        damping = (message_counts > 1) * (np.abs(ratios) + 1) ** -power
        damping[design.groups == SIGNS] *= _SIGN_DAMPING
        costs = fullness * _MOST_COST * class_sizes.mean() / class_sizes[labels] * used
        deviation = np.hypot(bayes[used].std() if used.any() else 0, _LEAST_DEVIATION)
        standard = bayes / deviation
        dense = np.column_stack([standard * _SHARED_SPREAD, np.ones(len(labels))])
        inputs = Inputs(design.scaled, ratios * damping, dense)
        signs = np.where(labels == SPAM, 1.0, -1.0)
        lowest = np.full(inputs.width, -np.inf)
        lowest[-2] = (_SHARED_LEAST - _SHARED_START) / _SHARED_SPREAD
        if start is not None:
            lowest[-2] = max(lowest[-2], start[-2])
        if not len(unseen):
            least_shared = (_SHARED_START + _SHARED_SPREAD * lowest[-2]) / deviation
            lowest[:-2] = -_MOST_TAKEN_BACK * least_shared / damping.clip(1e-9)
        solution = solve(inputs, signs, costs, standard * _SHARED_START, lowest, start)
        own, baseline = solution[:-2] * damping, float(solution[-1])
        shared = float((_SHARED_START + _SHARED_SPREAD * solution[-2]) / deviation)

        known = message_counts > 0
        scores = self._rescaled(tested, known) @ (ratios * known * (shared + own)) + baseline
        judged = HeldOut(scores, design.has_text[unseen], self._fields(unseen), labels[unseen])
        return Fit(own, shared, baseline, solution, judged)

    def _without(self, unseen: Ints, tested: csr_array) -> Fractions:
        """The likelihoods of the shared features, once these messages are unlearned."""
        if not len(unseen):
            return self._fractions
        whole, labels, groups = self._fractions, self._labels[unseen], self._design.groups
        sizes = self._design.sizes[unseen]
        removed = _class_counts(tested, labels)
        # Shape (2, groups). A sign's total is the number of messages.
        lost = np.array([sizes[labels == label].sum(axis=0) for label in (HAM, SPAM)])
        lost[:, SIGNS] = np.bincount(labels, minlength=2)
        # Shape (groups,): features that only these messages have, shared among them or not.
        counts = whole.counts - removed
        unshared = sizes.sum(axis=0) - np.bincount(groups, removed.sum(axis=0), GROUPS)
        gone = unshared + np.bincount(groups, ~counts.any(axis=0), GROUPS)
        gone[SIGNS] = 0
        totals, outcomes = whole.totals - lost.take(groups, axis=1), whole.outcomes - gone[groups]
        return Fractions(counts, totals, outcomes, whole.added)

    def _rescaled(self, tested: csr_array, known: Mask) -> csr_array:
        """As new messages are scaled: by the features that are known without them."""
        rows = np.repeat(np.arange(tested.shape[0]), np.diff(tested.indptr))
        cells = cells_of(rows, np.where(known, self._design.groups, UNCOUNTED)[tested.indices])
        tested.data = scaling_of(np.bincount(cells)).astype(np.float32).take(cells)
        return tested

    def _fields(self, unseen: Ints) -> Floats:
        """Shape (messages, fields): each field's log ratio, once these messages are unlearned."""
        tested, field_of = self._design.field_values[unseen], self._field_of_value
        removed = _class_counts(tested, self._labels[unseen])
        lost = np.array([np.bincount(field_of, of_class) for of_class in removed])
        whole = self._values
        left = whole._replace(
            counts=whole.counts - removed, totals=whole.totals - lost[:, field_of]
        )
        ratios = field_ratios(left).finite * left.counts.any(axis=0) * self._value_is_on
        scores, (rows, values) = np.zeros((len(unseen), len(self.field_prefixes))), tested.nonzero()
        scores[rows, field_of[values]] = ratios[values]
        return scores


def _class_counts(matrix: csr_array, labels: Ints) -> Ints:
    """Shape (2, columns): how many ham and spam rows have an entry in each column."""
    width = matrix.shape[1]
    cells = np.repeat(labels.astype(np.int64) * width, np.diff(matrix.indptr))
    cells += matrix.indices
    return np.bincount(cells, minlength=2 * width).reshape(2, width)


def _log_ratios(fractions: Fractions) -> tuple[Floats, Floats, Floats]:
    """r = ln P(feature | spam) − ln P(feature | ham); and r' for a ham, and a spam, that has it.

    Each has shape (m,). r' is 0 if no other message has the feature.
    """
    counts, tiny = fractions.counts, np.finfo(np.float64).tiny
    below = np.log(fractions.denominators.clip(tiny))
    whole = np.log(counts + fractions.added) - below
    one_fewer = np.log(np.maximum(counts - 1, 0) + fractions.added) - below
    in_others = counts[HAM] + counts[SPAM] > 1
    return (
        whole[SPAM] - whole[HAM],
        (whole[SPAM] - one_fewer[HAM]) * in_others,
        (one_fewer[SPAM] - whole[HAM]) * in_others,
    )
