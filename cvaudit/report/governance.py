"""One or two pages for a committee member who is no statistician."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from cvaudit.evidence.gate import Waiver
from cvaudit.evidence.results import Results
from cvaudit.evidence.words import how_many, listed
from cvaudit.report.context import report_context
from cvaudit.report.publish import single_document
from cvaudit.report.table import Cell, Table, row
from cvaudit.report.tables.cells import ABSENT
from cvaudit.report.worded_conditions import with_conditions_in_words
from cvaudit.trail.duties import Act, acts_on, overlaps
from cvaudit.trail.entry import Entry
from cvaudit.trail.history import analyses, approvals, plan_changes, waived_for
from cvaudit.trail.signatures import Signer, fingerprint

FINGERPRINT_DIGITS = 12  # of an extract's hash, which tell two files of one name apart

_SCOPES = {
    "within": Cell("Within the approval", mark="good"),
    "outside": Cell("Outside the approval", mark="bad"),
    "unknown": Cell("Not checked", mark="fair"),
}


@dataclass(frozen=True)
class _Waived:
    what: str
    waiver: Waiver
    effect: str


def governance_summary(
    results: Results,
    effects: Mapping[str, str],
    run: Entry,
    entries: list[Entry],
    formats: Collection[str],
    releasing: Act | None = None,
    releaser: Signer | None = None,
    approval_stated_in: str | None = None,
) -> dict[str, bytes]:
    """A pack's own release is not in the ledger yet, so it comes as `releasing`, with a `releaser` if it is signed."""
    checks = [entry for entry in entries if entry.event == "check"]
    waived = _waived(results, effects)
    relied_on = {item.waiver.key for item in waived}
    acts = acts_on(run, relied_on, entries)
    if releasing:
        acts.append(releasing)
    return single_document(
        "governance.html.j2",
        "governance",
        formats,
        run=run,
        head=entries[-1].hash,
        scopes=_SCOPES,
        approval_stated_in=approval_stated_in,
        attempts=_attempts(run, entries),
        papers=[entry for entry in entries if entry.event == "manuscript"],
        checks=checks,
        monitorings=[entry for entry in entries if entry.alarms is not None],
        blocked_checks=[entry for entry in checks if entry.verdict == "block"],
        waived=waived,
        other_waivers=[entry for entry in entries if entry.waiver and entry.waiver.key not in relied_on],
        overlaps=[(overlap, listed(overlap.duties)) for overlap in overlaps(acts)],
        releasing=releasing,
        releaser=releaser,
        signatures=[(signature, fingerprint(signature.public_key)) for signature in approvals(run, entries)],
        FINGERPRINT_DIGITS=FINGERPRINT_DIGITS,
        **report_context(results),
    )


def _waived(results: Results, effects: Mapping[str, str]) -> list[_Waived]:
    waived = []
    for gate in results.gates:
        place = f"In {gate.source}: " if len(results.gates) > 1 else ""
        for finding in gate.findings:
            if finding.waiver:
                summary = with_conditions_in_words(results, finding.summary)
                waived.append(_Waived(place + summary, finding.waiver, effects[finding.waiver.key]))
    for use in results.approval.unapproved_uses if results.approval else ():
        if use.waiver:
            effect = "That let the run be signed and released. It changed no result, and does not extend the approval."
            waived.append(_Waived(use.message, use.waiver, effect))
    return waived


def _attempts(run: Entry, entries: list[Entry]) -> Table:
    attempts = analyses(entries)
    first = next((entry for entry in attempts if entry.plan), run)
    rows = []
    for entry in attempts:
        when = Cell(_to_the_minute(entry.at), entry.who)
        folder = Cell(entry.folder or ABSENT, "this report" if entry.hash == run.hash else "")
        rows.append(row(when, _extracts(entry), _result(entry, entries), _plan(entry, first), folder))
    header = row("When (UTC), and account", "Extract", "Result", "Analysis plan", "Folder")
    return Table("attempts", "Analyses attempted", header, rows, numbered=False)


def _extracts(entry: Entry) -> Cell:
    files = [file for file in entry.inputs if file.role.partition(":")[0] == "data"]
    files = files or [file for file in entry.inputs if file.role == "cohort"]  # its tables gave no extract
    if not files:
        return Cell("None was read")
    fingerprints = [file.sha256[:FINGERPRINT_DIGITS] for file in files]
    return Cell(", ".join(file.name for file in files), ", ".join(fingerprints))


def _to_the_minute(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ")


def _result(entry: Entry, entries: list[Entry]) -> Cell:
    findings = waived_for(entry, entries)
    waived = f"after waiving {listed(findings)}" if findings else ""
    if entry.event == "failure" and entry.folder:
        return Cell("Computed, but no report was written", waived, mark="fair")
    if entry.event == "failure":
        return Cell("Failed or was stopped", mark="bad")  # its cause is left out, since it may hold a small count
    if entry.event == "reproduction":
        return Cell(f"{entry.subject} recomputed on other data", mark="fair")
    if entry.verdict == "block":
        return Cell("Blocked by the checks", mark="bad")
    if entry.subject:
        return Cell(f"Report rewritten from {entry.subject}", mark="good")
    return Cell("Completed", waived, mark="fair" if waived else "good")


def _plan(entry: Entry, first: Entry) -> str:
    if not entry.plan:
        return ABSENT
    if entry is first:
        return "the first plan"
    if changes := plan_changes(first.plan, entry.plan):
        return f"{how_many(changes, 'change')} from the first"
    return "as the first"
