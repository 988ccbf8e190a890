"""Picks what the text tells of the participants, the thresholds and the limitations, beyond pointing at a table."""

import re
from typing import NamedTuple

from cvaudit.appraisal import instruments
from cvaudit.evidence.description import WHOLE_COHORT, Characteristic
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.quantities.catalogue import Branch, catalogue_of
from cvaudit.quantities.quantity import Quantity
from cvaudit.quantities.topics.characteristics import YES, levels_listed
from cvaudit.report.subjects import NOTABLE_DIFFERENCE

MOST_NAMED = 3  # characteristics or predictors in one sentence

_AGE = re.compile(r"age\b", re.IGNORECASE)


class Described(NamedTuple):
    """A row of Table 1, by one number for each group: a median, or the share at one level."""

    label: str
    unit: str | None
    level: str | None  # of a category
    is_median: bool
    values: list[Quantity]
    at: Branch  # the first group's


def demographics(results: Results) -> list[Described]:
    """Age, and the commonest level of each sociodemographic group, in the main cohort."""
    lines = _lines(results)
    ages = [line.column for line, _ in lines if _AGE.match(line.label)]
    # Age as recorded comes before a cap or a square of it.
    age = min(ages, key=lambda column: column in results.derived, default=None)
    found = []
    for line, at in lines:
        if line.column == age or line.column in results.group_comparisons:
            found.append(_described(line, at, [WHOLE_COHORT]))
    return [line for line in found if line][:MOST_NAMED]


def differences_by_outcome(results: Results) -> list[Described]:
    """The largest, each with the value of those with the outcome and then of those without."""
    notable = []
    for line, at in _lines(results):
        size = abs(line.standardised_difference or 0)
        if size <= NOTABLE_DIFFERENCE or line.type == "category":  # no one level stands for a category's difference
            continue
        *_, without_outcome, with_outcome = line.groups
        described = _described(line, at, [with_outcome, without_outcome])
        # On a short scale, groups that differ a good deal can have the same median, which would show nothing.
        if described and len({value.text for value in described.values}) > 1:
            notable.append((size, described))
    notable.sort(key=lambda pair: pair[0], reverse=True)
    return [described for _, described in notable[:MOST_NAMED]]


def _lines(results: Results) -> list[tuple[Characteristic, Branch]]:
    table = results.table_one.get(OwnSet.DEVELOPMENT)
    if table is None:
        return []
    at = catalogue_of(results).under("table_one", OwnSet.DEVELOPMENT.value, "rows")
    return [(line, at.under(index)) for index, line in enumerate(table.rows) if WHOLE_COHORT in line.groups]


def _described(line: Characteristic, at: Branch, groups: list[str]) -> Described | None:
    """None unless every number can be shown."""
    level = None
    if line.type == "category":
        counts = line.groups[WHOLE_COHORT].levels
        if not counts or None in counts.values():
            return None
        level = max(levels_listed(line), key=lambda name: counts.get(name) or 0)
    is_median = line.type not in ("binary", "category")
    key = ("quartiles", "median") if is_median else ("shares", level or YES)
    values = []
    for group in groups:
        value = at.get("groups", group, *key)
        if value is None or value.value is None:
            return None
        values.append(value)
    return Described(line.label, line.unit, level, is_median, values, at.under("groups", groups[0]))


def most_often_missing(results: Results) -> list[tuple[str, Quantity]]:
    """Predictors, each with the rows that lack it. Empty if a pack hides any count, at which the order hints."""
    uses = results.model.predictors if results.model else ()
    if any(use.missing is None for use in uses):
        return []
    at = catalogue_of(results).under("model", "predictors")
    gaps = [(use.label, at[index, "missing"]) for index, use in enumerate(uses) if use.missing]
    gaps.sort(key=lambda gap: gap[1].value or 0, reverse=True)
    return gaps[:MOST_NAMED]


def missing_by_outcome(results: Results) -> list[str]:
    """The predictors whose missingness the gate found to differ by outcome."""
    columns = {found.column for found in results.gate.findings if found.code == FindingCode.MISSING_BY_OUTCOME}
    uses = results.model.predictors if results.model else ()
    return [use.label for use in uses if use.name in columns]


def left_nobody_out(results: Results) -> bool:
    steps = list(results.flow.exclusions) if results.flow else []
    for cohort in (results.cohort, *results.cohorts.values()):
        steps += cohort.exclusions if cohort else ()
    removed = [step.removed for step in steps]
    for build in results.builds.values():
        removed += [step.removed for step in build.flow.steps]
    return all(count == 0 for count in removed)


def ends_and_middle(lines: list[Branch]) -> list[Branch]:
    """Of the thresholds, since a sentence on each would only read out the table."""
    places = {0, len(lines) // 2, len(lines) - 1}
    return [line for place, line in enumerate(lines) if place in places]


def thresholds_by_benefit(lines: list[Branch]) -> tuple[list[str], list[str]]:
    """Those at which the estimate is above both treating everyone and treating no one, and the others."""
    above: list[str] = []
    others: list[str] = []
    for at in lines:
        better_default = max(at["treat_all"].value or 0, 0)
        is_above = (at["net_benefit"].value or 0) > better_default
        (above if is_above else others).append(at["threshold"].text)
    return above, others


def limitations_by_topic(results: Results) -> list[list[str]]:
    """In the order in which each topic first comes. Those that no reviewer check drafted share the last place."""
    topics: dict[str, str] = {}
    for check in instruments.checks().values():
        topics |= dict.fromkeys([check.limitation, *check.limitations.values()], check.topic)
    grouped: dict[str | None, list[str]] = {}
    for limitation in results.limitations:
        grouped.setdefault(topics.get(limitation), []).append(limitation)
    return list(grouped.values())
