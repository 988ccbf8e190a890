"""Holds sensitivity, specificity, predictive values and their kin to each other and to the counts."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

from cvaudit.evidence.manuscript import NumberFlag
from cvaudit.papers.numbers.claims import Claim
from cvaudit.papers.numbers.flags import FlagKind, flag_at, once_if_many
from cvaudit.papers.numbers.grid import Grid
from cvaudit.papers.numbers.printed import Agreement, Number, numbers_in
from cvaudit.papers.numbers.stated import Stated
from cvaudit.papers.numbers.words import CELL_COUNTS, PROPORTIONS, Measure, measure_named, mentions_in, name_of, says
from cvaudit.papers.paper import Span

Record = dict[Measure, Claim]  # the measures of one model at one threshold

MATERIAL_GAP = 0.02  # between a printed rate and the nearest that the others allow
MATERIAL_RATIO = 0.1  # the same for a likelihood ratio, as a share of it
GAPS_TO_COUNTS = 2  # so many such gaps from a stated event rate, since some patients may have been left out
_LIKELIHOOD_RATIOS = (Measure.LR_POSITIVE, Measure.LR_NEGATIVE)
_NEED_PREVALENCE = (Measure.PPV, Measure.NPV, Measure.ACCURACY, Measure.F1, Measure.PREVALENCE)
_PREVALENCES = [1 / (1 + 1.05**-step) for step in range(-190, 120)]  # from 0.01% to 99.7%, finest at the ends
_TINY = 1e-9


class Fault(NamedTuple):
    measure: Measure
    message: str
    material: bool = True


def records_of(grid: Grid, claims: list[Claim]) -> list[Record]:
    """Measures go along a row or down a column. A measure that comes again starts the next record."""
    lines: dict[tuple[int | None, str], list[Claim]] = defaultdict(list)
    for claim in claims:
        column = claim.column or 0
        if measure_named(grid.headings[column]):
            lines[claim.span.index, "row"].append(claim)
        else:
            lines[column, "column"].append(claim)
    records: list[Record] = []
    for line in lines.values():
        if len(line) > 2 and line[0].measure is line[1].measure:
            records += _paired_by_order(line)
            continue
        records.append({})
        for claim in line:
            if claim.measure in records[-1]:
                records.append({})
            records[-1][claim.measure] = claim
    return records


def _paired_by_order(line: list[Claim]) -> list[Record]:
    """Each measure has several columns, such as one for each cohort."""
    by_measure: dict[Measure, list[Claim]] = defaultdict(list)
    for claim in line:
        by_measure[claim.measure].append(claim)
    if len({len(claims) for claims in by_measure.values()}) > 1:
        return []
    return [dict(zip(by_measure, claims, strict=True)) for claims in zip(*by_measure.values(), strict=True)]


def rates(stated: Stated) -> Iterator[NumberFlag]:
    prevalences = _stated_prevalences(stated)
    for grid, claims in stated.grid_claims:
        flags: list[NumberFlag] = []
        for record in records_of(grid, claims):
            flags += _judged(record, prevalences)
        yield from once_if_many(sorted(flags, key=lambda flag: not flag.material), most=1)
    for claims in stated.sentence_claims:
        record = {claim.measure: claim for claim in claims}
        if len(record) == len(claims):
            yield from _judged(record | _cells_counted(claims[0].span), prevalences)


def _cells_counted(span: Span) -> Record:
    """As in "34 true positives", where the count stands before its name."""
    ending = {each.end + 1: each for each in numbers_in(span.text) if each.is_count}
    named = [mention for mention in mentions_in(span.text) if mention.measure in CELL_COUNTS]
    if len(named) != len(CELL_COUNTS) or not all(mention.start in ending for mention in named):
        return {}
    return {each.measure: Claim(span, each.measure, ending[each.start], None, "") for each in named}


def _judged(record: Record, prevalences: list[float]) -> Iterator[NumberFlag]:
    labels = " ".join(f"{claim.setting} {claim.clause}" for claim in record.values())
    if says("averaged", labels):
        return
    values = {measure: claim.value for measure, claim in record.items()}
    for measure in values.keys() & PROPORTIONS:
        values[measure] = values[measure].as_proportion()
    if all(cell in values and values[cell].is_count for cell in CELL_COUNTS):
        faults = _against_counts(values)
    else:
        faults = _against_each_other(values, prevalences)
    if faults:
        spans = [record[faults[0].measure].span, *(claim.span for claim in record.values())]
        message = " ".join(fault.message for fault in faults)
        yield flag_at(*spans, kind=FlagKind.RATES, material=any(fault.material for fault in faults), message=message)


def _stated_prevalences(stated: Stated) -> list[float]:
    """Whatever might be a cohort's share of events: a group's part of a table, or a rate that the paper gives."""
    shares = []
    for grid in stated.grids:
        for one, other in permutations(grid.sizes.values(), 2):
            shares += [one / (one + other), min(one / other, 1)]
    if not shares:
        return []
    for span in stated.paper.spans:
        if says("rate", span.text):
            numbers = [each for each in numbers_in(span.text) if each.is_percent or (span.cells and each.decimals)]
            shares += [each.value / 100 for each in numbers if 0 < each.value < 100]
    is_balanced = any(says("balanced", span.text) for span in stated.sentences)
    return [*shares, 0.5] if is_balanced else shares


def _implied(sensitivity: float, specificity: float, prevalence: float) -> dict[Measure, float]:
    tp = sensitivity * prevalence
    fn = prevalence - tp
    tn = specificity * (1 - prevalence)
    fp = 1 - prevalence - tn
    return {
        Measure.SENSITIVITY: sensitivity,
        Measure.SPECIFICITY: specificity,
        Measure.PREVALENCE: prevalence,
        Measure.PPV: tp / max(tp + fp, _TINY),
        Measure.NPV: tn / max(tn + fn, _TINY),
        Measure.ACCURACY: tp + tn,
        Measure.F1: 2 * tp / max(2 * tp + fp + fn, _TINY),
        Measure.YOUDEN: sensitivity + specificity - 1,
        Measure.BALANCED_ACCURACY: (sensitivity + specificity) / 2,
        Measure.LR_POSITIVE: sensitivity / max(1 - specificity, _TINY),
        Measure.LR_NEGATIVE: (1 - sensitivity) / max(specificity, _TINY),
    }


def _against_counts(values: dict[Measure, Number]) -> list[Fault]:
    tp, fp, fn, tn = (values[cell].value for cell in CELL_COUNTS)
    if not tp + fn or not tn + fp:
        return []
    faults = []
    for measure, true in _implied(tp / (tp + fn), tn / (tn + fp), (tp + fn) / (tp + fp + fn + tn)).items():
        printed = values.get(measure)
        if printed is None or printed.against(true) is not Agreement.NONE:
            continue
        if measure not in _LIKELIHOOD_RATIOS or _gap(measure, printed, [true]) > 1:
            faults.append(Fault(measure, f"The four counts give a {name_of(measure)} of {true:.3f}, not {printed}."))
    return faults


def _against_each_other(values: dict[Measure, Number], prevalences: list[float]) -> list[Fault]:
    sensitivity = values.get(Measure.SENSITIVITY)
    specificity = values.get(Measure.SPECIFICITY)
    if sensitivity is None or not 0 < sensitivity.value <= 1:
        return []
    faults = _against_f1(values, sensitivity)
    if specificity is None or not 0 < specificity.value <= 1:
        return faults
    given = f"a sensitivity of {sensitivity} and a specificity of {specificity}"
    corners = list(product(_ends(sensitivity), _ends(specificity)))

    def gaps_at(prevalence: float, measures: list[Measure]) -> list[float]:
        implied = [_implied(*corner, prevalence) for corner in corners]
        return [_gap(measure, values[measure], [each[measure] for each in implied]) for measure in measures]

    for measure in (Measure.YOUDEN, Measure.BALANCED_ACCURACY, *_LIKELIHOOD_RATIOS):
        if measure in values and gaps_at(0.5, [measure])[0] > 1:
            true = _implied(sensitivity.value, specificity.value, 0.5)[measure]
            faults.append(Fault(measure, f"With {given}, the {name_of(measure)} is {true:.2f}, not {values[measure]}."))
    others = [measure for measure in _NEED_PREVALENCE if measure in values]
    if not others:
        return faults
    listed = ", ".join(f"{name_of(measure)} {values[measure]}" for measure in others)

    def is_impossible(measures: list[Measure]) -> bool:
        return all(max(gaps_at(prevalence, measures), default=0) > 1 for prevalence in _PREVALENCES)

    if is_impossible(others):
        # A "prevalence" beside a cut-off may be that of a positive result.
        is_material = is_impossible([measure for measure in others if measure is not Measure.PREVALENCE])
        faults.append(Fault(others[0], f"No set of patients has {given} together with {listed}.", is_material))
    elif prevalences and all(max(gaps_at(prevalence, others)) > GAPS_TO_COUNTS for prevalence in prevalences):
        # The rates may be of an outcome whose frequency the paper never gives.
        message = f"With {given}, none of the paper's event rates gives {listed}."
        faults.append(Fault(others[0], message, material=False))
    return faults


def _against_f1(values: dict[Measure, Number], sensitivity: Number) -> list[Fault]:
    ppv = values.get(Measure.PPV)
    f1 = values.get(Measure.F1)
    if ppv is None or f1 is None or ppv.value <= 0:
        return []
    possible = [2 * one * other / (one + other) for one, other in product(_ends(sensitivity), _ends(ppv))]
    if _gap(Measure.F1, f1, possible) <= 1:
        return []
    message = f"A sensitivity of {sensitivity} and a PPV of {ppv} give an F1 score of {possible[0]:.2f}, not {f1}."
    return [Fault(Measure.F1, message)]


def _ends(rate: Number) -> tuple[float, float]:
    return max(rate.least, _TINY), min(rate.most, 1)


def _gap(measure: Measure, printed: Number, possible: list[float]) -> float:
    """How far the printed value is from the possible ones. More than 1 is material."""
    gap = max(min(possible) - printed.most, printed.least - max(possible), 0)
    if measure in _LIKELIHOOD_RATIOS:
        return gap / (MATERIAL_RATIO * max(printed.value, printed.unit))
    return gap / MATERIAL_GAP
