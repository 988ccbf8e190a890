"""Runs Great Expectations: a site's own suites on any extract, and the compiled schema inside a database.

Its results and errors can quote cells, so only successes and counts are taken from them.
"""

import hashlib
import json
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cvaudit import progress
from cvaudit.errors import CvauditError
from cvaudit.evidence.gate import Finding
from cvaudit.evidence.numbers import counted
from cvaudit.extract.conventions import declared
from cvaudit.extract.database import address, connected
from cvaudit.extract.header import Request
from cvaudit.extract.sources import DatabaseTable, Extract, Source
from cvaudit.extract.values import State, parse
from cvaudit.extract.whole import read_whole
from cvaudit.gate.expectations import compile_suite, gx, new_context
from cvaudit.gate.findings import Observed, Severity, finding
from cvaudit.study.schema import Column
from cvaudit.study.yaml_file import YamlFile

_COUNTS_ONLY = {"result_format": "BASIC", "partial_unexpected_count": 0}
_SEVERITIES: dict[str, Severity] = {"critical": "block", "warning": "warn", "info": "note"}


def run_suites(
    source: Source, extract: Extract, request: Request, seen: Observed, folder: Path
) -> tuple[list[Finding], list[str]]:
    """Findings, and sentences on what ran. Suites' paths are relative to `folder`."""
    findings, notes = list[Finding](), list[str]()
    if not seen.tally.rows:
        return findings, notes
    with _silenced(), progress.task("Running Great Expectations"):
        own = _database_suite(source, seen) if isinstance(source, DatabaseTable) else None
        context = new_context()
        suites = {written: _read_suite(folder / written) for written in seen.schema.suites}
        if isinstance(source, DatabaseTable):
            with _table_batch(context, source) as batch:
                results = {written: validate(batch, suite) for written, (suite, _) in suites.items()}
                inside = validate(batch, own)
            findings += _disagreements(inside, seen)
            notes.append(f"{counted(len(inside), 'expectation')} compiled from the schema ran inside the database.")
        else:
            batch = frame_batch(context, _frame(extract, request, seen))
            results = {written: validate(batch, suite) for written, (suite, _) in suites.items()}
    for written, (_, digest) in suites.items():
        name = Path(written).name
        findings += _failures(name, digest, results[written])
        notes.append(f"The site's suite {name} (SHA-256 {digest}) ran {counted(len(results[written]), 'expectation')}.")
    return findings, notes


@contextmanager
def _silenced() -> Iterator[None]:
    logger = logging.getLogger("great_expectations")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def validate(batch: Any, suite: Any) -> list[Any]:
    return list(batch.validate(suite, result_format=_COUNTS_ONLY).results)


def frame_batch(context: Any, frame: pd.DataFrame) -> Any:
    asset = context.data_sources.add_pandas("extract").add_dataframe_asset("extract")
    return asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})


def _frame(extract: Extract, request: Request, seen: Observed) -> pd.DataFrame:
    """Under the file's own headers: numbers and dates as the gate read them, and other cells as written."""
    whole, conventions = read_whole(extract, request), declared(request) | seen.survey.conventions.changes
    names = {position: name for name, position in seen.layout.columns.items()}
    frame = {}
    for position, (header, cells) in enumerate(zip(whole.header, whole.columns, strict=True)):
        name = names.get(position, "")
        column = request.columns.get(name)
        if column is None or not (column.is_numeric or column.type == "date"):
            numeric = not (parse(cells, Column(type="number"), request.missing).states == State.UNREADABLE).any()
            is_id = position in (seen.layout.id, seen.layout.patient)
            column = Column(type="number" if numeric and not is_id else "text")
        frame[header] = parse(cells, column, request.missing, conventions.get(name)).typed()
    return pd.DataFrame(frame)


@contextmanager
def _table_batch(context: Any, source: DatabaseTable) -> Iterator[Any]:
    url = address(source.url)
    schema, _, table = source.table.rpartition(".")
    bare = url._replace(password=None).render_as_string()
    settings = {"kwargs": {"connect_args": {"password": url.password}}} if url.password else {}
    add = context.data_sources.add_sqlite if url.get_backend_name() == "sqlite" else context.data_sources.add_sql
    try:
        database = add("extract", connection_string=bare, create_temp_table=False, **settings)
        quoted = [database.get_engine().dialect.identifier_preparer.quote(part) for part in (schema, table) if part]
        asset = database.add_query_asset("extract", query=f"SELECT * FROM {'.'.join(quoted)}")
        batch = asset.add_batch_definition_whole_table("all").get_batch()
    except Exception:  # its errors have no common root, and can hold the URL
        remedy = "Check your rights to the table, and that Great Expectations supports this database."
        raise CvauditError(f"Table {source.table}", "Great Expectations cannot open it.", remedy) from None
    try:
        yield batch
    finally:
        database.get_engine().dispose()
        database.get_execution_engine().close()


