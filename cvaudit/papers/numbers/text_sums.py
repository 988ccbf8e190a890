"""Holds the counts in sentences to their totals."""

import re
from collections.abc import Iterator
from itertools import combinations

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.flags import FlagKind, flag_at
from cvaudit.papers.numbers.printed import number
from cvaudit.papers.numbers.stated import OWN_SECTIONS, Stated
from cvaudit.papers.numbers.text_counts import NEAR_TOTAL, counts_in, shares_in, whole_numbers
from cvaudit.papers.numbers.words import cue, says

MOST_PARTS = 8
NEARLY_ALL = 99  # per cent


def divided_totals(stated: Stated) -> Iterator[NumberFlag]:
    """As in "900 patients were split into a training set (n = 630) and a test set (n = 270)"."""
    for span in stated.sentences:
        if span.section not in OWN_SECTIONS or not says("divided", span.text) or says("excluded", span.text):
            continue
        if re.search(rf"\b[Oo]ne {cue('person').pattern}", span.text):
            continue  # a part that is not among the counts
        if says("missing", span.text):
            continue  # those who lack a value are counted in the groups too
        counts = counts_in(span.text)
        if not 3 <= len(counts) <= MOST_PARTS or max(counts) not in (counts[0], counts[-1]):
            continue  # a total stands before its parts or after them
        total, *parts = sorted(counts, reverse=True)
        if total in {share.count for share in shares_in(span.text)}:
            continue  # the largest count is itself a part
        percentages = [share.percent.value for share in shares_in(span.text)]
        if len(percentages) == len(parts) and sum(percentages) < NEARLY_ALL:
            continue  # the parts do not claim to be all
        if len(parts) > 2 and parts[0] == sum(parts[1:]):
            continue  # it is the second count that is divided
        added = sum(parts)
        if added in whole_numbers(span.text) or (added < total and says("completed", span.text)):
            continue  # not everyone went on to the step that is divided
        if total not in _sums(parts) and added not in stated.sizes and abs(added - total) <= NEAR_TOTAL * total:
            terms = " + ".join(f"{part:,}" for part in parts)
            yield flag_at(span, kind=FlagKind.SUM, material=True, message=f"{terms} is {added:,}, not {total:,}.")


def exclusions(stated: Stated) -> Iterator[NumberFlag]:
    """Those at the start, less those excluded, are those who remain."""
    done: set[int] = set()
    for span in stated.sentences:
        if span.section not in OWN_SECTIONS or span.block in done or not says("excluded", span.text):
            continue
        around = [each for each in stated.paragraph(span) if abs(each.index - span.index) <= 1]
        counts: list[int] = []
        for sentence in around:
            counts += counts_in(sentence.text, every=says("excluded", sentence.text))
        if not 3 <= len(counts) <= MOST_PARTS or counts[0] != max(counts):
            continue
        done.add(span.block)
        start, *rest = counts
        if any(says("spelled", each.text) for each in around):
            continue  # some of the counts are written in words
        if start in _sums(rest) or not any(says("included", each.text) for each in around):
            continue
        for last in range(1, len(rest)):
            excluded = sum(rest[:last])
            left = start - excluded
            # Several reasons may overlap, and so remove fewer than their sum.
            may_overlap = last > 1 and rest[last] > left
            is_near = abs(left - rest[last]) <= NEAR_TOTAL * rest[last] or _is_swap(excluded, start - rest[last])
            if not may_overlap and left not in stated.sizes and is_near:
                message = f"{start:,} less {excluded:,} excluded leaves {left:,}, not {rest[last]:,}."
                yield flag_at(span, *around, kind=FlagKind.SUM, material=True, message=message)
                break


def _is_swap(count: int, other: int) -> bool:
    """Whether two neighbouring digits have changed places."""
    return sorted(str(count)) == sorted(str(other)) and number(str(count)).is_slip_of(number(str(other)))


def _sums(counts: list[int]) -> set[int]:
    sums: set[int] = set()
    for size in range(1, len(counts) + 1):
        sums.update(map(sum, combinations(counts, size)))
    return sums
