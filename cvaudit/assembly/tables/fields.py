"""How each column that a cohort needs is parsed. As in the gate, only its distinct cells are."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvaudit.arrays import Floats, Mask
from cvaudit.assembly.tables.clocks import ANY_MIDNIGHT, Clock, Midnight, read_times
from cvaudit.extract.cells import Cells, Positions, flags, matches, trimmed
from cvaudit.extract.parsing.clues import Clues
from cvaudit.extract.parsing.missing import missing_cells, missing_codes
from cvaudit.extract.parsing.values import CellState, ParsedColumn, identities, parse
from cvaudit.extract.stored_values import HAS_OWN_UNIT
from cvaudit.study.cohort_file.columns import COUNTING, Verb
from cvaudit.study.cohort_file.definition import DefinedTable, Variable
from cvaudit.study.cohort_file.tables import Table
from cvaudit.study.column import DATE_ORDERS, Column
from cvaudit.study.spelling import name_key

# Times are milliseconds, held as floats so that NaN can stand for none and infinity for the open end of a window.
SECOND = 1000
HOUR = 3600 * SECOND
DAY = 24 * HOUR
REST_OF_DAY = DAY - 1  # from its midnight to its last moment

_MILLISECONDS_IN = {"seconds": SECOND, "minutes": 60 * SECOND, "hours": HOUR, "days": DAY}

YEAR_IN_FIGURES = 10_000  # what a year adds to a date written as 20240131
MONTH_IN_FIGURES = 100

# The parts of a date that only some fields have, each with its value elsewhere. A period is a year or month alone.
OPTIONAL_PARTS = {"utc_offset": np.nan, "is_date": False, "period_start": np.nan, "period_end": np.nan}

_ELAPSED = r"^(?P<sign>-?)(?P<hours>[0-9]{1,7}):(?P<minutes>[0-5][0-9])(?::(?P<seconds>[0-5][0-9](?:\.[0-9]+)?))?$"
_YEAR = r"^[12][0-9]{3}([.,]0*)?$"
_YEAR_AND_MONTH = r"^[12][0-9]{3}-(0[1-9]|1[0-2])$"
_PARTIAL_DATE = r"^[12][0-9]{3}(-(0[1-9]|1[0-2]))?$"
_LOST_AS_NUMBER = r"^(0[0-9]|-?[0-9]{16,}$)"  # a leading zero, or more digits than a float holds


class Kind(StrEnum):
    """Each comment lists the parts that such a field has."""

    ID = "id"  # text, null if missing
    CODE = "code"  # text, is_missing
    TEXT = "text"  # text, is_missing
    NUMBER = "number"  # text, number, state, censoring, is_missing_code
    DATE = "date"  # number (by the clock, since 1970), state, and those of OPTIONAL_PARTS that any has
    ELAPSED = "elapsed"  # number, state
    BIRTH = "birth"  # text, number (as 20240131, or with 00 for a day or month that is not given), state


class Field(NamedTuple):
    """A column of a source, read in one way."""

    kind: Kind
    column: str

    @property
    def name(self) -> str:
        return f"{self.kind}:{name_key(self.column)}"


@dataclass(frozen=True, repr=False)
class ParsedField:
    distinct: pa.StructArray
    codes: Positions
    clues: Clues = field(default_factory=Clues)
    clocks: frozenset[Clock] = frozenset()  # by which its rows' dates were written
    midnights: frozenset[Midnight] | None = None  # see `Times`

    def part(self, name: str) -> np.ndarray:
        return self.distinct.field(name).to_numpy(zero_copy_only=False)

    def has(self, name: str) -> bool:
        return bool(self.distinct.type.get_field_index(name) >= 0)

    @property
    def has_times_of_day(self) -> bool:
        return self._is_in_any_row(self.part("number") % DAY > 0)

    @property
    def has_dates_alone(self) -> bool:
        return self.has("is_date") and self._is_in_any_row(self.part("is_date"))

    def part_or_default(self, name: str) -> np.ndarray:
        return self.part(name) if self.has(name) else np.full(len(self.distinct), OPTIONAL_PARTS[name])

    def _is_in_any_row(self, wanted: Mask) -> bool:
        """The distinct values include those of rows that a table's `where` has left out."""
        return bool(wanted.any() and wanted[self.codes].any())


def value_fields(variable: Variable, table: DefinedTable) -> list[Field]:
    """What a variable reads, besides the roles of its table."""
    settings = variable.settings
    if settings.born:
        return [Field(Kind.BIRTH, settings.born)]
    if settings.was and settings.in_:
        return [Field(Kind.NUMBER, settings.was), Field(Kind.NUMBER, settings.in_)]
    if variable.column is None:
        return []
    if variable.type == "date":
        return [Field(Kind.DATE, variable.column)]
    is_only_counted = variable.verb in (*COUNTING, Verb.TIME_TO) and not settings.reads_numbers
    if variable.type == "text" or is_only_counted:
        is_code = name_key(variable.column) == name_key(table.settings.code or "")
        return [Field(Kind.CODE if is_code else Kind.TEXT, variable.column)]
    return [Field(Kind.NUMBER, variable.column)]


