"""Derived columns from the study file to the report, `predict`, the calculator and a pack."""

import json
import shutil
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lxml import html
from pytest import approx
from scipy.special import expit

import cvaudit
from cvaudit.cohort.cohort import Cohort
from cvaudit.errors import CvauditError
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.model.encoding import encode
from cvaudit.model.problem import Problem
from cvaudit.model.scoring import RiskModel
from cvaudit.quantities.nomogram.chart import nomogram
from cvaudit.report.subjects import StudySubjects
from cvaudit.study.study import load_study
from cvaudit.study.yaml_file import YamlFile
from tests.support import cohort, write_study, write_yaml

COLUMNS = {
    "weight": {"type": "number", "label": "Weight", "unit": "kg", "min": 30, "max": 250},
    "Body height": {"type": "number", "unit": "m", "min": 0, "max": 2.3},
    "creatinine": {"type": "number", "unit": "mg/dL", "min": 0.1, "max": 20},
    "wards": {"type": "integer", "min": 1, "max": 4},
}
DERIVED = {
    "bmi": {"formula": "weight / Body height ^ 2", "label": "Body mass index", "unit": "kg/m²"},
    "egfr": (
        "142 * min(ratio, 1) ^ if(female, -0.241, -0.302) * max(ratio, 1) ^ -1.2 * 0.9938 ^ age * if(female, 1.012, 1)"
    ),
    "ratio": "creatinine / if(female, 0.7, 0.9)",
    "female": "sex == Female",
    "over65": "max(age - 65, 0)",
    "points": "min(2 * smoker + (urea > 7) + (wards == 2) + (site in [North, East]), 3)",
    "obese": "bmi >= 30",
}
PREDICTORS = {"age": {}, "over65": {}, "bmi": {"spline": 3}, "egfr": {"transform": "log"}, "points": {}, "urea": {}}
RAW = ["age", "sex", "site", "smoker", "urea", *COLUMNS]
PATIENT = dict(zip(RAW, [71, "Male", "East", 1, 7, 86.7, 1.7, 1.4, 2], strict=True))
NO_HEIGHT = 14


def extract():
    rows = cohort(1200)
    rng = np.random.default_rng(5)
    rows["Body height"] = rng.normal(1.7, 0.09, len(rows)).round(2)
    rows["weight"] = (rng.normal(27, 4, len(rows)) * rows["Body height"] ** 2).round(1)
    rows["creatinine"] = rng.lognormal(0, 0.35, len(rows)).round(2)
    rows["wards"] = rng.integers(1, 5, len(rows))
    for name in ("weight", "sex", "wards", "smoker"):
        rows[name] = rows[name].mask(rng.random(len(rows)) < 0.1)
    rows.loc[: NO_HEIGHT - 1, "Body height"] = 0
    return rows


def by_hand(rows):
    """The same columns in pandas, from complete rows."""
    female = rows.sex == "Female"
    ratio = rows.creatinine / np.where(female, 0.7, 0.9)
    egfr = 142 * ratio.clip(upper=1) ** np.where(female, -0.241, -0.302) * ratio.clip(lower=1) ** -1.2
    points = 2 * rows.smoker + (rows.urea > 7) + (rows.wards == 2) + rows.site.isin(["North", "East"])
    return rows.assign(
        bmi=rows.weight / rows["Body height"] ** 2,
        egfr=egfr * 0.9938**rows.age * np.where(female, 1.012, 1),
        over65=(rows.age - 65).clip(lower=0),
        points=points.clip(upper=3),
    )


def filled(rows):
    fills = rows[["urea", "weight"]].median().to_dict() | {"wards": rows.wards.quantile(0.5, interpolation="lower")}
    return rows.fillna(fills | {"sex": rows.sex.mode()[0], "smoker": 0})


def study_in(folder, data=None, **changes):
    keys = {"derived": DERIVED, "predictors": PREDICTORS, "validation": {"bootstrap": 0}} | changes
    return write_study(folder, extract() if data is None else data, COLUMNS, **keys)


def run_in(folder, data=None, **changes):
    return cvaudit.run(study_in(folder, data, **changes), out=folder / "audit", formats="html", jobs=1)


@pytest.fixture(scope="module")
def with_medians(tmp_path_factory):
    folder = tmp_path_factory.mktemp("medians")
    predictors = PREDICTORS | {"bmi": {}}
    return run_in(folder, predictors=predictors, interactions=[["bmi", "points"]], subgroups=["obese"])


