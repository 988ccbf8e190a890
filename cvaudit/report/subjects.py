"""Picks out what the report's sentences speak of, so that the templates hold wording alone."""

from dataclasses import dataclass

from cvaudit.appraisal.built_columns import BuiltColumns, of_every_extract
from cvaudit.appraisal.review.comparisons import verdict_sets
from cvaudit.appraisal.study_facts import fitted_models, validation_sets
from cvaudit.evidence.appraisal import Statement
from cvaudit.evidence.description import CharacteristicsTable, CohortSummary
from cvaudit.evidence.model import Model, PredictorUse
from cvaudit.evidence.performance import GapHandling
from cvaudit.evidence.ranking import ranked_effects
from cvaudit.evidence.results import Results
from cvaudit.evidence.sets import OwnSet
from cvaudit.measures.measure import Measure
from cvaudit.outcomes.kinds import studied_outcome
from cvaudit.quantities.catalogue import Branch, catalogue_of
from cvaudit.quantities.topics.model import STABLE_SIGN
from cvaudit.quantities.topics.performance import measures_in
from cvaudit.report.extracts import ShownExtract, as_studied, extracts
from cvaudit.report.tables.description import incomparable_columns

# A standardised difference up to this is customarily called small.
NOTABLE_DIFFERENCE = 0.2

_MOST_DIFFERENCES_NAMED = 4
_MOST_PREDICTORS_NAMED = 3


@dataclass(frozen=True)
class StudySubjects:
    results: Results

    @property
    def measures(self) -> dict[str, Measure]:
        return measures_in(self.results)

    @property
    def headline_measures(self) -> list[Measure]:
        """In the order of a sentence."""
        measures = self.measures
        keys = studied_outcome(self.results.gate).wording.headline_measures
        return [measures[key] for key in keys if key in measures]

    @property
    def leading_measure(self) -> Measure:
        return self.measures[studied_outcome(self.results.gate).wording.leading_measure]

    @property
    def c_statistic_measure(self) -> Measure:
        """The one that the sample sizes start from."""
        return self.measures[studied_outcome(self.results.gate).c_statistic_measure]

    @property
    def other_sets(self) -> list[str]:
        """Those that page one gives after the leading ones. A corrected estimate takes the apparent one's place."""
        left_out = set(self.results.leading_sets)
        if OwnSet.CORRECTED in self.results.performance:
            left_out.add(OwnSet.APPARENT)
        return [name for name in self.results.performance if name not in left_out]

    @property
    def sets_with_own_rows(self) -> list[str]:
        return [name for name in self.results.performance if name != OwnSet.CORRECTED]

    @property
    def is_tested(self) -> bool:
        """Whether there is more than the apparent performance."""
        return len(self.results.performance) > 1 or self.results.clusters is not None

    @property
    def cohorts(self) -> dict[str, CohortSummary | None]:
        """The main one first."""
        return {OwnSet.DEVELOPMENT: self.results.cohort, **self.results.cohorts}

    @property
    def built(self) -> dict[str, BuiltColumns]:
        """The extracts that were built from tables, by cohort."""
        return {name: built for name, built in of_every_extract(self.results).items() if built}

    @property
    def built_like_main(self) -> list[str]:
        """The validation cohorts whose cohort file says just what the main extract's does."""
        definitions = {name: built.definition.model_dump(exclude={"file"}) for name, built in self.built.items()}
        main = definitions.pop(OwnSet.DEVELOPMENT, None)
        return [name for name, definition in definitions.items() if definition == main]

    @property
    def extracts(self) -> list[ShownExtract]:
        return [as_studied(extract, self.results) for extract in extracts(self.results)]

    @property
    def thresholds(self) -> list[str]:
        chosen = self.results.design.thresholds if self.results.design else ()
        at = catalogue_of(self.results).under("design", "thresholds")
        return [at[index].text for index in range(len(chosen))]

    @property
    def validation_kinds(self) -> list[str]:
        return list(dict.fromkeys(cohort.kind for cohort in self.results.cohorts.values()))

    @property
    def weighted_analyses(self) -> list[str]:
        analyses = self.results.sensitivity.items()
        return [title for title, analysis in analyses if analysis.model and analysis.model.class_weight]

    @property
    def failed_analyses(self) -> list[str]:
        return [title for title, analysis in self.results.sensitivity.items() if analysis.failure]

    @property
    def leading_comparisons(self) -> list[tuple[str, str]]:
        """Each comparator's name, with each set on which the conclusion judges it."""
        found = []
        for title, comparison in self.results.comparisons.items():
            found += [(title, name) for name in verdict_sets(self.results, comparison)]
        return found

    @property
    def first_imputed_model(self) -> Model | None:
        return next((model for model in fitted_models(self.results) if model.imputation), None)

    @property
    def kept_by_importance(self) -> list[str]:
        """Without a column that only serves a derived predictor, which would name that predictor twice."""
        return _labels([use for use in self.results.predictors_by_importance if use.kept and not use.is_source_only])

    @property
    def has_several_predictors(self) -> bool:
        return self.results.model is not None and len(self.results.model.predictors) > 1

    @property
    def splines_with_stated_knots(self) -> list[str] | None:
        """None for a run of version 1, which did not record where its knots came from."""
        design, model = self.results.design, self.results.model
        if design is None or model is None or design.stated_knots is None:
            return None
        return _labels([use for use in model.predictors if model.has_spline(use) and use.name in design.stated_knots])

    @property
    def gaps_in_validation(self) -> list[GapHandling]:
        """Each way in which gaps were treated among people who had no part in making the model."""
        ways = []
        for name in validation_sets(self.results):
            cohort = self.results.cohorts.get(name, self.results.cohort)
            if cohort and cohort.incomplete != 0:
                ways.append(self.results.performance[name].gaps or GapHandling.SINGLE)
        return [way for way in dict.fromkeys(ways) if way is not GapHandling.NONE]

    @property
    def leading_predictors(self) -> list[PredictorUse]:
        """Those whose shuffling costs the model most."""
        importance = self.results.explanation.importance if self.results.explanation else {}
        useful = [name for name, fall in importance.items() if (fall.estimate or 0) > 0]
        return [use for use in self.results.predictors_by_importance if use.name in useful][:_MOST_PREDICTORS_NAMED]

    def measures_after_updating(self, at: Branch) -> list[Measure]:
        """The headline measures that an update can change, and that have a value there."""
        found = []
        for measure in self.headline_measures:
            score = at.get(measure.key)
            if measure.key != self.leading_measure.key and score and score.value is not None:
                found.append(measure)
        return found

    @property
    def has_incidence(self) -> bool:
        return any(self.results.incidence.values())

    @property
    def says_anything_of_approval(self) -> bool:
        approval = self.results.approval
        if approval is None:
            return False
        was_checked = approval.dates != "unknown" or approval.variables != "unknown"
        return was_checked or bool(approval.number or approval.date)

    def written_in(self, section: str) -> dict[str, Statement]:
        statements = self.results.statements.items()
        return {fact: statement for fact, statement in statements if statement.section == section and statement.text}

    def open_in(self, section: str) -> list[str]:
        """The labels of what the authors have yet to write."""
        statements = self.results.statements.values()
        return [statement.label for statement in statements if statement.section == section and not statement.text]

    def unfinished_in(self, section: str) -> list[Statement]:
        statements = self.results.statements.values()
        return [statement for statement in statements if statement.section == section and statement.unfinished]

    def cites_pages(self, checklist: str) -> bool:
        return any(item.pages for item in getattr(self.results.checklists, checklist).values())

    def most_different(self, comparison: CharacteristicsTable) -> list[str]:
        lines = [line for line in comparison.rows if line.column not in incomparable_columns(self.results)]
        sizes = {line.label: abs(line.standardised_difference or 0) for line in lines}
        notable = [label for label, size in sizes.items() if size > NOTABLE_DIFFERENCE]
        notable.sort(key=sizes.__getitem__, reverse=True)
        return notable[:_MOST_DIFFERENCES_NAMED]


