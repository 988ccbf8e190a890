"""Every reviewer check, just firing and just not, with each sentence that it can give."""

from typing import NamedTuple

import pytest

from cvaudit.appraisal import instruments
from cvaudit.appraisal.appraise import appraise
from cvaudit.appraisal.review.rules import RULES
from cvaudit.evidence.base import Estimate, Quartiles
from cvaudit.evidence.description import Characteristic, CharacteristicsTable, GroupSummary
from cvaudit.evidence.model import Explanation
from cvaudit.evidence.performance import SensitivityResult
from cvaudit.evidence.proportional_hazards import HazardTrends, PredictorTrend, ProportionalHazards, TrendTest
from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import Factor, ModelInput, Term
from cvaudit.study.answers import Answers
from tests.appraisal import built
from tests.appraisal.built import CENSORING_SENTENCES as CENSORING
from tests.appraisal.built import UNKNOWN, developed, estimate, evaluated, scores, validated, without_bootstrap
from tests.appraisal.from_tables import from_tables


class Row(NamedTuple):
    study: Results
    message: str | None


def fires(study, message):
    return Row(study, message)


def quiet(study):
    return Row(study, None)


def sized(**size):
    return developed(sample_size=built.development_size(**size))


def without_riley(events):
    """The built model has ten parameters."""
    return sized(required=None, reason="the AUC is too low", events=events, events_per_parameter=events / 10)


def with_predictor(name="age", design=None, **use):
    return developed(model=built.model(predictors=[built.predictor(name, **use)]), design=design or built.design())


def reversed_sign(fall=0, **term):
    """Age lowers the risk, against expectation. `fall` is its importance."""
    saved = built.model().saved
    linear = Term(name="age", factors=[Factor(input="age", kind="value")], coefficient=-1)
    model = built.model(
        predictors=[built.predictor("age", expect="higher", direction="lower")],
        terms=[built.term("age", -1, **term)],
        saved=saved.model_copy(update={"terms": (linear,)}),
    )
    return developed(model=model, explanation=Explanation(importance={"age": Estimate(estimate=fall)}))


def with_indicator(place, terms, high=-0.01, **changes):
    """The terms shrink from first to last, and the one at `place` is an indicator with a negative sign."""
    ranked = [built.term(f"Term {number}", 1 / number) for number in range(1, terms + 1)]
    coefficient = Estimate(estimate=-1, low=-2, high=high)
    ranked[place - 1] = built.term("Urea missing", -1 / place, is_indicator=True, coefficient=coefficient)
    return developed(model=built.model(terms=ranked[::-1]), **changes)


def trends(age=0.5, overall=0.5, departure=0.05):
    """The p-values of two tests, which share 1% of false alarms."""
    test = {"statistic": 9, "df": 1, "departure": departure}
    of_age = PredictorTrend(predictors=["age"], label="Age", is_per_unit=True, p=age, **test)
    return HazardTrends(overall=TrendTest(p=overall, **test), predictors=[of_age])


def with_trends(outcome, competing=None):
    return developed(model=built.model(proportional_hazards=ProportionalHazards(outcome=outcome, competing=competing)))


def subgroups_apart(hidden=None, **difference):
    """A release pack leaves out a group that it hides."""
    groups = {level: group for level, group in built.groups_apart().items() if level != hidden}
    apparent = scores(subgroups={"sex": groups}, subgroup_differences={"sex": built.difference(**difference)})
    return developed(apparent, design=built.design(subgroups={"sex": "Sex"}))


def with_gaps(rows, **changes):
    return developed(cohort=built.cohort(incomplete=rows), **changes)


def lacking_urea(in_development, in_validation, **changes):
    tables = {"development": built.table_one(urea=in_development), "B": built.table_one(urea=in_validation)}
    return validated(developed(table_one=tables, **changes))


def with_ages(lower, upper, saved=True, **cohort):
    """The quartiles of age in validation. In development they are 50 and 70, and the usual range is 20 to 90."""

    def table(lower, upper):
        quartiles = Quartiles(lower=lower, median=(lower + upper) / 2, upper=upper)
        ages = {"all": GroupSummary(recorded=built.ROWS, missing=0, quartiles=quartiles)}
        row = Characteristic(column="age", label="Age", type="number", groups=ages)
        return CharacteristicsTable(sizes={"all": built.ROWS}, rows=[row])

    age = ModelInput(name="age", label="Age", type="number", usual=(20, 90))
    model = built.model(saved=built.model().saved.model_copy(update={"inputs": (age,)})) if saved else built.forest()
    study = developed(model=model, table_one={"development": table(50, 70), "B": table(lower, upper)})
    return validated(study, summary=built.cohort("external", **cohort))


