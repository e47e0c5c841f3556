"""What the commands that give verdicts share: the model, and the path from messages to verdicts."""

import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import DOMAIN, SENDER, Message
from nbdesk.core.model import Model
from nbdesk.core.odds import probability
from nbdesk.core.rules import PHRASE
from nbdesk.core.verdicts import by_rule, decide
from nbdesk.formats import model_file


class Judgements(NamedTuple):
    """One entry in each list for each message of a batch."""

    messages: Sequence[Message]
    p_spam: list[float]
    log_odds: list[float]
    verdicts: list[int]


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model file")
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help="call a message spam above this P(spam), from 0 to 1, instead of the model's own",
    )


def load_model(args: Namespace) -> Model:
    model = model_file.load(args.model).model
    try:
        model.check_ready()
    except NbdeskError as error:
        raise NbdeskError(f"{args.model}: {error}") from error
    if args.threshold is None:
        return model
    return replace(model, settings=replace(model.settings, threshold=args.threshold))


def wanted_fields(model: Model) -> tuple[str, ...]:
    """The model's own fields, and those that its rules look at."""
    settings = model.settings
    if any(rule.kind != PHRASE for rule in settings.rules):
        settings = settings.with_fields((SENDER, DOMAIN))
    return settings.field_names


def read_for(model: Model, args: Namespace, **options: Any) -> Iterator[list[Message]]:
    """The sources' messages with the fields that the model wants, and without labels."""
    # `filter` reads no source, and starts sooner without the readers.
    from nbdesk.cli.read_ahead import are_large, read_ahead
    from nbdesk.cli.sources import read_sources

    fields = wanted_fields(model)
    batches = read_sources(
        args.sources, args, optional_fields=fields, ignore_labels=True, **options
    )
    with read_ahead(batches, args.sources, options.get("reports")) as read:
        if are_large(args.sources):
            model.prepare_for_many()
        yield from read


def judge(model: Model, messages: Sequence[Message]) -> Judgements:
    log_odds = model.score(messages)
    verdicts = decide(log_odds, by_rule(messages, model.settings), model.settings)
    p_spam = probability(log_odds)
    return Judgements(messages, p_spam.tolist(), log_odds.tolist(), verdicts.tolist())


def short_of_certain(p_spam: float, log_odds: float) -> float:
    """For showing to people: extreme odds round to 0 or 1, which only infinite odds may show."""
    if math.isinf(log_odds):
        return p_spam
    return min(max(p_spam, sys.float_info.min), math.nextafter(1, 0))
