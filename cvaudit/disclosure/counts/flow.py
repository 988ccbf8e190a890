"""The cells of the extracts and of the flow diagram, and what is implied about the rows that were left out."""

from collections.abc import Iterable
from itertools import combinations

from cvaudit.disclosure.counts.cells import Cell, CountTable, Worth, population
from cvaudit.disclosure.counts.characteristics import Lines
from cvaudit.disclosure.counts.fates import EVER_CENSORED, EVER_COMPETING, EVER_EVENT, at_the_end, fates_of
from cvaudit.disclosure.counts.populations import (
    MAIN,
    ByOutcome,
    cohort_by_outcome,
    cohort_name,
    outcome_trait,
    summary_of,
)
from cvaudit.evidence.base import NOT_RECORDED
from cvaudit.evidence.description import WHOLE_COHORT, Exclusion, SampleSize
from cvaudit.evidence.gate import Gate
from cvaudit.evidence.results import Results
from cvaudit.quantities.quantity import Path

_FAULTS = ("implausible", "unreadable", "censored")  # no cell has two of these, or one of them and a gap
_WORDS_OF_GAPS = ("Could not be judged", "is not missing")  # in a step's reason; version 1 has no `gaps_in`


def add_flow(table: CountTable, results: Results, lines: dict[str, Lines]) -> None:
    """`lines` are the cells of each cohort's Table 1."""
    for name in (MAIN, *results.cohorts):
        _add_cohort(table, results, name, lines.get(name, {}))

    from_main = [MAIN, *(name for name in results.cohorts if name not in results.cohort_gates)]
    rows = _add_extract(table, results, ("gate",), results.gate, from_main, lines)
    if results.flow:
        table.put(("flow", "rows"), rows, Worth.RESULT)
        eligible = table.put(("flow", "eligible"), population("eligible", results.flow.eligible), Worth.RESULT)
        table.split(rows, [eligible, *_add_exclusions(table, ("flow",), results.flow.exclusions)])
        _tie_exclusions(table, ("flow",), results.flow.exclusions, ("gate",), results.gate)
        counted_twice = table.split(eligible, [table.places[*_place(name), "start"] for name in from_main])
        if counted_twice:
            _compare_cohorts(table, from_main[1:], results)
    for name, gate in results.cohort_gates.items():
        rows = _add_extract(table, results, ("cohort_gates", name), gate, [name], lines)
        table.compare(rows, table.places["cohorts", name, "start"])
        _tie_exclusions(table, _place(name), results.cohorts[name].exclusions, ("cohort_gates", name), gate)

    if results.sample_size:
        _add_people(table, results, ("sample_size",), results.sample_size, MAIN)
    for name, size in results.validation_size.items():
        _add_people(table, results, ("validation_size", name), size, cohort_name(results, name))


def _place(name: str) -> Path:
    return ("cohort",) if name == MAIN else ("cohorts", name)


def _add_cohort(table: CountTable, results: Results, name: str, lines: Lines) -> None:
    at = _place(name)
    summary = summary_of(results, name)
    cohort = cohort_by_outcome(results, name)
    for key, cell in zip(("n", "events", "non_events"), cohort, strict=True):
        table.put((*at, key), cell, Worth.COHORT)
    table.split(cohort.everyone, [cohort.events, cohort.non_events])
    if name == MAIN:
        table.never_hidden.update(cohort)

    start = table.put((*at, "start"), population(f"start of {name}", summary.start), Worth.RESULT)
    steps = _add_exclusions(table, at, summary.exclusions)
    table.split(start, [cohort.everyone, *steps])
    if summary.patients is not None:
        table.put((*at, "patients"), _people_in(table, cohort.everyone, summary.patients), Worth.DETAIL)
    for step, cell in zip(summary.exclusions, steps, strict=True):
        if step.kind == "overlap":
            table.put((*at, "shared_patients"), _people_in(table, cell, summary.shared_patients), Worth.DETAIL)
    reused = cohort.everyone.having(summary.reused_ids, ("(id)", "reused"))
    table.put((*at, "reused_ids"), reused, Worth.DETAIL)
    table.split(cohort.everyone, [reused])

    incomplete = cohort.everyone.having(summary.incomplete, ("(predictors)", "incomplete"))
    table.put((*at, "incomplete"), incomplete, Worth.DETAIL)
    table.split(cohort.everyone, [incomplete])
    predictors = [use.name for use in results.model.predictors] if results.model else []
    gaps = [lines[column][WHOLE_COHORT][NOT_RECORDED] for column in predictors if column in lines]
    gaps = [cell for cell in gaps if cell.size]
    for cell in gaps:
        table.split(incomplete, [cell])
    if len(gaps) > 1:
        table.split(incomplete, gaps)


def _people_in(table: CountTable, rows: Cell, people: int | None) -> Cell:
    """The same cell, unless someone in it has several rows.

    The rows less the people are the most who can have several, so that difference is protected as a count of people.
    """
    if people == rows.size:
        return rows
    cell = rows._replace(size=people or 0, counts_people=True)
    table.split(rows, [cell], rest=cell.having(0, ("(row)", "not a person's first")))
    return cell


