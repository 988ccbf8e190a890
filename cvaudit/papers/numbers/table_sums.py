"""Holds a table's totals to their parts: across a row, down a variable's levels, and for a mean or a median."""

import re
from collections.abc import Iterator
from itertools import takewhile
from statistics import mode

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.count_table import MOST_LEVELS, CountTable
from cvaudit.papers.numbers.divisions import Division
from cvaudit.papers.numbers.estimates import LIMITS
from cvaudit.papers.numbers.flags import FlagKind, exceptions, flag_at, remark_if_common
from cvaudit.papers.numbers.printed import Agreement, Number, number, numbers_in
from cvaudit.papers.numbers.shares import make_a_hundred
from cvaudit.papers.numbers.words import cue, says

_LEVELS = re.compile(r"\d{1,9}(?: ?/ ?\d{1,9})+")
_PERCENTAGE = re.compile(r"\d{1,3}(?:[.·]\d+)? ?%?")
_COUNT_FIRST = re.compile(r"\b(?:[Nn]|No\.|[Nn]umber) \((?:mean|median)")  # as in "Pain, No. (mean score)"

NEAR_SUM = 0.25  # whole numbers with no percentage are taken for counts if they miss their total by less
SMALLEST_SLIP = 10  # any two counts of one digit are a slip apart
MEAN_GAP = 0.05  # SDs, beyond rounding. A few missing values move a pooled mean by less
PERCENTAGE_GAP = 1.0  # points, likewise


def row_sums(table: CountTable) -> Iterator[NumberFlag]:
    flagged: set[tuple[int, ...]] = set()
    for division in table.divisions:
        for flag in _sums_across(table, division):
            if flag.spans not in flagged:
                flagged.add(flag.spans)
                yield flag


def _sums_across(table: CountTable, division: Division) -> list[NumberFlag]:
    total, parts = division
    left_out = table.in_no_group(division)
    has_percentages = any(table.shares)
    tried = 0
    flags = []
    for position, row in enumerate(table.grid.rows):
        counts = table.counts[position]
        if not {total, *parts} <= counts.keys():
            continue
        added = sum(counts[part] for part in parts)
        is_near = not has_percentages and abs(added - counts[total]) <= NEAR_SUM * counts[total]
        if not table.holds_counts(position) and not is_near:
            continue
        tried += 1
        if not 0 <= counts[total] - added <= left_out:
            terms = " + ".join(f"{counts[part]:,}" for part in parts)
            message = f"{terms} is {added:,}, but the total is given as {counts[total]:,}."
            # A column that is not called a total may take in a group that is not shown, or be a sum only by chance.
            is_slightly_over = 0 < added - counts[total] <= NEAR_SUM * counts[total]
            is_slip = added > counts[total] >= SMALLEST_SLIP and number(str(added)).is_slip_of(
                number(str(counts[total]))
            )
            is_material = is_slightly_over or is_slip or _is_declared(table, division)
            flags.append(flag_at(row.span, kind=FlagKind.SUM, material=is_material, message=message))
    return remark_if_common(flags, tried, f"Is {table.grid.title(total)} their total?")


def _is_declared(table: CountTable, division: Division) -> bool:
    """Whether the heading, or the numbers of people, say that the column is the others' total."""
    total, parts = division
    if says("total", f"{table.grid.headings[total]} {table.grid.spanning[total]}"):
        return True
    for sizes in (table.grid.sizes, table.bases):
        if {total, *parts} <= sizes.keys() and sizes[total] == sum(sizes[part] for part in parts):
            return True
    return False


def level_sums(table: CountTable) -> Iterator[NumberFlag]:
    """Levels that exactly fill most columns cannot overfill another."""
    rows = table.grid.rows
    for heading in (position for position, row in enumerate(rows) if row.is_heading):
        added = dict.fromkeys(table.bases, 0)
        for last in range(heading + 1, min(heading + MOST_LEVELS, len(rows))):
            if not added.keys() <= table.shares[last].keys():
                break
            for column in added:
                added[column] += table.shares[last][column].count
            filled = [
                column for column in added if added[column] in (table.bases[column], table.grid.sizes.get(column))
            ]
            if 2 * len(filled) <= len(added):
                continue
            for column in added.keys() - filled:
                size = table.grid.sizes.get(column)
                if size and added[column] > max(size, table.bases[column]):
                    message = f"Under {table.grid.title(column)} these rows add up to {added[column]:,}, of {size:,}."
                    spans = [row.span for row in rows[heading + 1 : last + 1]]
                    yield flag_at(*spans, kind=FlagKind.SUM, material=True, message=message)
            break


