"""Every answer and sentence that a rule for PROBAST or PROBAST+AI can give, on each side of its limits."""

from typing import NamedTuple

import pytest

from cvaudit.appraisal import instruments
from cvaudit.appraisal.bias.case import Case
from cvaudit.appraisal.bias.rules import RULES
from cvaudit.appraisal.bias.suggestions import suggested_answer
from cvaudit.evidence.cohort_definition import Span
from cvaudit.evidence.derived import DerivedSummary
from cvaudit.evidence.description import Exclusion, Flow
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.performance import Curves, GapHandling, RiskGroup
from cvaudit.evidence.provenance import PlanChange
from cvaudit.evidence.results import Results
from cvaudit.study.derived import Definition, with_derivations
from cvaudit.study.schema import Schema
from tests.appraisal import built
from tests.appraisal.built import CENSORING_SENTENCES as CENSORING
from tests.appraisal.built import UNKNOWN, developed, evaluated, over_time, validated, without_bootstrap
from tests.appraisal.from_tables import from_tables

LATE = "By the cohort file, Urea may hold what was learned after the moment of prediction."
UNTIMED = "Nothing in the tables shows when the values of Urea became known."


class Row(NamedTuple):
    cohort: str
    study: Results
    answer: str | None  # None where the rule has no evidence
    reason: str | None


def development(study, answer=None, reason=None):
    return Row("development", study, answer, reason)


def validation(study, answer=None, reason=None):
    """Of the study's last validation set."""
    return Row(list(study.performance)[-1], study, answer, reason)


def sized(model=None, **size):
    return developed(model=model or built.model(), sample_size=built.development_size(**size))


def penalised(kind, apparent_slope):
    apparent = built.scores(calibration_slope=built.estimate(apparent_slope))
    return developed(apparent, model=built.model(kind=kind), sample_size=built.development_size(required=1001))


def per_parameter(events, model=None, **size):
    """The built model has ten parameters."""
    return sized(model, events=events, events_per_parameter=events / 10, **size)


def validated_on(**size):
    return validated(size=built.validation_size(**size))


def with_levels(*levels):
    return developed(model=built.model(predictors=[built.predictor("age", type="category", levels=levels)]))


def ineligible_for_lack_of(column, rows):
    step = Exclusion(kind="eligibility", reason="A built reason", removed=rows, gaps_in=(column,))
    return developed(flow=Flow(rows=built.ROWS + rows, exclusions=[step], eligible=built.ROWS))


def with_derived_from_age(text, keeps_age=False):
    schema = with_derivations(Schema(columns={"age": {"type": "number"}}), {"old": Definition(formula=text)})
    formula = schema.derived["old"].formula
    derived = DerivedSummary(label="Old", type="number", definition=text, uses=["age"], formula=formula)
    predictors = [built.predictor("old", is_derived=True), built.predictor("age", is_source_only=not keeps_age)]
    return developed(model=built.model(predictors=predictors), derived={"old": derived})


def with_gaps(rows, model=None):
    return developed(model=model or built.model(), cohort=built.cohort(incomplete=rows))


def validated_with_gaps(handling, model=None):
    """The model was developed with multiple imputation, unless another is given."""
    study = developed(model=model or built.imputed_model())
    return validated(study, summary=built.cohort("external", incomplete=500), performance=built.scores(gaps=handling))


def split(study=None, **summary):
    return validated(study, summary=built.cohort("split", **summary))


def replanned(key, first, now):
    return developed(provenance=built.provenance(plan_changes=[PlanChange(key=key, first=first, now=now)]))


def regression_events(events, each):
    return (
        f"The data have {events} events for 10 parameters; the number with the rarer outcome for each is {each}. "
        "By cvaudit's convention 20 is enough, under 10 is not, and Riley's criteria decide in between."
    )


def flexible_events(events):
    return (
        f"{events} events for 10 input terms. A flexible learner spends more than one parameter on each, so cvaudit's "
        "convention asks for 200 events a term."
    )


def validation_events(events, label="External validation (B)"):
    return (
        f"{label} has 1,000 participants, {events} of them with the outcome. "
        "cvaudit's convention asks for 100 with the outcome "
        "and 100 without."
    )


def weak_bootstrap(used, tried):
    usable = f"The bootstrap could use {used} replicates out of {tried}."
    return f"{usable} cvaudit's convention asks for 100, with at most 5% failing."


