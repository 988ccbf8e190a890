"""Most intervals lie evenly about their estimate, on the plain scale or the log scale. A wrong digit spoils that."""

import math
from collections import defaultdict
from collections.abc import Iterator

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.estimates import Estimate, estimates_in
from cvaudit.papers.numbers.flags import FlagKind, flag_at
from cvaudit.papers.numbers.stated import Stated, may_quote_others
from cvaudit.papers.numbers.words import AREAS, PROPORTIONS, Measure, says
from cvaudit.papers.paper import Span

Placed = tuple[Span, Estimate]

# An offset is the estimate's distance from the middle, beyond rounding, as a share of the half-width.
CENTRED = 0.02
LOPSIDED_RATIO = 0.15
LOPSIDED = 0.3  # for anything else, and for a ratio with none to compare it with
GROSS = 0.5  # more than a profile interval has, however wide
LOPSIDED_AMONG_MANY = 0.07  # where many others are all centred
NARROW_RATIO = 0.7  # a half-width on the log scale, below which no usual method gives a lopsided interval
SPARSE_RATIO = 3.0  # one above which the counts are so small that any method may have been used
AS_WIDE = 0.5  # an interval is compared with those that have at least this share of its width
FEWEST_PEERS = 3
MANY_PEERS = 5
MOST_PEERS = 0.75  # the share of them that must be centred
NEARLY_ALL = 0.85
NEAR_BOUND = 0.1  # this close to 0 or 1, a proportion's interval is rightly lopsided


def lopsided_ratios(stated: Stated) -> Iterator[NumberFlag]:
    # Most models' papers resample for an AUC, and take their ratios' intervals from the regression all the same.
    may_be_resampled = _has_resampled_intervals(stated)
    least_offset = LOPSIDED if may_be_resampled else LOPSIDED_RATIO
    ratios: list[Placed] = []
    for claim in stated.claims:
        estimate = claim.estimate
        if claim.measure is not Measure.RATIO or estimate is None or may_quote_others(claim.span):
            continue
        if _is_sound(estimate) and estimate.low.least > 0 and _log_half_width(estimate) < SPARSE_RATIO:
            ratios.append((claim.span, estimate))
    for span, estimate in ratios:
        offset = _log_offset(estimate)
        # An interval that was worked out on the plain scale is no slip.
        if offset <= least_offset or _offset(estimate) <= CENTRED:
            continue
        # Profile intervals are the more lopsided the wider they are, so narrow ones are no evidence.
        least_width = AS_WIDE * _log_half_width(estimate)
        others = {str(other): other for _, other in ratios if str(other) != str(estimate)}
        peers = [_log_offset(other) for other in others.values() if _log_half_width(other) >= least_width]
        stands_alone = len(peers) < FEWEST_PEERS and offset > LOPSIDED and _log_half_width(estimate) < NARROW_RATIO
        is_gross = offset > GROSS and _are_centred([_log_offset(other) for other in others.values()])
        if _are_centred(peers) or is_gross or (stands_alone and not may_be_resampled):
            yield _flag(span, estimate)


def lopsided_among_peers(stated: Stated) -> Iterator[NumberFlag]:
    """The peers of an interval are those of its column, or in sentences those of its measure."""
    if _has_resampled_intervals(stated):
        return
    for grid, claims in stated.grid_claims:
        measures = {(claim.span.index, claim.column): claim.measure for claim in claims}
        alike: dict[tuple[int, Measure | None], list[Placed]] = defaultdict(list)
        for row in grid.rows:
            for column, cell in enumerate(row.cells):
                measure = measures.get((row.span.index, column))
                if measure or says("confidence", f"{grid.headings[column]} {grid.spanning[column]} {grid.caption}"):
                    alike[column, measure] += [(row.span, each) for each in estimates_in(cell) if _is_sound(each)]
        for (_, measure), placed in alike.items():
            yield from _odd_ones(placed, placed, measure)
    for measure in AREAS:
        claims = [claim for claim in stated.claims if claim.measure is measure]
        placed = [(claim.span, claim.estimate) for claim in claims if claim.estimate and _is_sound(claim.estimate)]
        yield from _odd_ones([(span, estimate) for span, estimate in placed if not span.cells], placed, measure)


def _odd_ones(placed: list[Placed], peers: list[Placed], measure: Measure | None) -> Iterator[NumberFlag]:
    for span, estimate in placed:
        is_near_bound = not NEAR_BOUND < estimate.value.as_proportion().value < 1 - NEAR_BOUND
        is_positive = estimate.low.least > 0
        offset = min(_offset(estimate), _log_offset(estimate)) if is_positive else _offset(estimate)
        if all(part.value.is_integer() for part in estimate.parts) and estimate.value.decimals:
            continue  # a median of whole scores, whose limits are scores too
        if offset <= LOPSIDED_AMONG_MANY or (measure in PROPORTIONS and is_near_bound):
            continue
        others = list({str(other): other for _, other in peers if str(other) != str(estimate)}.values())
        if offset <= LOPSIDED and (len(others) < MANY_PEERS or measure in PROPORTIONS):
            continue
        offsets = [_offset(other) for other in others]
        if is_positive and measure not in PROPORTIONS and all(other.low.least > 0 for other in others):
            # A ratio's interval is the more lopsided the wider it is, if it comes from the likelihood.
            widest = max(map(_log_half_width, others), default=0)
            if widest >= AS_WIDE * _log_half_width(estimate) and not _are_centred(offsets, share=1):
                offsets = [_log_offset(other) for other in others]
        if _are_centred(offsets, NEARLY_ALL):
            yield _flag(span, estimate)


def _has_resampled_intervals(stated: Stated) -> bool:
    """The percentiles of a bootstrap need not lie evenly about anything."""
    return any(says("bootstrap", span.text) and says("interval", span.text) for span in stated.sentences)


def _flag(span: Span, estimate: Estimate) -> NumberFlag:
    message = f"{estimate} is far from midway between its limits, on the plain scale and on the log scale."
    return flag_at(span, kind=FlagKind.INTERVAL, material=True, message=message)


def _is_sound(estimate: Estimate) -> bool:
    """Other faults have their own flags."""
    return estimate.low.value <= estimate.value.value <= estimate.high.value


def _are_centred(offsets: list[float], share: float = MOST_PEERS) -> bool:
    return sum(offset <= CENTRED for offset in offsets) >= max(FEWEST_PEERS, share * len(offsets))


def _offset(estimate: Estimate) -> float:
    value, low, high = estimate.parts
    rounding = value.unit + max(low.unit, high.unit) / 2
    return max(abs(value.value - (low.value + high.value) / 2) - rounding, 0) / ((high.most - low.least) / 2)


def _log_half_width(estimate: Estimate) -> float:
    return math.log(estimate.high.most / estimate.low.least) / 2


def _log_offset(estimate: Estimate) -> float:
    value, low, high = estimate.parts
    too_low = math.log(math.sqrt(low.least * high.least) / (value.most + value.unit))
    too_high = math.log(max(value.least - value.unit, low.least) / math.sqrt(low.most * high.most))
    return max(too_low, too_high, 0) / _log_half_width(estimate)
