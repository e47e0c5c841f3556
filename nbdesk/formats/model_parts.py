"""A model as named byte strings: one JSON document and a few little-endian arrays."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nbdesk.core.counts import Counts
from nbdesk.core.message import HAM, SPAM
from nbdesk.core.model import Model
from nbdesk.core.rules import RULE_KINDS, Rule
from nbdesk.core.settings import Edit, Field, Settings
from nbdesk.core.spellings import Spellings
from nbdesk.core.weights import Weights

_ARRAY_TYPES = {
    "keys": "<u8",
    "counts": "<i4",
    "spellings": "u1",
    "spelling_lengths": "<i4",
    "weight_keys": "<u8",
    "weights": "<f8",
}


class Saved(NamedTuple):
    """What a model file holds beside its messages."""

    model: Model
    rich: bool
    """Whether the counts cover every kind of feature, or only words and fields."""
    frozen: bool = False
    """Shared without its messages."""
    weights_lag: bool = False


def settings_to_json(settings: Settings) -> dict[str, Any]:
    edits = [[f"{key:016x}", *edit] for key, edit in sorted(settings.edits.items())]
    return vars(settings) | {"edits": edits}


def settings_from_json(stored: Mapping[str, Any]) -> Settings:
    edits = {
        int(key, 16) % 2**64: Edit(str(spelling), bool(listed), bool(excluded), weight)
        for key, spelling, listed, excluded, weight in stored["edits"]
    }
    fields = tuple(Field(str(name), bool(on), weight) for name, on, weight in stored["fields"])
    rules = tuple(Rule(kind, str(value), label) for kind, value, label in stored["rules"])
    if not all(rule.kind in RULE_KINDS and rule.label in (HAM, SPAM) for rule in rules):
        raise ValueError("a rule is of no known kind")
    return Settings(**{**stored, "edits": edits, "fields": fields, "rules": rules})


def to_parts(saved: Saved) -> dict[str, bytes]:
    counts, weights = saved.model.learned.compacted(), saved.model.weights
    arrays: dict[str, Any] = {
        "keys": counts.keys,
        "counts": counts.table,
        "spellings": counts.spellings.pool,
        "spelling_lengths": counts.spellings.lengths,
    }
    if weights:
        # The key of a feature that was unlearned would let a deleted word be guessed.
        current = (
            np.isin(weights.keys, counts.keys, assume_unique=True) if saved.weights_lag else ...
        )
        arrays |= {"weight_keys": weights.keys[current], "weights": weights.own[current]}
    about = {
        "settings": settings_to_json(saved.model.settings),
        "messages": counts.messages.tolist(),
        "weights": weights and {"shared": weights.shared, "baseline": weights.baseline},
        "rich": saved.rich,
        "frozen": saved.frozen,
        "weights_lag": saved.weights_lag,
    }
    parts = {name: np.asarray(a, _ARRAY_TYPES[name]).tobytes() for name, a in arrays.items()}
    return parts | {"about": json.dumps(about).encode()}


def from_parts(parts: Mapping[str, bytes]) -> Saved:
    """Raises ValueError, TypeError, KeyError or NbdeskError if the parts are not a model."""

    def array(name: str) -> Any:
        return np.frombuffer(parts[name], _ARRAY_TYPES[name])

    about = json.loads(parts["about"])
    keys, lengths = array("keys"), array("spelling_lengths")
    counts = Counts(
        keys,
        array("counts").reshape(4, len(keys)),
        np.array(about["messages"], np.int64).reshape(2),
        Spellings.packed(array("spellings"), lengths.reshape(len(keys))),
    )
    if lengths.sum() != len(counts.spellings.pool) or counts.table.min(initial=0) < 0:
        raise ValueError("the counts do not add up")
    weights = None
    if scalars := about["weights"]:
        own = array("weights").reshape(len(array("weight_keys")))
        shared, baseline = float(scalars["shared"]), float(scalars["baseline"])
        weights = Weights(array("weight_keys"), own, shared, baseline)
    model = Model(counts, settings_from_json(about["settings"]), weights)
    return Saved(model, bool(about["rich"]), bool(about["frozen"]), bool(about["weights_lag"]))
