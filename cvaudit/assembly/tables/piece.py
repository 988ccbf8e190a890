"""Reads one piece of a table, parses the columns that the cohort needs, and stores them."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvaudit.arrays import Floats
from cvaudit.assembly.code_sets import Levels
from cvaudit.assembly.refusal import MOST_LISTED
from cvaudit.assembly.tables.borrowing import StayTimes
from cvaudit.assembly.tables.clocks import Clock, Midnight, clocks_of
from cvaudit.assembly.tables.codings import OtherCodings, others_of
from cvaudit.assembly.tables.fields import OPTIONAL_PARTS, SECOND, Field, Kind, ParsedField, holds_text, parse_field
from cvaudit.assembly.tables.needs import Needs
from cvaudit.assembly.tables.operators import with_operators
from cvaudit.assembly.tables.stored import SPARE, last_of_each_day, write_piece
from cvaudit.assembly.tables.versions import packed
from cvaudit.extract.cells import Block, Cells, NonDataRow, Piece, Positions, flags, trimmed
from cvaudit.extract.header import ColumnPositions
from cvaudit.extract.non_data_rows import without_non_data_rows
from cvaudit.extract.parsing.clues import Clues
from cvaudit.extract.parsing.values import CellState
from cvaudit.extract.readers.fhir.columns import other_codings
from cvaudit.extract.readers.fhir.ndjson import ResourceBlock
from cvaudit.study.cohort_file.tables import TIME_ROLES, TimeRole
from cvaudit.study.spelling import name_key

MOST_SPARE_COLUMNS = 40  # more are a form's questions, not the details of an event


class Unreadable(NamedTuple):
    rows: int
    listed: list[int]  # the first of them, counted from the piece's first record
    patients: list[str | None]  # of those
    cells: list[str]


@dataclass(frozen=True, repr=False)
class PieceJob:
    file: str
    piece: Piece
    layout: ColumnPositions
    positions: dict[str, int]
    needs: Needs
    conventions: dict[Field, str]
    lenders: dict[TimeRole, StayTimes]
    path: Path  # to store it at
    spare: Path | None  # and the columns that have no role, if it is sampled
    replaced: Positions | None = None  # the lines of FHIR resources that have a later version


@dataclass(repr=False)
class PieceReport:
    records: int
    rows: int
    non_data_rows: dict[int, NonDataRow]
    filled_columns: set[str]  # by `name_key`; noted for FHIR alone, which has no header to check
    kept: int = 0
    clues: dict[Field, Clues] = field(default_factory=dict)
    unreadable_times: dict[Field, Unreadable] = field(default_factory=dict)
    text_fields: set[Field] = field(default_factory=set)
    days: Floats = field(default_factory=lambda: np.empty(0))
    timed_roles: set[TimeRole] = field(default_factory=set)  # those with a time of day other than midnight
    dated_roles: set[TimeRole] = field(default_factory=set)  # those with a date that is written without one
    clocks: dict[Field | TimeRole, frozenset[Clock]] = field(default_factory=dict)
    midnights: dict[Field, frozenset[Midnight]] = field(default_factory=dict)
    rows_by_code: Counter[str] = field(default_factory=Counter)
    padded_codes: int = 0
    versions: pd.DataFrame | None = None  # of its FHIR resources


def store_piece(job: PieceJob) -> PieceReport:
    needs = job.needs
    settings = needs.table.settings
    block = job.piece.read()
    filled = set()
    if settings.fhir:
        filled = {key for key, position in job.positions.items() if not block.columns[position].blank.all()}
    else:
        block = without_non_data_rows(job.file, block, job.layout, needs.request)
    if job.replaced is not None:
        block = block.without(np.flatnonzero(np.isin(block.rows, job.replaced)))
    report = PieceReport(block.records, len(block.rows), block.non_data_rows, filled)
    if isinstance(block, ResourceBlock) and block.versions:
        report.versions = packed(block.versions)
    block = _meeting_where(block, job)
    report.kept = len(block.rows)

    def cells_of(column: str) -> Cells:
        position = job.positions.get(name_key(column))
        return _blanks(len(block.rows)) if position is None else block.columns[position]

    def parsed(each: Field) -> ParsedField:
        cells = cells_of(each.column)
        convention = job.conventions.get(each)
        found = parse_field(each.kind, cells, settings, convention, needs.time_zone, needs.midnights_of(each))
        report.clocks[each] = found.clocks
        if found.midnights is not None:
            report.midnights[each] = found.midnights
        is_value = name_key(each.column) == name_key(settings.value or "")
        if settings.operator and is_value and each.kind in (Kind.NUMBER, Kind.TEXT):
            found = with_operators(each.kind, found, cells_of(settings.operator), settings)
        report.clues[each] = found.clues
        if each.kind is Kind.CODE:
            report.rows_by_code, report.padded_codes = _counted_codes(cells, found)
        if each in needs.untyped and holds_text(found):
            report.text_fields.add(each)
        return found

    stored = {each.name: parsed(each) for each in needs.others}
    for role, fields in needs.roles.items():
        alternatives = {each: parsed(each) for each in fields}
        stored[role] = _first_filled(list(alternatives.values()))
        if role in TIME_ROLES:
            report.unreadable_times |= _unreadable(alternatives, stored["patient"], block, job)
    if others := stored.get(others_of("code")):
        report.rows_by_code += _counted_other_codes(others)
    for role, lender in job.lenders.items():
        stored[role] = lender.borrowed(stored["patient"], stored["stay"])
    _note_times(stored, needs, report)
    write_piece(job.path, block.rows, stored)
    if job.spare:
        write_piece(job.spare, block.rows, _spare_fields(block, job))
    return report


def _note_times(stored: dict[str, ParsedField], needs: Needs, report: PieceReport) -> None:
    """The days that the piece covers, and how each of its times is written."""
    if "time" in needs.roles and needs.roles["time"][0].kind in (Kind.DATE, Kind.ELAPSED):
        report.days = _days_covered(stored["time"], is_narrowed=report.kept < report.rows)
    for role in TIME_ROLES:
        if role not in stored:
            continue
        report.clocks[role] = stored[role].clocks
        if needs.table.settings.elapsed or stored[role].has_times_of_day:
            report.timed_roles.add(role)
        if stored[role].has_dates_alone:
            report.dated_roles.add(role)


def _spare_fields(block: Block, job: PieceJob) -> dict[str, ParsedField]:
    """They are kept as text, and parsed only if a check asks for them."""
    with_roles = {name_key(job.needs.table.settings.value or "")}
    for fields in job.needs.roles.values():
        with_roles.update(name_key(each.column) for each in fields)
    taken = {job.positions.get(key) for key in with_roles}
    spare: dict[str, ParsedField] = {}
    for position, (header, cells) in enumerate(zip(job.layout.header, block.columns, strict=False)):
        if position not in taken and len(spare) < MOST_SPARE_COLUMNS:
            spare[SPARE + header] = ParsedField(pa.StructArray.from_arrays([cells.texts], ["text"]), cells.codes)
    return spare


def _counted_codes(cells: Cells, parsed: ParsedField) -> tuple[Counter[str], int]:
    """The rows of each code, and those in which it was padded."""
    texts = parsed.distinct.field("text")
    held = np.flatnonzero(cells.counts)
    rows_by_code: Counter[str] = Counter()
    for text, rows in zip(texts.take(held).to_pylist(), cells.counts[held].tolist(), strict=True):
        rows_by_code[text] += rows
    is_padded = flags(pc.not_equal(texts, cells.texts)) & ~parsed.part("is_missing")
    return rows_by_code, cells.count_rows(is_padded)


def _counted_other_codes(parsed: ParsedField) -> Counter[str]:
    others = OtherCodings.of(parsed.distinct.field("text"))
    rows_of_cell = np.bincount(parsed.codes, minlength=others.cells)
    rows_by_code: Counter[str] = Counter()
    for code, rows in zip(others.codes.to_pylist(), rows_of_cell[others.cell_of_coding].tolist(), strict=True):
        rows_by_code[code] += rows
    return rows_by_code


def _blanks(rows: int) -> Cells:
    """For a column that a layout names, and this file does without."""
    return Cells(pa.array([""]), np.zeros(rows, np.intp))


def _meeting_where(block: Block, job: PieceJob) -> Block:
    for column, values in job.needs.table.settings.where.items():
        cells = block.columns[job.positions[name_key(column)]]
        levels = Levels.of(values)
        is_wanted = levels.match(trimmed(cells.texts))[cells.codes]
        if job.needs.table.settings.fhir:
            cells = block.columns[job.positions[name_key(other_codings(column))]]
            others = OtherCodings.of(cells.texts)
            is_wanted |= others.in_cells(levels.match(others.codes))[cells.codes]
        block = block.without(np.flatnonzero(~is_wanted))
    return block


def _unreadable(
    fields: dict[Field, ParsedField], patients: ParsedField, block: Block, job: PieceJob
) -> dict[Field, Unreadable]:
    found = {}
    for each, parsed in fields.items():
        is_unreadable = parsed.part("state") == CellState.UNREADABLE
        if is_unreadable.any() and len(rows := np.flatnonzero(is_unreadable[parsed.codes])):
            listed = rows[:MOST_LISTED]
            ids = patients.distinct.field("text").take(patients.codes[listed]).to_pylist()
            cells = block.columns[job.positions[name_key(each.column)]].at(listed).to_pylist()
            found[each] = Unreadable(len(rows), block.rows[listed].tolist(), ids, cells)
    return found


def _first_filled(fields: list[ParsedField]) -> ParsedField:
    """One time for each row, from the first of these fields in which the row has one."""
    if len(fields) == 1:
        return fields[0]
    numbers = np.empty(0)
    codes = fields[0].codes
    for parsed in fields:
        own_codes = parsed.codes.astype(np.int64) + len(numbers)
        numbers = np.append(numbers, parsed.part("number"))
        codes = np.where(np.isnan(numbers[codes]), own_codes, codes)
    parts = {"number": numbers}
    for name in OPTIONAL_PARTS:
        if any(parsed.has(name) for parsed in fields):
            parts[name] = np.concatenate([parsed.part_or_default(name) for parsed in fields])
    distinct = pa.StructArray.from_arrays(list(parts.values()), list(parts))
    return ParsedField(distinct, codes, clocks=clocks_of(numbers / SECOND, parts.get("utc_offset"), codes))


def _days_covered(times: ParsedField, is_narrowed: bool) -> Floats:
    """Neither a cancelled booking, which `where` left out, nor a year alone shows that the data reach a day."""
    is_sure = np.isnan(times.part_or_default("period_start"))
    if is_narrowed:
        is_sure &= np.bincount(times.codes, minlength=len(is_sure)) > 0
    return last_of_each_day([times.part("number")[is_sure]])
