"""A derived column's formula, as inert data: steps in postfix order, so that `a + 1` is a, 1, +."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum, StrEnum
from typing import NamedTuple, Self

from pydantic import model_validator

from cvaudit.evidence.base import Evidence
from cvaudit.evidence.release_rules import Exact, Shown

MAX_FORMULA_STEPS = 2_000  # with the derived columns that it uses written out; a long points score has about 300


class Operation(StrEnum):
    NUMBER = "number"
    COLUMN = "column"  # a number's value, or 1 for a yes and 0 for a no
    LEVEL = "level"  # 1 if a category has this level, and 0 if it has another
    NEGATE = "negate"
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    POWER = "^"
    EQUAL = "=="
    UNEQUAL = "!="
    BELOW = "<"
    AT_MOST = "<="
    ABOVE = ">"
    AT_LEAST = ">="
    AND = "and"
    OR = "or"
    NOT = "not"
    IF = "if"
    MIN = "min"
    MAX = "max"
    ABS = "abs"
    SQRT = "sqrt"
    LOG = "log"
    EXP = "exp"

    @property
    def operands(self) -> int:
        """How many of the values before it the step takes."""
        if self in (Operation.NUMBER, Operation.COLUMN, Operation.LEVEL):
            return 0
        if self in (Operation.NEGATE, Operation.NOT, Operation.ABS, Operation.SQRT, Operation.LOG, Operation.EXP):
            return 1
        return 3 if self is Operation.IF else 2


class Step(Evidence):
    operation: Shown[Operation]
    number: Exact[float | None] = None
    column: Shown[str | None] = None
    level: Shown[str | None] = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = (self.number is not None, self.column is not None, self.level is not None)
        needed = (
            self.operation is Operation.NUMBER,
            self.operation in (Operation.COLUMN, Operation.LEVEL),
            self.operation is Operation.LEVEL,
        )
        if given != needed:
            raise ValueError("a step of a formula is not usable")
        return self


Formula = tuple[Step, ...]

_ORDER_COMPARISONS = (Operation.BELOW, Operation.AT_MOST, Operation.ABOVE, Operation.AT_LEAST)


def columns_in(formula: Iterable[Step]) -> tuple[str, ...]:
    """Each once, in the order written."""
    return tuple(dict.fromkeys(step.column for step in formula if step.column is not None))


def restated_column(formula: Formula) -> str | None:
    """The column, if the formula is no more than a power of it or one of its levels."""
    operations = [step.operation for step in formula]
    if operations in ([Operation.COLUMN, Operation.NUMBER, Operation.POWER], [Operation.LEVEL]):
        return formula[0].column
    return None


class ColumnRoles(NamedTuple):
    cut: set[str]  # compared with a cut-point
    continuous: set[str]  # its value reaches the result, and not only through a comparison


def column_roles(formula: Formula) -> ColumnRoles:
    """A column can have both, as age has in `if(age > 50, age - 50, 0)`."""
    cut: set[str] = set()
    waiting: list[set[str]] = []  # for each value, the columns that it varies with continuously
    for step in formula:
        start = len(waiting) - step.operation.operands
        columns = set[str]().union(*waiting[start:])
        if step.operation is Operation.COLUMN:
            columns = {str(step.column)}
        if step.operation in _ORDER_COMPARISONS:
            cut |= columns
            columns = set()
        waiting[start:] = [columns]
    return ColumnRoles(cut, waiting[0])


def gives_one_value(formula: Formula) -> bool:
    waiting = 0
    for step in formula:
        if waiting < step.operation.operands:
            return False
        waiting += 1 - step.operation.operands
    return waiting == 1


def written_out(formula: Formula, formulas: Mapping[str, Formula]) -> Formula:
    """With each column that is one of `formulas` replaced by its own steps."""
    steps: list[Step] = []
    for step in formula:
        if step.column and step.column in formulas:
            steps.extend(formulas[step.column])
        else:
            steps.append(step)
    return tuple(steps)


class _Binding(IntEnum):
    """From the loosest to the tightest."""

    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    SIGN = 7
    POWER = 8
    WHOLE = 9


class _Phrase(NamedTuple):
    text: str
    binding: _Binding

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


_BETWEEN = {
    Operation.OR: ("or", _Binding.OR),
    Operation.AND: ("and", _Binding.AND),
    Operation.EQUAL: ("=", _Binding.COMPARISON),
    Operation.UNEQUAL: ("≠", _Binding.COMPARISON),
    Operation.BELOW: ("<", _Binding.COMPARISON),
    Operation.AT_MOST: ("≤", _Binding.COMPARISON),
    Operation.ABOVE: (">", _Binding.COMPARISON),
    Operation.AT_LEAST: ("≥", _Binding.COMPARISON),
    Operation.ADD: ("+", _Binding.SUM),
    Operation.SUBTRACT: ("−", _Binding.SUM),
    Operation.MULTIPLY: ("×", _Binding.PRODUCT),
    Operation.DIVIDE: ("/", _Binding.PRODUCT),
}

WORD = re.compile(r"[^\W\d][\w.]*")  # a name or a level that needs no quotes


def in_words(formula: Formula) -> str:
    """As a paper would print it, such as `weight / height^2`. A study file would take the same text."""
    phrases: list[_Phrase] = []
    for step in formula:
        start = len(phrases) - step.operation.operands
        phrases[start:] = [_phrase(step, phrases[start:])]
    return phrases[0].text


def _phrase(step: Step, operands: list[_Phrase]) -> _Phrase:
    operation = step.operation
    if operation in _BETWEEN:
        sign, binding = _BETWEEN[operation]
        left, right = operands
        left_binding = binding + 1 if binding is _Binding.COMPARISON else binding
        return _Phrase(f"{left.within(left_binding)} {sign} {right.within(binding + 1)}", binding)
    match operation:
        case Operation.NUMBER:
            return _Phrase(repr(step.number).removesuffix(".0"), _Binding.WHOLE)
        case Operation.COLUMN:
            return _Phrase(_name(step.column), _Binding.WHOLE)
        case Operation.LEVEL:
            return _Phrase(f"{_name(step.column)} = {_name(step.level)}", _Binding.COMPARISON)
        case Operation.NEGATE:
            return _Phrase(f"−{operands[0].within(_Binding.POWER)}", _Binding.SIGN)
        case Operation.NOT:
            return _Phrase(f"not {operands[0].within(_Binding.WHOLE)}", _Binding.NOT)
        case Operation.POWER:
            base, exponent = operands
            return _Phrase(f"{base.within(_Binding.WHOLE)}^{exponent.within(_Binding.WHOLE)}", _Binding.POWER)
    function = "ln" if operation is Operation.LOG else operation.value
    return _Phrase(f"{function}({', '.join(operand.text for operand in operands)})", _Binding.WHOLE)


def _name(name: str | None) -> str:
    is_plain = WORD.fullmatch(str(name)) and str(name).casefold() not in ("and", "or", "not", "in")
    return str(name) if is_plain else f"“{name}”"
