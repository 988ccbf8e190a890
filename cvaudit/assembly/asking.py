"""The loaded tables, and the one way in which they are asked a question."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from cvaudit.assembly.candidates import Candidates
from cvaudit.assembly.choosing import Chooser
from cvaudit.assembly.code_lists import CodeLists
from cvaudit.assembly.corrections import may_be_withdrawn, refuse_doubtful_corrections
from cvaudit.assembly.engine import Engine
from cvaudit.assembly.episodes import INSTANT, Bounds, Episodes, KnownBy
from cvaudit.assembly.fates import Fate
from cvaudit.assembly.spellings import Spellings
from cvaudit.assembly.summary import Aggregate, Among, Query, answer, answer_on_cluster, match
from cvaudit.assembly.tables.fields import DAY, REST_OF_DAY
from cvaudit.assembly.tables.stored import DatesAlone, LoadedTable
from cvaudit.assembly.units import UnitUse, totalled
from cvaudit.study.cohort_file.columns import LOOKING_UP, MEASURING, Verb
from cvaudit.study.cohort_file.definition import Definition, Purpose, Selection, Variable
from cvaudit.workers import Workers

_AGGREGATE_OF_VERB = {
    Verb.MIN: Aggregate.MIN,
    Verb.MAX: Aggregate.MAX,
    Verb.MEAN: Aggregate.MEAN,
    Verb.SUM: Aggregate.SUM,
    Verb.DISTINCT: Aggregate.DISTINCT,
    Verb.VALUE: Aggregate.MAX,  # of values that must all be the same
    Verb.AGE: Aggregate.MAX,
}
_AGGREGATE_OF_TIES = {"max": Aggregate.MAX, "min": Aggregate.MIN, "mean": Aggregate.MEAN}
_AMONG = {Verb.FIRST: Among.EARLIEST, Verb.LAST: Among.LATEST}


@dataclass(frozen=True, repr=False)
class Summary:
    """`frame` has a row for each episode: used, earliest, latest and, with an aggregate, value and differ.

    A date alone is its midnight there. In first_over and last_over it is the last moment of its day: by the first, some
    row had surely happened, and by the second, all had.
    """

    frame: pd.DataFrame
    fates: pd.DataFrame  # episode, fate and rows, for rows in a window that were not simply used
    candidates: int  # rows of the whole table with these codes, whoever's they are and whenever
    other_case: int  # likewise, with one of these codes in another letter case or punctuation
    units: list[UnitUse]
    is_text: bool

    def rows_by_fate(self, episodes: Episodes) -> dict[Fate, int]:
        own = self.fates[episodes.frame.index.get_indexer(self.fates["episode"]) >= 0]
        rows = np.bincount(own["fate"], weights=own["rows"], minlength=len(Fate))
        return {fate: int(rows[fate]) for fate in Fate if fate is not Fate.USED}


@dataclass(repr=False)
class _Scan:
    """One pass over a table for some episodes, and what it counted on the way."""

    candidates: Candidates
    episodes: pa.Table
    with_codes: int = 0
    other_case: int = 0
    units: list[UnitUse] = field(default_factory=list)

    def pieces(self, jobs: int | None) -> Iterator[pa.Table]:
        stored = enumerate(self.candidates.table.pieces)
        for _, piece in Workers(jobs).stream(self.candidates.of_piece, stored):
            self.with_codes += piece.with_codes
            self.other_case += piece.other_case
            self.units += piece.units
            yield piece.table

    def matches_same_rows(self, other: "_Scan") -> bool:
        """As the lowest and the highest of one test do."""
        rows = _measured_rows(self.candidates.variable)
        return (
            rows is not None and rows == _measured_rows(other.candidates.variable) and self.episodes == other.episodes
        )


@dataclass(repr=False)
class Tables:
    definition: Definition
    loaded: dict[str, LoadedTable]
    code_lists: CodeLists
    engine: Engine
    workers: Workers
    labels: dict[str, pd.DataFrame] = field(default_factory=dict)  # of each table that has a dictionary
    _last_matched: _Scan | None = None
    _spellings: dict[str, Spellings] = field(default_factory=dict)

    def chooser(self, selection: Selection) -> Chooser:
        return Chooser.of(selection, self.code_lists, self.spellings(selection.table))

    def spellings(self, table: str) -> Spellings:
        if table not in self._spellings:
            listed = []
            for selection in self.definition.selections():
                if selection.table == table:
                    listed += self.code_lists.code_set([*selection.codes, *selection.excepted]).written
            self._spellings[table] = Spellings(self.loaded[table].rows_by_code, listed)
        return self._spellings[table]

    def candidates(
        self, selection: Selection, variable: Variable | None, span: tuple[float, float] = (-np.inf, np.inf)
    ) -> Candidates:
        table = self.loaded[selection.table]
        spellings = self.spellings(selection.table)
        index = self.chooser(self.definition.index) if _may_meet_own_row(self.definition, selection, variable) else None
        return Candidates(table, selection, self.chooser(selection), spellings, span, variable, index)

    def summarise(
        self, selection: Selection, episodes: Episodes, bounds: Bounds, variable: Variable | None = None
    ) -> Summary:
        """Of the selected rows within each episode's bounds. Without a `variable`, only their times are summed up."""
        table = self.loaded[selection.table]
        span = episodes.span(bounds, is_elapsed=bool(table.defined.settings.elapsed))
        candidates = self.candidates(selection, variable, span)
        query = _query(candidates)
        scan = _Scan(candidates, episodes.for_query(bounds, _known_by(candidates, episodes)))
        if self.workers.scheduler:
            found = answer_on_cluster(self.engine, self.workers, query, scan.pieces(self.workers.jobs), scan.episodes)
        else:
            scan = self._matched(query, scan)
            found = answer(self.engine, query)

        frame = found.summaries.to_pandas().set_index("episode").reindex(episodes.frame.index)
        frame["used"] = frame["used"].astype(float).fillna(0).where(bounds.are_known)
        if query.moment_dates is not DatesAlone.SOME:
            rest_of_day = REST_OF_DAY if query.moment_dates is DatesAlone.ALL else 0
            frame["first_over"] = frame["earliest"] + rest_of_day
            frame["last_over"] = frame["latest"] + rest_of_day
        fates = found.fates.to_pandas()
        refuse_doubtful_corrections(self.definition, selection, variable, fates)
        return Summary(frame, fates, scan.with_codes, scan.other_case, totalled(scan.units), candidates.is_text)

    def _matched(self, query: Query, scan: _Scan) -> _Scan:
        """The join is most of the work, so columns that follow each other and differ only in their verb share it."""
        if self._last_matched is None or not scan.matches_same_rows(self._last_matched):
            match(self.engine, query, scan.pieces(self.workers.jobs), scan.episodes)
            self._last_matched = scan
        return self._last_matched


