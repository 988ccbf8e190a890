"""model.json: an inert regression model. The equation, nomogram, calculator and `predict` all read this."""

import hashlib
from collections.abc import Iterable
from itertools import pairwise
from math import inf
from operator import not_
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator
from pydantic_core import from_json

from cvaudit.errors import CvauditError
from cvaudit.evidence import formats
from cvaudit.evidence.base import NUMERIC_TYPES, Evidence
from cvaudit.evidence.durations import TimeScale, as_written, in_round_terms
from cvaudit.evidence.fill_model import FillModel
from cvaudit.evidence.formula import MAX_FORMULA_STEPS, Formula, columns_in, gives_one_value
from cvaudit.evidence.outcome_kinds import OutcomeKind
from cvaudit.evidence.population import Population
from cvaudit.evidence.release_rules import Exact, Part, Shown

# Limits on a file that someone else may have written, far beyond any real model.
MAX_BYTES = 5_000_000
MAX_TERMS = 2_000
MAX_FACTORS = 4
MAX_STEPS = 100

# In the form that pydantic's `exclude` takes. A field that is added to this file's types must be named here,
# unless it is written only where it has a value.
_ADDED_IN_VERSION_2: dict[str, Any] = {
    "outcome_kind": True,
    "id": True,
    "fill_model": True,
    "inputs": {"__all__": {"missing_up_to", "reach", "has_rare_reference", "formula"}},
    "terms": {"__all__": {"is_rare"}},
}

LEAST_REACH = 10  # in widths of an input's usual range

_SHARES_TOLERANCE = 1e-3  # how far rounding may take the sum of a hazard's shares from 1
_KNOT_COUNTS = range(3, 8)

# Each transform takes only values above this.
_DOMAIN_FLOORS = {"log": 0, "log1p": -1, None: -inf}


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _is_least_reach(reach: float) -> bool:
    return reach == LEAST_REACH


class ModelInput(Evidence):
    name: Shown[str]
    label: Shown[str]
    type: Shown[Literal["number", "integer", "binary", "category"]]
    unit: Shown[str | None] = None
    min: Exact[float | None] = None  # the schema's plausible range
    max: Exact[float | None] = None
    levels: Shown[tuple[str, ...]] = ()  # a category's levels that development saw; the first is the reference
    unseen_levels: Shown[tuple[str, ...]] = ()  # declared, never seen, and so refused
    transform: Shown[Literal["log1p", "log"] | None] = None
    knots: Exact[tuple[float, ...]] = ()  # on the transformed scale
    # What stands in for a gap: a value on the original scale, 0 or 1, or a level. None refuses gaps.
    # Where the model has a `fill_model`, that fills the gap, and this is only the typical value.
    fill: Exact[float | str | None] = None
    usual: Exact[tuple[float, float] | None] = None  # round numbers spanning most development values, for axes
    spelling: Exact[dict[str, Any]] = {}  # the schema's column block, by which `predict` reads a cell
    missing_up_to: Exact[float | None] = None  # development's share of gaps, rounded up to a twentieth
    # In widths of the usual range: a power of ten that is several times as far outside it as development went.
    reach: Exact[float | None] = None
    # The same below the usual range, on the transformed scale. It is written only where it is more than the least.
    reach_below: Exact[float] = Field(default=LEAST_REACH, ge=LEAST_REACH, exclude_if=_is_least_reach)
    has_rare_reference: Shown[bool] = False  # only a handful of people had its first level, or a no
    # A derived input is never asked for or filled: it is worked out from the raw inputs, once they have been filled.
    # Its own `fill` serves only where filled values leave the formula without an answer.
    formula: Part[Formula] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._check_levels()
        self._check_curve()
        self._check_fill()
        if self.formula:
            _require(
                len(self.formula) <= MAX_FORMULA_STEPS and gives_one_value(self.formula), "a formula is not usable"
            )
            _require(self.type != "category" and self.fill is not None, "a derived input needs a typical number")
        if self.usual:
            low, high = self.usual
            _require(_DOMAIN_FLOORS[self.transform] < low < high, "the usual range is not usable")
        _require(self.missing_up_to is None or 0 < self.missing_up_to <= 1, "the share of gaps is not a share")
        _require(self.is_numeric or not self.usual, "only a number has a usual range")
        return self

    @property
    def is_numeric(self) -> bool:
        return self.type in NUMERIC_TYPES

    @property
    def sources(self) -> tuple[str, ...]:
        """The raw inputs that it is derived from, if any."""
        return columns_in(self.formula)

    def _check_levels(self) -> None:
        declared = (*self.levels, *self.unseen_levels)
        if self.type == "category":
            _require(len(self.levels) > 0, "levels go with a category")
        else:
            _require(not declared, "levels go with a category")
        _require(len(set(declared)) == len(declared), "a level is listed twice")

    def _check_curve(self) -> None:
        if self.transform or self.knots:
            _require(self.is_numeric, "only a number is curved")
        if self.knots:
            _require(len(self.knots) in _KNOT_COUNTS, "a spline has three to seven knots")
            _require(all(low < high for low, high in pairwise(self.knots)), "the knots must rise")

    def _check_fill(self) -> None:
        if self.fill is None:
            return
        if self.type == "category":
            _require(self.fill in self.levels, "the fill is not a level")
        elif self.type == "binary":
            _require(self.fill in (0, 1), "the fill is not a level")
        else:
            is_usable = not isinstance(self.fill, str) and self.fill > _DOMAIN_FLOORS[self.transform]
            _require(is_usable, "the fill is not a usable number")


