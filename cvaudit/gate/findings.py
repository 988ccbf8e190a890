"""What a check is given, how it words a finding, and how findings and waivers make a verdict."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from cvaudit.evidence.finding_codes import FindingCode
from cvaudit.evidence.gate import ColumnQuality, Finding, GroupedMissingness, Severity, Verdict, Waiver
from cvaudit.evidence.stated import numbers_in
from cvaudit.extract.header import ColumnPositions
from cvaudit.extract.sources import Extract
from cvaudit.gate.profile.column import ColumnProfile
from cvaudit.gate.profile.scan import Scan
from cvaudit.gate.profile.table import TableProfile
from cvaudit.outcomes.base import Outcome
from cvaudit.study.roles import Roles
from cvaudit.study.table_schema import TableSchema


@dataclass(frozen=True, repr=False)
class Observations:
    """Everything that was counted in an extract, and the schema that it is held to."""

    schema: TableSchema
    roles: Roles
    outcome: Outcome | None
    extract: Extract
    layout: ColumnPositions
    scan: Scan
    quality: dict[str, ColumnQuality]
    groups: dict[str, GroupedMissingness]  # by grouping column
    for_validation: bool = False  # no model is fitted to such an extract
    dispensable: Collection[str] = ()  # declared columns that the study does not use in this extract

    @property
    def profile(self) -> TableProfile:
        return self.scan.profile

    def numbers(self) -> Iterator[tuple[str, ColumnProfile]]:
        """The columns of numbers and integers."""
        return ((name, profile) for name, profile in self.profile.columns.items() if profile.column.is_numeric)

    def measurements(self) -> Iterator[tuple[str, ColumnProfile]]:
        """The same without the follow-up time, in which spikes and clusters are usual."""
        return ((name, profile) for name, profile in self.numbers() if not self.is_outcome(name))

    def is_outcome(self, name: str) -> bool:
        return self.outcome is not None and name in self.outcome.columns


def finding(
    code: FindingCode,
    severity: Severity,
    summary: str,
    detail: str = "",
    remedy: str = "",
    *,
    column: str | None = None,
    subject: str | None = None,
    count: int | None = None,
    if_waived: str | None = None,
) -> Finding:
    """`summary` is a sentence without its full stop that holds no count, share or value; `detail` holds those.

    Every number in them or in `remedy` is made by `evidence.stated`, so that the finding keeps it with its label.

    `subject` tells findings of one code apart where `column` does not. A block can be waived only if `if_waived` says
    what then happens.
    """
    subject = subject or column
    statement = f"{summary}: {detail}." if detail else f"{summary}."
    waivable = severity == "block" and if_waived is not None
    return Finding(
        code=code,
        severity=severity,
        id=f"{code}:{subject}" if subject else code,
        column=column,
        count=count,
        message=f"{statement} {remedy}".strip(),
        summary=f"{summary}.",
        action=remedy,
        stated_in_summary=numbers_in(summary),
        stated=numbers_in(detail, remedy),
        waivable=waivable,
        waiver_effect=if_waived if waivable else None,
    )


def given_for(waivers: Sequence[Waiver], extract_sha256: str, schema_sha256: str) -> list[Waiver]:
    return [each for each in waivers if each.extract_sha256 == extract_sha256 and each.schema_sha256 == schema_sha256]


def after_waivers(findings: Iterable[Finding], waivers: Sequence[Waiver]) -> tuple[Finding, ...]:
    """The gravest first. A waived block becomes a warning, and comes before the other warnings.

    `waivers` are those given for this very extract and schema. The first one for a finding stands.
    """
    first_waivers = {waiver.finding: waiver for waiver in reversed(waivers)}
    settled = []
    for found in findings:
        if found.waivable and found.id in first_waivers:
            settled.append(found.model_copy(update={"severity": "warn", "waiver": first_waivers[found.id]}))
        else:
            settled.append(found)
    return tuple(sorted(settled, key=lambda found: (found.rank, found.waiver is None)))


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    severities = {found.severity for found in findings}
    if "block" in severities:
        return "block"
    return "warn" if "warn" in severities else "pass"
