"""A validation cohort's own extract needs only the columns that the study uses there."""

import pytest

import cvaudit
from cvaudit.errors import CvauditError
from tests.support import SCHEMA, cohort, write_study, write_yaml

UNUSED = ["admitted", "site", "score", "days", "exit"]


def other_hospital():
    frame = cohort(400, seed=2)
    return frame.assign(id="Q" + frame.id.str[1:] + "9999999")


def run(folder, other, same_person="nobody", schema=None, validation=None, **changes):
    external = {"kind": "external", "data": "other.csv"} | ({"same_person": same_person} if same_person else {})
    validation = {"bootstrap": 0, "cohorts": {}} | (validation or {})
    validation["cohorts"] = validation["cohorts"] | {"other": external}
    study = write_study(folder, validation=validation, **changes)
    if schema:
        write_yaml(folder / "schema.yaml", SCHEMA | schema)
    other.to_csv(folder / "other.csv", index=False)
    return cvaudit.run(study, out=folder / "audit", formats="html", jobs=1)


def absences(audit):
    findings = audit.results.cohort_gates["other"].findings
    return {found.column: found for found in findings if found.code == "absent-column"}


def test_columns_that_only_the_main_extract_needs_change_no_result(tmp_path):
    settings = {
        "derived": {"long_stay": "days > 25"},
        "validation": {"cohorts": {"long": {"kind": "split", "where": "long_stay == 1"}}, "clusters": "site"},
        "incidence": {"time": "days", "event": "exit", "censored": "still in"},
        "schema": {"rules": {"stayed": "days >= 1"}},
    }
    whole = run(tmp_path / "whole", other_hospital(), **settings).results
    audit = run(tmp_path / "part", other_hospital().drop(columns=UNUSED), **settings)

    found = absences(audit)
    assert {name: each.severity for name, each in found.items()} == dict.fromkeys(UNUSED, "warn")
    assert "The rule stayed could not be checked" in found["days"].message
    assert "ethics approval" in found["admitted"].message
    assert audit.results.performance == whole.performance
    assert audit.results.table_one == whole.table_one
    assert audit.results.derived["long_stay"].counts.missing == 0
    assert cvaudit.reproduce(audit.folder, jobs=1).same
    assert cvaudit.release(audit.folder, tmp_path / "pack", formats="html").digest


def test_table_one_shows_an_absent_sociodemographic_column_as_missing(tmp_path):
    audit = run(tmp_path, other_hospital().drop(columns="sex"), predictors=["age", "smoker"])
    (sex,) = [row for row in audit.results.cohort_comparisons["other"].rows if row.column == "sex"]
    assert (sex.groups["other"].recorded, sex.groups["other"].missing, sex.p) == (0, 400, None)
    assert cvaudit.release(audit.folder, tmp_path / "pack", formats="html").digest


@pytest.mark.parametrize(
    ("column", "settings"),
    [
        ("id", {}),
        ("died", {}),
        ("urea", {}),
        ("site", {"subgroups": ["site"]}),
        ("days", {"describe": ["long_stay"], "derived": {"long_stay": "days > 25"}}),
        ("days", {"sensitivity": {"Long": {"eligibility": ["days > 3"]}}}),
        ("score", {"compare": {"Published": {"model": {"kind": "given", "risk": "score"}}}}),
        ("days", {"compare": {"Points": {"points": "days"}}}),
        ("days", {"same_person": "values"}),
        ("days", {"columns": {"urea": {"type": "number", "when": "days > 0"}}}),
    ],
)
def test_a_column_that_is_used_there_still_blocks(tmp_path, column, settings):
    audit = run(tmp_path, other_hospital().drop(columns=column), **settings)
    assert absences(audit)[column].severity == "block"


def test_a_saved_model_needs_its_inputs(tmp_path, plain_run):
    model = {"kind": "given", "file": str(plain_run.folder / "model.json")}
    audit = run(tmp_path, other_hospital().drop(columns=["urea", "days"]), predictors=None, model=model)
    assert {name: found.severity for name, found in absences(audit).items()} == {"urea": "block", "days": "warn"}


def test_copied_rows_are_noticed_in_the_columns_that_are_left(tmp_path):
    copies = cohort().head(400).assign(id=other_hospital().id).drop(columns="days")
    with pytest.raises(CvauditError, match=r"seem to be people of the main extract.*same_person"):
        run(tmp_path / "undeclared", copies, same_person=None)
    notes = run(tmp_path / "declared", copies).results.model.notes
    assert any("seem to be people of the main extract" in note for note in notes)
    assert run(tmp_path / "strangers", other_hospital().drop(columns="days"), same_person=None).results.performance
