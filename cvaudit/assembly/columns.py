"""Works out one column of the cohort, and counts the rows that went into it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from cvaudit.assembly.answers import refuse_no_as_event
from cvaudit.assembly.asking import Summary, Tables
from cvaudit.assembly.episodes import Bounds, Episodes
from cvaudit.assembly.fates import Fate
from cvaudit.assembly.rounding import tidied
from cvaudit.assembly.tables.fields import HOUR, YEAR_IN_FIGURES, in_figures
from cvaudit.assembly.units import can_be_shown, refuse_other_units
from cvaudit.evidence.build import BuiltColumn, RowCounts
from cvaudit.evidence.numbers import counted
from cvaudit.extract.text_type import TEXT
from cvaudit.study.cohort_file.columns import LOOKING_UP, ValueType, Verb
from cvaudit.study.cohort_file.definition import Definition, Purpose, Selection, Variable
from cvaudit.study.cohort_file.timeline import LookAhead
from cvaudit.study.cohort_file.variables import IF_MEANT
from cvaudit.study.cohort_file.windows import ALL_TIME


@dataclass(frozen=True, repr=False)
class Computed:
    """A variable's values, for the episodes that were left when it was first needed."""

    variable: Variable
    values: pd.Series
    summary: Summary | None = None

    @property
    def type(self) -> ValueType:
        if self.summary and self.summary.is_text:
            return "text"
        return self.variable.type or "number"

    def evidence(self, episodes: Episodes) -> BuiltColumn:
        """Counted among these episodes, which are those of the finished cohort."""
        variable = self.variable
        return BuiltColumn(
            purpose=variable.purpose.value,
            verb=variable.verb.value,
            table=variable.rows.table if variable.rows else None,
            type=variable.column_type(self.type),
            label=variable.settings.label,
            unit=self._unit(),
            window=str(variable.window) if variable.window else None,
            is_dated=variable.rows is None or variable.rows.by is not None or variable.verb is Verb.AGE,
            is_written=variable.is_written,
            filled=int(self.values[episodes.frame.index].notna().sum()),
            rows=_row_counts(variable, self.summary, episodes) if self.summary else None,
        )

    def _unit(self) -> str | None:
        verb = self.variable.verb
        if verb in (Verb.AGE, Verb.HOURS):
            return "years" if verb is Verb.AGE else "hours"
        if verb in (Verb.ANY, Verb.COUNT, Verb.DISTINCT, Verb.TIME_TO):
            return None
        found = [use.unit for use in self.summary.units if use.unit and can_be_shown(use)] if self.summary else []
        return self.variable.settings.unit or next(iter(found), None)


def compute(tables: Tables, variable: Variable, episodes: Episodes, bounds: Bounds | None = None) -> Computed:
    """`bounds` replaces the variable's own window."""
    definition = tables.definition
    _refuse_late_windows(definition, variable, episodes)
    if variable.rows is None:
        start, end = variable.between
        hours = tidied((episodes.at(end) - episodes.at(start)) / HOUR)
        return Computed(variable, pd.Series(hours, episodes.frame.index))

    refuse_no_as_event(tables, variable, variable.rows)
    bounds = bounds or episodes.bounds(variable.window or ALL_TIME, variable.rows.same_stay)
    summary = tables.summarise(variable.rows, episodes, bounds, variable)
    refuse_other_units(definition, variable, summary.units)
    _refuse_no_numbers(definition, variable, summary, episodes)
    if variable.verb in LOOKING_UP:
        _refuse_several_values(tables, variable, variable.rows, summary, episodes)
        _refuse_later_values(tables, variable, variable.rows, summary, episodes)
    return Computed(variable, _values(variable, summary, episodes), summary)


