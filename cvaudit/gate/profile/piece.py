"""Reads, checks and counts one piece of an extract. It runs on any thread or machine."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from threading import Lock

import numpy as np
import pandas as pd
import pyarrow as pa

from cvaudit.arrays import Mask
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.extract.cells import Block, Piece, Positions
from cvaudit.extract.fingerprints import NO_KEYS, Keys
from cvaudit.extract.header import ColumnPositions
from cvaudit.extract.non_data_rows import without_non_data_rows
from cvaudit.extract.parsing.values import CellState, ParsedColumn, parse
from cvaudit.extract.rows import id_series, parse_block, typed_frame
from cvaudit.gate.checked_rows import CheckedRows
from cvaudit.gate.conditions import ParsedColumns, rows_expecting_value
from cvaudit.gate.identifiers import content_clues
from cvaudit.gate.profile.column import ColumnProfile
from cvaudit.gate.profile.declared_codes import count_declared_codes
from cvaudit.gate.profile.doubts import examine_doubts
from cvaudit.gate.profile.duplicates import coincidence, examine_rows
from cvaudit.gate.profile.failures import Failures, examine_cells, examine_rules
from cvaudit.gate.profile.follow_up import examine_follow_up
from cvaudit.gate.profile.groups import count_by_group
from cvaudit.gate.profile.ids import examine_ids
from cvaudit.gate.profile.instructions import Instructions
from cvaudit.gate.profile.patterns import Patterns
from cvaudit.gate.profile.stored_cells import StoredPiece, with_patient
from cvaudit.gate.profile.strata import Counts, RowStrata
from cvaudit.gate.profile.table import TableProfile
from cvaudit.gate.queries import BlockQueries
from cvaudit.outcomes.base import Outcome
from cvaudit.study.table_schema import TableSchema

# A wide block's columns are short, so its work is many small steps. Two threads would spend longer handing each other
# the interpreter than working, so one examines while the others read.
WIDE_COLUMNS = 200
_WIDE_BLOCKS_TURN = Lock()


@dataclass(frozen=True, repr=False)
class Job:
    place: str
    piece: Piece
    layout: ColumnPositions
    instructions: Instructions


@dataclass(frozen=True, repr=False)
class PieceResult:
    profile: TableProfile
    records: int  # empty and non-data rows included
    queries: pa.Table

    # Each is sorted.
    id_keys: Keys = field(default_factory=lambda: NO_KEYS)
    patient_keys: Keys = field(default_factory=lambda: NO_KEYS)
    row_keys: Keys = field(default_factory=lambda: NO_KEYS)

    rows: CheckedRows | None = None
    cells: StoredPiece | None = None


def examine_piece(job: Job) -> PieceResult:
    block = job.piece.read()
    with _WIDE_BLOCKS_TURN if len(block.columns) >= WIDE_COLUMNS else nullcontext():
        return _examine_block(job, block)


def _examine_block(job: Job, block: Block) -> PieceResult:
    layout = job.layout
    instructions = job.instructions
    schema = instructions.schema

    block = without_non_data_rows(job.place, block, layout, instructions.request)
    queries = BlockQueries(block, None if layout.id is None else block.columns[layout.id])
    rows = len(block.rows)
    row_counts = TableProfile(
        rows=rows,
        empty_rows=block.records - rows - len(block.non_data_rows),
        non_data_rows=Counter(block.non_data_rows.values()),
    )
    if not rows:
        return PieceResult(row_counts, block.records, queries.table())

    parsed = parse_block(block, layout, instructions.request, instructions.conventions)
    strata = _strata(instructions.outcome, parsed, rows)
    missing = {name: _missing_rows(parsed.get(name)) for name in schema.columns}
    missing_rows = list(missing.values())
    exempt_rows, exempt_gaps = _exemptions(schema, parsed, missing)

    failures = examine_cells(parsed, instructions.verdicts, queries)
    failures |= examine_rules(parsed, instructions.verdicts, queries)
    strays = examine_doubts(parsed, instructions.doubts, queries)
    follow_up = examine_follow_up(instructions.follow_up, parsed, strata, instructions.doubts.losses, queries)
    failures |= follow_up.failures
    ids = examine_ids(block, layout, instructions, strata, queries)
    row_keys = examine_rows(block, layout, parsed, missing_rows, instructions.duplicate_rows, queries)

    profile = replace(
        row_counts,
        columns={name: ColumnProfile.of(column, strata) for name, column in parsed.items()},
        failures=Counter({check: len(failing) for check, failing in failures.items()}),
        blank_ids=ids.blanks,
        stray_values=Counter({name: len(stray) for name, stray in strays.items()}),
        declared_codes=count_declared_codes(schema, parsed, strata),
        exempt_rows=exempt_rows,
        exempt_gaps=exempt_gaps,
        groups=_groups(instructions, parsed, missing_rows),
        patterns=Patterns.of(missing_rows, rows),
        endings=follow_up.endings,
        moments=follow_up.moments,
        watched=_watched(instructions, block, layout, strata),
        identifier_clues=_identifier_clues(schema, block, layout),
        coincidence=coincidence(block, layout),
    )
    cells = None
    if instructions.keep_cells:
        cells = StoredPiece.of(ids.id_keys, ids.has_id, with_patient(parsed, block, layout, schema))
    return PieceResult(
        profile,
        block.records,
        queries.table(),
        id_keys=np.sort(ids.id_keys),
        patient_keys=np.sort(ids.patient_keys),
        row_keys=np.sort(row_keys),
        rows=_checked_rows(job, block, parsed, failures, strays) if instructions.keep_rows else None,
        cells=cells,
    )


def _strata(outcome: Outcome | None, parsed: ParsedColumns, rows: int) -> RowStrata:
    if outcome is None or outcome.column not in parsed:
        return RowStrata.all_unknown(rows, outcome)
    return RowStrata.of(outcome, parsed[outcome.column])


def _missing_rows(parsed: ParsedColumn | None) -> Positions:
    """A column that the table lacks has a finding of its own, and no missing cells."""
    if parsed is None:
        return np.empty(0, np.intp)
    return parsed.cells.rows_holding(parsed.states == CellState.MISSING)


def _exemptions(
    schema: TableSchema, parsed: ParsedColumns, missing: dict[str, Positions]
) -> tuple[Counter[str], Counter[str]]:
    """For each column with a `when`, the rows outside it, and the missing cells in those rows."""
    rows = Counter[str]()
    gaps = Counter[str]()
    for name in schema.applicability:
        if name in parsed:
            exempt = ~rows_expecting_value(schema, name, parsed)
            rows[name] = int(exempt.sum())
            gaps[name] = int(exempt[missing[name]].sum())
    return rows, gaps


def _groups(
    instructions: Instructions, parsed: ParsedColumns, missing_rows: list[Positions]
) -> dict[tuple[str, str], Counts]:
    groups = {}
    for name in instructions.groupings:
        if name in parsed:
            for group, counts in count_by_group(name, parsed[name], missing_rows).items():
                groups[name, group] = counts
    return groups


def _watched(
    instructions: Instructions, block: Block, layout: ColumnPositions, strata: RowStrata
) -> dict[str, ColumnProfile]:
    profiles = {}
    for position in layout.undeclared:
        if column := instructions.watched.get(layout.header[position]):
            parsed = parse(block.columns[position], column, instructions.schema.missing)
            profiles[layout.title(position)] = ColumnProfile.of(parsed, strata)
    return profiles


def _identifier_clues(schema: TableSchema, block: Block, layout: ColumnPositions) -> dict[str, Counter[str]]:
    """From the columns whose cells no type constrains."""
    free_text = [position for name, position in layout.columns.items() if schema.columns[name].type == "text"]
    clues = {}
    for position in (*layout.undeclared, *free_text, layout.id, layout.patient):
        if position is not None:
            clues[layout.title(position)] = content_clues(block.columns[position])
    return clues


def _checked_rows(
    job: Job, block: Block, parsed: dict[str, ParsedColumn], failures: Failures, strays: dict[str, Positions]
) -> CheckedRows:
    def texts(position: int | None) -> pd.Series | None:
        return None if position is None else id_series(block.columns[position], job.instructions.request)

    out_of_range = [(name, rows) for (code, name), rows in failures.items() if code == FindingCode.IMPLAUSIBLE]
    flags: dict[str, Mask] = {}
    for name, rows in (*out_of_range, *strays.items()):
        if len(rows):
            flags.setdefault(name, np.zeros(len(block.rows), bool))[rows] = True
    implausible = pd.DataFrame(flags, index=pd.RangeIndex(len(block.rows)))
    return CheckedRows(typed_frame(parsed), implausible, texts(job.layout.id), texts(job.layout.patient))
