"""Builds results by hand, with no model fitted, so that a test can put a number right beside a limit.

With no arguments, each function builds something sound. A test names only what differs.
"""

from cvaudit.evidence.base import Curve, Estimate
from cvaudit.evidence.description import (
    Characteristic,
    CharacteristicsTable,
    CohortSummary,
    DevelopmentSize,
    Exclusion,
    Flow,
    FollowUp,
    GroupSummary,
    ValidationSize,
)
from cvaudit.evidence.gate import CensoringSign, ColumnQuality, Finding, Gate, Waiver
from cvaudit.evidence.model import Imputation, Model, PredictorUse, TermSummary
from cvaudit.evidence.performance import (
    Bootstrap,
    Clusters,
    Curves,
    GroupDifference,
    Measures,
    Performance,
    PooledMeasure,
    Threshold,
)
from cvaudit.evidence.provenance import History, Provenance
from cvaudit.evidence.results import Design, Results
from cvaudit.evidence.saved_model import ModelInput, SavedModel
from cvaudit.evidence.time_course import CohortFollowUp

ROWS = 1000
EVENTS = 200
UNKNOWN = Estimate(reason="it is undefined for these data")


def estimate(value, low=None, high=None):
    """The interval reaches 0.05 each way, unless a limit is given."""
    low = value - 0.05 if low is None else low
    high = value + 0.05 if high is None else high
    return Estimate(estimate=value, low=low, high=high)


def build(kind, defaults, changes):
    return kind(**(defaults | changes))


# The model.


def predictor(name="age", **changes):
    defaults = {
        "name": name,
        "label": name.capitalize(),
        "type": "number",
        "parameters": 1,
        "missing": 0,
        "implausible": 0,
    }
    return build(PredictorUse, defaults, changes)


def term(label, size, is_indicator=False, **changes):
    value = Estimate(estimate=size)
    defaults = {
        "name": label,
        "label": label,
        "predictors": ("age",),
        "is_indicator": is_indicator,
        "coefficient": value,
        "standardised": value,
    }
    return build(TermSummary, defaults, changes)


def model(**changes):
    inputs = [ModelInput(name="age", label="Age", type="number")]
    saved = SavedModel(
        title="A built study", outcome="Death", outcome_kind="binary", inputs=inputs, intercept=-1, terms=()
    )
    defaults = {
        "kind": "logistic",
        "description": "a built model",
        "parameters": 10,
        "predictors": [predictor("age"), predictor("urea")],
        "missing_method": "median",
        "saved": saved,
    }
    return build(Model, defaults, changes)


def forest():
    return model(kind="random-forest", saved=None)


def imputed_model(**changes):
    return model(missing_method="mice", imputation=Imputation(imputations=20, cycles=10, traces={}), **changes)


def weighted_model():
    return model(class_weight="balanced")


def column_of_risks():
    return model(kind="given", parameters=0, predictors=(), saved=None)


# Participants.


def excluded(kind, rows):
    return [Exclusion(kind=kind, reason="A built reason", removed=rows)]


def cohort(kind="development", n=ROWS, events=EVENTS, **changes):
    defaults = {
        "kind": kind,
        "source": "extract.csv",
        "start": n,
        "n": n,
        "events": events,
        "non_events": n - events,
        "incomplete": 0,
    }
    return build(CohortSummary, defaults, changes)


def flow(without_outcome=0, eligible=ROWS):
    return Flow(rows=eligible + without_outcome, exclusions=excluded("no-outcome", without_outcome), eligible=eligible)


def table_one(**missing):
    """A table of 1,000 rows, given how many of them lack each column."""
    rows = []
    for name, gaps in missing.items():
        groups = {"all": GroupSummary(recorded=ROWS - gaps, missing=gaps)}
        rows.append(Characteristic(column=name, label=name.capitalize(), type="number", groups=groups))
    return CharacteristicsTable(sizes={"all": ROWS}, rows=rows)


def development_size(**changes):
    defaults = {
        "required": 800,
        "available": ROWS,
        "events": EVENTS,
        "parameters": 10,
        "prevalence": 0.2,
        "c_statistic": 0.75,
        "c_statistic_source": "anticipated",
        "events_per_parameter": 20,
    }
    return build(DevelopmentSize, defaults, changes)


def validation_size(**changes):
    defaults = {"required": 800, "available": ROWS, "events": EVENTS, "prevalence": 0.2, "c_statistic": 0.75}
    return build(ValidationSize, defaults, changes)


# Performance.


def scores(**changes):
    defaults = {
        "n": ROWS,
        "events": EVENTS,
        "auc": estimate(0.75),
        "brier": estimate(0.14),
        "null_brier": 0.16,
        "ipa": estimate(0.125),
        "calibration_slope": estimate(1),
        "oe": estimate(1.0002),  # exactly 1 would be a sign that the model was fitted to these rows
        "curves": Curves(calibration=Curve(x=(0, 1), y=(0, 1))),
    }
    return build(Performance, defaults, changes)


def subgroup(n, events):
    return Measures(n=n, events=events)


def threshold(risk, net_benefit, treat_all, treated=500):
    rates = dict.fromkeys(["sensitivity", "specificity", "ppv", "npv", "accuracy", "balanced_accuracy"], UNKNOWN)
    benefit = Estimate(estimate=net_benefit)
    counts = {"tp": 0, "fp": treated, "fn": 0, "tn": ROWS - treated}
    return Threshold(threshold=risk, **counts, net_benefit=benefit, treat_all=treat_all, **rates)