def _values(variable: Variable, summary: Summary, episodes: Episodes) -> pd.Series:
    frame = summary.frame
    verb = variable.verb
    if verb is Verb.COUNT:
        return frame["used"]
    if verb in (Verb.ANY, Verb.TIME_TO):
        return frame["used"].clip(upper=1)
    if verb is Verb.DISTINCT:
        return frame["value"].astype(float).fillna(frame["used"])
    if variable.type == "text" or summary.is_text:
        return frame["value"].astype(TEXT)

    numbers = frame["value"].to_numpy(float)
    if variable.type == "date":
        return pd.Series(numbers.astype("datetime64[ms]"), frame.index)
    if verb is Verb.AGE:
        index_day = in_figures(episodes.frame["origin"].to_numpy(float))
        if variable.settings.born:
            return pd.Series((index_day - numbers) // YEAR_IN_FIGURES, frame.index)
        return pd.Series(tidied(index_day // YEAR_IN_FIGURES - numbers), frame.index)
    is_worked_out = verb in (Verb.SUM, Verb.MEAN) or (verb in (Verb.FIRST, Verb.LAST) and variable.ties == "mean")
    if is_worked_out:
        # One value stays as it is, since rounding would put <0.01 back on its limit.
        is_one_value = frame["used"].eq(1) if verb is Verb.SUM else frame["differ"].eq(False)
        numbers = np.where(is_one_value, numbers, tidied(numbers))
    return pd.Series(numbers, frame.index)


def _row_counts(variable: Variable, summary: Summary, episodes: Episodes) -> RowCounts:
    frame = summary.frame.loc[episodes.frame.index]
    rows = summary.rows_by_fate(episodes)
    can_tie = variable.verb in (Verb.FIRST, Verb.LAST)
    return RowCounts(
        with_codes=summary.candidates,
        other_case=summary.other_case,
        used=int(frame["used"].sum()),
        at_limit=rows[Fate.AT_LIMIT],
        no_value=rows[Fate.NO_VALUE],
        unreadable=rows[Fate.UNREADABLE],
        invalid=rows[Fate.INVALID],
        not_yet_known=rows[Fate.NOT_YET_KNOWN],
        corrected=rows[Fate.CORRECTED] + rows[Fate.WITHDRAWN],
        undated=rows[Fate.UNDATED],
        tied=int(frame["differ"].eq(True).sum()) if can_tie else 0,
    )


def _refuse_late_windows(definition: Definition, variable: Variable, episodes: Episodes) -> None:
    """Where only the data can show whether a window passes the moment of prediction."""
    if variable.purpose is not Purpose.PREDICTOR:
        return
    for moment in variable.latest_moments:
        if moment is None or definition.timeline.look_ahead(moment) is LookAhead.NEVER:
            continue
        if late := int(np.count_nonzero(episodes.at(moment) > episodes.predict)):
            cause = (
                f"'{variable.name}' looks up to {moment}, which for {counted(late, 'row')} of the cohort "
                f"is past the moment of prediction, {definition.timeline.predict_at}."
            )
            remedy = f"End it at 'predict', or first exclude those rows under 'eligibility'. {IF_MEANT}"
            raise definition.error((*variable.path, "window"), cause, remedy)


def _refuse_no_numbers(definition: Definition, variable: Variable, summary: Summary, episodes: Episodes) -> None:
    rows = summary.rows_by_fate(episodes)
    unreadable = rows[Fate.UNREADABLE]
    if not unreadable or summary.frame["used"].any() or rows[Fate.INVALID]:
        return
    expected = "a date or year" if variable.settings.born or variable.type == "date" else "a number"
    cause = f"'{variable.name}' would be empty: {counted(unreadable, 'row')} had a value, and none is {expected}."
    remedy = "Check which column it reads. For words, use 'first', 'last' or 'value', with 'type: text'."
    raise definition.error(variable.path, cause, remedy)


def _refuse_several_values(
    tables: Tables, variable: Variable, selection: Selection, summary: Summary, episodes: Episodes
) -> None:
    patients = episodes.frame["patient"][summary.frame["differ"].eq(True)]
    if patients.empty:
        return
    cause = (
        f"The join would multiply rows: '{selection.table}' gives more than one value of '{variable.name}' "
        f"for {counted(len(patients), 'row')} of the cohort, such as {_whose(tables, selection, patients.iloc[0])}."
    )
    remedy = "Mend the table, choose one row with 'codes' or 'where', or use a verb such as 'first' or 'max'."
    raise tables.definition.error(variable.path, cause, remedy)


def _refuse_later_values(
    tables: Tables, variable: Variable, selection: Selection, summary: Summary, episodes: Episodes
) -> None:
    """A value that was merely not known yet is blank. One whose row is itself later is a mistake in the cohort file."""
    late = summary.rows_by_fate(episodes)[Fate.NOT_YET_KNOWN]
    if late and not tables.loaded[selection.table].defined.has("known"):
        cause = f"'{variable.name}' would look past the moment of prediction, in {counted(late, 'row')} of its table."
        raise tables.definition.error(variable.path, cause, f"Give it a 'window' or 'codes'. {IF_MEANT}")


def _whose(tables: Tables, selection: Selection, patient: str) -> str:
    """Points at a patient without giving their id."""
    choose = tables.chooser(selection)
    for piece in tables.loaded[selection.table].pieces:
        rows = choose(piece.open())
        position = rows.texts("patient").index(pa.scalar(patient)).as_py()
        if position >= 0:
            return f"the patient at {rows.place(position)}"
    raise AssertionError("the patient's values came from this table")
