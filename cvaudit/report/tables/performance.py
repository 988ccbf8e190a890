"""How well the model predicts."""

from collections.abc import Iterator

from cvaudit.evidence.base import Estimate
from cvaudit.evidence.numbers import count, fixed, listed, risk, share
from cvaudit.evidence.performance import MEASURES, Measures, SensitivityResult
from cvaudit.evidence.results import Results
from cvaudit.report.table import Cell, Row, Table, band, reasons, row

_IN_BRIEF = {"auc": "AUC", "ipa": "IPA", "calibration_slope": "Calibration slope", "oe": "Observed ÷ expected"}
_BY_SITE = ("auc", "calibration_slope", "calibration_in_the_large", "oe")
_INTERVALS = "Beneath each estimate is its own 95% interval."


def short_label(name: str) -> str:
    return {"apparent": "Apparent", "corrected": "Optimism-corrected", "evaluation": "Evaluation"}.get(name, name)


def overall(results: Results) -> Table:
    sets = results.performance
    headings = (Cell(short_label(name), results.cohorts[name].kind if name in results.cohorts else "") for name in sets)
    rows = [
        row("Participants", *(count(scores.n) for scores in sets.values())),
        row("Events", *(count(scores.events) for scores in sets.values())),
    ]
    for measure, label in MEASURES.items():
        rows.append(row(label, *(Cell.of(getattr(scores, measure)) for scores in sets.values())))
        if measure == "brier":
            rows.append(row("of the event rate alone", *(fixed(s.null_brier) for s in sets.values()), indented=True))
    ideal = " A perfect model's Brier score, intercept and calibration in the large are 0, and the rest 1."
    absent = reasons(getattr(scores, measure) for scores in sets.values() for measure in MEASURES)
    return Table("performance", "Performance", row("Measure", *headings), rows, _INTERVALS + ideal + absent)


def risk_groups(results: Results) -> Table:
    rows = []
    for name, scores in results.performance.items():
        if groups := scores.curves.risk_groups:
            rows.append(band(results.set_label(name)))
            for number, group in enumerate(groups, 1):
                counts = (count(group.n), count(group.events))
                interval = (
                    "" if group.observed.low is None else f"{share(group.observed.low)} to {share(group.observed.high)}"
                )
                rows.append(
                    row(
                        str(number),
                        *counts,
                        share(group.predicted),
                        share(group.observed.estimate),
                        interval,
                        indented=True,
                    )
                )
    header = row("Risk group", "Participants", "Events", "Mean predicted", "Observed", "95% interval")
    return Table("risk-groups", "Predicted and observed risk, in groups from lowest to highest", header, rows)


def thresholds(results: Results) -> Table:
    measures = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")
    rows, shown = [], []
    for name, scores in results.performance.items():
        rows += [band(results.set_label(name))] if scores.thresholds else []
        for line in scores.thresholds:
            shown += (values := [getattr(line, measure) for measure in measures])
            rows.append(row(risk(line.threshold), *map(Cell.of, values), fixed(line.treat_all)))
    header = row("Threshold", "Sensitivity", "Specificity", "PPV", "NPV", "Net benefit", "Treat all")
    note = f"{_INTERVALS} PPV and NPV, positive and negative predictive value. Treating no one has a net benefit of 0."
    return Table("thresholds", "Classification and net benefit at each threshold", header, rows, note + reasons(shown))


def confusion(results: Results) -> Table:
    rows = []
    for name, scores in results.performance.items():
        rows += [band(results.set_label(name))] if scores.thresholds else []
        for line in scores.thresholds:
            counts = ["–"] * 4 if name == "corrected" else map(count, (line.tp, line.fp, line.fn, line.tn))
            rows.append(row(risk(line.threshold), *counts, Cell.of(line.accuracy), Cell.of(line.balanced_accuracy)))
    kinds = ("True positive", "False positive", "False negative", "True negative")
    header = row("Threshold", *kinds, "Accuracy", "Balanced accuracy")
    return Table("confusion", "Counts and accuracy at each threshold", header, rows, _INTERVALS)


def _brief(scores: Measures, measures: tuple[str, ...] = tuple(_IN_BRIEF)) -> Iterator[Cell | str]:
    yield from (count(scores.n), count(scores.events))
    yield from (Cell.of(getattr(scores, measure)) for measure in measures)


def subgroups(results: Results) -> Table:
    rows, shown = [], []
    for name, scores in results.performance.items():
        for column, groups in scores.subgroups.items():
            quality = results.gate.columns[column]
            names = {"0": "No", "1": "Yes"} if quality.type == "binary" else {}
            rows.append(band(f"{results.set_label(name)}, by {quality.label}"))
            rows += [row(names.get(level, level), *_brief(group), indented=True) for level, group in groups.items()]
            shown += [getattr(group, measure) for group in groups.values() for measure in _IN_BRIEF]
    header = row("Subgroup", "n", "Events", *_IN_BRIEF.values())
    return Table("subgroups", "Performance and calibration in subgroups", header, rows, _INTERVALS + reasons(shown))


