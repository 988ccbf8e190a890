"""The time-to-event outcome: how long each patient was followed, and what ended that."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cvaudit.arrays import Floats, Indices, Mask
from cvaudit.evidence.description import DevelopmentSize, ValidationSize
from cvaudit.evidence.gate import Gate
from cvaudit.evidence.outcome_kinds import OutcomeKind
from cvaudit.evidence.performance import Performance
from cvaudit.evidence.saved_model import Horizon, SavedModel
from cvaudit.measures.register import Register
from cvaudit.outcomes.base import Anticipated, Outcome, Responses, Sizes, Stratum, Wording
from cvaudit.outcomes.regression import Regression
from cvaudit.outcomes.study_wording import StudyWording
from cvaudit.outcomes.time_to_event import measures as own_measures
from cvaudit.outcomes.time_to_event import sample_size
from cvaudit.outcomes.time_to_event.counts import NOT_FOLLOWED
from cvaudit.outcomes.time_to_event.link import LINK
from cvaudit.outcomes.time_to_event.planning import planned_sizes
from cvaudit.outcomes.time_to_event.recalibration import RECALIBRATIONS
from cvaudit.outcomes.time_to_event.regression import CauseSpecific
from cvaudit.outcomes.time_to_event.responses import TimeToEventResponses
from cvaudit.outcomes.time_to_event.study_wording import words_for
from cvaudit.outcomes.time_to_event.timeline import CENSORED, COMPETING, OUTCOME
from cvaudit.outcomes.time_to_event.wording import CAUSE_SPECIFIC, FINE_GRAY, WORDING
from cvaudit.study.roles import Roles

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class TimeToEventOutcome(Outcome):
    """`column` holds the cause that ended follow-up, numbered as in `timeline`."""

    kind = OutcomeKind.TIME_TO_EVENT
    # The gate counts events at any time. A cohort counts those by the horizon.
    strata = (Stratum("0", "No outcome seen", has_event=False), Stratum("1", "With outcome", has_event=True))
    link = LINK
    has_intercept = False
    script = "outcomes/time_to_event.js"
    wording = WORDING
    model_kinds = ("cox", "ridge", "lasso", "elastic-net")
    measures = Register(own_measures.__name__)
    c_statistic_measure = "c_index"
    recalibrations = RECALIBRATIONS

    follow_up: str
    horizon: float | None  # None where a schema is checked without a study
    unit: str | None
    has_competing: bool

    @classmethod
    def declared_by(cls, column: str, roles: Roles) -> Self:
        return cls(column, str(roles.follow_up), roles.horizon, roles.time_unit, roles.has_competing)

    @classmethod
    def recorded_in(cls, column: str, gate: Gate) -> Self:
        return cls(column, str(gate.follow_up), gate.horizon, gate.time_unit, gate.has_competing)

    @property
    def gate_fields(self) -> dict[str, Any]:
        return super().gate_fields | {
            "follow_up": self.follow_up,
            "horizon": self.horizon,
            "time_unit": self.unit,
            "has_competing": self.has_competing,
        }

    @property
    def saved_horizon(self) -> Horizon | None:
        return None if self.horizon is None else Horizon(time=self.horizon, unit=self.unit)

    @classmethod
    def regression_of(cls, saved: SavedModel) -> Regression:
        own = super().regression_of(saved)
        return CauseSpecific.read(own, saved, saved.competing) if saved.competing else own

    @classmethod
    def planned_sizes(cls, anticipated: Anticipated) -> Sizes:
        return planned_sizes(anticipated)

    @property
    def study_wording(self) -> StudyWording:
        return words_for(self.saved_horizon, self.has_competing)

    @classmethod
    def wording_of_form(cls, has_competing_hazard: bool, is_subdistribution: bool) -> Wording:
        if has_competing_hazard:
            return CAUSE_SPECIFIC
        return FINE_GRAY if is_subdistribution else WORDING

    @property
    def columns(self) -> tuple[str, ...]:
        return self.column, self.follow_up

    def is_censored(self, values: Floats) -> Mask:
        return values == CENSORED

    def is_competing(self, values: Floats) -> Mask:
        return values == COMPETING

    def strata_of(self, values: Floats) -> Indices:
        return np.where(np.isnan(values), len(self.strata), values == OUTCOME).astype(np.intp)

    def unknown(self, rows: "pd.DataFrame") -> dict[str, Mask]:
        """A time of zero is known: it is an event, or a censoring, at the moment of prediction."""
        time = rows[self.follow_up].to_numpy()
        return super().unknown(rows) | {
            "Follow-up time not recorded": np.isnan(time),
            "Follow-up time is negative": time < 0,
        }

    def responses(self, rows: "pd.DataFrame") -> TimeToEventResponses:
        if self.horizon is None:
            raise ValueError("A study is refused long before this if it names no horizon.")
        time = rows[self.follow_up].to_numpy(float)
        cause = rows[self.column].to_numpy(np.intp)
        return TimeToEventResponses.cut_at(self.horizon, self, time, cause, self.has_competing)

    def observed_risk(self, scores: Performance) -> float | None:
        return scores.observed_risk

    def development_size(self, c_statistic: float | None, parameters: int, responses: Responses) -> DevelopmentSize:
        own = _timed(responses)
        rate = sample_size.EventRate.observed(own.time, own.had_event, own.horizon)
        return sample_size.development_size(c_statistic, parameters, rate)

    def validation_size(self, c_statistic: float | None, responses: Responses) -> ValidationSize:
        risk = _timed(responses).follow_up.observed_risk()
        if self.has_competing or np.isnan(risk):
            reason = "they do not allow for competing events" if self.has_competing else NOT_FOLLOWED
            return ValidationSize(
                required=None, available=None, reason=reason, prevalence=None, c_statistic=c_statistic
            )
        return sample_size.validation_size(c_statistic, risk, seen=responses.events / len(responses))


def _timed(responses: Responses) -> TimeToEventResponses:
    if not isinstance(responses, TimeToEventResponses):
        raise TypeError("These are the responses of another kind of outcome.")
    return responses
