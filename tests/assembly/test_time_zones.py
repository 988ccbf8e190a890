"""Zoned timestamps arrive in UTC, and a hospital's days are those of its own clock."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from cvaudit.assembly.tables.clocks import HospitalClock
from tests.assembly.building import built, refusal, write_hospital
from tests.assembly.gating import gate_file

# The evening before a 70th birthday in New York, and a day far from any.
STAYS = (
    "SELECT * FROM (VALUES ('a', TIMESTAMPTZ '2020-03-01 21:00:00-05'), ('b', '2020-07-01 12:00:00-04')) t(id, began)"
)
COLUMNS = {"age": {"age": "people", "born": "born"}, "next_day": {"any": "tests", "window": "(index, index+1d]"}}
COLUMNS["next_day"]["hindsight"] = True


def gated(folder, source="duckdb", born="1950-03-02", tested="2020-03-02", **keys):
    with duckdb.connect(folder / "hospital.duckdb") as database:
        database.execute(f"SET TimeZone = 'UTC'; CREATE OR REPLACE TABLE stays AS {STAYS}")
        database.table("stays").write_parquet(str(folder / "stays.parquet"))
    places = {"duckdb": {"url": "duckdb:///hospital.duckdb", "table": "stays"}, "parquet": {"file": "stays.parquet"}}
    tables = {
        "stays": places[source] | {"patient": "id", "time": "began"},
        "people": {"file": "people.csv", "patient": "id"},
        "tests": {"file": "tests.csv", "patient": "id", "time": "day"},
    }
    files = {"people.csv": f"id,born\na,{born}\nb,{born}\n", "tests.csv": f"id,day\na,{tested}\n"}
    definition = {"tables": tables, "index": {"from": "stays"}, "columns": COLUMNS} | keys
    findings, _, cohort = gate_file(write_hospital(folder, definition, files))
    return {found.code: found for name, found in findings.items() if name.startswith("utc")}, cohort


@pytest.mark.parametrize("source", ["duckdb", "parquet"])
def test_days_are_those_of_the_stated_zone(tmp_path, source):
    findings, cohort = gated(tmp_path, source, time_zone="America/New_York")
    assert (cohort["age"].tolist(), cohort["next_day"].tolist(), findings) == ([69, 70], [1, 0], {})


@pytest.mark.parametrize("source", ["duckdb", "parquet"])
def test_without_a_zone_the_cells_in_doubt_are_reported(tmp_path, source):
    findings, _ = gated(tmp_path, source)
    assert (findings["utc-age"].severity, findings["utc-age"].count) == ("warn", 1)
    assert "tests.time" in findings["utc-times"].message


def test_nothing_is_said_where_the_zone_changes_no_cell(tmp_path):
    assert gated(tmp_path, born="1950-10-10", tested="2020-03-02 14:00Z")[0] == {}


def test_an_age_that_excluded_someone_is_reported_too(tmp_path):
    findings, cohort = gated(tmp_path, eligibility=["age < 70"], born="1950-03-02")
    assert (len(cohort), findings["utc-age"].count) == (0, 1)


def test_a_date_that_is_stored_as_a_zoned_midnight_keeps_its_day(tmp_path):
    _, cohort = gated(tmp_path, born="1950-03-02 00:00Z", tested="2020-03-02 00:00Z", time_zone="America/New_York")
    assert (cohort["age"][0], cohort["next_day"][0]) == (69, 1)


def test_a_time_of_birth_is_moved_too(tmp_path):
    assert gated(tmp_path, born="1950-03-02 03:00Z", time_zone="America/New_York")[1]["age"][0] == 70


@pytest.mark.parametrize("zone", ["America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"])
def test_the_clocks_change_when_pandas_says(zone):
    instants = pd.date_range("2020-01-01", "2021-01-01", freq="10min", tz="UTC").as_unit("s")
    seconds = instants.asi8.astype(float)
    moved, _ = HospitalClock(zone).times(seconds + 3600, np.full(len(seconds), 3600.0))
    assert np.array_equal(moved, instants.tz_convert(zone).tz_localize(None).asi8)


def test_a_misspelt_zone_is_refused(tmp_path):
    message = refusal(tmp_path, time_zone="America/New York")
    assert "(time_zone)" in message and "Did you mean 'America/New_York'?" in message


def over_the_autumn_change(folder, began, ended, died, **keys):
    """The hours of a stay, and the days to a death. New York's clocks went back on 1 November 2020."""
    files = {"stays.csv": f"id,stay,in,out,kind\na,1,{began},{ended},urgent\n", "deaths.csv": f"id,at\na,{died}\n"}
    columns = {"hours": {"hours": ["start", "end"], "hindsight": True}}
    outcome = {"y": {"time_to": "deaths", "followed_until": "2021-01-01"}}
    found = built(folder, files, predict_at="index", window=None, columns=columns, outcome=outcome, **keys)
    return float(found["hours"][0]), float(found["y_days"][0])


@pytest.mark.parametrize("began", ["2020-10-31 12:00", "2020-10-31 16:00Z"])
@pytest.mark.parametrize("ended", ["2020-11-01 11:00", "2020-11-01 16:00Z"])
def test_a_local_time_is_the_same_instant_however_it_is_stored(tmp_path, began, ended):
    assert over_the_autumn_change(tmp_path, began, ended, ended, time_zone="America/New_York") == (24, 1)


@pytest.mark.parametrize(
    ("began", "ended", "zone"),
    [
        ("2020-10-20 00:00", "2020-11-19 00:00", "America/New_York"),
        ("2020-10-20 04:00Z", "2020-11-19 05:00Z", "America/New_York"),
        ("2020-10-20 00:00-04:00", "2020-11-19 00:00-05:00", None),
        ("2020-10-20", "2020-11-18 19:00-05:00", "America/New_York"),
        ("2020-10-20", "2020-11-18 19:00-05:00", None),
    ],
)
def test_dates_are_whole_days_apart_in_whichever_zone_they_are_shown(tmp_path, began, ended, zone):
    assert over_the_autumn_change(tmp_path, began, ended, ended, time_zone=zone) == (30 * 24, 30)


def test_one_file_of_midnights_does_not_make_a_column_of_dates(tmp_path):
    files = {"deaths-1.csv": "id,at\nb,2020-03-09 00:00Z\n", "deaths-2.csv": "id,at\nc,2020-04-09 10:00Z\n"}
    columns = {"died": {"value": "deaths.at", "hindsight": True}}
    keys = {"tables": {"deaths": {"file": "deaths-*.csv"}}, "columns": columns, "time_zone": "America/New_York"}
    assert built(tmp_path, files, **keys)["died"][2] == "2020-03-08 20:00:00"