def sources_of(inputs: Iterable[ModelInput]) -> set[str]:
    return set().union(*(spec.sources for spec in inputs))


class Factor(Evidence):
    """With x the filled and transformed input, and t its k knots, a factor is one of:

    value: x.  level: 1 if the filled input is `level`.  missing: 1 if the input was a gap.
    spline: for j = `index` (from 0), ((x−t[j])₊³ − (x−t[k−2])₊³·(t[k−1]−t[j])/(t[k−1]−t[k−2])
            + (x−t[k−1])₊³·(t[k−2]−t[j])/(t[k−1]−t[k−2])) / (t[k−1]−t[0])².
    """

    input: Shown[str]
    kind: Shown[Literal["value", "level", "spline", "missing"]]
    level: Shown[str | None] = None
    index: Exact[int | None] = None

    def suits(self, spec: ModelInput) -> bool:
        if self.kind == "value":
            return spec.type != "category"
        if self.kind == "level":
            return self.level in spec.levels
        if self.kind == "spline":
            return self.index in range(len(spec.knots) - 2)
        return True


class Term(Evidence):
    """A coefficient times the product of its factors."""

    name: Shown[str]  # "AGE", "race=Black", "age'", "PTT missing", "AGE:HRT"
    factors: Part[tuple[Factor, ...]]
    coefficient: Exact[float]
    competing_coefficient: Exact[float] = Field(default=0.0, exclude_if=not_)  # in the model of a competing event
    is_rare: Shown[bool] = False  # it was other than zero for only a handful of people

    @property
    def is_used(self) -> bool:
        return bool(self.coefficient or self.competing_coefficient)


class Horizon(Evidence):
    """The time by which the risk is predicted."""

    time: Exact[float] = Field(gt=0)
    unit: Shown[str | None] = None

    @property
    def text(self) -> str:
        """As a paper would give it, such as "5 years" for 1826 days."""
        return in_round_terms(self.time, self.unit) if self.unit else self.exact

    @property
    def exact(self) -> str:
        """As the study wrote it."""
        return as_written(self.time, self.unit) if self.unit else f"a follow-up time of {self.time:.15g}"

    @property
    def scale(self) -> TimeScale:
        return TimeScale.of_horizon(self.time, self.unit) if self.unit else TimeScale()

    @property
    def in_full(self) -> str:
        """Such as "5 years (1826 days)"."""
        return self.exact if self.text == self.exact else f"{self.text} ({self.exact})"


