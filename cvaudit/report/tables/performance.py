"""How well the model predicts, overall and at each threshold."""

from collections.abc import Iterator

from cvaudit.evidence.performance import SensitivityResult
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.words import listed
from cvaudit.outcomes.kinds import study_wording
from cvaudit.quantities.catalogue import Branch, catalogue_of
from cvaudit.quantities.topics.performance import THRESHOLD_RATES, measures_in
from cvaudit.report.names import of_model, rows_heading, short_label
from cvaudit.report.table import Cell, Row, Table, band, row
from cvaudit.report.tables.cells import ABSENT, INTERVALS_BENEATH, note, stacked, text_of, why_absent

# The rates at a threshold are shared between two tables, so that each fits the page.
_CLASSIFICATION = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")
_ACCURACY = ("accuracy", "balanced_accuracy")

_OF_THE_MAIN_COHORT = (OwnSet.CORRECTED, OwnSet.EVALUATION, OwnSet.APPARENT)  # the most trustworthy first


def overall(results: Results) -> Table:
    sets = [catalogue_of(results).under("performance", name) for name in results.performance]
    wording = study_wording(results)
    rows = [
        row(rows_heading(results), *(at["n"].text for at in sets)),
        row(f"Events{wording.by_horizon}", *(at["events"].text for at in sets)),
    ]
    measures = measures_in(results)
    for key, measure in measures.items():
        rows.append(row(measure.label, *(stacked(at.get(key)) for at in sets)))
        # What the measure would be if everybody were given the event rate, where the results hold that.
        benchmarks = [at.get(f"null_{key}") for at in sets]
        if any(benchmarks):
            rows.append(row(f"of the {wording.overall_risk} alone", *map(text_of, benchmarks), indented=True))
    shown = []
    for at in sets:
        shown += [at.get(key) for key in measures]
    rows += _as_used(results)
    header = row("Measure", *(_set_heading(results, name) for name in results.performance))
    explained = note(INTERVALS_BENEATH, _ideal_values(results), why_absent(shown))
    return Table("performance", f"Performance{of_model(results)}{wording.at_horizon}", header, rows, explained)


def _as_used(results: Results) -> list[Row]:
    """Beneath estimates that were pooled over imputations, the same with each gap treated as it would be in use."""
    if not any(scores.as_used for scores in results.performance.values()):
        return []
    sets = []
    for name, scores in results.performance.items():
        at = catalogue_of(results).under("performance", name)
        sets.append(at.under("as_used") if scores.as_used else at)
    rows = [band("As the model would be used, without multiple imputation")]
    rows.append(row(rows_heading(results), *(at["n"].text for at in sets)))
    for key, measure in measures_in(results).items():
        rows.append(row(measure.label, *(stacked(at.get(key)) for at in sets)))
    return rows


def _set_heading(results: Results, name: str) -> Cell:
    kind = results.cohorts[name].kind if name in results.cohorts else ""
    return Cell(short_label(name), kind)


def _ideal_values(results: Results) -> str:
    phrases_by_ideal: dict[str, list[str]] = {}
    for key, measure in measures_in(results).items():
        ideal = catalogue_of(results)["measures", key, "ideal"]
        phrases_by_ideal.setdefault(ideal.text, []).append(measure.phrase)
    clauses = [f"{ideal} for {listed(phrases)}" for ideal, phrases in phrases_by_ideal.items()]
    return f"A perfect model scores {'; and '.join(clauses)}."


def risk_groups(results: Results) -> Table:
    rows = []
    shown = []
    for name, scores in results.performance.items():
        groups = catalogue_of(results).under("performance", name, "curves", "risk_groups")
        if scores.curves.risk_groups:
            rows.append(band(results.set_label(name)))
        for index in range(len(scores.curves.risk_groups)):
            rows.append(_risk_group(str(index + 1), groups.under(index)))
            shown.append(groups[index, "observed"])
    header = row("Risk group", rows_heading(results), "Events", "Mean predicted", "Observed", "95% interval")
    wording = study_wording(results)
    caption = f"Predicted and observed risk{wording.by_horizon}, in groups from lowest to highest"
    explained = ""
    if wording.risk_estimator:
        explained = f"Observed risk is the {wording.risk_estimator} estimate, so it need not be events ÷ participants."
    return Table("risk-groups", caption, header, rows, note(explained, why_absent(shown)))


def _risk_group(label: str, at: Branch) -> Row:
    observed = at["observed"]
    counts = (at["n"].text, at["events"].text)
    return row(label, *counts, at["predicted"].text, observed.text, observed.interval, indented=True)


def thresholds(results: Results) -> Table:
    rows = []
    shown = []
    for name, lines in _thresholds_by_set(results):
        rows.append(band(results.set_label(name)))
        for at in lines:
            rates = [at[key] for key in _CLASSIFICATION]
            shown += rates
            rows.append(row(at["threshold"].text, *map(stacked, rates), at["treat_all"].text))
    header = row("Threshold", *(THRESHOLD_RATES[key] for key in _CLASSIFICATION), "Treat all")
    explained = note(
        INTERVALS_BENEATH,
        "PPV and NPV, positive and negative predictive value.",
        "Treating no one has a net benefit of 0.",
        why_absent(shown),
    )
    return Table("thresholds", "Classification and net benefit at each threshold", header, rows, explained)


def confusion(results: Results) -> Table:
    wording = study_wording(results)
    rows = []
    for name, lines in _thresholds_by_set(results):
        rows.append(band(results.set_label(name)))
        has_own_counts = name != OwnSet.CORRECTED  # only its rates are corrected
        for at in lines:
            counts = [at[key].text if has_own_counts else ABSENT for key in wording.threshold_counts]
            rows.append(row(at["threshold"].text, *counts, *(stacked(at[key]) for key in _ACCURACY)))
    header = row("Threshold", *wording.threshold_counts.values(), *(THRESHOLD_RATES[key] for key in _ACCURACY))
    explained = note(INTERVALS_BENEATH, wording.threshold_note)
    return Table("confusion", "Counts and accuracy at each threshold", header, rows, explained)


def _thresholds_by_set(results: Results) -> Iterator[tuple[str, list[Branch]]]:
    """Each set that has thresholds, with the quantities at each."""
    for name, scores in results.performance.items():
        at = catalogue_of(results).under("performance", name, "thresholds")
        if scores.thresholds:
            yield name, [at.under(index) for index in range(len(scores.thresholds))]


def compared_sets(results: Results) -> list[str]:
    """The sets on which sensitivity analyses are shown: every one that is not merely apparent, if there is one."""
    return [name for name in results.performance if name != OwnSet.APPARENT] or [OwnSet.APPARENT]


def counterpart(analysis: SensitivityResult, name: str) -> str | None:
    """The analysis's set that answers to the primary analysis's; a given model has no corrected one."""
    if name in analysis.performance:
        return name
    if name not in _OF_THE_MAIN_COHORT:
        return None
    return next((other for other in _OF_THE_MAIN_COHORT if other in analysis.performance), None)
