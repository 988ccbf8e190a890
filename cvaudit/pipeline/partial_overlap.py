"""Looks for people of the main extract in a validation cohort whose extract lacks some declared columns.

No row of such a cohort can equal a development row in every column, so copies are sought in the columns that it has.
"""

from collections.abc import Collection
from dataclasses import replace

from cvaudit.cohort.cohort import Cohort
from cvaudit.cohort.overlap import guessed_overlap
from cvaudit.cohort.selection import Selection
from cvaudit.errors import CvauditError
from cvaudit.evidence.results import Results
from cvaudit.study.study import Study


def with_partial_overlap_checked(selection: Selection, study: Study, gated: Results) -> Selection:
    """As for any cohort, a sign of shared people stops the run or, if the study has declared otherwise, is noted."""
    notes = list(selection.notes)
    for name, gate in gated.cohort_gates.items():
        has_every_column = gate.columns.keys() == gated.gate.columns.keys()
        cohort = selection.validation[name].cohort
        if has_every_column or not len(cohort):
            continue
        development = _narrowed(selection.development.cohort, gate.columns)
        if not guessed_overlap(development, _narrowed(cohort, gate.columns)).shared.any():
            continue
        if not study.plan.validation.cohorts[name].same_person:
            raise _undeclared(name)
        notes.append(f"Some rows of “{name}” seem to be people of the main extract, and stayed as declared.")
    return replace(selection, notes=tuple(dict.fromkeys(notes)))


def _narrowed(cohort: Cohort, columns: Collection[str]) -> Cohort:
    return replace(cohort, values=cohort.values[list(columns)])


def _undeclared(name: str) -> CvauditError:
    cause = "In the columns that it has, some of its rows seem to be people of the main extract."
    remedy = (
        "Add 'same_person: id' to the cohort if an identifier means one person in both extracts, or "
        "'same_person: nobody'. 'same_person: values' needs every declared column in its extract."
    )
    return CvauditError(f"validation.cohorts.{name}", cause, remedy)
