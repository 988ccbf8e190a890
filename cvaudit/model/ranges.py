"""How far a value may lie from those that a model saw. `predict`, `monitor` and the calculator all go by these."""

from math import inf
from typing import NamedTuple

from cvaudit.arrays import Floats, Mask
from cvaudit.evidence.saved_model import LEAST_REACH, ModelInput
from cvaudit.model.encoding import REFUSED, transformed, untransformed

FAMILIAR_SHARE = 0.3  # of an input's reach; within it a value is scored without remark


class Range(NamedTuple):
    """On the scale on which values are typed. An open end is infinite."""

    low: float = -inf
    high: float = inf

    def excludes(self, values: Floats) -> Mask:
        return (values < self.low) | (values > self.high)


def reachable_range(spec: ModelInput) -> Range:
    """Beyond it a value is implausible. It is open on a side where the input has a limit of its own."""
    if not (spec.usual and spec.reach):
        return Range()
    low, high = _widened(spec.usual, spec.reach)
    return Range(low if spec.min is None else -inf, high if spec.max is None else inf)


def familiar_range(spec: ModelInput) -> Range:
    """Beyond it a value is far outside any that the model saw. It too is open on a side that has a limit.

    A logarithm stretches low values, so the low end is also measured on the model's scale. It squeezes high ones,
    which would hide a wrong unit there, so the high end is measured only as typed.
    """
    if spec.usual is None:
        return Range()
    low, high = _widened(spec.usual, FAMILIAR_SHARE * (spec.reach or LEAST_REACH))
    if spec.transform:
        start, end = transformed(spec.transform, spec.usual)
        lowest, _ = _widened((start, end), FAMILIAR_SHARE * spec.reach_below)
        low = max(low, float(untransformed(spec.transform, lowest)))
    return Range(-inf if _has_lower_limit(spec) else low, high if spec.max is None else inf)


def _has_lower_limit(spec: ModelInput) -> bool:
    """`min: 0` sets no limit to a logarithm."""
    return spec.min is not None and float(transformed(spec.transform, spec.min)) != REFUSED


def _widened(usual: tuple[float, float], widths: float) -> Range:
    low, high = usual
    return Range(low - widths * (high - low), high + widths * (high - low))
