"""What the calculator's script is given."""

from math import isfinite
from typing import Any

from cvaudit.evidence.formula import in_words
from cvaudit.evidence.saved_model import ModelInput, SavedModel
from cvaudit.model.fills.points import normal_points, slices
from cvaudit.model.ranges import familiar_range


def calculator_data(saved: SavedModel) -> dict[str, Any]:
    """The model, with what Python works out from it, so that the script need not."""
    gaps = range(len(saved.fill_model.columns) if saved.fill_model else 0)
    return {
        "model": saved.model_dump(mode="json"),
        "used": [spec.name for spec in saved.used_inputs],
        "familiar": [[spec.name, _familiar_ends(spec)] for spec in saved.inputs if spec.usual],
        "definitions": [[spec.label, in_words(spec.formula)] for spec in saved.used_inputs if spec.formula],
        "drawPoints": {"normal": normal_points().tolist(), "slices": [slices(gap).tolist() for gap in gaps]},
    }


def _familiar_ends(spec: ModelInput) -> list[float | None]:
    """JSON has no infinity, so an open end is null."""
    return [end if isfinite(end) else None for end in familiar_range(spec)]
