"""Holds the stated numbers of participants and of events to the run."""

from collections.abc import Iterator
from typing import NamedTuple

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.claims import clauses
from cvaudit.papers.numbers.flags import FlagKind, flag_at
from cvaudit.papers.numbers.grid import Grid
from cvaudit.papers.numbers.printed import Number, is_result, numbers_in
from cvaudit.papers.numbers.run.computed import Computed, Runs, described
from cvaudit.papers.numbers.run.whose import cohorts_named, is_meant_by, is_own
from cvaudit.papers.numbers.stated import Stated, headcounts, may_quote_others
from cvaudit.papers.numbers.words import cue, ends_with, says
from cvaudit.papers.paper import Section, Span
from cvaudit.quantities.quantity import Quantity


class Headcount(NamedTuple):
    span: Span
    value: int
    clause: str
    is_events: bool
    is_cohort: bool  # it is given as the size of a whole cohort


def counts(stated: Stated, runs: Runs) -> Iterator[NumberFlag]:
    for span in stated.sentences:
        if span.section is not Section.INTRODUCTION and not may_quote_others(span):
            for count in _in_sentence(span):
                yield from _judged(count, runs)
    for grid in stated.grids:
        for column, size in grid.sizes.items():
            heading = f"{grid.headings[column]} |"
            if runs.current.is_copied(size, heading):
                continue
            is_cohort = says("total", heading) or bool(cohorts_named(heading, runs.current.results))
            yield from _judged(Headcount(grid.sizes_span, size, heading, False, is_cohort), runs)
        for count in _events_in(grid, runs):
            yield from _judged(count, runs)


def _events_in(grid: Grid, runs: Runs) -> Iterator[Headcount]:
    """A row of events, under columns that name cohorts."""
    for row in grid.rows:
        if not cue("events_row").fullmatch(row.name):
            continue
        for heading, cell in zip(grid.headings, row.cells, strict=True):
            numbers = numbers_in(cell)
            if numbers and numbers[0].is_count and cohorts_named(f"{heading} |", runs.current.results):
                yield Headcount(row.span, int(numbers[0].value), f"{heading} |", True, False)


def _in_sentence(span: Span) -> list[Headcount]:
    text = span.text
    people = headcounts(text)
    found = [each for each in numbers_in(text) if each in people or _counts_events(each, text)]
    counted = []
    for count, clause in zip(found, clauses(text, [(each.start, each.end) for each in found]), strict=True):
        is_events = _counts_events(count, text)
        is_introduced = ends_with("out_of", text[: count.start]) or says("included", clause)
        is_cohort = is_introduced and not is_events and not says("excluded", clause)
        counted.append(Headcount(span, int(count.value), clause, is_events, is_cohort))
    return counted


def _counts_events(found: Number, text: str) -> bool:
    if not found.is_count or found.may_be_year or not is_result(found, text):
        return False
    return cue("counted_events").match(text[found.end :].lstrip()) is not None


def _judged(count: Headcount, runs: Runs) -> Iterator[NumberFlag]:
    run = runs.current
    span = count.span
    matches = [quantity for quantity in run.counts if quantity.value == count.value]
    whole = [quantity for quantity in run.cohort_counts if quantity.value == count.value]
    cohorts = cohorts_named(count.clause, run.results)
    if cohorts and whole and not any(quantity.scope.cohort in cohorts for quantity in whole):
        meant = [each for each in run.cohort_counts if each.scope.cohort in cohorts and each.label == whole[0].label]
        is_part = any(
            each.scope.cohort in cohorts and each.label == whole[0].label for each in matches if each.scope.group
        )
        if meant and not (is_part and says("subgroups", span.text)):
            message = f"{count.value:,} is the run's {described(whole[0])}.{_instead(meant)}"
            yield flag_at(span, kind=FlagKind.COHORT, material=True, message=message)
        return
    if whole or count.value in _worked_out(run):
        return
    # A run has so many counts that a small one recurs by chance, so events are held to events.
    if count.is_events:
        matches = [each for each in matches if says("events_label", each.label)]
        if _speaks_of_analysed_rows(span, run):
            matches = [each for each in matches if each.scope.cohort]  # and not those of the whole extract
    if count.is_events or count.is_cohort:
        matches = [each for each in matches if is_meant_by(each, f"{span.text} {span.heading}")]
    if matches:
        return
    for other in runs.others:
        for quantity in other.cohort_counts:
            if quantity.value == count.value:
                now = [each for each in run.cohort_counts if each.path == quantity.path]
                message = f"{count.value:,} is {described(quantity)} of {other.folder}, not of {run.folder}."
                yield flag_at(span, kind=FlagKind.STALE, material=True, message=message + _instead(now))
                return
    if not is_own(span) and not (span.section is Section.METHODS and count.is_cohort):
        return
    kind = "events" if count.is_events else "n"
    meant = [each for each in run.cohort_counts if each.path[-1] == kind]
    meant = [each for each in meant if not cohorts or each.scope.cohort in cohorts]
    # More people than the extract has may have been screened before it was made.
    is_screening = says("screened", count.clause) or says("excluded", span.text)
    is_material = count.is_events or (count.is_cohort and not is_screening)
    message = f"The run does not give {count.value:,} for this.{_instead(meant) if is_material else ''}"
    yield flag_at(span, kind=FlagKind.NOT_IN_RUN, material=is_material, message=message)


def _speaks_of_analysed_rows(span: Span, run: Computed) -> bool:
    """Whether it gives a cohort's size, and says nothing of those who were left out."""
    sizes = {quantity.value for quantity in run.cohort_counts if quantity.path[-1] == "n"}
    has_size = any(number.value in sizes for number in numbers_in(span.text))
    return has_size and not says("excluded", span.text) and not says("screened", span.text)


def _worked_out(run: Computed) -> set[float]:
    """What authors may rightly add up or subtract: all cohorts together, and those without the outcome."""
    sizes = [quantity.value or 0 for quantity in run.cohort_counts if quantity.path[-1] == "n"]
    events = [quantity.value or 0 for quantity in run.cohort_counts if quantity.path[-1] == "events"]
    without = {size - count for size, count in zip(sizes, events, strict=False)}
    return {sum(sizes), sum(events), sum(sizes) - sum(events)} | without


def _instead(candidates: list[Quantity]) -> str:
    return f" The run gives {candidates[0].text} for {described(candidates[0])}." if candidates else ""
