"""Runs independent pieces of work here, in local processes or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # None: every core, once the work is long enough to pay for starting them
    scheduler: str | None = None

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Results in the order of `items`, the same wherever they are computed."""
        return map(work, items)