def _add_people(table: CountTable, results: Results, at: Path, size: SampleSize, name: str) -> None:
    """Sample sizes count people, among the rows that could be scored."""
    set_name = next(key for key in results.performance if cohort_name(results, key) == name)
    scored = ByOutcome(*(table.places["performance", set_name, key] for key in ("n", "events", "non_events")))
    available = table.put((*at, "available"), _people_in(table, scored.everyone, size.available), Worth.RESULT)
    events = table.put((*at, "events"), _people_in(table, scored.events, size.events), Worth.RESULT)
    table.split(available, [events])
    if patients := table.places.get((*_place(name), "patients")):
        table.compare(patients, available)


def _add_exclusions(table: CountTable, at: Path, steps: Iterable[Exclusion]) -> list[Cell]:
    cells = []
    for index, step in enumerate(steps):
        cell = population(f"left out of {at[-1]} at step {index + 1}", step.removed)
        cells.append(table.put((*at, "exclusions", index, "removed"), cell, Worth.RESULT))
    return cells


def _tie_exclusions(table: CountTable, at: Path, steps: Iterable[Exclusion], gate_at: Path, gate: Gate) -> None:
    """Rows that were left out for a gap or a fault may be the very rows that the gate counted."""
    earlier: list[Cell] = []
    for index, step in enumerate(steps):
        removed = table.places[*at, "exclusions", index, "removed"]
        if step.kind == "no-outcome":
            table.compare(removed, table.places[*gate_at, "unknown_outcome"])
        for name in gate.columns:
            if name in step.reason or step.kind == "incomplete":
                for key in ("missing", *_FAULTS):
                    table.tie_if_equal(removed, table.places[*gate_at, "columns", name, key])
        if not removed.size:
            continue
        gaps = [_unusable(table, (*gate_at, "columns", name)) for name in _left_out_for_gaps_in(step, gate)]
        _tie_to_gaps(table, removed, gaps, earlier)
        earlier.append(removed)


def _left_out_for_gaps_in(step: Exclusion, gate: Gate) -> list[str]:
    is_for_gaps = step.kind == "eligibility" and any(words in step.reason for words in _WORDS_OF_GAPS)
    return [name for name in gate.columns if name in step.gaps_in or (is_for_gaps and name in step.reason)]


def _unusable(table: CountTable, column_at: Path) -> Cell:
    """The rows in which a column has no value that a condition could judge."""
    causes = [table.places[*column_at, cause] for cause in ("missing", "unreadable")]
    return table.union([cell for cell in causes if cell.size] or causes[:1])


def _tie_to_gaps(table: CountTable, removed: Cell, gaps: list[Cell], earlier: list[Cell]) -> None:
    """A column's gaps, less the rows that a step left out for them, are among the rows of `earlier` steps."""
    gaps = [cell for cell in gaps if cell.size]
    if len(gaps) > 1:
        gaps.append(table.union(gaps))
    for cell in gaps:
        already_gone = table.compare(removed, cell)
        if already_gone and earlier and cell.size > removed.size:
            table.compare(table.union(earlier), already_gone)


def _add_extract(
    table: CountTable, results: Results, at: Path, gate: Gate, cohorts: list[str], lines: dict[str, Lines]
) -> Cell:
    """`cohorts` are those that were drawn from it. Returns the cell of all its rows."""
    outcome = str(gate.outcome)
    rows = table.put((*at, "rows"), population(f"extract of {cohorts[0]}", gate.rows), Worth.DETAIL)
    strata = {key: rows.having(count, (outcome, key)) for key, count in gate.outcome_counts.items()}
    unknown = rows.having(rows.size - sum(cell.size for cell in strata.values()), (outcome, "(unknown)"))
    table.places[*at, "unknown_outcome"] = unknown
    table.split(rows, [*strata.values(), unknown])

    left_out = table.split(rows, [table.places[*_place(name), "n"] for name in cohorts])
    left_out_strata = {}
    for key, cell in strata.items():
        table.put((*at, "outcome_counts", key), cell, Worth.DETAIL)
        analysed = [_analysed_stratum(table, results, name, key) for name in cohorts if name in lines]
        rest = left_out.having(0, (outcome, key)) if left_out else None
        if not_analysed := table.split(cell, analysed, rest):
            left_out_strata[key] = not_analysed
    if left_out:
        table.split(left_out, [*left_out_strata.values(), unknown])

    if gate.patients is not None:
        patients = table.put((*at, "patients"), _people_in(table, rows, gate.patients), Worth.DETAIL)
        in_cohorts = [table.places.get((*_place(name), "patients")) for name in cohorts]
        table.split(patients, filter(None, in_cohorts))

    for name in gate.columns:
        _add_column(table, at, gate, name, rows, strata)
        described = [lines[cohort][name] for cohort in cohorts if name in lines.get(cohort, {})]
        if described:
            _add_analysed_gaps(table, (*at, "columns", name), described, _blanks_implausible(results, name), left_out)
    for name in _columns_needed_to_stay(results, gate, cohorts):
        _add_left_out_with_value(table, (*at, "columns", name), left_out_strata)
    if outcome in gate.columns:
        table.split(unknown, [table.places[*at, "columns", outcome, key] for key in ("missing", "unreadable")])
    return rows


