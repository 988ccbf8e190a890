"""The cells that a model tells if it gives only a few different risks, whatever the types of its predictors.

Its expected events, Brier score, AUC and risk groups are then a few sums over the table of those risks by the outcome,
and a reader can solve them for that table. So its counts cannot be hidden.
"""

from math import prod

from cvaudit.disclosure.counts.cells import CountTable, population
from cvaudit.disclosure.counts.characteristics import Lines
from cvaudit.disclosure.counts.people import People
from cvaudit.disclosure.counts.populations import MAIN, ByOutcome, by_outcome, cohort_by_outcome
from cvaudit.disclosure.counts.scores import Cut, band, scored_rows
from cvaudit.disclosure.counts.terms import never_hide_levels
from cvaudit.evidence.headcounts import FEW_PATTERNS
from cvaudit.evidence.model import Model
from cvaudit.evidence.results import Results

RISK = "(risk, from the highest)"  # stands for a column

# Each has a count of events and one of non-events. Six unknowns are too many for an AUC and its interval to tell.
_FEWEST_UNKNOWN_RISKS = 3


def has_few_risks(model: Model) -> bool:
    """A run that did not count them is judged by the combinations of its categories."""
    if model.rows_by_risk is not None:
        return bool(model.rows_by_risk)
    recorded = [use for use in model.predictors if use.kept]
    if not recorded or any(use.is_numeric for use in recorded):
        return False
    return prod(len(use.levels) or 2 for use in recorded) <= FEW_PATTERNS


def ranking_tells_no_count(model: Model) -> bool:
    """Whether a pack could give this model's AUC alone. Table 1 settles one risk for each level but the first."""
    categories = [use for use in model.candidates if use.kept and not use.is_numeric]
    settled = 1 + sum((len(use.levels) or 2) - 1 for use in categories)
    risks = [len(counted) for counted in (model.rows_by_risk or {}).values()]
    return min(risks, default=0) - settled >= _FEWEST_UNKNOWN_RISKS


def add_few_risks(table: CountTable, results: Results, lines: dict[str, Lines], people: People) -> None:
    """`lines` are the cells of each cohort's Table 1.

    Of another analysis a pack has only a line of measures. Where it can give the AUC alone, it does so if need be.
    """
    if results.withheld.measures:
        return
    primary = results.model
    if primary and has_few_risks(primary):
        # `add_terms` sees to the levels of the cohort that the model was fitted in.
        others = {name: each for name, each in lines.items() if name != MAIN or not results.develops}
        _add_levels(table, results, primary, others, people)
        for name in primary.rows_by_risk or {}:
            _add_ranks(table, primary, name, scored_rows(results, name), people)
    for (_, title), analysis in results.other_analyses.items():
        model = analysis.model
        if model and has_few_risks(model) and not ranking_tells_no_count(model):
            _add_levels(table, results, model, lines, people)
            for rows in rows_at_each_risk(results, title, model, people):
                _never_hide(table, rows)


def rows_at_each_risk(results: Results, title: str, model: Model, people: People) -> list[ByOutcome]:
    """Of another analysis, in each set whose performance a pack would show."""
    found = []
    for name, counted in (model.rows_by_risk or {}).items():
        everyone = population(f"{name} in '{title}'", sum(each.rows for each in counted))
        if any(map(people.is_small, by_outcome(results, everyone, sum(each.events for each in counted)))):
            continue
        for place, each in enumerate(counted, start=1):
            found.append(by_outcome(results, everyone.having(each.rows, (RISK, str(place))), each.events))
    return found


def _add_levels(table: CountTable, results: Results, model: Model, lines: dict[str, Lines], people: People) -> None:
    """The expected events rise by a known step for each person at a level, also where a score adds the levels up."""
    used = [use for use in model.predictors if not use.is_numeric and (use.kept or use.is_source_only)]
    for cohort, by_column in lines.items():
        has_hidden_performance = any(map(people.is_small, cohort_by_outcome(results, cohort)))
        if not has_hidden_performance:
            never_hide_levels(table, results, [use for use in used if use.name in by_column], by_column)


def _add_ranks(table: CountTable, model: Model, name: str, scored: ByOutcome, people: People) -> None:
    """The primary model's risks cut the same ranking as its thresholds and risk groups do."""
    if any(map(people.is_small, scored)):
        return
    top = Cut(0, 0)
    start = top
    for each in (model.rows_by_risk or {})[name]:
        end = Cut(start.rows + each.rows, start.events + each.events)
        rows = band(scored, start, end)
        _never_hide(table, rows)
        if start != top:
            for so_far, *parts in zip(band(scored, top, end), band(scored, top, start), rows, strict=True):
                table.split(so_far, parts)
        start = end


def _never_hide(table: CountTable, rows: ByOutcome) -> None:
    table.split(rows.everyone, [rows.events, rows.non_events])
    table.never_hidden.update(rows)
