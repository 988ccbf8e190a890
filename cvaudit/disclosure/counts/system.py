"""The table of counts as a linear system: all that a reader knows of the cells before any is shown."""

from collections import defaultdict
from dataclasses import dataclass
from math import exp
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, lil_array

from cvaudit.arrays import Floats, Mask
from cvaudit.disclosure.counts.cells import Cell, CountTable, TermGroup
from cvaudit.disclosure.counts.people import People

# The closest that a coefficient is taken to tell a group's odds of the outcome, given the other predictors.
ODDS_TOLERANCE = 0.15
_USELESS_ERROR = 1  # in log odds; a coefficient that is this far off tells a reader nothing of a count

_COST_OF_SIZE = 0.01  # for each tenfold rise, so that the smaller of two equal choices is hidden


class _AtMost(NamedTuple):
    """One cell is at most so many times another."""

    cell: Cell
    times: float
    other: Cell


@dataclass(frozen=True)
class System:
    """Cells are numbered. Another table is written as its `change` from the true one, cell by cell."""

    cells: list[Cell]
    rules: csr_array  # rules @ change is at most `slack`
    slack: Floats  # 0 marks a sum, which holds exactly
    least: Floats  # the limits on each cell's change
    most: Floats
    costs: Floats  # of hiding each cell; 0 for one that is never printed
    is_sensitive: Mask

    @classmethod
    def of(cls, table: CountTable, people: People) -> "System":
        cells = table.cells
        small = {cell for cell in cells if people.is_small(cell) and cell not in table.harmless}
        sensitive = small | _telling_zeros(table, small)
        rules, slack = _rules(table, cells, sensitive)

        sizes = np.array([cell.size for cell in cells], float)
        lowest, highest = np.array([_known_range(table, cell, cell in sensitive, people) for cell in cells], float).T
        costs = np.array([table.worth.get(cell, 0) for cell in cells], float)
        costs += (costs > 0) * _COST_OF_SIZE * np.log10(sizes.clip(min=1))
        is_sensitive = np.array([cell in sensitive for cell in cells])
        return cls(cells, rules, slack, lowest - sizes, highest - sizes, costs, is_sensitive)

    @property
    def is_printed(self) -> Mask:
        return self.costs > 0

    @property
    def can_vary(self) -> Mask:
        return self.least < self.most

    def allows(self, change: Floats) -> bool:
        is_in_range = (self.least <= change) & (change <= self.most)
        used = self.rules @ change
        is_kept = np.where(self.slack == 0, used == 0, used <= self.slack)
        return bool(is_in_range.all() and is_kept.all())


def _known_range(table: CountTable, cell: Cell, is_sensitive: bool, people: People) -> tuple[float, float]:
    """The reader is taken to know which of the printed counts are small, and which are not empty."""
    # Any other 0 is taken as known, since findings and absent rows of tables tell many of them.
    is_plain_zero = cell.size == 0 and not is_sensitive
    if is_plain_zero or cell in table.never_hidden:
        return cell.size, cell.size
    is_known_to_be_small = is_sensitive and cell in table.suspected
    if cell not in table.worth and not is_known_to_be_small:
        return 0, np.inf
    if is_sensitive:
        return min(cell.size, 1), max(people.largest_small(cell), cell.size)
    return min(cell.size, people.threshold + 1), np.inf


def _rules(table: CountTable, cells: list[Cell], sensitive: set[Cell]) -> tuple[csr_array, Floats]:
    """The sums, and then the limits that the model's coefficients set on the odds of the outcome."""
    limits = []
    for group in dict.fromkeys(table.term_groups):
        if _tells_a_small_count(group, sensitive):
            limits += _limits_on_odds(group)

    number = {cell: index for index, cell in enumerate(cells)}
    rules = lil_array((len(table.sums) + len(limits), len(cells)))
    slack = np.zeros(rules.shape[0])
    for row, (total, parts) in enumerate(table.sums):
        rules[row, number[total]] -= 1
        for part in parts:
            rules[row, number[part]] += 1
    for row, (cell, times, other) in enumerate(limits, start=len(table.sums)):
        rules[row, number[cell]] = 1
        rules[row, number[other]] = -times
        slack[row] = times * other.size - cell.size
    return rules.tocsr(), slack


def _tells_a_small_count(group: TermGroup, sensitive: set[Cell]) -> bool:
    """Where both sides are small both are hidden, and their ratio tells neither."""
    sides = {group.events, group.non_events}
    has_odds = all(side.size for side in sides)
    return has_odds and len(sides & sensitive) == 1 and abs(group.error) < _USELESS_ERROR


def _limits_on_odds(group: TermGroup) -> list[_AtMost]:
    """The reader starts from the odds that the model tells, and allows as much either way as they are really off."""
    told = group.events.size / group.non_events.size * exp(group.error)
    allowance = exp(abs(group.error)) * (1 + ODDS_TOLERANCE)
    return [
        _AtMost(group.events, told * allowance, group.non_events),
        _AtMost(group.non_events, allowance / told, group.events),
    ]


def _telling_zeros(table: CountTable, small: set[Cell]) -> set[Cell]:
    """A 0 within a small group is a fact about each of its members, unless a larger group's 0 tells it anyway."""
    totals_of: dict[Cell, list[Cell]] = defaultdict(list)
    for total, parts in table.sums:
        for part in parts:
            if part.size == 0:
                totals_of[part].append(total)

    zeros: set[Cell] = set()
    while True:
        groups = small | zeros
        within = {zero for zero, totals in totals_of.items() if not groups.isdisjoint(totals)}
        if within == zeros:
            break
        zeros = within
    while True:
        shown_zeros = {total for zero in zeros for total in totals_of[zero] if total.size == 0} - zeros
        told = {zero for zero in zeros if not shown_zeros.isdisjoint(totals_of[zero])}
        if not told:
            return zeros
        zeros -= told
