"""A saved model carries its study's eligibility. `predict` notes whoever breaks it, and the calculator states it."""

import json

import pandas as pd
import pytest
from lxml import html

import cvaudit
from cvaudit.errors import CvauditError
from cvaudit.evidence.saved_model import SavedModel
from tests.built import studies
from tests.support import write_study

QUICK = {"formats": "html", "bootstrap": 0}
OUTSIDE = "outside the study's eligibility"
ELIGIBILITY = [
    "age >= 30",
    "site in [north, South, East]",
    "weeks < 4 or smoker == yes",
    "admitted >= 2021-01-15",
    "score is not missing",
]
MARKUP = "<b>Site</b> & </script>"
SITE = {"type": "category", "label": MARKUP, "levels": ["North", "South", "East", "West"]}
ELIGIBLE = {"age": 60, "smoker": 0, "site": "North", "days": 3, "admitted": "2021-06-01", "score": 0.1}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eligibility")
    study = write_study(
        folder,
        columns={"site": SITE},
        predictors={"age": {}, "smoker": {}},
        derived={"weeks": "days / 7"},
        eligibility=ELIGIBILITY,
        validation={"recalibrate": ["shrinkage"]},
    )
    return cvaudit.run(study, out=folder / "audit", formats="html", bootstrap=20)


def scored(run, rows):
    return cvaudit.predict(run.folder / "model.json", pd.DataFrame(rows))


def without(*names):
    return {name: value for name, value in ELIGIBLE.items() if name not in names}


def stated(folder):
    return [item.text_content() for item in html.parse(folder / "calculator.html").xpath("//*[@id='population']//li")]


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ({"age": 30}, None),
        ({"age": 29}, "age >= 30"),
        ({"site": "West"}, "site in [north, South, East]"),
        ({"days": 28}, "weeks < 4 or smoker == yes"),
        ({"days": 28, "smoker": 1}, None),
        ({"admitted": "2021-01-14"}, "admitted >= 2021-01-15"),
        ({"score": None}, "score is not missing"),
    ],
)
def test_a_row_that_breaks_a_condition_is_noted(run, change, broken):
    found = scored(run, [ELIGIBLE, ELIGIBLE | change])
    assert found.note.tolist() == ["", f"{OUTSIDE}: {broken}" if broken else ""]
    assert found.risk.notna().all() and len(found.attrs["warnings"]) == bool(broken)


def test_a_condition_on_an_absent_column_is_not_judged_and_is_named(run):
    found = scored(run, [without("site", "days", "admitted", "score") | {"age": 20}])
    assert found.note[0] == f"{OUTSIDE}: age >= 30"
    warnings = " ".join(found.attrs["warnings"])
    assert all(f"no readable column '{name}'" in warnings for name in ("site", "days", "admitted", "score"))


@pytest.mark.parametrize("change", [{"site": "Elsewhere"}, {"score": "high"}, {"site": None}, {"admitted": "1/2/2021"}])
def test_a_fault_in_a_column_that_the_model_does_not_use_stops_nothing(run, change):
    found = scored(run, [ELIGIBLE | change])
    assert (found.risk[0], found.note[0]) == (scored(run, [ELIGIBLE]).risk[0], "")
    assert "was not checked in 1 row" in found.attrs["warnings"][0]


def test_a_column_that_cannot_be_read_does_not_hide_another(run):
    found = scored(run, [ELIGIBLE | {"admitted": "1/2/2021", "site": "West"}])
    assert found.note[0] == f"{OUTSIDE}: site in [north, South, East]"


def test_a_file_that_records_no_eligibility_keeps_its_bytes_and_its_risks(run, tmp_path):
    content = json.loads((run.folder / "model.json").read_bytes())
    del content["population"]
    written = SavedModel.model_validate(content).to_json()
    assert json.loads(written) == content
    (tmp_path / "model.json").write_bytes(written)
    found = cvaudit.predict(tmp_path / "model.json", pd.DataFrame([ELIGIBLE | {"age": 20}]))
    assert (found.risk[0], found.note[0]) == (scored(run, [ELIGIBLE | {"age": 20}]).risk[0], "")


def test_a_damaged_condition_is_refused(run, tmp_path):
    text = (run.folder / "model.json").read_text("utf-8")
    (tmp_path / "model.json").write_text(text.replace("age >= 30", "height >= 30"), "utf-8")
    with pytest.raises(CvauditError, match="damaged"):
        cvaudit.predict(tmp_path / "model.json", pd.DataFrame([ELIGIBLE]))


