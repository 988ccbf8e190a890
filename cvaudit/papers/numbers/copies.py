"""Finds a result that a sentence gives in one way, and a table or the results in another.

No one sign shows that two places mean the same result, so the signs are added up. Each is counted in digits: a sign
worth two digits arises by chance about once in a hundred times.
"""

from collections.abc import Iterator
from typing import NamedTuple

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.flags import FlagKind, differing, flag_at
from cvaudit.papers.numbers.likeness import Wording, is_negligible
from cvaudit.papers.numbers.p_copies import beside_the_same_numbers
from cvaudit.papers.numbers.printed import Agreement, Number
from cvaudit.papers.numbers.readings import Reading, readings_in_grid, readings_in_sentence, words_of
from cvaudit.papers.numbers.restatements import Restatement, Restatements
from cvaudit.papers.numbers.run.computed import Computed
from cvaudit.papers.numbers.sources import Sources, is_same, stands_for, telling_digits
from cvaudit.papers.numbers.stated import Stated, may_quote_others
from cvaudit.papers.numbers.text_counts import shares_in
from cvaudit.papers.numbers.witnesses import is_one_result
from cvaudit.papers.numbers.words import AREAS, RATES, ends_with, measure_named, name_of, says
from cvaudit.papers.paper import Section

ENOUGH = 6  # a paper has about a million pairs of numbers
WORTH_A_REMARK = 4
NAMED_ROW = 3
NAMED_COLUMN = 1
SAME_KIND = 3  # both are of one measure, or both count people
IN_ABSTRACT = 2  # an abstract seldom has a number that the paper lacks
LISTED = 4  # the neighbour too is given under the name of its row
SLIP_IN_ESTIMATE = 1
COMPARED = 4  # "63 vs 58" gives two cells of one row
WITHOUT_A_BASE = 3  # no stated size gives its percentage, while one gives the other's
MOST_FOR_WORDS = 4
MOST_FOR_NEIGHBOURS = 3
MOST_BY_CHANCE = 3  # a number with more digits that is found elsewhere is taken to be right
FAR = 0.25  # a number that differs by more than this share, and by more than a slip, is more likely another result
FOR_FAR = -4
FOR_NO_SLIP = -2
FOR_DISCUSSION = -2  # which also quotes other studies
SUPPORT_WEIGHT = 2  # a sign that the number is right counts double, since most numbers are
FOR_RECURRING = -3  # the number is found elsewhere, if perhaps by chance

_BODY = (Section.METHODS, Section.RESULTS, Section.BACK)


class Copy(NamedTuple):
    evidence: int
    source: Reading
    agreement: Agreement
    may_be_another: bool  # result, whatever the evidence

    @property
    def is_sure(self) -> bool:
        return self.evidence >= ENOUGH and not self.may_be_another


def miscopies(stated: Stated, run: Computed | None) -> Iterator[NumberFlag]:
    """Two estimates that the `run` has both are two results, however alike they look."""
    in_tables: list[Reading] = []
    for grid, claims in stated.grid_claims:
        in_tables += readings_in_grid(grid, claims)
    claims_of = {claims[0].span.index: claims for claims in stated.sentence_claims}
    sections: dict[Section, list[Reading]] = {section: [] for section in Section}
    for span in stated.sentences:
        if span.section is not Section.INTRODUCTION and not may_quote_others(span):
            sections[span.section] += readings_in_sentence(span, claims_of.get(span.index, []))
    # The methods give sizes, and their other numbers are plans.
    in_methods = [reading for reading in sections[Section.METHODS] if reading.counts_people]
    in_methods = [reading for reading in in_methods if not says("planning", reading.span.text)]
    in_body = in_tables + sections[Section.RESULTS] + in_methods
    rows = [span for span in stated.paper.spans if span.cells]
    tables = Sources(in_tables, rows, stated.sizes)
    body = Sources(in_body, rows + [span for span in stated.sentences if span.section in _BODY], stated.sizes)
    sources = {Section.ABSTRACT: body, Section.RESULTS: tables, Section.DISCUSSION: body}
    worked_out = _sums_and_differences(stated.sizes)
    wording = Wording(stated)
    restatements = Restatements(wording, [reading for readings in sections.values() for reading in readings])
    copies: dict[Reading, Copy] = {}
    for section, source in sources.items():
        for reading in sections[section]:
            is_worked_out = reading.counts_people and len(reading.parts) == 1 and reading.parts[0].value in worked_out
            # The lowest of several analyses' results is seldom in the row that has the others.
            opens_range = ends_with("ranging_from", reading.span.text[: reading.start])
            if is_worked_out or opens_range or _has_own_fraction(reading):
                continue
            copy = _likeliest(reading, source)
            # A run has judged each number, which is better than a guess from words.
            if not run and not (copy and copy.is_sure):
                copy = _or_restated(copy, restatements.likeliest(reading, source))
            if copy and copy.is_sure and not is_one_result(reading, copy.source, source, wording):
                copy = copy._replace(may_be_another=True)
            if copy and not (run and run.has_estimate(reading.parts) and run.has_estimate(copy.source.parts)):
                copies[reading] = copy
    # The abstract and the discussion may repeat a result as the text miscopied it.
    in_text = sections[Section.ABSTRACT] + sections[Section.RESULTS] + sections[Section.DISCUSSION]
    for reading in in_text:
        repeated = [each for each in copies if each is reading or _repeats(reading, each)]
        if repeated:
            copy = copies[repeated[0]]
            yield differing(reading.span, copy.source.span, reading, copy.source, copy.agreement, copy.is_sure)
    for section in (Section.ABSTRACT, Section.RESULTS):
        for reading in sections[section]:
            yield from _under_another_name(reading, sources[section])
    yield from beside_the_same_numbers(in_text, tables, stated)


