"""Episodes: the rows of the cohort, each a patient with an index. Every other time is counted from that index."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from cvaudit.arrays import Floats, Mask
from cvaudit.assembly.choosing import Chooser
from cvaudit.assembly.engine import Engine
from cvaudit.assembly.tables.fields import DAY, REST_OF_DAY
from cvaudit.assembly.tables.stored import LoadedTable
from cvaudit.study.cohort_file.timeline import Timeline
from cvaudit.study.cohort_file.windows import Anchor, Moment, Window

INSTANT = 1.0  # millisecond: the step from a time to the next, by which an excluded end becomes an included one

_MILLISECOND = timedelta(milliseconds=1)
_MOST_CLOCKS_APART = 9 * DAY  # a UTC offset has two digits for its hours, and either sign

# An index's row is known by these. Their order is that of the cohort, and settles which of a patient's is the first.
_EPISODES = """
    SELECT patient, stay, time, time_offset, "end", end_offset, bool_and(end_is_date) AS end_is_date,
        sum(rows)::BIGINT AS rows
    FROM index_rows GROUP BY patient, stay, time, time_offset, "end", end_offset
    ORDER BY patient, "{at}" - coalesce({at}_offset, 0), time, stay, "end", time_offset, end_offset"""


class Bounds(NamedTuple):
    """A window for each episode, with both ends included. NaN is an end that is not known."""

    low: Floats
    high: Floats

    @property
    def are_known(self) -> Mask:
        return ~np.isnan(self.low) & ~np.isnan(self.high)


class KnownBy(NamedTuple):
    """For each episode, the latest rows that a predictor may use."""

    times: Floats
    dates: Floats  # for rows with no time of day


@dataclass(frozen=True, repr=False)
class Episodes:
    """`frame` has patient, stay, origin (the index, by its clock), utc_offset, start, end, end_is_date and rows.

    Its index numbers the episodes, and stays the same as some are left out.
    """

    frame: pd.DataFrame
    timeline: Timeline

    @classmethod
    def read(cls, engine: Engine, table: LoadedTable, chooser: Chooser, timeline: Timeline) -> Self:
        """Rows that say the same give one episode."""
        roles = ["patient", "stay", "time", "end"]
        pieces = table.normalised(roles, chooser)
        time = "NULL::DOUBLE" if table.defined.settings.elapsed else "time"
        distinct = f"""
            SELECT patient, stay, {time} AS time, time_offset, "end", end_offset, end_is_date, count(*) AS rows
            FROM pieces GROUP BY ALL"""
        engine.hold("index_rows", pieces, distinct)
        found = engine.table(_EPISODES.format(at=timeline.at or "time")).to_pandas()
        engine.drop("index_rows")

        frame = found[["patient", "stay", "end_is_date", "rows"]].assign(origin=0.0, utc_offset=np.nan)
        if timeline.at:
            frame["origin"] = found[timeline.at]
            frame["utc_offset"] = found[f"{timeline.at}_offset"]
        elif timeline.date:
            frame["origin"], frame["utc_offset"] = _clock_and_offset(timeline.date)
        episodes = cls(frame, timeline)
        frame["start"] = episodes.since_index(found["time"], found["time_offset"]) if timeline.is_dated else 0.0
        frame["end"] = found["end"]
        if not table.defined.settings.elapsed:
            frame["end"] = episodes.since_index(found["end"], found["end_offset"])
        return episodes

    def __len__(self) -> int:
        return len(self.frame)

    def where(self, kept: Mask) -> Self:
        return replace(self, frame=self.frame[kept])

    def since_index(self, clock: pd.Series | float, utc_offset: pd.Series | float = np.nan) -> Floats:
        clocks_apart = (self.frame["utc_offset"] - utc_offset).fillna(0)
        return (clock - self.frame["origin"] + clocks_apart).to_numpy(float)

    def at(self, moment: Moment | datetime) -> Floats:
        if isinstance(moment, datetime):
            return self.since_index(*_clock_and_offset(moment))
        if moment.anchor is Anchor.PREDICT:
            anchor = self.predict
        elif moment.anchor is Anchor.INDEX:
            anchor = np.zeros(len(self))
        else:
            anchor = self.frame[moment.anchor.value].to_numpy(float)
        return anchor + round(moment.offset / _MILLISECOND)

    def rest_of_day(self, moment: Moment) -> Floats:
        """How much later than `at` gives it a moment may be, where a stay has only a date for its end."""
        is_date = self.frame["end_is_date"].to_numpy(bool) & (moment.anchor is Anchor.END)
        return np.where(is_date, float(REST_OF_DAY), 0)

    @property
    def predict(self) -> Floats:
        return self.at(self.timeline.predict_at)

    def bounds(self, window: Window, same_stay: bool = False) -> Bounds:
        """Nothing can be said of the stay of an episode that has no stay's id."""
        low = np.full(len(self), -np.inf)
        high = np.full(len(self), np.inf)
        if window.start:
            low = self.at(window.start) + (0 if window.includes_start else INSTANT)
        if window.end:
            high = self.at(window.end) - (0 if window.includes_end else INSTANT)
        if same_stay:
            low[self.frame["stay"].isna().to_numpy()] = np.nan
        return Bounds(low, high)

    def span(self, bounds: Bounds, is_elapsed: bool) -> tuple[float, float]:
        """The first and last times, as a table writes them, that could lie within any of these bounds."""
        origin = 0 if is_elapsed else self.frame["origin"].to_numpy(float)
        slack = 0 if is_elapsed else _MOST_CLOCKS_APART
        first = np.fmin.reduce(origin + bounds.low, initial=np.inf)
        last = np.fmax.reduce(origin + bounds.high, initial=-np.inf)
        return first - slack, last + slack

    def for_query(self, bounds: Bounds, known_by: KnownBy | None) -> pa.Table:
        """Those whose window is known, in the form that `summary.Query` takes."""
        columns = {name: self.frame[name] for name in ("patient", "stay", "origin", "utc_offset", "start")}
        columns |= {"episode": self.frame.index, "low": bounds.low, "high": bounds.high}
        no_limit = np.full(len(self), np.nan)
        columns["known_by"], columns["dates_known_by"] = known_by or (no_limit, no_limit)
        table = pa.table({name: pa.array(column, from_pandas=True) for name, column in columns.items()})
        return table if bounds.are_known.all() else table.filter(bounds.are_known)


def _clock_and_offset(moment: datetime) -> tuple[float, float]:
    clock = moment.replace(tzinfo=UTC) - datetime.fromtimestamp(0, UTC)
    offset = moment.utcoffset()
    return round(clock / _MILLISECOND), np.nan if offset is None else offset / _MILLISECOND
