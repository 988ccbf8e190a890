"""The definition of each derived column that a run used, and the rows for which it had no value."""

from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np

from cvaudit.cohort.cohort import Cohort
from cvaudit.evidence.derived import DerivedCounts, DerivedSummary
from cvaudit.evidence.formula import columns_in, in_words
from cvaudit.evidence.results import Results
from cvaudit.extract.formulas import work_out_in
from cvaudit.model.encoding import encode
from cvaudit.pipeline.modelling import FittedAnalysis, StudyInputs
from cvaudit.study.schema import DerivedColumn, Schema
from cvaudit.study.uses import named_columns


def derived_summaries(results: Results, inputs: StudyInputs, primary: FittedAnalysis) -> dict[str, DerivedSummary]:
    """Each comes after those that it uses."""
    schema = primary.selection.development.cohort.schema  # which has a given model's derived columns too
    if not schema.derived:
        return {}
    once_filled = _undefined_once_filled(primary)
    summaries = {}
    for name in _with_their_parts(named_columns(inputs.study, results), schema):
        derived = schema.derived[name]
        extracts = _extracts_with(columns_in(derived.formula), results, inputs)
        values = np.concatenate([work_out_in(derived.formula, extract.values) for extract in extracts])
        summaries[name] = DerivedSummary(
            label=schema.label(name),
            unit=derived.column.unit,
            type=derived.column.type,
            definition=_definition(derived),
            uses=columns_in(derived.as_written),
            formula=derived.formula,
            counts=DerivedCounts(
                missing=int(np.isnan(values).sum()),
                undefined=int(np.isinf(values).sum()),
                undefined_once_filled=once_filled[name],
            ),
        )
    return summaries


def _extracts_with(columns: Collection[str], results: Results, inputs: StudyInputs) -> list[Cohort]:
    """An extract that lacks one of them has no use for what is derived from them, so its rows are no gaps."""
    extracts = [inputs.main]
    for name, cohort in inputs.external.items():
        gate = results.cohort_gates.get(name, results.gate)
        if all(column in gate.columns for column in columns):
            extracts.append(cohort)
    return extracts


def _definition(derived: DerivedColumn) -> str:
    """A condition is bracketed, so that "male = (sex = Male)" can be read."""
    text = in_words(derived.as_written)
    return f"({text})" if derived.column.type == "binary" else text


def _with_their_parts(names: Iterable[str], schema: Schema) -> list[str]:
    needed = set(names)
    for name in reversed(list(schema.derived)):
        if name in needed:
            needed.update(columns_in(schema.derived[name].as_written))
    return [name for name in schema.derived if name in needed]


def _undefined_once_filled(primary: FittedAnalysis) -> Counter[str]:
    scorer = primary.model.scorer
    counts: Counter[str] = Counter()
    for cohort in primary.cohorts.values():
        found = scorer.undefined_once_filled(encode(scorer.inputs, cohort.values))
        for spec, rows in zip(scorer.inputs, found, strict=True):
            counts[spec.name] += int(rows.sum())
    return counts
