"""Finds a p-value that a sentence gives in one way and a table in another."""

import re
from collections import defaultdict
from collections.abc import Iterator

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.estimates import P_FOLLOWING, P_IN_TEXT, PValue, p_in_cell, p_value
from cvaudit.papers.numbers.flags import FlagKind, flag_at
from cvaudit.papers.numbers.printed import numbers_in
from cvaudit.papers.numbers.readings import Reading, Words, names_of, stems
from cvaudit.papers.numbers.sources import Sources, is_same, telling_digits
from cvaudit.papers.numbers.stated import Stated
from cvaudit.papers.numbers.words import says
from cvaudit.papers.paper import Section, Span

ENOUGH_DIGITS = 6  # a paper has about a million pairs of numbers
TELLING_DIGITS = 3  # a result with fewer is in a row by chance
TELLING_FIGURES = 2  # a p-value with fewer is a decimal place from too many others

_P_AFTER = re.compile(rf"(?: [A-Za-z/]+)?{P_FOLLOWING}")


def _p_of_rows(stated: Stated) -> dict[Span, list[PValue]]:
    p_of_row: dict[Span, list[PValue]] = defaultdict(list)
    for grid in stated.grids:
        for row in grid.rows:
            p_of_row[row.span] += [p for column in grid.p_columns if (p := p_in_cell(row.cells[column]))]
    return p_of_row


def beside_the_same_numbers(in_text: list[Reading], tables: Sources, stated: Stated) -> Iterator[NumberFlag]:
    """A sentence quotes a row's numbers, and then a p-value that the row does not have."""
    p_of_row = _p_of_rows(stated)
    for reading in in_text:
        span = reading.span
        match = _P_AFTER.match(span.text, reading.end)
        quoted = [reading, *filter(reading.is_compared_with, reading.neighbours)]
        if match is None or sum(telling_digits(part) for each in quoted for part in each.parts) < ENOUGH_DIGITS:
            continue
        in_rows = [{source.span for source in tables.giving(each)} for each in quoted]
        rows = sorted(set.intersection(*in_rows), key=lambda row: row.index)
        p = p_value(match)
        # A row with several p-values makes other comparisons than the sentence may, unless each is an estimate's.
        is_estimate = len(reading.parts) == 3 and reading.measure is not None
        is_held = all(len(p_of_row[row]) == 1 or (is_estimate and p_of_row[row]) for row in rows)
        if rows and is_held and not any(p.is_near(given) for row in rows for given in p_of_row[row]):
            given = " and ".join(f"p {each.text}" for each in p_of_row[rows[0]])
            message = f"A table gives {given} beside the same numbers, and the text gives p {p.text}."
            yield flag_at(span, rows[0], kind=FlagKind.REPEAT, material=True, message=message)


def under_the_same_name(stated: Stated) -> Iterator[NumberFlag]:
    """A sentence names a row, and gives its p-value with a zero too many or too few."""
    p_of_row = _p_of_rows(stated)
    named: list[tuple[Words, Span]] = []
    for grid in stated.grids:
        for row in grid.rows:
            named += [(name, row.span) for name in names_of(row) if p_of_row[row.span]]
    for span in stated.sentences:
        if span.section not in (Section.ABSTRACT, Section.RESULTS) or says("adjusted_p", span.text):
            continue
        reached = 0
        for match in P_IN_TEXT.finditer(span.text):
            clause = span.text[reached : match.start()]
            words = frozenset(stems(clause))
            reached = match.end()
            p = p_value(match)
            given = [(each, row) for name, row in named if name <= words for each in p_of_row[row]]
            shifted = [(each, row) for each, row in given if _have_the_same_figures(p, each)]
            if shifted and not any(p.is_near(each) for each, _ in given):
                there, source = shifted[0]
                message = f"A table gives p {there.text} for the row that this names, and the text gives p {p.text}."
                is_material = not _gives_other_results(clause, source)
                yield flag_at(span, source, kind=FlagKind.REPEAT, material=is_material, message=message)


def _gives_other_results(clause: str, row: Span) -> bool:
    """Whether the clause has results and the row has none of them, so that it reports another analysis."""
    results = [each for each in numbers_in(clause) if each.decimals and each.digits >= TELLING_DIGITS]
    in_row = numbers_in(" | ".join(row.cells))
    return bool(results) and not any(is_same(result, each) for result in results for each in in_row)


def _have_the_same_figures(one: PValue, other: PValue) -> bool:
    figures = {each.text.lstrip("= 0.·") for each in (one, other)}
    return len(figures) == 1 and all(each.isdigit() and len(each) >= TELLING_FIGURES for each in figures)
