"""The conclusion and the table of concerns, on built evidence."""

import re

import pytest

from cvaudit.appraisal.appraise import appraise
from cvaudit.evidence.base import Estimate
from cvaudit.evidence.performance import SensitivityResult
from cvaudit.study.answers import Answers
from tests.appraisal import built
from tests.appraisal.built import developed, estimate, evaluated, scores, validated, without_bootstrap

AUC = "0.750 (95% CI 0.700 to 0.800)"
LEAD = f"In external validation (B), the model has an AUC of {AUC}."
AS_OBSERVED = "mean predicted risk was 20.0% against 20.0% observed, a difference that chance could explain."
EXTERNAL = f"{LEAD} The {AS_OBSERVED}"
RECALIBRATE = "The model would need recalibrating, and testing again, before use in such patients."
CORRECTED = (
    "After correction for optimism, the model has an AUC of 0.740 (95% CI 0.690 to 0.790) in patients like those "
    "studied."
)
CLOSE = "This study does not show that using the model improves care, and does not make it ready for clinical use."
MISCALIBRATED = scores(oe=estimate(2))
WEIGHTED = SensitivityResult(changes="", model=built.weighted_model(), performance={"apparent": MISCALIBRATED})

CONCLUSIONS = {
    "sound": (validated(), [EXTERNAL]),
    "given": (evaluated(), [f"In these data the model has an AUC of {AUC}.", f"The {AS_OBSERVED}"]),
    "corrected": (developed(), [CORRECTED, "The next step is validation on data from another source."]),
    "apparent": (
        without_bootstrap(),
        [
            f"On the data that it was fitted on, the model has an AUC of {AUC}.",
            "That overstates what it would do for new patients.",
            "The validation is too weak to say how well it would perform elsewhere.",
        ],
    ),
    "two cohorts": (
        validated(validated(), name="C", performance=scores(auc=estimate(0.6))),
        [
            f"Across 2 validation cohorts, the model's AUC runs from 0.600 (95% CI 0.550 to 0.650) to {AUC}.",
            f"In external validation (B), the {AS_OBSERVED}",
            f"In external validation (C), the {AS_OBSERVED}",
        ],
    ),
    "a given model's main cohort leads with the others": (
        validated(evaluated(scores(auc=estimate(0.6), ipa=estimate(0)))),
        [
            f"Across 2 cohorts, the model's AUC runs from 0.600 (95% CI 0.550 to 0.650) to {AUC}.",
            f"In the evaluation cohort, the {AS_OBSERVED}",
            f"In external validation (B), the {AS_OBSERVED}",
            "In at least one cohort its risks were not reliably more accurate than the event rate alone,",
            "so the findings are exploratory.",
        ],
    ),
    "sites": (
        validated(developed(clusters=built.sites())),
        [EXTERNAL, "Site by site, the mean AUC is 0.720 (95% CI 0.670 to 0.770)."],
    ),
    "a fault in the leading cohort": (
        validated(performance=MISCALIBRATED),
        [
            LEAD,
            "Its risks were too low, by 10.0 percentage points on average: the mean predicted risk was 10.0% against",
            "20.0% observed, a ratio of observed to expected events of 2.000 (95% CI 1.950 to 2.050).",
            RECALIBRATE,
        ],
    ),
    "risks too high and too extreme": (
        validated(performance=scores(oe=estimate(0.89), calibration_slope=estimate(0.6))),
        [
            LEAD,
            "Its risks were too high, by 2.5 percentage points on average: the mean predicted risk was 22.5% against",
            "20.0% observed, a ratio of observed to expected events of 0.890 (95% CI 0.840 to 0.940).",
            "The risks were spread too widely, with a calibration slope of 0.600 (95% CI 0.550 to 0.650).",
            RECALIBRATE,
        ],
    ),
    "risks in the wrong order": (
        validated(performance=scores(calibration_slope=estimate(-0.8))),
        [
            EXTERNAL,
            "Observed risk did not rise with predicted risk, and the calibration slope was −0.800 (95% CI −0.850 to",
            "−0.750).",
            RECALIBRATE,
        ],
    ),
    "risks too alike": (
        validated(performance=scores(calibration_slope=estimate(1.5))),
        [
            EXTERNAL,
            "The risks were spread too narrowly, with a calibration slope of 1.500 (95% CI 1.450 to 1.550).",
            RECALIBRATE,
        ],
    ),
    "a split": (
        validated(kind="split"),
        [
            f"In internal validation, on rows held out of the same data (B), the model has an AUC of {AUC}.",
            f"The {AS_OBSERVED}",
            "The next step is validation on data from another source.",
        ],
    ),
    "class weights": (
        developed(MISCALIBRATED, model=built.weighted_model()),
        [
            CORRECTED,
            "In the development cohort, without correction for optimism, its risks were too low, by 10.0 percentage",
            "points on average: the mean predicted risk was 10.0% against 20.0% observed, a ratio of observed to",
            "expected events of 2.000 (95% CI 1.950 to 2.050).",
            "Class weights distort its outputs, which cannot be read as risks.",
        ],
    ),
    "a fault in a lesser cohort": (validated(validated(), "C", "split", performance=MISCALIBRATED), [EXTERNAL]),
    "a fault in a sensitivity analysis": (validated(developed(sensitivity={"Weighted": WEIGHTED})), [EXTERNAL]),
}


@pytest.mark.parametrize("name", CONCLUSIONS)
def test_the_conclusion(name):
    study, sentences = CONCLUSIONS[name]
    assert appraise(study, Answers()).conclusion == " ".join([*sentences, CLOSE])


def test_two_uncertain_cohorts_do_not_crowd_out_one_that_is_surely_miscalibrated():
    study = developed()
    ratios = {"B": (0.9, 0.5, 1.5), "C": (1.3, 1.2, 1.4), "D": (1.1, 1.05, 1.15), "E": (1.4, 0.7, 2.3)}
    for name, (ratio, low, high) in ratios.items():
        study = validated(study, name, performance=scores(oe=Estimate(estimate=ratio, low=low, high=high)))
    assert re.findall(r"validation \((\w)\)", appraise(study, Answers()).conclusion) == ["B", "C", "E"]


def test_each_concern_is_listed_once_under_its_topic():
    dropped = built.excluded("incomplete", 5)
    study = developed(
        cohort=built.cohort(exclusions=dropped),
        gate=built.gate(built.finding("missing-by-outcome", "urea"), built.finding("outcome-leak", "age")),
    )
    study = validated(study, summary=built.cohort("external", exclusions=dropped))
    answers = Answers.model_validate({"approval": {"date": "2025-01-02"}})
    assert {row.domain: row.concerns for row in appraise(study, answers).concerns} == {
        "Participants": ("PROBAST risk of bias is unclear. No information on 1.1 and 1.2.",),
        "Predictors": (
            "A predictor may give the outcome away.",
            "PROBAST risk of bias is high. No or probably no to 2.3.",
        ),
        "Outcome": ("PROBAST risk of bias is unclear. No information on 3.1, 3.2, 3.3, 3.4, 3.5 and 3.6.",),
        "Missing data": ("Rows with a missing predictor were left out.", "Missingness differs by outcome in Urea."),
        "Analysis": (
            "The study falls short of what PROBAST asks.",
            "PROBAST risk of bias is high. No or probably no to 4.4.",
        ),
        "Applicability": ("Concern about applicability is unclear.",),
        "Ethics and governance": (
            "Ethical approval or consent is not stated.",
            "The approval is dated after this analysis.",
        ),
    }
