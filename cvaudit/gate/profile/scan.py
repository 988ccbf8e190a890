"""Passes over a whole extract, piece by piece, here or on a cluster, and adds up what each piece held."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np

from cvaudit import progress
from cvaudit.extract.conventions import Conventions, settle
from cvaudit.extract.fingerprints import NO_KEYS
from cvaudit.extract.header import locate_columns
from cvaudit.extract.sources import Extract
from cvaudit.gate.checked_rows import CheckedRows
from cvaudit.gate.profile import stored_cells
from cvaudit.gate.profile.doubts import Doubts
from cvaudit.gate.profile.instructions import Instructions
from cvaudit.gate.profile.piece import Job, examine_piece
from cvaudit.gate.profile.repeats import KeyStore, Repeats
from cvaudit.gate.profile.table import TableProfile
from cvaudit.gate.queries import query_list
from cvaudit.workers import Workers

CHANCE_DUPLICATES = 0.02  # identical rows are worth a query only when chance would give fewer pairs than this


class RowFiles(NamedTuple):
    """Where a scan writes what it finds about single rows."""

    queries: Path
    id_keys: Path
    patient_keys: Path
    cells: Path


@dataclass(frozen=True, repr=False)
class Scan:
    instructions: Instructions  # as the last pass had them
    profile: TableProfile
    ids: Repeats
    patients: Repeats
    duplicates: Repeats
    queries: int
    pieces: list[CheckedRows]  # empty unless rows are kept
    conventions: Conventions = field(default_factory=Conventions)
    doubts: Doubts = field(default_factory=Doubts)


class Origin(NamedTuple):
    table: str
    share: float  # of that table


def scan_extract(
    extract: Extract,
    instructions: Instructions,
    files: RowFiles,
    workers: Workers,
    find_doubts: Callable[[Scan], Doubts],
) -> Scan:
    """One pass, and another only if it finds rows to list or settles a convention against its guess."""
    scan = _one_pass(extract, instructions, files, workers, "Checking")
    clues = {name: profile.clues for name, profile in scan.profile.columns.items()}
    conventions = settle(clues, instructions.request, extract)
    if conventions.changes:
        # Values are doubted only once they have been read rightly.
        informed = replace(_listing_repeats(scan), conventions=instructions.conventions | conventions.changes)
        del scan  # so that two copies of the rows are never held
        scan = _one_pass(extract, informed, files, workers, "Checking again")

    doubts = find_doubts(scan)
    if doubts or not _has_listed_repeats(scan):
        informed = replace(_listing_repeats(scan), doubts=doubts)
        del scan
        scan = _one_pass(extract, informed, files, workers, "Listing queries")
    return replace(scan, conventions=conventions, doubts=doubts)


def _listing_repeats(scan: Scan) -> Instructions:
    """For a further pass, which lists the ids and rows that this one found repeated."""
    return replace(scan.instructions, repeated_ids=scan.ids.keys, duplicate_rows=scan.duplicates.keys)


def _has_listed_repeats(scan: Scan) -> bool:
    """A row's key changes with its decimal marks, so a second pass may have been told the wrong ones."""
    told = scan.instructions
    knew_ids = np.array_equal(told.repeated_ids, scan.ids.keys)
    return knew_ids and np.array_equal(told.duplicate_rows, scan.duplicates.keys)


def _one_pass(extract: Extract, instructions: Instructions, files: RowFiles, workers: Workers, title: str) -> Scan:
    with ExitStack() as stack:

        def key_store() -> KeyStore:
            # Beside the query list, since fingerprints of ids are as restricted as it is.
            return KeyStore(stack.enter_context(TemporaryFile(dir=files.queries.parent)))

        queries = stack.enter_context(query_list(files.queries, partitioned=extract.folder is not None))
        advance = stack.enter_context(progress.task(title, len(extract.tables)))
        id_keys = key_store()
        patient_keys = key_store()
        row_keys = key_store()
        profile = TableProfile()
        pieces = []
        has_patients = False
        next_rows = {table.name: table.first_row for table in extract.tables}
        cells = stack.enter_context(_cells_file(files.cells, extract, instructions))

        for origin, result in workers.stream(examine_piece, jobs(extract, instructions)):
            profile += result.profile
            queries.write(result.queries, origin.table, next_rows[origin.table])
            next_rows[origin.table] += result.records
            id_keys.add(result.id_keys)
            patient_keys.add(result.patient_keys)
            has_patients |= len(result.patient_keys) > 0
            row_keys.add(result.row_keys)
            if result.rows is not None:
                pieces.append(result.rows)
            if cells and result.cells:
                stored_cells.write_piece(cells, result.cells)
            advance(origin.share)

        duplicates = stack.enter_context(ThreadPoolExecutor(1)).submit(_duplicates, row_keys, profile)
        stored_ids = stack.enter_context(files.id_keys.open("wb")) if instructions.schema.id else None
        ids = id_keys.repeats(instructions.verdicts.is_repeated_id, copy_to=stored_ids)
        keeps_patients = instructions.keep_rows and has_patients
        stored_patients = stack.enter_context(files.patient_keys.open("wb")) if keeps_patients else None
        patients = patient_keys.repeats(copy_to=stored_patients)
        return Scan(instructions, profile, ids, patients, duplicates.result(), queries.lines, pieces)


@contextmanager
def _cells_file(path: Path, extract: Extract, instructions: Instructions) -> Iterator[IO[bytes] | None]:
    if not instructions.keep_cells:
        yield None
        return
    schema = instructions.schema
    layout = locate_columns(extract.tables[0].header, instructions.request)
    declared = {name: schema.columns[name] for name in layout.columns}
    with path.open("wb") as file:
        stored_cells.write_header(file, declared | stored_cells.undeclared_patient(schema, layout))
        yield file


def _duplicates(row_keys: KeyStore, profile: TableProfile) -> Repeats:
    pairs_of_rows = profile.rows**2 / 2
    if profile.coincidence.chance * pairs_of_rows > CHANCE_DUPLICATES:
        return Repeats(NO_KEYS, rows=0, distinct=profile.rows)
    return row_keys.repeats()


def jobs(extract: Extract, instructions: Instructions) -> Iterator[tuple[Origin, Job]]:
    for table in extract.tables:
        layout = locate_columns(table.header, instructions.request)
        for piece, share in table.pieces():
            yield Origin(table.name, share), Job(table.name, piece, layout, instructions)
