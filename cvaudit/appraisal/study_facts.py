"""What several rules and conditions need to work out from a study's results."""

from cvaudit.evidence.description import CohortSummary, Exclusion, SampleSize
from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.model import Model
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet


def fitted_models(results: Results) -> list[Model]:
    """The primary model, and that of each sensitivity analysis which could be fitted."""
    models = [results.model]
    models += [analysis.model for analysis in results.sensitivity.values()]
    return [model for model in models if model]


def validation_sets(results: Results) -> list[str]:
    """The sets of people who had no part in making the model."""
    return [name for name in results.performance if name not in (OwnSet.APPARENT, OwnSet.CORRECTED)]


def is_split(name: str, results: Results) -> bool:
    """Whether a set was held out of the data that the model was developed on, which is internal validation."""
    return results.develops and name in results.cohorts and results.cohorts[name].kind == "split"


def split_sets(results: Results) -> list[str]:
    return [name for name in results.cohorts if is_split(name, results)]


def external_sets(results: Results) -> list[str]:
    """The validation sets from another time or place."""
    return [name for name in validation_sets(results) if not is_split(name, results)]


def rarer_class(size: SampleSize) -> int:
    """The people who had the event, or those who did not if they are fewer."""
    return size.rarer_class or 0


def known_without_outcome(results: Results, name: str) -> int | None:
    """The rows of a validation set that were not censored, and had no outcome. None for an outcome that has no time."""
    followed = results.cohort_follow_up.get(name if name in results.cohorts else OwnSet.DEVELOPMENT)
    if followed is None:
        return None
    return (followed.competing or 0) + (followed.event_free or 0)


def ineligible_for_gaps(results: Results, cohort: CohortSummary) -> list[Exclusion]:
    """The steps at which a condition of eligibility left rows out because they lacked a predictor."""
    steps = cohort.exclusions
    if results.flow and not cohort.own_extract:
        steps = results.flow.exclusions
    predictors = {use.name for use in results.model.predictors} if results.model else set()
    return [step for step in steps if predictors.intersection(step.gaps_in)]


def flagged_predictors(results: Results, code: FindingCode) -> list[str]:
    """The labels of the model's predictors for which the gate made this finding."""
    if results.model is None:
        return []
    flagged = {finding.column for finding in results.gate.findings if finding.code == code}
    return [predictor.label for predictor in results.model.predictors if predictor.name in flagged]


def unassessed_groups(results: Results) -> list[str]:
    """The labels of sociodemographic predictors by which performance is not reported."""
    if results.model is None or results.design is None:
        return []
    sociodemographic = [predictor for predictor in results.model.predictors if predictor.sociodemographic]
    return [predictor.label for predictor in sociodemographic if predictor.name not in results.design.subgroups]
