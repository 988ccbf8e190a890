"""`cvaudit predict`: risks for new rows, from a saved model."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cvaudit.arrays import Floats
from cvaudit.errors import CvauditError, suggestion
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.extract.rows import Rows
from cvaudit.extract.sources import Source
from cvaudit.model.encoding import encode
from cvaudit.model.scoring import RiskModel
from cvaudit.pipeline.model_inputs import in_rows, input_faults, read_inputs
from cvaudit.pipeline.prediction_checks import jumps_in_missingness, unreachable
from cvaudit.pipeline.prediction_eligibility import judged_eligibility
from cvaudit.pipeline.prediction_notes import remarks_on, row_notes, warnings_of
from cvaudit.study.spelling import name_key


def predict(model: Path | str, data: Source | str, *, allow_missing: Collection[str] = ()) -> pd.DataFrame:
    """A `risk` for each row of `data`, in order, a `note` of what it should be read with, and the row's id if any.

    Nothing is scored unless every row can be. A row with no input at all gets no risk. `allow_missing` names inputs
    that are expected to be missing far more often than in development. `attrs["warnings"]` sums up the graver notes.
    `attrs["horizon"]` says by when the risks are, such as "5 years", and is None for a model without a horizon.
    """
    whole = _load(Path(model))
    allowed = _inputs_named(whole, [allow_missing] if isinstance(allow_missing, str) else allow_missing)
    saved = _without_unused_inputs(whole)
    source = Path(data) if isinstance(data, str) else data
    place = str(source) if isinstance(source, Path) else "data"

    rows = _with_unreachable_values_flagged(saved, read_inputs(saved, source, model_place=str(model)))
    values = rows.values.mask(rows.implausible) if saved.implausible == "missing" else rows.values
    encoded = encode(saved.inputs, values)
    risks = RiskModel.of(saved).risks(encoded)
    _refuse_faulty_rows(saved, rows, encoded, risks, place)
    _refuse_jump_in_missingness(saved, rows, allowed, place)

    has_no_input = np.array(values[[spec.name for spec in saved.raw_inputs]].isna().all(axis=1))
    risks[has_no_input] = np.nan
    eligibility = judged_eligibility(saved, rows, source, model_place=str(model))
    remarks = remarks_on(saved, rows, encoded, eligibility.broken)
    index = data.index if isinstance(data, pd.DataFrame) else None
    result = pd.DataFrame({"risk": risks, "note": row_notes(remarks, has_no_input)}, index=index)
    if saved.id and rows.ids is not None:
        result["id" if saved.id in result else saved.id] = rows.ids.array
    result.attrs["warnings"] = warnings_of(remarks, has_no_input) + eligibility.warnings
    result.attrs["horizon"] = saved.horizon.exact if saved.horizon else None
    return result


def _load(path: Path) -> SavedModel:
    return SavedModel.from_json(SavedModel.file_content(path), str(path))


def _inputs_named(saved: SavedModel, typed_names: Collection[str]) -> set[str]:
    names = {name_key(spec.name): spec.name for spec in saved.raw_inputs}
    for typed in typed_names:
        if name_key(typed) not in names:
            cause = f"'{typed}' is not an input of the model."
            raise CvauditError("--allow-missing", cause, suggestion(typed, list(names.values())))
    return {names[name_key(typed)] for typed in typed_names}


def _without_unused_inputs(saved: SavedModel) -> SavedModel:
    """A model with no term left keeps its inputs, since rows cannot be counted without reading some column."""
    if not saved.used_terms:
        return saved
    return saved.model_copy(update={"inputs": tuple(saved.used_inputs), "terms": tuple(saved.used_terms)})


def _with_unreachable_values_flagged(saved: SavedModel, rows: Rows) -> Rows:
    implausible = rows.implausible.copy()
    for name, is_beyond in unreachable(saved, rows.values).items():
        implausible[name] |= is_beyond
    return replace(rows, implausible=implausible)


def _refuse_faulty_rows(saved: SavedModel, rows: Rows, encoded: Floats, risks: Floats, place: str) -> None:
    faults = input_faults(saved, rows, encoded)
    if not faults and np.isnan(risks).any():
        faults = [f"some values are too extreme to score {in_rows(np.isnan(risks))}"]
    if faults:
        remedy = "Mend or remove those rows, which are counted from the first row of data."
        raise CvauditError(place, f"No risk was calculated: {'; '.join(faults)}.", remedy)


def _refuse_jump_in_missingness(saved: SavedModel, rows: Rows, allowed: set[str], place: str) -> None:
    is_blank = rows.values[[spec.name for spec in saved.raw_inputs]].isna().to_numpy().T
    if jumps := jumps_in_missingness(saved, is_blank, allowed):
        remedy = (
            "Check the feed. If so many values are truly unknown, add '--allow-missing COLUMN', "
            "and bear in mind that the model was not validated on such data."
        )
        raise CvauditError(place, f"No risk was calculated: {'; '.join(jumps)}.", remedy)
