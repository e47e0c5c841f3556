"""Counts, settings and weights together: the one path by which any message is scored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbdesk.core.arrays import Floats, Ints, KeyIndex, Keys, Mask, locate, sum_by
from nbdesk.core.bayes import methods
from nbdesk.core.bayes.counts import Counts
from nbdesk.core.bayes.groups import GROUP_OF_KIND, NGRAMS
from nbdesk.core.bayes.held import NONE_HELD, HeldLabels
from nbdesk.core.bayes.likelihoods import Likelihoods
from nbdesk.core.bayes.methods import Terms
from nbdesk.core.bayes.passages import Passages, long_enough, suspect_passages
from nbdesk.core.bayes.senders import with_signs
from nbdesk.core.bayes.vocabulary import Vocabulary
from nbdesk.core.bayes.weights import Weights, unfitted
from nbdesk.core.errors import NbdeskError
from nbdesk.core.features.bag import Bag, bag_of
from nbdesk.core.features.extraction import Features, extract
from nbdesk.core.features.keys import Kind, field_prefix, kinds_of, sign_keys
from nbdesk.core.features.occurrences import Occurrences
from nbdesk.core.features.plain.undisguise import DISGUISES
from nbdesk.core.message import HAM, SPAM, Message
from nbdesk.core.odds import logit
from nbdesk.core.settings import MOST_ROWS_OF_AN_EXERCISE, Settings

# An index takes longer to build than fewer keys than this take to find without it.
_WORTH_AN_INDEX = 20_000
_TERMS_AT_ONCE = 16_000

NOT_READY = {
    lacking: f"The model has learned no {lacking} yet, so it gives no verdicts."
    for lacking in ("spam", "ham", "spam or ham")
}
LEAST_FOR_A_DISGUISE = 1.0
"""In log odds. Most tables have too few disguises to learn from."""
_DISGUISE_KEYS = sign_keys(DISGUISES)
_START_HALVES_AT = 3
"""A sign's starting evidence is halved once this many ham have had the sign."""
_SURE = 7.0
"""In log odds, 99.9%. A message that scores more as a whole is not searched for a passage."""

ENOUGH_OF_EACH = 20
"""With fewer spam or ham than this, verdicts are often wrong and probabilities mean little."""


class Judged(NamedTuple):
    """What the score of one message is made from."""

    features: Features
    """Those of its passage, if one decided."""
    discount: float | None = None
    """What was taken off that passage's score."""


