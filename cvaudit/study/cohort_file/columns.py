"""One column of a cohort file, as written: a verb over a table, with its options."""

from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cvaudit.study.cohort_file.codes import CodeList
from cvaudit.study.cohort_file.tables import TimeRole, Where, refuse_empty_where
from cvaudit.study.settings import KeyFault, OneOrMore, Settings
from cvaudit.study.spelling import unit_key

Ties = Literal["max", "min", "mean"]
ValueType = Literal["number", "text", "date"]

_LARGEST_CONSTANT = 1e30  # keeps a converted value far from overflow


class Verb(StrEnum):
    FIRST = "first"
    LAST = "last"
    MIN = "min"
    MAX = "max"
    MEAN = "mean"
    SUM = "sum"
    COUNT = "count"
    DISTINCT = "distinct"
    ANY = "any"
    VALUE = "value"
    HOURS = "hours"
    AGE = "age"
    TIME_TO = "time_to"


Earlier = Literal["exclude", "keep"]  # those who had an event before the moment of prediction
Undated = Literal["pending", "ignore"]  # those with an event that may or may not lie in the window

MEASURING = (Verb.FIRST, Verb.LAST, Verb.MIN, Verb.MAX, Verb.MEAN, Verb.SUM)  # these summarise the rows' values
COUNTING = (Verb.COUNT, Verb.DISTINCT, Verb.ANY)
LOOKING_UP = (Verb.VALUE, Verb.AGE)  # these expect one value
EVENTS = (Verb.ANY, Verb.TIME_TO)  # as an outcome, these say whether something happened

_OVER_ROWS = tuple(verb for verb in Verb if verb is not Verb.HOURS)
_OVER_VALUES = tuple(verb for verb in _OVER_ROWS if verb is not Verb.AGE)

# The options that only some verbs take.
_VERBS_TAKING = {
    "codes": _OVER_ROWS,
    "except": _OVER_ROWS,
    "where": _OVER_ROWS,
    "window": _OVER_ROWS,
    "by": _OVER_ROWS,
    "same_stay": _OVER_ROWS,
    "unit": _OVER_VALUES,
    "convert": _OVER_VALUES,
    "valid": _OVER_VALUES,
    "ties": (Verb.FIRST, Verb.LAST),
    "type": (Verb.FIRST, Verb.LAST, Verb.VALUE),
    "born": (Verb.AGE,),
    "was": (Verb.AGE,),
    "in": (Verb.AGE,),
    "competing": EVENTS,
    "earlier": EVENTS,
    "undated": EVENTS,
    "lost": (Verb.ANY,),
}


def _closed_window(written: Any) -> Any:
    """Without quotes, YAML reads `[index, predict]` as a list."""
    if isinstance(written, list) and len(written) == 2:
        return "[{}, {}]".format(*written)
    return written


WindowText = Annotated[str, BeforeValidator(_closed_window)]


class Conversion(Settings):
    """`add` comes first, and then `times`. A plain number stands for `times`."""

    add: float = Field(0, gt=-_LARGEST_CONSTANT, lt=_LARGEST_CONSTANT)
    times: float = Field(1, gt=0, lt=_LARGEST_CONSTANT)

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, written: Any) -> Any:
        return {"times": written} if isinstance(written, str | int | float) else written


class ValidRange(Settings):
    """Both ends are included. A list of two stands for `min` and `max`."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, written: Any) -> Any:
        if isinstance(written, dict):
            return written
        if not isinstance(written, list | tuple) or len(written) != 2:
            raise KeyFault((), "This is not a range.", "Write [30, 300], or {min: 30} or {max: 300} for one end.")
        return {"min": written[0], "max": written[1]}

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise KeyFault((), "The range ends below its start.", "Swap its ends.")
        return self


class RowChoice(Settings):
    """Which rows of a table are meant."""

    codes: CodeList | None = None
    except_: CodeList | None = Field(None, alias="except")
    where: Where = {}

    @model_validator(mode="after")
    def _usable_where(self) -> Self:
        refuse_empty_where(self.where)
        return self


class CompetingEvent(RowChoice):
    """Something that rules the outcome out, such as death before a readmission."""

    table: str = Field(alias="from")
    by: TimeRole | None = None
    same_stay: bool = False
    earlier: Earlier | None = None
    undated: Undated | None = None


class CohortColumn(RowChoice):
    """Exactly one verb is given. Its value is a table, or `table.column` to name the column that holds the values."""

    first: str | None = None
    last: str | None = None
    min: str | None = None
    max: str | None = None
    mean: str | None = None
    sum: str | None = None
    count: str | None = None
    distinct: str | None = None
    any: str | None = None
    value: str | None = None
    hours: OneOrMore[str] = ()  # two moments
    age: str | None = None
    time_to: str | None = None

    window: WindowText | None = None
    by: TimeRole | None = None
    same_stay: bool | None = None
    unit: str | None = None
    convert: dict[str, Conversion] = {}
    valid: ValidRange | None = None
    ties: Ties | None = None
    type: ValueType | None = None
    label: str | None = None
    hindsight: bool = False

    born: str | None = None
    was: str | None = None
    in_: str | None = Field(None, alias="in")

    # For an outcome alone.
    followed_until: OneOrMore[str] = ()
    competing: dict[str, CompetingEvent] = {}
    earlier: Earlier | None = None
    undated: Undated | None = None
    lost: Literal["pending"] | None = None  # accepts that those lost to follow-up are left out

    @property
    def verb(self) -> Verb:
        return self._verbs[0]

    @property
    def reads_numbers(self) -> bool:
        return bool(self.unit or self.convert or self.valid)

    @property
    def _verbs(self) -> list[Verb]:
        return [verb for verb in Verb if getattr(self, verb)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self._verbs) != 1:
            cause = "The column has more than one verb." if self._verbs else "The column has no verb."
            raise KeyFault((), cause, f"Give one of: {', '.join(Verb)}.")
        written = {CohortColumn.model_fields[name].alias or name for name in self.model_fields_set}
        for key, verbs in _VERBS_TAKING.items():
            if key in written and self.verb not in verbs:
                raise KeyFault((key,), f"'{key}' has no meaning for '{self.verb}'.", "Remove it.")
        if self.verb is Verb.HOURS and len(self.hours) != 2:
            raise KeyFault(("hours",), "'hours' takes two moments.", "Write [start, end], for example.")
        if self.verb is Verb.AGE and written & {"born", "was", "in"} not in ({"born"}, {"was", "in"}):
            remedy = "Give 'born' a column of dates or years; or give 'was' a column of ages, and 'in' one of years."
            raise KeyFault(("age",), "It is not clear how to find the age.", remedy)
        if self.reads_numbers and self.type not in (None, "number"):
            raise KeyFault(("type",), "'unit', 'convert' and 'valid' are for numbers.", "Remove them, or 'type'.")
        self._check_conversions()
        return self

    def _check_conversions(self) -> None:
        if self.convert and not self.unit:
            raise KeyFault(("convert",), "There is no unit to convert to.", "Add 'unit'.")
        taken = {unit_key(self.unit or "")}
        for unit in self.convert:
            if unit_key(unit) in taken:
                cause = f"'{unit}' is the same as the column's unit, or as another that is converted."
                raise KeyFault(("convert", unit), cause, "Remove it.")
            taken.add(unit_key(unit))
