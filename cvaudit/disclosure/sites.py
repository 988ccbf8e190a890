"""Reworks the means over sites, which with the other sites' estimates could give back a hidden site's."""

import numpy as np
from scipy.special import ndtri

from cvaudit.disclosure.context import HIDDEN_ESTIMATE, Context, Fields
from cvaudit.disclosure.performance import measures
from cvaudit.evidence.performance import Clusters, PooledMeasure
from cvaudit.evidence.release_rules import Statistic
from cvaudit.measures.measure import CountedMeasure, Scale
from cvaudit.validation.meta_analysis import pool

_FEWEST_SITES_TO_BLEND_IN = 10  # among so many, one site's estimate is lost in the rounding of the mean
_ERRORS_IN_AN_INTERVAL = 2 * ndtri(0.975)


def pooled(clusters: Clusters, context: Context) -> Fields:
    shown = {}
    for key, summary in clusters.pooled.items():
        measure = context.outcome.measures.counted.get(key)
        if measure is None or measure.pooled_on is None:
            continue
        if context.results.withheld.measures:
            shown[key] = PooledMeasure(mean=HIDDEN_ESTIMATE, sites=summary.sites)
        elif summary.sites >= _FEWEST_SITES_TO_BLEND_IN or not _pools_a_hidden_site(clusters, key, context):
            shown[key] = summary
        else:
            shown[key] = _of_sites_shown(clusters, measure, measure.pooled_on, context)
    return {"pooled": shown}


def _pools_a_hidden_site(clusters: Clusters, key: str, context: Context) -> bool:
    for site, scores in clusters.sites.items():
        estimate = scores.estimates.get(key)
        if estimate and estimate.estimate is not None and context.under("sites", site).hides_performance:
            return True
    return False


def _of_sites_shown(clusters: Clusters, measure: CountedMeasure, scale: Scale, context: Context) -> PooledMeasure:
    """From their printed estimates and intervals alone, so that it tells nothing new."""
    values = []
    errors = []
    for site, scores in clusters.sites.items():
        safe = measures(scores, context.under("sites", site))
        estimate = safe.get(measure.key, HIDDEN_ESTIMATE).mapped(Statistic(measure.decimals).rounded)
        if estimate.low is None or measure.key in safe["decimals"]:
            continue
        low, high = scale.forward(np.array([estimate.low, estimate.high]))
        error = (high - low) / _ERRORS_IN_AN_INTERVAL / scale.slope(np.array(estimate.estimate))
        if 0 < error < np.inf:
            values.append(estimate.estimate)
            errors.append(error)
    if len(values) < 2:
        return PooledMeasure(mean=HIDDEN_ESTIMATE, sites=clusters.pooled[measure.key].sites)
    return pool(np.array(values), np.array(errors), scale)
