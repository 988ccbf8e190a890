"""Stays of one patient that overlap."""

import pytest

from tests.assembly.building import FILES, with_changes, write_hospital
from tests.assembly.gating import gate_file
from tests.assembly.test_checks import IN_FHIR, checked, encounters

WITHIN = "a,5,2020-03-02 10:00,2020-03-02 11:00,urgent\n"
CODE = "overlapping-stays:stays"


def gated(folder, rows, **index):
    definition = with_changes(index={"from": "stays"} | index)
    return gate_file(write_hospital(folder, definition, {"stays.csv": FILES["stays.csv"] + rows}))


def test_each_stay_that_begins_within_another_is_queried(tmp_path):
    findings, queries, _ = gated(tmp_path, WITHIN + "a,6,2020-03-04 10:00,2020-03-08 10:00,urgent\n")
    assert (findings[CODE].severity, findings[CODE].count) == ("warn", 2)
    assert queries["row"][queries["problem"].str.startswith("begins before")].tolist() == [6, 7]


def test_it_is_a_note_where_each_patient_counts_once(tmp_path):
    assert gated(tmp_path, WITHIN, pick="first")[0][CODE].severity == "note"


@pytest.mark.parametrize(
    "row",
    [
        pytest.param("a,5,2020-03-05 09:00,2020-03-08 10:00,urgent", id="a handover"),
        pytest.param("a,5,2020-03-05,2020-03-08,urgent", id="a date on the day of discharge"),
        pytest.param("a,5,2020-03-02 10:00,2020-03-02 11:00,clinic", id="not chosen by the index"),
        pytest.param("a,5,2020-01-02 10:00,,urgent", id="no end"),
        pytest.param("a,1,2020-03-01 10:00,2020-03-05 10:00,urgent", id="a copy"),
        pytest.param("c,5,2020-03-02 10:00,2020-03-03 11:00,urgent", id="another patient"),
    ],
)
def test_what_is_no_overlap(tmp_path, row):
    assert CODE not in gated(tmp_path, row + "\n", codes=["urgent"])[0]


def test_an_encounter_that_is_part_of_another_is_left_to_its_own_finding(tmp_path):
    findings = checked(tmp_path, encounters("home"), IN_FHIR | {"index": {"from": "visits"}})[0]
    assert "nested-stay:visits" in findings and "overlapping-stays:visits" not in findings


def test_it_warns_where_a_part_of_a_stay_may_pass_for_its_end(tmp_path):
    assert gated(tmp_path, WITHIN, pick="first", at="end")[0][CODE].severity == "warn"
