"""Holds a rate to the counts that its sentence gives for it, where words stand between them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.estimates import P_IN_TEXT, estimates_in
from cvaudit.papers.numbers.flags import FlagKind, flag_at
from cvaudit.papers.numbers.printed import Agreement, Number, is_result, number, numbers_in
from cvaudit.papers.numbers.shares import Share
from cvaudit.papers.numbers.stated import OWN_SECTIONS, Stated, counts_people
from cvaudit.papers.numbers.text_counts import is_a_value, shares_in
from cvaudit.papers.numbers.words import RATES, cue, ends_with, says
from cvaudit.papers.paper import Span

FAR = 0.25  # a rate further than this share from the counts' is another rate, unless one digit explains it
TELLING_DIGITS = 3  # a rate with fewer fits one of the paper's sizes by chance
LONGEST_LINK = 110  # characters between the counts and their rate

_OUT_OF = re.compile(r" ?/ ?|(?: [A-Za-z-]+){0,3} (?:out of|of|among)(?: the| all| these| a total of)? ")
_OPENS_COUNTS = re.compile(r"(?:(?: [A-Za-z-]+){0,3} ?[(\[]|[)\]]? ?[(\[;,]) ?(?:[Nn] ?= ?)?")
_OPENS_RATE = re.compile(r"(?:[(\[=]|, or|i\.e\.,?) ?$")
_NEW_SUBJECT = re.compile(r", (?:with )?(?:the )?(?:most|main|commonest|mostly|mainly)\b")
_CLOSES_RATE = re.compile(r" ?[)\];,.]|$")
_LINK_TO_NAME = re.compile(r"(?: (?:of|was|is)(?: [A-Za-z-]+)*?|[,:=])? ?")


class Fraction(NamedTuple):
    part: Number
    base: Number
    is_together: bool  # as in "60 of 480", and not "Of 480 patients, 60"


def rates_of_counts(stated: Stated) -> Iterator[NumberFlag]:
    proportions: dict[int, list[Number]] = {}
    for claims in stated.sentence_claims:
        values = [claim.value for claim in claims if claim.measure in RATES]
        proportions[claims[0].span.index] = [value for value in values if value.decimals > 1 and value.value <= 1]
    for span in stated.sentences:
        if span.section in OWN_SECTIONS and not says("missing", span.text) and not says("not_crude", span.text):
            yield from _in_sentence(span, proportions.get(span.index, []), stated.sizes)


def _in_sentence(span: Span, proportions: list[Number], sizes: set[int]) -> Iterator[NumberFlag]:
    text = span.text
    found = _results(text)
    # These are held to their counts by another check.
    attached = {share.percent.start for share in shares_in(text)}
    rates = [each for each in found if (each.is_percent or each in proportions) and each.start not in attached]
    counts = {int(each.value) for each in found if each.is_count}
    explained = {(share.count, share.base) for share in shares_in(text) if share.base and share.fits(share.base)}
    for fraction in _fractions(found, text):
        if (fraction.part.value, fraction.base.value) in explained:
            continue  # it has its own percentage, so a further one is of something else
        rate = _rate_of(fraction, found, text)
        if rate is None or rate not in rates:
            continue
        percent = rate if rate.is_percent else number(f"{100 * rate.value:.{rate.decimals - 2}f}%")
        share = Share(int(fraction.part.value), percent)
        base = int(fraction.base.value)
        other_bases = counts | sizes if percent.digits >= TELLING_DIGITS and not fraction.is_together else counts
        if _is_wrong(share, base, counts) and not any(map(share.fits, other_bases)):
            yield flag_at(span, kind=FlagKind.PERCENTAGE, material=True, message=f"{share.worked(base)}.")


def _results(text: str) -> list[Number]:
    """The numbers that are neither limits, p-values, years nor names."""
    ends = {match.end() for match in P_IN_TEXT.finditer(text)}
    for estimate in estimates_in(text):
        ends |= {estimate.low.end, estimate.high.end}
    free = [each for each in numbers_in(text) if each.end not in ends]
    return [each for each in free if is_result(each, text) and not each.may_be_year]


def _fractions(found: list[Number], text: str) -> Iterator[Fraction]:
    whole = None
    parts = {share.count for share in shares_in(text)}
    for position, count in enumerate(found):
        before = text[: count.start]
        if not count.is_count or ends_with("roughly", before) or ends_with("bound", before) or is_a_value(count, text):
            continue
        following = found[position + 1 : position + 2]
        if following and following[0].is_count and _OUT_OF.fullmatch(text, count.end, following[0].start):
            if count.value < following[0].value:
                yield Fraction(count, following[0], is_together=True)
        elif whole is None:
            # People who have a percentage of their own are one part of a list, and the later counts are others.
            is_a_part = count.value in parts and not says("of_those", text)
            is_everyone = counts_people(count, text) and not is_a_part
            is_whole = position == 0 and (ends_with("out_of", before) or is_everyone)
            whole = count if is_whole else None
        elif count.value < whole.value and not before.endswith("/"):
            yield Fraction(count, whole, is_together=False)


def _rate_of(fraction: Fraction, found: list[Number], text: str) -> Number | None:
    """The number beside the counts, if the words between make it their rate."""
    first = fraction.part
    last = fraction.base if fraction.is_together else fraction.part
    earlier = found[: found.index(first)][-1:]
    later = found[found.index(last) + 1 :][:1]
    if earlier and not earlier[0].is_count and _OPENS_COUNTS.fullmatch(text, _end_of(earlier[0], text), first.start):
        is_closed = fraction.is_together or text[last.end :].startswith((")", "]"))
        is_bracketed = text.count("(", 0, first.start) > text.count(")", 0, first.start)
        if is_closed and is_bracketed:
            return earlier[0]
    if later and _leads_to_rate(text[last.end : later[0].start], text[later[0].end :]):
        return later[0]
    return None


def _end_of(rate: Number, text: str) -> int:
    """With its interval."""
    return next((each.high.end for each in estimates_in(text) if each.value.start == rate.start), rate.end)


def _leads_to_rate(link: str, after: str) -> bool:
    if len(link) > LONGEST_LINK or ")" in link or ";" in link or says("versus", link):
        return False
    if _OPENS_RATE.search(link):
        # After "60 were left out, the main reason being age (26.7%)", the rate is the later clause's.
        return _CLOSES_RATE.match(after) is not None and not _NEW_SUBJECT.search(link)
    return any(_LINK_TO_NAME.fullmatch(link, name.end()) for name in cue("named_rate").finditer(link))


def _is_wrong(share: Share, base: int, counts: set[int]) -> bool:
    """Whether the rate is too far from the counts' for rounding, and too near to be another rate."""
    others = {base - share.count, *counts}
    if share.against(base) is not Agreement.NONE or any(Share(count, share.percent).fits(base) for count in others):
        return False
    true = number(share.percent.like(100 * share.count / base))
    is_slip = share.percent.digits >= TELLING_DIGITS and share.percent.is_slip_of(true)
    return is_slip or abs(share.percent.value - true.value) <= FAR * max(true.value, share.percent.value)
