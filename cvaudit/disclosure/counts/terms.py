"""The cells on which the model's terms rest: each level, and each cell of an interaction, by the outcome."""

from math import floor, log10

import numpy as np

from cvaudit.disclosure.counts.cells import POSSIBLE_VALUES, RECORDED, CountTable, TermGroup, Worth
from cvaudit.disclosure.counts.characteristics import Line, Lines, add_down, level_key
from cvaudit.disclosure.counts.cross_tables import add_cross_table, add_total, having, with_gaps
from cvaudit.disclosure.counts.fates import by_competing_event
from cvaudit.disclosure.counts.populations import MAIN, ByOutcome, cohort_by_outcome, outcome_trait
from cvaudit.evidence.base import FEWEST_ROWS_SHOWN, NOT_RECORDED
from cvaudit.evidence.description import WHOLE_COHORT
from cvaudit.evidence.headcounts import CompetingCounts, Headcounts
from cvaudit.evidence.model import PredictorUse
from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import SavedModel, Term
from cvaudit.model.fills.learning import SHARE_DIGITS
from cvaudit.outcomes.kinds import KINDS
from cvaudit.outcomes.regression import Link


def has_continuous_term(results: Results) -> bool:
    """Whether the model's risks vary with some measurement. Ready-made risks are taken to, unless they are few."""
    model = results.model
    if model is None:
        return True
    if model.rows_by_risk:
        return False
    return not model.predictors or any(use.is_numeric and use.kept for use in model.candidates)


def add_terms(table: CountTable, results: Results, lines: Lines) -> None:
    """`lines` are the cells of the main cohort's Table 1."""
    model = results.model
    if model is None:
        return
    for index, use in enumerate(model.predictors):
        if use.name in lines:
            gaps = lines[use.name][WHOLE_COHORT][NOT_RECORDED]
            table.put(("model", "predictors", index, "missing"), gaps, Worth.DETAIL)

    described = [use for use in model.predictors if use.name in lines]
    fills = _filled_levels(described, lines)
    cohort = cohort_by_outcome(results, MAIN)
    headcounts = results.headcounts or Headcounts()
    crossed = list(filter(None, (headcounts.all_predictors, *headcounts.interactions)))
    if model.withheld.fit or model.withheld.measures:
        for counted in crossed:
            add_cross_table(table, cohort, counted, fills)  # for its sums alone: nothing tells its odds
        return
    if not results.develops:
        return

    saved = model.saved
    fitted = [use for use in described if use.kept and not use.is_source_only]
    if saved:
        for use in described:
            _add_told_by_fill_model(table, saved, use, lines[use.name][WHOLE_COHORT])
        for use in fitted:
            if rows := _by_outcome(results, lines[use.name]):
                table.term_groups += _add_levels(table, cohort, saved, use, rows, fills)
    for counted in crossed:
        table.term_groups += add_cross_table(table, cohort, counted, fills)
    if saved and headcounts.competing:
        _add_competing_terms(table, results, saved, described, headcounts.competing, lines, fills)

    if not has_continuous_term(results):
        # With no measurement to blur them, the model's risks and curves are the event rates of its groups.
        for group in table.term_groups:
            table.never_hidden.update((group.events, group.non_events))


def never_hide_levels(table: CountTable, results: Results, predictors: list[PredictorUse], lines: Lines) -> None:
    fills = _filled_levels(predictors, lines)
    for use in predictors:
        for level, rows in _by_outcome(results, lines[use.name]).items():
            # A gap has the risk of the level that fills it, so only their sum is told.
            if level not in (RECORDED, NOT_RECORDED, fills.get(use.name)):
                table.never_hidden.update((rows.events, rows.non_events))


def _filled_levels(predictors: list[PredictorUse], lines: Lines) -> dict[str, str]:
    """Column → its commonest level, where the model takes a gap for that level and has no term to tell them apart."""
    fills = {}
    for use in predictors:
        line = lines[use.name][WHOLE_COHORT]
        sizes = {level: cell.size for level, cell in line.items() if level not in (RECORDED, NOT_RECORDED)}
        if sizes and line[NOT_RECORDED].size and not use.indicator:
            fills[use.name] = max(sizes, key=sizes.__getitem__)
    return fills


def _by_outcome(results: Results, by_stratum: dict[str, Line]) -> dict[str, ByOutcome]:
    """By level. Empty where Table 1 has no column for those with the outcome, or none for those without it."""
    _, with_event = outcome_trait(results, has_event=True)
    _, without_event = outcome_trait(results, has_event=False)
    rows = {}
    if {with_event, without_event} <= by_stratum.keys():
        for level, everyone in by_stratum[WHOLE_COHORT].items():
            rows[level] = ByOutcome(everyone, by_stratum[with_event][level], by_stratum[without_event][level])
    return rows


