"""A cohort file with every default filled in and every name checked."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from pathlib import Path

from cvaudit.errors import CvauditError, suggestion
from cvaudit.study.cohort_file.codes import PlacedList
from cvaudit.study.cohort_file.columns import EVENTS, CohortColumn, Earlier, Ties, Undated, ValueType, Verb
from cvaudit.study.cohort_file.file import CohortFile
from cvaudit.study.cohort_file.layouts import Layout
from cvaudit.study.cohort_file.tables import Table, TimeRole, Where
from cvaudit.study.cohort_file.timeline import Timeline
from cvaudit.study.cohort_file.windows import Anchor, Moment, Window
from cvaudit.study.column import Column, ColumnType
from cvaudit.study.conditions import Condition, parse_condition
from cvaudit.study.declared_columns import DeclaredColumns
from cvaudit.study.settings import KeyFault, KeyPath
from cvaudit.study.spelling import words
from cvaudit.study.yaml_file import YamlFile

PATIENT = "patient"
STAY = "stay"

_DEATH = re.compile(r"\b(deaths?|died|dead|deceased|dod|mortality)\b|\bdeath(time|date)")
_REGISTRATION = re.compile(r"\b(registrations?|registered|enroll?ments?|coverage|memberships?|observation periods?)\b")


def names_death(name: str) -> bool:
    return bool(_DEATH.search(words(name)))


@dataclass(frozen=True)
class TimeOf:
    """One of a table's times, written as `admissions.end`."""

    table: str
    role: TimeRole


@dataclass(frozen=True)
class DefinedTable:
    name: str
    settings: Table  # with the roles that its layout supplies
    layout: Layout
    supplied_roles: frozenset[str] = frozenset()  # those that the cohort file does not itself give
    borrowed: dict[TimeRole, TimeOf] = field(default_factory=dict)

    @property
    def path(self) -> KeyPath:
        return ("tables", self.name)

    def has(self, role: TimeRole) -> bool:
        return bool(self.settings.columns_of(role))

    @property
    def shows_corrections(self) -> bool:
        """Whether it tells which of two rows for one sample came later. A borrowed time is that of a whole stay."""
        if not self.has("known") or self.settings.corrections == "none":
            return False
        return bool(self.settings.sample) or (self.has("time") and "time" not in self.borrowed)

    @property
    def lists_deaths(self) -> bool:
        names = [self.name, self.layout.stem or "", *self.settings.columns_of("time")]
        return any(map(names_death, names))

    @property
    def is_file_of_deaths(self) -> bool:
        """By the name of its source. A table of deaths may also be one column of a file of everybody."""
        source = self.settings.file.path or self.settings.table or self.name
        return names_death(Path(source).name)

    @property
    def lists_registrations(self) -> bool:
        """Periods outside which nothing is recorded. Between two visits, by contrast, a patient is still followed."""
        is_named = any(_REGISTRATION.search(words(name)) for name in (self.name, self.layout.stem or ""))
        return is_named and bool(self.settings.time) and self.has("end")


@dataclass(frozen=True)
class Selection:
    """Some rows of a table. With no `codes`, any code will do."""

    table: str
    path: KeyPath
    codes: tuple[PlacedList, ...] = ()
    excepted: tuple[PlacedList, ...] = ()
    where: Where = field(default_factory=dict)
    by: TimeRole | None = None  # the time that a window applies to; None where the table has none
    same_stay: bool = False


class Purpose(StrEnum):
    PREDICTOR = "predictor"  # sees nothing after the moment of prediction
    HINDSIGHT = "hindsight"
    OUTCOME = "outcome"


@dataclass(frozen=True)
class EndingEvent:
    """An outcome, or an event that competes with it. Someone who has had it already may no longer be at risk."""

    name: str
    rows: Selection
    earlier: Earlier | None
    undated: Undated | None
    competes: bool = False


@dataclass(frozen=True)
class Variable:
    """One column of the cohort."""

    name: str
    path: KeyPath
    purpose: Purpose
    settings: CohortColumn
    rows: Selection | None = None  # None for `hours`
    column: str | None = None  # of the table, that holds the values; None if they play no part
    type: ValueType | None = "number"  # None if the cells must show whether they are numbers or text
    counts_codes: bool = False  # `distinct` does, unless it names a column
    window: Window | None = None  # None if rows count whenever they are dated, and when they are not
    ties: Ties = "max"
    between: tuple[Moment, ...] = ()  # for `hours`
    followed_until: tuple[date | Moment | TimeOf, ...] = ()  # the earliest ends it; a date may be a datetime
    competing: dict[str, Selection] = field(default_factory=dict)

    @property
    def verb(self) -> Verb:
        return self.settings.verb

    @property
    def is_written(self) -> bool:
        return not self.name.startswith("_")

    @property
    def follow_up_name(self) -> str | None:
        """The second column that a time to an event gives."""
        return f"{self.name}_days" if self.verb is Verb.TIME_TO else None

    @property
    def ending_events(self) -> list[EndingEvent]:
        """Empty unless it is an outcome that says whether something happened within a window."""
        if self.purpose is not Purpose.OUTCOME or self.verb not in EVENTS or not (self.rows and self.window):
            return []
        events = [EndingEvent(self.name, self.rows, self.settings.earlier, self.settings.undated)]
        for name, rows in self.competing.items():
            written = self.settings.competing[name]
            events.append(EndingEvent(name, rows, written.earlier, written.undated, competes=True))
        return events

    @property
    def latest_moments(self) -> tuple[Moment | None, ...]:
        """The last moments that it depends on. None is the open end of a window."""
        return (self.window.end,) if self.window else self.between

    @property
    def moments(self) -> list[Moment]:
        """All that it names."""
        ends = [end for end in self.followed_until if isinstance(end, Moment)]
        return [*self.between, *(self.window.moments if self.window else ()), *ends]

    def roles_used(self, table: str) -> set[str]:
        """Besides those by which its rows are selected."""
        roles: set[str] = {end.role for end in self.followed_until if isinstance(end, TimeOf) and end.table == table}
        if self.rows and self.rows.table == table:
            if self.counts_codes:
                roles.add("code")
            if self.settings.unit:
                roles.add("unit")
        return roles

    def column_type(self, found: ValueType | None = None) -> ColumnType:
        """As a schema would declare it. `found` is what its cells showed, where the file does not say."""
        if self.verb is Verb.ANY:
            return "binary"
        return self.type or found or "text"


