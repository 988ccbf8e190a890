"""Who was studied."""

from collections.abc import Iterator
from dataclasses import replace

from cvaudit.evidence.description import MOST_ROWS_BY_GROUP, WHOLE_COHORT, Characteristic, CharacteristicsTable
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.words import upper_first, with_unit
from cvaudit.outcomes.kinds import studied_outcome, study_wording
from cvaudit.quantities.catalogue import Branch, catalogue_of
from cvaudit.quantities.topics.characteristics import YES, levels_listed
from cvaudit.report.names import cohort_name, column_label, level_label, main_cohort_heading
from cvaudit.report.table import Cell, Row, Table, band, row
from cvaudit.report.tables.cells import ABSENT, note, stacked

_TEST_MARKS = {"Mann-Whitney": "M", "chi-square": "C", "Fisher": "F"}
_HOW_TO_READ = "Median (quartiles), or count over the number recorded (%)."
_WHY_HIDDEN = "A large count is hidden where it would give a small one back, such as that of the missing values."


def by_outcome(results: Results, name: str) -> Table:
    wording = study_wording(results)
    headings = {WHOLE_COHORT: "All"}
    for stratum in studied_outcome(results.gate).strata:
        headings[stratum.key] = stratum.label
    caption = f"Characteristics of {cohort_name(results, name)}, by outcome{wording.at_horizon}"
    at = catalogue_of(results).under("table_one", name)
    table = _compared(f"characteristics-{name}", caption, results.table_one[name], at, headings)
    why_hidden = _WHY_HIDDEN if _hides_a_level(results.table_one[name]) else ""
    return replace(table, note=note(table.note, wording.strata_note, why_hidden))


def _hides_a_level(table: CharacteristicsTable) -> bool:
    return any(None in group.levels.values() for line in table.rows for group in line.groups.values())


def against_development(results: Results, name: str) -> Table:
    headings = {OwnSet.DEVELOPMENT: main_cohort_heading(results), name: name}
    caption = f"Characteristics of {cohort_name(results, name)} beside {cohort_name(results)}"
    at = catalogue_of(results).under("cohort_comparisons", name)
    comparison = results.cohort_comparisons[name]
    return _compared(f"comparison-{name}", caption, comparison, at, headings, incomparable_columns(results))


def incomparable_columns(results: Results) -> tuple[str, ...]:
    """A censored outcome's share and times depend on how long a cohort was followed, and have their own table."""
    return studied_outcome(results.gate).columns if results.cohort_follow_up else ()


def by_group(results: Results, column: str) -> Table:
    """The outcome and the most important predictors, without tests."""
    comparison = results.group_comparisons[column]
    at = catalogue_of(results).under("group_comparisons", column)
    positions = {line.column: index for index, line in enumerate(comparison.rows) if line.groups}
    wanted = [results.gate.outcome, *(use.name for use in results.predictors_by_importance)]
    shown = [positions[name] for name in wanted if name in positions]
    rows: list[Row] = []
    for index in shown[:MOST_ROWS_BY_GROUP]:
        rows.extend(_rows(comparison.rows[index], at.under("rows", index), is_tested=False))
    headings = {level: level_label(results, column, level) for level in comparison.sizes}
    sentences = [_HOW_TO_READ]
    if results.cohort_follow_up and results.gate.outcome in positions:
        sentences.append(
            f"The outcome is as seen{study_wording(results).by_horizon}; with censoring, its share is not a risk."
        )
    if len(shown) > MOST_ROWS_BY_GROUP:
        sentences.append("Only the most important predictors are shown; results.json has all.")
    elif len(positions) < len(comparison.rows) and len(shown) == MOST_ROWS_BY_GROUP:
        sentences.append("Only the most important predictors are shown.")
    return Table(
        f"characteristics-by-{column}",
        f"Characteristics of {cohort_name(results)}, by “{column_label(results, column)}”",
        row(*_headings(comparison, at, headings)),
        rows,
        note(*sentences),
    )


def _compared(
    key: str,
    caption: str,
    comparison: CharacteristicsTable,
    at: Branch,
    names: dict[str, str],
    left_out: tuple[str, ...] = (),
) -> Table:
    tests = {line.test for line in comparison.rows if line.p is not None and line.column not in left_out}
    rows: list[Row] = []
    for index, line in enumerate(comparison.rows):
        if line.column not in left_out:
            rows.extend(_rows(line, at.under("rows", index), is_tested=bool(tests)))
    headings = _headings(comparison, at, names)
    table = Table(key, caption, row(*headings), rows, _HOW_TO_READ)
    if not tests:
        return table
    marks = "; ".join(f"{mark}, {test}" for test, mark in _TEST_MARKS.items() if test in tests)
    explained = f"Tests: {marks}. They are descriptive and unadjusted. SMD, standardised mean difference."
    return replace(table, header=row(*headings, "p", "SMD"), note=note(_HOW_TO_READ, explained))


