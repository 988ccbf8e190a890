"""The SQL that joins one column's candidates to the episodes, keeps those in each window, and sums them up.

Nothing in it depends on the order of the rows, or on how they are divided between threads or workers.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pyarrow as pa

from cvaudit.assembly.engine import Engine, started
from cvaudit.assembly.fates import Fate
from cvaudit.assembly.tables.fields import REST_OF_DAY
from cvaudit.assembly.tables.stored import DatesAlone
from cvaudit.workers import Workers

# On a cluster, the patients are divided into parts of about this many rows, and into at least this many parts.
_ROWS_IN_PART = 1_000_000
_FEWEST_PARTS = 8

_SAMPLE_IN_EPISODE = "hash(episode, sample)"
_KEYS_AT_ONCE = 4_000_000  # are held in memory in the search for corrections

# A float's sum depends on the order of its terms, so each is first made a whole number of steps, which add exactly.
# An episode's step is 2^-61 of its largest value: far finer than a float, and within a 64-bit integer.
_STEP = "pow(2, ceil(log2(greatest(max(abs(value)), 1e-200))) - 61)"
_EXACT_SUM = "sum(round(value / step)::BIGINT)::DOUBLE * any_value(step)"


class Aggregate(Enum):
    NONE = auto()
    MIN = auto()
    MAX = auto()
    SUM = auto()
    MEAN = auto()
    DISTINCT = auto()


class Among(Enum):
    """Which of an episode's rows the aggregate is of."""

    ALL = auto()
    EARLIEST = auto()
    LATEST = auto()


_AGGREGATES = {
    Aggregate.MIN: "min(value)",
    Aggregate.MAX: "max(value)",
    Aggregate.SUM: _EXACT_SUM,
    Aggregate.MEAN: f"CASE WHEN min(value) = max(value) THEN min(value) ELSE {_EXACT_SUM} / count(*) END",
    Aggregate.DISTINCT: "count(DISTINCT value)",
}


