"""From extracts to the development and validation cohorts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from cvaudit.arrays import Mask
from cvaudit.cohort.branch import Branch
from cvaudit.cohort.cohort import Cohort
from cvaudit.cohort.overlap import declared_overlap, guessed_in_recorded_columns, guessed_overlap
from cvaudit.errors import CvauditError
from cvaudit.evidence.description import Flow
from cvaudit.extract.conditions import evaluate
from cvaudit.study.conditions import Condition
from cvaudit.study.study import Study


@dataclass(frozen=True)
class Selection:
    flow: Flow
    eligible: Cohort  # held-out rows included
    development: Branch
    validation: dict[str, Branch]
    notes: tuple[str, ...]

    @property
    def first_with_rows(self) -> Cohort:
        """The main cohort, but for a comparator that scores nobody there."""
        cohorts = [branch.cohort for branch in (self.development, *self.validation.values())]
        return next(filter(len, cohorts))


def select(study: Study, eligibility: Sequence[Condition], main: Cohort, external: dict[str, Cohort]) -> Selection:
    trunk = _eligible(main, eligibility)
    eligible = trunk.cohort
    if not len(eligible):
        raise CvauditError("eligibility", "No row is eligible and has an outcome.", "Loosen the conditions.")

    held_out: dict[str, Mask] = {}
    for name, condition in study.held_out.items():
        held_out[name], _ = evaluate(condition, eligible.values)
    development = eligible.where(~np.any(list(held_out.values()), axis=0)) if held_out else eligible
    if not len(development):
        raise CvauditError("validation.cohorts", "Every eligible row is held out.", "Narrow the 'where' conditions.")

    validation = {}
    notes = _notes(study, eligibility, eligible, development) + _notes_on_sharing(held_out)
    for name in study.plan.validation.cohorts:
        if name in held_out:
            validation[name] = _held_out(eligible.where(held_out[name]), development)
        else:
            validation[name], doubts = _external(study, name, _eligible(external[name], eligibility), development)
            notes += doubts
    flow = Flow(rows=len(main), exclusions=trunk.exclusions, eligible=len(eligible))
    return Selection(flow, eligible, Branch.of(development), validation, notes)


def _eligible(cohort: Cohort, conditions: Sequence[Condition]) -> Branch:
    branch = Branch.of(cohort)
    for condition in conditions:
        met, broken = evaluate(condition, branch.cohort.values)
        branch = _ineligible(branch, broken, condition, "Did not meet", listed_if_none=True)
        branch = _ineligible(branch, ~met[~broken], condition, "Could not be judged on")
    is_kept = np.ones(len(branch.cohort), bool)
    for reason, is_unknown in cohort.outcome.unknown(branch.cohort.values).items():
        branch = branch.without(is_unknown[is_kept], "no-outcome", reason)
        is_kept &= ~is_unknown
    return branch


def _ineligible(branch: Branch, removed: Mask, condition: Condition, why: str, listed_if_none: bool = False) -> Branch:
    """Where each of these rows lacks a value that the condition asks about, they are left out for their gaps."""
    cohort = branch.cohort
    gaps_in = []
    if not cohort.complete(condition.columns)[removed].any():
        columns = cohort.schema.with_sources(condition.columns)
        gaps_in = [name for name in columns if not cohort.complete([name])[removed].all()]
    return branch.without(removed, "eligibility", f"{why}: {condition.text}", listed_if_none, gaps_in)


def _held_out(cohort: Cohort, development: Cohort) -> Branch:
    has_identifiers = cohort.ids is not None or cohort.patients is not None
    branch = Branch(cohort, len(cohort), overlap_checked=has_identifiers)
    if cohort.patients is None or development.patients is None:
        return branch
    return _without_shared(branch, cohort.patients.isin(development.patients.dropna()).to_numpy())


def _external(study: Study, name: str, branch: Branch, development: Cohort) -> tuple[Branch, tuple[str, ...]]:
    """With a note if the rows themselves cast doubt on what the study declares."""
    declared = study.plan.validation.cohorts[name].same_person
    guessed = guessed_overlap if study.follows_guessed_overlap else guessed_in_recorded_columns
    guess = guessed(development, branch.cohort)
    if not declared and guess.shared.any() and not study.follows_guessed_overlap:
        cause = "Some of its rows seem to be people of the main extract, and the study does not say how to tell."
        remedy = (
            "Add 'same_person: id' to the cohort if an identifier means one person in both extracts, "
            "'same_person: values' to leave out rows that are equal in every column, or 'same_person: nobody'."
        )
        raise CvauditError(f"validation.cohorts.{name}", cause, remedy)

    overlap = declared_overlap(development, branch.cohort, declared) if declared else guess
    branch = replace(branch, overlap_checked=overlap.checked, reused_ids=overlap.reused)
    branch = _without_shared(branch, overlap.shared)
    if (guess.shared & ~overlap.shared).any():
        return branch, (f"Some rows of “{name}” seem to be people of the main extract, and stayed as declared.",)
    return branch, ()


def _without_shared(branch: Branch, shared: Mask) -> Branch:
    people = len(np.unique(branch.cohort.people[shared]))
    return replace(branch, shared_patients=people).without(shared, "overlap", "Also in the development cohort")


def _notes_on_sharing(held_out: dict[str, Mask]) -> tuple[str, ...]:
    notes = []
    for first, second in combinations(held_out, 2):
        if (held_out[first] & held_out[second]).any():
            notes.append(f"Some rows are in both “{first}” and “{second}”, so those are not independent validations.")
    return tuple(notes)


def _notes(study: Study, eligibility: Sequence[Condition], eligible: Cohort, development: Cohort) -> tuple[str, ...]:
    """On rows that a condition could not place, or placed by a value that the gate doubts."""
    notes = []
    for condition in study.held_out.values():
        _, broken = evaluate(condition, development.values)
        if not broken.all():
            notes.append(f"Rows stayed in development where a missing value left it unknown whether {condition.text}.")
    for condition in (*eligibility, *study.held_out.values()):
        for name in filter(eligible.has_implausible, condition.columns):
            notes.append(
                f"Some rows stayed in the study though an implausible value of {study.schema.label(name)} "
                f"was used to judge whether {condition.text}."
            )
    return tuple(notes)
