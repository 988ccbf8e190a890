"""A model as fitted, and what it leans on."""

from operator import not_
from typing import Annotated, Literal, Self

from pydantic import Field

from cvaudit.evidence.base import NUMERIC_TYPES, Count, Curve, Estimate, Evidence
from cvaudit.evidence.headcounts import RowsAtRisk
from cvaudit.evidence.model_kinds import MODEL_KINDS, ModelKind
from cvaudit.evidence.proportional_hazards import ProportionalHazards
from cvaudit.evidence.release_rules import FOUR_FIGURES, Exact, Part, Reworked, Rounded, Shown, Withheld
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.evidence.search import Search
from cvaudit.evidence.term_tests import PredictorTests
from cvaudit.evidence.withholding import Withholding

Direction = Literal["higher", "lower", "mixed", "none"]


class PredictorUse(Evidence):
    name: Shown[str]
    label: Shown[str]
    type: Shown[str]
    unit: Shown[str | None] = None
    levels: Shown[tuple[str, ...]] = ()
    transform: Shown[str | None] = None
    knots: Exact[tuple[float, ...]] = ()  # on the original scale; empty if linear
    expect: Shown[Literal["higher", "lower"] | None] = None
    # How the fitted risk moves as the predictor rises.
    direction: Shown[Direction | None] = None
    has_exceptions: Shown[bool] = False  # whether it moves the other way for some patients
    held: Shown[tuple[str, ...]] = ()  # predictors that a formula ties to it, but that stayed as they were
    direction_in_all: Shown[Direction | None] = None  # when those follow it, as they do in the calculator
    sociodemographic: Shown[bool] = False
    parameters: Exact[int]
    missing: Count  # in the development cohort, implausible values made missing included
    implausible: Count
    indicator: Shown[bool] = False
    kept: Shown[bool] = True  # False when the penalty removed every one of its terms
    is_derived: Shown[bool] = False
    is_source_only: Shown[bool] = False  # it has no term, and is asked for only because a predictor is derived from it

    @property
    def is_numeric(self) -> bool:
        return self.type in NUMERIC_TYPES


class TermSummary(Evidence):
    name: Shown[str]
    label: Shown[str]  # for readers: "Sex: Male", "Creatinine, log(1 + x)"
    predictors: Shown[tuple[str, ...]]
    is_indicator: Shown[bool] = False
    coefficient: Exact[Estimate]  # an interval only where one is valid: Wald, profile likelihood or Rubin's
    standard_error: Withheld[float | None] = None  # it is a function of exact counts
    missing_information: Rounded[float | None] = None  # Rubin's fraction
    # The coefficient per standard deviation, with the replicates' 2.5% and 97.5% quantiles.
    standardised: Rounded[Estimate | None] = None
    same_sign: Rounded[float | None] = None  # share of replicates
    selected: Rounded[float | None] = None  # share of replicates in which it was not zero


class Tuning(Evidence):
    folds: Exact[int]
    score: Shown[str]
    curve: Annotated[Curve, FOUR_FIGURES]  # penalty against mean score, with one standard error either way
    at_edge: Shown[bool] = False


class Imputation(Evidence):
    imputations: Exact[int]
    cycles: Exact[int]
    # Predictor → chain → mean imputed value after each cycle. With one value missing, that is a donor's own.
    traces: Withheld[dict[str, tuple[tuple[float, ...], ...]]] = {}


