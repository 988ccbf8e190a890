"""How a run's model fared on later patients, month by month."""

from collections import Counter
from enum import StrEnum
from operator import not_
from typing import Annotated, NamedTuple

from pydantic import Field

from cvaudit.evidence.base import Count, Estimate, Evidence, remainder
from cvaudit.evidence.performance import Measures
from cvaudit.evidence.release_rules import Exact, Part, Reworked, Rounded, Shown, Withheld
from cvaudit.evidence.stated import StatedNumber

# Of a month, beyond the usual share. If all of them are survivors, leaving them out raises the risk by as much.
TOLERATED_PENDING = 0.02

_WATCHED = Reworked("watched")


class AlarmCode(StrEnum):
    MORE_EVENTS = "more-events"
    FEWER_EVENTS = "fewer-events"
    LOWER_AUC = "lower-auc"
    SLOPE_SHIFT = "slope-shift"
    GROUP_SHIFT = "group-shift"
    DEFINITION_CHANGED = "definition-changed"
    MISSING_SHIFT = "missing-shift"
    IMPLAUSIBLE_SHIFT = "implausible-shift"
    DISTRIBUTION_SHIFT = "distribution-shift"


class Completeness(StrEnum):
    """How far a month's outcomes are known."""

    EMPTY = "empty"  # it has no row, or every one was left out
    OPEN = "open"  # so many are pending that the known ones would mislead, and nothing is measured
    PROVISIONAL = "provisional"  # a few are pending, and the measures leave them out
    COMPLETE = "complete"


class OverlapCheck(StrEnum):
    """How the patients of the development data were looked for."""

    IDENTIFIERS = "identifiers"  # by identifier and by equal values, in the development extract itself
    VALUES = "values"  # by equal values alone, since no identifier settles it
    STORED_PATIENTS = "stored-patients"  # by the fingerprints of patients' ids that the run kept
    STORED_IDS = "stored-ids"  # by the fingerprints of row ids that the run kept
    NONE = "none"


class RunWords(NamedTuple):
    """What a report calls the run's own patients, with whom the later ones are compared."""

    name: str  # as in "worse than in development"
    data: str  # as in "a patient of the development data"
    extract: str
    heading: str


def run_words(is_given: bool) -> RunWords:
    """A model given by a file or an equation was developed elsewhere, and its run only evaluated it."""
    if is_given:
        cohort = "the evaluation cohort"
        return RunWords(name=cohort, data=cohort, extract=f"{cohort}'s extract", heading="Evaluation cohort")
    return RunWords(
        name="development", data="the development data", extract="the development extract", heading="Development"
    )


class Watched(Measures):
    """Some scored rows. `n` includes those whose outcome is pending, and the measures do not."""

    __pydantic_extra__: dict[str, Annotated[Rounded[Estimate], _WATCHED]] = Field(init=False)
    decimals: Annotated[Exact[dict[str, int]], _WATCHED] = Field(default={}, exclude_if=not_)

    pending: Count = 0
    mean_risk: Annotated[Rounded[float | None], _WATCHED] = None  # None for a few rows, whose own risks it would be
    incomplete: Withheld[int | None] = None  # rows in which an input is missing, or was set aside as implausible

    @property
    def non_events(self) -> Count:
        return remainder(remainder(self.n, self.pending), self.events)


class ChartPoint(Evidence):
    peak: Rounded[float]  # the highest that the CUSUM stood in a month
    limit: Rounded[float]


class ColumnMix(Evidence):
    """An input of the model or a column that eligibility reads, in some rows of an extract."""

    rows: Exact[int]
    missing: Exact[int]
    implausible: Withheld[int | None] = None  # these are not among the missing; counted only in the later extract
    median: Rounded[float | None] = None
    levels: Exact[dict[str, int]] = {}
    distance: Rounded[float | None] = None  # the largest gap from development's shares, cumulative for a number


class Month(Watched):
    period: Shown[str]  # such as 2025-10
    completeness: Annotated[Shown[Completeness | None], Reworked("month")]  # None only where a pack hides it
    left_out: Withheld[int | None] = None  # rows of this month that are not in `n`
    left_out_by_reason: Withheld[dict[str, int]] = {}
    # A CUSUM rests on the last few days before its peak, and so can tell of one patient.
    charts: Withheld[dict[str, ChartPoint]] = {}  # by the code of its alarm
    columns: Withheld[dict[str, ColumnMix]] = {}
    groups: Withheld[dict[str, dict[str, Watched]]] = {}  # column → level; of the measures, only observed ÷ expected


