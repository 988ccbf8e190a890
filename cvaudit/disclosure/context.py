"""What a function that reworks some fields is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from cvaudit.disclosure.counts.cells import Cell, TermGroup
from cvaudit.disclosure.counts.people import People
from cvaudit.disclosure.policy import Policy
from cvaudit.evidence.base import Count, Estimate, Evidence
from cvaudit.evidence.numbers import HIDDEN
from cvaudit.evidence.results import Results
from cvaudit.outcomes.base import Outcome
from cvaudit.outcomes.kinds import studied_outcome
from cvaudit.quantities.precision import Precision
from cvaudit.quantities.quantity import Path

HIDDEN_ESTIMATE = Estimate(reason=HIDDEN)


@dataclass(frozen=True)
class Context:
    results: Results  # the whole run's, with their true counts
    policy: Policy
    people: People
    places: Mapping[Path, Cell]
    hidden: Set[Cell]
    precision_at: Callable[[Path], Precision | None]  # how the report prints a number
    term_groups: Sequence[TermGroup] = ()
    path: Path = ()  # of the part in hand

    @property
    def outcome(self) -> Outcome:
        return studied_outcome(self.results.gate)

    def under(self, *names: str | int) -> "Context":
        return replace(self, path=(*self.path, *names))

    def at(self, *path: str | int) -> "Context":
        return replace(self, path=path)

    def shown(self, count: int) -> Count:
        """The count in hand, as a pack has it. One that has no place in the table of counts is not known to be safe."""
        cell = self.places.get(self.path)
        if cell is None:
            return 0 if count == 0 else None
        if cell.size != count or cell in self.hidden:
            return None
        return self.policy.rounded(count)

    def hides(self, *names: str | int) -> bool:
        """Whether any of these counts of the part in hand is hidden."""
        cells = [self.places.get((*self.path, name)) for name in names]
        return any(cell is None or cell in self.hidden for cell in cells)

    def is_small(self, *names: str | int) -> bool:
        """Whether any of them is of few people."""
        cells = [self.places.get((*self.path, name)) for name in names]
        return any(cell is None or self.people.is_small(cell) for cell in cells)

    def has_quartiles(self, name: str) -> bool:
        """Whether this count is of enough people to give their quartiles."""
        cell = self.places.get((*self.path, name))
        return cell is not None and not self.people.at_most(cell, self.policy.too_few_for_quartiles)

    @property
    def hides_size(self) -> bool:
        """Of the group that was scored, or of its events."""
        return self.hides("n", "events")

    @property
    def has_small_outcome(self) -> bool:
        """Whether few people in the group that was scored have, or lack, the outcome."""
        return self.is_small("n", "events", "non_events")

    @property
    def hides_performance(self) -> bool:
        return self.has_small_outcome or self.results.withheld.measures


# A new value for each field that names the function. Counts stay true in it, since they are hidden afterwards.
Fields = dict[str, Any]

Rework = Callable[[Any, Context], Fields]

AnyPart = TypeVar("AnyPart", bound=Evidence)


def changed(part: AnyPart, **fields: Any) -> AnyPart:
    return part.model_copy(update=fields)