OTHER_SCALE = (
    "External validation (B): three quarters or more of the values of Age lie beyond the range that is usual for "
    "the model."
)


def imputed(oe, **model):
    return developed(scores(oe=estimate(oe)), model=built.imputed_model(**model))


def sensitivity(model, **apparent):
    return {"Other": SensitivityResult(changes="", model=model, performance={"apparent": scores(**apparent)})}


def by_sex(*groups, events=200, **changes):
    """Each group is its rows and its events."""
    levels = {level: built.subgroup(*group) for level, group in zip(["Female", "Male"], groups, strict=False)}
    apparent = scores(events=events, subgroups={"sex": levels})
    return developed(apparent, design=built.design(subgroups={"sex": "Sex"}), **changes)


def at_thresholds(*rows):
    """Each row is a threshold, the model's net benefit and that of treating everyone."""
    return scores(thresholds=[built.threshold(*row) for row in rows])


def looked_at(plans):
    return validated(developed(provenance=built.provenance(looks={"B": 3}, plans={"B": plans})))


def no_better(label):
    return (
        f"{label}: the Brier score is 0.140 against 0.160 for giving everyone the event rate, a scaled Brier score of "
        "0.050 (95% CI 0.000 to 0.100)."
    )


def shifted_by_filling(ratio):
    return (
        "The model was fitted with multiple imputation but is scored as it would be used, with gaps filled without "
        f"the outcome. In its own cohort, the apparent ratio of observed to expected events is {ratio}."
    )


def no_benefit(label, thresholds):
    return f"{label}: at a threshold of {thresholds}, the model does no better than treating everyone or no one."


REACHES_ZERO = estimate(0.05, low=0)
WOMEN_ALIKE = "Development, apparent, by Sex: everyone in group Female has the same outcome."
REVERSED = "Higher values of Age go with lower predicted risk, but the study expected higher."
NOT_VALIDATED = "There is no estimate of performance in patients from another time or place."
ONLY_TEMPORAL = "The model was tested on patients from the same source and another period, but not in another place."

