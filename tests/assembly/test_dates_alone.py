"""A date with no time of day stands for any moment of that day, in the cohort file and in each row."""

import io

import pandas as pd
import pytest

from tests.assembly.building import FILES, build_file, built, with_changes, write_hospital
from tests.assembly.test_competing import readmission

MONTH = {"any": "deaths", "window": "(predict, predict+30d]", "earlier": "exclude", "followed_until": "2021-01-01"}


@pytest.mark.parametrize(
    ("until", "died", "expected"),
    [
        ("2020-03-09", "2020-03-09 08:00", ["1", "7"]),
        ("2020-03-09", "2020-03-09 23:59:59", ["1", "7.66665509259259"]),
        ("2020-03-09", "2020-03-10 00:00\nc,2020-05-01 12:00", ["0", "7.66666666666667"]),
        ("2020-03-09", "2020-03-10", ["0", "6.66666666666667"]),
        ("2020-03-09 00:00", "2020-03-09 08:00", ["0", "6.66666666666667"]),
    ],
)
def test_follow_up_until_a_date_takes_in_that_day(tmp_path, until, died, expected):
    outcome = {"y": {"time_to": "deaths", "followed_until": until}}
    found = built(tmp_path, {"deaths.csv": f"id,at\nb,{died}\n"}, outcome=outcome)
    assert [found["y"][2], found["y_days"][2]] == expected


@pytest.mark.parametrize("deaths", ["b,2020-03-09 08:00", "b,2020-03-09"])
@pytest.mark.parametrize(("until", "expected"), [("2020-04-01", ["0", "", "1", ""]), ("2020-03-31", [""] * 4)])
def test_a_window_that_closes_on_the_last_day_is_not_pending(tmp_path, deaths, until, expected):
    outcome = {"y": MONTH | {"followed_until": until}}
    assert built(tmp_path, {"deaths.csv": f"id,at\n{deaths}\n"}, outcome=outcome)["y"] == expected


@pytest.mark.parametrize(("died", "expected"), [("2020-06-01", "1"), ("2020-06-01 00:00", "2")])
def test_a_dated_death_among_timed_ones_follows_an_admission_on_its_day(tmp_path, died, expected):
    files = {"deaths.csv": f"id,at\na,{died}\nc,2020-12-01 12:00\n"}
    assert built(tmp_path, files, **readmission({}))["y"][0] == expected


def test_so_it_does_where_the_date_has_a_column_of_its_own(tmp_path):
    files = {"deaths.csv": "id,at,on\na,,2020-06-01\nc,2020-12-01 12:00,2020-12-01\n"}
    assert built(tmp_path, files, tables={"deaths": {"time": ["at", "on"]}}, **readmission({}))["y"][0] == "1"


def test_rows_that_a_table_leaves_out_do_not_make_its_dates_timed(tmp_path):
    events = pd.read_csv(io.StringIO("id,at,what\na,2020-06-01 00:00,death\na,2020-03-01 11:00,test\n"))
    tables = {"deaths": {"file": None, "where": {"what": ["death"]}}}
    path = write_hospital(tmp_path, with_changes(tables=tables, **readmission({})))
    assert build_file(path, {"deaths": events.astype({"at": "datetime64[s]"})})["y"][0] == "1"


def test_a_dated_end_of_follow_up_among_timed_ones_takes_in_its_day(tmp_path):
    files = {"deaths.csv": "id,at\na,2020-06-01\nc,2020-12-01 12:00\n"}
    assert built(tmp_path, files, **readmission(followed_until=["2021-01-01", "deaths.time"]))["y"][0] == "1"


def test_a_dated_end_of_a_stay_among_timed_ones_takes_in_its_day(tmp_path):
    files = {"stays.csv": FILES["stays.csv"].replace("2020-03-09 08:00", "2020-03-09")}
    assert built(tmp_path, files, outcome={"y": {"any": "deaths", "window": "(predict, end]"}})["y"][2] == "1"


@pytest.mark.parametrize("table", [{}, {"known": "seen"}])
@pytest.mark.parametrize(("when", "expected"), [("2020-03-02", "5"), ("2020-03-02 00:00", "50")])
def test_a_dated_result_among_timed_ones_is_not_used_on_the_day_of_prediction(tmp_path, table, when, expected):
    labs = f"id,at,seen,test,result,unit\na,2020-03-01 11:00,2020-03-01 12:00,urea,5,\na,{when},{when},urea,50,\n"
    found = built(tmp_path, {"labs.csv": labs}, tables={"labs": table}, columns={"urea": {"max": "labs"}})
    assert found["urea"][0] == expected


def test_a_borrowed_date_is_still_a_date(tmp_path):
    files = {"stays.csv": FILES["stays.csv"].replace("2020-03-05 10:00", "2020-03-02")}
    assert built(tmp_path, files, columns={"coded": {"any": "diagnoses"}})["coded"][0] == "0"


@pytest.mark.parametrize("died", ["2020-03-01", "2020-02-01"])
def test_a_death_recorded_twice_does_not_make_anothers_death_mere_history(tmp_path, died):
    files = {"deaths.csv": f"id,at\nb,{died}\nc,2020-04-10\nc,2020-04-11\n"}
    found = built(tmp_path, files, outcome={"y": MONTH})
    assert (found["patient"], found["y"]) == (["a", "a", "c"], ["0", "0", "1"])


def test_an_event_dated_on_the_day_of_the_index_is_not_history(tmp_path):
    files = {"falls.csv": "id,on\nb,2020-03-01\nc,2020-03-31\nc,2020-04-10\n"}
    tables = {"falls": {"file": "falls.csv", "patient": "id", "time": "on"}}
    found = built(tmp_path, files, tables=tables, outcome={"y": MONTH | {"any": "falls"}})
    assert (found["patient"], found["y"]) == (["a", "a", "c"], ["0", "0", "1"])


@pytest.mark.parametrize("stay", ["stay", None])
@pytest.mark.parametrize(("began", "opening"), [("2020-03-05", "["), ("2020-03-05 09:00", "(")])
def test_a_stay_of_one_day_is_not_its_own_readmission(tmp_path, stay, began, opening):
    stays = f"id,stay,in,out,kind\na,1,2020-03-01,2020-03-05,urgent\na,2,{began},2020-03-05,urgent\n"
    outcome = {"any": "stays", "window": f"{opening}predict, predict+30d]", "followed_until": "2021-01-01"}
    keys = {"index": {"from": "stays", "at": "end"}, "predict_at": "index", "window": None, "outcome": {"y": outcome}}
    tables = {"stays": {"stay": stay}, "diagnoses": {"time": None}}
    assert built(tmp_path, {"stays.csv": stays}, tables=tables, **keys)["y"] == ["1", "0"]
