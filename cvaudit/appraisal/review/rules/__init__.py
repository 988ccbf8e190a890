"""The reviewer checks, by their codes in checklists/review.yaml, which holds their limits and sentences.

A check yields once for every instance that it sees.
"""

from collections.abc import Callable, Iterator

from cvaudit.appraisal.review.rules import (
    censoring,
    governance,
    missing_data,
    performance,
    predictors,
    proportional_hazards,
    sample_size,
    subgroups,
    transport,
    validation,
)
from cvaudit.appraisal.rule_message import Limits, RuleMessage
from cvaudit.evidence.model import Model
from cvaudit.evidence.results import Results

RULES: dict[str, Callable[[Results, Model, Limits], Iterator[RuleMessage]]] = {
    "censoring-ignored": censoring.censoring_ignored,
    "sample-too-small": sample_size.sample_too_small,
    "few-validation-events": sample_size.few_validation_events,
    "validation-too-small": sample_size.validation_too_small,
    "unexpected-direction": predictors.unexpected_direction,
    "outcome-leak": predictors.outcome_leak,
    "hazards-not-proportional": proportional_hazards.hazards_not_proportional,
    "relies-on-missingness": missing_data.relies_on_missingness,
    "much-single-imputation": missing_data.much_single_imputation,
    "absent-in-validation": missing_data.absent_in_validation,
    "fill-miscalibrates": missing_data.fill_miscalibrates,
    "no-better-than-null": performance.no_better_than_null,
    "class-weights-miscalibrate": performance.class_weights_miscalibrate,
    "other-outcome": transport.other_outcome,
    "other-scale": transport.other_scale,
    "fitted-to-cohort": transport.fitted_to_cohort,
    "miscalibrated": performance.miscalibrated,
    "sites-differ": performance.sites_differ,
    "no-net-benefit": performance.no_net_benefit,
    "subgroup-one-class": subgroups.subgroup_one_class,
    "subgroups-differ": subgroups.subgroups_differ,
    "fairness-not-assessed": subgroups.fairness_not_assessed,
    "failed-replicates": validation.failed_replicates,
    "no-internal-validation": validation.no_internal_validation,
    "no-external-validation": validation.no_external_validation,
    "repeated-looks": governance.repeated_looks,
    "waived-finding": governance.waived_finding,
}
