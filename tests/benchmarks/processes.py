"""Timing whole processes. Peak memory needs Linux or macOS."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Command(NamedTuple):
    arguments: list
    stdin: Path | None = None
    statuses: tuple[int, ...] = (0,)
    """The exit statuses that mean success."""


class Usage(NamedTuple):
    seconds: float
    mebibytes: float
    """The peak resident memory of the largest process."""


def nbdesk(*arguments, **options):
    return Command([sys.executable, "-m", "nbdesk", *arguments], **options)


def measure(*commands):
    """Run the commands one after another, and discard what they print."""
    usages = list(map(_measure, commands))
    return Usage(sum(u.seconds for u in usages), max(u.mebibytes for u in usages))


def apart(function, *arguments):
    """Call it in another process: a child's peak memory starts from that of its parent."""
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def _measure(command):
    with ExitStack() as stack:
        stdin = stack.enter_context(command.stdin.open("rb")) if command.stdin else None
        start = time.perf_counter()
        process = stack.enter_context(
            subprocess.Popen(
                command.arguments, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
            )
        )
        complaints = process.stderr.read()
        _, status, resources = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) not in command.statuses:
        sys.exit(f"{command.arguments} failed: {complaints.decode(errors='replace')}")
    return Usage(seconds, resources.ru_maxrss * _BYTES_PER_RSS_UNIT / 2**20)
