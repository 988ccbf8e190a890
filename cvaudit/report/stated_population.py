"""Whom a model was developed or validated on, as its calculator says it."""

from typing import NamedTuple

from cvaudit.evidence.build import StepKind
from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.report.worded_conditions import in_words, population_in_words, with_built_conditions_in_words

_CHOOSING_STEPS = (StepKind.ELIGIBILITY, StepKind.EARLIER_OUTCOME)


class StatedPopulation(NamedTuple):
    of_model: list[str]  # the conditions that the model file carries
    of_study: list[str]  # this study's, where the file came from another study or an earlier release
    of_cohort_file: str  # whole sentences, or nothing


def stated_population(results: Results, saved: SavedModel) -> StatedPopulation:
    population = saved.population
    of_model = population_in_words(population) if population else []

    carried = {condition.text for condition in population.conditions} if population else set()
    own = results.design.eligibility if results.design else ()
    of_study = [] if carried.issuperset(own) else [in_words(results, text, with_units=True) for text in own]
    return StatedPopulation(of_model, of_study, _of_cohort_file(results))


def _of_cohort_file(results: Results) -> str:
    build = results.build
    if build is None or build.definition is None:
        return ""
    if not any(step.kind in _CHOOSING_STEPS for step in build.flow.steps):
        return ""
    return with_built_conditions_in_words(results, build, build.definition.eligibility)
