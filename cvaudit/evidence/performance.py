"""How well a model predicts."""

from enum import StrEnum
from operator import not_
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import ConfigDict, Field

from cvaudit.evidence.base import Count, Curve, Estimate, Evidence, Histogram, fewer, remainder
from cvaudit.evidence.contrasts import Contrasts
from cvaudit.evidence.model import Model
from cvaudit.evidence.release_rules import Exact, Part, Reworked, Rounded, Shown, Withheld
from cvaudit.evidence.stated import StatedNumber


class Group(Evidence):
    """Some rows that a model scored."""

    n: Count
    events: Count

    @property
    def non_events(self) -> Count:
        return remainder(self.n, self.events)

    @property
    def rarer_class(self) -> Count:
        """The rows with the outcome, or those without it if they are fewer."""
        return fewer(self.events, self.non_events)


class Measures(Group):
    """Beside its counts it has an estimate under each measure's key, as in `scores.auc`.

    The keys are not listed here, so a run opens whichever measures its release knew.
    """

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[Rounded[Estimate], Reworked("measures")]] = Field(init=False)

    # In a pack, the measures that have fewer decimals than usual because the group's counts are hidden.
    decimals: Annotated[Exact[dict[str, int]], Reworked("measures")] = Field(default={}, exclude_if=not_)

    @property
    def estimates(self) -> dict[str, Estimate]:
        """By the measure's key."""
        return self.__pydantic_extra__

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> Estimate: ...


class Threshold(Evidence):
    """In the corrected set the counts are the apparent ones; only the estimates are corrected.

    The counts are of rows. A censored row is among those without the outcome, and the estimates allow for that.
    """

    threshold: Exact[float]
    tp: Count
    fp: Count
    fn: Count
    tn: Count
    sensitivity: Rounded[Estimate]
    specificity: Rounded[Estimate]
    ppv: Rounded[Estimate]
    npv: Rounded[Estimate]
    accuracy: Rounded[Estimate]
    balanced_accuracy: Rounded[Estimate]
    net_benefit: Rounded[Estimate]
    treat_all: Rounded[float | None]


class RiskGroup(Group):
    predicted: Rounded[float]  # mean risk
    observed: Rounded[Estimate]


class Curves(Evidence):
    """The corrected set has only `calibration`, `net_benefit` and `treat_all`."""

    roc: Rounded[Curve | None] = None  # 1 − specificity against sensitivity
    precision_recall: Rounded[Curve | None] = None  # sensitivity against PPV
    calibration: Rounded[Curve | None] = None  # predicted against observed, smoothed, with a band
    risk_groups: Part[tuple[RiskGroup, ...]] = ()
    risks: Withheld[dict[str, Histogram]] = {}  # the outcome's stratum → spread of predicted risks
    net_benefit: Rounded[Curve | None] = None
    treat_all: Rounded[Curve | None] = None
    auc_over_time: Rounded[Curve | None] = None  # at round times up to the horizon, with 95% limits


class GapHandling(StrEnum):
    """How the gaps in one set's rows were dealt with when its performance was measured."""

    NONE = "none"  # the rows that were scored had no gap
    SINGLE = "single"  # each took one value: a median or a commonest level
    PREDICTED = "predicted"  # as in use: the risk was averaged over draws from the model's own fill model
    IMPUTED = "imputed"  # multiple imputation in this set, pooled by Rubin's rules


class GroupDifference(Evidence):
    """A test of whether sites, or subgroups, are calibrated alike."""

    p: Rounded[float]
    spread: Rounded[float]  # the standard deviation of their shifts in the linear predictor, beyond chance
    most_above: Shown[str]  # the group whose events lie furthest above what the groups' common calibration expects
    most_below: Shown[str]


class Performance(Measures):
    gaps: Shown[GapHandling | None] = None  # None in results of version 1, which filled every gap with one value
    # Where the gaps were imputed, the same measures with each gap treated as it would be in use.
    as_used: Part[Measures | None] = None
    # Where follow-up is censored it is not events ÷ n, but Kaplan and Meier's or Aalen and Johansen's estimate.
    observed_risk: Annotated[Rounded[float | None], Reworked("performance")] = None
    # The Brier score of predicting this set's event rate for everyone.
    null_brier: Annotated[Rounded[float | None], Reworked("performance")] = None
    clipped: Count = 0  # risks of 0 or 1, moved inwards for the linear predictor alone
    unscored: dict[str, Count] = {}  # reason → rows that the model could not score, which `n` leaves out
    thresholds: Annotated[Part[tuple[Threshold, ...]], Reworked("performance")] = ()
    subgroups: Part[dict[str, dict[str, Measures]]] = {}
    subgroup_differences: Withheld[dict[str, GroupDifference]] = {}  # by column
    subgroup_contrasts: Annotated[Part[dict[str, Contrasts]], Reworked("subgroup_contrasts")] = {}  # by column
    curves: Annotated[Part[Curves], Reworked("performance")] = Curves()


class Instability(Evidence):
    """How far the replicates' models move a patient's risk from the final model's."""

    mean_absolute_difference: Rounded[float]
    band: Rounded[Curve]  # final risk against the replicates' median, 2.5% and 97.5% risks


class Bootstrap(Evidence):
    tried: Exact[int]
    used: Annotated[Exact[int | None], Reworked("replicates")]  # None only where a pack hides it
    failed: Annotated[Exact[int | None], Reworked("replicates")]
    failures: Annotated[Exact[dict[str, int]], Reworked("replicates")] = {}  # reason → replicates
    unit: Shown[Literal["row", "patient"]] = "row"
    optimism: Withheld[dict[str, float | None]] = {}  # measure → mean
    interval_method: Shown[str]  # one sentence for the methods section
    instability: Part[Instability | None] = None


class PooledMeasure(Evidence):
    mean: Rounded[Estimate]
    prediction_low: Rounded[float | None] = None  # 95% range expected at a new site
    prediction_high: Rounded[float | None] = None
    tau: Withheld[float | None] = None
    i_squared: Rounded[float | None] = None
    sites: Exact[int]


class Clusters(Evidence):
    """Leave-one-site-out validation."""

    label: Shown[str]
    sites: Part[dict[str, Measures]]
    pooled: Annotated[Part[dict[str, PooledMeasure]], Reworked("pooled")]  # by the measure's key
    method: Shown[str]  # one sentence for the methods section
    difference: Withheld[GroupDifference | None] = None


class SensitivityResult(Evidence):
    changes: Shown[str]  # how it differs from the primary analysis, in words
    stated: Part[tuple[StatedNumber, ...]] = ()  # the study's settings that `changes` gives
    failure: Annotated[Shown[str | None], Reworked("sensitivity")] = None
    model: Annotated[Part[Model | None], Reworked("sensitivity")] = None
    performance: Part[dict[str, Performance]] = {}
    bootstrap: Part[Bootstrap | None] = None
    # Set → measure → this analysis less the primary one, on the same patients.
    differences: Annotated[Rounded[dict[str, dict[str, Estimate]]], Reworked("sensitivity")] = {}
    # By cohort in which it could score no row: the labels of any of its predictors that nobody there has.
    unscored_cohorts: Shown[dict[str, tuple[str, ...]]] = {}
