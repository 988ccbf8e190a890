"""What a row's number measures: one test in one unit, or a column of its own."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from cvaudit.arrays import Floats
from cvaudit.assembly.tables.keys import field_combinations, filled
from cvaudit.assembly.tables.stored import PieceRows, StoredPiece
from cvaudit.extract.cells import Positions
from cvaudit.gate.profile.column import ValueCounts


class Measured(NamedTuple):
    code: str  # or the header of a column of its own
    unit: str  # as written


@dataclass(frozen=True)
class Numbers:
    """A stored field of numbers. Each row's own code and unit say what it measures, unless they are given here."""

    field: str
    code: str | None = None
    unit: str | None = None

    def of_rows(self, rows: PieceRows) -> Floats:
        return rows.values(self.field, "number")

    def for_each_row(self, rows: PieceRows, by_test: Mapping[Measured, float], otherwise: float) -> Floats:
        tests, test_of_row = self._tests(rows)
        return np.array([by_test.get(test, otherwise) for test in tests]).take(test_of_row)

    def counted(self, pieces: list[PieceRows]) -> Iterator[tuple[Measured, ValueCounts]]:
        totals = pd.concat(map(self._counts, pieces)).groupby(["code", "unit", "value"])["rows"].sum().reset_index()
        for (code, unit), own in totals.groupby(["code", "unit"]):
            yield Measured(str(code), str(unit)), ValueCounts(own["value"].to_numpy(), own["rows"].to_numpy())

    def _counts(self, rows: PieceRows) -> pd.DataFrame:
        roles = self._roles(rows)
        if "code" in roles:
            rows = filled(rows, "code")
        found = field_combinations(rows, self.field, *roles)
        values, *codes = found.codes
        frame = pd.DataFrame({"value": rows.distinct(self.field, "number").take(values), "rows": found.rows})
        frame = frame.assign(code=self.code or "", unit=self.unit or "")
        for role, own in zip(roles, codes, strict=True):
            frame[role] = rows.distinct(role).take(own).to_pandas()
        return frame

    def _roles(self, rows: PieceRows) -> list[str]:
        """Those that tell one row's test from another's."""
        given = {"code": self.code, "unit": self.unit}
        return [role for role, text in given.items() if text is None and rows.has(role)]

    def _tests(self, rows: PieceRows) -> tuple[list[Measured], Positions]:
        """The second gives each row's position in the first."""
        codes, code_of_row = self._texts(rows, "code", self.code)
        units, unit_of_row = self._texts(rows, "unit", self.unit)
        if len(units) == 1:
            return [Measured(code, units[0].as_py()) for code in codes.to_pylist()], code_of_row
        test_of_row, pairs = pd.factorize(code_of_row.astype(np.int64) * len(units) + unit_of_row)
        own_codes, own_units = np.divmod(pairs, max(len(units), 1))
        return list(map(Measured, codes.take(own_codes).to_pylist(), units.take(own_units).to_pylist())), test_of_row

    def _texts(self, rows: PieceRows, role: str, given: str | None) -> tuple[pa.Array, Positions]:
        if role in self._roles(rows):
            return rows.distinct(role), rows.codes(role)
        return pa.array([given or ""]), np.zeros(len(rows), np.intp)


def spread_over(pieces: list[StoredPiece], most: int) -> list[PieceRows]:
    """So that what is learned from a table does not take longer as the table grows."""
    return [piece.open() for piece in pieces[:: math.ceil(len(pieces) / most)]]


def counts_of(pieces: list[PieceRows], field: str) -> ValueCounts:
    """Whatever the rows' codes and units."""
    for _, values in Numbers(field, code="", unit="").counted(pieces):
        return values
    return ValueCounts(np.empty(0), np.empty(0, np.int64))
