"""The options and the reporting shared by the commands that read sources."""

import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbdesk.cli.output import harmless
from nbdesk.cli.usage import UsageError
from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import SENDER, Message
from nbdesk.core.parallel import Mapper
from nbdesk.core.progress import silent
from nbdesk.core.settings import MOST_ROWS_OF_AN_EXERCISE
from nbdesk.formats import sources
from nbdesk.formats.options import AmbiguityError, ReadOptions
from nbdesk.formats.report import Report

REMEDIES = {
    "text_column": "name the column of text with --text-column",
    "subject_column": "name the column of subjects with --subject-column",
    "label_column": "name the column of labels with --label-column, or give --no-labels",
    "fields": "name one of them with --field",
    "spam_labels": "say which with --spam-label, --ham-label or --blank-label, or give --no-labels",
    "date_order": "give --date-order",
    "encoding": "name the right one with --encoding",
}
PLACING = "Give --spam-label NAME or --ham-label NAME to say what a name means."


def add_source_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading sources",
        "The SOURCE - is standard input. What is not given here is guessed."
        " A column is a name, or a number from 1.",
    ).add_argument
    add("--text-column", metavar="COLUMN", help="the column that holds the messages")
    add("--subject-column", metavar="COLUMN", help="a column to put above the text")
    add("--label-column", metavar="COLUMN", help="the column that says spam or ham")
    add("--field", action="append", default=[], metavar="COLUMN", help="a column to use as a field")
    for name, meaning in (("spam", "spam"), ("ham", "ham"), ("blank", "no label")):
        help_text = f"a label value, folder name or Gmail label that means {meaning}"
        add(f"--{name}-label", action="append", default=[], metavar="VALUE", help=help_text)
    add("--no-labels", action="store_true", help="leave every message unlabelled")
    add("--attached", action="store_true", help="read the mails attached to each mail in its place")
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="the order of day, month and year")
    add("--encoding", help="the encoding of text files, such as utf-8 or cp1252")
    add(
        "--header",
        action=BooleanOptionalAction,
        help="whether a table's first row names its columns",
    )
    add(
        "--split",
        choices=("table", "lines", "whole"),
        help="read a text file as a table, as one message a line, or as one message;"
        " with whole, mail on standard input is never taken for a mailbox",
    )


def read_sources(
    paths: Iterable[str | Path],
    args: Namespace,
    reports: list[Report] | None = None,
    *,
    to_learn: bool = False,
    each: Mapper = map,
    **overrides: Any,
) -> Iterator[list[Message]]:
    """The messages of each source in turn. `overrides` are fields of ReadOptions.

    `reports` receives the report of each source. If the messages are `to_learn`, a mailbox's
    get the labels that linking it would give them.
    """
    options = replace(_options(args), **overrides)
    # Leave out an inner source wherever the outer one could give it another label.
    inner = ("spam", "ham") if options.label is None else ("spam", "ham", "sources")
    options = replace(options, read_apart=_named(args, *inner))
    # Results that scroll by on the terminal are their own sign of progress.
    terminal = sys.stderr.isatty() and not ("format" in args and sys.stdout.isatty())
    for path in paths:
        report = Report()
        if reports is not None:
            reports.append(report)
        try:
            batches = _read(path, args, options, report, each)
            if to_learn and Path(path).is_dir():
                from nbdesk.mailbox.initial_training import as_mailbox

                batches = as_mailbox(Path(path), batches, report)
            for batch in batches:
                if terminal:
                    _status(f"Reading: {report.fraction:.0%}, {report.read:,} messages")
                yield batch
        except AmbiguityError as error:
            raise NbdeskError(
                f"{str(error).removesuffix('.')}; {REMEDIES[error.option]}."
            ) from error
        finally:
            if terminal:
                _status("")
        name = sources.STANDARD_INPUT if str(path) == "-" else Path(path)
        from nbdesk.formats.tables.class_names import classes_of

        named = to_learn and report.read <= MOST_ROWS_OF_AN_EXERCISE
        lines = report.lines(classes_of(report) if named else None)
        lines += [PLACING] * bool(report.unknown_folders())
        print(harmless(f"{name}: {' '.join(lines)}"), file=sys.stderr)


def exit_status(reports: Iterable[Report]) -> int:
    """Return 0 if all was read. Otherwise say how much was not, and return 1."""
    if unread := sum(report.unread for report in reports):
        print(f"Not all was done: {unread:,} could not be read.", file=sys.stderr)
    return 1 if unread else 0


def finish_mailboxes(model: Path, args: Namespace) -> None:
    """Once a model has learned its sources: do for mailboxes among them what linking does next."""
    folders = [path for path in map(Path, args.sources) if path.is_dir()]
    if not folders or args.no_labels:
        return
    from nbdesk.mailbox.initial_training import finish, maildir_at
    from nbdesk.opening import model_file

    if not (mailboxes := list(filter(None, map(maildir_at, folders)))):
        return
    started = finish(silent, model_file(model), mailboxes)
    lines = [f"Your correspondents number {started.correspondents:,}."] * (
        started.correspondents > 0
    )
    if mails := started.set_aside:
        lines.append(
            f"Set aside the labels of {len(mails):,} mails, which came only from their folder and "
            "which the other mail contradicts. They stay in the model without a label:"
        )
        lines += [f"  {m.field(SENDER)}: {m.text.partition(chr(10))[0][:80]}" for m in mails]
    for line in lines:
        print(harmless(line), file=sys.stderr)


def _read(
    path: str | Path, args: Namespace, options: ReadOptions, report: Report, each: Mapper
) -> Iterator[list[Message]]:
    if str(path) != "-":
        return sources.read(Path(path), options, report, each)
    if _named(args, "sources", "spam", "ham").count("-") > 1:
        raise UsageError("Standard input can be read only once, so give - once")
    if sys.stdin is None:
        raise NbdeskError("Cannot read standard input: it is closed.")
    stream = sys.stdin.buffer
    # procmail pipes a mail below a "From " line, without escaping any such line in its body.
    from_procmail = "PROCMAIL_VERSION" in os.environ and not stream.seekable()
    one_mail = from_procmail or options.split == "whole"
    return sources.read_stream(stream, options, report, one_mail=one_mail)


def _named(args: Namespace, *keys: str) -> tuple[str, ...]:
    return tuple(str(source) for key in keys for source in vars(args).get(key, ()))


def _options(args: Namespace) -> ReadOptions:
    return ReadOptions(
        text_column=args.text_column,
        label_column=args.label_column,
        subject_column=args.subject_column,
        fields=tuple(args.field),
        spam_labels=tuple(args.spam_label),
        ham_labels=tuple(args.ham_label),
        blank_labels=tuple(args.blank_label),
        ignore_labels=args.no_labels,
        encoding=args.encoding,
        header=args.header,
        split=args.split,
        date_order=args.date_order,
        attached=args.attached,
    )


def _status(text: str) -> None:
    print(f"\r{text:50}\r", end="", file=sys.stderr, flush=True)
