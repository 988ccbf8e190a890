"""Works out again the p-values of a table that compares groups, from its counts or its means."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.count_table import CountTable
from cvaudit.papers.numbers.estimates import p_in_cell
from cvaudit.papers.numbers.flags import FlagKind, exceptions, flag_at, once_if_many
from cvaudit.papers.numbers.intervals import LARGEST_Z, Z_GAP, described_p, is_across, z_of
from cvaudit.papers.numbers.stated import Stated
from cvaudit.papers.numbers.words import Measure, measure_named, says

SMALLEST_EXPECTED = 5  # below this, exact tests and the chi-squared test part ways
FEWEST_AGREEING = 4  # rows, to show that the table's tests are the usual ones
Z_GAP_OF_MEANS = 1.5  # a test of ranks may have been used, and can be this far from a t test
Z_GAP_OF_TREND = 2.3  # three or more levels or groups may have been tested for a trend
ALIKE = 0.5  # a z score, below which the groups hardly differ
Z_GAP_OF_ANY_TEST = 2.3  # no usual test makes so much of groups that are alike
SAME_SIDE = 1.5  # times the gap, where both p-values are significant or neither is
SKEWED = 0.5  # an SD above this share of its mean, where the two tests can be farther apart still


class Test(NamedTuple):
    compared: str
    least: float  # of the z score
    most: float
    gap_allowed: float = Z_GAP


def group_tests(stated: Stated) -> Iterator[NumberFlag]:
    for table in stated.count_tables:
        groups = sorted(table.bases.keys() - {division.total for division in table.divisions})
        # Beside a ratio, a p-value is that of a regression, which may be adjusted or allow for time.
        has_ratios = any(measure_named(heading) is Measure.RATIO for heading in table.grid.headings)
        # Where one group is divided again, a p-value may compare it with the others, or its parts with each other.
        is_nested = any(
            division.total in table.bases and set(division.parts) < set(groups) for division in table.divisions
        )
        if len(table.grid.p_columns) == 1 and len(groups) >= 2 and not (has_ratios or is_nested):
            yield from once_if_many(_compared(table, groups, table.grid.p_columns[0]))


def _compared(table: CountTable, groups: list[int], p_column: int) -> list[NumberFlag]:
    agreeing = 0
    flags = []
    gross = []
    for position, row in enumerate(table.grid.rows):
        p = p_in_cell(row.cells[p_column])
        test = p and (_of_counts(table, position, groups, p_column) or _of_means(table, position, groups))
        if not p or not test:
            continue
        gap = max(test.least - z_of(p.least), z_of(p.most) - test.most)
        if gap <= Z_GAP:
            agreeing += 1
        elif gap > test.gap_allowed * (1 if is_across(p, test.least, test.most) else SAME_SIDE):
            implied = described_p(test.least, test.most)
            message = f"{test.compared} gives a p-value of {implied}, but p {p.text} is given."
            flags.append(flag_at(row.span, kind=FlagKind.P_VALUE, material=True, message=message))
            if test.most < ALIKE and z_of(p.most) - test.most > Z_GAP_OF_ANY_TEST:
                gross.append(flags[-1])
    if agreeing >= FEWEST_AGREEING:
        return exceptions(flags, agreeing + len(flags)) or gross
    return gross if agreeing else []


def _of_counts(table: CountTable, position: int, groups: list[int], p_column: int) -> Test | None:
    rows = table.grid.rows
    sizes = [table.bases[column] for column in groups]
    first = position + 1 if rows[position].is_heading else position
    if first == len(rows) or not set(groups) <= table.shares[first].keys():
        return None
    levels = table.levels_around(first, groups[0])
    if levels and _is_one_test(table, position, levels, groups, p_column):
        counts = [[table.counts[at][column] for column in groups] for at in levels]
        return _chi_squared(counts, "The table of these levels", Z_GAP if len(levels) == 2 else Z_GAP_OF_TREND)
    # A p-value beside rows that have none tests all the levels of a variable.
    beside = [at for at in (position - 1, position + 1) if 0 <= at < len(rows) and table.shares[at]]
    if first != position or any(not rows[at].cells[p_column] for at in beside):
        return None
    # So does one that is repeated beside each of them.
    p_text = rows[position].cells[p_column]
    if "<" not in p_text and any(rows[at].cells[p_column] == p_text for at in beside):
        return None
    shares = [table.shares[position][column] for column in groups]
    if not all(share.fits(size) for share, size in zip(shares, sizes, strict=True)):
        return None
    having = [share.count for share in shares]
    lacking = [size - count for size, count in zip(sizes, having, strict=True)]
    compared = " against ".join(f"{count:,} of {size:,}" for count, size in zip(having, sizes, strict=True))
    return _chi_squared([having, lacking], compared, Z_GAP if len(groups) == 2 else Z_GAP_OF_TREND)


def _is_one_test(table: CountTable, position: int, levels: range, groups: list[int], p_column: int) -> bool:
    """Whether the row has the only p-value of a variable's levels, and is the first of them or their heading."""
    rows = table.grid.rows
    first = position + 1 if rows[position].is_heading else position
    if len(levels) < 2 or levels[0] != first or any(rows[at].cells[p_column] for at in levels if at != position):
        return False
    return all(table.levels_around(first, column) == levels for column in groups)


def _chi_squared(counts: list[list[int]], compared: str, gap_allowed: float) -> Test | None:
    """With Yates's correction and without it."""
    from scipy.special import chdtrc

    sizes = [sum(column) for column in zip(*counts, strict=True)]
    plain = 0.0
    corrected = 0.0
    for row in counts:
        for count, size in zip(row, sizes, strict=True):
            expected = sum(row) * size / sum(sizes)
            if expected < SMALLEST_EXPECTED:
                return None
            plain += (count - expected) ** 2 / expected
            corrected += max(abs(count - expected) - 0.5, 0) ** 2 / expected
    freedom = (len(counts) - 1) * (len(sizes) - 1)
    least = corrected if freedom == 1 else plain
    return Test(compared, z_of(chdtrc(freedom, least)), z_of(chdtrc(freedom, plain)), gap_allowed)


def _of_means(table: CountTable, position: int, groups: list[int]) -> Test | None:
    """Welch's test, between the closest and the farthest means that round to those printed."""
    grid = table.grid
    cells = [table.mean_and_sd(position, column) for column in groups]
    pairs = [cell for cell in cells if cell]
    if len(groups) != 2 or len(pairs) != 2 or table.mentions_missing:
        return None
    if says("standard_error", f"{grid.caption} {grid.notes} {grid.rows[position].label}"):
        return None
    if any(not 0 < sd.value <= SKEWED * mean.value for mean, sd in pairs):
        return None
    error = math.sqrt(sum(sd.value**2 / table.bases[column] for (_, sd), column in zip(pairs, groups, strict=True)))
    difference = abs(pairs[0][0].value - pairs[1][0].value)
    rounding = max(mean.unit for mean, _ in pairs)
    least = min(max(difference - rounding, 0) / error, LARGEST_Z)
    most = min((difference + rounding) / error, LARGEST_Z)
    return Test(" against ".join(f"{mean} (SD {sd})" for mean, sd in pairs), least, most, Z_GAP_OF_MEANS)
