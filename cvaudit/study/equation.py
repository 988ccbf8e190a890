"""The names of a published equation's terms: `age`, `age'`, `race=Black`, `PTT missing`, and `age:sex=Male`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from cvaudit.errors import suggestion
from cvaudit.evidence.saved_model import Factor
from cvaudit.study.schema import Schema
from cvaudit.study.yaml_file import KeyFault, KeyPath

if TYPE_CHECKING:
    from cvaudit.study.recipe import Predictor


def parse_term(
    text: str, schema: Schema, predictors: Mapping[str, "Predictor"], path: KeyPath = ()
) -> tuple[Factor, ...]:
    name, _, level = text.partition("=")
    column = schema.columns.get(schema.find(name) or "")
    is_single = column is not None and (not level or column.level_of(level))  # a name or level may hold a colon
    return tuple(_factor(part.strip(), schema, predictors, path) for part in ([text] if is_single else text.split(":")))


def _factor(text: str, schema: Schema, predictors: Mapping[str, "Predictor"], path: KeyPath) -> Factor:
    if name := schema.find(text):
        if levels := list(schema.columns[name].levels):
            raise KeyFault(path, f"'{name}' is a category.", f"Name the level, as in '{name}={levels[-1]}'.")
        return Factor(input=name, kind="value")
    if text.endswith(" missing") and (name := schema.find(text.removesuffix(" missing"))):
        return Factor(input=name, kind="missing")
    if name := schema.find(text.rstrip("'")):
        index = len(text) - len(text.rstrip("'")) - 1
        if name not in predictors or len(predictors[name].knots) < index + 3:
            remedy = f"List the published knots under 'predictors', as in '{name}: {{knots: [40, 55, 70]}}'."
            raise KeyFault(path, f"The spline term {text} needs at least {index + 3} knots.", remedy)
        return Factor(input=name, kind="spline", index=index)
    typed, _, written = text.partition("=")
    name = schema.require(typed, path)
    column = schema.columns[name]
    if column.type != "category":
        raise KeyFault(path, f"'{name}' is not a category.", f"Write '{name}' alone.")
    if (level := column.level_of(written)) is None:
        raise KeyFault(path, f"'{written}' is not a level of '{name}'.", suggestion(written, column.level_names))
    return Factor(input=name, kind="level", level=level)
