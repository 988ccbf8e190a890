"""Who had the outcome, or an event that rules it out, before the moment of prediction."""

import numpy as np

from cvaudit.arrays import Mask
from cvaudit.assembly.asking import Tables
from cvaudit.assembly.episodes import INSTANT, Bounds, Episodes
from cvaudit.assembly.refusal import Queried, query_lines, with_rows
from cvaudit.assembly.undated_events import assumed_earlier
from cvaudit.evidence.numbers import counted
from cvaudit.study.cohort_file.definition import EndingEvent, Variable
from cvaudit.study.cohort_file.windows import ALL_TIME


def came_earlier(tables: Tables, outcome: Variable, event: EndingEvent, episodes: Episodes) -> Mask:
    """Whether each episode had the event before the moment of prediction.

    An event before the index is history, as an earlier admission is to a readmission. It counts all the same if it is
    in the same stay, or in the outcome's own window, or if it is a death, or nobody has it twice. One with only a
    date, on the day of the index, may have followed the index.
    """
    assert outcome.window
    selection = event.rows
    variable = None if event.competes else outcome
    window = episodes.bounds(outcome.window)
    predict = episodes.predict
    just_before = np.where(window.low <= predict, predict - INSTANT, predict)
    whole_past = Bounds(np.full(len(episodes), -np.inf), just_before)
    past = tables.summarise(selection, episodes, whole_past, variable).frame
    is_sure = past["used"].to_numpy(float) > assumed_earlier(tables, outcome, event, episodes)
    past = past[is_sure].reindex(past.index)
    latest = past["latest"].to_numpy(float)
    if selection.same_stay or np.isnan(latest).all():
        return ~np.isnan(latest)

    ever = tables.summarise(selection, episodes, episodes.bounds(ALL_TIME), variable).frame["used"]
    is_once_only = ever.max() <= 1 or tables.definition.tables[selection.table].lists_deaths
    # The index's own row is no event, unless it is the way in which a stay ended, such as by death.
    if selection.table == tables.definition.index.table and not (is_once_only and selection.by == "end"):
        return latest >= np.fmin(window.low, INSTANT)
    if is_once_only:
        return ~np.isnan(latest)
    return (latest >= window.low) | (past["last_over"].to_numpy(float) >= 0)


def counted_earlier(tables: Tables, outcome: Variable, episodes: Episodes) -> int:
    """Those who are kept although they had the outcome. Any whose fate the cohort file leaves open stop the build."""
    kept = 0
    for event in outcome.ending_events:
        if event.earlier is None:
            _refuse_any(tables, event, episodes.where(came_earlier(tables, outcome, event, episodes)))
        elif event.earlier == "keep" and not event.competes:
            kept = int(came_earlier(tables, outcome, event, episodes).sum())
    return kept


def _refuse_any(tables: Tables, event: EndingEvent, had_it: Episodes) -> None:
    if not len(had_it):
        return
    problem = "came before the moment of prediction"
    cause = f"For {counted(len(had_it), 'row')} of the cohort, '{event.name}' {problem}."
    remedy = "Add 'earlier: exclude' to leave them out, or 'earlier: keep' if it can happen to them again."
    if event.competes:
        remedy = (
            "Give this competing event 'earlier: exclude' to leave them out, "
            "or 'earlier: keep' if they can still have the outcome."
        )
    lines = query_lines(problem, event.name, had_it.frame["patient"].tolist(), had_it.frame["stay"].tolist())
    error = tables.definition.error(event.rows.path, cause, remedy)
    raise with_rows(error, [Queried(tables.definition.index.table, lines)])
