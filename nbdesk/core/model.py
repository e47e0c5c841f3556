"""Counts, settings and weights together: the one path by which any message is scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbdesk.core import methods
from nbdesk.core.arrays import Floats, Ints, Keys, Mask, locate, sum_by
from nbdesk.core.bag import Bag, bag_of
from nbdesk.core.counts import Counts
from nbdesk.core.errors import NbdeskError
from nbdesk.core.features import Features, extract
from nbdesk.core.keys import Kind, kinds_of
from nbdesk.core.likelihoods import Likelihoods
from nbdesk.core.message import HAM, SPAM, Message
from nbdesk.core.methods import Terms
from nbdesk.core.odds import logit
from nbdesk.core.settings import Settings
from nbdesk.core.vocabulary import Vocabulary
from nbdesk.core.weights import Weights, unfitted


@dataclass(frozen=True, eq=False)
class Model:
    """Never changed, so that any thread may read one. All that is derived is derived on demand."""

    learned: Counts
    settings: Settings
    weights: Weights | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """Send another process only what it cannot derive."""
        return Model, (self.learned, self.settings, self.weights)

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
            lacking = "spam" if ham else "ham" if spam else "spam or ham"
            raise NbdeskError(f"The model has learned no {lacking} yet, so it gives no verdicts.")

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
        return methods.BY_NAME[self.settings.method].baseline(self)

    def active_ids(self, keys: Keys) -> Ints:
        """The id of each key, or -1 if the vocabulary lacks it."""
        ids = locate(self.counts.keys, keys)
        known = np.flatnonzero(ids >= 0)
        ids[known[~self.vocabulary.active[ids[known]]]] = -1
        return ids

    def bag(self, size: int, features: Features) -> Bag:
        found = self.vocabulary.admitted(features)
        return bag_of(size, found, self.vocabulary.gathered_weights(features.text.words, found))

    def weigh(self, bag: Bag) -> tuple[Terms, Floats]:
        """A term for each column of the bag, and the amount of it that each entry adds."""
        method = methods.BY_NAME[self.settings.method]
        ids, kinds = self.active_ids(bag.keys), kinds_of(bag.keys)
        is_field: Mask = kinds == Kind.FIELD
        in_text, in_field = (ids >= 0) & ~is_field, (ids >= 0) & is_field

        terms = Terms(np.zeros(len(ids)), np.zeros((2, len(ids))))
        for chosen, terms_of in ((in_text, method.terms), (in_field, methods.field_terms)):
            at = np.flatnonzero(chosen)
            terms.finite[at], terms.zeros[:, at] = terms_of(self, ids[at])
        manual = self.vocabulary.manual_weights(bag.keys)
        if self.settings.rich:
            # A word's weight is in the bag already, with that of the features that cover it.
            manual[kinds == Kind.WORD] = 1

        amounts = method.amounts(bag, in_text)
        if in_field.any():
            amounts[is_field[bag.columns]] = 1
        return terms.times(manual), amounts

    def sum_up(self, bag: Bag, terms: Terms, amounts: Floats) -> Terms:
        finite = sum_by(bag.rows, terms.finite[bag.columns] * amounts, bag.size)
        zeros = np.zeros((2, bag.size))
        if terms.zeros.any():
            for label in (HAM, SPAM):
                factors = terms.zeros[label][bag.columns] * amounts
                zeros[label] = sum_by(bag.rows, factors, bag.size)
        return self.baseline.plus(Terms(finite, zeros))

    def score_bag(self, bag: Bag) -> Floats:
        self.check_ready()
        return self.sum_up(bag, *self.weigh(bag)).log_odds()

    def score(self, messages: Sequence[Message]) -> Floats:
        """The log odds that each message is spam. They are infinite if a class is ruled out."""
        return self.score_bag(self.bag(len(messages), extract(messages, rich=self.settings.rich)))