def _columns_needed_to_stay(results: Results, gate: Gate, cohorts: list[str]) -> list[str]:
    """Those of an extract for which a reader may know that every row with a gap was left out."""
    steps = [step for name in cohorts for step in summary_of(results, name).exclusions]
    if results.flow and MAIN in cohorts:
        steps += results.flow.exclusions
    predictors = [use.name for use in results.model.predictors] if results.model else []
    needed: set[str] = set()
    for step in steps:
        if step.removed and step.kind == "eligibility":
            needed.update(step.gaps_in)
            needed.update(name for name in gate.columns if name in step.reason)  # version 1 has no `gaps_in`
        elif step.removed and step.kind == "incomplete":
            needed.update(predictors)
    return [name for name in gate.columns if name in needed]


def _add_left_out_with_value(table: CountTable, column_at: Path, left_out_strata: dict[str, Cell]) -> None:
    """Those left out with an outcome, less the column's gaps with it, were left out for another reason."""
    for key, left_out in left_out_strata.items():
        gaps = table.places.get((*column_at, "missing_by_outcome", key))
        if gaps and 0 < gaps.size <= left_out.size:
            table.split(left_out, [gaps])


def _analysed_stratum(table: CountTable, results: Results, name: str, key: str) -> Cell:
    """A cohort's rows in one of the gate's strata. The gate counts events at any time, and Table 1 by the horizon."""
    stratum = table.places["table_one", name, "sizes", key]
    fates = fates_of(results).get(name)
    if fates is None:
        return stratum
    ends = at_the_end(cohort_by_outcome(results, name).everyone, fates)
    if outcome_trait(results, has_event=True) in stratum.traits:
        return ends[EVER_EVENT]
    return table.union([ends[EVER_CENSORED], ends[EVER_COMPETING]])


def _add_column(table: CountTable, gate_at: Path, gate: Gate, name: str, rows: Cell, strata: dict[str, Cell]) -> None:
    at = (*gate_at, "columns", name)
    column = gate.columns[name]
    states = {"missing": rows.having(column.missing, (name, NOT_RECORDED))}
    for fault in _FAULTS:
        states[fault] = rows.having(getattr(column, fault), (name, f"({fault})"))
    table.split(rows, states.values())
    for key, cell in states.items():
        table.put((*at, key), cell, Worth.DETAIL)
    table.put((*at, "outliers"), rows.having(column.outliers, (name, "(outlying)")), Worth.DETAIL)

    gaps = []
    for key, count in column.missing_by_outcome.items():
        cell = strata[key].having(count, (name, NOT_RECORDED))
        table.put((*at, "missing_by_outcome", key), cell, Worth.DETAIL)
        table.split(strata[key], [cell])
        gaps.append(cell)
    if gaps and (of_unknown_outcome := table.split(states["missing"], gaps)):
        table.split(table.places[*gate_at, "unknown_outcome"], [of_unknown_outcome])


def _blanks_implausible(results: Results, column: str) -> bool:
    if results.model is None or results.model.implausible != "missing":
        return False
    subgroups = results.design.subgroups if results.design else {}
    return column in subgroups or any(use.name == column for use in results.model.predictors)


def _add_analysed_gaps(
    table: CountTable, at: Path, described: list[dict[str, dict[str, Cell]]], is_blanked: bool, left_out: Cell | None
) -> None:
    """Table 1's gaps are the gate's missing cells and those that could not be used, less the rows left out."""
    causes = ("missing", "unreadable", "implausible") if is_blanked else ("missing", "unreadable")
    blanks = [table.places[*at, cause] for cause in causes]
    all_blanks = table.union([cell for cell in blanks if cell.size] or blanks[:1])
    not_analysed = table.split(all_blanks, [by_group[WHOLE_COHORT][NOT_RECORDED] for by_group in described])
    if left_out and not_analysed:
        table.bound(left_out, [not_analysed])
    for stratum in described[0]:
        if in_extract := table.places.get((*at, "missing_by_outcome", stratum)):
            table.split(in_extract, [by_group[stratum][NOT_RECORDED] for by_group in described])


def _compare_cohorts(table: CountTable, names: list[str], results: Results) -> None:
    """Cohorts that share rows may be one inside the other, and then each cell of one can be taken from the other's."""
    cells: dict[str, dict[object, Cell]] = {}
    for name in names:
        own = cohort_by_outcome(results, name).everyone.population
        cells[name] = {cell.traits: cell for cell in table.places.values() if cell.population == own}
    for first, second in combinations(names, 2):
        for traits, cell in cells[first].items():
            if traits in cells[second]:
                table.compare(cell, cells[second][traits])
