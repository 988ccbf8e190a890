"""Loads the wording in checklists/. The logic that it names is in the rule modules beside this one."""

from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple

import yaml

from cvaudit.evidence.base import Evidence

REPORTING = ("tripod_ai", "tripod_ai_abstract", "tripod_2015")
BIAS = ("probast", "probast_ai_development", "probast_ai_evaluation")


class Checklist(NamedTuple):
    title: str
    parts: tuple[str, ...]


# By file name. The report always carries the first two.
CHECKLISTS = {
    "tripod-ai": Checklist("TRIPOD+AI", ("tripod_ai",)),
    "probast": Checklist("PROBAST", ("probast",)),
    "tripod-ai-abstract": Checklist("TRIPOD+AI for Abstracts", ("tripod_ai_abstract",)),
    "tripod-2015": Checklist("TRIPOD 2015", ("tripod_2015",)),
    "probast-ai": Checklist("PROBAST+AI", ("probast_ai_development", "probast_ai_evaluation")),
}


class Fact(Evidence):
    section: str
    label: str
    shown: str | None = None
    ask: str | None = None
    remedy: str | None = None  # for a fact that only another run can supply
    when: str = "always"
    optional: bool = False


class Item(Evidence):
    id: str
    part: str
    topic: str
    applies: Literal["development", "evaluation", "both"]
    text: str
    facts: tuple[str, ...]
    section: str | None = None  # where these facts are repeated for this item's sake


class ReportingInstrument(Evidence):
    name: str
    form: str | None = None
    reference: str
    licence: str
    flags: dict[str, str]
    items: tuple[Item, ...]


class Question(Evidence):
    id: str
    text: str
    judgements: tuple[str, ...]
    columns: tuple[str, ...] | None = None  # None: all of the instrument's


class Domain(Evidence):
    key: str
    name: str
    questions: tuple[Question, ...]


class BiasInstrument(Evidence):
    name: str
    form: str | None = None
    reference: str
    judges: str
    columns: tuple[str, ...]
    domains: tuple[Domain, ...]


class JudgementWording(Evidence):
    ask: str
    rule: str | None = None
    limits: dict[str, float] = {}
    says: dict[str, str] = {}


class CheckWording(Evidence):
    title: str
    domain: str
    limits: dict[str, float] = {}
    seen: str | dict[str, str]
    why: str
    action: str
    limitation: str


@cache
def wording(name: str) -> dict[str, Any]:
    content = files("cvaudit.checklists").joinpath(f"{name}.yaml").read_bytes()
    return yaml.load(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def facts() -> dict[str, Fact]:
    return {key: Fact(**fields) for key, fields in wording("facts")["facts"].items()}


@cache
def judgements() -> dict[str, JudgementWording]:
    return {key: JudgementWording(**fields) for key, fields in wording("judgements").items()}


@cache
def checks() -> dict[str, CheckWording]:
    return {code: CheckWording(**fields) for code, fields in wording("review").items()}


@cache
def reporting_instrument(name: str) -> ReportingInstrument:
    return ReportingInstrument(**wording(name))


@cache
def bias_instrument(name: str) -> BiasInstrument:
    fields = dict(wording(name))
    if other := fields.pop("first_domains_from", None):
        fields["domains"] = [*wording(other)["domains"][:-1], *fields["domains"]]
    return BiasInstrument(**fields)
