"""The doubtful values of a long table's tests, of the columns that a wide table gives the cohort, and of ages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from cvaudit.arrays import Mask
from cvaudit.assembly.checks.cells import is_invalid
from cvaudit.assembly.checks.doubtful_rows import Judge, rows_with
from cvaudit.assembly.checks.doubts import DOUBTS, FEWEST_VALUES, is_capped
from cvaudit.assembly.checks.duration_names import duration_kind
from cvaudit.assembly.checks.inspection import CODES_NAMED, Inspection
from cvaudit.assembly.checks.measured import Numbers, spread_over
from cvaudit.assembly.checks.measurement_names import name_in_library
from cvaudit.assembly.episodes import Episodes
from cvaudit.assembly.tables.fields import Field, Kind, value_fields
from cvaudit.assembly.tables.keys import frame_keys, row_keys
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence import stated
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import Finding
from cvaudit.evidence.words import listed
from cvaudit.gate.findings import finding
from cvaudit.gate.profile.column import ValueCounts
from cvaudit.study.cohort_file.columns import Verb
from cvaudit.study.cohort_file.definition import Variable
from cvaudit.study.library import recognise
from cvaudit.study.spelling import words

# Spread over the table, to learn each range from. Every row is then held to that range.
PIECES_STUDIED = 4
WIDE_PIECES_STUDIED = 32  # one column is quickly counted, and each of its files may have its own code for "not known"

OLDEST_AGE = 122  # years; the longest life on record

_DECIDES_VALUES = {"codes", "except_", "where", "unit", "convert", "valid"}
_NAMES_CATEGORY = re.compile(r"\b(id|code|zip|postcode|site|centre|center|hospital|ward|type)$")


def doubtful_values(seen: Inspection) -> Iterator[Finding]:
    """They warn only if a column takes them in with no `valid` to stop them."""
    value = seen.value
    if not (value and seen.table.defined.settings.code):
        return
    unguarded = seen.read_by([variable for variable in seen.measuring if not variable.settings.valid])
    judge = Judge.learned_from(spread_over(seen.table.pieces, PIECES_STUDIED), Numbers(value), DOUBTS)
    flagged = list(seen.in_pieces(judge.flagged))
    for code, doubt in DOUBTS.items():
        if tally := unguarded.query_rows(rows_with(code, seen.pieces(), flagged), value, doubt.problem):
            summary = f"{seen.name} has {doubt.what}"
            detail = seen.with_codes(tally, doubt.what)
            remedy = doubt.remedy if tally.read else ""
            yield finding(code, tally.severity, summary, detail, remedy, subject=seen.name, count=tally.rows)


def doubtful_columns(seen: Inspection) -> Iterator[Finding]:
    """Columns that take the same values, as the lowest and the highest pulse do, are judged once."""
    readers: dict[tuple[str, str], list[Variable]] = defaultdict(list)
    fields = {}
    for variable in seen.variables:
        for field in seen.wide_fields(variable):
            fields[field.name] = field
            readers[field.name, variable.settings.model_dump_json(include=_DECIDES_VALUES)].append(variable)
    for (name, _), variables in readers.items():
        yield from _doubtful_column(seen, fields[name], variables)


def _doubtful_column(whole: Inspection, field: Field, variables: list[Variable]) -> Iterator[Finding]:
    """In the rows that they choose, whatever their time. Other rows may hold something else in this column."""
    first = variables[0]
    seen = whole.read_by([first])
    (choose,) = seen.choosers

    def taken_in(piece: PieceRows) -> PieceRows:
        rows = choose(piece)
        return rows.where(~is_invalid(rows, field, first.settings))

    settings = seen.table.defined.settings
    has_own_units = bool(settings.unit) and seen.value in (None, field.name)
    name = name_in_library(field.column, first)
    numbers = Numbers(field.name, code=name, unit=None if has_own_units else first.settings.unit or "")
    studied = [taken_in(rows) for rows in spread_over(seen.table.pieces, WIDE_PIECES_STUDIED)]
    judge = Judge.learned_from(studied, numbers, _doubts_of(field, first))
    if not any(judge.allowed.values()):
        return
    flagged = [judge.flagged(taken_in(rows)) for rows in seen.pieces()]
    names = listed(variable.name for variable in variables)
    for code in judge.allowed:
        doubt = DOUBTS[code]
        if tally := seen.query_rows(rows_with(code, seen.pieces(), flagged), field.name, doubt.problem):
            what = doubt.what.replace("their test", "the column")
            summary = f"'{field.column}' of {seen.name}, which gives {names}, has {what}"
            detail = tally.counted(f"{what}, for {first.name}")
            if code is FindingCode.LIKELY_CODE:
                detail += _such_as(seen, field, rows_with(code, seen.pieces(), flagged))
            yield finding(code, "warn", summary, detail, doubt.remedy, subject=first.name, count=tally.rows)


def _such_as(seen: Inspection, field: Field, doubted: Iterable[PieceRows]) -> str:
    """The codes to list as missing. One that few patients have is not named."""
    texts: Counter[str] = Counter()
    for rows in doubted:
        texts.update(rows.texts(field.name).to_pylist())
    commonest = sorted(texts, key=lambda text: (-texts[text], text))[:CODES_NAMED]
    named = [f"'{text}'" for text in commonest if seen.is_common(field.name, text)]
    return f", such as {listed(named)}" if named else ""


def _doubts_of(field: Field, variable: Variable) -> list[FindingCode]:
    """A category's numbers have no size. Times cluster, and a `valid` with both ends says what is possible."""
    doubts = [FindingCode.LIKELY_CODE]
    if _NAMES_CATEGORY.search(words(field.column)):
        return doubts
    if duration_kind(field.column) is None:
        doubts.append(FindingCode.MIXED_UNITS)
    valid = variable.settings.valid
    if valid is None or None in (valid.min, valid.max):
        doubts.append(FindingCode.IMPLAUSIBLE)
    return doubts


