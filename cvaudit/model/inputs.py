"""Describes one predictor as a cohort has it: its levels, knots, fill and usual range."""

from collections.abc import Mapping, Sequence
from math import ceil, log10
from typing import Any

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats
from cvaudit.evidence.saved_model import LEAST_REACH, ModelInput, sources_of
from cvaudit.model.encoding import REFUSED, transformed
from cvaudit.model.failure import FitError
from cvaudit.stats.grids import inner_range, round_grid, tidy
from cvaudit.study.column import Column
from cvaudit.study.predictor import Predictor
from cvaudit.study.schema import Schema

VALUES_PER_KNOT = 5  # with fewer, the predictor stays linear
LEAST_KNOT_GAP = 1e-8  # as a share of the knots' span; closer knots differ by rounding error alone
USUAL_STEPS = 10
REACH_MARGIN = 5  # later patients may lie this many times as far out as any that the model saw
MISSING_STEPS = 20  # the share of gaps is stored coarsely, so that it gives no count back
_LONGEST_REACH = 1e100  # keeps the power from overflowing

# Harrell (2015), table 2.3.
KNOT_QUANTILES = {
    3: (0.1, 0.5, 0.9),
    4: (0.05, 0.35, 0.65, 0.95),
    5: (0.05, 0.275, 0.5, 0.725, 0.95),
    6: (0.05, 0.23, 0.41, 0.59, 0.77, 0.95),
    7: (0.025, 0.1833, 0.3417, 0.5, 0.6583, 0.8167, 0.975),
}


def describe_inputs(predictors: Mapping[str, Predictor], schema: Schema, frame: pd.DataFrame) -> list[ModelInput]:
    """The predictors, and then any other columns that they are derived from."""
    names = schema.with_sources(predictors)
    inputs = [describe_input(name, predictors.get(name, Predictor()), schema, frame[name]) for name in names]
    for index in whole_numbers_in_formulas(inputs):
        lower_median = frame[names[index]].quantile(0.5, interpolation="lower")
        inputs[index] = inputs[index].model_copy(update={"fill": float(lower_median)})
    return inputs


def whole_numbers_in_formulas(inputs: Sequence[ModelInput]) -> list[int]:
    """Their positions. Such an input is filled with a whole number, since a formula may ask whether it equals one."""
    sources = sources_of(inputs)
    return [index for index, spec in enumerate(inputs) if spec.type == "integer" and spec.name in sources]


def describe_input(name: str, options: Predictor, schema: Schema, cells: pd.Series) -> ModelInput:
    """Its fill is the cohort's median or mode."""
    column = schema.columns[name]
    recorded = cells.dropna()
    if recorded.empty:
        raise FitError("an empty predictor", f"'{name}' has no recorded value.", "Remove it from the predictors.")
    declared = column.model_dump(include={"type", "unit", "min", "max"})
    declared["name"] = name
    declared["label"] = schema.label(name)
    declared["missing_up_to"] = max(ceil(cells.isna().mean() * MISSING_STEPS), 1) / MISSING_STEPS
    declared["spelling"] = spelling_of(column)

    if name in schema.derived:
        declared["formula"] = schema.derived[name].formula

    if column.type == "category":
        counts = recorded.value_counts().reindex(column.level_names, fill_value=0)
        seen = tuple(counts.index[counts > 0])
        unseen = tuple(counts.index[counts == 0])
        return ModelInput(**declared, levels=seen, unseen_levels=unseen, fill=counts.idxmax())

    values = recorded.to_numpy(float)
    if column.type == "binary":
        return ModelInput(**declared, fill=float(values.mean() > 0.5))

    scaled = transformed(options.transform, values)
    require_domain(name, options.transform, scaled)
    stated_knots = tuple(transformed(options.transform, options.knots))
    usual = _usual_range(values, options.transform, column)
    return ModelInput(
        **declared,
        transform=options.transform,
        knots=stated_knots or _knots(scaled, options.spline),
        fill=float(np.median(values)),
        usual=usual,
        reach=_reach(values, *usual),
        reach_below=_reach_below(scaled, usual, options.transform),
    )


def spelling_of(column: Column) -> dict[str, Any]:
    """What a saved model keeps of a schema's column, so that new cells are read as the study's were."""
    return column.model_dump(mode="json", exclude_defaults=True, exclude={"gate", "sociodemographic"})


def require_domain(name: str, transform: str | None, scaled: Floats) -> None:
    if (scaled == REFUSED).any():
        raise FitError(
            "a value outside its transform's domain",
            f"'{name}' has values for which {transform or 'a model'} is undefined.",
            "Give the column a 'min' in the schema and set 'implausible: missing', or remove the transform. "
            "A derived column can be kept within bounds by max() in its formula.",
        )


def are_distinct(knots: Floats) -> bool:
    smallest_gap = (knots[1:] - knots[:-1]).min()
    return bool(smallest_gap > LEAST_KNOT_GAP * (knots[-1] - knots[0]))


def _knots(values: Floats, count: int | None) -> tuple[float, ...]:
    if not count or len(values) < VALUES_PER_KNOT * count:
        return ()
    knots = np.quantile(values, KNOT_QUANTILES[count])
    return tuple(knots) if are_distinct(knots) else ()


def _reach(values: Floats, low: float, high: float) -> float:
    """A power of ten, so that it tells next to nothing of the most extreme patient."""
    farthest = max(values.max() - high, low - values.min()) / (high - low)
    needed = min(max(REACH_MARGIN * float(farthest), LEAST_REACH), _LONGEST_REACH)
    return 10.0 ** ceil(log10(needed))


def _reach_below(scaled: Floats, usual: tuple[float, float], transform: str | None) -> float:
    if transform is None:
        return LEAST_REACH
    low, high = transformed(transform, usual)
    return _reach(np.minimum(scaled, high), low, high)


def _usual_range(values: Floats, transform: str | None, column: Column) -> tuple[float, float]:
    """Round numbers that span most values, within the transform's domain and, if possible, the column's limits."""
    low, high = inner_range(values)
    grid = round_grid(low, high, USUAL_STEPS, least_step=1 if column.type == "integer" else 0)
    start, end = float(grid[0]), float(grid[-1])
    if transformed(transform, start) == REFUSED:
        start = tidy(low, 1) if transform == "log" else tidy(low + 1, 1) - 1
    allowed_start = start if column.min is None else max(start, column.min)
    allowed_end = end if column.max is None else min(end, column.max)
    if allowed_start < allowed_end:
        return allowed_start, allowed_end
    return start, end
