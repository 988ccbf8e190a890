"""What a kind of outcome supplies to the gate, the model, validation and the report."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from cvaudit.arrays import Floats, Indices, Mask
from cvaudit.evidence.base import Estimate
from cvaudit.evidence.description import DevelopmentSize, ValidationSize
from cvaudit.evidence.gate import Gate
from cvaudit.evidence.model_kinds import ModelKind
from cvaudit.evidence.outcome_kinds import OutcomeKind
from cvaudit.evidence.performance import Performance
from cvaudit.evidence.saved_model import Horizon, SavedModel
from cvaudit.evidence.time_course import CohortFollowUp, CoursePoint
from cvaudit.measures.measure import CountedMeasure
from cvaudit.measures.register import Register
from cvaudit.measures.risk_counts import Ranking, RiskCounts
from cvaudit.outcomes.regression import Link, Regression
from cvaudit.outcomes.study_wording import StudyWording
from cvaudit.solvers.likelihood import Likelihood
from cvaudit.study.roles import Roles

if TYPE_CHECKING:
    import pandas as pd

# Reviewer checks and the conclusion speak of these, so every kind of outcome has a measure under each key.
NOT_RECORDED = "Outcome not recorded"  # the reason for leaving out a row whose outcome is blank

COMMON_MEASURES = ("auc", "calibration_slope", "oe")

Sizes = dict[str, DevelopmentSize | ValidationSize]  # under "development" and "validation"


@dataclass(frozen=True)
class Stratum:
    """Rows whose outcome is alike. The gate and Table 1 count by stratum, and folds are balanced within each."""

    key: str  # in results.json
    label: str  # at the head of a column
    has_event: bool


@dataclass(frozen=True, kw_only=True)
class Wording:
    """The words that depend on the kind of outcome. The examples are those of a binary one."""

    adjective: str  # "binary"
    regression: str  # "logistic regression"
    equation: str  # "logistic equation"
    scale: str  # of the linear predictor: "log odds"
    effect: str  # the exponential of a coefficient: "odds ratio"
    risk_formula: str  # in terms of the linear predictor, LP
    fitting: str  # for the Methods: what the name of the regression leaves unsaid
    one_class_remedy: str  # what to do when the gate finds only one stratum
    measures: str  # the paragraph of the Methods on measures; [@key] cites a work in checklists/references.yaml
    measures_in_brief: str  # the same as a list, for the abstract
    reading_guide: str  # how to read the headline measures, for page one
    # The measures that sum up a model, by key, each with the heading of a narrow column. The first leads the report.
    headline_measures: Mapping[str, str]
    after_recalibration: Mapping[str, str]  # likewise, those that recalibration can change
    plotted_measures: tuple[str, ...]  # the keys of those that have a panel in a forest plot
    curve_areas: Mapping[str, str]  # each curve of discrimination that is drawn → the measure that sums it up
    size_criteria: Mapping[str, str]  # each criterion of sample size, by its key in results.json

    @property
    def leading_measure(self) -> str:
        return next(iter(self.headline_measures))


class Recalibration(NamedTuple):
    """The measures that give a recalibrated model's intercept and slope. No slope means a slope of 1."""

    intercept: CountedMeasure
    slope: CountedMeasure | None


class EvaluationWeights(NamedTuple):
    """How much each row counts as an event, and as a non-event, when predictions are judged."""

    events: Floats
    non_events: Floats

    @property
    def rows(self) -> Floats:
        return self.events + self.non_events


@dataclass(frozen=True, kw_only=True)
class Anticipated:
    """What is expected of a study before there are any data."""

    parameters: int | None = None
    c_statistic: float | None = None
    prevalence: float | None = None  # of a binary outcome
    # The rest describe a time to an event.
    r_squared: float | None = None  # Cox and Snell's
    rate: float | None = None
    mean_follow_up: float | None = None
    horizon: float | None = None

    @property
    def has_follow_up(self) -> bool:
        return any(value is not None for value in (self.r_squared, self.rate, self.mean_follow_up, self.horizon))


class Profile(Protocol):
    def limit(self, term: int, side: int) -> float:
        """The lower (−1) or upper (1) 95% limit of a coefficient; NaN if it is not found."""