class CompetingHazard(Evidence):
    """A second linear predictor, for an event that rules the outcome out.

    The risk depends on how the two hazards accrue against each other, and not on the clock. So each of a few steps has
    its share of the outcome's cumulative hazard and of this one's, and no time is stored.
    """

    intercept: Exact[float]
    steps: Exact[tuple[tuple[float, float], ...]]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _require(0 < len(self.steps) <= MAX_STEPS, f"competing hazards need 1 to {MAX_STEPS} steps")
        for shares in zip(*self.steps, strict=True):
            are_shares = min(shares) >= 0 and abs(sum(shares) - 1) <= _SHARES_TOLERANCE
            _require(are_shares, "the steps do not share out a hazard")
        return self


class SavedModel(Evidence):
    """The linear predictor is the intercept plus the sum of the terms. The kind of outcome turns it into a risk."""

    format: Shown[Literal["cvaudit-model"]] = "cvaudit-model"
    version: Exact[Literal[1, 2]] = 2  # as stored, in a model that was read from a file
    title: Shown[str]
    outcome: Shown[str]  # its label
    outcome_kind: Shown[OutcomeKind]
    horizon: Part[Horizon | None] = Field(default=None, exclude_if=not_)
    is_subdistribution: Shown[bool] = Field(default=False, exclude_if=not_)  # a Fine-Gray model
    synthetic: Shown[bool] = False
    implausible: Shown[Literal["keep", "missing"] | None] = None  # what development did with such values
    reading: Exact[dict[str, Any]] = {}  # the schema's `missing` and `file` blocks
    id: Shown[str | None] = None  # the name of the column that `predict` carries through
    population: Part[Population | None] = Field(default=None, exclude_if=not_)  # None if no eligibility is recorded
    inputs: Part[tuple[ModelInput, ...]]
    intercept: Exact[float]  # for a time to an event, the log of the baseline's cumulative hazard at the horizon
    terms: Part[tuple[Term, ...]]
    competing: Part[CompetingHazard | None] = Field(default=None, exclude_if=not_)
    fill_model: Part[FillModel | None] = None  # after multiple imputation; a risk is then the mean over its draws

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        within_limits = 0 < len(self.inputs) <= MAX_TERMS and len(self.terms) <= MAX_TERMS
        _require(within_limits, f"it needs 1 to {MAX_TERMS:,} inputs and terms")
        inputs = {spec.name: spec for spec in self.inputs}
        _require(len(inputs) == len(self.inputs), "an input is listed twice")
        names = ["intercept", *(term.name for term in self.terms)]
        _require(len(set(names)) == len(names), "two terms share a name")
        for term in self.terms:
            _require(0 < len(term.factors) <= MAX_FACTORS, f"a term has 1 to {MAX_FACTORS} factors")
            for factor in term.factors:
                _require(factor.input in inputs, "a term names an input that is not listed")
                _require(factor.suits(inputs[factor.input]), "a term does not suit its input")
        if self.fill_model:
            self._check_fill_model(self.fill_model)
        self._check_time()
        self._check_formulas(inputs)
        return self

    def _check_formulas(self, inputs: dict[str, ModelInput]) -> None:
        for spec in self.inputs:
            for step in spec.formula:
                if step.column is None:
                    continue
                source = inputs.get(step.column)
                if source is None or source.formula:
                    raise ValueError("a formula names something other than a raw input")
                suits = step.level in (*source.levels, *source.unseen_levels) if source.levels else step.level is None
                _require(suits, "a formula does not suit its input")

    def _check_time(self) -> None:
        if self.outcome_kind is OutcomeKind.TIME_TO_EVENT:
            _require(self.horizon is not None, "a model of a time to an event needs its horizon")
        else:
            _require(not (self.competing or self.is_subdistribution), "only a time to an event has competing events")
        if self.competing is None:
            _require(not any(term.competing_coefficient for term in self.terms), "the competing hazard is missing")

    def _check_fill_model(self, fill_model: FillModel) -> None:
        found = [(column.input, column.level, bool(column.values)) for column in fill_model.columns]
        expected: list[tuple[str, str | None, bool]] = []
        for spec in self.used_inputs:
            if spec.formula:
                continue
            if spec.type == "category":
                expected += [(spec.name, level, False) for level in spec.levels[1:]]
            else:
                expected.append((spec.name, None, spec.type != "binary"))
        _require(found == expected, "the fill model does not suit the inputs")
        _require(all(spec.fill is not None for spec in self.inputs), "a model that fills gaps needs typical values")

    @property
    def used_inputs(self) -> list[ModelInput]:
        """Those that can change a risk, through a term or a derived input, or by helping to fill another's gap."""
        names = self.fill_model.input_names if self.fill_model else set()
        for term in self.used_terms:
            names.update(factor.input for factor in term.factors)
        names |= sources_of(spec for spec in self.inputs if spec.name in names)
        return [spec for spec in self.inputs if spec.name in names]

    @property
    def raw_inputs(self) -> list[ModelInput]:
        """Those that are read, and not derived."""
        return [spec for spec in self.inputs if not spec.formula]

    def without_formulas(self) -> Self:
        """As a model that is handed the values of its derived inputs."""
        inputs = tuple(spec.model_copy(update={"formula": ()}) for spec in self.inputs)
        return self.model_copy(update={"inputs": inputs})

    @property
    def used_terms(self) -> list[Term]:
        """Those whose coefficient no penalty has set to zero."""
        return [term for term in self.terms if term.is_used]

    def outcome_hazard_alone(self) -> Self:
        """Its linear predictor is the outcome's. Its risks would ignore any competing event."""
        return self._of_one_hazard(self.intercept, [term.coefficient for term in self.terms])

    def competing_hazard_alone(self) -> Self:
        """Likewise, with the competing event's linear predictor."""
        intercept = self.competing.intercept if self.competing else 0.0
        return self._of_one_hazard(intercept, [term.competing_coefficient for term in self.terms])

    def _of_one_hazard(self, intercept: float, slopes: list[float]) -> Self:
        terms = []
        for term, slope in zip(self.terms, slopes, strict=True):
            terms.append(term.model_copy(update={"coefficient": slope, "competing_coefficient": 0.0}))
        return self.model_copy(update={"intercept": intercept, "terms": tuple(terms), "competing": None})

    def to_json(self) -> bytes:
        """In the version that it was made in, so that a model's published hash never changes."""
        later_fields = _ADDED_IN_VERSION_2 if self.version == 1 else None
        return self.model_dump_json(indent=1, exclude=later_fields).encode() + b"\n"

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.to_json()).hexdigest()

    @staticmethod
    def file_content(path: Path) -> bytes:
        """Only so much is read as shows that a file is too large, since it may be an extract named by mistake."""
        try:
            with path.open("rb") as file:
                return file.read(MAX_BYTES + 1)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            remedy = "Name the model.json in a run's folder."
            raise CvauditError(str(path), f"The file cannot be read: {reason}.", remedy) from None

    @classmethod
    def from_json(cls, content: bytes, place: str) -> Self:
        """From this release's format or any earlier one."""
        remedy = "Use the model.json of a run, unedited, or upgrade cvaudit if a newer release wrote it."
        if len(content) > MAX_BYTES:
            raise CvauditError(place, f"The file is over {MAX_BYTES:,} bytes, so it is not a model.", remedy)
        try:
            parsed = from_json(content)
            formats.MODEL.migrate(parsed, place)
            return cls.model_validate(parsed)
        except ValueError as error:
            raise CvauditError(place, f"This is not a model file{_own_fault(error)}.", remedy) from None


def _own_fault(error: ValueError) -> str:
    """Only the wording of this file's checks is quoted: the file may be an extract that was named by mistake."""
    if isinstance(error, ValidationError):
        fault = error.errors()[0].get("ctx", {}).get("error")
        if isinstance(fault, ValueError):
            return f": {fault}"
    return ""
