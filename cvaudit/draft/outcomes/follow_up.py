"""Asks about a column that looks like follow-up time, and declares the one that the user names."""

from collections.abc import Sequence

import numpy as np

from cvaudit.draft.outcomes.base import DraftedOutcome
from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import RemarkKind
from cvaudit.draft.types.shares import NUMBER_SHARE
from cvaudit.draft.wording import sentence, some_of
from cvaudit.errors import CvauditError
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN, NUMERIC_TYPES
from cvaudit.evidence.numbers import significant
from cvaudit.extract.parsing.values import CellState
from cvaudit.gate.heuristics.follow_up_times import FEWEST_RECORDED, Times
from cvaudit.gate.heuristics.time_names import TimeName, named_window, time_name, time_unit
from cvaudit.gate.profile.strata import ByEvent

_HOW_TO_ANSWER = (
    "To predict the event within a time T, add --follow-up COLUMN --horizon T, with T in that column's unit. "
    "If everyone's outcome is known, however long they were followed, add --follow-up none."
)
_KEPT_SETTINGS = ("missing", "unit", "max")


def ask_about_follow_up(candidates: Sequence[Proposal], target: DraftedOutcome, place: str) -> None:
    """To take such an outcome for a binary one would count everyone who left early as free of it."""
    strata = target.strata()
    window = named_window(target.event.name, target.event.label)
    found = []
    for proposal in candidates:
        if proposal.type not in NUMERIC_TYPES:
            continue
        times = Times.of(proposal.name, proposal.labelled_profile(strata), target.outcome)
        # A guess from the values alone is not worth a question if nobody left within the outcome's own window.
        is_harmless = times.name is TimeName.SILENT and window is not None and not times.are_cut_short(window)
        if times.look_like_follow_up() and not is_harmless:
            found.append(proposal)
    if found:
        raise CvauditError(place, _question(found), _HOW_TO_ANSWER)


def with_question(error: CvauditError, event: Proposal, proposals: Sequence[Proposal]) -> CvauditError:
    """Adds the question to a refusal of the outcome, so that both are answered at once. Only names can tell as yet."""
    found = []
    for proposal in proposals:
        name = time_name(proposal.name, proposal.label, event.name)
        if proposal.type in NUMERIC_TYPES and name in (TimeName.FOLLOW_UP, TimeName.TIME):
            found.append(proposal)
    if not found:
        return error
    return CvauditError(error.place, error.cause, f"{error.remedy} Also, {_question(found)} {_HOW_TO_ANSWER}")


def _question(found: Sequence[Proposal]) -> str:
    verb = "looks" if len(found) == 1 else "look"
    return f"{some_of([each.name for each in found])} {verb} like follow-up time, so the outcome may be censored."


def declare_follow_up(proposal: Proposal, event: Proposal) -> None:
    if proposal is event:
        raise CvauditError("--follow-up", "It names the outcome's own column.", "Name the column of times.")
    has_no_order = proposal.has_remark(RemarkKind.DATE_ORDER_UNSETTLED, RemarkKind.DATE_ORDERS_MIXED)
    holds_dates = proposal.type == "date" or has_no_order
    kept = {key: value for key, value in proposal.settings.items() if key in _KEPT_SETTINGS}
    proposal.start_again(type="number", **kept)
    if holds_dates or not proposal.adopt_if_readable(NUMBER_SHARE):
        remedy = "Give each row the time from the moment of prediction to its event, or to when it was last observed."
        raise CvauditError(f"Column '{proposal.name}'", "Follow-up time must be a number, and this is not.", remedy)
    proposal.left_out = None
    proposal.settings["min"] = 0
    unit = proposal.settings.get("unit") or time_unit(None, proposal.name, proposal.label)
    if unit:
        proposal.settings["unit"] = unit
    else:
        proposal.remark(RemarkKind.TIME_UNIT_UNKNOWN)


def refuse_unusable_follow_up(target: DraftedOutcome) -> None:
    """Such a draft could not run."""
    proposal = target.follow_up
    if proposal is None or target.horizon is None:
        return
    profile = proposal.profile(target.strata())
    others = ByEvent.of(profile.states, target.outcome).non_events
    if others[CellState.MISSING] > (1 - FEWEST_RECORDED) * others.sum():
        cause = "Most rows without the event have no time."
        remedy = "Name a column that also gives, for those rows, the time at which they were last observed."
        raise CvauditError(f"Column '{proposal.name}'", cause, remedy)

    rows = target.rows()
    known = rows[target.outcome.is_known(rows)]
    times = known[proposal.name].to_numpy()
    remedy = sentence(f"Give it in the unit of {proposal.name}")
    if len(times) >= FEWEST_ROWS_SHOWN:
        remedy += f" Its median is about {significant(float(np.median(times)), 2)}."
    if not (times >= target.horizon).any():
        raise CvauditError("--horizon", "Nobody was followed for so long.", remedy)
    if not target.outcome.responses(known).events:
        raise CvauditError("--horizon", "Nobody had the event so soon.", remedy)
