"""Holds the counts in sentences to their percentages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.flags import FlagKind, flag_at
from cvaudit.papers.numbers.printed import COUNT, Agreement, Number, captured, is_result, numbers_in
from cvaudit.papers.numbers.shares import PERCENT, Share, make_a_hundred, share_of
from cvaudit.papers.numbers.stated import OWN_SECTIONS, Stated, headcounts
from cvaudit.papers.numbers.words import cue, ends_with, says
from cvaudit.papers.paper import Span

_COUNT = rf"(?<![\w.,·/–-])(?P<count>{COUNT})"
_BASE = rf"(?P<base>{COUNT})(?![\w/]|[.,·]\d| ?%)"
_PERCENT = rf"(?<![\d.·–-])(?P<percent>{PERCENT} ?%)(?! ?(?:CI|confidence))"
_NOUN = r"(?: [A-Za-z-]+){0,2}"
_OF = r"(?:(?<=\d) ?/ ?| (?:out )?of (?:the (?:remaining |other )?|all |these )?)"
_CLOSED = rf"(?:[)\];]|,(?! {PERCENT} ?%))"  # and not followed by a percentage of its own
# Those that print the denominator come first.
_SHARES = (
    re.compile(rf"{_COUNT}{_NOUN}{_OF}{_BASE}{_NOUN}(?: ?[(\[]|[,;] ){_PERCENT}(?=[)\];]|,(?! \d+ ?/))"),
    re.compile(rf"(?:(?<=\()|(?<=; )){_COUNT}{_OF}{_BASE}, {_PERCENT}(?! of\b)"),
    re.compile(rf"{_PERCENT}{_NOUN}(?: ?[(\[]|[,;] )(?:n ?= ?)?{_COUNT}{_OF}{_BASE}{_NOUN}{_CLOSED}"),
    re.compile(rf"{_COUNT}{_NOUN} ?[(\[]{_PERCENT}[)\]]{_NOUN}{_OF}{_BASE}"),
    re.compile(rf"{_COUNT}{_NOUN} ?[(\[]{_PERCENT}[)\];]"),
    re.compile(rf"{_COUNT} {cue('events').pattern}(?: \(|[,;] ){cue('rate').pattern}{_NOUN}[ ,:=]+{_PERCENT}\)"),
    re.compile(rf"{_PERCENT}{_NOUN} ?\({_COUNT} {cue('people').pattern}\)"),
    re.compile(rf"[Nn] ?= ?(?P<count>{COUNT})[,;] {_PERCENT}"),
    re.compile(rf"{_PERCENT} ?\([Nn] ?= ?{_COUNT}\)"),
)
_NAMES_A_VALUE = re.compile(r"(?:\w\w ?= ?|(?:[A-Z]{3}|score) of |[a-z] \d or )$")
_LIMIT_OR_CITATION = re.compile(r"(?:[<>≤≥\[–-]|\[[\d, ]+) ?$")

NEAR_TOTAL = 0.05  # parts that miss a total by more than this share are taken to be parts of something else
NEAR_BASE = 0.25  # likewise for a percentage and a denominator in its sentence
ROUGHLY = 0.25  # of a percentage
LONGEST_BOUND = 12  # characters, of "no more than"
TELLING_DIGITS = 3  # a percentage with fewer is one digit from too many others


def shares_in(text: str) -> list[Share]:
    found: dict[int, Share] = {}
    bounded = set()  # the percentages of counts that are not exact, as in "all but 1 of 74 (98.6%)"
    for pattern in _SHARES:
        for match in pattern.finditer(text):
            count = captured(match, "count")
            if "base" in pattern.groupindex and not is_result(captured(match, "base"), text):
                continue  # as in "12 (4%) cases of 30-day readmission"
            is_bound = ends_with("bound", text[max(match.start() - LONGEST_BOUND, 0) : match.start()])
            if is_bound:
                bounded.add(match.start("percent"))
            elif is_result(count, text) and not (is_a_value(count, text) or count.may_be_year):
                found.setdefault(match.start("percent"), share_of(match))
    return [share for start, share in found.items() if start not in bounded]


def is_a_value(found: Number, text: str) -> bool:
    """And no count, as in "score = 0/1 (21%)", "a GCS of 6 (40%)" and "grade 1 or 2 out of 158"."""
    return _NAMES_A_VALUE.search(text, 0, found.start) is not None


def percentages(stated: Stated) -> Iterator[NumberFlag]:
    shares_of = {span: shares_in(span.text) for span in stated.sentences}
    settings = _settings(shares_of, stated)
    for span, shares in shares_of.items():
        for share in shares:
            pointed = _base_pointed_to(share, span, stated, settings[span])
            base = share.base or pointed or _base_missed(share, shares, span, stated, settings[span])
            if not base or share.fits(base):
                continue
            if share.base and Share(share.base, share.percent).fits(share.count):
                continue  # "of 200, 50 (25%)" read the wrong way round
            if _is_figure_of_speech(share, base):
                continue
            message = f"{share.worked(base)}."
            is_given = share.base or pointed or base in settings[span].named or _are_a_whole(shares, base)
            # Missing values only lower a denominator, and seldom so as to mimic a slip in four digits.
            is_telling = base < share.bases.start or share.percent.digits > TELLING_DIGITS
            if share.against(base) is not Agreement.NONE:
                yield flag_at(span, kind=FlagKind.ROUNDING, material=False, message=message)
            elif says("over_time", span.text):
                message = f"{message} If it allows for follow-up, say so beside it."
                yield flag_at(span, kind=FlagKind.PERCENTAGE, material=False, message=message)
            elif is_given or (base in settings[span].in_use and is_telling):
                yield flag_at(span, kind=FlagKind.PERCENTAGE, material=True, message=message)
            else:
                message = f"{message} If it is of another number, give that."
                yield flag_at(span, kind=FlagKind.DENOMINATOR, material=False, message=message)


def _is_figure_of_speech(share: Share, base: int) -> bool:
    """As "one out of 20 (6.1%)" is."""
    if share.count != 1 or not share.base:
        return False
    return abs(100 / base - share.percent.value) <= ROUGHLY * share.percent.value


def _are_a_whole(shares: list[Share], base: int) -> bool:
    """Whether the counts add up to this denominator, or the percentages to 100."""
    return len(shares) > 1 and (make_a_hundred(shares) or sum(share.count for share in shares) == base)


@dataclass(frozen=True)
class _Setting:
    """The numbers around a sentence's percentages. They are gathered once, however many percentages there are."""

    in_sentence: set[int]  # every count
    in_paragraph: set[int]
    in_use: set[int]  # the denominators of the paragraph's percentages, and the one that the paper uses most
    named: set[int]  # the sentence's numbers of people, with the one to which "of these" points back
    opens_with_base: bool


