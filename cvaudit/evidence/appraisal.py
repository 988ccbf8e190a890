"""Checklist answers, reviewer checks and the authors' own statements."""

from typing import Literal

from cvaudit.evidence.base import Evidence

Rating = Literal["low", "high", "unclear"]


class Statement(Evidence):
    """One thing that only the authors know. `text` is None while it is open."""

    section: str  # a key of SECTIONS
    label: str
    text: str | None


class ReportingItem(Evidence):
    status: Literal["reported", "partial", "open", "not-applicable"]
    sections: tuple[str, ...] = ()  # keys of SECTIONS
    pages: tuple[int, ...] = ()  # of report.pdf, filled in once it is laid out


class BiasAnswer(Evidence):
    answer: Literal["Y", "PY", "PN", "N", "NI"]
    reason: str


class Checklists(Evidence):
    tripod_ai: dict[str, ReportingItem]
    probast: dict[str, BiasAnswer]
    probast_overall: Rating


class ReviewCheck(Evidence):
    code: str
    title: str
    message: str  # what was seen
    why: str
    action: str


class Concern(Evidence):
    domain: str
    concern: str
    mitigation: str


class Readiness(Evidence):
    """What stands between this report and a final one."""

    draft: bool
    open_questions: int
    unconfirmed_judgements: int
    tripod_ai: dict[str, int]  # status → rows
    assessor: str | None = None
    illustrative: bool = False  # the answers are an example, not a real study's