def levels_under_a_total(table: CountTable) -> Iterator[NumberFlag]:
    """As in "Smoking 94", above levels that add up to 94. Their percentages are of that, whatever the column's size."""
    rows = table.grid.rows
    for heading, totals in enumerate(table.counts):
        below = range(heading + 1, min(heading + MOST_LEVELS, len(rows)))
        levels = list(takewhile(lambda at: table.shares[at], below))
        if table.shares[heading] or len(levels) < 2:
            continue
        for column, total in totals.items():
            shares = {at: table.shares[at][column] for at in levels if column in table.shares[at]}
            if sum(share.count for share in shares.values()) != total:
                continue
            if not make_a_hundred(list(shares.values())):
                continue
            wrong = {at: share for at, share in shares.items() if share.against(total) is Agreement.NONE}
            if wrong:
                message = "; ".join(share.worked(total) for share in wrong.values()) + "."
                yield flag_at(
                    *(rows[at].span for at in wrong), kind=FlagKind.PERCENTAGE, material=True, message=message
                )


def levels_in_one_cell(table: CountTable) -> Iterator[NumberFlag]:
    """As in "Male/female 500/283", where the counts of each cell add up to the column's size."""
    grid = table.grid
    for column in grid.columns:
        sums = {}
        for row in grid.rows:
            if _LEVELS.fullmatch(row.cells[column]) and "/" in row.label:
                sums[row.span] = sum(map(int, row.cells[column].split("/")))
        size = grid.sizes.get(column) or mode(sums.values() or [0])
        flags = []
        for span, added in sums.items():
            if 0 < abs(added - size) <= NEAR_SUM * size:
                message = f"Under {grid.title(column)} these counts add up to {added:,}, not {size:,}."
                # Fewer may be for missing values.
                flags.append(flag_at(span, kind=FlagKind.SUM, material=added > size, message=message))
        yield from exceptions(flags, len(sums))


def summaries(table: CountTable) -> Iterator[NumberFlag]:
    """The mean or median of everyone lies between those of the groups."""
    for position, row in enumerate(table.grid.rows):
        is_summary = says("summary", row.label) or any("±" in cell for cell in row.cells)
        if not is_summary or table.holds_counts(position):
            continue
        for total, parts in table.divisions:
            cells = [numbers_in(row.cells[column]) for column in (total, *parts)]
            if not all(len(cell) > 1 for cell in cells):
                continue
            if re.fullmatch(LIMITS, row.cells[total]):
                continue  # a range or quartiles, on a row of their own
            if _LEVELS.match(row.cells[total]):
                continue  # a fraction
            whole, *groups = [cell[0] for cell in cells]
            if whole.is_count and _COUNT_FIRST.search(row.label):
                continue
            lowest = min(group.least for group in groups)
            highest = max(group.most for group in groups)
            if not lowest - whole.unit <= whole.value <= highest + whole.unit:
                listed = " and ".join(map(str, groups))
                message = f"The value for everyone, {whole}, does not lie between the groups' values, {listed}."
                yield flag_at(row.span, kind=FlagKind.SUM, material=True, message=message)
            elif says("quartiles", row.label) and not says("range", row.label) and not table.mentions_missing:
                sizes = [table.bases.get(part, 0) for part in parts]
                if _is_beyond_quartiles(whole, cells[1:], sizes):
                    message = f"By the groups' quartiles, over half of all lie to one side of {whole}, the median."
                    yield flag_at(row.span, kind=FlagKind.SUM, material=True, message=message)