@pytest.fixture(scope="module")
def with_mice(tmp_path_factory):
    return run_in(
        tmp_path_factory.mktemp("mice"),
        predictors=PREDICTORS | {"urea": {"transform": "log"}, "sex": {}},
        missing={"method": "mice", "imputations": 2, "cycles": 2, "indicators": True},
        validation={"bootstrap": 2},
    )


def predicted(run, patients, model=None):
    rows = pd.DataFrame(patients)
    return cvaudit.predict(model or run.folder / "model.json", rows, allow_missing=RAW)


def test_the_model_is_that_of_the_columns_worked_out_from_filled_inputs(with_medians):
    rows = by_hand(filled(extract()[NO_HEIGHT:]))
    terms = rows[["age", "over65", "bmi", "egfr", "points", "urea"]].assign(egfr=np.log(rows.egfr))
    expected = sm.Logit(rows.died, sm.add_constant(terms.assign(both=rows.bmi * rows.points))).fit(disp=0)
    assert list(with_medians.results.model.coefficients.values()) == approx(list(expected.params), rel=1e-5)
    assert list(predicted(with_medians, extract()[NO_HEIGHT:]).risk) == approx(list(expected.predict()), abs=1e-7)


def test_ckd_epi_gives_the_values_of_its_authors_formula(with_medians):
    """Worked by hand: 142 × (1/0.9)^−1.2 × 0.9938^50, and 142 × (0.6/0.7)^−0.241 × 0.9938^50 × 1.012."""
    patients = pd.DataFrame({"age": 50, "sex": ["Male", "Female"], "creatinine": [1, 0.6]})
    (egfr,) = [spec for spec in with_medians.results.model.saved.inputs if spec.name == "egfr"]
    assert np.exp(encode([egfr], patients)[0]) == approx([91.7, 109.3], abs=0.05)


def test_rows_without_a_value_are_counted_and_reported(with_medians):
    results = with_medians.results
    (left_out,) = results.cohort.exclusions
    assert (left_out.kind, left_out.removed) == ("undefined", NO_HEIGHT)
    counts = results.derived["bmi"].counts
    assert (counts.undefined, counts.missing) == (NO_HEIGHT, extract().weight[NO_HEIGHT:].isna().sum())
    table = with_medians.tables["derived"]
    assert "weight / “Body height”^2" in list(table.Definition) and len(table) == len(DERIVED)
    assert results.checklists.probast["4.3"].answer == "PY"


def test_the_report_counts_predictors_and_defines_them(with_medians):
    page = html.parse(with_medians.folder / "report.html")
    assert "6 candidate predictors" in " ".join(page.getroot().text_content().split())
    lines = page.xpath("//ul[contains(@class, 'equation')]/li/text()")
    assert {"over65 = max(age − 65, 0)", "female = (sex = Female)"} <= set(lines)
    assert not [line for line in lines if line.startswith("obese")]
    assert {"bmi", "weight", "obese"} <= {row.column for row in with_medians.results.table_one["development"].rows}
    assert set(with_medians.results.performance["apparent"].subgroups["obese"]) == {"0", "1", "Not recorded"}


def test_the_worked_example_is_a_patient_whom_predict_scores_alike(with_medians):
    example = with_medians.results.explanation.example
    values = {part.predictor: part.value for part in example.contributions}
    assert values["bmi"] == approx(values["weight"] / values["Body height"] ** 2)
    assert predicted(with_medians, [{name: values[name] for name in RAW}]).risk[0] == approx(example.risk)


def test_an_effect_plot_follows_a_cut_point_and_varies_a_free_column(with_medians):
    effects = with_medians.results.explanation.effects
    assert {"age", "bmi", "egfr"} <= effects.keys() and not {"over65", "weight", "creatinine"} & effects.keys()
    model = RiskModel.of(with_medians.results.model.saved)
    names = [spec.name for spec in model.inputs]
    older = model.with_input(encode(model.inputs, pd.DataFrame([PATIENT])), names.index("age"), 90)
    assert older[names.index("over65"), 0] == 25


def test_the_nomogram_gives_the_risk_from_the_derived_values(with_mice):
    saved = with_mice.results.model.saved
    chart = nomogram(saved)
    assert "Body mass index" in chart.derived and not any(axis.unknown for axis in chart.axes)
    (axis,) = [axis for axis in chart.axes if axis.label == "over65"]
    (of_points,) = [axis for axis in chart.axes if axis.label == "points"]

    def slope(axis):
        first, last = axis.ticks[0], axis.ticks[-1]
        return (last.points - first.points) / (last.inputs[axis.label] - first.inputs[axis.label])

    coefficients = with_mice.results.model.coefficients
    assert slope(axis) / slope(of_points) == approx(coefficients["over65"] / coefficients["points"])