CASES = {
    "sample-too-small": [
        quiet(sized(required=1000, events_per_parameter=5)),
        fires(
            sized(required=1001),
            "There are 1,000 participants, 200 of them with the outcome, for 10 candidate parameters. "
            "Riley's criteria ask for 1,001 participants.",
        ),
        quiet(without_riley(events=100)),
        fires(
            without_riley(events=99),
            "There are 99 events for 10 candidate parameters, under the 10 for each that cvaudit's convention asks "
            "for. Riley's criteria could not be applied: the AUC is too low.",
        ),
        quiet(evaluated()),
    ],
    "few-validation-events": [
        quiet(validated(size=built.validation_size(events=100))),
        quiet(validated(size=built.validation_size(events=900))),
        quiet(built.over_time(validated(), censored=700)),
        fires(
            built.over_time(validated(), censored=701),
            "External validation (B): with the censored set aside, fewer than 100 are known to be without the outcome "
            "by 5 years.",
        ),
        fires(
            validated(size=built.validation_size(events=99)),
            "External validation (B) has 1,000 participants, 99 of them with the outcome.",
        ),
        fires(
            evaluated(validation_size={"evaluation": built.validation_size(events=901)}),
            "The evaluation cohort has 1,000 participants, 901 of them with the outcome.",
        ),
    ],
    "unexpected-direction": [
        quiet(with_predictor(expect="higher", direction="higher")),
        quiet(with_predictor(expect="higher", direction="mixed")),
        quiet(with_predictor(expect="higher", direction="none")),
        quiet(with_predictor(direction="lower")),
        fires(reversed_sign(same_sign=0.9), REVERSED),
        quiet(reversed_sign(same_sign=0.89, fall=0.1)),
        fires(reversed_sign(standard_error=0.78), REVERSED),
        quiet(reversed_sign(standard_error=0.79)),
        fires(reversed_sign(fall=0.01), REVERSED),
        quiet(reversed_sign(fall=0.009)),
        fires(
            evaluated(
                model=built.model(kind="given", predictors=[built.predictor(expect="lower", direction="higher")])
            ),
            "Higher values of Age go with higher predicted risk, but the study expected lower.",
        ),
        fires(
            evaluated(
                model=built.model(
                    kind="given",
                    predictors=[
                        built.predictor(expect="lower", direction="higher", held=("egfr",)),
                        built.predictor().model_copy(update={"name": "egfr", "label": "eGFR"}),
                    ],
                )
            ),
            "At the same eGFR, higher values of Age go with higher predicted risk, but the study expected lower.",
        ),
    ],
    "censoring-ignored": [
        quiet(developed()),
        quiet(developed(follow_up=built.course(censors_outcome=False))),
        fires(developed(follow_up=built.course(censors_outcome=True)), CENSORING["incidence"]),
        fires(developed(gate=built.with_censoring_sign("time")), CENSORING["time"]),
        fires(developed(gate=built.with_censoring_sign("last_contact")), CENSORING["last_contact"]),
        fires(developed(gate=built.with_censoring_sign("mark")), CENSORING["mark"]),
        fires(
            validated(developed(cohort_gates={"B": built.with_censoring_sign("time")})),
            "External validation (B) shows signs of censoring.",
        ),
    ],
    "outcome-leak": [
        quiet(from_tables("untimed")),
        fires(
            from_tables("hindsight"),
            "By the cohort file, Urea may hold what was learned after the moment of prediction.",
        ),
        quiet(developed(gate=built.gate(built.finding("outcome-leak", "not_a_predictor")))),
        fires(
            developed(gate=built.gate(built.finding("outcome-leak", "urea"))),
            "The gate found that Urea may give the outcome away.",
        ),
        quiet(developed(scores(auc=estimate(0.989, high=1)))),
        fires(
            developed(scores(auc=estimate(0.99, high=1))),
            "The apparent AUC is 0.990, which clinical predictors seldom reach.",
        ),
    ],
    "hazards-not-proportional": [
        quiet(with_trends(trends(age=0.005, overall=0.005))),
        quiet(with_trends(trends(age=1e-9, departure=0.049))),
        quiet(with_trends(HazardTrends(reason="the model has no predictor"))),
        quiet(with_trends(trends(), competing=trends(age=0.0025))),
        fires(
            with_trends(trends(age=0.0049, overall=0.0049)),
            "For the outcome, the effect of Age changes over follow-up by more than chance.",
        ),
        fires(
            with_trends(trends(), competing=trends(overall=0.0024)),
            "For the competing event, the predictors' effects change over follow-up by more than chance, though no "
            "single one stands out.",
        ),
    ],
    "relies-on-missingness": [
        fires(
            with_indicator(place=5, terms=20),
            'The indicator "Urea missing" ranks number 5 of 20 effects by standardised size.',
        ),
        quiet(with_indicator(place=6, terms=20)),
        fires(
            with_indicator(place=3, terms=5),
            'The indicator "Urea missing" ranks number 3 of 5 effects by standardised size.',
        ),
        quiet(with_indicator(place=3, terms=4)),
        quiet(with_indicator(place=1, terms=5, high=0)),
        quiet(developed(model=built.model(terms=[built.term("Urea missing", 0, is_indicator=True)]))),
    ],
    "much-single-imputation": [
        quiet(with_gaps(200)),
        fires(
            with_gaps(201), "A predictor is missing in 201 rows out of 1,000, and no analysis used multiple imputation."
        ),
        quiet(with_gaps(201, model=built.imputed_model())),
        quiet(with_gaps(201, sensitivity=sensitivity(built.imputed_model()))),
        quiet(evaluated(cohort=built.cohort("evaluation", incomplete=201))),
    ],
    "other-outcome": [
        quiet(evaluated(design=built.design(outcome="death"))),
        quiet(evaluated(model=built.column_of_risks(), design=built.design(outcome="Relapse"))),
        fires(
            evaluated(design=built.design(outcome="Relapse")),
            "The model's file says that it predicts “Death”, and it is judged here against “Relapse”.",
        ),
    ],
    "other-scale": [
        quiet(with_ages(5, 20)),
        quiet(with_ages(90, 99)),
        fires(with_ages(5, 19), OTHER_SCALE),
        fires(with_ages(600, 840), OTHER_SCALE),
        quiet(with_ages(91, 99, where="age > 90")),
        quiet(with_ages(100, 110, saved=False)),
        fires(with_ages(101, 110, saved=False), OTHER_SCALE),
    ],
    "fitted-to-cohort": [
        quiet(evaluated(scores(oe=estimate(1.0001)))),
        quiet(validated(performance=scores(oe=estimate(1.0)))),
        fires(
            evaluated(scores(oe=estimate(1.000001))),
            "The evaluation cohort: the model expects just as many events as there were, more exactly than chance "
            "would allow.",
        ),
    ],
    "absent-in-validation": [
        quiet(lacking_urea(250, 749)),
        fires(
            lacking_urea(250, 750),
            "External validation (B) lacks Urea in at least 50% more of its rows than the development cohort does.",
        ),
        quiet(lacking_urea(250, 750, model=built.model(predictors=[built.predictor("urea", kept=False)]))),
    ],
    "fill-miscalibrates": [
        quiet(imputed(oe=1.049)),
        quiet(imputed(oe=0.951)),
        fires(imputed(oe=1.051), shifted_by_filling("1.051 (95% CI 1.001 to 1.101)")),
        fires(imputed(oe=0.949), shifted_by_filling("0.949 (95% CI 0.899 to 0.999)")),
        quiet(imputed(oe=0.5, class_weight="balanced")),
        quiet(developed(scores(oe=estimate(0.5)))),
    ],
    "no-better-than-null": [
        quiet(developed(corrected=scores(ipa=estimate(0.05, low=0.001)))),
        fires(developed(corrected=scores(ipa=REACHES_ZERO)), no_better("Development, optimism-corrected")),
        quiet(developed(apparent=scores(ipa=REACHES_ZERO))),
        fires(without_bootstrap(scores(ipa=REACHES_ZERO)), no_better("Development, apparent")),
        fires(validated(performance=scores(ipa=REACHES_ZERO)), no_better("External validation (B)")),
        quiet(validated(performance=scores(ipa=UNKNOWN))),
    ],
    "class-weights-miscalibrate": [
        quiet(developed(scores(oe=estimate(0.95, high=1)), model=built.weighted_model())),
        fires(
            without_bootstrap(scores(oe=estimate(0.95, high=0.999)), model=built.weighted_model()),
            "The model weights the classes, and its apparent ratio of observed to expected events is 0.950 (95% CI "
            "0.900 to 0.999).",
        ),
        fires(
            developed(scores(oe=estimate(0.5)), scores(oe=estimate(0.48)), model=built.weighted_model()),
            "The model weights the classes, and its optimism-corrected ratio of observed to expected events is 0.480 "
            "(95% CI 0.430 to 0.530).",
        ),
        fires(
            developed(scores(oe=estimate(0.5)), scores(oe=UNKNOWN), model=built.weighted_model()),
            "The model weights the classes, and its apparent ratio of observed to expected events is 0.500 (95% CI "
            "0.450 to 0.550).",
        ),
        quiet(developed(scores(oe=estimate(0.5)))),
        fires(
            developed(sensitivity=sensitivity(built.weighted_model(), oe=estimate(0.5))),
            'The sensitivity analysis "Other" weights the classes, and its apparent ratio of observed to expected '
            "events is 0.500 (95% CI 0.450 to 0.550).",
        ),
        quiet(developed(sensitivity=sensitivity(built.weighted_model(), oe=estimate(1)))),
        quiet(developed(sensitivity=sensitivity(built.model(), oe=estimate(0.5)))),
        quiet(developed(sensitivity={"Other": SensitivityResult(changes="", failure="It did not converge.")})),
    ],
    "miscalibrated": [
        quiet(validated(performance=scores(calibration_slope=estimate(0.901), oe=estimate(1.099)))),
        fires(
            validated(performance=scores(calibration_slope=estimate(0.899))),
            "External validation (B): the calibration slope is 0.899 (95% CI 0.849 to 0.949) and the ratio of "
            "observed to expected events is 1.000 (95% CI 0.950 to 1.050).",
        ),
        fires(
            evaluated(scores(oe=estimate(1.101))),
            "The evaluation cohort: the calibration slope is 1.000 (95% CI 0.950 to 1.050) and the ratio of observed "
            "to expected events is 1.101 (95% CI 1.051 to 1.151).",
        ),
        quiet(evaluated(scores(oe=estimate(1.5, low=1)))),
        # The slope and the ratio are two looks, so each interval is widened.
        quiet(evaluated(scores(oe=estimate(1.5, low=1.05)))),
        quiet(evaluated(scores(oe=Estimate(estimate=1.5)))),
        quiet(developed(corrected=scores(calibration_slope=estimate(0.5)))),
    ],
    "sites-differ": [
        fires(
            developed(clusters=built.sites(built.difference(p=0.049, spread=0.101))),
            "Sites differ by more than chance and case mix explain. The ratio of observed to expected events is 5.000 "
            "(95% CI 4.950 to 5.050) at A, which lies furthest above their common calibration, and 1.400 (95% CI 1.350 "
            "to 1.450) at B, which lies furthest below.",
        ),
        quiet(developed(clusters=built.sites(built.difference(p=0.05), tau=1, i_squared=0.9))),
        quiet(developed(clusters=built.sites(built.difference(spread=0.1)))),
        # As version 1 stored them.
        fires(
            developed(clusters=built.sites(tau=0.101, i_squared=0.501)),
            "Calibration in the large differs between sites by more than chance.",
        ),
        quiet(developed(clusters=built.sites(tau=0.1, i_squared=0.501))),
        quiet(developed(clusters=built.sites(tau=0.101, i_squared=0.5))),
    ],
    "subgroups-differ": [
        fires(
            subgroups_apart(p=0.049, spread=0.151),
            "Development, apparent, by Sex: the ratio of observed to expected events is 5.000 (95% CI 4.950 to 5.050) "
            "in group A, against 1.400 (95% CI 1.350 to 1.450) in group B.",
        ),
        quiet(subgroups_apart(p=0.05)),
        quiet(subgroups_apart(spread=0.15)),
        fires(
            subgroups_apart(hidden="A"),
            "Development, apparent, by Sex: calibration differs between the groups by more than chance.",
        ),
    ],
    "validation-too-small": [
        quiet(validated(size=built.validation_size(required=1000))),
        quiet(validated(size=built.validation_size(required=None))),
        fires(
            validated(size=built.validation_size(required=1001)),
            "External validation (B) has 1,000 participants; Riley's criteria for validation ask for 1,001.",
        ),
    ],
    "other-shortfall": [
        fires(
            developed(bootstrap=built.bootstrap(used=99)),
            "Development: The bootstrap could use 99 replicates out of 99. cvaudit's convention asks for 100, "
            "with at most 5% failing.",
        ),
        # Another check says these.
        quiet(developed(bootstrap=built.bootstrap(used=189, failed=11))),
        quiet(validated(developed(gate=built.gate(built.finding("outcome-leak", "urea"))))),
        quiet(with_gaps(201)),
        fires(
            validated(with_gaps(201), summary=built.cohort("external", incomplete=51)),
            "External validation (B): Gaps were filled with single values, which ignores their uncertainty, in over 5% "
            "of rows (cvaudit's convention).",
        ),
    ],
    "no-net-benefit": [
        quiet(developed(corrected=at_thresholds((0.1, 0.101, 0.1), (0.5, 0.001, -0.6)))),
        # It treats everyone at the first threshold, and no one at the last.
        fires(
            developed(corrected=at_thresholds((0.1, 0.1 + 1e-15, 0.1, 1000), (0.2, 0.05, 0), (0.5, 0, -0.6, 0))),
            no_benefit("Development, optimism-corrected", "10% or 50%"),
        ),
        quiet(developed(corrected=at_thresholds((0.1, None, 0.1)))),
        # Sparing 500 of 1,000 at this threshold can cost 0.0123 by chance.
        quiet(validated(performance=at_thresholds((0.1, 0.088, 0.1)))),
        fires(validated(performance=at_thresholds((0.1, 0.087, 0.1))), no_benefit("External validation (B)", "10%")),
        # Where there is a validation cohort, only that is judged.
        quiet(validated(developed(corrected=at_thresholds((0.1, 0.05, 0.1))))),
    ],
    "subgroup-one-class": [
        quiet(by_sex((4, 0))),
        quiet(by_sex((5, 1), (5, 4))),
        # At a rate of 20%, up to 16 rows in one of two groups may have no event by chance.
        quiet(by_sex((16, 0), (984, 200))),
        fires(by_sex((17, 0), (983, 200)), WOMEN_ALIKE),
        quiet(developed(scores(subgroups={"sex": {"Not recorded": built.subgroup(50, 0)}}))),
        fires(
            by_sex((800, 0), (200, 200)),
            "Development, apparent, by Sex: everyone in each of the groups Female and Male has the same outcome.",
        ),
        quiet(by_sex((500, 0), (500, 0), events=0)),
    ],
    "fairness-not-assessed": [
        quiet(with_predictor("sex")),
        quiet(with_predictor("sex", built.design(subgroups={"sex": "Sex"}), sociodemographic=True)),
        fires(
            with_predictor("sex", built.design(subgroups={"site": "Site"}), sociodemographic=True),
            "The predictors offered to the model include Sex, but performance is not reported by Sex.",
        ),
    ],
    "failed-replicates": [
        quiet(developed(bootstrap=built.bootstrap(used=190, failed=10))),
        fires(
            developed(bootstrap=built.bootstrap(used=189, failed=11)),
            "The model could not be fitted in 11 replicates out of 200.",
        ),
    ],
    "no-internal-validation": [
        quiet(developed()),
        quiet(without_bootstrap(clusters=built.sites())),
        quiet(evaluated()),
        fires(without_bootstrap(), "No bootstrap replicate was used."),
    ],
    "no-external-validation": [
        quiet(validated(kind="external")),
        quiet(validated(kind="geographic")),
        quiet(evaluated()),
        fires(developed(), NOT_VALIDATED),
        # A cohort with a handful of events does not count.
        quiet(validated(performance=scores(events=5))),
        fires(
            validated(performance=scores(events=4)),
            "External validation (B): too few participants had the outcome, or lacked it, "
            "to show how the model performs elsewhere.",
        ),
        fires(validated(kind="temporal", performance=scores(events=4)), ONLY_TEMPORAL),
        fires(
            validated(kind="split"),
            "The model was tested on rows held out of the same extract, but not at another time or place.",
        ),
        fires(validated(kind="temporal"), ONLY_TEMPORAL),
        fires(validated(validated(kind="split"), name="C", kind="temporal"), ONLY_TEMPORAL),
        fires(
            validated(developed(clusters=built.sites()), kind="temporal"),
            "The model was tested by leaving out sites of this study, but not on data from another source.",
        ),
    ],
    "repeated-looks": [
        quiet(looked_at(plans=1)),
        fires(looked_at(plans=2), "External validation (B) has been evaluated in 3 runs, under 2 different plans."),
    ],
    "waived-finding": [
        quiet(developed(gate=built.gate(built.finding("implausible", "age")))),
        fires(
            developed(
                gate=built.gate(built.finding("implausible", "age", waived_by="A data manager")),
                cohort_gates={"B": built.gate(built.finding("unreadable", "urea", waived_by="A statistician"))},
            ),
            'A data manager waived the finding "implausible:age". A statistician waived the finding "unreadable:urea".',
        ),
    ],
}


