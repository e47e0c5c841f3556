"""The review queue's work on whole piles."""

import numpy as np

from nbdesk.control.rows import Stored
from nbdesk.control.worker import Progress
from nbdesk.core import review
from nbdesk.core.arrays import Floats, Ints, Mask
from nbdesk.core.evaluation.duplicates import fingerprints
from nbdesk.formats.store import TEXT

UNKNOWN = -1
"""In place of a fingerprint that is still to be made."""


def fingerprint_rows(progress: Progress, stored: Stored) -> Ints:
    return fingerprints(stored.messages(progress, TEXT))


def rank(progress: Progress, wanted: Mask, log_odds: Floats, marks: Ints, settled: Ints) -> Ints:
    """A task for a thread: the shortlist among the wanted rows, as ids."""
    ids = np.flatnonzero(wanted)
    # A row without a fingerprint yet duplicates nothing, and takes a place that is as if random.
    stand_ins = UNKNOWN - 1 - (ids * 2654435761) % 2**32
    marks = np.where(marks[ids] == UNKNOWN, stand_ins, marks[ids])
    return ids[review.shortlist(log_odds[ids], marks, settled)]
