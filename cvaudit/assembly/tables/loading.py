"""Reads every table of a cohort file, piece by piece, so that none is ever held in memory whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from cvaudit import progress
from cvaudit.assembly.refusal import MOST_LISTED, Queried, RefusedRowsError, query_lines
from cvaudit.assembly.tables.borrowing import StayTimes
from cvaudit.assembly.tables.clocks import Clock
from cvaudit.assembly.tables.fields import Field, Kind
from cvaudit.assembly.tables.needs import Needs, needs_of
from cvaudit.assembly.tables.opening import Opened, Sources
from cvaudit.assembly.tables.piece import PieceJob, PieceReport, store_piece
from cvaudit.assembly.tables.stored import LoadedTable, StoredPiece, last_of_each_day
from cvaudit.assembly.tables.unreadable_times import unreadable_time_words
from cvaudit.assembly.tables.versions import replaced_lines
from cvaudit.assembly.tables.zoned_dates import ZonedDates
from cvaudit.evidence.build import TableRead
from cvaudit.extract.cells import Block, Cells, Piece, Positions, SourceTable
from cvaudit.extract.conventions import Ambiguous, Conventions, settle
from cvaudit.extract.header import ReadRequest
from cvaudit.extract.parsing.clues import Clues
from cvaudit.extract.readers.fhir.columns import is_standard_column
from cvaudit.extract.sources import Extract
from cvaudit.study.cohort_file.definition import DefinedTable, Definition
from cvaudit.study.cohort_file.tables import TimeRole
from cvaudit.study.column import Column
from cvaudit.study.spelling import name_key
from cvaudit.workers import Workers

SAMPLED_PIECES = 3  # the first of each table keep their other columns too, for the checks to look at

_IF_AMBIGUOUS = {
    "number": """Give the table 'file: {path: …, decimal: ","}', or the same with a point.""",
    "date": "Give the table 'dates: dmy', 'dates: mdy' or 'dates: ymd'.",
}


class _Read(NamedTuple):
    piece: StoredPiece
    report: PieceReport


class _Origin(NamedTuple):
    source: SourceTable
    file: str
    path: Path
    spare: Path | None
    share: float  # of that source


def load_tables(sources: Sources, scratch: Path, jobs: int | None) -> tuple[dict[str, LoadedTable], list[TableRead]]:
    """All are opened before any is read, so that a misspelt column is found at once."""
    definition = sources.definition
    readers = []
    for table in definition.tables.values():
        needs = needs_of(definition, table)
        opened = sources.open_table(table, needs.request)
        readers.append(_TableReader(definition, needs, opened, Path(mkdtemp(dir=scratch)), Workers(jobs)))
        readers[-1].check_headers()

    loaded: dict[str, LoadedTable] = {}
    records = []
    for reader in readers:
        table = reader.needs.table
        loaded[table.name], record = reader.load(_lenders(definition, table, loaded))
        records.append(record)
    return loaded, records


def _lenders(definition: Definition, table: DefinedTable, loaded: dict[str, LoadedTable]) -> dict[TimeRole, StayTimes]:
    lenders = {}
    for role, time in table.borrowed.items():
        lenders[role] = StayTimes.of(definition, loaded[time.table], time.role, (*table.path, role))
    return lenders


@dataclass(frozen=True, repr=False)
class _TableReader:
    definition: Definition
    needs: Needs
    opened: Opened
    folder: Path
    workers: Workers

    def check_headers(self) -> None:
        for _, source in self._sources():
            self.needs.locate(self.definition, source)

    def load(self, lenders: dict[TimeRole, StayTimes]) -> tuple[LoadedTable, TableRead]:
        """One pass. Only the whole table can call for another, by replacing a resource or overturning a guess."""
        conventions = self._declared_conventions()
        pieces = self._one_pass(conventions, lenders, {})
        versions = {piece.path: report.versions for piece, report in pieces if report.versions is not None}
        if replaced := replaced_lines(versions):
            pieces = self._one_pass(conventions, lenders, replaced)
        text_fields = frozenset().union(*(report.text_fields for _, report in pieces))
        changes, notes = self._settled(pieces, conventions, text_fields)
        if changes:
            conventions |= changes
            pieces = self._one_pass(conventions, lenders, replaced)
        zoned = ZonedDates([report.midnights for _, report in pieces])
        if zoned.some_piece_erred:
            again = replace(self, needs=replace(self.needs, midnights=tuple(zoned.of_columns.items())))
            pieces = again._one_pass(conventions, lenders, replaced)
        notes += zoned.notes
        self._refuse_stray_rows(pieces)
        self._refuse_unreadable_times(pieces)
        self._refuse_absent_resources(pieces)

        table = self.needs.table
        reports = [report for _, report in pieces]
        record = TableRead(
            name=table.name,
            files=self.opened.files(),
            rows=sum(report.rows for report in reports),
            kept=sum(report.kept for report in reports),
            stray_rows=sum(len(report.non_data_rows) for report in reports),
            reading=self._reading_notes(notes),
        )
        rows_by_code: Counter[str] = Counter()
        for report in reports:
            rows_by_code.update(report.rows_by_code)
        loaded = LoadedTable(
            defined=table,
            pieces=[piece for piece, _ in pieces],
            rows=record.kept or 0,
            conventions=conventions,
            text_fields=text_fields,
            days=last_of_each_day(report.days for report in reports),
            timed_roles=frozenset().union(*(report.timed_roles for report in reports)),
            dated_roles=frozenset().union(*(report.dated_roles for report in reports)),
            sources=self.opened.sources,
            rows_by_code=rows_by_code,
            padded_codes=sum(report.padded_codes for report in reports),
            clocks=_clocks(pieces),
        )
        return loaded, record

    def _sources(self) -> Iterator[tuple[str, SourceTable]]:
        for extract in self.opened.extracts:
            for source in extract.tables:
                yield (f"{extract.name}/{source.name}" if extract.folder else extract.name), source

    def _one_pass(
        self, conventions: dict[Field, str], lenders: dict[TimeRole, StayTimes], replaced: dict[Path, Positions]
    ) -> list[_Read]:
        pieces = []
        last_source = None
        next_row = 0
        with progress.task(f"Reading {self.needs.table.name}", len(list(self._sources()))) as advance:
            for origin, report in self.workers.stream(store_piece, self._jobs(conventions, lenders, replaced)):
                if origin.source is not last_source:
                    last_source = origin.source
                    next_row = origin.source.first_row
                pieces.append(_Read(StoredPiece(origin.path, origin.file, next_row, spare=origin.spare), report))
                next_row += report.records
                advance(origin.share)
        return pieces

    def _jobs(
        self, conventions: dict[Field, str], lenders: dict[TimeRole, StayTimes], replaced: dict[Path, Positions]
    ) -> Iterator[tuple[_Origin, PieceJob]]:
        sampled = 0
        for source_number, (file, source) in enumerate(self._sources()):
            layout, positions = self.needs.locate(self.definition, source)
            for piece_number, (piece, share) in enumerate(_at_least_one_piece(source)):
                path = self.folder / f"{source_number}-{piece_number}.arrow"
                spare = path.with_suffix(".spare") if sampled < SAMPLED_PIECES else None
                sampled += 1
                job = PieceJob(
                    file, piece, layout, positions, self.needs, conventions, lenders, path, spare, replaced.get(path)
                )
                yield _Origin(source, file, path, spare, share), job

    def _declared_conventions(self) -> dict[Field, str]:
        settings = self.needs.table.settings
        by_kind = {
            Kind.NUMBER: "." if settings.fhir else settings.file.decimal,
            Kind.ELAPSED: settings.file.decimal,
            Kind.DATE: settings.dates,
            Kind.BIRTH: settings.dates,
        }
        fields = list(self.needs.others)
        for alternatives in self.needs.roles.values():
            fields += alternatives
        return {field: convention for field in fields if (convention := by_kind.get(field.kind))}

    def _settled(
        self, pieces: list[_Read], declared: dict[Field, str], text_fields: frozenset[Field]
    ) -> tuple[dict[Field, str], list[str]]:
        """The conventions with which fields must be parsed again, and sentences on how they were read."""
        clues: dict[Field, Clues] = defaultdict(Clues)
        for _, report in pieces:
            for field, found in report.clues.items():
                clues[field] += found
        numbers = self.needs.numbers | (self.needs.untyped - text_fields)
        if self.needs.table.settings.elapsed_in:
            numbers |= {field for field in clues if field.kind is Kind.ELAPSED}
        fields_by_type = {
            "number": [field for field in clues if field in numbers],
            "date": [field for field in clues if field.kind in (Kind.DATE, Kind.BIRTH)],
        }
        changes: dict[Field, str] = {}
        notes: list[str] = []
        for column_type, fields in fields_by_type.items():
            open_fields = [field for field in fields if field not in declared]
            settled = self._settle(column_type, {field.column: clues[field] for field in open_fields})
            changes |= {field: settled.changes[field.column] for field in fields if field.column in settled.changes}
            notes += settled.notes
        return changes, notes

    def _settle(self, column_type: str, clues: dict[str, Clues]) -> Conventions:
        request = ReadRequest(dict.fromkeys(clues, Column.model_validate({"type": column_type})))
        whole = Extract(self.opened.name, [source for _, source in self._sources()])
        try:
            return settle(clues, request, whole)
        except Ambiguous as error:
            raise Ambiguous(error.place, error.cause, _IF_AMBIGUOUS[column_type]) from None

    def _reading_notes(self, notes: list[str]) -> tuple[str, ...]:
        sentences: list[str] = []
        for extract in self.opened.extracts:
            for source in extract.tables:
                sentences += source.notes
            if doubt := extract.encoding_doubt(self.needs.table.settings.file):
                sentences.append(doubt)
        return tuple(dict.fromkeys([*sentences, *notes]))

    def _refuse_stray_rows(self, pieces: list[_Read]) -> None:
        if self.needs.table.settings.stray_rows == "warn":
            return
        for piece, report in pieces:
            if report.non_data_rows:
                row, kind = min(report.non_data_rows.items())
                remedy = "Mend or remove it. To leave such rows out, give the table 'stray_rows: warn'."
                place = f"{piece.file}, row {piece.first_row + row}"
                raise RefusedRowsError(place, f"This row {kind}.", remedy, list(_stray_rows(pieces)))

    def _refuse_unreadable_times(self, pieces: list[_Read]) -> None:
        """Left out, a death with a mistyped date would pass for a survival."""
        for piece, report in pieces:
            for field, found in report.unreadable_times.items():
                rows = sum(each.unreadable_times[field].rows for _, each in pieces if field in each.unreadable_times)
                settings = self.needs.table.settings
                cause, remedy = unreadable_time_words(self.needs.table, field.column, found.cells[0], rows)
                place = f"{piece.file}, {'line' if settings.fhir else 'row'} {piece.first_row + found.listed[0]}"
                raise RefusedRowsError(place, cause, remedy, list(_unreadable_times(pieces)))

    def _refuse_absent_resources(self, pieces: list[_Read]) -> None:
        table = self.needs.table
        resource = table.settings.fhir
        if resource is None:
            return
        if not any(report.rows for _, report in pieces) and any(report.records for _, report in pieces):
            cause = f"{self.opened.name} holds no {resource} resource."
            raise self.definition.error((*table.path, "fhir"), cause, "Check 'file' and 'fhir'.")
        filled = set().union(*(report.filled_columns for _, report in pieces))
        for column, path in self.needs.paths.items():
            if name_key(column) not in filled and not is_standard_column(resource, column):
                remedy = "Write its path as in the resource, such as birthDate or hospitalization.admitSource."
                raise self.definition.error(path, f"No {resource} has a value for '{column}'.", remedy)


def _clocks(pieces: list[_Read]) -> dict[Field | TimeRole, set[Clock]]:
    clocks: dict[Field | TimeRole, set[Clock]] = {}
    for _, report in pieces:
        for name, found in report.clocks.items():
            clocks.setdefault(name, set()).update(found)
    return clocks


def _stray_rows(pieces: list[_Read]) -> Iterator[Queried]:
    for piece, report in pieces:
        for row, kind in sorted(report.non_data_rows.items())[:MOST_LISTED]:
            yield Queried(piece.file, query_lines(f"this row {kind}", "", [""], rows=[piece.first_row + row]))


def _unreadable_times(pieces: list[_Read]) -> Iterator[Queried]:
    for piece, report in pieces:
        for field, found in report.unreadable_times.items():
            rows = [piece.first_row + row for row in found.listed]
            yield Queried(piece.file, query_lines("not a time", field.column, found.patients, found.cells, rows))


def _at_least_one_piece(source: SourceTable) -> Iterator[tuple[Piece, float]]:
    """A table with no rows still has its fields."""
    is_empty = True
    for piece in source.pieces():
        is_empty = False
        yield piece
    if is_empty:
        yield Block.of([Cells.of_objects([]) for _ in source.header]), 1.0
