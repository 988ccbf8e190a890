"""The values of an extract's declared columns, kept by id so that a later extract can be compared cell by cell.

The file is a run of NumPy arrays: a header in JSON, and then for each piece its rows' keys, followed by each column's
distinct values and codes. That is how a piece is held in memory already, so writing it takes little time. A column
with a value for each row has no codes.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from cvaudit.arrays import Floats, Mask
from cvaudit.extract.cells import Block, Positions, trimmed
from cvaudit.extract.fingerprints import Keys, text_keys
from cvaudit.extract.header import ColumnPositions
from cvaudit.extract.parsing.values import ParsedColumn, parse
from cvaudit.study.column import Column
from cvaudit.study.table_schema import TableSchema

VERSION = 2  # version 1 gave every column codes, and is read in the same way
_BITS_BEYOND_A_FLOAT = np.uint64(11)  # of a fingerprint's 64
_NO_CODES = np.empty(0, np.uint8)


class StoredColumn(NamedTuple):
    """Row i holds `values[codes[i]]`."""

    values: Floats
    codes: Positions


class Meaning(NamedTuple):
    """What a column's stored values stood for, under the schema of the time."""

    type: str
    unit: str | None
    levels: list[str]


@dataclass(frozen=True, repr=False)
class StoredPiece:
    keys: Keys  # of the rows' ids
    columns: list[StoredColumn]

    @classmethod
    def of(cls, keys: Keys, has_id: Mask, parsed: dict[str, ParsedColumn]) -> "StoredPiece":
        """The columns are in the order of their names, which is the same in every partition."""
        rows = slice(None) if has_id.all() else has_id
        columns = []
        for name in sorted(parsed):
            cells = parsed[name].cells
            values = comparable_values(parsed[name])
            if cells.is_row_for_row:
                columns.append(StoredColumn(values[rows], _NO_CODES))
            else:
                columns.append(StoredColumn(values, cells.narrow_codes[rows]))
        return cls(keys, columns)


def undeclared_patient(schema: TableSchema, layout: ColumnPositions) -> dict[str, Column]:
    """The `patient` column is kept as a text, unless it is the id or is among the declared columns."""
    if not schema.patient or layout.patient in (None, layout.id, *layout.columns.values()):
        return {}
    return {schema.patient: Column(type="text")}


def with_patient(
    parsed: dict[str, ParsedColumn], block: Block, layout: ColumnPositions, schema: TableSchema
) -> dict[str, ParsedColumn]:
    """The columns to keep, or to compare. A bad join gives rows to other patients, and may change nothing else."""
    columns = dict(parsed)
    if layout.patient is not None:
        for name, column in undeclared_patient(schema, layout).items():
            columns[name] = parse(block.columns[layout.patient], column, schema.missing)
    return columns


def comparable_values(parsed: ParsedColumn) -> Floats:
    """One for each distinct cell. Free text can name a patient, so only its fingerprint is kept."""
    if parsed.column.type != "text":
        return parsed.values
    fingerprints = text_keys(trimmed(parsed.cells.texts)) >> _BITS_BEYOND_A_FLOAT
    return np.where(np.isnan(parsed.values), np.nan, fingerprints.astype(float))


def write_header(file: IO[bytes], columns: dict[str, Column]) -> None:
    meanings = {}
    for name in sorted(columns):
        meanings[name] = Meaning(columns[name].type, columns[name].unit, list(columns[name].level_names))
    header = json.dumps({"version": VERSION, "columns": meanings})
    np.save(file, np.frombuffer(header.encode(), np.uint8))


def write_piece(file: IO[bytes], piece: StoredPiece) -> None:
    np.save(file, piece.keys)
    for column in piece.columns:
        np.save(file, column.values)
        np.save(file, column.codes)


@dataclass(frozen=True, repr=False)
class StoredCells:
    """A whole file, with its rows in the order of their keys."""

    keys: Keys
    meanings: dict[str, Meaning]
    columns: dict[str, StoredColumn]

    @classmethod
    def read(cls, path: Path) -> "StoredCells":
        """Raises ValueError or EOFError if the file is damaged."""
        size = path.stat().st_size
        with path.open("rb") as file:
            header = json.loads(np.load(file).tobytes())
            if header["version"] > VERSION:
                raise ValueError("A later release wrote it.")
            meanings = {name: Meaning(*meaning) for name, meaning in header["columns"].items()}
            keys = []
            parts: dict[str, list[StoredColumn]] = {name: [] for name in meanings}
            while file.tell() < size:
                keys.append(np.load(file))
                for name in meanings:
                    parts[name].append(_read_column(file, rows=len(keys[-1])))
        unsorted = np.concatenate(keys)
        order = unsorted.argsort()
        columns = {name: _joined(parts.pop(name), order) for name in meanings}
        return cls(unsorted[order], meanings, columns)


def _read_column(file: IO[bytes], rows: int) -> StoredColumn:
    values = np.load(file)
    codes = np.load(file)
    return StoredColumn(values, codes if len(codes) else np.arange(rows))


def _joined(parts: list[StoredColumn], order: Positions) -> StoredColumn:
    values = np.concatenate([part.values for part in parts])
    code_type = np.min_scalar_type(len(values))
    codes = []
    values_before = 0
    for part in parts:
        codes.append(part.codes.astype(code_type) + code_type.type(values_before))
        values_before += len(part.values)
    return StoredColumn(values, np.concatenate(codes)[order])
