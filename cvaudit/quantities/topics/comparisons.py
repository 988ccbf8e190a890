"""The primary model against each comparator."""

from collections.abc import Iterator

from cvaudit.evidence.base import remainder
from cvaudit.evidence.comparison import BenefitGain, Comparison, Pairing
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.term_tests import Information
from cvaudit.quantities.place import ROOT, Place, main_cohort
from cvaudit.quantities.precision import PERCENT, THRESHOLD
from cvaudit.quantities.quantity import Quantity
from cvaudit.quantities.topics.model import equation
from cvaudit.quantities.topics.performance import in_set, measures_in, scored
from cvaudit.quantities.topics.term_tests import joint_test
from cvaudit.quantities.topics.validation import other_analysis

PRIMARY = "The primary model, on shared rows"
COMPARATOR = "The comparator, on shared rows"


def comparisons(results: Results) -> Iterator[Quantity]:
    for title, comparison in results.comparisons.items():
        at = ROOT.under("comparisons", title, cohort=main_cohort(results), analysis=title)
        yield from other_analysis(at, comparison, results, "{} of the primary model less the comparator's")
        for name, pairing in comparison.paired.items():
            yield from _pairing(in_set(at.under("paired"), name, results), name, pairing, results)
        yield from _tests(at, comparison)
        if comparison.model and comparison.model.saved:
            yield from equation(at.under("model", "saved"), comparison.model.saved)


def _pairing(at: Place, name: str, pairing: Pairing, results: Results) -> Iterator[Quantity]:
    measures = measures_in(results)
    yield from scored(at.under("primary", group=PRIMARY), pairing.primary, measures)
    yield from scored(at.under("comparator", group=COMPARATOR), pairing.comparator, measures)
    whole = results.performance.get(name) or results.performance[OwnSet.EVALUATION]
    yield at.count("unpaired", "Participants left out of the comparison", remainder(whole.n, pairing.primary.n))
    if pairing.filled:
        yield at.count("filled", "Participants in whom the comparator had a gap to fill", pairing.filled)
    for index, gain in enumerate(pairing.net_benefit):
        yield from _gain(at.under("net_benefit", index), gain)


def _gain(at: Place, gain: BenefitGain) -> Iterator[Quantity]:
    threshold = at.number("threshold", "Threshold", gain.threshold, THRESHOLD)
    yield threshold
    label = f"Net benefit at a threshold of {threshold.text}"
    if gain.primary and gain.comparator:
        yield at.estimate("primary", f"{label}, primary model", gain.primary)
        yield at.estimate("comparator", f"{label}, comparator", gain.comparator)
    yield at.estimate("difference", f"{label}, primary model less comparator", gain.difference)


def _tests(at: Place, comparison: Comparison) -> Iterator[Quantity]:
    label = "Test of what the primary model adds"
    yield from joint_test(at.under("test"), label, comparison.test)
    yield from joint_test(at.under("competing_test"), f"{label} for the competing event", comparison.competing_test)
    if comparison.information:
        yield from _information(at.under("information"), comparison.information)


def _information(at: Place, information: Information) -> Iterator[Quantity]:
    yield at.number("r_squared", "Nagelkerke's R² of the primary model", information.r_squared)
    yield at.number("comparator_r_squared", "Nagelkerke's R² of the comparator", information.comparator_r_squared)
    yield at.number("new_share", "Share of new information", information.new_share, PERCENT)