def _may_meet_own_row(definition: Definition, selection: Selection, variable: Variable | None) -> bool:
    """Where a discharge has only its date, a stay of one day begins no sooner than it ends. It is no readmission."""
    if variable is None or variable.purpose is not Purpose.OUTCOME or variable.verb in LOOKING_UP:
        return False
    is_from_discharge = selection.table == definition.index.table and definition.timeline.at == "end"
    return is_from_discharge and selection.by == "time" and not selection.same_stay


def _measured_rows(variable: Variable | None) -> tuple[object, ...] | None:
    """All that decides which values a variable is made of. None unless its verb sums up values."""
    if variable is None or variable.rows is None or variable.verb not in MEASURING:
        return None
    options = variable.settings.model_dump(exclude={*map(str, MEASURING), "ties", "label"})
    return variable.rows.table, variable.column, variable.type, variable.purpose, options


def _known_by(candidates: Candidates, episodes: Episodes) -> KnownBy | None:
    """Whatever its window, a predictor is given no row that was dated or known after the moment of prediction."""
    variable = candidates.variable
    if variable is None or variable.purpose is not Purpose.PREDICTOR or variable.verb is Verb.AGE:
        return None
    predict = episodes.predict
    if variable.verb is Verb.VALUE or not variable.is_written:
        return KnownBy(predict, predict)
    # A date alone may be any moment of its day, so a prediction made in the course of that day cannot use it.
    since_midnight = (episodes.frame["origin"].to_numpy(float) + predict) % DAY
    return KnownBy(predict, np.where(since_midnight > 0, predict - since_midnight - INSTANT, predict))


def _query(candidates: Candidates) -> Query:
    table = candidates.table.defined
    selection = candidates.selection
    variable = candidates.variable
    aggregate = Aggregate.NONE
    among = Among.ALL
    keeps_undated = selection.by is None
    if variable:
        among = _AMONG.get(variable.verb, Among.ALL)
        aggregate = _AGGREGATE_OF_VERB.get(variable.verb, Aggregate.NONE)
        if among is not Among.ALL:
            aggregate = _AGGREGATE_OF_TIES[variable.ties]
        keeps_undated |= variable.verb in LOOKING_UP and variable.window is None
        keeps_undated |= table.layout.undated_rows_are_static and variable.purpose is not Purpose.OUTCOME
    return Query(
        aggregate,
        among,
        same_stay=selection.same_stay,
        skips_own_row=candidates.index is not None,
        has_moment=selection.by is not None,
        has_known=candidates.known_role is not None,
        has_corrections=candidates.has_corrections,
        has_withdrawals=may_be_withdrawn(table, selection),
        is_elapsed=bool(table.settings.elapsed),
        keeps_undated=keeps_undated,
        moment_dates=candidates.table.dates_alone(selection.by),
        known_dates=candidates.table.dates_alone(candidates.known_role),
    )
