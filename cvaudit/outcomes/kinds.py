"""Finds the kind of outcome that a schema declares, or that a stored result or model was made with."""

from cvaudit.evidence.durations import TimeScale
from cvaudit.evidence.gate import Gate
from cvaudit.evidence.outcome_kinds import OutcomeKind
from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.outcomes.base import Anticipated, Outcome, Wording
from cvaudit.outcomes.binary.outcome import BinaryOutcome
from cvaudit.outcomes.study_wording import StudyWording
from cvaudit.outcomes.time_to_event.outcome import TimeToEventOutcome
from cvaudit.study.roles import Roles

KINDS: dict[OutcomeKind, type[Outcome]] = {kind.kind: kind for kind in (BinaryOutcome, TimeToEventOutcome)}


def outcome_of(roles: Roles) -> Outcome | None:
    """None for a table that has no outcome."""
    if roles.outcome is None:
        return None
    return KINDS[roles.outcome_kind].declared_by(roles.outcome, roles)


def outcome_in(gate: Gate) -> Outcome | None:
    """The outcome that an extract was gated with."""
    if gate.outcome is None or gate.outcome_kind is None:
        return None
    return KINDS[gate.outcome_kind].recorded_in(gate.outcome, gate)


def studied_outcome(gate: Gate) -> Outcome:
    """As `outcome_in`, for the gate of a run, which always has one."""
    outcome = outcome_in(gate)
    if outcome is None:
        raise ValueError("Only a check can lack an outcome.")
    return outcome


def kind_predicted_by(model: SavedModel) -> type[Outcome]:
    return KINDS[model.outcome_kind]


def study_wording(results: Results) -> StudyWording:
    return studied_outcome(results.gate).study_wording


def model_wording(results: Results) -> Wording:
    """For the model's own scale and effects. A logistic model keeps its odds even in a study that has follow-up."""
    model = results.model
    if model and model.saved:
        return kind_predicted_by(model.saved).wording_of(model.saved)
    outcome = studied_outcome(results.gate)
    if model and model.withheld.has_equation:
        return outcome.wording_of_form(model.withheld.has_competing_hazard, model.traits.is_subdistribution)
    return outcome.wording


def kind_planned_with(anticipated: Anticipated) -> type[Outcome]:
    return TimeToEventOutcome if anticipated.has_follow_up else BinaryOutcome


def time_scale(results: Results) -> TimeScale:
    """Of the figures and tables that run over follow-up."""
    horizon = studied_outcome(results.gate).saved_horizon
    return horizon.scale if horizon else TimeScale()
