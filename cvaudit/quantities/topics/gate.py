"""What the gate counted in each extract."""

from collections.abc import Iterator

from cvaudit.evidence.base import FEWEST_ROWS_SHOWN, Count, proportion
from cvaudit.evidence.gate import BaselineComparison, ColumnQuality, Gate, GroupedMissingness
from cvaudit.evidence.results import Results
from cvaudit.evidence.words import level_in_words
from cvaudit.outcomes.base import Stratum
from cvaudit.outcomes.kinds import outcome_in
from cvaudit.quantities.place import ROOT, Place
from cvaudit.quantities.precision import P_VALUE, PERCENT, POINTS, significant
from cvaudit.quantities.quantity import Quantity
from cvaudit.quantities.topics import sentences

_LIMIT = significant(6)  # enough to repeat what the schema says
_PATTERN = significant(2)  # ten of them stand side by side under a figure


def main_extract(results: Results) -> Iterator[Quantity]:
    at = ROOT.under("gate")
    yield from _extract(at, results.gate)
    if results.gate.horizon is not None:
        yield at.number("horizon", "Horizon", results.gate.horizon, significant(6))


def other_extracts(results: Results) -> Iterator[Quantity]:
    for name, gate in results.cohort_gates.items():
        yield from _extract(ROOT.under("cohort_gates", name, cohort=name), gate)


def tables(results: Results) -> Iterator[Quantity]:
    for name, gate in results.table_gates.items():
        yield from _extract(ROOT.under("table_gates", name), gate)


def totals(results: Results) -> Iterator[Quantity]:
    queries = _total([gate.queries for gate in results.gates])
    yield ROOT.under("totals").count("queries", "Queries in all extracts", queries)


def _total(counts: list[Count]) -> Count:
    """Hidden if any part is."""
    shown = [count for count in counts if count is not None]
    return sum(shown) if len(shown) == len(counts) else None


def _extract(at: Place, gate: Gate) -> Iterator[Quantity]:
    outcome = outcome_in(gate)
    strata = outcome.strata if outcome else ()
    yield at.count("rows", "Rows in the extract", gate.rows)
    yield at.count("queries", "Queries", gate.queries)
    if gate.patients is not None:
        yield at.count("patients", "Patients in the extract", gate.patients)
    if strata:
        yield from _outcomes(at, gate, strata)
    for name, column in gate.columns.items():
        yield from _cells(at.under("columns", name), column, gate)
        yield from _missing_by_outcome(at.under("columns", name), column, gate, strata)
    for index, grouped in enumerate(gate.missing_by_group):
        yield from _missing_by_group(at.under("missing_by_group", index), grouped, gate)
    for index, pattern in enumerate(gate.missing_patterns):
        yield from _pattern(at.under("missing_patterns", index), pattern.rows, gate)
    if gate.baseline:
        yield from _baseline(at.under("baseline"), gate.baseline)
    yield from sentences.of_gate(at, gate)


def _outcomes(at: Place, gate: Gate, strata: tuple[Stratum, ...]) -> Iterator[Quantity]:
    counts = {stratum: gate.outcome_counts.get(stratum.key) for stratum in strata}
    for stratum, rows in counts.items():
        yield at.under("outcome_counts", group=stratum.label).count(stratum.key, "Rows in the extract", rows)
    with_event = [rows for stratum, rows in counts.items() if stratum.has_event]
    without_event = [rows for stratum, rows in counts.items() if not stratum.has_event]
    yield at.count("with_outcome", "Rows with the outcome", _total(with_event))
    yield at.count("without_outcome", "Rows without the outcome", _total(without_event))


