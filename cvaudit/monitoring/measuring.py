"""The counts and measures of any of the monitored rows."""

from typing import Any

import numpy as np

from cvaudit.arrays import Indices, Mask
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN, Estimate
from cvaudit.monitoring.patients import Patients
from cvaudit.validation.scored import FEWEST_ROWS, Scored

NO_PATIENTS = "no patient was monitored"
TOO_MANY_PENDING = "too many outcomes are pending"
TOO_FEW = "there are too few patients"


class Measurer:
    def __init__(self, patients: Patients, is_pending: Mask) -> None:
        cohort = patients.cohort
        self.patients = patients
        self.is_pending = is_pending
        self.register = cohort.outcome.measures
        known = cohort.values.loc[~is_pending, list(cohort.outcome.columns)]
        self.responses = cohort.outcome.responses(known) if len(known) else None
        self.position_among_known = (~is_pending).cumsum() - 1
        self.had_event = np.zeros(len(cohort), bool)
        if self.responses is not None:
            self.had_event[~is_pending] = self.responses.had_event

    def fields(self, rows: Indices, is_open: bool = False, only: str | None = None) -> dict[str, Any]:
        """Those of a `Watched`. `only` is the key of the one measure that is wanted."""
        has_mean = len(rows) >= FEWEST_ROWS_SHOWN
        return {
            "n": len(rows),
            "events": int(self.had_event[rows].sum()),
            "pending": int(self.is_pending[rows].sum()),
            "mean_risk": float(self.patients.risks[rows].mean()) if has_mean else None,
            "incomplete": int(self.patients.is_incomplete[rows].sum()),
            **self._estimates(rows, is_open, only),
        }

    def scored(self, known: Indices) -> Scored:
        """None of these rows is pending."""
        assert self.responses is not None
        _, people = np.unique(self.patients.cohort.people[known], return_inverse=True)
        return Scored(self.patients.risks[known], self.responses.take(self.position_among_known[known]), people)

    def _estimates(self, rows: Indices, is_open: bool, only: str | None) -> dict[str, Estimate]:
        keys = [only] if only else list(self.register)
        known = rows[~self.is_pending[rows]]
        if is_open:
            return dict.fromkeys(keys, Estimate(reason=TOO_MANY_PENDING))
        if self.responses is None or len(known) < FEWEST_ROWS:
            return dict.fromkeys(keys, Estimate(reason=TOO_FEW if len(rows) else NO_PATIENTS))
        scored = self.scored(known)
        return {only: scored.estimate(only)} if only else scored.group_measures().estimates
