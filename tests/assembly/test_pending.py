"""In a simulated hospital whose extract stops on one day, the observed risk is the true one."""

import numpy as np
import pandas as pd
import pytest

from cvaudit.errors import CvauditError
from tests.assembly.building import build_file, write_hospital

ROWS = 12_000
RISK = 0.3
TOLERANCE = 0.02  # about three standard errors; counting the early events alone is out by 0.05 or more
OPENED = pd.Timestamp("2025-01-01")
EXTRACTED = pd.Timestamp("2025-03-01")
DAY = pd.Timedelta(days=1)
TABLES = {
    "stays": {"patient": "id", "stay": "id", "time": "in", "end": "out"},
    "deaths": {"patient": "id", "stay": "id", "time": "at"},
    "registered": {"patient": "id", "time": "from", "end": "to"},
}
MONTH = {"any": "deaths", "window": "(predict, predict+30d]"}


@pytest.fixture(scope="module")
def hospital():
    """Those who die do so within five days, and the others stay for up to 25."""
    rng = np.random.default_rng(1)
    came = pd.Series(OPENED + pd.to_timedelta(rng.integers(59 * 24, size=ROWS), "h"))
    dies = rng.random(ROWS) < RISK
    left = came + pd.to_timedelta(rng.integers(1, np.where(dies, 5, 25) * 24), "h")
    left = left.where(left <= EXTRACTED)
    died = left.where(dies)
    ids = np.arange(ROWS)
    return {
        "stays": pd.DataFrame({"id": ids, "in": came, "out": left, "died": died.notna().astype(int)}),
        "deaths": pd.DataFrame({"id": ids, "at": died}).dropna(),
        "registered": pd.DataFrame({"id": ids, "from": came - 400 * DAY, "to": died}),
    }


def built(folder, frames, outcome, tables=TABLES):
    definition = {"tables": tables, "index": {"from": "stays"}, "outcome": {"y": outcome}}
    return build_file(write_hospital(folder, definition), frames)


@pytest.mark.parametrize(
    "outcome",
    [
        MONTH,
        MONTH | {"followed_until": "2025-02-20"},
        MONTH | {"followed_until": "registered.end"},
        {"any": "deaths", "same_stay": True},
        {"any": "deaths", "same_stay": True, "followed_until": "2025-02-20"},
        {"any": "deaths", "window": "(predict, end]"},
        {"any": "deaths", "window": "(predict, end+10d]"},
        {"any": "deaths"},
        {"value": "stays.died"},
        {"time_to": "deaths", "followed_until": "end"},
    ],
    ids=str,
)
def test_the_observed_risk_is_the_true_one(tmp_path, hospital, outcome):
    found = built(tmp_path, hospital, outcome)
    known = pd.to_numeric(found.cohort.y).dropna()
    assert len(known) > ROWS / 3
    assert known.mean() == pytest.approx(RISK, abs=TOLERANCE)
    counts = found.evidence.outcomes["y"]
    assert (counts.pending, counts.lost) == (ROWS - len(known), 0)


def test_an_old_stay_with_no_end_does_not_hold_back_those_after_it(tmp_path, hospital):
    stays = hospital["stays"].dropna().sort_values("in")
    stays.loc[stays.index[0], "out"] = pd.NaT
    found = built(tmp_path, hospital | {"stays": stays}, {"any": "deaths", "same_stay": True})
    assert found.evidence.outcomes["y"].pending == 1


def test_those_lost_to_follow_up_are_counted_apart(tmp_path, hospital):
    found = built(tmp_path, hospital, MONTH | {"followed_until": ["2025-03-01", "end"], "lost": "pending"})
    stays = hospital["stays"]
    is_lost = (stays.died == 0) & (stays["in"] + 30 * DAY < EXTRACTED + DAY)
    assert found.evidence.outcomes["y"].lost == is_lost.sum()


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        ({"window": "(predict, index+48h]"}, ["1", "0", "0"]),
        ({"window": "(predict, index+30d]"}, ["", "", ""]),
        ({"window": "(predict, index+30d]", "followed_until": "index+30d"}, ["1", "0", "0"]),
        ({"window": "(predict, index+48h]", "followed_until": "end"}, ["1", "0", ""]),
        ({}, ["1", "0", ""]),
    ],
    ids=str,
)
def test_elapsed_times_end_too(tmp_path, outcome, expected):
    frames = {
        "stays": pd.DataFrame({"id": ["a", "b", "c"], "in": "00:00", "out": ["30:00", "72:00", ""]}),
        "deaths": pd.DataFrame({"id": ["a"], "at": ["30:00"]}),
    }
    tables = {"stays": {"patient": "id", "elapsed": "in", "end": "out"}, "deaths": {"patient": "id", "elapsed": "at"}}
    assert built(tmp_path, frames, {"any": "deaths"} | outcome, tables)["y"] == expected