class Alarm(Evidence):
    code: Shown[AlarmCode]
    column: Shown[str | None] = None
    level: Withheld[str | None] = None  # of that column, for a group; it may have few patients
    period: Shown[str | None]  # None only where a pack hides it
    message: Annotated[Shown[str], Reworked("alarm")]
    summary: Shown[str]  # the same without any number
    stated: Withheld[tuple[StatedNumber, ...]] = ()


class LeftOut(Evidence):
    reason: Shown[str]
    rows: Count


class ImplausibleValues(Evidence):
    """Of one input, in the monitored rows."""

    rows: Withheld[int] = 0
    months_with_many: Withheld[tuple[str, ...]] = ()


class Monitoring(Evidence):
    run: Shown[str]  # the folder whose model was scored
    outcome: Shown[str]  # its label
    by: Shown[str]  # the date column
    date_format: Shown[str | None] = None  # as it was given
    is_given: Shown[bool] = False  # if so, the fields named after development describe the run's evaluation cohort

    left_out: Part[tuple[LeftOut, ...]]
    overlap_check: Shown[OverlapCheck]
    definitions_compared: Shown[bool] = False  # which takes a cohort file for the run and for the later patients
    reused_ids: Withheld[int] = 0  # rows kept although their id is in development, since it seems to be somebody else's
    n: Count
    events: Count
    pending: Count

    implausible: Withheld[dict[str, ImplausibleValues]] = {}  # for the inputs that have any
    often_implausible: Shown[tuple[str, ...]] = ()  # those of them that have many
    keeps_implausible: Shown[bool] = False  # otherwise such a value is set aside, and filled in as a gap is

    periods: Part[tuple[Month, ...]]
    alarms: Annotated[Part[tuple[Alarm, ...]], Reworked("alarms")]

    # These two are of the known outcomes in the months that are not open.
    overall: Part[Watched]
    groups: Part[dict[str, dict[str, Watched]]] = {}  # column → level
    labels: Shown[dict[str, str]] = {}  # of those columns

    development_label: Shown[str]  # of the run's set that stands for development
    development: Part[Watched]
    development_groups: Withheld[dict[str, dict[str, Measures]]] = {}
    columns_before: Withheld[dict[str, ColumnMix]] = {}  # in the run's extract
    columns: Withheld[dict[str, ColumnMix]] = {}  # the model's inputs, in the later one
    eligibility_columns: Withheld[dict[str, ColumnMix]] = {}  # likewise, of the columns named next
    only_for_eligibility: Shown[tuple[str, ...]] = ()  # watched columns that are no input of the model

    # What the limits allow for.
    model_error: Withheld[float | None] = None  # the standard error of the log of the model's mean risk
    dispersion: Withheld[float | None] = None  # how many times repeated patients and censoring raise the variance

    @property
    def run_words(self) -> RunWords:
        return run_words(self.is_given)

    @property
    def alarms_by_cause(self) -> list[list[Alarm]]:
        """An alarm that sounds in several months has one cause."""
        causes: dict[tuple[AlarmCode, str | None, str | None], list[Alarm]] = {}
        for alarm in self.alarms:
            causes.setdefault((alarm.code, alarm.column, alarm.level), []).append(alarm)
        return list(causes.values())

    @property
    def open_months(self) -> list[str]:
        return [month.period for month in self.periods if month.completeness is Completeness.OPEN]

    @property
    def empty_months(self) -> list[str]:
        """Those that have no row. A pack cannot tell them from those whose rows were all left out, and gives both."""
        return [
            month.period for month in self.periods if month.completeness is Completeness.EMPTY and not month.left_out
        ]

    @property
    def left_out_months(self) -> list[Month]:
        """Those that have rows, of which none was monitored."""
        return [month for month in self.periods if month.completeness is Completeness.EMPTY and month.left_out]

    @property
    def reasons_in_left_out_months(self) -> dict[str, int]:
        """The rows under each, the commonest first."""
        rows: Counter[str] = Counter()
        for month in self.left_out_months:
            rows.update(month.left_out_by_reason)
        return dict(rows.most_common())
