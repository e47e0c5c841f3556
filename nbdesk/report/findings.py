"""Puts an evaluation into the sentences that the window, the command and the report share."""

from collections.abc import Iterator, Mapping

from nbdesk.core.evaluation.advice import TINY_CLASS, Advice, Flaw
from nbdesk.core.evaluation.estimate import FEWEST_CHECKS, Range
from nbdesk.core.evaluation.metrics import CONFIDENCE, Confusion, share_range
from nbdesk.core.evaluation.origins import Origins
from nbdesk.core.evaluation.spot_checks import CheckedPile
from nbdesk.core.evaluation.thresholds import CHECKS_TO_CHOOSE, SURENESS, Choice, Goal, Support
from nbdesk.core.evaluation.validation import FOLDS
from nbdesk.core.message import HAM, SPAM, UNSURE, Provenance
from nbdesk.core.settings import Classes, Settings
from nbdesk.report.wording import reworded
from nbdesk.tasks.evaluating import Evaluation

TOO_SMALL = "An evaluation needs at least two different spam and two different ham."
NO_FIGURES = (
    "There is no fair sample to give figures from. Make spot checks among unlabelled messages "
    "on the Review page, or test on a file of labelled messages."
)
RANGES = f"Each range holds the true figure {10 * CONFIDENCE:.0f} times in 10."
PROVENANCE_NAMES = {
    Provenance.UNKNOWN: "of unknown origin",
    Provenance.IMPORTED: "imported",
    Provenance.TYPED: "given in the table",
    Provenance.QUEUE: "chosen by the review queue",
    Provenance.SPOT_CHECK: "from spot checks",
    Provenance.CORRECTION: "from corrections",
    Provenance.FOLDER: "from the folder that they lay in",
    Provenance.PRESUMED: "presumed from mail that was read and kept",
}

_ADVICE = {
    Flaw.MISSING_CLASS: "The table has no {1}. Label some.",
    Flaw.TINY_CLASS: "The table has only {0:,} {1}, so the figures are rough. "
    f"Aim for {TINY_CLASS} or more.",
    Flaw.IMBALANCE: "The table's {1} is outnumbered {0:,} to 1. "
    "More {1} will help more than anything else.",
    Flaw.BOTH_LABELS: "Messages labelled both spam and ham: {0:,}. "
    "One of their labels is probably wrong.",
    Flaw.DUPLICATES: "Messages that repeat another: {0:,}. Each copy counts again in "
    "training. The folds keep copies together, so they do not flatter the figures.",
}


def rate(share: float) -> str:
    """Two significant digits at most, since a range is seldom narrower."""
    value = 100 * share
    return f"{value:.0f}%" if value >= 9.95 or not value else f"{max(value, 0.001):.2g}%"


def rate_with_range(part: int, whole: int) -> str:
    if not whole:
        return "–"
    low, high = share_range(part, whole)
    return f"{rate(part / whole)} ({rate(float(low))} to {rate(float(high))})"


def mistakes(confusion: Confusion, classes: Classes) -> list[str]:
    if classes.named:
        return [
            classes.say(
                "Of {:,} ham, {:,} would be called spam.", confusion.ham, confusion.blocked
            ),
            classes.say("Of {:,} spam, {:,} would not be.", confusion.spam, confusion.missed),
        ]
    lines = [
        f"Of {confusion.ham:,} good messages, {confusion.blocked:,} would be blocked.",
        f"Of {confusion.spam:,} spam, {confusion.missed:,} would get through.",
    ]
    if confusion.table[:, UNSURE].any():
        ham, spam = confusion.table[[HAM, SPAM], UNSURE].tolist()
        lines.append(f"Unsure, and so not blocked: {ham:,} good and {spam:,} of that spam.")
    return lines


def next_month(evaluation: Evaluation, method: str, settings: Settings) -> str:
    """Which figure to expect. Empty without a fair sample."""
    if evaluation.trial is None:
        return ""
    folds = evaluation.trial.scores[method].confusion(settings)
    mixed = rate_with_range(folds.errors, folds.ham + folds.spam)
    if evaluation.later is None:
        hint = " Mail changes, so expect more next month; with dates, that would be tested too."
        return f"The share of mistakes is {mixed}." + (
            hint if evaluation.origins and not settings.classes.named else ""
        )
    later = evaluation.later.scores[method].confusion(settings)
    by_time = rate_with_range(later.errors, later.ham + later.spam)
    return (
        f"Next month, expect about {by_time} mistakes, as when the older half is learned and the "
        f"newer half judged. The random folds give {mixed}, but they mix the future into the past."
    )


