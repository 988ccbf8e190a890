"""Decides whether two places are shown to give one result, so that their difference can be called material.

A paper holds many numbers that look alike. Two witnesses tell which belong together: the words that name a result,
and the sentence's other numbers. A lone number needs both. One with an SD, a percentage or limits needs either.
"""

import re

from cvaudit.papers.numbers.likeness import Sign, Wording, paired, signs_in_numbers
from cvaudit.papers.numbers.readings import Reading
from cvaudit.papers.numbers.sources import Sources
from cvaudit.papers.paper import Section

# Shares of the words, each weighted by its rarity.
FEWEST_NAMING = 0.15  # of the source's name that stand in the number's clause
FEWEST_COVERED = 0.5  # of the number's clause that stand around the source
FEWEST_QUOTED = 1 / 3  # more than this share of the sentence's other numbers must stand beside the source

_SHARES_A_PERCENT_SIGN = re.compile(r",? (?:and|or|vs\.?|versus) \d+%")  # as the first does in "92 and 28%"


def is_one_result(reading: Reading, source: Reading, sources: Sources, wording: Wording) -> bool:
    if _is_also_printed_at(reading, source) or _is_outside_its_limits(source):
        return False
    is_named = _is_named(reading, source, wording)
    is_among_quoted = _is_among_quoted(reading, source, sources)
    if len(reading.parts) > 1:
        return is_named or is_among_quoted
    if _SHARES_A_PERCENT_SIGN.match(reading.span.text, reading.end) and _is_headcount(source):
        return False
    if _is_difference_given(reading, source):
        return False
    # Two results seldom differ by just a swap of two digits.
    is_swap = bool(signs_in_numbers(paired(reading, source))[Sign.SWAP])
    return is_named and (is_among_quoted or is_swap)


def _is_named(reading: Reading, source: Reading, wording: Wording) -> bool:
    signs = wording.signs(reading, source)
    in_clause = signs[Sign.ROW_IN_CLAUSE if source.span.cells else Sign.CLAUSE_IN_CLAUSE]
    in_sentence = signs[Sign.ROW_IN_SENTENCE if source.span.cells else Sign.CLAUSE_IN_SENTENCE]
    if signs[Sign.BOTH_COUNT_PEOPLE] or in_clause >= FEWEST_NAMING:
        return True
    return in_sentence > 0 and signs[Sign.CLAUSE_COVERED] >= FEWEST_COVERED


def _is_among_quoted(reading: Reading, source: Reading, sources: Sources) -> bool:
    """Whether the sentence takes its other numbers from the source's row, column or sentence, if it has any."""
    others = [each for each in reading.line if each is not reading and each.digits > 1]
    quoted = 0
    for other in others:
        quoted += any(each.line is source.line or each.column is source.column for each in sources.giving(other))
    # An abstract often joins a size to one number from elsewhere, which then tells nothing.
    is_size = reading.parts[0].is_count and len(reading.parts) == 1 and not source.span.cells
    if is_size and len(others) == 1 and reading.span.section is Section.ABSTRACT:
        return True
    return not others or quoted > FEWEST_QUOTED * len(others)


def _is_also_printed_at(reading: Reading, source: Reading) -> bool:
    """The source's row or sentence has the number after all, where it was not read: in a label, or split by a space."""
    if len(reading.parts) > 1 or not reading.parts[0].decimals:
        return False
    whole, _, fraction = reading.parts[0].text.rstrip(" %").partition(".")
    return re.search(rf"(?<![\d.]){re.escape(whole)} ?\. ?{fraction}(?!\d)", source.span.text) is not None


def _is_difference_given(reading: Reading, source: Reading) -> bool:
    """As in "940 were enrolled, 19 of them twice", beside 921 in another place."""
    if source.span.cells or not (reading.parts[0].is_count and source.parts[0].is_count):
        return False
    difference = abs(reading.parts[0].value - source.parts[0].value)
    counts = [each for each in (*reading.line, *source.line) if each.counts_people or each.digits > 1]
    return any(each.parts[0].value == difference for each in counts)


def _is_outside_its_limits(source: Reading) -> bool:
    """It has a flag of its own, and may be a miscopy of some other result."""
    if len(source.parts) < 3:
        return False
    value, low, high = source.parts
    return not min(low.least, high.least) <= value.value <= max(low.most, high.most)


def _is_headcount(source: Reading) -> bool:
    return not source.span.cells and source.parts[0].is_count and not source.is_compared