def _or_restated(copy: Copy | None, restatement: Restatement | None) -> Copy | None:
    if restatement is None or (copy and not restatement.is_sure):
        return copy
    evidence = ENOUGH if restatement.is_sure else WORTH_A_REMARK
    return Copy(evidence, restatement.source, Agreement.NONE, may_be_another=False)


def _under_another_name(reading: Reading, sources: Sources) -> Iterator[NumberFlag]:
    """The numbers are right, but wherever else they stand they are another rate's or the other cohort's."""
    if reading.measure is None or sum(map(telling_digits, reading.parts)) < MOST_BY_CHANCE:
        return
    if says("respectively", reading.span.text):
        return  # its lists of names and of values may have been paired wrongly
    giving = sorted(sources.giving(reading), key=lambda source: source.span.index)
    names = [_other_name(reading, source) for source in giving]
    if names and all(names):
        message = f"Elsewhere {reading} is given for {names[0]}. Have two results changed places?"
        yield flag_at(reading.span, giving[0].span, kind=FlagKind.REPEAT, material=True, message=message)


def _other_name(reading: Reading, source: Reading) -> str | None:
    if not reading.is_told_apart_from(source):
        return None
    if reading.measure is source.measure:
        return f"the {source.cohort} cohort"
    return f"the {name_of(source.measure)}" if reading.measure in RATES and source.measure in RATES else None


def _has_own_fraction(reading: Reading) -> bool:
    """As in "13.2%, 124/943", where neither the percentage nor the count needs a source."""
    first = reading.parts[0]
    shares = shares_in(reading.span.text) if first.is_percent or first.is_count else []
    if first.is_percent:
        shares = [share for share in shares if share.percent.start == first.start]
    else:
        shares = [share for share in shares if share.count == first.value]
    return any(share.base and share.against(share.base) is not Agreement.NONE for share in shares)


def _repeats(reading: Reading, wrong: Reading) -> bool:
    is_telling = sum(map(telling_digits, wrong.parts)) >= MOST_BY_CHANCE
    return is_telling and str(reading) == str(wrong) and reading.span.section is not wrong.span.section


def _sums_and_differences(sizes: set[int]) -> set[int]:
    found: set[int] = set()
    for one in sizes:
        for other in sizes:
            if one > other:
                found.update((one + other, one - other))
    return found


def _likeliest(reading: Reading, sources: Sources) -> Copy | None:
    if sum(part.digits for part in reading.parts) < 2:
        return None
    weight = sum(map(telling_digits, reading.parts))
    is_printed = bool(sources.printing(reading))
    if is_printed and weight > MOST_BY_CHANCE:
        return None
    support = max((_context(reading, each, sources) for each in sources.giving(reading)), default=0)
    if support >= NAMED_ROW:
        return None
    # What the sentence quotes rightly is not also what it quotes wrongly.
    quoted: set[Reading] = set()
    for other in reading.line:
        if other is not reading and other.parts[0].digits > 1:
            quoted |= sources.giving(other)
    copies = [_as_copy(reading, source, sources) for source in sources.readings if source not in quoted]
    best = max(filter(None, copies), key=lambda copy: copy.evidence, default=None)
    if best is None:
        return None
    evidence = best.evidence - SUPPORT_WEIGHT * support
    # That a number of two digits recurs says nothing, unless it is a measure's.
    if is_printed and (weight == MOST_BY_CHANCE or reading.measure):
        evidence += FOR_RECURRING
    return best._replace(evidence=evidence) if evidence >= WORTH_A_REMARK else None


