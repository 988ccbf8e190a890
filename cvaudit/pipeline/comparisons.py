"""Comparators, each set against the primary model on the patients whom both can score."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from cvaudit.cohort.cohort import Cohort
from cvaudit.evidence.comparison import Comparison, PointsScore
from cvaudit.evidence.performance import GapHandling
from cvaudit.evidence.sets import OwnSet
from cvaudit.evidence.term_tests import Untested
from cvaudit.model.term_tests.nested import added_value
from cvaudit.model.term_tests.nesting import restriction
from cvaudit.pipeline.modelling import FittedAnalysis, StudyInputs, ValidatedAnalysis
from cvaudit.pipeline.sensitivity import run_variation
from cvaudit.solvers.likelihood import NotConverged
from cvaudit.validation.bootstrap import Draw, Resampler
from cvaudit.validation.correction import corrected_performance, ranks_as_they_stand
from cvaudit.validation.paired import Contender
from cvaudit.validation.pairing import Paired, pair
from cvaudit.validation.performance import performance
from cvaudit.validation.scored import Scored


def compare(inputs: StudyInputs, name: str, primary: ValidatedAnalysis, classifier: Any) -> Comparison:
    variation = inputs.study.compare[name]
    result, comparator = run_variation(inputs, variation, classifier)
    fields = dict(result)
    if comparator is None:
        return Comparison(**fields)
    if variation.points:
        fields |= _of_points(inputs, variation.points, comparator)

    unrecorded = _unrecorded_inputs(primary.fitted, comparator.fitted)
    fields["unrecorded"] = unrecorded
    fields["performance"] = {key: scores for key, scores in fields["performance"].items() if key not in unrecorded}

    contest = _Contest(inputs, name, primary, comparator, is_points=bool(variation.points))
    paired = contest.in_each_set(left_out=unrecorded)
    fields["paired"] = {set_name: found.pairing for set_name, found in paired.items()}
    fields["differences"] = {set_name: found.differences for set_name, found in paired.items()}
    return Comparison(**fields, **_nested_tests(primary.fitted, comparator.fitted))


def _unrecorded_inputs(primary: FittedAnalysis, comparator: FittedAnalysis) -> dict[str, tuple[str, ...]]:
    """By set. With an input filled in for everyone, the comparator alone would be judged without part of itself."""
    in_primary = _input_names(primary)
    own_inputs = [name for name in _input_names(comparator) if name not in in_primary]
    found = {}
    for set_name, cohort in comparator.cohorts.items():
        absent = [name for name in own_inputs if not cohort.complete([name]).any()]
        if absent and len(cohort):
            found[set_name] = tuple(cohort.schema.label(name) for name in absent)
    return found


def _input_names(fitted: FittedAnalysis) -> list[str]:
    return [spec.name for spec in fitted.model.scorer.inputs]


class _Contest:
    def __init__(
        self, inputs: StudyInputs, name: str, primary: ValidatedAnalysis, comparator: ValidatedAnalysis, is_points: bool
    ) -> None:
        self._inputs = inputs
        self._name = name
        self._analyses = (primary, comparator)
        self._is_points = is_points
        self._thresholds = inputs.study.plan.thresholds
        self._seed = inputs.study.plan.seed

    def in_each_set(self, left_out: Collection[str]) -> dict[str, Paired]:
        primary, comparator = (analysis.fitted for analysis in self._analyses)
        paired = {}
        for name in primary.scored:
            counterpart = comparator.own_set.value if name == primary.own_set else name
            if counterpart not in comparator.cohorts or counterpart in left_out:
                continue
            sets = (name, counterpart)
            shared = primary.cohorts[name].values.index.intersection(comparator.cohorts[counterpart].values.index)
            if shared.empty:
                continue
            ours, theirs = self._fixed(primary, name, shared), self._fixed(comparator, counterpart, shared)
            is_apparent = OwnSet.APPARENT in sets
            paired[OwnSet.APPARENT.value if is_apparent else name] = self._pair(ours, theirs, sets, shared)
            if is_apparent and (fair := self._corrected(ours, theirs, shared)):
                # A given model has no corrected set, so its own name serves.
                paired[OwnSet.CORRECTED.value if name == OwnSet.APPARENT else name] = self._pair(*fair, sets, shared)
        return paired

    def _pair(self, primary: Contender, comparator: Contender, sets: tuple[str, str], shared: pd.Index) -> Paired:
        found = pair(primary, comparator, self._thresholds, self._seed)
        gaps = [analysis.performance[name].gaps for analysis, name in zip(self._analyses, sets, strict=True)]
        about_gaps = {"is_as_used": GapHandling.IMPUTED in gaps, "filled": self._filled_rows(sets[1], shared)}
        return found._replace(pairing=found.pairing.model_copy(update=about_gaps))

    def _filled_rows(self, name: str, shared: pd.Index) -> int:
        """Of the shared rows in one of the comparator's sets, those that lack any of its inputs."""
        comparator = self._analyses[1].fitted
        cohort = comparator.cohorts[name]
        has_gap = ~cohort.complete(_input_names(comparator))
        return int(np.count_nonzero(has_gap & cohort.values.index.isin(shared)))

    def _fixed(self, fitted: FittedAnalysis, name: str, shared: pd.Index) -> Contender:
        cohort, scored, reported = fitted.cohorts[name], fitted.scored[name], fitted.performance[name]
        if len(shared) == len(cohort) and reported.gaps is not GapHandling.IMPUTED:
            return Contender(scored, reported)
        is_shared = cohort.values.index.isin(shared)
        rows = cohort.where(is_shared)
        scored = Scored(scored.risks[is_shared], rows.responses, rows.people)
        return Contender(scored, performance(scored, self._thresholds, {}, {}))

    def _corrected(self, ours: Contender, theirs: Contender, shared: pd.Index) -> tuple[Contender, Contender] | None:
        """None unless each model that was fitted here has a usable bootstrap."""
        primary, comparator = self._analyses
        if not (primary.is_free_of_optimism and comparator.is_free_of_optimism) or ours.scored.counts.obstacle:
            return None
        main = self._inputs.main
        rows = _own_rows(primary.fitted).union(_own_rows(comparator.fitted))
        either = main.where(main.values.index.isin(rows))
        first = self._free_of_optimism(primary, ours, either, shared)
        second = self._free_of_optimism(comparator, theirs, either, shared)
        if first is None or second is None:
            return None
        if self._is_points:
            second = second._replace(reported=ranks_as_they_stand(second.reported, theirs.reported, theirs.scored))
        return first, second

    def _free_of_optimism(
        self, analysis: ValidatedAnalysis, fixed: Contender, either: Cohort, shared: pd.Index
    ) -> Contender | None:
        """Each resample is of the people whom either model uses. A model is refitted to its own rows among them."""
        own = _own_rows(analysis.fitted)
        draw = Draw(either.people, either.values.index.get_indexer(own), own.get_indexer(shared))
        model, replicates = analysis.fitted.model, analysis.replicates
        if not (model.problem and model.fitted and replicates):
            return fixed._replace(draw=draw)
        if len(either) == len(shared):
            reported = analysis.performance[OwnSet.CORRECTED]
        else:
            resampler = Resampler(model.problem, model.fitted, fixed.scored, self._thresholds, self._seed, draw)
            replicates = resampler.run(replicates.tried, self._inputs.workers, f"{self._name}, on shared rows")
            if not replicates.are_usable:
                return None
            reported = corrected_performance(fixed.scored, fixed.reported, resampler.reader, replicates)
        curves = reported.curves.model_copy(update={"roc": fixed.reported.curves.roc})
        return Contender(fixed.scored, reported.model_copy(update={"curves": curves}), replicates)


