"""The first pieces of a table, with the columns that the cohort file gives no role.

A check that guesses at such a column looks here alone, so its cost does not grow with the table.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from cvaudit.assembly.checks.inspection import Inspection
from cvaudit.assembly.tables.clocks import shared_midnights
from cvaudit.assembly.tables.fields import Field, Kind, ParsedField, parse_field
from cvaudit.assembly.tables.needs import needs_of
from cvaudit.assembly.tables.stored import SPARE, PieceRows, StoredPiece, encoded
from cvaudit.evidence.gate import Finding
from cvaudit.extract.cells import Cells
from cvaudit.extract.parsing.values import CellState
from cvaudit.study.cohort_file.tables import TimeRole
from cvaudit.study.spelling import name_key

MOST_UNREADABLE = 0.05  # of a column's rows, for it to be taken for a column of dates


@dataclass(frozen=True)
class _WidenedPiece(StoredPiece):
    added: Mapping[str, pa.Array] = field(default_factory=dict)

    def open(self, with_copies: bool = False) -> PieceRows:
        rows = super().open(with_copies)
        columns = dict(zip(rows.batch.schema.names, rows.batch.columns, strict=True))
        return replace(rows, batch=pa.record_batch(columns | dict(self.added)))


@dataclass(frozen=True, repr=False)
class Sample:
    whole: Inspection

    @cached_property
    def seen(self) -> Inspection:
        """Of the sampled rows."""
        pieces = [piece for piece in self.whole.table.pieces if piece.spare]
        rows = sum(len(piece.open()) for piece in pieces)
        return replace(self.whole, table=replace(self.whole.table, pieces=pieces, rows=rows))

    @cached_property
    def headers(self) -> list[str]:
        """Of the columns with no role that every sampled piece has."""
        first, *others = (batch.schema.names for batch in self._spare)
        shared = [name for name in first if all(name in names for names in others)]
        return [name.removeprefix(SPARE) for name in shared if name.startswith(SPARE)]

    @cached_property
    def unread_headers(self) -> list[str]:
        """Those of them that the cohort file never names."""
        named = set(map(name_key, needs_of(self.whole.tables.definition, self.whole.table.defined).paths))
        return [header for header in self.headers if name_key(header) not in named]

    def headed(self, name: str) -> str | None:
        return next((header for header in self.headers if name_key(header) == name_key(name)), None)

    def cells(self, header: str) -> Iterator[Cells]:
        """Piece by piece."""
        for batch in self._spare:
            column = batch[SPARE + header]
            yield Cells(column.dictionary.field("text"), column.indices.to_numpy())

    def with_texts(self, *headers: str) -> Inspection:
        """Each is then the field that `text_field` names."""
        return self._with({text_field(header): self._parsed(Kind.TEXT, header) for header in headers})

    def with_numbers(self, header: str) -> Inspection:
        """They are then the field that `number_field` names."""
        decimal = self.seen.table.defined.settings.file.decimal
        return self._with({number_field(header): self._parsed(Kind.NUMBER, header, decimal)})

    def with_stay(self, header: str) -> Inspection:
        return self._with({"stay": self._parsed(Kind.ID, header)}, stay=header)

    def with_time(self, role: TimeRole, header: str) -> Inspection | None:
        """None unless the column holds dates. They are taken to be written as the table's own are."""
        table = self.seen.table
        own = [Field(Kind.DATE, name) for name in table.defined.settings.time]
        form = next((table.conventions[each] for each in own if each in table.conventions), None)
        parsed = self._parsed(Kind.DATE, header, form)
        states = np.concatenate([each.part("state")[each.codes] for each in parsed])
        if np.count_nonzero(states == CellState.UNREADABLE) > MOST_UNREADABLE * len(states):
            return None
        timed_roles = table.timed_roles - {role}
        if any(each.has_times_of_day for each in parsed):
            timed_roles |= {role}
        dated_roles = table.dated_roles - {role}
        if any(each.has_dates_alone for each in parsed):
            dated_roles |= {role}
        seen = self._with({role: parsed}, **{role: (header,)})
        return replace(seen, table=replace(seen.table, timed_roles=timed_roles, dated_roles=dated_roles))

    def reported(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Their counts are of the sample, which they must say if that is not the whole table."""
        for found in findings:
            if len(self.seen.table.pieces) < len(self.whole.table.pieces):
                found = _with_sentence(found, "Only the first part of the table was looked at.")
            yield found

    @cached_property
    def _spare(self) -> list[pa.RecordBatch]:
        return [piece.open_spare() for piece in self.seen.table.pieces]

    def _parsed(self, kind: Kind, header: str, form: str | None = None) -> list[ParsedField]:
        settings = self.seen.table.defined.settings
        zone = self.whole.tables.definition.settings.time_zone
        parsed = [parse_field(kind, cells, settings, form, zone) for cells in self.cells(header)]
        if not any(each.midnights for each in parsed):
            return parsed
        midnights = shared_midnights(each.midnights for each in parsed)
        return [parse_field(kind, cells, settings, form, zone, midnights) for cells in self.cells(header)]

    def _with(self, fields: Mapping[str, list[ParsedField]], **roles: object) -> Inspection:
        table = self.seen.table
        pieces: list[StoredPiece] = []
        for number, piece in enumerate(table.pieces):
            added = {name: encoded(parsed[number]) for name, parsed in fields.items()}
            pieces.append(_WidenedPiece(**vars(piece), added=added))
        defined = replace(table.defined, settings=table.defined.settings.model_copy(update=roles))
        return replace(self.seen, table=replace(table, defined=defined, pieces=pieces))


def text_field(header: str) -> str:
    return Field(Kind.TEXT, header).name


def number_field(header: str) -> str:
    return Field(Kind.NUMBER, header).name


def guessed(findings: Iterable[Finding], header: str, meaning: str) -> Iterator[Finding]:
    """What rests on a guess at a column's role is only a note."""
    for found in findings:
        sentence = f"This takes '{header}' for {meaning}, which the cohort file does not say."
        update = {"severity": "note", "waivable": False, "waiver_effect": None}
        yield _with_sentence(found, sentence).model_copy(update=update)


def _with_sentence(found: Finding, sentence: str) -> Finding:
    return found.model_copy(update={"message": f"{found.message} {sentence}"})
