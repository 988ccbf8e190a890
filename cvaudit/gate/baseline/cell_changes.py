"""Sets one column's cells against those that the same ids had in the baseline.

Values are compared, not spellings, so `M` becoming `Male` or `1,5` becoming `1.5` is no change.
"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvaudit.arrays import Floats, Indices
from cvaudit.evidence.base import NUMERIC_TYPES
from cvaudit.extract.parsing.values import ParsedColumn, outside
from cvaudit.gate.profile.stored_cells import Meaning, StoredColumn, comparable_values
from cvaudit.gate.queries import BlockQueries
from cvaudit.study.column import Column
from cvaudit.study.spelling import code_key, unit_key

SAME_NUMBER = 1e-9  # relative; two exports of one number can differ in its last digits
RATIOS_KEPT = 2_000  # from each piece; enough to fix a factor, and to see whether every cell moved by it
UNDECLARED = -1  # stands for a level of the baseline that the schema no longer has


@dataclass(frozen=True, repr=False)
class CellChanges:
    """Of the rows that are in both extracts. Those of pieces add up."""

    recorded: int = 0  # cells that had a usable value in the baseline
    changed: int = 0  # of those, the cells that now have another value, or none
    mended: int = 0  # cells that had no usable value and now have one, or were out of range and are now blank
    moves: Counter[tuple[int, int]] = field(default_factory=Counter)  # rows by their level then and now
    ratios: Floats = field(default_factory=lambda: np.empty(0))  # new over old, for a sample of the changed numbers

    def __add__(self, other: "CellChanges") -> "CellChanges":
        return CellChanges(
            self.recorded + other.recorded,
            self.changed + other.changed,
            self.mended + other.mended,
            self.moves + other.moves,
            np.concatenate([self.ratios, other.ratios]),
        )


def is_comparable(then: Meaning, column: Column) -> bool:
    """False where the schema has since given the column another type or unit, and so expects other values."""
    if then.unit and column.unit and unit_key(then.unit) != unit_key(column.unit):
        return False
    return then.type == column.type or (column.is_numeric and then.type in NUMERIC_TYPES)


def compare_cells(
    name: str,
    parsed: ParsedColumn,
    rows: Indices,
    stored: StoredColumn,
    then: Meaning,
    stored_rows: Indices,
    queries: BlockQueries,
) -> CellChanges:
    """`rows` of this piece have the ids of `stored_rows` in the baseline."""
    column = parsed.column
    as_stored = stored.values[stored.codes[stored_rows]]
    old = _in_todays_levels(as_stored, then.levels, column) if column.level_names else as_stored
    new = comparable_values(parsed)[parsed.cells.codes[rows]]
    tolerance = SAME_NUMBER if column.is_numeric else 0
    differs = ~np.isclose(old, new, rtol=tolerance, atol=0, equal_nan=True)

    was_usable = ~np.isnan(old) & ~outside(old, column)
    is_usable = ~np.isnan(new) & ~outside(new, column)
    is_blanked = ~was_usable & ~np.isnan(old) & np.isnan(new)  # a value out of range was taken out
    changed = np.flatnonzero(differs & was_usable)
    mended = np.flatnonzero((differs & ~was_usable & is_usable) | is_blanked)
    for places, change in ((changed, "changed"), (mended, "filled in or corrected")):
        at = rows[places]
        if len(at):
            problem = f"{change} since the baseline, which had: "
            queries.add(at, name, problem, parsed.cells.at(at), endings=_written(as_stored[places], then))

    has_both = was_usable & is_usable & (old != UNDECLARED)
    moves = _moves(old[has_both], new[has_both], len(column.level_names)) if column.level_names else Counter()
    ratios = _ratios(old[changed], new[changed]) if column.is_numeric else np.empty(0)
    return CellChanges(int(was_usable.sum()), len(changed), len(mended), moves, ratios)


def _in_todays_levels(values: Floats, levels_then: list[str], column: Column) -> Floats:
    """The schema may have reordered or renamed its levels since."""
    today = {code_key(level): position for position, level in enumerate(column.level_names)}
    positions = [today.get(code_key(column.level_of(level) or level), UNDECLARED) for level in levels_then]
    return np.array([*positions, np.nan])[np.nan_to_num(values, nan=len(positions)).astype(int)]


def _moves(old: Floats, new: Floats, levels: int) -> Counter[tuple[int, int]]:
    pairs, rows = np.unique(old.astype(int) * levels + new.astype(int), return_counts=True)
    return Counter({divmod(pair, levels): count for pair, count in zip(pairs.tolist(), rows.tolist(), strict=True)})


def _ratios(old: Floats, new: Floats) -> Floats:
    positive = np.flatnonzero((old > 0) & (new > 0))
    sample = positive[:: len(positive) // RATIOS_KEPT + 1]
    return new[sample] / old[sample]


def _written(values: Floats, then: Meaning) -> pa.Array:
    """The baseline's values, for the query list."""
    is_blank = np.isnan(values)
    known = np.where(is_blank, 0, values)
    if then.levels:
        texts = pa.array(then.levels).take(known.astype(int))
    elif then.type == "date":
        texts = pa.array(known.astype("datetime64[s]")).cast(pa.string())
        texts = pc.replace_substring(texts, " 00:00:00", "")
    elif then.type == "text":
        texts = pa.repeat("other text", len(values))
    else:
        texts = pa.array(known).cast(pa.string())
    return pc.if_else(is_blank, "no value", texts)
