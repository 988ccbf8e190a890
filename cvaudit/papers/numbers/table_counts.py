"""Holds a table's counts to their percentages, their totals and the sizes in its header."""

import re
from collections.abc import Iterator

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.count_table import CountTable
from cvaudit.papers.numbers.divisions import FEWEST_ROWS, MOST_ROWS
from cvaudit.papers.numbers.flags import FlagKind, flag_at, one_flag, remark_if_common
from cvaudit.papers.numbers.printed import Agreement, number
from cvaudit.papers.numbers.stated import Stated
from cvaudit.papers.numbers.table_percentages import Off, judged, levels_elsewhere
from cvaudit.papers.numbers.table_sums import (
    level_sums,
    levels_in_one_cell,
    levels_under_a_total,
    pooled_means,
    pooled_percentages,
    row_sums,
    summaries,
    total_rows,
)

_SPACED = re.compile(r"\d+ \d{3}")

NEAR_ROWS = 3
NEAR_SIZE = 0.25  # as a share of it


def table_counts(stated: Stated) -> Iterator[NumberFlag]:
    for table in stated.count_tables:
        yield from _header(table, stated.printed_counts)
        sums = list(row_sums(table))
        percentages = list(_percentages(table, stated.printed_counts))
        yield from sums
        yield from (flag for flag in percentages if flag.material)
        # A slip of rounding, or a smaller denominator, is not worth a second flag on a row that is wrong.
        wrong = {flag.spans[0] for flag in sums + percentages if flag.material}
        minor = [flag for flag in percentages if not flag.material and flag.spans[0] not in wrong]
        yield from one_flag([flag for flag in minor if flag.kind == FlagKind.ROUNDING])
        yield from (flag for flag in minor if flag.kind != FlagKind.ROUNDING)
        yield from (flag for flag in level_sums(table) if not wrong.intersection(flag.spans))
        yield from (flag for flag in levels_under_a_total(table) if not wrong.intersection(flag.spans))
        if not wrong:
            yield from total_rows(table)
        yield from levels_in_one_cell(table)
        yield from pooled_percentages(table)
        impossible = remark_if_common(list(summaries(table)), len(table.grid.rows), "Are these means or medians?")
        yield from impossible
        yield from (flag for flag in pooled_means(table) if flag.spans not in [each.spans for each in impossible])


def _header(table: CountTable, printed_counts: set[int]) -> Iterator[NumberFlag]:
    grid = table.grid
    faults = []
    is_material = False
    for division in table.divisions:
        total, parts = division
        if {total, *parts} <= grid.sizes.keys():
            added = sum(grid.sizes[part] for part in parts)
            if added != grid.sizes[total]:
                faults.append(f"The groups' sizes add up to {added:,}, not {grid.sizes[total]:,}.")
                is_material = is_material or not table.in_no_group(division)
    for column, size in grid.sizes.items():
        base = table.bases.get(column, size)
        if base not in (*grid.sizes.values(), *table.sizes_in(column)):
            faults.append(f"The percentages under {grid.title(column)} are of about {base:,}, not {size:,}.")
            is_material = is_material or _is_misstated(size, base, printed_counts, _is_marked_as_counts(table, column))
    if faults:
        yield flag_at(grid.sizes_span, kind=FlagKind.DENOMINATOR, material=is_material, message=" ".join(faults))


def _is_misstated(size: int, base: int, printed_counts: set[int], is_of_counts: bool) -> bool:
    """Fewer may be for missing values. Far more may be a larger group, of which the column shows a part."""
    is_near = base <= (1 + NEAR_SIZE) * size or number(str(size)).is_slip_of(number(str(base)))
    return base > size and (is_near or (is_of_counts and base not in printed_counts))


def _is_marked_as_counts(table: CountTable, column: int) -> bool:
    """Means with their SDs can all fit some large denominator by chance."""
    grid = table.grid
    texts = [grid.caption, grid.headings[column]]
    texts += [row.span.text for row, shares in zip(grid.rows, table.shares, strict=True) if column in shares]
    return any("%" in text for text in texts)


def _percentages(table: CountTable, printed_counts: set[int]) -> Iterator[NumberFlag]:
    understood = _understood_columns(table)
    remarked: set[int] = set()
    off_by_row: dict[int, Off] = {}
    for position in range(len(table.grid.rows)):
        if not table.holds_counts(position):
            continue
        for column, share in table.shares[position].items():
            if _is_explained(table, position, column):
                continue
            base = share.base or (_base_meant(table, position, column) if column in understood else None)
            levels = None if share.base else table.levels_around(position, column)
            if base and share.count > base and _SPACED.match(table.grid.rows[position].cells[column]):
                continue  # two cells have run together, as in "528 359 (66.7)"
            if base and levels is None:
                off_by_row.setdefault(position, {})[column] = (share, base)
            elif levels and column in table.bases and column in understood and position not in remarked:
                remarked.update(levels)
                yield from _of_fewer(table, levels, column)
    yield from _of_another_number(table, off_by_row)
    for position, off in off_by_row.items():
        if off:
            yield from judged(table, position, off, printed_counts)


