"""model.json: an inert regression model. The equation, nomogram, calculator and `predict` all read this."""

from typing import Any, Literal

from cvaudit.evidence.base import Evidence


class ModelInput(Evidence):
    name: str
    label: str
    type: Literal["number", "integer", "binary", "category"]
    unit: str | None = None
    min: float | None = None  # the schema's plausible range
    max: float | None = None
    levels: tuple[str, ...] = ()  # a category's levels that development saw; the first is the reference
    unseen_levels: tuple[str, ...] = ()  # declared, never seen, and so refused
    transform: Literal["log1p", "log"] | None = None
    knots: tuple[float, ...] = ()  # on the transformed scale
    fill: float | str | None = None  # stands in for a gap: on the original scale, 0 or 1, or a level; None refuses gaps
    usual: tuple[float, float] | None = None  # round numbers spanning most development values, for axes
    spelling: dict[str, Any] = {}  # the schema's column block, by which `predict` reads a cell


class Factor(Evidence):
    """With x the filled and transformed input, and t its k knots, a factor is one of:

    value: x.  level: 1 if the filled input is `level`.  missing: 1 if the input was a gap.
    spline: for j = `index` (from 0), ((x−t[j])₊³ − (x−t[k−2])₊³·(t[k−1]−t[j])/(t[k−1]−t[k−2])
            + (x−t[k−1])₊³·(t[k−2]−t[j])/(t[k−1]−t[k−2])) / (t[k−1]−t[0])².
    """

    input: str
    kind: Literal["value", "level", "spline", "missing"]
    level: str | None = None
    index: int | None = None


class Term(Evidence):
    """A coefficient times the product of its factors."""

    name: str  # "AGE", "race=Black", "age'", "PTT missing", "AGE:HRT"
    factors: tuple[Factor, ...]
    coefficient: float


class SavedModel(Evidence):
    """risk = 1 / (1 + exp(−(intercept + the sum of the terms)))."""

    format: Literal["cvaudit-model"] = "cvaudit-model"
    version: Literal[1] = 1
    title: str
    outcome: str  # its label
    synthetic: bool = False
    implausible: Literal["keep", "missing"] | None = None  # what development did with such values
    reading: dict[str, Any] = {}  # the schema's `missing` and `file` blocks
    inputs: tuple[ModelInput, ...]
    intercept: float
    terms: tuple[Term, ...]
