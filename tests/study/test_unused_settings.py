"""A setting takes effect, is refused, or is said to have had none."""

from pathlib import Path

import pytest
import yaml
from sklearn.linear_model import LogisticRegression

import cvaudit
from cvaudit.pipeline.unused_settings.schema import unused_file_settings, unused_in_gate
from cvaudit.pipeline.unused_settings.study import unused_in_study
from cvaudit.study.schema import Schema
from cvaudit.study.study import load_study
from cvaudit.study.table_schema import FileSettings
from cvaudit.study.yaml_file import YamlFile
from cvaudit.workers import Workers
from tests.model.harness import small
from tests.support import SCHEMA, STUDY, cohort, command, write_study

EQUATION = {"kind": "given", "intercept": -4, "coefficients": {"age": 0.03, "urea": 0.1}}
RISKS = {"kind": "given", "risk": "score"}
GIVEN = {"predictors": [], "validation": {}}

# The study's changes, and every key that then has no effect.
CASES = [
    ({}, []),
    ({"missing": {"imputations": 9, "cycles": 2}}, ["missing.imputations", "missing.cycles"]),
    ({"missing": {"method": "mice", "imputations": 2}}, []),
    ({"missing": {"method": "complete-case", "indicators": True}}, ["missing.indicators"]),
    ({"missing": {"indicators": True}, "predictors": ["age"]}, ["missing.indicators"]),
    ({"model": {"kind": "ridge", "C": 1, "folds": 3, "score": "auc"}}, ["model.folds", "model.score"]),
    ({"model": {"kind": "ridge", "folds": 3}}, []),
    ({"validation": {"recalibrate": "slope"}}, ["validation.recalibrate"]),
    (
        {
            "model": {"kind": "given", "risk": "score"},
            "predictors": {},
            "validation": {"recalibrate": ["slope", "shrinkage"], "bootstrap": 0},
        },
        ["validation.recalibrate.shrinkage"],
    ),
    (GIVEN | {"model": EQUATION, "validation": {"recalibrate": "slope"}}, []),
    (GIVEN | {"model": EQUATION, "validation": {"bootstrap": 50}}, ["validation.bootstrap"]),
    (
        GIVEN | {"model": EQUATION, "predictors": ["age", "urea", "sex"], "interactions": [["age", "urea"]]},
        ["predictors.sex", "interactions"],
    ),
    (
        GIVEN | {"model": EQUATION, "predictors": {"age": {"spline": 3}, "urea": {"knots": [2, 6, 12]}}},
        ["predictors.age.spline", "predictors.urea.knots"],
    ),
    (
        {"model": RISKS, "validation": {}, "missing": {"method": "mice", "indicators": True}, "example": {"age": 50}},
        ["predictors", "missing.method", "missing.indicators", "example"],
    ),
    ({"model": RISKS, "sensitivity": {"Refitted": {"model": {"kind": "logistic"}}}}, []),
    ({"sensitivity": {"Same": {}, "Less": {"drop": "sex"}}}, ["sensitivity.Same"]),
    ({"sensitivity": {"Clean": {"implausible": "missing"}}}, ["sensitivity.Clean"]),
    ({"sensitivity": {"Given": {"model": RISKS, "bootstrap": 5}}}, ["sensitivity.Given.bootstrap"]),
    (
        {"sensitivity": {"Fixed": {"model": {"kind": "lasso", "lambda": 0.01, "folds": 3}}}},
        ["sensitivity.Fixed.model.folds"],
    ),
]


def unused(changes, **options):
    def file(content):
        return YamlFile(Path("file.yaml"), yaml.safe_dump(content, sort_keys=False).encode())

    study = load_study(file(STUDY | changes), 0, file(SCHEMA))
    return unused_in_study(study, small(options=options, **changes))


@pytest.mark.parametrize(("changes", "keys"), CASES)
def test_keys_of_a_study(changes, keys):
    assert sorted(unused(changes)) == sorted(keys)


def test_a_classifier_takes_the_place_of_the_model_block():
    assert list(unused({"model": {"kind": "firth"}}, classifier=LogisticRegression(max_iter=500))) == ["model"]


def test_keys_of_a_schema_and_jobs_beside_a_scheduler():
    columns = {
        "note": {"type": "text", "sociodemographic": True, "censored": "limit", "gate": {"max_unreadable": 0.1}},
        "sex": {"type": "binary", "sociodemographic": True, "gate": {"max_implausible": 0.5, "max_missing": 0.5}},
    }
    schema = Schema.model_validate({"columns": columns, "file": {"decimal": ","}})
    assert unused_in_gate(schema, [cohort()], Workers(2, "never dialled")).keys() == {
        "file.decimal",
        "columns.note.sociodemographic",
        "columns.note.censored",
        "columns.note.gate.max_unreadable",
        "columns.sex.gate.max_implausible",
        "--jobs",
    }


def test_file_settings_count_if_any_extract_reads_them(tmp_path):
    text, workbook = tmp_path / "a.csv", tmp_path / "a.xlsx"
    cohort(5).to_csv(text)
    cohort(5).to_excel(workbook)
    settings = FileSettings(sheet="A", encoding="cp1250", names=["a"])
    assert list(unused_file_settings(settings, [text])) == ["sheet"]
    assert list(unused_file_settings(settings, [workbook])) == ["encoding"]
    assert list(unused_file_settings(settings, [text, workbook])) == []
    assert len(unused_file_settings(settings, [cohort(5)])) == 3


def test_the_terminal_and_the_report_say_so_and_go_on_saying_it(tmp_path):
    study = write_study(tmp_path, predictors=None, model=RISKS, missing={"imputations": 9}, validation=None)
    run = cvaudit.run(study, out=tmp_path / "audit", formats="html", bootstrap=7)
    rebuilt = cvaudit.rebuild(run.folder, formats="html")
    assert run.results.unused_settings.keys() == {"missing.imputations", "--bootstrap"}
    for audit in (run, rebuilt):
        assert "No effect: missing.imputations, because it is for 'method: mice'." in audit.summary()
        assert "missing.imputations, because" in (audit.folder / "report.html").read_text(encoding="utf-8")
    assert "No effect: missing.imputations" in command("status", rebuilt.folder).stdout