@dataclass(frozen=True, eq=False)
class Model:
    """Never changed, so that any thread may read one. All that is derived is derived on demand."""

    learned: Counts
    settings: Settings
    weights: Weights | None = None
    held: HeldLabels = field(default_factory=lambda: NONE_HELD)

    def __reduce__(self) -> tuple[object, ...]:
        """Send another process only what it cannot derive."""
        return Model, (self.learned, self.settings, self.weights, self.held)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.learned, self.settings)

    @cached_property
    def likelihoods(self) -> Likelihoods:
        return Likelihoods(self.vocabulary, self.settings)

    @property
    def counts(self) -> Counts:
        """The counts that feature ids refer to."""
        return self.vocabulary.counts

    @property
    def ready(self) -> bool:
        """Whether it has seen both classes, without which there is no verdict."""
        return bool(self.learned.messages.all())

    def check_ready(self) -> None:
        if not self.ready:
            ham, spam = self.learned.messages
            raise NbdeskError(NOT_READY["spam" if ham else "ham" if spam else "spam or ham"])

    @property
    def is_exercise(self) -> bool:
        """Whether it is a textbook method on a small table, to be checked with a pencil."""
        small = self.learned.messages.sum() <= MOST_ROWS_OF_AN_EXERCISE
        return bool(small) and not (self.settings.is_weighted or self.settings.is_for_mail)

    @property
    def own_labels(self) -> HeldLabels:
        """The labels that override a score. An exercise's rows are its data, and do not."""
        return self.held.untyped if self.is_exercise else self.held

    @property
    def too_few(self) -> bool:
        """Whether it gives verdicts, but from too few messages to trust them."""
        return self.ready and bool(self.learned.messages.min() < ENOUGH_OF_EACH)

    @property
    def caution(self) -> str:
        """What to tell the user if it has `too_few` messages, and otherwise nothing."""
        if not self.too_few:
            return ""
        ham, spam = self.learned.messages.tolist()
        counts = self.settings.classes.say("{:,} spam and {:,} ham", spam, ham)
        return (
            f"The model has learned only {counts}, which is too few to trust:"
            f" it needs at least {ENOUGH_OF_EACH} of each."
        )

    @property
    def learned_prior(self) -> float:
        ham, spam = self.learned.messages.tolist()
        return float(spam / (spam + ham)) if spam + ham else 0.5

    @property
    def prior(self) -> float:
        return self.learned_prior if self.settings.prior is None else self.settings.prior

    @property
    def serving_weights(self) -> Weights:
        return self.weights or unfitted(logit(self.learned_prior))

    def field_weight(self, name: str) -> float:
        """The learned weight of a field. Only `weighted` has any but 1."""
        learned = self.serving_weights.fields if self.settings.is_weighted else {}
        return learned.get(field_prefix(name), 1.0)

    def posteriors(self, ids: Ints) -> Floats:
        """Shape (2, features): Bayes' rule. A feature that neither class has keeps the prior."""
        priors = np.array([[1 - self.prior], [self.prior]])
        joint = self.likelihoods.of(ids).values * priors
        joint = np.where(joint.any(axis=0), joint, priors)
        posteriors: Floats = joint / (joint[HAM] + joint[SPAM])
        return posteriors

    @cached_property
    def absences(self) -> tuple[Ints, Terms]:
        """The vocabulary's words, and what the absence of each says under `bernoulli`."""
        ids = np.flatnonzero(self.vocabulary.active[self.vocabulary.words])
        manual = self.vocabulary.manual_weights(self.counts.keys[ids])
        return ids, methods.absence_terms(self, ids).times(manual)

    @cached_property
    def baseline(self) -> Terms:
        self.check_ready()
        return methods.method_of(self.settings).baseline(self)

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.counts.keys)

    @cached_property
    def _remembered(self) -> Floats:
        """By id: each finite term worked out so far, else NaN. A last 0 serves the id -1."""
        terms = np.full(len(self.counts.keys) + 1, np.nan)
        terms[-1] = 0
        return terms

    def prepare_for_many(self) -> None:
        """Work out all terms in order, which is quicker than a few at a time for each batch."""
        ids = np.flatnonzero(self.vocabulary.active)
        for start in range(0, len(ids), _TERMS_AT_ONCE):
            self.terms(ids[start : start + _TERMS_AT_ONCE])

    def active_ids(self, keys: Keys) -> Ints:
        """The id of each key, or -1 if the vocabulary lacks it."""
        many = len(keys) >= _WORTH_AN_INDEX
        ids = self._index.locate(keys) if many else locate(self.counts.keys, keys)
        if len(self.counts.keys):
            ids[~self.vocabulary.active.take(ids)] = -1
        return ids

    def features(self, messages: Sequence[Message]) -> Features:
        """What the method uses of these messages, under the set that the counts were made with."""
        all_kinds, feature_set = self.settings.is_weighted, self.learned.feature_set
        messages = with_signs(self.settings, messages)
        return extract(messages, all_kinds=all_kinds, feature_set=feature_set)

    def bag(self, size: int, features: Features) -> Bag:
        found = self.vocabulary.admitted(features)
        return bag_of(size, found, self.vocabulary.gathered_weights(features.text.words, found))

    def weigh(self, bag: Bag) -> tuple[Terms, Floats]:
        """A term for each column of the bag, and for each entry what multiplies its term."""
        ids, kinds = self.active_ids(bag.keys), kinds_of(bag.keys)
        is_field: Mask = kinds == Kind.FIELD
        multipliers = methods.method_of(self.settings).multipliers(bag, (ids >= 0) & ~is_field)
        if is_field.any():
            multipliers[is_field.take(bag.columns)] = 1
        terms = self.terms(ids)
        if self.settings.is_weighted and not self.settings.fixed_list:
            self._suspect_signs(bag, terms, multipliers)
        return terms, multipliers

    def _suspect_signs(self, bag: Bag, terms: Terms, multipliers: Floats) -> None:
        """Add each sign's start, and let no disguise speak for ham. Changes its arguments."""
        is_sign = kinds_of(bag.keys) == Kind.SIGN
        if is_sign.any():
            keys = bag.keys[is_sign]
            least = np.where(locate(np.sort(_DISGUISE_KEYS), keys) >= 0, 0, -np.inf)
            general = keys == _DISGUISE_KEYS[0]
            least[general] = LEAST_FOR_A_DISGUISE * self.vocabulary.manual_weights(keys[general])
            terms.finite[is_sign] = np.maximum(terms.finite[is_sign] + self.starts(keys), least)
            multipliers[is_sign.take(bag.columns)] = 1

    def starts(self, keys: Keys) -> Floats:
        """What is left of each feature's starting evidence, which only some signs have."""
        starts = np.zeros(len(keys))
        for key, start in self._starts.items():
            starts[keys == np.uint64(key)] = start
        return starts

    @cached_property
    def _starts(self) -> dict[int, float]:
        given = dict(self.learned.feature_set.sign_starts)
        keys = sign_keys(list(given))
        ids = locate(self.counts.keys, keys)
        in_ham = np.zeros(len(keys))
        in_ham[ids >= 0] = self.counts.message_counts[HAM, ids[ids >= 0]]
        left = self.vocabulary.manual_weights(keys) / (1 + in_ham / _START_HALVES_AT)
        return dict(zip(keys.tolist(), (left * list(given.values())).tolist(), strict=True))

    def terms(self, ids: Ints) -> Terms:
        """With their manual weights. The id -1 has a term of 0."""
        terms = Terms(self._remembered.take(ids), np.zeros((2, len(ids))))
        new = np.flatnonzero(np.isnan(terms.finite))
        if not len(new):
            return terms
        keys = self.counts.keys.take(ids[new])
        kinds, manual = kinds_of(keys), self.vocabulary.manual_weights(keys)
        if self.settings.is_weighted:
            # A word's weight is in the bag already, with that of the features that cover it.
            manual[kinds == Kind.WORD] = 1
        is_field, method = kinds == Kind.FIELD, methods.method_of(self.settings)
        for chosen, terms_of in ((~is_field, method.terms), (is_field, method.field_terms)):
            at = new[chosen]
            found = terms_of(self, ids[at]).times(manual[chosen])
            terms.finite[at] = found.finite
            if found.zeros.any():
                terms.zeros[:, at] = found.zeros
                found.finite[found.zeros.any(axis=0)] = np.nan
            self._remembered[ids[at]] = found.finite
        return terms

    def baselines(self, bag: Bag) -> Terms:
        """Where each message starts. A learned baseline holds only for messages with text."""
        if not (self.settings.is_weighted and self.learned.feature_set.baseline_needs_text):
            return self.baseline
        is_text = (kinds_of(bag.keys) != Kind.FIELD).take(bag.columns)
        has_text = np.zeros(bag.size, dtype=np.bool_)
        has_text[bag.rows[is_text]] = True
        starts = np.where(has_text, self.baseline.finite, logit(self.prior))
        return Terms(starts, self.baseline.zeros)

    def sum_up(self, bag: Bag, terms: Terms, multipliers: Floats) -> Terms:
        finite = sum_by(bag.rows, terms.finite.take(bag.columns) * multipliers, bag.size)
        zeros = np.zeros((2, bag.size))
        if terms.zeros.any():
            for label in (HAM, SPAM):
                factors = terms.zeros[label][bag.columns] * multipliers
                zeros[label] = sum_by(bag.rows, factors, bag.size)
        return self.baselines(bag).plus(Terms(finite, zeros))

    def score_bag(self, bag: Bag) -> Floats:
        """The log odds of exactly these features. A verdict needs `score`, which sees passages."""
        self.check_ready()
        return self.sum_up(bag, *self.weigh(bag)).log_odds()

    def score(self, messages: Sequence[Message]) -> Floats:
        """The log odds that each message is spam. They are infinite if a class is ruled out."""
        return self._scored(self.features(messages))[0]

    def judged(self, message: Message) -> Judged:
        features = self.features([message])
        deciding = self._scored(features)[1] if self._has_room(features).any() else []
        if not deciding:
            return Judged(features)
        return Judged(features.of_passages(deciding[-1].spans), float(deciding[-1].discounts[0]))

    def _scored(self, features: Features) -> tuple[Floats, list[Passages]]:
        """The scores, and the passages that raised them, in the order in which they did."""
        self.check_ready()
        whole = self.bag(len(features.messages), features)
        terms, multipliers = self.weigh(whole)
        log_odds = self.sum_up(whole, terms, multipliers).log_odds()
        searched = self._has_room(features) & (log_odds < _SURE)
        if not searched.any():
            return log_odds, []
        is_beside = GROUP_OF_KIND.take(kinds_of(whole.keys)) > NGRAMS
        without_text = self.sum_up(
            whole, terms.times(is_beside.astype(np.float64)), multipliers
        ).finite
        words = self._searched_words(features, searched)
        deciding = []
        for passages in list(suspect_passages(*words, log_odds, without_text)):
            bag = self.bag(len(passages.rows), features.of_passages(passages.spans))
            scores = self.score_bag(bag) - passages.discounts
            decides = scores > np.maximum(log_odds[passages.rows], 0)
            if decides.any():
                log_odds[passages.rows[decides]] = scores[decides]
                deciding.append(passages.where(decides))
        return log_odds, deciding

    def _has_room(self, features: Features) -> Mask:
        """Which messages a passage could decide."""
        settings, size = self.settings, len(features.messages)
        if settings.is_weighted and self.learned.feature_set.judges_passages:
            return long_enough(features.words, size) & (not settings.fixed_list)
        return np.zeros(size, dtype=np.bool_)

    def _searched_words(
        self, features: Features, searched: Mask
    ) -> tuple[Occurrences, Floats, Floats]:
        """The words of these messages, each with its own evidence and that of its numbers."""
        words, numbers = (
            sort.where(searched.take(sort.rows)) for sort in (features.words, features.numbers)
        )
        assert words.spans is not None
        terms, shapes = (self.terms(self.active_ids(sort.keys)).finite for sort in (words, numbers))
        extras = sum_by(numbers.covering(words.spans)[0], shapes, len(terms))
        manual = self.vocabulary.manual_weights(words.keys)
        return words, terms * manual, extras * manual
