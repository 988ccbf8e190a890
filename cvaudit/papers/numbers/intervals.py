"""Holds estimates to their intervals, their p-values and their coefficients."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.claims import Claim
from cvaudit.papers.numbers.estimates import Estimate, PValue, estimates_in, p_in_cell
from cvaudit.papers.numbers.flags import MANY, FlagKind, flag_at, once_if_many
from cvaudit.papers.numbers.grid import Grid, Row
from cvaudit.papers.numbers.printed import Agreement, numbers_in
from cvaudit.papers.numbers.stated import Stated
from cvaudit.papers.numbers.words import PROPORTIONS, Measure, measure_named, mentions_in, says
from cvaudit.papers.paper import Span

Z_95 = 1.96
LARGEST_Z = 3.3  # that of p = 0.001, below which papers seldom print digits
Z_GAP = 0.8  # Wald, score and likelihood-ratio tests of one estimate seldom differ by more
Z_GAP_ACROSS = 0.3  # where interval and p-value lie on opposite sides of significance
MOST_ROWS = 0.7  # must keep to a pattern before the others are held to it


def outside_limits(stated: Stated) -> Iterator[NumberFlag]:
    for span in stated.sentences:
        for estimate in estimates_in(span.text):
            if estimate.is_confidence or (says("quartiles", span.text) and estimate.value.decimals):
                yield from _outside(span, estimate, span.text)
    for grid in stated.grids:
        flags: list[NumberFlag] = []
        for column in grid.columns:
            placed = list(_bounded_in(grid, column))
            outside = [flag for span, estimate in placed for flag in _outside(span, estimate, grid.headings[column])]
            # Where much of a column is outside, its brackets hold something else.
            if len(outside) <= max((1 - MOST_ROWS) * len(placed), 1):
                flags += outside
        yield from once_if_many(flags)


def _bounded_in(grid: Grid, column: int) -> Iterator[tuple[Span, Estimate]]:
    for row in grid.rows:
        if _has_means_with_quartiles(grid, row, column):
            continue
        for estimate in estimates_in(row.cells[column]):
            labels = f"{grid.headings[column]} {row.label}"
            # A count may be followed by the interval of its percentage, and a mean may lie beyond its quartiles.
            is_bounded = says("quartiles", f"{labels} {row.group}") or measure_named(labels) or _has_medians(row)
            is_garbled = row.cells[column][: estimate.value.start].endswith((",", "-"))
            # Its own estimate may stand further left, beyond a p-value or a standardised coefficient.
            left = numbers_in(" | ".join(row.cells[max(column - 1, 0) : column]))
            is_anothers = len(left) == 1 and is_wald(replace(estimate, value=left[0])) and not estimate.is_inside
            if (is_bounded or not estimate.value.is_count) and not (is_garbled or is_anothers):
                yield row.span, estimate


def _has_means_with_quartiles(grid: Grid, row: Row, column: int) -> bool:
    """A few large values carry a mean beyond its quartiles. The caption or the notes may be all that says so."""
    labels = f"{grid.headings[column]} {row.label} {row.group}"
    words = labels if says("summary", labels) else f"{grid.caption} {grid.notes}"
    return says("mean", words) and says("quartiles", words) and not says("median", words)


def _has_medians(row: Row) -> bool:
    """Whether the values lie between their limits in half of its cells or more, whatever its label says."""
    estimates = [each for cell in row.cells for each in estimates_in(cell)]
    inside = [each for each in estimates if each.low.value <= each.value.value <= each.high.value]
    return 2 * len(inside) >= len(estimates) == sum("(" in cell or "[" in cell for cell in row.cells)


def _outside(span: Span, estimate: Estimate, words: str) -> Iterator[NumberFlag]:
    value, low, high = estimate.parts
    if not estimate.is_written_alike:
        return
    if estimate.is_inside:
        if low.least > high.most and low.value > 0:
            # No number need be wrong: some authors give the larger limit first.
            message = f"The limits of {estimate} are the wrong way round."
            yield flag_at(span, kind=FlagKind.INTERVAL, material=False, message=message)
        return
    message = f"{value} lies outside its own limits, {low} to {high}."
    # Some PDFs draw a minus sign as a line, which is not read.
    is_positive = any(mention.measure in {Measure.RATIO, *PROPORTIONS} for mention in mentions_in(words))
    if _may_lack_signs(estimate) and not is_positive:
        yield flag_at(span, kind=FlagKind.INTERVAL, material=False, message=f"{message} Is a minus sign missing?")
    elif _has_limits_of_its_ratio(estimate) and not is_positive:
        yield flag_at(span, kind=FlagKind.INTERVAL, material=False, message=f"{message} Are they those of its ratio?")
    else:
        yield flag_at(span, kind=FlagKind.INTERVAL, material=True, message=message)


def _has_limits_of_its_ratio(estimate: Estimate) -> bool:
    """Whether it is a coefficient, midway between the logarithms of the limits."""
    value, low, high = estimate.parts
    if not 0 < low.least < high.least:
        return False
    least = math.log(low.least * high.least) / 2
    most = math.log(low.most * high.most) / 2
    return least <= value.most + value.unit and value.least - value.unit <= most


def _may_lack_signs(estimate: Estimate) -> bool:
    """Whether it has no minus, and would lie midway between its limits if the lower had one, or both."""
    value, low, high = estimate.parts
    if min(value.value, low.value, high.value) < 0:
        return False
    middles = (abs(high.value - low.value) / 2, (high.value + low.value) / 2)
    return any(value.against(middle) is not Agreement.NONE for middle in middles)


def is_wald(estimate: Estimate) -> bool:
    return estimate.value.against((estimate.low.value + estimate.high.value) / 2) is not Agreement.NONE


def ratios(stated: Stated) -> Iterator[NumberFlag]:
    is_at_95 = not any(says("other_level", span.text) for span in stated.paper.spans)
    for claims in stated.sentence_claims:
        for claim in filter(_is_ratio, claims):
            if is_at_95 and claim.estimate and not says("adjusted_p", claim.span.text):
                yield from _against_p(claim.span, claim.estimate)
    for grid, claims in stated.grid_claims:
        of_ratios = list(filter(_is_ratio, claims))
        yield from _against_coefficients(of_ratios, claims)
        flags: list[NumberFlag] = []
        columns = sorted({claim.column for claim in of_ratios if claim.column})
        for claim in of_ratios:
            if is_at_95 and claim.estimate and claim.column:
                flags += _against_p(claim.span, replace(claim.estimate, p=p_of_cell(claim, columns, grid)))
        # Where most rows fail, the fault is the column's.
        yield from once_if_many(flags, most=max(MANY, int(MOST_ROWS * len(of_ratios))))


def _is_ratio(claim: Claim) -> bool:
    estimate = claim.estimate
    if claim.measure is not Measure.RATIO or estimate is None:
        return False
    return estimate.is_inside and 0 < estimate.low.least < estimate.high.most


def p_of_cell(claim: Claim, columns: list[int], grid: Grid) -> PValue | None:
    """The p-value of a ratio in a table. `columns` are those that hold ratios."""
    if claim.estimate and claim.estimate.p:
        return claim.estimate.p
    if claim.column is None:
        return None
    return _p_in_own_cell(claim, grid) or _p_beside(claim.span, claim.column, columns, grid)


def _p_in_own_cell(claim: Claim, grid: Grid) -> PValue | None:
    """A column of p-values that stands close to its estimates is read as one with theirs."""
    if claim.column not in grid.p_columns or says("adjusted_p", grid.headings[claim.column]):
        return None
    cell = claim.span.cells[claim.column]
    return p_in_cell(cell.partition(") ")[2])


def _p_beside(span: Span, own_column: int, columns: list[int], grid: Grid) -> PValue | None:
    """From the p column that belongs to an estimate: the next on the right, unless the table puts them on the left."""
    p_columns = [column for column in grid.p_columns if not says("adjusted_p", grid.headings[column])]
    place = columns.index(own_column)
    end = columns[place + 1] if place + 1 < len(columns) else len(grid.columns)
    following = [column for column in p_columns if own_column < column < end]
    if len(p_columns) == len(columns):
        column = p_columns[place]
    elif len(following) == 1 and len(p_columns) > 1 and p_columns[-1] > columns[-1]:
        column = following[0]
    else:
        return None
    position = next(at for at, row in enumerate(grid.rows) if row.span is span)
    # One that follows two estimates may test the difference between them.
    if len(estimates_in(" | ".join(grid.rows[position].cells[own_column:column]))) > 1:
        return None
    # So may one that has another p-value between it and the estimate.
    between = [p_in_cell(cell) for cell in grid.rows[position].cells[column + 1 : own_column]]
    if any(p and p.least < 1 for p in between):
        return None
    # A p-value that is printed once for several levels tests them all.
    below = grid.rows[position + 1 : position + 2]
    if any("(" in row.cells[own_column] and not row.cells[column] for row in below):
        return None
    return p_in_cell(grid.rows[position].cells[column])


def _against_p(span: Span, estimate: Estimate) -> Iterator[NumberFlag]:
    if estimate.p is None or not estimate.p.most > 0 or estimate.p.least > 1:
        return
    if estimate.p.text == "= 1":
        return  # it may be the last digit of "<0.001", on a line of its own
    least, most = _z_of_interval(estimate)
    if contradicts(estimate.p, least, most):
        implied = described_p(least, most)
        message = f"The interval of {estimate} implies a p-value of {implied}, but p {estimate.p.text} is given."
        yield flag_at(span, kind=FlagKind.P_VALUE, material=True, message=message)


def contradicts(p: PValue, least: float, most: float) -> bool:
    """Whether a p-value is too far from a z score that lies between these two."""
    gap = max(least - z_of(p.least), z_of(p.most) - most)
    return gap > (Z_GAP_ACROSS if is_across(p, least, most) else Z_GAP)


def is_across(p: PValue, least: float, most: float) -> bool:
    """Whether one is significant and the other is not."""
    return least > Z_95 > z_of(p.least) or most < Z_95 < z_of(p.most)


def described_p(least: float, most: float) -> str:
    """The p-value of a z score that lies between these two."""
    return "0.001 or less" if least >= LARGEST_Z else f"about {2 * NormalDist().cdf(-(least + most) / 2):.2g}"


def z_of(p: float) -> float:
    return LARGEST_Z if p <= 0 else min(-NormalDist().inv_cdf(min(p, 1) / 2), LARGEST_Z)


def _z_of_interval(estimate: Estimate) -> tuple[float, float]:
    """The least and the most that rounding allows."""
    scores = []
    for low in (estimate.low.least, estimate.low.most):
        for high in (estimate.high.least, estimate.high.most):
            width = math.log(high / low)
            scores.append(Z_95 * math.log(high * low) / width if width > 0 else math.copysign(math.inf, high - 1))
    sizes = [min(abs(score), LARGEST_Z) for score in scores]
    crosses_zero = min(scores) < 0 < max(scores)
    return (0 if crosses_zero else min(sizes)), max(sizes)


def _against_coefficients(ratios: list[Claim], claims: list[Claim]) -> Iterator[NumberFlag]:
    pairs = []
    for ratio in ratios:
        in_row = [each for each in claims if each.span is ratio.span and each.measure is Measure.COEFFICIENT]
        if (
            len(in_row) == 1
            and sum(each.span is ratio.span for each in ratios) == 1
            and abs(in_row[0].value.value) < 20
        ):
            pairs.append((in_row[0].value, ratio))
    wrong = []
    for coefficient, ratio in pairs:
        least = math.exp(coefficient.least - coefficient.unit)
        most = math.exp(coefficient.most + coefficient.unit)
        if ratio.value.most + ratio.value.unit < least or ratio.value.least - ratio.value.unit > most:
            wrong.append((coefficient, ratio))
    if len(pairs) - len(wrong) < MOST_ROWS * len(pairs):
        return  # the coefficients are on another scale, or shrunken
    for coefficient, ratio in wrong:
        implied = ratio.value.like(math.exp(coefficient.value))
        message = f"A coefficient of {coefficient} gives a ratio of {implied}, not {ratio.value}."
        yield flag_at(ratio.span, kind=FlagKind.INTERVAL, material=True, message=message)
