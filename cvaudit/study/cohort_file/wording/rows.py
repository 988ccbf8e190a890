"""Which rows of a table are meant, in words."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from cvaudit.evidence.words import listed, noun_for
from cvaudit.study.cohort_file.codes import PlacedList
from cvaudit.study.cohort_file.definition import DefinedTable, Selection
from cvaudit.study.cohort_file.tables import Where

# A longer list would fill a page. The trail keeps the cohort file, which has them all.
MOST_CODES_LISTED = 60

_AT_A_LIMIT = {"half": "taken at half of it", "missing": "taken as missing"}


def rows_words(rows: Selection, noun: str = "records") -> str:
    """Such as "records in the labs table with code CREA, in the same stay"."""
    conditions = []
    if rows.codes:
        conditions.append(f"with {_lists_words(rows.codes)}")
    if rows.excepted:
        conditions.append(f"but not with {_lists_words(rows.excepted)}")
    if rows.where:
        conditions.append(f"in which {_where_words(rows.where)}")
    if rows.same_stay:
        conditions.append("in the same stay")
    return f"{noun} in the {rows.table} table {', '.join(conditions)}".rstrip()


def table_sentences(table: DefinedTable) -> Iterator[str]:
    """What holds for every column that is made from the table."""
    settings = table.settings
    if settings.where:
        yield f"Only records of the {table.name} table in which {_where_words(settings.where)} were used."
    if settings.missing:
        yield f"In the {table.name} table, {listed(settings.missing, 'or')} was read as missing."
    if settings.partial_dates:
        yield f"In the {table.name} table, a year or month with no day was taken as its {settings.partial_dates} day."
    if settings.censored in _AT_A_LIMIT:
        yield f"In the {table.name} table, a value reported as a limit was {_AT_A_LIMIT[settings.censored]}."
    if lent := table.borrowed.get("time"):
        moment = {"time": "start", "end": "end", "known": "recording"}[lent.role]
        yield f"Records in the {table.name} table were dated by the {moment} of their stay in the {lent.table} table."
    if settings.elapsed_in:
        yield f"Times in the {table.name} table were read as {settings.elapsed_in} since the index."
    if table.has("known"):
        yield f"Predictors used records in the {table.name} table only if they were known by the moment of prediction."
    if table.shows_corrections:
        later = "a record, even with no value," if settings.corrections == "rows" else "a result"
        shared = "sample, code and time" if settings.sample else "code and time of day"
        yield f"In the {table.name} table, {later} replaced any with the same {shared} that was known before it."
    if table.layout.undated_rows_are_static:
        yield f"Undated records in the {table.name} table were taken as lasting facts, within every predictor's window."


def _lists_words(lists: Sequence[PlacedList]) -> str:
    parts = []
    for placed in lists:
        written = placed.codes
        if written.codes:
            parts.append(_codes_words(written.codes))
        parts += [f"{_codes_words(codes)} in system {system}" for system, codes in written.systems.items()]
        if written.file:
            parts.append(f"a code listed in {PurePath(written.file).name}")
        if written.descendants:
            parts.append(f"the concept {listed(written.descendants, 'or')}, or any beneath it")
    return ", or ".join(parts)


def _codes_words(codes: Sequence[str]) -> str:
    shown = list(codes[:MOST_CODES_LISTED])
    if len(codes) > MOST_CODES_LISTED:
        shown.append("the others that the cohort file lists")
    return f"{noun_for(len(codes), 'code')} {listed(shown, 'or')}"


def _where_words(where: Where) -> str:
    clauses = []
    for column, values in where.items():
        choices = listed((f"“{value}”" if value else "blank" for value in values), "or")
        clauses.append(f"{column} was {choices}")
    return " and ".join(clauses)