def basis(evaluation: Evaluation, *, beside_table: bool = False) -> Iterator[str]:
    """What was tested, what was not, and what that assumes. The table of labels has the counts."""
    trial, held_out, found = evaluation.trial, evaluation.held_out, evaluation.origins
    if trial and trial.seen:
        tested = len(trial.positions)
        yield f"{trial.seen:,} of the {tested:,} are training rows, which flatter the model."
    if not (found and held_out):
        return
    if trial:
        yield f"Cross-validation in {FOLDS} folds: no message is scored by a model that saw it."
        if (tested := len(trial.positions)) < (fair := sum(found.fair.values())):
            yield f"A sample of {tested:,} of the {fair:,} labelled messages was tested."
        yield from _assumptions(found)
    if found.untested:
        left_out = {kind: n - found.fair.get(kind, 0) for kind, n in found.labelled.items()}
        counted = "" if beside_table else f" ({_listed(left_out)})"
        yield (
            f"Labels that are not tested in folds{counted} teach the model, but lean to the hard "
            "messages, so such a test would say nothing true of the rest."
        )


def small_print(evaluation: Evaluation, pile: CheckedPile | None, settings: Settings) -> list[str]:
    """What the ranges mean, and that rules count."""
    notes = [RANGES] if evaluation.trial or (pile and pile.outlook) else []
    if evaluation.trial and settings.rules:
        notes.append("Rules are included. One that was made from the tested messages flatters.")
    return notes


def _assumptions(found: Origins) -> Iterator[str]:
    yield f"The tested labels ({_listed(found.fair)}) are assumed to be a fair sample."
    if Provenance.UNKNOWN in found.fair:
        yield (
            "An older version did not record how labels were come by. If the review queue chose "
            "them, the filter is much better than these figures say; spot checks will tell."
        )


def _listed(counts: Mapping[Provenance, int]) -> str:
    return ", ".join(f"{n:,} {PROVENANCE_NAMES[kind]}" for kind, n in counts.items() if n)


def on_pile(pile: CheckedPile | None, settings: Settings) -> list[str]:
    """The estimate from spot checks, or why there is none."""
    if pile is None or not pile.size:
        return []
    checks = len(pile.checks)
    if checks < FEWEST_CHECKS:
        lines = [f"An estimate takes {FEWEST_CHECKS} spot checks; you have done {checks}."]
    elif pile.outlook is None:
        lines = ["The estimate follows once the messages are scored."]
    else:
        found = pile.outlook.estimate(settings)
        likely, low, high = (rate(errors / found.size) for errors in found.errors)
        lines = [
            f"Among the {found.size:,} unlabelled messages, by {checks:,} spot checks:",
            reworded(f"Good messages blocked: {_about(found.blocked)}.", settings.classes),
            reworded(f"Spam missed: {_about(found.missed)}.", settings.classes),
            f"Mistakes in all: about {likely} ({low} to {high}).",
        ]
    if pile.lapsed:
        lines.append(
            f"Spot checks that no longer count: {pile.lapsed:,}. "
            "The model or the unlabelled messages have changed too much since then."
        )
    return lines


def _about(found: Range) -> str:
    likely = f"about {found.likely:,}" if found.likely else "probably none"
    return f"{likely} ({found.low:,} to {found.high:,})"


def on_choice(choice: Choice, goal: Goal) -> str:
    """What a chosen threshold promises, or why none was chosen."""
    wanted = f"a firm choice takes {choice.ham_wanted:,} good messages and {TINY_CLASS} spam"
    limit = f"at most 1 good message in {goal.one_in or 0:,}"
    caught = f" It catches about {rate(choice.caught)} of the spam."
    on_average = (
        f"On average it blocks {limit} of those like the tested ones."
        if goal.one_in
        else "It cost least on the tested messages."
    )
    return {
        Support.FIRM: on_average,
        Support.ROUGH: f"It is rough: {wanted}. {on_average}",
        Support.SPOT_CHECKED: (
            f"By the spot checks, it is {SURENESS:.0%} sure to block {limit} of the unlabelled."
            if goal.one_in
            else "By the spot checks, it is expected to cost least on the unlabelled messages."
        ),
        Support.TOO_FEW: f"There is too little data to choose a threshold: {wanted}.",
        Support.UNREACHABLE: "Even a threshold of 0.9999 blocks more good messages than that.",
        Support.TOO_FEW_CHECKS: (
            f"The spot checks are too few: a choice takes {CHECKS_TO_CHOOSE}. "
            "Make more on the Review page."
        ),
        Support.TOO_STRICT: (
            "The spot checks cannot promise that without missing much more spam. "
            "Ask for less, or make more of them on the Review page."
        ),
        Support.UNFAIR: (
            "A threshold takes a fair sample, and these labels are not known to be one. "
            f"{CHECKS_TO_CHOOSE} or more spot checks on the Review page would give it."
        ),
    }[choice.support] + (caught if choice.threshold is not None else "")


def on_limit(one_in: int | None) -> str:
    """Say which limits on blocked good messages can be promised."""
    if one_in is None:
        return "There is too little data yet to vouch for any limit."
    return f"The data can vouch for a limit of 1 in {one_in:,}."


def on_flaw(advice: Advice, classes: Classes) -> str:
    return classes.say(_ADVICE[advice.flaw], advice.number, classes.name(advice.label))
