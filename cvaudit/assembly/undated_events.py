"""Events with no date, or with only a year or a month, that may or may not lie in an outcome's window."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats, Mask
from cvaudit.assembly.asking import Tables
from cvaudit.assembly.code_sets import Levels
from cvaudit.assembly.episodes import Bounds, Episodes
from cvaudit.assembly.refusal import Queried, query_lines, with_rows
from cvaudit.assembly.tables.fields import Field, Kind
from cvaudit.assembly.tables.keys import blank_rows
from cvaudit.assembly.tables.stored import PieceRows
from cvaudit.evidence.numbers import counted
from cvaudit.extract.parsing.values import CellState
from cvaudit.extract.readers.fhir.columns import DECEASED
from cvaudit.study.cohort_file.columns import Verb
from cvaudit.study.cohort_file.definition import DefinedTable, EndingEvent, Variable
from cvaudit.study.cohort_file.windows import ALL_TIME

MOST_UNDATED = 0.5  # of a list of events. With more blanks, it probably lists those without one too
NEARLY_EVERYBODY = 0.9  # of the cohort's patients
FEWEST_SIGNS = 2  # that a table lists only events. Any one of them is also found in tables of everybody

_TRUE = Levels.of(["true"])


class Dated(NamedTuple):
    """What each episode's dated events show."""

    has_outcome: Mask
    has_any_event: Mask  # the outcome, or one that competes with it
    is_pending: Mask


def awaits_dates(tables: Tables, outcome: Variable, episodes: Episodes, bounds: Bounds, dated: Dated) -> Mask:
    """Whose outcome, otherwise known, hangs on such an event. The build stops if the event has no `undated`."""
    awaiting = np.zeros(len(episodes), bool)
    for event in outcome.ending_events:
        if event.undated == "ignore" or not _may_lack_dates(tables, event):
            continue
        is_doubtful = ~dated.is_pending & _in_doubt(tables, outcome, event, episodes, bounds, dated)
        if event.undated is None:
            _refuse_any(tables, event, episodes.where(is_doubtful))
        awaiting |= is_doubtful
    return awaiting


def assumed_earlier(tables: Tables, outcome: Variable, event: EndingEvent, episodes: Episodes) -> Floats:
    """How many of each episode's events are before the prediction only by the day that stands for their month."""
    if event.undated == "ignore" or not tables.definition.tables[event.rows.table].settings.partial_dates:
        return np.zeros(len(episodes))
    rows = _loosely_dated(tables, event, None if event.competes else outcome, episodes)
    if rows.empty or not _may_lack_dates(tables, event):
        return np.zeros(len(episodes))
    whole_past = Bounds(np.full(len(episodes), -np.inf), episodes.predict)
    return _taken(_across_an_end(rows, event, episodes, whole_past, is_death=False), episodes)


def _taken(pairs: pd.DataFrame, episodes: Episodes) -> Floats:
    by_episode = pairs.groupby("episode")["is_taken"].sum()
    return by_episode.reindex(episodes.frame.index, fill_value=0).to_numpy(float)


def _may_lack_dates(tables: Tables, event: EndingEvent) -> bool:
    """A blank `end` or `known` only says "not yet", and so does a blank time that is borrowed from one."""
    lent = tables.definition.tables[event.rows.table].borrowed.get("time")
    return event.rows.by == "time" and (lent is None or lent.role == "time")


def _in_doubt(
    tables: Tables, outcome: Variable, event: EndingEvent, episodes: Episodes, bounds: Bounds, dated: Dated
) -> Mask:
    variable = None if event.competes else outcome
    rows = _loosely_dated(tables, event, variable, episodes)
    if rows.empty:
        return np.zeros(len(episodes), bool)
    is_death = tables.definition.tables[event.rows.table].lists_deaths
    pairs = _across_an_end(rows, event, episodes, bounds, is_death)
    is_doubtful = episodes.frame.index.isin(pairs["episode"])

    def rows_within(window: Bounds) -> Floats:
        return tables.summarise(event.rows, episodes, window, variable).frame["used"].to_numpy(float)

    if is_death:
        # A death that is listed again has its date there, and any other event came before it.
        is_dated_elsewhere = rows_within(episodes.bounds(ALL_TIME)) > 0
        has_period = episodes.frame.index.isin(pairs["episode"][pairs["assumed"].notna()])
        is_doubtful &= has_period | ~(is_dated_elsewhere | dated.has_any_event)
    if outcome.verb is Verb.TIME_TO:
        return is_doubtful
    if event.competes:
        return is_doubtful & dated.has_outcome & (not is_death)
    # One event that surely lies in the window settles a yes.
    return is_doubtful & ~(dated.has_outcome & (rows_within(bounds) > _taken(pairs, episodes)))