def sound_bootstrap(used):
    return f"{used} bootstrap replicates of the whole pipeline took the AUC from 0.750 to 0.740."


def too_small(label):
    return f"{label} is too small, or too one-sided, for both discrimination and calibration to be estimated."


CONTINUOUS = "The analysis cut no continuous predictor into groups, and took categories as the extract gave them."
BANDED = "The levels of Age look like bands of a continuous measurement."
NOT_SCREENED = "All 10 candidate parameters entered together. Screening before the study file was written is not known."
REPLANNED = "The predictors differ from those of the first plan in the trail, so results may have guided the choice."
NONE_LOST = "No eligible row lacked the outcome or went unscored. Losses before the extract was made are not known."
LEFT_OUT = "were left out, for a missing value or because they could not be scored"
FEW_LOST = f"Some eligible rows {LEFT_OUT}, but no more than the 5% that cvaudit's convention allows."
MANY_LOST = f"More than 5% of eligible rows, cvaudit's convention, {LEFT_OUT}."
AGE_IS_CUT = "The study's derived columns cut Age into groups."
FEW_INELIGIBLE = (
    "Eligibility left out rows that lacked a predictor, but no more than the 5% that cvaudit's convention allows."
)
MANY_INELIGIBLE = "Eligibility left out more than 5% of rows, cvaudit's convention, because they lacked a predictor."
NO_GAPS = "No predictor value is missing."
FEW_GAPS = "Gaps were filled with single values, in no more than the 5% of rows that cvaudit's convention allows."
MANY_GAPS = (
    "Gaps were filled with single values, which ignores their uncertainty, in over 5% of rows (cvaudit's convention)."
)
INDICATORS = "Gaps are flagged by missingness indicators, so the risks depend on local habits of recording."
HELD_OUT = "Internal split validation (B) had no part in fitting, filling or tuning"
PENALISED = (
    "The coefficients are penalised, but the sample falls short of Riley's criteria, and a penalty does not make up "
    "for that."
)
UNWEIGHTED = "The model was fitted without any correction for class imbalance."
BOTH_ASSESSED = "AUC, calibration slope, calibration in the large, a calibration plot and net benefit are reported."
VALIDATED = "The model was validated by resampling or on separate data."
GROUPED_CALIBRATION = Curves(risk_groups=[RiskGroup(n=1000, events=200, predicted=0.2, observed=built.estimate(0.2))])

# By the key of the judgement in checklists/judgements.yaml.
ALLOWED_FOR = (
    "The analysis allows for censoring, with {} participants censored before the horizon. "
    "The study declares no competing event and no sampling of controls."
)
HEAVY_LOSS = (
    "The analysis allows for censoring, but over 50% of participants (cvaudit's convention) were censored before the "
    "horizon. The results hold only if they were like those who stayed, which the data cannot show."
)


def with_first_events(**events):
    course = built.course(censors_outcome=False).model_copy(update={"events": events})
    return over_time(developed(follow_up=course), outcome_counts={"0": 800, "1": 200})