def parse_field(
    kind: Kind,
    cells: Cells,
    table: Table,
    convention: str | None,
    zone: str | None = None,
    midnights: frozenset[Midnight] = ANY_MIDNIGHT,
) -> ParsedField:
    """`convention` is the decimal mark or date format, where that is declared or settled.

    Without a `zone`, a time keeps the clock that it was written by. `midnights` are those that may stand for dates.
    """
    if kind is Kind.ID:
        return _parsed(cells, text=without_point(identities(cells, table.missing)))
    if kind is Kind.CODE:
        return _parsed(cells, text=trimmed(cells.texts), is_missing=_is_missing_code(cells, table))
    if kind is Kind.TEXT:
        states = parse(cells, Column(type="text"), table.missing).states
        return _parsed(cells, text=trimmed(cells.texts), is_missing=states == CellState.MISSING)
    if kind is Kind.NUMBER:
        return parse_numbers(cells, table, convention)
    if kind in (Kind.DATE, Kind.BIRTH):
        return _dates_or_births(kind, cells, table, convention, zone, midnights)
    if table.elapsed_in:
        return _elapsed_numbers(cells, table, convention, _MILLISECONDS_IN[table.elapsed_in])
    return _elapsed(cells, table)


def parse_numbers(cells: Cells, table: Table, decimal: str | None, unit: str | None = None) -> ParsedField:
    parsed = parse(cells, Column(type="number", unit=unit, censored=table.censored), table.missing, decimal)
    is_missing_code = parsed.states == CellState.MISSING
    if is_missing_code.any():
        is_missing_code &= ~missing_cells(cells, missing_codes())
    return _parsed(
        cells,
        parsed.clues,
        text=trimmed(cells.texts),
        number=parsed.values,
        state=parsed.states,
        censoring=np.asarray(parsed.censoring),
        is_missing_code=is_missing_code,
    )


def holds_text(parsed: ParsedField) -> bool:
    """Whether a field that was parsed as numbers has a cell that only text would keep."""
    states = parsed.part("state")
    would_change = matches(parsed.distinct.field("text"), _LOST_AS_NUMBER) & (states != CellState.MISSING)
    is_text = would_change | (states == CellState.UNREADABLE)
    return bool(is_text.any() and is_text[parsed.codes].any())


