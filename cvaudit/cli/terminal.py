"""What the terminal shows: progress, messages and exit status."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, TypeVar

import typer

from cvaudit.progress import Advance

if TYPE_CHECKING:
    from rich.progress import Progress

    from cvaudit.pipeline.audit import Audit

DONE, REFUSED, CANNOT_PROCEED, INTERRUPTED = 0, 1, 2, 130
LOG_EVERY_SECONDS = 30

Signed = TypeVar("Signed")


def say(lines: Iterable[str], error: bool = False) -> None:
    """As plain text, and without control characters, which a column's name could use to rewrite the screen."""
    for line in lines:
        print("".join(c if c.isprintable() else " " for c in line), file=sys.stderr if error else sys.stdout)


def conclude(audit: "Audit", as_json: bool = False) -> None:
    say(audit.notices, error=True)
    if as_json:
        print(json.dumps(json.loads(audit.results.to_json()) | {"folder": str(audit.folder.resolve())}))
    else:
        say(audit.summary())
    raise typer.Exit(REFUSED if audit.results.verdict == "block" else DONE)


def with_passphrase(action: Callable[[str | None], Signed]) -> Signed:
    from cvaudit.trail.signatures import PassphraseNeeded

    try:
        return action(os.environ.get("CVAUDIT_PASSPHRASE"))
    except PassphraseNeeded:
        if not sys.stdin.isatty():
            raise
        return action(typer.prompt("Passphrase of the key", hide_input=True, err=True))


class ProgressBars:
    """Bars on a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        self._bars: Progress | None = None

    def __call__(self, description: str, total: float | None) -> AbstractContextManager[Advance]:
        return (self._bar if sys.stderr.isatty() else self._lines)(description, total)

    @contextmanager
    def _bar(self, description: str, total: float | None) -> Iterator[Advance]:
        from rich import progress as rich
        from rich.console import Console

        columns = (
            rich.TextColumn("{task.description}", markup=False),
            rich.BarColumn(),
            rich.TaskProgressColumn(),
            rich.TimeRemainingColumn(),
        )
        bars = self._bars = self._bars or rich.Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        )
        bars.start()
        task = bars.add_task(description, total=total)
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    @contextmanager
    def _lines(self, description: str, total: float | None) -> Iterator[Advance]:
        started = last_said = time.monotonic()
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done, last_said
            done += amount
            if total and done and time.monotonic() - last_said > LOG_EVERY_SECONDS:
                last_said = time.monotonic()
                left = (last_said - started) * (total / done - 1)
                say([f"{description}: {done / total:.0%}, about {left:.0f} s left"], error=True)

        yield advance