def sites(results: Results) -> Table:
    clusters, rows = results.clusters, []
    if clusters:
        rows = [row(site, *_brief(scores, _BY_SITE)) for site, scores in clusters.sites.items()]
        pooled = [clusters.pooled.get(measure) for measure in _BY_SITE]
        ranges = (
            f"{fixed(p.prediction_low)} to {fixed(p.prediction_high)}" if p and p.prediction_low is not None else "–"
            for p in pooled
        )
        rows += [
            band("Random-effects summary"),
            row("Mean", "", "", *(Cell.of(p.mean if p else Estimate()) for p in pooled)),
            row("95% range at a new site", "", "", *ranges),
            row("I²", "", "", *(share(p.i_squared, 0) if p else "–" for p in pooled)),
            row("Sites pooled", "", "", *(count(p.sites if p else 0) for p in pooled)),
        ]
    absent = reasons(getattr(s, measure) for s in (clusters.sites.values() if clusters else ()) for measure in _BY_SITE)
    header = row(clusters.label if clusters else "Site", "n", "Events", *(MEASURES[measure] for measure in _BY_SITE))
    return Table("sites", "Performance at each site", header, rows, _INTERVALS + absent)


def updates(results: Results) -> Table:
    rows = []
    for update in results.updates:
        after = [Cell.of(getattr(update.performance, m)) if update.performance else "–" for m in ("brier", "ipa")]
        slope = Cell.of(update.slope) if update.slope else "1"
        updated = "Intercept and slope" if update.kind == "slope" else "Intercept"
        rows.append(row(short_label(update.cohort), updated, Cell.of(update.intercept), slope, *after))
    note = f"Updated log odds = intercept + slope × the model's log odds. {_INTERVALS}"
    header = row("Cohort", "Updated", "Intercept", "Slope", "Brier score after", "IPA after")
    return Table(
        "updates", "Recalibration", header, rows, note + reasons(update.intercept for update in results.updates)
    )


def compared_sets(results: Results) -> list[str]:
    """The sets on which sensitivity analyses are shown: every one that is not merely apparent, if there is one."""
    return [name for name in results.performance if name != "apparent"] or ["apparent"]


def counterpart(analysis: SensitivityResult, name: str) -> str | None:
    """The analysis's set that answers to the primary analysis's; a given model has no corrected one."""
    others = ("corrected", "evaluation", "apparent") if name in ("apparent", "corrected", "evaluation") else ()
    return next((other for other in (name, *others) if other in analysis.performance), None)


def sensitivity(results: Results) -> Table:
    rows: list[Row] = []
    for name in compared_sets(results):
        rows += [band(results.set_label(name)), row("Primary analysis", *_brief(results.performance[name]), "")]
        for title, analysis in results.sensitivity.items():
            own = counterpart(analysis, name)
            if own is None:
                rows.append(row(Cell(title, "failed" if analysis.failure else "not scored"), *["–"] * 7))
                continue
            difference = analysis.differences.get(own, {}).get("auc")
            label = Cell(title, "" if own == name else short_label(own).lower())
            rows.append(row(label, *_brief(analysis.performance[own]), Cell.of(difference) if difference else "–"))
    header = row("Analysis", "n", "Events", *_IN_BRIEF.values(), "AUC less primary")
    note = f"{_INTERVALS} The difference is paired, and given only where both analyses score the same participants."
    return Table("sensitivity", "Sensitivity analyses", header, rows, note)


def sensitivity_plans(results: Results) -> Table:
    rows = []
    for title, analysis in results.sensitivity.items():
        fitted, bootstrap = analysis.performance.get("apparent"), analysis.bootstrap
        size = f"{count(fitted.n)} ({count(fitted.events)})" if fitted else "–"
        replicates = f"{count(bootstrap.used)}/{count(bootstrap.tried)}" if bootstrap else "–"
        failure = f"Failed: {analysis.failure}" if analysis.failure else ""
        parameters = count(analysis.model.parameters) if analysis.model else "–"
        rows.append(row(title, Cell(analysis.changes, failure), parameters, size, replicates))
    header = row("Analysis", "Change from the primary analysis", "Parameters", "Fitted on (events)", "Replicates used")
    return Table("sensitivity-plans", "What each sensitivity analysis changed", header, rows)


def unscored(results: Results) -> list[str]:
    """Sentences on rows that a set's figures leave out, or whose risk was moved for the logit."""
    sentences = []
    for name, scores in results.performance.items():
        if name != "corrected" and scores.unscored:
            causes = listed(f"{count(rows)} because {reason}" for reason, rows in scores.unscored.items())
            sentences.append(f"{results.set_label(name)} leaves out rows that the model cannot score: {causes}.")
        if name != "corrected" and scores.clipped != 0:
            sentences.append(
                f"{results.set_label(name)}: risks of 0 or 1 ({count(scores.clipped)}) were moved just inside those "
                "bounds for the calibration fits alone; every measure uses the same rows."
            )
    return sentences
