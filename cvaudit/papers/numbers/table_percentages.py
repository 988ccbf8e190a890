"""Judges a row whose percentages miss their denominators: a fault, a last digit, or a row of fewer people.

A table seldom prints each cell's denominator. So a cell is called wrong only where the table shows which was meant.
"""

import re
from collections.abc import Iterator

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.count_table import MOST_LEVELS, TELLING_DIGITS, CountTable
from cvaudit.papers.numbers.flags import FlagKind, flag_at
from cvaudit.papers.numbers.grid import SIZE
from cvaudit.papers.numbers.printed import Agreement
from cvaudit.papers.numbers.shares import Share
from cvaudit.papers.numbers.words import says

FEWEST_RECORDED = 0.5  # missing values are not assumed to take more than half of a column
FEW_MISSING = 0.02  # so few may be missing from one group alone

_NOTE_ON_CELL = re.compile(r"[)\]] ?[*†‡§a-z⁰¹²³⁴-⁹]+$")
_NOTE_ON_LABEL = re.compile(r"[*†‡§¶]|\)[a-z]$")

Off = dict[int, tuple[Share, int]]  # by column, the cells of a row that do not fit, each with its denominator


def levels_elsewhere(table: CountTable, position: int, column: int) -> range | None:
    """The rows that the other columns show to be all the levels of one variable."""
    for other in table.shares[position].keys() - {column}:
        levels = table.levels_around(position, other)
        if levels and len(levels) > 1 and all(column in table.counts[at] for at in levels):
            return levels
    return None


def judged(table: CountTable, position: int, off: Off, printed_counts: set[int]) -> Iterator[NumberFlag]:
    row = table.grid.rows[position]
    wrong = {column: pair for column, pair in off.items() if _is_beyond_rounding(table, column, *pair)}
    cells = wrong or off
    message = "; ".join(share.worked(base) for share, base in cells.values()) + "."
    may_lack_values = all(_may_be_of_fewer(share, base) for share, base in cells.values())
    # Missing values would show in the sum of a variable's levels, and cannot shrink a row's own total.
    if table.row_base(position) or any(levels_elsewhere(table, position, column) for column in cells):
        may_lack_values = False
    has_own_bases = table.mentions_missing or says("missing", row.label) or bool(SIZE.search(row.label))
    if has_own_bases and may_lack_values and (not wrong or _fewer_throughout(table, position, off)):
        return
    if has_own_bases and len(wrong) > 1 and not table.fits_columns(position):
        return
    if not wrong:
        yield flag_at(row.span, kind=FlagKind.ROUNDING, material=False, message=message)
    elif (may_lack_values and _fewer_throughout(table, position, off)) or _is_of_a_subgroup(table, position, wrong):
        message = f"{message} If values are missing, give the denominator."
        yield flag_at(row.span, kind=FlagKind.DENOMINATOR, material=False, message=message)
    elif any(_is_base_shown(table, position, column, wrong, printed_counts) for column in wrong):
        yield flag_at(row.span, kind=FlagKind.PERCENTAGE, material=True, message=message)
    else:
        message = f"{message} If it is of another number, give that."
        yield flag_at(row.span, kind=FlagKind.DENOMINATOR, material=False, message=message)


def _is_base_shown(table: CountTable, position: int, column: int, wrong: Off, printed_counts: set[int]) -> bool:
    """Whether the table itself shows that this cell should be of the denominator that it misses."""
    share, base = wrong[column]
    if share.base or table.row_base(position).get(column) == base or _levels_add_up_to(table, position, column, base):
        return True
    # A row of a subgroup misses in every column, and a slip in one.
    has_sound_cell = any(other not in wrong and each.bases for other, each in table.shares[position].items())
    # A denominator that the paper never prints was worked out from other percentages, which may not be plain shares.
    if base not in printed_counts and base not in table.sizes_in(column):
        return has_sound_cell and share.percent.digits >= TELLING_DIGITS and share.is_one_slip_from(base)
    if not share.bases or share.bases[-1] >= base:
        return True  # no part of the column gives it
    row = table.grid.rows[position]
    if _NOTE_ON_CELL.search(row.cells[column]) or _NOTE_ON_LABEL.search(row.label):
        return False  # the note may say whom it counts
    return has_sound_cell or share.is_one_slip_from(base)


def _levels_add_up_to(table: CountTable, position: int, column: int, base: int) -> bool:
    """Whether the cell is one of neighbouring counts that make the denominator exactly."""
    for first in range(position, max(position - MOST_LEVELS, -1), -1):
        added = 0
        for last in range(first, min(first + MOST_LEVELS, len(table.counts))):
            if column not in table.counts[last]:
                break
            added += table.counts[last][column]
            if last >= position and added == base:
                return True
    return False


def _is_beyond_rounding(table: CountTable, column: int, share: Share, base: int) -> bool:
    is_padded = all(shares[column].percent.value.is_integer() for shares in table.shares if column in shares)
    return share.against(base) is Agreement.NONE and not (is_padded and share.fits_padded(base))


def _may_be_of_fewer(share: Share, base: int) -> bool:
    return not share.base and bool(share.bases) and FEWEST_RECORDED * base <= share.bases[-1] < base


def _is_of_a_subgroup(table: CountTable, position: int, wrong: Off) -> bool:
    """However small it is, the groups' denominators add up to the total's, which slips would not do."""
    shares = table.shares[position]
    is_divided = any({total, *parts} <= shares.keys() and total in wrong for total, parts in table.divisions)
    is_smaller = all(share.bases and share.bases[-1] < base for share, base in wrong.values())
    is_told = all(share.bases for share in shares.values())
    return len(wrong) > 1 and is_divided and is_smaller and is_told and _fewer_throughout(table, position, wrong)


def _fewer_throughout(table: CountTable, position: int, off: Off) -> bool:
    """Missing values lower a total's denominator by as much as its parts', and seldom touch one group alone."""
    shares = table.shares[position]
    for total, parts in table.divisions:
        if all(column in shares and shares[column].bases for column in (total, *parts)):
            least = sum(shares[part].bases[0] for part in parts)
            most = sum(shares[part].bases[-1] for part in parts)
            return least <= shares[total].bases[-1] and shares[total].bases[0] <= most
    lacks_few = all(base - share.bases[-1] <= max(FEW_MISSING * base, 1) for share, base in off.values() if share.bases)
    return len(off) > 1 or len(shares) == 1 or lacks_few
