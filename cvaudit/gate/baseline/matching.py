"""A further pass over an extract, which tells its added rows from those that the baseline had, and compares those."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from cvaudit import progress
from cvaudit.arrays import Indices, Mask
from cvaudit.extract.cells import Block
from cvaudit.extract.fingerprints import Keys, among
from cvaudit.extract.non_data_rows import without_non_data_rows
from cvaudit.extract.parsing.values import identities
from cvaudit.extract.rows import parse_block
from cvaudit.extract.sources import Extract
from cvaudit.gate.baseline.cell_changes import CellChanges, compare_cells, is_comparable
from cvaudit.gate.profile.ids import id_keys
from cvaudit.gate.profile.piece import Job, examine_piece
from cvaudit.gate.profile.repeats import STRATUM_BITS
from cvaudit.gate.profile.scan import Origin, Scan, jobs
from cvaudit.gate.profile.stored_cells import StoredCells, with_patient
from cvaudit.gate.profile.table import TableProfile
from cvaudit.gate.queries import BlockQueries, query_list
from cvaudit.study.spelling import name_key
from cvaudit.workers import Workers


@dataclass(frozen=True, repr=False)
class Matched:
    added: TableProfile  # of the rows whose id the baseline lacks
    changes: dict[str, CellChanges]  # by column; empty if the baseline kept no cells
    queries: int = 0  # lines added to the query list


@dataclass(frozen=True, repr=False)
class _PieceMatch:
    added: TableProfile
    changes: dict[str, CellChanges]
    queries: pa.Table
    records: int


@dataclass(frozen=True, repr=False)
class _Earlier:
    ids: Keys  # sorted, with every stratum bit set
    cells: StoredCells | None

    def match(self, job: Job) -> _PieceMatch:
        layout, instructions = job.layout, job.instructions
        block = without_non_data_rows(job.place, job.piece.read(), layout, instructions.request)
        block = replace(block, non_data_rows={})  # the first pass has queried those
        queries = BlockQueries(block, None if layout.id is None else block.columns[layout.id])
        if not len(block.rows) or layout.id is None:
            return _PieceMatch(TableProfile(), {}, queries.table(), block.records)

        ids = block.columns[layout.id]
        texts = identities(ids, instructions.schema.missing)
        events = [block.columns[position] for position in layout.events]
        keys = id_keys(texts, ids, events) | STRATUM_BITS
        has_id = texts.is_valid().to_numpy(zero_copy_only=False).take(ids.codes)
        is_known = among(keys, self.ids)

        added = _only(block, has_id & ~is_known)
        profile = examine_piece(replace(job, piece=added)).profile if len(added.rows) else TableProfile()
        changes = self._changes(job, block, keys, has_id & is_known, queries)
        return _PieceMatch(profile, changes, queries.table(), block.records)

    def _changes(
        self, job: Job, block: Block, keys: Keys, is_known: Mask, queries: BlockQueries
    ) -> dict[str, CellChanges]:
        cells, instructions = self.cells, job.instructions
        if cells is None or not is_known.any():
            return {}
        rows, stored_rows = _pairs(keys, is_known & ~among(keys, instructions.repeated_ids), self.ids)
        stored_names = {name_key(name): name for name in cells.meanings}
        changes = {}
        declared = parse_block(block, job.layout, instructions.request, instructions.conventions)
        for name, parsed in with_patient(declared, block, job.layout, instructions.schema).items():
            stored = stored_names.get(name_key(name))
            if stored is not None and is_comparable(cells.meanings[stored], parsed.column):
                then = cells.meanings[stored]
                changes[name] = compare_cells(name, parsed, rows, cells.columns[stored], then, stored_rows, queries)
        return changes


def _only(block: Block, kept: Mask) -> Block:
    return block.without(np.flatnonzero(~kept))


def _pairs(keys: Keys, candidates: Mask, earlier: Keys) -> tuple[Indices, Indices]:
    """Rows of the piece, and the baseline's row for each. An id that the baseline repeats has no single partner."""
    rows = np.flatnonzero(candidates)
    first = earlier.searchsorted(keys[rows])
    following = np.minimum(first + 1, len(earlier) - 1)
    is_single = (following == first) | (earlier[following] != earlier[first])
    return rows[is_single], first[is_single]


def match_extract(
    extract: Extract, scan: Scan, ids: Keys, cells: StoredCells | None, queries: Path, workers: Workers
) -> Matched:
    """`ids` are the baseline's sorted keys. Changed cells are added to the query list at `queries`."""
    earlier = _Earlier((ids if cells is None else cells.keys) | STRATUM_BITS, cells)
    added = TableProfile()
    changes: dict[str, CellChanges] = {}
    next_rows = {table.name: table.first_row for table in extract.tables}
    # Never on a cluster, to which the whole baseline would travel with every piece.
    results: Iterator[tuple[Origin, _PieceMatch]] = Workers(workers.jobs).stream(
        earlier.match, jobs(extract, replace(scan.instructions, keep_rows=False, keep_cells=False))
    )
    with (
        query_list(queries, partitioned=extract.folder is not None, append=True) as lines,
        progress.task("Comparing with the baseline", len(extract.tables)) as advance,
    ):
        for origin, result in results:
            added += result.added
            for name, found in result.changes.items():
                changes[name] = changes.get(name, CellChanges()) + found
            lines.write(result.queries, origin.table, next_rows[origin.table])
            next_rows[origin.table] += result.records
            advance(origin.share)
    return Matched(added, changes, lines.lines)
