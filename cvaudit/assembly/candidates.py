"""The rows of a table that could count towards one column, each with its value and what is to become of it.

The order is: missing codes, conversion, the valid range. The window comes later, since it differs between patients.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvaudit.arrays import Floats, Mask
from cvaudit.assembly.choosing import Chooser
from cvaudit.assembly.corrections import can_be_corrected, sample_keys
from cvaudit.assembly.fates import Fate
from cvaudit.assembly.spellings import Spellings
from cvaudit.assembly.tables.fields import Field, Kind, parse_numbers, value_fields
from cvaudit.assembly.tables.stored import DatesAlone, LoadedTable, PieceRows, StoredPiece
from cvaudit.assembly.units import UnitUse, in_column_unit, unit_uses
from cvaudit.extract.cells import Cells
from cvaudit.extract.parsing.values import CellState
from cvaudit.study.cohort_file.columns import COUNTING, Verb
from cvaudit.study.cohort_file.definition import Selection, Variable
from cvaudit.study.cohort_file.tables import TimeRole
from cvaudit.study.spelling import name_key

_FATE_OF_STATE = np.zeros(len(CellState), np.int8)
_FATE_OF_STATE[CellState.CENSORED] = Fate.AT_LIMIT
_FATE_OF_STATE[CellState.MISSING] = Fate.NO_VALUE
_FATE_OF_STATE[CellState.UNREADABLE] = Fate.UNREADABLE


class _Values(NamedTuple):
    values: pa.Array | None
    fates: np.ndarray


class PieceCandidates(NamedTuple):
    table: pa.Table  # in the form that `summary.Query` takes
    with_codes: int  # rows, whatever their time
    other_case: int  # rows whose code differs from a listed one only by its letter case or punctuation
    units: list[UnitUse]  # of those that have a number


@dataclass(frozen=True, repr=False)
class Candidates:
    """Without a `variable`, only the rows' times are wanted."""

    table: LoadedTable
    selection: Selection
    chooser: Chooser
    spellings: Spellings
    span: tuple[float, float]  # no window reaches outside these times, so rows there need not be joined
    variable: Variable | None = None
    index: Chooser | None = None  # if an episode's own row could pass for its outcome

    @property
    def known_role(self) -> TimeRole | None:
        """The time at which a row could first be seen, where that is not simply the time that the window goes by."""
        defined = self.table.defined
        if defined.has("known"):
            return "known"
        if self.variable is None or self.variable.column is None:
            return None
        ends = map(name_key, defined.settings.end)
        return "end" if name_key(self.variable.column) in ends else None

    @property
    def has_corrections(self) -> bool:
        return can_be_corrected(self.table, self.selection, self.variable)

    @property
    def is_text(self) -> bool:
        """Whether a variable's cells, which could have been numbers, turned out to be text."""
        if self.variable is None or self.variable.type is not None:
            return False
        return not self.table.text_fields.isdisjoint(value_fields(self.variable, self.table.defined))

    def of_piece(self, piece: StoredPiece) -> PieceCandidates:
        every_row = piece.open()
        with_codes = self.chooser(every_row)
        if self.has_corrections and self.selection.where:
            rows = self._within_span(replace(self.chooser, where={})(every_row))
            found = self._values(rows)
            found.fates[~np.isin(rows.positions, with_codes.positions)] = Fate.NOT_CHOSEN
        else:
            rows = self._within_span(with_codes)
            found = self._values(rows)
        columns = {"patient": rows.encoded_texts("patient"), "fate": pa.array(found.fates)}
        if found.values is not None:
            columns["value"] = found.values
        if self.selection.same_stay:
            columns["stay"] = rows.texts("stay")
        elif self.index:
            columns["stay"] = rows.texts("stay") if rows.has("stay") else pa.nulls(len(rows), pa.string())
            has_no_length = rows.values("time", "number") >= rows.values("end", "number")
            columns["may_be_index"] = pa.array(has_no_length & np.isin(rows.positions, self.index(rows).positions))
        if self.has_corrections:
            columns["sample"] = sample_keys(self.table, rows, self.spellings)
            columns["is_result"] = pa.array(self._are_results(rows, found.fates))
        for name, role in (("moment", self.selection.by), ("known", self.known_role)):
            if role:
                columns[name] = rows.numbers(role)
                columns[f"{name}_offset"] = rows.numbers(role, "utc_offset")
                if self.table.dates_alone(role) is DatesAlone.SOME:
                    columns[f"{name}_is_date"] = pa.array(self.table.are_dates(rows, role))
        other_case = len(self.chooser.in_other_case(every_row))
        return PieceCandidates(pa.table(columns), len(with_codes), other_case, self._units(with_codes))

    def usable(self, rows: PieceRows) -> PieceRows:
        """Those that would count, whatever their time."""
        chosen = self.chooser(rows)
        return chosen.where(self._values(chosen).fates <= Fate.AT_LIMIT)

    def _are_results(self, rows: PieceRows, fates: np.ndarray) -> Mask:
        """Those that surely correct an earlier row, whether or not the column can use their value."""
        is_result = (fates <= Fate.AT_LIMIT) | (fates == Fate.INVALID)
        if value := self.table.defined.settings.value:
            states = rows.values(Field(Kind.NUMBER, value).name, "state")
            has_number = (states == CellState.VALID) | (states == CellState.CENSORED)
            is_result |= has_number & (fates != Fate.NOT_CHOSEN)
        return is_result

    def _within_span(self, rows: PieceRows) -> PieceRows:
        if self.selection.by is None:
            return rows
        times = rows.distinct(self.selection.by, "number").to_numpy()
        is_outside = (times < self.span[0]) | (times > self.span[1])
        return rows.where(rows.having(self.selection.by, ~is_outside)) if is_outside.any() else rows

    @property
    def _value_with_units(self) -> Field | None:
        """The field that the table's `unit` describes, if it is the one whose numbers are wanted."""
        settings = self.table.defined.settings
        if not (self.variable and self.variable.column and settings.unit) or self.is_text:
            return None
        (value,) = value_fields(self.variable, self.table.defined)
        is_described = settings.value is None or name_key(value.column) == name_key(settings.value)
        return value if is_described and value.kind is Kind.NUMBER else None

    def _units(self, rows: PieceRows) -> list[UnitUse]:
        value = self._value_with_units
        if value is None:
            return []
        return unit_uses(rows.where(~np.isnan(rows.values(value.name, "number"))))

    def _values(self, rows: PieceRows) -> _Values:
        fields = value_fields(self.variable, self.table.defined) if self.variable else []
        if self.variable is None or not fields:
            return self._without_values(rows)
        first = fields[0]
        if first.kind in (Kind.TEXT, Kind.CODE):
            return _Values(rows.texts(first.name), _fates_where(rows.values(first.name, "is_missing")))
        if self.is_text:
            return _Values(rows.texts(first.name), _fates_where(rows.values(first.name, "state") == CellState.MISSING))
        if self.variable.settings.was:
            return _years_of_birth(rows, *fields)
        if first.kind is Kind.NUMBER and self.variable.counts_codes:
            return self._codes(rows, self._numbers(rows, first, self.variable).fates)
        if first.kind is Kind.NUMBER:
            return self._numbers(rows, first, self.variable)
        return _Values(rows.numbers(first.name), _FATE_OF_STATE.take(rows.values(first.name, "state")))

    def _without_values(self, rows: PieceRows) -> _Values:
        """A diagnosis counts although it has no value. A row that holds a declared missing code does not."""
        settings = self.table.defined.settings
        is_void = np.zeros(len(rows), bool)
        if settings.value and settings.missing:
            is_void = rows.values(Field(Kind.NUMBER, settings.value).name, "is_missing_code")
        if self.variable and self.variable.counts_codes:
            return self._codes(rows, _fates_where(is_void))
        return _Values(None, _fates_where(is_void))

    def _codes(self, rows: PieceRows, fates: np.ndarray) -> _Values:
        codes = self.spellings.in_one_spelling(rows.distinct("code")).take(rows.codes("code"))
        if rows.has("system"):
            codes = pc.binary_join_element_wise(rows.texts("system"), codes, "\0")
        fates[rows.values("code", "is_missing")] = Fate.NO_VALUE
        return _Values(codes, fates)

    def _numbers(self, rows: PieceRows, value: Field, variable: Variable) -> _Values:
        settings = variable.settings
        numbers = rows.values(value.name, "number")
        states = rows.values(value.name, "state")
        censoring = rows.values(value.name, "censoring")
        if settings.convert:
            numbers = in_column_unit(rows, numbers, settings)

        is_unreadable = states == CellState.UNREADABLE
        if settings.unit and is_unreadable.any():  # the cell may spell out the column's unit, as in "88 µmol/L"
            cells = Cells.of(rows.where(is_unreadable).texts(value.name))
            again = parse_numbers(cells, self.table.defined.settings, self.table.conventions.get(value), settings.unit)
            numbers[is_unreadable] = again.part("number")[again.codes]
            states[is_unreadable] = again.part("state")[again.codes]
            censoring[is_unreadable] = again.part("censoring")[again.codes]

        fates = _FATE_OF_STATE.take(states)
        fates[np.isnan(numbers) & (fates == Fate.AT_LIMIT)] = Fate.NO_VALUE  # with `censored: missing`
        values = _beyond_limits(numbers, censoring)
        # Where rows are only counted, `valid` is a threshold, which <0.04 does not reach at 0.04.
        judged = values if variable.verb in (*COUNTING, Verb.TIME_TO) else numbers
        if settings.valid and settings.valid.min is not None:
            fates[judged < settings.valid.min] = Fate.INVALID
        if settings.valid and settings.valid.max is not None:
            fates[judged > settings.valid.max] = Fate.INVALID
        return _Values(pa.array(values), fates)


def _fates_where(has_no_value: np.ndarray) -> np.ndarray:
    return np.where(has_no_value, np.int8(Fate.NO_VALUE), np.int8(Fate.USED))


def _years_of_birth(rows: PieceRows, age: Field, year: Field) -> _Values:
    states = np.maximum(rows.values(age.name, "state"), rows.values(year.name, "state"))  # the worse of the two
    years = rows.values(year.name, "number") - rows.values(age.name, "number")
    fates = _FATE_OF_STATE.take(states)
    fates[np.isnan(years) & (fates == Fate.AT_LIMIT)] = Fate.NO_VALUE
    return _Values(pa.array(years), fates)


def _beyond_limits(numbers: Floats, censoring: np.ndarray) -> Floats:
    """As in the gate, a value at a limit moves just beyond it, so that `<5` does not meet `>= 5`."""
    at_limit = np.flatnonzero(censoring)
    values = numbers.copy() if len(at_limit) else numbers
    values[at_limit] = np.nextafter(numbers[at_limit], censoring[at_limit] * np.inf)
    return values
