"""A whole cohort file in words, with what the checklists need to know of each column."""

from collections.abc import Collection
from itertools import product

from cvaudit.evidence.cohort_definition import CohortDefinition, ColumnDefinition, Timing
from cvaudit.study.cohort_file.codes import WILDCARD
from cvaudit.study.cohort_file.columns import Verb
from cvaudit.study.cohort_file.definition import Definition, Purpose, Selection, Variable
from cvaudit.study.cohort_file.windows import PREDICT, Anchor
from cvaudit.study.cohort_file.wording.columns import column_words
from cvaudit.study.cohort_file.wording.rows import rows_words, table_sentences
from cvaudit.study.cohort_file.wording.times import Marks, date_words, moment_words, window_words


def in_words(definition: Definition, deciding_eligibility: Collection[str]) -> CohortDefinition:
    marks = Marks(definition)
    columns = {}
    for name, variable in definition.variables.items():
        is_outcome = variable.purpose is Purpose.OUTCOME
        columns[name] = ColumnDefinition(
            words=column_words(variable, definition),
            timing=_timing(variable, definition),
            window=window_words(variable.window, definition) if variable.window else None,
            span=marks.span(variable, is_outcome),
            decides_eligibility=name in deciding_eligibility,
            reads_like=_reading_like(variable, definition) if is_outcome else (),
        )
    tables: list[str] = []
    if zone := definition.settings.time_zone:
        tables.append(f"Times were read in local time ({zone}), allowing for changes of the clocks.")
    for name in dict.fromkeys(selection.table for selection in definition.selections()):
        tables += table_sentences(definition.tables[name])
    return CohortDefinition(
        file=definition.file.path.name,
        index=_index(definition),
        prediction=f"The moment of prediction was {moment_words(definition.timeline.predict_at, definition)}.",
        eligibility=_eligibility(definition),
        tables=tuple(tables),
        columns=columns,
        marks=marks.in_order,
        prediction_mark=marks.label(PREDICT),
    )


def _index(definition: Definition) -> str:
    timeline = definition.timeline
    start = f"We identified all {rows_words(definition.index)}"
    if timeline.date:
        return f"{start}, and counted time from {date_words(timeline.date)} for everybody (the index)."
    if timeline.at:
        return f"{start}, and counted time from the {'end' if timeline.at == 'end' else 'start'} of each (the index)."
    if any(table.settings.elapsed for table in definition.tables.values()):
        return f"{start}. The tables gave each time as that elapsed since one starting point (the index)."
    return f"{start}. They had no times, so the starting point (the index) had no date."


def _eligibility(definition: Definition) -> str:
    conditions = definition.settings.eligibility
    sentences = ["No eligibility criteria were applied in building the cohort."]
    if conditions:
        sentences = [
            f"Records were eligible if {', and then if '.join(conditions)}.",
            "Those that lacked a value needed to decide this were excluded.",
        ]
    for outcome in definition.outcomes:
        for event in outcome.ending_events:
            name = f"“{event.name}”" if event.competes or len(definition.outcomes) > 1 else "the outcome"
            if event.earlier == "exclude":
                sentences.append(f"We excluded records in which {name} had occurred before the moment of prediction.")
            elif event.earlier == "keep":
                sentences.append(f"We kept records in which {name} had also occurred before the moment of prediction.")
    if definition.settings.index.pick == "first":
        sentences.append("Only each patient's first eligible record was kept.")
    return " ".join(dict.fromkeys(sentences))  # one event may compete with several outcomes


def _timing(variable: Variable, definition: Definition) -> Timing:
    if variable.purpose is Purpose.OUTCOME:
        return Timing.OUTCOME
    if variable.purpose is Purpose.HINDSIGHT:
        return Timing.HINDSIGHT
    if variable.rows is None or variable.verb is Verb.AGE:
        return Timing.IN_TIME
    table = definition.tables[variable.rows.table]
    if table.has("known"):
        return Timing.IN_TIME
    if variable.rows.by is None:
        return Timing.UNTIMED
    # A stay's row is dated by its start, but holds what was filled in at any time, such as where the patient went.
    is_stay = table.has("end") and table.name == definition.index.table
    may_read_this_stay = not _ends_before_the_stay(variable, definition)
    reads_cells = variable.column is not None
    if is_stay and reads_cells and may_read_this_stay and not _is_over_by_prediction(variable.rows, definition):
        return Timing.UNTIMED
    return Timing.IN_TIME


def _ends_before_the_stay(variable: Variable, definition: Definition) -> bool:
    window = variable.window
    if window is None or window.end is None:
        return False
    end = definition.timeline.resolved(window.end)
    offset = end.offset.total_seconds()
    return end.anchor is Anchor.START and (offset < 0 or (offset == 0 and not window.includes_end))


def _is_over_by_prediction(rows: Selection, definition: Definition) -> bool:
    predict = definition.timeline.resolved(PREDICT)
    return rows.by == "end" or (predict.anchor is Anchor.END and predict.offset.total_seconds() >= 0)


def _reading_like(outcome: Variable, definition: Definition) -> tuple[str, ...]:
    names = []
    for name, other in definition.variables.items():
        if other is not outcome and _may_share_rows(outcome, other):
            names.append(name)
    return tuple(names)


def _may_share_rows(first: Variable, second: Variable) -> bool:
    """Whatever their windows. It errs towards yes."""
    if first.rows is None or second.rows is None or first.rows.table != second.rows.table:
        return False
    ours = _listed_codes(first.rows)
    theirs = _listed_codes(second.rows)
    if ours is None or theirs is None:
        return True
    return any(_may_match(one, other) for one, other in product(ours, theirs))


def _listed_codes(rows: Selection) -> list[str] | None:
    """None unless the cohort file itself lists them all."""
    codes: list[str] = []
    for placed in rows.codes:
        if placed.codes.file or placed.codes.descendants:
            return None
        codes += placed.codes.codes
        for of_system in placed.codes.systems.values():
            codes += of_system
    return codes or None


def _may_match(one: str, other: str) -> bool:
    """A pattern is known by what comes before its first wildcard."""
    if WILDCARD in one and other.startswith(one.partition(WILDCARD)[0]):
        return True
    if WILDCARD in other and one.startswith(other.partition(WILDCARD)[0]):
        return True
    return one == other
