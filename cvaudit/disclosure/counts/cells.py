"""Counts as cells, and the sums that a reader knows to hold between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from cvaudit.evidence.base import Count
from cvaudit.quantities.quantity import Path

POSSIBLE_VALUES = 3  # that each hidden count must keep

RECORDED = "(recorded)"  # stands for a level: any value at all

Trait = tuple[str, str]  # what some rows have in common, such as a column and its level


class Cell(NamedTuple):
    """The rows of a population that have some traits. It is one cell, in however many tables it stands."""

    population: str
    traits: tuple[Trait, ...]  # sorted
    size: int
    counts_people: bool = False  # and not rows

    @property
    def name(self) -> str:
        return "; ".join([self.population, *(f"{column} = {level}" for column, level in self.traits)])

    def having(self, size: Count, *traits: Trait) -> "Cell":
        """Those of this cell's rows that have these traits too."""
        return self._replace(traits=tuple(sorted({*self.traits, *traits})), size=size or 0)


def population(name: str, size: Count) -> Cell:
    return Cell(name, (), size or 0)


class Sum(NamedTuple):
    total: Cell
    parts: tuple[Cell, ...]


class TermGroup(NamedTuple):
    """Rows that the model's terms set apart, with the outcome and without it. Its coefficients tell their ratio."""

    columns: tuple[str, ...]  # one for a level, and two for a cell of an interaction
    events: Cell
    non_events: Cell
    error: float  # the log odds that they tell less the true ones, since they are shrunk or adjusted
    is_competing: bool = False  # whether the terms, and so the events, are those of a competing event


class Worth(IntEnum):
    """What a reader loses when a count is hidden in one place. The cheapest are hidden first."""

    ASIDE = 1  # a table of one group against another, or a count that is implied and not printed
    DETAIL = 3  # a count of missing cells, or the size of a subgroup
    RESULT = 6  # Table 1, or the events in a subgroup
    PERFORMANCE = 20  # rates are worked out from it
    COHORT = 400  # a cohort's size and events, on which every other figure rests


@dataclass
class CountTable:
    places: dict[Path, Cell] = field(default_factory=dict)  # of the counts in the results, and some that they imply
    worth: dict[Cell, int] = field(default_factory=dict)  # of each cell that a pack could show
    sums: dict[Sum, None] = field(default_factory=dict)  # a set that keeps its order
    harmless: set[Cell] = field(default_factory=set)  # these only state a bound, and describe nobody
    never_hidden: set[Cell] = field(default_factory=set)  # the main cohort's, and those that the model tells
    term_groups: list[TermGroup] = field(default_factory=list)
    suspected: set[Cell] = field(default_factory=set)  # a reader can tell if these are small, though none is printed

    @property
    def cells(self) -> list[Cell]:
        found = dict.fromkeys(self.places.values())
        for total, parts in self.sums:
            found.update(dict.fromkeys((total, *parts)))
        return list(found)

    def put(self, path: Path, cell: Cell, worth: Worth) -> Cell:
        """Notes that the results hold this cell at this path."""
        self.places[path] = cell
        self.worth[cell] = self.worth.get(cell, 0) + worth
        return cell

    def split(self, total: Cell, parts: Iterable[Cell], rest: Cell | None = None) -> Cell | None:
        """The parts make up the total. Whatever is left over, or counted twice, is a cell too, and is returned.

        `rest` names what is left over, which is then a cell even if it is empty.
        """
        parts = tuple(parts)
        left_over = total.size - sum(part.size for part in parts)
        if parts == (total,):
            return None
        if left_over == 0 and rest is None:
            self.sums[Sum(total, parts)] = None
            return None
        unnamed = Cell(f"({total.name}) against ({_names(parts)})", (), 0, total.counts_people)
        if left_over >= 0:
            remainder = (rest or unnamed)._replace(size=left_over)
            self.sums[Sum(total, (*parts, remainder))] = None
            return remainder
        excess = unnamed._replace(size=-left_over)
        self.sums[Sum(self.union(parts), (total, excess))] = None
        return excess

    def union(self, parts: Sequence[Cell]) -> Cell:
        if len(parts) == 1:
            return parts[0]
        whole = Cell(f"all of ({_names(parts)})", (), sum(part.size for part in parts), parts[0].counts_people)
        self.harmless.add(whole)
        self.sums[Sum(whole, tuple(parts))] = None
        return whole

    def compare(self, first: Cell, second: Cell) -> Cell | None:
        """A reader may take one from the other. Returns the difference, unless they are equal."""
        smaller, larger = sorted((first, second), key=lambda cell: (cell.size, cell))
        return self.split(larger, [smaller])

    def tie_if_equal(self, first: Cell, second: Cell) -> None:
        """For two counts that may be of the same rows. To take a coincidence for that can only hide more."""
        if first.size == second.size:
            self.compare(first, second)

    def bound(self, larger: Cell, parts: Iterable[Cell]) -> None:
        """As `split`, where the difference is no group of people."""
        if difference := self.split(larger, parts):
            self.harmless.add(difference)


def _names(cells: Iterable[Cell]) -> str:
    return " and ".join(cell.name for cell in cells)
