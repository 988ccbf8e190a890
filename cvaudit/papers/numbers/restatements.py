"""Finds a result that is restated with another value, as when an analysis was run again and one place was missed.

The two values need not look alike, so it is mostly the words and the neighbouring numbers that pair them.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cvaudit.papers.numbers.likeness import (
    Sign,
    Signs,
    Wording,
    are_within_reach,
    is_negligible,
    paired,
    signs_in_neighbours,
    signs_in_numbers,
)
from cvaudit.papers.numbers.readings import Reading
from cvaudit.papers.numbers.sources import Sources, telling_digits
from cvaudit.papers.numbers.words import ends_with
from cvaudit.papers.paper import Kind, Section

# Log odds, from a logistic regression of planted errors against the numbers of untouched papers that have no source.
# docs/paper/manuscript-accuracy.md has the method.
WEIGHTS = {
    Sign.IN_TABLE: -1.0,
    Sign.ROW_IN_CLAUSE: 1.2,
    Sign.ROW_IN_SENTENCE: 1.2,
    Sign.COLUMN_IN_CLAUSE: 0.4,
    Sign.CLAUSE_IN_CLAUSE: 0.7,
    Sign.CLAUSE_IN_SENTENCE: 0.3,
    Sign.SAME_WORD_BEFORE: 0.3,
    Sign.SAME_WORD_AFTER: 0.2,
    Sign.RARE_WORDS: 1.3,
    Sign.CLAUSE_COVERED: 1.5,
    Sign.SENTENCE_COVERED: 1.3,
    Sign.SAME_MEASURE: 0.3,
    Sign.BOTH_COUNT_PEOPLE: 3.6,
    Sign.TABLE_CITED: 0.6,
    Sign.NEIGHBOURS_IN_LINE: 2.8,
    Sign.NEIGHBOURS_IN_COLUMN: 2.7,
    Sign.NEIGHBOUR_IN_PLACE: 1.1,
    Sign.PARTS_AGREE: 2.1,
    Sign.SLIP: 0.8,
    Sign.SWAP: 1.3,
    Sign.CLOSE: 1.2,
    Sign.OTHER_PRECISION: -1.0,
    Sign.IN_ABSTRACT: 1.3,
    Sign.IN_DISCUSSION: 1.7,
    Sign.LONG_IN_ABSTRACT: 0.7,
    Sign.SHORT: -0.2,
    Sign.RECURS: -1.6,
    Sign.SUPPORTED: -0.8,
    Sign.SAID_TWICE: -2.4,
    Sign.HAS_BASE: -0.7,
    Sign.ONLY_NUMBER: 0.3,
    Sign.NEIGHBOURS_UNSOURCED: -1.5,
}
SURE = 6.7  # above every number of those papers that was judged to be right
LIKELY = 4.7  # even odds in the regression, and worth a remark

FEWEST_DIGITS = 2
MOST_BY_CHANCE = 3  # a number with more digits that is found elsewhere is taken to be right
LONG = 6  # digits, as in an estimate with its limits
ENOUGH_UNSOURCED = 2
WELL_SUPPORTED = 0.75
LONGEST_HEDGE = 16  # characters, of "approximately"

# Any one of these shows that a place with the same number means the same result.
_SUPPORTING = (
    Sign.ROW_IN_CLAUSE,
    Sign.ROW_IN_SENTENCE,
    Sign.CLAUSE_IN_CLAUSE,
    Sign.CLAUSE_COVERED,
    Sign.SAME_MEASURE,
    Sign.BOTH_COUNT_PEOPLE,
    Sign.NEIGHBOURS_IN_LINE,
    Sign.NEIGHBOURS_IN_COLUMN,
)


class Restatement(NamedTuple):
    evidence: float
    source: Reading
    is_sure: bool


class Restatements:
    def __init__(self, wording: Wording, in_text: list[Reading]) -> None:
        self._wording = wording
        self._times_said = Counter(part.text for reading in in_text for part in reading.parts)

    def likeliest(self, reading: Reading, sources: Sources) -> Restatement | None:
        found = [_weighed(reading, source, signs, sources) for source, signs in self.candidates(reading, sources)]
        best = max(found, key=lambda each: each.evidence, default=None)
        return best if best and best.evidence >= LIKELY else None

    def candidates(self, reading: Reading, sources: Sources) -> Iterator[tuple[Reading, Signs]]:
        """The places that the reading may restate wrongly, each with the signs that it does."""
        digits = sum(map(telling_digits, reading.parts))
        if digits < FEWEST_DIGITS or (digits > MOST_BY_CHANCE and sources.printing(reading)):
            return
        # A legend gives the results of its figure, which cannot be read.
        if reading.span.kind is Kind.CAPTION or _is_rough(reading):
            return
        others = [each for each in reading.line if each is not reading and each.digits >= FEWEST_DIGITS]
        # What the sentence quotes rightly is not also what it quotes wrongly.
        quoted: set[Reading] = set()
        for other in others:
            quoted |= sources.giving(other)
        agreeing = []
        differing = []
        for source in sources.readings:
            pairs = paired(reading, source)
            if not are_within_reach(pairs) or reading.is_told_apart_from(source):
                continue
            if reading.is_of_another_analysis_than(source):
                continue
            if is_negligible(pairs):
                agreeing.append(source)
            elif source not in quoted and not reading.may_be_pooled_from(source):
                differing.append((source, pairs))
        own = self._own_signs(reading, others, agreeing, sources)
        if own[Sign.SUPPORTED] >= WELL_SUPPORTED and sources.prints_in_full(reading):
            return
        for source, pairs in differing:
            signs = {**own, **self._wording.signs(reading, source), **signs_in_numbers(pairs)}
            signs |= signs_in_neighbours(reading, source, sources)
            yield source, signs

    def _own_signs(self, reading: Reading, others: list[Reading], agreeing: list[Reading], sources: Sources) -> Signs:
        in_abstract = reading.span.section is Section.ABSTRACT
        unsourced = sum(not sources.printing(other) for other in others)
        supporting = [*agreeing, *sources.giving(reading)]
        return {
            Sign.IN_ABSTRACT: in_abstract,
            Sign.IN_DISCUSSION: reading.span.section is Section.DISCUSSION,
            Sign.LONG_IN_ABSTRACT: in_abstract and reading.digits >= LONG,
            Sign.SHORT: reading.digits == FEWEST_DIGITS,
            Sign.RECURS: reading.digits > FEWEST_DIGITS and sources.prints_in_full(reading),
            Sign.SUPPORTED: max((self._support(reading, each, sources) for each in supporting), default=0),
            Sign.SAID_TWICE: all(self._times_said[part.text] > 1 for part in reading.parts),
            Sign.HAS_BASE: sources.has_base(reading),
            Sign.ONLY_NUMBER: not others,
            Sign.NEIGHBOURS_UNSOURCED: min(unsourced / ENOUGH_UNSOURCED, 1),
        }

    def _support(self, reading: Reading, source: Reading, sources: Sources) -> float:
        signs = {**self._wording.signs(reading, source), **signs_in_neighbours(reading, source, sources)}
        return max(signs.get(sign, 0) for sign in _SUPPORTING)


def _weighed(reading: Reading, source: Reading, signs: Signs, sources: Sources) -> Restatement:
    evidence = sum(WEIGHTS[sign] * degree for sign, degree in signs.items())
    # A paper counts its people at many steps, in much the same words.
    is_another_count = signs[Sign.BOTH_COUNT_PEOPLE] and not (signs[Sign.SLIP] and signs[Sign.CLOSE])
    is_sure = evidence >= SURE and not is_another_count and not sources.gives_base_of(reading)
    return Restatement(evidence, source, is_sure)


def _is_rough(reading: Reading) -> bool:
    """As "nearly 3,000" and "over 70%" are."""
    before = reading.span.text[max(reading.start - LONGEST_HEDGE, 0) : reading.start]
    return not reading.parts[0].decimals and ends_with("roughly", before)