@dataclass(frozen=True)
class Query:
    """It is given two tables. Their times are milliseconds, and the episodes' bounds are counted from the index.

    candidates: patient, fate and, as the fields below say, value, stay, sample, is_result, may_be_index, moment and
    known (each with its UTC offset, and with `_is_date` if only some are dates alone).
    episodes: episode, patient, stay, start, origin and utc_offset (of the index), and the bounds low, high, known_by
    and dates_known_by.
    """

    aggregate: Aggregate = Aggregate.NONE
    among: Among = Among.ALL
    same_stay: bool = False
    skips_own_row: bool = False
    has_moment: bool = False
    has_known: bool = False
    has_corrections: bool = False
    has_withdrawals: bool = False  # a later row replaces an earlier one even if it is no result
    is_elapsed: bool = False
    keeps_undated: bool = False
    moment_dates: DatesAlone = DatesAlone.NONE
    known_dates: DatesAlone = DatesAlone.NONE

    @property
    def matched(self) -> str:
        """Each candidate beside each episode in whose window it lies."""
        same_stay = "AND pieces.stay = episodes.stay" if self.same_stay else ""
        value = "NULL" if self.aggregate is Aggregate.NONE else "value"
        moment = self._since_index("moment") if self.has_moment else "NULL::DOUBLE"
        known = f"coalesce({self._since_index('known')}, 'infinity'::DOUBLE)" if self.has_known else "NULL::DOUBLE"
        is_undated = "false" if self.keeps_undated else "since IS NULL"
        is_date = _is_date("moment", self.moment_dates)
        is_known_by_date = _is_date("known", self.known_dates) if self.has_known else is_date
        is_own_row = "false"
        if self.skips_own_row:
            is_own_row = f"may_be_index AND pieces.stay IS NOT DISTINCT FROM episodes.stay AND {moment} = start"
        kept = ["episode", "since", "value"]
        if self.moment_dates is DatesAlone.SOME:
            kept.append("is_date")
        for_corrections = ""
        if self.has_corrections:
            # A blank `known` is neither earlier nor later, and what a predictor cannot yet see replaces nothing.
            kept += ["sample", "is_result", "reported_over"]
            kept.append("CASE WHEN known_since > known_by THEN NULL ELSE reported END AS reported")
            reported = self._since_index("known")
            rest_of_day = f"CASE WHEN {is_known_by_date} THEN {REST_OF_DAY} ELSE 0 END"
            for_corrections = f"sample, is_result, {reported} AS reported, {reported} + {rest_of_day} AS reported_over,"
        return f"""
            SELECT {", ".join(kept)}, CASE
                WHEN fate = {Fate.NOT_CHOSEN} THEN fate
                WHEN {is_undated} THEN {Fate.UNDATED}
                WHEN fate > {Fate.AT_LIMIT} THEN fate
                WHEN since > known_by OR known_since > known_by THEN {Fate.NOT_YET_KNOWN}
                ELSE fate END::TINYINT AS fate
            FROM (
                SELECT episode, low, high, fate, {value} AS value, {moment} AS since, {known} AS known_since,
                    {for_corrections}
                    {is_date} AS is_date, CASE WHEN {is_known_by_date} THEN dates_known_by ELSE known_by END AS known_by
                FROM pieces JOIN episodes ON pieces.patient = episodes.patient {same_stay}
                WHERE ({is_own_row}) IS NOT true
            )
            WHERE since IS NULL OR since BETWEEN low AND high"""

    @property
    def marking_replaced(self) -> str:
        """Changes the fate of each matched row that a row for the same sample is sure to have followed."""
        replacing = "reported IS NOT NULL" if self.has_withdrawals else "is_result"
        return f"""
            UPDATE matched
            SET fate = CASE WHEN reported_over < last_result THEN {Fate.CORRECTED} ELSE {Fate.WITHDRAWN} END
            FROM (
                SELECT episode, sample, max(reported) FILTER (is_result) AS last_result,
                    max(reported) FILTER ({replacing}) AS last_replacing
                FROM matched WHERE {_SAMPLE_IN_EPISODE} IN (SELECT key FROM repeated)
                GROUP BY episode, sample HAVING min(reported_over) < last_replacing
            ) AS later
            WHERE matched.episode = later.episode AND matched.sample = later.sample
                AND reported_over < last_replacing AND fate <= {Fate.AT_LIMIT}"""

    @property
    def summaries(self) -> str:
        used = f"SELECT * FROM matched WHERE fate <= {Fate.AT_LIMIT}"
        times = "min(since) AS earliest, max(since) AS latest"
        if self.moment_dates is DatesAlone.SOME:
            over = f"since + CASE WHEN is_date THEN {REST_OF_DAY} ELSE 0 END"
            times += f", min({over}) AS first_over, max({over}) AS last_over"
        spans = f"SELECT episode, count(*) AS used, {times} FROM used GROUP BY ALL"
        if self.aggregate is Aggregate.NONE:
            return f"WITH used AS ({used}) {spans}"

        chosen = "SELECT episode, value FROM used"
        if self.among is not Among.ALL:
            time = "earliest" if self.among is Among.EARLIEST else "latest"
            chosen += f" JOIN spans USING (episode) WHERE since IS NOT DISTINCT FROM {time}"
        source = "chosen"
        if self.aggregate in (Aggregate.SUM, Aggregate.MEAN):
            source += f" JOIN (SELECT episode, {_STEP} AS step FROM chosen GROUP BY episode) USING (episode)"
        return f"""
            WITH used AS NOT MATERIALIZED ({used}), spans AS ({spans}), chosen AS NOT MATERIALIZED ({chosen})
            SELECT * FROM spans JOIN (
                SELECT episode, {_AGGREGATES[self.aggregate]} AS value, min(value) <> max(value) AS differ
                FROM {source} GROUP BY episode
            ) USING (episode)"""

    def _since_index(self, column: str) -> str:
        """As in the gate, two times are compared as instants if both have a UTC offset, and otherwise by the clock."""
        if self.is_elapsed:
            return column
        return f"{column} - origin + coalesce(utc_offset - {column}_offset, 0)"


