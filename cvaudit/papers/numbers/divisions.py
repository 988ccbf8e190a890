"""Finds the columns of a table that are the sums of others."""

from collections.abc import Iterator
from typing import NamedTuple

from cvaudit.papers.numbers.grid import Grid
from cvaudit.papers.numbers.words import says

FEWEST_ROWS = 3  # fewer rows could agree by chance
MOST_ROWS = 0.6  # the share of rows that must keep to a pattern before the others are held to it
FAR_FROM_TOTAL = 0.5  # of its size
MOST_GROUPS = 10  # that a total is divided into


class Division(NamedTuple):
    total: int  # a column
    parts: tuple[int, ...]

    def widens(self, other: "Division") -> bool:
        return self.total == other.total and set(self.parts) > set(other.parts)


def divisions_in(grid: Grid, rows: list[dict[int, int]]) -> list[Division]:
    """Each column that is the sum of some neighbours in most rows. A row is given as its counts, by column."""
    rows_adding = _rows_adding(grid, rows)
    found = []
    for division, adding in rows_adding.items():
        # A column that is mostly zeros can be added to any sum, and spoils it in the other rows.
        if all(adding >= rows_adding[other] for other in rows_adding if division.widens(other)):
            found.append(division)
    # In a table of small counts, one group may be the sum of two others by chance.
    stated = list(_divisions_of_sizes(grid))
    found = [each for each in found if not any({each.total, *each.parts} <= set(other.parts) for other in stated)]
    found = found or stated
    # Where the same people are in every column, as before and after, the columns are no parts of a whole.
    sizes = grid.sizes
    found = [each for each in found if all(sizes.get(part, 0) != sizes.get(each.total) for part in each.parts)]
    found = [each for each in found if not _is_belied_by_sizes(grid, each)]
    # Where a group is mostly empty, the others add up without it.
    return [division for division in found if not any(other.widens(division) for other in found)]


def _rows_adding(grid: Grid, rows: list[dict[int, int]]) -> dict[Division, int]:
    """For each division that most rows keep to, how many do."""
    columns = [column for column in grid.columns if sum(column in row for row in rows) >= FEWEST_ROWS]
    found = {}
    for division in _possible_divisions(columns):
        whole = [row for row in rows if {division.total, *division.parts} <= row.keys() and row[division.total]]
        adding = [row for row in whole if row[division.total] == sum(row[part] for part in division.parts)]
        if len(adding) >= max(FEWEST_ROWS, MOST_ROWS * len(whole)):
            found[division] = len(adding)
    return found


def _is_belied_by_sizes(grid: Grid, division: Division) -> bool:
    """Small counts add up by chance, in columns that are not called a total and whose sizes are far from one."""
    sizes = grid.sizes
    if says("total", grid.headings[division.total]) or not {division.total, *division.parts} <= sizes.keys():
        return False
    added = sum(sizes[part] for part in division.parts)
    return abs(added - sizes[division.total]) > FAR_FROM_TOTAL * sizes[division.total]


def _divisions_of_sizes(grid: Grid) -> Iterator[Division]:
    sizes = grid.sizes
    for total, parts in _possible_divisions(sorted(sizes)):
        if says("total", grid.headings[total]) and sizes[total] == sum(sizes[part] for part in parts):
            yield Division(total, parts)


def _possible_divisions(columns: list[int]) -> Iterator[Division]:
    for groups in range(2, MOST_GROUPS + 1):
        for first in range(len(columns) - groups + 1):
            parts = tuple(columns[first : first + groups])
            for total in columns:
                if total not in parts:
                    yield Division(total, parts)
