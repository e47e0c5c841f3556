"""Learning the weights of the `weighted` method."""

from dataclasses import replace

import numpy as np

from nbdesk.core.arrays import Floats
from nbdesk.core.calibration import calibrate
from nbdesk.core.keys import Kind, kinds_of
from nbdesk.core.message import SPAM
from nbdesk.core.methods import Terms
from nbdesk.core.model import Model
from nbdesk.core.sample import Sample
from nbdesk.core.solver import Matrix, solve
from nbdesk.core.weights import Weights, size_scaling, unfitted

_COST = 1.0
_CALIBRATION_FOLDS = 4
_ENOUGH_HELD_OUT = 6000


def fit(model: Model, sample: Sample) -> Weights | None:
    """Calibrated weights for a model that has counted the sample. None if it lacks a class."""
    if not model.ready:
        return None
    model = Model(model.counts, model.settings.for_fitting())
    sample = replace(sample, bag=replace(sample.bag, manual=None))

    folds = sample.folds(_CALIBRATION_FOLDS)
    scores, offsets = np.full(len(folds), np.nan), np.zeros(len(folds))
    for fold in range(_CALIBRATION_FOLDS):
        held_out = sample.where(folds == fold)
        blind = replace(model, learned=model.counts.plus([held_out.tally().negated()]))
        if blind.ready and held_out.bag.size:
            weights = _uncalibrated(blind, sample.where(folds != fold))
            fields_only = replace(blind, weights=unfitted(0)._replace(shared=0))
            offsets[folds == fold] = fields_only.score_bag(held_out.bag)
            scores[folds == fold] = replace(blind, weights=weights).score_bag(held_out.bag)
        if np.isfinite(scores).sum() >= _ENOUGH_HELD_OUT:
            break
    scored = np.isfinite(scores)
    slope, intercept = calibrate((scores - offsets)[scored], sample.labels[scored], offsets[scored])

    # A sample of a large table keeps more than its share of the smaller class.
    kept = np.bincount(sample.labels, minlength=2) / model.counts.messages
    intercept += float(np.log(kept[0] / kept[1]))
    keys, own, shared, baseline = _uncalibrated(model, sample)
    return Weights(keys, slope * own, slope * shared, slope * baseline + intercept)


def _uncalibrated(model: Model, sample: Sample) -> Weights:
    bag = sample.bag
    known = model.vocabulary.active & (kinds_of(bag.keys) != Kind.FIELD)
    ratios = Terms.of_ratio(model.likelihoods.of(np.arange(len(known))).values).finite * known
    # The square root of a ratio scales a feature best; the 1 keeps a weight finite near ratio 0.
    damping: Floats = 1 / np.sqrt(np.abs(ratios) + 1)
    scaling = size_scaling(bag, known)

    # The last column is 1 in every row, and its weight is the baseline.
    every_row = np.arange(bag.size)
    matrix = Matrix(
        np.concatenate([bag.rows, every_row]),
        np.concatenate([bag.columns, np.full(bag.size, len(known))]),
        np.concatenate([(ratios * damping)[bag.columns] * scaling, np.ones(bag.size)]),
        bag.size,
        len(known) + 1,
    )
    class_sizes = np.bincount(sample.labels, minlength=2)
    costs = _COST * bag.size / (2 * class_sizes[sample.labels])
    solution = solve(matrix, np.where(sample.labels == SPAM, 1.0, -1.0), costs)
    own = solution[:-1] * damping
    return Weights(bag.keys[own != 0], own[own != 0], 0.0, float(solution[-1]))