def _is_beyond_quartiles(median: Number, groups: list[list[Number]], sizes: list[int]) -> bool:
    if any(len(quartiles) != 3 for quartiles in groups):
        return False
    above = 0.0
    below = 0.0
    for quartiles, size in zip(groups, sizes, strict=True):
        # Each quartile that is passed puts a quarter of the group on that side, give or take one person.
        above += max(size * sum(each.least > median.most for each in quartiles) / 4 - 1, 0)
        below += max(size * sum(each.most < median.least for each in quartiles) / 4 - 1, 0)
    return max(above, below) > sum(sizes) / 2


def pooled_means(table: CountTable) -> Iterator[NumberFlag]:
    """The mean of everyone is that of the groups, weighted by their sizes."""
    for total, parts in table.divisions:
        if table.mentions_missing or not set(parts) <= table.bases.keys():
            continue
        sizes = [table.bases[part] for part in parts]
        # A mean under the name of a row of counts is of those people alone.
        subgroups = {row.name for position, row in enumerate(table.grid.rows) if table.holds_counts(position)}
        tried = 0
        flags = []
        for position, row in enumerate(table.grid.rows):
            cells = [cell for column in (total, *parts) if (cell := table.mean_and_sd(position, column))]
            if len(cells) <= len(parts) or (row.name and row.name in subgroups):
                continue
            tried += 1
            (whole, sd), *groups = cells
            pooled = sum(mean.value * size for (mean, _), size in zip(groups, sizes, strict=True)) / sum(sizes)
            if abs(pooled - whole.value) > max(mean.unit for mean, _ in cells) + MEAN_GAP * sd.value:
                message = f"The groups' means and sizes give {whole.like(pooled)} for everyone, not {whole}."
                flags.append(flag_at(row.span, kind=FlagKind.SUM, material=True, message=message))
        yield from exceptions(flags, tried)


def pooled_percentages(table: CountTable) -> Iterator[NumberFlag]:
    """So is a percentage that is printed without its count."""
    grid = table.grid
    for total, parts in table.divisions:
        if not set(parts) <= grid.sizes.keys():
            continue
        sizes = [grid.sizes[part] for part in parts]
        tried = 0
        flags = []
        for row in grid.rows:
            cells = [row.cells[column] for column in (total, *parts)]
            if "%" not in row.span.text or says("summary", row.label) or not all(map(_PERCENTAGE.fullmatch, cells)):
                continue
            tried += 1
            whole, *groups = map(number, cells)
            pooled = sum(group.value * size for group, size in zip(groups, sizes, strict=True)) / sum(sizes)
            if whole.decimals and abs(pooled - whole.value) > PERCENTAGE_GAP:
                message = f"The groups' percentages and sizes give {whole.like(pooled)} for everyone, not {whole}."
                flags.append(flag_at(row.span, kind=FlagKind.SUM, material=True, message=message))
        yield from exceptions(flags, tried)


def total_rows(table: CountTable) -> Iterator[NumberFlag]:
    """A row of totals that is the sum of the rows above it in most columns is so in all."""
    rows = table.grid.rows
    for position, row in enumerate(rows):
        if not cue("total").fullmatch(row.name):
            continue
        # Amounts such as person-years are rounded one by one.
        counts = table.counts[position].items()
        totals = {column: count for column, count in counts if not says("measured", table.grid.headings[column])}
        added = dict.fromkeys(totals, 0)
        flags = []
        for at in reversed(range(position)):
            above = table.counts[at]
            if any(rows[at].cells[column] and column not in above for column in added):
                break  # a cell that was not read as a count may hold what is lacking
            for column in added:
                added[column] += above.get(column, 0)
            off = [column for column in totals if added[column] != totals[column]]
            if len(off) == 1 and len(totals) > 2 and abs(added[off[0]] - totals[off[0]]) <= NEAR_SUM * totals[off[0]]:
                under = table.grid.title(off[0])
                message = f"Under {under} the rows add up to {added[off[0]]:,}, not {totals[off[0]]:,}."
                flags.append(flag_at(row.span, kind=FlagKind.SUM, material=True, message=message))
            if not off:
                flags.clear()  # a row further up has completed the column that fell short
                break
        yield from flags[:1]