def impossible_ages(seen: Inspection, episodes: Episodes, ages: Mapping[str, pd.Series]) -> Iterator[Finding]:
    """A birth may be a stand-in such as 1900-01-01, or have been moved back to hide a great age."""
    for variable in seen.variables:
        if variable.name in ages and (is_too_old := (ages[variable.name] > OLDEST_AGE).to_numpy()).any():
            yield from _too_old(seen.read_by([variable]), variable, episodes.where(is_too_old))


def _too_old(seen: Inspection, variable: Variable, episodes: Episodes) -> Iterator[Finding]:
    patients = frame_keys(episodes.frame, ["patient"])

    def is_theirs(rows: PieceRows) -> Mask:
        return np.isin(row_keys(rows, ["patient"]), patients) & seen.is_read(rows)

    field = value_fields(variable, seen.table.defined)[0]
    seen.query(is_theirs, field.name, "gives an impossible age")
    yield finding(
        FindingCode.IMPLAUSIBLE,
        "warn",
        f"'{field.column}' of {seen.name} makes {variable.name} greater than anybody's age",
        stated.count(f"{variable.name}: impossible ages", len(episodes), "row") + " of the cohort",
        "Correct them, or list a stand-in under the table's 'missing'. Ask whether great ages were disguised.",
        subject=f"{seen.name}.{variable.name}",
        count=len(episodes),
    )


def capped_ages(seen: Inspection) -> Iterator[Finding]:
    """Where the ages have a column of their own."""
    for variable in seen.variables:
        header = variable.settings.was or variable.column
        is_age = variable.settings.was or (variable.verb is Verb.VALUE and recognise(header) == "age")
        field = Field(Kind.NUMBER, header or "")
        if is_age and field in value_fields(variable, seen.table.defined):
            yield from _capped_column(seen.read_by([variable]), field)
            return


def _capped_column(seen: Inspection, field: Field) -> Iterator[Finding]:
    """Each patient counts once, since one who is often admitted would make a pile alone."""
    frames = []
    for rows in seen.pieces():
        frames.append(pd.DataFrame({"patient": row_keys(rows, ["patient"]), "age": rows.values(field.name, "number")}))
    ages = ValueCounts(*np.unique(pd.concat(frames).dropna().drop_duplicates()["age"].to_numpy(), return_counts=True))
    if ages.rows < FEWEST_VALUES or not is_capped(ages):
        return
    doubt = DOUBTS[FindingCode.LIKELY_LIMIT]
    tally = seen.query(lambda rows: rows.values(field.name, "number") == ages.values[-1], field.name, doubt.problem)
    yield finding(
        FindingCode.LIKELY_LIMIT,
        tally.severity,
        f"{seen.name} has {doubt.what}",
        tally.detail(doubt.what),
        doubt.remedy,
        subject=f"{seen.name}.{field.column}",
        count=tally.rows,
    )
