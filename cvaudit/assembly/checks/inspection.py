"""What each check of the tables is given, and how it counts rows and sends them to the query list."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvaudit.arrays import Mask
from cvaudit.assembly.asking import Tables
from cvaudit.assembly.checks.registers import Registers
from cvaudit.assembly.choosing import Chooser
from cvaudit.assembly.tables.fields import Field, Kind, value_fields
from cvaudit.assembly.tables.keys import field_combinations, is_blank, row_keys
from cvaudit.assembly.tables.stored import LoadedTable, PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN
from cvaudit.evidence.gate import Severity
from cvaudit.extract.cells import flags
from cvaudit.extract.fingerprints import NO_KEYS
from cvaudit.gate.queries import QueryList, inert_texts
from cvaudit.study.cohort_file.definition import Selection, Variable
from cvaudit.study.cohort_file.tables import TIME_ROLES
from cvaudit.workers import Workers

Result = TypeVar("Result")

FEWEST_TO_BLOCK = 10  # rows, so that one slip does not block a small table
CODES_NAMED = 5

KEPT_AS_THEY_ARE = "The cohort is built from the rows as they are."


@dataclass(frozen=True)
class Tally:
    table: str
    rows: int = 0
    read: int = 0  # of those, the rows that the index or a column selects, whatever their time
    codes: Counter[str] = field(default_factory=Counter)  # the rows by their code

    def __bool__(self) -> bool:
        return self.rows > 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.table, self.rows + other.rows, self.read + other.read, self.codes + other.codes)

    @property
    def severity(self) -> Severity:
        """A fault in rows that the cohort never looks at cannot harm it."""
        return "warn" if self.read else "note"

    def counted(self, label: str) -> str:
        return stated.count(f"{self.table}: {label}", self.rows, "row")

    def detail(self, label: str) -> str:
        return self.counted(label) + self.of_which_read

    @property
    def of_which_read(self) -> str:
        if self.read == self.rows:
            return ""
        read = stated.count(f"{self.table}: of those, rows that the cohort reads", self.read) if self.read else "none"
        return ", of which the cohort reads " + read


@dataclass(frozen=True, repr=False)
class Inspection:
    """One table under inspection."""

    tables: Tables
    table: LoadedTable
    registers: Registers
    queries: QueryList
    selections: list[Selection]  # of its rows, by the index and the columns

    @property
    def name(self) -> str:
        return self.table.defined.name

    @property
    def is_index(self) -> bool:
        return self.name == self.tables.definition.index.table

    def read_by(self, variables: Iterable[Variable]) -> "Inspection":
        """For a fault that can harm these columns alone."""
        return replace(self, selections=[each.rows for each in variables if each.rows])

    @cached_property
    def variables(self) -> list[Variable]:
        return [each for each in self.tables.definition.variables.values() if each.rows in self.selections]

    @cached_property
    def measuring(self) -> list[Variable]:
        """The columns that read the table's `value` as a number."""
        found = []
        for variable in self.variables:
            if self.value in [field.name for field in value_fields(variable, self.table.defined)]:
                found.append(variable)
        return found

    def wide_fields(self, variable: Variable) -> list[Field]:
        """The numbers that a column reads, apart from a `value` whose meaning is given by each row's code."""
        of_tests = self.value if self.table.defined.settings.code else None
        found = []
        for each in value_fields(variable, self.table.defined):
            is_text = variable.type is None and each in self.table.text_fields
            if each.kind is Kind.NUMBER and each.name != of_tests and not is_text:
                found.append(each)
        return found

    @cached_property
    def choosers(self) -> list[Chooser]:
        return [self.tables.chooser(selection) for selection in self.selections]

    @property
    def value(self) -> str | None:
        """The name of the stored field that holds the table's `value`."""
        column = self.table.defined.settings.value
        return Field(Kind.NUMBER, column).name if column else None

    def pieces(self) -> Iterator[PieceRows]:
        return (piece.open() for piece in self.table.pieces)

    def in_pieces(self, work: Callable[[PieceRows], Result]) -> Iterator[Result]:
        """On every core, in order. `work` must share no pandas index between pieces, since threads cannot."""
        for _, result in Workers(self.tables.workers.jobs).stream(work, enumerate(self.pieces())):
            yield result

    def rows_holding(self, field: str, text: str) -> Iterator[PieceRows]:
        for piece in self.pieces():
            if len(rows := piece.where(piece.matching(field, lambda texts: flags(pc.equal(texts, text))))):
                yield rows

    def is_common(self, field: str, text: str) -> bool:
        """Whether enough patients have a code for a finding to name it."""
        patients = NO_KEYS
        for rows in self.rows_holding(field, text):
            patients = np.union1d(patients, pd.unique(row_keys(rows, ["patient"])))
            if len(patients) >= FEWEST_ROWS_SHOWN:
                return True
        return False

    def count(self, faulty: Callable[[PieceRows], Mask]) -> Tally:
        """For rows that ask nothing of a data manager."""
        return self.count_rows(rows.where(faulty(rows)) for rows in self.pieces())

    def count_rows(self, found: Iterable[PieceRows]) -> Tally:
        return sum(map(self._tally, found), Tally(self.name))

    def query(self, faulty: Callable[[PieceRows], Mask], field: str, problem: str) -> Tally:
        """Count the faulty rows, and list each with its cell of `field`."""
        return self.query_rows((rows.where(faulty(rows)) for rows in self.pieces()), field, problem)

    def query_rows(self, found: Iterable[PieceRows], field: str, problem: str) -> Tally:
        tally = Tally(self.name)
        for rows in found:
            if len(rows):
                self.queries.write(self._lines(rows, field, problem), rows.piece.file, first_row=0)
                tally += self._tally(rows)
        return tally

    def is_read(self, rows: PieceRows) -> Mask:
        is_chosen = np.zeros(rows.batch.num_rows, bool)
        for choose in self.choosers:
            is_chosen[choose(rows).positions] = True
        return is_chosen[rows.positions]

    def with_codes(self, tally: Tally, label: str) -> str:
        """The tally's detail, with the codes that have most of its rows. A code that few patients have is not named."""
        parts = []
        for code in sorted(tally.codes, key=lambda code: (-tally.codes[code], code))[:CODES_NAMED]:
            if code and self.is_common("code", code):
                rows = stated.count(f"{self.name}: {label}", tally.codes[code], group=code)
                parts.append(stated.worded("{} of '{}'", rows, code))
        named = stated.worded(" ({})", stated.listing(parts)) if parts else ""
        return tally.counted(label) + named + tally.of_which_read

    def _tally(self, rows: PieceRows) -> Tally:
        if not len(rows):
            return Tally(self.name)
        codes: Counter[str] = Counter()
        if rows.has("code"):
            found = field_combinations(rows, "code")
            for code, count in zip(rows.distinct("code").take(*found.codes).to_pylist(), found.rows, strict=True):
                codes[code] += int(count)
        return Tally(self.name, len(rows), int(np.count_nonzero(self.is_read(rows))), codes)

    def _lines(self, rows: PieceRows, field: str, problem: str) -> pa.Table:
        columns = {
            "id": rows.texts("patient"),
            "column": pa.repeat(self._header(field), len(rows)),
            "value": self._cells(rows, field),
            "problem": pa.repeat(problem, len(rows)),
        }
        texts = {name: inert_texts(column.fill_null("")) for name, column in columns.items()}
        return pa.table({"row": rows.row_numbers, **texts})

    def _header(self, field: str) -> str:
        settings = self.table.defined.settings
        for role in TIME_ROLES:
            if field == role:
                return " or ".join(settings.columns_of(role))
        if field == self.value:
            return settings.value or ""
        return getattr(settings, field, None) or field.partition(":")[2]

    def _cells(self, rows: PieceRows, field: str) -> pa.Array:
        """A time is written as it was understood. An elapsed one is in the source's row."""
        if rows.has(field, "text"):
            return rows.texts(field)
        if self.table.defined.settings.elapsed:
            return pa.repeat("", len(rows))
        seconds = np.nan_to_num(rows.values(field, "number")).astype(np.int64) // 1000
        times = pa.array(seconds, pa.timestamp("s"), mask=is_blank(rows, field).take(rows.codes(field)))
        return times.cast(pa.string())