@pytest.mark.parametrize(
    ("table", "periods", "expected"),
    [
        ("registered", [("2019-01-01", "2020-01-11"), ("2020-06-01", None)], ["", "10"]),
        ("registered", [("2020-06-01", "2021-06-01"), ("2019-01-01", "2020-01-11")], ["", "10"]),
        ("registered", [("2019-01-01", "2020-01-11"), ("2020-01-12", "2021-06-01")], ["0", "30"]),
        ("registered", [("2019-01-01", "2020-05-01"), ("2019-02-01", "2019-03-01"), ("2020-01-20", None)], ["0", "30"]),
        ("registered", [("2010-01-01", "2012-01-01"), ("2019-01-01", None)], ["0", "30"]),
        ("registered", [("2010-01-01", None), (None, None), ("2020-01-20", "2021-01-01")], ["0", "30"]),
        ("registered", [(None, "2021-01-01")], ["0", "30"]),
        ("registered", [("2010-01-01", "2012-01-01"), ("2020-06-01", None)], ["", ""]),
        ("registered", [("2020-06-01", None)], ["", ""]),
        ("registered", [("2010-01-01", "2015-01-01"), ("2015-01-01", None)], ["0", "30"]),
        ("registered", [("2010-01-01", "2015-01-01"), ("2014-12-01", None)], ["0", "30"]),
        ("visits", [("2019-01-01", "2020-01-11"), ("2020-06-01", "2020-06-02")], ["0", "30"]),
    ],
)
def test_a_break_in_registration_ends_follow_up(tmp_path, table, periods, expected):
    frames = {
        "stays": pd.DataFrame({"id": ["a"], "in": "2020-01-01", "out": "2020-01-03"}),
        "deaths": pd.DataFrame({"id": ["b"], "at": "2020-09-01"}),
        table: pd.DataFrame(periods, columns=["from", "to"]).assign(id="a"),
    }
    tables = {"stays": TABLES["stays"], "deaths": TABLES["deaths"], table: TABLES["registered"]}
    followed = {"window": MONTH["window"], "followed_until": f"{table}.end"}
    within = built(tmp_path, frames, {"any": "deaths", "lost": "pending"} | followed, tables)
    timed = built(tmp_path, frames, {"time_to": "deaths"} | followed, tables)
    assert [*within["y"], *timed["y_days"]] == expected


def test_more_than_a_few_losses_stop_the_build(tmp_path, hospital):
    outcome = MONTH | {"followed_until": ["2025-03-01", "registered.end"]}

    def leaving(rows):
        registered = hospital["registered"].copy()
        registered.loc[:rows, "to"] = registered["to"].fillna(hospital["stays"]["in"] + 10 * DAY)
        return hospital | {"registered": registered}

    assert built(tmp_path, leaving(50), outcome).evidence.outcomes["y"].lost > 0
    with pytest.raises(CvauditError, match="raises the observed risk") as caught:
        built(tmp_path, leaving(500), outcome)
    assert "'time_to'" in caught.value.remedy and "'lost: pending'" in caught.value.remedy


@pytest.mark.parametrize("verb", ["any", "time_to"])
def test_someone_unregistered_is_pending_whatever_became_of_them(tmp_path, verb):
    frames = {
        "stays": pd.DataFrame({"id": list("abcde"), "in": "2020-01-01", "out": "2020-01-03"}),
        "deaths": pd.DataFrame({"id": list("ace"), "at": "2020-01-09"}),
        "registered": pd.DataFrame({"id": list("cde"), "from": "2010-01-01", "to": ["2012-01-01"] * 2 + [None]}),
    }
    outcome = {verb: "deaths", "window": MONTH["window"], "followed_until": ["2021-01-01", "registered.end"]}
    found = built(tmp_path, frames, outcome)
    assert (found["y"], found.evidence.outcomes["y"].lost) == (["", "", "", "", "1"], 0)


@pytest.mark.parametrize(
    ("time", "keys"), [("2020", {"partial_dates": "last"}), ("2020-06-01", {"where": {"status": ["done"]}})]
)
def test_neither_a_year_nor_a_cancelled_booking_extends_the_data(tmp_path, time, keys):
    frames = {
        "stays": pd.DataFrame({"id": ["a"], "in": "2020-01-01", "out": "2020-01-03"}),
        "deaths": pd.DataFrame({"id": ["b"], "at": "2020-01-09"}),
        "visits": pd.DataFrame({"id": "a", "at": ["2020-01-05", time], "status": ["done", "cancelled"]}),
    }
    tables = {"stays": TABLES["stays"], "deaths": TABLES["deaths"], "visits": {"patient": "id", "time": "at"} | keys}
    assert built(tmp_path, frames, MONTH, tables)["y"] == [""]
