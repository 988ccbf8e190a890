"""What two cohort files define differently, apart from where their tables lie and which dates they cover."""

from collections.abc import Collection, Iterator
from datetime import date

from cvaudit.study.cohort_file.columns import ValueType
from cvaudit.study.cohort_file.definition import Definition, Selection, Variable

# A table's keys that say where its rows are and how they are spelt, and not what they mean.
_OF_STORAGE = {"file", "url", "table", "patient", "stay", "dates", "stray_rows", "dictionary"}
# A column's keys that are not compared through its `Variable`, where defaults and named lists are filled in.
_OF_VALUES = {"unit", "convert", "valid", "born", "was", "in_"}


def differences(
    before: Definition, now: Definition, columns: Collection[str], types: dict[str, ValueType]
) -> Iterator[str]:
    """Each is named as a sentence would name it. `types` are those of the built columns of both."""
    if _index(before) != _index(now):
        yield "the index"
    if before.timeline.predict_at != now.timeline.predict_at:
        yield "the moment of prediction"
    criteria, deciding = _eligibility(before, types)
    if criteria != _eligibility(now, types)[0]:
        yield "eligibility"
    for name, variable in before.variables.items():
        if name in columns or name in deciding:
            later = now.variables.get(name)
            if later is None or _meaning(before, variable) != _meaning(now, later):
                yield f"'{name}'"


def _index(definition: Definition) -> object:
    return _rows(definition, definition.index), definition.timeline.at, definition.settings.index.pick


def _eligibility(definition: Definition, types: dict[str, ValueType]) -> tuple[set[str], set[str]]:
    """Its conditions, and their columns. One on dates alone sets the period, which is bound to differ."""
    criteria = set()
    columns: set[str] = set()
    for number in range(len(definition.settings.eligibility)):
        condition = definition.condition(number, types)
        if not all(definition.variables[name].type == "date" for name in condition.columns):
            criteria.add("".join(condition.text.split()))
            columns.update(condition.columns)
    return criteria, columns


def _meaning(definition: Definition, variable: Variable) -> object:
    own_ends = [end for end in variable.followed_until if not isinstance(end, date)]
    return (
        variable.verb,
        variable.settings.model_dump(include=_OF_VALUES),
        (variable.column, variable.window, variable.ties, variable.between),
        own_ends,
        _rows(definition, variable.rows) if variable.rows else None,
        [_rows(definition, rows) for rows in variable.competing.values()],
        # With no `earlier`, a build goes through only if there is nobody to exclude.
        [event.earlier == "keep" for event in variable.ending_events],
        [event.undated == "ignore" for event in variable.ending_events],  # likewise
    )


def _rows(definition: Definition, rows: Selection) -> object:
    table = definition.tables[rows.table].settings.model_dump(exclude=_OF_STORAGE)
    codes = [placed.codes for placed in rows.codes]
    excepted = [placed.codes for placed in rows.excepted]
    return rows.table, table, codes, excepted, rows.where, rows.by, rows.same_stay