def test_imputed_inputs_and_derived_ones_agree(tmp_path):
    keys = {"predictors": ["weight", "Body height", "bmi"], "missing": {"method": "mice", "imputations": 2}}
    study = load_study(YamlFile.read(study_in(tmp_path, **keys)))
    rows = extract()[NO_HEIGHT:]
    problem = Problem(study.primary.recipe, Cohort(study.schema, rows, rows[[]]).derived_by(study.schema))
    for design in problem.sample(np.ones(len(rows)), np.random.default_rng(1)).designs:
        _, weight, height, bmi = design.x * design.spread[:, None] + design.mean[:, None]
        assert bmi == approx(weight / height**2)


def enter(tab, patient):
    script = """(values) => {
      for (const control of document.querySelectorAll("[data-name]")) {
        const value = values[control.dataset.name];
        const option = [...(control.options ?? [])].find((each) => each.text === value);
        control.value = option?.value ?? value ?? "";
      }
      document.getElementById("inputs").dispatchEvent(new Event("input"));
      return document.getElementById("risk").dataset.risk;
    }"""
    return tab.evaluate(script, patient)


@pytest.mark.parametrize("run", ["with_medians", "with_mice"])
def test_the_calculator_takes_the_raw_inputs_as_predict_does(run, request, tab):
    run = request.getfixturevalue(run)
    patients = []
    may_be_blank = ["sex", "site", "smoker", "urea", "weight", "wards"]
    for blanks in product([False, True], repeat=len(may_be_blank)):
        patients.append(PATIENT | {name: None for name, blank in zip(may_be_blank, blanks, strict=True) if blank})
    tab.goto((run.folder / "calculator.html").as_uri())
    assert sorted(tab.eval_on_selector_all("[data-name]", "(all) => all.map((e) => e.dataset.name)")) == sorted(RAW)
    assert [float(enter(tab, patient)) for patient in patients] == approx(
        list(predicted(run, patients).risk), abs=1e-11
    )

    assert enter(tab, PATIENT | {"Body height": 0}) is None
    assert "Body mass index cannot be worked out" in tab.inner_text("#risk")
    assert enter(tab, PATIENT | {"weight": 400}) is None


def test_predict_refuses_a_row_whose_formula_has_no_answer(with_medians):
    with pytest.raises(CvauditError, match=r"'bmi' has no value.*row 2"):
        predicted(with_medians, [PATIENT, PATIENT | {"Body height": 0}])
    with pytest.raises(CvauditError, match="'weight' is outside its plausible range"):
        predicted(with_medians, [PATIENT | {"weight": 400}])


def test_a_formula_that_a_fill_leaves_undefined_is_counted_and_noted(tmp_path, tab):
    run = run_in(tmp_path, derived={"excess": "log(weight - age)", "idle": "age + 1"}, predictors=["excess"])
    rows = extract()
    analysed = rows[~(rows.weight <= rows.age)]
    expected = (analysed.weight.isna() & (analysed.age >= analysed.weight.median())).sum()
    assert run.results.derived["excess"].counts.undefined_once_filled == expected > 0
    assert list(run.results.unused_settings) == ["derived.idle"]
    patient = {"age": 100, "weight": None}
    found = cvaudit.predict(run.folder / "model.json", pd.DataFrame([patient]))
    assert "taken as typical: excess" in found.note[0]
    tab.goto((run.folder / "calculator.html").as_uri())
    assert float(enter(tab, patient)) == approx(found.risk[0]) and "taken as typical" in tab.inner_text("#caveat")


def test_a_given_equation_and_a_ready_made_risk_agree_with_hand_work(tmp_path):
    model = {"kind": "given", "intercept": -3, "coefficients": {"over65": 0.05, "points": 0.4, "obese:smoker": 0.2}}
    derived = DERIVED | {"risk": "1 / (1 + exp(3 - 0.05 * over65 - 0.4 * points - 0.2 * obese * smoker))"}
    rows = extract()[NO_HEIGHT:].dropna()
    sensitivity = {"Ready-made": {"model": {"kind": "given", "risk": "risk"}}}
    keys = {"derived": derived, "predictors": None, "eligibility": ["egfr >= 45"], "describe": ["bmi"]}
    results = run_in(tmp_path, rows, model=model, sensitivity=sensitivity, **keys).results
    rows = by_hand(rows).query("egfr >= 45")
    risks = expit(-3 + 0.05 * rows.over65 + 0.4 * rows.points + 0.2 * (rows.bmi.round(9) >= 30) * rows.smoker)
    for performance in (results.performance, results.sensitivity["Ready-made"].performance):
        assert performance["evaluation"].estimates["oe"].estimate == approx(rows.died.mean() / risks.mean())
    assert "bmi" in [row.column for row in results.table_one["development"].rows]


