"""A saved model as scales of points. Every point comes from the model's own scorer."""

from dataclasses import dataclass, replace
from itertools import pairwise, product
from math import ceil, floor, log10

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from cvaudit.evidence.numbers import significant
from cvaudit.evidence.saved_model import ModelInput, SavedModel
from cvaudit.model.scoring import term_values
from cvaudit.report.equation import used_inputs, used_terms
from cvaudit.report.tables.gate import with_unit

MAX_AXES_PER_GROUP = 8
MAX_LEVELS_PER_AXIS = 6

Value = float | str | None  # None: not known


@dataclass(frozen=True)
class Tick:
    label: str
    inputs: dict[str, Value]
    points: float


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: list[Tick]
    is_continuous: bool
    unknown: Tick | None


@dataclass(frozen=True)
class Nomogram:
    """log odds = offset + per_point × the total points."""

    axes: list[Axis]
    offset: float
    per_point: float
    most_points: float


def nomogram(model: SavedModel) -> Nomogram | None:
    groups = [_axes(model, group) for group in _interacting(model)]
    if not groups or not all(groups):
        return None
    spans = [(min(points), max(points)) for points in map(_all_points, groups)]
    per_point = max(high - low for low, high in spans) / 100
    if not per_point:
        return None
    ranked = sorted(zip(groups, spans, strict=True), key=lambda pair: pair[1][0] - pair[1][1])
    return Nomogram(
        axes=[_rescaled(axis, low, per_point) for group, (low, _) in ranked for axis in group],
        offset=model.intercept + sum(low for low, _ in spans),
        per_point=per_point,
        most_points=sum(high - low for low, high in spans) / per_point,
    )


def _all_points(axes: list[Axis]) -> list[float]:
    return [tick.points for axis in axes for tick in (*axis.ticks, axis.unknown) if tick]


def _rescaled(axis: Axis, lowest: float, per_point: float) -> Axis:
    def scaled(tick: Tick) -> Tick:
        return replace(tick, points=(tick.points - lowest) / per_point)

    return replace(axis, ticks=list(map(scaled, axis.ticks)), unknown=scaled(axis.unknown) if axis.unknown else None)


def _interacting(model: SavedModel) -> list[list[ModelInput]]:
    """Inputs whose points cannot be read apart."""
    groups: list[set[str]] = []
    for term in used_terms(model):
        names = {factor.input for factor in term.factors}
        groups = [*(group for group in groups if not group & names), names.union(*(g for g in groups if g & names))]
    return [[entry for entry in used_inputs(model) if entry.name in group] for group in groups]


def _axes(model: SavedModel, group: list[ModelInput]) -> list[Axis]:
    """An axis for the finest input at each setting of the others. Empty when they would be too many to read."""
    main = max(group, key=lambda entry: len(_values(entry, 16)))
    others = [entry for entry in group if entry is not main]
    flagged = {factor.input for term in used_terms(model) for factor in term.factors if factor.kind == "missing"}
    settings = [[*_values(entry, 3), *[None] * (entry.name in flagged)] for entry in others]
    if not _values(main, 16) or not 0 < np.prod(list(map(len, settings))) <= MAX_AXES_PER_GROUP:
        return []
    is_continuous = main.type in ("number", "integer")
    has_unknown = main.fill is not None and (is_continuous or main.name in flagged)
    axes = []
    for setting in product(*settings):
        fixed = {entry.name: value for entry, value in zip(others, setting, strict=True)}
        values = [*_values(main, 16), *[None] * has_unknown]
        patients = [fixed | {main.name: value} for value in values]
        ticks = [
            Tick(_label(main, p[main.name]), p, points)
            for p, points in zip(patients, _log_odds(model, patients), strict=True)
        ]
        unknown = ticks.pop() if has_unknown else None
        label = with_unit(main.label, main.unit) + "".join(f", {e.label} {_label(e, fixed[e.name])}" for e in others)
        step = MAX_LEVELS_PER_AXIS
        runs = _monotone_runs(ticks) if is_continuous else [ticks[i : i + step] for i in range(0, len(ticks), step)]
        for run in runs:
            part = f", {run[0].label} to {run[-1].label}" * (is_continuous and len(runs) > 1)
            axes.append(Axis(label + part, run, is_continuous, unknown if run is runs[0] else None))
    return axes


def _log_odds(model: SavedModel, patients: list[dict[str, Value]]) -> list[float]:
    """The sum of just those terms that these inputs take part in."""
    terms = tuple(term for term in used_terms(model) if term.factors[0].input in patients[0])
    inputs = tuple(entry for entry in model.inputs if entry.name in patients[0])
    frame = pd.DataFrame([{name: np.nan if value is None else value for name, value in p.items()} for p in patients])
    values = term_values(model.model_copy(update={"terms": terms, "inputs": inputs}), frame)
    return (values.to_numpy() @ [term.coefficient for term in terms]).tolist()


def _values(entry: ModelInput, about: int) -> list[Value]:
    if entry.type == "binary":
        return [0.0, 1.0]
    if entry.type == "category":
        return list(entry.levels)
    if (
        entry.type == "integer"
        and entry.min is not None
        and entry.max is not None
        and entry.max - entry.min < about
        and not entry.transform
    ):
        return [float(value) for value in range(ceil(entry.min), floor(entry.max) + 1)]
    if entry.usual is None:
        return []
    low, high = entry.usual
    ticks = list(MaxNLocator(about, steps=[1, 2, 5, 10], integer=entry.type == "integer").tick_values(low, high))
    if entry.transform and about > 3 and high > 8 * max(low, high / 1000):
        powers = range(floor(log10(max(low, high / 1000))), floor(log10(high)) + 1)
        ticks = [step * 10.0**power for power in powers for step in (1, 1.5, 2, 3, 5, 7)]
    inside = {float(f"{tick:.6g}") for tick in ticks if low < tick < high}
    return [*sorted({low, high, *inside})]


def _label(entry: ModelInput, value: Value) -> str:
    if value is None or isinstance(value, str):
        return value or "not known"
    return ("Yes" if value else "No") if entry.type == "binary" else significant(value, 6)


def _monotone_runs(ticks: list[Tick]) -> list[list[Tick]]:
    """A scale that turns back on itself cannot be read, so each stretch gets its own."""
    runs, rising = [[ticks[0]]], None
    for before, tick in pairwise(ticks):
        if rising is not None and rising != (tick.points > before.points):
            runs.append([before])
        runs[-1].append(tick)
        rising = tick.points > before.points
    return runs