def _as_copy(reading: Reading, source: Reading, sources: Sources) -> Copy | None:
    is_share = len(source.parts) == 2 and source.parts[0].is_count
    if len(reading.parts) == len(source.parts):
        pairs = list(zip(reading.parts, source.parts, strict=True))
    elif len(reading.parts) == 1:
        pairs = [(reading.parts[0], source.parts[1 if is_share and not reading.parts[0].is_count else 0])]
    else:
        return None
    if not any(_are_written_alike(here, there, source) for here, there in pairs) or reading.is_told_apart_from(source):
        return None
    odd = [(here, there) for here, there in pairs if not is_same(here, there)]
    if len(odd) != 1 or reading.is_of_another_analysis_than(source):
        return None
    here, there = odd[0]
    # A lone number of two digits is a slip away from a fifth of all others.
    is_telling = len(pairs) > 1 or here.digits > 2 or (reading.measure in AREAS and reading.measure is source.measure)
    is_slip = is_telling and here.is_slip_of(there)
    if len(pairs) == 1 and not is_slip and here.decimals != there.decimals:
        return None
    if len(source.parts) == 3 and not is_telling:
        return None  # too few digits to pick one estimate out
    # A count may rightly be a percentage of two groups, and two groups may have one percentage.
    if not _are_written_alike(here, there, source) or (
        reading.parts[-1].is_percent and len(pairs) == 2 and (not is_slip or (here.is_percent and here.digits < 2))
    ):
        return None
    evidence = sum(min(map(telling_digits, pair)) for pair in pairs if pair != odd[0])
    is_far = abs(abs(here.value) - abs(there.value)) > FAR * max(abs(here.value), abs(there.value))
    if is_far and not is_slip and len(pairs) == 1:
        return None
    if is_slip:
        evidence += max(telling_digits(here) - 2, 0) + (SLIP_IN_ESTIMATE if len(pairs) == 3 else 0)
    elif len(pairs) < 3:
        evidence += FOR_FAR if is_far else FOR_NO_SLIP
    if reading.span.section is Section.ABSTRACT:
        evidence += IN_ABSTRACT
    elif reading.span.section is Section.DISCUSSION and not says("own_study", reading.span.text):
        evidence += FOR_DISCUSSION
    evidence += _context(reading, source, sources)
    if _is_share(reading) and sources.has_base(source) and not sources.has_base(reading):
        evidence += WITHOUT_A_BASE
    # A paper counts many groups, so two counts that look nothing alike are seldom one.
    is_another_count = len(pairs) == 1 and not ((is_slip and not is_far) or here.decimals or reading.is_compared)
    is_pooled = reading.may_be_pooled_from(source) and (here is reading.parts[0] or says("total", reading.span.text))
    # The rates of overlapping groups often differ as little.
    is_overlap = here.is_percent and len(pairs) == 1 and is_negligible(pairs)
    return Copy(evidence, source, here.unsigned.beside(there.unsigned), is_another_count or is_pooled or is_overlap)


def _is_share(reading: Reading) -> bool:
    return len(reading.parts) == 2 and reading.parts[0].is_count and reading.parts[1].is_percent


def _are_written_alike(here: Number, there: Number, source: Reading) -> bool:
    if here.is_percent != there.is_percent and (there.is_percent or not source.span.cells):
        return False
    return here.decimals == there.decimals or 0 < here.decimals == there.decimals - 1


def _context(reading: Reading, source: Reading, sources: Sources) -> int:
    """The evidence from all but the two readings' own numbers."""
    evidence = 0
    if (reading.measure and reading.measure is source.measure) or (reading.counts_people and source.counts_people):
        evidence += SAME_KIND
    is_named = reading.names_row_of(source)
    if not source.span.cells:
        # An abstract's sentence is often the results', with its clauses in another order.
        in_sentences = len(words_of(reading.span) & words_of(source.span)) // 2
        evidence += min(max(len(reading.words & source.words), in_sentences), MOST_FOR_WORDS)
    elif is_named:
        # A row that is named for its measure has been counted already.
        evidence += 0 if evidence and measure_named(source.span.cells[0]) else NAMED_ROW
        if reading.words & source.words and not source.measure:
            evidence += NAMED_COLUMN
    shared = 0
    is_listed = False
    for neighbour in reading.neighbours:
        giving = {each for each in sources.giving(neighbour) if stands_for(neighbour, each)}
        if not giving:
            continue
        # Among all the numbers of a line, one digit agrees by chance.
        weight = max(sum(map(telling_digits, neighbour.parts)) - 1, 0)
        if any(each.line is source.line and each is not source for each in giving):
            shared += weight
            if is_named and reading.is_compared_with(neighbour):
                evidence += COMPARED
        elif in_column := [each for each in giving if each.column is source.column and each is not source]:
            shared += weight - 1 if weight else 0
            is_listed = is_listed or (is_named and weight > 0 and any(map(neighbour.names_row_of, in_column)))
    if is_listed:
        evidence += LISTED
    return evidence + min(shared, MOST_FOR_NEIGHBOURS)