def test_the_calculator_states_it_in_words_and_as_text(run, tab):
    tab.goto((run.folder / "calculator.html").as_uri())
    assert "was developed only on people for whom" in tab.inner_text("#population")
    assert tab.locator("#population li").all_inner_texts() == [
        "“Age” is at least 30 years",
        f"“{MARKUP}” is North, South or East",
        "“weeks” is below 4, or “Smoker” is Yes",
        "“Admission” is on or after 2021-01-15",
        "“Published risk” is recorded",
    ]
    tab.fill("[data-name=age]", "60")
    assert tab.get_attribute("#risk", "data-risk")


def test_an_update_and_a_pack_carry_it(run, tmp_path):
    (update,) = (run.folder / "updates").iterdir()
    pack = cvaudit.release(run.folder, tmp_path / "pack", formats="html").folder
    for folder in (update, pack):
        assert stated(folder) == stated(run.folder)
        assert OUTSIDE in cvaudit.predict(folder / "model.json", pd.DataFrame([ELIGIBLE | {"age": 20}])).note[0]


def test_a_published_equation_was_only_validated_on_them(tmp_path):
    model = {"kind": "given", "intercept": -3, "coefficients": {"smoker": 0.5}}
    study = write_study(tmp_path, predictors=None, model=model, eligibility=["age >= 30"])
    run = cvaudit.run(study, out=tmp_path / "audit", **QUICK)
    assert "was validated only on people" in (run.folder / "calculator.html").read_text("utf-8")
    assert scored(run, [{"smoker": 1, "age": 20}]).note[0] == f"{OUTSIDE}: age >= 30"


def test_a_model_file_keeps_its_own_in_another_study(run, tmp_path):
    model = {"kind": "given", "file": str(run.folder / "model.json")}
    study = write_study(tmp_path, predictors=None, model=model, eligibility=["sex == Male"])
    other = cvaudit.run(study, out=tmp_path / "audit", **QUICK)
    assert other.results.model.sha256 == run.results.model.sha256
    assert stated(other.folder) == [*stated(run.folder), "“Sex” is Male"]


def notes_of_another_study(run, folder, **settings):
    model = {"kind": "given", "file": str(run.folder / "model.json")}
    study = write_study(folder, predictors=None, model=model, **settings)
    return cvaudit.run(study, out=folder / "audit", **QUICK).results.model.notes


def test_a_study_says_which_of_a_model_files_conditions_its_rows_break(run, tmp_path):
    (broken,) = notes_of_another_study(run, tmp_path, eligibility=["age >= 40"])
    assert "“Admission” is on or after 2021-01-15" in broken and broken.endswith("also evaluates it on others.")
    assert "“weeks” is below 4" in broken  # worked out from the days, though this study does not derive it
    assert "“Age”" not in broken
    (report,) = tmp_path.glob("audit/*/report.html")
    assert broken in " ".join(html.parse(report).getroot().text_content().split())


def test_a_study_of_the_same_people_has_no_such_note(run, tmp_path):
    same = {"columns": {"site": SITE}, "derived": {"weeks": "days / 7"}, "eligibility": ELIGIBILITY}
    assert notes_of_another_study(run, tmp_path, **same) == ()


def test_the_model_files_own_formula_counts_and_not_one_of_the_same_name(run, tmp_path):
    other = {"columns": {"site": SITE}, "derived": {"weeks": "days / 70"}, "eligibility": ELIGIBILITY}
    (note,) = notes_of_another_study(run, tmp_path, **other)
    assert "“weeks” is below 4" in note and note.endswith("also evaluates it on others.")


@pytest.mark.parametrize("days", [{"type": "integer", "unit": "hours"}, {"type": "integer"}])
def test_a_condition_is_not_taken_as_met_in_another_unit_or_none(run, tmp_path, days):
    other = {"columns": {"site": SITE, "days": days}, "derived": {"weeks": "days / 7"}, "eligibility": ELIGIBILITY}
    (note,) = notes_of_another_study(run, tmp_path, **other)
    assert "“weeks” is below 4" in note and "could not be checked" in note


def test_a_cohort_files_conditions_are_carried_too(tmp_path):
    run = studies.run(tmp_path, cohort={"eligibility": ["age >= 40"]})
    assert run.results.model.sha256 == run.results.model.saved.sha256
    assert "“Age” is at least 40 years" in stated(run.folder)
    patients = pd.read_csv(run.folder / "restricted/cohort.csv").head(2).assign(age=[39, 40])
    notes = cvaudit.predict(run.folder / "model.json", patients).note
    assert [f"{OUTSIDE}: age >= 40" in note for note in notes] == [True, False]
