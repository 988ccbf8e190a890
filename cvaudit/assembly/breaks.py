"""Breaks between a patient's periods of registration, in which no event would have been recorded."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvaudit.arrays import Floats, Mask
from cvaudit.assembly.episodes import Episodes
from cvaudit.assembly.tables.fields import DAY, REST_OF_DAY
from cvaudit.assembly.tables.stored import LoadedTable

LONGEST_JOIN = DAY  # one period may end on 31 December, and the next begin on 1 January


def periods_of(table: LoadedTable, episodes: Episodes) -> pd.DataFrame:
    """Those of the cohort's patients, in order and by the clock."""
    patients = pa.array(episodes.frame["patient"].unique(), pa.string())
    pieces = [
        piece.filter(pc.is_in(piece["patient"], patients)) for piece in table.normalised(["patient", "time", "end"])
    ]
    periods = pa.concat_tables(pieces).to_pandas().dropna(subset=["time", "end"], how="all")
    return periods.fillna({"time": -np.inf}).sort_values(["patient", "time", "end"])


def are_still_registered(periods: pd.DataFrame, episodes: Episodes) -> Mask:
    """Whether the period that began last has no end. It may have begun before the one that it follows was closed."""
    last = periods.drop_duplicates("patient", keep="last")
    return episodes.frame["patient"].isin(last["patient"][last["end"].isna()]).to_numpy()


def first_break(periods: pd.DataFrame, episodes: Episodes) -> tuple[Floats, Floats]:
    """When the first break that outlasts the prediction began, and the last moment of that day if it is a date alone.

    Both are since the index, and NaN with no such break. One that is under way at the prediction begins then.
    """
    predictions = episodes.frame["origin"] + episodes.predict
    asked = pd.DataFrame({"patient": episodes.frame["patient"].astype(object), "predict": predictions})
    breaks = asked.reset_index(names="episode").merge(_breaks(periods), on="patient")
    breaks = breaks[breaks["resumed"] > breaks["predict"] + LONGEST_JOIN]
    first = breaks.sort_values("resumed").drop_duplicates("episode").set_index("episode")
    first = first.reindex(episodes.frame.index)
    began = episodes.since_index(first["began"].astype(float), first["utc_offset"].astype(float))
    last_counted = began + np.where(first["is_date"].eq(True), REST_OF_DAY, 0)
    return np.maximum(began, episodes.predict), np.maximum(last_counted, episodes.predict)


def _breaks(periods: pd.DataFrame) -> pd.DataFrame:
    """The time before someone's first period is one too."""
    patient = periods["patient"].astype(object)
    # A period that was never closed lasts until the next.
    ends = periods["end"].fillna(periods["time"].groupby(patient).shift(-1))
    covered_until = ends.groupby(patient).cummax().groupby(patient).shift(fill_value=-np.inf)
    before = periods.groupby(patient)[["end_offset", "end_is_date"]].shift()
    breaks = {
        "patient": patient,
        "began": covered_until,
        "utc_offset": before["end_offset"],
        "is_date": before["end_is_date"],
        "resumed": periods["time"],
    }
    return pd.DataFrame(breaks)[periods["time"] > covered_until + LONGEST_JOIN]