def _cells(at: Place, column: ColumnQuality, gate: Gate) -> Iterator[Quantity]:
    label = column.label
    if column.min is not None:
        yield at.number("min", f"{label}, lowest value allowed", column.min, _LIMIT)
    if column.max is not None:
        yield at.number("max", f"{label}, highest value allowed", column.max, _LIMIT)
    yield at.count("missing", f"{label}, missing", column.missing)
    yield at.share("missing_share", f"{label}, share missing", column.missing, gate.rows)
    yield at.count("implausible", f"{label}, implausible", column.implausible)
    yield at.count("unreadable", f"{label}, unreadable", column.unreadable)
    yield at.count("censored", f"{label}, at a limit", column.censored)
    yield at.count("outliers", f"{label}, outliers", column.outliers)


def _missing_by_outcome(
    at: Place, column: ColumnQuality, gate: Gate, strata: tuple[Stratum, ...]
) -> Iterator[Quantity]:
    if column.missing == 0:
        return
    label = column.label
    for stratum in strata:
        within = at.under(group=stratum.label)
        gaps = column.missing_by_outcome.get(stratum.key)
        rows = gate.outcome_counts.get(stratum.key)
        yield within.under("missing_by_outcome").count(stratum.key, f"{label}, missing", gaps)
        yield within.under("missing_share_by_outcome").share(stratum.key, f"{label}, share missing", gaps, rows)
    if column.missing_difference:
        difference = f"{label}, difference in the share missing by outcome"
        yield at.estimate("missing_difference", difference, column.missing_difference, POINTS)
    if strata:
        test = f"{label}, missing by outcome"
        yield at.number("missing_p", f"{test}, p", column.missing_p, P_VALUE)
        yield at.number("missing_p_adjusted", f"{test}, adjusted p", column.missing_p_adjusted, P_VALUE)


def _missing_by_group(at: Place, grouped: GroupedMissingness, gate: Gate) -> Iterator[Quantity]:
    """Only each column's extremes are printed, so the catalogue does not grow with columns × sites."""
    named = {group: rows for group, rows in grouped.rows.items() if rows and rows >= FEWEST_ROWS_SHOWN}
    types_by_label = {column.label: column.type for column in gate.columns.values()}
    type_of_groups = types_by_label.get(grouped.by, "category")
    for name, missing in grouped.missing.items():
        shares = _shares_missing(missing, named)
        if not any(shares.values()):
            continue
        label = f"{gate.columns[name].label}, missing by {grouped.by}"
        least = min(shares, key=shares.__getitem__)
        most = max(shares, key=shares.__getitem__)
        at_least = at.under("least_missing", group=level_in_words(least, type_of_groups))
        at_most = at.under("most_missing", group=level_in_words(most, type_of_groups))
        yield at_least.number(name, f"{label}, least", shares[least], PERCENT)
        yield at_most.number(name, f"{label}, most", shares[most], PERCENT)
        yield at.under("p").number(name, f"{label}, p", grouped.p.get(name), P_VALUE)
        yield at.under("p_adjusted").number(name, f"{label}, adjusted p", grouped.p_adjusted.get(name), P_VALUE)


def _shares_missing(missing: dict[str, Count], rows: dict[str, int]) -> dict[str, float]:
    return {group: gaps / rows[group] for group, gaps in missing.items() if gaps is not None and group in rows}


def _pattern(at: Place, rows: Count, gate: Gate) -> Iterator[Quantity]:
    share = proportion(rows, gate.rows)
    per_hundred = None if share is None else 100 * share
    yield at.number("per_hundred", "Rows in 100 with this pattern of missing values", per_hundred, _PATTERN)


def _baseline(at: Place, baseline: BaselineComparison) -> Iterator[Quantity]:
    yield at.count("rows_before", "Rows in the baseline", baseline.rows_before)
    if baseline.rows_added is not None:
        yield at.count("rows_added", "Rows added since the baseline", baseline.rows_added)
        yield at.count("rows_removed", "Rows removed since the baseline", baseline.rows_removed)
        yield at.count("outcomes_changed", "Outcomes changed since the baseline", baseline.outcomes_changed)
    if baseline.cells_changed is not None:
        yield at.count("cells_changed", "Values changed since the baseline", baseline.cells_changed)
