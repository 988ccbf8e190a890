"""From a later extract to the rows that are monitored, with a reason for every row that is not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cvaudit.arrays import Floats, Mask
from cvaudit.cohort.cohort import Cohort
from cvaudit.evidence.monitoring import RunWords
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.extract.conditions import evaluate
from cvaudit.model.encoding import REFUSED, encode
from cvaudit.model.scoring import RiskModel
from cvaudit.monitoring.months import stray_dates
from cvaudit.study.conditions import Condition


@dataclass(frozen=True, repr=False)
class Patients:
    """The monitored rows."""

    cohort: Cohort
    dates: np.ndarray  # days
    risks: Floats
    is_incomplete: Mask
    implausible: dict[str, Mask] = field(default_factory=dict)  # by input, whether they were kept or set aside


class Sieve:
    """Gives each row the first reason for which it is left out."""

    def __init__(self, rows: int) -> None:
        self.is_kept = np.ones(rows, bool)
        self.left_out: dict[str, Mask] = {}

    def leave_out(self, rows: Mask, reason: str) -> None:
        newly = rows & self.is_kept
        if newly.any():
            self.left_out[reason] = newly | self.left_out.get(reason, False)
            self.is_kept = self.is_kept & ~newly

    def dates_left_out(self, dates: np.ndarray) -> dict[str, np.ndarray]:
        """By reason, of the rows that have one."""
        is_dated = ~np.isnat(dates)
        return {reason: dates[rows & is_dated] for reason, rows in self.left_out.items()}


def later_rows(sieve: Sieve, dates: np.ndarray, in_development: Mask, words: RunWords) -> Mask:
    """Those that have a month and are new to the model. Case mix is judged on all of them, as it was at the gate."""
    sieve.leave_out(in_development, f"A patient of {words.data}")
    sieve.leave_out(np.isnat(dates), "No date")
    is_stray = np.zeros(len(dates), bool)
    is_stray[sieve.is_kept] = stray_dates(dates[sieve.is_kept])
    sieve.leave_out(is_stray, "Dated years away from the other rows")
    return sieve.is_kept


def scored_patients(
    sieve: Sieve, cohort: Cohort, dates: np.ndarray, eligibility: Sequence[Condition], saved: SavedModel
) -> Patients:
    for condition in eligibility:
        met, broken = evaluate(condition, cohort.values)
        sieve.leave_out(broken, f"Did not meet: {condition.text}")
        sieve.leave_out(~met, f"Could not be judged on: {condition.text}")
    _leave_out_impossible_times(sieve, cohort, saved)

    names = [spec.name for spec in saved.raw_inputs]
    implausible = {name: implausible_rows(cohort, name) for name in names}
    if saved.implausible == "missing":
        cohort = cohort.blanked(names)
    encoded = encode(saved.inputs, cohort.values)
    for rows, reason in _unscorable(cohort, saved, encoded, implausible):
        sieve.leave_out(rows, f"Could not be scored: {reason}")
    risks = np.full(len(cohort), np.nan)
    risks[sieve.is_kept] = RiskModel.of(saved).risks(encoded[:, sieve.is_kept])
    sieve.leave_out(np.isnan(risks), "Could not be scored: a value is too extreme")

    kept = sieve.is_kept
    is_incomplete = ~cohort.complete(names)
    implausible_in_kept = {name: rows[kept] for name, rows in implausible.items()}
    return Patients(cohort.where(kept), dates[kept], risks[kept], is_incomplete[kept], implausible_in_kept)


def with_unreachable_values_flagged(cohort: Cohort, unreachable: dict[str, Mask]) -> Cohort:
    implausible = cohort.implausible.copy()
    for name, rows in unreachable.items():
        if rows.any():
            implausible[name] = rows | implausible_rows(cohort, name)
    return replace(cohort, implausible=implausible)


def implausible_rows(cohort: Cohort, name: str) -> Mask:
    return cohort.implausible[name].to_numpy() if name in cohort.implausible else np.zeros(len(cohort), bool)


def _leave_out_impossible_times(sieve: Sieve, cohort: Cohort, saved: SavedModel) -> None:
    name = cohort.schema.roles.follow_up
    if name is None:
        return
    sieve.leave_out(cohort.values[name].to_numpy() < 0, "Follow-up time is negative")
    if saved.implausible != "keep":
        sieve.leave_out(implausible_rows(cohort, name), "Follow-up time is implausible")


def _unscorable(
    cohort: Cohort, saved: SavedModel, encoded: Floats, implausible: dict[str, Mask]
) -> Iterator[tuple[Mask, str]]:
    """The rows that `predict` would refuse, or give no risk. `implausible` has each raw input's flags."""
    for spec, values in zip(saved.inputs, encoded, strict=True):
        if saved.implausible is None:
            yield implausible_rows(cohort, spec.name), f"{spec.label} is implausible"
        elif saved.implausible == "missing" and spec.fill is None and spec.name in implausible:
            yield implausible[spec.name], f"{spec.label} is implausible, and this model cannot fill it in"
        if spec.levels:
            yield values == REFUSED, f"{spec.label} has a level that development never saw"
        else:
            yield values == REFUSED, f"{spec.label} is outside what the model's arithmetic allows"
        if spec.fill is None:
            yield np.isnan(values), f"{spec.label} is missing, which this model does not allow"
    raw = cohort.values[[spec.name for spec in saved.raw_inputs]]
    has_no_input = raw.isna().all(axis=1).to_numpy()
    has_implausible = np.logical_or.reduce(list(implausible.values()))
    yield has_no_input & has_implausible, "every input is missing or implausible"
    yield has_no_input, "every input is missing"
