"""A table of deaths that holds only those in hospital."""

import numpy as np
import pandas as pd
import pytest

from tests.assembly.building import with_changes, write_hospital
from tests.assembly.gating import gate_file, gated

N = 40
ADMITTED = pd.Timestamp("2020-03-01 10:00")
DAY = pd.Timedelta(days=1)
WITHIN_90_DAYS = {"window": "(predict, predict+90d]", "followed_until": "2030-01-01"}
DIED = {"any": "deaths"} | WITHIN_90_DAYS
READMITTED = {"any": "stays"} | WITHIN_90_DAYS


def severity(folder, outcome, days_after_discharge=(0,) * 20, days_in_hospital=5):
    left = ADMITTED + days_in_hospital * DAY
    died = left + np.array(days_after_discharge) * DAY
    files = {
        "stays.csv": pd.DataFrame({"id": range(N), "stay": 1, "in": ADMITTED, "out": left}),
        "deaths.csv": pd.DataFrame({"id": range(len(died)), "stay": 1, "at": died}),
    }
    tables = {
        "stays": {"file": "stays.csv", "patient": "id", "stay": "stay", "time": "in", "end": "out"},
        "deaths": {"file": "deaths.csv", "patient": "id", "stay": "stay", "time": "at"},
    }
    findings, _ = gated(folder, files, {"tables": tables, "index": {"from": "stays"}, "outcome": {"y": outcome}})
    found = findings.get("hospital-deaths-only:deaths")
    return found and found.severity


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        (DIED, "warn"),
        (READMITTED | {"competing": {"death": {"from": "deaths"}}}, "warn"),
        (READMITTED, "note"),
        ({"any": "deaths", "same_stay": True}, None),
        ({"any": "deaths", "window": "(predict, end]"}, None),
        ({"time_to": "deaths", "followed_until": "end"}, None),
    ],
)
def test_it_matters_to_an_outcome_that_outlasts_the_stay(tmp_path, outcome, expected):
    assert severity(tmp_path, outcome) == expected


def test_it_needs_many_deaths_none_of_them_later_and_real_stays(tmp_path):
    assert severity(tmp_path, DIED, [0] * 19 + [1]) == "warn"
    assert severity(tmp_path, DIED, [0] * 19 + [20]) is None
    assert severity(tmp_path, DIED, [0] * 10) is None
    assert severity(tmp_path, DIED, days_in_hospital=300) is None


@pytest.mark.parametrize(
    ("file", "rows", "is_reported"),
    [
        ("deaths.csv", "a,\nb,2020-03-09\nc,2020-05-01\n", True),
        ("deaths.csv", "a,\nb,2020-03-09\nc,\n", False),
        ("everybody.csv", "a,\nb,2020-03-09\nc,2020-05-01\n", False),
    ],
)
def test_a_blank_date_in_a_file_of_deaths_alone_is_reported(tmp_path, file, rows, is_reported):
    definition = with_changes(tables={"deaths": {"file": file}}, outcome={"y": {"any": "deaths", "undated": "pending"}})
    findings, _, _ = gate_file(write_hospital(tmp_path, definition, {file: f"id,at\n{rows}"}))
    assert ("no-time:deaths" in findings) == is_reported