def in_figures(milliseconds: Floats) -> Floats:
    """Each moment's day as a number such as 20240131. The difference of two, in whole 10,000s, is an age."""
    is_known = ~np.isnan(milliseconds)
    days = (milliseconds[is_known] // DAY).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    years = days.astype("datetime64[Y]")
    year = years.astype(int) + 1970
    month = (months - years).astype(int) + 1
    day = (days - months).astype(int) + 1
    figures = np.full(len(milliseconds), np.nan)
    figures[is_known] = year * YEAR_IN_FIGURES + month * MONTH_IN_FIGURES + day
    return figures


def _parsed(cells: Cells, clues: Clues | None = None, **parts: np.ndarray | pa.Array) -> ParsedField:
    distinct = pa.StructArray.from_arrays(list(parts.values()), list(parts))
    return ParsedField(distinct, cells.codes, clues or Clues())


def without_point(ids: pa.Array) -> pa.Array:
    """A program that holds ids as floats writes 1001 as 1001.0, often in some of a hospital's tables and not in all."""
    if not flags(pc.ends_with(ids, ".0")).any():
        return ids
    return pc.replace_substring_regex(ids, r"^(-?[0-9]+)\.0$", r"\1")


def _is_missing_code(cells: Cells, table: Table) -> Mask:
    """Na is sodium, unless the table lists it as missing."""
    return missing_cells(cells, missing_codes() - {"na"}) | _is_listed(cells, table.missing)


def _is_listed(cells: Cells, texts: tuple[str, ...]) -> Mask:
    return flags(pc.is_in(trimmed(cells.texts), pa.array(texts, pa.string())))


def _dates_or_births(
    kind: Kind, cells: Cells, table: Table, form: str | None, zone: str | None, midnights: frozenset[Midnight]
) -> ParsedField:
    dates = parse(cells, Column(type="date"), table.missing, form)
    times = read_times(dates.values, dates.utc_offsets, cells.codes, zone, midnights)
    dates = replace(dates, values=times.seconds, utc_offsets=times.offsets)
    found = _dates(cells, dates, form, table) if kind is Kind.DATE else _births(cells, dates)
    return replace(found, clocks=times.clocks, midnights=times.midnights)


def are_partial_dates(texts: pa.Array) -> Mask:
    """A year, or a year and a month, as FHIR allows."""
    return matches(trimmed(texts), _PARTIAL_DATE)


def _complete_dates(cells: Cells, dates: ParsedColumn, is_last: bool) -> dict[str, np.ndarray]:
    """In place, with the first or the last day of each year or month. Gives the periods that they stand for."""
    unreadable = np.flatnonzero(dates.states == CellState.UNREADABLE)
    partial = unreadable[are_partial_dates(cells.text_of(unreadable))]
    starts = np.full(len(dates.values), np.nan)
    ends = starts.copy()
    for position, text in zip(partial, trimmed(cells.text_of(partial)).to_pylist(), strict=True):
        period = np.datetime64(text)  # in years or in months, as it is written
        starts[position] = period.astype("datetime64[ms]").astype(float)
        ends[position] = (period + 1).astype("datetime64[ms]").astype(float) - DAY
    dates.values[partial] = (ends if is_last else starts)[partial] / SECOND
    dates.states[partial] = CellState.VALID
    return {"period_start": starts, "period_end": ends} if len(partial) else {}


def _dates(cells: Cells, parsed: ParsedColumn, form: str | None, table: Table) -> ParsedField:
    periods = _complete_dates(cells, parsed, is_last=table.partial_dates == "last") if table.partial_dates else {}
    milliseconds = np.round(parsed.values * SECOND)
    parts = {"number": milliseconds, "state": parsed.states, **periods}
    if parsed.utc_offsets is not None:
        parts["utc_offset"] = parsed.utc_offsets * SECOND
    if form in (None, *DATE_ORDERS) and (is_date := _lack_clock(cells, milliseconds)).any():
        parts["is_date"] = is_date
    return _parsed(cells, parsed.clues, **parts)


def _lack_clock(cells: Cells, milliseconds: Floats) -> Mask:
    """Tells 2020-03-01 from 2020-03-01 00:00. Unless a pattern is declared, a time of day has a colon."""
    is_date = np.floor(milliseconds / DAY) * DAY == milliseconds
    if is_date.any():
        is_date[is_date] = ~flags(pc.match_substring(cells.texts.filter(is_date), ":"))
    return is_date


def _births(cells: Cells, dates: ParsedColumn) -> ParsedField:
    figures = in_figures(dates.values * SECOND)
    states = dates.states
    texts = trimmed(cells.texts)
    is_year = matches(texts, _YEAR) & (states == CellState.UNREADABLE)
    years = pc.utf8_slice_codeunits(texts.filter(is_year), 0, 4).cast(pa.float64()).to_numpy()
    figures[is_year] = years * YEAR_IN_FIGURES
    states[is_year] = CellState.VALID
    is_month = matches(texts, _YEAR_AND_MONTH) & (states == CellState.UNREADABLE)
    months = pc.replace_substring(texts.filter(is_month), "-", "").cast(pa.float64()).to_numpy()
    figures[is_month] = months * MONTH_IN_FIGURES
    states[is_month] = CellState.VALID
    return _parsed(cells, dates.clues, text=texts, number=figures, state=states)


def _elapsed_numbers(cells: Cells, table: Table, decimal: str | None, unit: int) -> ParsedField:
    """A limit such as >48 is no time."""
    parsed = parse(cells, Column(type="number"), table.missing, decimal)
    states = np.where(parsed.states == CellState.CENSORED, CellState.UNREADABLE, parsed.states)
    milliseconds = np.where(states == CellState.VALID, np.round(parsed.values * unit), np.nan)
    return _parsed(cells, parsed.clues, number=milliseconds, state=states)


def _elapsed(cells: Cells, table: Table) -> ParsedField:
    texts = trimmed(cells.texts)
    parts = pc.extract_regex(texts, _ELAPSED)
    is_written = flags(parts.is_valid())
    parts = parts.drop_null()

    def number(name: str) -> Floats:
        return pc.utf8_lpad(parts.field(name), width=1, padding="0").cast(pa.float64()).to_numpy()

    seconds = (number("hours") * 60 + number("minutes")) * 60 + number("seconds")
    milliseconds = np.full(len(texts), np.nan)
    milliseconds[is_written] = np.where(flags(pc.equal(parts.field("sign"), "-")), -seconds, seconds) * SECOND
    if cells.stored is not None:  # a workbook or a database may store it as a duration
        is_duration = cells.stored & ~is_written & matches(texts, HAS_OWN_UNIT)
        milliseconds[is_duration] = parse(cells, Column(type="number", unit="ms")).values[is_duration]

    is_missing = missing_cells(cells, missing_codes(*table.missing)) | _is_listed(cells, table.missing)
    states = np.where(np.isnan(milliseconds), CellState.UNREADABLE, CellState.VALID)
    states[is_missing] = CellState.MISSING
    milliseconds[is_missing] = np.nan
    return _parsed(cells, number=np.round(milliseconds), state=states)
