"""Typed rows without a verdict, through the same parsing as the gate."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from cvaudit import progress
from cvaudit.errors import CvauditError
from cvaudit.evidence.words import listed
from cvaudit.extract.cells import Block, Cells
from cvaudit.extract.conventions import declared, settle
from cvaudit.extract.header import ColumnPositions, ReadRequest, locate_columns
from cvaudit.extract.non_data_rows import without_non_data_rows
from cvaudit.extract.parsing.clues import Clues
from cvaudit.extract.parsing.values import CellState, ParsedColumn, identities, parse
from cvaudit.extract.sources import Extract, Source, open_extract
from cvaudit.extract.text_type import TEXT
from cvaudit.extract.utc_offsets import offsets_name
from cvaudit.study.column import Column
from cvaudit.study.table_schema import FileSettings


@dataclass(frozen=True, repr=False)
class Rows:
    """Each frame has a column for each one asked for, and is indexed from 0."""

    values: pd.DataFrame  # typed as in a Cohort
    implausible: pd.DataFrame
    unreadable: pd.DataFrame
    ids: pd.Series | None


def read_rows(
    source: Source,
    columns: dict[str, Column],
    *,
    missing: Sequence[str] = (),
    file: FileSettings = FileSettings(),  # noqa: B008 - immutable
    id: str | None = None,
    optional: Collection[str] = (),
) -> Rows:
    """`ids` is None when the extract has no such column. A row of blank cells is then kept, so that rows line up.

    Those of `columns` that are `optional` are left out if some table lacks them, or has them twice.
    """
    request = ReadRequest(columns, tuple(missing), file, id, keep_blank_rows=True)
    extract = open_extract(source, request)
    blocks = list(_patient_blocks(extract, request, optional))
    if not any(len(block.rows) for block, _ in blocks):
        raise CvauditError(extract.name, "It has a header and no rows.", "Check that the export finished.")
    parts = _parse_blocks(blocks, request, extract)
    names = [name for name in columns if all(name in part for part in parts)]
    ids = [id_series(block.columns[layout.id], request) for block, layout in blocks if layout.id is not None]
    return Rows(
        values=joined([typed_frame(part) for part in parts])[names],
        implausible=joined([state_frame(part, CellState.IMPLAUSIBLE) for part in parts])[names],
        unreadable=joined([state_frame(part, CellState.UNREADABLE) for part in parts])[names],
        ids=joined(ids) if ids else None,
    )


def _parse_blocks(
    blocks: list[tuple[Block, ColumnPositions]], request: ReadRequest, extract: Extract
) -> list[dict[str, ParsedColumn]]:
    """Parses once, and again if the whole extract settles a convention against what a block guessed."""
    conventions = declared(request)
    parts = [parse_block(block, layout, request, conventions) for block, layout in blocks]
    clues = {name: Clues() for name in request.columns}
    for part in parts:
        for name, parsed in part.items():
            clues[name] += parsed.clues
    changes = settle(clues, request, extract).changes
    if not changes:
        return parts
    return [parse_block(block, layout, request, conventions | changes) for block, layout in blocks]


def _patient_blocks(
    extract: Extract, request: ReadRequest, optional: Collection[str]
) -> Iterator[tuple[Block, ColumnPositions]]:
    """With no gate to report it, a row that is no patient's stops the reading."""
    with progress.task("Reading", len(extract.tables)) as advance:
        for table in extract.tables:
            layout = locate_columns(table.header, request)
            _refuse_absent_or_doubled(table.name, layout, required=request.columns.keys() - optional)
            first_row = table.first_row
            for piece, share in table.pieces():
                block = without_non_data_rows(table.name, piece.read(), layout, request)
                if block.non_data_rows:
                    row, kind = min(block.non_data_rows.items())
                    place = f"{table.name}, row {first_row + row}"
                    raise CvauditError(place, f"This row {kind}.", "Mend or remove it.")
                first_row += block.records
                advance(share)
                yield block, layout


def _refuse_absent_or_doubled(place: str, layout: ColumnPositions, required: Collection[str]) -> None:
    absent = [f"'{name}'" for name in layout.absent if name in required]
    if absent:
        raise CvauditError(place, f"It has no column {listed(absent, 'or')}.", "Add it, or mend the header.")
    doubled = [f"'{name}'" for name in layout.doubled if name in required]
    if doubled:
        raise CvauditError(place, f"More than one column is headed {listed(doubled)}.", "Rename or remove the others.")


def parse_block(
    block: Block, layout: ColumnPositions, request: ReadRequest, conventions: dict[str, str]
) -> dict[str, ParsedColumn]:
    return {
        name: parse(block.columns[position], request.columns[name], request.missing, conventions.get(name))
        for name, position in layout.columns.items()
    }


def typed_frame(parsed: dict[str, ParsedColumn]) -> pd.DataFrame:
    columns = {name: column.typed() for name, column in parsed.items()}
    for name, column in parsed.items():
        if column.utc_offsets is not None:
            columns[offsets_name(name)] = column.utc_offsets[column.cells.codes]
    return pd.DataFrame(columns, copy=False)


def state_frame(parsed: dict[str, ParsedColumn], state: CellState) -> pd.DataFrame:
    return pd.DataFrame({name: column.rows_in(state) for name, column in parsed.items()})


def id_series(cells: Cells, request: ReadRequest) -> pd.Series:
    return pd.Series(identities(cells, request.missing).take(cells.codes), dtype=TEXT)


def joined(parts: Sequence[pd.DataFrame | pd.Series]) -> pd.DataFrame | pd.Series:
    return pd.concat(parts, ignore_index=True)