def _headings(comparison: CharacteristicsTable, at: Branch, names: dict[str, str]) -> list[Cell]:
    groups = [Cell(names[group], f"n = {at['sizes', group]}") for group in comparison.sizes]
    return [Cell("Characteristic"), *groups]


def _rows(line: Characteristic, at: Branch, is_tested: bool) -> Iterator[Row]:
    label = with_unit(line.label, line.unit)
    groups = [at.under("groups", group) for group in line.groups]
    tests = [_test(line, at), at["standardised_difference"].text] if is_tested else []
    if line.type == "binary":
        yield row(label, *(count_and_share(group, YES) for group in groups), *tests)
    elif line.type == "category":
        yield row(label, *("" for _ in groups), *tests)
        for level in levels_listed(line):
            yield row(level, *(count_and_share(group, level) for group in groups), *("" for _ in tests), indented=True)
    else:
        is_complete = [summary.missing == 0 for summary in line.groups.values()]
        yield row(label, *map(median_and_quartiles, groups, is_complete), *tests)


def _test(line: Characteristic, at: Branch) -> str:
    if line.test is None or line.p is None:
        return ABSENT
    return f"{at['p']} {_TEST_MARKS[line.test]}"


def count_and_share(group: Branch, level: str) -> str:
    recorded = group["recorded"]
    rows = group["levels", level]
    share = group["shares", level]
    if recorded.value == 0:
        return ABSENT
    if share.value is None:
        return rows.text
    return f"{rows}/{recorded} ({share})"


def median_and_quartiles(group: Branch, is_complete: bool) -> Cell:
    recorded = "" if is_complete else f"{group['recorded']} recorded"
    if group["recorded"].value is None:
        recorded = "n hidden"
    return Cell(quartiles(group.under("quartiles")), recorded)


def quartiles(at: Branch) -> str:
    """Such as "61 (52–70)"."""
    median = at.get("median")
    if median is None:
        return ABSENT
    lower = at["lower"]
    # A dash between negative numbers would read as a minus sign.
    dash = " to " if (lower.value or 0) < 0 else "–"
    return f"{median} ({lower}{dash}{at['upper']})"


def sample_size(results: Results) -> Table:
    catalogue = catalogue_of(results)
    rows = []
    if results.sample_size and results.sample_size.required:
        at = catalogue.under("sample_size")
        rows += _criteria(results, OwnSet.DEVELOPMENT, results.sample_size.criteria, at)
    for name, size in results.validation_size.items():
        if size.required:
            rows += _criteria(results, name, size.criteria, catalogue.under("validation_size", name))
    return Table("sample-size", "Sample size by Riley's criteria", row("Criterion", "Participants needed", "Met"), rows)


def _frequency(results: Results, at: Branch) -> str:
    """How common the outcome was taken to be."""
    if follow_up := at.get("mean_follow_up"):
        return f"rate {at['rate']}, mean follow-up {follow_up}"
    if results.gate.follow_up:
        return f"risk by the horizon {at['prevalence']}"
    return f"event rate {at['prevalence']}"


def _criteria(results: Results, name: str, criteria: dict[str, int], at: Branch) -> list[Row]:
    labels = studied_outcome(results.gate).wording.size_criteria
    cohort = upper_first(cohort_name(results, name).removeprefix("the "))
    available = at["available"]
    size = available.counted("participant") if available.value is None else available.text
    rows = [band(f"{cohort}: {size} available; C statistic {at['c_statistic']}, {_frequency(results, at)}")]
    for key, needed in criteria.items():
        if available.value is None:
            verdict = Cell(available.text)
        else:
            verdict = Cell("Yes", mark="good") if available.value >= needed else Cell("No", mark="bad")
        rows.append(row(labels[key], at["criteria", key].text, verdict, indented=True))
    return rows


def incidence(results: Results) -> Table:
    catalogue = catalogue_of(results)
    follow_up = results.follow_up
    rows = []
    for index, point in enumerate(follow_up.at_risk if follow_up else ()):
        if point.time > 0 and point.n != 0:
            then = catalogue.under("follow_up", "at_risk", index)
            reached = [stacked(catalogue["incidence", event, "at", index]) for event in results.incidence]
            rows.append(row(then["time"].text, then["n"].text, *reached))
    time = with_unit("Time", follow_up.unit if follow_up else None)
    caption = "Cumulative incidence of each first event, with 95% intervals"
    events = [follow_up.label_of(event) for event in results.incidence] if follow_up else []
    return Table("incidence", caption, row(time, "At risk", *events), rows)
