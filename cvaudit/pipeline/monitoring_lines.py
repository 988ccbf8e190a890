"""What the terminal shows of a monitoring report."""

from collections.abc import Iterable, Iterator

from cvaudit.evidence import numbers
from cvaudit.evidence.appraisal import ApprovalScope, UnapprovedUse
from cvaudit.evidence.monitoring import Monitoring, OverlapCheck
from cvaudit.evidence.words import listed


def monitoring_lines(monitoring: Monitoring, approval: ApprovalScope | None) -> Iterator[str]:
    months = monitoring.periods
    words = monitoring.run_words
    size = f"{numbers.counted(monitoring.n, 'row')}, {numbers.counted(monitoring.events, 'event')}"
    yield f"{months[0].period} to {months[-1].period}: {size}, {numbers.count(monitoring.pending)} pending"
    for step in monitoring.left_out:
        yield f"Left out, {numbers.counted(step.rows, 'row')}. {step.reason}."
    if monitoring.reused_ids:
        rows = numbers.counted(monitoring.reused_ids, "row")
        yield f"Kept: {rows} with an identifier from {words.name}, which seems to be somebody else's."
    if monitoring.overlap_check is OverlapCheck.NONE:
        yield f"Patients of {words.data} could not be looked for. Name its extract with --development."
    if monitoring.overlap_check is OverlapCheck.STORED_IDS:
        yield f"Patients of {words.data} were looked for by row id alone. Name its extract with --development."
    if monitoring.is_given:
        yield "The model was given, so the patients on whom it was developed could not be looked for."
    if monitoring.empty_months:
        yield f"No patients in {listed(monitoring.empty_months)}."
    if monitoring.left_out_months:
        yield _left_out_months(monitoring)
    if monitoring.open_months:
        yield f"Too many outcomes are pending to measure {listed(monitoring.open_months)}."
    yield from _implausible_lines(monitoring)
    if monitoring.overall.n:
        overall = monitoring.overall
        yield f"Observed ÷ expected {numbers.estimate(overall.oe)}; AUC {numbers.estimate(overall.auc)}"
    yield from alarm_lines(monitoring)
    if not monitoring.alarms:
        yield "No alarm."
    if approval:
        yield from unapproved_lines(approval.unapproved_uses)


def _implausible_lines(monitoring: Monitoring) -> Iterator[str]:
    fate = "used as they are" if monitoring.keeps_implausible else "set aside and filled in"
    for name, values in monitoring.implausible.items():
        share = numbers.percent(values.rows, monitoring.n)
        yield f"Implausible values of {name}, {fate}: {numbers.counted(values.rows, 'row')} ({share})."
    if monitoring.often_implausible:
        names = listed(monitoring.often_implausible)
        yield f"Many values of {names} are implausible. Check the unit and coding before trusting these figures."


def _left_out_months(monitoring: Monitoring) -> str:
    months = listed(month.period for month in monitoring.left_out_months)
    sentences = [f"Every row of {months} was left out."]
    for reason, rows in monitoring.reasons_in_left_out_months.items():
        sentences.append(f"{reason} ({numbers.counted(rows, 'row')}).")
    return " ".join(sentences)


def unapproved_lines(uses: Iterable[UnapprovedUse]) -> list[str]:
    return [use.problem for use in uses if not use.waiver]


def alarm_lines(monitoring: Monitoring) -> Iterator[str]:
    for first, *later in monitoring.alarms_by_cause:
        again = f" It sounded again in {listed([str(alarm.period) for alarm in later])}." if later else ""
        yield f"ALARM in {first.period} [{first.code}]: {first.message}{again}"
