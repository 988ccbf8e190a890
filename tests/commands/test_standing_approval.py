"""Every folder of an analysis is held to the latest approval that any of them states."""

import shutil

import pytest

import cvaudit
from cvaudit.errors import CvauditError
from tests.commands.test_governance import APPROVED, QUICK, WAIVER, approved_run, summary_of, words
from tests.support import cohort, write_key, write_study, write_yaml

NARROW = {"number": "A-17", "variables": APPROVED}
WIDE = {"variables": [*APPROVED, "urea"]}


@pytest.fixture(scope="module")
def plain_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return cvaudit.run(write_study(folder), out=folder / "audit", **QUICK)


@pytest.fixture
def first(plain_run, tmp_path):
    return shutil.copytree(plain_run.folder.parent.parent, tmp_path / "copy") / "audit/0001-run"


def rebuilt(folder, approval, **options):
    answers = write_yaml(folder.parent.parent / "given.yaml", {"approval": approval})
    return cvaudit.rebuild(folder, answers=answers, formats="html", **options).folder


def sign(folder):
    return cvaudit.sign(folder, by="A", role="B", key=write_key(folder.parent.parent / "key"))


def test_an_approval_added_at_a_rebuild_reaches_the_run(first, tmp_path):
    rebuilt(first, NARROW)
    with pytest.raises(CvauditError, match=r"unapproved:urea.*stated in 0002-run"):
        sign(first)
    with pytest.raises(CvauditError, match="unapproved:urea"):
        cvaudit.release(first, tmp_path / "pack")
    assert any("unapproved:urea" in problem for problem in cvaudit.status(first).problems)
    summary = summary_of(first)
    assert "uses Urea as a predictor" in summary and "as stated in 0002-run" in summary
    assert "The approved variables are not stated" not in summary

    cvaudit.waive(first, "unapproved:urea", **WAIVER)
    assert sign(first)
    pack = cvaudit.release(first, tmp_path / "pack", formats="html").folder
    assert "The chair waived this" in words(pack / "report.html")


def test_it_is_not_lifted_by_leaving_it_out(first):
    second = rebuilt(first, NARROW)
    for folder in (cvaudit.rebuild(first, formats="html").folder, rebuilt(second, {"number": "B"}, replace=True)):
        assert "Outside the ethics approval" in words(folder / "report.html")
        with pytest.raises(CvauditError, match="unapproved:urea"):
            sign(folder)


def test_an_amendment_clears_all_but_the_report_that_states_the_breach(first):
    second = rebuilt(first, NARROW)
    third = rebuilt(second, WIDE, prefer="file")
    cvaudit.rebuild(second, formats="html")  # the old answers, carried over
    assert sign(first) and sign(third)
    with pytest.raises(CvauditError, match="Go on from 0003-run"):
        sign(second)


def test_a_narrower_approval_reaches_a_folder_that_stated_a_wider_one(first):
    second = rebuilt(first, WIDE)
    rebuilt(second, NARROW, prefer="file")
    with pytest.raises(CvauditError, match="stated in 0003-run"):
        sign(second)
    assert "uses Urea as a predictor" in summary_of(second)


def test_it_reaches_another_run_of_the_same_plan_and_data_alone(first):
    project = first.parent.parent
    approved_run(project, NARROW, data=cohort(seed=2))
    approved_run(project, NARROW, eligibility=["age >= 30"])
    assert sign(first)
    approved_run(project, NARROW)
    with pytest.raises(CvauditError, match="stated in 0004-run"):
        sign(first)


def test_answers_that_were_removed_do_not_lift_it(first):
    (rebuilt(first, NARROW) / "inputs/answers.yaml").unlink()
    with pytest.raises(CvauditError, match="This file was removed"):
        sign(first)
