"""The cells of a monitoring report: months against what is known of the outcome, and groups against the outcome."""

from typing import NamedTuple

from cvaudit.disclosure.counts.cells import Cell, CountTable, Worth, population
from cvaudit.evidence.gate import Gate
from cvaudit.evidence.monitoring import Completeness, Monitoring, Watched
from cvaudit.quantities.quantity import Path

_MONTH = "(month)"
_OUTCOME = "(outcome)"

EVENT = (_OUTCOME, "event")
NO_EVENT = (_OUTCOME, "no event")
MONITORED_ROWS = "the monitored rows"
MEASURED_ROWS = "the measured rows"
_UNMEASURED_ROWS = "the rows that were not measured"

_PENDING = (_OUTCOME, "pending")
_KNOWN = (_OUTCOME, "known")
_NO_EVENT_YET = (_OUTCOME, "no event, or pending")


class _Line(NamedTuple):
    n: Cell
    events: Cell
    non_events: Cell
    pending: Cell


class _Differences(NamedTuple):
    """What a reader gets by taking one printed count of a line from another."""

    known: Cell  # rows less pending
    no_event_yet: Cell  # rows less events


def add_monitoring(table: CountTable, monitoring: Monitoring, gate: Gate) -> None:
    at: Path = ("monitoring",)
    totals = Watched(n=monitoring.n, events=monitoring.events, pending=monitoring.pending)
    everyone = _add_line(table, at, population(MONITORED_ROWS, monitoring.n), totals, Worth.COHORT)
    _place_differences(table, at, everyone)

    rows = table.put(("gate", "rows"), population("the later extract", gate.rows), Worth.RESULT)
    left_out = []
    for index, step in enumerate(monitoring.left_out):
        cell = population(f"left out: {step.reason}", step.rows)
        left_out.append(table.put((*at, "left_out", index, "rows"), cell, Worth.DETAIL))
    table.split(rows, [everyone.n, *left_out])
    if len(left_out) > 1:
        table.compare(rows, everyone.n)  # all who were left out may be few too

    months = []
    measured_months = []
    open_months = []
    for index, month in enumerate(monitoring.periods):
        cell = everyone.n.having(month.n, (_MONTH, month.period))
        line = _add_line(table, (*at, "periods", index), cell, month, Worth.RESULT)
        _place_differences(table, (*at, "periods", index), line)
        months.append(line)
        if month.completeness is Completeness.OPEN:
            open_months.append(line)
        else:
            measured_months.append(line)
    _add_sums(table, everyone, months)

    overall = monitoring.overall
    measured = _add_line(table, (*at, "overall"), population(MEASURED_ROWS, overall.n), overall, Worth.COHORT)
    if measured_months:
        table.split(measured.events, [line.events for line in measured_months])
        table.split(measured.non_events, [line.non_events for line in measured_months])
    if measured_months and open_months:
        _add_unmeasured(table, everyone, measured, open_months)

    # Groups hold only known outcomes, so their one difference is the non-events.
    for column, levels in monitoring.groups.items():
        lines = []
        for level, scores in levels.items():
            cell = measured.n.having(scores.n, (column, level))
            lines.append(_add_line(table, (*at, "groups", column, level), cell, scores, Worth.DETAIL))
        _add_sums(table, measured, lines)

    earlier = monitoring.development
    _add_line(table, (*at, "development"), population("the run's cohort", earlier.n), earlier, Worth.COHORT)


def _add_line(table: CountTable, at: Path, rows: Cell, scores: Watched, worth: Worth) -> _Line:
    line = _Line(
        n=table.put((*at, "n"), rows, worth),
        events=table.put((*at, "events"), rows.having(scores.events, EVENT), worth),
        non_events=rows.having(scores.non_events, NO_EVENT),
        pending=table.put((*at, "pending"), rows.having(scores.pending, _PENDING), worth),
    )
    table.places[*at, "non_events"] = line.non_events  # implied, and never printed
    table.split(line.n, [line.events, line.non_events, line.pending])
    return line


def _add_differences(table: CountTable, line: _Line) -> _Differences:
    """Each may be small, and in plain sight, even while both of its parts are in doubt."""
    known = line.n.having(line.n.size - line.pending.size, _KNOWN)
    table.split(line.n, [known, line.pending])
    table.split(known, [line.events, line.non_events])
    no_event_yet = line.n.having(line.n.size - line.events.size, _NO_EVENT_YET)
    table.split(line.n, [line.events, no_event_yet])
    return _Differences(known, no_event_yet)


def _place_differences(table: CountTable, at: Path, line: _Line) -> None:
    """They are never printed, but only a count that has a place is compared with an earlier pack's."""
    differences = _add_differences(table, line)
    table.places[*at, "known"] = differences.known
    table.places[*at, "no_event_yet"] = differences.no_event_yet


def _add_unmeasured(table: CountTable, everyone: _Line, measured: _Line, open_months: list[_Line]) -> None:
    """The whole less the measured: all who are pending, and the known outcomes of the open months."""
    rows = population(_UNMEASURED_ROWS, everyone.n.size - measured.n.size)
    rest = _Line(
        n=rows,
        events=rows.having(everyone.events.size - measured.events.size, EVENT),
        non_events=rows.having(everyone.non_events.size - measured.non_events.size, NO_EVENT),
        pending=everyone.pending,
    )
    table.split(everyone.n, [measured.n, rest.n])
    table.split(everyone.events, [measured.events, rest.events])
    table.split(everyone.non_events, [measured.non_events, rest.non_events])
    table.split(rest.events, [line.events for line in open_months])
    table.split(rest.non_events, [line.non_events for line in open_months])
    _add_differences(table, rest)


def _add_sums(table: CountTable, whole: _Line, parts: list[_Line]) -> None:
    for position, total in enumerate(whole):
        table.split(total, [part[position] for part in parts])