def _is_date(column: str, dates: DatesAlone) -> str:
    return {DatesAlone.NONE: "false", DatesAlone.SOME: f"{column}_is_date", DatesAlone.ALL: "true"}[dates]


_FATES = f"SELECT episode, fate, count(*) AS rows FROM matched WHERE fate <> {Fate.USED} GROUP BY ALL"


@dataclass(frozen=True, repr=False)
class Answer:
    summaries: pa.Table  # episode, used, earliest, latest, any first_over and last_over, and any value and differ
    fates: pa.Table  # episode, fate, rows; without the rows that were simply used


def match(engine: Engine, query: Query, candidates: Iterable[pa.Table], episodes: pa.Table) -> None:
    """The engine keeps the matched rows until the next are made."""
    engine.connection.execute("DROP TABLE IF EXISTS matched")
    with engine.lent("episodes", episodes):
        engine.hold("matched", candidates, query.matched, len(episodes))
    if query.has_corrections:
        _mark_replaced(engine, query)


def _mark_replaced(engine: Engine, query: Query) -> None:
    """Few samples have two rows, and sorting their keys finds them several times as fast as grouping does."""
    rows = engine.table("SELECT count(*) FROM matched")[0][0].as_py()
    parts = rows // _KEYS_AT_ONCE + 1
    found = []
    for part in range(parts):
        asked = f"SELECT {_SAMPLE_IN_EPISODE} FROM matched WHERE sample IS NOT NULL AND episode % ? = ?"
        keys = np.sort(engine.table(asked, parts, part)[0].to_numpy())
        found.append(keys[1:][keys[1:] == keys[:-1]])
    repeated = np.concatenate(found)
    if len(repeated):
        with engine.lent("repeated", pa.table({"key": repeated})):
            engine.connection.execute(query.marking_replaced)


def answer(engine: Engine, query: Query) -> Answer:
    """From the rows that were last matched."""
    return Answer(engine.table(query.summaries), engine.table(_FATES))


def answer_on_cluster(
    engine: Engine, workers: Workers, query: Query, candidates: Iterable[pa.Table], episodes: pa.Table
) -> Answer:
    """Each worker is sent all the candidates of some patients, and so needs no access to the files."""
    answers = [found for _, found in workers.stream(_answer_part, _parts(engine, query, candidates, episodes))]
    summaries = pa.concat_tables(found.summaries for found in answers)
    return Answer(summaries, pa.concat_tables(found.fates for found in answers))


@dataclass(frozen=True, repr=False)
class _Part:
    query: Query
    candidates: pa.Table
    episodes: pa.Table


def _parts(
    engine: Engine, query: Query, candidates: Iterable[pa.Table], episodes: pa.Table
) -> Iterator[tuple[int, _Part]]:
    engine.hold("all_episodes", [episodes])
    engine.hold("all_candidates", candidates, "SELECT * FROM pieces SEMI JOIN all_episodes USING (patient)")
    rows = engine.table("SELECT count(*) FROM all_candidates")[0][0].as_py()
    parts = max(rows // _ROWS_IN_PART, _FEWEST_PARTS)
    for part in range(parts):
        its_candidates = engine.table("SELECT * FROM all_candidates WHERE hash(patient) % ? = ?", parts, part)
        its_episodes = engine.table("SELECT * FROM all_episodes WHERE hash(patient) % ? = ?", parts, part)
        yield part, _Part(query, its_candidates, its_episodes)
    engine.drop("all_candidates")
    engine.drop("all_episodes")


def _answer_part(part: _Part) -> Answer:
    """A worker has no restricted folder, so it keeps its rows in memory."""
    with started(spill_folder=None, jobs=1) as engine:
        match(engine, part.query, [part.candidates], part.episodes)
        return answer(engine, part.query)