def test_a_model_file_brings_its_own_derived_columns(with_medians, tmp_path):
    model = {"kind": "given", "file": str(with_medians.folder / "model.json")}
    results = run_in(tmp_path / "alone", model=model, predictors=None, derived=None).results
    ours, theirs = results.performance["evaluation"], with_medians.results.performance["apparent"]
    assert (ours.n, ours.estimates["brier"].estimate) == (theirs.n, approx(theirs.estimates["brier"].estimate))
    assert results.derived["bmi"].definition == "weight / “Body height”^2"
    with pytest.raises(CvauditError, match="works 'bmi' out for itself"):
        run_in(tmp_path / "clash", model=model, predictors=None, derived={"bmi": "weight / 3"})


@pytest.mark.parametrize("keys", [{"predictors": ["cheat"]}, {"model": {"kind": "given", "risk": "cheat"}}])
def test_what_is_derived_from_the_outcome_is_no_predictor(tmp_path, keys):
    study = study_in(
        tmp_path, derived={"cheat": "half + age / 1000", "half": "died / 2"}, **{"predictors": None} | keys
    )
    with pytest.raises(CvauditError, match="'cheat' is derived from 'died'"):
        load_study(YamlFile.read(study))


def test_the_approval_sees_the_raw_columns(with_medians, tmp_path):
    listed = [name for name in (*RAW, "died") if name != "creatinine"]
    answers = write_yaml(tmp_path / "answers.yaml", {"approval": {"variables": listed}})
    trail = shutil.copytree(with_medians.folder.parent, tmp_path / "audit")  # the approval would reach the shared run
    rebuilt = cvaudit.rebuild(trail / with_medians.folder.name, answers=answers, formats="html")
    assert [use.id for use in rebuilt.results.approval.unapproved_uses] == ["unapproved:creatinine"]


@pytest.mark.parametrize("run", ["with_medians", "with_mice"])
def test_a_packs_model_gives_the_runs_risks(run, request, tmp_path):
    run = request.getfixturevalue(run)
    cvaudit.release(run.folder, tmp_path / "pack", formats="html")
    rows = extract()[NO_HEIGHT:]
    assert list(predicted(run, rows, tmp_path / "pack/model.json").risk) == approx(
        list(predicted(run, rows).risk), abs=0.001
    )
    assert json.loads((tmp_path / "pack/results.json").read_text("utf-8"))["derived"]["bmi"]["counts"] is None


@pytest.mark.parametrize("damage", [lambda steps: steps.pop(), lambda steps: steps[0].update(column="bmi")])
def test_a_damaged_formula_is_no_model(with_medians, damage):
    model = json.loads(with_medians.results.model.saved.to_json())
    damage(next(spec["formula"] for spec in model["inputs"] if spec["name"] == "bmi"))
    with pytest.raises(CvauditError, match="not a model file: a formula"):
        SavedModel.from_json(json.dumps(model).encode(), "model.json")


def test_a_pack_does_not_give_a_small_level_back_through_a_derived_column(tmp_path):
    rows = extract()
    rows["site"] = np.where(rows.index < 6, "West", rows.site.replace("West", "East"))
    keys = {"derived": {"outer": "site in [North, West]"}, "predictors": ["age", "outer"]}
    cvaudit.release(run_in(tmp_path, rows, **keys).folder, tmp_path / "pack", formats="html")
    table = json.loads((tmp_path / "pack/results.json").read_text("utf-8"))["table_one"]["development"]
    counts = {row["column"]: row["groups"]["all"]["levels"] for row in table["rows"]}
    assert counts["site"]["West"] is None
    assert counts["site"]["North"] is None or set(counts["outer"].values()) == {None}


def test_the_abstract_names_a_derived_predictor_and_not_its_inputs(with_medians):
    named = StudySubjects(with_medians.results).kept_by_importance
    assert len(named) == len(PREDICTORS) and "Body mass index" in named and "Weight" not in named
