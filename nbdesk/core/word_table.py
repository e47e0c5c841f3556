"""What a model knows about its features, as columns to show, sort and export."""

from typing import Any

import numpy as np

from nbdesk.core.arrays import Floats, Ints
from nbdesk.core.keys import Kind, kinds_of
from nbdesk.core.message import HAM, SPAM
from nbdesk.core.model import Model


def learned_weights(model: Model, ids: Ints) -> Floats:
    """What multiplies each log likelihood ratio. Only `weighted` has any but 1, and no field."""
    keys = model.counts.keys[ids]
    weighted = model.settings.rich & (kinds_of(keys) != Kind.FIELD)
    return np.where(weighted, model.serving_weights.of(keys), 1.0)


def word_columns(model: Model, ids: Ints) -> dict[str, list[Any]]:
    counts = model.counts.occurrences[:, ids]
    likelihoods, posteriors = model.likelihoods.of(ids).values, model.posteriors(ids)
    columns = {
        "word": model.counts.spellings[ids].tolist(),
        "spam_count": counts[SPAM].tolist(),
        "ham_count": counts[HAM].tolist(),
        "likelihood_spam": likelihoods[SPAM].tolist(),
        "likelihood_ham": likelihoods[HAM].tolist(),
        "posterior_spam": posteriors[SPAM].tolist(),
        "posterior_ham": posteriors[HAM].tolist(),
    }
    if model.settings.rich:
        columns["kind"] = [Kind(kind).name.lower() for kind in kinds_of(model.counts.keys[ids])]
        columns["weight"] = learned_weights(model, ids).tolist()
    return columns