def _across_an_end(
    rows: pd.DataFrame, event: EndingEvent, episodes: Episodes, bounds: Bounds, is_death: bool
) -> pd.DataFrame:
    """Each row beside each episode in whose window it may, but need not, lie. The times are by the clock."""
    origins = episodes.frame["origin"]
    windows = (
        episodes.frame[["patient", "stay"]].astype(object).assign(low=origins + bounds.low, high=origins + bounds.high)
    )
    pairs = windows.reset_index(names="episode").merge(rows, on="patient", suffixes=("", "_of_row"))
    if event.rows.same_stay:
        pairs = pairs[pairs["stay"] == pairs["stay_of_row"]]
    may_be_within = (pairs["last"] >= pairs["low"]) & (pairs["first"] <= pairs["high"])
    is_taken = pairs["assumed"].between(pairs["low"], pairs["high"])
    is_not_too_soon = (pairs["first"] >= pairs["low"]) | is_death  # someone in the cohort had not died before
    is_surely_within = is_taken & is_not_too_soon & (pairs["last"] <= pairs["high"])
    return pairs.assign(is_taken=is_taken)[may_be_within & ~is_surely_within]


def _loosely_dated(tables: Tables, event: EndingEvent, variable: Variable | None, episodes: Episodes) -> pd.DataFrame:
    """Each has its patient and stay, the first and last days that it can have been, and any that is assumed."""
    candidates = tables.candidates(event.rows, variable)
    blank_is_event: bool | None = None  # judged only for a table that has a blank
    frames = []
    for piece in candidates.table.pieces:
        rows = piece.open()
        if rows.has("time", "period_start"):
            frames.append(_described(candidates.usable(rows.where(~np.isnan(rows.values("time", "period_start"))))))
        blanks = candidates.usable(rows.where(blank_rows(rows, "time")))
        if not len(blanks):
            continue
        if blank_is_event is None:
            blank_is_event = not rows.has(DECEASED) and _lists_only_events(tables, event, episodes)
        if not blank_is_event:
            blanks = blanks.where(_show_an_event(blanks, candidates.table.defined))
        if len(blanks):
            frames.append(_described(blanks))
    return pd.concat(frames) if frames else pd.DataFrame()


def _described(rows: PieceRows) -> pd.DataFrame:
    described = {
        "patient": rows.texts("patient").to_numpy(zero_copy_only=False),
        "stay": rows.texts("stay").to_numpy(zero_copy_only=False) if rows.has("stay") else None,
        "assumed": rows.values("time", "number"),
        "first": rows.numbers("time", "period_start").fill_null(-np.inf).to_numpy(),
        "last": rows.numbers("time", "period_end").fill_null(np.inf).to_numpy(),
    }
    return pd.DataFrame(described).astype({"patient": object, "stay": object})


def _show_an_event(rows: PieceRows, table: DefinedTable) -> Mask:
    """Whether a row's other cells say that something happened. In REDCap, every row has a code."""
    if rows.has(DECEASED):
        return rows.matching(DECEASED, _TRUE.match)
    is_event = np.zeros(len(rows), bool)
    if rows.has("code") and not table.layout.spreads_records:
        is_event |= ~blank_rows(rows, "code")
    if rows.has("end"):
        is_event |= ~blank_rows(rows, "end")
    if table.settings.value:
        is_event |= rows.values(Field(Kind.NUMBER, table.settings.value).name, "state") != CellState.MISSING
    return is_event


def _lists_only_events(tables: Tables, event: EndingEvent, episodes: Episodes) -> bool:
    """If not, as in a file of patients with a column for their deaths, a blank time is someone without the event."""
    table = tables.loaded[event.rows.table]
    choose = tables.chooser(event.rows)
    patients = pd.Index(episodes.frame["patient"].unique())
    is_listed = np.zeros(len(patients), bool)
    chosen = 0
    undated = 0
    for piece in table.pieces:
        rows = choose(piece.open())
        is_listed |= patients.isin(rows.texts("patient").unique().to_pylist())
        chosen += len(rows)
        undated += int(blank_rows(rows, "time").sum())
    signs = [
        table.defined.is_file_of_deaths,
        bool(event.rows.where or table.defined.settings.where),
        undated <= MOST_UNDATED * chosen,
        is_listed.sum() < NEARLY_EVERYBODY * len(patients),
    ]
    return bool(sum(signs) >= FEWEST_SIGNS)


def _refuse_any(tables: Tables, event: EndingEvent, doubtful: Episodes) -> None:
    if not len(doubtful):
        return
    cause = (
        f"For {counted(len(doubtful), 'row')} of the cohort, '{event.name}' has a record in '{event.rows.table}' "
        "with no date, or with only a year or a month, that may or may not lie in the window."
    )
    remedy = (
        "Fill the dates in, or list a second column under that table's 'time'. Otherwise give "
        f"'{event.name}' 'undated: pending' to leave their outcome blank, or 'undated: ignore' to take a blank "
        "time for no event, and a year or month for the day that 'partial_dates' gives."
    )
    frame = doubtful.frame
    lines = query_lines("an event with no full date", event.name, frame["patient"].tolist(), frame["stay"].tolist())
    error = tables.definition.error(event.rows.path, cause, remedy)
    raise with_rows(error, [Queried(tables.definition.index.table, lines)])
