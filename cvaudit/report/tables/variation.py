"""How performance varies: between subgroups and sites, and under other analyses."""

from collections.abc import Iterable

from cvaudit.evidence.performance import Clusters, SensitivityResult
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.outcomes.kinds import studied_outcome
from cvaudit.quantities.catalogue import Branch, catalogue_of
from cvaudit.quantities.topics.performance import measures_in
from cvaudit.quantities.topics.validation import pooled_measures
from cvaudit.report.names import column_label, level_label, short_label
from cvaudit.report.table import Cell, Row, Table, band, row
from cvaudit.report.tables.cells import ABSENT, INTERVALS_BENEATH, note, stacked, text_of, why_absent
from cvaudit.report.tables.performance import compared_sets, counterpart
from cvaudit.report.worded_conditions import with_conditions_in_words

_PLANS_CAPTIONS = {"sensitivity": "What each sensitivity analysis changed", "comparisons": "The comparators"}


def headline_measures(results: Results) -> dict[str, str]:
    """The headings of the measures that sum up a model, in the order of the performance table."""
    headings = studied_outcome(results.gate).wording.headline_measures
    return {key: headings[key] for key in measures_in(results) if key in headings}


def _scores(at: Branch, measures: Iterable[str]) -> list[Cell | str]:
    return [at["n"].text, at["events"].text, *(stacked(at.get(key)) for key in measures)]


def subgroups(results: Results) -> Table:
    headline = headline_measures(results)
    rows = []
    shown = []
    for name, scores in results.performance.items():
        for column, groups in scores.subgroups.items():
            rows.append(band(f"{results.set_label(name)}, by {column_label(results, column)}"))
            for level in groups:
                at = catalogue_of(results).under("performance", name, "subgroups", column, level)
                rows.append(row(level_label(results, column, level), *_scores(at, headline), indented=True))
                shown += [at.get(key) for key in headline]
    header = row("Subgroup", "n", "Events", *headline.values())
    explained = note(INTERVALS_BENEATH, why_absent(shown))
    return Table("subgroups", "Performance and calibration in subgroups", header, rows, explained)


def sites(results: Results, clusters: Clusters) -> Table:
    catalogue = catalogue_of(results)
    measures = pooled_measures(results)
    rows = []
    shown = []
    for site in clusters.sites:
        at = catalogue.under("clusters", "sites", site)
        rows.append(row(site, *_scores(at, measures)))
        shown += [at.get(key) for key in measures]
    pooled = [catalogue.under("clusters", "pooled", key) for key in measures]
    rows += [
        band("Random-effects summary"),
        row("Mean", "", "", *(stacked(at["mean"]) for at in pooled)),
        row("95% range at a new site", "", "", *map(_range_at_new_site, pooled)),
        row("I²", "", "", *(at["i_squared"].text for at in pooled)),
        row("Sites pooled", "", "", *(at["sites"].text for at in pooled)),
    ]
    header = row(clusters.label, "n", "Events", *(measure.label for measure in measures.values()))
    return Table("sites", "Performance at each site", header, rows, note(INTERVALS_BENEATH, why_absent(shown)))


def _range_at_new_site(pooled: Branch) -> str:
    low = pooled["prediction_low"]
    return ABSENT if low.value is None else f"{low} to {pooled['prediction_high']}"


def sensitivity(results: Results) -> Table:
    headline = headline_measures(results)
    rows = []
    for name in compared_sets(results):
        primary = catalogue_of(results).under("performance", name)
        rows.append(band(results.set_label(name)))
        rows.append(row("Primary analysis", *_scores(primary, headline), ""))
        for title, analysis in results.sensitivity.items():
            rows.append(_analysis(results, title, analysis, name))
    difference = f"{headline[_leading_measure(results)]} less primary"
    header = row("Analysis", "n", "Events", *headline.values(), difference)
    paired = "The difference is paired, and given only where both analyses score the same participants."
    return Table("sensitivity", "Sensitivity analyses", header, rows, note(INTERVALS_BENEATH, paired))


def _leading_measure(results: Results) -> str:
    return studied_outcome(results.gate).wording.leading_measure


def _analysis(results: Results, title: str, analysis: SensitivityResult, name: str) -> Row:
    headline = headline_measures(results)
    own = counterpart(analysis, name)
    if own is None:
        label = Cell(title, "failed" if analysis.failure else "not scored")
        return row(label, ABSENT, ABSENT, *(ABSENT for _ in headline), ABSENT)
    at = catalogue_of(results).under("sensitivity", title)
    label = Cell(title, "" if own == name else short_label(own).lower())
    difference = at.get("differences", own, _leading_measure(results))
    return row(label, *_scores(at.under("performance", own), headline), stacked(difference))


def _own_notes(results: Results, analysis: SensitivityResult) -> str:
    """Where it departs from its plan, as when a spline had to be linear. The Methods have the primary model's notes."""
    model = analysis.model
    if model is None or model.fills_are_borrowed:
        return ""  # a published equation's notes are about files that only the primary model has
    already_said = results.model.notes if results.model else ()
    notes = [note for note in model.notes if note not in already_said]
    return with_conditions_in_words(results, " ".join(notes))


def plans(results: Results, field: str) -> Table:
    """Of the sensitivity analyses or the comparators, by their field in the results."""
    rows = []
    for title, analysis in getattr(results, field).items():
        at = catalogue_of(results).under(field, title)
        remarks = f"Failed: {analysis.failure}" if analysis.failure else _own_notes(results, analysis)
        fitted_on = ABSENT
        if OwnSet.APPARENT in analysis.performance:
            fitted = at.under("performance", OwnSet.APPARENT)
            fitted_on = f"{fitted['n']} ({fitted['events']})"
        replicates = ABSENT
        if analysis.bootstrap:
            replicates = f"{at['bootstrap', 'used']}/{at['bootstrap', 'tried']}"
        parameters = text_of(at.get("model", "parameters"))
        changes = with_conditions_in_words(results, analysis.changes)
        rows.append(row(title, Cell(changes, remarks), parameters, fitted_on, replicates))
    header = row("Analysis", "Change from the primary analysis", "Parameters", "Fitted on (events)", "Replicates used")
    return Table(f"{field}-plans", _PLANS_CAPTIONS[field], header, rows)
