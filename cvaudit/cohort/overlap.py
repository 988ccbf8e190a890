"""Finds people who are in both the development extract and another one.

An equal id proves nothing by itself, since unrelated sites each number their patients 1, 2, 3. So rows are left
out as the study declares, and the guess here serves to notice that a declaration is needed.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cvaudit.arrays import Mask
from cvaudit.cohort.cohort import Cohort
from cvaudit.evidence.description import SamePerson
from cvaudit.extract.fingerprints import typed_row_keys

SPARSE = 0.02  # ids that fill less of their range than this, such as record numbers, do not collide by chance
BEYOND_CHANCE = 5  # times what coincidence would give
RARE_COPIES = 0.01  # where chance copies are rarer than this, the same id with the same values is one person
AGREEMENT = 0.8  # Cohen's kappa
AGREEMENT_Z = 4  # standard errors by which kappa must exceed 0
ID_DIGITS = 15  # as many as a float holds


@dataclass(frozen=True)
class Overlap:
    shared: Mask  # rows of the other cohort
    checked: bool  # whether identifiers settled the question
    reused: int = 0  # rows whose id is in development too, but seems to be somebody else's


def declared_overlap(development: Cohort, other: Cohort, declared: Collection[SamePerson]) -> Overlap:
    shared = np.zeros(len(other), bool)
    our_ids = _identifiers(development)
    their_ids = _identifiers(other)
    if SamePerson.ID in declared and our_ids is not None and their_ids is not None:
        shared |= their_ids.isin(our_ids.dropna()).to_numpy()
    if SamePerson.VALUES in declared:
        shared |= np.isin(typed_row_keys(other.values), typed_row_keys(development.values))
    return Overlap(shared, checked=SamePerson.ID in declared)


def guessed_overlap(development: Cohort, other: Cohort) -> Overlap:
    our_rows = typed_row_keys(development.values)
    their_rows = typed_row_keys(other.values)
    copies = _copies(our_rows, their_rows)
    our_ids = _identifiers(development)
    their_ids = _identifiers(other)
    if our_ids is None or their_ids is None:
        return Overlap(copies, checked=False)

    # For each of their rows with one of our ids, its twin is our first row with that id.
    is_first = (our_ids.notna() & ~our_ids.duplicated()).to_numpy()
    match = pd.Index(our_ids[is_first]).get_indexer(their_ids)
    matched = match >= 0
    twins = np.flatnonzero(is_first)[match[matched]]
    if not matched.any() or _is_sparse(our_ids[is_first], matched):
        return Overlap(copies | matched, checked=True)
    if _agree(development.values.iloc[twins], other.values[matched]):
        return Overlap(copies | matched, checked=True)

    if _chance_copies(our_rows, their_rows) < RARE_COPIES * len(our_rows):
        equals_twin = our_rows[twins] == their_rows[matched]
        copies[np.flatnonzero(matched)[equals_twin]] = True
    return Overlap(copies, checked=False, reused=int((matched & ~copies).sum()))


def guessed_in_recorded_columns(development: Cohort, other: Cohort) -> Overlap:
    """A column that the other extract lacks, or leaves blank, would keep any of its rows from being a copy."""
    recorded = other.values.columns[other.values.notna().any()]
    if recorded.empty:
        return guessed_overlap(development, other)
    ours = replace(development, values=development.values[recorded])
    theirs = replace(other, values=other.values[recorded])
    return guessed_overlap(ours, theirs)


def _identifiers(cohort: Cohort) -> pd.Series | None:
    return cohort.ids if cohort.patients is None else cohort.patients


def _chance_copies(ours: np.ndarray, theirs: np.ndarray) -> float:
    """How many of their rows would equal one of ours by coincidence, judging by how often ours equal each other."""
    repeated = pd.Series(ours).duplicated(keep=False).sum()
    return (repeated + 0.5) * len(theirs) / len(ours)


def _copies(ours: np.ndarray, theirs: np.ndarray) -> Mask:
    """Rows that equal a development row in every column, if there are far more of them than chance would give."""
    equal = pd.Series(theirs).isin(ours).to_numpy()
    return equal & (equal.sum() > BEYOND_CHANCE * _chance_copies(ours, theirs) + 1)


def _is_sparse(ids: pd.Series, matched: Mask) -> bool:
    digits = ids.str.replace(r"[^0-9]", "", regex=True).str[-ID_DIGITS:]
    numbers = pd.to_numeric(digits, errors="coerce").dropna()
    if numbers.empty:
        return True
    density = len(numbers) / (numbers.quantile(0.9) - numbers.quantile(0.1) + 1)
    return bool(density < SPARSE and matched.mean() > BEYOND_CHANCE * density)


def _agree(ours: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    """Whether rows with equal ids agree far beyond chance in some column, as one person's do in sex or birth year."""
    for name in ours:
        both = ours[name].notna().to_numpy() & theirs[name].notna().to_numpy()
        if both.any() and _column_agrees(ours[name][both], theirs[name][both]):
            return True
    return False


def _column_agrees(ours: pd.Series, theirs: pd.Series) -> bool:
    same = (ours.to_numpy() == theirs.to_numpy()).mean()
    by_frequency = ours.value_counts(normalize=True).mul(theirs.value_counts(normalize=True)).sum()
    # Two files sorted the same way agree too, but then so does each row with its neighbour's twin.
    by_order = (np.roll(ours.to_numpy(), 1) == theirs.to_numpy()).mean()
    chance = max(by_frequency, by_order)
    if chance >= 1:
        return False
    kappa = (same - chance) / (1 - chance)
    variance_by_chance = max(chance, 1 / len(ours)) / (len(ours) * (1 - chance))
    return bool(kappa > AGREEMENT and kappa**2 > AGREEMENT_Z**2 * variance_by_chance)
