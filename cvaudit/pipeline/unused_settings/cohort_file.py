"""Settings of a cohort file that change nothing, each with the reason."""

from collections.abc import Iterable

from cvaudit.assembly.corrections import can_hold_corrections
from cvaudit.assembly.tables.stored import LoadedTable
from cvaudit.pipeline.unused_settings.schema import unused_file_settings
from cvaudit.study.cohort_file.columns import LOOKING_UP, Verb
from cvaudit.study.cohort_file.definition import Definition, Purpose, TimeOf
from cvaudit.study.cohort_file.tables import TIME_ROLES
from cvaudit.study.spelling import name_key


def unused_in_build(definition: Definition, tables: Iterable[LoadedTable]) -> dict[str, str]:
    unused = (
        _unused_tables(definition)
        | _unused_lists(definition)
        | _unused_partial_dates(definition)
        | _unused_columns(definition)
    )
    for table in tables:
        for key, why in unused_file_settings(table.defined.settings.file, table.sources).items():
            unused[f"tables.{table.defined.name}.file.{key}"] = why
        if table.defined.settings.corrections in ("values", "rows") and not can_hold_corrections(table):
            why = "with no 'sample' and no time of day of their own, no row is known to correct another"
            unused[f"tables.{table.defined.name}.corrections"] = why
    return unused | _defaults(definition)


def _unused_tables(definition: Definition) -> dict[str, str]:
    used = {selection.table for selection in definition.selections()}
    for table in definition.tables.values():
        used.update(time.table for time in table.borrowed.values())
    for outcome in definition.outcomes:
        used.update(end.table for end in outcome.followed_until if isinstance(end, TimeOf))
    return {f"tables.{name}": "no column is made from it" for name in definition.tables if name not in used}


def _unused_partial_dates(definition: Definition) -> dict[str, str]:
    with_dates = {each.rows.table for each in definition.variables.values() if each.rows and each.type == "date"}
    unused = {}
    for name, table in definition.tables.items():
        has_times = any(table.has(role) and role not in table.borrowed for role in TIME_ROLES)
        if table.settings.partial_dates and not has_times and name not in with_dates:
            why = "no time is read from it, and a birth always takes its first day"
            unused[f"tables.{name}.partial_dates"] = why
    return unused


def _unused_lists(definition: Definition) -> dict[str, str]:
    lists = []
    for selection in definition.selections():
        lists += [*selection.codes, *selection.excepted]
    used = {placed.path for placed in lists}
    unused = {f"codes.{name}": "nothing names it" for name in definition.settings.codes if ("codes", name) not in used}
    if definition.settings.concept_ancestor and not any(placed.codes.descendants for placed in lists):
        unused["concept_ancestor"] = "no list has 'descendants'"
    return unused


def _unused_columns(definition: Definition) -> dict[str, str]:
    conditions = name_key(" ".join(definition.settings.eligibility))
    unused = {}
    for name, variable in definition.variables.items():
        excludes = any(event.earlier == "exclude" for event in variable.ending_events)
        if not variable.is_written and name_key(name) not in conditions and not excludes:
            unused[".".join(map(str, variable.path))] = "it is not written out, and no condition reads it"
    return unused


def _defaults(definition: Definition) -> dict[str, str]:
    settings = definition.settings
    takes_window = False
    takes_ties = False
    for variable in definition.variables.values():
        can_take_window = variable.purpose is not Purpose.OUTCOME and variable.verb not in LOOKING_UP
        takes_window |= can_take_window and variable.window is not None and not variable.settings.window
        takes_ties |= variable.verb in (Verb.FIRST, Verb.LAST) and not variable.settings.ties
    unused = {}
    if settings.window and not takes_window:
        unused["window"] = "no column of dated rows lacks a window of its own"
    if "ties" in settings.model_fields_set and not takes_ties:
        unused["ties"] = "no 'first' or 'last' lacks a rule of its own"
    if settings.url and all(table.settings.file.path or table.settings.url for table in definition.tables.values()):
        unused["url"] = "every table has a file or a database of its own"
    return unused
