"""Resolves result keys in text, such as "{cohort.events}", so that a sentence never holds a stale number."""

import re
from collections.abc import Mapping, Sequence
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import BaseModel

from cvaudit.errors import suggestion
from cvaudit.evidence import numbers
from cvaudit.evidence.base import Estimate
from cvaudit.evidence.results import APPRAISAL_KEYS, Results

CITATION = re.compile(r"\{(\$\w+|[a-z_]+\.[^{}|]+)(?:\|([^{}]+))?\}")


class UnknownKey(LookupError):
    pass


def cite(text: str, results: Results, **names: str) -> str:
    """`{key}` prints a value in its usual form, `{key|%}` as a percentage, `{key|1}` with one decimal, and
    `{key|event}` as a count of that noun. `$name` stands for one of `names`, alone or as part of a key."""

    def printed(found: re.Match[str]) -> str:
        key, style = found[1].strip(), (found[2] or "").strip()
        if key.startswith("$") and key[1:] in names:
            return names[key[1:]]
        parts = [names.get(part[1:], part) if part.startswith("$") else part for part in key.split(".")]
        return _printed(_value_at(results, parts, key), style, key)

    return CITATION.sub(printed, text)


def key_fault(key: str) -> str | None:
    """Why no run could have this key, judged from the result types alone; None if one could."""
    kind: Any = Results
    for part in key.strip().split("."):
        if get_origin(kind) in (Union, UnionType):
            kind = get_args(kind)[0]
        if get_origin(kind) is dict:
            return None  # named by the study, and a name may hold dots
        if get_origin(kind) is tuple and part.isdecimal():
            kind = get_args(kind)[0]
            continue
        fields = getattr(kind, "model_fields", {})
        if part not in fields or (kind is Results and part in APPRAISAL_KEYS):
            return (
                suggestion(part, [name for name in fields if name not in APPRAISAL_KEYS]) if fields else "Shorten it."
            )
        kind = fields[part].annotation
    return None


def _value_at(node: Any, parts: Sequence[str], key: str) -> Any:
    if not parts:
        return node
    if isinstance(node, BaseModel):
        node = dict(node)
    elif isinstance(node, tuple):
        node = {str(index): item for index, item in enumerate(node)}
    if isinstance(node, Mapping):
        for length in range(1, len(parts) + 1):
            if (name := ".".join(parts[:length])) in node:
                return _value_at(node[name], parts[length:], key)
    raise UnknownKey(key)


def _printed(value: Any, style: str, key: str) -> str:
    decimals = int(style) if style in tuple("0123456789") else None
    if isinstance(value, Estimate):
        if style == "%" and value.estimate is not None:
            limits = "" if value.low is None else f" (95% CI {numbers.share(value.low)} to {numbers.share(value.high)})"
            return numbers.share(value.estimate) + limits
        return numbers.estimate(value, 3 if decimals is None else decimals, "95% CI ")
    if isinstance(value, str):
        return value
    if value is not None and not isinstance(value, int | float):
        raise UnknownKey(key)
    if isinstance(value, float):
        return numbers.share(value) if style == "%" else numbers.fixed(value, 3 if decimals is None else decimals)
    return numbers.counted(value, style) if style.replace(" ", "").isalpha() else numbers.count(value)
