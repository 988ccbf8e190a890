"""Tells an odd patient, who is scored with a note, from a broken extract, which is refused."""

from collections.abc import Collection, Iterator

import pandas as pd
from scipy.special import bdtrc

from cvaudit.arrays import Floats, Mask
from cvaudit.evidence.numbers import counted
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.model.ranges import reachable_range
from cvaudit.model.scoring import RiskModel

# A column is refused only if chance would give so many faults less often than this, so one patient never is.
BEYOND_CHANCE = 0.001

TOLERATED_RISE = 0.15  # in a column's share of gaps, over development's
UNKNOWN_MISSING_SHARE = 0.8  # for a model file of version 1, which does not say, so that a dead feed is still caught


def are_too_many(faults: int, rows: int, tolerated_share: float) -> bool:
    return faults > 0 and bool(bdtrc(faults - 1, rows, tolerated_share) < BEYOND_CHANCE)


def jumps_in_missingness(model: SavedModel, is_blank: Mask, allowed: Collection[str]) -> list[str]:
    """`is_blank` is raw input × row. A row with no input gets no risk, and so is not counted, unless all are so."""
    has_input = ~is_blank.all(axis=0)
    if has_input.any():
        is_blank = is_blank[:, has_input]
    jumps = []
    for spec, blanks in zip(model.raw_inputs, is_blank, strict=True):
        share = spec.missing_up_to or UNKNOWN_MISSING_SHARE
        # A column that was mostly blank in development cannot rise far, and may go halfway to being empty.
        tolerated = share + min(TOLERATED_RISE, (1 - share) / 2)
        count = int(blanks.sum())
        if spec.name not in allowed and are_too_many(count, len(blanks), tolerated):
            before = f", against at most {share:.0%} in development" if spec.missing_up_to else ""
            jumps.append(f"'{spec.name}' is missing in {count:,} of {counted(len(blanks), 'row')}{before}")
    return jumps


def thinly_supported(model: SavedModel, encoded: Floats) -> Iterator[tuple[str, Mask]]:
    """Each term or reference level that only a handful of people had in development, with the rows that have it."""
    rare_terms = tuple(term for term in model.used_terms if term.is_rare)
    if rare_terms:
        scorer = RiskModel.of(model.model_copy(update={"terms": rare_terms, "fill_model": None}))
        for term, values in zip(rare_terms, scorer.terms(encoded)[1:], strict=True):
            yield term.name, values != 0
    for spec, values in zip(model.inputs, encoded, strict=True):
        if spec.has_rare_reference:
            yield f"{spec.name}={spec.levels[0] if spec.levels else 'no'}", values == 0


def unreachable(model: SavedModel, values: pd.DataFrame) -> dict[str, Mask]:
    """Where a column has no limit, a value beyond the model's reach is implausible, as a stray one is at the gate."""
    found = {}
    for spec in model.raw_inputs:
        if spec.reach:
            found[spec.name] = reachable_range(spec).excludes(values[spec.name].to_numpy(float))
    return found
