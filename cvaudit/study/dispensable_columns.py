"""The declared columns that a validation cohort's own extract may lack, since the study has no use for them there."""

from collections.abc import Iterable, Iterator

from cvaudit.evidence.description import SamePerson
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.study.study import Study


def dispensable_columns(study: Study, cohort: str, saved_models: Iterable[SavedModel]) -> set[str]:
    """Held-out cohorts, validation by site and the clinical course use the main extract alone."""
    if SamePerson.VALUES in study.plan.validation.cohorts[cohort].same_person:
        return set()  # with fewer columns to compare, strangers could be taken for one person
    schema = study.schema
    used = filter(None, map(schema.find, _used_in_every_cohort(study, saved_models)))
    return set(schema.of_extract.columns) - set(schema.with_sources(used))


def _used_in_every_cohort(study: Study, saved_models: Iterable[SavedModel]) -> Iterator[str]:
    """As each is written, which may not be the schema's spelling. Some are derived."""
    schema = study.schema
    yield from filter(None, (schema.id, schema.patient, schema.outcome, schema.follow_up))
    yield from schema.file.fill_down
    yield from study.subgroups
    yield from study.described
    for analysis in study.analyses:
        yield from analysis.recipe.predictors
        if analysis.recipe.model.risk:
            yield analysis.recipe.model.risk
        for condition in analysis.eligibility:
            yield from condition.columns
    for model in saved_models:
        for spec in model.raw_inputs:
            yield spec.name