def _understood_columns(table: CountTable) -> set[int]:
    """Those where most percentages can be accounted for, or several bear out the stated size. The rest are faults."""
    explained: dict[int, list[bool]] = {}
    for position, shares in enumerate(table.shares):
        for column in shares if table.holds_counts(position) else ():
            is_explained = _is_explained(table, position, column) or bool(table.levels_around(position, column))
            explained.setdefault(column, []).append(is_explained)
    understood = {column for column, cells in explained.items() if sum(cells) >= MOST_ROWS * len(cells)}
    for column, size in table.grid.sizes.items():
        if sum(share.fits(size) for share in table.column(column) if share.bases) >= FEWEST_ROWS:
            understood.add(column)
    # One fault is a large part of a short column, which the columns beside it vouch for.
    return understood | {column for column, cells in explained.items() if understood and cells.count(False) == 1}


def _base_meant(table: CountTable, position: int, column: int) -> int | None:
    """The denominator that the cells around this one use."""
    if base := table.row_base(position).get(column):
        return base
    if levels := levels_elsewhere(table, position, column):
        total = sum(table.counts[at][column] for at in levels)
        others = [table.shares[at][column] for at in levels if at != position and column in table.shares[at]]
        is_near = all(share.against(total) is not Agreement.NONE for share in (*others, table.shares[position][column]))
        if others and (is_near or all(share.fits(total) for share in others)):
            return total
    # A denominator that only the rows nearby suggest must hold elsewhere in this row too.
    holds = any(share.fits(table.base_at(position, other)) for other, share in table.shares[position].items())
    return table.base_at(position, column) if holds or column in table.bases else None


def _of_another_number(table: CountTable, off_by_row: dict[int, Off]) -> Iterator[NumberFlag]:
    """Neighbouring percentages that agree on another denominator have one cause. Takes them out of `off_by_row`."""
    for column, size in table.bases.items():
        shares = {at: off[column][0] for at, off in off_by_row.items() if column in off and not off[column][0].base}
        while shares:
            first = min(shares)
            common = shares.pop(first).bases
            together = [first]
            for position, share in list(shares.items()):
                overlap = range(max(common.start, share.bases.start), min(common.stop, share.bases.stop))
                if overlap and (position - together[-1] <= NEAR_ROWS or overlap.start > size):
                    common = overlap
                    together.append(position)
                    del shares[position]
            if len(together) == 1 or all(off_by_row[at][column][0].against(size) < Agreement.NONE for at in together):
                continue
            base = common[len(common) // 2]
            for position in together:
                del off_by_row[position][column]
                if base < size:
                    off_by_row[position].clear()  # the whole row describes a subgroup
            message = f"These percentages are of about {base:,}, but {table.grid.title(column)} has {size:,}."
            spans = [table.grid.rows[position].span for position in together]
            if base > size or not table.mentions_missing:
                yield flag_at(*spans, kind=FlagKind.DENOMINATOR, material=base > size, message=message)


def _is_explained(table: CountTable, position: int, column: int) -> bool:
    share = table.shares[position][column]
    if share.base:
        return share.fits(share.base)
    if share.count == table.bases.get(column):
        return True  # a row of totals, whose percentages are of the whole table
    if share.fits(table.base_at(position, column)) or share.fits(table.grid.sizes.get(column, 0)):
        return True
    return any(share.fits(base) for base in table.other_bases(position, column))


def _of_fewer(table: CountTable, levels: range, column: int) -> Iterator[NumberFlag]:
    """Levels whose percentages are of their own sum, where that is not the column's size."""
    total = sum(table.counts[position][column] for position in levels)
    size = table.bases[column]
    spans = [table.grid.rows[position].span for position in levels]
    message = f"These rows' percentages are of {total:,}, but {table.grid.title(column)} has {size:,}."
    if total == size:
        return
    if total > size and total in table.grid.sizes.values():
        yield flag_at(*spans, kind=FlagKind.SUM, material=True, message=f"{message} Have two columns changed places?")
    elif total > size:
        yield flag_at(*spans, kind=FlagKind.SUM, material=False, message=f"{message} Can one person be in two rows?")
    elif not table.mentions_missing:
        yield flag_at(
            *spans, kind=FlagKind.DENOMINATOR, material=False, message=f"{message} Say if values are missing."
        )
