"""The gate: from a source and a schema to findings, a verdict, a query list and, on passing, typed rows."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from cvaudit.evidence.gate import CensoringSign, Finding, Gate, Waiver
from cvaudit.evidence.stated import numbers_in
from cvaudit.extract.conventions import declared
from cvaudit.extract.header import ReadRequest, locate_columns
from cvaudit.extract.sources import DatabaseTable, Extract, Source, open_extract
from cvaudit.gate import quality
from cvaudit.gate.baseline.comparison import Compared, compare
from cvaudit.gate.baseline.stored import CELLS, ID_KEYS, PATIENT_KEYS, Baseline
from cvaudit.gate.checked_rows import CheckedRows
from cvaudit.gate.checks import run_checks
from cvaudit.gate.findings import Observations, after_waivers, given_for, verdict_of
from cvaudit.gate.grouped_missingness import missing_by_group
from cvaudit.gate.heuristics.censoring_signs import censoring_signs, columns_to_watch
from cvaudit.gate.heuristics.doubts import find_doubts
from cvaudit.gate.heuristics.follow_up_plan import follow_up_plan
from cvaudit.gate.profile.groups import groupings
from cvaudit.gate.profile.instructions import Instructions, read_request
from cvaudit.gate.profile.scan import RowFiles, scan_extract
from cvaudit.gate.queries import QUERIES
from cvaudit.gate.reading_notes import reading_notes
from cvaudit.outcomes.kinds import outcome_of
from cvaudit.study.roles import Roles
from cvaudit.study.table_schema import TableSchema
from cvaudit.study.yaml_file import YamlFile
from cvaudit.workers import Workers


@dataclass(frozen=True, repr=False)
class GateResult:
    evidence: Gate
    rows: CheckedRows | None  # only when rows were asked for and the verdict is not "block"


def check_extract(
    source: Source,
    schema: TableSchema,
    roles: Roles = Roles(),  # noqa: B008 - immutable
    *,
    schema_file: YamlFile,
    restricted: Path,
    name: str | None = None,
    waivers: Sequence[Waiver] = (),
    baseline: Path | None = None,
    keep_rows: bool = False,
    for_validation: bool = False,
    dispensable: Collection[str] = (),
    expected: Collection[str] = (),
    today: date | None = None,
    workers: Workers = Workers(),  # noqa: B008 - immutable
) -> GateResult:
    """Row-level files go into `restricted`, marked with `name` when this is a validation cohort's extract.

    `for_validation` says that no model will be fitted to the extract. No follow-up can end after `today`.
    `dispensable` are declared columns that it may lack. Its rows then lack them too.
    `expected` holds the ids of findings that are no fault in this extract, and are left out.
    """
    earlier = Baseline.read(baseline) if baseline else None
    request = read_request(schema)
    files = RowFiles(*(_marked(restricted / file, name) for file in (QUERIES, ID_KEYS, PATIENT_KEYS, CELLS)))
    keep_cells = schema.id is not None and name is None  # a validation cohort's extract is never a baseline
    today = today or date.today()
    with TemporaryDirectory(prefix="table-", dir=restricted) as scratch:
        extract = open_extract(source, replace(request, jobs=workers.jobs), Path(scratch))
        with _hashing(extract) as digest:
            seen = _observe(extract, request, schema, roles, files, keep_rows, keep_cells, today, workers)
        sha256 = digest.result()

        findings = run_checks(replace(seen, for_validation=for_validation, dispensable=dispensable))
        suite_findings, suite_notes = _run_any_suites(source, request, seen, schema_file.path.parent)
        findings = [found for found in findings if found.id not in expected] + suite_findings
        compared = compare(earlier, extract, seen, findings, files, workers) if earlier else None
        if compared:
            findings += compared.findings
    extract.refuse_change()

    settled = after_waivers(findings, given_for(waivers, sha256, schema_file.sha256))
    notes = reading_notes(extract, seen) + suite_notes
    evidence = _evidence(seen, settled, notes, compared, sha256, schema_file.sha256)
    if not keep_rows or evidence.verdict == "block":
        return GateResult(evidence, None)
    ids_repeat = bool(seen.scan.ids.rows or seen.scan.patients.rows)
    return GateResult(evidence, CheckedRows.of_pieces(seen.scan.pieces, ids_repeat))


def _run_any_suites(
    source: Source, request: ReadRequest, seen: Observations, folder: Path
) -> tuple[list[Finding], list[str]]:
    """Great Expectations is slow to import, so it is loaded only if there is something for it to run."""
    database = source if isinstance(source, DatabaseTable) and source.runs_expectations else None
    if not (seen.schema.suites or database):
        return [], []
    from cvaudit.gate.expectations.suites import run_suites

    return run_suites(database, seen.extract, request, seen, folder)


def _evidence(
    seen: Observations,
    settled: tuple[Finding, ...],
    notes: list[str],
    compared: Compared | None,
    sha256: str,
    schema_sha256: str,
) -> Gate:
    return Gate(
        verdict=verdict_of(settled),
        rows=seen.profile.rows,
        source=seen.extract.name,
        sha256=sha256,
        schema_sha256=schema_sha256,
        reading=tuple(notes),
        stated_in_reading=numbers_in(*notes),
        **(seen.outcome.gate_fields if seen.outcome else {}),
        outcome_counts=quality.outcome_counts(seen.outcome, seen.profile),
        patients=seen.scan.patients.distinct or None,
        findings=settled,
        censoring_signs=_censoring_signs(seen),
        columns=seen.quality,
        undeclared=_undeclared_headers(seen),
        rules=seen.schema.rules,
        periods=quality.periods(seen.profile),
        missing_by_group=tuple(seen.groups.values()),
        missing_patterns=quality.missing_patterns(seen.schema, seen.profile),
        baseline=compared.evidence if compared else None,
        queries=seen.scan.queries + (compared.queries if compared else 0),
    )


def _observe(
    extract: Extract,
    request: ReadRequest,
    schema: TableSchema,
    roles: Roles,
    files: RowFiles,
    keep_rows: bool,
    keep_cells: bool,
    today: date,
    workers: Workers,
) -> Observations:
    from cvaudit.gate.verdicts import Verdicts  # pandera is slow to load, and by now another core is hashing

    outcome = outcome_of(roles)
    layout = locate_columns(extract.tables[0].header, request)
    is_watchful = layout.recognised and not roles.follow_up
    instructions = Instructions(
        schema=schema,
        request=request,
        verdicts=Verdicts(schema),
        outcome=outcome,
        groupings=groupings(schema, roles),
        follow_up=follow_up_plan(schema, roles, outcome, today),
        watched=columns_to_watch(extract, layout, outcome) if outcome and is_watchful else {},
        keep_rows=keep_rows,
        keep_cells=keep_cells,
        conventions=declared(request),
    )
    scan = scan_extract(extract, instructions, files, workers, find_doubts)
    return Observations(
        schema=schema,
        roles=roles,
        outcome=outcome,
        extract=extract,
        layout=layout,
        scan=scan,
        quality=quality.column_quality(schema, outcome, scan.profile, scan.patients.rows_alike),
        groups=missing_by_group(schema, instructions.groupings, scan.profile, scan.patients.rows_alike),
    )


@contextmanager
def _hashing(extract: Extract) -> Iterator[Future[str]]:
    """Hashes the extract alongside the checks, and gives up if they fail or are interrupted."""
    stop = Event()
    with ThreadPoolExecutor(1) as aside:
        digest = aside.submit(extract.sha256, stop)
        try:
            yield digest
            wait([digest])
        finally:
            stop.set()


def _marked(path: Path, name: str | None) -> Path:
    return path.with_stem(f"{path.stem}-{name}") if name else path


def _censoring_signs(seen: Observations) -> tuple[CensoringSign, ...]:
    if seen.outcome is None or seen.roles.follow_up:
        return ()
    return censoring_signs(seen.profile.watched | seen.profile.columns, seen.outcome)


def _undeclared_headers(seen: Observations) -> tuple[str, ...]:
    """None are given from a header that was not recognised, since it may be a patient's row."""
    if not seen.layout.recognised:
        return ()
    return tuple(seen.layout.title(position) for position in seen.layout.undeclared)