def _settings(shares_of: dict[Span, list[Share]], stated: Stated) -> dict[Span, _Setting]:
    counts: dict[int, set[int]] = defaultdict(set)
    in_use: dict[int, set[int]] = defaultdict(set)
    uses: Counter[int] = Counter()
    with_shares = {span.block for span, shares in shares_of.items() if shares}
    for span, shares in shares_of.items():
        if span.block in with_shares:
            counts[span.block] |= whole_numbers(span.text)
        for share in shares:
            bases = {share.base} if share.base else {size for size in stated.sizes if size in share.bases}
            uses.update(bases)
            if len(bases) == 1:
                in_use[span.block] |= bases
    most_used = {base for base, times in uses.most_common(1) if times > 1}

    settings = {}
    for position, (span, shares) in enumerate(shares_of.items()):
        if not shares:
            continue
        people = headcounts(span.text) + _opening_count(span.text)
        named = {int(count.value) for count in people}
        opens_with_base = any(ends_with("out_of", span.text[: count.start]) for count in people)
        if position and cue("of_those").match(span.text):
            named.update(counts_in(stated.sentences[position - 1].text)[-1:])
        used = in_use[span.block] | most_used
        settings[span] = _Setting(whole_numbers(span.text), counts[span.block], used, named, opens_with_base)
    return settings


def _opening_count(text: str) -> list[Number]:
    """As in "Of 284 hospitals", whatever is counted."""
    counts = [each for each in numbers_in(text)[:1] if each.is_count and not each.may_be_year]
    return [each for each in counts if is_result(each, text) and ends_with("out_of", text[: each.start])]


