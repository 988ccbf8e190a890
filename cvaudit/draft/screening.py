"""Says why a column should not be proposed as a predictor."""

from collections.abc import Sequence

import numpy as np

from cvaudit.draft.about_the_study import about_the_study
from cvaudit.draft.by_design import blank_by_design
from cvaudit.draft.copies import recoded_copies, rescaled_copies
from cvaudit.draft.end_times import end_times
from cvaudit.draft.hindsight import days_in_name, follow_up_block, has_later_levels, sounds_later
from cvaudit.draft.other_times import follow_up_records
from cvaudit.draft.outcomes.base import DraftedOutcome
from cvaudit.draft.proposal import Proposal
from cvaudit.draft.reasons import MOST_PREDICTOR_LEVELS, LeftOut, Reason
from cvaudit.gate.conditions import rows_expecting_value
from cvaudit.gate.heuristics.leakage import leak
from cvaudit.gate.profile.column import ColumnProfile
from cvaudit.gate.profile.strata import RowStrata
from cvaudit.study.table_schema import TableSchema
from cvaudit.workers.threads import one_thread

# A column is nearly constant if the rows that differ from its commonest value are below both of these.
FEWEST_DIFFERING_ROWS = 10
FEWEST_DIFFERING_SHARE = 0.01


def screen_predictors(candidates: Sequence[Proposal], target: DraftedOutcome, strata: RowStrata) -> None:
    asked_of_some = _asked_of_some(candidates, target, strata)
    for proposal in candidates:
        if proposal.left_out is None:
            proposal.left_out = _objection(proposal, target, strata, proposal in asked_of_some)
    for proposal, how in follow_up_records(candidates, target, strata):
        proposal.left_out = proposal.left_out or LeftOut(Reason.GIVES_OUTCOME_AWAY, how)
    if target.follow_up:
        # A copy of the follow-up time would pass for the end of any start that varies little.
        clocks = [each for each in candidates if not each.is_left_out_as(Reason.GIVES_OUTCOME_AWAY)]
        for end, start in end_times(clocks, target.follow_up):
            how = f"it differs from {start.name} by the follow-up time"
            end.left_out = end.left_out or LeftOut(Reason.GIVES_OUTCOME_AWAY, how)
    for proposal in follow_up_block(candidates):
        proposal.leave_out(Reason.AMONG_FOLLOW_UP)
    for proposal, question in blank_by_design([each for each in candidates if each.left_out is None]):
        proposal.left_out = LeftOut(Reason.BLANK_BY_DESIGN, f"they follow from {question.name}")
    with one_thread():
        for copy, original in rescaled_copies([each for each in candidates if each.left_out is None]):
            copy.left_out = copy.left_out or LeftOut(Reason.RESCALED_COPY, original.name)
    for copy, original in recoded_copies([each for each in candidates if each.left_out is None]):
        copy.left_out = LeftOut(Reason.RECODED_COPY, original.name)


def _asked_of_some(candidates: Sequence[Proposal], target: DraftedOutcome, strata: RowStrata) -> list[Proposal]:
    """The columns whose `when` leaves out a row that would be analysed."""
    conditional = [each for each in candidates if "when" in each.settings]
    if not conditional:
        return []
    parsed = {each.name: each.parsed() for each in (*candidates, target.event) if each.is_declared}
    schema = TableSchema(columns={name: each.column for name, each in parsed.items()})
    is_analysed = strata.positions != strata.unknown
    asked_of_some = []
    for proposal in conditional:
        is_asked = rows_expecting_value(schema, proposal.name, parsed)
        if not is_asked[is_analysed].all():
            asked_of_some.append(proposal)
    return asked_of_some


def _objection(proposal: Proposal, target: DraftedOutcome, strata: RowStrata, is_asked_of_some: bool) -> LeftOut | None:
    if proposal.type == "text":
        return LeftOut(Reason.FREE_TEXT)
    profile = proposal.profile(strata)
    known_strata = len(target.outcome.strata)
    is_valid = np.isin(profile.values, profile.valid.values)
    usable_rows = profile.counts[is_valid, :known_strata].sum(axis=1)  # at each valid value, with a known outcome

    if is_valid.any() and not usable_rows.any():
        return LeftOut(Reason.APART_FROM_OUTCOME)
    if np.count_nonzero(usable_rows) < 2:
        return LeftOut(Reason.CONSTANT)
    if is_asked_of_some:
        return LeftOut(Reason.ASKED_OF_SOME)
    if how := _gives_outcome_away(proposal, profile, target):
        return LeftOut(Reason.GIVES_OUTCOME_AWAY, how)
    if objection := about_the_study(proposal):
        return objection
    if usable_rows.sum() < strata.known_rows / 2:
        return LeftOut(Reason.MOSTLY_MISSING)
    differing_rows = usable_rows.sum() - usable_rows.max()
    if differing_rows < min(FEWEST_DIFFERING_ROWS, FEWEST_DIFFERING_SHARE * strata.known_rows):
        return LeftOut(Reason.NEARLY_CONSTANT)
    if len(profile.column.levels) > MOST_PREDICTOR_LEVELS:
        return LeftOut(Reason.TOO_MANY_LEVELS)
    return None


def _gives_outcome_away(proposal: Proposal, profile: ColumnProfile, target: DraftedOutcome) -> str | None:
    if how := leak(profile, target.outcome):
        return how
    if sounds_later(proposal.header):
        return "its name suggests that it is known only afterwards"
    if has_later_levels(proposal):
        return "its levels speak of death or follow-up"
    days = days_in_name(target.event.header)
    if days and days_in_name(proposal.header) == days:
        return f"its name suggests the same {days} days as the outcome"
    return None