class Model(Evidence):
    kind: Shown[str]  # a study file's kind, or "custom" for a classifier given through the Python API
    name: Shown[str | None] = None  # of a given model, as it stands in a sentence: "the SMART risk score"
    description: Shown[str]  # "ridge logistic regression", "the risks in column p"
    settings: Exact[dict[str, Annotated[float, FOUR_FIGURES] | int | str]] = {}  # as used: C, lambda, trees and so on
    parameters: Exact[int]  # candidate parameters, without the intercept; 0 for a column of risks
    coefficients: Exact[dict[str, float]] = {}  # original scale, with "intercept" unless that is a baseline
    terms: Annotated[Part[tuple[TermSummary, ...]], Reworked("terms")] = ()  # any intercept first
    # Of the cause-specific model of a competing event.
    competing_terms: Annotated[Part[tuple[TermSummary, ...]], Reworked("terms")] = ()
    interval_method: Shown[str | None] = None  # of the coefficients
    predictors: Part[tuple[PredictorUse, ...]] = ()
    interactions: Shown[tuple[tuple[str, str], ...]] = ()
    missing_method: Shown[Literal["median", "mice", "complete-case"]]
    predicts_gaps: Shown[bool] = False  # from the other inputs, in use; otherwise a gap takes one value, if any
    # A published equation has no fills, so those in its model file are the evaluation cohort's.
    fills_are_borrowed: Shown[bool] = False
    indicators: Shown[bool] = False
    implausible: Shown[Literal["keep", "missing"] | None] = None
    class_weight: Shown[str | None] = None
    tuning: Part[Tuning | None] = None
    search: Part[Search | None] = None  # of a forest or boosting
    imputation: Part[Imputation | None] = None
    proportional_hazards: Part[ProportionalHazards | None] = None  # of a model of hazards that was fitted here
    predictor_tests: Part[PredictorTests | None] = None  # of a model that was fitted here
    notes: Shown[tuple[str, ...]] = ()  # sentences without counts, such as a spline made linear by tied knots
    collinear: Shown[tuple[str, ...]] = ()  # predictors that another nearly fixes
    saved: Part[SavedModel | None] = None  # None for trees, a custom classifier or a column of risks
    sha256: Shown[str | None] = None  # of model.json
    # For `release`: each set's, from the highest risk down. Empty if it gives many risks, and None in version 1.
    rows_by_risk: Withheld[dict[str, tuple[RowsAtRisk, ...]] | None] = None
    withheld: Part[Withholding] = Field(default=Withholding(), exclude_if=not_)  # by a release pack

    @property
    def has_equation(self) -> bool:
        """Whether it is a regression, even if a pack withholds that equation."""
        return self.saved is not None or self.withheld.has_equation

    def has_spline(self, use: PredictorUse) -> bool:
        return bool(use.knots) or use.name in self.withheld.splines

    @property
    def traits(self) -> ModelKind:
        return MODEL_KINDS[self.kind]

    @property
    def candidates(self) -> list[PredictorUse]:
        """The predictors proper, without the columns that only serve to derive one."""
        return [use for use in self.predictors if not use.is_source_only]

    def held_with(self, use: PredictorUse) -> list[str]:
        """The labels of `use.held`."""
        return [other.label for other in self.predictors if other.name in use.held]

    def as_written(self) -> Self:
        """With the hash of the model.json that is written for it, which a given file's line ends do not change."""
        if self.saved is None:
            return self
        return self.model_copy(update={"sha256": self.saved.sha256})


class Effect(Evidence):
    """Predicted risk across one predictor. For levels, `x` numbers them from 0."""

    levels: Shown[tuple[str, ...]] = ()
    partial_dependence: Rounded[Curve]
    local_effect: Rounded[Curve | None] = None  # accumulated local effects, centred on the mean risk


class Contribution(Evidence):
    predictor: Shown[str]
    value: Exact[float | str]
    contribution: Rounded[float]  # against the typical patient; the contributions add up


class Example(Evidence):
    """A hypothetical patient, against a typical one who has every median or mode."""

    scale: Shown[str]  # of the contributions: that of a regression's linear predictor, or else "risk"
    typical_risk: Rounded[float]
    contributions: Part[tuple[Contribution, ...]]
    linear_predictor: Rounded[float | None] = None
    risk: Rounded[float]


class Explanation(Evidence):
    # Predictor → fall in AUC when it is shuffled, with the range over the shuffles.
    importance: Rounded[dict[str, Estimate]] = {}
    # Of the most important predictors. These are means over the patients, which would give back each level's count.
    effects: Withheld[dict[str, Effect]] = {}
    # A spline or an interaction, by its first predictor → the standard deviation of its part in the linear predictor.
    joint_sizes: Withheld[dict[str, float]] = {}
    example: Part[Example | None] = None
