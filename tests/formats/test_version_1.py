"""version_1/ was stored by release 0.1.0, on synthetic data, and is never to be rewritten.

Its folders keep only the files that have a format, and restricted/ is withheld.
"""

import json
import shutil
from pathlib import Path

import pytest

import cvaudit
from cvaudit.evidence.results import Results
from cvaudit.trail.history import flattened


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "project")


def test_the_ledger_and_the_pack_verify(stored):
    events = [entry.event for entry in cvaudit.log(stored / "audit")]
    assert events == ["check", "waiver", "failure", "run", "signature", "release"]
    for folder in ("audit", "pack"):
        assert cvaudit.verify(stored / folder, trust=[stored / "key.pub"]).problem is None


@pytest.mark.parametrize("folder", ["audit/0001-check", "audit/0002-run", "pack"])
def test_results_open_whole(stored, folder):
    written = dict(flattened(json.loads((stored / folder / "results.json").read_bytes())))
    assert written.items() <= dict(flattened(Results.read(stored / folder).model_dump(mode="json"))).items()


def test_the_model_predicts_as_it_did(stored):
    risks = cvaudit.predict(stored / "audit/0002-run/model.json", stored / "patients.csv")["risk"]
    assert risks.tolist() == pytest.approx(json.loads((stored / "risks.json").read_bytes()), abs=1e-12)


def test_the_kept_study_schema_and_answers_still_serve(stored):
    rebuilt = cvaudit.rebuild(stored / "audit/0002-run", formats="html")
    assert rebuilt.results.statements["funding"].text == "Nobody."
    for name in ("study.yaml", "schema.yaml", "answers.yaml"):
        shutil.copy(stored / "audit/0002-run/inputs" / name, stored)
    again = cvaudit.run(stored / "study.yaml", out=stored / "audit", formats="html")
    assert again.results.model.coefficients == pytest.approx(rebuilt.results.model.coefficients)
