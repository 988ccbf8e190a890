"""The tables of a monitoring report."""

from collections.abc import Mapping

from cvaudit.evidence.monitoring import ColumnMix, Completeness, Monitoring, Month
from cvaudit.evidence.results import Results
from cvaudit.outcomes.kinds import studied_outcome
from cvaudit.quantities.catalogue import Branch
from cvaudit.report.table import Cell, Row, Table, band, row
from cvaudit.report.tables.cells import ABSENT, INTERVALS_BENEATH, note, stacked, text_of, why_absent
from cvaudit.report.worded_conditions import with_conditions_in_words

_MEASURES = ("oe", "calibration_slope", "auc")
_MOST_LEVELS = 6  # of one input, in the table of case mix

_REMARKS = {
    Completeness.OPEN: "not yet measured",
    Completeness.PROVISIONAL: "provisional",
}


def months(results: Results, monitoring: Monitoring, at: Branch) -> Table:
    alarmed = {alarm.period for alarm in monitoring.alarms}
    rows = [row(monitoring.run_words.heading, *_cells(results, at.under("development")))]
    for index, month in enumerate(monitoring.periods):
        remark = _remark(month)
        name = Cell(month.period, remark)
        if month.period in alarmed:
            name = Cell(month.period, f"alarm, {remark}" if remark else "alarm", mark="bad")
        is_measured = month.completeness not in (Completeness.EMPTY, Completeness.OPEN)
        rows.append(row(name, *_cells(results, at.under("periods", index), is_measured)))
    rows.append(row("All measured", *_cells(results, at.under("overall"), monitoring.overall.n != 0)))

    estimates = []
    for index in range(len(monitoring.periods)):
        estimates += [at.get("periods", index, key) for key in _MEASURES]
    notes = note(
        f"The first row is the run's own result ({monitoring.development_label}).",
        "The last holds the known outcomes of every month that was measured.",
        _lacking(monitoring),
        INTERVALS_BENEATH,
        why_absent(estimates),
    )
    return Table("months", "The model month by month", _header(results, "Month"), rows, notes)


def groups(results: Results, monitoring: Monitoring, at: Branch) -> Table:
    rows = []
    estimates = []
    for column, levels in monitoring.groups.items():
        rows.append(band(monitoring.labels[column]))
        for level in levels:
            own = at.under("groups", column, level)
            cells = _cells(results, own, with_pending=False)
            if monitoring.development_groups:
                before = at.under("development_groups", column, level)
                cells.append(Cell(text_of(before.get("oe")), f"AUC {text_of(before.get('auc'))}"))
            rows.append(row(level, *cells, indented=True))
            estimates += [own.get(key) for key in _MEASURES]
    header = _header(results, "Group", with_pending=False)
    if monitoring.development_groups:
        header = row(*header.cells, "At first")
    notes = note(
        _lacking(monitoring),
        INTERVALS_BENEATH,
        _at_first(monitoring),
        why_absent(estimates),
    )
    return Table("groups", "The model by group, in the months that were measured", header, rows, notes)


def case_mix(results: Results, monitoring: Monitoring, at: Branch) -> Table:
    rows = []
    for name, mix in monitoring.columns.items():
        rows.append(_mix_row(results, monitoring, name, mix, at, "columns"))
    if monitoring.eligibility_columns:
        rows.append(band("Read only to judge eligibility"))
    for name, mix in monitoring.eligibility_columns.items():
        rows.append(_mix_row(results, monitoring, name, mix, at, "eligibility_columns"))
    words = monitoring.run_words
    header = row("Column", words.heading, "Later", "Shift, in points", f"Missing in {words.name}", "Missing later")
    if _has_implausible(monitoring):
        header = row(*header.cells, "Implausible later")
    notes = note(
        "A number is given by its median, and a category by its shares. The shift is the largest gap between the two "
        "extracts' shares, cumulative for a number. Both extracts are described before eligibility is applied.",
        f"The later one is described without any patients of {words.data} or rows that have no usable date. "
        "Leaving out patients who came back can itself shift the case mix.",
        "An implausible value is not counted as missing here." if _has_implausible(monitoring) else "",
    )
    return Table("case-mix", "The model's inputs, then and now", header, rows, notes)


def left_out(results: Results, monitoring: Monitoring, at: Branch) -> Table:
    rows = []
    for index, step in enumerate(monitoring.left_out):
        rows.append(row(with_conditions_in_words(results, step.reason), at["left_out", index, "rows"].text))
    return Table("left-out", "Rows that were left out, each under its first reason", row("Reason", "Rows"), rows)


def _remark(month: Month) -> str:
    if month.completeness is not Completeness.EMPTY:
        return _REMARKS.get(month.completeness, "") if month.completeness else ""
    if month.left_out is None:  # a pack does not say whether the month had rows
        return "none monitored"
    return "all left out" if month.left_out else "no patients"


def _mix_row(results: Results, monitoring: Monitoring, name: str, mix: ColumnMix, at: Branch, key: str) -> Row:
    """`key` is the field of `monitoring` that holds `mix`."""
    before = at.under("columns_before", name)
    now = at.under(key, name)
    typical = [_typical(before, monitoring.columns_before[name].levels), _typical(now, mix.levels)]
    missing = [before["missing_share"].text, now["missing_share"].text]
    implausible = [now["implausible_share"].text] if _has_implausible(monitoring) else []
    return row(results.gate.columns[name].label, *typical, now["distance"].text, *missing, *implausible)


def _has_implausible(monitoring: Monitoring) -> bool:
    columns = monitoring.columns | monitoring.eligibility_columns
    return any(mix.implausible for mix in columns.values())


def _at_first(monitoring: Monitoring) -> str:
    if not monitoring.development_groups:
        return ""
    if monitoring.is_given:
        return "“At first” gives the observed ÷ expected and AUC of the evaluation cohort."
    return "“At first” gives the run's own observed ÷ expected and AUC, not corrected for optimism."


def _lacking(monitoring: Monitoring) -> str:
    if not monitoring.implausible or monitoring.keeps_implausible:
        return ""
    return "“Lack an input” includes the rows in which an implausible value was set aside."


def _header(results: Results, first: str, with_pending: bool = True) -> Row:
    register = studied_outcome(results.gate).measures
    headings = [first, "Rows", "Events"]
    if with_pending:
        headings.append("Pending")
    if not results.disclosure:
        headings.append("Lack an input")
    return row(*headings, "Mean risk", *(register[key].label for key in _MEASURES))


def _cells(results: Results, at: Branch, is_measured: bool = True, with_pending: bool = True) -> list[Cell | str]:
    cells: list[Cell | str] = [at["n"].text, at["events"].text]
    if with_pending:
        cells.append(at["pending"].text)
    if not results.disclosure:
        cells.append(text_of(at.get("incomplete_share")))
    cells.append(at["mean_risk"].text)
    return cells + [stacked(at.get(key)) if is_measured else ABSENT for key in _MEASURES]


def _typical(at: Branch, levels: Mapping[str, int]) -> str:
    if not levels:
        return at["median"].text
    shares = [f"{level}: {at['level_shares', level].text}" for level in levels]
    if len(shares) > _MOST_LEVELS:
        shares = [*shares[:_MOST_LEVELS], "and others"]
    return "; ".join(shares)
