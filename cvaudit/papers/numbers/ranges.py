"""Finds an AUC, a rate or a p-value that lies beyond what the measure can be."""

import re
from collections.abc import Iterator

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.claims import Claim
from cvaudit.papers.numbers.estimates import P_IN_TEXT, Estimate, p_value
from cvaudit.papers.numbers.flags import FlagKind, flag_at
from cvaudit.papers.numbers.intervals import is_wald
from cvaudit.papers.numbers.stated import Stated
from cvaudit.papers.numbers.words import AREAS, RATES, Measure, says
from cvaudit.papers.paper import Span

MOST_SLIPS = 2

_UNIT_FOLLOWS = re.compile(r" ?(?:%|[a-zµμ]+/[A-Za-z])")


def impossible_values(stated: Stated) -> Iterator[NumberFlag]:
    areas = AREAS
    if any(says("other_areas", span.text) for span in stated.sentences):
        areas = AREAS - {Measure.AUC}
    for claims in stated.sentence_claims:
        has_proportions = any(claim.measure in areas and claim.value.value <= 1 for claim in claims)
        for claim in claims:
            if claim.measure in areas and has_proportions and claim.value.value > 1 and not claim.value.is_percent:
                yield _impossible(claim.span, f"{claim.value} is given for a measure that cannot exceed 1.")
    too_large = [claim for claim in stated.claims if claim.measure in areas and _is_above_one(claim)]
    # A slip is made once or twice. More such values are areas under some other curve.
    if len({claim.value.value for claim in too_large}) <= MOST_SLIPS:
        for claim in too_large:
            yield _impossible(claim.span, f"{claim.value} is given for a measure that cannot exceed 1.")
    for claim in stated.claims:
        if claim.measure in areas | RATES and claim.value.is_percent and claim.value.value > 100:
            yield _impossible(claim.span, f"{claim.value} is given for a measure that cannot exceed 100%.")
        if says("range", claim.clause) and claim.span.cells:
            continue  # an amount with its range, under a heading that only looks like a measure's
        if claim.measure in areas | RATES and claim.estimate and _passes_the_top(claim.estimate):
            # The usual approximation gives such a limit with no slip by anyone.
            message = f"The upper limit of {claim.estimate} is more than the measure can be."
            yield flag_at(claim.span, kind=FlagKind.RANGE, material=not is_wald(claim.estimate), message=message)
    for span in stated.sentences:
        for match in P_IN_TEXT.finditer(span.text):
            p = p_value(match)
            is_amount = _UNIT_FOLLOWS.match(span.text, match.end())  # a proportion, or phosphorus
            if "." in p.text and not is_amount and (p.least > 1 or p.most == 0):
                # "p < 0.000" is only a careless way to say that it is small.
                message = f"No p-value is {p.text.removeprefix('= ')}."
                yield flag_at(span, kind=FlagKind.RANGE, material=p.least > 1, message=message)


def _is_above_one(claim: Claim) -> bool:
    """And too small to be in hundredths."""
    return claim.value.decimals > 1 and 1 < claim.value.value < 10


def _passes_the_top(estimate: Estimate) -> bool:
    top = 100 if estimate.value.is_percent or estimate.value.value > 1 else 1
    return estimate.is_inside and estimate.value.value <= top < estimate.high.least


def _impossible(span: Span, message: str) -> NumberFlag:
    return flag_at(span, kind=FlagKind.RANGE, material=True, message=message)
