"""Tells the data holder where a few people cost a pack a larger group's counts, and how to avoid that.

A hint says which level is small, so it is for the terminal alone, and never for the pack or the ledger.
"""

from collections.abc import Iterator, Set

from cvaudit.disclosure.counts.cells import RECORDED, Cell, CountTable
from cvaudit.disclosure.counts.people import People
from cvaudit.disclosure.counts.scores import site_column
from cvaudit.disclosure.monitoring import hints_on_repeats
from cvaudit.evidence.base import NOT_RECORDED
from cvaudit.evidence.results import Results
from cvaudit.evidence.words import listed
from cvaudit.outcomes.kinds import studied_outcome

MOST_LEVELS_NAMED = 3
FEWEST_LEVELS_TO_MERGE = 3  # to merge one of two would leave no groups

_AFTERWARDS = (
    "To act on a hint, do not send this pack. Run the study again, and release that run with --ignore-pack and this "
    "release's line in 'cvaudit log'."
)


def hints(results: Results, table: CountTable, hidden: Set[Cell], people: People) -> tuple[str, ...]:
    if results.monitoring:
        return hints_on_repeats(table, hidden, people)
    found: list[str] = []
    for column in _groupings(results):
        counts = _counts_by_level(table, column, studied_outcome(results.gate).column)
        large = [cell for cell in counts if cell.size and not people.is_small(cell)]
        lost = [cell for cell in large if cell in hidden and cell in table.worth]
        found += _hints_on(results, column, _costly_levels(counts, lost, people))
    return (*found, _AFTERWARDS) if found else ()


def _groupings(results: Results) -> list[str]:
    columns = [*(results.design.subgroups if results.design else ()), *results.group_comparisons]
    if results.clusters:
        columns.append(site_column(results))
    return [name for name in dict.fromkeys(columns) if name in results.gate.columns or name in results.derived]


def _counts_by_level(table: CountTable, column: str, outcome: str) -> dict[Cell, str]:
    """Each count of a whole level, or of those in it who have one outcome → that level."""
    counts = {}
    for cell in table.cells:
        traits = {name: level for name, level in cell.traits if name != outcome}
        if traits.keys() == {column} and traits[column] != RECORDED:
            counts[cell] = traits[column]
    return counts


def _costly_levels(counts: dict[Cell, str], lost: list[Cell], people: People) -> list[str]:
    """Those that have a small count, in a cohort where another level has lost a large one."""
    declared = {level for cell, level in counts.items() if cell.size} - {NOT_RECORDED}
    levels = []
    for cell, level in counts.items():
        is_whole_level = len(cell.traits) == 1
        has_remedy = is_whole_level or level == NOT_RECORDED or len(declared) >= FEWEST_LEVELS_TO_MERGE
        is_costly = any(other.population == cell.population and counts[other] != level for other in lost)
        if people.is_small(cell) and has_remedy and is_costly:
            levels.append(level)
    return list(dict.fromkeys(levels))


def _hints_on(results: Results, column: str, levels: list[str]) -> Iterator[str]:
    described = results.column(column)
    name = column if column.isidentifier() else f"`{column}`"
    lead = f"Hint: large counts by “{described.label}” are hidden, to protect a few people"
    if NOT_RECORDED in levels:
        remedy = f"Have it filled in at the source, or add '{name} is not missing' to the study's 'eligibility'."
        yield f"{lead} for whom it is not recorded. {remedy}"
    rare = [f"“{level}”" for level in levels if level != NOT_RECORDED]
    if rare and described.type == "category":
        which = listed(rare) if len(rare) <= MOST_LEVELS_NAMED else "its smallest levels"
        remedy = "Merge a small level with another under the schema's 'levels', or leave it out with 'eligibility'."
        yield f"{lead} in {which}. {remedy}"
    elif rare:
        yield f"{lead} in a small group. Leave that group out with the study's 'eligibility'."