def whole_numbers(text: str) -> set[int]:
    return {int(each.value) for each in numbers_in(text) if each.is_count}


def _base_pointed_to(share: Share, span: Span, stated: Stated, setting: _Setting) -> int | None:
    """The count just before, as in "of 93 without it, 20 (21.5%)" and "93 had none, 20 (21.5%) of whom died"."""
    text = span.text
    if span.section not in OWN_SECTIONS or share.percent.digits < TELLING_DIGITS or says("missing", text):
        return None
    if any(map(share.fits, setting.in_paragraph | stated.sizes)):
        return None
    counts = [each for each in numbers_in(text[: share.percent.start]) if each.is_count and is_result(each, text)]
    if len(counts) < 2 or counts[-1].value != share.count:
        return None
    base, count = counts[-2:]
    opens_clause = ends_with("clause_of", text[: base.start]) and text[: count.start].endswith(", ")
    following = text[share.percent.end :].lstrip(") ")
    points_back = ends_with("of_whom", text[: count.start]) or cue("of_whom").match(following)
    return int(base.value) if (opens_clause or points_back) and share.is_one_slip_from(int(base.value)) else None


def _base_missed(share: Share, siblings: list[Share], span: Span, stated: Stated, setting: _Setting) -> int | None:
    """The denominator that a percentage seems meant to have, unless some stated number accounts for it."""
    if span.section not in OWN_SECTIONS or not share.count or share.percent.least <= 0:
        return None
    added = sum(other.count for other in siblings)
    if any(map(share.fits, {added, *setting.in_sentence})):
        return None
    others = [other for other in siblings if other is not share and not other.base]
    named = setting.named - {other.count for other in siblings}
    shared = {base for base in {added} | named | stated.sizes if others and all(other.fits(base) for other in others)}
    implied = 100 * share.count / share.percent.value

    def distance(base: int) -> float:
        return abs(base - implied) / base

    def nearest(bases: Iterable[int]) -> int | None:
        return min(bases, key=distance, default=None)

    # Parts of one whole have one denominator, whatever other number may fit by chance.
    whole = nearest(base for base in shared if _are_a_whole(siblings, base) and share.is_one_slip_from(base))
    fits_elsewhere = any(map(share.fits, setting.in_paragraph | stated.sizes))
    if whole and not (fits_elsewhere and says("two_groups", span.text)):
        return whole
    if fits_elsewhere:
        return None
    if others and says("two_groups", span.text):
        return None  # each percentage may be of its own group, whose size is not given
    if says("respectively", span.text) and all(implied < base for base in named | shared):
        return None  # each may be of those who were left at its own time
    if confirmed := nearest(named & shared):
        return confirmed
    if says("missing", span.text):
        return None
    if near := nearest(base for base in named | shared if base >= share.count and distance(base) <= NEAR_BASE):
        return near
    # As in "Of 900 patients, 41 (3.9%) died".
    if not others and len(named) == 1 and setting.opens_with_base and max(named) > share.count:
        return max(named)
    # The denominators that are left are guesses, to which any printed count is preferred.
    if share.percent.digits < TELLING_DIGITS or any(count in share.bases for count in stated.counts):
        return None
    if slipped := nearest(base for base in setting.in_use if share.is_one_slip_from(base)):
        return slipped
    # Missing values can only make a denominator smaller than the group.
    closest = nearest(base for base in stated.sizes if base >= share.count and distance(base) <= NEAR_TOTAL)
    return closest if closest and (closest < implied or share.against(closest) is Agreement.LAST_DIGIT) else None


def counts_in(text: str, every: bool = False) -> list[int]:
    """The numbers of people, in order. With `every`, also the whole numbers that have no noun."""
    values = {share.count for share in shares_in(text)}
    people = headcounts(text)

    def is_wanted(found: Number) -> bool:
        if found in people or found.value in values:
            return True
        is_group = ends_with("group_of", text[: found.start]) or cue("counted_part").match(text, found.end + 1)
        if is_group and is_result(found, text) and not found.may_be_year:
            return True
        is_limit = _LIMIT_OR_CITATION.search(text[: found.start]) is not None
        return every and is_result(found, text) and not found.may_be_year and not is_limit

    return [int(found.value) for found in numbers_in(text) if found.is_count and is_wanted(found)]