class Predictors:
    """The labels of a model's predictors and terms, sorted by what the report says of them."""

    def __init__(self, model: Model) -> None:
        uses = model.candidates
        self.kept = _labels([use for use in uses if use.kept])
        self.dropped = _labels([use for use in uses if not use.kept])
        self.transformed = _labels([use for use in uses if use.transform])
        self.shifted_for_log = _labels([use for use in uses if use.transform == "log1p"])
        self.splines = _labels([use for use in uses if model.has_spline(use)])
        self.linear = _labels([use for use in uses if use.is_numeric and not model.has_spline(use)])
        self.derived = _labels([use for use in uses if use.is_derived])
        self.with_levels = _labels([use for use in uses if use.levels])
        self.with_indicator = _labels([use for use in uses if use.indicator])
        self.with_implausible_values = _labels([use for use in model.predictors if use.implausible != 0])

        inputs = model.saved.raw_inputs if model.saved else ()
        self.filled_if_missing = [entry.label for entry in inputs if entry.fill is not None]

        signed = [effect.term for effect in ranked_effects(model, None) if effect.term]
        self.signed_terms = [term.label for term in signed]
        self.unstable_terms = [term.label for term in signed if _is_unstable(term.same_sign)]


def _labels(uses: list[PredictorUse]) -> list[str]:
    return [use.label for use in uses]


def _is_unstable(same_sign: float | None) -> bool:
    return same_sign is not None and same_sign < STABLE_SIGN