def bootstrap(used=200, failed=0):
    return Bootstrap(tried=used + failed, used=used, failed=failed, interval_method="A built method.")


def difference(p=0.001, spread=0.5):
    return GroupDifference(p=p, spread=spread, most_above="A", most_below="B")


def groups_apart():
    return {"A": Measures(n=500, events=50, oe=estimate(5)), "B": Measures(n=500, events=150, oe=estimate(1.4))}


def sites(difference=None, tau=0, i_squared=0):
    shift = PooledMeasure(mean=estimate(0), tau=tau, i_squared=i_squared, sites=4)
    pooled = {"calibration_in_the_large": shift, "auc": PooledMeasure(mean=estimate(0.72), sites=4)}
    return Clusters(label="Site", sites=groups_apart(), pooled=pooled, method="A built method.", difference=difference)


# The gate and the trail.


def finding(code, column, waived_by=None):
    name = f"{code}:{column}"
    waiver = None
    if waived_by:
        waiver = Waiver(finding=name, extract_sha256="", schema_sha256="", by=waived_by, reason="Known.", at="")
    return Finding(code=code, severity="warn", id=name, column=column, message="", summary="", waiver=waiver)


def column(name):
    no_faults = dict.fromkeys(["missing", "implausible", "unreadable", "censored", "outliers"], 0)
    return ColumnQuality(label=name.capitalize(), type="number", missing_by_outcome={}, **no_faults)


def gate(*findings):
    return Gate(
        verdict="pass",
        rows=ROWS,
        source="extract.csv",
        sha256="",
        schema_sha256="",
        outcome="died",
        outcome_kind="binary",
        findings=findings,
        columns={name: column(name) for name in ("age", "urea", "sex", "site")},
    )


def with_censoring_sign(kind, column="years"):
    return gate().model_copy(update={"censoring_signs": (CensoringSign(column=column, kind=kind),)})


def course(censors_outcome):
    counts = {"n": ROWS, "left_out": 0, "events": {}, "censored": 100}
    shape = {"where": None, "time_label": "Days", "unit": None, "time": None, "at_risk": ()}
    return FollowUp(**counts, **shape, censors_outcome=censors_outcome)


CENSORING_SENTENCES = {
    "incidence": "The study's own course of events has people without the outcome who were censored while others went "
    "on to have it. The model counts them as free of it.",
    "time": "The extract seems to hold follow-up time (years), which ends early for some people without the outcome. "
    "The model counts them as free of it.",
    "last_contact": "The extract seems to give the date of last contact (years), so people may have been followed for "
    "unequal times. The model makes no allowance for that.",
    "mark": "The extract marks some people without the outcome as censored or lost (years). The model counts them as "
    "free of it.",
}


def provenance(**history):
    return Provenance(created="2025-01-01T00:00:00+00:00", versions={}, inputs=(), history=History(**history))


def design(**changes):
    return build(Design, {"outcome": "Death"}, changes)


# Whole studies.


def developed(apparent=None, corrected=None, **changes):
    """A regression on 1,000 rows with 200 events, corrected by 200 bootstrap replicates."""
    defaults = {
        "title": "A built study",
        "provenance": provenance(),
        "gate": gate(),
        "design": design(),
        "flow": flow(),
        "cohort": cohort(),
        "sample_size": development_size(),
        "model": model(),
        "performance": {"apparent": apparent or scores(), "corrected": corrected or scores(auc=estimate(0.74))},
        "bootstrap": bootstrap(),
    }
    return build(Results, defaults, changes)


def without_bootstrap(apparent=None, **changes):
    defaults = {"performance": {"apparent": apparent or scores()}, "bootstrap": None}
    return build(developed, defaults, changes)


def evaluated(evaluation=None, **changes):
    """An equation from elsewhere, scored on the main cohort."""
    defaults = {
        "model": model(kind="given"),
        "cohort": cohort("evaluation"),
        "sample_size": None,
        "validation_size": {"evaluation": validation_size()},
        "performance": {"evaluation": evaluation or scores()},
        "bootstrap": None,
    }
    return build(developed, defaults, changes)


def over_time(study, censored=100, **in_gate):
    """The study, with a time to an event for its outcome. `censored` are those of its last cohort."""
    timed = {"outcome_kind": "time-to-event", "follow_up": "years", "horizon": 5, "time_unit": "years"}
    follow_up = {}
    names = ["development", *study.cohorts]
    for name in names:
        lost = censored if name == names[-1] else 0
        follow_up[name] = CohortFollowUp(competing=0, censored=lost, event_free=ROWS - EVENTS - lost)
    return study.model_copy(
        update={"gate": study.gate.model_copy(update=timed | in_gate), "cohort_follow_up": follow_up}
    )


def validated(study=None, name="B", kind="external", summary=None, size=None, performance=None):
    """The study, with one more validation cohort."""
    study = study or developed()
    added = {
        "cohorts": study.cohorts | {name: summary or cohort(kind)},
        "validation_size": study.validation_size | {name: size or validation_size()},
        "performance": study.performance | {name: performance or scores()},
    }
    return study.model_copy(update=added)