def _own_rows(fitted: FittedAnalysis) -> pd.Index:
    return fitted.cohorts[fitted.own_set].values.index


def _of_points(inputs: StudyInputs, column: str, comparator: ValidatedAnalysis) -> dict[str, Any]:
    label = inputs.study.schema.label(column)
    fields: dict[str, Any] = {"points": PointsScore(label=label, is_reversed=comparator.model.coefficients[column] < 0)}
    scores = comparator.performance
    if OwnSet.CORRECTED in scores:
        scored = comparator.fitted.scored[OwnSet.APPARENT]
        as_they_stand = ranks_as_they_stand(scores[OwnSet.CORRECTED], scores[OwnSet.APPARENT], scored)
        fields["performance"] = scores | {OwnSet.CORRECTED.value: as_they_stand}
    return fields


def _nested_tests(primary: FittedAnalysis, comparator: FittedAnalysis) -> dict[str, Any]:
    larger, smaller = primary.model, comparator.model
    if not (larger.problem and larger.fitted and smaller.problem and smaller.fitted):
        return {"untested": Untested.GIVEN}
    if not _own_rows(primary).equals(_own_rows(comparator)):
        return {"untested": Untested.OTHER_ROWS}
    try:
        restricted = restriction(larger.problem, larger.fitted, smaller.problem, smaller.fitted)
        if isinstance(restricted, Untested):
            return {"untested": restricted}
        fields = added_value(larger.problem, larger.fitted, restricted)._asdict()
        if larger.fitted.competing:
            competing = added_value(larger.problem.of_competing_events, larger.fitted.competing, restricted)
            fields["competing_test"] = competing.test
    except (np.linalg.LinAlgError, NotConverged):
        return {"untested": Untested.UNSTABLE}
    return fields