def _database_suite(source: DatabaseTable, seen: Observed) -> Any:
    """For the columns whose SQL type lets the database compare them as the gate does."""
    layout, stored = seen.layout, {}
    with connected(source.url, source.table) as (_, table):
        kinds = [_python_type(column.type) for column in table.columns]
    for name, position in layout.columns.items():
        census = seen.tally.columns[name]
        # SQLite lets text into a numeric column, and sorts it above every number.
        spoilt = census.column.is_numeric and (census.clues["text"] or census.count(State.UNREADABLE))
        stored[name] = layout.header[position], object if spoilt else kinds[position]
    if seen.schema.id and layout.id is not None and not layout.events:
        stored.setdefault(seen.schema.id, (layout.header[layout.id], object))
    return compile_suite(seen.schema, "schema", stored)


def _python_type(sql_type: Any) -> type:
    try:
        return float if sql_type.python_type in (int, float, Decimal) else sql_type.python_type
    except NotImplementedError:
        return object


def _disagreements(results: list[Any], seen: Observed) -> Iterator[Finding]:
    """The gate also takes codes and loose spellings into account, so only some counts must be equal."""
    for result in results:
        code, name = (result.expectation_config.meta[key] for key in ("code", "column"))
        rows = result.result.get("unexpected_count")
        if rows is None:
            yield finding(
                "database-check",
                "note",
                f"The database could not run the {code} check of {name}",
                column=name,
                subject=f"{code}:{name}",
            )
            continue
        if code == "implausible":
            agree = rows == seen.breaches[name].rows
        elif code == "unreadable":
            agree = rows >= (seen.quality[name].unreadable or 0)
        else:
            own = {
                "repeated-id": seen.survey.ids.rows + seen.tally.blank_ids["id"],
                "blank-id": seen.tally.blank_ids["id"],
            }
            agree = rows <= (own[code] if code in own else seen.quality[name].missing or 0)
        if not agree:
            yield finding(
                "database-check",
                "warn",
                f"The database's own count for the {code} check of {name} differs from the gate's",
                f"it found {counted(rows, 'row')}",
                "The table may have changed during the check; check a snapshot.",
                column=name,
                subject=f"{code}:{name}",
            )


def _read_suite(path: Path) -> tuple[Any, str]:
    content = YamlFile.read(path).content
    try:
        written = json.loads(content)
        conditions = [each["kwargs"].get("row_condition") for each in written["expectations"]]
        # pandas would evaluate such a condition as Python.
        as_code = any('"pass_through' in json.dumps(condition) for condition in conditions) or any(
            isinstance(each["kwargs"].get("row_condition"), str)
            and each["kwargs"].get("condition_parser") in ("pandas", "spark", None)
            for each in written["expectations"]
        )
        if not as_code:
            suite = gx.ExpectationSuite(
                name=written["name"],
                expectations=written["expectations"],
                suite_parameters=written.get("suite_parameters"),
            )
            if len(suite.expectations) == len(conditions):
                return suite, hashlib.sha256(content).hexdigest()
    except Exception:  # its errors have no common root
        as_code = False
    if as_code:
        remedy = "Write the condition with Great Expectations' Column class, which is not evaluated."
        raise CvauditError(str(path), "A row condition is written as code.", remedy)
    remedy = "Save it from Great Expectations 1.x as JSON, with built-in expectations only."
    raise CvauditError(str(path), "This is not a suite that can be loaded.", remedy)


def _failures(suite: str, digest: str, results: list[Any]) -> Iterator[Finding]:
    described = sorted(
        results,
        key=lambda result: (result.expectation_config.type, str(result.expectation_config.kwargs.get("column"))),
    )
    for number, result in enumerate(described, 1):
        if result.success:
            continue
        config, rows = result.expectation_config, result.result.get("unexpected_count")
        column = config.kwargs.get("column") or config.kwargs.get("column_A")
        verb = "could not run" if _raised(result.exception_info) else "is not met"
        yield finding(
            "site-suite",
            _SEVERITIES[config.severity.value],
            f"{config.type}{f' for {column}' if column else ''}, in the suite {suite}, {verb}",
            counted(int(rows), "row") if rows and np.isfinite(rows) else "",
            "Run the suite in Great Expectations for details.",
            column=column,
            subject=f"{digest[:8]}-{number}",  # so that a waiver lapses when the suite changes
            count=int(rows) if rows else None,
            if_waived="No cell or row was changed.",
        )


def _raised(information: Any) -> bool:
    return bool(information) and information.get("raised_exception", True)
