"""Refuses a study that has two published equations, and does not say on which scale the second takes a column."""

from cvaudit.evidence.saved_model import Factor
from cvaudit.study.equation import parse_term
from cvaudit.study.recipe import Recipe
from cvaudit.study.schema import Schema
from cvaudit.study.settings import KeyFault
from cvaudit.study.study import Study, VariedAnalysis


def refuse_unclear_transforms(study: Study) -> None:
    """Only a new run is refused, so that a stored one still opens and can be reproduced."""
    for analysis in study.variations:
        if name := _unclear_column(study, analysis):
            cause = f"The study's own equation transforms '{name}', and this one does not say whether it does too."
            remedy = f"Give it its own 'predictors', with any transform and knots. 'predictors: [{name}]' means none."
            raise study.file.error(KeyFault((analysis.block, analysis.name), cause, remedy))


def _unclear_column(study: Study, analysis: VariedAnalysis) -> str | None:
    """Terms with the same coefficients in both equations are the same terms, as where only the intercept differs."""
    first = study.primary.recipe
    second = analysis.recipe
    are_both_equations = first.model.coefficients and second.model.coefficients
    if not are_both_equations or analysis.written.predictors is not None:
        return None
    for name, options in second.predictors.items():
        is_transformed = options.transform or options.knots
        if is_transformed and _terms_with(name, first, study.schema) != _terms_with(name, second, study.schema):
            return name
    return None


def _terms_with(name: str, recipe: Recipe, schema: Schema) -> dict[frozenset[Factor], float]:
    terms = {}
    for text, coefficient in recipe.model.coefficients.items():
        factors = parse_term(text, schema, recipe.predictors)
        if any(factor.input == name for factor in factors):
            terms[frozenset(factors)] = coefficient
    return terms
