"""Checklist answers, reviewer checks and the authors' own statements."""

from typing import Literal

from cvaudit.evidence.base import Evidence

Rating = Literal["low", "high", "unclear"]
Signal = Literal["Y", "PY", "PN", "N", "NI", "NA"]
Status = Literal["reported", "partial", "open", "not-applicable"]


class Statement(Evidence):
    """One thing that only the authors know. `text` is None while it is open."""

    section: str  # a key of SECTIONS
    label: str
    text: str | None
    applies: bool = True


class ReportingItem(Evidence):
    status: Status
    sections: tuple[str, ...] = ()  # keys of SECTIONS
    pages: tuple[int, ...] = ()  # of report.pdf, filled in once it is laid out
    lacking: tuple[str, ...] = ()
    reason: str | None = None  # why it does not apply
    manuscript_pages: str | None = None  # the authors' own


class BiasAnswer(Evidence):
    answer: Signal
    reason: str
    origin: Literal["suggested", "confirmed", "assessor"] = "suggested"
    computed: Signal | None = None  # what the assessor overrode, and why it was suggested
    computed_reason: str | None = None


class DomainRating(Evidence):
    rating: Rating
    reason: str
    computed: Rating | None = None  # what the assessor overrode


class Assessment(Evidence):
    """One instrument for risk of bias, or one part of it."""

    columns: dict[str, dict[str, BiasAnswer]]  # "development", "validation", … → question → answer
    domains: dict[str, DomainRating]
    overall: Rating
    applicability: dict[str, DomainRating]
    overall_applicability: Rating


class Checklists(Evidence):
    tripod_ai: dict[str, ReportingItem]
    tripod_ai_abstract: dict[str, ReportingItem]
    tripod_2015: dict[str, ReportingItem]
    probast: dict[str, BiasAnswer]  # the first column of assessments["probast"]
    probast_overall: Rating
    assessments: dict[str, Assessment]


class ReviewCheck(Evidence):
    code: str
    title: str
    message: str  # what was seen
    why: str
    action: str


class Concern(Evidence):
    domain: str
    concerns: tuple[str, ...]
    mitigations: tuple[str, ...]


class ApprovalScope(Evidence):
    """The ethics approval, set against the extract."""

    number: str | None
    date: str | None
    dates: Literal["within", "outside", "unknown"]
    dates_reason: str
    variables: Literal["within", "outside", "unknown"]
    variables_reason: str


class AskedJudgement(Evidence):
    ask: str
    is_open: bool
    suggested: Signal | None = None
    evidence: str | None = None


class Readiness(Evidence):
    """What stands between this report and a final one."""

    draft: bool
    open_questions: dict[str, str]  # key in the answers file → label
    judgements: dict[str, AskedJudgement]
    problems: tuple[str, ...] = ()  # answers that could not be used, and gaps that only a new run can fill
    tripod_ai: dict[str, int]  # status → rows
    assessor: str | None = None
    illustrative: bool = False  # the answers are an example, not a real study's

    @property
    def open_judgements(self) -> list[str]:
        return [key for key, judgement in self.judgements.items() if judgement.is_open]
