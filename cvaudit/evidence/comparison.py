"""The primary model set against another."""

from enum import StrEnum
from typing import Annotated

from cvaudit.evidence.base import Count, Estimate, Evidence
from cvaudit.evidence.performance import Curves, Measures, SensitivityResult
from cvaudit.evidence.release_rules import THREE_DECIMALS, Exact, Part, Reworked, Rounded, Shown, Withheld
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.term_tests import Information, JointTest, Untested


class Lead(StrEnum):
    """What the interval of a difference, as it is printed, says of the first of the two."""

    HIGHER = "higher"
    LOWER = "lower"
    UNCLEAR = "unclear"  # the interval includes 0
    UNKNOWN = "unknown"  # there is no interval

    @classmethod
    def of(cls, difference: Estimate) -> "Lead":
        if difference.low is None or difference.high is None:
            return cls.UNKNOWN
        if THREE_DECIMALS.rounded(difference.low) > 0:
            return cls.HIGHER
        return cls.LOWER if THREE_DECIMALS.rounded(difference.high) < 0 else cls.UNCLEAR


class Standing(Measures):
    """One of the two models, on the rows that both can score."""

    curves: Withheld[Curves] = Curves()  # in the corrected set, the ROC curve is the apparent one


class BenefitGain(Evidence):
    """Net benefit at one of the study's thresholds."""

    threshold: Exact[float]
    primary: Withheld[Estimate | None] = None
    comparator: Withheld[Estimate | None] = None
    difference: Annotated[Rounded[Estimate], Reworked("benefit_gain")]
    # The smallest group of rows that the difference rests on: by outcome, those whom each model calls positive or
    # negative, and those on whom the two disagree. Empty groups are passed over.
    smallest_group: Withheld[Count] = None


class Pairing(Evidence):
    """Both models in one set, on the same rows."""

    primary: Part[Standing]
    comparator: Part[Standing]
    net_benefit: Part[tuple[BenefitGain, ...]] = ()
    is_as_used: Shown[bool] = False  # whether gaps are treated as in use here, where other figures impute them
    filled: Withheld[Count] = None  # rows in which the comparator had a gap to fill


class PointsScore(Evidence):
    label: Shown[str]
    is_reversed: Shown[bool]  # whether more points mean a lower risk


class Comparison(SensitivityResult):
    """Its `differences` are the primary model less this one, on the rows of each pairing."""

    points: Part[PointsScore | None] = None
    paired: Part[dict[str, Pairing]] = {}  # by set. It is "apparent" wherever either model's figures are
    # By set that was not compared: the labels of predictors that this model alone needs, and that nobody there has.
    unrecorded: Shown[dict[str, tuple[str, ...]]] = {}
    test: Part[JointTest | None] = None  # of what the primary model adds, where this one is nested in it
    competing_test: Part[JointTest | None] = None  # the same for the hazard of a competing event
    untested: Shown[Untested | None] = None
    information: Annotated[Part[Information | None], Reworked("information")] = None

    @property
    def fair_sets(self) -> list[str]:
        """Those in which neither model is flattered by having been fitted there."""
        return [name for name in self.paired if name != OwnSet.APPARENT]
