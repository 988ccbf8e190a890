"""A cohort on its way down the flow diagram, with a count of every row that leaves it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cvaudit.arrays import Mask
from cvaudit.cohort.cohort import Cohort
from cvaudit.evidence.description import CohortSummary, Exclusion
from cvaudit.evidence.gate import Period


@dataclass(frozen=True)
class Branch:
    cohort: Cohort
    start: int  # rows on entering the branch
    exclusions: tuple[Exclusion, ...] = ()
    overlap_checked: bool = False
    shared_patients: int = 0
    reused_ids: int = 0

    @classmethod
    def of(cls, cohort: Cohort) -> "Branch":
        return cls(cohort, len(cohort))

    def without(
        self, removed: Mask, kind: str, reason: str, listed_if_none: bool = False, gaps_in: Sequence[str] = ()
    ) -> "Branch":
        if not removed.any() and not listed_if_none:
            return self
        step = Exclusion(kind=kind, reason=reason, removed=int(removed.sum()), gaps_in=tuple(gaps_in))
        cohort = self.cohort.where(~removed) if removed.any() else self.cohort
        return replace(self, cohort=cohort, exclusions=(*self.exclusions, step))

    def summary(self, predictors: Sequence[str], **origin: object) -> CohortSummary:
        cohort = self.cohort
        return CohortSummary(
            **origin,
            start=self.start,
            exclusions=self.exclusions,
            n=len(cohort),
            events=cohort.responses.events,
            non_events=len(cohort) - cohort.responses.events,
            patients=None if cohort.patients is None else len(np.unique(cohort.people)),
            incomplete=int((~cohort.complete(predictors)).sum()),
            overlap_checked=self.overlap_checked,
            shared_patients=self.shared_patients,
            reused_ids=self.reused_ids,
            periods=_periods(cohort),
        )


def _periods(cohort: Cohort) -> dict[str, Period]:
    periods = {}
    for name, column in cohort.schema.columns.items():
        if column.type == "date" and cohort.values[name].notna().any():
            days = cohort.values[name]
            periods[name] = Period(first=f"{days.min():%Y-%m}", last=f"{days.max():%Y-%m}")
    return periods