class Responses(ABC):
    """What happened to some rows, all of which have a known outcome.

    `weights` always says how many times each row was drawn. A method that is not implemented here is needed only by
    the models that `modelled_by` lets through.
    """

    outcome: "Outcome"

    @property
    @abstractmethod
    def had_event(self) -> Mask: ...

    def __len__(self) -> int:
        return len(self.had_event)

    @property
    def events(self) -> int:
        return int(self.had_event.sum())

    @property
    def rarer_class(self) -> int:
        """The rows with the outcome, or those without it if they are fewer."""
        return min(self.events, len(self) - self.events)

    @property
    def is_lost(self) -> Mask:
        """The rows that were censored before the horizon, so that their outcome by then is not known."""
        return np.zeros(len(self), bool)

    def ranking(self, risks: Floats) -> Ranking:
        return Ranking(risks, self.outcome.link.linear)

    @property
    @abstractmethod
    def strata(self) -> Indices:
        """Each row's position in `outcome.strata`."""

    @abstractmethod
    def take(self, rows: Indices | Mask) -> Self: ...

    def follow_up_summary(self) -> CohortFollowUp | None:
        """Short of the observed risk, which validation adds. None for an outcome that has no time."""
        return None

    def standing_at(self, time: float, risk: Estimate) -> CoursePoint:
        """What had become of these rows by a time, beside their observed risk. Only an outcome with a time is asked."""
        raise NotImplementedError

    def modelled_by(self, kind: ModelKind) -> "Responses":
        """As that kind of model is fitted to them. It is refused if it cannot use them rightly."""
        return self

    @property
    def needs_competing_model(self) -> bool:
        """Whether a risk also takes a model of an event that rules the outcome out."""
        return False

    def as_modelled(self) -> Self:
        """As the outcome's own model sees them: if a competing event has a model apart, it is censoring here."""
        return self

    def of_competing_events(self) -> Self:
        """What that second model is fitted to."""
        raise NotImplementedError

    @abstractmethod
    def can_be_fitted(self, weights: Floats) -> bool:
        """Whether the drawn rows differ enough in their outcome for a likelihood to have a maximum."""

    @abstractmethod
    def likelihood(self, x: Floats, weights: Floats) -> Likelihood: ...

    def firth(self, x: Floats, weights: Floats, start: Floats) -> Floats:
        """The coefficients that maximise the likelihood penalised by Jeffreys' prior (Firth 1993)."""
        raise NotImplementedError

    def firth_profile(self, x: Floats, weights: Floats, start: Floats) -> Profile:
        """Finds the limits of those coefficients."""
        raise NotImplementedError

    @abstractmethod
    def deviance(self, linear: Floats, weights: Floats) -> Floats:
        """The mean deviance of each of several models, whose linear predictors are the rows of `linear`."""

    def class_weights(self, weights: Floats) -> Floats:
        """What to multiply each row's weight by, so that events and non-events count equally."""
        raise NotImplementedError

    @abstractmethod
    def imputation_terms(self) -> Floats:
        """The outcome as it enters an imputation model, as term × row."""

    @abstractmethod
    def evaluation_weights(self, weights: Floats | None = None) -> EvaluationWeights: ...

    @abstractmethod
    def counts(self, ranking: Ranking, weights: Floats | None = None) -> RiskCounts:
        """The evaluation weights summed at each risk, with whatever else this outcome's own measures read."""


@dataclass(frozen=True)
class Outcome(ABC):
    """A kind of outcome, bound to the columns that record it."""

    kind: ClassVar[OutcomeKind]
    strata: ClassVar[tuple[Stratum, ...]]
    link: ClassVar[Link]
    has_intercept: ClassVar[bool] = True  # False where the constant is a baseline, and so no coefficient
    script: ClassVar[str]  # the template that gives the calculator its `riskFrom`
    wording: ClassVar[Wording]
    model_kinds: ClassVar[tuple[str, ...]]  # those that can always be fitted to it; the plain regression is first
    measures: ClassVar[Register]
    c_statistic_measure: ClassVar[str] = "auc"  # the key of the measure that its sample sizes start from
    recalibrations: ClassVar[Mapping[str, Recalibration]]  # by their names in a study file

    column: str  # says whether the event occurred

    @classmethod
    @abstractmethod
    def declared_by(cls, column: str, roles: Roles) -> Self:
        """As a schema has it."""

    @classmethod
    @abstractmethod
    def recorded_in(cls, column: str, gate: Gate) -> Self:
        """As stored results have it."""

    @property
    def gate_fields(self) -> dict[str, Any]:
        """What `recorded_in` reads back."""
        return {"outcome": self.column, "outcome_kind": self.kind}

    @property
    def saved_horizon(self) -> Horizon | None:
        """The time by which a risk is predicted, if there is one."""
        return None

    @property
    @abstractmethod
    def study_wording(self) -> StudyWording: ...

    @classmethod
    def wording_of(cls, saved: SavedModel) -> Wording:
        """With the words for this model's equation."""
        return cls.wording_of_form(saved.competing is not None, saved.is_subdistribution)

    @classmethod
    def wording_of_form(cls, has_competing_hazard: bool, is_subdistribution: bool) -> Wording:
        return cls.wording

    @classmethod
    def regression_of(cls, saved: SavedModel) -> Regression:
        slopes = [term.coefficient for term in saved.terms]
        return Regression(np.array([saved.intercept, *slopes]), cls.link)

    @classmethod
    @abstractmethod
    def planned_sizes(cls, anticipated: Anticipated) -> Sizes:
        """For `cvaudit sample-size`, which asks only the kind that its options describe."""

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that records the outcome. None of them may be a predictor."""
        return (self.column,)

    def is_censored(self, values: Floats) -> Mask:
        """For each typed value of `column`: whether observation ended with no event of any kind."""
        return np.zeros(len(values), bool)

    def is_competing(self, values: Floats) -> Mask:
        """Likewise, whether it ended with an event that rules the outcome out."""
        return np.zeros(len(values), bool)

    @abstractmethod
    def strata_of(self, values: Floats) -> Indices:
        """The position in `strata` of each typed value of `column`; `len(strata)` where it is not known."""

    def unknown(self, rows: "pd.DataFrame") -> dict[str, Mask]:
        """The rows that cannot be analysed, under each reason as the flow diagram words it."""
        return {NOT_RECORDED: rows[self.column].isna().to_numpy()}

    def is_known(self, rows: "pd.DataFrame") -> Mask:
        return ~np.logical_or.reduce(list(self.unknown(rows).values()))

    @abstractmethod
    def responses(self, rows: "pd.DataFrame") -> Responses: ...

    @abstractmethod
    def observed_risk(self, scores: Performance) -> float | None:
        """In one set, from the results as they are shown."""

    @abstractmethod
    def development_size(self, c_statistic: float | None, parameters: int, responses: Responses) -> DevelopmentSize:
        """How many participants it takes to develop a model."""

    @abstractmethod
    def validation_size(self, c_statistic: float | None, responses: Responses) -> ValidationSize:
        """How many it takes to validate one."""
