"""Finds the columns that record how follow-up went: other times to events, and the flags that go with them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats, Mask
from cvaudit.draft.outcomes.base import DraftedOutcome
from cvaudit.draft.proposal import Proposal
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN, NUMERIC_TYPES
from cvaudit.gate.heuristics.follow_up_times import COPY_CORRELATION, Times, correlation
from cvaudit.gate.heuristics.time_names import TimeName
from cvaudit.gate.profile.follow_up import moments_with
from cvaudit.gate.profile.strata import RowStrata
from cvaudit.stats.two_groups import mann_whitney

# Two times to events are equal in whoever had neither. Small whole numbers also agree by chance, which is allowed for.
EQUAL_BEYOND_CHANCE = 0.2  # of the rows that have both
# An event can be seen only during follow-up, so its time is never the longer.
FEWEST_EXCEEDING_BY_CHANCE = 15  # rows; with fewer, a measurement could stay below by luck
FEWEST_EXCEEDING_IF_NAMED = 3  # where its name mentions time
MOST_EXCEEDING = 0.05  # as a share of those, which allows for slips
# A time to an event is blank where follow-up ended first. Gaps in a measurement have little to do with follow-up.
BLANKS_FOLLOW_TIME_P = 0.001
FLAG_AGREES = 0.9  # in the rows on each side of the flag


def follow_up_records(
    candidates: Sequence[Proposal], target: DraftedOutcome, strata: RowStrata
) -> Iterator[tuple[Proposal, str]]:
    """Each such column, with what was seen in it."""
    follow_up = target.follow_up
    other_times = []
    for proposal in candidates:
        if proposal.type not in NUMERIC_TYPES:
            continue
        times = Times.of(proposal.name, proposal.labelled_profile(strata), target.outcome)
        if times.look_like_time_to_event():
            other_times.append(proposal)
            yield proposal, "it looks like a time to an event"
        elif follow_up and _repeats(proposal.row_values(), follow_up.row_values()):
            other_times.append(proposal)
            yield proposal, f"it largely repeats {follow_up.name}"
        elif follow_up and _falls_within(proposal.row_values(), follow_up.row_values(), times.name):
            other_times.append(proposal)
            yield proposal, f"it seems to be a time within {follow_up.name}"
    if follow_up is None:
        return

    later_events = {"censoring": target.is_censored()}
    for proposal in other_times:
        later_events[f"the event of {proposal.name}"] = proposal.row_values() < follow_up.row_values()
    later_events["a competing event"] = target.had_competing_event()
    for proposal in candidates:
        if proposal.type != "binary":
            continue
        for description, had_it in later_events.items():
            if _flags(proposal.row_values(), had_it):
                yield proposal, f"it seems to record {description}"
                break


def _repeats(values: Floats, follow_up: Floats) -> bool:
    has_both = ~np.isnan(values) & ~np.isnan(follow_up)
    if has_both.sum() < FEWEST_ROWS_SHOWN:
        return False
    values = values[has_both]
    follow_up = follow_up[has_both]
    if correlation(moments_with(values, follow_up)) >= COPY_CORRELATION:
        return True
    shares = pd.Series(values).value_counts(normalize=True)
    follow_up_shares = pd.Series(follow_up).value_counts(normalize=True)
    by_chance = (shares * follow_up_shares).sum()
    return bool((values == follow_up).mean() - by_chance >= EQUAL_BEYOND_CHANCE)


def _falls_within(values: Floats, follow_up: Floats, name: TimeName) -> bool:
    """Whether it hardly ever exceeds the row's own follow-up time, though it often exceeds those of other rows."""
    by_chance = exceeding_by_chance(values, follow_up)
    if (values > follow_up).sum() > MOST_EXCEEDING * by_chance:
        return False
    if name not in (TimeName.UNIT, TimeName.VAGUE):
        return bool(by_chance >= FEWEST_EXCEEDING_BY_CHANCE)
    # An event that comes early, such as a response to treatment, is before nearly everyone's end of follow-up anyway.
    return bool(by_chance >= FEWEST_EXCEEDING_IF_NAMED) or _blanks_follow_time(values, follow_up)


def exceeding_by_chance(values: Floats, follow_up: Floats) -> float:
    """The rows in which the value would exceed the follow-up time, if the two had nothing to do with each other."""
    has_both = ~np.isnan(values) & ~np.isnan(follow_up)
    shorter_times = np.searchsorted(np.sort(follow_up[has_both]), values[has_both])
    return float(shorter_times.sum() / max(has_both.sum(), 1))


def _blanks_follow_time(values: Floats, follow_up: Floats) -> bool:
    """Whether the rows with a value were followed for a different time from those without."""
    is_followed = ~np.isnan(follow_up)
    with_value = follow_up[is_followed & ~np.isnan(values)]
    without = follow_up[is_followed & np.isnan(values)]
    if min(len(with_value), len(without)) < FEWEST_ROWS_SHOWN:
        return False
    p = mann_whitney(with_value, without)
    return p is not None and p < BLANKS_FOLLOW_TIME_P


def _flags(levels: Floats, had_it: Mask) -> bool:
    """Whether one level goes with these rows and the other with the rest, whichever way round."""
    is_recorded = ~np.isnan(levels)
    within = levels[is_recorded & had_it]
    outside = levels[is_recorded & ~had_it]
    if min(len(within), len(outside)) < FEWEST_ROWS_SHOWN:
        return False
    lower, higher = sorted([within.mean(), outside.mean()])
    return bool(lower <= 1 - FLAG_AGREES and higher >= FLAG_AGREES)
