"""What `predict` says beside each risk. A row's note depends on that row alone."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from cvaudit.arrays import Floats, Mask
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.extract.rows import Rows
from cvaudit.model.encoding import untransformed
from cvaudit.model.ranges import familiar_range
from cvaudit.model.scoring import RiskModel
from cvaudit.pipeline.model_inputs import in_rows
from cvaudit.pipeline.prediction_checks import thinly_supported

_NO_INPUT = "no input to score"


class Caveat(StrEnum):
    """In the order of a note."""

    INELIGIBLE = "outside the study's eligibility"
    FILLED = "missing, filled"
    IMPLAUSIBLE_KEPT = "implausible, kept"
    IMPLAUSIBLE_FILLED = "implausible, filled"
    UNDEFINED_ONCE_FILLED = "undefined once gaps are filled, taken as typical"
    FAR = "far outside the values that the model saw"
    THIN = "rests on a handful of people"


class Remark(NamedTuple):
    caveat: Caveat
    subject: str  # an input, a term or a condition
    rows: Mask


def remarks_on(model: SavedModel, rows: Rows, encoded: Floats, broken_conditions: dict[str, Mask]) -> list[Remark]:
    """Only those that concern some row."""
    remarks = [Remark(Caveat.INELIGIBLE, text, is_broken) for text, is_broken in broken_conditions.items()]
    for spec, is_filled in zip(model.inputs, np.isnan(encoded), strict=True):
        if spec.formula:
            continue
        is_implausible = rows.implausible[spec.name].to_numpy()
        remarks.append(Remark(Caveat.FILLED, spec.name, is_filled & ~is_implausible))
        remarks.append(Remark(Caveat.IMPLAUSIBLE_KEPT, spec.name, is_implausible & ~is_filled))
        remarks.append(Remark(Caveat.IMPLAUSIBLE_FILLED, spec.name, is_implausible & is_filled))
        if spec.usual:
            is_far = familiar_range(spec).excludes(rows.values[spec.name].to_numpy(float))
            remarks.append(Remark(Caveat.FAR, spec.name, is_far & ~is_implausible))
    remarks += _on_derived(model, encoded)
    for subject, has_it in thinly_supported(model, encoded):
        remarks.append(Remark(Caveat.THIN, subject, has_it))
    return [remark for remark in remarks if remark.rows.any()]


def _on_derived(model: SavedModel, encoded: Floats) -> list[Remark]:
    scorer = RiskModel.of(model)
    if not scorer.derivation.derived:
        return []
    is_undefined = scorer.undefined_once_filled(encoded)
    remarks = []
    for index in scorer.derivation.derived:
        spec = model.inputs[index]
        remarks.append(Remark(Caveat.UNDEFINED_ONCE_FILLED, spec.name, is_undefined[index]))
        if spec.usual:
            is_far = familiar_range(spec).excludes(untransformed(spec.transform, encoded[index]))
            remarks.append(Remark(Caveat.FAR, spec.name, is_far))
    return remarks


def row_notes(remarks: list[Remark], has_no_input: Mask) -> list[str]:
    """Each pattern of remarks is worded once, since a million rows share few of them."""
    applies = np.column_stack([has_no_input, *(remark.rows for remark in remarks)])
    # Each row's bits are seen as one value, which sorts far faster than `np.unique(axis=0)` does.
    packed = np.ascontiguousarray(np.packbits(applies, axis=1))
    patterns = packed.view(f"V{packed.shape[1]}").ravel()
    _, examples, pattern_of_row = np.unique(patterns, return_index=True, return_inverse=True)
    notes = [_NO_INPUT if has_no_input[row] else _note(remarks, row) for row in examples]
    return np.array(notes, object)[pattern_of_row].tolist()


def _note(remarks: list[Remark], row: int) -> str:
    applying = [remark for remark in remarks if remark.rows[row]]
    parts = []
    for caveat in Caveat:
        subjects = [remark.subject for remark in applying if remark.caveat is caveat]
        if subjects:
            parts.append(f"{caveat}: {', '.join(subjects)}")
    return "; ".join(parts)


def warnings_of(remarks: list[Remark], has_no_input: Mask) -> list[str]:
    """A line for everything but an ordinary gap, for those who read only the risks."""
    lines = []
    for remark in remarks:
        scored = remark.rows & ~has_no_input
        if remark.caveat is not Caveat.FILLED and scored.any():
            lines.append(f"Warning {in_rows(scored)}, '{remark.subject}': {remark.caveat}.")
    return lines
