"""Who was studied."""

from enum import StrEnum
from typing import Annotated, Literal

from cvaudit.evidence.base import Count, Estimate, Evidence, Quartiles, fewer, remainder
from cvaudit.evidence.gate import Period
from cvaudit.evidence.release_rules import THREE_FIGURES, TWO_DECIMALS, Exact, Part, Reworked, Rounded, Shown, Withheld

WHOLE_COHORT = "all"  # the group of a table of characteristics that holds every row

# The outcome and a dozen predictors are printed by group, since each sociodemographic column has such a table.
MOST_ROWS_BY_GROUP = 13


class SamePerson(StrEnum):
    """What shows that a row of another extract is a person of the main one, as a study declares it."""

    ID = "id"  # the same `patient`, or without one the same `id`
    VALUES = "values"  # the same value in every declared column
    NOBODY = "nobody"


class Exclusion(Evidence):
    kind: Shown[Literal["eligibility", "no-outcome", "undefined", "incomplete", "overlap"]]
    reason: Shown[str]
    removed: Count
    gaps_in: Shown[tuple[str, ...]] = ()  # of a condition that left these rows out for their gaps: the columns with any


class CohortSummary(Evidence):
    """One cohort as analysed, and how its extract came down to it."""

    kind: Shown[Literal["development", "evaluation", "split", "temporal", "geographic", "external"]]
    source: Shown[str]
    where: Shown[str | None] = None  # the condition that held it out of the main extract
    own_extract: Shown[bool] = False
    start: Count  # rows on entering this branch of the flow
    exclusions: Part[tuple[Exclusion, ...]] = ()
    n: Count
    events: Count
    non_events: Count
    patients: Count = None  # distinct people, where the schema names a `patient` column
    incomplete: Count  # analysed rows that lack at least one predictor
    same_person: Shown[tuple[SamePerson, ...]] = ()  # as declared
    overlap_checked: Shown[bool] = False  # whether identifiers allowed a search for people also in development
    shared_patients: Count = 0  # found in development too, and so excluded here
    reused_ids: Count = 0  # rows kept although their id is in development, since it seems to be somebody else's
    periods: Part[dict[str, Period]] = {}

    @property
    def rarer_class(self) -> Count:
        """The rows with the outcome, or those without it if they are fewer."""
        return fewer(self.events, self.non_events)


class Flow(Evidence):
    """The main extract, before it branches into cohorts."""

    rows: Count
    exclusions: Part[tuple[Exclusion, ...]]
    eligible: Count


class GroupSummary(Evidence):
    recorded: Count  # the denominator
    missing: Count
    quartiles: Annotated[Quartiles | None, THREE_FIGURES] = None
    levels: dict[str, Count] = {}


class Characteristic(Evidence):
    column: Shown[str]
    label: Shown[str]
    unit: Shown[str | None] = None
    type: Shown[str]
    groups: Part[dict[str, GroupSummary]]
    test: Shown[Literal["Mann-Whitney", "chi-square", "Fisher"] | None] = None
    p: Rounded[float | None] = None
    standardised_difference: Annotated[float | None, TWO_DECIMALS] = None


class CharacteristicsTable(Evidence):
    """Such as Table 1. Each row's test and difference compare the last two groups."""

    sizes: dict[str, Count]
    rows: Annotated[Part[tuple[Characteristic, ...]], Reworked("characteristics")]


class IncidenceStep(Estimate):
    time: Exact[float]


class AtRisk(Evidence):
    time: Exact[float]
    n: Count


class FollowUp(Evidence):
    where: Shown[str | None]
    time_label: Shown[str]
    unit: Shown[str | None]
    n: Count
    left_out: Count  # rows without a time or an event
    events: dict[str, Count]
    censored: Count
    time: Annotated[Quartiles | None, THREE_FIGURES, Reworked("follow_up")]
    at_risk: Part[tuple[AtRisk, ...]]
    censors_outcome: Shown[bool] = False  # whether it shows censoring of an outcome that is analysed as binary
    event_labels: Shown[dict[str, str]] = {}  # for the keys of `events` that are a binary column's codes

    def label_of(self, event: str) -> str:
        return self.event_labels.get(event, event)


class SampleSize(Evidence):
    """The people that a study has, set against those that it needs."""

    available: Count  # people, however many rows each has
    events: Count = None  # people with the outcome

    @property
    def non_events(self) -> Count:
        return remainder(self.available, self.events)

    @property
    def rarer_class(self) -> Count:
        """The people with the outcome, or those without it if they are fewer."""
        return fewer(self.events, self.non_events)


_DEVELOPMENT = Reworked("development_size")
_VALIDATION = Reworked("validation_size")


class DevelopmentSize(SampleSize):
    """Riley's criteria for developing a model."""

    required: Exact[int | None]
    reason: Shown[str | None] = None  # why nothing is required
    parameters: Exact[int]
    prevalence: Rounded[float]  # for a time-to-event outcome, the risk by the horizon at a constant `rate`
    # Events in a unit of person-time, and each row's mean time at risk. Their product is the share with the outcome.
    rate: Annotated[float | None, THREE_FIGURES, _DEVELOPMENT] = None
    mean_follow_up: Annotated[float | None, THREE_FIGURES] = None
    c_statistic: Rounded[float | None]
    c_statistic_source: Shown[Literal["anticipated", "corrected", "apparent"]]
    cox_snell_r2: Withheld[float | None] = None
    criteria: Exact[dict[str, int]] = {}  # criterion → the people that it requires
    events_per_parameter: Annotated[Rounded[float | None], _DEVELOPMENT] = None  # of the rarer class


class ValidationSize(SampleSize):
    """Riley's criteria for validating a model."""

    required: Annotated[Exact[int | None], _VALIDATION]
    reason: Annotated[Shown[str | None], _VALIDATION] = None  # why nothing is required
    prevalence: Annotated[Rounded[float | None], _VALIDATION]
    c_statistic: Rounded[float | None]
    criteria: Annotated[Exact[dict[str, int]], _VALIDATION] = {}  # criterion → the people that it requires