CASES = {
    "available_predictors": [
        development(developed()),
        development(developed(gate=built.gate(built.finding("outcome-leak", "not_a_predictor")))),
        development(developed(gate=built.gate(built.finding("often-missing", "urea")))),
        development(
            developed(gate=built.gate(built.finding("outcome-leak", "urea"))),
            "PN",
            "The gate found that Urea may give the outcome away.",
        ),
        development(from_tables("hindsight"), "PN", LATE),
        development(from_tables("outcome"), "PN", LATE),
        development(from_tables("untimed"), "NI", UNTIMED),
        development(
            from_tables(),
            "PY",
            "It is made on arrival. The cohort file gives no predictor a row that is dated later. "
            "The tables' own times are taken on trust.",
        ),
    ],
    "representative": [
        development(developed()),
        development(from_tables("hindsight")),
        development(from_tables(chooses=True)),
        development(
            from_tables("hindsight", chooses=True),
            "NI",
            "People are chosen by urea, which may hold hindsight. A user of the model might not know at the "
            "moment of prediction whether a patient is one of them.",
        ),
    ],
    "outcome_separate": [
        development(developed()),
        development(
            from_tables(),
            "PY",
            "The cohort file makes the outcome from other rows than any predictor's. "
            "It cannot show how those rows came to be recorded.",
        ),
        development(
            from_tables("hindsight", reads_like=["urea"]),
            "PN",
            "By the cohort file, Urea may be made from the very rows that give the outcome.",
        ),
        development(
            from_tables(reads_like=["urea"]),
            "NI",
            "The cohort file makes the outcome from the same table as Urea, and their codes may overlap. "
            "That may or may not make a predictor part of its definition.",
        ),
        development(
            from_tables("untimed"), "NI", "Nothing shows that Urea came before the outcome, and so had no part in it."
        ),
        development(
            from_tables(span=None),
            "NI",
            "The cohort file takes the outcome ready-made from a table, so it does not show how that was defined.",
        ),
    ],
    "time_interval": [
        development(developed()),
        development(
            from_tables(),
            "PY",
            "Every predictor ends by the moment of prediction, and the outcome is counted within a month. "
            "Confirm that this span suits the clinical question.",
        ),
        development(
            from_tables("hindsight"),
            "PN",
            "By the cohort file, Urea may be measured during the outcome's own window, or after it.",
        ),
        development(from_tables("untimed"), "NI", UNTIMED),
        development(
            from_tables(span=None),
            "NI",
            "The outcome has no window in the cohort file, so nothing shows how long after the prediction it came.",
        ),
        development(
            from_tables(span=Span(start="Prediction", end=None)),
            "NI",
            "The outcome's window has no end, so people were followed for it over unequal times.",
        ),
        development(
            from_tables(span=Span(start="Index", end="A month on")),
            "NI",
            "The outcome's window opens before the moment of prediction.",
        ),
    ],
    "complexities": [
        development(developed()),
        development(developed(follow_up=built.course(censors_outcome=False))),
        development(developed(follow_up=built.course(censors_outcome=True)), "N", CENSORING["incidence"]),
        development(developed(gate=built.with_censoring_sign("time")), "PN", CENSORING["time"]),
        development(developed(gate=built.with_censoring_sign("last_contact")), "PN", CENSORING["last_contact"]),
        development(developed(gate=built.with_censoring_sign("mark")), "PN", CENSORING["mark"]),
        development(validated(developed(cohort_gates={"B": built.with_censoring_sign("time")}))),
        validation(
            validated(developed(cohort_gates={"B": built.with_censoring_sign("time")})), "PN", CENSORING["time"]
        ),
        validation(validated(developed(gate=built.with_censoring_sign("time"), cohort_gates={"B": built.gate()}))),
        development(over_time(developed(), censored=500), "Y", ALLOWED_FOR.format(500)),
        development(over_time(developed(), censored=501), "NI", HEAVY_LOSS),
        development(over_time(validated(), censored=501), "Y", ALLOWED_FOR.format(0)),
        validation(over_time(validated(), censored=501), "NI", HEAVY_LOSS),
        development(
            over_time(developed(), has_competing=True),
            "Y",
            "The analysis allows for censoring, with 100 participants censored before the horizon, and for the "
            "competing event. The study declares no sampling of controls.",
        ),
        development(
            over_time(developed(), findings=(built.finding(FindingCode.LOSS_BY_SITE, "years"),)),
            "NI",
            "The analysis allows for censoring, but the gate found that follow-up ends early more often in some sites "
            "or groups. The measures take censoring to be alike for everyone, and the data cannot show how much that "
            "matters.",
        ),
        validation(over_time(validated(evaluated())), "Y", ALLOWED_FOR.format(100)),
        validation(
            over_time(validated(evaluated()), has_competing=True),
            "NI",
            "The measures allow for censoring and for the competing event, but nothing shows that the given model was "
            "made to allow for that event. If it was not, its risks are too high.",
        ),
        development(
            over_time(developed(design=built.design(eligibility=["years_smoked > 1"]))), "Y", ALLOWED_FOR.format(100)
        ),
        development(
            over_time(developed(design=built.design(eligibility=["years >= 2"]))),
            "NI",
            "The analysis allows for censoring, but a condition of eligibility reads the outcome or the follow-up "
            "time. To choose rows by what happened after the prediction can bias every risk.",
        ),
        development(with_first_events(stroke=150, infarction=50), "Y", ALLOWED_FOR.format(100)),
        development(
            with_first_events(stroke=200, death=1),
            "PN",
            "The study's own course of events has more first events than there are outcomes, but the schema declares "
            "no competing event. Those people count as censored, so risks are too high if such an event rules the "
            "outcome out.",
        ),
    ],
    "uniform_preparation": [
        development(
            developed(),
            "PY",
            "One schema and one set of transformations served every row. What was done before the extract is not "
            "known.",
        ),
        validation(evaluated(model=built.column_of_risks())),
    ],
    "coding": [
        development(developed(), "PY", CONTINUOUS),
        development(with_levels("0", "1", "2+"), "PY", CONTINUOUS),
        development(with_derived_from_age("age >= 60"), "PN", AGE_IS_CUT),
        development(with_derived_from_age("if(age < 50, 0, if(age / 10 < 7, 1, 3))"), "PN", AGE_IS_CUT),
        development(with_derived_from_age("if(age > 50, age - 50, 0)"), "PY", CONTINUOUS),
        development(with_derived_from_age("age >= 60", keeps_age=True), "PY", CONTINUOUS),
        development(with_levels("40-49", "50 to 59"), "PN", BANDED),
        development(with_levels("<40", "middle", "80+"), "PN", BANDED),
        development(with_levels("(40, 50]", "≥ 50"), "PN", BANDED),
        validation(validated(), "Y", "The same definitions, transformations and knots were applied unchanged."),
        validation(
            evaluated(),
            "PY",
            "The model was applied as written. That the extract's columns mean what the original's did is not known.",
        ),
        validation(evaluated(model=built.column_of_risks())),
    ],
    "no_screening": [
        development(developed(), "PY", NOT_SCREENED),
        development(replanned("predictors.age.spline", None, "4"), "PY", NOT_SCREENED),
        development(replanned("title", "included", "left out"), "PY", NOT_SCREENED),
        development(replanned("predictors.urea", None, "included"), "NI", REPLANNED),
        development(replanned("predictors.sex", "included", None), "NI", REPLANNED),
    ],
    "enough_events": [
        validation(
            over_time(validated(), censored=701),
            "PN",
            "External validation (B): with the censored set aside, fewer are known to be without the outcome by 5 "
            "years than the 100 that cvaudit's convention asks for.",
        ),
        development(per_parameter(200, required=1001), "Y", regression_events(200, "20.0")),
        development(per_parameter(199, required=1000), "PY", regression_events(199, "19.9")),
        development(per_parameter(199, required=1001), "PN", regression_events(199, "19.9")),
        development(per_parameter(100), "PY", regression_events(100, "10.0")),
        development(per_parameter(99), "N", regression_events(99, "9.9")),
        development(per_parameter(2000, built.forest()), "PY", flexible_events("2,000")),
        development(per_parameter(1999, built.forest()), "PN", flexible_events("1,999")),
        development(sized(events_per_parameter=None)),
        validation(validated_on(events=100), "Y", validation_events(100)),
        validation(validated_on(events=99), "N", validation_events(99)),
        validation(validated_on(events=900), "Y", validation_events(900)),
        validation(validated_on(events=901), "PN", validation_events(901)),
        validation(evaluated(), "Y", validation_events(200, "The evaluation cohort")),
        # Each cohort is judged by itself.
        validation(
            validated(validated_on(events=99), name="C"), "Y", validation_events(200, "External validation (C)")
        ),
    ],
    "sample_size": [
        development(sized(required=1000), "Y", "Riley's criteria ask for 1,000 participants; there are 1,000."),
        development(sized(required=1001), "N", "Riley's criteria ask for 1,001 participants; there are 1,000."),
        development(
            sized(built.forest(), required=1000),
            "NI",
            "Riley's criteria were made for regression, and do not show how many participants this model needs.",
        ),
        development(
            sized(built.forest(), required=1001), "N", "Riley's criteria ask for 1,001 participants; there are 1,000."
        ),
        development(sized(required=None)),
        validation(
            validated_on(required=1000),
            "Y",
            "External validation (B) has 1,000 participants; Riley's criteria for validation ask for 1,000.",
        ),
        validation(
            validated_on(required=1001),
            "PN",
            "External validation (B) has 1,000 participants; Riley's criteria for validation ask for 1,001.",
        ),
        validation(validated_on(required=None)),
    ],
    "all_analysed": [
        development(developed(), "PY", NONE_LOST),
        development(developed(cohort=built.cohort(exclusions=built.excluded("eligibility", 500))), "PY", NONE_LOST),
        development(developed(flow=built.flow(without_outcome=1)), "PY", FEW_LOST),
        development(developed(flow=built.flow(without_outcome=50, eligible=950)), "PY", FEW_LOST),
        development(developed(flow=built.flow(without_outcome=51, eligible=949)), "PN", MANY_LOST),
        development(
            developed(cohort=built.cohort(n=949, exclusions=built.excluded("no-outcome", 51))), "PN", MANY_LOST
        ),
        development(
            developed(cohort=built.cohort(n=949, exclusions=built.excluded("incomplete", 51))), "PN", MANY_LOST
        ),
        development(ineligible_for_lack_of("postcode", 53), "PN", MANY_LOST),
        validation(validated(performance=built.scores(n=950, unscored={"a gap": 25, "a level": 25})), "PY", FEW_LOST),
        validation(validated(performance=built.scores(n=949, unscored={"a gap": 25, "a level": 26})), "PN", MANY_LOST),
        # The main extract's losses count only against a cohort that was held out of it.
        validation(validated(developed(flow=built.flow(without_outcome=500))), "PN", MANY_LOST),
        validation(
            validated(
                developed(flow=built.flow(without_outcome=500)), summary=built.cohort("external", own_extract=True)
            ),
            "PY",
            NONE_LOST,
        ),
    ],
    "missing_values": [
        development(with_gaps(0), "Y", NO_GAPS),
        development(developed(cohort=built.cohort(exclusions=built.excluded("incomplete", 0))), "Y", NO_GAPS),
        development(
            developed(cohort=built.cohort(exclusions=built.excluded("incomplete", 1))),
            "N",
            "Rows with a missing predictor were left out.",
        ),
        development(ineligible_for_lack_of("age", 52), "PY", FEW_INELIGIBLE),
        development(ineligible_for_lack_of("age", 53), "PN", MANY_INELIGIBLE),
        development(ineligible_for_lack_of("postcode", 53), "Y", NO_GAPS),
        development(with_gaps(1), "PY", FEW_GAPS),
        development(with_gaps(50), "PY", FEW_GAPS),
        development(with_gaps(51), "PN", MANY_GAPS),
        development(with_gaps(1, built.model(indicators=True)), "PN", INDICATORS),
        development(with_gaps(500, built.imputed_model(indicators=True)), "PN", INDICATORS),
        development(
            with_gaps(500, built.imputed_model()), "Y", "Multiple imputation by chained equations, with 20 imputations."
        ),
        validation(validated(with_gaps(500)), "Y", NO_GAPS),
        validation(validated(summary=built.cohort("external", incomplete=51)), "PN", MANY_GAPS),
        validation(validated_with_gaps(GapHandling.SINGLE), "PN", MANY_GAPS),
        validation(validated_with_gaps(None), "PN", MANY_GAPS),  # as version 1 stored it
        validation(validated_with_gaps(GapHandling.IMPUTED), "Y", "Gaps in these rows were multiply imputed."),
        validation(validated_with_gaps(GapHandling.IMPUTED, built.model(indicators=True)), "PN", INDICATORS),
        validation(
            validated_with_gaps(GapHandling.PREDICTED),
            "PY",
            "Each gap was predicted from the other predictors, as in use, and the risk was averaged over its "
            "uncertainty.",
        ),
        validation(evaluated(model=built.column_of_risks())),
    ],
    "model_matches": [
        development(
            developed(), "Y", "The equation, nomogram and calculator are all made from the fitted model's file."
        ),
        development(developed(model=built.forest())),
    ],
    "overfitting": [
        development(sized(required=1000), "Y", "The sample meets Riley's criteria."),
        development(
            sized(required=1001),
            "N",
            "The sample falls short of Riley's criteria, and the coefficients are not penalised.",
        ),
        development(penalised("ridge", apparent_slope=1.2), "PN", PENALISED),
        development(penalised("firth", apparent_slope=1.06), "PN", PENALISED),
        development(
            penalised("ridge", apparent_slope=1.01),
            "N",
            "The sample falls short of Riley's criteria, and the penalty is not seen to shrink the coefficients enough "
            "to matter.",
        ),
        development(sized(required=None)),
        development(sized(built.forest())),
    ],
    "recalibrated": [
        development(developed(), "NA", UNWEIGHTED),
        development(
            developed(model=built.weighted_model()),
            "N",
            "The classes were weighted, and the published risks were not recalibrated.",
        ),
    ],
    "performance_measures": [
        development(developed(), "Y", BOTH_ASSESSED),
        development(developed(built.scores(curves=GROUPED_CALIBRATION)), "Y", BOTH_ASSESSED),
        development(developed(built.scores(curves=Curves())), "PN", too_small("Development, apparent")),
        validation(validated(validated(), name="C"), "Y", BOTH_ASSESSED),
        validation(validated(performance=built.scores(auc=UNKNOWN)), "PN", too_small("External validation (B)")),
        validation(evaluated(built.scores(calibration_slope=UNKNOWN)), "PN", too_small("The evaluation cohort")),
    ],
    "optimism": [
        development(developed(bootstrap=built.bootstrap(used=100)), "Y", sound_bootstrap(100)),
        development(developed(bootstrap=built.bootstrap(used=99)), "PN", weak_bootstrap(99, 99)),
        development(developed(bootstrap=built.bootstrap(used=190, failed=10)), "Y", sound_bootstrap(190)),
        development(developed(bootstrap=built.bootstrap(used=189, failed=11)), "PN", weak_bootstrap(189, 200)),
        development(
            without_bootstrap(clusters=built.sites()),
            "PY",
            "Each site was scored by a model fitted without it, but there was no bootstrap.",
        ),
        development(without_bootstrap(), "N", "There was no internal validation."),
        development(
            split(without_bootstrap()),
            "N",
            "The only internal validation was one split of the data, which corrects nothing for optimism.",
        ),
        development(
            without_bootstrap(bootstrap=built.bootstrap(used=0, failed=200)), "N", "There was no internal validation."
        ),
    ],
    "beyond_apparent": [
        development(developed(), "Y", VALIDATED),
        development(without_bootstrap(clusters=built.sites()), "Y", VALIDATED),
        development(validated(without_bootstrap()), "Y", VALIDATED),
        development(without_bootstrap(), "N", "Only apparent performance was estimated."),
        validation(
            evaluated(), "NI", "The model was not fitted here. That it was developed on other people is not known."
        ),
    ],
    "unweighted_evaluation": [
        development(developed(), "NA", UNWEIGHTED),
        development(
            developed(model=built.weighted_model()),
            "Y",
            "Class weights served the fit alone; every measure counts each row once.",
        ),
        validation(evaluated()),
    ],
    "no_leakage": [
        development(developed(), "NA", "Internal validation used resampling, not a split."),
        validation(
            split(overlap_checked=True, patients=900), "Y", f"{HELD_OUT}, and shares no patient with development."
        ),
        validation(
            split(overlap_checked=True),
            "PY",
            f"{HELD_OUT}, and shares no row with development. The schema names no patient column, so each row is taken "
            "for another person.",
        ),
        validation(split(), "NI", f"{HELD_OUT}, but no identifier shows that its people are not in development too."),
        validation(
            split(developed(provenance=built.provenance(plans={"B": 2})), overlap_checked=True, patients=900),
            "PN",
            "Internal split validation (B) has been scored under 2 plans, so its results may have guided the model.",
        ),
        development(
            developed(clusters=built.sites()),
            "PY",
            "Each site was scored by a model that was learned, preparation included, without it.",
        ),
    ],
    "whole_pipeline": [
        development(developed(), "Y", "Each of 200 replicates repeated every step that learns from the data."),
        development(without_bootstrap(clusters=built.sites()), "NA", "There was no resampling."),
        validation(split(), "NA", "These rows were scored once, by the final model, with no resampling."),
    ],
}


def every_case():
    for key, rows in CASES.items():
        for number, row in enumerate(rows, start=1):
            yield pytest.param(key, row, id=f"{key}-{number}")


@pytest.mark.parametrize(("key", "row"), list(every_case()))
def test_a_rule_gives_its_answer_and_reason(key, row):
    suggested = suggested_answer(key, row.study, row.study, row.cohort)
    if row.answer is None:
        assert suggested is None
    else:
        assert (suggested.answer, suggested.reason) == (row.answer, row.reason)


def test_every_rule_has_cases():
    assert {instruments.judgements()[key].rule for key in CASES} == RULES.keys()


@pytest.mark.parametrize("key", [key for key, wording in instruments.judgements().items() if wording.rule])
def test_every_sentence_has_a_case(key):
    wording = instruments.judgements()[key]
    asserted = set()
    for row in CASES[key]:
        case = Case(row.study, row.study.model, row.cohort, wording.limits)
        asserted |= {message.sentence for answer, message in RULES[wording.rule](case) if answer == row.answer}
    assert asserted == wording.says.keys()
