"""Whom a saved model was developed or validated on. It comes from the study's own files, and from no patient's row."""

from typing import Any, Literal, Self

from pydantic import model_validator

from cvaudit.evidence.base import Evidence
from cvaudit.evidence.conditions import ResolvedComparison
from cvaudit.evidence.formula import MAX_FORMULA_STEPS, Formula, columns_in, gives_one_value
from cvaudit.evidence.release_rules import Exact, Part, Shown


class EligibilityColumn(Evidence):
    """One that a condition reads, or that such a column is derived from. The model itself may have no use for it."""

    name: Shown[str]
    label: Shown[str]
    type: Shown[Literal["number", "integer", "binary", "category", "date", "text"]]
    unit: Shown[str | None] = None
    spelling: Exact[dict[str, Any]] = {}  # the schema's column block, by which `predict` reads a cell
    formula: Part[Formula] = ()  # if it is derived


class EligibilityCondition(Evidence):
    text: Shown[str]  # as the study wrote it; it is parsed, never run
    comparisons: Part[tuple[ResolvedComparison, ...]]


class Population(Evidence):
    use: Shown[Literal["developed", "validated"]]  # a published equation was developed elsewhere
    conditions: Part[tuple[EligibilityCondition, ...]]  # everyone met all of them
    columns: Part[tuple[EligibilityColumn, ...]]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        raw_names = {column.name for column in self.columns if not column.formula}
        for column in self.columns:
            if not column.formula:
                continue
            is_sound = len(column.formula) <= MAX_FORMULA_STEPS and gives_one_value(column.formula)
            if not (is_sound and raw_names.issuperset(columns_in(column.formula))):
                raise ValueError("a formula of its eligibility is not usable")
        return self
