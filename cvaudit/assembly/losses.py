"""People whose own follow-up ended before the window of a yes-or-no outcome did.

They can be left out only if they have had no event, so the observed risk rises. No default mends that.
"""

import numpy as np

from cvaudit.arrays import Floats, Mask
from cvaudit.assembly.episodes import Episodes
from cvaudit.assembly.follow_up import FollowUp
from cvaudit.evidence.numbers import counted
from cvaudit.study.cohort_file.definition import Definition, TimeOf, Variable

MOST_LOST = 0.01  # of those followed. The risk then rises by at most about a hundredth of itself


def were_unregistered(
    definition: Definition, outcome: Variable, episodes: Episodes, followed: FollowUp, first_events: Floats
) -> Mask:
    """Those who were not registered at the prediction. They are set aside whatever became of them, and are not lost."""
    tables = [definition.tables[end.table] for end in outcome.followed_until if isinstance(end, TimeOf)]
    if not any(table.lists_registrations for table in tables):
        return np.zeros(len(episodes), bool)
    return (followed.last_counted <= episodes.predict) & (first_events > followed.last_counted)


def refuse_losses(definition: Definition, outcome: Variable, lost: int, followed: int) -> None:
    if outcome.settings.lost or lost <= MOST_LOST * followed:
        return
    cause = (
        f"For {lost:,} of {counted(followed, 'row')}, follow-up ended with no event before the window of "
        f"'{outcome.name}' did. To leave them out, and keep those who had the event, raises the observed risk."
    )
    remedy = (
        "Use 'time_to' in place of 'any', which allows for them. If what ended follow-up rules the outcome out, as "
        "death does, list it under 'competing'. To leave them out all the same, add 'lost: pending'."
    )
    raise definition.error((*outcome.path, "followed_until"), cause, remedy)
