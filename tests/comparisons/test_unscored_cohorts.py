"""A cohort that never recorded a predictor costs a sensitivity analysis that cohort alone."""

import json

import numpy as np
import pytest

import cvaudit
from cvaudit.commands.reproduce import _with_earlier_failures
from cvaudit.errors import CvauditError
from cvaudit.evidence.results import Results
from cvaudit.pipeline.headlines import headlines
from cvaudit.pipeline.recorded import Recorded
from tests.support import cohort, write_study

COMPLETE_CASES = {"missing": {"method": "complete-case"}}


def run(folder, data=None, **changes):
    cohorts = {
        "later": {"kind": "temporal", "where": "admitted >= 2021-09-01"},
        "other": {"kind": "external", "data": "other.csv", "same_person": "nobody"},
    }
    study = write_study(folder, data, validation={"bootstrap": 0, "cohorts": cohorts}, **changes)
    cohort(400, seed=2).assign(urea=np.nan).to_csv(folder / "other.csv", index=False)
    return cvaudit.run(study, out=folder / "audit", formats="html", jobs=1)


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    return run(tmp_path_factory.mktemp("unscored"), sensitivity={"Complete": COMPLETE_CASES})


def test_the_other_cohorts_keep_their_results(audit):
    analysis = audit.results.sensitivity["Complete"]
    complete = cohort().dropna()
    later = int((complete.admitted >= "2021-09-01").sum())
    assert {name: scores.n for name, scores in analysis.performance.items()} == {
        "apparent": len(complete) - later,
        "later": later,
    }
    assert analysis.unscored_cohorts == {"other": ("Urea",)}


def test_the_report_and_the_terminal_name_the_cohort_and_the_predictor(audit):
    report = " ".join((audit.folder / "report.html").read_text(encoding="utf-8").split())
    assert "could score nobody in the external validation cohort (other), where nothing is recorded of" in report
    lines = "\n".join(headlines(audit.results, audit.folder))
    assert "not scored in other, where nothing is recorded of Urea" in lines


def test_a_given_model_may_score_a_validation_cohort_alone(tmp_path):
    published = {"Published": {"model": {"kind": "given", "risk": "score"}}}
    audit = run(tmp_path, cohort().assign(score=np.nan), sensitivity=published)
    analysis = audit.results.sensitivity["Published"]
    assert list(analysis.performance) == ["other"]
    assert analysis.unscored_cohorts == {"development": ("Published risk",), "later": ("Published risk",)}
    assert cvaudit.release(audit.folder, tmp_path / "pack", formats="html").digest


def test_the_primary_analysis_stops_and_names_both(tmp_path):
    with pytest.raises(CvauditError, match=r"cohort 'other' has no rows left: nothing is recorded there of 'urea'"):
        run(tmp_path, **COMPLETE_CASES)


def test_a_run_is_reproduced_by_the_rule_of_its_own_release(audit):
    study = Recorded.open(audit.folder).study
    assert not _with_earlier_failures(study, audit.results).sensitivity["Complete"].needs_every_cohort
    stored = json.loads(audit.results.to_json())
    del stored["sensitivity"]["Complete"]["unscored_cohorts"]
    assert _with_earlier_failures(study, Results.model_validate(stored)).sensitivity["Complete"].needs_every_cohort
