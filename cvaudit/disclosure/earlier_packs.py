"""Puts the counts of a trail's earlier packs into the new pack's problem, since a reader may hold them all.

A count with the same name and size in two packs is one cell. Where its size has changed by a few, the difference is a
small count like any other. What an earlier pack showed cannot be hidden any more.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import combinations, permutations
from typing import NamedTuple

from cvaudit.disclosure.counts.cells import Cell, CountTable
from cvaudit.disclosure.counts.people import People
from cvaudit.disclosure.counts.same_patients import counterparts, matches
from cvaudit.disclosure.counts.scores import RANKS
from cvaudit.disclosure.counts.whole_table import count_table
from cvaudit.disclosure.trimming import trimmed
from cvaudit.disclosure.withholding import NOTHING, choices, without
from cvaudit.evidence.model import Model
from cvaudit.evidence.results import Results
from cvaudit.evidence.withholding import Withholding

_MARK_LENGTH = 10  # hexadecimal digits


class EarlierPack(NamedTuple):
    line: int  # of the ledger
    folder: str  # from which it was released
    results: Results  # that folder's, with their true counts
    threshold: int
    hidden: Set[str]  # the marks of the counts that it did not show, and of what it withheld

    @property
    def withheld(self) -> Withholding:
        marked = [choice for choice in choices(self.results) if mark_of_withholding(choice) in self.hidden]
        return marked[0] if marked else NOTHING


class Counted(NamedTuple):
    """One pack's counts."""

    results: Results
    table: CountTable


def marks(cells: Iterable[Cell]) -> set[str]:
    """By these the ledger knows which counts a pack hid. They hold neither a size nor a level's name."""
    return {_mark(cell) for cell in cells}


def _mark(cell: Cell) -> str:
    return hashlib.sha256(f"{cell.name}; {cell.counts_people}".encode()).hexdigest()[:_MARK_LENGTH]


def mark_of_withholding(withheld: Withholding) -> str:
    """The ledger keeps it among those of the counts."""
    parts = {"fill model": withheld.fill_model, "fit": withheld.fit, "measures": withheld.measures}
    return " and ".join(part for part, is_withheld in parts.items() if is_withheld)


def could_share_rows(results: Results, earlier: Results, threshold: int) -> bool:
    """Any two runs could; two monitoring reports with a month in common; and a run with a cohort like the monitored."""
    if results.monitoring and earlier.monitoring:
        months = {month.period for month in results.monitoring.periods if month.n}
        return any(month.n and month.period in months for month in earlier.monitoring.periods)
    if results.monitoring:
        return bool(matches(earlier, results.monitoring, threshold))
    if earlier.monitoring:
        return bool(matches(results, earlier.monitoring, threshold))
    return True


def joint_table(new: Counted, packs: Sequence[EarlierPack], people: People) -> CountTable:
    own = new.table
    joint = CountTable(
        dict(own.places), dict(own.worth), dict(own.sums), set(own.harmless), set(own.never_hidden), [*own.term_groups]
    )
    joint.suspected |= own.suspected
    everyone = [new]
    shown = set()
    for pack in packs:
        its_people = People.of(pack.results, pack.threshold)
        table = count_table(trimmed(without(pack.results, pack.withheld), its_people), its_people)
        everyone.append(Counted(pack.results, table))
        shown |= {cell for cell in table.worth if _mark(cell) not in pack.hidden}
        joint.sums |= table.sums
        joint.harmless |= table.harmless
        joint.never_hidden |= table.never_hidden
        joint.term_groups += table.term_groups
        joint.suspected |= table.suspected
        for cell in table.worth:
            joint.worth.setdefault(cell, 0)  # nothing is lost by keeping it hidden
    joint.never_hidden |= shown

    monitored = list(_monitored_versions(everyone, people.threshold))
    for smaller, larger in monitored:
        joint.tie_if_equal(smaller, larger)  # under two names
    for smaller, larger in [*_versions(everyone), *monitored]:
        difference = Cell(f"the change in {larger.name}", (), larger.size - smaller.size, larger.counts_people)
        is_out_already = {smaller, larger} <= shown
        if people.is_small(difference) and not is_out_already:
            joint.split(larger, [smaller], rest=difference.having(0, ("(from)", str(smaller.size))))
    return joint


def _versions(everyone: list[Counted]) -> Iterator[tuple[Cell, Cell]]:
    """Pairs of cells from two packs, the smaller first, of which one may hold the other's rows."""
    alike: dict[object, dict[Cell, set[int]]] = defaultdict(lambda: defaultdict(set))
    for number, (results, table) in enumerate(everyone):
        placed = set(table.places.values())
        for cell in table.cells:
            ranks = dict(cell.traits).get(RANKS)
            traits = tuple(trait for trait in cell.traits if trait[0] != RANKS)
            if ranks is None and cell in placed:
                alike[cell.population, traits, cell.counts_people][cell].add(number)
            elif ranks and ranks.startswith("0:") and results.model:
                # Those above one risk hold those above another, but only where the model is the same.
                alike[cell.population, traits, _identity(results.model)][cell].add(number)
    for packs_of in alike.values():
        cells = sorted((cell for cell in packs_of if cell.size), key=lambda cell: (cell.size, cell))
        for smaller, larger in combinations(cells, 2):
            if packs_of[smaller].isdisjoint(packs_of[larger]):
                yield smaller, larger


def _identity(model: Model) -> object:
    """A given equation's file changes with the study's rows and eligibility, though its risks do not."""
    if model.traits.is_fitted:
        return model.sha256 or model.description
    return frozenset(model.coefficients.items()) or model.description


def _monitored_versions(everyone: list[Counted], threshold: int) -> Iterator[tuple[Cell, Cell]]:
    """As `_versions`, where one pack is of a run and the other of monitoring."""
    for run, report in permutations(everyone, 2):
        if run.results.monitoring or not report.results.monitoring:
            continue
        for match in matches(run.results, report.results.monitoring, threshold):
            for pair in counterparts(run.results, run.table, report.table, match):
                smaller, larger = sorted(pair, key=lambda cell: (cell.size, cell))
                if smaller.size:
                    yield smaller, larger
