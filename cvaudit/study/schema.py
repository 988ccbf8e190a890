"""The schema file: what an extract must look like."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from cvaudit.errors import suggestion
from cvaudit.study.conditions import Condition, parse_condition
from cvaudit.study.spelling import ABSENT_SPELLINGS, PRESENT_SPELLINGS, code_key, name_key
from cvaudit.study.yaml_file import KeyFault, KeyPath, OneOrMore, Settings

ColumnType = Literal["number", "integer", "binary", "category", "date", "text"]
Share = Annotated[float, Field(ge=0, le=1)]

_SOCIODEMOGRAPHIC = re.compile(r"(?<![a-z])(sex|gender|female|male|race|ethnic\w*|deprivation|religion)(?![a-z])")


class Limits(Settings):
    """The `gate` block. A column's own limits override the extract's, key by key."""

    max_unreadable: Share = 0
    max_implausible: Share = 0.05
    max_missing: Share = 0.2


class FileSettings(Settings):
    sheet: str | None = None
    names: tuple[str, ...] | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None


class Column(Settings):
    type: ColumnType
    label: str | None = None
    unit: str | None = None
    min: float | None = None
    max: float | None = None
    required: bool = False
    missing: OneOrMore[str] = ()
    format: str | None = None
    position: int | None = Field(None, ge=1)
    levels: dict[str, OneOrMore[str]] = {}
    present: OneOrMore[str] = ()
    absent: OneOrMore[str] = ()
    sociodemographic: bool | None = None
    gate: Limits = Limits()

    @field_validator("levels", mode="before")
    @classmethod
    def _levels_from_list(cls, levels: Any) -> Any:
        if isinstance(levels, list | tuple) and all(isinstance(level, str | int) for level in levels):
            return {str(level): () for level in levels}
        return levels

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.type == "category" and not self.levels:
            raise KeyFault((), "A category needs its levels.", "Add 'levels: [first, second]'.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise KeyFault(("min",), "'min' is above 'max'.", "Swap them.")
        if bool(self.present) != bool(self.absent):
            raise KeyFault((), "Only one of 'present' and 'absent' is given.", "Give both.")
        return self

    @property
    def is_numeric(self) -> bool:
        return self.type in ("number", "integer")

    @property
    def level_names(self) -> tuple[str, ...]:
        return ("0", "1") if self.type == "binary" else tuple(self.levels)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Code key → level; a binary column's levels are "0" and "1"."""
        levels = self.levels
        if self.type == "binary":
            levels = {"0": self.absent or ABSENT_SPELLINGS, "1": self.present or PRESENT_SPELLINGS}
            return {code_key(text): level for level, texts in levels.items() for text in texts}
        return {code_key(text): level for level, others in levels.items() for text in (level, *others)}

    def level_of(self, text: str) -> str | None:
        return self.spellings.get(code_key(text))


class Schema(Settings):
    version: Literal["1", 1] = 1
    id: str | None = None
    patient: str | None = None
    outcome: str
    site: str | None = None
    period: str | None = None
    missing: OneOrMore[str] = ()
    file: FileSettings = FileSettings()
    columns: dict[str, Column]
    rules: dict[str, str] = {}
    gate: Limits = Limits()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.columns[self.require(self.outcome, ("outcome",))].type != "binary":
            raise KeyFault(("outcome",), f"The outcome '{self.outcome}' is not binary.", "Give it 'type: binary'.")
        self.conditions  # noqa: B018 - parsed now, so that a bad rule is reported with its line
        return self

    @cached_property
    def _names(self) -> dict[str, str]:
        return {name_key(name): name for name in self.columns}

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        return {name: parse_condition(text, self, ("rules", name)) for name, text in self.rules.items()}

    @property
    def outcome_name(self) -> str:
        return self.require(self.outcome, ("outcome",))

    def find(self, typed: str) -> str | None:
        """The declared spelling of a column's name."""
        return self._names.get(name_key(typed))

    def require(self, typed: str, path: KeyPath) -> str:
        name = self.find(typed)
        if name is None:
            raise KeyFault(path, f"The schema has no column '{typed}'.", suggestion(typed, self.columns))
        return name

    def label(self, name: str) -> str:
        return self.columns[name].label or name

    def is_sociodemographic(self, name: str) -> bool:
        column = self.columns[name]
        if column.sociodemographic is not None:
            return column.sociodemographic
        return not column.is_numeric and bool(_SOCIODEMOGRAPHIC.search(name_key(f"{name} {column.label or ''}")))