def every_case():
    for code, rows in CASES.items():
        for number, row in enumerate(rows, start=1):
            yield pytest.param(code, row, id=f"{code}-{number}")


@pytest.mark.parametrize(("code", "row"), list(every_case()))
def test_a_check_fires_with_its_sentence_or_stays_quiet(code, row):
    messages = {check.code: check.message for check in appraise(row.study, Answers()).review}
    assert messages.get(code) == row.message


@pytest.mark.parametrize("code", RULES)
def test_a_sentence_that_quotes_an_estimate_says_which_it_is(code):
    seen = instruments.checks()[code].seen
    for sentence in [seen] if isinstance(seen, str) else seen.values():
        if "performance.$set." in sentence:
            assert "{$label}" in sentence or "{$basis}" in sentence
        assert "performance.corrected." not in sentence
        if "performance.apparent." in sentence:
            assert " apparent " in sentence


def test_a_sound_study_fires_nothing():
    assert appraise(validated(), Answers()).review == ()


@pytest.mark.parametrize("code", RULES)
def test_every_check_has_a_quiet_case_and_one_for_each_sentence(code):
    wording = instruments.checks()[code]
    asserted = set()
    for row in CASES[code]:
        asserted |= {message.sentence for message in RULES[code](row.study, row.study.model, wording.limits)}
    sentences = {""} if isinstance(wording.seen, str) else wording.seen.keys()
    assert asserted == sentences
    assert any(row.message is None for row in CASES[code])
