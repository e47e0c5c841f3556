"""Learning the weights of the `weighted` method.

A feature's weight is one that all features share plus one of its own. The shared weight is learned
from the score that Naive Bayes gives each message when that message is left out of the counts, and
the own weights mend what that score gets wrong. Fits without a fold of the sample calibrate them.
"""

from collections.abc import Iterable

import numpy as np

from nbdesk.core.arrays import Ints, Mask
from nbdesk.core.bayes.model import Model
from nbdesk.core.bayes.weights import Weights
from nbdesk.core.features.text import scramble
from nbdesk.core.memory import IS_LIMITED, return_freed_memory
from nbdesk.core.message import HAM, SPAM
from nbdesk.core.odds import logit
from nbdesk.core.parallel import in_parallel
from nbdesk.core.weighted.calibration import calibrate
from nbdesk.core.weighted.presence import Presence
from nbdesk.core.weighted.sample import Sample, folds_of

_CALIBRATION_FOLDS = 4
_ENOUGH_HELD_OUT = 3000
_TRUSTED_LEAN = 0.3
_BLAS_BUFFER = 40 << 20


def fit(model: Model, sample: Sample) -> Weights | None:
    """Calibrated weights for a model that has counted the sample. None if it lacks a class."""
    return fit_parts(model, sample.parts(), sample.labels, sample.fingerprints)


def fit_parts(
    model: Model, parts: Iterable[Presence], labels: Ints, fingerprints: Ints
) -> Weights | None:
    """`fit`, to a sample that comes a batch at a time."""
    if not model.ready:
        return None
    if IS_LIMITED:
        # OpenBLAS takes a buffer at its first call, and retries for ever if there is no room.
        np.empty(_BLAS_BUFFER, np.uint8)
        np.linalg.solve(np.eye(2), np.ones(2))
    # Imported here because scipy is slow to load, and only a fit needs it.
    from nbdesk.core.weighted.design import design_of
    from nbdesk.core.weighted.folds import Fitter

    model = Model(model.counts, model.settings.for_fitting())
    return_freed_memory()
    design = design_of(model, parts)
    return_freed_memory()
    fitter = Fitter(model, design, labels)
    # Rows without text are no duplicates of each other, nor are rows that all have the same.
    apart = scramble(np.arange(1, len(labels) + 1, dtype=np.uint64)).view(np.int64)
    splits = _calibration_splits(labels, np.where(design.has_text, fingerprints, apart))
    folds = list(in_parallel(fitter.fit, splits or _calibration_splits(labels, apart)))
    # Only the last fit may start from the others: it alone has no messages to keep unseen.
    start = np.mean([fold.solution for fold in folds], axis=0) if folds else None
    whole = fitter.fit(np.zeros(len(labels), dtype=np.bool_), start)

    sample_prior = logit(float(np.mean(labels == SPAM)))
    held_out = [each.held_out for each in (*folds, whole)]
    slope, intercept, field_weights = calibrate(held_out, sample_prior)
    baseline = slope * whole.baseline + intercept if design.has_text.any() else sample_prior
    baseline = _doubted(baseline, sample_prior)
    # A sample of a large table keeps more than its share of the smaller class.
    baseline += logit(model.learned_prior) - sample_prior
    weighed = np.flatnonzero(whole.own)
    return Weights(
        model.counts.keys[design.ids[weighed]],
        slope * whole.own[weighed],
        slope * whole.shared,
        baseline,
        dict(zip(fitter.field_prefixes, field_weights.tolist(), strict=True)),
    )


def _doubted(baseline: float, prior: float) -> float:
    """The baseline, with most of any lean toward spam that the prior does not explain taken off.

    One person's ham is much alike, so a fit learns that whatever is unfamiliar is spam. Next
    month's ham is unfamiliar too. Where spam is scarce the lean is needed, to make up for all the
    spam words that are not known yet.
    """
    explained = max(prior, -prior - 1, 0)
    return min(baseline, explained + _TRUSTED_LEAN * (baseline - explained))


def _calibration_splits(labels: Ints, fingerprints: Ints) -> list[Mask]:
    """Folds to hold out in turn: no more than are needed, and none with all of a class."""
    count = max(_CALIBRATION_FOLDS, len(labels) // _ENOUGH_HELD_OUT - 1)
    folds = folds_of(labels, fingerprints, count)
    needed = [fold for fold in range(count) if np.sum(folds < fold) < _ENOUGH_HELD_OUT]
    splits = [folds == fold for fold in needed]
    return [
        split
        for split in splits
        if split.any() and all((labels[~split] == label).any() for label in (HAM, SPAM))
    ]