def _add_levels(
    table: CountTable,
    cohort: ByOutcome,
    saved: SavedModel,
    use: PredictorUse,
    rows: dict[str, ByOutcome],
    fills: dict[str, str],
) -> list[TermGroup]:
    if fill := fills.get(use.name):
        traits = ((use.name, with_gaps(fill)),)
        rows = rows | {fill: add_total(table, cohort, traits, [rows[fill], rows[NOT_RECORDED]])}

    # An interaction spreads a level's odds over several terms, which together may tell them well.
    interacts = any(len(term.factors) > 1 and use.name in _inputs_of(term) for term in saved.terms)
    groups = []
    for contrast in _contrasts(saved, use):
        for level, error in _errors(contrast, rows, KINDS[saved.outcome_kind].link).items():
            groups.append(TermGroup((use.name,), rows[level].events, rows[level].non_events, 0 if interacts else error))
    return groups


def _add_competing_terms(
    table: CountTable,
    results: Results,
    saved: SavedModel,
    predictors: list[PredictorUse],
    counted: CompetingCounts,
    lines: Lines,
    fills: dict[str, str],
) -> None:
    """A competing event's own model tells how those without the outcome divide, as the other tells how all do."""
    cohort = by_competing_event(table, results)
    of_competing_event = saved.competing_hazard_alone()
    with_terms = set().union(*map(_inputs_of, of_competing_event.used_terms))
    groups = []
    for use in predictors:
        if use.name not in with_terms:
            continue
        rows = {}
        for level, by_outcome in _by_outcome(results, lines[use.name]).items():
            competing = counted.by_level[use.name].get(level, 0)
            rows[level] = having(cohort, ((use.name, level),), competing, by_outcome.non_events.size - competing)
            table.split(rows[level].everyone, [rows[level].events, rows[level].non_events])
        add_down(table, cohort.events, {level: cells.events for level, cells in rows.items()})
        groups += _add_levels(table, cohort, of_competing_event, use, rows, fills)
    for each in counted.tables:
        groups += add_cross_table(table, cohort, each, fills)
    table.term_groups += [group._replace(is_competing=True) for group in groups]


def _inputs_of(term: Term) -> set[str]:
    return {factor.input for factor in term.factors}


def _add_told_by_fill_model(table: CountTable, saved: SavedModel, use: PredictorUse, line: Line) -> None:
    """A model that fills gaps holds each level's share, unless it is rare. A count that this tells cannot be hidden."""
    if saved.fill_model is None or line[NOT_RECORDED].size >= POSSIBLE_VALUES:
        return
    rows = line[RECORDED].size
    for column in saved.fill_model.columns:
        if column.input == use.name and not column.values:
            cell = line[level_key(column.level or "1")]
            rarer = min(cell.size, rows - cell.size)
            if rarer >= FEWEST_ROWS_SHOWN:
                last_digit = 10.0 ** (floor(log10(rarer / rows)) + 1 - SHARE_DIGITS)
                if last_digit * rows < POSSIBLE_VALUES:
                    table.never_hidden.add(cell)


def _contrasts(saved: SavedModel, use: PredictorUse) -> list[dict[str, float]]:
    """Each gives the log odds that the model adds for each level, or for having a value and not having one."""
    by_level = {"0": 0.0, "1": 0.0} if use.type == "binary" else dict.fromkeys(map(level_key, use.levels), 0.0)
    by_gap = {}
    for term in saved.terms:
        factor, *others = term.factors
        if others or factor.input != use.name:
            continue
        if factor.kind == "missing":
            by_gap = {RECORDED: 0.0, NOT_RECORDED: term.coefficient}
        elif by_level:
            by_level[level_key(factor.level or "1")] = term.coefficient
    return [by_level, by_gap]


def _errors(contrast: dict[str, float], rows: dict[str, ByOutcome], link: Link) -> dict[str, float]:
    """By level. A reader can judge a level's odds from the coefficients and the odds of the commonest other level."""
    # What is left of each level's linear predictor once the model's term is taken off.
    baselines = {}
    for level, added in contrast.items():
        everyone, events, non_events = rows[level]
        if events.size and non_events.size:
            baselines[level] = float(link.linear(np.array(events.size / everyone.size))) - added

    errors = dict.fromkeys(contrast, 0.0)
    for level, baseline in baselines.items():
        others = [other for other in baselines if other != level]
        if others:
            commonest = max(others, key=lambda other: rows[other].everyone.size)
            errors[level] = baselines[commonest] - baseline
    return errors