@dataclass(frozen=True)
class Definition:
    file: YamlFile
    settings: CohortFile
    tables: dict[str, DefinedTable]  # a table that lends its times comes before any that borrows them
    index: Selection
    timeline: Timeline
    variables: dict[str, Variable]  # the columns, and then the outcomes

    @property
    def folder(self) -> Path:
        """Where the tables' files are looked for."""
        return self.file.path.parent / (self.settings.folder or "")

    @property
    def has_stays(self) -> bool:
        return bool(self.tables[self.index.table].settings.stay)

    @property
    def outcomes(self) -> list[Variable]:
        return [variable for variable in self.variables.values() if variable.purpose is Purpose.OUTCOME]

    def is_followed_to_end_of_data(self, outcome: Variable) -> bool:
        """Whether nothing but the tables' last time tells if its window has closed."""
        if outcome.followed_until or not (outcome.rows and outcome.window and outcome.window.end):
            return False
        closes_with_stay = outcome.rows.same_stay or outcome.window.end == Moment(Anchor.END)
        return not (closes_with_stay and self.timeline.has_end)

    def waits_for_stay(self, outcome: Variable) -> bool:
        """Whether it cannot be known until the index's stay is over."""
        if not (self.timeline.has_end and outcome.rows):
            return False
        window_end = outcome.window.end if outcome.window else None
        if _is_from_stay_end(window_end):
            return True
        if outcome.followed_until and all(map(_is_from_stay_end, outcome.followed_until)):
            return True
        return outcome.verb is not Verb.TIME_TO and (outcome.rows.same_stay or window_end is None)

    def selections(self) -> Iterator[Selection]:
        yield self.index
        for variable in self.variables.values():
            if variable.rows:
                yield variable.rows
            yield from variable.competing.values()

    def roles_used(self, table: str) -> set[str]:
        """The roles of a table without which the cohort cannot be built."""
        roles = {"patient", "time"}
        for selection in self.selections():
            if selection.same_stay and table in (selection.table, self.index.table):
                roles.add("stay")
            if selection.table == table and selection.by:
                roles.add(selection.by)
            if selection.table == table and (selection.codes or selection.excepted):
                roles.add("code")
        for borrower in self.tables.values():
            for time in borrower.borrowed.values():
                if table in (borrower.name, time.table):
                    roles |= {"stay", time.role}
        for variable in self.variables.values():
            roles |= variable.roles_used(table)
        if table == self.index.table and self._uses_end_of_index_row:
            roles.add("end")
        return roles

    @property
    def _uses_end_of_index_row(self) -> bool:
        moments = [self.timeline.predict_at]
        for variable in self.variables.values():
            moments += variable.moments
        waits_for_end = any(outcome.rows and outcome.rows.same_stay for outcome in self.outcomes)
        return waits_for_end or self.timeline.at == "end" or any(moment.anchor is Anchor.END for moment in moments)

    def condition(self, number: int, found_types: Mapping[str, ValueType]) -> Condition:
        """One of the eligibility conditions, parsed. `found_types` is for the variables whose `type` is None."""
        columns = {}
        for name, variable in self.variables.items():
            columns[name] = Column(type=variable.column_type(found_types.get(name)))
        path = ("eligibility", number)
        condition = parse_condition(self.settings.eligibility[number], _CohortColumns(columns), path)
        for name in condition.columns:
            if self.variables[name].purpose is Purpose.OUTCOME:
                remedy = "If that is meant, define it under 'columns' too, with 'hindsight: true'."
                raise KeyFault(path, f"Eligibility depends on the outcome '{name}'.", remedy)
        return condition

    def error(self, path: KeyPath, cause: str, remedy: str) -> CvauditError:
        """With the line of the cohort file at which `path` is written."""
        return self.file.error(KeyFault(path, cause, remedy))


def _is_from_stay_end(end: date | Moment | TimeOf | None) -> bool:
    return isinstance(end, Moment) and end.anchor is Anchor.END


class _CohortColumns(DeclaredColumns):
    def require(self, typed: str, path: KeyPath) -> str:
        name = self.find(typed)
        if name is None:
            raise KeyFault(path, f"The cohort has no column '{typed}'.", suggestion(typed, self))
        return name
