"""An event with no date, or with only its month, never passes for no event unless the cohort file says so."""

import json

import pandas as pd
import pytest

from tests.assembly.building import built, refusal, unused_settings, with_changes
from tests.assembly.gating import gated

MONTH = {"window": "(predict, predict+30d]", "followed_until": "2021-01-01"}
DIED = {"any": "deaths"} | MONTH
EVERYBODY = "id,at,dead,cause\na,,N,\nb,,Y,I21\nc,,N,\n"


def hospital(deaths, outcome=DIED, **table):
    """The first stays of a and b begin on 1 March 2020, and that of c on 1 April."""
    files = {table.get("file", "deaths.csv"): deaths}
    index = {"from": "stays", "pick": "first"}
    return {"files": files, "tables": {"deaths": table}, "index": index, "outcome": {"y": outcome}}


@pytest.mark.parametrize("outcome", [DIED, {"time_to": "deaths"} | MONTH], ids=["any", "time_to"])
@pytest.mark.parametrize(
    ("deaths", "table"),
    [
        ("id,at\nb,\n", {}),
        ("id,at\nb,\nc,2020-12-01\n", {"file": "register.csv"}),
        (EVERYBODY, {"file": "all.csv", "where": {"dead": ["Y"]}}),
        (EVERYBODY, {"file": "all.csv", "code": "cause"}),
        ("id,at\nb,2020\n", {"partial_dates": "last"}),
    ],
)
def test_the_cohort_file_must_say_what_becomes_of_it(tmp_path, outcome, deaths, table):
    assert "'undated: pending'" in refusal(tmp_path, **hospital(deaths, outcome, **table))
    found = built(tmp_path, **hospital(deaths, outcome | {"undated": "pending"}, **table))
    assert (found["y"], found.evidence.outcomes["y"].undated) == (["0", "", "0"], 1)
    assert built(tmp_path, **hospital(deaths, outcome | {"undated": "ignore"}, **table))["y"] == ["0", "0", "0"]


@pytest.mark.parametrize(
    ("deaths", "table", "expected"),
    [
        ("id,at\na,\nb,2020-03-09\nc,2020-12-01\n", {"file": "all.csv"}, "1"),
        ("id,at\nb,\nb,2020-12-01\n", {}, "0"),
        ("id,at\nz,\nb,2020-03-09\n", {}, "1"),
        ("id,at,left\nb,,2020-03-09\n", {"time": ["at", "left"]}, "1"),
        ("id,at\nb,2020-03\n", {"partial_dates": "last"}, "1"),
        ("id,at\nb,2020-05\n", {"partial_dates": "first"}, "0"),
    ],
)
def test_nothing_is_asked_where_no_cell_is_in_doubt(tmp_path, deaths, table, expected):
    assert built(tmp_path, **hospital(deaths, **table))["y"] == ["0", expected, "0"]


@pytest.mark.parametrize(("day", "time"), [("first", "at"), ("last", ["left", "at"])])
def test_a_month_across_the_end_of_the_window_is_in_doubt(tmp_path, day, time):
    keys = hospital("id,at,left\nb,2020-04,\n", DIED | {"undated": "pending"}, partial_dates=day, time=time)
    assert built(tmp_path, **keys)["y"] == ["0", "", "0"]


def test_a_dated_event_settles_a_yes_but_not_its_time(tmp_path):
    files = {"strokes.csv": "id,at,icd\na,,I63\nb,,I63\nb,2020-03-10,I63\nc,,E11\n"}
    tables = {"strokes": {"file": "strokes.csv", "patient": "id", "time": "at", "code": "icd"}}
    settings = MONTH | {"codes": ["I63"], "undated": "pending"}
    outcome = {"y": {"any": "strokes"} | settings, "t": {"time_to": "strokes"} | settings}
    found = built(tmp_path, files, tables=tables, outcome=outcome)
    assert (found["y"], found["t"]) == (["", "", "1", "0"], ["", "", "", "0"])


def test_a_competing_death_matters_only_to_a_time(tmp_path):
    readmitted = MONTH | {"competing": {"death": {"from": "deaths"}}}
    assert built(tmp_path, **hospital("id,at\nb,\n", {"any": "stays"} | readmitted))["y"] == ["0", "0", "0"]
    assert "competing.death" in refusal(tmp_path, **hospital("id,at\nb,\n", {"time_to": "stays"} | readmitted))


@pytest.mark.parametrize(("last", "is_reported"), [("Dead", True), ("Alive", False)])
def test_a_death_that_only_another_column_shows_blocks(tmp_path, last, is_reported):
    people = pd.DataFrame({"id": range(20), "at": ["2020-03-09"] * 6 + [""] * 14})
    people["vital_status"] = ["Dead"] * 6 + ["Alive"] * 13 + [last]
    definition = with_changes(tables={"deaths": {"file": "all.csv"}}, outcome={"y": DIED})
    findings, _ = gated(tmp_path, {"all.csv": people}, definition)
    found = findings.get("no-time:deaths.vital_status")
    assert (found and (found.severity, found.count)) == (("block", 1) if is_reported else None)


@pytest.mark.parametrize(("undated", "expected"), [("pending", ["", "0"]), ("ignore", ["0"])])
def test_a_death_in_the_month_of_the_index_is_not_taken_for_an_earlier_one(tmp_path, undated, expected):
    outcome = DIED | {"earlier": "exclude", "undated": undated}
    assert built(tmp_path, **hospital("id,at\na,2020-02\nb,2020-03\n", outcome, partial_dates="first"))["y"] == expected


def test_partial_dates_do_not_apply_to_a_birth(tmp_path):
    tables = {"people": {"partial_dates": "last"}, "deaths": {"partial_dates": "last"}}
    unused = unused_settings(tmp_path, tables=tables, columns={"age": {"age": "people", "born": "born"}})
    assert [key for key in unused if "partial" in key] == ["tables.people.partial_dates"]


def test_fhir_says_who_died(tmp_path):
    people = [{"id": "a", "deceasedBoolean": True}, {"id": "b", "deceasedBoolean": False}, {"id": "c"}]
    people.append({"id": "z", "deceasedDateTime": "2020-05-01"})
    files = {"Patient.ndjson": "".join(json.dumps({"resourceType": "Patient"} | each) + "\n" for each in people)}
    deaths = {"file": "Patient.ndjson", "fhir": "Patient", "patient": None, "time": "deceasedDateTime"}
    found = built(tmp_path, files, tables={"deaths": deaths}, outcome={"y": DIED | {"undated": "pending"}})
    assert found["y"] == ["", "", "0", "0"]
